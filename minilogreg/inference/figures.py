"""Which figures a fit supports, and their values. A figure that would mislead is left out."""

from __future__ import annotations

from functools import cached_property
from math import expm1, fsum, inf, lgamma, log, log1p
from operator import sub

from ..fitting.estimates import Estimates
from ..fitting.optimum import Fit, follow_routes
from ..fitting.problem import Problem
from ..fitting.training import Settings
from ..inputs.columns import inner
from ..inputs.settings import check_number, check_option, check_switch
from ..inputs.validation import check_length, read_labels
from ..reference import InputError, Vector, norm
from .covariance import Covariance, Sampling, uncentred
from .distributions import chi_squared_p_value, critical_value
from .summary import Summary, Term

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOTES = {
    "unfinished": "No tests: with tol=None the fit does not claim to be the optimum.",
    "penalised": "No standard errors or p-values: a penalty shrinks the coefficients, so the "
    "usual tests and intervals would mislead.",
    "undeclared": 'No tests: they depend on what the weights are. Pass weights="counts" if they '
    'count repeated rows, or weights="sampling".',
    "sampled": "Sampling and class weights give no likelihood, so there is no AIC, BIC or "
    "likelihood-ratio test.",
    "independent": "The rows are taken as independent. If they were sampled in clusters, the "
    "standard errors are too small.",
    "surveyed": "With clusters or strata there is no AIC, BIC or likelihood-ratio test.",
    "firth": "Firth's method. The log-likelihood, deviance, AIC and BIC leave its penalty out.",
    "fractional": "Some counts are not whole numbers. The tests take their sum as the sample size.",
    "soft": "Some successes or trials are not whole numbers, so there is no log-likelihood, AIC or "
    "BIC. Model-based errors take them to vary as counts do; robust ones do not.",
}
_OBSTACLES = ("unfinished", "penalised", "undeclared")
LARGEST_EXPONENT = 709.0


class Inference:
    """A fit and what its rows are, from which every test and interval follows.

    `obstacle` says why there can be none, if that is so. `sampling` is set under a sandwich.
    In the limit of a separated fit, `fit` has only the rows that the separation leaves open, and
    `statuses` the class and column of each term without an estimate. `whole` has every row.
    """

    def __init__(
        self, estimates: Estimates, weights: Any, robust: Any, cluster: Any, strata: Any
    ) -> None:
        check_option("weights", weights, (None, "counts", "sampling"))
        self.estimates, self.fit = estimates, estimates.fit
        self.whole: Problem = getattr(estimates, "whole", self.fit.problem)
        self.statuses: dict[tuple[int, int], str] = getattr(estimates, "statuses", {})
        problem, settings = self.whole, estimates.settings
        training, given = problem.training, problem.training.sample_weight
        sampled = bool(given) and weights == "sampling"
        self.facts = facts = {
            "unfinished": settings.tol is None,
            "penalised": any(problem.factors),
            "undeclared": bool(given) and weights is None,
            "sampled": sampled or set(training.class_weights) != {1.0},
            "independent": sampled and cluster is None,
            "surveyed": cluster is not None or strata is not None,
            "firth": settings.firth,
            "fractional": weights == "counts" and any(w % 1 for w in given or ()),
            "soft": any(count % 1 for count in training.events or ()),
        }
        self.obstacle = next((_NOTES[key] for key in _OBSTACLES if facts[key]), None)
        if settings.firth and facts["surveyed"]:
            raise InputError(
                "cluster, strata: under firth their errors are too small wherever the classes are "
                "nearly separated; fit without firth"
            )
        if settings.firth and sampled:
            _require_mean_of_one(list(dict(zip(training.origins, given or ())).values()))
        groups = [
            _groups(*pair, training.n_given) for pair in (("cluster", cluster), ("strata", strata))
        ]
        self.sampling = None
        if check_switch("robust", robust) or facts["sampled"] or facts["surveyed"]:
            self.sampling = Sampling(self.fit.problem, weights == "counts", *groups)
        self.df = self.sampling.df if self.sampling else None

    @cached_property
    def covariance(self) -> Covariance:
        return Covariance(self.fit, self.sampling)

    def summary(self, intercepts: Vector, ci: str, level: float) -> Summary:
        check_option("ci", ci, ("wald", "profile"))
        if check_number("level", level, positive=True) >= 1:
            raise InputError(f"level: got {level}; give a share below 1, such as 0.95")
        problem, facts = self.whole, self.facts
        # Without a penalty only differences between classes mean anything; give them as R does.
        against_first = problem.n_classes == 2 or not facts["penalised"]
        rows_used = problem.training.count_given()
        summary = Summary(problem.training.classes, against_first, rows_used, float(level))
        summary.objective = self.fit.history[-1] * self._open_share()
        terms = self._terms(intercepts, against_first)
        summary.terms = list(terms.values())
        summary.separated_rows = list(getattr(self.estimates, "rows", ()))
        if self.obstacle:
            noted = (_NOTES[key] for key in ("firth", "fractional") if facts[key])
            summary.notes = [self.obstacle, *noted]
        else:
            summary.notes = [note for key, note in _NOTES.items() if facts[key]]
            self._add_uncertainty(summary, terms, ci)
        if self.estimates.aliased:
            summary.notes.append("An aliased term is constant or a combination of earlier ones.")
        if self.statuses:
            count = len(summary.separated_rows)
            summary.notes.append(
                f"Separation: the terms without a number rule out a class in {count:,} of the rows."
                " The other terms are exact in that limit. For finite estimates set a penalty (l2)"
                + (" or use Firth's method (firth)." if problem.n_classes == 2 else ".")
            )
        if not facts["undeclared"] and not facts["sampled"]:
            self._add_likelihood(summary)
        return summary

    def _open_share(self) -> float:
        """Return the share of the weight that `fit` has. The other rows have a loss of 0."""
        part = self.fit.problem
        return 1.0 if part is self.whole else part.total_weight / self.whole.total_weight

    def _terms(self, intercepts: Vector, against_first: bool) -> dict[tuple[int, int], Term]:
        problem, coef, aliased = self.fit.problem, self.estimates.coef, set(self.estimates.aliased)
        data, classes = problem.training.data, problem.training.classes
        names = [str(name) for name in data.names or (f"x{j}" for j in range(len(coef[0])))]
        rows = [[*row, b] for row, b in zip(coef, intercepts)]
        if against_first and len(rows) > 1:
            rows = [list(map(sub, row, rows[0])) for row in rows[1:]]
        names.append("(intercept)")
        return {
            (k, j): Term(classes[k], names[j], row[j], j in aliased, self.statuses.get((k, j)))
            for k, row in enumerate(rows, len(classes) - len(rows))
            for j in range(-problem.intercept, len(coef[0]))
        }

    def _add_uncertainty(self, summary: Summary, terms: dict[Any, Term], ci: str) -> None:
        if ci == "profile" and (self.sampling or self.fit.problem.n_classes > 2):
            raise InputError(
                "ci: profile intervals need two classes and a true likelihood, so no robust "
                'errors, clusters, sampling weights or class weights; use "wald"'
            )
        roots = uncentred(self.covariance.roots, self.fit.problem.centres)
        errors, z = list(map(norm, roots)), critical_value(summary.level, self.df)
        reaches = [(-z * error, z * error) for error in errors]
        p_values: Vector = []
        if ci == "profile":
            from .profile import profile_figures

            firth = self.estimates.settings.firth
            reaches, p_values = profile_figures(self.fit, self.covariance.digits, firth, errors, z)
        for i, (key, root, reach) in enumerate(zip(self.covariance.roots, roots, reaches)):
            if key not in self.statuses:
                terms[key].set_uncertainty(root, reach, self.df)
                terms[key].p_value = p_values[i] if p_values else terms[key].p_value
        summary.errors = "robust (HC0)" if self.sampling else "model-based"
        summary.errors = summary.errors if self.df is None else "design-based"
        summary.ci, summary.design_df = ci, self.df

    def _add_likelihood(self, summary: Summary) -> None:
        """Add the deviances and, at an unpenalised optimum, what is built on them. [INF-3]"""
        problem, training = self.whole, self.whole.training
        N, K = problem.total_weight, problem.n_classes
        loss = self.fit.problem.mean_loss(self.fit.scores) * self._open_share()
        null_loss = _null_loss(problem)
        counts = dict(zip(training.origins, training.sample_weight or ()))
        summary.observations = fsum(counts.values()) or summary.rows_used
        if training.trials:
            summary.preamble[-1] += f", with {N:,.10g} trials"
        elif counts:
            summary.preamble[-1] += f", whose counts add up to {N:,.10g}"
        saturated, orderings = _saturated_likelihood(self.fit)
        summary.deviance = max(0.0, 2 * (N * loss + saturated))
        summary.null_deviance = max(0.0, 2 * (N * null_loss + saturated))
        summary.mcfadden_r2 = 1 - loss / null_loss
        summary.log_likelihood = None if self.facts["soft"] else orderings - N * loss
        if self.obstacle or self.facts["surveyed"]:
            return
        parameters = (K - 1) * len(problem.features)
        summary.residual_df = (K - 1) * summary.observations - parameters
        summary.pearson = _pearson(self.fit)
        summary.grouped = bool(training.trials)
        if summary.log_likelihood is not None:
            summary.aic = 2 * parameters - 2 * summary.log_likelihood
            summary.bic = log(summary.observations) * parameters - 2 * summary.log_likelihood
        if problem.used and not self.facts["firth"]:
            summary.lr_df = (K - 1) * len(problem.used)
            summary.lr_statistic = max(0.0, 2 * N * (null_loss - loss))
            summary.lr_p_value = chi_squared_p_value(summary.lr_statistic, summary.lr_df)


def _groups(what: str, labels: Any, n_rows: int) -> list[Any] | None:
    if labels is None:
        return None
    groups = read_labels(labels, what)
    check_length(what, len(groups), n_rows)
    return groups


def _require_mean_of_one(weights: Vector) -> None:
    if abs(fsum([weight / len(weights) for weight in weights]) - 1) > 0.01:
        raise InputError(
            "weights: Firth's method took the weights' sum as the sample size; scale sampling "
            "weights to average 1 over the rows that have weight, and fit again"
        )


def _null_loss(problem: Problem) -> float:
    """Return the mean loss of the intercepts alone or, without them, of θ = 0. Any offset stays."""
    if not problem.intercept:
        return problem.value_at_zero
    if problem.training.offset:
        return follow_routes(problem.only([]), Settings()).history[-1]
    shares = problem.class_shares()
    odds_against = [fsum(shares[:k] + shares[k + 1 :]) / share for k, share in enumerate(shares)]
    return inner(shares, map(log1p, odds_against))


def _saturated_likelihood(fit: Fit) -> tuple[float, float]:
    """Return Σ log P of each trial at its own row's share, and Σ log C(trials, successes)."""
    training = fit.problem.training
    if not (training.trials and training.events and training.weights):
        return 0.0, 0.0
    saturated, orderings = [], []
    for i, k, weight in zip(training.origins, training.events, training.weights):
        n = training.trials[i]
        saturated.append(weight * log(k / n))
        orderings.append(weight / n * lgamma(n + 1) - weight / k * lgamma(k + 1))
    return fsum(saturated), fsum(orderings)


def _pearson(fit: Fit) -> float:
    """Return Σ (observed − expected)²/expected over the cells, as Σ observed²/expected − N."""
    problem, training = fit.problem, fit.problem.training
    losses = problem.objective.family.losses(fit.scores)
    if training.trials and training.events:
        shares = (k / training.trials[i] for i, k in zip(training.origins, training.events))
        losses = [loss + log(share) for loss, share in zip(losses, shares)]
    if max(losses) > LARGEST_EXPONENT:
        return inf
    return max(0.0, problem.total_weight * inner(problem.shares, map(expm1, losses)))
