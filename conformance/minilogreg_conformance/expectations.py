"""Turning a call into a vector: what its clause judges, the right value, and the tolerance."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence, Set
from typing import Any

import numpy as np

from .answers import Vector
from .conventions import bearing_on, changed_args
from .exact import exact
from .implementation import is_large
from .oracle.fitting import Fit
from .oracle.inference import Inference
from .protocol import TERM_FIGURES, Refused, mapped, plain, with_defaults
from .recipes import expanded
from .tolerances import ULPS, coefficient_tolerance, inference_tolerances, tolerance

_WALD = " ".join(TERM_FIGURES)
_DEVIANCES = "log_likelihood deviance null_deviance aic"
_LIKELIHOOD = f"{_DEVIANCES} bic mcfadden_r2"
_TEST = "lr_statistic lr_p_value"
_FIGURES = {
    "INF-1": "coef std_err",
    "INF-2": _WALD,
    "INF-3": _LIKELIHOOD,
    "INF-4": _TEST,
    "INF-5": "std_err",
    "INF-6": f"std_err {_LIKELIHOOD} lr_statistic",
    "INF-7": "coef std_err",
    "INF-8": f"{_WALD} {_LIKELIHOOD} {_TEST}",
    "INF-9": f"{_WALD} {_LIKELIHOOD} {_TEST}",
    "INF-15": "covariance",
}
_ALSO = {"FIT-7": ["centred"], "FIT-16": ["tails"], "FIT-17": ["scores"], "DEC-1": ["predicted"]}
MOST_LISTED = 100  # coefficients, or new rows
MOST_RECOMPUTED = 1000  # rows
# Every set of conventions that can change an answer.
EVERY_CONVENTION = [
    *({name} for name in ("always_penalised", "penalised_intercept", "hc1", "n_minus_1")),
    {"always_penalised", "penalised_intercept"},
]


def vector_for(
    clause: str, op: str, args: dict[str, Any], polish: bool = False, also: Sequence[str] = ()
) -> Vector:
    """Return a call's vector. A fit's values are the oracle's, unless polished in mpmath."""
    expect = _expected(clause, op, expanded(args), polish, [*_ALSO.get(clause, []), *also], None)
    return {"clause": clause, "op": op, "args": args, "expect": expect}


def refusal_for(clause: str, op: str, args: dict[str, Any], kind: str) -> Vector:
    return {"clause": clause, "op": op, "args": args, "expect": {"refused": [kind]}}


def with_conventions(vector: Vector, sets: Iterable[Set[str]], polish: bool = False) -> Vector:
    """Add what each set of conventions expects, where it differs and the check still applies."""
    expect, under = vector.get("expect", {}), {}
    if "value" not in expect or "aliased" in _keys(expect["value"]):
        return vector
    clause, op, args = vector["clause"], vector["op"], expanded(vector["args"])
    also = [word for word in expect.get("also", ()) if word in ("tails", "scores", "predicted")]
    for bearing in (bearing_on(op, args, conventions) for conventions in sets):
        if bearing and not args.get("firth") and " ".join(bearing) not in under:
            # A small penalty on huge columns can leave a problem that doubles cannot solve.
            with contextlib.suppress(Refused, ArithmeticError, np.linalg.LinAlgError):
                changed = changed_args(args, bearing)
                under[" ".join(bearing)] = _expected(clause, op, changed, polish, also, bearing)
    return {**vector, "under": under} if under else vector


def without_negative_zeros(value: Any) -> Any:
    return mapped(value, lambda x: x + 0.0 if isinstance(x, float) else x)


def _keys(value: Any) -> list[str]:
    return list(value) if isinstance(value, dict) else []


def _expected(
    clause: str, op: str, args: dict[str, Any], polish: bool, also: list[str], bearing: Any
) -> dict[str, Any]:
    args = with_defaults(op, args)
    expect: dict[str, Any]
    with np.errstate(all="ignore"):
        if op == "fit":
            expect = _expected_fit(clause, args, polish, also, bearing)
        elif op == "inference":
            args["small_sample"] = bearing[0] if bearing else ""
            known, keys = Inference(**args), _figures(clause, args).split()
            value = exact(op, args) if polish else known.figures()
            allowed = inference_tolerances(known)
            expect = {"value": _picked(value, keys), "tolerance": _picked(allowed, keys)}
        elif op in ULPS:
            expect = {"value": exact(op, args), "ulps": ULPS[op]}
        else:
            value = exact(op, args)
            expect = {"value": value, "tolerance": tolerance(op, args, value)}
    expect = dict(without_negative_zeros(plain(expect)))
    if "tolerance" in expect:
        expect["tolerance"] = mapped(expect["tolerance"], _two_digits)
    return expect


def _figures(clause: str, args: dict[str, Any]) -> str:
    """Return the figures that a clause judges, or else all that the call settles."""
    if clause in _FIGURES:
        return _FIGURES[clause]
    if args["firth"] or args["cluster"] or args["strata"] or args["weight_kind"] == "sampling":
        return f"{_WALD} covariance"
    return f"{_WALD} covariance {_DEVIANCES}" + f" {_TEST}" * (not args["robust"])


def _picked(figures: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    return {key: figures[key] for key in keys}


def _two_digits(bound: float) -> float:
    """Round a bound upwards, to two digits."""
    return float(f"{bound * 1.05:.1e}")


def _expected_fit(
    clause: str, args: dict[str, Any], polish: bool, also: list[str], bearing: Any
) -> dict[str, Any]:
    limited, ones = args["max_iter"], "penalised_intercept" in (bearing or ())
    args = {**(_with_a_column_of_ones(args) if ones else args), "max_iter": None}
    try:
        fit = Fit(**args)
    except Refused as refusal:
        if refusal.kind != "separation":
            raise
        if clause != "REF-2":
            return {"refused": ["separation", "convergence"]}
        return {"refused": ["separation"], "details": _picked(refusal.details, ["separation"])}
    # A model that scores the new rows is shorter than their probabilities.
    brief = bool(bearing) or is_large(args) or len(args["X_new"]) > MOST_LISTED
    value = _solved(fit, {**args, "X_new": []} if brief and polish else args, polish)
    keys = ["classes"] * (fit.classes != list(range(len(fit.classes))))
    keys += ["aliased"] * (clause == "FIT-14")
    expect: dict[str, Any] = {}
    # Under L1, and among dependent columns, other coefficients may be just as good.
    unique = not args["l1"] and (not fit.aliased or clause == "FIT-14")
    if unique and not bearing and fit.theta.size <= MOST_LISTED:
        keys += ["intercept", "coef"]
        expect["tolerance"] = fit.reported(coefficient_tolerance(fit))
    # On many rows the conditions are slow to recompute, and the coefficients say as much.
    optimal = not args["firth"] and not ("coef" in keys and len(args["y"]) > MOST_RECOMPUTED)
    expect["also"] = ["optimal"] * optimal + also + ["penalised_intercept"] * ones
    if brief or "scores" in also:
        expect["model"] = _without_the_ones(value["model"]) if ones else value["model"]
    else:
        keys += ["proba"]
    if limited and clause == "REF-5":
        expect["refused"] = ["convergence"]
    if any(isinstance(label, float) and label % 1 for label in fit.classes):
        expect["refused"] = ["input"]
    return {"value": _picked(value, keys), **expect}


def _solved(fit: Fit, args: dict[str, Any], polish: bool) -> dict[str, Any]:
    if polish:
        return dict(exact("fit", args))
    model = {"centres": fit.centres, "theta": fit.centred_theta[len(fit.classes) == 2 :]}
    return {**fit.result(args["X_new"], args["offset_new"]), "model": model}


def _with_a_column_of_ones(args: dict[str, Any]) -> dict[str, Any]:
    rows = {name: [[1.0, *row] for row in args[name]] for name in ("X", "X_new")}
    factors = args["penalty_factor"] and [1.0, *args["penalty_factor"]]
    return {**args, **rows, "fit_intercept": False, "penalty_factor": factors}


def _without_the_ones(model: dict[str, Any]) -> dict[str, Any]:
    return {"centres": model["centres"][1:], "theta": [row[1:] for row in model["theta"]]}
