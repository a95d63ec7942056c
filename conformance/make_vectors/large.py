"""Cases past the sizes at which code changes path. Their data are recipes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .cases import Case
from .fits import BINARY, THREE, fit

Recipe = dict[str, Any]


def drawn(seed: Any, rows: int, low: Any, high: Any, **more: Any) -> Recipe:
    return {"seed": seed, "rows": rows, "from": low, "to": high, **more}


def table(rows: int, columns: int, classes: int = 2, **changes: Any) -> dict[str, Recipe]:
    """Return X within about ±2, whose columns lean towards the class, and y."""
    X = drawn(11, rows, -512, 512, columns=columns, lean=32, over=256)
    return {"X": {**X, **changes}, "y": drawn(7, rows, 0, classes - 1)}


def _few(columns: int, rows: int = 20) -> Recipe:
    return drawn(1000, rows, -8, 8, columns=columns, over=8)


def _fit(name: str, data: dict[str, Recipe], clause: str = "FIT-25", **settings: Any) -> Case:
    return fit(clause, name, data, X_new=_few(data["X"]["columns"]), **settings)


def _weights(rows: int) -> Recipe:
    return drawn(5, rows, 0, 12, over=4)


def many_rows() -> Iterator[Case]:
    yield fit("FIT-25", "many-rows", table(10_007, 3))
    ordered = table(10_500, 2)
    yield _fit("sorted-by-class", {**ordered, "y": {**ordered["y"], "sorted": True}})
    yield _fit("weights-l2", table(10_100, 2), sample_weight=_weights(10_100), l2=0.01)
    yield _fit("softmax", table(10_100, 2, 3))
    yield _fit("l1", table(10_100, 3), l1=0.02)
    yield _fit("no-intercept", table(5_000, 3), fit_intercept=False)
    yield _fit("twenty-columns", table(2_500, 20, lean=12))
    yield _fit("balanced", table(3_000, 2), class_weight="balanced", l2=0.001)
    yield _fit("factors", table(3_000, 3), penalty_factor=[0, 1, 5], l2=0.05)
    yield _fit("firth", table(1_500, 2), firth=True)
    known = {"offset": drawn(3, 3_000, -4, 8, over=4), "offset_new": drawn(4, 20, -4, 8, over=4)}
    yield _fit("offset", table(3_000, 2), **known)
    yield _fit("trials", table(3_000, 2, 4), trials=drawn(3, 3_000, 3, 9))
    # Of these rows a few dozen are positive, or have the flag, so a sample misjudges them.
    rare = table(6_000, 2)
    yield _fit("large-rare", {**rare, "y": drawn(7, 6_000, 1, 1, one_in=200)}, "FIT-12")
    yield _fit("rare-flag", table(6_000, 3, one_in=[1, 400, 1], lean=[32, 0, 32]))
    columns = {"from": [1_700_000_000, -512], "to": [1_700_086_400, 512], "lean": [4000, 32]}
    yield fit("FIT-9", "large-timestamps", table(3_000, 2, **columns, over=[1, 2**28]))
    yield fit("FIT-13", "large-twins", table(3_000, 3, seed=[11, 12, 11]))
    # The second column is 0 in every row of the first class.
    flag = {"from": [-512, 0], "to": [512, 0], "one_in": [1, 200]}
    yield _fit("large-rare-flag", table(3_000, 2, **flag), "REF-1")


def repeated_rows() -> Iterator[Case]:
    few: dict[str, Any] = {"from": -1, "to": 2, "lean": 1, "over": 2}
    yield _fit("repeated", table(24_000, 1, **few))
    yield _fit("repeated-l2", table(4_000, 2, **few), l2=0.05)
    yield _fit("repeated-weights", table(4_000, 2, **few), sample_weight=_weights(4_000))
    yield _fit("repeated-softmax", table(4_000, 2, 3, **{**few, "from": -3, "to": 3}))
    known = {"offset": drawn(3, 3_000, 0, 2), "offset_new": drawn(4, 20, 0, 2)}
    yield _fit("repeated-offset", table(3_000, 2, **few), **known)


def many_classes_and_columns() -> Iterator[Case]:
    yield _fit("twelve-classes", table(360, 2, 12))
    yield _fit("twelve-classes-l2", table(1_200, 3, 12), l2=0.01, sample_weight=_weights(1_200))
    yield _fit("twelve-classes-l1", table(240, 2, 12), l1=0.01)
    yield _fit("seventy-columns", table(300, 70, lean=6), l2=0.05)
    yield _fit("wide", table(120, 400, lean=6), l2=0.1)
    yield _fit("wide-l1", table(120, 300, lean=12), l1=0.09)
    yield _fit("wide-softmax", table(60, 210, 3, lean=6), l2=0.1)
    yield _fit("mostly-zeros", table(1_200, 20, one_in=10))
    yield _fit("sparse", table(1_200, 20, one_in=10), sparse=True, sample_weight=_weights(1_200))
    words = {"from": 1, "to": 3, "lean": 0, "over": 1, "one_in": 30}
    yield _fit("sparse-wide", table(300, 500, **words), sparse=True, l2=0.01)
    yield _fit("sparse-wide-l1", table(200, 250, 3, **words), sparse=True, l1=0.02, l2=0.01)


def many_new_rows() -> Iterator[Case]:
    yield fit("FIT-16", "batch-binary", BINARY, X_new=_few(2, 20_011))
    yield fit("FIT-16", "batch-softmax", THREE, X_new=_few(2, 10_007))
    yield fit("FIT-17", "batch", BINARY, X_new=_few(2, 10_007))
    yield fit("DEC-1", "batch", BINARY, X_new=_few(2, 10_007), threshold=0.4)


def inference() -> Iterator[Case]:
    yield Case("INF-1", "many-rows", "inference", table(10_100, 2))
    yield Case("INF-3", "many-rows", "inference", table(3_000, 2))
    yield Case("INF-4", "many-columns", "inference", table(400, 12, 3, lean=8))
    yield Case("INF-5", "many-rows", "inference", {**table(3_000, 2), "robust": True})
    repeated = table(3_000, 2, **{"from": -1, "to": 2, "lean": 1, "over": 2})
    sampled = {"sample_weight": drawn(5, 3_000, 1, 3), "weight_kind": "sampling"}
    yield Case("INF-7", "repeated-rows", "inference", {**repeated, **sampled})
    yield Case(
        "INF-14", "repeated-rows", "inference", {**repeated, "cluster": drawn(3, 3_000, 1, 90)}
    )


def metrics() -> Iterator[Case]:
    """With this many rows the pairs of a positive and a negative one pass 2³¹."""
    n = 100_003
    y, weighted = drawn(7, n, 0, 1), {"sample_weight": _weights(n)}
    fine = drawn(12, n, 0, 2**22, lean=2**19, over=2**23)
    coarse = drawn(12, n, 1, 40, lean=8, over=64)
    calls = {"y": y, "predicted": drawn(8, n, 0, 1)}
    yield Case("MET-1", "many-rows", "confusion_matrix", calls)
    yield Case("MET-1", "many-rows-accuracy", "accuracy_score", {**calls, **weighted})
    yield Case("MET-2", "many-rows", "f1_score", calls)
    proba = {**coarse, "columns": 1, "complement": True}
    yield Case("MET-3", "many-rows", "log_loss", {"y": y, "proba": proba})
    yield Case("MET-4", "many-rows", "brier_score_loss", {"y": y, "p": fine})
    yield Case("MET-5", "many-rows", "roc_auc_score", {"y": y, "scores": fine})
    yield Case("MET-5", "many-ties", "roc_auc_score", {"y": y, "scores": coarse, **weighted})
    yield Case("MET-6", "many-rows", "average_precision_score", {"y": y, "scores": fine})
    yield Case("MET-9", "many-rows", "roc_curve", {"y": y, "scores": coarse})
    dozen = {"y": drawn(7, 2_500, 0, 11), "predicted": drawn(8, 2_500, 0, 11)}
    yield Case("MET-1", "twelve-classes", "confusion_matrix", dozen)
    yield Case("MET-8", "twelve-classes", "f1_score", {**dozen, "average": "macro"})
