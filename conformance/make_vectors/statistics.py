"""Cases for inference and the metrics."""

from __future__ import annotations

import random
from collections.abc import Iterator
from math import nan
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
