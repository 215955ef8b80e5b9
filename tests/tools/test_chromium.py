"""Which browser is chosen, and what a wrong choice is told."""

import os

import chromium
import pdf
import pytest
from chromium import BrowserError, NoBrowser, find_chromium

pytestmark = pytest.mark.skipif(
    os.name != "posix", reason="the stand-ins are shell scripts"
)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Hide this machine's browsers, and return a function that plants a failing one."""
    monkeypatch.delenv("FAIRBAND_BROWSER", raising=False)
    for name in "PATH", "HOME", "PROGRAMFILES", "LOCALAPPDATA":
        monkeypatch.setenv(name, str(tmp_path / name))
    movable = tuple(path for path in chromium.INSTALLED if path.startswith("$"))
    monkeypatch.setattr(chromium, "INSTALLED", movable)

    def install(path):
        program = tmp_path / path
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text("#!/bin/sh\nexit 1\n")
        program.chmod(0o755)
        return str(program)

    return install


@pytest.mark.parametrize(
    "path",
    [
        "PATH/chromium",
        "PATH/google-chrome",
        "HOME/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "PROGRAMFILES/Google/Chrome/Application/chrome.exe",
        "LOCALAPPDATA/Google/Chrome/Application/chrome.exe",
    ],
)
def test_a_browser_is_found_where_its_installer_puts_it(install, path):
    with pytest.raises(NoBrowser, match="install one of.*FAIRBAND_BROWSER"):
        find_chromium()
    program = install(path)
    assert find_chromium() == program


def test_a_named_browser_comes_before_any_other(install, monkeypatch):
    usual = install("PATH/chromium-headless-shell")
    on_path = install("PATH/other")
    at_home = install("HOME/my browser")
    for name, found in {
        "other": on_path,
        at_home: at_home,
        "~/my browser": at_home,
    }.items():
        monkeypatch.setenv("FAIRBAND_BROWSER", name)
        assert find_chromium() == found
    monkeypatch.setenv("FAIRBAND_BROWSER", "")
    assert find_chromium() == usual


def test_a_wrong_name_is_an_error_and_no_reason_to_skip_or_to_take_another(
    install, monkeypatch
):
    install("PATH/chromium")
    monkeypatch.setenv("FAIRBAND_BROWSER", "chromeum")
    with pytest.raises(BrowserError, match='FAIRBAND_BROWSER is "chromeum"') as caught:
        find_chromium()
    assert not isinstance(caught.value, NoBrowser)


def test_the_printer_names_a_program_that_does_not_start(
    install, tmp_path, monkeypatch
):
    monkeypatch.setenv("FAIRBAND_BROWSER", install("broken"))
    (tmp_path / "index.html").touch()
    monkeypatch.setattr("sys.argv", ["pdf.py", str(tmp_path)])
    with pytest.raises(SystemExit, match="broken did not start: set FAIRBAND_BROWSER"):
        pdf.main()
