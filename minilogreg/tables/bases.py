"""The bases of R's `poly` and `splines::ns`, learnt from training values, as expressions in x.

Both take `counts`, which says how many rows have each distinct value of x.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from math import floor, fsum, hypot, log10, sqrt
from operator import mul, sub

from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from ..reference import Matrix, Vector
    from .expressions import Tree

SPLINE_ORDER = 4  # a cubic has four coefficients
MAX_DECADES = 250  # floats reach 1e±308, which leaves room for the coefficients' other factors
LEAST_NEW_SHARE = 1e-10  # of the range of x; rounding alone leaves some 1e-16 of a repeated power


def orthogonal_polynomials(x: Tree, counts: Mapping[float, float], degree: int) -> list[Tree]:
    """Return the polynomials of degree 1 to `degree` that are orthonormal over the rows.

    Stieltjes's recurrence: pₖ₊₁ is (x − αₖ)·pₖ, less its projections on those before, scaled to
    length 1, where αₖ = Σ x·pₖ². Each is written as c₀ + (x − α₀)·(c₁ + (x − α₁)·(c₂ + …)), since
    the plain powers of a year or a skewed amount cancel and lose the digits.
    """
    too_few = InputError(f"it needs over {degree} clearly different values; lower the degree")
    if degree >= len(counts):
        raise too_few
    spread = max(counts) - min(counts)
    _check_units([spread], degree)
    total = fsum(counts.values())
    centres: Vector = []
    # Each polynomial's values times √count, so that a dot product is a sum over the rows.
    values = [[sqrt(count / total) for count in counts.values()]]
    coefficients = [[1 / sqrt(total)] + [0.0] * degree]
    for _ in range(degree):
        alpha = fsum(at * p * p for at, p in zip(counts, values[-1]))
        centres.append(alpha)
        new_values = [(at - alpha) * p for at, p in zip(counts, values[-1])]
        new = _times_linear(coefficients[-1], centres + [alpha] * degree, alpha)
        for old_values, old in zip(values, coefficients):
            projection = fsum(map(mul, new_values, old_values))
            new_values = _plus_multiple(new_values, -projection, old_values)
            new = _plus_multiple(new, -projection, old)
        length = hypot(*new_values)
        if length < LEAST_NEW_SHARE * spread:
            raise too_few
        values.append([p / length for p in new_values])
        coefficients.append([c / length for c in new])

    trees = []
    for k in range(1, degree + 1):
        tree: Tree = ("number", coefficients[k][k])
        for j in reversed(range(k)):
            distance = ("-", x, ("number", centres[j]))
            tree = ("+", ("number", coefficients[k][j]), ("*", distance, tree))
        trees.append(tree)
    return trees


def natural_splines(
    x: Tree, counts: Mapping[float, float], df: int, inner: Sequence[float] = ()
) -> list[Tree]:
    """Return `df` cubic splines that go on as straight lines outside the range of x.

    The `inner` knots are by default at evenly spaced quantiles. Of the B-splines on them, the
    first is left to the intercept. The others are reflected as in a QR factorisation of their
    second derivatives at the two ends, so that all but two have none there. Those are the basis.
    """
    low, high = min(counts), max(counts)
    inner = sorted(inner) or _even_quantiles(counts, df)
    if low == high or not all(low < k < high and inner.count(k) < SPLINE_ORDER for k in inner):
        raise InputError(
            f"its knots ({', '.join(f'{knot:g}' for knot in inner)}) must be spread out strictly "
            f"between the least and greatest values, {low:g} and {high:g}; lower df, or choose "
            "them with knots = c(...)"
        )
    knots = [low] * SPLINE_ORDER + inner + [high] * SPLINE_ORDER
    distinct = sorted(set(knots))
    _check_units(list(map(sub, distinct[1:], distinct)), SPLINE_ORDER - 1)
    # taylor[i][j] holds every B-spline's coefficient of (x − distinct[i])ʲ.
    taylor = [[list(c[1:]) for c in zip(*_b_splines(knots, origin))] for origin in distinct]
    first = _householder_vector(taylor[0][2])
    second = _householder_vector(_reflected(taylor[-1][2], first)[1:])
    pieces = [
        [_reflected(_reflected(c, first)[1:], second)[1:] for c in piece]
        for piece in [taylor[0][:2], *taylor[:-1], taylor[-1][:2]]
    ]
    return [
        ("spline", x, tuple(distinct), tuple(tuple(c[k] for c in piece) for piece in pieces))
        for k in range(df)
    ]


def _check_units(widths: Vector, degree: int) -> None:
    if any(degree * abs(log10(width)) > MAX_DECADES for width in widths):
        raise InputError("the powers of its values are too large or too small; change the units")


def _even_quantiles(counts: Mapping[float, float], parts: int) -> Vector:
    """Return the cuts into equal parts, interpolated between rows as by R's default `quantile`."""
    values = sorted(counts)
    ends = list(accumulate(counts[value] for value in values))
    cuts = []
    for k in range(1, parts):
        position = (ends[-1] - 1) * k / parts
        row = floor(position)
        below, above = (values[bisect_right(ends[:-1], i)] for i in (row, row + 1))
        cuts.append(below + (position - row) * (above - below))
    return cuts


def _b_splines(knots: Vector, origin: float) -> Matrix:
    """Return each cubic B-spline in powers of (x − origin), on the interval that starts there.

    At the last knot it is the interval that ends there. This is the Cox–de Boor recurrence.
    """
    interval = min(bisect_right(knots, origin), len(knots) - SPLINE_ORDER) - 1
    centres = [origin] * SPLINE_ORDER
    splines = [[float(i == interval), 0.0, 0.0, 0.0] for i in range(len(knots) - 1)]
    for degree in range(1, SPLINE_ORDER):
        for i in range(len(splines) - 1):
            rising = (splines[i], knots[i], knots[i + degree])
            falling = (splines[i + 1], knots[i + degree + 1], knots[i + 1])
            splines[i] = [0.0] * SPLINE_ORDER
            for spline, zero_at, one_at in rising, falling:
                if zero_at != one_at:
                    ramp = _times_linear(spline, centres, zero_at)
                    splines[i] = _plus_multiple(splines[i], 1 / (one_at - zero_at), ramp)
        splines.pop()
    return splines


def _times_linear(coefficients: Vector, centres: Vector, root: float) -> Vector:
    """Return (x − root) times Σ cⱼ·(x − centres[0])…(x − centres[j − 1]), in the same form."""
    lower = [0.0, *coefficients]
    return [b + (centre - root) * c for b, c, centre in zip(lower, coefficients, centres)]


def _plus_multiple(a: Vector, multiple: float, b: Vector) -> Vector:
    return [x + multiple * y for x, y in zip(a, b)]


def _householder_vector(a: Vector) -> Vector:
    """Return the normal of the mirror that puts `a` on the first axis, with the sign R takes."""
    length = -hypot(*a) if a[0] < 0 else hypot(*a)
    return [1 + a[0] / length, *(x / length for x in a[1:])]


def _reflected(a: Vector, normal: Vector) -> Vector:
    return _plus_multiple(a, -fsum(map(mul, a, normal)) / normal[0], normal)
