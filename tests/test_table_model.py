"""TableModel, as a program uses it."""

import csv
import io
import tracemalloc
from decimal import Decimal
from math import exp, log, sqrt
from statistics import pstdev

import pytest
from command_line import CLEAN, COEFFICIENTS, HEADER, PENGUINS, ROWS

from minilogreg import InputError, LogisticRegression, SeparationError, TableModel, read_csv
from minilogreg.selection.splits import stratified_folds
from minilogreg.tables.encoding import CategoryColumn, Encoding, NumberColumn

RECORDS = [dict(zip(HEADER, row)) for row in ROWS]


def terms(model, figure="coef"):
    return {term.name: getattr(term, figure) for term in model.summary().terms}


def test_every_kind_of_records_gives_the_same_fit():
    import pandas as pd

    frame = pd.read_csv(io.StringIO(CLEAN + ",north,no\n1,,no\n"))
    for records in (
        RECORDS,
        csv.DictReader(io.StringIO(CLEAN)),
        read_csv(io.StringIO(CLEAN)),
        list(read_csv(io.StringIO(CLEAN.replace(",", ";").replace(".", ",")))),
        [{**row, "dose": Decimal(row["dose"])} for row in RECORDS] + [{"ill": "no"}],
        frame,
        frame.convert_dtypes(),
        frame.astype({"site": "category"}).to_dict("records"),
    ):
        assert terms(TableModel("ill").fit(records)) == pytest.approx(COEFFICIENTS)


def test_bare_rows_have_numbered_columns():
    assert terms(TableModel("x2").fit(ROWS))["x1=south"] == pytest.approx(log(4))


def test_labels_keep_their_type_and_match_their_text():
    rows = [{"south": r["site"] == "south", "ill": int(r["ill"] == "yes")} for r in RECORDS]
    model = TableModel("ill").fit(rows)
    assert terms(model)["south=True"] == pytest.approx(log(2 / (4 / 3)))
    assert model.predict([{"south": "TRUE"}]) == [1]
    assert model.evaluate([{"south": True, "ill": "1.0"}, {"south": True, "ill": 0}]).rows == 2


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ("data.csv", "read_csv"),
        (RECORDS[0], "list of mappings"),
        ([1, 2], "row 0: expected a mapping"),
        ([[1, 2], [3]], "row 1: .* as long as the first"),
        ([{"tags": ["a", "b"]}], 'row 0, column "tags"'),
        ([], "no rows"),
        (csv.DictReader(io.StringIO(CLEAN + "1,2,3,4\n")), "row 10 has more cells"),
        ([*RECORDS, {**RECORDS[0], "dose": float("inf")}], 'row 10, column "dose"'),
    ],
)
def test_bad_records_are_refused(records, cause):
    with pytest.raises(InputError, match=cause):
        TableModel("ill").fit(records)


def test_a_row_that_cannot_be_scored_gets_a_reason_never_a_guess():
    model = TableModel("ill").fit(RECORDS)
    rows = [RECORDS[0], {"dose": 1, "site": "east"}, {"site": "north"}, {**RECORDS[0], "dose": "x"}]
    scores = model.score_rows(rows)
    assert scores.predictions == ["no", None, None, None]
    assert scores.probabilities == [pytest.approx([2 / 3, 1 / 3]), None, None, None]
    assert scores.reasons == {
        1: 'unseen level in site: "east"',
        2: "gap in dose",
        3: 'not a number in dose: "x"',
    }
    with pytest.raises(InputError, match="row 1: unseen level"):
        model.predict_proba(rows)
    assert model.predict([]) == []


def test_one_column_never_stands_in_for_another_of_another_case():
    model = TableModel("ill").fit([{"a": d, "A": s, "ill": y} for d, s, y in ROWS])
    with pytest.raises(InputError, match='no column "a"'):
        model.predict([{"A": "north"}])


def test_a_refused_fit_leaves_no_model():
    model = TableModel("ill").fit(RECORDS)
    with pytest.raises(SeparationError):
        model.fit([{"dose": 1, "ill": "no"}, {"dose": 2, "ill": "yes"}])
    with pytest.raises(InputError, match="not fitted"):
        model.predict(RECORDS)


def test_filling_equals_typing_in_the_mean_and_the_commonest_level():
    model = TableModel("ill", fill=True).fit([*RECORDS, {"ill": "no"}, {"dose": 9}])
    typed = {"dose": 400.5, "site": "north", "ill": "no"}
    assert terms(model) == pytest.approx(terms(TableModel("ill").fit([*RECORDS, typed])))
    filled, expected = model.predict_proba([{"dose": "NA", "site": ""}, typed])
    assert filled == pytest.approx(expected, rel=1e-12)
    assert (model.rows_.used, model.rows_.reasons) == (11, {"gap in ill": [11]})


@pytest.mark.parametrize("settings", [{}, {"l2": 0.1}, {"fill": True}])
def test_counts_act_as_repeated_rows(settings):
    rows = [*RECORDS, {"ill": "no"}, {"dose": 3, "site": "east", "ill": "no"}]
    counts = [1, 2, 3, 1, 1, 1, 2, 9, 1, 4, 2, 0]
    counted = TableModel("ill", counts="n", **settings)
    counted.fit([{**row, "n": n} for row, n in zip(rows, counts)])
    repeated = TableModel("ill", **settings).fit(
        [r for r, n in zip(rows, counts) for _ in range(n)]
    )
    assert terms(counted) == pytest.approx(terms(repeated))
    assert terms(counted, "std_err") == pytest.approx(terms(repeated, "std_err"))


def test_sampling_weights_get_errors_that_ignore_their_scale():
    model = TableModel("ill", weights="w").fit([{**row, "w": 50} for row in RECORDS])
    # In a saturated model the sandwich equals Woolf's formula.
    assert terms(model, "std_err")["site=south"] == pytest.approx(sqrt(1 + 1 / 2 + 1 / 2 + 1))
    assert model.summary().aic is None


def test_the_penalty_acts_on_scaled_numbers_and_unscaled_levels():
    scale = pstdev(float(row[0]) for row in ROWS)
    X = [[float(d) / scale, s == "south"] for d, s, _ in ROWS]
    slope, south = LogisticRegression(l2=0.1).fit(X, [row[2] for row in ROWS]).coef_[0]
    model = TableModel("ill", l2=0.1).fit(RECORDS)
    assert list(terms(model).values())[1:] == pytest.approx([slope / scale, south])
    assert model.term_scales() == pytest.approx([scale, 1])


def test_costs_set_the_threshold():
    model = TableModel("ill", costs=(1, 9)).fit(RECORDS)
    assert (model.threshold, model.predict(RECORDS[:1])) == (0.1, ["yes"])
    assert model.set_threshold(0.7).predict(RECORDS[2:]) == ["no", *["yes"] * 4, *["no"] * 3]
    for settings in ({"threshold": 2}, {"costs": (1,)}, {"threshold": 0.2, "costs": (1, 2)}):
        with pytest.raises(InputError):
            TableModel("ill", **settings)


def test_evaluate_labels_the_training_rows_and_accounts_for_the_rest():
    model = TableModel("ill").fit(RECORDS)
    result = model.evaluate(RECORDS[::-1])
    assert (result.basis, result.confusion) == ("training rows", [[2, 2], [1, 5]])
    result = model.evaluate([*RECORDS[1:], {**RECORDS[0], "ill": "maybe"}])
    assert (result.basis, result.rows) == ("new rows", 9)
    assert 'unseen level in ill: "maybe": 1 row (row 9)' in result.notes[-1]


@pytest.mark.parametrize("l2", [0.05, "auto"])
def test_filling_scaling_and_tuning_happen_inside_the_folds(l2):
    rows = [row for row in read_csv(PENGUINS) if row["sex"]][::4]
    for row in rows[::3]:
        row["body_mass_g"] = ""
    settings = {"features": ["body_mass_g", "island"], "fill": True, "l2": l2, "folds": 3}
    validation = TableModel("sex", **settings).fit(rows).cross_validate()
    for train, test in stratified_folds([row["sex"] for row in rows], 3):
        alone = TableModel("sex", **settings).fit([rows[i] for i in train])
        for i, expected in zip(test, alone.predict_proba([rows[i] for i in test])):
            assert validation.probabilities[i] == pytest.approx(expected, abs=1e-8)


def test_a_fold_that_lacks_a_level_says_so():
    rows = [*RECORDS * 5, {"dose": 1, "site": "east", "ill": "no"}]
    validation = TableModel("ill", firth=True).fit(rows).cross_validate()
    assert validation.probabilities[-1] is None
    assert ['"site=east"' in failure for failure in validation.failures] == [True]
    result = TableModel("ill", l2=0.1, positive="no").fit(rows).cross_validate().evaluation()
    assert (result.rows, result.classes) == (51, ["yes", "no"])
    assert '"site=east"' in result.notes[-1]


def test_the_path_runs_through_the_fit():
    assert TableModel("ill").fit(RECORDS).path() is None
    model = TableModel("ill", l1=0.01).fit(RECORDS)
    path = model.path()
    assert path.coefs[0] == [[0, 0]]
    assert path.coefs[path.values.index(0.01)][0] == pytest.approx(model.estimator_.coef_[0])


def test_an_encoding_can_be_built_by_hand():
    encoding = Encoding(
        [
            NumberColumn("word", optional=True),
            CategoryColumn("size", [1, "s"], ["one", "small"], unseen="zero", match="exact"),
        ]
    )
    estimator = LogisticRegression().restore([0, 1], [[log(2), log(3), log(5)]], [0], [0, 0, 0])
    model = TableModel("y").restore(encoding, estimator)
    rows = [{"size": "1"}, {"size": "s", "word": 1}, {"size": "S", "WORD": 1}]
    assert [yes / no for no, yes in model.predict_proba(rows)] == pytest.approx([3, 10, 1])


def word_model(n_words):
    """Word j adds j/1000 to the log-odds, and the colour red adds 1."""
    columns = [NumberColumn(f"w{j}", optional=True) for j in range(n_words)]
    columns.append(CategoryColumn("colour", ["red"], ["colour=red"], optional=True))
    coef = [*(j / 1000 for j in range(n_words)), 1.0]
    estimator = LogisticRegression().restore([0, 1], [coef], [0.0], [0.0] * len(coef))
    return TableModel("y").restore(Encoding(columns), estimator)


def test_sparse_records_take_memory_by_their_cells_and_not_by_the_vocabulary():
    model, n = word_model(1000), 1000
    records = [{f"w{i}": 2, f"new{i}": 1} for i in range(n)]
    tracemalloc.start()
    probabilities = model.predict_proba(records)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [log(p / q) for q, p in probabilities] == pytest.approx([i / 500 for i in range(n)])
    assert peak < 8 * n * 1000 / 2  # half of the pointers in one dense copy


def test_sparse_records_keep_their_own_rows_in_reasons_and_metrics():
    model = word_model(3)
    records = [
        {"y": 0},
        {"y": 1, "w2": "x"},
        {"y": 1, "colour": "red", "w1": None},
        {"colour": "tan"},
    ]
    assert list(model.score_rows(records).reasons) == [1, 3]
    assert model.evaluate(records).log_loss == pytest.approx((log(2) + log(1 + exp(-1))) / 2)
    with pytest.raises(InputError, match='row 1, column "w1"'):
        model.predict([{}, {"w1": "1,200"}])


def test_a_frame_s_categories_stay_categories_though_they_are_numbers():
    import pandas as pd

    frame = pd.DataFrame(RECORDS).assign(site=lambda f: (f.site == "south") * 7)
    model = TableModel("ill").fit(frame.astype({"site": "category"}))
    assert terms(model)["site=7"] == pytest.approx(COEFFICIENTS["site=south"])


@pytest.mark.parametrize("unit", [1e-3, 1, 250])
def test_firth_does_not_depend_on_the_unit_of_sampling_weights(unit):
    cells = [(0, "no", 1.5), (0, "yes", 0.5), (1, "yes", 1.0)]  # these average 1
    records = [{"x": x, "y": y, "w": w * unit} for x, y, w in cells]
    model = TableModel("y", weights="w", firth=True).fit(records)
    # In a two-by-two table the method adds a half to each cell.
    assert terms(model)["x"] == pytest.approx(log((1.5 / 0.5) / (1.0 / 2.0)))
