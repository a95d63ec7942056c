"""The reference's linear algebra, families and objective, against the same formulas in numpy."""

from decimal import Decimal
from math import exp, inf, log, nan

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import NumpyObjective, assert_close, design_of, objective_of
from scipy.special import softmax

from minilogreg import reference
from minilogreg.reference import (
    EPSILON,
    Binary,
    Design,
    InputError,
    PenalisedLoss,
    Point,
    SingularMatrixError,
    Softmax,
    independent_basis,
    is_aliased,
    solve,
)

# Small whole numbers, so that sums and products are exact.
X = np.array([[1, 2, -3], [1, 0, 5], [1, -4, 2], [1, 7, 1]], float)
both_families = pytest.mark.parametrize("K", [2, 3])


def test_vectors():
    a, b = X[:, 1], X[:, 2]
    assert reference.dot(a, b) == a @ b
    assert reference.scaled(3, a) == list(3 * a)
    assert reference.add_scaled(a, 3, b) == list(a + 3 * b)
    assert reference.products(a, b) == list(a * b)
    assert reference.norm([3 * 2.0**600, -4 * 2.0**600]) == 5 * 2.0**600
    assert_close(reference.patternless(4), np.sin([1, 4, 9, 16]), roundings=2)
    with pytest.raises(InputError, match="a has 1 numbers and b has 2"):
        reference.dot([1], [1, 2])


def test_centre_and_spread():
    assert [reference.median(v) for v in ([], [9, 1, 5], [9, 1, 5, 7], [3, 2])] == [0, 5, 5, 2]
    assert reference.spread([2.0, 8.0, 0.0, -6.0], 1.0) == 5.0


def test_the_design():
    design, w, r = design_of(X), [2.0, -1.0, 3.0], [1.0, 2.0, -3.0, 5.0]
    assert_array_equal(design.times(w), X @ w)
    assert_array_equal(design.transposed_times(r), X.T @ r)
    assert_array_equal(design.gram(r), X.T @ np.diag(r) @ X)
    assert_array_equal(design.term_sizes(r), abs(X.T) @ np.abs(r))
    assert Design([], 4).times([]) == [0] * 4


def test_solve_is_accurate_in_any_units():
    rng = np.random.default_rng(0)
    for n in (1, 2, 3, 6):
        A, b = rng.normal(size=(n, n)), rng.normal(size=n)
        units = 2.0 ** rng.integers(-300, 300, size=n)
        for rows, columns in ((np.ones(n), units), (units, np.ones(n))):
            got = solve((rows[:, None] * A * columns).tolist(), (rows * b).tolist())
            assert_close(got * columns, np.linalg.solve(A, b), 8 * n * np.linalg.cond(A))


def test_solve_pivots_on_the_largest_size():
    assert solve([[1e-20, 1.0], [-1.0, 1.0]], [1.0, 0.0]) == [1.0, 1.0]


def test_solve_at_the_ends_of_the_floats():
    for size in (5e-324, 1.7e308, Decimal("0.1")):
        assert solve([[0, size], [size, 0]], [size, -size]) == [-1.0, 1.0]
    with pytest.raises(SingularMatrixError, match=r"^solve: A is singular in floats; .* imply$"):
        solve([[1e-300]], [1e300])


def test_solve_refuses_malformed_systems():
    for A in ([[1.0, 2.0]], [[1.0, 2.0], [3.0]], [[1.0, 2.0], [3.0, nan]]):
        with pytest.raises(InputError, match="2 rows of 2"):
            solve(A, [1.0, 2.0])
    with pytest.raises(InputError, match="finite"):
        solve([[1.0]], [inf])


def test_solve_refuses_a_singular_matrix_whether_or_not_a_pivot_rounds_to_zero():
    rng = np.random.default_rng(1)
    for n in (1, 2, 3, 4, 5, 8) * 20:
        A = rng.integers(-9, 10, size=(n, n - 1)) @ rng.integers(-9, 10, size=(n - 1, n))
        for b in ([1.0] * n, [0.0] * n):
            with pytest.raises(SingularMatrixError):
                solve(A.tolist(), b)


@pytest.mark.parametrize("sign", [1, -1])
def test_solve_draws_the_line_where_the_last_digit_goes(sign):
    """Every pivot of this triangle is 1, yet its inverse doubles with each row."""

    def triangle(n):
        signs = float(sign) ** np.arange(n)
        return (np.eye(n) - np.triu(np.ones((n, n)), 1)) * np.outer(signs, signs)

    def error_bound(n):
        return n * EPSILON * np.linalg.norm(np.linalg.inv(triangle(n)), np.inf)

    assert error_bound(43) < 0.05 < 0.15 < error_bound(45)
    assert solve(triangle(43).tolist(), triangle(43).sum(axis=1).tolist()) == [1.0] * 43
    with pytest.raises(SingularMatrixError):
        solve(triangle(45).tolist(), [1.0] * 45)


@both_families
def test_the_value_and_its_derivatives(K):
    problem = NumpyObjective(K, width=4, l2=0.3)
    theta = problem.somewhere
    point, step = problem.at(theta), theta[::-1]
    assert_close(point.scores, problem.scores(theta).T[-problem.n_scores :])
    assert_close(point.value, problem.value(theta))
    assert_close(point.gradient, problem.gradient(theta))
    assert_close(problem.f.hessian_at(point.scores), problem.hessian(theta))
    assert_close(problem.f.slope(point, step), problem.gradient(theta) @ step)
    end, move = point.after(step.tolist())
    assert_close([*end.theta, move], [*(theta + step), problem.move(theta, step)])


@both_families
def test_the_gradients_rounding_error_is_an_epsilon_of_its_terms(K):
    problem = NumpyObjective(K)
    sizes = (abs(problem.s * problem.slopes(problem.somewhere)) @ abs(problem.X)).ravel()
    signs = np.sin(np.arange(1, len(sizes) + 1) ** 2)
    assert_close(problem.f.rounding_error(problem.at(problem.somewhere)), EPSILON * sizes * signs)


def test_a_confident_row_keeps_its_tail():
    tail, two, three = exp(-100), Binary([1, 0]), Softmax([1], 3)
    z = [[100.0, -100.0]]
    assert_close([two.losses(z), *two.slopes(z)], [[tail, tail], [-tail, tail]])
    z = [[900.0], [1000.0], [900.0]]
    assert_close([three.losses(z), *three.slopes(z)], [[2 * tail], [tail], [-2 * tail], [tail]])


def test_softmax_probabilities():
    scores = [[1000.0, 0.5], [999.0, -2.0], [0.0, 3.0]]
    assert_close(Softmax([0, 1], 3).probabilities(scores), softmax(scores, axis=0))


def test_only_a_softmax_has_shifts():
    assert NumpyObjective(2).f.shifts() == []
    assert list(map(list, NumpyObjective(3, width=2).f.shifts())) == [[0, 2, 4], [1, 3, 5]]
    f = PenalisedLoss(Design([[1.0]], 1), Softmax([1], 2), [1.0], [0.0])
    point = Point(f, [3.0, 3.0])
    assert_close([point.value, *point.gradient], [log(2), 0.5, -0.5])
    assert list(map(list, f.shifts())) == [[0, 1]]


def test_a_shift_is_as_stiff_as_its_coefficients_are_on_average():
    problem, shift = NumpyObjective(3), np.tile([0.0, 1.0, 0.0], 3)
    H = problem.f.invertible_hessian(problem.at(problem.somewhere).scores)
    assert_close(H @ shift, shift * problem.hessian(problem.somewhere).diagonal()[1::3].mean())


@pytest.mark.parametrize(("K", "width", "c"), [(2, 3, 1 / 4), (3, 3, 1 / 2), (2, 50, 1 / 4)])
@pytest.mark.parametrize("unit", [1e-100, 1.0, 1e100])
def test_the_curvature_bound(K, width, c, unit):
    problem = NumpyObjective(K, width, rows=6, l2=0.3)
    f = objective_of(unit * problem.X, problem.y, problem.s, unit**2 * problem.l2[:width])
    top = np.linalg.norm(np.sqrt(problem.s)[:, None] * problem.X, 2) ** 2
    assert_close(f.curvature_bound(), unit**2 * (c * top + problem.l2.max()))


def test_nothing_to_fit_has_no_curvature():
    for X in ([[], []], [[0.0], [0.0]]):
        assert objective_of(X, [0, 1]).curvature_bound() == 0


def test_a_move_is_a_change_of_log_odds():
    assert Binary([0, 0]).largest_move([[0.0, 0.0]], [[0.25, -0.5]]) == 0.5
    move = Softmax([0], 3).largest_move
    assert move([[1.0], [1.0], [1.0]], [[8.0], [8.5], [6.0]]) == 2.0
    assert move([[1.0], [2.0], [1.0]], [[8.0], [12.0], [7.0]]) == 4.0
    # A close race counts in full, however far behind the first class is.
    assert move([[0.0], [1e6], [1e6 + 1]], [[0.0], [1e6 + 5], [1e6 + 1]]) == 5.0


@pytest.mark.parametrize("z", [64.0, 64.5, -64.5, 2.0**70, -(2.0**200)])
def test_a_move_of_a_huge_score_counts_relatively(z):
    assert Binary([0, 0]).largest_move([[z, 0.0]], [[1.5 * z, 1.0]]) == 32.0
    assert Binary([0, 0]).largest_move([[z, 0.0]], [[z, 1.0]]) == 1.0


class TestAliasing:
    signs = np.array([1.0, -1.0] * 50)

    @pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
    def test_a_rest_is_judged_against_the_centred_norm(self, unit):
        column = unit * (100 + self.signs)
        assert is_aliased(column, unit * 4.9e-8 * self.signs)
        assert not is_aliased(column, unit * 5.1e-8 * self.signs)

    def test_or_against_the_rounding_of_a_large_offset(self):
        assert is_aliased(1e12 + self.signs, 0.9e-3 * self.signs)
        assert not is_aliased(1e12 + self.signs, 1.1e-3 * self.signs)
        assert is_aliased([0.0, 0.0], [0.0, 0.0])

    def test_one_far_row_does_not_make_the_others_agree(self):
        column = [1e12, 3.0, -3.0, 3.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0]
        assert is_aliased(column, [1e3, 0, 0, 0, -3.9e-5, 2.9e-5, 0, 0, 0, 0])
        assert not is_aliased(column, [0, 0, 0, 0, -4.1e-5, 0, 0, 0, 0, 0])

    @pytest.mark.parametrize("rest", [1e-7, 0.0099, 0.0101])
    @pytest.mark.parametrize("unit", [1e-3, 1e3])
    def test_the_basis_drops_what_is_explained_and_isolates_a_small_rest(self, rest, unit):
        a, b, c, d = np.linalg.qr(np.random.default_rng(0).normal(size=(9, 4)))[0].T
        X = unit * np.c_[3 * a, a + b, 5 * a + 2 * b, b + rest * c, 0 * a, c + d]
        basis = independent_basis(design_of(X), np.eye(6).tolist())
        assert list(basis) == [0, 1, 3, 5]
        assert [basis[j] for j in (0, 1, 5)] == np.eye(6)[[0, 1, 5]].tolist()
        assert_close(basis[3], [1 / 3, -1, 0, 1, 0, 0] if rest < 0.01 else np.eye(6)[3])

    def test_a_column_that_is_explained_through_a_small_rest(self):
        """One round of Gram–Schmidt would leave ε/1e-6² of it."""
        a, b, c = np.random.default_rng(1).integers(-9, 10, size=(3, 12)).astype(float)
        X = np.c_[a, a + b / 2**20, a + b / 2**20 + c / 2**20, c]
        assert list(independent_basis(design_of(X), np.eye(4).tolist())) == [0, 1, 2]
