"""Columns that are combinations of earlier ones."""

from __future__ import annotations

from math import sqrt

from ..core.linalg import Cholesky
from ..core.objective import PenalisedLoss
from ..reference import Vector, norm
from .directions import Magnitudes, null_direction
from .problem import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ALIASED_BELOW = 5e-8  # of a column's centred norm: past it, floats could not hold the fit to 1e-8
ROWWISE = 1e-5  # one far-away row can make two columns look alike; the other rows must agree
SUSPECT = 1e-6  # a pivot, as a share of its column's squared norm
FLOATS_SUFFICE = 1e-8  # rounding in later pivots grows by the inverse of the least one kept


def independent_columns(problem: Problem) -> list[int]:
    """Return the used columns that are not combinations of the intercept and earlier columns."""
    kept = problem.compute(0, _independent)
    if kept is None:
        kept = problem.compute(60, _independent) or []
    return [problem.used[j - problem.intercept] for j in kept if j >= problem.intercept]


def _independent(objective: PenalisedLoss) -> list[int] | None:
    """Let the pivots of XᵀX name suspects, and the rows judge. Return None if floats cannot."""
    X, number = objective.X, objective.number
    gram = X.gram([number(1)] * X.n_rows)
    floors = [number(SUSPECT) * row[j] for j, row in enumerate(gram)]

    def times(d: Vector) -> Vector:
        return X.transposed_times(X.times(d))

    magnitudes = None
    judged = -1
    while True:
        factor = Cholesky(gram, floors)
        for j in factor.dependent:
            earlier = [k for k in factor.kept if k < j]
            if j <= judged or len(earlier) == X.n_rows:
                continue
            judged, magnitudes = j, magnitudes or Magnitudes(X)
            unit: Vector = [number(k == j) for k in range(len(gram))]
            direction = null_direction(_leading(factor, len(earlier)), times, unit)
            outside = list(map(float, X.times(direction)))
            column = list(map(float, X.times(unit)))
            mean, size = sum(column) / X.n_rows, sqrt(gram[j][j])
            allowed = ALIASED_BELOW * norm([x - mean for x in column]) + 1e-15 * size
            if norm(outside) > allowed or any(
                abs(e) > ROWWISE * terms for e, terms in zip(outside, magnitudes.of(direction))
            ):
                if number is float and norm(outside) < sqrt(FLOATS_SUFFICE) * size:
                    return None
                floors[j] = 0
                break
        else:
            return factor.kept


def _leading(factor: Cholesky, count: int) -> Callable[[Vector], Vector]:
    """Return the solver that uses only the first `count` kept columns."""

    def solve_leading(b: Vector) -> Vector:
        u = [u / d for u, d in zip(factor.forward(b), factor.D)]
        return factor.backward(u[:count] + [0] * (len(u) - count))

    return solve_leading
