"""A solution in the user's units, with the freedom that softmax leaves fixed."""

from __future__ import annotations

from math import fsum

from ..core.objective import PenalisedLoss
from ..reference import Matrix, Vector, add_scaled, minus, products, softmax
from .driver import Fit

PROMISE = 1e-8


def in_user_units(fit: Fit) -> tuple[Matrix, Vector, Vector]:
    """Return the coefficients, the scores at the centres, and the centres."""
    problem = fit.problem
    coef, offsets = problem.coefficients(fit.solution.theta)
    centres = list(problem.centres)
    if fit.digits:
        # Floats could not fit this, so they may not score it either from the medians. From the
        # row that holds the fit most firmly, the scores that matter need no cancellation.
        row, offsets = problem.compute(fit.digits, lambda objective: _firmest_row(objective, fit))
        values = problem.data.row(row)
        for j in problem.used:
            centres[j] = float(values[j])
    if problem.l1 and len(coef) > 1:
        shifts = [
            _cheapest_shift(sorted(column), problem.l2 * unit / problem.l1)
            for column, unit in zip(zip(*coef), problem.units)
        ]
        coef = [add_scaled(row, -1.0, shifts) for row in coef]
        if not problem.intercept:  # then nothing else absorbs the shift at the centres
            offsets = [offset - fsum(products(shifts, centres)) for offset in offsets]
    return coef, offsets, centres


def misplaced_row(fit: Fit, scores: Matrix) -> int | None:
    """Return a row whose probabilities from these scores break the promise, if there is one."""
    from .precise import decimal_digits

    zeros: Matrix = [[0] * fit.problem.n_rows] * (len(scores) == 1)
    with decimal_digits(fit.digits):
        rows = zip(*zeros, *fit.solution.point.scores)
        exact = [[float(z - max(row)) for z in row] for row in rows]
    for i, (given, right) in enumerate(zip(zip(*zeros, *scores), exact)):
        if max(map(abs, minus(softmax(given), softmax(right)))) > PROMISE:
            return i
    return None


def _firmest_row(objective: PenalisedLoss, fit: Fit) -> tuple[int, Vector]:
    scores = fit.solution.point.scores
    firmness: Vector = [0] * objective.X.n_rows
    for _, v in objective.family.curvatures(scores):
        firmness = add_scaled(firmness, 1, products(objective.weights, v))
    row = firmness.index(max(firmness))
    shift = sum(z[row] for z in scores) / len(scores) if objective.shifts() else 0
    return row, [float(z[row] - shift) for z in scores]


def _cheapest_shift(column: Vector, ridge: float) -> float:
    """Return the s that minimises Σ |wₖ − s| + ridge·(wₖ − s)²/2, for sorted w. [FIT-7]

    The solver stops by the probabilities, which cannot see s. Without a ridge and with an even
    K, any s between the middle values is as cheap: take the end nearer to a zero sum.
    """
    K, mean = len(column), fsum(column) / len(column)
    if not ridge:
        return min(column[(K - 1) // 2 : K // 2 + 1], key=lambda s: abs(mean - s))
    # With m values below it, the cost is level at s = mean + (K − 2m)/(K·ridge).
    level = [mean + (K - 2 * m) / (K * ridge) for m in range(K + 1)]
    return sorted(column + level)[K]
