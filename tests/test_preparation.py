"""Scaling, product terms and splits, and the worked examples that use them."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import model_selection, pipeline, preprocessing
from sklearn.base import clone

import minilogreg as ml
from minilogreg import InputError

EXAMPLES = Path(__file__).parent.parent / "examples"
X = np.random.default_rng(0).normal(size=(30, 3)) * [1e-3, 1, 1e4] + [0, 5, 0]


def close(found, expected):
    # Sums of 30 terms, magnified by a mean of five spreads, relative to the largest value.
    bound = 2 * 30 * 5 * 2.0**-53 * np.abs(expected).max(axis=0)
    assert np.shape(found) == np.shape(expected)
    assert np.all(np.abs(np.subtract(found, expected)) <= bound)


@pytest.mark.parametrize("weights", [None, np.arange(20.0)])
@pytest.mark.parametrize("options", [{}, {"with_mean": False}, {"with_std": False}])
def test_scaler_agrees_with_scikit_learn(weights, options):
    ours = ml.StandardScaler(**options).fit(X[:20].tolist(), sample_weight=weights)
    theirs = preprocessing.StandardScaler(**options).fit(X[:20], sample_weight=weights)
    scaled = ours.transform(X[20:].tolist())
    assert type(scaled) is type(scaled[0]) is list
    close(scaled, theirs.transform(X[20:]))
    close(ours.inverse_transform(scaled), X[20:])
    if not options:
        close([ours.mean_, ours.scale_], [theirs.mean_, theirs.scale_])
        close([ours.var_], [theirs.var_])


@pytest.mark.parametrize("unit", [2.0**-900, 1.0, 2.0**900])
def test_scaler_takes_any_units_and_offsets_and_constants(unit):
    rows = [[unit * x, 1e15 + x, 0.1] for x in (1, 3) * 3]
    assert ml.StandardScaler().fit_transform(rows) == [[-1, -1, 0], [1, 1, 0]] * 3


@pytest.mark.parametrize("unit", [2.0**-900, 1, -(2.0**900)])
def test_a_column_that_is_constant_but_for_rounding_is_not_scaled(unit):
    for a, b in (0.3, 0.1 + 0.2), (1.0, 0.7 + 0.1 + 0.1 + 0.1):
        assert a != b
        assert ml.StandardScaler().fit([[a * unit], [b * unit]] * 5).scale_ == [1.0]


def test_a_column_is_constant_when_only_weightless_rows_differ():
    scaler = ml.StandardScaler().fit([[0.1], [0.1], [0.1], [9]], sample_weight=[1, 1, 1, 0])
    assert (scaler.mean_, scaler.scale_) == ([0.1], [1.0])


@pytest.mark.parametrize("degree", [1, 2, 3, (2, 4)])
@pytest.mark.parametrize("interaction_only", [False, True])
@pytest.mark.parametrize("include_bias", [False, True])
def test_products_agree_with_scikit_learn(degree, interaction_only, include_bias):
    options = {"interaction_only": interaction_only, "include_bias": include_bias}
    ours = ml.PolynomialFeatures(degree, **options)
    theirs = preprocessing.PolynomialFeatures(degree, **options)
    close(ours.fit_transform(X.tolist()), theirs.fit_transform(X))
    assert ours.get_feature_names_out() == theirs.get_feature_names_out().tolist()
    assert ours.get_feature_names_out([*"abc"]) == theirs.get_feature_names_out([*"abc"]).tolist()


@pytest.mark.parametrize("kind", [ml.StandardScaler, ml.PolynomialFeatures])
def test_columns_are_matched_by_name_and_checked(kind):
    frame = pd.DataFrame(X, columns=[*"abc"])
    with pytest.raises(InputError, match="fit"):
        kind().transform(frame)
    fitted = kind().fit(frame)
    expected = getattr(preprocessing, kind.__name__)().fit_transform(X)
    close(fitted.transform(frame[[*"cab"]]), expected)
    close(fitted.transform(frame.to_dict("records")), expected)
    for wrong in frame[[*"ab"]], X[:, :2], [[1, 2, float("nan")]]:
        with pytest.raises(InputError):
            fitted.transform(wrong)


def test_transformers_work_in_a_scikit_learn_pipeline():
    ours = pipeline.make_pipeline(ml.StandardScaler(), ml.PolynomialFeatures(3))
    theirs = pipeline.make_pipeline(
        preprocessing.StandardScaler(), preprocessing.PolynomialFeatures(3)
    )
    close(clone(ours).fit(X).transform(X), theirs.fit_transform(X))


@pytest.mark.parametrize(
    ("degree", "rows", "message"),
    [
        (-1, X, "degree"),
        ((3, 2), X, "degree"),
        (10, np.ones((2, 100)), "limit"),
        (10**9, X, "degree|limit"),
        (2, [[1, 1e200]], "row 0.*x1\\^2"),
    ],
)
def test_bad_products_are_refused(degree, rows, message):
    with pytest.raises(InputError, match=message):
        ml.PolynomialFeatures(degree).fit_transform(rows)


@pytest.mark.parametrize(
    "sizes", [{}, {"test_size": 0.33}, {"test_size": 4}, {"train_size": 0.55, "test_size": 3}]
)
def test_unshuffled_split_agrees_with_scikit_learn(sizes):
    arrays = list(range(23)), list("abcdefghijklmnopqrstuvw")
    expected = model_selection.train_test_split(*arrays, shuffle=False, **sizes)
    assert ml.train_test_split(*arrays, shuffle=False, **sizes) == expected


def test_split_is_seeded_and_keeps_rows_together_in_their_containers():
    arrays = range(30), X, pd.DataFrame(X), sparse.coo_matrix(X)
    train, test, array, _, frame, _, matrix, _ = ml.train_test_split(*arrays, random_state=3)
    assert sorted(train + test) == list(range(30)) != train + test
    assert array.tolist() == frame.values.tolist() == matrix.toarray().tolist() == X[train].tolist()
    assert ml.train_test_split(iter(range(30)), random_state=3) == [train, test]
    assert ml.train_test_split(range(30), random_state=4) != [train, test]


@pytest.mark.parametrize("seed", range(20))
def test_splits_and_folds_keep_each_class_within_one_row_of_its_share(seed):
    y = np.random.default_rng(seed).choice([*"abc"], 31 + seed, p=[0.7, 0.2, 0.1]).tolist()
    rows = list(range(len(y)))
    split = ml.train_test_split(rows, test_size=0.3, stratify=y, random_state=seed)
    folds = ml.stratified_folds(y, 4, seed)
    assert sorted(row for _, test in folds for row in test) == rows
    assert np.ptp([len(test) for _, test in folds]) <= 1
    for (train, test), share in [(split, len(split[1]) / len(y)), *((f, 1 / 4) for f in folds)]:
        assert sorted(train + test) == rows
        held = Counter(y[row] for row in test)
        assert all(abs(held[label] - share * count) < 1 for label, count in Counter(y).items())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ml.train_test_split([1, 2, 3], [1, 2]), "equal length"),
        (lambda: ml.train_test_split([1, 2, 3], 0.2), "by name"),
        (lambda: ml.train_test_split([1, 2, 3], test_size=3), "cannot give"),
        (lambda: ml.train_test_split([1, 2, 3], test_size=1.5), "test_size"),
        (lambda: ml.train_test_split([1, 2], stratify=[0, 1], shuffle=False), "shuffle"),
        (lambda: ml.stratified_folds([0, 1, 0], 5), "cannot fill"),
    ],
)
def test_bad_splits_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def worked_example(name, target):
    data = pd.read_csv(EXAMPLES / f"{name}.csv")
    train, test = (data[data.split == part].drop(columns="split") for part in ("train", "test"))
    y_train, y_test = train.pop(target), test.pop(target)
    scaler = ml.StandardScaler().fit(train)
    model = ml.LogisticRegression(l2=0.02).fit(scaler.transform(train), y_train)
    return model, scaler.transform(test), y_test


def test_iris_figures():
    model, X, y = worked_example("iris", "species")
    assert round(ml.accuracy_score(y, model.predict(X)), 3) == 0.911
    assert round(ml.log_loss(y, model.predict_proba(X)), 4) == 0.2695


def test_breast_cancer_figures():
    model, X, y = worked_example("breast_cancer", "diagnosis")
    p = model.predict_proba(X)
    assert round(ml.roc_auc_score(y, p), 4) == 0.9983
    assert round(ml.log_loss(y, p), 4) == 0.0846
    assert ml.confusion_matrix(y, model.predict(X)) == [[90, 0], [3, 50]]
    cautious = ml.Evaluation(y, p, model.classes_, ml.cost_threshold(false_alarm=1, miss=9))
    assert cautious.confusion == [[78, 12], [0, 53]]
