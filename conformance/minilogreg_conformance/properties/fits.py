"""Properties of a fit: agreement with the oracle, invariances, and the verdict on separation.

An invariance yields a problem and then a changed one, which must have the first one's
probabilities. The optimality conditions then fix the changed coefficients.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, nan
from typing import Any

from hypothesis import strategies as st

from ..answers import Vector
from ..expectations import refusal_for, vector_for
from .engine import Draw, holds
from .strategies import DECIMALS, PENALTIES, WEIGHTS, class_count, exactly, grid, problem

Capabilities = frozenset[str]
Vectors = Iterator[Vector]


def _any_family(draw: Draw, capabilities: Capabilities, **options: Any) -> dict[str, Any]:
    return problem(draw, class_count(draw, capabilities), **options)


def _maybe_penalised(draw: Draw, capabilities: Capabilities, **options: Any) -> dict[str, Any]:
    kinds = sorted(capabilities & {"l1", "l2"})
    penalties = {kind: draw(PENALTIES) / 10 for kind in kinds if draw(st.booleans())}
    return {**_any_family(draw, capabilities, **options), **penalties}


def _unchanged_by(clause: str, args: dict[str, Any], **changes: Any) -> Vectors:
    before = vector_for(clause, "fit", args)
    yield before
    expect = {"value": {"proba": before["expect"]["value"]["proba"]}, "also": ["optimal"]}
    yield {**before, "args": {**args, **changes}, "expect": expect}


@holds("FIT-1", factor=2)
def agrees_with_the_oracle(draw: Draw, _: Capabilities) -> Vectors:
    yield vector_for("FIT-1", "fit", problem(draw))


@holds("FIT-2", "coefficients")
def optimal_on_any_numbers(draw: Draw, _: Capabilities) -> Vectors:
    yield vector_for("FIT-2", "fit", problem(draw, cells=st.floats(-100, 100)))


@holds("FIT-3", "l2")
def ridge_agrees_with_the_oracle(draw: Draw, capabilities: Capabilities) -> Vectors:
    yield vector_for("FIT-3", "fit", {**_any_family(draw, capabilities), "l2": draw(PENALTIES)})


@holds("FIT-4", "l1")
def lasso_agrees_with_the_oracle(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = {**_maybe_penalised(draw, capabilities), "l1": draw(PENALTIES) / 10}
    yield from _permuted(draw, "FIT-4", args)


@holds("FIT-5", "weights")
def weights_are_repeated_rows(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _maybe_penalised(draw, capabilities)
    X, y = args["X"], args["y"]
    # Only the last row may be dropped, since the first ones are what ensures an optimum.
    counts = [*draw(exactly(len(y) - 1, st.integers(1, 3))), draw(st.integers(0, 3))]
    rows = [i for i, count in enumerate(counts) for _ in range(count)]
    repeated = {**args, "X": [X[i] for i in rows], "y": [y[i] for i in rows], "X_new": X}
    yield from _unchanged_by("FIT-5", repeated, X=X, y=y, sample_weight=counts)


@holds("FIT-5", "weights")
def scale_of_weights_is_free(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _maybe_penalised(draw, capabilities)
    args["sample_weight"] = draw(exactly(len(args["y"]), WEIGHTS))
    unit = 10.0 ** draw(st.integers(-100, 100))
    yield from _unchanged_by("FIT-5", args, sample_weight=[s * unit for s in args["sample_weight"]])


@holds("FIT-6", "softmax")
def softmax_agrees_with_the_oracle(draw: Draw, _: Capabilities) -> Vectors:
    yield vector_for("FIT-6", "fit", problem(draw, draw(st.integers(3, 5))))


@holds("FIT-7", "softmax coefficients")
def classes_sum_to_zero(draw: Draw, _: Capabilities) -> Vectors:
    yield vector_for("FIT-7", "fit", problem(draw, draw(st.integers(3, 4))))


@holds("FIT-8", "labels")
def renaming_only_reorders(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _any_family(draw, capabilities)
    pool = draw(st.sampled_from([[-1, 1, 9, 10, 200], ["B", "a", "b", "10", "9", "é"]]))
    names = draw(st.permutations(pool))[: max(args["y"]) + 1]
    before = vector_for("FIT-8", "fit", args)
    yield before
    order = sorted(range(len(names)), key=names.__getitem__)
    proba = [[row[k] for k in order] for row in before["expect"]["value"]["proba"]]
    expect = {"value": {"classes": sorted(names), "proba": proba}, "also": ["optimal"]}
    yield {**before, "args": {**args, "y": [names[k] for k in args["y"]]}, "expect": expect}


@holds("FIT-9")
def rescaling_changes_nothing(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _any_family(draw, capabilities)
    powers = draw(exactly(len(args["X"][0]), st.tuples(st.integers(-12, 12), st.booleans())))
    units = [10.0**power * (-1 if negated else 1) for power, negated in powers]
    X = [[x * unit + 0.0 for x, unit in zip(row, units)] for row in args["X"]]
    yield from _unchanged_by("FIT-9", args, X=X)


@holds("FIT-9")
def shifting_changes_nothing(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _maybe_penalised(draw, capabilities, cells=grid(8))
    offset = st.builds(lambda m, e: m * 10.0**e, st.integers(-9, 9), st.integers(0, 11))
    offsets = draw(exactly(len(args["X"][0]), offset))
    X = [[x + shift for x, shift in zip(row, offsets)] for row in args["X"]]
    yield from _unchanged_by("FIT-9", args, X=X)


def _permuted(draw: Draw, clause: str, args: dict[str, Any]) -> Vectors:
    rows = draw(st.permutations(range(len(args["y"]))))
    columns = draw(st.permutations(range(len(args["X"][0]))))
    moved = [[row[j] for j in columns] for row in args["X"]]
    y = [args["y"][i] for i in rows]
    yield from _unchanged_by(clause, args, X=[moved[i] for i in rows], y=y, X_new=moved)


@holds("FIT-10")
def permuting_changes_nothing(draw: Draw, capabilities: Capabilities) -> Vectors:
    yield from _permuted(draw, "FIT-10", _any_family(draw, capabilities))


@holds("FIT-10", factor=0.25)
def thousands_of_sorted_rows(draw: Draw, capabilities: Capabilities) -> Vectors:
    """Some rows are common and some occur once, so that no part of the data stands for it all."""
    args = _any_family(draw, capabilities)
    counts = draw(exactly(len(args["y"]), st.sampled_from([400, 30, 2, 1])))
    weighted = vector_for("FIT-10", "fit", {**args, "sample_weight": counts})
    rows = sorted(zip(args["y"], args["X"], counts))
    X = [row for _, row, count in rows for _ in range(count)]
    y = [label for label, _, count in rows for _ in range(count)]
    expect = {**weighted["expect"], "also": []}
    yield {**weighted, "args": {"X": X, "y": y, "X_new": args["X"]}, "expect": expect}


@holds("FIT-11", "no_intercept")
def through_the_origin(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = {**_maybe_penalised(draw, capabilities), "fit_intercept": False}
    yield vector_for("FIT-11", "fit", args)


@holds("FIT-12", "weights")
def rare_outcomes(draw: Draw, _: Capabilities) -> Vectors:
    args, common = problem(draw), 10.0 ** draw(st.integers(0, 10))
    weights = [1.0 if label else common for label in args["y"]]
    yield vector_for("FIT-12", "fit", {**args, "sample_weight": weights})


def _with_a_combination(draw: Draw, args: dict[str, Any]) -> list[list[float]]:
    constant, *factors = draw(exactly(len(args["X"][0]) + 1, DECIMALS))
    return [[*x, round(constant + sum(map(float.__mul__, factors, x)), 4)] for x in args["X"]]


@holds("FIT-13")
def a_combination_adds_nothing(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _any_family(draw, capabilities)
    yield from _unchanged_by("FIT-13", args, X=_with_a_combination(draw, args))


@holds("FIT-14", "aliasing")
def a_combination_is_aliased(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _any_family(draw, capabilities)
    yield vector_for("FIT-14", "fit", {**args, "X": _with_a_combination(draw, args)})


@holds("FIT-15")
def mixing_columns_changes_nothing(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _any_family(draw, capabilities, cells=grid(2))
    share = 2.0 ** -draw(st.integers(0, 16))
    X = [[first, *(first + share * x for x in rest)] for first, *rest in args["X"]]
    yield from _unchanged_by("FIT-15", args, X=X)


@holds("FIT-16")
def new_rows(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _any_family(draw, capabilities)
    rows = st.lists(exactly(len(args["X"][0]), grid(20)), min_size=1, max_size=3)
    yield vector_for("FIT-16", "fit", {**args, "X_new": draw(rows)})


def _verdict(clause: str, name: str, needs: str, classes: st.SearchStrategy[int]) -> None:
    """Small designs of small integers are often separated, and often only just."""

    @holds(clause, needs, name=name, factor=2)
    def body(draw: Draw, _: Capabilities) -> Vectors:
        count, width = draw(classes), draw(st.integers(1, 3))
        size = draw(st.integers(0, 4 * count))
        y = [*range(count), *draw(exactly(size, st.integers(0, count - 1)))]
        X = draw(exactly(len(y), exactly(width, grid(2, 1))))
        yield vector_for(clause, "fit", {"X": X, "y": y})


_verdict("REF-1", "verdict-is-exact", "refusals", st.just(2))
_verdict("REF-1", "softmax-verdict-is-exact", "refusals softmax", st.integers(3, 4))
_verdict("REF-2", "kind-is-exact", "refusals", st.just(2))
_verdict("REF-2", "softmax-kind-is-exact", "refusals softmax", st.integers(3, 4))


@holds("REF-3")
def slight_overlap_is_fitted(draw: Draw, _: Capabilities) -> Vectors:
    sides = st.lists(st.integers(1, 10).map(lambda n: n / 20), min_size=1, max_size=4)
    below, above, overlap = draw(sides), draw(sides), 10.0 ** -draw(st.integers(1, 8))
    X = [[-x] for x in below] + [[overlap], [0.0]] + [[x] for x in above]
    y = [0] * (len(below) + 1) + [1] * (len(above) + 1)
    yield vector_for("REF-3", "fit", {"X": X, "y": y})


@holds("REF-4", "refusals")
def a_bad_cell_anywhere(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _any_family(draw, capabilities)
    spoilt = [list(row) for row in args["X"]]
    row = draw(st.sampled_from(spoilt))
    row[draw(st.integers(0, len(row) - 1))] = draw(st.sampled_from([nan, inf, -inf, None, "abc"]))
    args = {**args, "X_new": args["X"], draw(st.sampled_from(["X", "X_new"])): spoilt}
    yield refusal_for("REF-4", "fit", args, "input")


@holds("REF-5", "step_limit")
def right_or_refused(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = {**_maybe_penalised(draw, capabilities), "max_iter": draw(st.integers(1, 8))}
    yield vector_for("REF-5", "fit", args)


@holds("DEC-1", "decisions")
def labels_follow_probabilities(draw: Draw, capabilities: Capabilities) -> Vectors:
    args = _any_family(draw, capabilities)
    if max(args["y"]) == 1:
        args["threshold"] = draw(st.integers(0, 20)) / 20
    yield vector_for("DEC-1", "fit", args)
