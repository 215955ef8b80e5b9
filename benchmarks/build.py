"""Time the book's build with its chapters in turn, side by side, and already run.

These are wall times, so run it on an idle machine. It builds in a folder of its own.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from loky import cpu_count

ROOT = Path(__file__).parents[1]
JUPYTER_BOOK = str(Path(sys.executable).with_name("jupyter-book"))
BUILD = [JUPYTER_BOOK, "build", ".", "--all", "--warningiserror", "--quiet"]


def build_seconds(folder: str, jobs: str = "") -> float:
    """Build the book into a folder, `jobs` chapters at a time or else one to a core."""
    start = perf_counter()
    subprocess.run(
        [*BUILD, "--path-output", folder],
        cwd=ROOT,
        env=os.environ | {"FAIRBAND_JOBS": jobs},
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return perf_counter() - start


def main() -> None:
    times = {}
    # Side by side goes first, so that any cost of a cold start counts against it.
    with TemporaryDirectory() as folder:
        times["side by side"] = build_seconds(folder)
        times["no chapter changed"] = build_seconds(folder)
    with TemporaryDirectory() as folder:
        times["in turn"] = build_seconds(folder, jobs="1")

    print(f"{cpu_count()} cores")
    for name, seconds in times.items():
        ratio = seconds / times["in turn"]
        print(f"{name:20}{seconds:6.0f} s{ratio:7.2f}")


if __name__ == "__main__":
    main()
