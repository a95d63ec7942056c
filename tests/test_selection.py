"""Cross-validation, paths and the choice of a penalty, against scikit-learn's fits."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, metrics

import minilogreg as ml
from minilogreg import InputError, LogisticRegression
from minilogreg.inputs.columns import Columns
from minilogreg.selection.splits import deal_rows

# The promise on probabilities. The reference fits are Newton's, run to rounding.
PROMISE = 1e-8
# The scikit-learn that Python 3.9 gets has no other way to set the penalty.
pytestmark = pytest.mark.filterwarnings("ignore:'C' was deprecated")


def problem(rows=120, width=4, classes=2, seed=0, useful=3):
    chance = np.random.default_rng(seed)
    X = chance.normal(size=(rows, width))
    scores = X[:, :useful] @ chance.normal(size=(useful, classes))
    return X, np.argmax(scores + chance.gumbel(size=scores.shape), axis=1)


def their_fit(X, y, l2, weights=None):
    C = 1 / (l2 * (len(y) if weights is None else weights.sum()))
    model = linear_model.LogisticRegression(C=C, solver="newton-cholesky", tol=1e-13)
    return model.fit(X, y, weights)


def their_probabilities(X, y, l2, weights=None):
    result = np.empty((len(y), len(set(y))))
    for train, test in ml.stratified_folds(y):
        model = their_fit(X[train], y[train], l2, None if weights is None else weights[train])
        result[test] = model.predict_proba(X[test])
    return result


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_cross_validation_and_choice_agree_with_scikit_learn(classes, weighted):
    X, y = problem(classes=classes)
    weights = np.linspace(0.2, 3, len(y)) if weighted else None
    template = LogisticRegression(l2=0.1)
    expected = {l2: their_probabilities(X, y, l2, weights) for l2 in (1.0, 0.1, 0.001)}
    losses = [metrics.log_loss(y, p, sample_weight=weights) for p in expected.values()]
    result = ml.cross_validate(template, X, y, weights)
    np.testing.assert_allclose(result.probabilities, expected[0.1], rtol=0, atol=PROMISE)
    assert result.evaluation().log_loss == pytest.approx(losses[1], abs=PROMISE)
    assert str(result.evaluation()).startswith("Cross-validated on 120")
    choice = ml.choose_penalty(template, X, y, "l2", [0.001, 1, 0.1], weights)
    assert choice.values == list(expected)
    assert choice.log_losses == pytest.approx(losses, abs=PROMISE)
    assert choice.best == choice.values[np.argmin(losses)]
    assert not hasattr(template, "coef_")


@pytest.mark.parametrize("classes", [2, 3])
def test_the_auc_is_the_mean_over_the_folds(classes):
    X, y = problem(classes=classes)
    p, flags = their_probabilities(X, y, 0.1), np.eye(classes)[y]
    each = [metrics.roc_auc_score(flags[test], p[test]) for _, test in ml.stratified_folds(y)]
    found = ml.cross_validate(LogisticRegression(l2=0.1), X, y).evaluation()
    assert (found.auc, found.folds_averaged) == (pytest.approx(np.mean(each), abs=1e-14), 5)


def test_a_model_with_no_features_ranks_by_chance():
    X, y = [[i * 7 % 11] for i in range(60)], [1] * 13 + [0] * 47
    found = ml.cross_validate(LogisticRegression(l1=10), X, y).evaluation()
    assert (found.auc, found.auc_sd, found.calibration_slope) == (0.5, 0.0, None)


@pytest.mark.parametrize("seed", range(3))
def test_folds_keep_a_cluster_whole_and_share_out_the_classes(seed):
    X, y = problem()
    cluster = np.random.default_rng(seed).integers(30, size=len(y))
    folds = ml.stratified_folds(y, seed=seed, cluster=cluster)
    assert sorted(row for _, test in folds for row in test) == list(range(len(y)))
    expected = np.empty((len(y), 2))
    for train, test in folds:
        assert not set(cluster[train]) & set(cluster[test])
        assert np.abs(np.bincount(y[test]) - np.bincount(y) / 5).max() <= np.bincount(cluster).max()
        expected[test] = their_fit(X[train], y[train], 0.1).predict_proba(X[test])
    model = LogisticRegression(l2=0.1)
    found = ml.cross_validate(model, X, y, seed=seed, cluster=cluster).probabilities
    np.testing.assert_allclose(found, expected, rtol=0, atol=PROMISE)
    choice = ml.choose_penalty(model, X, y, "l2", [0.1], seed=seed, cluster=cluster)
    assert choice.log_losses == pytest.approx([metrics.log_loss(y, expected)], abs=PROMISE)


def test_counted_rows_stay_with_their_cluster_and_few_clusters_make_few_folds():
    X, y = problem(rows=30)
    model, counts, cluster = LogisticRegression(l2=0.1), np.arange(30) % 4, np.arange(30) % 3
    counted = ml.cross_validate(model, X, y, counts, counts=True, cluster=cluster).evaluation()
    X, y, cluster = (part.repeat(counts, axis=0) for part in (X, y, cluster))
    repeated = ml.cross_validate(model, X, y, cluster=cluster).evaluation()
    assert counted.log_loss == pytest.approx(repeated.log_loss, abs=PROMISE)
    assert counted.folds_averaged == 3


def test_choice_weighs_held_out_rows_by_class_as_the_fit_does():
    X, y = problem()
    weights = np.where(y, 5.0, 1.0)
    choice = ml.choose_penalty(LogisticRegression(class_weight={0: 1, 1: 5}), X, y, "l2", [0.1])
    expected = metrics.log_loss(y, their_probabilities(X, y, 0.1, weights), sample_weight=weights)
    assert choice.log_losses == pytest.approx([expected], abs=PROMISE)


def test_preparation_and_tuning_see_training_rows_only():
    X, y = problem()
    seen = []

    def prepare(train, test):
        scaler = ml.StandardScaler().fit(X[train])
        return scaler.transform(X[train]), scaler.transform(X[test])

    def tune(X_train, y_train, weights):
        seen.append((len(X_train), len(y_train), weights))
        return LogisticRegression(l2=0.5)

    result = ml.cross_validate(LogisticRegression(), None, y, prepare=prepare, tune=tune)
    assert seen == [(96, 96, None)] * 5
    for train, test in ml.stratified_folds(y):
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        expected = their_fit(Z[train], y[train], 0.5).predict_proba(Z[test])
        found = [result.probabilities[row] for row in test]
        np.testing.assert_allclose(found, expected, rtol=0, atol=PROMISE)


def test_counts_give_the_figures_of_repeated_rows():
    X, y = problem(rows=40)
    counts = np.r_[1, np.arange(39) % 7]
    model = LogisticRegression(l2=0.01)
    result = ml.cross_validate(model, X, y, counts, counts=True)
    expected = their_probabilities(X.repeat(counts, axis=0), y.repeat(counts), 0.01)
    loss = metrics.log_loss(y.repeat(counts), expected)
    assert result.evaluation().log_loss == pytest.approx(loss, abs=PROMISE)
    assert result.evaluation().rows == np.count_nonzero(counts)
    for count, found, units in zip(
        counts, result.probabilities, np.split(expected, counts.cumsum())
    ):
        assert found == (pytest.approx(units.mean(axis=0), abs=PROMISE) if count else None)
    choice = ml.choose_penalty(model, X, y, "l2", [0.01], counts, counts=True)
    assert choice.log_losses == pytest.approx([loss], abs=PROMISE)


def test_huge_counts_are_dealt_with_binomial_spread_and_none_is_lost():
    counts = [1e9] * 400 + [3.0] * 50 + [5.0]
    hands = deal_rows([0] * 450 + [1], counts, True, 5, 0)
    assert sum(hands, Counter()) == dict(enumerate(counts))
    assert [hand[450] for hand in hands] == [1] * 5
    for hand in hands:
        # The standard deviation of 400 draws has a relative error of 1/√800; allow four of those.
        spread = np.std([hand[row] for row in range(400)])
        assert spread == pytest.approx((1e9 * 0.2 * 0.8) ** 0.5, rel=4 / 800**0.5)


def test_a_separated_fold_is_named_and_the_rest_are_scored():
    data = pd.read_csv(Path(__file__).parent / "data/worked/pipeline_600.csv")
    data = data[data.split == "train"]
    X, y = data[["x1", "x2"]], data.y
    results = [ml.cross_validate(LogisticRegression(), X, y, seed=seed) for seed in range(3)]
    result = next(each for each in results if each.failures)
    assert "separat" in result.failures[0]
    assert result.probabilities.count(None) == 96 * len(result.failures)
    assert result.evaluation().rows == 480 - 96 * len(result.failures)
    assert "may flatter" in result.evaluation().notes[-1]


def test_nothing_is_scored_when_every_fold_is_separated():
    X, y = [[k] for k in range(20)], [0] * 10 + [1] * 10
    result = ml.cross_validate(LogisticRegression(), X, y)
    assert (result.evaluation(), len(result.failures)) == (None, 5)
    choice = ml.choose_penalty(LogisticRegression(), X, y, "l2", [1, 0])
    assert choice.values == [1]
    assert choice.failures[0].startswith("l2=0 was left out")
    with pytest.raises(ml.SeparationError):
        ml.choose_penalty(LogisticRegression(), X, y, "l2", [0])


@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_a_loss_that_never_turns_is_reported(penalty):
    X, y = [[k % 2 * 10 + k / 20] for k in range(20)], [0, 1] * 10
    choice = ml.choose_penalty(LogisticRegression(), X, y, penalty, folds=2)
    assert choice.best == choice.values[-1]
    assert "still falling" in choice.failures[0]


def test_a_class_of_one_row_costs_one_fold():
    X, y = problem(rows=40)
    y[7] = 2
    model = LogisticRegression(l2=1)
    for result in ml.cross_validate(model, X, y), ml.choose_penalty(model, X, y, "l2", [1]):
        assert len(result.failures) == 1
        assert "every row of class 2" in result.failures[0]


def test_fewer_rows_than_folds_are_left_out_one_at_a_time():
    result = ml.cross_validate(LogisticRegression(l2=1), [[0], [1], [2], [3]], [0, 1, 0, 1])
    evaluation = result.evaluation(names=["stay", "leave"])
    assert (evaluation.rows, evaluation.classes) == (4, ["stay", "leave"])
    assert sorted(evaluation.y) == ["leave", "leave", "stay", "stay"]


def test_sparse_rows_give_the_dense_result():
    X, y = problem()
    X[np.abs(X) < 1] = 0
    rows = [{f"w{j}": x for j, x in enumerate(row) if x} for row in X.tolist()]
    found = ml.cross_validate(LogisticRegression(l2=0.1), rows, y).probabilities
    np.testing.assert_allclose(found, their_probabilities(X, y, 0.1), rtol=0, atol=PROMISE)


@pytest.mark.parametrize("penalty", ["l2", "l1"])
@pytest.mark.parametrize("shape", ["plain", "mixed units", "noise"])
def test_the_search_does_as_well_as_a_fine_grid(penalty, shape):
    X, y = problem(rows=80, width=6)
    if shape == "mixed units":  # the useful columns are the small ones
        X *= [1e-2, 1e-2, 1e-2, 1e2, 1e2, 1]
    if shape == "noise":
        X = X[:, 3:]
    steps = []
    choice = ml.choose_penalty(
        LogisticRegression(), X, y, penalty, folds=3, progress=lambda *step: steps.append(step)
    )
    grid = np.geomspace(1e2, 1e-7, 37)
    fine = ml.choose_penalty(LogisticRegression(), X, y, penalty, grid, folds=3)
    # A hundredth of the loss is far inside its sampling error, which is a tenth on 80 rows.
    assert min(choice.log_losses) <= 1.01 * min(fine.log_losses)
    assert len(choice.values) < (30 if shape == "mixed units" else 15)
    assert choice.failures == []
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]


@pytest.mark.parametrize("classes", [2, 3])
def test_l2_path_agrees_with_scikit_learn(classes):
    X, y = problem(classes=classes)
    path = ml.penalty_path(LogisticRegression(l2=0.0123), pd.DataFrame(X, columns=[*"abcd"]), y)
    assert path.names == [*"abcd"]
    assert 0.0123 in path.values
    assert path.values == sorted(path.values, reverse=True)
    for value, coef, intercept in list(zip(path.values, path.coefs, path.intercepts))[::4]:
        theirs = their_fit(X, y, value)
        expected = theirs.predict_proba(X)
        theirs.coef_, theirs.intercept_ = np.array(coef), np.array(intercept)
        np.testing.assert_allclose(theirs.predict_proba(X), expected, rtol=0, atol=PROMISE)


@pytest.mark.parametrize("penalty", ["l2", "l1"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"l2": 0.05, "l1": 0.01}, {"penalty_factor": [0, 2, 1, 1]}, {"fit_intercept": False}],
)
def test_each_point_of_a_path_is_the_fit_at_that_value(penalty, settings):
    X, y = problem(rows=60)
    X, offset = X * [1, 1e3, 1e-3, 1] + 5, np.linspace(-1, 1, 60)
    values = [1e250, 1.0, 0.03, 0.02, 1e-6, 0.0]
    path = ml.penalty_path(LogisticRegression(**settings), X, y, penalty, values, offset=offset)
    for value, coef, intercept in zip(values, path.coefs, path.intercepts):
        alone = LogisticRegression(**{**settings, penalty: value}).fit(X, y, offset=offset)
        expected = alone.decision_function(X, 0)
        np.testing.assert_allclose(X @ coef[0] + intercept[0], expected, rtol=0, atol=PROMISE)


def test_a_path_names_the_unpenalised_column_that_separates():
    X, y = [[k, k % 3] for k in range(20)], [0] * 10 + [1] * 10
    with pytest.raises(ml.SeparationError) as refusal:
        ml.penalty_path(LogisticRegression(penalty_factor=[0, 1]), X, y, values=[1])
    assert refusal.value.columns == [0]


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(
    "settings", [{}, {"fit_intercept": False}, {"class_weight": {0: 1, 1: 9}}, {"l2": 0.1}]
)
def test_l1_path_starts_just_above_the_first_entry(settings, standardize):
    X, y = problem()
    flag = dict.fromkeys(np.flatnonzero(X[:, 0] > 0).tolist(), 1.0)
    table = Columns([flag, *(X[:, 1:].T / 3 + 2).tolist()], len(y), None, [standardize] * 4)
    path = ml.penalty_path(LogisticRegression(**settings), table, y, "l1")
    assert not np.any(path.coefs[0])
    assert np.any(path.coefs[1])
    assert np.all(path.coefs[-1])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": LogisticRegression(solver="quick")}, "solver"),
        ({"model": LogisticRegression(l2=0.1, class_weight="even")}, "class_weight"),
        ({"y": [0, 1]}, "X has 4 rows and y has 2"),
        ({"y": [1, 1, 1, 1]}, "only one class"),
        ({"folds": 1}, "folds"),
        ({"cluster": list("aaaa")}, "one cluster"),
        ({"cluster": list("ab")}, "cluster has 2 entries"),
        ({"cluster": [1, 2, None, 1]}, "cluster, row 2"),
        ({"seed": "a"}, "seed"),
        ({"sample_weight": [1, 1, 1.5, 1], "counts": True}, "row 2.*whole"),
    ],
)
@pytest.mark.parametrize("function", [ml.cross_validate, ml.choose_penalty])
def test_bad_input_is_refused(function, changes, message):
    arguments = {"model": LogisticRegression(l2=1), "X": [[0], [1], [2], [3]], "y": [0, 1, 0, 1]}
    with pytest.raises(InputError, match=message):
        function(**{**arguments, **changes})


@pytest.mark.parametrize("function", [ml.penalty_path, ml.choose_penalty])
def test_bad_penalties_are_refused(function):
    X, y = problem(rows=20)
    for arguments, message in [(["l3"], "penalty"), (["l1", [1, -1]], "values")]:
        with pytest.raises(InputError, match=message):
            function(LogisticRegression(), X, y, *arguments)
