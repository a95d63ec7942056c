"""Linear systems, and the largest eigenvalue."""

from __future__ import annotations

from math import copysign, frexp, isfinite, ldexp, ulp

from ..reference import (
    InputError,
    Matrix,
    SingularMatrixError,
    Vector,
    add_scaled,
    inner,
    norm,
    patternless,
    scaled,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

EPSILON = ulp(1.0)


def solve(A: Sequence[Sequence[float]], b: Sequence[float]) -> Vector:
    """Return x with Ax = b, by Gaussian elimination with partial pivoting. [LIN-3]

    Raises SingularMatrixError if A is singular, or so nearly that no digit of x is certain. [LIN-4]

    >>> solve([[0.0, 2.0], [4.0, 1.0]], [2.0, 9.0])
    [2.0, 1.0]
    """
    n = len(b)
    if len(A) != n or any(len(row) != n for row in A):
        raise InputError(f"solve: b has {n} numbers, so A must have {n} rows of {n}")
    if not all(isfinite(a) for row in (*A, b) for a in row):
        raise InputError("solve: A or b holds NaN or an infinity; give finite numbers")
    # Scaling rows and columns by powers of two is exact, and frees "small pivot" from units.
    rows = [[ldexp(a, -_exponent(row)) for a in (*row, side)] for row, side in zip(A, b)]
    shifts = [_exponent(column) for column in zip(*rows)]
    U = [[ldexp(a, -shift) for a, shift in zip(row, shifts)] for row in rows]

    for k in range(n):
        best = max(range(k, n), key=lambda i: abs(U[i][k]))
        U[k], U[best] = U[best], U[k]
        if U[k][k] == 0.0:
            raise SingularMatrixError
        for row in U[k + 1 :]:
            row[k:] = add_scaled(row[k:], -row[k] / U[k][k], U[k][k:])

    # Rounding seldom leaves a pivot at exactly 0. So beside x, solve for a right-hand side of
    # ±1, with the signs that make the answer grow: its size estimates the condition number.
    x: Vector = []
    probe: Vector = []
    for k in reversed(range(n)):
        pivot, *right, side = U[k][k:]
        x.insert(0, (side - inner(right, x)) / pivot)
        known = inner(right, probe)
        probe.insert(0, (-copysign(1.0, known) - known) / pivot)
    if not norm(probe) * 4 * n * EPSILON < 1.0:
        raise SingularMatrixError
    return [ldexp(value, shifts[n] - shift) for value, shift in zip(x, shifts)]


def _exponent(numbers: Iterable[float]) -> int:
    return frexp(max(map(abs, numbers)))[1]


class Cholesky:
    """A = LDLᵀ for a positive semi-definite A: elimination that uses the symmetry.

    For A = XᵀX, pivot j is the squared norm of the part of column j outside the span of the
    earlier ones. A column whose pivot is at most floors[j] is listed as `dependent`, not `kept`.

    >>> Cholesky([[1.0, 2.0], [2.0, 4.0]], floors=[0.0, 0.0]).dependent
    [1]
    """

    def __init__(self, A: Matrix, floors: Sequence[float]) -> None:
        self.kept: list[int] = []
        self.dependent: list[int] = []
        self.L: Matrix = []  # the rows below the unit diagonal
        self.D: Vector = []
        for j, column in enumerate(A):
            reduced = self.forward(column)
            multipliers = [u / d for u, d in zip(reduced, self.D)]
            pivot = column[j] - inner(multipliers, reduced)
            if pivot > floors[j]:
                self.kept.append(j)
                self.L.append(multipliers)
                self.D.append(pivot)
            else:
                self.dependent.append(j)
        size = len(self.L)
        self._upper = [[row[k] for row in self.L[:k:-1]] for k in reversed(range(size))]

    def forward(self, b: Sequence[float]) -> Vector:
        """Return L⁻¹b, over the kept columns."""
        u: Vector = []
        for j, row in zip(self.kept, self.L):
            u.append(b[j] - inner(row, u))
        return u

    def backward(self, u: Sequence[float]) -> Vector:
        """Return L⁻ᵀu, with 0 in the place of each dependent column."""
        x: Vector = []
        for value, row in zip(reversed(u), self._upper):
            x.append(value - inner(row, x))
        x.reverse()
        for j in self.dependent:
            x.insert(j, 0)
        return x

    def solve(self, b: Sequence[float]) -> Vector:
        """Return A⁻¹b, with 0 in the place of each dependent column."""
        return self.backward([u / d for u, d in zip(self.forward(b), self.D)])


def largest_eigenvalue(times: Callable[[Vector], Vector], size: int) -> float:
    """Return the largest eigenvalue of the semi-definite map v → Av, by power iteration.

    >>> round(largest_eigenvalue(lambda v: [3 * v[0], v[1]], 2), 9)
    3.0
    """
    v, estimate = patternless(size), 0.0
    for _ in range(1000):
        v = times(scaled(1.0 / (norm(v) or 1.0), v))
        previous, estimate = estimate, norm(v)
        if not estimate > previous:  # it rises until rounding stops it
            break
    return estimate
