"""Cases whose shapes, types or values happen to be special, and so invite a shortcut."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from minilogreg_conformance.combinations import call_with

from .cases import Case, sample, weights
from .fits import BINARY, FAMILIES, THREE, column, fit, rows_of
from .large import drawn, table
from .options import NEW_ROWS, fit_with, inference_with

LABELS = {
    "one-two": (1, 2),
    "zero-two": (2, 0),
    "minus-one-zero": (-1, 0),
    "huge": (2**32 + 1, 2**32),
    "only-case-differs": ("yes", "Yes"),
    "only-a-space-differs": ("a ", "a"),
    "digits-as-text": ("9", "10"),
    "same-number-as-text": ("1.0", "1"),
    "empty-and-accented": ("é", ""),
    "from-one": (1, 2, 3),
    "with-a-gap": (0, 1, 3),
    "prefixes": ("ab", "a", "abc"),
}


def labels() -> Iterator[Case]:
    for name, names in LABELS.items():
        data = BINARY if len(names) == 2 else THREE
        args = {**data, "y": [names[k] for k in data["y"]], "X_new": NEW_ROWS}
        yield Case("FIT-8", name, "fit", args, also=["predicted"] * (len(names) == 3))
    yield fit("FIT-8", "fractions", BINARY, y=[k + 0.5 for k in BINARY["y"]], X_new=NEW_ROWS)
    weighted = {**THREE, "y": [(3, 1, 2)[k] for k in THREE["y"]], "class_weight": [4.0, 1.0, 0.5]}
    yield fit("FIT-18", "labels-from-one", weighted, X_new=NEW_ROWS)


def shapes_and_types() -> Iterator[Case]:
    for family, data in FAMILIES.items():
        others = [[b, a] for a, b in data["X"]]
        yield fit("FIT-16", f"everyday-{family}-as-many-rows", data, X_new=others)
        yield fit("FIT-16", f"everyday-{family}-square", data, X_new=NEW_ROWS[2:])
        repeats = [NEW_ROWS[i] for i in (3, 1, 3, 0, 1)]
        yield fit("FIT-16", f"everyday-{family}-repeats", data, X_new=repeats)
        whole = rows_of(data, lambda a, b: [round(2 * a), round(2 * b)])
        yield fit("FIT-16", f"everyday-{family}-whole-numbers", whole, X_new=NEW_ROWS)
        yield fit("FIT-16", f"everyday-{family}-whole-new-rows", data, X_new=[[1, -2], [0, 3]])
        yield fit("FIT-3", f"{family}-whole-numbers", whole, l2=1, X_new=NEW_ROWS)
        negative = rows_of(data, lambda a, b: [round(a - 5, 2), round(-abs(b), 2)])
        yield fit("FIT-9", f"everyday-{family}-negative", negative)
        flags = rows_of(data, lambda a, b: [float(a > 0), b])
        yield fit("FIT-3", f"{family}-flag", flags, l2=0.1, X_new=NEW_ROWS)
        yield fit("FIT-4", f"{family}-flag", flags, l1=0.01, X_new=NEW_ROWS)
        # The new rows vary in a column that the fit saw as constant.
        constant = rows_of(data, lambda a, b: [a, 3.0])
        yield fit(
            "FIT-3", f"awkward-{family}-constant-in-training", constant, l2=0.1, X_new=NEW_ROWS
        )
    yield fit("FIT-3", "square", sample(80, 6, 6), l2=0.1)
    yield fit("FIT-3", "one-positive", BINARY, y=[0] * 14 + [1], l2=0.1)
    yield fit("FIT-6", "class-of-the-last-row", BINARY, y=[*BINARY["y"][:14], 2], l2=0.1)
    yield fit("FIT-6", "a-row-a-class", column([-1, 0.5, 2], [2, 0, 1]), l2=0.1)
    squares_past_32_bits = rows_of(BINARY, lambda a, b: [round(40_000 * a), round(100 * b)])
    yield fit("FIT-9", "whole-numbers", squares_past_32_bits)
    for rows in (256, 1_000, 4_096, 4_097):
        few = drawn(1000, 20, -8, 8, columns=2, over=8)
        yield fit("FIT-25", "round-size", table(rows, 2), X_new=few)
        yield fit("FIT-16", "batch-round-size", BINARY, X_new={**few, "rows": rows})
    yield fit("FIT-25", "thirty-classes", table(150, 1, 30), l2=0.01)
    dozen = {**table(120, 2, 12), "l2": 0.01}
    yield Case("DEC-1", "twelve-classes", "fit", dozen)
    yield Case("INF-2", "five-classes", "inference", sample(81, 45, 1, 5))
    yield Case("INF-5", "five-classes", "inference", {**sample(81, 45, 1, 5), "robust": True})


def special_values() -> Iterator[Case]:
    """Settings that look as if they were not set, rows that count as none, and empty models."""
    for option in ("softmax", "l2", "l1", "no_intercept", "balanced", "offset", "trials", "firth"):
        n = len(call_with([option], 0)["y"])
        s = [2.0, 0.5, 1.0] * (n // 3 - 1) + [0.0, 3.0, 0.0]
        yield fit_with("FIT-5", f"zeros-with-{option}", [option], sample_weight=s)
    for option in ("weights", "softmax", "class_weights", "offset", "trials", "no_intercept"):
        yield fit_with("FIT-4", f"all-zero-with-{option}", [option], 1, l1=3.0)
    yield fit_with("FIT-4", "all-zero-with-weights-softmax", ["weights", "softmax"], 1, l1=3.0)
    yield fit("FIT-4", "equal-penalties", BINARY, l1=0.03, l2=0.03)
    given = {
        "equal": [3.0] * 15,
        "mean-of-one": [0.5, 1.0, 1.5] * 5,
        "sum-of-one": [0.125] + [0.0625] * 14,
        "mask": [1] * 12 + [0] * 3,
        "whole-numbers": weights(3, 15, 1, 2, 7),
    }
    for name, s in given.items():
        yield fit("FIT-5", name, BINARY, sample_weight=s, X_new=NEW_ROWS)
        yield fit("FIT-5", f"{name}-l2", BINARY, sample_weight=s, l2=0.1, X_new=NEW_ROWS)
    far = {"X": [*BINARY["X"], [1e150, -1e150]], "y": [*BINARY["y"], 0], "X_new": NEW_ROWS}
    yield fit("FIT-12", "weightless-outlier", far, sample_weight=[1] * 15 + [0])
    yield fit("FIT-23", "equal-counts", BINARY, firth=True, sample_weight=given["equal"])
    yield fit("FIT-22", "equal", BINARY, l2=0.1, penalty_factor=[4.0, 4.0])
    yield fit("FIT-21", "equal", BINARY, y=weights(1, 15, 0, 1, 2, 3), trials=[3] * 15)
    yield fit("FIT-21", "a-row-of-none", column([0, 1, 2, 3], [1, 0, 4, 3]), trials=[5, 0, 6, 4])
    yield fit_with("FIT-20", "only-in-new-rows", ["offset"], offset=[0.0] * 18)
    for clause, kind in {"INF-6": "counts", "INF-7": "sampling"}.items():
        yield inference_with(clause, "equal", [], sample_weight=[4] * 18, weight_kind=kind)
    yield inference_with("INF-7", "all-one", [], sample_weight=[1] * 18, weight_kind="sampling")
    yield inference_with("INF-11", "one-each", [], trials=[1] * 18)
    yield inference_with("INF-14", "a-row-each", [], cluster=list(range(18)))
    yield inference_with("INF-14", "one-stratum", ["clusters"], strata=[5] * 18)
    yield inference_with("INF-14", "two-clusters", [], cluster=[0, 0, 1] * 6)


def metrics() -> Iterator[Case]:
    y, p = [1, 0, 1, 0, 0, 1], [0.9, 0.9, 0.4, 0.2, 0.6, 0.2]
    given: dict[str, dict[str, Any]] = {
        "equal-weights": {"sample_weight": [2.5] * 6},
        "small-weights": {"sample_weight": [0.01, 0.02, 0.05, 0.01, 0.03, 0.04]},
        "large-whole-weights": {"sample_weight": [70_000, 90_000, 1, 65_536, 3, 80_000]},
    }
    for name, weighted in given.items():
        calls = {"y": y, "predicted": [1, 1, 0, 0, 0, 1], **weighted}
        yield Case("MET-1", name, "confusion_matrix", calls)
        yield Case("MET-2", name, "f1_score", calls)
        yield Case("MET-4", name, "brier_score_loss", {"y": y, "p": p, **weighted})
        yield Case("MET-5", name, "roc_auc_score", {"y": y, "scores": p, **weighted})
        yield Case("MET-6", name, "average_precision_score", {"y": y, "scores": p, **weighted})
    yield Case("MET-4", "one-class", "brier_score_loss", {"y": [1, 1], "p": [0.3, 0.8]})
    yield Case("MET-4", "no-positives", "brier_score_loss", {"y": [0, 0], "p": [0.3, 0.8]})
    rows = [[0.5, 0.3, 0.2], [0.1, 0.1, 0.8], [0.25, 0.5, 0.25], [0.6, 0.3, 0.1]]
    three = {"y": [2, 1, 0, 1], "sample_weight": [1, 0.5, 2, 3]}
    yield Case("MET-3", "three-classes-weights", "log_loss", {**three, "proba": rows})
    for op in ("confusion_matrix", "accuracy_score"):
        yield Case("MET-1", "three-classes-weights", op, {**three, "predicted": [2, 2, 1, 1]})
