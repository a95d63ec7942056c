"""Columns that others explain, wholly or nearly: the reference's `independent_basis`, at scale.

The Hessian squares such a column's small rest, and so loses it. In a basis where the rest is a
column of its own, floats are enough again. Here the pivots of XᵀX name the suspects, so that only
they cost a pass over the rows, and a penalty is carried into the new basis.
"""

from __future__ import annotations

from itertools import compress, repeat
from math import frexp, fsum, isfinite, sqrt

from ..inputs.columns import dense_column, inner
from ..reference import Vector, add_scaled, is_aliased, products, scaled, spread
from .designs import DenseDesign
from .hessians import Cholesky, is_wide
from .problem import ONES, Feature, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

# A curvature below this, in standard units, lets a rounding error of 1e-16 in the gradient move θ
# by a tenth of the reference's NOISE_LIMIT. It bounds a pivot, and a penalty that does not help.
FLAT = 1e-5
MOST_WIDE_SUSPECTS = 200  # where a Hessian is too dear, only the most weakly penalised columns
MOST_ROTATED = 30  # penalised columns: the cost grows as the square
ROUNDING = 1e-13  # a smaller part of a direction is noise
SPLITTER = 2.0**27 + 1  # Veltkamp's: it cuts a float into halves whose products are exact


class Basis:
    """The `problem` in a better basis, if it needed one.

    It `needs_digits` if columns nearly repeat under a weak L1 penalty, whose zeros no other basis
    would keep.
    """

    def __init__(self, problem: Problem, needs_digits: bool = False) -> None:
        self.problem, self.needs_digits = problem, needs_digits


def better_basis(problem: Problem) -> Basis:
    """Leave out the aliased columns, and replace the nearly dependent ones."""
    features, f = problem.features, problem.objective
    if problem.is_rebased:
        return Basis(problem)
    # In rising order of penalty, so that a column is explained only by those that cost less.
    weak = [m for m, each in enumerate(features) if each.l2 + each.l1 < FLAT]
    weak.sort(key=lambda m: features[m].l2 + features[m].l1)
    if is_wide(f):
        del weak[1 + len(problem.unpenalised) + MOST_WIDE_SUSPECTS :]
    chosen = [features[m] for m in weak]
    free = {ONES, *problem.unpenalised}
    directions, aliased, needs_digits = {}, set(), False
    for j, v, size in _rests(
        f.X if len(weak) == f.width and weak == sorted(weak) else f.X.select(weak),
        [each.source in free for each in chosen],
    ):
        if v is None:
            aliased.add(chosen[j].source)
        elif not chosen[j].l1:
            directions[j] = v
        elif chosen[j].l1 < size < sqrt(FLAT) / 100:  # the lasso's damping would hide the rest
            needs_digits = True
    directions = _with_penalty_diagonal(directions, [each.l2 for each in chosen])
    new = {chosen[j].source: _combined(problem, chosen, j, v) for j, v in directions.items()}
    if not all(isfinite(sum(each.values)) for each in new.values()):
        new = {}
    if not new and not aliased:
        return Basis(problem, needs_digits)
    kept = (each for each in features if each.source not in aliased)
    return Basis(problem.with_features([new.get(e.source, e) for e in kept]), needs_digits)


def _rests(X: DenseDesign, unpenalised: list[bool]) -> Iterator[tuple[int, Vector | None, float]]:
    """Yield each column that earlier ones nearly explain, with the v and the size of its rest Xv.

    v is None if the column is aliased.
    """
    width, n = len(X.columns), X.n_rows
    gram = X.with_cosines().gram([1.0] * n)
    factor = Cholesky([], FLAT)
    rests: dict[int, tuple[Vector, Vector]] = {}  # v and XᵀXv, for those that stand in the factor

    def in_basis(sums: Vector, j: int) -> Vector:
        """Turn Xᵀu into the products of u with the first j columns of the basis."""
        return [inner(rests[k][0], sums) if k in rests else sums[k] for k in range(j)]

    for j, sums in enumerate(gram):
        row = [rests[k][1][j] if k in rests else sums[k] for k in range(j + 1)]
        if factor.pivot(row) > FLAT * row[j]:
            factor.extend(row)
            continue
        v = [float(k == j) for k in range(width)]
        for _ in range(3):  # the later rounds recover what forming XᵀX lost
            parts = factor.solve(in_basis(X.transposed_times(X.times(v)), j))
            for k in compress(range(j), parts):
                if k in rests:
                    v = add_scaled(v, -parts[k], rests[k][0])
                else:
                    v[k] -= parts[k]
        rest = X.times(v)
        size = spread(rest, 0.0)
        if unpenalised[j] and (len(factor.kept) == n or is_aliased(X.column(j), rest)):
            factor.extend([0.0] * (j + 1))
            yield j, None, size
            continue
        sums = X.transposed_times(rest)
        if factor.extend([*in_basis(sums, j), inner(rest, rest)]):
            rests[j] = v, sums
        yield j, [d if abs(d) > max(size, ROUNDING) else 0.0 for d in v], size


def _with_penalty_diagonal(directions: dict[int, Vector], l2: Vector) -> dict[int, Vector]:
    """Make the directions, and the columns in them, orthogonal in the penalty's inner product.

    The penalty is then a sum of squares in the new basis too.
    """
    free = {j: v for j, v in directions.items() if not l2[j]}
    penalised = {j: v for j, v in directions.items() if l2[j]}
    involved = {k for v in penalised.values() for k, d in enumerate(v) if d and l2[k]}
    if len(involved) > MOST_ROTATED:
        return free
    units = {k: [float(i == k) for i in range(len(l2))] for k in sorted(involved - set(penalised))}
    done: dict[int, Vector] = {}
    for j, v in {**penalised, **units}.items():
        for u in [*done.values()] * 2:  # Gram–Schmidt, twice
            weighted = products(l2, u)
            v = add_scaled(v, -inner(weighted, v) / inner(weighted, u), u)
        done[j] = v
    return {**free, **done}


def _combined(problem: Problem, features: list[Feature], j: int, v: Vector) -> Feature:
    """Return the feature Σ vₖ·featureₖ in standard units, made exactly from the given columns."""
    n, given = problem.n_rows, problem.training.data.columns
    parts = list(compress(zip(v, features), v))
    recipe = {each.source: d * each.recipe[each.source] for d, each in parts}
    l2 = fsum(each.l2 * d * d for d, each in parts)

    def values(recipe: dict[int, float]) -> Vector:
        terms: list[Sequence[float]] = []
        constants = [recipe.get(ONES, 0.0)]
        for k, multiplier in recipe.items():
            if k != ONES:
                terms += _exact_products(multiplier, dense_column(given[k], n))
                constants += [c for (c,) in _exact_products(-multiplier, [problem.centres[k]])]
        return [fsum(row) for row in zip(*terms, *map(repeat, constants))]

    column = values(recipe)
    # A power of two, which changes no digit of the recipe or of the column.
    unit = 2.0 ** -frexp(max(spread(column, 0.0), sqrt(l2)))[1]
    recipe = {k: unit * multiplier for k, multiplier in recipe.items()}
    column, places = scaled(unit, column), None
    if features[j].places is not None:
        column, places = list(filter(None, column)), list(compress(range(n), column))
    return Feature(features[j].source, recipe, tuple(column), places, l2 * unit * unit)


def _exact_products(a: float, column: Sequence[float]) -> list[Vector]:
    """Return four columns that add up to a·x exactly."""
    return [scaled(half, part) for (half,) in _halves([a]) for part in _halves(column)]


def _halves(column: Sequence[float]) -> tuple[Vector, Vector]:
    high = [(t := SPLITTER * x) - (t - x) for x in column]
    return high, [x - h for x, h in zip(column, high)]
