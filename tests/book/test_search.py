"""Search, on a local server, since from disk a browser cannot fetch the excerpts."""

import re
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile
from threading import Thread

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

# A page whose title has a word that starts as the query does counts as a heading, and
# gets a "#".
RANKED = """(queries) => queries.map((query) =>
  Search._performSearch(...Search._parseQuery(query)).reverse().map(([page, title, id]) =>
    page + (id || (title.toLowerCase().includes(query.toLowerCase().slice(0, 4)) ? "#" : ""))
  )
)"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def site(book):
    handler = partial(Quiet, directory=book)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def glossary(book):
    """Each term's entry."""
    page = BeautifulSoup(
        (book / "chapters" / "glossary.html").read_bytes(), "html.parser"
    )
    return {term.get_text().rstrip("#"): term for term in page.select(".glossary > dt")}


@pytest.fixture(scope="module")
def tab(browser):
    with browser.new_page() as page:
        page.route(re.compile("/mathjax/"), lambda route: route.abort())
        yield page


@pytest.fixture
def ranked(tab, book):
    """For each query, the places that it finds, best first."""
    tab.goto((book / "search.html").as_uri())
    tab.wait_for_function("Search.hasIndex()")
    return lambda queries: tab.evaluate(RANKED, list(queries))


def search(tab, start, query):
    tab.goto(start)
    tab.locator(".search-button__button:visible").first.click()
    box = tab.locator("input[type=search]:visible")
    box.fill(query)
    box.press("Enter")
    expect(tab.locator(".search-summary")).to_contain_text("finished", timeout=60_000)
    return tab.locator("#search-results li")


# Each page with a sentence on Ville's inequality may be listed by a name already.
@pytest.mark.parametrize(
    ("query", "least_quoted"), [("union bound", 1), ("Ville's inequality", 0)]
)
def test_names_come_first_and_excerpts_are_prose_that_holds_the_query(
    tab, site, glossary, query, least_quoted
):
    results = search(tab, f"{site}/search.html", query)
    expect(results.locator(".context")).to_have_count(results.count())
    term = glossary[next(name for name in glossary if name.startswith(query[:5]))]
    link = results.first.locator("a")
    expect(link).to_have_attribute("href", re.compile(rf"glossary\.html#{term['id']}$"))
    expect(results.first.locator(".context")).not_to_be_empty()
    assert results.locator("a").evaluate_all(
        "links => links.slice(0, 3).some(link => /^#(lem|thm)-/.test(link.hash))"
    )
    excerpts = results.locator(".context").all_inner_texts()
    assert [
        text for text in excerpts if re.search(r"\\|\.ipynb|\.\.\.|\ufffc", text)
    ] == []
    words = re.findall(r"\w{2,}", query.lower())
    assert {
        text.lower() for text in results.locator(".highlighted").all_inner_texts()
    } == {*words}
    # A result that is a whole page leads to the section of its excerpt.
    quoted = results.filter(has_not_text=">").filter(
        has=tab.locator(".context:not(:empty)")
    )
    assert quoted.locator("a[href*='#']").count() == quoted.count() >= least_quoted
    for text in quoted.locator(".context").all_inner_texts():
        assert all(word[:5] in text.lower() for word in words), text


@pytest.mark.parametrize("query", ["chain", "ridge", "notation"])
def test_no_place_is_listed_twice_and_no_excerpt_is_a_stray_word(tab, site, query):
    results = search(tab, f"{site}/search.html", query)
    described = results.locator("> span")  # An entry of the API has no excerpt.
    expect(results.locator(".context")).to_have_count(
        results.count() - described.count()
    )
    places = results.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert len(set(places)) == len(places)
    excerpts = results.locator(".context:not(:empty)").all_inner_texts()
    assert excerpts
    assert [text for text in excerpts if len(text.split()) < 4] == []


def test_search_works_from_disk(tab, book):
    link = (
        search(tab, (book / "genindex.html").as_uri(), "supermartingale")
        .locator("a")
        .first
    )
    address = link.evaluate("link => link.href")
    link.click()
    expect(tab).to_have_url(address)
    expect(tab.locator("article .highlighted").first).to_be_visible()


def test_every_term_leads_first_to_its_own_entry(ranked, glossary):
    expected = [f"chapters/glossary#{term['id']}" for term in glossary.values()]
    assert len(expected) > 40
    assert [places[0] for places in ranked(glossary)] == expected


def test_every_heading_and_theorem_ranks_above_whole_pages(ranked, pages, book):
    heading = r'<section id="([^"]+)">\s*(?:<span[^>]*></span>)*<h[23]>([^<]+)<a'
    theorem = r'id="([^"]+)">\s*<p class="admonition-title"><span[^>]*>[^<]*</span> \(([^<]+)\)</p>'
    for pattern in heading, theorem:
        names = {
            f"{path.relative_to(book).with_suffix('').as_posix()}#{id}": unescape(name)
            for path, html in pages.items()
            for id, name in re.findall(pattern, html)
        }
        assert len(names) > 10
        queries = [
            name.replace("\u2019", "'") for name in names.values()
        ]  # as a reader types it
        for place, query, places in zip(names, queries, ranked(queries), strict=True):
            assert place in takewhile(lambda found: "#" in found, places), query


def test_an_attribute_leads_first_to_its_entry(ranked):
    names = ["Run.unfair_share", "Run.missed_share", "Decision.probabilities"]
    queries = [name.split(".")[1] for name in names]
    for name, places in zip(names, ranked(queries), strict=True):
        assert f"chapters/api#fairband.{name}" in places[:3]
        assert "#" in places[0]
