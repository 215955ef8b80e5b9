"""The workbook as a reader gets it: untouched, filled in, and filled in wrongly."""

import ast
import inspect
import re
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from execution import execute
from rules import code_cells, names, solution_cells

from fairband import textbook
from fairband.book.checker import NAMES

SOURCE = Path(__file__).parents[2] / "chapters" / "workbook.ipynb"
STUB = "    raise NotImplementedError\n"

# A reader's answers, which follow the hints.
ANSWERS = {
    "is_fair": """
    pairs = [(i, j) for i in range(len(quality)) for j in range(len(quality))]
    return all(chances[i] >= chances[j] for i, j in pairs if quality[i] >= quality[j])
""",
    "predict": """
    inverse = np.linalg.pinv(X.T @ X, 1e-12)
    if not np.allclose(inverse @ X.T @ X @ x, x):
        return 0, np.inf
    return x @ inverse @ X.T @ y, np.sqrt(x @ inverse @ x)
""",
    "quantile": """
    return norm.ppf(1 - delta / (2 * k * T))
""",
    "interval": """
    middle, s = predict(X, y, x)
    return middle - z * sigma * s, middle + z * sigma * s
""",
    "chain": """
    floor = lower[upper.argmax()]
    for _ in lower:
        floor = lower[upper >= floor].min()
    return list(upper >= floor)
""",
    "interval_chaining": """
    T, k = y.shape
    z = quantile(delta, k, T)
    lent, chances = np.zeros((T, k), dtype=bool), []
    for t in range(T):
        ends = [interval(x[lent[:, i], i], y[lent[:, i], i], x[t, i], z, sigma) for i in range(k)]
        linked = np.array(chain(*np.transpose(ends)))
        eta = explore * (t + 1) ** (-1 / 3)
        chances.append(eta / k + (1 - eta) * linked / linked.sum())
        lent[t, rng.choice(k, p=chances[t])] = True
    return chances, lent
""",
}


def read(copy, request):
    """The source notebook, or one of the copies that the build makes of it."""
    if copy == "source":
        return nbformat.read(SOURCE, 4)
    book = request.getfixturevalue("book")
    if copy in ("notebooks", "homework"):
        with ZipFile(book / "downloads" / f"fairband-{copy}.zip") as archive:
            return nbformat.reads(
                archive.read(f"fairband-{copy}/{SOURCE.name}").decode(), 4
            )
    folder = book.parent / "lab" if copy == "lab" else book / "downloads"
    return nbformat.read(folder / SOURCE.name, 4)


def run(notebook, answers):
    """Fill in some of the stubs and run all. Return what the reader's race cell shows."""
    cells = [cell for _, cell in code_cells(notebook)]
    for name, body in answers.items():
        (cell,) = (cell for cell in cells if cell.source.startswith(f"def {name}("))
        cell.source = cell.source.replace(STUB, body)
    assert execute(notebook) == []
    (race,) = (cell for cell in cells if "Left to do" in cell.source)
    text = "".join(output.get("text", "") for output in race.outputs)
    figures = [
        output for output in race.outputs if "image/png" in output.get("data", {})
    ]
    return text, figures


def bare(source):
    """A function's code, without its docstring, annotations and comments."""
    (function,) = ast.parse(source).body
    if ast.get_docstring(function):
        del function.body[0]
    function.returns = None
    for argument in function.args.args:
        argument.annotation = None
    return ast.unparse(function)


@pytest.mark.parametrize("name", NAMES)
def test_a_solution_is_the_code_of_the_module(name):
    notebook = nbformat.read(SOURCE, 4)
    solutions = [notebook.cells[index].source for index in solution_cells(notebook)]
    (solution,) = (each for each in solutions if each.startswith(f"def solved_{name}("))
    assert bare(solution.replace("solved_", "")) == bare(
        inspect.getsource(getattr(textbook, name))
    )
    assert not names(solution)[0] & set(NAMES), (
        "a solution must not call the reader's functions"
    )


@pytest.mark.parametrize("copy", ["source", "alone", "notebooks", "homework", "lab"])
def test_only_its_stub_binds_a_readers_function_and_no_hint_is_given_unasked(
    copy, request
):
    cells = [cell for _, cell in code_cells(read(copy, request))]
    for name in NAMES:
        (cell,) = (cell for cell in cells if name in names(cell.source)[1])
        assert STUB in cell.source
    hints = [cell.source for cell in cells if "hint(" in cell.source]
    assert hints == [f'hint("{name}")' for name in NAMES]


def test_only_the_solutions_speak_of_the_solved_functions():
    notebook = nbformat.read(SOURCE, 4)
    speaking = {
        index for index, cell in enumerate(notebook.cells) if "solved_" in cell.source
    }
    assert speaking <= solution_cells(notebook)


@pytest.mark.parametrize(
    "copy", ["homework", pytest.param("alone", marks=pytest.mark.slow)]
)
def test_untouched_it_runs_to_its_end_and_says_what_is_left(copy, request):
    text, figures = run(read(copy, request), {})
    assert text.endswith(f"Left to do: {', '.join(NAMES)}.\n")
    assert not figures


@pytest.mark.slow
def test_a_wrong_answer_stays_wrong_although_the_solutions_run(request):
    direct_overlap = "    return upper >= lower[upper.argmax()]\n"
    text, figures = run(read("source", request), ANSWERS | {"chain": direct_overlap})
    assert text.endswith("Left to do: chain, interval_chaining.\n")
    assert not figures


def test_filled_in_it_ends_in_the_readers_own_race(request):
    text, figures = run(read("homework", request), ANSWERS)
    assert text.count(" passed.") == len(NAMES)
    unfair = dict(re.findall(r"(\w+): regret .* unfair in (\d+) of", text))
    assert int(unfair["lottery"]) == 0
    assert int(unfair["chaining"]) < int(unfair["greedy"])
    assert len(figures) == 1
