"""The download menu, in a real browser."""

import re
import shutil
import threading
from contextlib import nullcontext
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pdf
import pytest
from downloads import WHEEL
from pypdf import PdfWriter

ROOT = Path(__file__).parents[2]
CHAPTER = min(ROOT.glob("chapters/*.ipynb"))


@pytest.fixture(
    params=["from disk", pytest.param("from a server", marks=pytest.mark.slow)]
)
def address(request, book):
    if request.param == "from disk":
        yield book.as_uri()
        return
    handler = partial(SimpleHTTPRequestHandler, directory=book)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_menu_saves_each_file(browser, book, address):
    files = {
        "This chapter": CHAPTER.name,
        "The package": WHEEL,
        "All notebooks": "fairband-notebooks.zip",
        "All, no solutions": "fairband-homework.zip",
    }
    with browser.new_page() as tab:
        tab.route("**/mathjax/**", lambda route: route.abort())  # most of a page's time
        tab.goto(f"{address}/chapters/{CHAPTER.stem}.html")
        page = tab.url
        for offer, file in files.items():
            tab.get_by_role("button", name="Download", exact=True).click()
            with tab.expect_download() as saving:
                tab.locator(".dropdown-download-buttons a", has_text=offer).click()
            assert saving.value.suggested_filename == file
            assert (
                saving.value.path().read_bytes()
                == (book / "downloads" / file).read_bytes()
            )
            assert tab.url == page


@pytest.fixture(scope="module")
def site(book, scratch):
    """A copy of the book, printed twice. Its PDF is one blank sheet."""
    printed = shutil.ignore_patterns("*.pdf", "printing-*")
    site = shutil.copytree(book, scratch / "html", ignore=printed)
    blank = PdfWriter()
    blank.add_blank_page(width=100, height=100)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.argv", ["pdf.py", str(site)])
        patch.setattr(pdf, "open_chromium", nullcontext)
        patch.setattr(pdf, "print_book", lambda browser, folder: blank)
        pdf.main()
        pdf.main()
    return site


def test_every_page_links_to_the_pdf_once(site, book, pages):
    for path in pages:
        copy = site / path.relative_to(book)
        (link,) = re.findall(r'href="([./]*fairband.pdf)"', copy.read_text("utf-8"))
        assert (copy.parent / link).is_file()


def test_the_menu_offers_the_pdf_once_it_is_printed(browser, site):
    """A full browser shows a PDF and the headless shell saves it. Both fetch it."""
    address = (site / "fairband.pdf").as_uri()
    with browser.new_page() as tab:
        tab.route("**/mathjax/**", lambda route: route.abort())
        tab.goto((site / "chapters" / f"{CHAPTER.stem}.html").as_uri())
        page = tab.url
        tab.get_by_role("button", name="Download", exact=True).click()
        with tab.context.expect_event(
            "response", lambda reply: reply.url == address
        ) as fetched:
            tab.get_by_role("link", name="The book as a PDF").click()
        assert fetched.value.headers["content-type"] == "application/pdf"
        assert tab.url == page
