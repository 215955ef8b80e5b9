"""Chapters 1 to 5 have exercises to set, each with its cell to start from."""

import re
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup
from execution import execute
from rules import names, solution_cells

CHAPTERS = sorted(Path(__file__).parents[2].glob("chapters/[0-9]*.ipynb"))
TITLE = re.compile(r"\{exercise\} *(.*)")

each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
first_five = pytest.mark.parametrize(
    "chapter", CHAPTERS[:5], ids=lambda path: path.stem
)


def titles(chapter):
    return [
        title
        for c in nbformat.read(chapter, 4).cells
        for title in TITLE.findall(c.source)
    ]


def is_starter(cell):
    return "starter" in cell.metadata.get("tags", [])


def starters(chapter):
    """The code of each cell to start from, by the title of its exercise."""
    cells = nbformat.read(chapter, 4).cells
    found = {}
    for index, cell in enumerate(cells):
        if is_starter(cell):
            above = cells[index - 1].source
            assert TITLE.search(above) and above.rstrip().endswith(":::"), (
                "no exercise just above"
            )
            found[TITLE.findall(above)[-1]] = cell.source
    return found


def homework(book, chapter):
    with ZipFile(book / "downloads" / "fairband-homework.zip") as archive:
        return nbformat.reads(
            archive.read(f"fairband-homework/{chapter.name}").decode(), 4
        )


@first_five
def test_every_exercise_has_a_difficulty(chapter):
    unmarked = [
        t for t in titles(chapter) if not re.fullmatch(r".+ \((easy|medium|hard)\)", t)
    ]
    assert unmarked == []


@first_five
def test_it_has_a_warm_up_and_a_line_to_change(chapter):
    assert any(title.startswith("Warm-up") for title in titles(chapter))
    to_change = {
        title for title in titles(chapter) if title.startswith("Change one line")
    }
    assert to_change
    assert to_change <= starters(chapter).keys()


@each_chapter
def test_a_starter_is_no_part_of_a_solution_and_shows_nothing(chapter):
    notebook = nbformat.read(chapter, 4)
    for index, cell in enumerate(notebook.cells):
        if is_starter(cell):
            assert index not in solution_cells(notebook)
            assert cell.outputs == []


@each_chapter
def test_no_other_cell_depends_on_what_a_reader_writes_in_a_starter(chapter):
    from_starters = set()
    for cell in nbformat.read(chapter, 4).cells:
        if cell.cell_type != "code":
            continue
        needs, binds = names(cell.source)
        if is_starter(cell):
            # To import a name again changes nothing.
            from_starters |= names(
                re.sub(r"(?m)^(import|from) [^(\n]*$", "", cell.source)
            )[1]
        else:
            assert needs & from_starters == set()
            from_starters -= binds


@each_chapter
def test_the_homework_has_each_starter_under_its_exercise(book, chapter):
    under, heading = [], ""
    for cell in homework(book, chapter).cells:
        if cell.cell_type == "code":
            under.append((heading, cell.source))
        elif cell.source.startswith("### Exercise "):
            heading = cell.source.partition("\n")[0]
    for title, source in starters(chapter).items():
        place = titles(chapter).index(title) + 1
        number = f"### Exercise {int(chapter.name[:2])}.{place} · "
        assert any(
            above.startswith(number) and code == source for above, code in under
        ), title


@each_chapter
def test_the_page_sets_a_title_once_and_a_starter_against_its_box(book, chapter):
    page = BeautifulSoup(
        (book / "chapters" / f"{chapter.stem}.html").read_bytes(), "html.parser"
    )
    assert len(page.select("div.exercise + .tag_starter")) == len(starters(chapter))
    for title in page.select("div.exercise > .admonition-title"):
        assert re.fullmatch(
            r"Exercise [\d.]+ (· .+ \((easy|medium|hard)\))?", title.get_text()
        )
    for title in page.select("div.solution > .admonition-title"):
        assert re.fullmatch(r"Solution to Exercise [\d.]+", title.get_text())


@pytest.mark.slow
@first_five
def test_the_homework_runs_untouched(book, chapter):
    assert execute(homework(book, chapter)) == []
