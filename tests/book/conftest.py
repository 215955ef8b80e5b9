"""Fixtures for tests that open the built book in Chromium."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from chromium import BrowserError, NoBrowser, open_chromium
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
expect.set_options(
    timeout=30_000
)  # The default of 5 s is too short for a busy machine.


def unavailable(reason):
    """Skip, except in CI, where a skipped browser test would pass unnoticed."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def book():
    """The folder of the built HTML: _build/html, or FAIRBAND_BOOK if that is set."""
    folder = Path(os.environ.get("FAIRBAND_BOOK", ROOT / "_build" / "html")).resolve()
    if not (folder / "index.html").is_file():
        unavailable(f"no built book in {folder}: run `make book` first")
    return folder


@pytest.fixture(scope="session")
def pages(book):
    """The path and the HTML of each page in the contents, in their order."""
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    names = [
        toc["root"],
        *(entry["file"] for part in toc["parts"] for entry in part["chapters"]),
    ]
    paths = [book / f"{name}.html" for name in names]
    return {path: path.read_text(encoding="utf-8") for path in paths}


@pytest.fixture(scope="session")
def page_with(pages):
    """Find the lightest page whose HTML holds every marker."""

    def page_with(*markers):
        found = [
            path
            for path, html in pages.items()
            if all(each in html for each in markers)
        ]
        assert found, f"no page holds {markers}"
        return min(found, key=lambda path: len(pages[path]))

    return page_with


@pytest.fixture(scope="module")
def scratch(book):
    """A folder for the browser's files, since one from a snap cannot see our /tmp."""
    with TemporaryDirectory(prefix="testing-", dir=book.parent) as name:
        yield Path(name)


# Playwright runs an event loop while it is open, and a kernel needs its own. So the
# browser closes after each module, and a module that uses it starts no kernel.
@pytest.fixture(scope="module")
def browser(scratch):
    """A headless Chromium: the one that FAIRBAND_BROWSER names, if that is set."""
    try:
        with open_chromium(downloads=scratch / "downloads") as chromium:
            yield chromium
    except NoBrowser as error:
        unavailable(str(error))
    except BrowserError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
