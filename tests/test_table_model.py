"""TableModel, as a program uses it."""

import copy
import csv
import io
import pickle
import sqlite3
import tracemalloc
from dataclasses import make_dataclass
from decimal import Decimal
from math import exp, log, sqrt
from statistics import pstdev

import pytest
from command_line import CLEAN, COEFFICIENTS, HEADER, PENGUINS, ROWS, as_csv

from minilogreg import (
    InputError,
    LogisticRegression,
    SeparationError,
    TableModel,
    read_csv,
    roc_auc_score,
)
from minilogreg.selection.splits import stratified_folds
from minilogreg.tables.columns import CategoryColumn, NumberColumn
from minilogreg.tables.encoding import Encoding, plain_terms

RECORDS = [dict(zip(HEADER, row)) for row in ROWS]


def terms(model, figure="coef"):
    return {term.name: getattr(term, figure) for term in model.summary().terms}


def test_every_kind_of_records_gives_the_same_fit():
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    database.execute("create table t (dose real, site, ill)")
    database.executemany("insert into t values (?, ?, ?)", ROWS)
    selected = database.execute("select * from t").fetchall()
    database.close()
    frame = pd.read_csv(io.StringIO(CLEAN + ",north,no\n1,,no\n"))
    for records in (
        RECORDS,
        csv.DictReader(io.StringIO(CLEAN)),
        read_csv(io.StringIO(CLEAN)),
        list(read_csv(io.StringIO(CLEAN.replace(",", ";").replace(".", ",")))),
        [{**row, "dose": Decimal(row["dose"])} for row in RECORDS] + [{"ill": "no"}],
        frame,
        selected,
        frame.to_records(index=False),
        [make_dataclass("Case", HEADER)(*row) for row in ROWS],
        pa.Table.from_pandas(frame),
        pa.RecordBatch.from_pylist(RECORDS),
        pl.DataFrame(RECORDS),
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
    assert (validation.failures, validation.unscored) == ([], [50])
    assert "1 of the held-out rows" in validation.evaluation().notes[-1]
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
    columns = [
        NumberColumn("word", optional=True),
        CategoryColumn("size", [1, "s"], unseen="zero", match="exact"),
    ]
    encoding = Encoding(columns, terms=plain_terms(columns, [["word"], ["one", "small"]]))
    estimator = LogisticRegression().restore([0, 1], [[log(2), log(3), log(5)]], [0], [0, 0, 0])
    model = TableModel("y").restore(encoding, estimator)
    rows = [{"size": "1"}, {"size": "s", "word": 1}, {"size": "S", "WORD": 1}]
    assert [yes / no for no, yes in model.predict_proba(rows)] == pytest.approx([3, 10, 1])


def word_model(n_words):
    """Word j adds j/1000 to the log-odds, and the colour red adds 1."""
    columns = [NumberColumn(f"w{j}", optional=True) for j in range(n_words)]
    columns.append(CategoryColumn("colour", ["red"], optional=True))
    terms = plain_terms(columns, [[column.name] for column in columns])
    coef = [*(j / 1000 for j in range(n_words)), 1.0]
    estimator = LogisticRegression().restore([0, 1], [coef], [0.0], [0.0] * len(coef))
    return TableModel("y").restore(Encoding(columns, terms=terms), estimator)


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
    with pytest.raises(InputError, match="row 1: not a number with a decimal point in w1"):
        model.predict([{}, {"w1": "1,2"}])


def test_a_frame_s_categories_stay_categories_though_they_are_numbers():
    import pandas as pd

    frame = pd.DataFrame(RECORDS).assign(site=lambda f: (f.site == "south") * 7)
    model = TableModel("ill").fit(frame.astype({"site": "category"}))
    assert terms(model)["site=7"] == pytest.approx(COEFFICIENTS["site=south"])


def test_a_declared_order_wins_and_one_that_is_only_first_seen_does_not():
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    def classes(frame):
        return TableModel("y", l2=1).fit(frame).classes_

    x, y, order = [1, 2, 3, 4], ["control", "case", "case", "control"], ["control", "case"]
    assert classes(pd.DataFrame({"x": x, "y": pd.Categorical(y, [*order, "unused"])})) == order
    assert classes(pl.DataFrame({"x": x, "y": pl.Series(y, dtype=pl.Enum(order))})) == order
    assert classes(pl.DataFrame({"x": x, "y": pl.Series(y, dtype=pl.Categorical)})) == order[::-1]
    assert classes(pa.table({"x": x, "y": pa.array(y).dictionary_encode()})) == order[::-1]
    assert classes(pd.DataFrame({"x": x, "y": pd.Categorical(["Yes", "no"] * 2)})) == ["no", "Yes"]
    coded = pa.table({"x": pa.array([7, 7, 3, 3]).dictionary_encode(), "y": y})
    for frame in (coded, coded.to_pandas(types_mapper=pd.ArrowDtype)):
        assert list(terms(TableModel("y").fit(frame))) == ["(intercept)", "x=7"]


def test_a_pickle_holds_no_rows_and_a_copy_shares_them():
    rows = [{"x": i + 0.125, "y": i % 3 == 0} for i in range(5000)]
    text = as_csv([["x", "y"], *map(dict.values, rows)])
    model = TableModel("y").fit(read_csv(io.StringIO(text)))
    assert len(pickle.dumps(model)) < len(rows)
    thawed = pickle.loads(pickle.dumps(model))
    assert (thawed.evaluate(rows).basis, thawed.rows_.used) == ("training rows", 5000)
    assert terms(copy.deepcopy(model)) == terms(model)


def test_metrics_follow_the_positive_class_and_log_loss_comes_from_scores():
    rows = [{"x": x, "y": y} for x, y in enumerate(["good", "good", "bad", "good", "bad", "bad"])]
    model = TableModel("y", positive="bad").fit(rows)
    assert roc_auc_score([r["y"] for r in rows], model.predict_proba(rows)) == pytest.approx(8 / 9)
    intercept, slope = terms(model).values()
    loss = model.evaluate([{"x": 1000, "y": "good"}]).log_loss
    assert loss == pytest.approx(intercept + 1000 * slope)


@pytest.mark.parametrize("settings", [{"l1": 0.01}, {"l2": 0.1, "fill": True}])
def test_a_penalty_ignores_how_a_flag_is_spelt(settings):
    def fitted(no, yes):
        rows = [{**row, "site": yes if row["site"] == "south" else no} for row in RECORDS]
        model = TableModel("ill", **settings).fit([*rows, {"dose": 1, "ill": "no"}])
        return list(terms(model).values())

    assert fitted(0, 1) == pytest.approx(fitted("no", "yes"))


def test_filling_says_that_the_errors_are_too_small():
    def notes(rows):
        return " ".join(TableModel("ill", fill=True).fit(rows).summary().notes)

    assert "errors are too small" in notes([*RECORDS, {"ill": "no"}])
    assert not notes(RECORDS)


def test_a_record_s_score_does_not_depend_on_the_others():
    text = CLEAN.replace(",", ";").replace(".", ",")
    model = TableModel("ill", fill=True).fit(read_csv(io.StringIO(text)))
    rows = [{"dose": dose, "site": "north"} for dose in ("1.000,5", "1.000", 1000, "0.5", "0,5")]
    rows.append({"DOSE": 0.5, "site": "south"})
    together = model.score_rows(rows)
    assert together.probabilities == [model.score_rows([row]).probabilities[0] for row in rows]
    assert together.probabilities[1] == together.probabilities[2]
    assert together.reasons == {3: 'not a number with a decimal comma in dose: "0.5"'}
    for file, dose in [("1.000;north", 1000), ("1.000;north\n0.5;north", 1)]:
        score = model.predict_proba(read_csv(io.StringIO(f"dose;site\n{file}")))[0]
        assert score == model.predict_proba([{"dose": dose, "site": "north"}])[0]


def test_one_model_s_decimal_mark_is_not_left_behind_for_the_next():
    table = read_csv(io.StringIO("dose;site\n1.000;north\n"))
    for text, dose in [(CLEAN, 1), (CLEAN.replace(",", ";").replace(".", ","), 1000)]:
        model = TableModel("ill").fit(read_csv(io.StringIO(text)))
        assert model.predict_proba(table) == model.predict_proba([{"dose": dose, "site": "north"}])


def test_rare_levels_are_pooled_with_those_first_seen_in_scoring():
    rows = [{**row, "site": f"s{i}"} if i > 6 else row for i, row in enumerate(RECORDS)]
    model = TableModel("ill", rare=2).fit(rows)
    assert terms(model)["site=(other)"] == pytest.approx(log(4))
    scores = model.score_rows([{"dose": 0.5, "site": site} for site in ("s7", "new", "NA", "")])
    assert scores.probabilities == [pytest.approx([1 / 3, 2 / 3])] * 2 + [None] * 2
    counted = [{**row, "n": 2} for row in rows]
    assert len(terms(TableModel("ill", counts="n", rare=2, l2=1).fit(counted))) == 5


def test_the_library_s_messages_name_no_option():
    rows = [{**row, "x": f"{i} {'kg' if i else 'lb'}"} for i, row in enumerate(RECORDS)]
    with pytest.raises(InputError, match=r'exclude=\["x"\]') as caught:
        TableModel("ill").fit(rows)
    assert "--" not in str(caught.value)


@pytest.mark.parametrize("unit", [1e-3, 1, 250])
def test_firth_does_not_depend_on_the_unit_of_sampling_weights(unit):
    cells = [(0, "no", 1.5), (0, "yes", 0.5), (1, "yes", 1.0)]  # these average 1
    records = [{"x": x, "y": y, "w": w * unit} for x, y, w in cells]
    model = TableModel("y", weights="w", firth=True).fit(records)
    # In a two-by-two table the method adds a half to each cell.
    assert terms(model)["x"] == pytest.approx(log((1.5 / 0.5) / (1.0 / 2.0)))
