"""How a column is read: as numbers, as levels, as gaps, or not at all."""

from datetime import date, timedelta
from math import log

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

from minilogreg import InputError, LogisticRegression, TableModel


def fit_words(folder, text, *options):
    return ["fit", write(folder, text), "--target", "ill", *options]


def with_column(name, cells):
    """Forty rows, with a column whose cells repeat as needed."""
    rows = ([*row, cells[i % len(cells)]] for i, row in enumerate(ROWS * 4))
    return as_csv([[*HEADER, name], *rows])


LOOKALIKES = {
    "stray unit": ("x", ["10", "11", "12 kg", "9"], 4, "has a unit"),
    "stray suffix": ("x", ["10", "11", "12kg", "9"], 4, "has a unit"),
    "mixed units": ("x", ["10 kg", "11 kg", "12 lb"], 4, 'others are in "kg"'),
    "mixed currencies": ("x", ["$10", "$11", "€12"], 4, 'others are in "$"'),
    "mega and milli": ("x", ["10 mW", "11 mW", "12 MW"], 4, "has a unit"),
    "bare among per cents": ("x", ["10%", "12.5 %", "0.07"], 4, "lacks the unit"),
    "detection limit": ("x", ["0.3", "<0.1", "<0.1"], 3, "not a number"),
    "word": ("x", ["1", "2", "unknown", "unknown", "unknown"], 4, "--missing unknown"),
    "None": ("x", ["1", "2", "None"], 4, "not a number"),
    "infinity": ("x", ["1", "2", "inf"], 4, "not a number"),
    "largest float": ("x", ["1", "2", "1.797e308"], 4, "number"),
    "underscore": ("x", ["1", "2", "1_0"], 4, "not a number"),
    "error among numbers": ("x", ["1", "#DIV/0!", "3"], 3, "not a number"),
    "error among levels": ("x", ["a", "#REF!", "b"], 3, "gap or a level"),
    "days with no year": ("x", ["11-Jan", "22-Jan"], 2, "date"),
    "seasons": ("x", ["2010-11", "2011-12"], 2, "season"),
    "durations": ("x", [f"{i}:30:05" for i in range(40)], 2, "time"),
    "blood pressures": ("x", [f"{100 + i}/80" for i in range(40)], 2, "different values"),
    "text that repeats a little": ("x", [f"P{i}" for i in range(24)], 2, "different values"),
    "row numbers": ("x", [1 + i * 7 % 40 for i in range(40)], 2, "identifier"),
    "row numbers with holes": ("x", [i * 3 // 2 for i in range(40)], 2, "identifier"),
    "zero-padded codes": ("x", ["02134", "10027", "94110"], 2, "identifier"),
    "an id that repeats": ("ClinicID", [3, 17, 250], 2, "identifier"),
    "a German error among levels": ("x", ["a", "#WERT!", "b"], 3, "gap or a level"),
    "numbers as a spreadsheet's text": ("x", [f"'{70 + i}" for i in range(40)], 2, "different"),
    "a score for ids": ("id_score", range(100, 135), 2, "identifier"),
    "doubtful NA": ("x", ["EU", "NA", "AS"], 3, "--keep-na x"),
}


@pytest.mark.parametrize(("name", "cells", "line", "cause"), LOOKALIKES.values(), ids=LOOKALIKES)
def test_a_column_in_doubt_stops_with_a_command_that_works(tmp_path, name, cells, line, cause):
    message = refusal(*fit_words(tmp_path, with_column(name, cells), "--l2", "1"))
    assert f'line {line}, column "{name}"' in message
    assert cause in message
    assert run_json(*pasted(message))["l2"] == 1


DATES = ["2024-01-11", "11/01/2024", "1/11/24", "11 Jan 2024", "2024-11", "2024-01-11T10:00:00Z"]
ID_NAMES = ["case_no", "row.names", "PassengerId", "id", "EmployeeNumber", "CUSTOMERID"]
ID_NAMES += ["SK_ID_CURR", "id_cliente"]
NO_FEATURES = {
    **{day: ("x", [day, day.replace("11", "12")], "a date") for day in DATES},
    "packed dates": ("x", ["20240101", "20240215", "20240331"], "a date"),
    "names": ("x", [f"P{i}" for i in range(39)] + [""], "39 different values"),
    **{name: (name, [i * i for i in range(40)], "an identifier") for name in ID_NAMES},
}


@pytest.mark.parametrize(("name", "cells", "why"), NO_FEATURES.values(), ids=NO_FEATURES)
def test_what_cannot_be_a_feature_is_left_out_until_it_is_asked_for(tmp_path, name, cells, why):
    words = fit_words(tmp_path, with_column(name, cells))
    fit = run_json(*words)
    assert (coefficients(fit), fit["rows_used"]) == (pytest.approx(COEFFICIENTS), 40)
    reason, way_back = fit["left_out"][name].removesuffix(" uses it").split("; ")
    assert why in reason
    assert f'Left out: "{name}", {reason}; {way_back} uses it.' in run(*words).out
    again = run_json(*words, *way_back.split(), "--l2", "1", "--date-order", "dmy")
    assert again["terms"][3]["name"].startswith(name)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("age", range(20, 60)),
        ("year", range(1980, 2020)),
        ("amount_paid", range(100, 4100, 100)),
        ("platelet_number", range(150_000, 550_000, 10_000)),
        ("Number", [2, 3, 5]),
        ("index", range(100, 300, 5)),
        ("employee_number", range(10, 330, 10)),
    ],
)
def test_whole_numbers_that_may_be_quantities_are_used(tmp_path, name, cells):
    assert name in coefficients(run_json(*fit_words(tmp_path, with_column(name, cells))))


DOSES = {  # 0.5 and 1000.5, or their negatives
    "dollars": ("$0.50", "$1,000.50", "$", 1),
    "euros": ("0,50 €", "€1.000,50", "€", 1),
    "per cent": ("0.5%", "1000.5 %", "%", 1),
    "a word": ("0,5 month", "1000,5 Months", "month", 1),
    "a suffix": ("0.5kg", "1000.5kg", "kg", 1),
    "brackets": ("-0.5", "(1,000.5)", None, -1),
    "brackets and pounds": ("(£0.50)", "-£1000.50", "£", -1),
}


@pytest.mark.parametrize(("low", "high", "unit", "sign"), DOSES.values(), ids=DOSES)
def test_numbers_as_people_write_them(tmp_path, low, high, unit, sign):
    rows = [[low if dose == "0.5" else high, *rest] for dose, *rest in ROWS]
    fit = run_json(*fit_words(tmp_path, as_csv([HEADER, *rows])))
    assert coefficients(fit) == pytest.approx({**COEFFICIENTS, "dose": sign * COEFFICIENTS["dose"]})
    assert fit["units"].get("dose") == unit


def test_brackets_are_read_however_late_they_come(tmp_path):
    rows = [[i / 8, i % 3 > 0] for i in range(1200)]
    fits = [
        run_json(*fit_words(tmp_path, as_csv([["x", "ill"], *rows, [last, True]])))
        for last in ("(7.5)", "-7.5")
    ]
    assert coefficients(fits[0]) == coefficients(fits[1])


def test_true_and_false_among_numbers_are_1_and_0(tmp_path):
    text = CLEAN.replace("north", "False", 2).replace("north", "0").replace("south", "TRUE", 1)
    fit = run_json(*fit_words(tmp_path, text.replace("south", "1")))
    assert coefficients(fit)["site"] == pytest.approx(log(4))


def test_every_faulty_column_is_in_one_message(tmp_path):
    extra = [["1 kg", "1:30", "EU"], ["2 lb", "2:45", "NA"], ["3 kg", "3:10", "AS"]]
    rows = [[*row, *extra[i % 3]] for i, row in enumerate(ROWS * 4)]
    words = fit_words(tmp_path, as_csv([[*HEADER, "it's, l2", 'size (")', "firth"], *rows]))
    message = refusal(*words, "--l2", "0.5", "--missing", "-1")
    for name in ('"it\'s, l2"', '"size (\\")"', '"firth"'):
        assert f", column {name}: " in message
    assert "--firth" not in message
    assert run_json(*pasted(message))["rows_used"] == 27


def test_a_bound_is_never_offered_as_a_gap(tmp_path):
    message = refusal(*fit_words(tmp_path, with_column("age", [*range(60, 90), "90+"])))
    assert '"90+"' in message and "--missing" not in message


def test_very_many_small_levels_are_named_before_any_fit(tmp_path):
    rows = [[*row, f"name {i % 120}"] for i, row in enumerate(ROWS * 40)]
    message = refusal(*fit_words(tmp_path, as_csv([[*HEADER, "surname"], *rows])))
    assert "120 different values in 400 cells" in message
    assert coefficients(run_json(*pasted(message))) == pytest.approx(COEFFICIENTS)


def test_the_command_takes_a_faulty_column_out_of_the_features(tmp_path):
    words = fit_words(tmp_path, with_column("x", [f"P{i}" for i in range(40)]))
    message = refusal(*words, "--features", "dose,x,site")
    assert "--exclude" not in message
    assert coefficients(run_json(*pasted(message))) == pytest.approx(COEFFICIENTS)


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_each_remedy_for_separation_works(tmp_path, classes):
    rows = [[i // 6, f"l2 {label}", label] for i, label in enumerate(classes * 12)]
    words = fit_words(tmp_path, as_csv([["dose", "firth", "ill"], *rows]))
    message = refusal(*words)
    assert ("--firth" in message, '"firth=l2 b"' in message) == (classes == "ab", True)
    assert "leave it out with --exclude firth" in message
    assert run(*pasted(message)).status == run(*words, "--exclude", "firth").status == 0


@pytest.mark.parametrize(
    "levels",
    [
        ["1st", "2nd", "3rd"],
        ["18-25", "26-64", "65+"],
        ["<18", "18-65", ">65"],
        ["<20", "20-24", "120+"],
        ["0", "1", "2", "3+"],
        ["2G", "3G", "4G"],
        ["(0,5)", "(5,10)", "(10,20)"],
        ["apple", "Banana", "cherry"],
        ["RR", "Rr", "rr"],
        ["CO", "Co", "Fe"],
        ["Many", "None", "Some"],
        ["Apr", "Jun", "May"],
        ["<1 year", "1-2 years", "3 years", "10+ years"],
        ["Q1", "Q2", "Q3"],
        ["2020Q1", "2020Q2", "2020Q3"],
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
    assert "site=South " in result.out
    assert '"south" merged into "South"' in result.err


def test_accents_merge_however_they_are_stored(tmp_path):
    text = CLEAN.replace("south", "su\u0308d", 2).replace("south", "süd")
    assert coefficients(run_json(*fit_words(tmp_path, text)))["site=süd"] == pytest.approx(log(4))


def test_spellings_are_not_merged_into_one_level(tmp_path):
    message = refusal(*fit_words(tmp_path, CLEAN.replace("north", "A").replace("south", "a")))
    assert coefficients(run_json(*pasted(message)))["site=a"] == pytest.approx(log(4))


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["Y", "y", "N", "Y"], ["N", "Y"]),
        (["Yes", "yes", "No", "NO", "No", "Yes"], ["No", "Yes"]),
        (["1", "1.0", "2", "1"], ["1", "2"]),
        (["250.1", "250.10", "401.9"], ["250.1", "250.10", "401.9"]),
        (["250", "250.0", "250.1"], ["250", "250.0", "250.1"]),
        (["007", "7", "8"], ["007", "7", "8"]),
        (["AA", "aa", "Other", "other", "Other"], ["AA", "aa", "Other"]),
        (["a", "b", "?", "#N/A", "#NULL!"], ["a", "b"]),
    ],
)
def test_which_spellings_are_one_level(tmp_path, cells, levels):
    fit = run_json(*fit_words(tmp_path, with_column("x", cells), "--l2", "1", "--categorical", "x"))
    names = [name[2:] for name in coefficients(fit) if name.startswith("x=")]
    assert [fit["reference_levels"]["x"], *names] == levels


def test_a_question_mark_is_a_level_if_the_user_says_so(tmp_path):
    fit = run_json(*fit_words(tmp_path, CLEAN.replace("north", "?"), "--keep-na", "site"))
    assert coefficients(fit) == pytest.approx(COEFFICIENTS)


def test_a_capital_does_not_flip_the_outcome(tmp_path):
    fit = run_json(*fit_words(tmp_path, CLEAN.replace("yes", "Yes")))
    assert coefficients(fit) == pytest.approx(COEFFICIENTS)


def test_a_row_is_the_header_again_only_if_every_cell_is(tmp_path):
    text = "a,b,c\na,b,1\nz,b,2\na,y,2\nz,y,1\nA,B,C\na,b,3\nz,y,3\n"
    fit = run_json("fit", write(tmp_path, text), "--target", "a")
    assert fit["lines_dropped"] == {"the header again": [6]}
    numbered = write(tmp_path, "0,1\n0,1\n1,1\n0,0\n1,0\n")
    assert run_json("fit", numbered, "--target", "0")["rows_used"] == 4


def test_an_intercept_alone(tmp_path):
    words = fit_words(tmp_path, CLEAN, "--exclude", "dose,site", "--save", tmp_path / "m.json")
    fit = run_json(*words, "--report", tmp_path / "report.html")
    assert coefficients(fit) == pytest.approx({"(intercept)": log(6 / 4)})
    assert run("predict", tmp_path / "m.json", words[1]).out.count(",yes,0.") == 10


@pytest.mark.parametrize(
    ("rows", "refused"),
    [
        ("1,1,10 1,3,10 2,1,10 2,6,10 3,3,10 3,6,10 4,6,10 4,1,10", True),
        ("1,0,5 2,1,6 3,2,5 4,3,4", True),  # a run, and a row for each dose
        ("1,0,9 1,0,8 1,1,7 1,2,9 2,0,9 2,1,6 2,2,8", True),  # litters
        ("1,1,9 1,2,8 1,3,7 2,1,4 2,2,6 2,3,12 3,2,5 3,3,9", False),
        ("1,10,90 1,20,80 1,50,70 2,10,60 2,20,60 2,50,120", False),
        ("1,1,9 1,3,2 1,6,7 2,1,4 2,3,6 3,6,9", False),  # 3 of 2
    ],
)
def test_successes_are_told_from_a_frequency_table(tmp_path, rows, refused):
    text = "dose,ill,n\n" + rows.replace(" ", "\n")
    words = fit_words(tmp_path, text, "--counts", "n", "--l2", "1")
    result = run(*words)
    assert (result.status, "--trials n" in result.err) == (refused, refused)
    assert run(*words, "--categorical", "ill").status == 0


def test_a_level_seen_only_in_rows_left_out_has_no_term(tmp_path):
    fit = run_json(*fit_words(tmp_path, CLEAN + ",east,no\n"))
    assert coefficients(fit) == pytest.approx(COEFFICIENTS)


def test_an_unlabelled_row_of_totals_is_not_a_class(tmp_path):
    text = with_column("x", [1.5]).replace("yes", "1").replace(",no,", ",0,")
    fit = run_json(*fit_words(tmp_path, text + "16020,,24,60\n", "--features", "dose"))
    assert (fit["classes"], fit["lines_dropped"]["a row of totals"]) == (["0", "1"], [42])


def test_a_rare_reference_level_that_separates_is_named(tmp_path):
    message = run(*fit_words(tmp_path, CLEAN + "0.5,east,no\n")).out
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
        ([""], ["--features", "x"], "has only gaps"),
    ],
)
def test_columns_that_cannot_play_their_part(tmp_path, cells, options, cause):
    assert cause in refusal(*fit_words(tmp_path, with_column("x", cells), *options))


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        ([0.5, 1.5, 2.5], [], "look continuous"),
        (range(40), [], "look continuous"),
        ([0.3, 0.7], [], "probabilities, not classes; fit them with --trials 1"),
        ([0, 0.5, 1], [], "--categorical x"),
        (["a"], [], "needs two classes"),
        (["0", "1", "0", "yes"], [], 'line 5, column "x": "yes"'),
        (["a", "b", "c"], ["--positive", "a"], "--positive a needs two classes"),
        (["a", "b", "c"], ["--threshold", "0.2"], "need two classes"),
    ],
)
def test_targets_that_cannot_be_fitted(tmp_path, cells, options, cause):
    path = write(tmp_path, with_column("x", cells))
    assert cause in refusal("fit", path, "--target", "x", *options)


def two_cells(low, high):
    """Return records whose odds are 1/2 at `low` and 3 at `high`."""
    return [{"x": low if dose == "0.5" else high, "ill": ill} for dose, _, ill in ROWS[:7]]


@pytest.mark.parametrize(
    ("low", "high", "step"),
    [
        ("($1,200.50)", "($200.50)", 1000),
        ("(7)", "(5)", 2),
        ("$900", "$7,025", 6125),
        ("\u20135", "3", 8),
        ("SEK 900", "SEK 1200", 300),
        ("zł 900", "zł 1200", 300),
        ("900 sq ft", "1200 sq ft", 300),
        ("4.125%", "4.375%", 0.25),
        (timedelta(hours=12), timedelta(days=3), 2.5),
        (20240131, 20240201, 1),
        (date(2024, 1, 31), "2 Feb 2024 12:00:00", 2.5),
        (date(2024, 1, 31), "Fri, 02 Feb 2024 13:00:00 +0100", 2.5),
        (date(2024, 1, 31), "Fri Feb  2 12:00:00 2024", 2.5),
        (date(2024, 1, 31), "Fri Feb 02 13:00:00 +0100 2024", 2.5),
        (date(2024, 1, 31), "20240202T120000Z", 2.5),
    ],
)
def test_two_values_lie_as_far_apart_as_they_say(low, high, step):
    model = TableModel("ill", ["x"]).fit(two_cells(low, high))
    assert model.summary().terms[1].coef == pytest.approx(log(6) / step)


def test_a_point_in_a_sum_of_money_is_not_taken_for_a_programmer_s(tmp_path):
    text = as_csv([["x", "ill"], *(row.values() for row in two_cells("€900", "€2.500"))])
    message = refusal(*fit_words(tmp_path, text))
    assert "could be 2.5 or 2500" in message
    assert coefficients(run_json(*pasted(message)))["x"] == pytest.approx(log(6) / 1600)


def test_a_missing_code_is_a_gap_among_levels_when_it_is_a_float():
    rows = [*two_cells(1.0, 2.0), {"x": -999.0, "ill": "no"}]
    assert TableModel("ill", categorical="x", missing="-999").fit(rows).rows_.used == 7


def test_probabilities_are_fitted_by_the_command_that_their_refusal_gives(tmp_path):
    message = refusal(*fit_words(tmp_path, "x,ill\n0,0.2\n0,0.3\n1,0.4\n1,0.6\n"))
    words = [*pasted(message), "--save", tmp_path / "m.json"]
    assert coefficients(run_json(*words)) == pytest.approx({"(intercept)": -log(3), "x": log(3)})
    assert run("evaluate", tmp_path / "m.json", tmp_path / "data.csv").status == 0


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,ill\n" + "1,,yes\n,2,no\n2,,no\n,1,yes\n", "--l2 1"),
        ("a,ill\n" + "1,yes\n2,yes\n,no\n", "--l2 1"),
        ("n,ill\n" + "1.5,yes\n2,no\n", "--counts n"),
        ("ill\n" + "a\nb\nc\n", "--positive b"),
        ("a,b,ill\n" + "1/2/2024,1/31/2024,yes\n3/4/2024,2/3/2024,no\n", "--include a,b --l2 1"),
    ],
    ids=["no row left", "one class left", "fractional counts", "three classes", "date order"],
)
def test_a_stop_ends_with_a_command_that_works(tmp_path, text, options):
    assert run(*pasted(refusal(*fit_words(tmp_path, text, *options.split())))).status == 0


def test_levels_are_not_the_way_on_for_a_column_under_a_function(tmp_path):
    path = write(tmp_path, with_column("x", ["10", "11", "12 kg"]))
    assert "To go on" not in refusal("fit", path, "--formula", "ill ~ log(x)")


@pytest.mark.filterwarnings("ignore:Determining the column names")
def test_a_lazy_frame_is_refused_plainly():
    lazy = pytest.importorskip("polars").DataFrame({"x": [1, 2], "ill": [0, 1]}).lazy()
    for fit in (TableModel("ill").fit, lambda X: LogisticRegression().fit(X, [0, 1])):
        with pytest.raises(InputError, match=r"records|rows"):
            fit(lazy)


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_a_note_on_new_rows_names_the_option_and_not_the_setting(tmp_path, command):
    path = write(tmp_path, "1,2,ill\n" + "0,0,no\n0,0,yes\n1,0,no\n1,1,yes\n0,1,ill\n")
    run("fit", path, "--target", "ill", "--l2", "1", "--save", tmp_path / "m.json")
    result = run(command, tmp_path / "m.json", path)
    assert "--no-header" in result.out + result.err
