"""Comparing answers with the reference. A time is reported only for an answer that is right."""

from __future__ import annotations

import json
from math import isfinite
from statistics import NormalDist
from typing import Any

import numpy as np

from . import reference
from .datasets import Data

PROMISE = 1e-8  # on probabilities
INFERENCE = 1e-6  # relative, on standard errors and intervals
PEER = 1e-5  # on probabilities: the peers stop by their own, looser rules
ROWS_CHECKED = 20_000


class WrongAnswerError(Exception):
    """The work that was timed did not give the right answer."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise WrongAnswerError(fault)


def check_close(what: str, found: Any, expected: Any, tolerance: float) -> float:
    """Return the largest difference, or raise if it is past the tolerance or is NaN."""
    found, expected = np.asarray(found, dtype=float), np.asarray(expected, dtype=float)
    require(found.shape == expected.shape, f"{what}: shape {found.shape}, not {expected.shape}")
    error = float(np.abs(found - expected).max())
    require(error <= tolerance, f"{what}: out by {error:.1e}, past {tolerance:.0e}")
    return error


def check_model(model: Any, data: Data, theta: Any) -> float:
    """Check a model's probabilities, on rows spread through the data, against the optimum θ."""
    stride = len(data.y) // ROWS_CHECKED + 1
    some = Data(data.X[::stride], data.y[::stride])
    found = model.predict_proba(some.lists()[0])
    return check_close("probabilities", found, reference.probabilities(theta, some.X), PROMISE)


def check_theta(who: str, found: Any, data: Data, theta: Any, tolerance: float = PROMISE) -> float:
    """Check coefficients by the probabilities that they give."""
    found = np.asarray(found, dtype=float)
    require(found.size == theta.size, f"{who}: {found.size} coefficients, not {theta.size}")
    both = (reference.probabilities(x, data.X) for x in (found.reshape(theta.shape), theta))
    return check_close(f"{who}'s probabilities", next(both), next(both), tolerance)


def check_terms(output: str, data: Data, theta: Any) -> float:
    """Check the coefficients that `fit --json` printed."""
    coefs = [term["coef"] for term in json.loads(output)["terms"]]
    require(len(coefs) == theta.size, f"the command gave {len(coefs)} terms, not {theta.size}")
    return check_theta("the command", np.reshape(coefs, theta.T.shape).T, data, theta)


def check_inference(output: str, data: Data, theta: Any) -> float:
    """Check the coefficients and the standard errors that `fit --json` printed."""
    error = check_terms(output, data, theta)
    found = np.array([term["std_err"] for term in json.loads(output)["terms"]], dtype=float)
    ratios = found / reference.standard_errors(data, theta)
    check_close("standard errors", ratios, np.ones(len(theta)), INFERENCE)
    return error


def check_intervals(terms: list[dict[str, Any]], data: Data) -> float:
    """Check that the deviance at each end of a slope's 95% profile interval has risen by χ²."""
    theta = reference.optimum(data)
    require(len(terms) == len(theta), f"{len(terms)} intervals, not {len(theta)}")
    require(all(isfinite(t["ci_low"] + t["ci_high"]) for t in terms), "an interval has no end")
    signed_roots = [
        np.sign(end - theta[j + 1, 0]) * np.sqrt(reference.deviance_rise(data, theta, j, end))
        for j, term in enumerate(terms[1:])
        for end in (term["ci_low"], term["ci_high"])
    ]
    z = NormalDist().inv_cdf(0.975)
    return check_close("profile intervals", signed_roots, [-z, z] * (len(theta) - 1), INFERENCE)


def check_scores(figures: dict[str, Any], y: Any, probabilities: Any) -> float:
    """Check an evaluation's log-loss and Brier score, which move smoothly with the fit."""
    right = probabilities[np.arange(len(y)), y]
    expected = [len(y), -np.log(right).mean(), ((1 - right) ** 2).mean()]
    found = [figures[name] for name in ("rows", "log_loss", "brier")]
    return check_close("the evaluation", found, expected, PROMISE)
