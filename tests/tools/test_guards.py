"""Each guard on the chapters passes a small good notebook, and fires on a bad one."""

import os
import sys

import nbformat
import pytest
from execution import execute, meddle
from kernels import ChapterError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from refresh import put_source_note, refresh
from rules import SOURCE_NOTE, broken_rules

SETTINGS = "import numpy as np\nfrom fairband.book import claim\nseed = 0\ndelta = 0.05"
START, END = ":::{solution-start} ex\n:::", ":::{solution-end}\n:::"
text = new_markdown_cell


def removed(source):
    return new_code_cell(source, metadata={"tags": ["remove-cell"]})


def folded(source):
    return new_code_cell(source, metadata={"tags": ["hide-input"]})


def chapter(*cells, first=SETTINGS):
    cells = [
        new_code_cell(cell) if isinstance(cell, str) else cell
        for cell in (first, *cells)
    ]
    return new_notebook(cells=cells)


def test_a_good_chapter_passes_every_guard_though_other_settings_make_its_claim_false():
    good = chapter(
        "rng = np.random.default_rng(seed)\nx = rng.random()\nprint(x)",
        text('We allow {eval}`f"{delta:.0%}"`, which is *under a tenth*.'),
        removed('claim(delta < 0.1, "which is under a tenth")'),
        text(START),
        "y = 2 * x",
        "print(y)",
        text(END),
    )
    put_source_note(good)
    assert broken_rules(good) + execute(good) + meddle(good) == []
    assert (
        good.cells[3].metadata.user_expressions[0]["result"]["data"]["text/plain"]
        == "'5%'"
    )


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (chapter(first="import numpy"), "lacks the line `seed = 0`"),
        (chapter("print(delta)", first="seed = 0"), "lacks the line `delta = 0.05`"),
        (chapter("for delta in 0.1, 0.2: pass"), "rebinds the setting `delta`"),
        (chapter("fb.AnytimeChaining(delta=0.05)"), "has delta=0.05"),
        (chapter("fb.AnytimeChaining(0.05)"), "has delta=0.05"),
        (chapter("fb.simulate(policy, world, 9, seed=3)"), "does not take its seed"),
        (chapter("fb.compare(policies, world, 9)"), "does not take its seed"),
        (chapter("np.random.default_rng(7)"), "does not take its seed"),
        (chapter("assert delta < 0.1"), "has an `assert`"),
        (
            chapter(text("It is small."), 'claim(True, "it is large")'),
            "no text cell says",
        ),
        (
            chapter("rng = np.random.default_rng(seed)", "rng.random()"),
            "generator of another",
        ),
        (chapter(removed("best = 1"), "print(best)"), "needs `best` from removed cell"),
        (
            chapter(removed("best = 1"), "def f(): return best"),
            "needs `best` from removed cell",
        ),
        (
            chapter(text(START), "y = 1", text(END), "print(y)"),
            "needs `y` from solution cell",
        ),
        (chapter(folded("best = 1"), "print(best)"), "needs `best` from folded cell"),
        (
            chapter(folded("y = 1"), text(START), folded("y"), text(END)),
            "`y` from folded cell",
        ),
        (chapter(removed("print(seed)")), "which a removed cell may not"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_rule_is_named(bad, fault):
    put_source_note(bad)
    (found,) = broken_rules(bad)
    assert fault in found


@pytest.mark.parametrize("note", ["missing", "out of date", "not first"])
def test_a_refresh_leaves_one_unfolded_note_of_where_the_readable_copy_is(
    tmp_path, note
):
    source = chapter(text("# Title"), first="seed = 0")
    if note != "missing":
        put_source_note(source)
    if note == "out of date":
        source.cells[0].source = "Read it elsewhere."
    if note == "not first":
        source.cells.reverse()
    (fault,) = broken_rules(source)
    assert "where the readable copy is" in fault

    path = tmp_path / "chapter.ipynb"
    nbformat.write(source, path)
    assert refresh(path) == []
    first, *others = nbformat.read(path, 4).cells
    assert first.source == SOURCE_NOTE and "jupyter" not in first.metadata
    assert {cell.source for cell in others} == {"seed = 0", "# Title"}


def test_a_run_names_each_way_of_misleading_a_reader_and_still_reaches_the_end():
    bad = chapter(
        "n = 86",
        text("{eval}`str(n)` unfair rounds, in {eval}`'52' + chr(160) + 'runs'`."),
        "n = 789",
        removed('claim(n < 100, "few unfair rounds")'),
        "import subprocess, sys\n"
        "worker = subprocess.Popen([sys.executable, '-c', 'input()'], stdin=subprocess.PIPE)",
        text(
            '{eval}`f"{np.mean([]):.0%}"` warns, and {eval}`f"{np.nan:.0%}"` does not.'
        ),
        "worker.kill()\nprint('the end')",
    )
    backslash, worker, warned, silent, rebound, claim = execute(bad)
    assert (
        "cell 6" in warned
        and "np.mean([])" in warned
        and "Mean of empty slice" in warned
    )
    assert "cell 6" in silent and "gives 'nan%', which is no number" in silent
    assert "cell 5" in worker and "a worker outlives the cell" in worker
    assert "gives '86' in its place, but '789' after Run All" in rebound
    assert "JupyterLab shows the backslash" in backslash
    assert 'wrong to say: "few unfair rounds"' in claim
    assert bad.cells[-1].outputs[0].text == "the end\n"


@pytest.mark.parametrize(
    ("cell", "cause"),
    [(text("{eval}`seed`"), "not a str"), (text("{eval}`absent`"), "NameError")],
)
def test_an_expression_that_gives_no_text_stops_the_run(cell, cause):
    with pytest.raises(ChapterError, match=cause):
        execute(chapter(cell, first="seed = 0"))


def test_a_chapter_that_needs_its_own_settings_is_caught():
    with pytest.raises(ChapterError, match="KeyError"):
        meddle(chapter("{0.05: 1.96}[delta]"))


def test_a_cell_that_cannot_be_run_twice_is_caught():
    bad = chapter(
        "left = [1]\ndraws = np.random.default_rng(seed)",
        "left.pop()",
        "print(seed, draws.random())",
    )
    different, stopped = meddle(bad)
    assert "cell 3" in different and "shows something else" in different
    assert "cell 2" in stopped and "IndexError" in stopped


def test_the_users_own_settings_change_nothing_and_the_log_is_quiet(
    tmp_path, monkeypatch, capfd
):
    def outputs():
        drawn = chapter(
            "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()", first=""
        )
        drawn.cells.append(new_code_cell("import warnings\nwarnings.warn('mind this')"))
        (fault,) = execute(drawn)
        assert "mind this" in fault
        return drawn.cells[1].outputs

    plain = outputs()
    (tmp_path / "matplotlibrc").write_text("backend: agg\nlines.linewidth: 9")
    (tmp_path / "profile_default/startup").mkdir(parents=True)
    (tmp_path / "profile_default/startup/own.ipy").write_text("%matplotlib agg")
    for name in "MATPLOTLIBRC", "IPYTHONDIR":
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setenv("PYTHONWARNINGS", "ignore")
    assert outputs() == plain and "image/png" in plain[0].data
    assert capfd.readouterr().err == ""


@pytest.mark.skipif(os.name != "posix", reason="the launcher is a shell script")
def test_a_kernel_started_by_a_launcher_is_no_worker(tmp_path, monkeypatch):
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    notebook = chapter("print(os.getppid())", first="import os")
    assert execute(notebook) == []
    assert int(notebook.cells[1].outputs[0].text) != os.getpid()
