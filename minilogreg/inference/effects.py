"""What the covariance says of rows: their intervals, their influence, and their mean probability.

A figure's root is its gradient in the coefficients, times theirs: that is the delta method.
"""

from __future__ import annotations

from itertools import compress, repeat
from math import copysign, exp, fsum, hypot, inf, log, sqrt
from operator import add, neg, sub

from ..fitting.hessians import Cholesky
from ..fitting.limit import NULL_PIVOT, SUM_ROUNDING, Constraint
from ..fitting.problem import ONES, problem_of
from ..inputs.columns import Columns, dense_column, inner
from ..inputs.scoring import Scorer
from ..reference import Matrix, Vector, add_scaled, log_sigmoid, products, scaled, sigmoid, softmax
from .covariance import Covariance
from .distributions import critical_value
from .figures import LARGEST_EXPONENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ..fitting.estimates import Estimates
    from ..inputs.columns import Column
    from .figures import Inference

ALIAS_NOISE = 1e-11  # in standard units: above the rounding of a refined solve in the fit's basis
FULL_LEVERAGE = 1 - 1e-6  # the covariance has about eight digits, so nearer to 1 is 1
DIAGNOSTICS = ("fitted", "deviance_residual", "pearson_residual", "leverage", "cooks_distance")


def alias_rules(inference: Inference) -> dict[int, Constraint]:
    """Return, for each aliased column, its linear relation with the others in the training rows.

    The data say nothing of a row that breaks one: its score rests on which column was set to 0.
    """
    whole, aliased = inference.whole, set(inference.estimates.aliased)
    if not aliased:
        return {}
    plain, centres = problem_of(whole.training, inference.estimates.settings), whole.centres
    # The fit's own features, since it has replaced any columns that nearly repeat each other.
    basis, own = whole.only(whole.unpenalised).features, {f.source: f for f in plain.features}
    features = [*basis, *(own[j] for j in sorted(aliased) if j in own)]
    X = whole.with_features(features).objective.X
    gram = X.gram([1.0] * X.n_rows)
    H = Cholesky([scaled(m < len(basis), row) for m, row in enumerate(gram)], NULL_PIVOT)
    rules = {j: Constraint({j: 1.0}, centres[j], SUM_ROUNDING * abs(centres[j])) for j in aliased}
    for m in range(len(basis), len(features)):
        v = [float(i == m) for i in range(len(features))]
        for _ in range(2):  # the second pass recovers what forming XᵀX lost
            v = add_scaled(v, -1, H.solve(X.transposed_times(X.times(v))))
        noise, weights = max(ALIAS_NOISE, 10 * max(map(abs, X.times(v)))), dict.fromkeys(own, 0.0)
        for b, feature in zip(v, features):
            for j, multiplier in feature.recipe.items():
                weights[j] += b * multiplier
        weights = {j: w for j, w in weights.items() if abs(w) > noise * own[j].recipe[j]}
        parts = [-weights.pop(ONES, 0.0), *(w * centres[j] for j, w in weights.items())]
        slack = len(own) * noise + SUM_ROUNDING * sum(map(abs, parts))
        rules[features[m].source] = Constraint(weights, fsum(parts), slack)
    return rules


def rows_that_break(rules: Iterable[Constraint], X: Columns) -> set[int]:
    """Return the rows that break any of these rules."""
    broken: set[int] = set()
    for rule in rules:
        gaps = rule.gaps(X.columns, len(X))
        broken.update(i for i, gap in enumerate(gaps) if abs(gap) > rule.slack)
    return broken


def column_dot(column: Column, r: Sequence[float], centre: float = 0.0) -> float:
    """Return Σ (xᵢ − centre)·rᵢ."""
    if isinstance(column, dict) and not centre:
        return inner(map(r.__getitem__, column), column.values())
    return inner(r, map(sub, dense_column(column, len(r)), repeat(centre)))


class ScoreErrors:
    """What the interval of a two-class score needs, without the training rows.

    `roots` has a vector for each column, and last that of the score at the `centres`.
    """

    def __init__(
        self, centres: Vector, roots: Matrix, df: float | None, rules: Sequence[Constraint]
    ) -> None:
        self.centres, self.roots, self.df, self.rules = centres, roots, df, rules

    def of_rows(self, X: Columns) -> Iterator[float]:
        """Yield the standard error of each row's score."""
        broken = rows_that_break(self.rules, X)
        for i in range(len(X)):
            x = [*map(sub, X.row(i), self.centres), 1.0]
            root = map(inner, zip(*compress(self.roots, x)), repeat(list(filter(None, x))))
            yield inf if i in broken else hypot(*root)

    def intervals(self, X: Columns, scores: Vector, level: float) -> list[tuple[float, float]]:
        """Return the Wald interval of each score, as probabilities."""
        reaches = scaled(critical_value(level, self.df), self.of_rows(X))
        return [(sigmoid(z - reach), sigmoid(z + reach)) for z, reach in zip(scores, reaches)]


def score_errors(inference: Inference, covariance: Covariance) -> ScoreErrors:
    """Return the errors of a two-class fit's scores, by this covariance."""
    roots, centres = covariance.roots, inference.fit.problem.centres
    zeros = [0.0] * max(map(len, roots.values()), default=0)
    listed = [roots.get((1, j), zeros) for j in (*range(len(centres)), ONES)]
    return ScoreErrors(centres, listed, inference.df, list(alias_rules(inference).values()))


def row_diagnostics(
    inference: Inference, X: Columns, scores: Vector, shares: Iterable[float], sizes: Vector
) -> Iterator[tuple[float | None, ...]]:
    """Yield the DIAGNOSTICS of rows that stand for `sizes` trials, with these shares of successes.

    The leverage is h = size·p(1 − p)·var(score), by the model's own covariance. For m coefficients
    Cook's distance is pearson²·h/(m·(1 − h)²). A row that alone fixes a coefficient has none.
    """
    covariance = Covariance(inference.fit, None) if inference.sampling else inference.covariance
    errors = score_errors(inference, covariance).of_rows(X)
    for z, y, size, error in zip(scores, shares, sizes, errors):
        p, q = sigmoid(z), sigmoid(-z)
        outcomes = [(share, sign * z) for share, sign in ((y, 1), (1 - y, -1)) if share]
        deviance = 2 * size * sum(share * (log(share) - log_sigmoid(s)) for share, s in outcomes)
        # (y − p)/√(pq), in a form that neither cancels nor divides by a p that has rounded to 0.
        up, down = (exp(min(half, LARGEST_EXPONENT)) for half in (-z / 2, z / 2))
        pearson = sqrt(size) * (y * up - (1 - y) * down)
        h = min(1.0, size * p * q * error * error) if size else 0.0
        cook = pearson * pearson * h / (len(covariance.roots) or 1) if h else 0.0
        distance = cook / (1 - h) ** 2 if h < FULL_LEVERAGE else None
        yield p, copysign(sqrt(max(0.0, deviance)), pearson), pearson, h, distance


def add_scores(start: Matrix, found: Estimates, X: Columns, places: Sequence[int]) -> Matrix:
    """Return these scores plus what the columns at these places add, from their centres."""
    coef, centres = [[w[j] for j in places] for w in found.coef], [found.centres[j] for j in places]
    part = Columns([X.columns[j] for j in places], len(X))
    scores = Scorer(coef, [0.0] * len(coef), centres, None, False).scores(part) if places else []
    return [list(map(add, *pair)) for pair in zip(start, scores)] or start


class MeanProbabilities:
    """The probabilities of some rows, and each class's mean of them over rows with these `shares`.

    A figure comes as its value followed by its root, which is empty if the fit has no covariance.
    """

    def __init__(self, inference: Inference, X: Columns, scores: Matrix, shares: Vector):
        self.estimates, self.X, self.shares = inference.estimates, X, shares
        self.roots = {} if inference.obstacle else inference.covariance.roots
        self.p: Sequence[Sequence[float]]
        if len(scores) == 1:
            self.p = [list(map(sigmoid, z)) for z in (map(neg, scores[0]), scores[0])]
        else:
            self.p = list(zip(*map(softmax, zip(*scores))))
        self.classes = range(len(scores) == 1, len(self.p))  # of two, the first only mirrors

    def means(self) -> dict[int, Vector]:
        """Return the mean of each pₖ."""
        return {
            k: [inner(self.shares, self.p[k]), *self._root(self._by_scores(k), self.X)]
            for k in self.classes
        }

    def mean_slopes(self, slopes: Columns, offset: Vector | None) -> dict[int, Vector]:
        """Return the mean slope of each pₖ, given those of the design and the offset.

        Where the scores have the slopes d, it is eₖ = pₖ·(dₖ − Σ p·d). Its derivative in dₘ is that
        of pₖ in zₘ, and in zₘ it is (δₖₘ − pₘ)·eₖ − pₖ·eₘ.
        """
        p, found = self.p, self.estimates
        zeros = [0.0] * len(found.coef), [0.0] * len(found.centres)
        d = Scorer(found.coef, *zeros, None, False).scores(slopes)
        if len(d) == 1:
            d = [[0.0] * len(slopes), list(map(add, d[0], offset)) if offset else d[0]]
        mean = list(map(inner, zip(*p), zip(*d)))
        e = [products(pk, map(sub, dk, mean)) for pk, dk in zip(p, d)]
        figures = {}
        for k in self.classes:
            by_scores = [
                [((k == m) - pm) * ek - pk * em for pk, pm, ek, em in zip(p[k], p[m], e[k], e[m])]
                for m in range(1, len(p))
            ]
            parts = self._root(by_scores, self.X), self._root(self._by_scores(k), slopes, False)
            figures[k] = [inner(self.shares, e[k]), *map(add, *parts)]
        return figures

    def _by_scores(self, k: int) -> Matrix:
        """Return ∂pₖ/∂zₘ = pₖ·(δₖₘ − pₘ) for each class m but the first."""
        p = self.p
        return [[pk * ((k == m) - pm) for pk, pm in zip(p[k], p[m])] for m in range(1, len(p))]

    def _root(self, derivatives: Matrix, X: Columns, centred: bool = True) -> Vector:
        """Return the root of a mean with these derivatives in the scores of X, or their slopes."""
        weighted, gradient = [products(self.shares, r) for r in derivatives], []
        for m, j in self.roots:
            r = weighted[m - 1]
            if j == ONES:
                gradient.append(fsum(r) * centred)
                continue
            column, centre = X.columns[j], self.estimates.fit.problem.centres[j] * centred
            gradient.append(column_dot(column, r, centre))
        return [inner(gradient, parts) for parts in zip(*self.roots.values())]
