"""The solvers: each step against its textbook formula, and the rules for stopping."""

from itertools import islice
from math import inf, isnan, nan

import numpy as np
import pytest
from core_problems import Problem, assert_close, objective_of

from minilogreg.core.objective import Point
from minilogreg.core.solvers import (
    ARMIJO,
    LBFGS_MEMORY,
    LONGEST_MOVE,
    NEGLIGIBLE_MOVE,
    PROOF_OF_EXISTENCE,
    confirmed,
    gradient_steps,
    lbfgs_steps,
    line_search,
    minimise,
    newton_steps,
)


class Curve:
    """An objective in one variable, given by f and f′. Its score is `unit`·θ."""

    number = float

    def __init__(self, f, derivative, unit=1.0):
        self.f, self.derivative, self.unit, self.tried = f, derivative, unit, []

    def at(self, theta):
        (t,) = theta
        self.tried.append(t)
        assert len(self.tried) < 200, "the search does not end"
        return Point(theta, [[self.unit * t]], self.f(t), [self.derivative(t)])

    def slope(self, point, step):
        return point.gradient[0] * step[0]

    def search(self, step):
        """Search from 0, and return where it ends and the move reported."""
        point, move = line_search(self, self.at([0.0]), [step])
        return point.theta[0], move


def scripted(steps, tol=1e-6, max_iter=10):
    """Minimise from f = 9 over (value, distance) pairs. θ is [f], to tell the points apart."""
    points = [(Point([value], [], value, []), distance) for value, distance in steps]
    solution = minimise(Point([9.0], [], 9.0, []), iter(points), tol, max_iter)
    assert solution.theta == solution.point.theta == solution.history[-1:]
    assert solution.converged is (solution.reason == "converged")
    return solution.reason, solution.n_iter, solution.history


def test_the_reasons_for_stopping():
    assert scripted([(8, inf), (7, 1e-6), (6, 0)]) == ("converged", 2, [9, 8, 7])
    assert scripted([(8, 1), (7, 1), (6, 0)], max_iter=2) == ("max_iter", 2, [9, 8, 7])
    assert scripted([(8, nan), (7, 0)]) == ("singular", 1, [9, 8])
    assert scripted([(8, 1), (inf, 0)]) == ("diverged", 1, [9, 8])
    assert scripted([(8, nan), (7, 0), (6, 0)], tol=None) == ("max_iter", 3, [9, 8, 7, 6])


def test_no_tolerance_is_loose_enough_to_accept_separated_data():
    assert scripted([(8, 1.0), (7, PROOF_OF_EXISTENCE)], tol=5.0)[:2] == ("converged", 2)


def parabola(height=0.0, depth=1.0, unit=1.0):
    """Return a curve whose lowest point is at 1."""
    return Curve(lambda t: height + depth * (t - 1) ** 2, lambda t: 2 * depth * (t - 1), unit)


def test_a_good_step_is_taken_whole_and_a_long_one_is_halved():
    assert parabola().search(1.5) == (1.5, 1.5)
    assert parabola().search(12.0) == (1.5, inf)


def test_the_slope_decides_when_the_value_is_lost_in_rounding():
    for height in (1.0, -1.0):
        assert parabola(height, depth=1e-30).search(2.0) == (2.0, 2.0)
        assert parabola(height, depth=1e-30).search(2.5) == (1.25, inf)


def test_a_change_of_the_value_counts_only_above_its_rounding():
    def ends_at(height, change, slope):
        """f jumps by `change` at 1, where it has this slope. Before 1 it falls steadily."""
        return Curve(
            lambda t: height * (1 + (change if t == 1 else -t)),
            lambda t: height * 1e-20 * (slope if t == 1 else -1),
        ).search(1.0)[0]

    for height in (1e-30, 1e30):
        assert ends_at(height, 1e-15, slope=0) == 1.0
        assert ends_at(height, 1e-9, slope=0) == 0.5
        assert ends_at(height, -1e-15, slope=5) == 0.5
        assert ends_at(height, -1e-9, slope=5) == 1.0
    assert Curve(lambda t: 0.0, lambda t: t - 1).search(1.0) == (1.0, 1.0)


def test_a_step_that_ends_climbing_must_deliver_its_share_of_the_promise():
    for share, end in ((1.1 * ARMIJO, 1.0), (0.9 * ARMIJO, 0.5)):
        curve = Curve(lambda t, share=share: -8 * share * t, lambda t: 99.0 if t == 1 else -8.0)
        assert curve.search(1.0)[0] == end


def test_a_huge_step_is_cut_to_the_longest_move_at_once():
    assert Curve(lambda t: -t, lambda t: -1.0).search(LONGEST_MOVE) == (LONGEST_MOVE, LONGEST_MOVE)
    assert parabola(unit=LONGEST_MOVE / 2.5).search(2.5) == (1.25, inf)
    curve = Curve(lambda t: -t, lambda t: -1.0)
    end, move = curve.search(1e12)
    assert LONGEST_MOVE / 2 < end <= LONGEST_MOVE
    assert (move, len(curve.tried)) == (inf, 3)


def test_a_step_whose_scores_overflow_is_shortened_but_not_to_nothing():
    end, _ = Curve(lambda t: -t, lambda t: -1.0, unit=1e300).search(1e9)
    assert LONGEST_MOVE / 2 < end * 1e300 <= LONGEST_MOVE


def test_a_search_uphill_ends_once_the_move_is_negligible():
    assert parabola().search(-NEGLIGIBLE_MOVE) == (-NEGLIGIBLE_MOVE, NEGLIGIBLE_MOVE)
    end, move = parabola().search(-1.0)
    assert NEGLIGIBLE_MOVE / 2 < -end <= NEGLIGIBLE_MOVE
    assert move == inf


def test_a_step_that_is_not_finite_is_not_taken():
    for step in (inf, nan):
        end, move = parabola().search(step)
        assert end == 0.0
        assert isnan(move)


@pytest.mark.parametrize("rate", [0.3, None])
def test_gradient_descent(rate):
    problem = Problem(l2=0.1)
    theta = problem.origin
    bound = np.linalg.eigvalsh(problem.X.T * problem.s @ problem.X)[-1] / 4 + problem.l2.max()
    steps = gradient_steps(problem.objective, problem.at(theta), rate)
    for count, (point, move) in enumerate(islice(steps, 3)):
        step = -(rate or 1 / bound) * problem.gradient(theta)
        theta = theta + step
        assert_close(point.theta, theta)
        assert count or move == pytest.approx(problem.move(step))


def test_gradient_descent_stays_put_on_a_flat_objective():
    flat = objective_of([[0.0], [0.0]], [0, 1], [0.5, 0.5], [0], [0])
    point, move = next(gradient_steps(flat, flat.at([2.0]), None))
    assert (point.theta, move) == ([2.0], 0.0)


@pytest.mark.parametrize("classes", [2, 3])
def test_newtons_method(classes):
    problem = Problem(classes, l2=0.1)
    theta = problem.origin
    steps = newton_steps(problem.objective, problem.at(theta))
    for count, (point, move) in enumerate(islice(steps, 3)):
        step = problem.newton_step(theta)
        theta = theta + step
        assert_close(point.theta, theta)
        assert count or move == pytest.approx(problem.move(step))


def test_a_singular_hessian_gives_no_distance():
    twins = objective_of([[1.0, 1.0]] * 3, [0, 1, 1], [1 / 3] * 3, [0, 0], [0, 0])
    start = twins.at([0.0, 0.0])
    assert isnan(next(newton_steps(twins, start))[1])
    assert isnan(next(confirmed(twins, iter([(start, 0.0)]), 1e-6))[1])


@pytest.mark.parametrize("preconditioned", [False, True])
def test_lbfgs_is_the_bfgs_update_over_the_latest_pairs(preconditioned):
    problem = Problem(width=12, rows=16, l2=0.002)
    guess = np.linspace(0.2, 1.0, 12) if preconditioned else np.ones(12)
    given = [lambda v: (guess * v).tolist()] if preconditioned else []
    before, pairs = problem.at(problem.origin), []
    for point, move in islice(lbfgs_steps(problem.objective, before, *given), LBFGS_MEMORY + 4):
        B = np.diag(guess)
        if pairs:
            s, y = pairs[-1]
            B *= s @ y / (y @ B @ y)
        for s, y in pairs[-LBFGS_MEMORY:]:
            V = np.eye(12) - np.outer(y, s) / (s @ y)
            B = V.T @ B @ V + np.outer(s, s) / (s @ y)
        s, step = np.subtract(point.theta, before.theta), -B @ before.gradient
        length = 1 if move < inf else np.linalg.norm(s) / np.linalg.norm(step)
        assert_close(s, length * step, roundings=1000 * np.linalg.cond(B) / abs(s).max())
        pairs.append((s, np.subtract(point.gradient, before.gradient)))
        before = point
    assert len(pairs) > LBFGS_MEMORY


def test_lbfgs_learns_nothing_from_a_pair_without_positive_curvature():
    def second_point(curve):
        return next(islice(lbfgs_steps(curve, curve.at([0.0])), 1, None))[0].theta[0]

    assert second_point(Curve(lambda t: -t, lambda t: -1.0)) == 2.0
    assert second_point(Curve(lambda t: -t - t * t / 2, lambda t: -1 - t)) == 3.0


def test_a_small_move_is_replaced_by_the_newton_distance():
    problem = Problem()
    point = problem.at(problem.origin)
    steps = [(point, 2e-6), (point, 1e-6)]
    exact = problem.move(problem.newton_step(problem.origin))
    assert list(confirmed(problem.objective, iter(steps), 1e-6)) == [
        (point, inf),
        (point, pytest.approx(exact)),
    ]
    assert list(confirmed(problem.objective, iter(steps), None)) == [(point, inf)] * 2


def test_the_newton_distance_waits_for_the_gradient_to_shrink_enough():
    """With an intercept alone and even classes, the distance and the gradient go as θ near 0."""
    even = objective_of([[1.0], [1.0]], [0, 1], [0.5, 0.5], [0], [0])
    thetas = [1e-2, 1e-3, 1.1e-4, 0.9e-4, 0.9e-4, 0.95e-4, 0.0, 0.0]
    steps = confirmed(even, ((even.at([t]), 0.0) for t in thetas), 1e-4)
    expected = [1e-2, inf, inf, 0.9e-4, 0.9e-4, inf, 0.0, 0.0]
    assert [distance for _, distance in steps] == pytest.approx(expected, rel=1e-3)
