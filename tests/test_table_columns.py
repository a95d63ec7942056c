"""How a column is read: as numbers, as levels, as gaps, or not at all."""

from math import log

import pytest
from command_line import (
    CLEAN,
    COEFFICIENTS,
    HEADER,
    ROWS,
    as_csv,
    coefficients,
    refusal,
    run,
    run_json,
    write,
)


def fit_words(folder, text, *options):
    return ["fit", write(folder, text), "--target", "ill", *options]


def with_column(name, cells):
    """Forty rows, with a column whose cells repeat as needed."""
    rows = ([*row, cells[i % len(cells)]] for i, row in enumerate(ROWS * 4))
    return as_csv([[*HEADER, name], *rows])


LOOKALIKES = {
    "stray unit": ("x", ["10", "11", "12 kg", "9"], 4, "plain number"),
    "units": ("x", ["10kg", "12kg"], 2, "plain number"),
    "per cent": ("x", ["10%", "12.5 %"], 2, "plain number"),
    "currency": ("x", ["$1,200.50", "-$3"], 2, "plain number"),
    "currency after": ("x", ["12,50 €", "3 €"], 2, "plain number"),
    "brackets": ("x", ["3", "(7.25)"], 3, "plain number"),
    "detection limit": ("x", ["0.3", "<0.1", "<0.1"], 3, "plain number"),
    "word": ("x", ["1", "2", "unknown", "unknown", "unknown"], 4, '--missing "unknown"'),
    "None": ("x", ["1", "2", "None"], 4, "not a number"),
    "infinity": ("x", ["1", "2", "inf"], 4, "not a number"),
    "largest float": ("x", ["1", "2", "1.797e308"], 4, "number"),
    "underscore": ("x", ["1", "2", "1_0"], 4, "not a number"),
    "spreadsheet error": ("x", ["1", "#DIV/0!", "3"], 3, "not a number"),
    **{
        date: ("x", [date, date.replace("1", "2")], 2, "date")
        for date in [
            "2024-01-11",
            "11/01/2024",
            "1/11/24",
            "11.01.2024",
            "11 Jan 2024",
            "Jan 11, 2024",
            "11-Jan",
            "2024-01",
            "2024-01-11T10:00:00Z",
            "10:30",
        ]
    },
    "packed dates": ("x", ["20240101", "20240215", "20240331"], 2, "date"),
    "names": ("x", [f"P{i}" for i in range(40)], 2, "identifier"),
    "row numbers": ("x", [1000 + i * 7 % 40 for i in range(40)], 2, "identifier"),
    "row numbers with holes": ("x", [i * 3 // 2 for i in range(40)], 2, "identifier"),
    "zero-padded codes": ("x", ["02134", "10027", "94110"], 2, "identifier"),
    "named id": ("PatientID", [3, 17, 250], 2, "identifier"),
    "named number": ("case_no", [i * i for i in range(40)], 2, "identifier"),
    "doubtful NA": ("x", ["EU", "NA", "AS"], 3, '--keep-na "x"'),
}


@pytest.mark.parametrize(("name", "cells", "line", "cause"), LOOKALIKES.values(), ids=LOOKALIKES)
def test_a_lookalike_stops_the_command_even_under_a_penalty(tmp_path, name, cells, line, cause):
    message = refusal(*fit_words(tmp_path, with_column(name, cells), "--l2", "1"))
    assert f'line {line}, column "{name}"' in message
    assert cause in message


@pytest.mark.parametrize(
    "levels",
    [
        ["1st", "2nd", "3rd"],
        ["18-25", "26-64", "65+"],
        ["18-65", "<18", ">65"],
        ["Many", "None", "Some"],
        ["Apr", "Jun", "May"],
        ["1-2 years", "3-5 years", "<1 year"],
        ["Q1", "Q2", "Q3"],
    ],
)
def test_ordinary_levels_are_categories(tmp_path, levels):
    fit = run_json(*fit_words(tmp_path, with_column("x", levels), "--l2", "1"))
    assert list(coefficients(fit))[3:] == [f"x={level}" for level in levels[1:]]


def test_the_user_can_overrule_a_lookalike(tmp_path):
    words = fit_words(tmp_path, with_column("id", [10, 9, "9.0", 100]), "--l2", "1")
    assert list(coefficients(run_json(*words, "--features", "id"))) == ["(intercept)", "id"]
    assert list(coefficients(run_json(*words, "--categorical", "id")))[3:] == ["id=10", "id=100"]
    fit = run_json(*words, "--exclude", "id")
    assert list(coefficients(fit)) == list(COEFFICIENTS)


def test_reference_and_positive_choose_the_contrast(tmp_path):
    words = fit_words(tmp_path, CLEAN)
    fit = run_json(*words, "--reference", "SITE=South", "--positive", "no")
    assert (fit["classes"], fit["terms"][0]["class"]) == (["yes", "no"], "no")
    assert coefficients(fit)["site=north"] == pytest.approx(log(4))
    assert coefficients(fit)["dose"] == pytest.approx(-COEFFICIENTS["dose"])
    assert 'did you mean "south"?' in refusal(*words, "--reference", "site=suoth")
    assert 'did you mean "yes"?' in refusal(*words, "--positive", "yess")
    assert "--categorical" in refusal(*words, "--reference", "dose=0.5")


def test_numbered_classes_sort_as_numbers(tmp_path):
    fit = run_json(*fit_words(tmp_path, CLEAN.replace("yes", "+1").replace(",no\n", ",-1\n")))
    assert fit["classes"] == ["-1", "+1"]
    assert coefficients(fit) == pytest.approx(COEFFICIENTS)


def test_na_in_text_is_a_gap_if_a_number_column_uses_it(tmp_path):
    text = CLEAN + "1,NA,no\nNA,north,no\n2,north,NA\n,,no\n"
    fit = run_json(*fit_words(tmp_path, text))
    assert coefficients(fit) == pytest.approx(COEFFICIENTS)
    assert (fit["rows_used"], fit["rows_dropped"]) == (10, 4)
    lines = {"gap in site": [12, 15], "gap in dose": [13, 15], "gap in ill": [14]}
    assert fit["lines_dropped"] == lines


def test_an_option_settles_na(tmp_path):
    text = CLEAN.replace("north", "NA") + "NA,south,no\n"
    kept = run_json(*fit_words(tmp_path, text, "--keep-na", "site"))
    assert coefficients(kept) == pytest.approx(COEFFICIENTS)
    text = CLEAN + "1,NA,no\n-999.0,north,no\n"
    dropped = run_json(*fit_words(tmp_path, text, "--missing", "NA", "--missing", "-999"))
    assert coefficients(dropped) == pytest.approx(COEFFICIENTS)


def test_spellings_merge_under_the_commonest_and_the_output_says_so(tmp_path):
    result = run(*fit_words(tmp_path, CLEAN.replace("south", "South", 2)))
    assert "Reference levels: site=South." in result.out
    assert '"south" merged into "South"' in result.err


def test_accents_merge_however_they_are_stored(tmp_path):
    text = CLEAN.replace("south", "su\u0308d", 2).replace("south", "süd")
    assert coefficients(run_json(*fit_words(tmp_path, text)))["site=süd"] == pytest.approx(log(4))


def test_genotypes_are_not_merged_into_one_level(tmp_path):
    words = fit_words(tmp_path, CLEAN.replace("north", "AA").replace("south", "Aa"))
    assert '--keep-case "site"' in refusal(*words)
    assert coefficients(run_json(*words, "--keep-case", "site"))["site=Aa"] == pytest.approx(log(4))


def test_a_level_seen_only_in_rows_left_out_has_no_term(tmp_path):
    fit = run_json(*fit_words(tmp_path, CLEAN + ",east,no\n"))
    assert coefficients(fit) == pytest.approx(COEFFICIENTS)


def test_an_unlabelled_row_of_totals_is_not_a_class(tmp_path):
    text = with_column("x", [1.5]).replace("yes", "1").replace(",no,", ",0,")
    fit = run_json(*fit_words(tmp_path, text + "16020,,24,60\n", "--features", "dose"))
    assert (fit["classes"], fit["lines_dropped"]["a row of totals"]) == (["0", "1"], [42])


def test_a_rare_reference_level_that_separates_is_named(tmp_path):
    message = refusal(*fit_words(tmp_path, CLEAN + "0.5,east,no\n"))
    assert '"east" (1 row, from line 12) has no row of class "yes"' in message


def test_a_column_name_may_hold_a_comma_or_an_equals_sign(tmp_path):
    words = fit_words(tmp_path, CLEAN.replace("site", '"a=b, c"'), "--features", "dose,a=b, c")
    fit = run_json(*words, "--reference", "a=b, c=south")
    assert coefficients(fit)["a=b, c=north"] == pytest.approx(-log(4))


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        ([1, 2.5], ["--counts", "x"], 'line 3, column "x": a count is a whole number'),
        ([1, -1], ["--weights", "x"], 'line 3, column "x": a weight is a number, 0 or more'),
        ([0], ["--weights", "x"], "no row is left"),
        ([1], ["--weights", "ill"], "both the target and the weights"),
        ([1], ["--features", "x,ill"], "is the target"),
        ([1], ["--exclude", "x,dose,site"], "no column is left"),
        ([""], ["--features", "x"], "has only gaps"),
    ],
)
def test_columns_that_cannot_play_their_part(tmp_path, cells, options, cause):
    assert cause in refusal(*fit_words(tmp_path, with_column("x", cells), *options))


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        ([0.5, 1.5, 2.5], [], "looks continuous"),
        (range(40), [], "looks continuous"),
        (["a"], [], "needs two classes"),
        (["0", "1", "0", "yes"], [], 'line 5, column "x": "yes"'),
        (["a", "b", "c"], ["--positive", "a"], "--positive needs two classes"),
        (["a", "b", "c"], ["--threshold", "0.2"], "need two classes"),
    ],
)
def test_targets_that_cannot_be_fitted(tmp_path, cells, options, cause):
    path = write(tmp_path, with_column("x", cells))
    assert cause in refusal("fit", path, "--target", "x", *options)
