"""From a table to tomorrow's applicants: good=, cells=, encode, and what is printed."""

import pickle

import numpy as np
import pandas as pd
import pytest

import fairband as fb

from_frame = fb.Population.from_frame


@pytest.fixture
def table():
    columns = {
        "sex": list("mfmfmfmf"),
        "school": list("bbaabbaa"),
        "home": list("xyzxyzxy"),
        "age": [20, 30, 40, 50, 20, 30, 40, 50],
        "status": [
            "paid",
            "default",
            "paid",
            "paid",
            "default",
            "default",
            "paid",
            "paid",
        ],
    }
    return pd.DataFrame(columns, index=list(range(80, 0, -10)))


@pytest.fixture
def people(table):
    return from_frame(
        table, "sex", "status", ["age"], ["school", "home"], good="paid", truth="linear"
    )


def printed(people):
    return " ".join(repr(people).split())


@pytest.mark.parametrize(
    ("paid", "default", "good"),
    [
        ("paid", "default", "paid"),
        (1, 2, 1),
        ("1", "2", 1),
        (0.0, 1.0, 0),
        (False, True, False),
    ],
)
def test_good_names_the_outcome_worth_one(table, paid, default, good):
    table["status"] = table["status"].map({"paid": paid, "default": default})
    people = from_frame(table, "sex", "status", good=good)
    assert people.outcome.tolist() == [1, 0, 1, 1, 0, 0, 1, 1]
    assert people.rewards(table.iloc[[1, 4]]).tolist() == [0, 0]
    assert f"better status={paid}, in 62.5% of rows" in printed(people)


def test_good_is_never_guessed(table):
    table["default"], table["code"] = [1, 0] * 4, [1, 2, 1, 1, 2, 0, 1, 2]
    for outcome in "default", "code", "age", "status":
        with pytest.raises(
            ValueError, match=f"outcomes in '{outcome}' are better: good="
        ):
            from_frame(table, "sex", outcome)
    with pytest.raises(ValueError, match="'code' has 0 in row 30, the rarest"):
        from_frame(table, "sex", "code", good=1)
    higher, lower = (
        from_frame(table, "sex", "age", good=way) for way in ("higher", "lower")
    )
    assert (
        higher.outcome.tolist()
        == table.age.tolist()
        == (-lower.rewards(table)).tolist()
    )
    assert "better higher age, from 20 to 50, mean 35" in printed(higher)


def test_a_third_outcome_is_not_taken_for_a_bad_one(table, people):
    table.loc[50, "status"] = "current"
    with pytest.raises(
        ValueError, match="'current' in row 50, the rarest of.*outcome blank"
    ):
        from_frame(table, "sex", "status", good="paid")
    with pytest.raises(ValueError, match="'current' in row 50, a label that"):
        people.rewards(table)


def test_cells_cross_columns_and_their_truth_is_the_exact_rate(table):
    table["band"] = pd.cut(table["age"], [0, 5, 25, 100])
    people = from_frame(table, "sex", "status", good="paid", cells=["band", "school"])
    assert people.features == (
        "band=(5, 25] & school=b",
        "band=(25, 100] & school=a",
        "band=(25, 100] & school=b",
    )
    assert people.x.tolist() == np.eye(3)[[0, 2, 1, 1] * 2].tolist()
    assert people.quality.tolist() == [0.5, 0, 1, 1] * 2


def test_cells_serve_as_the_intercept_of_other_features(table):
    people = from_frame(
        table,
        "sex",
        "status",
        ["age"],
        ["home"],
        good="paid",
        cells=["school"],
        truth="linear",
    )
    assert people.features == ("school=a", "school=b", "home=y", "home=z", "age")
    assert people.truth == "linear fit of status=paid on school, home, age, by sex"


def test_a_list_of_columns_makes_a_group_of_each_combination(table):
    people = from_frame(table, ["sex", "school"], "status", good="paid")
    assert people.names == ("f & a", "f & b", "m & a", "m & b")
    assert people.groups.tolist() == [3, 1, 2, 0] * 2
    assert people.encode(pd.DataFrame({"school": ["a"], "sex": ["m"]}))[1].tolist() == [
        2
    ]


def test_new_applicants_get_the_scaling_and_labels_of_the_table(people):
    tomorrow = pd.DataFrame(
        {"home": ["z"], "age": ["60"], "sex": "m", "school": "b"}, ["Ann"]
    )
    x, groups = people.encode(tomorrow)
    np.testing.assert_allclose(x, [[0, 1, 0, 1, (60 - 35) / np.sqrt(125)]])
    assert groups.tolist() == [1]


@pytest.mark.parametrize("seed", range(5))
def test_any_rows_in_any_order_are_encoded_as_they_were(table, people, seed):
    rows = np.random.default_rng(seed).integers(8, size=seed + 1)
    part = table.iloc[rows].sample(frac=1, axis=1, random_state=seed).astype(str)
    stored = pickle.loads(pickle.dumps(people))
    x, groups = stored.encode(part)
    assert np.array_equal(x, people.x[rows]) and np.array_equal(
        groups, people.groups[rows]
    )
    assert np.array_equal(stored.rewards(part), people.outcome[rows])


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("sex", "x", r"'sex' has 'x' in row 60, a label that .* it has \['f', 'm'\]"),
        ("home", "w", "'home' has 'w' in row 60, a label that"),
        ("age", "old", "'age' has 'old' in row 60"),
        ("age", "", "'age' has '' in row 60, an empty cell"),
    ],
)
def test_encode_refuses_by_name(table, people, column, cell, message):
    table = table.astype(str)
    table.loc[60, column] = cell
    with pytest.raises(ValueError, match=message):
        people.encode(table)


def test_encode_refuses_an_unseen_cell_a_missing_column_and_a_series(table):
    people = from_frame(table, "sex", "status", good="paid", cells=["age", "school"])
    with pytest.raises(ValueError, match="row 80, but .* has no age=20 & school=a"):
        people.encode(table.assign(school="a"))
    with pytest.raises(ValueError, match="no column 'school'"):
        people.encode(table.drop(columns="school"))
    with pytest.raises(ValueError, match="must be a pandas DataFrame"):
        people.encode(table.iloc[0])


def test_the_print_gives_the_smallest_cell():
    sizes = {("a", "x"): 50, ("a", "y"): 4, ("b", "x"): 29, ("b", "y"): 30}
    table = pd.DataFrame(
        [key for key, n in sizes.items() for _ in range(n)], columns=["g", "c"]
    )
    people = from_frame(table.assign(y=table.index % 2), "g", "y", good=1, cells=["c"])
    assert "the smallest, within a group, has 4 rows" in printed(people)


def test_a_number_outside_the_bands_is_blamed_on_the_edges(table):
    table["band"] = pd.cut(table["age"], [20, 35, 100])
    with pytest.raises(
        ValueError, match=r"'band' has nan in row 80.*edges given to pd.cut$"
    ):
        from_frame(table, "sex", "status", good="paid", cells=["band"])


def test_new_applicants_are_cut_into_the_same_bands(table):
    def banded(frame):
        return frame.assign(band=pd.cut(frame["age"].astype(float), [0, 35, 100]))

    people = from_frame(banded(table), "sex", "status", good="paid", cells=["band"])
    x, _ = people.encode(banded(pd.DataFrame({"sex": "f", "age": ["35.5", "35"]})))
    assert x.tolist() == [[0, 1], [1, 0]]


def test_a_trace_joins_back_to_the_table(table, people):
    trace = fb.simulate(fb.Lottery(), people, 20, 3, pool=4, trace=True).trace
    drawn = table.iloc[trace.rows.ravel()]
    x, groups = people.encode(drawn)
    assert np.array_equal(x, trace.x.reshape(-1, people.d))
    assert np.array_equal(groups, trace.groups.ravel())
    assert np.array_equal(drawn["status"] == "paid", trace.reward.ravel())
    assert len(people.start(np.random.default_rng(0), 1)(np.zeros((1, 1, 1), int))) == 3
