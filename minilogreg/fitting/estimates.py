"""A fit's coefficients in the given units, or the reason why they are refused."""

from __future__ import annotations

from math import fsum, isfinite, sqrt
from operator import add, sub

from ..inputs.columns import dense_column, inner
from ..inputs.scoring import Scorer
from ..inputs.text import show_value
from ..reference import (
    EPSILON,
    NOISE_LIMIT,
    PROMISE,
    ConvergenceError,
    InputError,
    Matrix,
    Vector,
    add_scaled,
    products,
    softmax,
    spread,
)
from .optimum import Fit
from .training import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class AliasWarning(UserWarning):
    """A column is a combination of earlier ones, and its coefficient was set to 0."""


class Estimates:
    """A finished fit, whose scores are centred_intercept + coef·(x − centres).

    It holds the training rows, for inference. Copies share it, and a pickle leaves it out.
    """

    def __init__(self, fit: Fit, settings: Settings) -> None:
        problem = fit.problem
        self.fit, self.settings, self.centres = fit, settings, problem.centres
        self.coef, self.centred_intercept = _in_given_units(fit, self.centres, float)
        self.row_order: dict[str, object] = {}  # as `check_row_order` gave it
        used = set(problem.used)
        unused = [j for j, factor in enumerate(problem.factors) if not (factor or j in used)]
        self.aliased = unused if settings.tol else []
        self._refuse_unless_finished()
        if settings.tol and (fit.digits or problem.is_rebased):
            self._round_with_care()

    def __deepcopy__(self, memo: object) -> Estimates:
        return self

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()

    def _refuse_unless_finished(self) -> None:
        fit, settings = self.fit, self.settings
        intercept = at_origin(self.coef, self.centred_intercept, self.centres)
        if not all(isfinite(value) for row in (*self.coef, intercept) for value in row):
            raise InputError("X: a coefficient is too large for a float; use larger units")
        if fit.reason == "converged" or (settings.tol is None and fit.reason == "max_iter"):
            return
        other = "" if settings.solver == "auto" else 'use solver="auto", or '
        cause, remedy = {
            "max_iter": ("ran out of steps", "raise max_iter"),
            "diverged": ("diverged", "lower learning_rate"),
            "singular": (
                "met a loss too flat to resolve",
                "use l2" if settings.firth else "raise l2",
            ),
        }[fit.reason]
        raise ConvergenceError(
            f'solver "{settings.solver}" {cause} at step {len(fit.history) - 1:,}, short of the '
            f"optimum; {other}{remedy}",
            coef=self.coef,
            intercept=intercept,
            loss_history=fit.history,
        )

    def _round_with_care(self) -> None:
        """Floats could not fit the given columns as they are, so they may not score them either.

        The scores that matter need least cancellation from where the curvature has its mean.
        """
        from .precise import decimal_digits

        fit, trials = self.fit, []
        for centres in (self.centres, _centre_of_curvature(fit)):
            with decimal_digits(max(fit.digits, 50)) as number:
                coef, intercept = _in_given_units(fit, centres, number)
            trials.append((*_worst_row(fit, coef, intercept, centres), coef, intercept, centres))
            if trials[0][0] <= NOISE_LIMIT:
                break
        error, row, self.coef, self.centred_intercept, self.centres = min(trials)
        if error > PROMISE:
            raise ConvergenceError(
                f"X, the row {show_value(fit.problem.training.data.row(row))}: its score is a "
                "difference of terms too large for floats to give its probabilities to 1e-8; check "
                "it for a mistake, or leave out a column that nearly repeats others",
                coef=self.coef,
                intercept=at_origin(self.coef, self.centred_intercept, self.centres),
                loss_history=fit.history,
            )


def at_origin(coef: Matrix, centred_intercept: Vector, centres: Vector) -> Vector:
    """Return the intercepts: the scores at x = 0."""
    return [b - sum(products(row, centres)) for row, b in zip(coef, centred_intercept)]


def _in_given_units(
    fit: Fit, centres: Vector, number: Callable[[float], float]
) -> tuple[Matrix, Vector]:
    """Return the coefficients, and the scores at these centres, by this `number`'s arithmetic."""
    problem, features = fit.problem, fit.problem.features
    rows = problem.objective.rows_of(list(map(number, fit.theta)))
    if len(rows) > 1:
        penalties = [(number(each.l2), number(each.l1)) for each in features]
        shifts = [_cheapest_shift(sorted(w), *penalty) for w, penalty in zip(zip(*rows), penalties)]
        rows = [list(map(sub, row, shifts)) for row in rows]
    moved = [number(new) - number(old) for new, old in zip(centres, problem.centres)]
    coef, intercepts = [], []
    for row in rows:
        w = [number(0)] * (len(centres) + 1)  # the last place is that of the ones
        for theta, feature in zip(row, features):
            for j, multiplier in feature.recipe.items():
                w[j] += theta * number(multiplier)
        intercepts.append(float(w.pop() + inner(w, moved)))
        coef.append(list(map(float, w)))
    return coef, intercepts


def _cheapest_shift(w: Vector, l2: float, l1: float) -> float:
    """Return the s that minimises Σ l1·|wₖ − s| + l2·(wₖ − s)²/2, for sorted w. [FIT-7]

    The solver stops by the probabilities, which cannot see s. Under L1 alone and with an even
    K, any s between the middle values is as cheap: take the end nearer to a zero sum.
    """
    K, mean = len(w), sum(w) / len(w)
    if not l1:
        return mean
    if not l2:
        return min(w[(K - 1) // 2 : K // 2 + 1], key=lambda s: abs(mean - s))
    # With m values below it, the cost is level at s = mean + (K − 2m)·l1/(K·l2).
    level = [mean + (K - 2 * m) * l1 / (K * l2) for m in range(K + 1)]
    return sorted(w + level)[K]


def _centre_of_curvature(fit: Fit) -> Vector:
    """Return each used column's mean, with each row weighted by its curvature."""
    problem, centres = fit.problem, list(fit.problem.centres)
    weights = [0.0] * problem.n_rows
    for _, v in problem.objective.family.curvatures(fit.scores):
        weights = add_scaled(weights, 1, products(problem.shares, v))
    total = fsum(weights)
    for j in problem.used if total else ():
        column = dense_column(problem.training.data.columns[j], problem.n_rows)
        centres[j] += fsum(w / total * (x - centres[j]) for w, x in zip(weights, column))
    return centres


def _worst_row(fit: Fit, coef: Matrix, intercept: Vector, centres: Vector) -> tuple[float, int]:
    """Return how far these floats leave a row's probabilities from the fit's, and that row.

    Rounding can be lucky in one order of summation. So each score is also blurred by what is
    usual: a quarter of a rounding of its terms.
    """
    training, n = fit.problem.training, fit.problem.n_rows
    blur = [0.0] * n
    for j in fit.problem.used:
        rounding, centre = max(abs(row[j]) for row in coef) * EPSILON / 4, centres[j]
        column = dense_column(training.data.columns[j], n)
        if rounding * spread(column, centre) * sqrt(n) > NOISE_LIMIT / len(centres):
            blur = [e + rounding * abs(x - centre) for e, x in zip(blur, column)]
    # Eight such quarters are more than all the roundings, and p moves a quarter as far as z.
    rows = [i for i, e in enumerate(blur) if 2 * e > PROMISE]
    scores = Scorer(coef, intercept, centres, None, False).scores(training.data) if rows else []
    if training.offset:
        scores = [list(map(add, z, training.offset)) for z in scores]
    first, worst = [0.0] if len(coef) == 1 else [], (min(2 * max(blur), PROMISE / 2), 0)
    for i in rows:
        given, right = (first + [z[i] for z in each] for each in (scores, fit.scores))
        top, p = right.index(max(right)), softmax(right)
        blurred = softmax([z - blur[i] * (k == top) for k, z in enumerate(right)])
        worst = max(worst, (max(*map(abs, map(sub, softmax(given), p)), p[top] - blurred[top]), i))
    return worst
