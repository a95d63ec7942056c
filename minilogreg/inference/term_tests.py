"""Type II tests: each whole term, given every other term but those that contain it."""

from __future__ import annotations

from functools import lru_cache

from ..fitting.limit import find_limit
from ..fitting.training import Settings, TrainingSet
from ..inputs.columns import Columns, RepeatedRows, inner
from ..reference import Vector, add_scaled, norm, scaled
from .distributions import chi_squared_p_value, f_p_value
from .effects import alias_rules
from .summary import TermTest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .figures import Inference

    # A term's name, its columns, and those of the terms that contain it.
    TestedTerm = tuple[str, Sequence[int], Sequence[int]]

LEAST_NEW_PART = 1e-6  # of a root's length; the root of a singular meat has rounding near 1e-8


def likelihood_ratio_tests(
    terms: Sequence[TestedTerm], intercept: bool, X: Columns, **rows: Any
) -> list[TermTest]:
    """Return the fall in deviance that each term brings. `rows` are the other arguments of `fit`.

    The degrees of freedom are the rank that it adds. Under separation the deviance is the limit's.
    """

    @lru_cache(None)
    def deviance_and_rank(without: frozenset[int]) -> tuple[float, int]:
        distinct, index = X.distinct_rows()
        columns = [column for j, column in enumerate(distinct.columns) if j not in without]
        kept = Columns(columns or [{}], len(distinct))  # a fit needs a column, if only of zeros
        training = TrainingSet(RepeatedRows(kept, index) if index else kept, **rows)
        found = find_limit(training, Settings(fit_intercept=intercept), None)
        part, whole = found.fit.problem, getattr(found, "whole", found.fit.problem)
        rank = (whole.n_classes - 1) * len(whole.features)
        return 2 * part.total_weight * part.mean_loss(found.fit.scores), rank

    tests = []
    for name, own, containing in terms:
        larger, larger_rank = deviance_and_rank(frozenset(containing))
        smaller, smaller_rank = deviance_and_rank(frozenset([*containing, *own]))
        statistic, df = max(0.0, smaller - larger), larger_rank - smaller_rank
        figures = (statistic, chi_squared_p_value(statistic, df)) if df else ()
        tests.append(TermTest(name, df, *figures))
    return tests


def wald_tests(terms: Sequence[TestedTerm], inference: Inference) -> list[TermTest]:
    """Return what each term adds to the Wald statistic W of the terms that contain it.

    A survey estimates the covariance on d degrees of freedom. As with Hotelling's T², for q
    coefficients W·(d − q + 1)/(d·q) is then referred to F(q, d − q + 1), which for q = 1 is t².
    """
    roots, coef, d = inference.covariance.roots, inference.estimates.coef, inference.df
    coef = coef if len(coef) > 1 else [[0.0] * len(coef[0]), *coef]
    rules = alias_rules(inference)
    infinite = {j for _, j in inference.statuses}

    def is_testable(columns: set[int]) -> bool:
        """Say whether all are finite, and no aliased column elsewhere could stand in for them."""
        stand_ins = (rule for j, rule in rules.items() if j not in columns)
        return not columns & infinite.union(*(rule.weights for rule in stand_ins))

    tests = []
    for name, own, containing in terms:
        given, tested = ([key for key in roots if key[1] in part] for part in (containing, own))
        z = _decorrelated([[coef[k][j] - coef[0][j], *roots[k, j]] for k, j in given + tested])
        q = len(tested)
        if q and z and is_testable({*containing}) and is_testable({*containing, *own}):
            W = inner(z[-q:], z[-q:])
            p = f_p_value(W * (d - q + 1) / (d * q), q, d - q + 1) if d else None
            tests.append(TermTest(name, q, W, chi_squared_p_value(W, q) if p is None else p))
        else:
            tests.append(TermTest(name, q))
    return tests


def _decorrelated(estimates: list[Vector]) -> Vector | None:
    """Return each estimate's z given the earlier ones, or None if their covariance is singular.

    Each is a value followed by its root. This is Gram–Schmidt on the roots, with the values in tow.
    """
    units: list[Vector] = []
    for estimate in estimates:
        rest = estimate
        for unit in units:
            rest = add_scaled(rest, -inner(rest[1:], unit[1:]), unit)
        if not norm(rest[1:]) > LEAST_NEW_PART * norm(estimate[1:]):
            return None
        units.append(scaled(1 / norm(rest[1:]), rest))
    return [unit[0] for unit in units]
