"""Find a table's named columns and its rows that are not empty, or say what's wrong."""

import reprlib
from typing import Any

import numpy as np
import pandas as pd

from .._types import Ints, Mask
from .columns import LONGEST_LIST, blank, error, plain


def select(
    frame: pd.DataFrame, names: list[Any], outcome: Any = None
) -> tuple[pd.DataFrame, Ints]:
    """Take some columns of a user's table, and leave out its wholly empty rows.

    Args:
        frame (DataFrame): The user's table.
        names (list): The headers wanted, whatever their case and spaces.
        outcome (str | None): The only column that may have blanks.

    Returns:
        tuple[DataFrame, ndarray]: The columns, headed by `names`, and the places
        (rows,) that their rows had in `frame`.
    """
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(
            "a table must be a pandas DataFrame, as fb.read_table returns; "
            f"got {reprlib.repr(frame)}"
        )
    # As arrays, since pandas cannot align columns on an index with repeats.
    arrays = {name: _column(frame, name).array for name in names}
    table = pd.DataFrame(arrays, index=frame.index)
    is_empty = _empty_rows(frame, table)
    _refuse_gaps(table, [name for name in names if name != outcome], is_empty)
    return table[~is_empty], np.flatnonzero(~is_empty)


def _column(frame: pd.DataFrame, name: Any) -> pd.Series:
    """Find a column by its exact header or, failing that, by one that reads alike."""
    headers = list(frame.columns)
    places = [i for i, header in enumerate(headers) if header == name]
    if not places:
        places = [i for i, header in enumerate(headers) if plain(header) == plain(name)]
    if not places:
        raise ValueError(
            f"the table has no column {name!r}; it has {str(headers)[:LONGEST_LIST]}. "
            "If those are not the file's headings, read it with fb.read_table, or "
            "delete what stands above them"
        )
    column = frame.iloc[:, places[0]]
    if not all(column.equals(frame.iloc[:, place]) for place in places[1:]):
        raise ValueError(
            f"the table has more than one column {name!r}, and they differ; rename one"
        )
    return column


def _empty_rows(frame: pd.DataFrame, table: pd.DataFrame) -> Mask:
    """Mark (rows,) the rows of `frame` that have nothing in them.

    Each column is read only in the rows that are still in question. The columns in
    use, which `table` holds, rule out most rows, and so go first.
    """
    is_empty = np.ones(len(frame), dtype=bool)
    for _, column in [*table.items(), *frame.items()]:
        is_empty[is_empty] = blank(column[is_empty])
        if not is_empty.any():
            return is_empty
    has_names = pd.api.types.is_string_dtype(frame.index.dropna())
    if has_names:  # a row with only a name is not empty
        is_empty[is_empty] = blank(frame.index[is_empty].to_series())
    return is_empty


def _refuse_gaps(table: pd.DataFrame, required: list[Any], is_empty: Mask) -> None:
    """Refuse a blank in a required column, unless its whole row is empty."""
    gaps = {name: blank(table[name]) & ~is_empty for name in required}
    counts = {name: int(is_gap.sum()) for name, is_gap in gaps.items() if is_gap.any()}
    if not counts:
        return
    first = next(iter(counts))
    raise error(
        table[first],
        gaps[first],
        f"an empty cell. The columns with such cells, and how many, are {counts}. "
        "Fill them in, with a label such as 'unknown' if need be, or do without those "
        "columns. Delete a row of totals or units. Keep every loan, since leaving "
        f"some out can make the lender unfair{_likely_cause(table[first])}",
    )


def _likely_cause(column: pd.Series) -> str:
    """Return a further sentence, if pandas may have made the gaps in a column."""
    categories = getattr(column.dtype, "categories", None)
    if isinstance(categories, pd.IntervalIndex):
        return ". The cause may be a number outside the edges given to pd.cut"
    if column.hasnans:
        return ". If the file has NA or None as a label, read it with fb.read_table"
    return ""
