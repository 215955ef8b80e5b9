"""The plain notebooks, their archives, and the copies for `make lab`."""

import ast
import builtins
import re
import shutil
import subprocess
import sys
import tomllib
from ast import literal_eval
from base64 import b64decode
from copy import deepcopy
from functools import cache
from io import BytesIO
from pathlib import Path
from unittest.mock import Mock
from zipfile import ZipFile

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup, SoupStrainer
from downloads import WHEEL
from execution import execute, shown
from nbformat.v4 import new_code_cell, reads
from PIL import Image
from plain_markdown import Converter, Page, set_maths_apart
from rules import EXPRESSION, calls, names, solution_cells, words

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))[
    "project"
]
CHAPTERS = sorted(path.name for path in ROOT.glob("chapters/*.ipynb"))
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
SHORT_PATH = [
    f"{Path(entry['file']).name}.ipynb" for entry in TOC["parts"][0]["chapters"]
]
MYST = re.compile(
    r"\{[\w:-]+\}`|^[> ]*(:::|```\{|:[\w-]+:|: |\(\S+\)=$)|\]\([^):]*\.(md|html)\b|\$\$ \(",
    re.M,
)

# Words that are true of one edition alone, and what a sentence must name if it uses
# them.
ONLY_IN = {
    r"numbers in [^.]*text follow": "make lab",
    r"\b(drag|slider|hover|click|try to break the chain|download (menu|button))": "web edition",
    r"solutions are folded": "web edition",
}

each_edition = pytest.mark.parametrize(
    "edition", ["alone", "notebooks", "homework", "lab"]
)
each_chapter = pytest.mark.parametrize("name", CHAPTERS)


@pytest.fixture(scope="module")
def editions(book):
    """Every notebook that the build made, by edition and by name."""
    folders = {"alone": book / "downloads", "lab": book.parent / "lab"}
    found = {
        edition: {
            path.name: reads(path.read_text("utf-8")) for path in folder.glob("*.ipynb")
        }
        for edition, folder in folders.items()
    }
    for edition in "notebooks", "homework":
        with ZipFile(book / "downloads" / f"fairband-{edition}.zip") as archive:
            files = {Path(name).name: archive.read(name) for name in archive.namelist()}
        assert files.pop(WHEEL) == (book / "downloads" / WHEEL).read_bytes()
        found[edition] = {name: reads(data.decode()) for name, data in files.items()}
    return found


@cache
def source(name):
    return nbformat.read(ROOT / "chapters" / name, 4)


def text(notebook):
    return "\n\n".join(
        cell.source for cell in notebook.cells if cell.cell_type == "markdown"
    )


def is_picture(cell):
    return cell.cell_type == "code" and cell.source.startswith(
        "# @title A still picture"
    )


def code(notebook):
    return [
        c.source for c in notebook.cells if c.cell_type == "code" and not is_picture(c)
    ]


def letters(prose):
    return re.sub(r"[^a-zA-Z0-9]", "", prose)


def claims(notebook):
    """The words that the notebook's code checks, in order."""
    found = (
        call
        for name, call in calls(ast.parse("\n".join(code(notebook))))
        if name == "claim"
    )
    last = (
        [*call.args, *(keyword.value for keyword in call.keywords)][-1]
        for call in found
    )
    return [words(sentence.value) for sentence in last]


def test_the_search_for_myst_finds_each_kind():
    kinds = [
        "{eval}`x`",
        ":::{exercise}",
        "```{note}",
        ":label: a",
        "(a)=",
        "[a](b.md#c)",
    ]
    assert all(
        MYST.search(f"Text\n{kind}\n") for kind in [*kinds, "$$ (eq-a)", ": meaning"]
    )


@each_edition
def test_every_notebook_is_valid_and_free_of_myst_and_its_links_lead_somewhere(
    editions, edition
):
    notebooks = editions[edition]
    assert set(CHAPTERS) <= set(notebooks)
    for name, notebook in notebooks.items():
        nbformat.validate(notebook)
        said = (
            EXPRESSION.sub("", text(notebook)) if edition == "lab" else text(notebook)
        )
        # A page may quote MyST, as code.
        assert not MYST.search(re.sub(r"(?<= )`[^`\n]+`", "", said)), name
        prose = re.sub(r"(?s)```.*?```|`[^`]*`|(\$\$?).+?\1", "", said)
        links = re.findall(r"\]\(([^):#]+)#?([^):]*)\)", prose)
        assert not (links and edition == "alone"), name
        for file, fragment in links:
            assert fragment in {
                "",
                *(f"cell-id={c.id}" for c in notebooks[file].cells),
            }, name


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("57@", "57~$d$"),
        ("@th", "$d$~th"),
        ("@@", "$d$~$d$"),
        ("a @, (@)", "a $d$, ($d$)"),
    ],
)
def test_maths_is_set_apart_only_from_what_touches_it(html, expected):
    html = html.replace("@", r'<span class="math">\(d\)</span>')
    marked = Converter().markdown(BeautifulSoup(f"<p>{html}</p>", "html.parser").p)
    assert set_maths_apart(marked) == expected.replace("~", "\N{WORD JOINER}")


@each_edition
def test_no_maths_touches_a_letter_or_a_digit_for_vs_code_would_leave_it_raw(
    editions, edition
):
    piece = re.compile(
        r"(?s)```.*?```|`[^`]*`|\\.|\$\$.+?\$\$|(?P<inline>\$(?:\\.|[^$\\])+\$)"
    )
    whole = " ".join(["", *map(text, editions[edition].values()), ""])
    inline = [found for found in piece.finditer(whole) if found["inline"]]
    with_neighbours = [whole[found.start() - 1 : found.end() + 1] for found in inline]
    assert len(inline) > 100
    assert [
        each for each in with_neighbours if re.search(r"^[\w$]|[\w$]\Z", each)
    ] == []


@each_chapter
def test_it_says_all_that_the_page_says(editions, book, name):
    page = (book / "chapters" / name).with_suffix(".html").read_text(encoding="utf-8")
    page = re.sub(
        r"(?s)<pre>.*?</pre>", "", page[page.index("<article") :]
    )  # slow to parse
    article = BeautifulSoup(page, "html.parser").article
    notebook = editions["notebooks"][name]
    written = letters(
        re.sub(r"\]\((\S+\.ipynb|https?:)[^)]*\)|</?sup>", "", text(notebook))
    )
    wanted = "p:not(.cell p, .ex-note), figcaption p, h1, h2, h3"
    for tag in article.select(wanted):
        assert letters(tag.get_text()) in written, tag.get_text()
    for number in article.select(".eqno"):
        assert rf"\tag{{{number.get_text().strip('()#')}}}" in text(notebook)
    assert text(notebook).count("$$") == 2 * len(article.select("div.math"))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    plots = [output for output in outputs if "image/png" in output.get("data", {})]
    assert len(plots) >= len(article.select("img"))
    for edition in "alone", "notebooks", "lab":
        assert code(editions[edition][name]) == code(source(name))


@each_edition
def test_a_picture_is_the_output_of_code_that_draws_it_again(editions, book, edition):
    pictures = []
    for name, notebook in editions[edition].items():
        assert not any(cell.get("attachments") for cell in notebook.cells), name
        assert not re.search(r"!\[|<img", text(notebook)), name
        pictures += filter(is_picture, notebook.cells)
    assert pictures
    for cell in pictures:
        (output,) = cell.outputs
        display = Mock()
        exec(cell.source, {"display": display})
        display.assert_called_once_with(output.data, metadata=output.metadata, raw=True)
        assert Image.open(BytesIO(b64decode(output.data["image/png"]))).format == "PNG"
        assert output.metadata["image/png"]["alt"]


def test_the_front_page_keeps_its_pictures(editions, book):
    article = BeautifulSoup((book / "index.html").read_bytes(), "html.parser").article
    cells = filter(is_picture, editions["notebooks"]["index.ipynb"].cells)
    alts = [cell.outputs[0].data["text/plain"] for cell in cells]
    assert alts == [image["alt"] for image in article.select("img")] != []


def test_words_that_are_true_of_one_edition_name_it(editions):
    """Every edition has the pages' words, so this covers the web and the PDF too."""
    untrue = [
        f"{name}: {sentence}"
        for name, notebook in editions["notebooks"].items()
        for sentence in re.split(r"(?<=[.?!])\s|\n", text(notebook))
        for phrase, edition in ONLY_IN.items()
        if re.search(phrase, sentence, re.I) and edition not in words(sentence)
    ]
    assert untrue == []


@each_edition
def test_the_first_cell_says_whether_the_numbers_follow_a_run(editions, edition):
    for name in CHAPTERS:
        notebook = editions[edition][name]
        assert ("follow the code" in notebook.cells[0].source) == (edition == "lab"), (
            name
        )
        assert ("VS Code" in notebook.cells[0].source) != (edition == "lab"), name
        assert ("do not change" in notebook.cells[0].source) != (edition == "lab"), name


@each_chapter
def test_its_first_cell_installs_all_that_it_imports(editions, name):
    notebook = editions["alone"][name]
    assert f"%pip install {WHEEL}" in notebook.cells[0].source
    brought = {re.match(r"\w+", each)[0] for each in PROJECT["dependencies"]}
    imported = set()
    for node in ast.walk(ast.parse("\n".join(code(notebook)))):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names <= brought | {"fairband", "IPython"}


def test_a_link_to_a_theorem_opens_the_cell_that_states_it(editions):
    notebooks = editions["notebooks"]
    whole = "".join(map(text, notebooks.values()))
    links = re.findall(
        r"\[((?:Theorem|Lemma) [\d.]+)\]\((\S+?)#cell-id=([\w-]+)\)", whole
    )
    assert links
    for name, file, id in links:
        (cell,) = (cell for cell in notebooks[file].cells if cell.id == id)
        assert cell.source.startswith(f"#### {name}")


def test_a_link_opens_the_cell_that_holds_its_passage(editions, pages):
    """A figure's is its plot. Any other passage begins its cell, or its cell's box."""
    kinds = set()
    for path in pages:
        page = Page(path)
        cells = {
            f"#cell-id={c.id}": c
            for c in editions["notebooks"][f"{path.stem}.ipynb"].cells
        }
        only_article = SoupStrainer("article")  # the menus are slow to parse
        article = BeautifulSoup(pages[path], "html.parser", parse_only=only_article)
        for tag in article.select(
            "figure[id], div.math[id], p[id], dt[id], section[id]:has(> h2)"
        ):
            cell = cells[page.fragment(tag["id"])]
            kinds.add(tag.name)
            if tag.name == "figure":
                if tag.find_parent(class_="cell"):
                    assert any(
                        "image/png" in out.get("data", {}) for out in cell.outputs
                    )
            elif tag.name == "div":
                number = tag.select_one(".eqno").get_text().strip("()#")
                assert rf"\tag{{{number}}}" in cell.source
                assert cell.source.startswith("$$") or tag.find_parent(class_="proof")
            else:
                opening = letters((tag.h2 or tag).get_text())[:12]
                assert letters(cell.source).startswith(opening), (path.name, tag["id"])
    assert kinds == {"figure", "div", "p", "dt", "section"}


@each_edition
def test_every_plot_is_small_and_has_twice_the_pixels_that_it_shows(editions, edition):
    cells = [cell for notebook in editions[edition].values() for cell in notebook.cells]
    plots = [
        o
        for c in cells
        for o in c.get("outputs", [])
        if "image/png" in o.get("data", {})
    ]
    assert plots
    for plot in plots:
        image = Image.open(BytesIO(b64decode(plot.data["image/png"])))
        assert image.mode == "P"  # with a palette
        assert plot.metadata["image/png"]["width"] == image.width // 2


def test_a_notebook_on_its_own_lists_the_sources_that_it_cites(editions):
    cited = {
        name: set(re.findall(r"references\.ipynb#[^)]+", text(notebook)))
        for name, notebook in editions["notebooks"].items()
    }
    assert any(cited[name] for name in CHAPTERS)
    for name, notebook in editions["alone"].items():
        listed = text(notebook).partition("\n## References\n")[2]
        assert listed.count("\n- ") == len(cited[name]), name


@each_chapter
def test_the_homework_has_every_exercise_and_no_solution(editions, name):
    homework, whole, cells = (
        editions["homework"][name],
        editions["notebooks"][name],
        source(name),
    )
    exercises = text(cells).count("{exercise}")
    assert text(homework).count("### Exercise ") == exercises
    assert "Solution to" not in text(homework)
    folded = [
        cell for cell in whole.cells if cell.metadata.get("jp-MarkdownHeadingCollapsed")
    ]
    assert len(folded) == exercises
    for answer in re.findall(r"#### Solution to .*\n\n(.{40,})", text(whole)):
        assert answer not in text(homework)
    solutions = solution_cells(cells)
    assert code(homework) == [
        cell.source
        for index, cell in enumerate(cells.cells)
        if cell.cell_type == "code" and index not in solutions
    ]
    needs, binds = zip(*map(names, code(homework)), strict=True)
    assert set().union(*needs) <= set().union(*binds, dir(builtins), ["display"])


@each_chapter
def test_the_homework_checks_the_words_that_it_keeps_and_no_others(editions, name):
    """Only a solution can check what its exercise asserts, so the check may go too."""
    chapter, homework = source(name), editions["homework"][name]
    solutions = solution_cells(chapter)
    prose = {
        i: cell.source
        for i, cell in enumerate(chapter.cells)
        if cell.cell_type == "markdown"
    }
    kept = words(" ".join(prose[i] for i in prose if i not in solutions))
    exercises = words("".join(text(chapter).partition("{exercise}")[1:]))
    checked = claims(homework)
    lost = [
        each
        for each in claims(chapter)
        if each not in checked and each not in exercises
    ]
    assert lost == [], "check these outside the solutions"
    assert [each for each in checked if each not in kept] == [], (
        "check these in their solution"
    )


@each_chapter
def test_the_copy_for_jupyterlab_keeps_every_expression_with_its_value(editions, name):
    def values(notebook):
        entries = (
            e
            for cell in notebook.cells
            for e in cell.metadata.get("user_expressions", [])
        )
        return [(entry["expression"], literal_eval(shown(entry))) for entry in entries]

    lab = editions["lab"][name]
    assert EXPRESSION.findall(text(lab)) == EXPRESSION.findall(text(source(name)))
    assert values(lab) == values(source(name))


def test_the_wheel_has_all_that_the_downloads_import_and_read(editions, book, tmp_path):
    """A download's code is its chapter's, which the build ran in an empty folder."""
    shutil.unpack_archive(book / "downloads" / WHEEL, tmp_path, "zip")
    ours = [
        p
        for p in ROOT.glob("fairband/**/*")
        if p.is_file() and "__pycache__" not in p.parts
    ]
    assert [
        path for path in ours if not (tmp_path / path.relative_to(ROOT)).is_file()
    ] == []
    imports = {
        ast.unparse(node)
        for notebook in editions["alone"].values()
        for node in ast.walk(ast.parse("\n".join(code(notebook))))
        if isinstance(node, ast.Import | ast.ImportFrom)
        and "fairband" in ast.unparse(node)
    }
    script = "\n".join(
        [*sorted(imports), "import fairband", "print(fairband.__file__)"]
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    )
    assert Path(printed.strip()) == tmp_path / "fairband" / "__init__.py"


@pytest.mark.slow
@pytest.mark.parametrize("name", SHORT_PATH)
def test_it_runs_in_an_empty_folder_with_the_package_from_the_site(
    book, tmp_path, monkeypatch, name
):
    def printed(notebook):
        outputs = (
            output for cell in notebook.cells for output in cell.get("outputs", [])
        )
        return "".join(output.get("text", "") for output in outputs)

    shutil.unpack_archive(book / "downloads" / WHEEL, tmp_path, "zip")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    downloaded = nbformat.read(book / "downloads" / name, 4)
    run = deepcopy(downloaded)
    run.cells.append(new_code_cell("import fairband\nprint(fairband.__file__)"))
    assert execute(run) == []
    assert (
        printed(run)
        == f"{printed(downloaded)}{tmp_path / 'fairband' / '__init__.py'}\n"
    )
