"""Term tests, margins, intervals and diagnostics: every cell of the table in docs/inference.md.

The figures are R's, from data/analyses/make.R.
"""

import csv
import io
import json
import pickle
import re
from statistics import fmean

import pytest
from command_line import PENGUINS, ROOT, refusal, run, run_json, write

import minilogreg as ml

FOLDER = ROOT / "tests" / "data" / "analyses"
VISITS = FOLDER / "visits.csv"
RECORDS = list(csv.DictReader(io.StringIO(VISITS.read_text())))
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
USUAL = "x*g + log(u) + flag"
# A row of the docs' table, the right side or the whole formula, and the other options.
CASES = {
    "plain": ("Plain", USUAL),
    "spline": ("Plain", "ns(x, 3) + g*flag + poly(u, 2)"),
    "no_intercept": ("Plain", "g + x:g + u + flag - 1"),
    "counts": ("Counts", USUAL, "--counts", "n"),
    "trials": ("Trials", f"cbind(k, n - k) ~ {USUAL}"),
    "offset": ("An offset", "x*g + u + flag + offset(log(u) - n/4)"),
    "robust": ("`--robust`", USUAL, "--robust"),
    "weights": ("Sampling weights", USUAL, "--weights", "w"),
    "clusters": ("Clusters or strata", USUAL, "--cluster", "site"),
    "survey": ("Sampling weights", USUAL, "--cluster=site", "--strata=region", "--weights=w"),
    "firth": ("Firth's method", USUAL, "--firth"),
    "ridge": ("A penalty", USUAL, "--l2", "0.05"),
    "lasso": ("A penalty", USUAL, "--l1", "0.01", "--unpenalised", "flag"),
    "aliased": ("Aliased terms", "x + g*h + u + twice"),
    "infinite": ("Infinite terms", "x + ward + flag"),
    "classes": ("More classes", f"grade ~ {USUAL}"),
    "robust_classes": ("More classes", f"grade ~ {USUAL}", "--robust"),
}
FEATURES = ["tests", "margins", "interval", "diagnostics"]
REASONS = {
    "Sampling weights": "sampling weights",
    "Firth's method": "Firth's method",
    "A penalty": "a penalty shrinks",
    "Infinite terms": "infinite terms",
    "More classes": "two classes",
}
pytestmark = pytest.mark.filterwarnings("ignore::minilogreg.AliasWarning")


def close(value):
    """R's weights lag its last step, and its derivatives are numerical: both leave about 1e-7."""
    return pytest.approx(value, rel=1e-6, abs=1e-9)


def fit_words(case):
    _, formula, *options = CASES[case]
    return ["fit", VISITS, "--formula", formula if "~" in formula else f"y ~ {formula}", *options]


def fitted(formula, records=RECORDS, **settings):
    return ml.TableModel(formula=formula, **settings).fit(records)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def documented_cells():
    page = (ROOT / "docs" / "inference.md").read_text(encoding="utf-8")
    table = re.search(r"^\| The fit \| `--tests`.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)[1]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    return {row[0]: dict(zip(FEATURES, row[1:])) for row in rows}


def words_for(case, feature, folder):
    if feature == "interval":
        assert run(*fit_words(case), "--save", folder / "model.json").status == 0
        return ["predict", folder / "model.json", VISITS, "--interval"]
    return [*fit_words(case), f"--{feature}", *[folder / "rows.csv"] * (feature == "diagnostics")]


def test_every_documented_row_has_a_case():
    assert set(documented_cells()) == {case[0] for case in CASES.values()}


@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.parametrize("case", CASES)
def test_each_combination_is_as_in_r_or_is_refused_as_documented(case, feature, tmp_path):
    row = CASES[case][0]
    cell, words = documented_cells()[row][feature], words_for(case, feature, tmp_path)
    if cell.startswith("Refused"):
        message = refusal(*words)
        assert f"--{feature}: " in message
        assert REASONS[row] in message
        assert not (tmp_path / "rows.csv").exists()
    elif row == "A penalty":
        check_effects_alone(case, tmp_path)
    else:
        globals()[f"check_{feature}"](words, EXPECTED[case][feature], tmp_path)


def check_tests(words, want, folder):
    tests = run_json(*words)["tests"]
    for key, values in want.items():
        figures = [close(x) if isinstance(x, float) else x for x in values]
        assert [test[key] for test in tests] == figures


def check_margins(words, want, folder):
    margins = run_json(*words)["margins"]
    for name, figures in want.items():
        for key, values in figures.items():
            assert [margin[key] for margin in margins if margin["name"] == name] == close(values)


def check_interval(words, want, folder):
    scored = rows_of(run(*words).out)
    for row, ends in zip(scored[:5], want):
        assert [float(row["ci_low"]), float(row["ci_high"])] == close(ends)
    assert all(bool(row["ci_low"]) != bool(row["reason"]) for row in scored)


def check_diagnostics(words, want, folder):
    assert run(*words).status == 0
    rows = rows_of((folder / "rows.csv").read_text())
    assert [int(row["line"]) for row in rows] == list(range(2, len(RECORDS) + 2))
    for key, values in want.items():
        assert [float(row[key]) for row in rows[:5]] == close(values)


def mean_probability(model, **cells):
    return fmean(p for _, p in model.predict_proba([{**row, **cells} for row in RECORDS]))


def check_effects_alone(case, folder):
    fit = run_json(*fit_words(case), "--margins", "--save", folder / "model.json")
    model, margins = ml.load(folder / "model.json"), {m["name"]: m for m in fit["margins"]}
    difference = mean_probability(model, g="b") - mean_probability(model, g="a")
    assert margins["g=b"]["effect"] == close(difference)
    assert {(m["std_err"], m["p_value"], m["ci_low"]) for m in margins.values()} == {(None,) * 3}


@pytest.mark.parametrize("design", [{"robust": True}, {"cluster": "site", "strata": "region"}])
def test_the_wald_test_of_one_column_is_that_of_its_coefficient(design):
    summary = fitted("y ~ x + flag", weights="w", **design).summary(tests=True)
    assert [t.p_value for t in summary.tests] == close([t.p_value for t in summary.terms[1:]])


@pytest.mark.parametrize(
    ("formula", "cluster", "untested"),
    [
        ("y ~ x + factor(n)", "region", ["factor(n)"]),  # five coefficients, four clusters
        ("y ~ x + u + twice", "site", ["u", "twice"]),
        ("y ~ x + factor(region) + factor(site)", "n", ["factor(region)", "factor(site)"]),
        ("y ~ x + g*h", "site", []),  # an empty cell takes only a degree of freedom
        ("y ~ x + ward", "site", ["ward"]),
    ],
)
def test_a_wald_test_that_would_mislead_is_left_blank(formula, cluster, untested):
    summary = fitted(formula, cluster=cluster).summary(tests=True)
    assert [test.name for test in summary.tests if test.p_value is None] == untested
    assert ("has no test" in str(summary)) == bool(untested)


def test_effects_that_rest_on_which_column_was_aliased_have_no_figure():
    margins = run_json(*fit_words("aliased"), "--margins")["margins"]
    blank = [m["name"] for m in margins if (m["status"], m["effect"]) == ("not_estimable", None)]
    assert blank == ["g=c", "h=t", "u", "twice"]


@pytest.mark.parametrize("order", ["start + end + n", "start + n + end", "n + end + start"])
@pytest.mark.parametrize("unit", [1, 0.1])
def test_aliasing_is_traced_through_columns_that_nearly_repeat(order, unit):
    starts = [1.7e9 + round(1e6 * float(row["x"])) for row in RECORDS]
    records = [
        {**row, "start": start, "end": start + unit * int(row["n"])}
        for row, start in zip(RECORDS, starts)
    ]
    model = fitted(f"y ~ {order} + u", records, robust=True)
    summary = model.summary(tests=True, margins=True)
    assert [m.name for m in summary.margins if m.effect is not None] == ["u"]
    assert [test.name for test in summary.tests if test.p_value is not None] == ["u"]
    assert (0, 1) not in model.predict_interval(records)
    assert model.predict_interval([{**records[0], "n": 9}]) == [(0, 1)]


def test_a_row_unlike_any_that_an_aliased_model_saw_has_the_widest_interval(tmp_path):
    records = [{**row, "year": "2024"} for row in RECORDS]
    ml.save(fitted("y ~ x + g*h + u + twice + year", records), tmp_path / "model.json")
    changes = [{"twice": 99}, {"year": 2025}, {"u": 1000, "twice": 2001}]
    *unknown, far = ml.load(tmp_path / "model.json").predict_interval(
        [{**records[0], **change} for change in changes]
    )
    assert unknown == [(0, 1)] * 2
    assert far[0] > 0.5


def test_a_comparison_counts_as_a_level_unless_the_model_has_a_slope_too():
    model = fitted("y ~ I(u > 4)*g + x + I(x > 50) + sqrt(n - 1)")
    margins = {margin.name: margin.effect for margin in model.summary(margins=True).margins}
    step = mean_probability(model, u=5) - mean_probability(model, u=3)
    assert (margins["I(u > 4)=TRUE"], margins["x"], margins["n"]) == (close(step), None, None)


def test_a_far_origin_and_small_units_change_no_figure():
    moved = [{**row, "x": 1e12 + round(10 * float(row["x"]))} for row in RECORDS]
    near, far = fitted("y ~ x + g"), fitted("y ~ x + g", moved)
    first, second = (model.summary(margins=True).margins[0] for model in (near, far))
    assert [10 * second.effect, 10 * second.std_err] == close([first.effect, first.std_err])
    assert far.predict_interval(moved)[0] == close(near.predict_interval(RECORDS)[0])
    assert far.diagnostics()[0] == close(near.diagnostics()[0])


def test_repeated_rows_keep_their_own_lines_and_figures():
    rows = fitted("y ~ g").diagnostics()
    for row, record in zip(rows, RECORDS):
        alike = [int(other["y"]) for other in RECORDS if other["g"] == record["g"]]
        assert [row["fitted"], row["leverage"]] == close([fmean(alike), 1 / len(alike)])
    assert len(rows) == len(RECORDS)


def test_rows_that_are_counted_inside_the_fit_give_what_counts_give():
    formula = "y ~ g*h + flag"
    repeated = fitted(formula, RECORDS * 20)
    counted = fitted(formula, [{**row, "times": 20} for row in RECORDS], counts="times")
    assert repeated.training_set().design().X.distinct_rows()[1]
    ours, want = (m.summary(tests=True, margins=True) for m in (repeated, counted))
    assert [t.statistic for t in ours.tests] == close([t.statistic for t in want.tests])
    assert [m.std_err or 0 for m in ours.margins] == close([m.std_err or 0 for m in want.margins])
    assert repeated.predict_interval(RECORDS * 20)[-1] == close(
        counted.predict_interval(RECORDS)[-1]
    )
    assert 20 * repeated.diagnostics()[-1]["leverage"] == close(
        counted.diagnostics()[-1]["leverage"]
    )


def test_a_line_that_alone_fixes_a_coefficient_has_no_cooks_distance():
    records = [{"g": g, "k": k, "n": 10} for g, k in zip("aab", (2, 5, 7))]
    rows = fitted("cbind(k, n - k) ~ g", records).diagnostics()
    assert [row["leverage"] for row in rows] == close([0.5, 0.5, 1])
    assert [row["cooks_distance"] is None for row in rows] == [False, False, True]


@pytest.mark.parametrize(
    "formula", ["y ~ 1", "y ~ x - 1", "y ~ x + offset(u/9) - 1", "grade ~ g - 1"]
)
@pytest.mark.parametrize("times", [1, 20])
def test_the_one_term_of_a_model_is_tested_as_the_whole_model_is(formula, times):
    model = fitted(formula, RECORDS * times)
    summary = model.summary(tests=True, margins=True)
    whole = [summary.lr_statistic] * (formula != "y ~ 1")
    assert [test.statistic for test in summary.tests] == close(whole)
    assert "| Term |" in ml.format_summary(model, summary)
    assert "</html>" in ml.fit_report(model)


def test_a_pickle_keeps_the_intervals_and_the_level_sets_their_width(tmp_path):
    model = fitted(f"y ~ {USUAL}")
    low, high = pickle.loads(pickle.dumps(model)).predict_interval(RECORDS[:1], level=0.5)[0]
    wide = [ml.logit(end) for end in EXPECTED["plain"]["interval"][0]]
    assert ml.logit(high) - ml.logit(low) == close((wide[1] - wide[0]) * 0.67448975 / 1.95996398)
    ml.save(model, tmp_path / "model.json")
    row = rows_of(run("predict", tmp_path / "model.json", VISITS, "--interval", "--level=.5").out)[
        0
    ]
    assert (float(row["ci_low"]), float(row["ci_high"])) == (low, high)
    for level in (0, 1, 95):
        with pytest.raises(ml.InputError, match="level"):
            model.predict_interval(RECORDS[:1], level)


def test_a_model_past_the_limit_is_saved_without_intervals(tmp_path):
    records = [{"g": f"level {i}", "k": 1 + i % 3, "n": 5} for i in range(201)]
    ml.save(fitted("cbind(k, n - k) ~ factor(g)", records), tmp_path / "model.json")
    with pytest.raises(ml.InputError, match="at most 200 coefficients"):
        ml.load(tmp_path / "model.json").predict_interval(records)
    assert fitted("cbind(k, n - k) ~ factor(g)", records[1:]).predict_interval(records[1:])


@pytest.mark.parametrize(
    "damage",
    [{"roots": [[1.0]]}, {"roots": [[1.0], [], []]}, {"df": 0}, {"centres": []}, {"rules": [{}]}],
)
def test_damaged_errors_are_refused(damage, tmp_path):
    ml.save(fitted("y ~ x + u"), tmp_path / "model.json")
    document = json.loads((tmp_path / "model.json").read_text())
    document["table"]["errors"].update(damage)
    with pytest.raises(ml.InputError, match="damaged"):
        ml.load(write(tmp_path, json.dumps(document), "model.json"))


@pytest.mark.parametrize(
    ("case", "size", "events"),
    [
        ("plain", lambda row: 1, lambda row: int(row["y"])),
        ("survey", lambda row: 1, lambda row: int(row["y"])),
        ("counts", lambda row: int(row["n"]), lambda row: int(row["n"]) * int(row["y"])),
        ("trials", lambda row: int(row["n"]), lambda row: int(row["k"])),
        ("classes", lambda row: 1, lambda row: row["grade"] == "r"),
    ],
)
def test_csv_has_every_digit_and_the_rows_and_events_of_each_level(case, size, events):
    words = [*fit_words(case), "--tests", "--margins"]
    rows, fit = rows_of(run(*words, "--format", "csv").out), run_json(*words)
    terms = {row["name"]: row for row in rows if row["table"] == "terms"}
    for name, column, cell in [("flag", "flag", "1"), *((f"g={x}", "g", x) for x in "abc")]:
        own = [row for row in RECORDS if row[column] == cell]
        want = [str(sum(map(count, own))) for count in (size, events)]
        assert [terms[name]["rows"], terms[name]["events"]] == want
    assert (terms["g=a"]["status"], terms["x"]["rows"]) == ("reference", "")
    for table, key in (("terms", "coef"), ("tests", "statistic"), ("margins", "effect")):
        shown = [float(row[key]) for row in rows if row["table"] == table and row[key]]
        assert shown == [row[key] for row in fit[table]]


@pytest.mark.parametrize("case", CASES)
def test_markdown_and_the_report_hold_what_the_fit_supports(case, tmp_path):
    page = tmp_path / "report.html"
    result = run(*fit_words(case), "--format", "markdown", "--report", page, "--folds", 2)
    lines = [line for line in result.out.splitlines() if line.startswith("|")]
    assert len(lines) > 6
    assert len({line.count("|") for line in lines}) == 1
    sections = dict(part.split("</h2>") for part in page.read_text("utf-8").split("<h2>")[1:])
    titles = ["Tests of whole terms", "Effects on the probability", "The most influential lines"]
    for feature, title in zip(["tests", "margins", "diagnostics"], titles):
        refused = documented_cells()[CASES[case][0]][feature].startswith("Refused")
        assert ("Left out" in sections[title], "<table>" in sections[title]) == (
            refused,
            not refused,
        )


def test_the_report_lists_the_lines_by_cooks_distance():
    model = fitted(f"y ~ {USUAL}", ml.read_csv(VISITS))
    ranked = sorted(model.diagnostics(), key=lambda row: -row["cooks_distance"])
    section = ml.fit_report(model).split("influential lines</h2>")[1].split("<h2>")[0]
    assert re.findall(r"<th>(\d+)</th>", section) == [str(row["line"]) for row in ranked[:10]]


def test_users_text_stays_text():
    names = {"a": "a|b\n<i>", "b": "*b* [x](y)", "c": "_c_ `d`"}
    model = fitted("y ~ `=g`", [{"y": row["y"], "=g": names[row["g"]]} for row in RECORDS])
    summary = model.summary(tests=True, margins=True)
    unescaped = re.sub(r"\\.", "", ml.format_summary(model, summary).replace("**", ""))
    assert not set("<>[]`*_") & set(unescaped)
    assert {line.count("|") for line in unescaped.splitlines()} == {0, 5, 6, 9}
    cells = [row["name"] for row in rows_of(ml.format_summary(model, summary, "csv"))]
    assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize(
    "options", [["--format=csv", "--json"], ["--format=csv", "--cv"], ["--diagnostics=-"]]
)
def test_options_that_cannot_go_together(options):
    assert options[0].partition("=")[0] in refusal(*fit_words("plain"), *options, status=2)


def test_diagnostics_name_the_files_lines_and_never_replace_it(tmp_path):
    data = write(tmp_path, PENGUINS.read_text())
    words = ["fit", data, "--formula", "sex ~ body_mass_g", "--diagnostics"]
    assert "one of the inputs" in refusal(*words, data)
    run(*words, tmp_path / "rows.csv")
    lines = [row["line"] for row in rows_of((tmp_path / "rows.csv").read_text())]
    assert (lines[:4], len(lines)) == (["2", "3", "4", "6"], 333)
