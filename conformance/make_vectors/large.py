"""Cases past the sizes at which code changes path. Their data are recipes."""

from __future__ import annotations

from collections.abc import Iterator
from math import nan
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
    yield _fit("weights-l2", table(10_100, 2), sample_weight=drawn(5, 10_100, 1, 9), l2=0.01)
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


def with_options() -> Iterator[Case]:
    """A path for large data may forget any option, so each kind of size meets them all."""
    few: dict[str, Any] = {"from": -3, "to": 3, "lean": 1, "over": 2}
    sizes = {
        "rows": table(5_100, 2),
        "rows-softmax": table(5_100, 2, 3),
        "repeats": table(2_100, 2, **few),
        "classes": table(150, 2, 12),
        "columns": table(40, 60, lean=8),
        "columns-softmax": table(24, 30, 3, lean=8),
        "zeros": table(700, 12, one_in=8),
    }
    for name, data in sizes.items():
        n, width, classes = data["X"]["rows"], data["X"]["columns"], data["y"]["to"] + 1
        weighted = {**data, "sample_weight": drawn(5, n, 1, 9, over=4)}
        ridge = {"l2": 0.02} if n < 100 else {}
        yield _fit(f"{name}-weights-no-intercept", weighted, fit_intercept=False, **ridge)
        yield _fit(f"{name}-weights-elastic-net", weighted, l2=0.02, l1=0.004)
        newer: dict[str, Any] = {
            "class_weight": [1.0 + k % 3 for k in range(classes)],
            "penalty_factor": [0.5 + j % 3 for j in range(width)],
            "sparse": name == "zeros",
            "fit_intercept": name != "zeros",
        }
        if classes == 2:
            newer.update(offset=drawn(3, n, 0, 2), offset_new=drawn(4, 20, 0, 2))
        yield _fit(f"{name}-other-options", weighted, l2=0.02, **newer)
    rows = table(2_100, 2)
    for name, bad in {
        "cell": {"X": {**rows["X"], "last": nan}, "X_new": _few(2)},
        "new-cell": {"X_new": {**_few(2, 2_100), "last": nan}},
        "weight": {"sample_weight": drawn(5, 2_100, 1, 9, last=nan)},
    }.items():
        yield Case("REF-4", f"nan-last-{name}", "fit", {**rows, **bad}, {"refused": ["input"]})


def functions() -> Iterator[Case]:
    a, b = (drawn(seed, 2_503, -500, 500, over=64) for seed in (1, 2))
    yield Case("LIN-1", "long", "dot", {"a": a, "b": b})
    yield Case("LIN-2", "long", "norm", {"a": a})
    square = drawn(1, 11, -9, 9, columns=11)
    yield Case("LIN-3", "eleven", "solve", {"A": square, "b": drawn(20, 11, -9, 9)})
    for number, op in {7: "logsumexp", 8: "softmax", 9: "log_softmax"}.items():
        yield Case(f"NUM-{number}", "plain-long", op, {"scores": {**a, "rows": 70}})
    point = {**table(1_100, 2), "theta": [0.25, -0.5, 1.0], "sample_weight": _weights(1_100)}
    for number, op in enumerate(["loss", "gradient", "hessian"], 1):
        yield Case(f"OBJ-{number}", "many-rows", op, point)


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
    rows, counts = (
        table(2_100, 2),
        {"sample_weight": drawn(5, 2_100, 1, 9), "weight_kind": "counts"},
    )
    yield Case("INF-6", "many-rows", "inference", {**rows, **counts})
    yield Case("INF-2", "many-rows-softmax", "inference", table(1_100, 2, 3))
    yield Case("INF-4", "overwhelming", "inference", table(3_000, 2, lean=320))
    grouped = {"trials": drawn(3, 1_100, 3, 9), "offset": drawn(4, 1_100, -4, 4, over=4)}
    yield Case("INF-11", "many-rows", "inference", {**table(1_100, 2, 4), **grouped})
    yield Case("INF-8", "many-rows", "inference", table(1_100, 3, seed=[11, 11, 12]))
    survey = {**counts, "weight_kind": "sampling", "strata": drawn(4, 2_100, 1, 12)}
    yield Case(
        "INF-14", "survey", "inference", {**rows, **survey, "cluster": drawn(3, 2_100, 1, 3)}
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
    m = 10_100
    y, weighted = {**y, "rows": m}, {"sample_weight": _weights(m)}
    calls = {"y": y, "predicted": drawn(8, m, 0, 1), **weighted}
    scored = {"y": y, "scores": {**coarse, "rows": m}, **weighted}
    yield Case("MET-1", "many-weights", "confusion_matrix", calls)
    for op in ("precision_score", "recall_score", "f1_score"):
        yield Case("MET-2", "many-weights", op, calls)
    yield Case(
        "MET-3", "many-weights", "log_loss", {"y": y, "proba": {**proba, "rows": m}, **weighted}
    )
    chances = {"y": y, "p": {**fine, "rows": m}, **weighted}
    yield Case("MET-4", "many-weights", "brier_score_loss", chances)
    yield Case("MET-6", "many-weights", "average_precision_score", scored)
    yield Case("MET-10", "many-weights", "precision_recall_curve", scored)
    yield Case("MET-11", "many-rows", "calibration_curve", {"y": y, "p": chances["p"], "bins": 10})
    distinct = {"y": {**y, "rows": 1_030}, "scores": drawn(12, 1_030, 0, 10**6, lean=10**5)}
    yield Case("MET-9", "many-points", "roc_curve", distinct)
    shares = drawn(20, 200, 1, 10, columns=11, over=128, complement=True)
    yield Case("MET-3", "twelve-classes", "log_loss", {"y": drawn(7, 200, 0, 11), "proba": shares})
    dozen = {"y": drawn(7, 2_500, 0, 11), "predicted": drawn(8, 2_500, 0, 11)}
    yield Case("MET-1", "twelve-classes", "confusion_matrix", dozen)
    yield Case("MET-8", "twelve-classes", "f1_score", {**dozen, "average": "macro"})
