"""Which figures a fit supports, and their values. A figure that would mislead is left out."""

from __future__ import annotations

from math import fsum, log, log1p, sqrt

from ..core.objective import PenalisedLoss
from ..fitting.training import Evidence, read_setting, read_switch
from ..fitting.uncertainty import uncertainties
from ..inputs.text import show_value
from ..reference import InputError, Matrix, Vector, inner, minus
from .distributions import chi_squared_p_value, normal_limit
from .summary import Summary, Term

_NOTES = {
    "unfinished": "No tests: with tol=None the fit does not claim to be the optimum.",
    "penalised": "No standard errors or p-values: a penalty shrinks the coefficients, so the "
    "usual tests and intervals would mislead.",
    "undeclared": 'No tests: they depend on what the weights are. Pass weights="counts" if they '
    'count repeated rows, or weights="sampling".',
    "sampled": "Sampling and class weights give no likelihood, so there is no AIC, BIC or "
    "likelihood-ratio test.",
    "firth": "Firth's method. Its penalty is left out of any likelihood figure.",
    "fractional": "Some counts are not whole numbers. The tests take their sum as the sample size.",
}


def summarise(
    evidence: Evidence,
    coef: Matrix,
    intercepts: Vector,
    weights: str | None,
    robust: bool,
    ci: str,
    level: float,
) -> Summary:
    """Return the summary of a fit whose coefficients, in the user's units, are these."""
    training, fit, route = evidence.training, evidence.fit, evidence.route
    problem = fit.problem
    robust, level = read_switch("robust", robust), _read_choices(weights, ci, level)
    weighted = training.sample_weight is not None
    facts = {
        "unfinished": route.tol is None,
        "penalised": bool(problem.l2 or problem.l1),
        "undeclared": weighted and weights is None,
        "sampled": (weighted and weights == "sampling") or set(training.class_weights) != {1.0},
        "firth": route.firth,
        "fractional": weights == "counts" and any(w % 1 for w in training.sample_weight or ()),
    }
    if route.firth and weighted and weights == "sampling":
        _require_mean_of_one(training.sample_weight or [])
    obstacle = next((k for k in ("unfinished", "penalised", "undeclared") if facts[k]), None)
    sandwich = robust or facts["sampled"]
    if ci == "profile" and not obstacle and (sandwich or problem.n_classes > 2):
        raise InputError(
            "ci: profile intervals need two classes and a true likelihood, so no robust errors, "
            'sampling weights or class weights; use "wald"'
        )

    # Without a penalty only differences between classes mean anything; give them as R does.
    against_first = problem.n_classes == 2 or not facts["penalised"]
    summary = Summary(training.classes, against_first, problem.n_rows, level)
    summary.objective = fit.solution.point.value
    summary.terms = _terms_of(evidence, coef, intercepts, against_first)
    noted = [obstacle, None if obstacle else "sampled", "firth", "fractional"]
    summary.notes = [_NOTES[key] for key in noted if key and facts[key]]
    if not obstacle:
        z = normal_limit(level)
        spread = _gradient_spread(evidence, weights) if sandwich else None
        found = uncertainties(fit, spread, z if ci == "profile" else None, route.firth)
        for term, (error, limits) in zip([t for t in summary.terms if not t.aliased], found):
            term.set_uncertainty(error, limits or (-z * error, z * error))
        summary.errors, summary.ci = "robust (HC0)" if sandwich else "model-based", ci
    if any(term.aliased for term in summary.terms):
        summary.notes.append("An aliased term is constant or a combination of earlier ones.")
    if not facts["undeclared"] and not facts["sampled"]:
        _add_likelihood(summary, evidence, at_optimum=not obstacle)
    return summary


def _read_choices(weights: object, ci: object, level: float) -> float:
    if weights not in (None, "counts", "sampling"):
        raise InputError(f'weights: got {show_value(weights)}; give "counts" or "sampling"')
    if ci not in ("wald", "profile"):
        raise InputError(f'ci: got {show_value(ci)}; give "wald" or "profile"')
    if read_setting("level", level, positive=True) >= 1:
        raise InputError(f"level: got {level}; give a share below 1, such as 0.95")
    return float(level)


def _require_mean_of_one(weights: Vector) -> None:
    if abs(fsum([weight / len(weights) for weight in weights]) - 1) > 0.01:
        raise InputError(
            "weights: Firth's method took the weights' sum as the sample size; scale sampling "
            "weights to average 1 over the rows that have weight, and fit again"
        )


def _terms_of(
    evidence: Evidence, coef: Matrix, intercepts: Vector, against_first: bool
) -> list[Term]:
    problem, classes = evidence.fit.problem, evidence.training.classes
    names = [str(name) for name in problem.data.names or (f"x{j}" for j in range(len(coef[0])))]
    rows = [[b, *row] for b, row in zip(intercepts, coef)]
    if against_first and len(rows) > 1:
        rows = [minus(row, rows[0]) for row in rows[1:]]
    used, penalised = set(problem.used), bool(problem.l2 or problem.l1)
    aliased = [False] + [not penalised and j not in used for j in range(len(names))]
    if evidence.route.tol is None:
        aliased = [False] * len(aliased)
    return [
        Term(label, name, value, is_aliased)
        for label, row in zip(classes[-len(rows) :], rows)
        for name, value, is_aliased in list(zip(["(intercept)", *names], row, aliased))[
            not problem.intercept :
        ]
    ]


def _gradient_spread(evidence: Evidence, kind: str | None) -> Vector:
    """Return each row's factor in the sandwich. [INF-6] [INF-7]

    A sampling weight multiplies one draw. A count of c is c independent draws, whose sum
    spreads √c times less.
    """
    shares, counts = evidence.fit.problem.weights, evidence.training.sample_weight
    if kind == "counts" and counts:
        return [share / sqrt(count) for share, count in zip(shares, counts)]
    return shares


def _add_likelihood(summary: Summary, evidence: Evidence, at_optimum: bool) -> None:
    """Add the deviances and, at an unpenalised optimum, what is built on them. [INF-3]"""
    fit, problem = evidence.fit, evidence.fit.problem
    N, K, scores = problem.total_weight, problem.n_classes, fit.solution.point.scores

    def mean_loss(objective: PenalisedLoss) -> float:
        return float(inner(objective.weights, objective.family.losses_and_slopes(scores)[0]))

    loss = problem.compute(fit.digits, mean_loss)
    shares = problem.class_shares()
    # The null model has intercepts alone or, without them, equal probabilities.
    null_loss = log(K)
    if problem.intercept:
        odds_against = [
            fsum(shares[:k] + shares[k + 1 :]) / share for k, share in enumerate(shares)
        ]
        null_loss = inner(shares, map(log1p, odds_against))
    summary.observations = N
    if evidence.training.sample_weight is not None:
        summary.preamble[-1] += f", whose counts add up to {N:,.10g}"
    summary.log_likelihood, summary.deviance = -N * loss, 2 * N * loss
    summary.null_deviance, summary.mcfadden_r2 = 2 * N * null_loss, 1 - loss / null_loss
    if at_optimum:
        parameters = (K - 1) * (len(problem.used) + problem.intercept)
        summary.aic = 2 * N * loss + 2 * parameters
        summary.bic = 2 * N * loss + log(N) * parameters
    if at_optimum and problem.used and not evidence.route.firth:
        summary.lr_df = (K - 1) * len(problem.used)
        summary.lr_statistic = max(0.0, 2 * N * (null_loss - loss))
        summary.lr_p_value = chi_squared_p_value(summary.lr_statistic, summary.lr_df)
