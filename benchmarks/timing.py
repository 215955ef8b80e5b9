"""How every benchmark reads the clock and the memory."""

import math
import tracemalloc
from collections.abc import Callable
from time import process_time

Job = Callable[[], object]


def cpu_seconds(*jobs: Job, repeats: int = 5) -> list[float]:
    """Return each job's least CPU time.

    The jobs take turns, so that a busy spell slows them all alike.
    """
    least = [math.inf] * len(jobs)
    for _ in range(repeats):
        for i, job in enumerate(jobs):
            start = process_time()
            job()
            least[i] = min(least[i], process_time() - start)
    return least


def peak_bytes(job: Job) -> int:
    """Return the most memory that a job holds at once, as `tracemalloc` sees it."""
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak
