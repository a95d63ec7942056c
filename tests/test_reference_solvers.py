"""The reference's steps against their textbook formulas; its line search; its stopping rule."""

from math import inf, nan

import numpy as np
import pytest
from problems import NumpyObjective, assert_close, objective_of

from minilogreg.reference import (
    ARMIJO,
    EPSILON,
    LONGEST_MOVE,
    NOISE_LIMIT,
    Binary,
    GradientDescent,
    Newton,
    PenalisedLoss,
    Point,
    SingularMatrixError,
    by_elimination,
    line_search,
    minimise,
)


class Curve(PenalisedLoss):
    """An objective in one variable, given by f and f′. Its score is `unit`·θ."""

    def __init__(self, f, derivative=None, unit=1.0, error=0.0):
        self.f, self.derivative, self.unit, self.error = f, derivative, unit, error
        self.family, self.tried = Binary([0]), []

    def scores(self, theta):
        self.tried += theta
        assert len(self.tried) < 200, "the search does not end"
        return [[self.unit * theta[0]]]

    def value_at(self, theta, scores):
        return self.f(theta[0])

    def gradient_at(self, theta, scores):
        return [self.derivative(theta[0])]

    def rounding_error(self, point):
        return [self.error]

    def search(self, step):
        """Search from 0, and return where it ends."""
        start = Point(self, [0.0])
        return line_search(start, [step], *start.after([step])).theta[0]


def parabola(height=0.0, depth=1.0, unit=1.0):
    """Return a curve whose lowest point is at 1."""
    return Curve(lambda t: height + depth * (t - 1) ** 2, lambda t: 2 * depth * (t - 1), unit)


class TestLineSearch:
    def test_a_good_step_is_taken_whole_and_a_long_one_is_halved(self):
        assert [parabola().search(step) for step in (1.5, 3.0, 12.0)] == [1.5] * 3

    def test_the_slope_decides_when_the_value_is_lost_in_rounding(self):
        for height in (1.0, -1.0):
            assert parabola(height, depth=1e-30).search(2.0) == 2.0
            assert parabola(height, depth=1e-30).search(2.5) == 1.25

    def test_a_change_of_the_value_counts_only_above_its_rounding(self):
        def ends_at(height, change, slope):
            """f jumps by `change` at 1, where it has this slope. Before 1 it falls steadily."""
            return Curve(
                lambda t: height * (1 + (change if t == 1 else -t)),
                lambda t: height * 1e-20 * (slope if t == 1 else -1),
            ).search(1.0)

        for height in (1e-30, 1e30):
            assert ends_at(height, 1e-15, slope=0) == 1.0
            assert ends_at(height, 1e-9, slope=0) == 0.5
            assert ends_at(height, -1e-15, slope=5) == 0.5
            assert ends_at(height, -1e-9, slope=5) == 1.0
        assert Curve(lambda t: 0.0, lambda t: t - 1).search(1.0) == 1.0

    def test_a_step_that_ends_climbing_must_deliver_its_share_of_the_promise(self):
        for share, end in ((1.1 * ARMIJO, 1.0), (0.9 * ARMIJO, 0.5)):
            curve = Curve(lambda t, c=share: -8 * c * t, lambda t: 99.0 if t == 1 else -8.0)
            assert curve.search(1.0) == end

    def test_a_huge_step_is_cut_to_the_longest_move_at_once(self):
        curve = Curve(lambda t: -t, lambda t: -1.0)
        assert curve.search(2.0**40) == LONGEST_MOVE
        assert len(curve.tried) == 3
        assert parabola(unit=LONGEST_MOVE / 2.5).search(5.0) == 1.25

    def test_a_search_uphill_ends_once_the_move_is_negligible(self):
        assert parabola().search(-NOISE_LIMIT) == -NOISE_LIMIT
        assert NOISE_LIMIT / 2 < -parabola().search(-1.0) <= NOISE_LIMIT


class Scripted(Newton):
    """Steps of 1 through these (value, distance) pairs, from a value of 9."""

    searches = False

    def __init__(self, pairs, resolved=True):
        self.pairs, self.resolved = [(9, inf), *pairs], resolved

    def step(self, point):
        value = self.pairs[int(point.theta[0]) + 1][0]
        if isinstance(value, type):
            raise value
        return [1.0]

    def distance(self, point, move, tol):
        assert (move, tol) == (1.0, 1e-6)
        return self.pairs[int(point.theta[0])][1]

    def is_resolved(self, point):
        return self.resolved and self.distance(point, 1.0, 1e-6) <= 1e-6

    def run(self, tol=1e-6, max_iter=3):
        found = minimise(self, Point(Curve(lambda t: self.pairs[int(t)][0]), [0.0]), tol, max_iter)
        assert found.theta == found.point.theta == [found.n_iter]
        assert found.converged is (found.reason == "converged")
        return found.reason, found.history


def test_the_reasons_for_stopping():
    assert Scripted([(8, inf), (7, 1e-6), (6, 0)]).run() == ("converged", [9, 8, 7])
    assert Scripted([(8, nan), (7, 2e-6), (6, 0)]).run(max_iter=2) == ("max_iter", [9, 8, 7])
    assert Scripted([(8, 0), (7, 0), (6, 0)]).run(tol=None) == ("max_iter", [9, 8, 7, 6])
    assert Scripted([(8, 0)], resolved=False).run() == ("singular", [9, 8])
    for value in (inf, nan):
        assert Scripted([(8, 1), (value, 0)]).run() == ("diverged", [9, 8])
    for error in (SingularMatrixError, OverflowError):
        assert Scripted([(8, 1), (error, 0)]).run() == ("singular", [9, 8])


@pytest.mark.parametrize(
    ("theta", "unit", "longest"),
    [(0.0, 1e-3, 1.0), (-1e3, 1e-6, 1e3), (0.0, 1e3, 1e-3)],
    ids=["of a small coefficient", "of a large one", "of a score"],
)
def test_rounding_is_harmless_up_to_the_noise_limit(theta, unit, longest):
    def is_resolved(error):
        point = Point(Curve(abs, unit=unit, error=error / 4), [theta])
        return Newton(lambda at, b: [4 * b[0]] if at is point else None).is_resolved(point)

    assert is_resolved(-0.99 * longest * NOISE_LIMIT)
    assert not is_resolved(-1.01 * longest * NOISE_LIMIT)


@pytest.mark.parametrize("rate", [0.3, None])
def test_gradient_descent(rate):
    problem, method = NumpyObjective(l2=0.1), GradientDescent()
    method.learning_rate, theta = rate, problem.origin
    bound = np.linalg.eigvalsh(problem.X.T * problem.s @ problem.X)[-1] / 4 + problem.l2.max()
    history = [problem.value(theta)]
    for _ in range(3):
        theta = theta - (rate or 1 / bound) * problem.gradient(theta)
        history.append(problem.value(theta))
    found = minimise(method, problem.at(problem.origin), None, 3)
    assert_close(found.theta, theta)
    assert_close(found.history, history)


def test_gradient_descent_takes_the_step_it_is_given_even_uphill():
    method = GradientDescent()
    method.learning_rate = 1.5
    assert minimise(method, Point(parabola(), [0.0]), None, 2).history == [1.0, 4.0, 16.0]


def test_gradient_descent_stays_put_on_a_flat_objective():
    assert GradientDescent().step(Point(objective_of([[0.0], [0.0]], [0, 1]), [2.0])) == [0.0]


def test_gradient_descent_measures_by_newtons_step_once_that_may_be_short_enough():
    problem, method = NumpyObjective(), GradientDescent()
    point = problem.at(problem.somewhere)
    exact = pytest.approx(problem.move(problem.somewhere, problem.newton_step(problem.somewhere)))
    assert method.distance(point, 2e-6, 1e-6) == inf
    assert method.distance(point, 1e-6, 1e-6) == exact
    # It has learnt by how much its own moves understate the distance.
    enough = 1e-6 * 1e-6 / exact.expected
    assert method.distance(point, 1.1 * enough, 1e-6) == inf
    assert method.distance(point, 0.9 * enough, 1e-6) == exact
    assert method.distance(point, 0.0, 1e-6) == exact


@pytest.mark.parametrize("K", [2, 3])
def test_newtons_method(K):
    problem = NumpyObjective(K, l2=0.1)
    theta = problem.origin
    for steps in (1, 2, 3):
        theta = theta + problem.newton_step(theta)
        assert_close(minimise(Newton(), problem.at(problem.origin), None, steps).theta, theta)


@pytest.mark.parametrize("K", [2, 3])
def test_elimination_gives_the_shortest_newton_step(K):
    problem = NumpyObjective(K)
    point = problem.at(problem.somewhere)
    assert_close(by_elimination(point, point.gradient), -problem.newton_step(problem.somewhere))


def test_newtons_method_is_held_back_where_its_whole_step_would_overshoot():
    even = objective_of([[1.0], [1.0]], [0, 1])
    found = minimise(Newton(), Point(even, [5.0]), 1e-9, 20)
    assert found.converged
    assert abs(found.theta[0]) <= 1e-9
    assert all(np.diff(found.history) <= EPSILON)  # a rounding of f


@pytest.mark.parametrize("method", [Newton, GradientDescent])
def test_a_tiny_gradient_is_no_reason_to_stop(method):
    separated = objective_of([[-1.0], [1.0]], [0, 1])
    start = Point(separated, [40.0])
    assert abs(start.gradient[0]) < 1e-17
    assert minimise(method(), start, 0.01, 10).reason == "max_iter"


def test_repeated_columns_end_as_singular():
    twins = objective_of([[1.0, 1.0]] * 3, [0, 1, 1])
    assert minimise(Newton(), Point(twins, [0.0, 0.0]), 1e-9, 9).reason == "singular"
