"""The proofs can be followed on paper, and each theorem leads to its own."""

import re
from collections import Counter
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup
from pdf_pages import bind

APPENDIX = "proofs.html"
RESULTS = "div.proof:is(.theorem, .lemma, .proposition, .corollary)"
NAMED_PROOF = r"Proof of (\w+ \w+\.\d+)\."


@pytest.fixture(scope="module")
def articles(pages):
    """The article of each page that has a numbered box, by the name of its file."""
    return {
        path.name: BeautifulSoup(html, "html.parser").select_one("article.bd-article")
        for path, html in pages.items()
        if 'class="proof ' in html
    }


@pytest.fixture(scope="module")
def appendix(articles):
    return articles[APPENDIX]


def name_of(statement):
    """Such as "Theorem 9.1"."""
    return statement.select_one(".caption-number").get_text().strip()


def statements(article):
    return article.select("div.proof:not(.proof#proof, .dropdown)")


def proofs(article):
    return article.select("div.proof#proof")


def is_result_or_proof(tag):
    return tag.name == "div" and tag.css.match(f"{RESULTS}, #proof, .proof.dropdown")


def proved_by(proof):
    """The name of the result that a proof opens with, or None."""
    opening = re.match(NAMED_PROOF, proof.get_text().strip())
    return opening[1] if opening else None


def links_after(result):
    """The addresses in the text between a result and the next box or section."""
    for tag in result.find_next_siblings():
        if tag.name == "section" or tag.css.match(".proof"):
            return
        yield from (link["href"] for link in tag.select("a[href]"))


def test_the_appendix_numbers_each_kind_of_statement_from_a1(appendix):
    counts = Counter()
    for statement in statements(appendix):
        kind = name_of(statement).split()[0]
        counts[kind] += 1
        assert name_of(statement) == f"{kind} A.{counts[kind]}"
    assert {"Theorem", "Lemma", "Assumption"} <= set(counts)


def test_the_appendix_numbers_its_equations_from_a1(appendix):
    numbers = [tag.get_text().rstrip("#") for tag in appendix.select(".eqno")]
    assert numbers
    assert numbers == [f"(A.{count})" for count in range(1, len(numbers) + 1)]


def test_no_two_statements_in_the_book_share_a_name(articles):
    names = Counter(
        name_of(box) for page in articles.values() for box in statements(page)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_each_proof_in_the_appendix_names_the_result_that_it_proves(articles, appendix):
    assert proofs(appendix)
    for proof in proofs(appendix):
        assert proved_by(proof), proof.get_text()[:80]
        page, label = proof.select_one("a")["href"].split("#")
        result = articles[page or APPENDIX].select_one(f"{RESULTS}[id='{label}']")
        assert name_of(result) == proved_by(proof)


def test_each_result_is_followed_by_its_proof_or_by_a_link_to_it(articles, appendix):
    sections = {
        proved_by(proof): proof.find_parent("section") for proof in proofs(appendix)
    }
    astray = []
    for page, article in articles.items():
        for result in article.select(RESULTS):
            section = sections.get(name_of(result))
            if section is None:
                following = result.find_next(is_result_or_proof)
                found = following and following.css.match("#proof, .dropdown")
                found = found and not proved_by(following)
            elif page == APPENDIX:
                found = result.find_parent("section") is section
            else:
                labels = [section, *section.select(":scope > span[id]")]
                addresses = {f"{APPENDIX}#{label['id']}" for label in labels}
                found = addresses & set(links_after(result))
            if not found:
                astray.append(name_of(result))
    assert astray == []


def test_the_opening_table_lists_every_result_that_the_appendix_proves(appendix):
    listed = {link.get_text() for link in appendix.select_one("table").select("a")}
    assert {proved_by(proof) for proof in proofs(appendix)} <= listed


def test_the_appendix_cites_every_statement_by_its_number(articles, appendix):
    names = {
        box["id"]: name_of(box)
        for page in articles.values()
        for box in statements(page)
    }
    for link in appendix.select("a.reference[href]"):
        label = link["href"].partition("#")[2]
        if label in names:
            assert link.get_text() == names[label]


@pytest.mark.slow
def test_the_printed_book_keeps_the_numbers_and_the_names(book, appendix):
    html, _ = bind(book)
    text = re.sub(r"<[^>]*>", "", html)
    assert re.findall(NAMED_PROOF, text) == [
        proved_by(proof) for proof in proofs(appendix)
    ]
    for statement in statements(appendix):
        assert f"{name_of(statement)}  (" in text


def test_the_notebook_keeps_the_numbers_and_the_names(book, appendix):
    with ZipFile(book / "downloads" / "fairband-notebooks.zip") as archive:
        source = archive.read("fairband-notebooks/proofs.ipynb").decode()
    text = "\n".join(cell.source for cell in nbformat.reads(source, 4).cells)
    headings = re.findall(r"(?m)^#### (\w+ A\.\d+)", text)
    assert headings == [name_of(statement) for statement in statements(appendix)]
    named = re.findall(r"Proof of \[([^\]]+)\]", text)
    assert named == [proved_by(proof) for proof in proofs(appendix)]
    assert r"\tag{A.1}" in text
