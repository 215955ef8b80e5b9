"""Match tables by their labels, or refuse; and show labels as they were typed."""

import reprlib
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from . import _latex
from ._types import Ints

LABELLED = pd.Series, pd.DataFrame


class Table(pd.DataFrame):
    """A DataFrame whose text a notebook shows as typed: $5-$10 is not set as maths."""

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    def _repr_html_(self) -> str | None:
        html = super()._repr_html_()
        return html and f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'

    def to_latex(self, *arguments: Any, **options: Any) -> str | None:
        """Return a ``tabular`` with escaped text, and each mean beside its error.

        The whole table of `compare` is cut down to its main measures. Given any
        argument, this is pandas' own method, which needs Jinja2.
        """
        if arguments or options:
            return super().to_latex(*arguments, **options)
        return _latex.tabular(self, with_index=not are_row_numbers(self.index))


def in_order(x: Any, known: list[Any] | None) -> tuple[Any, list[Any] | None]:
    """Put the features of `x` in the order in which the evidence knows them.

    Args:
        x (array_like): One applicant or several, with or without labels.
        known (list or None): The features' names, if the evidence has any yet.

    Returns:
        tuple: `x` in that order, and the names that the features now have, or None.
    """
    if not isinstance(x, LABELLED):
        if not hasattr(x, "columns"):
            return x, known
        x = _as_pandas(x)

    axis = x.ndim - 1  # along which the features lie
    headers = list(x.axes[axis])
    places = list(range(len(headers)))
    if set(headers) == set(places):  # 0, 1, 2, … are places, not names
        return _matched("x", x, axis, to="the evidence", labels=places), known
    if len(set(headers)) < len(headers):
        raise ValueError(f"x must name each feature once; got {reprlib.repr(headers)}")
    names = known or headers
    return _matched("x", x, axis, to="the evidence", labels=names), names


def same_rows(given: dict[str, Any]) -> list[Any]:
    """Return the arguments, with their rows ordered as in the first labelled one."""
    labelled = [
        name
        for name, value in given.items()
        if isinstance(value, LABELLED) and not _is_one_applicant(name, value)
    ]
    ordered = dict(given)
    for name in labelled[1:]:
        first = labelled[0]
        rows = list(given[first].index)
        ordered[name] = _matched(name, given[name], axis=0, to=first, labels=rows)
    return list(ordered.values())


def same_labels(**pair: Any) -> list[Any]:
    """Return two arguments, with the second ordered as the first, along every axis."""
    first_name, second_name = pair
    first, second = pair.values()
    both_labelled = isinstance(first, LABELLED) and isinstance(second, LABELLED)
    if both_labelled and first.ndim == second.ndim:
        for axis, index in enumerate(first.axes):
            labels = list(index)
            second = _matched(second_name, second, axis, to=first_name, labels=labels)
    return [first, second]


def by_index(name: str, value: Any, to: str, index: pd.Index) -> Any:
    """Order the rows of a Series or a DataFrame by the index of the thing `to`."""
    if value.index.equals(index):  # which, unlike a list, takes two blanks as equal
        return value
    return _matched(name, value, axis=0, to=to, labels=list(index))


def only_counts(index: pd.Index) -> bool:
    """Say whether an index is 0, 1, 2, … in order, as pandas makes by default."""
    return index.equals(pd.RangeIndex(len(index)))


def are_row_numbers(index: pd.Index) -> bool:
    """Say whether an index only numbers the rows: it has integers, and no heading."""
    return not any(index.names) and pd.api.types.is_integer_dtype(index)


def order_by_name(index: pd.Index) -> Ints:
    """Return the applicants' places in the order of their names, and refuse a repeat.

    A draw that takes them in this order has the same winners however their table was
    sorted.
    """
    if are_row_numbers(index):  # which `pd.concat` may repeat
        return index.argsort() if index.is_unique else np.arange(len(index))

    names = [_plain_name(label) for label in index]
    repeated = pd.Index(names).duplicated()
    if repeated.any():
        name = index[repeated].tolist()[0]
        raise ValueError(
            f"the applicant {name!r} is listed more than once, and so could win more "
            "than once. Drop the extra row or, if these are different people, name "
            "them by an ID"
        )
    # Shorter names go first, so that 9 precedes 10, read as numbers or as text.
    places = sorted(range(len(names)), key=lambda i: (len(names[i]), names[i]))
    return np.array(places, np.intp)


def _as_pandas(table: Any) -> pd.DataFrame:
    """Convert a table of Arrow, which has `column_names`, or of polars."""
    headers = getattr(table, "column_names", table.columns)
    return pd.DataFrame({header: np.asarray(table[header]) for header in headers})


def _is_one_applicant(name: str, value: Any) -> bool:
    """A Series `x` is a single row, whose index names features."""
    return name == "x" and value.ndim == 1


def _plain_name(label: Any) -> str:
    """A name, whatever its case and spaces. An ID that was read as 7.0 is 7.

    Unlike `tables.columns.plain`, it keeps final punctuation and unprintable
    characters, which may tell two IDs apart. It also sets the order of a draw, so any
    change to it could change the winners for a recorded seed.
    """
    if isinstance(label, tuple):
        return "\t".join(map(_plain_name, label))
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    text = unicodedata.normalize("NFKC", str(label))
    return " ".join(text.casefold().split())


def _matched(name: str, value: Any, axis: int, to: str, labels: list[Any]) -> Any:
    """Order an axis of `value` by `labels`, which belong to the thing called `to`."""
    found = list(value.axes[axis])
    if found == labels:
        return value
    each_once = len(set(found)) == len(found) == len(labels)
    if set(found) != set(labels) or not each_once:
        raise ValueError(
            f"{name} must have the labels of {to}, {reprlib.repr(labels)}, each once; "
            f"got {reprlib.repr(found)}. To match by position, pass {name}.to_numpy()"
        )
    return value.reindex(labels, axis=axis)
