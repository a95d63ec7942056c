"""Extended precision, for what floats cannot resolve in any basis. Only this file knows `decimal`.

The objective here holds decimals, and hands the solver's loop its value and slopes as floats.
"""

from __future__ import annotations

from contextlib import contextmanager
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext

from ..inputs.columns import dense_column
from ..reference import Binary, Matrix, Point, Softmax, Vector, add_scaled, patternless, products
from .designs import gatherer
from .objective import ElasticNetLoss
from .problem import ONES, Feature, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any


def as_decimal(x: float) -> Any:
    """Return x to the digits in use. It is typed Any because the package says `float`."""
    return +Decimal(x)


def _decimals(values: Iterable[float]) -> Vector:
    return list(map(as_decimal, values))


@contextmanager
def decimal_digits(digits: int) -> Iterator[Callable[[float], float]]:
    """Compute with this many digits, whatever the program's own context is."""
    with localcontext(Context(digits, "ROUND_HALF_EVEN", MIN_EMIN, MAX_EMAX, traps=[])):
        yield as_decimal


@contextmanager
def precise_objective(problem: Problem, digits: int) -> Iterator[ElasticNetLoss]:
    """Give the problem's objective in decimals, made again from the given columns."""
    with decimal_digits(digits):
        f, labels, K = problem.objective, problem.training.labels, problem.n_classes
        yield _PreciseLoss(
            problem.plain_design(
                [_precise_values(problem, feature) for feature in problem.features]
            ),
            _PreciseBinary(labels) if K == 2 else _PreciseSoftmax(labels, K),
            _decimals(f.weights),
            _decimals(f.l2[: f.width]),
            _decimals(f.l1[: f.width]),
            f.intercept,
            f.offset and _decimals(f.offset),
        )


def _precise_values(problem: Problem, feature: Feature) -> Vector:
    values = [as_decimal(feature.recipe.get(ONES, 0.0))] * len(feature.values)
    for j, multiplier in feature.recipe.items():
        if j != ONES:
            given = dense_column(problem.training.data.columns[j], problem.n_rows)
            given = given if feature.places is None else gatherer(feature.places)(given)
            centre = as_decimal(problem.centres[j])
            centred = [x - centre for x in _decimals(map(float, given))]
            values = add_scaled(values, as_decimal(multiplier), centred)
    return values


class _PreciseLoss(ElasticNetLoss):
    number = staticmethod(as_decimal)

    @property
    def resolution(self) -> Any:  # type: ignore[override]
        return 1000 * _epsilon()

    def value_at(self, theta: Vector, scores: Matrix) -> float:
        return float(super().value_at(theta, scores))

    def slope(self, point: Point, step: Vector) -> float:
        return float(super().slope(point, step))

    def with_cosines(self) -> ElasticNetLoss:
        return self

    def float_scores(self, scores: Matrix) -> Matrix:
        return _float_scores(scores)

    def rounding_error(self, point: Point) -> Vector:
        weighted = (products(self.weights, r) for r in self.family.slopes(point.scores))
        sizes = [_epsilon() * size for r in weighted for size in self.X.term_sizes(r)]
        return products(sizes, _decimals(patternless(self.size)))


def _epsilon() -> Any:
    return Decimal(1).next_plus() - 1


# The slopes need every digit. The line search needs no more of a loss than a float holds.
class _PreciseBinary(Binary):
    def losses(self, scores: Matrix) -> Vector:
        return _decimals(super().losses([list(map(float, scores[0]))]))

    def slopes(self, scores: Matrix) -> Matrix:
        signs = [1 - 2 * y for y in self.labels]
        return [[s / (1 + as_decimal(-s * z).exp()) for s, z in zip(signs, scores[0])]]

    def curvatures(self, scores: Matrix) -> Iterator[tuple[dict[int, int], Vector]]:
        odds = (as_decimal(-abs(z)).exp() for z in scores[0])
        yield {0: 1}, [e / (1 + e) ** 2 for e in odds]


class _PreciseSoftmax(Softmax):
    def probabilities(self, scores: Matrix) -> Matrix:
        odds = [[as_decimal(z).exp() for z in row] for row in zip(*_below_likeliest(scores))]
        return [list(p) for p in zip(*([e / sum(row) for e in row] for row in odds))]

    def losses(self, scores: Matrix) -> Vector:
        return _decimals(super().losses(_float_scores(scores)))


def _below_likeliest(scores: Matrix) -> Matrix:
    top = list(map(max, *scores))
    return [add_scaled(z, -1, top) for z in scores]


def _float_scores(scores: Matrix) -> Matrix:
    return [list(map(float, z)) for z in (_below_likeliest(scores) if scores[1:] else scores)]
