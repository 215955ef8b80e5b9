"""A listing runs as the page shows it, and has the code of `fairband.textbook`."""

import ast
import builtins
import inspect
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from rules import names

from fairband import textbook

# The copy button takes the text of a <pre>.
LISTINGS = "article .tag_listing .cell_input pre, article .highlight-python pre"
CHAPTER_OF = {
    "is_fair": "01",
    "predict": "02",
    "quantile": "03",
    "interval": "03",
    "chain": "04",
    "interval_chaining": "04",
    "vote": "proofs",
    "top_block": "proofs",
    "seasonal_chaining": "proofs",
}


@pytest.fixture(scope="module")
def listings(pages):
    """The name of the page and the text, for each listing in the book."""
    return [
        (path.stem, block.get_text())
        for path, html in pages.items()
        if "tag_listing" in html or "highlight-python" in html
        for block in BeautifulSoup(html, "html.parser").select(LISTINGS)
    ]


def missing_names(source):
    """Defining a function runs none of it, so a run alone would not show these."""
    needs, _ = names(source)
    return sorted(needs - set(dir(builtins)))


def error_when_copied(source, folder):
    (folder / "copied.py").write_text(source, encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "copied.py"], cwd=folder, capture_output=True, text=True
    )
    return run.stderr.splitlines()[-1] if run.returncode else None


def functions(source):
    """The code of each function, without its docstring, annotations and comments."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
            if ast.get_docstring(node) is not None:
                del node.body[0]
    return {
        node.name: ast.unparse(node)
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
    }


MODULE = functions(inspect.getsource(textbook))


def test_every_listing_defines_or_imports_all_that_it_uses(listings):
    assert "index" in dict(listings)  # whose listing is fenced
    missing = [
        (page, name) for page, source in listings for name in missing_names(source)
    ]
    assert missing == []


@pytest.mark.slow
def test_every_listing_runs_when_copied_into_an_empty_file(listings, tmp_path):
    errors = [(page, error_when_copied(source, tmp_path)) for page, source in listings]
    assert [(page, error) for page, error in errors if error] == []


def test_a_listing_that_lacks_an_import_is_noticed(tmp_path):
    assert missing_names("def f(x): return np.sum(x)") == ["np"]
    assert "is not defined" in error_when_copied("def f(x: Array): ...", tmp_path)


@pytest.mark.parametrize("name", MODULE)
def test_its_chapter_writes_the_function_and_every_listing_has_the_modules_code(
    listings, name
):
    written = [(page, functions(source).get(name)) for page, source in listings]
    assert any(code and page.startswith(CHAPTER_OF[name]) for page, code in written)
    for page, code in written:
        assert code in (None, MODULE[name]), page


def test_only_docstrings_annotations_and_comments_may_differ():
    plain = functions("def f(x):\n    return x < 1")
    assert (
        functions('def f(x: int) -> bool:\n    "Say."\n    return x < 1  # why')
        == plain
    )
    assert functions("def f(x):\n    return x <= 1") != plain
