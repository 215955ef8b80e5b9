"""A file as people save it gives the table they see, or a refusal naming the line."""

import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import fairband as fb

CSV = """\
name,grade,amount,status
Zoë,1.10,500,paid
O'Neil,1.1,70,default
NA,01,1200,paid
D'Arcy,1,90,
"""
HEADER, *ROWS = [line.split(",") for line in CSV.splitlines()]
FIRST, BODY = CSV.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, name="loans.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return fb.read_table(path)

    return read


def lines(table):
    assert table.index.equals(pd.RangeIndex(len(table)))
    return [list(table.columns), *table.to_numpy().tolist()]


SAME = {
    "plain": CSV,
    "mark": CSV.encode("utf-8-sig"),
    "cp1252": CSV.encode("cp1252"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "big-endian": ("\ufeff" + CSV).encode("utf-16-be"),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "no last break": CSV.strip(),
    "semicolons": CSV.replace(",", ";"),
    "bars": CSV.replace(",", "|"),
    "spaces": CSV.replace(",", " , "),
    "sep=": "sep=;\r\n" + CSV.replace(",", ";"),
    "empty rows": "\n,,,\n" + CSV.replace("\nNA", "\n \n,,,\nNA") + ",,\n\n",
    "title": "Loans by grade\n" + CSV,
    "padded title": "Loans,,,\nExported,2024-06-01,,\n\n" + CSV,
    "title with a comma": "Loans, by grade\n" + CSV.replace(",", ";"),
    "every line ends in separators": CSV.replace("\n", ",,\n"),
    "the rows do": FIRST + "\n" + BODY.replace("\n", ",\n"),
    "the header does": FIRST + ",\n" + BODY,
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_every_way_of_saving_gives_the_same_text(read, content):
    assert lines(read(content)) == [HEADER, *ROWS]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("rows", [0, 5000])
@pytest.mark.parametrize("word", ["é", "ñu", "€½±§", "ÉÀÇÜ"])
def test_one_accent_in_a_tiny_file_or_late_in_a_long_one(read, encoding, rows, word):
    text = "id,n\n" + "a,1\n" * rows + f"{word},2\n"
    assert read(text.encode(encoding))["id"].iloc[-1] == word


def test_random_tables_come_back_as_they_were_written(read):
    rng = np.random.default_rng(0)
    kinds = [
        ["120000,00", "7,5", "1.200,50"],
        ["Doe, J", "O'Neil", 'the "Fox"', "a; b"],
        ["19/01/2024", "2024-01-19 09:30"],
        ["1", "25", "0.5"],
        ["paid", "default", ""],
    ]
    for _ in range(300):
        chosen = rng.choice(len(kinds), rng.integers(2, 6), replace=False)
        header = [f"column {i}" for i in chosen]
        rows = [
            [str(rng.choice(kinds[i])) for i in chosen]
            for _ in range(rng.integers(1, 8))
        ]
        file = io.StringIO()
        csv.writer(file, delimiter=str(rng.choice(list(",;\t")))).writerows(
            [header, *rows]
        )
        assert lines(read(file.getvalue())) == [header, *rows], file.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("late\nno\nyes sir\n", [["late"], ["no"], ["yes sir"]]),
        (
            "limit, EUR;late;n\n1,5;no;2\n",
            [["limit, EUR", "late", "n"], ["1,5", "no", "2"]],
        ),
        ("sep=;\nlimit, EUR;late\n1,5;no\n", [["limit, EUR", "late"], ["1,5", "no"]]),
        ("late\n", [["late"]]),
        ("id;late\n", [["id", "late"]]),
        (",late,limit\n0,no,5\n", [["", "late", "limit"], ["0", "no", "5"]]),
        ('id,note\n1,"one\ntwo"\n2,\n', [["id", "note"], ["1", "one\ntwo"], ["2", ""]]),
        (
            'id,size\n1,5" nail\n2,6" nail\n',
            [["id", "size"], ["1", '5" nail'], ["2", '6" nail']],
        ),
    ],
)
def test_other_shapes(read, text, expected):
    assert lines(read(text)) == expected


def test_a_repeated_heading_is_refused_only_when_it_is_used(read):
    table = read("grade,limit,status,limit\na,1,paid,5\na,2,default,6\n")
    assert list(table) == ["grade", "limit", "status", "limit"]
    assert fb.Population.from_frame(table, "grade", "status", good="paid").names == (
        "a",
    )
    with pytest.raises(ValueError, match="more than one column 'limit'"):
        fb.Population.from_frame(table, "grade", "status", ["limit"], good="paid")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\ufeff\n,,\n", "is empty"),
        (CSV.replace(",default", ""), "line 3 .* too few cells: 3, .* has 4"),
        ("Loans\n\n" + CSV.replace(",default", ""), "line 5 .* too few cells"),
        ("sep=,\n" + CSV.replace(",default", ""), "line 4 .* too few cells"),
        ("limit\n1,5\n2,25\n", "line 2 .* too many cells: 2"),
        (CSV.replace("1200", "1,200"), "line 4 .* too many cells: 5"),
        (CSV.replace("D'Arcy", "Arcy, D"), "line 5 .* too many cells: 5"),
        (FIRST + "\n" + BODY.replace("\n", ",x\n"), "line 2 .* too many cells: 5"),
        (CSV.replace("O'Neil", '"Neil'), "line 3 .* opens a quote that does not close"),
        (
            CSV.replace("Zoë", '"Zoë').replace("NA", 'NA"'),
            "line 2 .* closes only in line 4",
        ),
        (
            CSV.replace("Zoë", '"Zoë').replace("70", '70"'),
            "line 2 .* closes only in line 3",
        ),
        (
            CSV.replace("name", '"name').replace("Zoë", 'Zoë"'),
            "line 1 .* closes only in line 2",
        ),
        (CSV.encode("utf-16-le"), "not text in UTF-8.*CSV UTF-8"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["loans.xlsx", "LOANS.XLS", "renamed.csv"])
def test_a_workbook_is_to_be_saved_as_csv(read, name):
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(ValueError, match=f"{name} .* save the sheet as 'CSV UTF-8'"):
        read(workbook.getvalue(), name)
