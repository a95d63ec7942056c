"""The oracle as an adapter."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..protocol import CAPABILITIES, CAPABILITY_OF, Refused
from . import functions, inference, metrics
from .fitting import Fit


class Oracle:
    name = "oracle"
    version = f"numpy {np.__version__}"
    capabilities = CAPABILITIES

    def __getattr__(self, op: str) -> Any:
        if op not in CAPABILITY_OF:
            raise AttributeError(op)
        home = {"metrics": metrics, "inference": inference}.get(CAPABILITY_OF[op], functions)
        return np.errstate(all="ignore")(getattr(home, op))

    def fit(self, X_new: Any, threshold: float, **problem: Any) -> dict[str, Any]:
        if not _well_formed(X_new=X_new, **problem):
            raise Refused("input")
        result = Fit(**problem).result(X_new)
        classes, proba = result["classes"], result["proba"]
        chosen = proba[:, 1] >= threshold if len(classes) == 2 else proba.argmax(axis=1)
        return {**result, "predicted": [classes[int(k)] for k in chosen]}


def _finite(values: Any) -> bool:
    return all(isinstance(x, (int, float)) and math.isfinite(x) for x in values)


def _well_formed(
    X: Any, y: Any, X_new: Any, sample_weight: Any, l2: float, l1: float, **_: Any
) -> bool:
    weights = [1.0] * len(y) if sample_weight is None else sample_weight
    return (
        len(X) == len(y) == len(weights)
        and len(set(y)) > 1
        and all(len(row) == len(X[0]) and _finite(row) for row in [*X, *X_new])
        and _finite([*weights, l2, l1, *(label for label in y if not isinstance(label, str))])
        and min(*weights, l2, l1) >= 0
        and set(y) == {label for label, s in zip(y, weights) if s}
    )
