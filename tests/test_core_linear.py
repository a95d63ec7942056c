"""Vectors, linear systems and the design matrix, against numpy and exact arithmetic."""

from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from minilogreg import reference as vectors
from minilogreg.core.linalg import Cholesky, largest_eigenvalue, solve
from minilogreg.core.matrix import Design
from minilogreg.reference import InputError, SingularMatrixError

EPSILON = np.finfo(float).eps
# Small whole numbers, so that sums and products are exact.
X = np.array([[1, 2, -3], [1, 0, 5], [1, -4, 2], [1, 7, 1]], float)


def test_vector_arithmetic():
    a, b = X[:, 1], X[:, 2]
    assert vectors.dot(a.tolist(), b.tolist()) == a @ b
    assert vectors.scaled(3, a) == list(3 * a)
    assert vectors.add_scaled(a, 3, b) == list(a + 3 * b)
    assert vectors.minus(a, b) == list(a - b)
    assert vectors.products(a, b) == list(a * b)
    assert vectors.norm([3 * 2.0**600, -4 * 2.0**600]) == 5 * 2.0**600
    assert_allclose(vectors.patternless(4), np.sin([1, 4, 9, 16]), rtol=4 * EPSILON)
    with pytest.raises(InputError, match="a has 1 numbers and b has 2"):
        vectors.dot([1], [1, 2])


def test_the_design_matrix():
    design, w, r = Design(X.T.tolist(), 4), [2.0, -1.0, 3.0], [1.0, 2.0, -3.0, 5.0]
    assert_array_equal(design.times(w), X @ w)
    assert_array_equal(design.transposed_times(r), X.T @ r)
    assert_array_equal(design.gram(r), X.T @ np.diag(r) @ X)
    assert_array_equal(design.select([2, 0]).rows, X[:, [2, 0]])
    assert_array_equal(design.mapped(abs).rows, abs(X))
    assert_array_equal(design.with_rows_scaled(r).rows, np.diag(r) @ X)


def test_a_design_without_columns_keeps_its_rows():
    empty = Design(X.T.tolist(), 4).select([])
    for design in (empty, empty.mapped(abs), empty.with_rows_scaled([2.0] * 4)):
        assert design.times([]) == [0] * 4


def test_solve_is_accurate_in_any_units():
    rng = np.random.default_rng(0)
    for n in (1, 2, 3, 6):
        A, b = rng.normal(size=(n, n)), rng.normal(size=n)
        x = np.linalg.solve(A, b)
        error = 8 * n * EPSILON * np.linalg.cond(A) * abs(x).max()
        units = 2.0 ** rng.integers(-300, 300, size=n)
        for rows, columns in ((np.ones(n), units), (units, np.ones(n))):
            got = solve((rows[:, None] * A * columns).tolist(), (rows * b).tolist())
            assert_allclose(got * columns, x, rtol=0, atol=error)


def test_solve_pivots_on_the_largest_size():
    assert solve([[1e-20, 1.0], [-1.0, 1.0]], [1.0, 0.0]) == [1.0, 1.0]


def test_solve_refuses_malformed_systems():
    for A in ([[1.0, 2.0]], [[1.0, 2.0], [3.0]]):
        with pytest.raises(InputError, match="A must have 2 rows of 2"):
            solve(A, [1.0, 2.0])
    for A, b in (([[nan]], [1.0]), ([[1.0]], [inf])):
        with pytest.raises(InputError, match=r"^solve: A or b holds NaN .* finite numbers$"):
            solve(A, b)


def test_solve_refuses_a_singular_matrix_whose_pivots_round_away_from_zero():
    rng = np.random.default_rng(1)
    for n in (2, 3, 4, 5, 8) * 20:
        A = rng.integers(-9, 10, size=(n, n - 1)) @ rng.integers(-9, 10, size=(n - 1, n))
        with pytest.raises(SingularMatrixError):
            solve(A.tolist(), [1.0] * n)


@pytest.mark.parametrize("sign", [1, -1])
def test_solve_draws_the_line_where_the_last_digit_goes(sign):
    """Every pivot of this triangle is 1, yet its inverse doubles with each row."""

    def triangle(n):
        signs = float(sign) ** np.arange(n)
        return (np.eye(n) - np.triu(np.ones((n, n)), 1)) * np.outer(signs, signs)

    def error_bound(n):
        return n * EPSILON * np.linalg.norm(np.linalg.inv(triangle(n)), np.inf)

    assert error_bound(42) < 0.05 < 0.25 < error_bound(46)
    assert solve(triangle(42).tolist(), triangle(42).sum(axis=1).tolist()) == [1.0] * 42
    with pytest.raises(SingularMatrixError):
        solve(triangle(46).tolist(), [1.0] * 46)


def test_cholesky_is_exact_in_fractions_and_skips_dependent_columns():
    wide = np.c_[X[:, :2], X[:, 0] - X[:, 1], X[:, 2], 0 * X[:, 0]].astype(int)
    A = [[Fraction(a) for a in row] for row in (wide.T @ wide).tolist()]
    factor = Cholesky(A, [0] * 5)
    assert (factor.kept, factor.dependent) == ([0, 1, 3], [2, 4])
    x = [3, -2, 0, 5, 0]
    b = [sum(a * value for a, value in zip(row, x)) for row in A]
    assert_allclose(np.array(factor.solve(b), float), x, rtol=EPSILON * np.linalg.cond(X.T @ X))


def test_each_pivot_has_its_own_floor():
    assert Cholesky([[4.0, 2.0], [2.0, 2.0]], floors=[3.0, 0.5]).dependent == []
    assert Cholesky([[4.0, 2.0], [2.0, 2.0]], floors=[0.5, 1.0]).dependent == [1]


def test_the_largest_eigenvalue():
    for unit in (1e-200, 1.0, 1e200):
        A = unit * X.T @ X
        got = largest_eigenvalue(lambda v, A=A: (A @ v).tolist(), 3)
        assert got == pytest.approx(np.linalg.eigvalsh(A)[-1], rel=1e-12, abs=0)
    assert largest_eigenvalue(lambda v: [0.0, 0.0], 2) == 0.0
