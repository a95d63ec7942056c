"""The conventions that an adapter may declare, and the vector that it is then asked."""

from __future__ import annotations

from collections.abc import Set
from typing import Any

from .levels import level_of
from .protocol import NotAsked, with_defaults

# Each completes the sentence "these are the answers of …".
CONVENTIONS = {
    "single_precision": "single precision",
    "always_penalised": "a penalty that cannot be turned off",
    "penalised_intercept": "a penalised intercept",
    "hc1": "the factor n/(n − m) in robust errors",
    "n_minus_1": "the factor n/(n − 1) in robust errors",
}
SMALL_L2 = 0.001


def bearing_on(op: str, args: dict[str, Any], conventions: Set[str]) -> list[str]:
    """Return those of the conventions that change a call's right answer, in order."""
    args, bearing = with_defaults(op, args), set()
    if op == "fit":
        unpenalised = args["l2"] == args["l1"] == 0
        if unpenalised:
            bearing.add("always_penalised")
        if args["fit_intercept"] and (not unpenalised or "always_penalised" in conventions):
            bearing.add("penalised_intercept")
    elif op == "inference" and (args["robust"] or args["weight_kind"] == "sampling"):
        bearing = set() if args["cluster"] or args["strata"] else {"hc1", "n_minus_1"}
    return sorted(bearing & conventions)


def changed_args(args: dict[str, Any], bearing: list[str]) -> dict[str, Any]:
    return {**args, "l2": SMALL_L2} if "always_penalised" in bearing else args


def under(vector: dict[str, Any], conventions: Set[str]) -> dict[str, Any]:
    """Return the vector for an adapter with these conventions, or raise NotAsked."""
    if "single_precision" in conventions and (vector.get("double") or level_of(vector["id"]) == 3):
        raise NotAsked("needs double precision")
    bearing = bearing_on(vector["op"], vector["args"], conventions) if "op" in vector else []
    if not bearing:
        return vector
    expect = vector["expect"]
    # No convention makes malformed input right, or lets an argument be changed.
    if expect not in ({"refused": ["input"]}, {"also": ["unchanged"]}):
        expect = vector.get("under", {}).get(" ".join(bearing))
    if expect is None:
        raise NotAsked(f"does not apply under {', '.join(bearing)}")
    return {**vector, "args": changed_args(vector["args"], bearing), "expect": expect}
