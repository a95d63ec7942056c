"""Shortcuts that a special shape, type or value sets off."""

from __future__ import annotations

from typing import Any

import numpy as np

from .fitting import reporting, weights_of
from .registry import Mistake, changing, fault, faulty_function, when


def _relabelled(change: Mistake) -> Mistake:
    def labels(call: dict[str, Any]) -> list[Any]:
        first: dict[Any, Any] = {}
        return [first.setdefault(change(label), label) for label in call["y"]]

    return changing(y=labels)


fault(
    "label-one-is-always-positive",
    "FIT-8",
    "fit",
    "Models the label 1, even where it is the first class.",
    when(
        lambda call: set(call["y"]) == {1, 2} and not call["trials"],
        reporting(proba=lambda fit, _: fit["proba"][:, ::-1]),
    ),
)
fault(
    "labels-cast-to-integers",
    "FIT-8",
    "fit",
    "Keeps numeric labels in an array of integers.",
    reporting(classes=lambda fit, _: [int(k) if type(k) is float else k for k in fit["classes"]]),
)
fault(
    "labels-tidied",
    "FIT-8",
    "fit",
    "Strips text labels and folds their case.",
    _relabelled(lambda label: label.strip().lower() if isinstance(label, str) else label),
)
fault(
    "new-rows-take-the-type-of-x",
    "FIT-16",
    "fit",
    "Casts new rows to integers if the fitted ones were.",
    when(
        lambda call: all(type(x) is int for row in call["X"] for x in row),
        changing(X_new=lambda call: np.trunc(call["X_new"]).tolist()),
    ),
)
fault(
    "fitted-values-for-new-rows",
    "FIT-16",
    "fit",
    "Returns the fitted values for any rows of the fitted shape.",
    when(lambda call: len(call["X_new"]) == len(call["X"]), changing(X_new=lambda call: call["X"])),
)
fault(
    "last-full-batch-dropped",
    "FIT-25",
    "fit",
    "Takes the last batch to have n mod 256 rows, even where that is 0.",
    when(
        lambda call: len(call["y"]) > 256 and len(call["y"]) % 256 == 0,
        changing(sample_weight=lambda call: [*weights_of(call)[:-256], *[0.0] * 256]),
    ),
)
fault(
    "equal-weights-dropped",
    "INF-6",
    "inference",
    "Takes equal weights for none, counts too.",
    when(
        lambda call: len(set(call["sample_weight"] or ())) == 1,
        changing(sample_weight=lambda call: None),
    ),
)
fault(
    "share-of-no-trials",
    "FIT-21",
    "fit",
    "Divides the successes by the trials, where there are none too.",
    when(
        lambda call: 0 in (call["trials"] or ()), reporting(proba=lambda f, _: f["proba"] * np.nan)
    ),
)


@faulty_function("FIT-4", "fit")
def empty_model_is_unweighted(right: Mistake, **call: Any) -> Any:
    """Where L1 leaves no column, takes the intercept from the plain share of each class."""
    result = right(**call)
    if call["l1"] and not result["coef"].any():
        return right(**{**call, "sample_weight": None, "class_weight": None, "offset": None})
    return result
