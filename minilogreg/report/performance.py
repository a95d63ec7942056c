"""Plots of an Evaluation: ROC, precision and recall, reliability and the confusion matrix."""

from __future__ import annotations

import math
from bisect import bisect_right
from operator import ne

from ..metrics.inputs import flag_class
from ..metrics.probabilities import calibration_bins
from ..metrics.ranking import Ranking, shares_of_last
from ..reference import InputError
from .chart import (
    CHART_WIDTH,
    GRID_INK,
    INK,
    LABEL_SIZE,
    LINE_HEIGHT,
    MUTED_INK,
    PICTURE_MARGIN,
    SERIES_INKS,
    Axis,
    Chart,
    Picture,
    series_ink,
    svg_element,
    svg_heading,
    svg_lines,
    svg_text,
    svg_tooltip,
)
from .curves import expect_plottable
from .text import shorten_text, show_count, show_score, show_share, text_width, wrap_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..metrics.evaluation import Evaluation
    from .chart import Picture

    AreaCurve = tuple[float, list[float], list[float]]  # its area, xs and ys

_BASIS_WORDS = {
    "cross-validated": "Cross-validated",
    "training rows": "Measured on the training rows",
    "new rows": "Measured on new rows",
}

_CLASS_NAME_WIDTH = 120
_MOST_MATRIX_CLASSES = 20


def evaluation_basis(evaluation: Evaluation) -> str:
    """Say where the rows came from, which every picture of them must."""
    expect_plottable(evaluation, "basis", "an Evaluation(y, probabilities, classes)")
    weighted = "" if evaluation.sample_weight is None else ", weighted"
    return _BASIS_WORDS[evaluation.basis] + weighted


def _class_chart(
    evaluation: Evaluation, title: str, x_label: str, y_label: str, top: float = 1.0, more: str = ""
) -> Chart:
    basis, classes = evaluation_basis(evaluation), evaluation.classes
    which = f"Positive class: {classes[1]}" if len(classes) == 2 else "Each class against the rest"
    subtitle = f"{basis}. {more}{which}."
    return Chart(title, subtitle, Axis(x_label, [0, top]), Axis(y_label, [0, top]))


def _class_curves(
    chart: Chart, evaluation: Evaluation, name: str, measure: Callable[[Ranking], AreaCurve]
) -> None:
    """Draw each class's curve, named with its area. If colours run out, name the weakest."""
    if evaluation.auc is None:
        where = "every row" if evaluation.folds_averaged is None else "each fold"
        raise InputError(f"the curve needs rows of two classes, and {where} is of one")
    drawn = []
    for k in evaluation.judged():
        curves = list(map(measure, evaluation.rankings(k).values()))
        if curves:
            area, xs, ys = _mean_curve(curves) if len(curves) > 1 else curves[0]
            label = (
                f"{evaluation.classes[k]}: {'mean ' * (len(curves) > 1)}{name} {show_score(area)}"
            )
            drawn.append((area, label, chart.trace(xs, ys)))
    if len(drawn) > len(SERIES_INKS):
        drawn.sort(key=lambda curve: curve[0])
    chart.traced_series([(label, pixels) for _, label, pixels in drawn])


def _mean_curve(curves: list[AreaCurve]) -> AreaCurve:
    """Return the folds' mean height at each pixel across, whose area is their mean area."""
    grid = [(step + 0.5) / CHART_WIDTH for step in range(CHART_WIDTH)]

    def height(x: float, xs: list[float], ys: list[float]) -> float:
        i = bisect_right(xs, x)
        return ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1])

    n = len(curves)
    means = [sum(height(x, xs, ys) for _, xs, ys in curves) / n for x in grid]
    start = sum(ys[0] for _, _, ys in curves) / n
    return sum(area for area, _, _ in curves) / n, [0.0, *grid], [start, *means]


def _roc_points(ranking: Ranking) -> AreaCurve:
    # Within a run of false alarms either curve is straight, so only its ends matter.
    ranking.keep(map(ne, ranking.true, ranking.true[2:]))
    return ranking.auc(), shares_of_last([0, *ranking.false]), shares_of_last([0, *ranking.true])


def _precision_steps(ranking: Ranking) -> AreaCurve:
    ranking.keep(map(ne, ranking.true, ranking.true[2:]))
    recalls = [0.0, *(x for x in shares_of_last(ranking.true) for _ in range(2))]
    precisions = [y for y in ranking.precisions() for _ in range(2)]
    return ranking.average_precision(), recalls[:-1], precisions


def _mark_threshold(chart: Chart, evaluation: Evaluation, x: float, y: float) -> None:
    chart.dot(x, y, INK)
    chart.name_dot(f"threshold {evaluation.threshold:g}", INK)


def plot_roc(evaluation: Evaluation, *, title: str = "ROC curve") -> Picture:
    """Plot recall against the rate of false alarms, over all thresholds."""
    chart = _class_chart(evaluation, title, "False-positive rate", "True-positive rate (recall)")
    _class_curves(chart, evaluation, "AUC", _roc_points)
    chart.guide((0, 0), (1, 1), "chance")
    if len(evaluation.classes) == 2:
        false_rate, true_rate = (row[1] / sum(row) for row in evaluation.confusion)
        _mark_threshold(chart, evaluation, false_rate, true_rate)
    return chart.picture()


def plot_precision_recall(
    evaluation: Evaluation, *, title: str = "Precision and recall"
) -> Picture:
    """Plot precision against recall, in steps whose area is the average precision (AP)."""
    chart = _class_chart(evaluation, title, "Recall", "Precision")
    _class_curves(chart, evaluation, "AP", _precision_steps)
    if len(evaluation.classes) == 2:
        share = _positive_share(evaluation)
        chart.guide((0, share), (1, share), f"chance ({show_share(share)})")
        if evaluation.recall is not None and evaluation.precision is not None:
            _mark_threshold(chart, evaluation, evaluation.recall, evaluation.precision)
    return chart.picture()


def _positive_share(evaluation: Evaluation) -> float:
    return sum(evaluation.confusion[1]) / sum(map(sum, evaluation.confusion))


def plot_reliability(
    evaluation: Evaluation,
    n_bins: int = 10,
    strategy: str | None = None,
    *,
    title: str = "Reliability",
) -> Picture:
    """Plot each bin's observed share against its mean probability. A dot's size shows its rows.

    Bins are "uniform" or "quantile". By default they are uniform, unless one of two classes has
    under a twentieth of the rows: nearly every row would then fall in one bin.
    """
    evaluation_basis(evaluation)
    if strategy is None:
        rare = len(evaluation.classes) == 2 and abs(_positive_share(evaluation) - 0.5) > 0.45
        strategy = "quantile" if rare else "uniform"
    bins, weights = [], evaluation.sample_weight
    for k in evaluation.judged():
        label, column = evaluation.classes[k], evaluation.columns[k]
        flags = list(flag_class(evaluation.y, label))
        bins.append((str(label), *calibration_bins(flags, column, n_bins, strategy, 1, weights)))
    sizes = [size for *_, counts in bins for size in counts]
    highest = max(max(*observed, *means) for _, observed, means, _ in bins)
    top = highest if strategy == "quantile" and 0 < highest < 0.5 else 1.0
    held = " to ".join(dict.fromkeys(map(show_count, (min(sizes), max(sizes)))))
    unit = "rows" if evaluation.sample_weight is None else "in weight"
    more = f"Bins of equal {'width' if strategy == 'uniform' else 'count'}, holding {held} {unit}. "
    chart = _class_chart(evaluation, title, "Predicted probability", "Observed share", top, more)
    chart.series([(name, means, observed) for name, observed, means, _ in bins], width=1)
    chart.guide((0, 0), (top, top), "perfectly calibrated")
    for i, (_, observed, means, counts) in enumerate(bins[: len(SERIES_INKS)]):
        for x, y, count in zip(means, observed, counts):
            chart.dot(x, y, series_ink(i), 2.5 + 4.5 * math.sqrt(count / max(sizes)))
    return chart.picture()


def _most_confused(matrix: list[list[float]]) -> list[int]:
    """Return, in their order, the classes that take part in the most errors."""
    errors = [sum(row) + sum(r[k] for r in matrix) - 2 * row[k] for k, row in enumerate(matrix)]
    return sorted(sorted(range(len(matrix)), key=lambda k: -errors[k])[:_MOST_MATRIX_CLASSES])


def _predicted_names(names: list[str], left: float, top: float, cell: float) -> tuple[str, float]:
    """Return the names over the columns and their height. They stand upright if they must."""
    words = [word for name in names for word in name.split()]
    level = cell >= 80 or all(text_width(word, LABEL_SIZE) <= cell - 4 for word in words)
    longest = max(text_width(name, LABEL_SIZE) for name in names)
    wrapped = [wrap_text(name, cell - 4, LABEL_SIZE, 3) for name in names]
    height = LINE_HEIGHT * max(map(len, wrapped)) if level else min(longest, _CLASS_NAME_WIDTH)
    parts = []
    for k, (name, lines) in enumerate(zip(names, wrapped)):
        x, foot = left + cell * (k + 0.5), top + height
        if level:
            label = svg_lines(x, foot + 7 - LINE_HEIGHT * len(lines), lines, "middle")
        else:
            turn = f"translate({x:.1f} {foot:.1f}) rotate(-90)"
            label = svg_text(0, 0, shorten_text(name, height, LABEL_SIZE), transform=turn)
        parts.append(svg_tooltip(label, name))
    return "".join(parts), height + 5


def _matrix_cell(box: tuple[float, ...], count: float, total: float, right: bool) -> str:
    """Return a cell, blue if right and orange if wrong, shaded by its share of its row."""
    x, y, width, height = box
    share = count / total if total else 0.0
    cell = svg_element(
        "rect",
        x=round(x, 1),
        y=round(y, 1),
        width=width,
        height=height,
        fill="#3d9be0" if right else "#f08a3c",
        fill_opacity=round(0.08 + 0.6 * share, 2) if count else 0,
        stroke=GRID_INK,
    )
    x, y = x + width / 2, y + height / 2
    if height < 50 or not total:
        return cell + svg_text(x, y, show_count(count) if count or height >= 50 else "·", "middle")
    count_text = svg_text(x, y - 8, show_count(count), "middle", font_size=16, font_weight="bold")
    return cell + count_text + svg_text(x, y + 11, show_share(share), "middle")


def plot_confusion_matrix(evaluation: Evaluation, *, title: str = "Confusion matrix") -> Picture:
    """Plot how many rows of each actual class were predicted to be of each class."""
    basis, matrix = evaluation_basis(evaluation), evaluation.confusion
    shown = _most_confused(matrix)
    names = [str(evaluation.classes[k]) for k in shown]
    subtitle = f"{basis}. Shading is the share of the actual class."
    if len(matrix) == 2:
        subtitle += f" Threshold {evaluation.threshold:g}."
    elif len(shown) < len(matrix):
        subtitle += f" The {len(shown)} most confused of {len(matrix):,} classes."

    few = len(shown) <= 4
    rows = [wrap_text(name, _CLASS_NAME_WIDTH, LABEL_SIZE, 3 if few else 2) for name in names]
    left = 38 + max(text_width(line, LABEL_SIZE) for lines in rows for line in lines)
    digits = max(text_width(show_count(x), 17 if few else LABEL_SIZE) for r in matrix for x in r)
    width = round(max(digits + 8, 30, min(140, (420 - left) / len(shown))))
    height = 36 + 110 // len(shown) if few else 32
    whole_width = max(430, left + width * len(shown) + PICTURE_MARGIN)

    parts, top = svg_heading(title, subtitle, whole_width)
    parts.append(
        svg_text(left + width * len(shown) / 2, top + 4, "Predicted", "middle", fill=MUTED_INK)
    )
    heads, head_height = _predicted_names(names, left, top + 16, width)
    top += 16 + head_height
    turn = f"translate(16 {top + height * len(shown) / 2:.1f}) rotate(-90)"
    parts += [heads, svg_text(0, 0, "Actual", "middle", fill=MUTED_INK, transform=turn)]
    for i, (actual, lines) in enumerate(zip(shown, rows)):
        y = top + height * i
        label = svg_lines(left - 8, y + (height - LINE_HEIGHT * (len(lines) - 1)) / 2, lines, "end")
        parts.append(svg_tooltip(label, names[i]))
        row = matrix[actual]
        for j, predicted in enumerate(shown):
            box = (left + width * j, y, width, height)
            parts.append(_matrix_cell(box, row[predicted], sum(row), i == j))
    return Picture(title, whole_width, top + height * len(shown) + PICTURE_MARGIN, parts)
