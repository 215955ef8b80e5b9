"""Turn a built page back into the Markdown that every notebook viewer knows.

On a built page Sphinx has numbered the theorems, followed the references and set the
citations.
"""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

HEADING = re.compile(r"^h[1-6]$")
UNWANTED = ".headerlink, .toctree-wrapper, .ex-note, script, style"
CODE = re.compile(r"(?s)(?<=<pre>).*?(?=</pre>)")
# A page is converted once, with marks where the editions differ. No text has these
# characters.
# A link's groups are its words and its address.
LINK = re.compile("\ue000([^\ue001]*)\ue001([^\ue002]*)\ue002")
VALUE = re.compile("\ue003([0-9]+)\ue004([^\ue005]*)\ue005")  # its number, and its text
MATHS_EDGE = "\ue006"  # just outside each dollar of inline maths
WHOLE = "p, ul, ol, table, blockquote, .proof"
# A link in a notebook leads to a cell. So each of these opens one, and so does each
# heading.
PASSAGES = "cell[id], div.math[id], figure[id], p[id], ul[id], ol[id], table[id]"
# What has a title, and can be linked to, becomes a heading.
HEADINGS = {
    ".exercise > .admonition-title": "h3",
    ".solution > .admonition-title": "h4",
    ".proof > .admonition-title:has(.caption-number)": "h4",
    ".glossary > dt": "h3",
    ".citation > .label": "h4",
    "dt.sig": "h4",
}


class Page:
    """The article of a built page. An empty ``<cell>`` stands for each code cell."""

    def __init__(self, path: Path) -> None:
        self.path = path
        html = path.read_text(encoding="utf-8")
        html = html[html.index("<article") : html.index("</article>")]
        # Most of a page's tags only colour its code, and they are slow to parse.
        html = CODE.sub(lambda code: re.sub(r"</?span[^>]*>", "", code[0]), html)
        soup = BeautifulSoup(html, "html.parser")
        self.article = soup.select("article")[0]
        for cell in self.article.select("div.cell"):
            (index,) = re.findall(r"tag_cell-(\d+)", " ".join(cell["class"]))
            captions = [each.extract() for each in cell.select("figcaption")]
            place = soup.new_tag("cell", index=index)
            figure = cell.select_one("figure")
            if figure:
                place["id"] = figure["id"]
            cell.replace_with(place, *captions)
        for tag in self.article.select(UNWANTED):
            tag.extract()
        # A picture becomes a cell, so it cannot stay inside a block of text.
        for image in reversed(self.article.select("img")):
            holders = [tag for tag in image.parents if tag.css.match(WHOLE)]
            if holders:
                holders[-1].insert_after(image)
        # The API's types are runs of italics, which Markdown cannot set side by side.
        for tag in self.article.select(".sig em, .field-list em"):
            tag.unwrap()
        for selector, name in HEADINGS.items():
            for tag in self.article.select(selector):
                tag.name = name
        for number, value in enumerate(self.article.select(".inline-value")):
            value["data-number"] = str(number)
        for number, heading in enumerate(self.article.find_all(HEADING)):
            heading["data-cell"] = f"heading-{number}"
        self.by_id = {str(tag["id"]): tag for tag in self.article.find_all(id=True)}
        converter = Converter()
        self.blocks = [(tag, converter.markdown(tag)) for tag in blocks(self.article)]
        # By identity, since two tags are equal if their markup is.
        self.filled_blocks = {id(tag) for tag, _ in self.blocks if not is_label(tag)}
        for number, passage in enumerate(self.article.select(PASSAGES)):
            block = self.block_at(passage)
            if not heading_of(block):
                block["data-cell"] = f"passage-{number}"

    def block_at(self, place: Tag) -> Tag:
        """The block that holds a place, or else the first from there on."""
        nearby = chain([place], place.parents, place.next_elements)
        tags = (each for each in nearby if isinstance(each, Tag))
        return next(tag for tag in tags if id(tag) in self.filled_blocks)

    def fragment(self, id: str) -> str:
        """Jupyter's address for the cell that holds the place with this id."""
        if id not in self.by_id:
            return ""
        block = self.block_at(self.by_id[id])
        opener = (
            block
            if cell_opened_by(block)
            else block.find_previous(attrs={"data-cell": True})
        )
        assert opener is not None
        return f"#cell-id={cell_opened_by(opener)}"


def is_label(tag: Tag) -> bool:
    return tag.name == "span" and not tag.contents


def heading_of(block: Tag) -> Tag | None:
    return block if HEADING.match(block.name) else block.find(HEADING)


def cell_opened_by(block: Tag) -> str:
    """The id of the cell that a block opens, or "" if no link needs it to open one."""
    return str((heading_of(block) or block).get("data-cell", ""))


def blocks(parent: Tag) -> Iterator[Tag]:
    """The headings, paragraphs, boxes, pictures and cells, in order."""
    for tag in parent.find_all(recursive=False):
        classes = tag.get_attribute_list("class")
        if "proof" not in classes and (tag.find(["cell", "img"]) or tag.find(HEADING)):
            yield from blocks(tag)
        else:
            yield tag


def in_solution(tag: Tag) -> bool:
    return any(
        "solution" in each.get_attribute_list("class") for each in (tag, *tag.parents)
    )


def tex(tag: Tag, parent_tags: set[str]) -> str:
    """A formula on one line, or Jupyter would read a quotation's ">" as part of it."""
    source = "".join(tag.find_all(string=True, recursive=False)).strip()
    source = " ".join(re.sub(r"^\\[(\[]|\\[)\]]$", "", source).split())
    # Sphinx wraps any display that has more than one line.
    source = re.sub(r"^\\begin\{split\}(.*)\\end\{split\}$", r"\1", source).strip()
    if "table" in parent_tags:
        source = source.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
    return source


def set_maths_apart(marked: str) -> str:
    """Remove each MATHS_EDGE, but keep a dollar from touching a word.

    VS Code leaves maths raw if a letter, a digit or another dollar touches it, as in
    ``57$d$``. An invisible character parts them.
    """
    touching = rf"(?<=[\w$]){MATHS_EDGE}+(?=[\w$])"
    return re.sub(touching, "\N{WORD JOINER}", marked).replace(MATHS_EDGE, "")


class Converter(MarkdownConverter):
    """Writes Markdown, with marks for links, computed values and the edges of maths."""

    def __init__(self) -> None:
        super().__init__(
            heading_style="atx",
            bullets="-",
            sup_symbol="<sup>",
            wrap=True,
            wrap_width=None,
        )

    def markdown(self, tag: Tag) -> str:
        text = self.process_tag(tag, parent_tags=set())  # type: ignore[attr-defined]
        return text.strip()

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return re.sub(r"([\\*_`$<|])", r"\\\1", text)

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{'#' * n} {' '.join(text.split())}\n\n"

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if parent_tags & {"_noformat", "h1", "h2", "h3", "h4"} or not el.get("href"):
            return text
        return f"\ue000{text}\ue001{el['href']}\ue002"

    def convert_span(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        classes = el.get_attribute_list("class")
        if "math" in classes:
            return f"{MATHS_EDGE}${tex(el, parent_tags)}${MATHS_EDGE}"
        if "inline-value" in classes:
            return f"\ue003{el['data-number']}\ue004{text}\ue005"
        if "caption-number" in classes and "figcaption" in parent_tags:
            return f"**{text.strip()}.**"
        return f" {text.lstrip()}" if "caption-text" in classes else text

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if {"admonition-title", "ex-heading", "rubric"} & set(
            el.get_attribute_list("class")
        ):
            text = f"**{text.strip()}**"
        return (
            f" {text.strip()} "
            if "_inline" in parent_tags
            else f"\n\n{text.strip()}\n\n"
        )

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        classes = el.get_attribute_list("class")
        text = text.strip()
        if "math" in classes:
            number = el.select_one(".eqno")
            tag = rf" \tag{{{number.get_text().strip('()')}}}" if number else ""
            text = f"$${tex(el, parent_tags)}{tag}$$"
        elif "proof" in classes and not el.find(HEADING):
            text = re.sub(r"^(\*\*Proof\*\*\s*|Proof\. ?)", "*Proof.* ", text)
            text = text.replace("*Proof.* $$", "*Proof.*\n\n$$")
            text += "\n\n∎" if text.endswith(("$$", "|")) else " ∎"
        elif "admonition" in classes:
            heading = ""
            body = text
            if el.find(HEADING):
                heading, _, body = text.partition("\n\n")
            text = heading + "\n\n" + re.sub(r"(?m)^", "> ", body.strip())
        return f"\n\n{text.strip()}\n\n"

    def convert_dt(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n**{text.strip()}**\n\n"

    def convert_dd(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n"
