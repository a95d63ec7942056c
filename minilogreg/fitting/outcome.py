"""A solution in the user's units, with the freedom that softmax leaves fixed."""

from __future__ import annotations

from math import fsum

from ..core.objective import PenalisedLoss
from ..core.vectors import Matrix, Vector, add_scaled, products
from .driver import Fit


def in_user_units(fit: Fit) -> tuple[Matrix, Vector, Vector]:
    """Return the coefficients, the scores at the centres, and the centres."""
    problem = fit.problem
    coef, offsets = problem.coefficients(fit.solution.theta)
    centres = list(problem.centres)
    if fit.digits:
        # Floats could not fit this, so they may not score it either from the medians. From the
        # row that holds the fit most firmly, the scores that matter need no cancellation.
        row, offsets = problem.compute(fit.digits, lambda objective: _firmest_row(objective, fit))
        for j in problem.used:
            column = problem.columns[j]
            centres[j] = float(column.get(row, 0.0) if isinstance(column, dict) else column[row])
    if problem.l1 and not problem.l2 and len(coef) % 2 == 0:
        shifts = [_cheapest_shift(column) for column in zip(*coef)]
        coef = [add_scaled(row, -1.0, shifts) for row in coef]
        if not problem.intercept:  # then nothing else absorbs the shift at the centres
            offsets = [offset - fsum(products(shifts, centres)) for offset in offsets]
    return coef, offsets, centres


def _firmest_row(objective: PenalisedLoss, fit: Fit) -> tuple[int, Vector]:
    scores = fit.solution.point.scores
    firmness: Vector = [0] * objective.X.n_rows
    for _, v in objective.family.curvatures(scores):
        firmness = add_scaled(firmness, 1, products(objective.weights, v))
    row = firmness.index(max(firmness))
    shift = sum(z[row] for z in scores) / len(scores) if objective.shifts() else 0
    return row, [float(z[row] - shift) for z in scores]


def _cheapest_shift(column: tuple[float, ...]) -> float:
    """Under L1 alone, any shift between an even column's middle values costs the same. [FIT-7]

    Take the end that leaves the sum nearer to zero.
    """
    ordered = sorted(column)
    middle = ordered[len(column) // 2 - 1 : len(column) // 2 + 1]
    return min(middle, key=lambda shift: abs(fsum(column) - len(column) * shift))
