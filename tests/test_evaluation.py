"""An Evaluation's interval, calibration and folds, and its reasons for a missing figure."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn import metrics

import minilogreg as ml

_draw = np.random.default_rng(0)
Z = np.round(_draw.normal(size=90) * 2, 1)  # with ties
Y = (_draw.random(90) < expit(0.7 * Z - 0.5)).astype(int)
COUNTS = _draw.integers(0, 4, 90)
# Both sides solve the same smooth problem, and the promise on a fit is 1e-8.
PROMISE = 1e-8


def evaluate(y=Y, z=Z, **options):
    z = np.array(z, float)
    return ml.Evaluation(y, np.c_[expit(-z), expit(z)], [0, 1], **options)


def regression(X, y=Y, **options):
    return sm.GLM(y, X, sm.families.Binomial(), **options).fit(tol=1e-13).params


@pytest.mark.parametrize("counts", [None, COUNTS])
def test_delongs_interval_is_that_of_every_pair_of_rows(counts):
    y, z = (Y, Z) if counts is None else (Y.repeat(counts), Z.repeat(counts))
    wins = (np.sign(z[y == 1][:, None] - z[y == 0]) + 1) / 2
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    expected = wins.mean() + np.array([-1, 1]) * 1.959963984540054 * np.sqrt(variance)
    found = evaluate(sample_weight=counts, counts=True)
    assert [found.auc_low, found.auc_high] == pytest.approx(expected, abs=1e-14)
    assert found.notes == []


@pytest.mark.parametrize("weights", [None, COUNTS, COUNTS * 1e-3 + 1e-4])
@pytest.mark.parametrize("shift", [0, 25, -400])
def test_calibration_is_a_regression_on_the_log_odds(weights, shift):
    found = evaluate(z=Z + shift, sample_weight=weights)
    w = {} if weights is None else {"freq_weights": weights * 1e3}
    assert found.calibration_slope == pytest.approx(
        regression(sm.add_constant(Z), **w)[1], abs=PROMISE
    )
    in_the_large = regression(np.ones(90), offset=Z, **w)[0] - shift
    assert found.calibration_intercept == pytest.approx(in_the_large, abs=PROMISE)


def test_calibration_in_the_large_when_every_row_is_far_on_the_wrong_side():
    # σ(60 + a) + σ(−50 + a) = 1 where the two scores are opposite.
    assert evaluate([0, 1], [60, -50]).calibration_intercept == pytest.approx(-5, abs=PROMISE)


def test_weights_too_far_apart_to_be_added_are_refused():
    with pytest.raises(ml.InputError, match="weights differ"):
        evaluate([0, 1], [0, 1], sample_weight=[1e300, 1e-300])


def test_scores_give_calibration_where_a_probability_is_zero():
    assert evaluate(z=Z + 900).calibration_intercept is None
    found = evaluate(z=Z + 900, scores=Z + 900)
    assert found.calibration_slope == pytest.approx(regression(sm.add_constant(Z))[1], abs=PROMISE)


def test_folds_are_ranked_apart_and_each_has_its_own_intercept():
    folds = np.arange(90) % 3
    folds[np.flatnonzero(Y)[:5]] = 3  # a fold of one class
    z = Z + 4 * folds
    found = evaluate(z=z, folds=folds, basis="cross-validated")
    for name, metric in (
        ("auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
    ):
        each = [metric(Y[folds == k], z[folds == k]) for k in range(3)]
        expected = pytest.approx([np.mean(each), np.std(each, ddof=1)], abs=1e-14)
        assert [getattr(found, name), getattr(found, f"{name}_sd")] == expected
    assert "mean of 3 folds" in str(found)
    both = folds < 3
    slope = regression(np.c_[np.eye(4)[folds][both, :3], z[both]], Y[both])[-1]
    assert found.calibration_slope == pytest.approx(slope, abs=PROMISE)


@pytest.mark.parametrize(
    ("result", "missing", "reason"),
    [
        (lambda: evaluate(sample_weight=COUNTS), "auc_low", "not for sampling weights"),
        (lambda: evaluate(basis="cross-validated"), "auc_high", "each fold has its own"),
        (lambda: evaluate([0, 0, 1], [0, 2, 1]), "auc_low", "two rows of each class"),
        (lambda: evaluate(z=Y + Z / 99), "auc_low", "vary and overlap"),
        (lambda: evaluate(z=Y + Z / 99), "calibration_slope", "separate the classes"),
        (lambda: evaluate(z=0 * Z), "calibration_slope", "do not vary"),
        (lambda: evaluate(folds=range(90)), "auc", "a fold that holds two classes"),
        (lambda: evaluate(folds=np.arange(90) % 15), "calibration_slope", "10 rows each"),
        (lambda: evaluate(0 * Y), "calibration_intercept", "rows of both"),
        (lambda: evaluate(0 * Y), "auc", "every row is of one class"),
        (lambda: evaluate(0 * Y), "average_precision", "no row is 1"),
        (lambda: evaluate(0 * Y), "recall", "no row is 1"),
        (lambda: evaluate(0 * Y + 1), "specificity", "every row is of one class"),
        (lambda: evaluate(threshold=0), "negative_predictive_value", "never vary"),
        (lambda: evaluate(threshold=1), "precision", "no row was predicted"),
        (lambda: evaluate(z=Z + 900), "log_loss", "Log-loss is infinite"),
        (lambda: ml.Evaluation(Y, [[0.5, 0.3, 0.2]] * 90, range(3)), "auc_low", "two classes"),
    ],
)
def test_a_missing_figure_has_its_reason(result, missing, reason):
    found = result()
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))[missing] is None
    assert reason in str(found)


def test_averages_are_over_the_classes_that_have_rows():
    found = ml.Evaluation([0, 2, 2], [[0.8, 0.1, 0.1], [0.1, 0.2, 0.7], [0.1, 0.6, 0.3]], [0, 1, 2])
    assert (found.recall, found.auc) == (0.75, 1.0)
    assert found.notes[0] == "No row is 1: the averages are over the other classes."


def test_the_text_says_whose_rows_they_are_and_leads_with_ranking_and_calibration():
    lines = str(evaluate(basis="training rows")).splitlines()
    assert "used for training" in lines[0]
    assert [line.split("  ")[0] for line in lines[3:5]] == ["ROC AUC", "Calibration slope"]
