"""The metrics against scikit-learn and exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn import calibration, metrics

import minilogreg as ml
from minilogreg import InputError, UndefinedMetricWarning

LABELS = [[0, 1], [-1, 1], [False, True], ["no", "yes"], [0, 1, 2], ["a", "b", "c", "d"]]
ROWS = 90


def close(found, expected):
    # Both sides sum at most 4·ROWS terms of one sign, each rounding by 2⁻⁵³.
    np.testing.assert_allclose(found, expected, rtol=8 * ROWS * 2.0**-53, atol=0)


class Sample:
    """Labels, probabilities with many ties, predictions, and weights with some zeros."""

    def __init__(self, classes, weighted):
        chance = np.random.default_rng([len(classes), weighted])
        truth = chance.integers(len(classes), size=ROWS)
        votes = chance.integers(1, 5, (ROWS, len(classes))) + 2 * np.eye(len(classes))[truth]
        self.classes = classes
        self.rows = (votes / votes.sum(axis=1, keepdims=True)).tolist()
        self.p = [row[1] for row in self.rows] if len(classes) == 2 else self.rows
        self.y = [classes[k] for k in truth]
        self.predicted = [classes[k] for k in votes.argmax(axis=1)]
        weights = chance.random(ROWS) * (chance.random(ROWS) > 0.1)
        self.weights = weights.tolist() if weighted else None
        self.positive = {"pos_label": classes[1]} if len(classes) == 2 else {}

    def both(self, name, second, theirs=(), **options):
        options["sample_weight"] = self.weights
        found = getattr(ml, name)(self.y, second, **options)
        return found, getattr(metrics, name)(self.y, np.array(second), **options, **dict(theirs))


def samples(labels):
    cases = [Sample(classes, weighted) for classes in labels for weighted in (False, True)]
    return pytest.mark.parametrize("s", cases, ids=lambda s: f"{s.classes}{bool(s.weights)}")


@samples(LABELS)
def test_decisions_agree_with_scikit_learn(s):
    for normalize in True, False:
        close(*s.both("accuracy_score", s.predicted, normalize=normalize))
    for normalize in None, "true", "pred", "all":
        close(*s.both("confusion_matrix", s.predicted, normalize=normalize))
    close(*s.both("confusion_matrix", s.predicted, labels=s.classes[:0:-1] + s.classes[:1]))
    for name in "precision_score", "recall_score", "f1_score":
        for average in "macro", "weighted", "micro", None:
            close(*s.both(name, s.predicted, average=average))
        close(*s.both(name, s.predicted, average="micro", labels=s.classes[1:]))
        if s.positive:
            close(*s.both(name, s.predicted, s.positive))
            close(*s.both(name, s.predicted, pos_label=s.classes[0]))


@samples(LABELS[3:])
def test_report_agrees_with_scikit_learn(s):
    for labels in None, s.classes[1:]:
        found, expected = s.both(
            "classification_report", s.predicted, labels=labels, output_dict=True
        )
        found, expected = pd.json_normalize(found), pd.json_normalize(expected)
        assert list(found) == list(expected)
        close(found, expected)
        if not s.weights:
            found, expected = s.both("classification_report", s.predicted, labels=labels, digits=3)
            assert found.split() == expected.split()


@samples(LABELS)
def test_scores_agree_with_scikit_learn(s):
    for normalize in True, False:
        close(*s.both("log_loss", s.p, normalize=normalize))
    close(*s.both("log_loss", s.rows))
    # Class by class, because the scikit-learn that Python 3.9 gets has only the two-class score.
    brier = sum(
        metrics.brier_score_loss(np.array(s.y) == label, column, sample_weight=s.weights)
        for label, column in zip(s.classes, np.array(s.rows).T)
    )
    for p in s.p, s.rows:
        close(
            ml.brier_score_loss(s.y, p, sample_weight=s.weights), brier / (2 if s.positive else 1)
        )
        close(ml.brier_score_loss(s.y, p, sample_weight=s.weights, scale_by_half=False), brier)
    for average in "macro", "weighted", "micro", None:
        close(*s.both("roc_auc_score", s.p, {"multi_class": "ovr"}, average=average))
        close(*s.both("average_precision_score", s.p, s.positive, average=average))
    for average in () if s.weights else ("macro", "weighted"):
        close(*s.both("roc_auc_score", s.p, multi_class="ovo", average=average))


@samples(LABELS[:4])
def test_curves_agree_with_scikit_learn(s):
    for name in "roc_curve", "precision_recall_curve":
        for drop in True, False:
            for found, expected in zip(*s.both(name, s.p, s.positive, drop_intermediate=drop)):
                assert type(found) is list
                close(found, expected)
    for limit in 0.05, 0.5, 1:
        close(*s.both("roc_auc_score", s.p, max_fpr=limit))
    assert ml.roc_auc_score(s.y, s.rows) == ml.roc_auc_score(s.y, s.p)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("n_bins", [1, 4, 7, 10])
def test_calibration_agrees_with_scikit_learn_and_with_repeated_rows(strategy, n_bins):
    chance = np.random.default_rng(n_bins)
    p = chance.integers(0, 21, ROWS) / 20
    y, counts = chance.random(ROWS) < p, chance.integers(0, 4, ROWS)
    options = {"n_bins": n_bins, "strategy": strategy}
    close(ml.calibration_curve(y, p, **options), calibration.calibration_curve(y, p, **options))
    found = ml.calibration_bins(y, p, sample_weight=counts, **options)
    y, p = y.repeat(counts), p.repeat(counts)
    close(found[:2], calibration.calibration_curve(y, p, **options))
    assert sum(found[2]) == len(y)


def test_quantile_bins_share_out_fractional_weights():
    p = [k / 10 for k in range(6)]
    weights = [0.3, 0.1, 0.1, 0.1, 0.1, 0.1]
    close(ml.calibration_bins([0, 1] * 3, p, 2, "quantile", None, weights)[2], [0.4, 0.4])


@pytest.mark.parametrize("seed", range(10))
def test_auc_is_exact_for_ties_and_neighbouring_floats_in_any_order(seed):
    chance = np.random.default_rng(seed)
    scores = (0.5 + chance.integers(0, 6, 40) * 2.0**-53).tolist()
    y = chance.permutation([0, 1, 1, 1] * 10).tolist()
    pairs = [(a, b) for a, i in zip(scores, y) for b, j in zip(scores, y) if i > j]
    exact = Fraction(sum(2 * (a > b) + (a == b) for a, b in pairs), 2 * len(pairs))
    assert ml.roc_auc_score(y, scores) == ml.roc_auc_score(y[::-1], scores[::-1]) == float(exact)


@pytest.mark.parametrize("scale", [1.0, 2.0**-1000, 2.0**1000])
def test_weights_of_any_scale_act_as_repeated_rows(scale):
    s = Sample(["a", "b", "c"], False)
    counts = np.arange(ROWS) % 3
    y, p = np.repeat(s.y, counts), np.repeat(s.rows, counts, axis=0)
    for metric in ml.roc_auc_score, ml.average_precision_score, ml.log_loss, ml.brier_score_loss:
        close(metric(s.y, s.rows, sample_weight=counts * scale), metric(y, p))
    found = ml.roc_auc_score(s.y, s.rows, sample_weight=counts * scale, multi_class="ovo")
    close(found, metrics.roc_auc_score(y, p, multi_class="ovo"))


def test_log_loss_keeps_both_tails():
    assert ml.log_loss([0, 0], [1e-300, 1e-300]) == 1e-300
    close(ml.log_loss([1], [1e-300]), 300 * math.log(10))
    assert ml.log_loss([0, 1], [0.5, 0.0]) == ml.log_loss([0, 1], [1.0, 0.5]) == math.inf
    assert ml.log_loss([0, 1], [1.0, 0.5], sample_weight=[0, 1]) == math.log(2)


def test_labels_name_the_columns_in_their_own_order():
    assert ml.log_loss(["b"], [[0.25, 0.75]], labels=["b", "a"]) == math.log(4)
    assert ml.roc_auc_score(["a", "b"], [0.1, 0.9], pos_label="a") == 0.0
    assert ml.roc_auc_score(["a", "b"], [[0.9, 0.1], [0.2, 0.8]], pos_label="a") == 1.0


def test_any_container_is_read():
    s = Sample(["no", "yes"], False)
    expected = metrics.log_loss(s.y, s.rows)
    for form in tuple, iter, np.array, lambda x: pd.DataFrame(x).squeeze():
        close(ml.log_loss(form(s.y), form(s.rows)), expected)
        close(ml.log_loss(form(s.y), form(s.p)), expected)
    close(ml.log_loss(s.y, list(np.array(s.rows))), expected)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: ml.precision_score([0, 1], [0, 0]), 0.0),
        (lambda: ml.recall_score([0, 0], [0, 1]), 0.0),
        (lambda: ml.f1_score([0, 0], [0, 0]), 0.0),
        (lambda: ml.precision_score([0, 1, 2], [0, 1, 1], average="macro"), 0.5),
        (lambda: ml.roc_auc_score([1, 1], [0.2, 0.3]), math.nan),
        (lambda: ml.roc_auc_score([1, 1], [0.2, 0.3], max_fpr=0.5), math.nan),
        (lambda: ml.roc_auc_score([0, 1], [0.2, 0.3], sample_weight=[0, 1]), math.nan),
        (lambda: ml.roc_auc_score([0, 1], np.eye(3)[:2], labels=[0, 1, 2]), math.nan),
        (lambda: ml.average_precision_score([0, 0], [0.2, 0.3]), math.nan),
        (lambda: ml.roc_curve([0, 0], [0.2, 0.3])[1][-1], math.nan),
        (lambda: ml.precision_recall_curve([0, 0], [0.2, 0.3])[1][0], math.nan),
        (lambda: ml.confusion_matrix([0, 1], [0, 0], normalize="pred")[1][1], 0.0),
        (lambda: ml.classification_report([0, 1], [0, 0], output_dict=True)["1"]["precision"], 0.0),
    ],
)
def test_an_undefined_figure_comes_with_a_warning_at_the_call(call, expected):
    with pytest.warns(UndefinedMetricWarning, match="undefined") as caught:
        np.testing.assert_equal(call(), expected)
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, 1, math.nan])
@pytest.mark.parametrize("average", ["macro", "weighted", None])
def test_zero_division_agrees_with_scikit_learn(value, average):
    y, predicted = [0, 0, 1, 2, 2], [0, 1, 1, 1, 3]
    options = {"average": average, "zero_division": value}
    for name in "precision_score", "recall_score", "f1_score":
        expected = getattr(metrics, name)(y, predicted, **options)
        close(getattr(ml, name)(y, predicted, **options), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ml.accuracy_score([0, 1], [0]), "2 rows and y_pred has 1"),
        (lambda: ml.accuracy_score([], []), "no rows"),
        (lambda: ml.log_loss([], []), "no rows"),
        (lambda: ml.accuracy_score([0, 1], ["0", "1"]), "same type"),
        (lambda: ml.accuracy_score([0, 1], [0.0, 0.7]), "row 1.*predict_proba"),
        (lambda: ml.accuracy_score([0, 1], [0, 1], sample_weight=[0, 0]), "weight"),
        (lambda: ml.f1_score([0, 1], [0, 1], sample_weight=[1e308, 1e308]), "too large"),
        (lambda: ml.precision_score([0, 1, 2], [0, 1, 2]), "average='macro'"),
        (lambda: ml.precision_score([1, 2], [1, 2]), "pos_label=2"),
        (lambda: ml.average_precision_score([1, 2], [0.1, 0.9]), "pos_label=2"),
        (lambda: ml.precision_score(["a", "b"], ["a", "b"], pos_label="c"), "pos_label"),
        (lambda: ml.precision_score(["a"], ["a"]), "only label"),
        (lambda: ml.f1_score([0, 1], [0, 1], average="mean"), "average"),
        (lambda: ml.confusion_matrix([0, 1], [0, 1], labels=["0", "1"]), "labels like 0"),
        (lambda: ml.confusion_matrix(range(6000), range(6000)), "limit"),
        (lambda: ml.log_loss([0, 1], [0.5, 1.5]), "row 1.*from 0 to 1"),
        (lambda: ml.log_loss([0, 1], [[0.5, 0.5], [0.2, 0.2]]), "row 1.*sum to 0.4"),
        (lambda: ml.log_loss([0, 1], [[0.5, 0.5], [1.0]]), "rows differ"),
        (lambda: ml.log_loss([0, 1], [[0.5, 0.5], 1.0]), "rows differ"),
        (lambda: ml.log_loss([0, 1], np.eye(3)[:2]), "labels="),
        (lambda: ml.log_loss([0, 5], [0.1, 0.2], labels=[0, 1]), "row 1: 5"),
        (lambda: ml.roc_auc_score([0, 1], [0.1, math.nan]), "row 1"),
        (lambda: ml.roc_auc_score([0, 1, 2], [0.1, 0.2, 0.3]), "two classes"),
        (lambda: ml.roc_auc_score([0, 1], None), "y_score"),
        (lambda: ml.calibration_curve([0, 1], [0.1, 0.2], n_bins=0), "n_bins"),
        (lambda: ml.cost_threshold(-1, 2), "costs"),
        (lambda: ml.cost_threshold(0, 0), "costs"),
        (lambda: ml.Evaluation([0, 1], [0.1, 0.9], [0, 1]), "predict_proba"),
        (lambda: ml.Evaluation([0, 2], np.eye(2), [0, 1]), "row 1: 2"),
        (lambda: ml.Evaluation([0, 1], np.eye(2), [0, 1], threshold=50), "threshold"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_cost_threshold():
    assert ml.cost_threshold(1, 9) == 0.1
    assert ml.cost_threshold(1e308, 1e308) == 0.5


@samples(LABELS[3:])
def test_evaluation_agrees_with_scikit_learn_when_classes_are_not_sorted(s):
    classes, rows = s.classes[::-1], [row[::-1] for row in s.rows]
    found = ml.Evaluation(s.y, rows, classes, 0.4, s.weights)
    weights, p = {"sample_weight": s.weights}, np.array(rows)
    if s.positive:
        predicted = np.where(p[:, 1] >= 0.4, classes[1], classes[0])
        how, flags, scores = {"pos_label": classes[1]}, np.array(s.y) == classes[1], p[:, 1]
    else:
        predicted = np.array(classes)[p.argmax(axis=1)]
        how, flags, scores = {"average": "macro"}, np.array(s.y)[:, None] == classes, p
    close(found.accuracy, metrics.accuracy_score(s.y, predicted, **weights))
    close(found.confusion, metrics.confusion_matrix(s.y, predicted, labels=classes, **weights))
    expected = metrics.precision_recall_fscore_support(
        s.y, predicted, **{"average": "binary", **how}, **weights
    )
    close([found.precision, found.recall, found.f1], expected[:3])
    close(found.log_loss, metrics.log_loss(s.y, s.rows, **weights))
    close(found.brier, np.average(((flags - scores) ** 2).reshape(ROWS, -1).sum(1), 0, s.weights))
    close(found.auc, metrics.roc_auc_score(flags, scores, **weights))
    close(found.average_precision, metrics.average_precision_score(flags, scores, **weights))
    counts = metrics.multilabel_confusion_matrix(s.y, predicted, labels=classes, **weights)
    tn, fp, fn, _ = counts[1 if s.positive else 0 :].reshape(-1, 4).T
    close(found.specificity, np.mean(tn / (tn + fp)))
    close(found.negative_predictive_value, np.mean(tn / (tn + fn)))
