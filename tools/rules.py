"""The rules for a chapter that can be checked without running it."""

import ast
import dis
import re
from collections.abc import Iterator
from types import CodeType

from nbformat import NotebookNode

EXPRESSION = re.compile(r"\{eval\}`([^`]+)`")
RANDOM = {"default_rng", "simulate", "compare"}
TAKE_DELTA_FIRST = ("Chaining", "RidgeFair", "TopInterval")
EXPERIMENT = {"simulate", "compare", "in_parallel", "show", "print"}
QUOTED = 40  # the characters of a cell by which a message names it
# The tag "remove-cell" keeps the note out of the pages and the readers' copies.
NOTE_TAGS = ["remove-cell", "source-note"]
SOURCE_NOTE = (
    "> **This is the book's source**, with markup for numbers and links. "
    "Read the page that `make book` puts in `_build/html/chapters`, "
    "or run the copy that `make lab` opens ([the steps](../README.md))."
)


def where(index: int, cell: NotebookNode) -> str:
    """Name a cell so that its author can find it."""
    first_line = cell.source.strip().partition("\n")[0]
    return f"cell {index} ({first_line[:QUOTED]})"


def is_removed(cell: NotebookNode) -> bool:
    return "remove-cell" in cell.metadata.get("tags", [])


def is_folded(cell: NotebookNode) -> bool:
    return "hide-input" in cell.metadata.get("tags", [])


def is_source_note(cell: NotebookNode) -> bool:
    return cell.metadata.get("tags") == NOTE_TAGS


def solution_cells(notebook: NotebookNode) -> set[int]:
    """The cells after each that starts a solution, through the one that ends it."""
    found = set()
    inside = False
    for index, cell in enumerate(notebook.cells):
        if inside:
            found.add(index)
        gates = re.findall(r"\{solution-(start|end)\}", cell.source)
        if gates:
            inside = gates[-1] == "start"
    return found


def code_cells(notebook: NotebookNode) -> list[tuple[int, NotebookNode]]:
    return [
        (i, cell) for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"
    ]


def calls(tree: ast.AST) -> Iterator[tuple[str, ast.Call]]:
    """Each call, with the last part of the name that it calls."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield ast.unparse(node.func).rpartition(".")[2], node


def names(source: str) -> tuple[set[str], set[str]]:
    """The global names that a cell needs from other cells, and those that it binds."""
    needs: set[str] = set()
    binds: set[str] = set()
    code = compile(source, "<cell>", "exec")
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_NAME" and step.argval not in binds:
            needs.add(step.argval)
        elif step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            binds.add(step.argval)
    return needs | (set(inner_globals(code)) - binds), binds


def inner_globals(code: CodeType) -> Iterator[str]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            steps = dis.get_instructions(inner)
            yield from (step.argval for step in steps if step.opname == "LOAD_GLOBAL")
            yield from inner_globals(inner)


def source_note_comes_first(notebook: NotebookNode) -> Iterator[str]:
    first = notebook.cells[0]
    if not is_source_note(first) or first.source != SOURCE_NOTE:
        yield (
            "the first cell does not say where the readable copy is: run `make refresh`"
        )


def settings_come_first(notebook: NotebookNode) -> Iterator[str]:
    cells = code_cells(notebook)
    _, first = cells[0]
    uses_delta = any("delta" in set.union(*names(cell.source)) for _, cell in cells)
    for line in ["seed = 0", "delta = 0.05"] if uses_delta else ["seed = 0"]:
        if line not in first.source.split("\n"):
            yield f"the first code cell lacks the line `{line}`"
    for index, cell in cells[1:]:
        _, binds = names(cell.source)
        for name in sorted(binds & {"seed", "delta"}):
            yield f"{where(index, cell)} rebinds the setting `{name}`"


def settings_are_followed(notebook: NotebookNode) -> Iterator[str]:
    for index, cell in code_cells(notebook):
        for name, call in calls(ast.parse(cell.source)):
            given = {keyword.arg: keyword.value for keyword in call.keywords}
            if name.endswith(TAKE_DELTA_FIRST) and call.args:
                given["delta"] = call.args[0]
            if "delta" in given and ast.unparse(given["delta"]) == "0.05":
                yield (
                    f"{where(index, cell)}: `{name}` has delta=0.05, not the setting "
                    "`delta`"
                )
            # A bare ** may hold the seed.
            seed = given.get("seed", given.get(None))
            if name == "default_rng" and call.args:
                seed = call.args[0]
            follows = seed and any(
                isinstance(part, ast.Name) for part in ast.walk(seed)
            )
            # Given only finished runs, `compare` draws nothing.
            finished = name == "compare" and len(call.args) == 1 and not given
            if (name in RANDOM or "seed" in given) and not follows and not finished:
                yield (
                    f"{where(index, cell)}: `{name}` does not take its seed from `seed`"
                )


def words(markdown: str) -> str:
    """The words that a reader sees, in lower case and on one line."""
    text = re.sub(r"\{[\w:]+\}`([^`<]*?)\s*(<[^`]*>)?`", r"\1", markdown)
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", text)
    return " ".join(re.sub(r"[*`]", "", text).replace("’", "'").lower().split())


def claims_quote_the_prose(notebook: NotebookNode) -> Iterator[str]:
    prose = words(
        " ".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    )
    for index, cell in code_cells(notebook):
        tree = ast.parse(cell.source)
        if any(isinstance(node, ast.Assert) for node in ast.walk(tree)):
            yield f"{where(index, cell)} has an `assert`: use `claim`"
        for call in (call for name, call in calls(tree) if name == "claim"):
            last = [*call.args, *(keyword.value for keyword in call.keywords)][-1]
            sentence = words(str(last.value)) if isinstance(last, ast.Constant) else ""
            if not sentence or sentence not in prose:
                yield f"{where(index, cell)}: no text cell says {ast.unparse(last)}"


def generators_stay_in_their_cell(notebook: NotebookNode) -> Iterator[str]:
    generators: set[str] = set()
    for index, cell in code_cells(notebook):
        needs, binds = names(cell.source)
        for name in sorted(needs & generators):
            yield (
                f"{where(index, cell)} draws from `{name}`, a generator of another cell"
            )
        generators -= binds
        for node in ast.parse(cell.source).body:
            match node:
                case ast.Assign([ast.Name(name)], ast.Call(maker)):
                    if ast.unparse(maker).endswith("default_rng"):
                        generators.add(name)


def code_runs_as_shown(notebook: NotebookNode) -> Iterator[str]:
    solutions = solution_cells(notebook)
    bound_in: dict[str, int] = {}  # the last cell to bind each name
    for index, cell in code_cells(notebook):
        needs, binds = names(cell.source)
        place = where(index, cell)
        if is_removed(cell):
            called = {name for name, _ in calls(ast.parse(cell.source))}
            for name in sorted(called & EXPERIMENT):
                yield f"{place} calls `{name}`, which a removed cell may not"
        else:
            for name in sorted(needs & bound_in.keys()):
                origin = bound_in[name]
                giver = notebook.cells[origin]
                leaves_solution = origin in solutions and index not in solutions
                enters_solution = index in solutions and origin not in solutions
                if is_removed(giver):
                    yield f"{place} needs `{name}` from removed cell {origin}"
                elif leaves_solution:
                    yield f"{place} needs `{name}` from solution cell {origin}"
                elif is_folded(giver) and (enters_solution or not is_folded(cell)):
                    yield f"{place} needs `{name}` from folded cell {origin}"
        bound_in |= dict.fromkeys(binds, index)


RULES = [
    source_note_comes_first,
    settings_come_first,
    settings_are_followed,
    claims_quote_the_prose,
    generators_stay_in_their_cell,
    code_runs_as_shown,
]


def broken_rules(notebook: NotebookNode) -> list[str]:
    """Say where a chapter breaks each rule."""
    return list(dict.fromkeys(fault for rule in RULES for fault in rule(notebook)))
