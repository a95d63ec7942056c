"""What the estimator takes, and what it refuses."""

import copy
import pickle
import sqlite3
import struct
from collections import Counter, namedtuple
from contextlib import closing
from dataclasses import make_dataclass
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracles import exact_fit
from scipy import sparse

import minilogreg as mlr

X = [[1.0, 5.0], [2.0, 3.0], [3.0, 4.0], [4.0, 1.0], [2.0, 2.0], [3.0, 3.0], [1.0, 1.0], [2.0, 3.0]]
y = [0, 1, 0, 1, 0, 1, 1, 0]
FRAME = pd.DataFrame(X, columns=["age", "dose"])
WANT = exact_fit(mlr.LogisticRegression(l2=0.1).fit(X, y), X, y)[0]
nan, inf = float("nan"), float("inf")


def fitted(X=X, y=y, weights=None, **settings):
    return mlr.LogisticRegression(**{"l2": 0.1, **settings}).fit(X, y, weights)


def with_cell(value):
    return [*X[:3], [X[3][0], value], *X[4:]]


FORMS = {
    "tuples": lambda: tuple(map(tuple, X)),
    "generators": lambda: ((x for x in row) for row in X),
    "ints": lambda: [list(map(int, row)) for row in X],
    "decimals": lambda: [list(map(Decimal, row)) for row in X],
    "fractions": lambda: [list(map(Fraction, row)) for row in X],
    "array": lambda: np.array(X, np.float32),
    "numpy scalars": lambda: [list(row) for row in np.array(X, np.float32)],
    "array rows": lambda: list(np.array(X, np.uint8)),
    "frame": lambda: FRAME.astype({"age": "Int64"}).set_axis(range(8, 0, -1)),
    "scipy": lambda: sparse.coo_matrix(X),
    "counters": lambda: [Counter(a=int(a), b=int(b)) for a, b in X],
    "mappings": lambda: [MappingProxyType({("a", 1): a, "b": b}) for a, b in X],
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_x(form):
    model = fitted(FORMS[form](), iter(y))
    assert np.array(model.predict_proba(FORMS[form]())) == pytest.approx(WANT, abs=1e-12)


@pytest.mark.parametrize(
    "labels", [("no", "yes"), (-1, 1), (False, True), (0.5, 1.5), ((0, 1), (1,))]
)
def test_any_sortable_labels(labels):
    model = fitted(y=[labels[k] for k in y])
    assert model.classes_ == list(labels)
    assert model.predict(X) == [labels[int(p >= 0.5)] for p in WANT[:, 1]]
    assert np.exp(model.predict_log_proba(X)) == pytest.approx(WANT, abs=1e-12)


def test_the_threshold_is_inclusive():
    model = fitted()
    p = model.predict_proba(X)[2][1]
    assert [model.predict(X, t)[2] for t in (p, np.nextafter(p, 1))] == [1, 0]


def test_score_is_weighted_accuracy():
    right = (WANT[:, 1] >= 0.5) == y
    assert fitted().score(X, y, range(8)) == pytest.approx(np.average(right, weights=range(8)))


@pytest.mark.parametrize("class_weight", [{1: 3.0}, "balanced"])
def test_class_weights_multiply_sample_weights(class_weight):
    w = np.array([1, 2, 0, 4, 1, 1, 3, 2.0])
    by_class = [1, 3] if class_weight != "balanced" else 1 / np.bincount(y, w)
    s = w * np.take(by_class, y)
    model = fitted(weights=w, class_weight=class_weight)
    assert model.coef_[0] == pytest.approx(exact_fit(model, X, y, s.tolist())[1][0], abs=1e-10)


def test_fit_changes_neither_arguments_nor_settings():
    arguments = [copy.deepcopy(X), list(y), [0, 1, 2, 3, 1, 1, 1, 1], {0: 2}]
    before = copy.deepcopy(arguments)
    model = mlr.LogisticRegression(l2=0.1, class_weight=arguments[3])
    settings = model.get_params()
    table = str(model.fit(*arguments[:3]).summary("counts"))
    assert (arguments, model.get_params()) == (before, settings)
    arguments[0][1][0], arguments[1][1], arguments[2][1] = 99, 0, 99
    assert str(model.summary("counts")) == table


def test_a_refused_fit_leaves_the_model_as_it_was():
    model = fitted(FRAME, l2=0)
    before = model.predict_proba(X)
    with pytest.raises(mlr.SeparationError):
        model.fit([[0], [1]], ["a", "b"])
    assert model.predict_proba(X) == before
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_softmax_scores_are_those_of_coef_and_intercept():
    far = np.array(X) + 1000
    model = fitted(far, [0, 1, 2, 1, 0, 2, 1, 0], l2=0, l1=0.01)
    assert model.decision_function(far) == pytest.approx(far @ model.coef_.T + model.intercept_)
    assert sum(model.intercept_) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("value", [nan, inf, -inf, None, "3", 1j, [1], 10**400, pd.NA])
def test_a_bad_cell_is_placed_in_fit_and_in_scoring(value):
    rows = with_cell(value)
    frame = pd.DataFrame(rows, columns=FRAME.columns, dtype=object)
    mappings = [dict(zip(FRAME.columns, row)) for row in rows]
    for bad, place in [(rows, "1"), (frame, '"dose"'), (mappings, '"dose"')]:
        for call in (fitted, fitted(FRAME).predict_proba):
            with pytest.raises(mlr.InputError, match=f"row 3, column {place}: expected a finite"):
                call(bad)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"X": [*X[:5], [1.0], *X[6:]]}, "row 5: 1 values, but row 0 has 2"),
        ({"X": [1.0] * 8}, "row 0: got 1.0; give rows"),
        ({"X": ["12"] * 8}, "row 0"),
        ({"X": [*X[:7], {0: 1}]}, "row 7: not the same kind"),
        ({"X": {"a": y}}, "give rows"),
        ({"X": None}, "give rows"),
        ({"X": [], "y": []}, "no rows"),
        ({"X": FRAME[["age", "age"]]}, '"age" appears twice'),
        ({"X": with_cell(1e308)}, "column 1.*limit"),
        ({"y": y[1:]}, "y has 7 entries for 8 rows"),
        ({"y": [1] * 8}, "only one class"),
        ({"y": [*y[:7], nan]}, "y, row 7: nan"),
        ({"y": [*y[:7], None]}, "y, row 7: None"),
        ({"y": pd.array([*y[:7], None])}, "y, row 7"),
        ({"y": [*y[:7], "1"]}, "y, row 7.*one type"),
        ({"y": [[k] for k in y]}, "y, row 0.*flat"),
        ({"y": np.linspace(0, 1, 8)}, "probabilities"),
        ({"X": X * 5, "y": range(40)}, "look continuous"),
        ({"weights": [1] * 7}, "sample_weight has 7"),
        ({"weights": [1] * 7 + [-1]}, "row 7: -1.0 is negative"),
        ({"weights": [1] * 7 + [nan]}, "sample_weight, row 7"),
        ({"weights": [0] * 8}, "every weight is zero"),
        ({"weights": [1e300] * 7 + [1e-300]}, "weights differ"),
        ({"weights": y}, "class 0 has no weight"),
        ({"class_weight": {1: 0}}, "class 1 has no weight"),
        ({"class_weight": {"1": 2}}, '"1" is not a class'),
        ({"class_weight": {1: -2}}, r"class_weight\[1\]"),
        ({"class_weight": "even"}, "balanced"),
        ({"l2": -1}, "l2"),
        ({"l2": "auto"}, "l2"),
        ({"l1": nan}, "l1"),
        ({"tol": 0}, "tol"),
        ({"max_iter": 0}, "max_iter"),
        ({"max_iter": 2.5}, "max_iter"),
        ({"solver": "saga"}, "solver"),
        ({"solver": "gd", "learning_rate": -1}, "learning_rate"),
        ({"solver": "gd", "l1": 0.1}, "cannot fit l1"),
        ({"fit_intercept": "no"}, "fit_intercept"),
        ({"firth": True}, "not both"),
        ({"firth": True, "l2": 0, "y": [0, 1, 2, 0] * 2}, "two classes"),
        ({"X": [[0.0]] * 3003, "y": list(map(str, range(1001))) * 3}, "limit is 1,000"),
        ({"X": [{k: 1} for k in range(2500)], "y": [0, 1] * 1250, "l2": 0}, "limit is 2,000"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(mlr.InputError, match=words):
        fitted(**arguments)


def test_frames_are_matched_by_name():
    model = fitted(FRAME)
    assert model.predict_proba(FRAME[["dose", "age"]]) == pytest.approx(WANT, abs=1e-12)
    for other in (FRAME.rename(columns={"dose": "Dose"}), [{"age": 1, "Dose": 2}]):
        with pytest.raises(mlr.InputError, match=r'lacks column "dose" and has column "Dose"'):
            model.predict(other)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fitted().predict([[1.0]]), "1 columns, but the model was fitted on 2"),
        (lambda: fitted().predict([[1.0, 2.0, 3.0]]), "3 columns"),
        (lambda: fitted().predict([]), "no rows"),
        (lambda: fitted().predict([{"age": 1}]), "without names"),
        (lambda: fitted().predict(X, 50), "threshold"),
        (lambda: fitted().score(X, list("01010110")), "type of the classes"),
        (lambda: fitted(np.array(X) / 1e9, l2=0).predict([[1e308, 0]]), "overflows"),
        (lambda: fitted(y=[0, 1, 2, 0] * 2).predict(X, 0.3), "two classes"),
        (lambda: mlr.LogisticRegression().predict(X), "not fitted"),
        (lambda: mlr.Objective(X, y).value([0, 0]), "give 3"),
    ],
)
def test_bad_calls(call, words):
    with pytest.raises(mlr.InputError, match=words):
        call()


@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd"])
def test_columns_of_zeros_leave_only_the_intercept(solver):
    for intercept, share in [(True, 0.25), (False, 0.5)]:
        model = fitted([[0.0]] * 4, [0, 0, 0, 1], solver=solver, fit_intercept=intercept)
        assert model.predict_proba([[9.0]])[0][1] == pytest.approx(share, abs=1e-9)


def database_rows(frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        database.row_factory = sqlite3.Row
        return database.execute("select * from data").fetchall()


NAMED_FORMS = {
    "series": lambda d: [row for _, row in d.iterrows()],
    "namedtuples": lambda d: d.itertuples(index=False),
    "dataclasses": lambda d: [make_dataclass("Row", d.columns)(*row) for row in d.values],
    "sqlite": database_rows,
    "arrow": lambda d: pa.table(d.to_dict("list")),
    "polars": lambda d: pl.DataFrame(d.to_dict("list")),
    "structured array": lambda d: d.to_records(index=False),
    "structured rows": lambda d: list(d.to_records(index=False)),
}


@pytest.mark.parametrize("form", NAMED_FORMS)
def test_whatever_has_names_is_matched_by_them(form):
    make = NAMED_FORMS[form]
    model = fitted(make(FRAME), pa.chunked_array([y]))
    assert model.feature_names_in_ == ["age", "dose"]
    turned = model.predict_proba(make(FRAME[["dose", "age"]]))
    assert np.array(turned) == pytest.approx(WANT, abs=1e-12)
    with pytest.raises(mlr.InputError, match='lacks column "dose"'):
        model.predict(make(FRAME[["age"]]))


def test_each_row_is_matched_by_its_own_names():
    one, other = namedtuple("One", "age dose"), namedtuple("Other", "dose age")
    rows = [other(b, a) if i % 2 else one(a, b) for i, (a, b) in enumerate(X)]
    assert np.array(fitted(rows).predict_proba(X)) == pytest.approx(WANT, abs=1e-12)
    for odd in (X[0], namedtuple("Third", "age size")(1, 2)):
        for mixed in ([rows[0], odd], [odd, rows[0]]):
            with pytest.raises(mlr.InputError, match="X, row 1"):
                fitted(mixed, [0, 1])


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"g": pd.Categorical([1, 2, 3, 1] * 2)}),
        pl.DataFrame({"g": list("12311231")}, {"g": pl.Enum(list("123"))}),
        pa.table({"g": pa.array([1, 2, 3, 1] * 2).dictionary_encode()}),
    ],
)
def test_a_declared_category_is_never_one_slope(frame):
    with pytest.raises(mlr.InputError, match='column "g": it is declared a category'):
        fitted(frame)


@pytest.mark.parametrize(
    "call",
    [
        lambda a, b: fitted(FRAME, b),
        lambda a, b: fitted(X, a, b + 1),
        lambda a, b: fitted().score(FRAME, b),
        lambda a, b: mlr.accuracy_score(a, b),
        lambda a, b: mlr.roc_auc_score(a, b),
        lambda a, b: mlr.log_loss(y, a / 2, sample_weight=b + 1),
        lambda a, b: mlr.Evaluation(b, pd.DataFrame(WANT), [0, 1]),
        lambda a, b: mlr.LogisticRegression().fit(FRAME, a).summary(cluster=b),
        lambda a, b: mlr.train_test_split(FRAME, b),
        lambda a, b: mlr.train_test_split(FRAME, stratify=b),
        lambda a, b: mlr.cross_validate(fitted(), FRAME, b),
        lambda a, b: mlr.choose_penalty(fitted(), FRAME, b, values=[1]),
        lambda a, b: mlr.penalty_path(fitted(), FRAME, b, values=[1]),
        lambda a, b: mlr.StandardScaler().fit_transform(FRAME, sample_weight=b + 1),
    ],
)
def test_indexes_with_the_same_labels_in_another_order_are_refused(call):
    labels = pd.Series(y)
    with pytest.raises(mlr.InputError, match=r"in another order; pass .*\.loc\["):
        call(labels, labels[::-1])
    call(labels, labels[::-1].loc[labels.index])
    call(labels, labels.set_axis(range(100, 108)))  # other labels say nothing about the pairing


@pytest.mark.parametrize("form", [list, np.array])
@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_fitted_model_cannot_be_edited(form, twin):
    original = fitted(form(X))
    for model in original, twin(original):
        for name in ("coef_", "intercept_", "classes_", "centres_", "centred_intercept_"):
            with pytest.raises(mlr.InputError, match="cannot be edited"):
                setattr(model, name, getattr(model, name))
            with pytest.raises(ValueError, match=r"cannot be edited|read-only"):
                getattr(model, name)[0] = 0
        with pytest.raises(ValueError, match=r"cannot be edited|read-only"):
            model.coef_[0].sort()


def test_coefficients_pass_for_lists_and_an_edited_copy_can_be_restored():
    model = fitted()
    coef = copy.deepcopy(model.coef_)
    assert coef == model.coef_ and repr(coef) == repr(model.coef_) and type(coef[0]) is list
    coef[0][:] = [0.0, 0.0]
    assert model.restore([0, 1], coef, [0.0], model.centres_).predict_proba(X) == [[0.5, 0.5]] * 8


def test_a_pickle_holds_no_training_rows():
    rows = np.random.default_rng(0).normal(size=(500, 2)).tolist()
    for learner in fitted(rows, y[:4] * 125), mlr.StandardScaler().fit(rows):
        stored = pickle.dumps(learner)
        assert len(stored) < 2000
        # A column's centre may be one of its values.
        assert sum(struct.pack(">d", x) in stored for row in rows for x in row) <= 2


@pytest.mark.parametrize("unit", [1, 1e3, 1e9])
def test_the_table_gives_the_odds_ratio_its_own_interval(unit):
    model = fitted([[0], [0], [unit], [unit]], [0, 1, 0, 1], [30, 10, 18, 22], l2=0)
    cells = str(model.summary("counts")).splitlines()[5].split()
    # Woolf's interval for a two-by-two table.
    reach = 1.959964 * np.sqrt(1 / 30 + 1 / 10 + 1 / 18 + 1 / 22)
    expected = np.log(30 * 22 / 180) + np.array([0, -reach, reach])
    shown = np.log([float(cells[k]) for k in (-4, -3, -1)]) * unit
    assert shown == pytest.approx(expected, rel=5e-3)  # three digits


def test_no_control_character_of_a_label_is_printed():
    labels = [("a\x1b[2J\n", "b\x9b\u202e")[k] for k in y]
    model = fitted(y=labels)
    evaluation = mlr.Evaluation(labels, model.predict_proba(X), model.classes_)
    for result in model.summary(), evaluation, mlr.classification_report(labels, labels):
        assert "a\\x1b[2J\\n" in str(result)
        assert str(result).replace("\n", "").isprintable()
