"""Strategies that build valid inputs, so that nothing has to be filtered out."""

from __future__ import annotations

from functools import cache
from typing import Any

from hypothesis import strategies as st

from .engine import Draw


@cache
def grid(limit: int, steps: int = 4) -> st.SearchStrategy[float]:
    """Numbers within ±limit, in steps of a power of two: sums and shifts of them are exact."""
    return st.integers(-limit * steps, limit * steps).map(lambda n: n / steps)


@cache
def exactly(size: int, items: st.SearchStrategy[Any]) -> st.SearchStrategy[list[Any]]:
    return st.lists(items, min_size=size, max_size=size)


DECIMALS = st.integers(-800, 800).map(lambda n: n / 100)
# Hypothesis favours special floats, so a grid covers the ranges where formulas change branch.
SCORES = grid(50, 1024) | grid(800, 8) | st.floats(allow_nan=False, allow_infinity=False)
CHANCES = st.floats(0, 1, exclude_min=True, exclude_max=True) | grid(1, 2**20).map(
    lambda x: 0.5 + x**3 / 4
)
WEIGHTS = st.integers(1, 400).map(lambda n: n / 20)
PENALTIES = st.builds(lambda m, e: m / 10**e, st.integers(1, 9), st.integers(0, 4))


def class_count(draw: Draw, capabilities: frozenset[str]) -> int:
    return int(draw(st.integers(2, 4))) if "softmax" in capabilities else 2


def problem(
    draw: Draw, classes: int = 2, cells: st.SearchStrategy[float] = DECIMALS
) -> dict[str, Any]:
    """Return X and y that have an optimum, and independent columns.

    The origin and the unit vectors span the columns and the intercept. Each occurs under every
    label, so a direction that lowers no margin changes no score at all.
    """
    width = draw(st.integers(1, 3))
    spanning = [[float(i == j) for j in range(width)] for i in range(-1, width)]
    rows = [(row, label) for row in spanning for label in range(classes)]
    extra = st.tuples(exactly(width, cells), st.integers(0, classes - 1))
    rows += draw(st.lists(extra, min_size=1, max_size=10))
    return {"X": [row for row, _ in rows], "y": [label for _, label in rows]}


def weights_for(draw: Draw, y: list[int], capabilities: frozenset[str]) -> dict[str, Any]:
    """Return the argument for weights, or none, where the adapter takes them."""
    if "weights" in capabilities and draw(st.booleans()):
        return {"sample_weight": draw(exactly(len(y), WEIGHTS))}
    return {}


def point(draw: Draw, capabilities: frozenset[str], reach: int) -> dict[str, Any]:
    """Return the arguments of an objective, with θ on a grid within ±reach."""
    classes = class_count(draw, capabilities)
    width = draw(st.integers(1, 2))
    y = [*range(classes), *draw(st.lists(st.integers(0, classes - 1), max_size=3))]
    args = {"X": draw(exactly(len(y), exactly(width, grid(3)))), "y": y}
    args.update(weights_for(draw, y, capabilities))
    if "l2" in capabilities and draw(st.booleans()):
        args["l2"] = draw(PENALTIES)
    if "no_intercept" in capabilities and draw(st.booleans()):
        args["fit_intercept"] = False
    size = (width + args.get("fit_intercept", True)) * (classes if classes > 2 else 1)
    return {**args, "theta": draw(exactly(size, grid(reach, 16)))}
