"""Spare the build some work that Python and pybtex would repeat. No page changes."""

import atexit
import gc
from functools import cache
from importlib.metadata import entry_points

import pybtex.plugin
from sphinx.application import Sphinx

OBJECTS_BETWEEN_COLLECTIONS = 500_000


def setup(app: Sphinx) -> dict[str, bool]:
    # The pages' trees are millions of objects that last to the end, and each collection
    # walks them.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Nor need Python take them apart as it ends, which takes seconds.
    atexit.register(gc.freeze)
    # For each citation, pybtex would read the metadata of every installed package.
    pybtex.plugin.entry_points = cache(entry_points)
    return {"parallel_read_safe": True}
