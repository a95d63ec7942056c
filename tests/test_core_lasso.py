"""Newton's method under L1, against the optimality conditions and a search in numpy."""

from itertools import islice
from math import inf, isnan

import numpy as np
import pytest
from core_problems import Problem, assert_close, objective_of

from minilogreg.core.lasso import _minimise_keeping_signs, curvature_among, lasso_steps, support_of
from minilogreg.core.objective import Curvature
from minilogreg.core.solvers import minimise


def test_the_support_is_the_non_zeros_and_the_unpenalised():
    assert support_of(Problem(width=4, l1=0.1).objective, [0.0, 0.0, -2.0, 0.0]) == [0, 2]


def test_the_curvature_among_some_coefficients_is_their_part_of_the_hessian():
    problem, free = Problem(3, width=5, l2=0.1, l1=0.1), [1, 4, 8, 9, 11, 13]
    H = curvature_among(problem.objective, problem.at(problem.somewhere), free)
    expected = problem.hessian(problem.somewhere)[np.ix_(free, free)]
    np.testing.assert_allclose(H.H, expected, rtol=1e-10)  # the damping is below this


@pytest.mark.parametrize(("classes", "width", "l2"), [(2, 6, 0.0), (3, 4, 0.01), (2, 30, 0.0)])
def test_the_fit_meets_the_optimality_conditions(classes, width, l2):
    problem = Problem(classes, width, l2=l2, l1=0.04)
    for theta in (problem.origin, problem.somewhere):
        start = problem.at(theta)
        solution = minimise(start, lasso_steps(problem.objective, start), 1e-9, 15)
        assert solution.converged
        theta = np.array(solution.theta)
        g, zero = problem.gradient(theta), theta == 0
        assert 0 < zero.sum() < len(theta) - 1
        assert (abs(g) <= problem.l1)[zero].all()
        assert abs(g + problem.l1 * np.sign(theta))[~zero].max() < 1e-9


def test_with_the_signs_settled_a_step_is_newtons():
    problem = Problem(l1=0.001)
    theta = problem.newton_step(problem.origin)
    slopes = problem.gradient(theta) + problem.l1 * np.sign(theta)
    point, _ = next(lasso_steps(problem.objective, problem.at(theta)))
    expected = theta - np.linalg.solve(problem.hessian(theta), slopes)
    np.testing.assert_allclose(point.theta, expected, rtol=1e-9)  # damping × the condition number


def separate_columns(l1):
    """Return an objective with one row for each column, whose slope at 0 is −½ in every one."""
    size = len(l1)
    return objective_of(np.eye(size), [1] * size, [1.0] * size, [0] * size, l1)


def test_the_keenest_zeros_enter_first_and_no_distance_is_claimed_while_others_wait():
    l1 = np.random.default_rng(0).permutation(np.linspace(0.3, 0.45, 60))
    objective, sizes = separate_columns(l1), [0]
    for point, distance in islice(lasso_steps(objective, objective.at([0.0] * 60)), 5):
        entered = np.flatnonzero(point.theta)
        assert set(entered) == set(np.argsort(l1)[: len(entered)])
        assert (distance == inf) == (len(entered) < 60)
        sizes.append(len(entered))
    # A batch grows with the support, so that a large one is reached in few steps.
    batches = np.diff(sizes)
    assert 0 < batches[0] < batches[1] < batches[2] < sizes[2]
    assert sizes[-1] == 60


def test_a_zero_enters_only_when_its_slope_beats_the_penalty_by_more_than_rounding():
    objective = separate_columns([0.6, 0.5, 0.5 * (1 - 1e-15), 0.5 * (1 - 1e-9)])
    point, _ = next(lasso_steps(objective, objective.at([0.0] * 4)))
    assert np.sign(point.theta).tolist() == [0, 0, 0, 1]


def test_a_coefficient_stops_at_zero_only_if_it_is_penalised():
    objective = separate_columns([0.0, 0.1, 0.7])
    point, _ = next(lasso_steps(objective, objective.at([-0.5, -0.5, 0.25])))
    assert np.sign(point.theta).tolist() == [1, 0, 0]


def test_a_coefficient_without_curvature_gives_no_distance():
    objective = objective_of([[1.0, 0.0]] * 2, [0, 1], [0.5, 0.5], [0, 0], [0.1, 0])
    assert isnan(next(lasso_steps(objective, objective.at([0.0, 0.0])))[1])


def test_the_model_falls_to_its_lowest_point_on_a_face_and_no_sign_changes():
    rng = np.random.default_rng(0)
    for size in (2, 3, 5, 8) * 15:
        A = rng.normal(size=(size + 1, size)) + 2 * rng.normal(size=(size + 1, 1))
        H, g, signs = A.T @ A, 3 * rng.normal(size=size), rng.integers(-1, 2, size=size)
        start = rng.uniform(size=size) * np.where(signs, signs, 1)
        x, singular = _minimise_keeping_signs(
            Curvature(H.tolist(), 0.0), g.tolist(), start.tolist(), signs.tolist()
        )
        assert singular is False
        assert_close(x, projected_search(H, g, start, signs), roundings=100 * np.linalg.cond(H))
        assert (signs * x >= 0).all()
        assert g @ (x - start) + (x - start) @ H @ (x - start) / 2 <= 0


def projected_search(H, g, start, signs):
    """Follow Newton's step, clipped at 0, to the last crossing, or to ever earlier ones."""

    def model(x):
        return g @ (x - start) + (x - start) @ H @ (x - start) / 2

    x, free = start, np.ones(len(g), bool)
    while True:
        step = np.zeros(len(g))
        step[free] = np.linalg.solve(H[np.ix_(free, free)], -(g + H @ (x - start))[free])
        crossing = signs * (x + step) < 0
        if not crossing.any():
            return x + step
        times = np.where(crossing, -x / np.where(crossing, step, 1), inf)
        count = crossing.sum()
        while True:
            t = np.sort(times)[count - 1]
            trial = np.where(times <= t, 0, x + t * step)
            if count == 1 or model(trial) < model(x):
                break
            count //= 2
        x, free = trial, free & (times > t)
