"""Plots of an Evaluation's probabilities: ROC, precision and recall, and reliability."""

from __future__ import annotations

import math
from itertools import chain, repeat
from operator import ne, truediv

from ..metrics.inputs import flag_class
from ..metrics.probabilities import calibration_bins
from ..metrics.ranking import Ranking
from ..reference import InputError
from .axis import Axis
from .chart import Chart, series_ink
from .curves import expect_plottable
from .figures import show_count, show_score, show_share
from .svg import INK, SERIES_INKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..metrics.evaluation import Evaluation
    from .svg import Picture
    from .thinning import Pixel

_BASIS_WORDS = {
    "cross-validated": "Cross-validated",
    "training rows": "Measured on the training rows",
    "new rows": "Measured on new rows",
}


def evaluation_basis(evaluation: Evaluation) -> str:
    """Say where the rows came from, which every picture of them must."""
    expect_plottable(evaluation, "basis", "an Evaluation(y, probabilities, classes)")
    weighted = "" if evaluation.sample_weight is None else ", weighted"
    return _BASIS_WORDS[evaluation.basis] + weighted


def _against_rest(evaluation: Evaluation) -> Iterator[tuple[str, bytes, list[float]]]:
    """Yield the name, flags and probabilities of the positive class, or of each class present."""
    columns = evaluation.columns
    two = len(columns) == 2
    for k, (label, column) in enumerate(zip(evaluation.classes, columns)):
        if k == 1 if two else any(evaluation.confusion[k]):
            yield str(label), flag_class(evaluation.y, label), column


def _class_chart(
    evaluation: Evaluation, title: str, x_label: str, y_label: str, top: float = 1.0, more: str = ""
) -> Chart:
    basis, classes = evaluation_basis(evaluation), evaluation.classes
    which = f"Positive class: {classes[1]}" if len(classes) == 2 else "Each class against the rest"
    subtitle = f"{basis}. {more}{which}."
    return Chart(title, subtitle, Axis(x_label, [0, top]), Axis(y_label, [0, top]))


def _class_rankings(evaluation: Evaluation, curve: str) -> Iterator[tuple[str, Ranking]]:
    if evaluation.auc is None:
        raise InputError(f"the {curve} needs rows of two classes, and every row is of one")
    for name, flags, column in _against_rest(evaluation):
        ranking = Ranking(flags, column, evaluation.sample_weight)
        # Within a run of false alarms both curves are straight, so only its ends matter.
        ranking.keep(map(ne, ranking.true, ranking.true[2:]))
        yield name, ranking


def _fractions(totals: list[float]) -> Iterator[float]:
    return map(truediv, totals, repeat(totals[-1]))


def _draw_class_curves(chart: Chart, curves: list[tuple[float, str, list[Pixel]]]) -> None:
    """Draw (score, name, pixels) curves. If they outnumber the colours, name the weakest."""
    if len(curves) > len(SERIES_INKS):
        curves.sort(key=lambda curve: curve[0])
    chart.traced_series([(name, pixels) for _, name, pixels in curves])


def _mark_threshold(chart: Chart, evaluation: Evaluation, x: float, y: float) -> None:
    chart.dot(x, y, INK)
    chart.name_dot(f"threshold {evaluation.threshold:g}", INK)


def plot_roc(evaluation: Evaluation, *, title: str = "ROC curve") -> Picture:
    """Plot recall against the rate of false alarms, over all thresholds."""
    chart = _class_chart(evaluation, title, "False-positive rate", "True-positive rate (recall)")
    curves = []
    for name, ranking in _class_rankings(evaluation, "ROC curve"):
        area = ranking.auc()
        pixels = chart.trace(_fractions([0, *ranking.false]), _fractions([0, *ranking.true]))
        curves.append((area, f"{name}: AUC {show_score(area)}", pixels))
    _draw_class_curves(chart, curves)
    chart.guide((0, 0), (1, 1), "chance")
    if len(evaluation.classes) == 2:
        false_rate, true_rate = (row[1] / sum(row) for row in evaluation.confusion)
        _mark_threshold(chart, evaluation, false_rate, true_rate)
    return chart.picture()


def _doubled(values: Iterable[float]) -> Iterator[float]:
    return (value for each in values for value in (each, each))


def plot_precision_recall(
    evaluation: Evaluation, *, title: str = "Precision and recall"
) -> Picture:
    """Plot precision against recall, in steps whose area is the average precision (AP)."""
    chart = _class_chart(evaluation, title, "Recall", "Precision")
    curves = []
    for name, ranking in _class_rankings(evaluation, "precision-recall curve"):
        area = ranking.average_precision()
        recalls = chain([0.0], _doubled(_fractions(ranking.true)))
        pixels = chart.trace(recalls, _doubled(ranking.precisions()))
        curves.append((area, f"{name}: AP {show_score(area)}", pixels))
    _draw_class_curves(chart, curves)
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
    bins = [
        (
            name,
            *calibration_bins(list(flags), column, n_bins, strategy, 1, evaluation.sample_weight),
        )
        for name, flags, column in _against_rest(evaluation)
    ]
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
