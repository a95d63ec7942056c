"""Which options can be set together, and a call that sets any choice of them."""

from __future__ import annotations

import random
from collections.abc import Collection
from itertools import combinations
from typing import Any

# Each option that is varied, and the capability that it needs.
FIT_OPTIONS = {
    **{name: name for name in ("softmax", "labels", "weights", "l2", "l1", "no_intercept")},
    **{name: name for name in ("class_weights", "sparse", "offset", "trials", "penalty_factor")},
    **{name: name for name in ("firth", "refit", "step_limit", "scores", "decisions")},
    "balanced": "class_weights",
}
INFERENCE_OPTIONS = {
    **{name: name for name in ("softmax", "offset", "trials", "firth", "profile", "clusters")},
    **dict.fromkeys(["counts", "sampling"], "weights"),
    **dict.fromkeys(["robust", "level"], "inference"),
    "no_intercept": "inference_no_intercept",
    "aliased": "inference_aliased",
    "strata": "clusters",
}
# The specification gives these pairs no meaning.
_CLASHES = {
    "softmax": "offset trials firth profile",
    "firth": "l2 l1 penalty_factor sampling robust clusters strata",
    "profile": "sampling robust clusters strata",
    "trials": "labels",
    "balanced": "class_weights",
    "counts": "sampling strata",
    "robust": "clusters strata",
}


def go_together(options: Collection[str]) -> bool:
    pairs = [pair for a, b in combinations(options, 2) for pair in [(a, b), (b, a)]]
    return not any(b in _CLASHES.get(a, "").split() for a, b in pairs)


def call_with(options: Collection[str], seed: int) -> dict[str, Any]:
    """Return the arguments of an ordinary fit or inference that sets these options and no other.

    The origin and the unit vectors occur under every label, so an optimum exists.
    """
    rng, classes = random.Random(seed), 3 if "softmax" in options else 2

    def picks(count: int, *values: Any) -> list[Any]:
        return [values[int(rng.random() * len(values))] for _ in range(count)]

    cells = [0.0] * 5 + [n / 10 for n in range(-15, 26, 2)]
    X = [row for row in ([0.0, 0.0], [1.0, 0.0], [0.0, 1.0]) for _ in range(classes)]
    y = [*range(classes)] * 3
    for label in picks(6 * classes, 0, *range(classes)):
        a, b = picks(2, *cells)
        X, y = [*X, [a and round(a + label / 2, 1), b]], [*y, label]
    n = len(y)
    trials = picks(n, 2, 3, 5, 8)
    settings: dict[str, dict[str, Any]] = {
        "labels": {"y": [("up", "down", "flat")[label] for label in y]},
        "weights": {"sample_weight": picks(n, 0.5, 1, 2.25, 4)},
        "counts": {"sample_weight": picks(n, 1, 2, 5), "weight_kind": "counts"},
        "sampling": {"sample_weight": picks(n, 40, 75.5, 210), "weight_kind": "sampling"},
        "penalty_factor": {"penalty_factor": [0.25, 3.0], "l2": 0.0 if "l1" in options else 0.05},
        "l2": {"l2": 0.05},
        "l1": {"l1": 0.02},
        "no_intercept": {"fit_intercept": False},
        "class_weights": {"class_weight": [0.5, 3.0, 1.5][:classes]},
        "balanced": {"class_weight": "balanced"},
        "offset": {"offset": picks(n, -0.5, 0.25, 0.5, 1.5)},
        "trials": {"trials": trials, "y": [(t - 1) * k + (t > 3) for t, k in zip(trials, y)]},
        "refit": {"earlier": {"X": [[b + 3, a] for a, b in X[:-2]], "y": y[:-2]}},
        "step_limit": {"max_iter": 1000},
        "decisions": {"threshold": 0.3} if classes == 2 else {},
        "level": {"level": 0.9},
        "profile": {"ci": "profile"},
        "aliased": {"X": [[a, 2 * a, b] for a, b in X]},
        "clusters": {"cluster": [i * i % 11 for i in range(n)]},
        "strata": {"strata": [i % 3 for i in range(n)]},
        **{name: {name: True} for name in ("sparse", "firth", "robust")},
    }
    args: dict[str, Any] = {"X": X, "y": y}
    for name in (name for name in settings if name in options):
        args.update(settings[name])
    if "refit" in options and "labels" in options:
        args["earlier"] = {**settings["refit"]["earlier"], "y": args["y"][:-2]}
    return args


def also_judged(options: Collection[str]) -> list[str]:
    return ["scores"] * ("scores" in options) + ["predicted"] * ("decisions" in options)
