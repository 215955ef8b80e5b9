"""Tables as instances: features, the three kinds of truth, sampling and arguments."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import fairband as fb

from_frame = partial(fb.Population.from_frame, good="higher")


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "sex": list("mfmfmfmf"),
            "school": list("bbaabbaa"),
            "home": list("xyzxyzxy"),
            "age": [20.0, 30, 40, 50, 20, 30, 40, 50],
            "repaid": [1.0, 0, 1, 1, 0, 0, 1, 0],
            "merit": np.arange(8.0),
        }
    )


def test_features_are_one_hot_then_standardised(frame):
    people = from_frame(frame, "sex", "repaid", ["age"], ["school", "home"])
    assert people.features == ("school=a", "school=b", "home=y", "home=z", "age")
    assert (people.k, people.d, people.names) == (2, 5, ("f", "m"))
    unit = np.sqrt(125)
    rows = [[0, 1, 0, 0, -15 / unit], [0, 1, 1, 0, -5 / unit], [1, 0, 0, 1, 5 / unit]]
    np.testing.assert_allclose(people.x[:3], rows)


def test_a_constant_stands_in_for_categorical_columns(frame):
    people = from_frame(frame, "sex", "repaid")
    assert people.features == ("constant",)
    assert people.x.tolist() == [[1]] * 8
    np.testing.assert_allclose(people.quality, [0.75, 0.25] * 4)


def test_the_linear_truth_agrees_with_statsmodels():
    table = fb.credit_table().iloc[:3000]
    people = from_frame(
        table,
        "sex",
        "repaid",
        ["age", "credit_limit"],
        ["history", "education"],
        truth="linear",
    )
    for _, part in table.groupby("sex"):
        fit = smf.ols("repaid ~ age + credit_limit + history + education", part).fit()
        np.testing.assert_allclose(
            people.quality[part.index], fit.fittedvalues, atol=1e-9
        )
    assert (
        people.truth
        == "linear fit of repaid on history, education, age, credit_limit, by sex"
    )


@pytest.mark.parametrize("dtype", [object, str])
def test_truth_from_cells_need_not_be_among_the_features(frame, dtype):
    frame = frame.astype(dtype).set_axis([3] * 8)
    people = from_frame(frame, "sex", "repaid", ["age"], truth_cells=["school"])
    assert people.quality.tolist() == [0.5, 0, 1, 0.5] * 2
    assert people.truth == "mean repaid by sex, school"


def test_truth_from_a_column_is_named_by_the_audit(frame):
    people = from_frame(frame, "sex", "repaid", truth_column="merit")
    assert people.quality.tolist() == list(range(8))
    assert fb.simulate(fb.Lottery(), people, 2).truth == "the column merit"


def test_columns_may_be_named_by_numbers(frame):
    people = from_frame(frame.set_axis(range(6), axis=1), 0, 4, pd.Index([3]), (1,))
    assert people.features == ("1=a", "1=b", "3")


def test_sigma_is_half_the_range(frame):
    assert from_frame(frame, "sex", "age").sigma == 15


def test_whole_rows_are_drawn_uniformly_from_the_group_asked_for(frame):
    people = from_frame(frame.iloc[:7], "sex", "repaid", ["age"], truth_column="merit")
    np.testing.assert_allclose(people.shares, [3 / 7, 4 / 7])
    trace = fb.simulate(fb.Lottery(), people, 100, 200, trace=True).trace
    rows = trace.quality.astype(int)
    np.testing.assert_array_equal(people.groups[rows], trace.groups)
    np.testing.assert_array_equal(people.x[rows], trace.x)
    np.testing.assert_array_equal(people.outcome[rows], trace.reward)
    expected, draws = np.where(people.groups, 1 / 4, 1 / 3), 100 * 200
    se = np.sqrt(expected * (1 - expected) / draws)
    assert (abs(np.bincount(rows.ravel()) / draws - expected) < 4 * se).all()


def test_the_frame_is_neither_changed_nor_shared(frame):
    before = frame.copy(deep=True)
    people = from_frame(
        frame, "sex", "repaid", ["age"], ["school"], truth_column="merit"
    )
    pd.testing.assert_frame_equal(frame, before)
    for array in people.x, people.outcome, people.quality:
        assert not any(
            np.shares_memory(array, frame[column].to_numpy()) for column in frame
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"numeric": "age"}, r"numeric must be a list of columns, such as \['age'\]"),
        (
            {"categorical": "home"},
            r"categorical must be a list of columns, such as \['home'\]",
        ),
        ({"truth_cells": "home"}, "truth_cells must be a list"),
        ({"numeric": None}, "numeric must be a list.*got None"),
        ({"numeric": {"age", "merit"}}, "numeric must be a list"),
        ({"numeric": ["age", "age"]}, "'age' is given in two roles"),
        ({"numeric": ["age"], "categorical": ["age"]}, "'age' is given in two roles"),
        ({"numeric": ["repaid"]}, "'repaid' is given in two roles"),
        ({"categorical": ["sex"]}, "'sex' is given in two roles"),
        ({"truth_cells": ["repaid"]}, "'repaid' is given in two roles"),
        ({"cells": "home"}, "cells must be a list"),
        ({"cells": ["sex"]}, "'sex' is given in two roles"),
        ({"cells": ["home"], "categorical": ["home"]}, "'home' is given in two roles"),
        ({"cells": ["merit"]}, "'merit' .* cut it with bands="),
        (
            {"good": "paid"},
            r"good must be one of \['0.0', '1.0'\] in 'repaid'; got 'paid'",
        ),
        ({"truth_cells": [], "truth_column": "merit"}, "give only one"),
        ({"truth_cells": ["merit"]}, "'merit' .* like an ID"),
        ({"truth_column": "home"}, "'home' has 'x' in row 0"),
        ({"numeric": ["constant"]}, "both be called 'constant'; rename"),
        ({"numeric": ["home=y"], "categorical": ["home"]}, "both be called 'home=y'"),
    ],
)
def test_bad_arguments(frame, options, message):
    frame["constant"] = frame["home=y"] = frame["age"]
    with pytest.raises(ValueError, match=message):
        from_frame(frame, "sex", "repaid", **options)


def peak_bytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_design_too_big_is_refused_before_it_is_built():
    rows = np.arange(1_000_000)
    frame = pd.DataFrame(
        {"g": rows % 2, "y": rows % 3, "a": rows % 200, "b": rows % 199}
    )

    def refused():
        with pytest.raises(ValueError, match="1,000,000 rows and 398 features.*limit"):
            from_frame(frame, "g", "y", categorical=["a", "b"])

    assert peak_bytes(refused) < 200e6  # the design would take 3.2e9


@pytest.mark.parametrize("rows", [10_000, 100_000])
def test_building_takes_at_most_three_copies_of_the_design(rows):
    row = np.arange(rows)
    frame = pd.DataFrame({"g": row % 7 == 0, "y": row % 3, "a": row % 10, "b": row})
    peak = peak_bytes(lambda: from_frame(frame, "g", "y", ["b"], ["a"]))
    assert peak < rows * (24 * 11 + 64)


def test_names_are_kept_as_typed(frame):
    names = ("$5-$10", "<b>", "Ñandú", "01")
    people = from_frame(frame.assign(sex=names * 2), "sex", "repaid")
    assert set(people.names) == set(names)
    assert all(f"{name} (2)" in repr(people) for name in names)


@pytest.mark.parametrize(
    "features", [{"numeric": ["age"]}, {"categorical": ["school", "home"]}]
)
def test_the_lenders_own_fit_is_the_truth_only_if_that_is_said(frame, features):
    with pytest.raises(
        ValueError, match="truth_cells= or truth_column=.*truth='linear'"
    ):
        fb.simulate(fb.Lottery(), from_frame(frame, "sex", "repaid", **features), 2)
    named = from_frame(frame, "sex", "repaid", **features, truth="linear")
    assert fb.simulate(fb.Lottery(), named, 2).truth.startswith("linear fit")


def test_a_tiny_group_applies_in_every_round_only_if_that_is_asked_for():
    table = fb.credit_table()
    table.loc[0, "sex"] = "x"
    people = from_frame(table, "sex", "repaid")
    with pytest.raises(ValueError, match=r"\['x'\] would send.*Merge.*pool=range\(3\)"):
        fb.simulate(fb.Lottery(), people, 5)
    assert fb.simulate(fb.Lottery(), people, 100, pool=3).loan_share[2] < 0.02
    assert fb.simulate(fb.Lottery(), people, 100, pool=range(3)).loan_share[2] > 0.2


def test_open_loans_and_empty_rows_are_never_drawn_and_rows_are_places_in_the_table(
    frame,
):
    frame.loc[2, "repaid"] = np.nan
    frame.loc[4] = np.nan
    trace = fb.simulate(
        fb.Lottery(), from_frame(frame, "sex", "repaid"), 200, trace=True
    ).trace
    assert set(trace.rows.ravel()) == {0, 1, 3, 5, 6, 7}
    assert np.array_equal(frame["repaid"].to_numpy()[trace.rows], trace.reward)
