"""Turning a call into a vector: what its clause judges, the right value, and the tolerance."""

from __future__ import annotations

from typing import Any

import numpy as np

from .checks import Vector
from .exact import exact
from .oracle.fitting import Fit
from .oracle.inference import Inference
from .protocol import Refused, mapped, plain, with_defaults
from .tolerances import ULPS, coefficient_tolerance, inference_tolerances, tolerance

_WALD = "coef std_err p_value ci_low ci_high"
_LIKELIHOOD = "log_likelihood deviance null_deviance aic bic mcfadden_r2"
_FIGURES = {
    "INF-1": "coef std_err",
    "INF-2": _WALD,
    "INF-3": _LIKELIHOOD,
    "INF-4": "lr_statistic lr_p_value",
    "INF-5": "std_err",
    "INF-6": f"std_err {_LIKELIHOOD} lr_statistic",
    "INF-7": "coef std_err",
}
_ALSO = {"FIT-7": ["centred"], "FIT-16": ["tails"], "DEC-1": ["predicted"]}


def vector_for(clause: str, op: str, args: dict[str, Any], polish: bool = False) -> Vector:
    """Return a call's vector. A fit's values are the oracle's, unless polished in mpmath."""
    full = with_defaults(op, args)
    expect: dict[str, Any]
    with np.errstate(all="ignore"):
        if op == "fit":
            expect = _expected_fit(clause, full, polish)
        elif op == "inference":
            known = Inference(**full)
            value = exact(op, full) if polish else known.figures()
            allowed, keys = inference_tolerances(known), _FIGURES[clause].split()
            expect = {"value": _picked(value, keys), "tolerance": _picked(allowed, keys)}
        elif op in ULPS:
            expect = {"value": exact(op, full), "ulps": ULPS[op]}
        else:
            value = exact(op, full)
            expect = {"value": value, "tolerance": tolerance(op, full, value)}
    expect = plain(expect)
    if "tolerance" in expect:
        expect["tolerance"] = mapped(expect["tolerance"], _two_digits)
    return {"clause": clause, "op": op, "args": args, "expect": expect}


def refusal_for(clause: str, op: str, args: dict[str, Any], kind: str) -> Vector:
    return {"clause": clause, "op": op, "args": args, "expect": {"refused": [kind]}}


def _picked(figures: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    return {key: figures[key] for key in keys}


def _two_digits(bound: float) -> float:
    """Round a bound upwards, to two digits."""
    return float(f"{bound * 1.05:.1e}")


def _expected_fit(clause: str, args: dict[str, Any], polish: bool) -> dict[str, Any]:
    problem = _picked(args, ["X", "y", "sample_weight", "l2", "l1", "fit_intercept"])
    try:
        fit = Fit(**problem)
    except Refused as refusal:
        if refusal.kind != "separation":
            raise
        if clause == "REF-1":
            return {"refused": ["separation", "convergence"]}
        return {"refused": ["separation"], "details": _picked(refusal.details, ["separation"])}
    value = exact("fit", args) if polish else fit.result(args["X_new"])
    keys = ["classes"] * (fit.classes != list(range(len(fit.classes))))
    keys += ["aliased"] * (clause == "FIT-14")
    expect: dict[str, Any] = {"also": ["optimal", *_ALSO.get(clause, [])]}
    # Under L1, and among dependent columns, other coefficients may be just as good.
    if not args["l1"] and (not fit.aliased or clause == "FIT-14"):
        keys += ["intercept", "coef"]
        expect["tolerance"] = fit.reported(coefficient_tolerance(fit))
    if args["max_iter"]:
        expect["refused"] = ["convergence"]
    return {"value": _picked(value, [*keys, "proba"]), **expect}
