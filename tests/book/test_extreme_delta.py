"""At an extreme δ a chapter runs, shows real numbers, and doubts no true sentence.

At an impossible one it stops.
"""

import re
from pathlib import Path

import nbformat
import pytest
from execution import execute, shown
from rules import EXPRESSION, code_cells, names

FOLDER = Path(__file__).parents[2] / "chapters"
CHAPTERS = sorted(FOLDER.glob("*.ipynb"))


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_the_prose_never_rounds_delta_to_nothing(chapter: Path) -> None:
    text = "\n".join(cell.source for cell in nbformat.read(chapter, 4).cells)
    rounded = []
    for expression in EXPRESSION.findall(text):
        if set(compile(expression, chapter.name, "eval").co_names) == {"delta"}:
            small, smaller = (
                eval(expression, {"delta": delta}) for delta in (1e-5, 1e-6)
            )
            if small == smaller:
                rounded.append(f"{expression} gives {small}")
    assert rounded == []


def uses_delta(cell: nbformat.NotebookNode) -> bool:
    sources = (
        [cell.source] if cell.cell_type == "code" else EXPRESSION.findall(cell.source)
    )
    return any("delta" in names(source)[0] for source in sources)


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_delta_that_is_no_chance_stops_the_chapter_before_it_is_used(
    chapter: Path,
) -> None:
    notebook = nbformat.read(chapter, 4)
    settings = next(cell for cell in notebook.cells if cell.cell_type == "code")
    if "delta = 0.05" not in settings.source:
        assert not any(map(uses_delta, notebook.cells))
        return
    settings.source = settings.source.replace("delta = 0.05", "delta = 5")
    # Keep the cells as far as the first that uses δ. If that one is text, the stop
    # comes too late.
    first_use = next(i for i, cell in enumerate(notebook.cells) if uses_delta(cell))
    del notebook.cells[first_use + 1 :]
    code = "\n".join(cell.source for _, cell in code_cells(notebook))
    with pytest.raises(ValueError, match=r"(delta|δ).*between 0 and 1.*got 5"):
        exec(code, {})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "delta", "expected"),
    [
        ("03", 1e-4, ["about four standard errors", "too few runs have a miss"]),
        ("03", 0.5, ["uses up all the room"]),
        (
            "04",
            1e-5,
            [
                "the chef has a chance of one in three",
                "Only the electrician is left out",
            ],
        ),
        ("04", 0.5, []),
        ("05", 1e-5, ["the electrician is left out in both cases"]),
        ("05", 0.5, []),
        ("08", 1e-5, ["all-rounder miss"]),
        ("08", 0.5, ["seldom against a true one"]),
    ],
)
def test_an_extreme_delta_brings_only_the_notices_that_are_due(
    number: str, delta: float, expected: list[str]
) -> None:
    notebook = nbformat.read(next(FOLDER.glob(f"{number}-*.ipynb")), 4)
    settings = next(cell for cell in notebook.cells if cell.cell_type == "code")
    assert "delta = 0.05" in settings.source
    settings.source = settings.source.replace("delta = 0.05", f"delta = {delta}")
    execute(notebook)

    values = [
        shown(e)
        for cell in notebook.cells
        for e in cell.metadata.get("user_expressions", [])
    ]
    assert [value for value in values if re.search(r"\b(nan|inf)\b", value)] == []
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    notices = "".join(o.text for o in outputs if o.get("name") == "stderr").splitlines()
    assert len(notices) == len(expected), notices
    for notice, words in zip(notices, expected, strict=True):
        assert notice.startswith("With these settings") and words in notice
