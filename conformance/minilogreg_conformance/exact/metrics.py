"""The metrics and curves, in mpmath."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from .functions import mp, ratio


def _weighted(sample_weight: Any, *columns: Any) -> list[Any]:
    return [row for row in zip(sample_weight or [1] * len(columns[0]), *columns) if row[0]]


def _mean(term: Callable[..., Any], rows: Any) -> Any:
    return mp.fsum(s * term(*row) for s, *row in rows) / mp.fsum(row[0] for row in rows)


def _confusion_matrix(y: Any, predicted: Any, sample_weight: Any, least: int = 0) -> Any:
    size = max(least, max(*y, *predicted) + 1)
    cells = [[mp.zero] * size for _ in range(size)]
    for s, j, k in _weighted(sample_weight, y, predicted):
        cells[j][k] += s
    return cells


def _averaged(figures: Any, sizes: Any, average: str) -> Any:
    weights = sizes if average == "weighted" else [1] * len(sizes)
    return mp.fdot(figures, weights) / mp.fsum(weights)


def _of_calls(formula: Callable[..., Any], average: Any, **args: Any) -> Any:
    """Apply a formula of TP, FP and FN."""
    cells = _confusion_matrix(**args, least=2)
    counts = [
        (row[k], mp.fsum(other[k] for other in cells) - row[k], mp.fsum(row) - row[k])
        for k, row in enumerate(cells)
    ]
    if average is None:
        return formula(*counts[1])
    if average == "micro":
        return formula(*map(mp.fsum, zip(*counts)))
    figures = [formula(*count) if count[0] else 0 for count in counts]
    return _averaged(figures, list(map(mp.fsum, cells)), average)


def _cuts(y: Any, scores: Any, sample_weight: Any) -> list[Any]:
    """Return (score, negative and positive weight at it, and at or above it), from the top."""
    at: dict[Any, Any] = defaultdict(lambda: [0, 0])
    for s, label, score in _weighted(sample_weight, y, scores):
        at[score][label] += s
    cuts, false, true = [], 0, 0
    for score in sorted(at, key=float, reverse=True):
        false, true = false + at[score][0], true + at[score][1]
        cuts.append((score, *at[score], false, true))
    return cuts


def _auc(cuts: Any) -> Any:
    wins = mp.fsum(down * (true - mp.mpf(up) / 2) for _, down, up, _, true in cuts)
    return ratio(wins, cuts[-1][3] * cuts[-1][4])


def _average_precision(cuts: Any) -> Any:
    total = mp.fsum(up * ratio(true, true + false) for _, _, up, false, true in cuts)
    return ratio(total, cuts[-1][4])


def _of_scores(figure: Any, y: Any, scores: Any, sample_weight: Any, average: Any) -> Any:
    if average is None:
        return figure(_cuts(y, scores, sample_weight))
    each = [
        _cuts([label == k for label in y], column, sample_weight)
        for k, column in enumerate(zip(*scores))
    ]
    return _averaged(list(map(figure, each)), [cuts[-1][4] for cuts in each], average)


def _roc_curve(**args: Any) -> Any:
    thresholds, _, _, false, true = zip(*_cuts(**args))
    fpr, tpr = ([ratio(total, totals[-1]) for total in totals] for totals in (false, true))
    return {"thresholds": thresholds, "fpr": fpr, "tpr": tpr}


def _precision_recall_curve(**args: Any) -> Any:
    thresholds, _, _, false, true = zip(*_cuts(**args))
    return {
        "thresholds": thresholds,
        "precision": [ratio(hits, hits + alarms) for hits, alarms in zip(true, false)],
        "recall": [ratio(hits, true[-1]) for hits in true],
    }


def _calibration_curve(y: Any, p: Any, bins: int, sample_weight: Any) -> Any:
    members = defaultdict(list)
    for row in _weighted(sample_weight, y, p):
        members[max(1, int(mp.ceil(row[2] * bins)))].append(row)
    filled = [members[k] for k in sorted(members)]
    return {
        "observed": [_mean(lambda label, _: label, rows) for rows in filled],
        "expected": [_mean(lambda _, chance: chance, rows) for rows in filled],
    }


OPERATIONS: dict[str, Callable[..., Any]] = {
    "confusion_matrix": _confusion_matrix,
    "precision_score": partial(_of_calls, lambda tp, fp, fn: ratio(tp, tp + fp)),
    "recall_score": partial(_of_calls, lambda tp, fp, fn: ratio(tp, tp + fn)),
    "f1_score": partial(_of_calls, lambda tp, fp, fn: ratio(2 * tp, 2 * tp + fp + fn)),
    "accuracy_score": lambda y, predicted, sample_weight: _mean(
        lambda label, call: label == call, _weighted(sample_weight, y, predicted)
    ),
    "log_loss": lambda y, proba, sample_weight: _mean(
        lambda label, row: -mp.log(row[label]), _weighted(sample_weight, y, proba)
    ),
    "brier_score_loss": lambda y, p, sample_weight: _mean(
        lambda label, chance: (chance - label) ** 2, _weighted(sample_weight, y, p)
    ),
    "roc_auc_score": partial(_of_scores, _auc),
    "average_precision_score": partial(_of_scores, _average_precision),
    "roc_curve": _roc_curve,
    "precision_recall_curve": _precision_recall_curve,
    "calibration_curve": _calibration_curve,
}
