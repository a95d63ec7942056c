"""Properties of the special functions, the linear algebra and the objective."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..answers import Vector
from ..expectations import refusal_for, vector_for
from ..oracle.functions import shares_of, with_ones
from ..protocol import CAPABILITY_OF
from .engine import Draw, holds, identity_of
from .strategies import CHANCES, DECIMALS, SCORES, WEIGHTS, exactly, grid, point

LISTS = st.lists(grid(50, 1024) | grid(2000) | st.floats(-1e6, 1e6), min_size=2, max_size=6)
GRID_LISTS = st.lists(grid(50, 1024), min_size=2, max_size=6)
SIZES = st.builds(lambda x, e: x * 10.0**e, DECIMALS, st.integers(-140, 140))


def _accurate(clause: str, op: str, **inputs: st.SearchStrategy[Any]) -> None:
    @holds(clause, CAPABILITY_OF[op], name="accurate", factor=2)
    def body(draw: Draw, _: frozenset[str]) -> Iterator[Vector]:
        yield vector_for(clause, op, {name: draw(source) for name, source in inputs.items()})


def _identity(clause: str, name: str, needs: str = "special", **inputs: Any) -> None:
    @holds(clause, needs, name=name)
    def body(draw: Draw, _: frozenset[str]) -> Iterator[Vector]:
        yield identity_of(name, **{key: draw(source) for key, source in inputs.items()})


_accurate("NUM-1", "sigmoid", z=SCORES)
_accurate("NUM-2", "log1pexp", z=SCORES)
_accurate("NUM-3", "log_sigmoid", z=SCORES)
_accurate("NUM-4", "sigmoid_derivative", z=SCORES)
_accurate("NUM-5", "logit", p=CHANCES)
_accurate("NUM-6", "odds", p=CHANCES)
_accurate("NUM-7", "logsumexp", scores=LISTS)
_accurate("NUM-8", "softmax", scores=LISTS)
_accurate("NUM-9", "log_softmax", scores=LISTS)
_accurate("NUM-10", "binary_cross_entropy", z=SCORES, y=st.sampled_from([0.0, 1.0]) | CHANCES)
_accurate("NUM-11", "categorical_cross_entropy", scores=LISTS, label=st.integers(0, 1))
_accurate("LIN-2", "norm", a=st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=8))
_accurate("DEC-2", "cost_threshold", false_alarm=WEIGHTS, miss=st.floats(1e-9, 1e9))

_identity("NUM-1", "sigmoid_is_symmetric", z=SCORES)
_identity("NUM-2", "log1pexp_reflects", z=SCORES)
_identity("NUM-3", "log_sigmoid_is_log1pexp", z=SCORES)
_identity("NUM-4", "derivative_is_a_product", z=grid(700, 64))
_identity("NUM-5", "logit_inverts_sigmoid", z=st.floats(-700, 25))
_identity("NUM-6", "odds_of_complements_are_reciprocal", p=st.floats(0.5, 1, exclude_max=True))
_identity("NUM-7", "logsumexp_follows_a_shift", scores=GRID_LISTS, shift=grid(10**6))
_identity("NUM-8", "softmax_ignores_a_shift", scores=GRID_LISTS, shift=grid(10**6))
_identity("NUM-8", "softmax_of_two_is_sigmoid", z=grid(700, 64))
_identity("NUM-11", "cross_entropy_is_log_softmax", scores=GRID_LISTS)
_identity("NUM-11", "cross_entropies_agree", z=grid(700, 64), y=st.integers(0, 1))
_identity("LIN-2", "norm_is_root_of_dot", "linalg", a=st.lists(SIZES, min_size=1, max_size=8))


@holds("LIN-1", "linalg", name="accurate")
def dot_is_accurate(draw: Draw, _: frozenset[str]) -> Iterator[Vector]:
    pairs = draw(st.lists(st.tuples(DECIMALS | SIZES, DECIMALS), min_size=1, max_size=12))
    yield vector_for("LIN-1", "dot", {"a": [a for a, _ in pairs], "b": [b for _, b in pairs]})


def _invertible(draw: Draw) -> list[list[float]]:
    """Return a diagonally dominant matrix with its rows shuffled, so that it needs pivoting."""
    n = draw(st.integers(1, 5))
    A = draw(exactly(n, exactly(n, DECIMALS)))
    for i, row in enumerate(A):
        row[i] = round(sum(map(abs, row)) + 0.01, 2) * (-1 if row[i] < 0 else 1)
    unit = 2.0 ** draw(st.integers(-300, 300))
    return [[x * unit for x in row] for row in draw(st.permutations(A))]


@holds("LIN-3", "linalg", factor=2)
def agrees_with_numpy(draw: Draw, _: frozenset[str]) -> Iterator[Vector]:
    A = _invertible(draw)
    args = {"A": A, "b": draw(exactly(len(A), DECIMALS))}
    vector = vector_for("LIN-3", "solve", args)
    yield vector
    # numpy's answer has an error of its own, within the same bound.
    value = np.linalg.solve(A, args["b"]).tolist()
    yield {**vector, "expect": {"value": value, "tolerance": 2 * vector["expect"]["tolerance"]}}


@holds("LIN-4", "linalg")
def a_zero_row_or_column_is_refused(draw: Draw, _: frozenset[str]) -> Iterator[Vector]:
    A = np.array(_invertible(draw))
    A[draw(st.integers(0, len(A) - 1))] = 0.0
    args = {"A": (A.T if draw(st.booleans()) else A).tolist(), "b": [1.0] * len(A)}
    yield refusal_for("LIN-4", "solve", args, "singular")


def _objective(clause: str, op: str, identity: str = "") -> None:
    @holds(clause, "objective", name="accurate")
    def accurate(draw: Draw, capabilities: frozenset[str]) -> Iterator[Vector]:
        yield vector_for(clause, op, point(draw, capabilities, draw(st.sampled_from([2, 20]))))

    if identity:

        @holds(clause, "objective", name=identity)
        def consistent(draw: Draw, capabilities: frozenset[str]) -> Iterator[Vector]:
            yield identity_of(identity, **point(draw, capabilities, 2))


_objective("OBJ-1", "loss")
_objective("OBJ-2", "gradient", "gradient_is_slope_of_loss")
_objective("OBJ-3", "hessian", "hessian_is_slope_of_gradient")


@holds("OBJ-4", "objective")
def loss_is_above_its_tangent(draw: Draw, capabilities: frozenset[str]) -> Iterator[Vector]:
    args = point(draw, capabilities, 8)
    other = draw(exactly(len(args["theta"]), grid(100)))
    yield identity_of("loss_is_above_its_tangent", other=other, **args)


@holds("OBJ-5", "objective")
def bounded_step_descends(draw: Draw, capabilities: frozenset[str]) -> Iterator[Vector]:
    args = point(draw, capabilities, 2)
    design = with_ones(args["X"], args.get("fit_intercept", True))
    gram = design.T * shares_of(args.get("sample_weight"), len(design)) @ design
    curvature = float(np.linalg.eigvalsh(gram)[-1]) / (2 if max(args["y"]) > 1 else 4)
    # Where every row is zero the loss is flat, and any step will do.
    yield identity_of("bounded_step_descends", bound=curvature + args.get("l2", 0) or 1.0, **args)
