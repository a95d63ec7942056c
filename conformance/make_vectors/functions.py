"""Cases for the special functions, the linear algebra and the objective."""

from __future__ import annotations

import random
from collections.abc import Iterator
from math import inf, nan
from typing import Any

from .cases import Case, decimals, sample, weights

# Where some formula changes branch, loses its tail, overflows or turns subnormal.
SCORES = {
    "small": [1e-12, 1e-5, 0.3],
    "middle": [1.0, 2.5, 9.0],
    "switch": [17.5, 20.5, 30.0, 33.0, 36.5, 37.5],
    "tail": [100.0, 400.0, 600.0],
    "overflow": [709.0, 710.0, 740.0, 800.0, 1e300],
}
PROBABILITIES = {
    "tail": [5e-324, 1e-300, 1e-100, 1e-20, 1e-13, 1e-8],
    "middle": [0.01, 0.1, 0.24, 0.26, 0.3, 0.45, 0.6, 0.7, 0.76, 0.9, 0.999],
    "half": [0.5 - 2**-54, 0.5 + 3e-15, 0.5 - 1e-12, 0.5 + 1e-7, 0.4999, 0.501],
    "top": [1 - 1e-6, 1 - 1e-10, 1 - 1e-14, 1 - 2**-53],
}
LISTS = {
    "plain": [
        [0.1, 0.2, 0.3],
        [2.0, -1.0, 0.5, 0.0],
        [-3.3, 1.7],
        [0.7] * 3,
        [0.1 * k for k in range(12)],
    ],
    "large": [[800.0, 799.0, 790.0], [1e8, 1e8 + 1], [710.0, 710.0, 710.0], [1e300, 1e300, 0.0]],
    "negative": [[-800.0, -801.0], [-1e6, -1e6 - 2, -1e6 - 1], [-744.0, -745.0, -746.0]],
    "tail": [[0.0, -40.0], [-30.0, 0.0, -35.0], [3.0, 28.0, 1.0], [0.0, -700.0], [-90.0, 0.1]],
}
LIMITS = {
    "sigmoid": (0.0, 1.0),
    "log1pexp": (0.0, inf),
    "log_sigmoid": (-inf, 0.0),
    "sigmoid_derivative": (0.0, 0.0),
}
SYSTEMS = {
    "zero-pivot": [[0.0, 2.0], [3.0, 1.0]],
    "small-pivot": [[1e-13, 1.0, 2.0], [1.0, 1.0, 0.0], [2.0, -1.0, 1.0]],
    "late-pivot": [[1.0, 1.0, 1.0], [1.0, 1.0, 2.0], [1.0, 2.0, 2.0]],
    "negative-pivot": [[1e-14, 1.0], [-5.0, 1.0]],
    "one": [[0.7]],
    "hilbert": [[1 / (i + j + 1) for j in range(5)] for i in range(5)],
    "tiny": [[2e-30, 1e-30], [1e-30, 3e-30]],
    "huge": [[2e150, 1e150], [1e150, 3e150]],
}
SINGULAR = {
    "zero": [[0.0]],
    "zero-column": [[1.0, 0.0], [2.0, 0.0]],
    "equal-rows": [[1.0, 2.0, 3.0], [4.0, 1.0, 0.5], [1.0, 2.0, 3.0]],
    "sum-of-columns": [[4.0, 2.0, 6.0], [2.0, 3.0, 5.0], [1.0, 1.0, 2.0]],
    "huge": [[2.0**100, 2.0**101], [2.0**101, 2.0**102]],
}


def special() -> Iterator[Case]:
    of_z = {"sigmoid": 1, "log1pexp": 2, "log_sigmoid": 3, "sigmoid_derivative": 4}
    for group, sizes in SCORES.items():
        for z in (sign * size for size in sizes for sign in (-1, 1)):
            for op, number in of_z.items():
                yield Case(f"NUM-{number}", group, op, {"z": z})
    for z in (-800.0, -38.0, -20.0, -0.3, 1e-9, 2.5, 25.0, 100.0, 750.0):
        for y in (0.0, 1.0, 0.1):
            name = "soft-target" if 0 < y < 1 else "right" if (z > 0) == y else "wrong"
            yield Case("NUM-10", name, "binary_cross_entropy", {"z": z, "y": y})
    for z, y in [(-2.0, 0.0), (0.7, 1.0), (3.0, 0.0), (-1.2, 0.3)]:
        yield Case("NUM-10", "moderate", "binary_cross_entropy", {"z": z, "y": y})
    for group, chances in PROBABILITIES.items():
        for p in chances:
            yield Case("NUM-5", group, "logit", {"p": p})
            yield Case("NUM-6", group, "odds", {"p": p})
    for group, lists in LISTS.items():
        for scores in lists:
            for op, number in {"logsumexp": 7, "softmax": 8, "log_softmax": 9}.items():
                yield Case(f"NUM-{number}", group, op, {"scores": scores})
            for label in (0, 1):
                args = {"scores": scores, "label": label}
                yield Case("NUM-11", group, "categorical_cross_entropy", args)
    for costs in [(9.0, 1.0), (2.0, 3.0), (0.05, 1e6), (1e-300, 3e-300), (250.0, 0.5)]:
        yield Case("DEC-2", "costs", "cost_threshold", dict(zip(("false_alarm", "miss"), costs)))


def _defined(op: str, value: Any, refused: bool = False, **args: Any) -> Case:
    expect = {"value": value, **({"refused": ["input"]} if refused else {})}
    return Case("NUM-12", op.replace("_", "-"), op, args, expect)


def special_values() -> Iterator[Case]:
    for op, (low, high) in LIMITS.items():
        for z, value in [(-inf, low), (inf, high), (nan, nan)]:
            yield _defined(op, value, z=z)
    for op, at_zero in [("logit", -inf), ("odds", 0.0)]:
        yield _defined(op, at_zero, p=0.0)
        yield _defined(op, inf, p=1.0)
        for p in (nan, -0.25, 1.5):
            yield _defined(op, nan, refused=True, p=p)
    for z, y, value in [(-inf, 0.0, 0.0), (inf, 0.0, inf), (-inf, 1.0, inf), (nan, 1.0, nan)]:
        yield _defined("binary_cross_entropy", value, z=z, y=y)
    yield _defined("logsumexp", 2.0, scores=[-inf, 2.0])
    yield _defined("logsumexp", -inf, scores=[-inf, -inf])
    yield _defined("logsumexp", inf, scores=[1.0, inf])
    yield _defined("softmax", [0.5, 0.0, 0.5], scores=[3.0, -inf, 3.0])
    yield _defined("log_softmax", [-inf, 0.0], scores=[-inf, 3.0])
    yield _defined("categorical_cross_entropy", inf, scores=[-inf, 3.0], label=0)
    for scores in ([nan, 1.0], [1.0, nan]):
        yield _defined("logsumexp", nan, scores=scores)
        yield _defined("softmax", [nan, nan], scores=scores)
        yield _defined("log_softmax", [nan, nan], scores=scores)


def linear_algebra() -> Iterator[Case]:
    rng = random.Random(1)
    for n in (1, 2, 5, 8, 13, 33):
        yield Case("LIN-1", "plain", "dot", {"a": decimals(rng, n), "b": decimals(rng, n)})
        yield Case("LIN-2", "plain", "norm", {"a": decimals(rng, n)})
    yield Case("LIN-1", "units", "dot", {"a": [1e-150, 3e150], "b": [2e150, 1e-151]})
    yield Case("LIN-1", "cancelling", "dot", {"a": [1e8, 1.1, -1e8], "b": [1.0, 0.3, 1.0]})
    for a in ([3e200, -4e200], [1e-170] * 3, [1e308, 1e307], [-1e-160], [1e160, 1e-160]):
        yield Case("LIN-2", "extreme", "norm", {"a": a})
    for name, A in SYSTEMS.items():
        yield Case("LIN-3", name, "solve", {"A": A, "b": decimals(rng, len(A))})
    for n in (2, 3, 4, 6):
        A = [decimals(rng, n) for _ in range(n)]
        yield Case("LIN-3", "plain", "solve", {"A": A, "b": decimals(rng, n)})
    for name, A in SINGULAR.items():
        args = {"A": A, "b": decimals(rng, len(A))}
        yield Case("LIN-4", name, "solve", args, {"refused": ["singular"]})


def _points() -> Iterator[tuple[str, dict[str, Any]]]:
    rng = random.Random(2)
    settings: dict[str, dict[str, Any]] = {
        "plain": {},
        "l2": {"l2": 0.3},
        "weights": {"sample_weight": [0.5, 2.0, 1.0, 0.0, 3.0]},
        "weights-l2": {"sample_weight": weights(3, 5, 1e6, 3e6, 7e6), "l2": 0.05},
        "no-intercept": {"fit_intercept": False, "l2": 0.3},
    }
    for family, classes, rows in [("binary", 2, 1), ("softmax", 3, 3)]:
        for name, setting in settings.items():
            theta = decimals(rng, rows * (2 + setting.get("fit_intercept", True)))
            yield f"{family}-{name}", {**sample(classes, 5, 2, classes), "theta": theta, **setting}
    for slope in (40.0, 300.0):
        yield "binary-tail", {"X": [[-1.0], [1.1]], "y": [0, 1], "theta": [0.5, slope]}
        theta = [-slope, -2 * slope, 0.0, 0.0, -slope, 2 * slope]
        yield "softmax-tail", {"X": [[-1.0], [0.1], [1.1]], "y": [0, 1, 2], "theta": theta}
    X = [[1e-9, 3e9], [-2e-9, 1e9], [4e-9, -2e9]]
    yield "units", {"X": X, "y": [0, 1, 1], "theta": [0.2, 3e8, -4e-10]}


def objective() -> Iterator[Case]:
    for name, args in _points():
        for number, op in enumerate(["loss", "gradient", "hessian"], 1):
            yield Case(f"OBJ-{number}", name, op, args)
    for classes, rows in [(2, 1), (3, 3)]:
        both = {"sample_weight": weights(3, 5), "fit_intercept": False}
        args = {**sample(classes, 5, 2, classes), "theta": [0.4, -0.7, 1.1][:rows] * 2, **both}
        for number, op in enumerate(["loss", "gradient", "hessian"], 1):
            yield Case(f"OBJ-{number}", "weights-no-intercept", op, args)
    for slope in (50.0, 800.0, 1e6):
        yield Case("OBJ-4", "binary", "loss", {**sample(4, 5, 1), "theta": [0.1, slope]})
        theta = [0.0, slope, 1.0, 0.0, 0.0, -slope]
        yield Case("OBJ-4", "softmax", "loss", {**sample(5, 5, 1, 3), "theta": theta})
    settings: list[dict[str, Any]] = [{}, {"l2": 0.5}, {"sample_weight": weights(6, 6)}]
    for seed, setting in enumerate(settings):
        yield Case(
            "OBJ-5", "at-zero", "hessian", {**sample(seed, 6), "theta": [0.0] * 3, **setting}
        )
