"""A bad table gives the clean result, or an error with column, value and remedy."""

import io
from decimal import Decimal
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import fairband as fb
from fairband.tables import columns

CSV = """\
sex,school,income,repaid
f,high,1200,1
m,low,950,0
f,low,2500,1
m,high,1100,1
f,high,800,0
m,low,3000,1
"""
AS_TEXT = {"dtype": str, "keep_default_na": False}
INCOME = np.array([1200, 950, 2500, 1100, 800, 3000])


def read(text=CSV, **options):
    return pd.read_csv(io.StringIO(text), **options)


def load(frame, good=1):
    return fb.Population.from_frame(
        frame, "sex", "repaid", ["income"], ["school"], good=good
    )


def changed(column, row, value):
    cells = read()[column].tolist()
    cells[row] = value
    return read().assign(**{column: cells})


def assert_clean(frame):
    people = load(frame)
    assert people.names == ("f", "m")
    assert people.groups.tolist() == [0, 1, 0, 1, 0, 1]
    assert people.outcome.tolist() == [1, 0, 1, 1, 0, 1]
    assert people.x[:, 0].tolist() == [1, 0, 0, 1, 1, 0]
    np.testing.assert_allclose(people.x[:, 2], (INCOME - INCOME.mean()) / INCOME.std())


def assert_refused(frame, *parts):
    with pytest.raises(ValueError) as error:
        load(frame)
    assert [part for part in parts if part not in str(error.value)] == [], error.value


@pytest.mark.parametrize(
    "dtypes",
    [
        {"repaid": bool, "income": "uint16"},
        {"repaid": "boolean", "income": "Int64", "sex": "string"},
        {"income": "Float32"},
        "category",
        object,
        str,
    ],
    ids=str,
)
def test_every_way_of_storing_a_column_gives_the_same_result(dtypes):
    assert_clean(read().astype(dtypes))


@pytest.mark.parametrize(
    "cell", [" 2500 ", "2500.0", "2.5E+03", "+2500", Decimal(2500)]
)
def test_plain_numerals_are_read(cell):
    assert_clean(changed("income", 2, cell))


def test_true_and_false_are_read_from_text():
    assert_clean(
        read(CSV.replace(",1\n", ",TRUE\n").replace(",0\n", ",False\n"), **AS_TEXT)
    )


@pytest.mark.parametrize(
    ("index", "where"),
    [([5, 4, 3, 2, 1, 0], "3,"), ([7] * 6, "7 (position 2)"), (list("uvwxyz"), "'w'")],
)
def test_a_bad_cell_is_found_by_its_index_label(index, where):
    assert_clean(read().set_axis(index))
    assert_refused(changed("income", 2, "?").set_axis(index), f"'?' in row {where}")


def test_a_filtered_frame_may_have_a_blank_last_column():
    header, *rows = CSV.splitlines()
    frame = read("\n".join([f"{header},notes", "x,low,1,0,", *rows]))[1:]
    assert_clean(frame)
    applicants = frame[frame["sex"] == "m"].drop(columns="repaid")
    assert load(frame).encode(applicants)[1].tolist() == [1, 1, 1]


def test_unused_columns_and_categories_play_no_part():
    frame = read().assign(notes=None)
    frame["sex"] = pd.Categorical(frame["sex"], ["f", "m", "x"])
    assert_clean(frame)


@pytest.mark.parametrize("column", ["sex", "school", "income"])
@pytest.mark.parametrize("cell", [None, np.nan, pd.NA, "", " \t"])
def test_empty_cells(column, cell):
    assert_refused(
        changed(column, 3, cell), repr(column), "row 3", "empty", "Keep every loan"
    )


def test_an_empty_cell_in_a_nullable_column():
    assert_refused(
        changed("income", 3, None).astype({"income": "Int64"}), "row 3", "empty"
    )


def test_blanks_in_several_columns_are_counted_and_no_row_is_to_be_dropped():
    frame = read(CSV + ",low,,1\n , ,5,0\nf,low,,0\n", **AS_TEXT)
    with pytest.raises(
        ValueError, match="{'sex': 2, 'school': 1, 'income': 2}"
    ) as error:
        load(frame)
    assert "drop" not in str(error.value)


@pytest.mark.parametrize("label", ["NA", "?", "n/a", "null", "N.A.", "--", "#VALUE!"])
def test_a_mark_for_a_missing_group_is_no_group_unless_it_is_said_to_be(label):
    frame = read(CSV.replace("\nm,", f"\n{label},"), **AS_TEXT)
    assert_refused(frame, "'sex'", "row 1", f"real_labels={[label]}")
    people = fb.Population.from_frame(
        frame, "sex", "repaid", good=1, real_labels=[label]
    )
    assert set(people.names) == {"f", label} and np.array_equal(
        people.encode(frame)[1], people.groups
    )


def test_a_label_that_pandas_took_for_missing():
    assert_refused(
        read(CSV.replace("\nm,", "\nNA,")), "'sex'", "row 1", "fb.read_table"
    )


@pytest.mark.parametrize(
    ("cell", "remedy"),
    [
        ("2,500", "the comma may mark thousands"),
        ("2,50,0", "not a plain number"),
        ("25 00", "not a plain number"),
        ("1,200 000", "not a plain number"),
        ("2.500", "the dot may mark thousands"),
        ("$50,000", "a $ with .str.replace"),
        ("12%", "taking out a unit"),
        ("n/a", "not a plain number"),
        ("nan", "not a plain number"),
        ("inf", "believable range"),
        (-np.inf, "believable range"),
        (1e200, "to 1e+100"),
    ],
)
def test_a_cell_that_is_not_a_plain_number(cell, remedy):
    assert_refused(changed("income", 2, cell), "'income'", f"{cell!r} in row 2", remedy)


@pytest.mark.parametrize("mark", ",.")
def test_the_remedy_for_a_mark_in_doubt_works(mark):
    frame = read().assign(income=[f"{n:,}".replace(",", mark) for n in INCOME])
    assert_refused(
        frame, f"'1{mark}200' in row 0", f".str.replace('{mark}', '') for thousands"
    )
    assert_clean(frame.assign(income=frame["income"].str.replace(mark, "")))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1200,5", "7"], [1200.5, 7]),
        (["1,200", "0,950"], [1.2, 0.95]),
        (["1,200", "950.5"], [1200, 950.5]),
        (["1.200", "950,5"], [1200, 950.5]),
        (["1,200", "1,000,000"], [1200, 1e6]),
        (["1.200", "1.000.000"], [1200, 1e6]),
        (["1,200.50", "-1234.5"], [1200.5, -1234.5]),
        (["1.200,50", "\N{MINUS SIGN}1,5E+03"], [1200.5, -1500]),
        (["1 200", "2\N{NARROW NO-BREAK SPACE}500,125"], [1200, 2500.125]),
        (["1'200.5", "12,00,000"], [1200.5, 1_200_000]),
    ],
)
def test_marks_are_read_when_the_column_leaves_no_doubt(cells, values):
    assert columns.numbers(pd.Series(cells)).tolist() == values
    assert columns.numbers(pd.Series(cells[::-1])).tolist() == values[::-1]


def test_two_decimal_marks_in_one_column():
    with pytest.raises(
        ValueError, match="'1,5' in row 0, and also '2.5', so no one decimal mark"
    ):
        columns.numbers(pd.Series(["1,5", "2.5"]))


@pytest.mark.parametrize("mark", ",.")
def test_a_span_settles_a_mark_only_if_it_rules_out_the_other_reading_of_every_cell(
    mark,
):
    column = pd.Series([f"1{mark}200", f"9{mark}000"])
    assert columns.numbers(column, (0, 10)).tolist() == [1.2, 9]
    assert columns.numbers(column, (100, np.inf)).tolist() == [1200, 9000]
    with pytest.raises(ValueError, match="may mark thousands"):
        columns.numbers(column, (0, 5000))


@pytest.mark.parametrize("cell", ["-1", "inf"])
def test_a_number_outside_a_span_gets_the_callers_remedy(cell):
    with pytest.raises(
        ValueError, match="row 1, .* 0 to inf; correct it, or widen the bands$"
    ):
        columns.numbers(pd.Series(["5", cell]), (0, np.inf), remedy="widen the bands")


@pytest.mark.parametrize("other", ["0.950", "950.5", 1.25])
def test_a_dot_is_a_decimal_point_if_another_cell_proves_it(other):
    first = "1.200" if isinstance(other, str) else 1.234
    frame = read().assign(repaid=pd.Series([first, other, 1, 1, 0, 1], dtype=object))
    assert load(frame, "higher").outcome[:2].tolist() == [float(first), float(other)]


@pytest.mark.parametrize("other", ["80", "15.000"])
def test_three_decimals_alone_are_refused_and_the_advice_works(other):
    frame = read().assign(income=["1.200", other] * 3)
    assert_refused(frame, "'1.200' in row 0", "may mark thousands", ".astype(float)")
    assert load(frame.astype({"income": float})).x[0, 2] == pytest.approx(-1)


@pytest.mark.parametrize(
    "cells",
    [
        pd.date_range("2005-04-01", periods=6),
        pd.to_timedelta(INCOME, "D"),
        INCOME + 1j,
        [[1]] * 6,
    ],
    ids=["dates", "durations", "complex", "lists"],
)
def test_other_types_are_not_numbers(cells):
    assert_refused(read().assign(income=cells), "'income'", "row 0", "convert")


@pytest.mark.parametrize("column", ["sex", "school"])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("male", "Male"),
        ("male", "male "),
        ("male", "male."),
        ("a b", "a\N{NO-BREAK SPACE} b"),
        ("male", "\N{ZERO WIDTH SPACE}male"),
        ("Ñ", "N\N{COMBINING TILDE}"),
        ("Straße", "STRASSE"),
        ("AAA", "Aaa"),
        ("1", "1.0"),
        ("1", " 1,00"),
    ],
)
def test_labels_that_look_alike_are_one_label_in_its_commonest_spelling(
    column, one, other
):
    messy, clean = (
        load(read().assign(**{column: [o, "z", one, "z", one, "z"]}))
        for o in (other, one)
    )
    assert (messy.names, messy.features) == (clean.names, clean.features)
    assert np.array_equal(messy.x, clean.x) and np.array_equal(
        messy.groups, clean.groups
    )


@pytest.mark.parametrize(
    "pair", [("1.1", "1.10"), ("01", "1"), ("1000", "1e3"), ("1", "1.000")]
)
def test_zeros_that_may_matter_keep_labels_apart(pair):
    people = load(read().assign(sex=pair * 3))
    assert people.names == pair
    assert people.groups.tolist() == [0, 1] * 3


@pytest.mark.parametrize(
    ("loans", "applicant"),
    [
        (["1.1", "1.10"], 1.1),
        (["01", "1"], 1),
        (["01", "02"], 1),
        ([1.1, 1.2], "1.10"),
        ([1, 2], "01"),
    ],
)
def test_a_label_whose_zeros_pandas_may_have_dropped_is_refused(loans, applicant):
    people = load(read().assign(sex=loans * 3))
    with pytest.raises(ValueError, match="'sex' has .* in row 0.*fb.read_table"):
        people.encode(read().assign(sex=applicant))


def test_a_number_beside_a_padded_label_in_one_column_is_refused():
    assert_refused(
        read().assign(sex=["1.10", 1.1] * 3), "1.1 in row 1", "the label '1.10'"
    )


def test_numerals_are_sorted_by_size_and_before_words():
    column = pd.Series(["a", "10", "02", "0.50", "9"] * 2)
    assert columns.labels(column) == ["0.50", "02", "9", "10", "a"]


@pytest.mark.parametrize(
    ("cells", "name"),
    [(["male", "Male"], "Male"), ([1.0, True, 1], "1"), (["b", "b ", "B"], "b")],
)
def test_the_spelling_of_a_label_does_not_depend_on_the_order_of_rows(cells, name):
    for order in permutations(cells):
        assert columns.labels(pd.Series(order, dtype=object)) == [name]


def test_a_space_inside_a_label_counts():
    assert load(read().assign(sex=["E1 1", "E11"] * 3)).k == 2


def test_a_label_stored_as_a_number_and_as_text_is_one_label():
    assert load(read().assign(sex=[1, 2, "1", "2", 1, 2])).groups.tolist() == [0, 1] * 3


@pytest.mark.parametrize("column", ["sex", "school"])
def test_an_id_column(column):
    assert_refused(
        read().assign(**{column: list("uvwxyz")}), repr(column), "'u'", "like an ID"
    )


def test_the_limit_on_labels():
    frame = pd.concat([read()] * 70)
    assert load(frame.assign(school=np.arange(420) % 200)).d == 201
    assert_refused(
        frame.assign(school=np.arange(420) % 201), "201 different", "limit is 200"
    )


def test_an_outcome_or_a_number_that_never_varies_is_refused_and_one_group_is_not():
    assert_refused(
        read().assign(repaid=1), "'repaid'", "two or more different outcomes"
    )
    assert_refused(read().assign(income=0.1), "'income' has 0.1", "leave it out")
    assert load(read().assign(sex="f")).names == ("f",)


@pytest.mark.parametrize("line", ["Total,all,9550,0.67", "Gesamt,alle,9550,4"])
def test_a_row_of_totals(line):
    with pytest.raises(ValueError, match="row 6.*totals"):
        load(read(CSV + line), "higher")


def test_a_group_of_one_is_not_a_total():
    assert load(read(CSV + "x,low,700,1")).names == ("f", "m", "x")


def test_a_repeated_header():
    assert_refused(read(CSV + CSV), "'repaid' in row 6")


def test_a_missing_column():
    assert_refused(
        read().drop(columns="income"), "no column 'income'", "'school', 'repaid'"
    )


@pytest.mark.parametrize("header", [" income", "Income ", "INCOME"])
def test_a_header_matches_whatever_its_case_and_spaces(header):
    assert_clean(read(CSV.replace("income", header)))


def test_two_columns_of_one_name_must_agree():
    frame = pd.concat([read(), read()["income"]], axis=1)
    assert_clean(frame)
    assert_clean(read(frame.to_csv(index=False), **AS_TEXT))
    frame = pd.concat([frame, read()["income"] + 1], axis=1)
    assert_refused(frame, "more than one column 'income'", "rename")


def test_distinct_columns_v_and_v_1():
    assert_clean(read().assign(**{"income.1": 5}))


@pytest.mark.parametrize("line", ["m/f,level,EUR,yes/no", "Total,all,9550,4"])
def test_a_stray_row_is_named_when_the_outcome_is_a_label(line):
    assert_refused(read(CSV + line, **AS_TEXT), "in row 6")


@pytest.mark.parametrize("text", [CSV.replace(",", ";"), "Loans in 2005,,,\n" + CSV])
def test_a_file_that_pandas_misread_is_sent_to_read_table(text):
    assert_refused(read(text), "no column 'sex'", "fb.read_table")


def test_empty_rows_are_skipped():
    assert_clean(
        read(CSV.replace("\nm,high", "\n,,,\n , ,,\nM ,HIGH") + ",,,\n", **AS_TEXT)
    )


@pytest.mark.parametrize("name", [None, "id"])
def test_a_text_index(name):
    assert_clean(
        read(
            read().set_axis(pd.Index(list("uvwxyz"), name=name)).to_csv(),
            index_col=0,
            **AS_TEXT,
        )
    )


@pytest.mark.parametrize("frame", ["loans.csv", {"sex": ["f"]}])
def test_something_other_than_a_table(frame):
    assert_refused(frame, "must be a pandas DataFrame")
