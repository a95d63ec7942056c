"""Cases for inference and the metrics."""

from __future__ import annotations

import random
from collections.abc import Iterator
from math import log, nan
from typing import Any

from .cases import Case, sample, weights


def inference() -> Iterator[Case]:
    mixed = sample(62, 24)
    mixed["X"] = [[round(2000 + 10 * a), round(b * 1e-4, 6)] for a, b in mixed["X"]]
    data = {
        "one-column": sample(60, 13, 1),
        "three-columns": sample(61, 30, 3),
        "units": mixed,
        "softmax": sample(63, 28, 2, 3),
    }
    for name, args in data.items():
        n = len(args["y"])
        counts = {"sample_weight": weights(7, n, 0, 1, 2, 3, 8), "weight_kind": "counts"}
        sampled = {"sample_weight": weights(8, n, 120.5, 300, 875), "weight_kind": "sampling"}
        for clause in ("INF-1", "INF-2", "INF-3", "INF-4"):
            yield Case(clause, name, "inference", args)
        yield Case("INF-5", name, "inference", {**args, "robust": True})
        yield Case("INF-6", name, "inference", {**args, **counts})
        yield Case("INF-6", f"{name}-robust", "inference", {**args, **counts, "robust": True})
        yield Case("INF-7", name, "inference", {**args, **sampled})
    for level in (0.5, 0.9, 0.999):
        yield Case("INF-2", "level", "inference", {**data["one-column"], "level": level})
    strong = {"X": [[0], [0], [1], [1]], "y": [0, 1, 0, 1], "weight_kind": "counts"}
    for counts_of_cells in ([150, 40, 45, 160], [900, 300, 250, 1000]):
        for clause in ("INF-2", "INF-4"):
            yield Case(clause, "tiny-p", "inference", {**strong, "sample_weight": counts_of_cells})


def _scored(
    seed: int, rows: int, places: int, weighted: bool
) -> tuple[dict[str, Any], list[float]]:
    rng = random.Random(seed)
    p = [round(rng.uniform(0.06, 0.94), places) for _ in range(rows)]
    y = [0, 1, *(int(rng.random() < chance) for chance in p[2:])]
    return {"y": y, **({"sample_weight": weights(seed, rows)} if weighted else {})}, p


def metrics() -> Iterator[Case]:
    shapes = {"plain": (11, 3, False), "ties": (19, 1, False), "weights": (14, 1, True)}
    for seed, (name, shape) in enumerate(shapes.items(), 70):
        labels, p = _scored(seed, *shape)
        calls = {**labels, "predicted": [int(chance > 0.4) for chance in p]}
        for op in ("confusion_matrix", "accuracy_score"):
            yield Case("MET-1", name, op, calls)
        for op in ("precision_score", "recall_score", "f1_score"):
            yield Case("MET-2", name, op, calls)
        rows = [[round(1 - chance, 3), chance] for chance in p]
        yield Case("MET-3", name, "log_loss", {**labels, "proba": rows})
        yield Case("MET-4", name, "brier_score_loss", {**labels, "p": p})
        yield Case("MET-5", name, "roc_auc_score", {**labels, "scores": p})
        yield Case("MET-6", name, "average_precision_score", {**labels, "scores": p})
    three = {"y": [0, 1, 2, 2, 1, 0, 2], "predicted": [0, 2, 2, 1, 1, 1, 0]}
    yield Case("MET-1", "three-classes", "confusion_matrix", three)
    yield Case("MET-1", "three-classes", "accuracy_score", three)
    rows = [[0.7, 0.2, 0.1], [0.25, 0.25, 0.5], [0.1, 0.6, 0.3]]
    yield Case("MET-3", "three-classes", "log_loss", {"y": [0, 2, 1], "proba": rows})
    yield Case("MET-3", "confident", "log_loss", {"y": [0, 1], "proba": [[1e-14, 1 - 1e-14]] * 2})
    rankings = {
        "all-tied": [0.3] * 5,
        "near-ties": [0.5, 0.5 + 2**-53, 0.5 + 2**-52, 0.5 - 2**-54, 0.5 + 2**-51],
        "tiny": [1e-300, 3e-300, 2e-300, 0.0, 4e-300],
        "reversed": [9.0, -3.0, -4.0, 7.0, -1e6],
        "signed-zeros": [0.0, -0.0, 1.0, -0.0, 0.0],
    }
    for name, scores in rankings.items():
        for clause, op in {"MET-5": "roc_auc_score", "MET-6": "average_precision_score"}.items():
            yield Case(clause, name, op, {"y": [0, 1, 1, 0, 1], "scores": scores})
    undefined = {"value": nan, "refused": ["input"]}
    no_calls, no_positives = {"y": [0, 1], "predicted": [0, 0]}, {"y": [0, 0], "predicted": [0, 1]}
    yield Case("MET-7", "precision", "precision_score", no_calls, undefined)
    yield Case("MET-7", "recall", "recall_score", no_positives, undefined)
    yield Case("MET-7", "auc", "roc_auc_score", {"y": [0, 0], "scores": [0.1, 0.6]}, undefined)


_CALLS = {"precision_score": "MET-2", "recall_score": "MET-2", "f1_score": "MET-2"}
_RANKINGS = {
    "roc_auc_score": "MET-5",
    "average_precision_score": "MET-6",
    "roc_curve": "MET-9",
    "precision_recall_curve": "MET-10",
}


def edges() -> Iterator[Case]:
    """Zero weights, at the top score too; exact 0 and 1; and classes that one list lacks."""
    y, p = [1, 0, 1, 0, 1, 0, 0, 1], [1.0, 0.0, 0.7, 0.7, 0.3, 0.9, 0.1, 0.55]
    calls = {"y": y, "predicted": [int(chance > 0.5) for chance in p]}
    rows = [[round(1 - chance, 2), chance] for chance in p]
    zeros = {"sample_weight": [0, 2, 1, 0.5, 3, 0, 1, 0]}
    for name, given in {"zero-and-one": {}, "zero-weights": zeros}.items():
        yield Case("MET-3", name, "log_loss", {"y": y, "proba": rows, **given})
        yield Case("MET-4", name, "brier_score_loss", {"y": y, "p": p, **given})
        yield Case("MET-11", name, "calibration_curve", {"y": y, "p": p, "bins": 4, **given})
        for op, clause in _RANKINGS.items():
            yield Case(clause, name, op, {"y": y, "scores": p, **given})
    for op, clause in {"confusion_matrix": "MET-1", "accuracy_score": "MET-1", **_CALLS}.items():
        yield Case(clause, "zero-weights", op, {**calls, **zeros})
    for op in _CALLS:
        yield Case("MET-2", "no-hits", op, {"y": [0, 1, 1], "predicted": [1, 0, 0]})
    yield Case("MET-2", "no-calls", "f1_score", {"y": [0, 1, 1], "predicted": [0, 0, 0]})
    for op, clause in _RANKINGS.items():
        yield Case(clause, "any-scores", op, {"y": y, "scores": [3, -2, 0, 0, 40, -7.5, 2, -2]})
    wrong = {"y": [1, 0, 1], "proba": [[1.0, 0.0], [0.5, 0.5], [0.2, 0.8]]}
    yield Case("MET-3", "certain-and-wrong", "log_loss", wrong, {"at_least": -log(1e-15) / 3})
    yield Case("MET-3", "awkward-weightless", "log_loss", {**wrong, "sample_weight": [0, 1, 2]})
    rows = [[0.7, 0.2, 0.1], [0.25, 0.25, 0.5], [0.0, 0.6, 0.4]]
    absent = {"y": [0, 2, 2], "proba": rows}
    yield Case("MET-3", "absent-class", "log_loss", absent, needs=["averages"])
    yield Case("MET-11", "empty-bins", "calibration_curve", {"y": y, "p": p, "bins": 13})


def averages() -> Iterator[Case]:
    y = [0, 0, 0, 0, 1, 1, 2, 2, 2, 0]
    lists = {
        "plain": {"y": y, "predicted": [0, 1, 0, 2, 1, 0, 2, 2, 1, 0]},
        "predicted-but-absent": {"y": y, "predicted": [0, 3, 0, 2, 1, 0, 2, 3, 1, 0]},
        "never-predicted": {"y": y, "predicted": [0, 1, 0, 0, 1, 0, 1, 0, 1, 0]},
        "two-classes": {"y": [0, 0, 0, 1, 1], "predicted": [0, 1, 0, 1, 1]},
    }
    lists["weights"] = {**lists["plain"], "sample_weight": [1, 0, 2, 0.5, 3, 1, 1, 4, 2, 1]}
    for name in ("predicted-but-absent", "never-predicted"):
        for op in ("confusion_matrix", "accuracy_score"):
            yield Case("MET-1", name, op, lists[name])
    for name, calls in lists.items():
        for average in ("macro", "weighted", "micro"):
            for op in _CALLS:
                yield Case("MET-8", f"{name}-{average}", op, {**calls, "average": average})
    eighths = zip([5, 2, 4, 1, 2, 4, 1, 3, 2, 6], [2, 5, 1, 3, 4, 3, 2, 1, 5, 1])
    ranked = {"y": y, "scores": [[a / 8, b / 8, 1 - (a + b) / 8] for a, b in eighths]}
    for given in ({}, {"sample_weight": lists["weights"]["sample_weight"]}):
        for average in ("macro", "weighted"):
            for op in ("roc_auc_score", "average_precision_score"):
                yield Case(
                    "MET-8", f"scores-{average}", op, {**ranked, **given, "average": average}
                )
