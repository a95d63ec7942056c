"""Files as people save them give the clean file's result, or a message that names the cause."""

import csv
import io

import pytest
from command_line import (
    CLEAN,
    COEFFICIENTS,
    HEADER,
    ROWS,
    as_csv,
    coefficients,
    pasted,
    refusal,
    run,
    run_json,
    write,
)
from hypothesis import given
from hypothesis import strategies as st

from minilogreg import InputError, read_csv
from minilogreg.tables.columns import NumberColumn

TABLE = [HEADER, *ROWS]
SEMICOLONS = as_csv(TABLE, ";")
INDEXED = [["", *HEADER], *([i + 1, *row] for i, row in enumerate(ROWS))]
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": as_csv(TABLE, "\t"),
    "bars": as_csv(TABLE, "|"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "decimal commas, tabs": as_csv(TABLE, "\t").replace(".", ","),
    "decimal commas, quoted": as_csv([[c.replace(".", ",") for c in row] for row in TABLE]),
    "thousands commas": CLEAN.replace("1000.5", '"1,000.5"'),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1000", "1.000"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1000", "1\u202f000"),
    "full-width digits": CLEAN.replace("\n0.5", "\n０．５", 1),
    "byte-order mark": "\ufeff" + as_csv(TABLE, quoting=csv.QUOTE_ALL),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n "),
    "spaces round quotes": as_csv(TABLE, quoting=csv.QUOTE_ALL).replace(",", " , "),
    "title": "Trial\n" + CLEAN,
    "title with a comma": "Trial, 2024\n\n" + CLEAN,
    "title as wide as the table": "Trial, Leeds, spring\n\n" + CLEAN,
    "title padded by Excel": "Trial,,\n,,\n" + CLEAN,
    "title over semicolons": "Trial, 2024\n" + SEMICOLONS.replace(".", ","),
    "export details": "Exported,2024-01-02\nBy,Lab\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n,,\n  \n"),
    "bare separators below": CLEAN + ",,\n,,\n",
    "empty columns": as_csv([["", row[0], "", *row[1:], ""] for row in TABLE]),
    "a named empty column": as_csv([[*HEADER, "notes"], *([*row, "NA"] for row in ROWS)]),
    "separators after the rows only": as_csv([HEADER, *([*row, ""] for row in ROWS)]),
    "R's index": as_csv(INDEXED, quoting=csv.QUOTE_NONNUMERIC),
    "R's write.table": as_csv([HEADER, *INDEXED[1:]], "\t", quoting=csv.QUOTE_ALL),
    "R's write.table, named rows and spaces": as_csv(
        [HEADER, *([f"car {i}", *row] for i, row in enumerate(ROWS))], " ", quoting=csv.QUOTE_ALL
    ),
    "R's write.table, tabs and no quotes": as_csv([HEADER, *INDEXED[1:]], "\t"),
    "pandas' index": as_csv(INDEXED),
    "pandas' index, saved again": "Unnamed: 0" + as_csv(INDEXED),
    "target in capitals": CLEAN.replace("ill", "ILL"),
    "a zero-width space": CLEAN.replace("north", "north\u200b", 1),
    "spellings": CLEAN.replace("south,yes", "SOUTH ,Yes", 1).replace("north", "north.", 1),
    "two files joined": as_csv([*TABLE[:4], [], HEADER, *TABLE[4:]]),
    "totals": CLEAN + "4005,Total,yes\n",
    "footnote": CLEAN + "\nSource: the lab\n",
    "units": CLEAN.replace("\n", "\nmg,,\n", 1),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, text):
    fit = run_json("fit", write(tmp_path, text), "--target", "ill")
    assert coefficients(fit) == pytest.approx(COEFFICIENTS, rel=1e-8)
    assert (fit["rows_used"], fit["classes"]) == (10, ["no", "yes"])


BROKEN = {
    "empty": ("", ["is empty"]),
    "header only": ("dose,site,ill\n", ["no rows"]),
    "repeated name": (CLEAN.replace("site", "dose"), ["line 1", "columns 1 and 2", '"dose"']),
    "too many cells": (CLEAN + "\n1,a,b,no\n", ["line 13, column 4", '"ill"', "4 cells"]),
    "a name too few": (as_csv([HEADER, *INDEXED[1:]]), ["line 2, column 4"]),
    "unclosed quote": (CLEAN.replace("south", '"south', 1), ["line 9", "quote"]),
    "unclosed last quote": (CLEAN + '1,north,"no\n', ["line 12", "quote"]),
    "two stray quotes": (CLEAN.replace("south", '"south', 2), ["line 9", "quote"]),
    "unnamed column": (CLEAN.replace("site", ""), ["line 2, column 2", "no name"]),
    "both decimal marks": (SEMICOLONS.replace("0.5", "0,5", 1), ["line 2", '"dose"', '"0,5"']),
    "line after a two-line cell": (CLEAN + '1,"a\nb",no\nx,north,no\n', ["line 14", '"x"']),
}


@pytest.mark.parametrize(("text", "words"), BROKEN.values(), ids=BROKEN)
def test_a_broken_file_is_refused_with_its_place(tmp_path, text, words):
    message = refusal("fit", write(tmp_path, text), "--target", "ill")
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    text = CLEAN.replace("south", "süd" if encoding == "cp1252" else "south")
    words = ["fit", write(tmp_path, text, encoding=encoding), "--target", "ill"]
    assert "--encoding" in refusal(*words)
    assert run_json(*words, "--encoding", encoding)["terms"][2]["name"][5:] in ("süd", "south")
    assert '"klingon" is no encoding' in refusal(*words, "--encoding", "klingon")


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("a,b\n1.234,1\n", None, 1.234),
        ('a,b\n1.234,"Smith, J"\n', None, 1.234),
        ("a;b\n1.234;0,5\n", None, 1234),
        ("a;b\n1.234;0.5\n", None, 1.234),
        ("a;b\n1,234;0,5\n", None, 1.234),
        ('a,b\n"1,234",0.5\n', None, 1234),
        ('a,b\n"1,234",1\n"1,234,567",1\n', None, 1234),
        ("a;b\n1.234;1\n", "comma", 1234),
        ("a;b\n1.234;1\n", "point", 1.234),
        ("a,b\n\u22121.5,1\n", None, -1.5),
    ],
)
def test_the_file_settles_what_a_mark_means(text, decimal, expected):
    table = read_csv(io.StringIO(text), decimal=decimal)
    assert NumberColumn("a").read(table, "a", ()).values[0] == expected


@pytest.mark.parametrize("text", ["a;b\n1.234;1\n", 'a,b\n"1,234",1\n', 'a,b\n1.234,"1,2"\n'])
def test_a_mark_that_nothing_settles_is_not_guessed(text):
    with pytest.raises(InputError, match=r'line 2, column "a".* could be .*decimal='):
        NumberColumn("a").read(read_csv(io.StringIO(text)), "a", ())


def test_the_header_line_can_be_named(tmp_path):
    path = write(tmp_path, "Trial,Leeds,spring\n" + CLEAN)
    message = refusal("fit", path, "--target", "ill")
    assert 'no column "ill" in the header on line 1' in message
    assert run_json(*pasted(message))["rows_used"] == 10


def test_a_file_with_no_header(tmp_path):
    path = write(tmp_path, as_csv(ROWS))
    fit = run_json(*pasted(refusal("fit", path, "--target", "x2")))
    assert list(coefficients(fit).values()) == pytest.approx(list(COEFFICIENTS.values()))
    assert "--header-line" not in refusal("fit", path, "--target", "no")
    assert "line 1 looks like data" in run("fit", path, "--target", "yes").err
    repeats = write(tmp_path, "1,1\n1,0\n2,1\n2,0\n")
    assert run_json(*pasted(refusal("fit", repeats, "--target", "x1")))["rows_used"] == 4


def test_one_column_with_decimal_commas():
    table = read_csv(io.StringIO("a\n1,5\n2\nNA\n-0,25\n"))
    assert [row["a"] for row in table] == ["1,5", "2", "NA", "-0,25"]


def test_a_long_quoted_cell_is_read_and_the_csv_module_is_left_as_it_was():
    limit, essay = csv.field_size_limit(), "word, " * 50_000
    table = read_csv(io.StringIO(as_csv([["a", "b"], [essay, "1"], ["x", "2"]])))
    assert ([row["a"] for row in table], csv.field_size_limit()) == ([essay, "x"], limit)


def test_an_exact_name_wins_and_a_mistyped_one_gets_a_suggestion(tmp_path):
    path = write(tmp_path, CLEAN.replace("site", "Ill"))
    assert run_json("fit", path, "--target", "ill")["classes"] == ["no", "yes"]
    assert '"Ill" or "ill"' in refusal("fit", path, "--target", "ILL")
    assert 'did you mean "dose"?' in refusal("fit", path, "--target", "ill", "--exclude", "dosw")


def test_short_rows_are_gaps_and_are_noted():
    table = read_csv(io.StringIO("a,b\n1,2\n3\n4,5\n"))
    assert [row["b"] for row in table] == ["2", "", "5"]
    assert "line 3" in table.notes[0]


def test_rows_and_lines_survive_the_joins_between_batches():
    rows = [[str(i), "two\nlines" if i > 20_000 else "one"] for i in range(40_000)]
    table = read_csv(io.StringIO(as_csv([["a", "b"], *rows])))
    assert [list(row.values()) for row in table] == rows
    assert table.place(39_999) == f"line {40_001 + 19_998}"


@given(
    st.lists(st.lists(st.text('ab1,;"\n\t é', max_size=4), min_size=2, max_size=2), max_size=6),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(rows, delimiter):
    rows = [["7", *row] for row in rows]
    text = as_csv([["n", "x", "y"], *rows], delimiter, quoting=csv.QUOTE_ALL)
    assert [list(row.values()) for row in read_csv(io.StringIO(text))] == rows
