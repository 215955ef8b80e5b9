"""Start a kernel that owes nothing to the user's own settings, and talk to it."""

import asyncio
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from jupyter_client import AsyncKernelClient, AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

import fairband

# A progress line would count as stderr, and more threads would fight with other
# chapters'.
QUIET = {"FAIRBAND_PROGRESS": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# Settings that would change what a chapter shows, or hide its warnings.
PERSONAL = {
    "MPLBACKEND",
    "PYTHONWARNINGS",
    "PYTHONOPTIMIZE",
    "PYTHONSTARTUP",
    "COLUMNS",
    "LINES",
}
# The cache looks at the package and the installed versions itself.
UNWATCHED = [sys.prefix, sys.base_prefix, str(Path(fairband.__file__).parent)]
UNWATCHED += ["/proc", "/sys", "/dev"]
WATCH = Path(__file__).with_name("watch")
# Imports make many objects and no garbage. Looking for some would take a chapter about
# a third of a second.
COLLECT_SELDOM = "__import__('gc').set_threshold(100_000)"

#: The stamp that each file had when a chapter read it, by its path.
Reads = dict[str, list[int] | None]


class ChapterError(Exception):
    """A chapter did not run to its end."""


def environment(scratch: Path) -> dict[str, str]:
    paths = filter(None, [str(WATCH), os.environ.get("PYTHONPATH")])
    inherited = {
        name: value for name, value in os.environ.items() if name not in PERSONAL
    }
    return inherited | {
        **QUIET,
        "MATPLOTLIBRC": str(scratch / "matplotlibrc"),
        "IPYTHONDIR": str(scratch),
        "TMPDIR": str(scratch),
        "PYTHONPATH": os.pathsep.join(paths),
        "FAIRBAND_WATCH": json.dumps(
            [str(scratch / "reads"), [str(scratch), *UNWATCHED]]
        ),
    }


@contextmanager
def event_loop() -> Iterator[None]:
    """Close the event loop that Jupyter opens in each thread and would leave open."""
    try:
        with asyncio.Runner(loop_factory=ensure_event_loop):
            yield
    finally:
        asyncio.set_event_loop(None)


@contextmanager
def kernel(
    notebook: NotebookNode, reads: Reads | None = None
) -> Iterator[NotebookClient]:
    """Start a kernel of this Python in an empty folder. Add what it read to `reads`."""
    with event_loop(), TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        (scratch / "empty").mkdir()
        for file in "matplotlibrc", "reads":
            (scratch / file).touch()
        client = NotebookClient(
            notebook,
            record_timing=False,
            coalesce_streams=True,
            # A kernel takes most of a second to tidy up, and has nothing to save.
            shutdown_kernel="immediate",
        )
        client.km = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(scratch / "kernel.json"),
        )
        options = {"cwd": str(scratch / "empty"), "env": environment(scratch)}
        # The kernel's own log matters only if it dies: a normal end leaves an interrupt
        # there.
        with (
            (scratch / "log").open("wb") as log,
            client.setup_kernel(stderr=log, **options),
        ):
            try:
                evaluate(client, COLLECT_SELDOM)
                yield client
            except CellExecutionError as error:
                raise ChapterError(str(error)) from None
            except DeadKernelError as error:
                last_words = (scratch / "log").read_text("utf-8", "replace")
                raise ChapterError(f"{error}\n{last_words}") from None
        if reads is not None:
            lines = (scratch / "reads").read_text("utf-8").splitlines()
            # Backwards, so that a file's first stamp stays.
            reads.update(map(json.loads, reversed(lines)))


def evaluate(client: NotebookClient, expression: str) -> tuple[dict, str]:
    """Return an expression's value, as jupyterlab-myst stores it, and its stderr."""
    assert isinstance(client.kc, AsyncKernelClient)
    messages: list[dict] = []
    reply = run_sync(client.kc.execute_interactive)(
        "",
        user_expressions={"value": expression},
        allow_stdin=False,
        output_hook=messages.append,
    )
    stderr = [
        m["content"]["text"] for m in messages if m["content"].get("name") == "stderr"
    ]
    result = reply["content"]["user_expressions"]["value"]
    return {"expression": expression, "result": result}, "".join(stderr).strip()


def process(client: NotebookClient) -> psutil.Process:
    """The kernel itself: the process that was started may be only a launcher."""
    entry, _ = evaluate(client, "__import__('os').getpid()")
    return psutil.Process(int(entry["result"]["data"]["text/plain"]))


def workers(parent: psutil.Process) -> set[psutil.Process]:
    """A kernel's living children, leaving out the trackers that loky keeps for good."""
    living = set()
    for child in parent.children():
        with suppress(psutil.Error):
            if child.cmdline() and "resource_tracker" not in " ".join(child.cmdline()):
                living.add(child)
    return living
