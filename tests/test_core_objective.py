"""The families and the objective, against the same formulas in numpy."""

from math import exp, log

import numpy as np
import pytest
from core_problems import Problem, assert_close
from scipy.special import softmax

from minilogreg.core.families import Binary, Softmax
from minilogreg.core.matrix import Design
from minilogreg.core.objective import Curvature, PenalisedLoss, largest_move

both_families = pytest.mark.parametrize("classes", [2, 3])


@both_families
def test_the_value_and_its_derivatives(classes):
    problem = Problem(classes, width=4, l2=0.3, l1=0.2)
    theta = problem.somewhere
    point = problem.at(theta)
    assert point.theta == list(theta)
    assert_close(point.scores, problem.scores(theta).T[-problem.n_scores :])
    assert_close(point.value, problem.value(theta))
    assert_close(point.gradient, problem.gradient(theta))
    assert_close(problem.objective.hessian_at(point.scores), problem.hessian(theta))


def test_a_confident_row_keeps_its_tail():
    tail = exp(-100)
    losses, slopes = Binary([1, 0]).losses_and_slopes([[100.0, -100.0]])
    assert_close([losses, *slopes], [[tail, tail], [-tail, tail]])
    losses, slopes = Softmax([1], 3).losses_and_slopes([[900.0], [1000.0], [900.0]])
    assert_close([losses, *slopes], [[2 * tail], [tail], [-2 * tail], [tail]])


def test_softmax_probabilities():
    scores = [[1000.0, 0.5], [999.0, -2.0], [0.0, 3.0]]
    assert_close(Softmax([0, 1], 3).probabilities(scores), softmax(scores, axis=0))


def test_the_slope_is_taken_from_the_right_at_a_kink():
    problem, h = Problem(width=5, l2=0.3, l1=0.2), 1e-7
    theta, step = np.array([0.3, 0.5, -0.4, 0.0, 0.0]), np.array([0.2, -1.0, 0.7, 0.6, -0.9])
    for d in (step, -step):
        quotient = (problem.value(theta + h * d) - problem.value(theta)) / h
        error = h * d @ problem.hessian(theta) @ d + 4e-16 / h
        assert abs(problem.objective.slope(problem.at(theta), d.tolist()) - quotient) < error


def test_only_softmax_columns_free_of_l1_can_shift():
    assert Problem(2).objective.shifts() == []
    assert list(map(list, Problem(3, width=2).objective.shifts())) == [[0, 2, 4], [1, 3, 5]]
    assert list(map(list, Problem(3, width=2, l1=0.1).objective.shifts())) == [[0, 2, 4]]


def test_softmax_of_two_classes_on_one_row():
    objective = PenalisedLoss(Design([[1.0]], 1), Softmax([1], 2), [1.0], [0.0], [0.0])
    point = objective.at([3.0, 3.0])
    assert_close([point.value, *point.gradient], [log(2), 0.5, -0.5])
    assert list(map(list, objective.shifts())) == [[0, 1]]


@both_families
def test_the_curvature_gives_the_shortest_newton_step(classes):
    problem = Problem(classes)
    point = problem.at(problem.somewhere)
    H = problem.objective.curvature(point.scores)
    assert not H.singular()
    assert_close(H.solve(point.gradient), -problem.newton_step(problem.somewhere))


def test_a_shift_is_as_stiff_as_its_coefficients_are_on_average():
    problem = Problem(3)
    H = problem.objective.curvature(problem.at(problem.somewhere).scores)
    shift = np.tile([0.0, 1.0, 0.0], 3)
    mean = problem.hessian(problem.somewhere).diagonal()[shift == 1].mean()
    assert_close(H.times(shift.tolist()), mean * shift)


def test_singularity_is_judged_without_units():
    for unit in (1e-100, 1.0, 1e100):
        for gap, singular in ((1e-7, True), (1e-5, False)):
            H = [[1.0, unit], [unit, unit * unit * (1 + gap)]]
            assert Curvature(H, resolution=1e-6).singular() is singular


def test_damping_is_slight_but_makes_a_singular_matrix_solvable():
    v = np.array([3e4, 5.0, 2e-4])
    H = Curvature(np.outer(v, v).tolist(), resolution=1e-13)
    damped = H.damped([2, 0])
    assert H.singular()
    assert not damped.singular()
    np.testing.assert_allclose(damped.H, np.outer(v[[2, 0]], v[[2, 0]]), rtol=1e-10)


@both_families
def test_some_columns_alone_are_the_rest_held_at_zero(classes):
    problem = Problem(classes, width=4, l2=0.3, l1=0.2)
    theta = problem.somewhere.reshape(-1, 4) * [0, 1, 0, 1]
    point = problem.objective.on_columns([3, 1]).at(theta[:, [3, 1]].ravel().tolist())
    assert_close(point.value, problem.value(theta.ravel()))


@pytest.mark.parametrize(("classes", "width", "c"), [(2, 3, 1 / 4), (3, 3, 1 / 2), (2, 150, 1 / 4)])
def test_the_curvature_bound(classes, width, c):
    problem = Problem(classes, width, rows=6, l2=0.3)
    top = np.linalg.norm(np.sqrt(problem.s)[:, None] * problem.X, 2) ** 2
    assert_close(problem.objective.curvature_bound(), c * top + problem.l2.max())


def test_a_move_is_a_change_of_log_odds():
    assert largest_move([[0.0, 0.0]], [[0.25, -0.5]]) == 0.5
    assert largest_move([[1.0], [1.0]], [[8.0], [8.5]]) == 0.5
    assert largest_move([[1.0], [1.0], [1.0]], [[8.0], [8.5], [6.0]]) == 2.0
    assert largest_move([[1.0], [1.0], [1.0]], [[8.0], [11.0], [7.0]]) == 3.0


def test_a_close_race_counts_in_full_however_far_behind_the_first_class_is():
    assert largest_move([[0.0], [1e6], [1e6 + 1]], [[0.0], [1e6 + 5], [1e6 + 1]]) == 5.0
    assert largest_move([[0.0], [1e6], [1e6 + 1]], [[0.0], [1e6], [1e6 + 3]]) == 2.0


@pytest.mark.parametrize("z", [64.0, 64.5, -64.5, 2.0**70, -(2.0**200)])
def test_a_move_of_a_huge_score_counts_relatively(z):
    assert largest_move([[z, 0.0]], [[1.5 * z, 1.0]]) == 32.0
    assert largest_move([[z, 0.0]], [[z, 1.0]]) == 1.0


def test_nothing_to_fit_has_no_curvature():
    assert PenalisedLoss(Design([], 2), Binary([0, 1]), [0.5, 0.5], [], []).curvature_bound() == 0
