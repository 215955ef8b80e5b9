"""A chapter printed from the browser, and the whole book as one PDF."""

import re
import unicodedata
from io import BytesIO
from pathlib import Path

import pytest
import yaml
from bs4 import BeautifulSoup
from pdf import TYPESET, main, print_book
from playwright.sync_api import expect
from pypdf import PdfReader
from sphinx.cmd.build import build_main

ROOT = Path(__file__).parents[2]
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))


def letters(text):
    """Letters and digits alone: a PDF keeps no spaces, and makes "fi" one glyph."""
    return re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", text))


def opening(tag):
    """The letters of an element, up to its first maths."""
    return letters(re.split(r"\\[(\[]", tag.get_text())[0])


def article(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").select_one(
        "article.bd-article"
    )


# One chapter


@pytest.fixture(scope="module")
def chapter(page_with):
    """The lightest chapter with a figure, folded code and a folded solution."""
    return page_with("<figure", "Show the code", "solution dropdown")


@pytest.fixture(scope="module")
def printed(browser, chapter):
    """The chapter's sheets as it opens, then in dark mode with a search's marks."""
    with browser.new_page(color_scheme="light") as tab:
        tab.goto(chapter.as_uri())
        tab.evaluate(TYPESET)
        theme = "document.documentElement.dataset.theme"
        assert tab.evaluate(theme) == "light"
        plain = PdfReader(BytesIO(tab.pdf(format="A4"))).pages
        tab.evaluate(
            f"{theme} = 'dark'; localStorage.sphinx_highlight_terms = 'exercise'"
        )
        tab.evaluate("SphinxHighlight.highlightSearchWords()")
        expect(tab.locator("article .highlighted").first).to_be_visible()
        marked = PdfReader(BytesIO(tab.pdf(format="A4"))).pages
        assert tab.evaluate(theme) == "dark", "printing changed the reader's theme"
    return plain, marked


def test_neither_dark_mode_nor_a_search_changes_the_printed_colours(printed):
    def colours(sheet):
        return set(
            re.findall(rb"[\d.]+ [\d.]+ [\d.]+ rg", sheet.get_contents().get_data())
        )

    plain, marked = ([colours(sheet) for sheet in sheets] for sheets in printed)
    assert all(plain)
    assert marked == plain


def test_a_chapter_prints_whole_with_nothing_to_click(printed, chapter):
    sheets = [letters(sheet.extract_text()) for sheet in printed[1]]
    text, source = "".join(sheets), article(chapter)
    for control in (
        "Show the code",
        "Hide the code",
        "Click to show",
        "Skip to main content",
    ):
        assert letters(control) not in text
    code = "".join(pre.get_text() for pre in source.select(".cell > .cell_input pre"))
    wanted = [
        opening(tag) for tag in source.select(".solution p, h1, h2, figcaption p")
    ]
    wanted += map(letters, code.splitlines())
    assert len(wanted) > 30
    # A paragraph may run over two sheets, so its first words stand for it.
    assert [line for line in wanted if line[:60] not in text] == []
    for caption in source.select("figcaption:has(.caption-number) p"):
        assert any(opening(caption) in sheet for sheet in sheets), "a caption is split"


# The whole book


@pytest.fixture(scope="module")
def pdf(browser, book, tmp_path_factory):
    saved = tmp_path_factory.mktemp("pdf") / "fairband.pdf"
    print_book(browser, book).write(saved)
    return PdfReader(saved)


@pytest.fixture(scope="module")
def texts(pdf):
    return [letters(sheet.extract_text()) for sheet in pdf.pages]


@pytest.fixture(scope="module")
def articles(pages):
    return [article(path) for path in pages]


def bookmarks(pdf, outline=None, depth=0):
    """Each bookmark's depth, title, and sheet counted from 0."""
    for item in pdf.outline if outline is None else outline:
        if isinstance(item, list):
            yield from bookmarks(pdf, item, depth + 1)
        else:
            yield depth, item.title, pdf.get_destination_page_number(item)


@pytest.mark.slow
def test_every_chapter_holds_its_theorems_proofs_and_solutions(pdf, texts, articles):
    first = {
        letters(title): sheet for depth, title, sheet in bookmarks(pdf) if depth < 2
    }
    starts = [first[opening(page.h1)] for page in articles]
    assert starts == sorted(set(starts))
    theorems = 0
    for page, start, end in zip(articles, starts, [*starts[1:], None], strict=True):
        text = "".join(texts[start:end])
        parts = "h2, .admonition > .admonition-title, .proof > * > p, .solution > * > p"
        assert [
            tag.text for tag in page.select(parts) if opening(tag)[:40] not in text
        ] == []
        theorems += len(page.select(".theorem"))
    assert theorems > 10


@pytest.mark.slow
def test_contents_bookmarks_and_page_numbers_agree(pdf, texts):
    marks = list(bookmarks(pdf))
    contents = "".join(texts[1 : marks[0][2]])
    parts = [part["caption"] for part in TOC["parts"]]
    assert [title for depth, title, _ in marks[1:] if depth == 0] == parts
    for _, title, sheet in marks:
        if title.isascii():  # Maths in a heading is not text.
            assert title in parts or letters(title) in texts[sheet], title
            assert f"{letters(title)}{sheet + 1}" in contents, title
    assert [n for n, text in enumerate(texts[1:], 2) if str(n) not in text] == []


@pytest.mark.slow
def test_the_pdf_has_no_blank_sheet_and_no_link_to_this_machine(pdf, texts):
    assert min(map(len, texts)) > 40
    links = [
        link.get_object() for sheet in pdf.pages for link in sheet.get("/Annots", [])
    ]
    addresses = [link["/A"]["/URI"] for link in links if "/A" in link]
    assert addresses and not [each for each in addresses if not each.startswith("http")]
    places = {link["/Dest"] for link in links if "/Dest" in link}
    assert len(places) > 100
    assert places <= set(pdf.named_destinations)


def test_the_browser_is_given_no_file_outside_the_folder_of_the_book(
    tmp_path, monkeypatch
):
    """A browser from a snap cannot read the system's temporary folder."""
    given = []

    def printing(browser, path, numbers):
        given.append(path)
        raise InterruptedError

    monkeypatch.setattr("pdf.bind", lambda folder: ("<p>A book</p>", []))
    monkeypatch.setattr("pdf.printing", printing)
    with pytest.raises(InterruptedError):
        print_book(None, tmp_path)
    (path,) = given
    assert path.is_relative_to(tmp_path)
    assert not path.parent.exists()


def test_a_new_build_removes_the_pdf_and_the_links_to_it(tmp_path):
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    assert "stale_pdf" in config["sphinx"]["config"]["extensions"]
    (tmp_path / "index.rst").write_text("Title\n=====\n")
    site = tmp_path / "html"
    site.mkdir()
    (site / "fairband.pdf").touch()
    (site / "index.html").write_text('<a href="fairband.pdf">')
    options = ["-a", "-C", "-q", "-D", "extensions=stale_pdf"]
    assert build_main([*options, str(tmp_path), str(site)]) == 0
    assert "fairband.pdf" not in (site / "index.html").read_text("utf-8")
    assert not (site / "fairband.pdf").exists()


def test_without_a_built_book_the_tool_says_what_to_run(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["pdf.py", str(tmp_path)])
    with pytest.raises(SystemExit, match="make book"):
        main()
