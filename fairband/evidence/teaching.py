"""Bring a policy's memory up to date with a log of loans, and keep it for next time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._types import Floats, Ints, Mask
from .open_loans import held_back
from .rounds import Loans, Memory

# The log has a row for each loan, with these columns and then the features.
COLUMNS = ["group", "t", "explored", "reward"]
GROUP, ROUND, EXPLORED, REWARD = range(len(COLUMNS))
FEATURES = slice(len(COLUMNS), None)

MEMORIES_KEPT = 4
NO_ROWS = np.empty(0, np.intp)


class Taught(NamedTuple):
    """A memory, and how much of the log it has learnt.

    Attributes:
        memory (Memory): The memory.
        logged (int): The length of the log when it was last taught.
        held (ndarray): The rows, among those, that it has not learnt.
        learnt (int): The number of loans that it has fitted.
        latest (float): The latest round among the loans learnt; 0 if none is known.
        open (int): The number of open loans in the log.
        ignored (int): The loans passed over since the last exploration loan, if the
            memory learns no others, and otherwise 0.
    """

    memory: Memory
    logged: int = 0
    held: Ints = NO_ROWS
    learnt: int = 0
    latest: float = 0.0
    open: int = 0
    ignored: int = 0


class Held(NamedTuple):
    """The loans that a memory may not learn yet.

    Attributes:
        open (int): The number of open loans.
        waiting (int): The number that are settled, but behind an open one.
        oldest_round (float): The earliest round among them all.
        oldest_row (int | None): The row of the open loan that holds up the most.
    """

    open: int = 0
    waiting: int = 0
    oldest_round: float = np.inf
    oldest_row: int | None = None


class Teacher:
    """Keeps the few memories last used, so that a decision teaches only new loans."""

    def __init__(self) -> None:
        self.kept: dict[object, Taught] = {}  # the least recently used comes first

    def teach(
        self, log: Floats, empty: Memory, start: Callable[[Memory], Taught]
    ) -> Taught:
        """Return a memory like `empty` that has learnt all that it may.

        Args:
            log (ndarray): The loans, of shape (loans, 4 + d).
            empty (Memory): A new memory, which is used unless its like was kept.
            start (Callable): Readies a new memory for the first row of the log.
        """
        cache_key = getattr(empty, "cache_key", None)
        key = (type(empty), cache_key)
        # A kept memory is out of the cache while it learns, so that Ctrl-C discards it.
        before = self.kept.pop(key, None) or start(empty)

        taught = _catch_up(before, log)
        if taught is None:
            taught = _catch_up(start(empty), log)
        assert taught is not None  # a new memory has learnt nothing that is held

        if cache_key is not None:
            self.kept[key] = taught
        if len(self.kept) > MEMORIES_KEPT:
            least_recent = next(iter(self.kept))
            del self.kept[least_recent]
        return taught


def learns_explored_only(memory: Memory) -> bool:
    """Whether a memory fits the loans of exploration rounds alone."""
    return getattr(memory, "explored_only", False)


def describe_held(log: Floats, taught: Taught) -> Held:
    """Count the loans that a memory has yet to learn, and find the oldest."""
    if not taught.held.size:  # any open loans would not be fitted
        return Held(open=taught.open)
    blockers = np.flatnonzero(_blocking(log, taught.memory))
    # An open loan whose round is unknown may be the oldest of all.
    oldest = np.nan_to_num(log[blockers, ROUND], nan=0.0).argmin()
    settled = ~np.isnan(log[taught.held, REWARD])
    return Held(
        open=taught.open,
        waiting=int(np.count_nonzero(settled)),
        oldest_round=log[taught.held, ROUND].min(),
        oldest_row=int(blockers[oldest]),
    )


def _catch_up(before: Taught, log: Floats) -> Taught | None:
    """Teach a memory the loans that it lacks and may learn.

    Return None if it has already learnt one that an older open loan now holds back.
    """
    memory = before.memory
    unlearnt = np.arange(before.logged, len(log))
    if before.held.size:
        unlearnt = np.concatenate([before.held, unlearnt])
    lesson = log.take(unlearnt, axis=0)  # a copy, of shape (loans, 4 + d)

    # Only if a loan may be open is the whole log read.
    held = NO_ROWS
    open_loans = 0
    if before.open or np.count_nonzero(np.isnan(lesson[:, REWARD])):
        open_loans = int(np.count_nonzero(np.isnan(log[:, REWARD])))
        is_held = held_back(log[:, ROUND], _blocking(log, memory))
        held = np.flatnonzero(is_held)
        if np.count_nonzero(is_held[unlearnt]) < held.size:
            return None
        lesson = lesson[~is_held[unlearnt]]

    learnt = before.learnt
    latest = before.latest
    ignored = before.ignored
    if len(lesson):
        loans = _in_order_of_issue(lesson)
        memory.learn(loans)
        latest = float(np.fmax.reduce(loans.t, initial=latest))
        if learns_explored_only(memory):
            learnt += int(np.count_nonzero(loans.explored))
            ignored = _since_exploring(loans.explored, ignored)
        else:
            learnt += len(lesson)

    return Taught(
        memory=memory,
        logged=len(log),
        held=held,
        learnt=learnt,
        latest=latest,
        open=open_loans,
        ignored=ignored,
    )


def _since_exploring(explored: Mask, so_far: int) -> int:
    """Bring up to date the count of loans since the last exploration loan."""
    if not explored.any():
        return so_far + len(explored)
    last_explored = int(np.flatnonzero(explored)[-1])
    return len(explored) - 1 - last_explored


def _blocking(log: Floats, memory: Memory) -> Mask:
    """Mark the loans that hold up later ones: the open ones that will be fitted."""
    is_open = np.isnan(log[:, REWARD])
    if learns_explored_only(memory):
        return is_open & (log[:, EXPLORED] > 0)
    return is_open


def _in_order_of_issue(rows: Floats) -> Loans:
    """Turn rows of the log into `Loans`, sorted by round if all of them have one."""
    if len(rows) > 1 and not np.isnan(rows[:, ROUND]).any():
        rows = rows[rows[:, ROUND].argsort(kind="stable")]
    return Loans(
        trial=np.zeros(len(rows), np.intp),
        group=rows[:, GROUP].astype(np.intp),
        t=rows[:, ROUND],
        explored=rows[:, EXPLORED] > 0,
        reward=rows[:, REWARD],
        x=rows[:, FEATURES],
    )
