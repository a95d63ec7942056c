"""Logistic regression: the method. It minimises  Σ sᵢ·lossᵢ / Σ sᵢ + (l2/2)·‖w‖².

This file works alone, under any name, and the rest of minilogreg runs on it. Read it from the
top. Ids such as [NUM-1] are clauses of minilogreg's specification. The licence is MIT."""

from __future__ import annotations

import math
from functools import cached_property
from itertools import chain, combinations, compress, product
from math import exp, fsum, inf, isfinite, log, log1p, nan, sqrt
from operator import mul

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

__version__ = "0.1.0"
Vector = list[float]
Matrix = list[Vector]
EPSILON = 2.0**-52
PROMISE = 1e-8  # a fit's probabilities are this near to the optimum's, or it is refused
LARGE_SCORE = 64  # past these log-odds, a probability is 0 or 1 to far better than the promise
ALIASED_BELOW = 5e-8  # of its norm: a column any nearer to the others leaves no fit in floats


# 1. Refusals. Each message gives the place, the cause and the remedy.
class MinilogregError(ValueError):
    """The base of every refusal. Its details become attributes."""

    def __init__(self, *message: object, **details: object) -> None:
        super().__init__(*message)
        vars(self).update(details)


class InputError(MinilogregError):
    """The data or the settings are malformed, or past a stated limit."""


class SingularMatrixError(MinilogregError):
    """A linear system has no single solution, to working precision."""


class SeparationError(MinilogregError):
    """The `columns` separate the classes, so no optimum exists. Its `kind` is as in REF-2."""

    kind: str
    columns: Sequence[object] = ()


class ConvergenceError(MinilogregError):
    """The solver stopped short of the optimum, or floats cannot hold the optimum."""


# 2. Special functions. Nothing is clipped, and exp only ever sees an argument ≤ 0. An infinite
# argument gives the limit. NaN, or an argument outside the domain, gives NaN. [NUM-12]
def sigmoid(z: float) -> float:
    """Return σ(z) = 1 / (1 + e⁻ᶻ) = eᶻ / (1 + eᶻ). [NUM-1]"""
    e = exp(-abs(z))
    return (1.0 if z >= 0.0 else e) / (1.0 + e)


def sigmoid_derivative(z: float) -> float:
    """Return σ′(z) = e⁻ᶻ / (1 + e⁻ᶻ)². The usual p·(1 − p) is 0 once p rounds to 1. [NUM-4]"""
    e = exp(-abs(z))
    return e / (1.0 + e * (2.0 + e))  # the square multiplied out, which rounds less


def log1pexp(z: float) -> float:
    """Return log(1 + eᶻ). [NUM-2]"""
    return z + log1p(exp(-z)) if z > 0.0 else log1p(exp(z))


def log_sigmoid(z: float) -> float:
    """Return log σ(z) = −log(1 + e⁻ᶻ). [NUM-3]"""
    return -log1pexp(-z)


def odds(p: float) -> float:
    """Return p / (1 − p). [NUM-6]"""
    return p / (1.0 - p) if 0.0 <= p < 1.0 else inf if p == 1.0 else nan


def logit(p: float) -> float:
    """Return log(p / (1 − p)), the inverse of the sigmoid. [NUM-5]"""
    if 0.25 <= p <= 0.75:
        # Odds near 1 have rounded away the digits that their logarithm needs; 2p − 1 is exact.
        return 2.0 * math.atanh(2.0 * p - 1.0)
    return log(odds(p)) if p != 0.0 else -inf


def _below_largest(scores: Sequence[float]) -> tuple[float, Vector, float]:
    """Return the largest score m, each z − m, and the sum of e^(z − m) over the other scores."""
    *others, top = sorted(scores) or [-inf]
    gaps = [z - top if z != top else 0.0 for z in scores]  # ∞ − ∞ would be NaN
    return top, gaps, fsum([exp(z - top) for z in others])


def logsumexp(scores: Sequence[float]) -> float:
    """Return log Σ e^zₖ = m + log(1 + rest). Adding the 1 would round a small rest away. [NUM-7]"""
    top, _, rest = _below_largest(scores)
    return top if math.isinf(top) and not any(map(math.isnan, scores)) else top + log1p(rest)


def softmax(scores: Sequence[float]) -> Vector:
    """Return pₖ = e^zₖ / Σ e^zⱼ. A tie at an infinite top has no limit, and gives NaN. [NUM-8]"""
    _, gaps, rest = _below_largest(scores)
    return [exp(gap) / (1.0 + rest) for gap in gaps]


def log_softmax(scores: Sequence[float]) -> Vector:
    """Return log pₖ. The usual zₖ − logsumexp(z) cancels for the largest score. [NUM-9]"""
    _, gaps, rest = _below_largest(scores)
    return [gap - log1p(rest) for gap in gaps]


def binary_cross_entropy(z: float, y: float) -> float:
    """Return −y·log σ(z) − (1 − y)·log σ(−z), for a score z and a label y in [0, 1]. [NUM-10]"""
    if not 0.0 <= y <= 1.0:
        return nan
    # log1pexp(z) − y·z cancels the tail. A term of weight 0 is left out, since 0·∞ is NaN.
    return (y * log1pexp(-z) if y > 0 else 0.0) + ((1 - y) * log1pexp(z) if y < 1 else 0.0)


def categorical_cross_entropy(scores: Sequence[float], label: int) -> float:
    """Return −log p of the class at position `label`. [NUM-11]"""
    return 0.0 - log_softmax(scores)[label] if 0 <= label < len(scores) else nan


# 3. Linear algebra
def dot(a: Sequence[float], b: Sequence[float]) -> float:
    """Return Σ aᵢ·bᵢ. [LIN-1]"""
    if len(a) != len(b):
        raise InputError(f"dot: a has {len(a)} numbers and b has {len(b)}; give equal lengths")
    return sum(products(a, b))


def norm(a: Iterable[float]) -> float:
    """Return √Σ aᵢ², even where the squares would overflow or vanish. [LIN-2]"""
    return math.hypot(*a)


def scaled(t: float, a: Iterable[float]) -> Vector:
    return [t * x for x in a]


def add_scaled(a: Iterable[float], t: float, b: Iterable[float]) -> Vector:
    return [x + t * y for x, y in zip(a, b)]


def products(a: Iterable[float], b: Iterable[float]) -> Vector:
    return list(map(mul, a, b))


def patternless(size: int) -> Vector:
    """Return a fixed vector that no design is orthogonal to by symmetry: sin 1, sin 4, sin 9…"""
    return [math.sin(k * k) for k in range(1, size + 1)]


def solve(A: Sequence[Sequence[float]], b: Sequence[float]) -> Vector:
    """Return x with Ax = b, by Gaussian elimination with partial pivoting. [LIN-3] [LIN-4]"""
    n = len(b)
    if len(A) != n or any(len(row) != n or not all(map(isfinite, row)) for row in (*A, b)):
        raise InputError(f"solve: give {n} finite numbers in b, and {n} rows of {n} in A")
    # Scale the rows of [A | b] and then its columns, so that a pivot is not small by its units.
    rows = [[float(a) / u for a in (*row, side)] for row, side, u in zip(A, b, _powers_of_two(A))]
    units = _powers_of_two(zip(*rows))
    U = [[a / unit for a, unit in zip(row, units)] for row in rows]
    for k in range(n):
        best = max(range(k, n), key=lambda i: abs(U[i][k]))
        U[k], U[best] = U[best], U[k]
        U[k][k] = U[k][k] or nan  # no pivot is left; the NaN reaches x, which is then refused
        for row in U[k + 1 :]:
            row[k:] = add_scaled(row[k:], -row[k] / U[k][k], U[k][k:])
    # Substitute back. Rounding seldom leaves a pivot at exactly 0, so beside x, solve for a side
    # of ±1 with the signs that make the answer grow: its size estimates the condition number.
    x, probe = [0.0] * n, [0.0] * n
    for k in reversed(range(n)):
        x[k] = (U[k][n] - dot(U[k][:n], x)) / U[k][k]
        known = dot(U[k][:n], probe)
        probe[k] = (-math.copysign(1.0, known) - known) / U[k][k]
    x = [value * units[n] / unit for value, unit in zip(x, units)]
    if not (norm(probe) * 8 * n * EPSILON < 1.0 and all(map(isfinite, x))):
        raise SingularMatrixError("solve: A is singular in floats; drop the rows that others imply")
    return x


def _powers_of_two(vectors: Iterable[Iterable[float]]) -> Vector:
    """Return one near the largest size in each vector. Dividing by it is exact."""
    return [2.0 ** (math.frexp(max(map(abs, vector)))[1] - 1) for vector in vectors]


class Design:
    """The matrix X, held by columns. An intercept is a column of ones like any other."""

    def __init__(self, columns: Sequence[Sequence[float]], n_rows: int) -> None:
        self.columns, self.n_rows = columns, n_rows

    def times(self, w: Sequence[float]) -> Vector:
        """Return Xw."""
        return [dot(row, w) for row in zip(*self.columns)] or [0.0] * self.n_rows

    def transposed_times(self, r: Sequence[float]) -> Vector:
        """Return Xᵀr."""
        return [dot(column, r) for column in self.columns]

    def gram(self, v: Sequence[float]) -> Matrix:
        """Return Xᵀ·diag(v)·X."""
        return [self.transposed_times(products(v, column)) for column in self.columns]

    def term_sizes(self, r: Sequence[float]) -> Vector:
        """Return |X|ᵀ|r|. The rounding error of Xᵀr is about ε times this."""
        return [sum(map(abs, products(column, r))) for column in self.columns]


# 4. The two models. `scores` holds a list zₖ for each class k, with a number for each row.
class Softmax:
    """K classes and K scores, with P(y = k) = softmax(z)ₖ. Labels count from 0. [FIT-6]"""

    def __init__(self, labels: Sequence[int], n_scores: int = 1) -> None:
        self.labels, self.n_scores = labels, n_scores

    def probabilities(self, scores: Matrix) -> Matrix:
        return [list(p) for p in zip(*map(softmax, zip(*scores)))]

    def losses(self, scores: Matrix) -> Vector:
        return list(map(categorical_cross_entropy, zip(*scores), self.labels))

    def slopes(self, scores: Matrix) -> Matrix:
        """Return ∂loss/∂zₖ = pₖ − [y = k], with p_y − 1 as minus the others, to keep its tail."""
        r = self.probabilities(scores)
        for i, (y, p) in enumerate(zip(self.labels, zip(*r))):
            r[y][i] = -sum(p[:y] + p[y + 1 :])
        return r

    def curvatures(self, scores: Matrix) -> Iterator[tuple[dict[int, int], Vector]]:
        """Yield the terms of ∂²loss/∂z² = diag(p) − ppᵀ = Σ v·ccᵀ: c = eⱼ − eₖ, and v = pⱼ·pₖ."""
        p = self.probabilities(scores)
        for j, k in combinations(range(self.n_scores), 2):
            yield {j: 1, k: -1}, products(p[j], p[k])  # c by its non-zeros, and each row's v

    def largest_move(self, before: Matrix, after: Matrix) -> float:
        """Return the largest change in a row's log-odds against its likeliest class."""
        rows = ((z, new, z.index(max(z))) for z, new in zip(zip(*before), zip(*after)))
        return max(self._change(a - z[k], b - new[k]) for z, new, k in rows for a, b in zip(z, new))

    def _change(self, old: float, new: float) -> float:
        """Return |new − old|, but relative to a large score, which a float holds no better."""
        return abs(new - old) * LARGE_SCORE / max(LARGE_SCORE, abs(old))


class Binary(Softmax):
    """Two classes, of which the first scores 0. So one score is left: P(y = 1) = σ(z). [FIT-1]"""

    def losses(self, scores: Matrix) -> Vector:
        return list(map(binary_cross_entropy, scores[0], self.labels))

    def slopes(self, scores: Matrix) -> Matrix:
        return [[-sigmoid(-z) if y else sigmoid(z) for z, y in zip(scores[0], self.labels)]]

    def curvatures(self, scores: Matrix) -> Iterator[tuple[dict[int, int], Vector]]:
        yield {0: 1}, list(map(sigmoid_derivative, scores[0]))

    def largest_move(self, before: Matrix, after: Matrix) -> float:
        return max(map(self._change, before[0], after[0]))


# 5. The objective. θ is flat: a row θₖ of `width` coefficients for each score, `size` in all.
class PenalisedLoss:
    """f(θ), for weights s that sum to 1 and a penalty for each column. It is convex. [OBJ-4]"""

    def __init__(self, X: Design, family: Softmax, weights: Vector, l2: Vector) -> None:
        self.X, self.family, self.weights, self.l2 = X, family, weights, l2 * family.n_scores
        self.width, self.size = len(l2), len(self.l2)

    def rows_of(self, theta: Vector) -> Matrix:
        return [theta[k * self.width : (k + 1) * self.width] for k in range(self.family.n_scores)]

    def scores(self, theta: Vector) -> Matrix:
        """Return zₖ = Xθₖ."""
        return [self.X.times(row) for row in self.rows_of(theta)]

    def value_at(self, theta: Vector, scores: Matrix) -> float:
        """Return f = Σ sᵢ·lossᵢ + ½ Σ l2ⱼ·θⱼ². [OBJ-1]"""
        penalty = dot(products(self.l2, theta), theta) / 2
        return dot(self.weights, self.family.losses(scores)) + penalty

    def gradient_at(self, theta: Vector, scores: Matrix) -> Vector:
        """Return ∇f = Xᵀ(s·rₖ) + l2·θₖ: the chain rule, from the rows' slopes r. [OBJ-2]"""
        weighted = (products(self.weights, r) for r in self.family.slopes(scores))
        loss = [g for r in weighted for g in self.X.transposed_times(r)]
        return add_scaled(loss, 1, products(self.l2, theta))

    def hessian_at(self, scores: Matrix) -> Matrix:
        """Return H = Σ ccᵀ ⊗ Xᵀ·diag(s·v)·X + diag(l2), over the rows' curvatures. [OBJ-3]"""
        H = [[l2 * (j == k) for k in range(self.size)] for j, l2 in enumerate(self.l2)]
        for c, v in self.family.curvatures(scores):
            gram = self.X.gram(products(self.weights, v))
            for j, k in product(c, c):
                block = slice(k * self.width, (k + 1) * self.width)
                for row, part in zip(H[j * self.width :], gram):
                    row[block] = add_scaled(row[block], c[j] * c[k], part)
        return H

    def shifts(self) -> list[range]:
        """Return each column's places in θ: a shift of them all changes no softmax. [FIT-7]"""
        columns = range(self.width if self.family.n_scores > 1 else 0)
        return [range(j, self.size, self.width) for j in columns]

    def invertible_hessian(self, scores: Matrix) -> Matrix:
        """Return H with curvature added along the shifts, where the loss has none."""
        H = self.hessian_at(scores)
        for group in self.shifts():
            curvature = sum(H[j][j] for j in group) / len(group) ** 2
            for j, k in product(group, group):
                H[j][k] += curvature
        return H

    def curvature_bound(self) -> float:
        """Return L, above any curvature: λmax(XᵀSX)/4 + l2, with /2 for a softmax. [OBJ-5]"""
        v, eigenvalue = patternless(self.width), 0.0
        for _ in range(1000):  # power iteration
            z = self.X.times(scaled(1 / (norm(v) or 1), v))
            v = self.X.transposed_times(products(self.weights, z))
            previous, eigenvalue = eigenvalue, norm(v)
            if not eigenvalue > previous:  # it rises until rounding stops it
                break
        return eigenvalue / (4 if self.family.n_scores == 1 else 2) + max([0.0, *self.l2])

    def slope(self, point: Point, step: Vector) -> float:
        """Return the rate at which f changes as the step sets out from the point."""
        return dot(point.gradient, step)

    def rounding_error(self, point: Point) -> Vector:
        """Return a typical error of the computed gradient."""
        weighted = (products(self.weights, r) for r in self.family.slopes(point.scores))
        sizes = [size for r in weighted for size in self.X.term_sizes(r)]
        return products(sizes, scaled(EPSILON, patternless(self.size)))


class Point:
    """θ, with its scores, f(θ) and ∇f(θ)."""

    def __init__(self, f: PenalisedLoss, theta: Vector) -> None:
        self.f, self.theta, self.scores = f, theta, f.scores(theta)
        self.value = f.value_at(theta, self.scores)

    @cached_property
    def gradient(self) -> Vector:
        return self.f.gradient_at(self.theta, self.scores)

    def after(self, step: Vector) -> tuple[Point, float]:
        """Return the point θ + step, and the step's *move*: its largest change to any log-odds."""
        end = Point(self.f, add_scaled(self.theta, 1, step))
        return end, self.f.family.largest_move(self.scores, end.scores)


# 6. The solvers. The distance to the optimum is the move of Newton's step, which has no units.
# ‖∇f‖ would not do: it is tiny long before a rare outcome is fitted, and on separated data, where
# there is no optimum. There every Newton step moves some score by about 1.
ARMIJO = 1e-4  # the share of the promised decrease that a step must deliver
VALUE_NOISE = 1e-12  # relative changes of f below this may be rounding
LONGEST_MOVE = 48  # a longer step can lower f, yet send light rows to where no curvature is left
NOISE_LIMIT = PROMISE / 100  # for a typical rounding error; the margin is for the worst


def by_elimination(point: Point, b: Vector) -> Vector:
    return solve(point.f.invertible_hessian(point.scores), b)  # H⁻¹b


class Newton:
    """θ ← θ − t·H⁻¹∇f, which is iteratively reweighted least squares. A line search finds t."""

    searches = True

    def __init__(self, inverse: Callable[[Point, Vector], Vector] = by_elimination) -> None:
        self.inverse = inverse

    def step(self, point: Point) -> Vector:
        return scaled(-1, self.inverse(point, point.gradient))

    def distance(self, point: Point, move: float, tol: float) -> float:
        """Return how far the optimum may be from the point, which a step of this move reached."""
        return move

    def is_resolved(self, point: Point) -> bool:
        """Say whether rounding in ∇f is harmless. Where f is flat, H⁻¹ makes a long step of it."""
        error = self.inverse(point, point.f.rounding_error(point))
        relative = max([0, *map(abs, error)]) / max([1, *map(abs, point.theta)])
        return relative <= NOISE_LIMIT and point.after(error)[1] <= NOISE_LIMIT


class GradientDescent(Newton):
    """θ ← θ − η·∇f. The default η = 1/L lowers f at every step. [OBJ-5]"""

    searches = False
    learning_rate: float | None = None
    understatement = 1.0  # Newton's move divided by this method's own, when last measured

    def step(self, point: Point) -> Vector:
        self.learning_rate = self.learning_rate or 1 / (point.f.curvature_bound() or 1)
        return scaled(-self.learning_rate, point.gradient)

    def distance(self, point: Point, move: float, tol: float) -> float:
        """Its own steps are short even far from the optimum, so measure by Newton's."""
        if move * self.understatement > tol:
            return inf
        _, distance = point.after(super().step(point))
        self.understatement = distance / (move or 1)
        return distance


def line_search(start: Point, step: Vector, end: Point, move: float) -> Point:
    """Return the step's end, once the step has been halved until f falls enough."""
    f, noise = start.f, VALUE_NOISE * abs(start.value)
    if move > LONGEST_MOVE:
        step = scaled(LONGEST_MOVE / move, step)
        end, move = start.after(step)
    while move > NOISE_LIMIT:
        rise, promised = end.value - start.value, f.slope(start, step)
        # Near the optimum f changes by less than its rounding, but slopes still tell: a parabola
        # has fallen if the way back from the end is no steeper than the way out was.
        levels_off = rise <= noise and -f.slope(end, scaled(-1, step)) <= abs(promised)
        if rise < ARMIJO * promised - noise or levels_off:
            break
        step = [d / 2 for d in step]
        end, move = start.after(step)
    return end


class Solution:
    """Where a solver stopped, and why: "converged", "max_iter", "singular" or "diverged"."""

    def __init__(self, point: Point, history: Vector, reason: str) -> None:
        self.point, self.theta, self.reason = point, point.theta, reason
        self.history, self.n_iter, self.converged = history, len(history) - 1, reason == "converged"


def minimise(method: Newton, point: Point, tol: float | None, max_iter: int) -> Solution:
    """Take max_iter steps, or stop sooner at a distance of tol from the optimum. [REF-5]"""
    history = [point.value]  # f at the start, and after each step
    try:
        for _ in range(max_iter):
            step = method.step(point)
            end, move = point.after(step)
            if tol and isfinite(end.value) and method.distance(end, move, tol) <= tol:
                reason = "converged" if method.is_resolved(end) else "singular"
                return Solution(end, [*history, end.value], reason)
            end = line_search(point, step, end, move) if method.searches else end
            if not isfinite(end.value):
                return Solution(point, history, "diverged")
            point = end
            history.append(point.value)
    except (MinilogregError, OverflowError):  # H is singular, or is past the range of floats
        return Solution(point, history, "singular")
    return Solution(point, history, "max_iter")


# 7. The estimator
def median(values: Iterable[float]) -> float:
    """Return a centre that no far row moves, and that subtracts exactly from values near it."""
    ordered = sorted(values) or [0.0]
    return ordered[(len(ordered) - 1) // 2]


def spread(column: Sequence[float], centre: float) -> float:
    """Return the root mean square of x − centre."""
    return math.dist(column, (centre,) * len(column)) / sqrt(len(column))


def is_aliased(column: Sequence[float], rest: Sequence[float]) -> bool:
    """Say whether `rest`, a column's part outside the earlier ones' span, is rounding. [FIT-14]"""
    rounding = 1e-15 * spread(column, 0)  # a few ε of each cell
    allowed = ALIASED_BELOW * spread(column, fsum(column) / len(column)) + rounding
    # One far row can make two columns look alike, so every other row must agree to five digits.
    typical = median(abs(x) for x in column if x)
    agree = all(abs(e) <= 1e-5 * (abs(x) + typical) for e, x in zip(rest, column))
    return agree and spread(rest, 0) <= allowed


def independent_basis(X: Design, units: Matrix) -> dict[int, Vector]:
    """Return a direction v in θ for each column that is not aliased, by Gram–Schmidt. [FIT-15]"""
    basis = {}
    orthonormal: list[tuple[Vector, Vector]] = []  # each q, and the v that has Xv = q
    for j, (column, unit) in enumerate(zip(X.columns, units)):
        v, rest = unit, column  # `unit` is eⱼ, and rest = Xv throughout
        for _ in range(2):  # the second round removes the rounding of the first
            for q, direction in orthonormal:
                v = add_scaled(v, -dot(q, rest), direction)
            rest = X.times(v)
        if not is_aliased(column, rest):
            orthonormal.append((scaled(1 / norm(rest), rest), scaled(1 / norm(rest), v)))
            # H squares a small rest, and so loses it, unless it is a column of its own.
            basis[j] = unit if norm(rest) > norm(column) / 100 else v
    return basis


def optimum(f: PenalisedLoss, max_iter: int) -> tuple[Matrix, list[int]]:
    """Return each θₖ at the optimum, and the aliased columns; or refuse. [REF-1]"""
    units = [[float(j == k) for k in range(f.width)] for j in range(f.width)]
    basis = dict(enumerate(units)) if any(f.l2) else independent_basis(f.X, units)
    X = Design([f.X.times(v) for v in basis.values()], f.X.n_rows)
    g = PenalisedLoss(X, f.family, f.weights, [f.l2[j] for j in basis])  # f in that basis
    found = minimise(Newton(), Point(g, [0.0] * g.size), PROMISE / 10, max_iter)
    if not any(f.l2) and max(f.family.losses(found.point.scores)) < log(2):  # every p_y > ½
        raise SeparationError("the classes are completely separated; set l2", kind="complete")
    thetas = [Design(list(basis.values()), f.width).times(row) for row in g.rows_of(found.theta)]
    # Back in f's own basis, a score can be a difference of terms too large for floats to give.
    sizes = chain(*map(Design(list(zip(*f.X.columns)), f.width).term_sizes, thetas))  # |X||θₖ|
    growth = max(size / max(1, abs(z)) for size, z in zip(sizes, chain(*found.point.scores)))
    if not found.converged or growth * EPSILON > 2 * PROMISE:
        cause = "columns may separate the classes, or nearly repeat each other"
        raise ConvergenceError(f"no optimum to 1e-8: {cause}; drop some, or raise l2 or max_iter")
    return thetas, [j for j in range(f.width) if j not in basis]


def decide(probabilities: Sequence[float], threshold: float = 0.5) -> int:
    """Return the likeliest class or, of two, the second from `threshold` upwards. [DEC-1]"""
    if len(probabilities) == 2:
        return int(probabilities[1] >= threshold)
    return probabilities.index(max(probabilities))


def _listed(what: str, values: Any) -> list[Any]:
    if isinstance(values, (dict, set)) or not hasattr(values, "__iter__"):
        raise InputError(f"{what}: got {values!r:.60}; give a list")
    return list(values)


def _finite(what: str, values: Any, count: int, low: float = -1e300, high: float = 1e300) -> Vector:
    """Return this many numbers as floats, or refuse. Text has a length, so is none. [REF-4]"""
    try:
        numbers = [nan if hasattr(x, "__len__") else float(x) for x in _listed(what, values)]
    except (TypeError, ValueError, OverflowError):
        numbers = [nan]
    if len(numbers) != count or not all(low <= x <= high for x in numbers):
        raise InputError(f"{what}: got {values!r:.60}; give {count} number(s) from {low} to {high}")
    return numbers


class LogisticRegression:
    """Newton's method on centred and scaled columns. X is a list of rows of numbers.

    >>> LogisticRegression().fit([[0], [0], [1], [1], [1]], list("nynyy")).predict_proba([[1]])
    [[0.333333333333..., 0.666666666666...]]
    """

    def __init__(self, l2: float = 0.0, fit_intercept: bool = True, max_iter: int = 200) -> None:
        self.l2, self.fit_intercept, self.max_iter = l2, fit_intercept, max_iter

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> LogisticRegression:
        """Become the optimum and return the model, or refuse. [FIT-1] [REF-4]"""
        l2, _, steps = _finite("settings", [self.l2, self.fit_intercept, self.max_iter], 3, low=0)
        X = [_listed(f"X, row {i}", row) for i, row in enumerate(_listed("X", X))]
        rows = [_finite(f"X, row {i}", row, len(X[0])) for i, row in enumerate(X)]
        weights = [1.0] * len(X) if sample_weight is None else sample_weight
        weights, y = _finite("sample_weight", weights, len(X), low=0), _listed("y", y)
        is_text = all(isinstance(label, str) for label in y)
        if not is_text and any(label % 1 for label in _finite("y, if not text", y, len(X))):
            raise InputError("y: fractions are not classes; give whole numbers, or text")
        classes = sorted(set(y))
        if len(y) != len(X) or len(set(compress(y, weights))) < max(2, len(classes)):
            raise InputError("y: give each row a label, and weight to each of two or more classes")
        labels = [classes.index(label) for label in compress(y, weights)]  # weight 0 drops a row
        family = Binary(labels) if len(classes) == 2 else Softmax(labels, len(classes))
        total = fsum(weights)
        shares = [weight / total for weight in weights if weight]

        # Standard units change no probability, and hide units and offsets from the solver. [FIT-9]
        columns = list(zip(*compress(rows, weights)))
        centres = [median(column) if self.fit_intercept else 0.0 for column in columns]
        scales = [spread(column, c) or 1.0 for column, c in zip(columns, centres)]
        _finite("X, the spreads of its columns", scales, len(scales), low=1e-250)
        Z = [[(x - c) / s for x in column] for column, c, s in zip(columns, centres, scales)]
        ones = [1.0 if self.fit_intercept else 0.0] * len(labels)  # zeros hold the intercept at 0
        penalties = [0.0 if self.fit_intercept else l2] + [l2 / s / s for s in scales]
        f = PenalisedLoss(Design([ones, *Z], len(labels)), family, shares, penalties)
        thetas, aliased = optimum(f, int(steps))

        self.aliased_ = [j - 1 for j in aliased if j]  # column 0 was the intercept's
        self.classes_, self.centres_ = classes, centres
        self.coef_ = [[t / s for t, s in zip(theta[1:], scales)] for theta in thetas]
        self.centred_intercept_ = [theta[0] for theta in thetas]
        self.intercept_ = [b - dot(w, centres) for b, w in zip(self.centred_intercept_, self.coef_)]
        return self

    def predict_proba(self, X: Any) -> Matrix:
        """Return each row's probabilities, in the order of `classes_`. [FIT-16]"""
        if not hasattr(self, "coef_"):
            raise InputError("the model is not fitted; call fit first")
        width, model = len(self.centres_), list(zip(self.centred_intercept_, self.coef_))
        rows = (_finite(f"X, row {i}", row, width) for i, row in enumerate(_listed("X", X)))
        centred = (add_scaled(row, -1, self.centres_) for row in rows)
        scores = (_finite("scores", [b + dot(w, x) for b, w in model], len(model)) for x in centred)
        return [softmax(z if len(z) > 1 else [0.0, *z]) for z in scores]

    def predict(self, X: Any, threshold: float = 0.5) -> list[Any]:
        (threshold,) = _finite("threshold", [threshold], 1, low=0, high=1)
        return [self.classes_[decide(p, threshold)] for p in self.predict_proba(X)]
