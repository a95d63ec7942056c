"""The order of classes, and the metrics of rows whose order is a model's own."""

import math
import pickle

import numpy as np
import pytest
from sklearn import metrics

import minilogreg as ml
from minilogreg.inputs.classes import level_order, with_classes

P = np.array([0.1, 0.2, 0.45, 0.6, 0.7, 0.95])
TRUTH = [0, 0, 1, 0, 1, 1]
ROWS = np.c_[1 - P, P].tolist()
METRICS = [
    *["roc_auc_score", "average_precision_score", "log_loss", "brier_score_loss"],
    *["roc_curve", "precision_recall_curve"],
]


def assert_same(name, found):
    expected = getattr(metrics, name)(TRUTH, P)
    for ours, theirs in zip(found, expected) if "curve" in name else [(found, expected)]:
        assert ours == pytest.approx(theirs, abs=1e-14)


@pytest.mark.parametrize(
    "levels",
    [
        ["no", "Yes"],
        ["<20", "20-24", "25–29", "120+", "unknown"],
        ["<=50K", ">50K"],
        ["Under $5,000", "$5,000-$9,999", "$10,000-$99,999", "over $99,999"],
        ["(-inf,-5]", "(-5,0]", "(0,100]", "(100,200]", "(200,1000]", "(1000,inf]"],
        ["< 1 year", "1 year", "2 years", "10+ years"],
        ["0,25-0,5", "0,5-1", "1,5-2", "10-20"],
        [2, 10, "infant 1", "x10", "x2"],
    ],
)
def test_levels_sort_as_a_reader_would_put_them(levels):
    assert sorted(levels[1:] + levels[:1], key=level_order) == levels


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("classes", [("good", "bad"), ("no", "Yes"), (2, 1), (1, 0)])
def test_rows_that_know_their_classes_give_the_figures_of_the_second(name, classes):
    rows = pickle.loads(pickle.dumps(with_classes(ROWS, classes)))
    y = [classes[k] for k in TRUTH]
    assert rows == ROWS
    assert_same(name, getattr(ml, name)(y[::-1], (row for row in rows[::-1])))


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("classes", [("no", "Yes"), ("<20", "20+"), ("5-9", "10-14")])
def test_plain_numbers_need_their_order_where_it_is_in_doubt(name, classes):
    metric, y = getattr(ml, name), [classes[k] for k in TRUTH]
    with pytest.raises(ml.InputError, match="pass pos_label"):
        metric(y, P)
    with pytest.raises(ml.InputError, match="pass labels"):
        metric(y, ROWS, pos_label=classes[1])
    assert_same(name, metric(y, P, pos_label=classes[1]))
    assert_same(name, metric(y, ROWS, labels=classes))


def test_predicted_labels_need_the_positive_class_where_it_is_in_doubt():
    with pytest.raises(ml.InputError, match="pass pos_label"):
        ml.recall_score(["no", "Yes"], ["no", "no"])


def test_the_estimators_rows_need_no_labels():
    X, y = [[x] for x in range(6)], [("no", "Yes")[k] for k in TRUTH]
    rows = ml.LogisticRegression().fit(X, y).predict_proba(X)
    assert ml.roc_auc_score(y, rows) == pytest.approx(8 / 9)


def test_an_evaluation_follows_the_rows_whatever_order_it_is_asked_for():
    rows, y = with_classes(ROWS, ["good", "bad"]), [("good", "bad")[k] for k in TRUTH]
    assert ml.Evaluation(y, rows, ["bad", "good"]).auc == pytest.approx(8 / 9)
    with pytest.raises(ml.InputError, match="classes differ"):
        ml.log_loss(y * 2, rows + with_classes(ROWS, ["bad", "good"]))


@pytest.mark.parametrize(
    ("rows", "scores", "loss"),
    [
        ([[0, 1], [0.5, 0.5]], [900, 0], 900 + math.log(2)),
        ([[0, 1, 0], [1 / 3] * 3], [[0, 900, 0], [5, 5, 5]], 900 + math.log(3)),
    ],
)
def test_log_loss_from_scores_outlasts_a_probability_of_zero(rows, scores, loss):
    result = ml.Evaluation([0, 1], rows, range(len(rows[0])), scores=scores)
    assert result.log_loss == pytest.approx(loss / 2, rel=1e-15)


def test_cross_validation_takes_log_loss_from_scores():
    X, y = [[x % 6] for x in range(60)] + [[1e4]], TRUTH * 10 + [0]
    result = ml.cross_validate(ml.LogisticRegression(), X, y)
    assert result.probabilities[-1][0] == 0
    assert result.evaluation().log_loss > 745 / 61  # exp(-745) is the least float
