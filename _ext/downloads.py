"""Put the plain notebooks, their archives and the package in the site and its menu.

The notebooks that `make lab` opens go in a folder beside the site.
"""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from fresh_outputs import CHAPTERS
from plain_markdown import Page
from plain_notebooks import INSTALL, LAB, ON_THE_PAGE, WITH_IT, Edition, Writer
from sphinx.application import Sphinx
from sphinx.errors import SphinxError

import fairband

ROOT = Path(__file__).parents[1]
WHEEL = f"fairband-{fairband.__version__}-py3-none-any.whl"
AFTER_THE_THEME = 600  # Sphinx calls handlers by rising priority, 500 by default

ALONE = Edition(INSTALL.format(wheel=WHEEL, where=ON_THE_PAGE), alone=True)
ARCHIVES = {
    "fairband-notebooks": Edition(INSTALL.format(wheel=WHEEL, where=WITH_IT)),
    "fairband-homework": Edition(
        INSTALL.format(wheel=WHEEL, where=WITH_IT), solutions=False
    ),
}


class Offer(NamedTuple):
    """An entry of the download menu."""

    label: str
    file: str
    text: str
    tooltip: str


def build_wheel(folder: Path) -> Path:
    """Build from a copy, or setuptools would pack what its last build left behind."""
    with TemporaryDirectory() as source:
        shutil.copytree(ROOT / "fairband", Path(source, "fairband"))
        for name in "pyproject.toml", "README.md", "LICENSE":
            shutil.copy(ROOT / name, source)
        build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir"]
        done = subprocess.run(
            [*build, str(folder), source], capture_output=True, text=True
        )
    if done.returncode:
        raise SphinxError(f"the package does not build:\n{done.stdout}{done.stderr}")
    return folder / WHEEL


def empty(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    site = Path(app.outdir)
    folder = empty(site / "downloads")
    with ThreadPoolExecutor() as pool:  # another process builds the wheel meanwhile
        wheel = pool.submit(build_wheel, folder)
        paths = {name: site / f"{name}.html" for name in sorted(app.env.found_docs)}
        pages = {path: Page(path) for path in paths.values()}

    def notebooks(edition: Edition) -> dict[str, str]:
        made = {}
        for name, path in paths.items():
            run = CHAPTERS[name].notebook if name in CHAPTERS else None
            if run or not edition.alone:
                notebook = Writer(pages[path], run, edition, pages).write()
                made[f"{path.stem}.ipynb"] = nbformat.writes(notebook)
        return made

    for name, text in notebooks(ALONE).items():
        (folder / name).write_text(text, encoding="utf-8")
        # _static/download.js defines saveNotebook.
        script = f"saveNotebook({json.dumps(name)}, {json.dumps(text)});"
        (folder / f"{name}.js").write_text(script, encoding="utf-8")
    for title, edition in ARCHIVES.items():
        with ZipFile(folder / f"{title}.zip", "w", ZIP_DEFLATED) as archive:
            archive.write(wheel.result(), f"{title}/{WHEEL}")
            for name, text in notebooks(edition).items():
                archive.writestr(f"{title}/{name}", text)
    lab = empty(site.parent / "lab")
    for name, text in notebooks(Edition(LAB, live=True)).items():
        (lab / name).write_text(text, encoding="utf-8")


def fill_menu(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """Offer the downloads in place of the page's source."""
    offers = [
        Offer(
            label="notebook",
            file=f"{Path(page).name}.ipynb",
            text="This chapter",
            tooltip="As a Jupyter notebook",
        ),
        Offer(
            label="package",
            file=WHEEL,
            text="The package",
            tooltip="What the notebooks need installed",
        ),
        Offer(
            label="archive",
            file="fairband-notebooks.zip",
            text="All notebooks",
            tooltip="With the package",
        ),
        Offer(
            label="homework",
            file="fairband-homework.zip",
            text="All, no solutions",
            tooltip="For homework",
        ),
    ]
    links = [
        {
            "type": "link",
            "url": context["pathto"](f"downloads/{file}", resource=True),
            "text": text,
            "tooltip": tooltip,
            "icon": "fas fa-file-code" if label == "notebook" else "fas fa-file-zipper",
            "label": f"download-{label}",
        }
        for label, file, text, tooltip in offers
        if label != "notebook" or page in CHAPTERS
    ]
    for menu in context["header_buttons"]:
        if menu["label"] == "download-buttons":
            printing = menu["buttons"][-1] | {"text": "Print this page"}
            menu.update(buttons=[*links, printing], tooltip="Download")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", fill_menu, priority=AFTER_THE_THEME)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True}
