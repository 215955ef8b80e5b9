"""The cache runs a chapter again when its results could have changed, and only then."""

import asyncio
import shutil
import sys
import threading
from contextlib import suppress
from types import SimpleNamespace

import cache
import nbformat
import psutil
import pytest
from execution import shown
from kernels import ChapterError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook


def write(path, code, prose="It is {eval}`str(n)`.", tags=()):
    cells = [
        new_code_cell(code, metadata={"tags": list(tags)}),
        new_markdown_cell(prose),
    ]
    nbformat.write(new_notebook(cells=cells), path)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Two chapters and a stand-in for the package. `run` says which chapters ran."""
    for name in "fairband/__init__.py", "fairband/data/a.csv", "tools/execution.py":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("1")
    (tmp_path / "requirements.lock").write_text("numpy==2.0")
    monkeypatch.setattr(
        cache.fairband, "__file__", str(tmp_path / "fairband/__init__.py")
    )
    monkeypatch.setattr(cache, "TOOLS", tmp_path / "tools")
    monkeypatch.setattr(
        cache, "distributions", lambda: [SimpleNamespace(name="numpy", version="2")]
    )
    monkeypatch.delenv("FAIRBAND_SCALE", raising=False)
    a, b = tmp_path / "a.ipynb", tmp_path / "b.ipynb"
    write(a, "n = 1")
    write(b, "n = 2")

    def run():
        made.results = dict(
            cache.results([a, b], tmp_path / "cache", 2, made.started.append)
        )
        return {path.stem for path, result in made.results.items() if not result.reused}

    made = SimpleNamespace(root=tmp_path, a=a, b=b, run=run, started=[])
    return made


@pytest.fixture
def no_kernel(monkeypatch):
    def execute(notebook, reads):
        notebook.cells[1].metadata.user_expressions = []
        return []

    monkeypatch.setattr(cache, "execute", execute)


def test_an_edit_runs_one_chapter_and_new_wording_runs_none(project):
    assert project.run() == {"a", "b"}
    write(project.a, "n = 3")
    write(project.b, "n = 2", "Now it is {eval}`str(n)`!")
    assert project.run() == {"a"}
    a, b = (project.results[path].notebook.cells[1] for path in (project.a, project.b))
    assert [shown(cell.metadata.user_expressions[0]) for cell in (a, b)] == [
        "'3'",
        "'2'",
    ]
    assert b.source.startswith("Now")


def test_a_new_expression_runs_its_chapter(project, no_kernel):
    project.run()
    write(project.b, "n = 2", "It is {eval}`str(-n)`.")
    assert project.run() == {"b"}


def test_an_error_stops_the_build_once_the_tag_that_excused_it_has_gone(project):
    write(project.a, "n = 1\n1 / 0", tags=["raises-exception"])
    project.run()
    write(project.a, "n = 1\n1 / 0")
    with pytest.raises(ChapterError, match="ZeroDivisionError"):
        project.run()


def test_a_change_to_any_file_that_a_chapter_or_its_worker_read_runs_it_again(project):
    number, folder = project.root / "number.txt", project.root / "folder"
    number.write_text("1")
    folder.mkdir()
    worker = [sys.executable, "-c", f"print(open({str(number)!r}).read())"]
    write(project.a, f"import subprocess\nn = int(subprocess.check_output({worker}))")
    write(project.b, f"import os\nn = len(os.listdir({str(folder)!r}))")
    project.run()
    assert project.run() == set()
    number.write_text("22")
    (folder / "new").touch()
    assert project.run() == {"a", "b"}
    cells = (project.results[path].notebook.cells[1] for path in (project.a, project.b))
    assert [shown(cell.metadata.user_expressions[0]) for cell in cells] == [
        "'22'",
        "'1'",
    ]


@pytest.mark.parametrize("left", [b"", b'{"fingerprint": "', b"\0\xff\0", b"null"])
def test_a_damaged_entry_runs_its_chapter_again(project, no_kernel, left):
    project.run()
    (project.root / "cache/a.json").write_bytes(left)
    assert project.run() == {"a"}
    assert project.started[2:] == [project.a]


CHANGES = {
    "source": lambda root, patch: (root / "fairband/__init__.py").write_text("2"),
    "new module": lambda root, patch: (root / "fairband/new.py").touch(),
    "data": lambda root, patch: (root / "fairband/data/a.csv").write_text("2"),
    "data renamed": lambda root, patch: (root / "fairband/data").rename(
        root / "fairband/old"
    ),
    "data removed": lambda root, patch: shutil.rmtree(root / "fairband/data"),
    "lock": lambda root, patch: (root / "requirements.lock").write_text("numpy==2.1"),
    "installed": lambda root, patch: patch.setattr(cache, "distributions", list),
    "python": lambda root, patch: patch.setattr(
        cache, "sys", SimpleNamespace(version="4")
    ),
    "runner": lambda root, patch: (root / "tools/execution.py").write_text("2"),
    "scale": lambda root, patch: patch.setenv("FAIRBAND_SCALE", "paper"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_around_the_chapters_runs_them_all(
    project, no_kernel, monkeypatch, change
):
    project.run()
    assert project.run() == set()
    CHANGES[change](project.root, monkeypatch)
    assert project.run() == {"a", "b"}


def test_a_run_during_which_the_package_changed_is_not_kept(project):
    source = project.root / "fairband/__init__.py"
    write(project.a, f"n = open({str(source)!r}, 'w').write('2')")
    project.run()
    source.write_text("1")
    assert "a" in project.run()


def test_a_fault_is_reported_by_every_run(project):
    write(project.a, "import sys\nn = print('untrue', file=sys.stderr)")
    for _ in range(2):
        assert "a" in project.run()
        assert "untrue" in project.results[project.a].faults[0]


@pytest.mark.parametrize("code", ["n = 1", "1 / 0"])
def test_a_run_closes_the_event_loop_of_its_thread(project, monkeypatch, code):
    """One left open warns whenever it is collected, which may be in any later test."""
    loops = []
    new_event_loop = asyncio.new_event_loop

    def remembered():
        loops.append(new_event_loop())
        return loops[-1]

    monkeypatch.setattr(asyncio, "new_event_loop", remembered)
    write(project.a, code)
    with suppress(ChapterError):
        list(
            cache.results(
                [project.a], project.root / "cache", 1, project.started.append
            )
        )
    assert loops, "no loop was seen"
    assert [loop for loop in loops if not loop.is_closed()] == []


def wait_for(path):
    return (
        f"import os, time\nwhile not os.path.exists({str(path)!r}): time.sleep(0.05)\n"
    )


def test_chapters_run_side_by_side(project):
    """Each waits for the other to start, which would never end if they took turns."""
    for own, other in (project.a, project.b), (project.b, project.a):
        start = f"open({f'{own}.on'!r}, 'w').close()\nimport threading, os\n"
        give_up = "threading.Timer(120, os._exit, [1]).start()\n"
        write(own, start + give_up + wait_for(f"{other}.on") + "n = 1")
    assert project.run() == {"a", "b"}


def test_an_error_names_its_chapter_and_ends_the_other_kernels(project):
    pid = project.root / "pid"
    note = f"import os, time\nopen({str(pid)!r}, 'w').write(str(os.getpid()))\n"
    write(project.b, note + "time.sleep(600)")
    write(project.a, wait_for(pid) + "1 / 0")
    earlier_threads = set(threading.enumerate())
    with pytest.raises(ChapterError, match=r"(?s)a\.ipynb stopped.*ZeroDivisionError"):
        project.run()
    others = [
        each for each in psutil.Process().children() if each.pid == int(pid.read_text())
    ]
    assert psutil.wait_procs(others, timeout=60)[1] == []
    # The thread of the killed kernel is still tidying up, and must not do so in the
    # next test.
    for thread in set(threading.enumerate()) - earlier_threads:
        thread.join(timeout=60)
