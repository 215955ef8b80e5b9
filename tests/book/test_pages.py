"""Every built page, opened from disk in Chromium as on a laptop, a phone and paper."""

import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
PAGES = [
    TOC["root"],
    *(entry["file"] for part in TOC["parts"] for entry in part["chapters"]),
]
PAGES += ["search", "genindex"]
FAULTS = Path(__file__).with_name("faults.js").read_text(encoding="utf-8")
SPLIT_VALUES = Path(__file__).with_name("split_values.js").read_text(encoding="utf-8")
WIDE_TABLES = Path(__file__).with_name("wide_tables.js").read_text(encoding="utf-8")
LAPTOP, PHONE, PAPER = 1280, 390, 635  # pixels; the last is A4 within its margins
# Typesetting is most of the cost of a page, so it waits until a test asks for it, and
# leaves out the hidden copy of each formula for screen readers, unless the address ends
# in "?whole".
DEFER_MATHS = """if (location.search !== "?whole") {
    let maths;
    Object.defineProperty(window, "MathJax", {
        get: () => maths,
        set(value) {
            if (!maths) {
                value.startup = {typeset: false};
                value.options = {...value.options, menuOptions: {settings: {assistiveMml: false}}};
            }
            maths = value;
        },
    });
}"""
READY = """async () => {
    for (const box of document.querySelectorAll('.toggle-hidden'))
        box.classList.remove('toggle-hidden');
    for (const fold of document.querySelectorAll('article details')) fold.open = true;
    await window.MathJax?.startup?.promise;
    if (!document.querySelector("mjx-container")) await window.MathJax?.typesetPromise?.();
    document.body.offsetHeight;
    await document.fonts.ready;
}"""


@pytest.fixture(scope="module")
def shared_tab(browser):
    with browser.new_page(offline=True, reduced_motion="reduce") as page:
        page.add_init_script(DEFER_MATHS)
        page.on(
            "requestfailed",
            lambda failed: page.trouble.append(f"request: {failed.url}"),
        )
        page.on("pageerror", lambda error: page.trouble.append(f"script: {error}"))
        page.trouble = []
        yield page


@pytest.fixture
def tab(shared_tab):
    """A tab that lets no request out, and notes in `trouble` what fails to load."""
    shared_tab.goto("about:blank")
    shared_tab.trouble = []
    shared_tab.emulate_media(media="screen")
    resize(shared_tab, LAPTOP)
    return shared_tab


def resize(tab, width):
    tab.set_viewport_size({"width": width, "height": 900})


def load(tab, path, query=""):
    tab.goto(path.as_uri() + query)
    tab.evaluate(READY)


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("query", ["", pytest.param("?whole", marks=pytest.mark.slow)])
def test_the_page_shows_whole_and_offline(tab, book, name, query):
    load(tab, book / f"{name}.html", query)
    faults = tab.trouble
    for media, width in ("screen", LAPTOP), ("screen", PHONE), ("print", PAPER):
        tab.emulate_media(media=media)
        resize(tab, width)
        faults += [f"at {width} px, {fault}" for fault in tab.evaluate(FAULTS)]
        if width == PHONE:
            faults += tab.evaluate(WIDE_TABLES)
    assert faults + tab.evaluate(SPLIT_VALUES) == []


def test_a_table_too_wide_for_a_phone_says_so_and_keeps_its_row_names(tab, page_with):
    resize(tab, PHONE)
    tab.goto(page_with('class="dataframe"').as_uri())
    table = tab.locator("article table.dataframe").first
    table.evaluate("table => table.style.minWidth = '500px'")
    assert tab.evaluate(WIDE_TABLES) == []
    tab.add_style_tag(
        content="th { position: static !important } ::before { content: none !important }"
    )
    found = {fault.split(":")[0] for fault in tab.evaluate(WIDE_TABLES)}
    assert found == {"wrong sign of a cut", "row names gone"}


def test_printed_output_wraps_on_a_phone(tab, page_with):
    resize(tab, PHONE)
    load(tab, page_with('class="output stream'))
    output = tab.locator(".cell_output pre:visible").first
    output.evaluate("(pre, text) => pre.textContent = text", "0.123 " * 20 + "x" * 99)
    assert not any("output scrolls" in fault for fault in tab.evaluate(FAULTS))
    output.evaluate("pre => pre.style.whiteSpace = 'pre'")
    assert any("output scrolls" in fault for fault in tab.evaluate(FAULTS))


@pytest.mark.parametrize("media", ["screen", "print"])
def test_a_comment_is_as_dark_as_the_text(tab, page_with, media):
    tab.goto(page_with('class="c1"').as_uri())
    tab.emulate_media(media=media)
    ink = tab.locator("article p").first.evaluate(
        "text => getComputedStyle(text).color"
    )
    expect(tab.locator("article .c1").first).to_have_css("color", ink)


def test_the_checks_notice_a_spoilt_page(tab, page_with):
    load(tab, page_with('class="math '))
    tab.emulate_media(media="print")
    tab.evaluate(
        r"""async () => {
            const add = (html) => document.querySelector('article section')
                .insertAdjacentHTML('beforeend', html);
            add(`<div class="math">\\[${'x+'.repeat(99)}x\\]</div>`);
            add('<p class="math">\\(\\nosuch\\)</p>');
            await MathJax.typesetPromise();
            add('<span class="math">x</span><img src="absent.png"><p>{eval}`x`</p>');
            add(`<pre style="white-space: pre">${'x'.repeat(999)}</pre><p>8 ± <b>2</b></p>`);
        }"""
    )
    tab.wait_for_function("[...document.images].every(image => image.complete)")
    found = {fault.split(":")[0] for fault in tab.evaluate(FAULTS)}
    assert found >= {
        "sideways",
        "clipped",
        "unrendered",
        "bad maths",
        "no alt",
        "raw markup",
    }
    assert "cut off" in found
    assert tab.evaluate(SPLIT_VALUES) == ["split: 8 ± 2"]
    assert any("absent.png" in trouble for trouble in tab.trouble)


def test_no_internal_link_is_broken(book):
    paths = [book / f"{name}.html" for name in PAGES]
    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    ids = {
        path: set(re.findall(r'<[^<>]* id="([^"]*)"', html))
        for path, html in texts.items()
    }
    broken, followed = [], 0
    for path, html in texts.items():
        for link in set(re.findall(r'<a\b[^<>]*\shref="([^"]*)"', html)):
            url = urlsplit(unescape(link))
            if url.scheme:
                continue
            followed += 1
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            lost = url.fragment and unquote(url.fragment) not in ids.get(target, ())
            if lost or not target.is_file():
                broken.append(f"{path.name}: {link}")
    assert followed > len(PAGES)
    assert broken == []


def test_a_link_to_the_corrections_or_the_proofs_names_its_passage(pages):
    """Only the front page and the course's plan, as guides, may link to their tops."""
    top = re.compile(r'href="(corrections|proofs|glossary)\.html(?:#\1)?"')
    vague = [
        f"{path.name}: {name}"
        for path, html in pages.items()
        if path.stem not in ("index", "course")
        for name in top.findall(html[html.index("<article") : html.index("</article>")])
    ]
    assert vague == []


def test_a_glossary_entry_leads_to_a_passage_and_not_to_the_top_of_a_chapter(book):
    html = (book / "chapters" / "glossary.html").read_text(encoding="utf-8")
    entries = html[html.index('<dl class="') : html.index("</article>")]
    assert re.findall(r'href="(\d[\w-]+\.html)"', entries) == []


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("proofs", "sec-proofs-blocks"),
        ("corrections", "sec-correction-sign"),
        ("09-cost-of-fairness", "fig-09-ladder"),
    ],
)
def test_a_passage_stays_in_view_while_maths_and_figures_take_their_room(
    tab, book, name, label
):
    resize(tab, PHONE)
    load(tab, book / "chapters" / f"{name}.html", f"?whole#{label}")
    top = tab.evaluate("document.querySelector(':target').getBoundingClientRect().top")
    assert 0 <= top < 150  # pixels: just under the page's header


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_the_menu_leads_to_a_chapter(tab, book, width):
    resize(tab, width)
    tab.goto((book / "index.html").as_uri())
    link = tab.locator(f".bd-docs-nav a[href='{PAGES[1]}.html']")
    if width == PHONE:
        expect(link).not_to_be_in_viewport()
        tab.locator(".primary-toggle:visible").click()
    link.click()
    expect(tab).to_have_url((book / f"{PAGES[1]}.html").as_uri())


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_a_figure_opens_larger_and_closes(tab, page_with, width):
    resize(tab, width)
    tab.goto(page_with('<figure class="align-default"').as_uri())
    small, large = (
        tab.locator("article .cell_output img").first,
        tab.locator("dialog img"),
    )
    shape = small.evaluate("image => image.naturalWidth / image.naturalHeight")
    box = small.bounding_box()
    assert box["width"] / box["height"] == pytest.approx(shape, rel=0.01)
    assert small.evaluate("image => image.naturalWidth") >= 2 * box["width"]
    small.click()
    expect(large).to_have_attribute("alt", small.get_attribute("alt"))
    growth = large.bounding_box()["width"] / small.bounding_box()["width"]
    assert growth > (2 if width == PHONE else 1.3)
    address = tab.url
    tab.keyboard.press("ArrowRight")
    tab.get_by_role("button", name="Close").click()
    expect(large).to_have_count(0)

    tab.keyboard.press("Enter")  # The figure has the focus again.
    expect(large).to_be_visible()
    tab.keyboard.press("Escape")
    expect(large).to_have_count(0)
    assert tab.url == address


@pytest.mark.parametrize(
    "address", ["", "?highlight=solution"], ids=["plain", "from search"]
)
def test_any_word_of_its_title_opens_a_solution_and_no_other(tab, page_with, address):
    tab.goto(page_with("solution dropdown").as_uri() + address)
    solutions = tab.locator("article .solution.dropdown")
    titles = solutions.locator("> .admonition-title")
    expect(titles.first.locator(".highlighted")).to_have_count(1 if address else 0)
    for number, across in (
        (0, 70),
        (1, 180),
    ):  # pixels: on "Solution", then on "Exercise"
        titles.nth(number).click(position={"x": across, "y": 18})
        expect(solutions.locator("> section:visible")).to_have_count(
            number + 1, timeout=5000
        )
    expect(titles.get_by_role("link")).to_have_count(0)
    titles.first.get_by_role("button").press("Enter")
    expect(solutions.first.locator("> section")).to_be_hidden()
    assert tab.trouble == []


def test_a_folded_proof_opens_alone_and_is_open_in_print(tab, page_with):
    tab.goto(page_with("proof-body").as_uri())
    proofs = tab.locator("article .proof.dropdown")
    body = proofs.first.locator(".proof-body")
    expect(body).to_be_hidden()
    opened = tab.locator("article .proof-body:visible")
    for count in 1, 0:
        proofs.first.locator(".admonition-title").click()
        expect(opened).to_have_count(count)
    tab.emulate_media(media="print")
    expect(opened).to_have_count(proofs.count())
    assert body.evaluate("body => body.clientHeight >= body.scrollHeight")
    assert not body.inner_text().startswith("Proof")
