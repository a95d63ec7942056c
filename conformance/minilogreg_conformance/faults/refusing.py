"""Mistakes in refusing and in deciding."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..protocol import Refused
from .fitting import full_steps, transformed
from .registry import Mistake, changing, fault, faulty_function


def _otherwise(kind: str, instead: Mistake) -> Mistake:
    """Return the mistake of doing something else where a refusal of this kind is due."""

    def mistake(right: Mistake, **call: Any) -> Any:
        try:
            return right(**call)
        except Refused as refusal:
            if refusal.kind != kind:
                raise
        return instead(right, **call)

    return mistake


fault(
    "separation-goes-unnoticed",
    "REF-1",
    "fit",
    "Returns wherever 25 steps have got to.",
    _otherwise("separation", lambda _, **call: full_steps(call, 25)),
)
fault(
    "separation-as-slow-convergence",
    "REF-2",
    "fit",
    "Only says that it ran out of steps.",
    _otherwise("separation", lambda right, **call: right(**{**call, "l2": 1e-9, "max_iter": 1})),
)
fault(
    "no-input-checks",
    "REF-4",
    "fit",
    "Computes on whatever it is given.",
    _otherwise("input", lambda _, **call: full_steps(call, 25)),
)
fault(
    "last-iterate-returned",
    "REF-5",
    "fit",
    "Runs out of steps, and says nothing.",
    _otherwise("convergence", lambda _, **call: full_steps(call, call["max_iter"])),
)
fault(
    "threshold-ignored",
    "DEC-1",
    "fit",
    "Always predicts the likeliest class.",
    changing(threshold=lambda call: 0.5),
)
fault(
    "tie-goes-to-the-first-class",
    "DEC-1",
    "fit",
    "Tests p > threshold.",
    changing(threshold=lambda call: np.nextafter(call["threshold"], 2.0)),
)
fault(
    "costs-exchanged",
    "DEC-2",
    "cost_threshold",
    "Puts the cost of a miss on top.",
    lambda right, false_alarm, miss: right(miss, false_alarm),
)


@faulty_function("REF-1", "fit")
def only_complete_separation(right: Mistake, **call: Any) -> Any:
    """Looks for perfect prediction, and so misses quasi-complete separation."""
    try:
        return right(**call)
    except Refused as refusal:
        if refusal.details.get("separation") != "quasi-complete":
            raise
    return full_steps(call, 25)


@faulty_function("REF-3", "fit")
def small_probability_means_separation(right: Mistake, **call: Any) -> Any:
    """Reports separation when any fitted probability is below 1e-6."""
    result = right(**call)
    if result["proba"].min() < 1e-6:
        raise Refused("separation")
    return result


@faulty_function("REF-4", "fit")
def missing_cells_become_zero(right: Mistake, **call: Any) -> Any:
    """Fills NaN and null cells with 0."""
    return transformed(right, call, np.nan_to_num) if _has_gap(call) else right(**call)


@faulty_function("DEC-1", "fit")
def threshold_among_many_classes(right: Mistake, **call: Any) -> Any:
    """Applies the rule for two classes, however many there are."""
    result = right(**call)
    calls = result["proba"][:, 1] >= call["threshold"]
    return {**result, "predicted": [result["classes"][int(k)] for k in calls]}


def _has_gap(call: dict[str, Any]) -> bool:
    return any(x is None or x != x for row in call["X"] + call["X_new"] for x in row)
