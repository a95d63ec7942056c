"""The covariance of an unpenalised fit's coefficients: the model's own, or a sandwich.

It is held as a root: a vector for each coefficient, whose dot products are the covariances. A
combination of coefficients has that combination of the vectors, and its standard error is their
norm. From the matrix itself, nearly dependent columns would cancel twice the digits.
"""

from __future__ import annotations

from collections import Counter
from itertools import product
from math import sqrt

from ..fitting.designs import SumprodDesign
from ..fitting.hessians import Cholesky
from ..fitting.objective import ElasticNetLoss
from ..fitting.optimum import Fit
from ..fitting.problem import ONES, Problem
from ..fitting.routes import DIGITS, objective_in
from ..inputs.columns import inner
from ..inputs.text import show_value
from ..reference import ConvergenceError, InputError, Matrix, Vector, add_scaled, products, scaled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

ACCURATE_PIVOT = 1e-7  # of its diagonal entry: H⁻¹ in floats is then right to about 1e-8


class Sampling:
    """The independent draws that a sandwich rests on. [INF-5] [INF-6] [INF-7]

    A unit is a cluster, or else a row as it was given, and stands for `draws` identical draws.
    `parts` has each unit's rows, with its share of each. With clusters or strata this is a survey's
    design: `strata` lists each stratum's units, and `df` is draws − strata.
    """

    def __init__(
        self,
        problem: Problem,
        counted: bool,
        cluster: Sequence[Hashable] | None,
        strata: Sequence[Hashable] | None,
    ) -> None:
        training = problem.training
        origins, repeats = training.origins, training.repeats
        memberships = Counter(
            (row, (strata and strata[i], cluster[i] if cluster else origins[row]))
            for i, row in training.given_rows()
        )
        units: dict[Any, int] = {}
        self.draws: Vector = []
        self.parts: list[tuple[int, int, float]] = []
        for (row, key), times in sorted(memberships.items(), key=lambda each: each[0][0]):
            if units.setdefault(key, len(units)) == len(self.draws):
                count = training.sample_weight[row] if counted and training.sample_weight else times
                self.draws.append(1.0 if cluster else count)
            self.parts.append((units[key], row, times / repeats[row] if repeats else 1.0))
        self.strata: dict[Hashable, list[int]] = {}
        for (stratum, _), unit in units.items() if cluster or strata else ():
            self.strata.setdefault(stratum, []).append(unit)
        self.df = sum(self.draws) - len(self.strata) if self.strata else None
        for stratum, members in self.strata.items():
            if sum(self.draws[unit] for unit in members) < 2:
                raise InputError(
                    f"strata: the stratum {show_value(stratum)} has one cluster, which shows no "
                    "variation; merge it with a similar stratum"
                    if strata
                    else "cluster: there is only one, which shows no variation; give two or more"
                )

    def meat(self, f: ElasticNetLoss, scores: Matrix) -> Matrix:
        """Return the covariance of ∇f: Σ t·tᵀ over the draws' totals t of s·r ⊗ x."""
        slopes = [products(f.weights, r) for r in f.family.slopes(scores)]
        if self.strata or len(self.draws) < f.X.n_rows:
            designs = map(f.X.with_rows_scaled, slopes)
            totals = [self._deviations(f, X.column(j)) for X in designs for j in range(f.width)]
            return SumprodDesign(totals, len(self.draws)).gram(self._factors(f))
        meat: Matrix = [[] for _ in range(f.size)]
        for (k, first), second in product(enumerate(slopes), slopes):
            block = f.X.gram(products(products(first, second), self._factors(f)))
            for row, part in zip(meat[k * f.width :], block):
                row += part
        return meat

    def _deviations(self, f: ElasticNetLoss, values: Sequence[float]) -> Vector:
        """Return each unit's total, less what its stratum's mean would give it."""
        totals: Vector = [0] * len(self.draws)
        for unit, row, share in self.parts:
            totals[unit] += values[row] * f.number(share)
        for members in self.strata.values():
            draws = [f.number(self.draws[unit]) for unit in members]
            mean = sum([totals[unit] for unit in members]) / sum(draws)
            for unit, count in zip(members, draws):
                totals[unit] -= count * mean
        return totals

    def _factors(self, f: ElasticNetLoss) -> Vector:
        """Return 1/c for the total of c identical draws, times n/(n − 1) in a stratum of n."""
        factors = [1 / count for count in self.draws]
        for members in self.strata.values():
            n = sum(self.draws[unit] for unit in members)
            for unit in members:
                factors[unit] *= n / (n - 1)
        return list(map(f.number, factors))


def functionals(problem: Problem, f: ElasticNetLoss) -> dict[tuple[int, int], Vector]:
    """Return a for each class k and column j, where aᵀθ is the coefficient against the first class.

    The column ONES stands for the score at the problem's centres.
    """
    zeros, K = [f.number(0)] * f.width, f.family.n_scores
    rows = {feature.source: list(zeros) for feature in problem.features}
    for m, feature in enumerate(problem.features):
        for j, multiplier in feature.recipe.items():
            rows[j][m] = f.number(multiplier)
    if K == 1:
        return {(1, j): a for j, a in rows.items()}
    return {
        (k, j): scaled(-1, a) + zeros * (k - 1) + a + zeros * (K - 1 - k)
        for k in range(1, K)
        for j, a in rows.items()
    }


def uncentred(vectors: dict[tuple[int, int], Vector], centres: Vector) -> Matrix:
    """Return these vectors in order, with those of ONES moved from the centres to the origin."""
    moved = dict(vectors)
    for (k, j), vector in vectors.items():
        if j != ONES and centres[j]:
            moved[k, ONES] = add_scaled(moved[k, ONES], -centres[j], vector)
    return list(moved.values())


class Covariance:
    """`roots` has the vector of each class k and column j, as `functionals` lists them.

    `digits` is the arithmetic that the Hessian needed, 0 for floats.
    """

    def __init__(self, fit: Fit, sampling: Sampling | None) -> None:
        # Decimals are made again from the problem, which knows nothing of a limit's lost classes.
        more = () if hasattr(fit.problem.objective, "lost") else DIGITS
        for self.digits in (digits for digits in (0, *more) if digits >= fit.digits):
            with objective_in(fit.problem, self.digits) as f:
                scores = f.scores(list(map(f.number, fit.theta))) if self.digits else fit.scores
                H = information(f, scores)
                if not H.dependent:
                    meat = sampling.meat(f, scores) if sampling else None
                    self.roots = _roots(fit.problem, f, H, meat)
                    return
        raise ConvergenceError("summary: the loss is too flat for standard errors; set l2")


def information(f: ElasticNetLoss, scores: Matrix) -> Cholesky:
    """Return the factors of the Hessian, in which a pivot is kept only if H⁻¹ gets eight digits."""
    least = f.resolution * f.number(ACCURATE_PIVOT / ElasticNetLoss.resolution)
    return Cholesky(f.with_cosines().invertible_hessian(scores), least)


def _roots(
    problem: Problem, f: ElasticNetLoss, H: Cholesky, meat: Matrix | None
) -> dict[tuple[int, int], Vector]:
    """Return roots of aᵀH⁻¹a/N [INF-1] or, with the meat M, of aᵀH⁻¹MH⁻¹a."""
    rows = functionals(problem, f)
    if meat is None:
        return {key: scaled(problem.total_weight**-0.5, _whiten(H, a)) for key, a in rows.items()}
    M = Cholesky(meat, f.resolution)
    solved = {key: H.solve(a) for key, a in rows.items()}
    return {key: _whiten(M, [inner(row, u) for row in meat]) for key, u in solved.items()}


def _whiten(A: Cholesky, b: Vector) -> Vector:
    """Return a vector whose squared norm is bᵀA⁻¹b."""
    return [float(u / d) * sqrt(d) for u, d in zip(A.forward(b), A.D)]
