"""The whole argument of Chapter 5 prints on one sheet, which it has to itself."""

import re
import unicodedata
from io import BytesIO

import pytest
from pdf import TYPESET
from pypdf import PdfReader

HEADING = "The whole argument on one page"
NEXT_HEADING = "Notes and further reading"
PARTS = [
    "The goal",
    "The assumptions",
    "The law",
    "The width",
    "The lender",
    "The lemma",
    "The theorem, part (a)",
    "The theorem, part (b)",
    "The step that breaks",
]


def letters(text):
    """Letters alone, since a PDF keeps no spaces and joins "fi" into one glyph."""
    return re.sub(r"[^A-Za-z]", "", unicodedata.normalize("NFKD", text))


# Letter is the shorter sheet, and so the first to overflow.
@pytest.mark.parametrize(
    "paper", ["Letter", pytest.param("A4", marks=pytest.mark.slow)]
)
def test_the_argument_has_one_sheet_to_itself(browser, book, paper):
    with browser.new_page() as tab:
        tab.goto((book / "chapters" / "05-fairness-proof.html").as_uri())
        tab.evaluate(TYPESET)
        last_words = tab.locator(".one-sheet").inner_text().split()[-8:]
        printed = PdfReader(BytesIO(tab.pdf(format=paper)))

    sheets = [letters(sheet.extract_text()) for sheet in printed.pages]
    (sheet,) = [text for text in sheets if letters(HEADING) in text]
    assert sheet.startswith(letters(HEADING))
    assert [part for part in PARTS if letters(part) not in sheet] == []
    assert letters("".join(last_words)) in sheet
    assert letters(NEXT_HEADING) not in sheet
