"""The oracle as an adapter."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..protocol import CAPABILITIES, CAPABILITY_OF, Refused
from ..rows import classes_of, weighted_rows
from . import functions, inference, metrics
from .fitting import Fit

_HOMES = {"metrics": metrics, "curves": metrics, "inference": inference}


class Oracle:
    name = "oracle"
    version = f"numpy {np.__version__}"
    capabilities = CAPABILITIES

    def __getattr__(self, op: str) -> Any:
        if op not in CAPABILITY_OF:
            raise AttributeError(op)
        home = _HOMES.get(CAPABILITY_OF[op], functions)
        return np.errstate(all="ignore")(getattr(home, op))

    def fit(self, X_new: Any, threshold: float, **problem: Any) -> dict[str, Any]:
        if not _well_formed({"X_new": X_new, **problem}):
            raise Refused("input")
        result = Fit(**problem).result(X_new, problem.get("offset_new"))
        classes, proba = result["classes"], result["proba"]
        chosen = proba[:, 1] >= threshold if len(classes) == 2 else proba.argmax(axis=1)
        return {**result, "predicted": [classes[int(k)] for k in chosen]}


def _finite(values: Any) -> bool:
    return all(isinstance(x, (int, float)) and math.isfinite(x) for x in values)


def _well_formed(args: dict[str, Any]) -> bool:
    X, y, trials = args["X"], args["y"], args.get("trials")
    weights = [1.0] * len(y) if args["sample_weight"] is None else args["sample_weight"]
    by_class = args.get("class_weight") if args.get("class_weight") != "balanced" else None
    factors, offset = args.get("penalty_factor"), args.get("offset")
    sizes = [*weights, args["l2"], args["l1"], *(by_class or ()), *(factors or ()), *(trials or ())]
    shaped = (
        len(X) > 0
        and {len(y), len(weights), len(offset or X), len(trials or X)} == {len(X)}
        and all(len(row) == len(factors or X[0]) and _finite(row) for row in [*X, *args["X_new"]])
        and _finite([*sizes, *(offset or ()), *(k for k in y if not isinstance(k, str))])
        and min(sizes) >= 0 < max(weights)
        and all(0 <= k <= n for k, n in zip(y, trials or ()))
    )
    return shaped and len(set(weighted_rows(args).y)) == len(classes_of(args)) > 1
