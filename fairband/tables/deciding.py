"""From a table of loans and a table of applicants to a decision."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import _checks as check
from .._types import Floats, Ints, Mask
from ..evidence import Evidence
from ..policies.base import Policy
from ..policies.decision import Decision, Seed
from ..policies.explanation import counted
from . import columns, dates, layout
from .coding import EVERYONE, Coding, Features, Labels, check_design_size

NO_GROUP = -1  # the group of an empty row


class Sheet(NamedTuple):
    """A table as it was read, without its empty rows.

    Attributes:
        table (DataFrame): The columns in use.
        rows (ndarray): The rows' places in the user's table, of shape (rows,).
        x (ndarray): Their features, of shape (rows, d).
        groups (ndarray): Their group numbers, of shape (rows,).
    """

    table: pd.DataFrame
    rows: Ints
    x: Floats
    groups: Ints


def decide(
    policy: Policy,
    coding: Coding,
    loans: pd.DataFrame,
    applicants: pd.DataFrame,
    choose: int,
    issued: str | None,
    rounds: str | None,
    rng: Seed,
) -> Decision:
    """Do the work of `Population.decide`, which describes the arguments."""
    labels, features, rewards = coding
    outcome = rewards.header
    round_column = [] if rounds is None else [rounds]
    date_column = [] if issued is None else [issued]
    shared = [*labels.known, *features.headers()]
    loan_headers = [*shared, outcome, *round_column, *date_column]
    loan_table, loan_rows = layout.select(loans, loan_headers, outcome)
    pool_table, pool_rows = layout.select(applicants, [*shared, *round_column], outcome)

    # Every kind of applicant gets a place, met or not. One with no past loan can then
    # apply, and the union bound counts the same kinds before and after its first loan.
    _check_size(policy, labels, features, rows=max(len(loan_rows), len(pool_rows)))
    labels = labels.completed()
    features = features.completed()
    past = _encode(loan_table, loan_rows, labels, features)
    pool = _encode(pool_table, pool_rows, labels, features)
    if not len(pool.rows):
        raise ValueError("the table of applicants has no rows")
    _refuse_blank_names(pool.table.index)

    y = rewards.values(past.table[outcome])
    is_open = np.isnan(y)
    if rounds is not None:
        numbers = columns.numbers(past.table[rounds])
        made = check.round_numbers(f"the column {rounds!r}", numbers)
        now = _shared_round(pool.table[rounds])
        if issued is not None and is_open.any():
            days = dates.order_of(past.table[issued])
            _check_rounds_follow_dates(past.table[rounds], made, days)
    else:
        made = _order_of_issue(past.table, issued, outcome, is_open)
        now = len(y) + 1

    names = labels.group_names()
    evidence = Evidence(len(names), len(features.names), names)
    evidence.add(past.groups, past.x, y, t=made)
    x = pd.DataFrame(pool.x, pool.table.index)
    decision = policy.decide(evidence, x, now, pool.groups, choose, rng)

    oldest = None
    if is_open.any():
        oldest_open = is_open & (made == made[is_open].min())
        oldest = _describe_loans(
            loans, past, oldest_open, [*date_column, *round_column]
        )
    kinds = _describe_kinds(labels, features, past, pool)
    return _on_sheet(decision, applicants.index, pool.rows, kinds, oldest)


def _check_size(policy: Policy, labels: Labels, features: Features, rows: int) -> None:
    """Refuse too many kinds of applicant by counting them, before any is listed."""
    k = labels.count_possible()
    d = features.count_possible()
    check_design_size(rows, d)
    policy.make_memory(k, d, 1)  # a memory checks its size when it is made


def _encode(
    table: pd.DataFrame, rows: Ints, labels: Labels, features: Features
) -> Sheet:
    return Sheet(
        table=table, rows=rows, x=features.values(table), groups=labels.codes(table)
    )


def _order_of_issue(
    table: pd.DataFrame, issued: str | None, outcome: str, is_open: Mask
) -> Floats:
    """Number the loans by date, with one number for all the loans of a date."""
    if not is_open.any():  # every loan is learnt, so their order plays no part
        return np.full(len(table), np.nan)
    if issued is None:
        raise columns.error(
            table[outcome],
            is_open,
            "so that loan is still open, and only the loans made before it may be "
            "learnt. The order of the rows cannot be trusted to show which those are: "
            "name the column that says when each loan was made, as in issued='date'",
        )
    return dates.order_of(table[issued]).astype(float)


def _shared_round(column: pd.Series) -> Any:
    rounds = columns.numbers(column)
    differs = rounds != rounds[0]
    if differs.any():
        raise columns.error(column, differs, "but all applicants must share one round")
    return rounds[0]


def _check_rounds_follow_dates(column: pd.Series, rounds: Floats, days: Ints) -> None:
    """Refuse a loan whose round is below that of an earlier day's loan."""
    order = np.lexsort((rounds, days))  # by day, and within a day by round
    behind = np.zeros(len(rounds), dtype=bool)
    behind[order] = rounds[order] < np.maximum.accumulate(rounds[order])
    if behind.any():
        raise columns.error(
            column,
            behind,
            "but a loan with an earlier date has a later round; correct one of the two",
        )


def _refuse_blank_names(index: pd.Index) -> None:
    if index.name is not None and columns.blank(index.to_series()).any():
        raise ValueError(
            f"an applicant has no {index.name!r}; fill it in, so that they can be named"
        )


def _describe_loans(
    loans: pd.DataFrame, past: Sheet, marked: Mask, timing: list[str]
) -> str:
    """Name one of the marked loans, which were made together, so it can be found."""
    place = int(marked.argmax())
    row = loans.iloc[past.rows[place]]
    details = {header: past.table[header].iloc[place] for header in timing}
    first_holds_ids = loans.index.name is None and loans.iloc[:, 0].is_unique
    if first_holds_ids:
        details = {loans.columns[0]: row.iloc[0]} | details
    listed = ", ".join(f"{header} {value}" for header, value in details.items())
    text = f"{loans.index.name or 'row'} {row.name} ({listed})"
    text = text.replace(" 00:00:00", "")  # which pandas adds to a date
    others = int(marked.sum()) - 1
    return f"{text}, with {others:,} more as old" if others else text


def _describe_kinds(
    labels: Labels, features: Features, past: Sheet, pool: Sheet
) -> list[str]:
    """Give each applicant's group and cell, and how many past loans share both."""
    counts = np.zeros((len(labels.seen), len(features.names)), int)  # (k, d)
    np.add.at(counts, (past.groups, features.cell_of(past.x)), 1)

    described = []
    for group, cell in zip(pool.groups, features.cell_of(pool.x), strict=True):
        names = []
        if labels.known:
            names.append(labels.name(labels.seen[group]))
        if features.blocks:
            names.append(features.names[cell])  # the cells are the first features
        kind = " & ".join(names) if names else EVERYONE
        described.append(f"{kind} ({counted(counts[group, cell], 'past loan')})")
    return described


def _on_sheet(
    decision: Decision,
    index: pd.Index,
    rows: Ints,
    kinds: list[str],
    oldest: str | None,
) -> Decision:
    """Restate a decision for a table whose applicants stand in these `rows`.

    The other rows are empty, and get no group, no interval and no chance. `kinds`
    describes each applicant, and `oldest` the oldest open loan.
    """

    def spread(values: np.ndarray, if_empty: float) -> np.ndarray:
        every_row = np.full(len(index), if_empty)
        every_row[rows] = values
        return every_row

    return decision.restated(
        places=rows,
        index=index,
        lower=spread(decision.lower, if_empty=np.nan),
        upper=spread(decision.upper, if_empty=np.nan),
        groups=spread(decision.groups, if_empty=NO_GROUP),
        kinds=kinds,
        oldest_open=oldest,
    )
