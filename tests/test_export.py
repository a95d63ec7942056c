"""The exported scorer against the model that it came from, on each host that is installed."""

import ast
import csv
import functools
import math
import sys
import types
from contextlib import suppress
from datetime import date

import numpy as np
import pytest
from command_line import PENGUINS
from hypothesis import given, settings
from hypothesis import strategies as st
from scorer_cases import CASES as PLAIN_CASES
from scorer_cases import answers_of, restored

from minilogreg import InputError, LogisticRegression, TableModel, export_scorer, read_csv
from minilogreg.tables.columns import CategoryColumn, NumberColumn
from tools.hosts import SCORER_HOSTS, find_host, score_on

with PENGUINS.open(newline="") as penguins_file:
    BIRDS = list(csv.DictReader(penguins_file))


def penguins_as_text():
    return TableModel("sex", positive="female", threshold=0.3).fit(BIRDS), BIRDS[::4]


def penguins_filled_and_respelled():
    rows = [{**row, "island": f" {row['island'].upper()}"} for row in BIRDS[3::4]]
    changes = [{"island": "Atlantis"}, {"island": None}, {"body_mass_g": math.nan}]
    changes += [{"body_mass_g": cell} for cell in ["heavy", "e5", "1_0", "inf", ".", " NA", 4e3]]
    lacking = [{k: v for k, v in BIRDS[0].items() if k != name} for name in BIRDS[0]]
    model = TableModel("species", l2=0.01, fill=True).fit(BIRDS)
    return model, rows + [{**BIRDS[0], **change} for change in changes] + lacking


def every_kind_of_column():
    codes = ["9007199254740992", "9007199254740993", "1", "2.5"]
    columns = [
        CategoryColumn("code", codes),
        CategoryColumn("old", [*codes, "RR", "a"], match="folded"),
        CategoryColumn(
            "kind", ["RR", "Rr", "250.1", "1", "straße", "x"], None, False, "pooled", pool="x"
        ),
        CategoryColumn("read", [True, 2, " a", "g"], "g", False, "zero", "pandas"),
        NumberColumn("comma", fill=1.0, decimal=","),
        NumberColumn("rate", unit="%"),
        NumberColumn("cost", unit="$", decimal="."),
        NumberColumn("span", unit="months"),
        CategoryColumn("gene", ["aa", "Aa", "AA", "7"], match="trimmed", fill="Aa"),
        CategoryColumn("size", [1, 2.5, "1x", ""], unseen="zero", match="exact", fill=2.5),
        CategoryColumn("flag", [False, True], match="exact"),
        CategoryColumn("tag", ["p", "q"], optional=True, unseen="zero", match="exact"),
        NumberColumn("size2", fill=3.0),
        NumberColumn("count", optional=True),
    ]
    cells = {
        "code": [*codes, 1, 1.0, "1.0", 2.5, " 9007199254740993", "9007199254740994", "-999"],
        "old": ["rr", "A.", "2.50", "01", "True", "9007199254740993", "?"],
        "kind": ["rr", "Rr ", "250.10", 250.1, "1.00", True, "STRASSE", "straße", "NA", None],
        "read": ["True", "TRUE", "1", 1, "2.0", " a", "a", " ", "", "NA", "na", "-999", "é"],
        "comma": ["1,5", "1.5", "1.000", "0.100", "1.000,5", "-999,0", "na.", 1.5, "true", "1,2,3"],
        "rate": ["7%", "7.5 %", "0.07", 0.07, "0", "(7%)", "-7%", "7$", "%7", "True", "--7%"],
        "cost": ["$1,200.50", "($3)", "-$3", "3", "$", "€3", "$1,20", "3 $"],
        "span": ["36 months", "36", "months 36", "36 years"],
        "gene": ["Aa ", "AA", 7, "aA", None, " ", "-999", "none"],
        "size": [1, 1.0, "1", "2.50", "1x", "1X", "", " ", None, 3, math.nan],
        "flag": [True, 0, "True", "false", "maybe", None],
        "tag": ["q", "Q", None, 5],
        "size2": [0.1 + 0.2, "1e-3", "-.5", "+2.", True, -999, "-999.0", "none", "n/a", 10**30],
        "count": [2, "", None, "many"],
    }
    base = {"code": "1", "gene": "aa", "size": 1, "flag": True, "size2": 1.0}
    base.update(old="a", kind="RR", read=2, comma=1, rate=1, cost=1, span=1)
    rows = [{**base, name: cell} for name in cells for cell in cells[name]]
    return restored(columns, 3, ["-999", "none"]), rows


def loans_with_their_dates():
    rows = list(read_csv(PENGUINS.parent / "loans.csv"))
    days = ["2024-02-29", "2023-02-29", "1969-12-31", "2024-13-01", "", 5]
    model = TableModel("defaulted", include="issued").fit(rows)
    return model, rows[:20] + [{**rows[0], "issued": day} for day in days]


def a_column_far_from_zero():
    X = [[1e12 + 37.25 * i, i % 3] for i in range(12)]
    model = LogisticRegression().fit(X, [0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0, 1])
    return model, [*X, [1e12], [1, 2, 3], [math.nan, 1], [None, 1]]


def extreme_scores(n_classes):
    coef = [[1e9], [-1e9], [0.5]][: 1 if n_classes == 2 else 3]
    model = LogisticRegression().restore(range(n_classes), coef, [0.0] * len(coef), [0.0])
    return model, [
        [sign * x] for x in (0, 4e-8, 7.2e-7, 1e-3, 1e200, 1.5e299, 1e300) for sign in (1, -1)
    ]


def a_bag_of_words():
    rows = [{"a": 1, ("a", "b"): 2}, {"é": 1, 7: 1}, {"a": 2}, {7: 3, "é": 1}]
    model = LogisticRegression(l2=0.1).fit(rows, [(1, "x"), (2, "y"), (2, "y"), (1, "x")])
    return model, [*rows, {}, {"new": 5, "a": 1}]


CASES = [penguins_as_text, penguins_filled_and_respelled]
CASES += [every_kind_of_column, a_column_far_from_zero, a_bag_of_words, loans_with_their_dates]
CASES = {case.__name__: case for case in CASES}
CASES.update({f"extreme_scores_{k}": functools.partial(extreme_scores, k) for k in (2, 3)})
CASES.update((name, case) for name, case in PLAIN_CASES.items() if "extreme" not in name)


@functools.cache
def case_with_answers(name):
    model, rows = CASES[name]()
    return export_scorer(model), rows, answers_of(model, rows)


@pytest.fixture(scope="module", params=["this Python", *SCORER_HOSTS])
def host(request):
    command = find_host(request.param) if request.param in SCORER_HOSTS else [sys.executable]
    return command or pytest.skip(f"{request.param} is absent; python3 tools/hosts.py installs it")


@pytest.mark.parametrize("name", CASES)
def test_the_scorer_agrees_with_the_model_and_refuses_what_it_does(host, name, tmp_path):
    scorer, rows, answers = case_with_answers(name)
    scores = score_on(host, scorer, ascii(rows), tmp_path)
    assert len(scores) == len(rows) and any(answers)
    for row, score, answer in zip(rows, scores, answers):
        assert score == (answer and (answer[0], pytest.approx(answer[1], rel=0, abs=1e-12))), row


def test_bytes_are_read_as_utf_8_as_python_2_needs(host, tmp_path):
    scorer, rows, answers = case_with_answers("awkward_text")
    encoded = [{key.encode(): str(cell).encode() for key, cell in row.items()} for row in rows]
    scores = score_on(host, scorer, ascii(encoded), tmp_path)
    np.testing.assert_allclose([p for _, p in scores], [p for _, p in answers], rtol=0, atol=1e-12)


def loaded(source):
    scorer = types.ModuleType("scorer")
    exec(source, vars(scorer))
    return scorer


PIECES = ["1", "0", "000", "-", "+", ".", ",", " ", "%", "$", "(", ")", "e", "R", "r", "ｘ", "True"]
PIECES += ["months", "999", "NA", "a", "_", "'", "２"]


@functools.cache
def model_and_scorer():
    model, rows = every_kind_of_column()
    return model, loaded(export_scorer(model)), rows[0]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=4).map("".join))
def test_on_any_cell_the_scorer_agrees_or_refuses(cell):
    model, scorer, base = model_and_scorer()
    rows = [{**base, name: cell} for name in base]
    for row, expected in zip(rows, model.score_rows(rows).probabilities):
        with suppress(ValueError):
            assert scorer.predict_proba(row) == pytest.approx(expected, rel=0, abs=1e-12), row


def test_a_sparse_scorer_reads_only_the_words_that_the_row_holds():
    names = [f"word {i}" for i in range(500)]
    model = LogisticRegression().restore("ab", [[0.5] * 500], [0], [0] * 500, names, sparse=True)
    scorer, read = loaded(export_scorer(model)), []
    cell = scorer._cell
    scorer._cell = lambda row, name, optional: read.append(name) or cell(row, name, optional)
    assert scorer.predict_proba({"word 7": 2, "new": 1})[0] == pytest.approx(1 / (1 + math.e))
    assert read == ["word 7"]


def test_a_refusal_names_the_column():
    scorer = loaded(case_with_answers("penguins_as_text")[0])
    with pytest.raises(ValueError, match="lacks the column 'island'"):
        scorer.predict({key: cell for key, cell in BIRDS[0].items() if key != "island"})
    with pytest.raises(ValueError, match="'island': 'Atlantis' is not one of its scored levels"):
        scorer.predict({**BIRDS[0], "island": "Atlantis"})


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")  # 1e300, in single precision
def test_single_precision_loses_only_its_own_digits():
    """The stored numbers are made float32, and numpy then keeps the scores so."""
    source, rows, answers = case_with_answers("penguins_as_text")
    scorer, single = loaded(source), np.float32
    scorer.INTERCEPTS = list(map(single, scorer.INTERCEPTS))
    scorer.NUMBERS = [(*rest, single(c), {1: single(w[1])}) for *rest, c, w in scorer.NUMBERS]
    scorer.float = single
    scorer.math = types.SimpleNamespace(exp=lambda z: np.exp(single(z)))
    # Each term's input and centre round once, by 2⁻²⁴ of their size; the rest is far smaller.
    bound = 2 * 2.0**-24 * sum(abs(float(c * w[1])) for *_, c, w in scorer.NUMBERS)
    for row, answer in zip(rows, answers):
        if answer:
            assert list(map(float, scorer.predict_proba(row))) == pytest.approx(
                answer[1], abs=bound
            )
    assert sorted(scorer.predict_proba({**BIRDS[0], "body_mass_g": 1e38})) == [0, 1]


def test_the_scorer_is_short_ascii_and_imports_only_math():
    source = case_with_answers("penguins_as_text")[0]
    assert source.isascii()
    assert len([line for line in source.split("\n") if line]) < 120
    nodes = ast.walk(ast.parse(case_with_answers("awkward_text")[0]))
    imports = [ast.unparse(n) for n in nodes if isinstance(n, (ast.Import, ast.ImportFrom))]
    assert imports == ["import math"]


def test_a_model_fitted_on_arrays_exports_and_reads_plain_values():
    model = LogisticRegression(l2=1).fit(np.array([[0.0], [1.0]]), np.array(["no", "yes"]))
    scorer, X = loaded(export_scorer(model)), np.array([[5.1]], np.float32)
    assert scorer.predict([5]) == "yes"
    assert scorer.predict_proba(X[0]) == pytest.approx(model.predict_proba(X)[0], rel=0, abs=1e-12)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LogisticRegression(), "not fitted"),
        (TableModel("y"), "not fitted"),
        ("model.json", "cannot export a str"),
        (LogisticRegression(l2=1).fit([[0], [1]], [date.min, date.max]), "datetime.date"),
        (LogisticRegression(l2=1).fit([{1: 1}, {"1": 1}], [0, 1]), "same name as text"),
    ],
)
def test_what_cannot_be_exported_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        export_scorer(model)
