"""Gradient descent, Newton's method and L-BFGS.

Each method is an endless generator of (point, distance), and `minimise` decides when to stop.
The distance to the optimum is the largest move that a Newton step makes to any row's score.
The gradient's norm would not do: it has units, and it is tiny long before a rare outcome is
fitted, and on separated data, where there is no optimum. The distance is infinite while it is
unknown, and NaN where the Hessian is singular.
"""

from __future__ import annotations

from itertools import islice
from math import inf, isfinite, isnan, nan

from ..reference import Vector, add_scaled, inner, minus, norm, scaled
from .objective import PenalisedLoss, Point, largest_move

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Steps = Iterator[tuple[Point, float]]

ARMIJO = 1e-4  # the share of the promised decrease that a step must deliver
VALUE_NOISE = 1e-12  # relative changes of f below this may be rounding
NEGLIGIBLE_MOVE = 1e-9
LONGEST_MOVE = 48.0  # f can fall while rows of little weight are flung where all curvature is lost
PROOF_OF_EXISTENCE = 0.01  # on separated data every Newton step moves some score by about 1
LBFGS_MEMORY = 20


class Solution:
    """Where a solver stopped, and why: "converged", "max_iter", "singular" or "diverged"."""

    def __init__(self, point: Point, history: Vector, reason: str) -> None:
        self.point = point
        self.theta = point.theta
        self.history = history  # f at the start, and after each step
        self.n_iter = len(history) - 1
        self.reason = reason
        self.converged = reason == "converged"


def minimise(point: Point, steps: Steps, tol: float | None, max_iter: int) -> Solution:
    """Follow the steps until the distance is at most tol; with None, to the end. [REF-5]"""
    history = [point.value]
    for reached, distance in islice(steps, max_iter):
        if not isfinite(reached.value):
            return Solution(point, history, "diverged")
        point = reached
        history.append(point.value)
        if tol is not None and isnan(distance):
            return Solution(point, history, "singular")
        if tol is not None and distance <= min(tol, PROOF_OF_EXISTENCE):
            return Solution(point, history, "converged")
    return Solution(point, history, "max_iter")


def line_search(objective: PenalisedLoss, point: Point, step: Vector) -> tuple[Point, float]:
    """Shorten the step until f falls enough. Return the point, and the move if it was whole."""
    noise, whole = VALUE_NOISE * abs(point.value), True
    while isfinite(promised := objective.slope(point, step)):
        trial = objective.at(add_scaled(point.theta, 1, step))
        rise, move = trial.value - point.value, largest_move(point.scores, trial.scores)
        # Near the optimum f changes by less than its rounding, but the slope still tells: on
        # a parabola, f has fallen if it now climbs no more steeply than it first fell.
        falls = rise < ARMIJO * promised - noise or (
            rise <= noise and -objective.slope(trial, scaled(-1, step)) <= abs(promised)
        )
        if (falls and move <= LONGEST_MOVE) or move <= NEGLIGIBLE_MOVE:
            return trial, move if whole else inf
        shrink = 0.9 * LONGEST_MOVE / move if LONGEST_MOVE < move < inf else 0.5
        step, whole = scaled(objective.number(shrink), step), False
    return point, nan


def gradient_steps(objective: PenalisedLoss, point: Point, learning_rate: float | None) -> Steps:
    """θ ← θ − η·∇f. The default η = 1/L lowers f at every step. [OBJ-5]"""
    rate = learning_rate or 1.0 / (objective.curvature_bound() or 1.0)
    while True:
        before, point = point, objective.at(add_scaled(point.theta, -rate, point.gradient))
        yield point, largest_move(before.scores, point.scores)


def newton_steps(objective: PenalisedLoss, point: Point) -> Steps:
    """θ ← θ − t·H⁻¹∇f, which is iteratively reweighted least squares."""
    while True:
        H = objective.curvature(point.scores)
        point, move = line_search(objective, point, scaled(-1, H.solve(point.gradient)))
        yield point, nan if H.singular() else move


def lbfgs_steps(
    objective: PenalisedLoss, point: Point, guess: Callable[[Vector], Vector] = list
) -> Steps:
    """θ ← θ − t·B∇f, where B is `guess` at H⁻¹, corrected by the latest changes of θ and ∇f."""
    pairs: list[tuple[Vector, Vector, float]] = []
    gamma: float = 1
    while True:
        q, alphas = point.gradient, []
        for s, y, sy in reversed(pairs):
            alphas.append(inner(s, q) / sy)
            q = add_scaled(q, -alphas[-1], y)
        q = scaled(gamma, guess(q))
        for s, y, sy in pairs:
            q = add_scaled(q, alphas.pop() - inner(y, q) / sy, s)

        before = point
        point, move = line_search(objective, point, scaled(-1, q))
        yield point, move

        s, y = minus(point.theta, before.theta), minus(point.gradient, before.gradient)
        sy, yBy = inner(s, y), inner(y, guess(y))
        if sy > 0 and yBy > 0:  # true of a convex f, but for rounding
            pairs, gamma = [*pairs, (s, y, sy)][-LBFGS_MEMORY:], sy / yBy


def confirmed(objective: PenalisedLoss, steps: Steps, tol: float | None) -> Steps:
    """Replace a first-order method's own moves, which can be small far from the optimum.

    Once they are small the Newton step is computed, and again when the gradient has shrunk by
    as much as that step was too long.
    """
    awaited = inf
    for point, move in steps:
        distance = inf
        if tol is not None and not move > tol and norm(point.gradient) <= awaited:
            H = objective.curvature(point.scores)
            optimum = objective.scores(minus(point.theta, H.solve(point.gradient)))
            distance = nan if H.singular() else largest_move(point.scores, optimum)
            awaited = norm(point.gradient) * min(1.0, tol / (distance or tol))
        yield point, distance
