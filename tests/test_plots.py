"""The plots, read back by their tick labels and compared with scikit-learn or a formula."""

import math
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import calibration, linear_model, metrics
from svg_reading import Reading, distances, elements, texts

import minilogreg as ml
from minilogreg.report.chart import INK, SERIES_INKS
from minilogreg.report.text import show_odds_ratio

BLUE, ORANGE = SERIES_INKS[:2]
# Coordinates and ticks are each rounded to 0.1; thinning may move a line by 0.5 + 0.2.
ROUNDING, THINNING = 0.2, 0.9


def scored(n, classes=("no", "yes"), weighted=False):
    rng = np.random.default_rng(n)
    p = rng.dirichlet([0.7] * len(classes), n)
    y = np.array(classes)[(p.cumsum(1) < rng.random((n, 1))).sum(1)]
    weights = rng.uniform(0.1, 3, n) if weighted else None
    return y, p, weights, ml.Evaluation(y, p, classes, 0.3, weights, "cross-validated")


def fitted(names=("a", "b"), n=120, classes=2, **options):
    rng = np.random.default_rng(5)
    X = rng.normal(size=(n, len(names)))
    y = (X @ rng.normal(size=(len(names), classes)) + rng.gumbel(size=(n, classes))).argmax(1)
    return ml.LogisticRegression(**options).fit(pd.DataFrame(X, columns=list(names)), y), X, y


def test_a_picture_shows_in_a_notebook_and_saves(tmp_path):
    picture = ml.plot_curves({"温度": ([0, 1], [0, 1])})
    picture.save(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text("utf-8") == picture._repr_svg_() == str(picture)
    assert "温度" in texts(picture)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("<>&\"'\0\ud800")))
def test_any_text_stays_text(name):
    def tags(text):
        picture = ml.plot_curves({text: ([0, 1], [0, 1])}, title=text, x_label=text, y_label=text)
        return {element.tag.split("}")[1] for element in elements(picture, "*")}

    assert tags(name + "</text><script>") == tags("plain")


@pytest.mark.parametrize("offset, spread", [(0, 1), (1.7e9, 50), (0, 1e-12), (-3e200, 1e200)])
def test_ticks_tell_the_truth_in_any_units(offset, spread):
    xs, ys = offset + spread * np.array([0, 0.3, 1]), offset + spread * np.array([1, 0, 0.6])
    reading = Reading(ml.plot_curves({"a": (xs, ys)}))
    assert reading.lines(BLUE)[0] == pytest.approx(reading.pixels(xs, ys), abs=2 * ROUNDING)


def test_a_single_point_is_drawn():
    reading = Reading(ml.plot_curves({"a": ([0], [7])}))
    assert reading.dots(BLUE) == pytest.approx(reading.pixels([0], [7]), abs=ROUNDING)


@pytest.mark.parametrize("weighted", [False, True])
def test_roc_follows_scikit_learn(weighted):
    y, p, weights, evaluation = scored(3000, weighted=weighted)
    picture = ml.plot_roc(evaluation)
    reading = Reading(picture)
    false, true, _ = metrics.roc_curve(y == "yes", p[:, 1], sample_weight=weights)
    (line,) = reading.lines(BLUE)
    assert distances(reading.pixels(false, true), line).max() < THINNING
    rates = metrics.confusion_matrix(
        y == "yes", p[:, 1] >= 0.3, sample_weight=weights, normalize="true"
    )
    assert reading.dots(INK) == pytest.approx(reading.pixels(*rates[:, 1:]), abs=ROUNDING)
    assert f"yes: AUC {metrics.auc(false, true):.3f}" in texts(picture)
    assert "Cross-validated" + ", weighted" * weighted + "." in " ".join(texts(picture))


@pytest.mark.parametrize(
    ("plot", "metric"),
    [
        (ml.plot_roc, metrics.roc_auc_score),
        (ml.plot_precision_recall, metrics.average_precision_score),
    ],
)
def test_the_area_under_a_cross_validated_curve_is_the_mean_of_the_folds(plot, metric):
    y, p, *_ = scored(90)
    folds = np.arange(90) % 3
    second = p[:, 1] ** (1 + 4 * folds)  # so that pooling the folds would spoil the ranking
    picture = plot(ml.Evaluation(y, np.c_[1 - second, second], ["no", "yes"], folds=folds))
    expected = np.mean([metric(y[folds == k] == "yes", p[folds == k, 1]) for k in range(3)])
    reading = Reading(picture)
    (left, foot), (right, top) = reading.pixels([0, 1], [0, 1])
    xs, ys = reading.lines(BLUE)[0].T
    area = np.diff(xs) @ (foot - (ys[1:] + ys[:-1]) / 2) / (right - left) / (foot - top)
    assert area == pytest.approx(expected, abs=THINNING / (foot - top) + 1 / (right - left))
    assert any(text.endswith(f" {expected:.3f}") for text in texts(picture))


def test_the_area_under_each_precision_curve_is_its_average_precision():
    y, p, _, evaluation = scored(60, ("c", "a", "b"))
    picture = ml.plot_precision_recall(evaluation)
    reading = Reading(picture)
    (left, foot), (right, top) = reading.pixels([0, 1], [0, 1])
    for k, label in enumerate("cab"):
        xs, ys = reading.lines(SERIES_INKS[k])[0].T
        area = np.diff(xs) @ (foot - (ys[1:] + ys[:-1]) / 2) / (right - left) / (foot - top)
        expected = metrics.average_precision_score(y == label, p[:, k])
        assert area == pytest.approx(expected, abs=THINNING / (foot - top))
        assert f"{label}: AP {expected:.3f}" in texts(picture)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_reliability_follows_scikit_learn(strategy):
    y, p, _, evaluation = scored(500)
    reading = Reading(ml.plot_reliability(evaluation, 7, strategy))
    shares, means = calibration.calibration_curve(y == "yes", p[:, 1], n_bins=7, strategy=strategy)
    assert reading.dots(BLUE) == pytest.approx(reading.pixels(means, shares), abs=ROUNDING)


def test_a_rare_outcome_is_not_one_dot():
    p = np.linspace(0.001, 0.04, 1000)
    evaluation = ml.Evaluation(np.arange(1000) % 50 // 49, np.column_stack([1 - p, p]), [0, 1])
    assert np.ptp(Reading(ml.plot_reliability(evaluation)).dots(BLUE)[:, 0]) > 200


def test_confusion_has_actual_classes_in_rows():
    y, p, _, evaluation = scored(200, ("c", "a", "b"))
    cells = [e for e in elements(ml.plot_confusion_matrix(evaluation), "text") if e.text.isdigit()]
    cells.sort(key=lambda e: (float(e.get("y")), float(e.get("x"))))
    expected = metrics.confusion_matrix(y, np.array(list("cab"))[p.argmax(1)], labels=list("cab"))
    assert [int(cell.text) for cell in cells] == list(expected.flat)


def test_many_classes_are_cut_down_with_a_word():
    *_, evaluation = scored(400, [f"k{k}" for k in range(25)])
    assert "20 most confused of 25" in " ".join(texts(ml.plot_confusion_matrix(evaluation)))
    assert "15 more" in texts(ml.plot_roc(evaluation))


def test_odds_ratios_of_a_two_by_two_table():
    model = ml.LogisticRegression().fit([[0], [0], [1], [1]], [0, 1, 0, 1], [30, 10, 12, 24])
    picture = ml.plot_odds_ratios(model.summary(weights="counts"))
    reach = 1.959964 * math.sqrt(1 / 30 + 1 / 10 + 1 / 12 + 1 / 24)  # Woolf's interval
    low, high = 6 * math.exp(-reach), 6 * math.exp(reach)
    reading = Reading(picture, log_x=True)
    assert reading.dots(BLUE)[0, 0] == pytest.approx(reading.x(math.log10(6)), abs=ROUNDING)
    ends = reading.x(np.log10([low, high]))
    assert reading.lines(BLUE)[0][:, 0] == pytest.approx(ends, abs=ROUNDING)
    assert f"6.00 ({low:.2f} to {high:.1f})" in texts(picture)


@pytest.mark.parametrize("coef", [-9000, -745.2, -20, -0.3, 0.002, 3, 709.9, 5000])
def test_odds_ratios_keep_three_digits_past_the_range_of_a_float(coef):
    shown = Decimal(show_odds_ratio(coef).replace(",", ""))
    assert abs(shown / Decimal(coef).exp() - 1) < 0.005


def test_an_extreme_odds_ratio_is_an_arrow_and_an_aliased_term_has_no_dot():
    _, X, y = fitted("abc")
    with pytest.warns(ml.AliasWarning):
        model = ml.LogisticRegression().fit(np.column_stack([X * [1, 1, 1e-9], X[:, 0]]), y)
    picture = ml.plot_odds_ratios(model.summary())
    assert len(Reading(picture).dots(BLUE)) == 2
    assert sum(path.get("fill") == BLUE for path in elements(picture, "path")) == 1
    assert "aliased" in texts(picture)


def test_the_forests_figures_fit_in_the_widest_usual_font():
    model = ml.LogisticRegression().fit([[0], [0], [1], [1]], [0, 1, 0, 1], [2, 900, 800, 3])
    picture = ml.plot_odds_ratios(model.summary(weights="counts"))
    (caption,) = (e for e in elements(picture, "text") if " to " in e.text)
    advances = {" ": 651, ".": 651, "(": 799, ")": 799, "-": 739, "e": 1260, "t": 803, "o": 1253}
    ems = sum(advances.get(c, 1303) for c in caption.text) / 2048  # of DejaVu Sans
    assert float(caption.get("x")) + 12 * ems <= picture.width


def test_too_many_terms_leave_the_strongest():
    model, *_ = fitted("abcdef", l2=0.1)
    shown = texts(ml.plot_odds_ratios(model.summary(), max_terms=2))
    strongest = {"abcdef"[j] for j in np.argsort(np.abs(model.coef_[0]))[-2:]}
    assert set(shown) & set("abcdef") == strongest
    assert "The 2 of 6 furthest from 1." in " ".join(shown)


def test_loss_history_and_its_gap():
    history = [0.5 + 10.0**-step for step in range(6)] + [0.5]
    model = SimpleNamespace(loss_history_=history)
    reading = Reading(ml.plot_loss_history(model))
    assert reading.dots(BLUE) == pytest.approx(reading.pixels(range(7), history), abs=ROUNDING)
    reading = Reading(ml.plot_loss_history({"one": model}, gap=True), log_y=True)
    expected = reading.pixels(range(6), range(0, -6, -1))
    assert reading.dots(BLUE)[:6] == pytest.approx(expected, abs=ROUNDING)


def test_a_penalty_path_names_the_largest_coefficient_first():
    _, X, y = fitted("abc")
    path = ml.penalty_path(ml.LogisticRegression(), X, y, "l1", [1, 0.1, 0.01, 0.001, 0])
    picture = ml.plot_penalty_path(path, chosen=0.01)
    reading, coefs = Reading(picture, log_x=True), np.array(path.coefs)[:4, 0]
    largest = np.abs(coefs[2]).argmax()
    expected = reading.pixels([0, -1, -2, -3], coefs[:, largest])
    assert distances(expected, reading.lines(BLUE)[0]).max() < THINNING
    assert texts(picture)[-4] == f"x{largest}"
    assert texts(picture)[-1] == "L1 = 0.01"


@pytest.mark.parametrize("threshold", [0.5, 0.2])
def test_the_boundary_and_contours_lie_where_the_formula_puts_them(threshold):
    model, X, y = fitted()
    frame = pd.DataFrame(X, columns=["a", "b"])[["b", "a"]]
    reading = Reading(ml.plot_decision_boundary(model, frame, y, threshold=threshold))
    (wa, wb), intercept = model.coef_[0], model.intercept_[0]

    def line_of(p):
        b = np.array([-50, 50])
        return reading.pixels(b, (math.log(p / (1 - p)) - intercept - wb * b) / wa)

    for ink, levels in (INK, [threshold] * 2), (BLUE, [0.25, 0.1]), (ORANGE, [0.75, 0.9]):
        assert len(reading.lines(ink)) == 2
        for line, p in zip(reading.lines(ink), levels):
            assert distances(line, line_of(p)).max() < THINNING


def test_a_scikit_learn_model_gets_the_frame_it_was_fitted_on():
    ours, X, y = fitted(l2=1 / 120)
    frame = pd.DataFrame(X, columns=["a", "b"])
    theirs = linear_model.LogisticRegression(tol=1e-10).fit(frame, y)
    a, b = (Reading(ml.plot_decision_boundary(m, frame, y)).lines(INK)[0] for m in (ours, theirs))
    assert distances(a, b).max() < ROUNDING


def test_a_penalised_softmax_is_plotted_against_its_first_class():
    model, *_ = fitted(classes=3, l2=0.1)
    reading = Reading(ml.plot_odds_ratios(model.summary(), scales=[1, 3]), log_x=True)
    scores = model.predict_log_proba(np.array([[0, 0], [1, 0], [0, 3]]))
    log_odds = scores[:, 1:] - scores[:, :1]
    expected = (log_odds[1:] - log_odds[0]).T.ravel() / math.log(10)
    assert reading.dots(BLUE)[:, 0] == pytest.approx(reading.x(expected), abs=ROUNDING)


def test_a_closed_boundary_through_a_transform():
    model = ml.LogisticRegression().restore([0, 1], [[-1.0]], [1.0], [0.0])
    X, y = [[-2, -2], [0, 0], [2, 2]], [0, 1, 0]
    picture = ml.plot_decision_boundary(
        model, X, y, transform=lambda rows: [[a * a + b * b] for a, b in rows]
    )
    reading, turn = Reading(picture), np.linspace(0, 2 * math.pi, 300)
    circle = reading.pixels(np.cos(turn), np.sin(turn))
    for line in reading.lines(INK):
        assert max(distances(line, circle).max(), distances(circle, line).max()) < THINNING
    assert reading.lines(INK)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: ml.plot_roc([0, 1]), "expected an Evaluation"),
        (lambda: ml.plot_roc(ml.Evaluation([1], [[0.5, 0.5]], [0, 1])), "rows of two classes"),
        (lambda: ml.plot_loss_history(ml.LogisticRegression()), "a model fitted"),
        (lambda: ml.plot_odds_ratios(fitted()[0]), r"model\.summary\(\)"),
        (lambda: ml.plot_decision_boundary(*fitted("abc")), "3 columns"),
        (lambda: ml.plot_decision_boundary(*fitted(), threshold=1), "between 0 and 1"),
        (lambda: ml.plot_curves({"a": ([-1e308, 1e308], [1, 2])}), "rescale"),
        (lambda: ml.plot_curves({}), "nothing to plot"),
        (lambda: ml.plot_curves({"a": ([1, 2], [1])}), "2 xs and 1 ys"),
        (lambda: ml.plot_curves({"a": ([1], [math.nan])}), "ys of 'a'"),
        (lambda: ml.plot_curves({"a": ([0], [1])}, log_x=True), "log axis cannot show 0"),
    ],
)
def test_what_cannot_be_drawn_is_refused(call, message):
    with pytest.raises(ml.InputError, match=message):
        call()
