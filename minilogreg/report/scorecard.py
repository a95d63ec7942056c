"""The sections of a page that judge predictions: figures, curves and the threshold."""

from __future__ import annotations

from itertools import repeat
from math import fsum, log

from ..metrics.decisions import Confusion
from ..metrics.evaluation import EVALUATION_FIGURES
from ..metrics.inputs import flag_class
from ..reference import decide
from .markup import html_element, html_figures, html_list, html_table
from .performance import (
    evaluation_basis,
    plot_confusion_matrix,
    plot_precision_recall,
    plot_reliability,
    plot_roc,
)
from .text import show_count, show_figure, show_score, show_share

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ..metrics.evaluation import Evaluation

_FIGURE_MEANINGS = {
    "accuracy": "Share of rows whose class was predicted rightly.",
    "log_loss": "Mean of −log of the probability given to the actual class. Lower is better.",
    "brier": "Mean squared error of the probabilities. Lower is better.",
    "auc": "Chance that a row of the class outranks a row outside it.",
    "calibration_slope": "Ideally 1. Below 1, the probabilities are too extreme.",
    "calibration_intercept": "Ideally 0. Below 0, the probabilities are too high on the whole.",
    "specificity": "Of the rows outside the class, the share that were not predicted to be in it.",
    "negative_predictive_value": "Of the rows predicted outside the class, the share that are.",
    "average_precision": "Precision averaged over every level of recall.",
    "precision": "Of the rows predicted to be of the class, the share that are.",
    "recall": "Of the rows of the class, the share that were found.",
    "f1": "Harmonic mean of precision and recall.",
}
_USUAL_THRESHOLDS = (0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


def _share_or_none(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _baseline_figures(evaluation: Evaluation) -> dict[str, float]:
    """Return the figures of giving every row the classes' overall shares."""
    sizes = list(map(sum, evaluation.confusion))
    shares = [size / fsum(sizes) for size in sizes if size]
    if len(shares) < 2:
        return {}
    two = len(sizes) == 2
    return {
        "accuracy": max(shares),
        "log_loss": -fsum(share * log(share) for share in shares),
        "brier": fsum(share * (1 - share) for share in shares) / (2 if two else 1),
        "auc": 0.5,
        "average_precision": shares[1] if two else 1 / len(shares),
    }


def _show_metric(name: str, value: float | None) -> str:
    if name.startswith("calibration"):
        return show_figure(value and round(value, 3), 3)
    return show_figure(value) if name in ("log_loss", "brier") else show_score(value)


def headline_tiles(evaluation: Evaluation, in_part: bool = False) -> list[tuple[str, str, str]]:
    """Return AUC, calibration and log-loss, each with its basis and what to compare it with."""
    baseline, two = _baseline_figures(evaluation), len(evaluation.classes) == 2
    remarks = {name: f"{_show_metric(name, x)} with no features" for name, x in baseline.items()}
    remarks["calibration_slope"] = "ideally 1"
    return [
        (
            f"{EVALUATION_FIGURES[name]}, {evaluation.basis}" + " in part" * in_part,
            _show_metric(name, getattr(evaluation, name)),
            evaluation.spread(name) or remarks.get(name, ""),
        )
        for name in ("auc", "calibration_slope" if two else "brier", "log_loss")
    ]


def performance_section(evaluation: Evaluation, notes: Sequence[str] = ()) -> list[str]:
    """Return the table of figures and the curves."""
    baseline, classes = _baseline_figures(evaluation), evaluation.classes
    rows, remarks = [], []
    for name, title in EVALUATION_FIGURES.items():
        spread = evaluation.spread(name)
        remarks.append(_FIGURE_MEANINGS[name] + (f" Here: {spread}." if spread else ""))
        values = getattr(evaluation, name), baseline.get(name)
        rows.append((title, *(_show_metric(name, value) for value in values)))
    head = ["Figure", evaluation.basis.capitalize(), "No features"]
    which = (
        f"The class is “{classes[1]}”. From accuracy on, the figures are at the threshold."
        if len(classes) == 2
        else "A figure that belongs to a class is the mean of each against the rest."
    )
    figures_shown = [
        (plot_reliability(evaluation), "On the diagonal, a probability means what it says.")
    ]
    if evaluation.auc is not None:
        figures_shown = [
            (plot_roc(evaluation), "The nearer the top left, the better the rows are ranked."),
            *figures_shown,
            (plot_precision_recall(evaluation), "What finding more of a class costs in precision."),
        ]
    figures_shown.append((plot_confusion_matrix(evaluation), "Orange cells are errors."))
    legend = f"“No features” gives every row the classes’ overall shares. {which}"
    return [
        html_table(head, rows, remarks=remarks),
        html_element("p", legend, "aside"),
        html_list(notes),
        html_figures(*figures_shown),
    ]


def _outcomes_by_threshold(
    evaluation: Evaluation, thresholds: Sequence[float]
) -> Iterator[tuple[float, float, float]]:
    """Yield the weight of the positives found, the positives missed and the false alarms."""
    flags = flag_class(evaluation.y, evaluation.classes[1])
    for threshold in thresholds:
        predicted = list(map(decide, zip(*evaluation.columns), repeat(threshold)))
        matrix = Confusion(flags, predicted, evaluation.sample_weight).matrix([0, 1])
        yield matrix[1][1], matrix[1][0], matrix[0][1]


def _threshold_table(evaluation: Evaluation, costs: Sequence[float] | None) -> str:
    sizes = list(map(sum, evaluation.confusion))
    # A rare class is seldom given a probability as high as the usual thresholds.
    lower = [t for t in (0.001, 0.003, 0.01, 0.02, 0.05) if t >= sizes[1] / sum(sizes) / 2]
    thresholds = sorted({*lower, *_USUAL_THRESHOLDS, evaluation.threshold})
    rows = []
    for threshold, outcome in zip(thresholds, _outcomes_by_threshold(evaluation, thresholds)):
        found, missed, alarms = outcome
        shares = _share_or_none(found, found + missed), _share_or_none(found, found + alarms)
        row = [f"{threshold:g}", *map(show_count, outcome), *map(show_share, shares)]
        rows.append([*row, show_count(costs[0] * alarms + costs[1] * missed)] if costs else row)
    head = ["Threshold", "Found", "Missed", "False alarms", "Recall", "Precision"]
    return html_table(
        [*head, "Total cost"] if costs else head, rows, thresholds.index(evaluation.threshold)
    )


def _class_table(evaluation: Evaluation) -> str:
    matrix, rows = evaluation.confusion, []
    for k, (label, row, column) in enumerate(zip(evaluation.classes, matrix, zip(*matrix))):
        counts = sum(row), sum(column), row[k]
        shares = _share_or_none(row[k], sum(row)), _share_or_none(row[k], sum(column))
        rows.append([str(label), *map(show_count, counts), *map(show_share, shares)])
    return html_table(["Class", "Actual", "Predicted", "Right", "Recall", "Precision"], rows)


def _threshold_rule(positive: object, threshold: float, costs: Sequence[float] | None) -> str:
    rule = f"A row is predicted to be “{positive}” at a probability of {threshold:g} or more."
    if costs:
        return (
            f"{rule} If the probabilities are reliable, that threshold costs least when a false "
            f"alarm costs {costs[0]:g} and a miss costs {costs[1]:g}."
        )
    equal = " That treats a false alarm and a miss as equally costly."
    return rule + equal if threshold == 0.5 else rule


def _threshold_outcome(evaluation: Evaluation) -> str:
    (cleared, alarms), (missed, found) = evaluation.confusion
    negative, positive = evaluation.classes
    return (
        f"{evaluation_basis(evaluation)}: of the {show_count(found + missed)} that are "
        f"“{positive}”, it finds {show_count(found)} and misses {show_count(missed)}. "
        f"Of the {show_count(alarms + cleared)} that are “{negative}”, it raises a false alarm on "
        f"{show_count(alarms)}. A lower threshold trades misses for false alarms."
    )


def decision_section(
    classes: Sequence[object],
    threshold: float,
    costs: Sequence[float] | None,
    evaluation: Evaluation | None,
) -> list[str]:
    """Return the rule that turns probabilities into classes, and what follows from it."""
    if len(classes) > 2:
        rule = "Each row is predicted to be of its likeliest class."
        parts = [html_element("h2", "Predictions by class"), html_element("p", rule)]
        if evaluation:
            parts += [
                html_element("p", f"{evaluation_basis(evaluation)}:"),
                _class_table(evaluation),
            ]
        return parts
    rule = _threshold_rule(classes[1], threshold, costs)
    parts = [html_element("h2", "The threshold"), html_element("p", rule)]
    if evaluation:
        parts.append(html_element("p", _threshold_outcome(evaluation)))
        parts.append(_threshold_table(evaluation, costs))
    return parts
