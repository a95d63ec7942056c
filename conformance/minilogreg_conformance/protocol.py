"""What the suite and an adapter say to each other. PROTOCOL.md describes it for their authors."""

from __future__ import annotations

import math
from typing import Any

PROTOCOL = 1

# The operations that a capability adds. Every adapter is asked to `fit`.
OPERATIONS = {
    "special": "sigmoid sigmoid_derivative log_sigmoid log1pexp logit odds logsumexp softmax"
    " log_softmax binary_cross_entropy categorical_cross_entropy",
    "linalg": "dot norm solve",
    "objective": "loss gradient hessian",
    "decisions": "cost_threshold",
    "inference": "inference",
    "metrics": "confusion_matrix accuracy_score precision_score recall_score f1_score log_loss"
    " brier_score_loss roc_auc_score average_precision_score",
}
CAPABILITY_OF = {op: name for name, ops in OPERATIONS.items() for op in ops.split()}

# An optional argument's default, and the capability that it belongs to.
OPTIONS: dict[str, tuple[Any, str]] = {
    "sample_weight": (None, "weights"),
    "weight_kind": (None, "weights"),
    "l2": (0.0, "l2"),
    "l1": (0.0, "l1"),
    "fit_intercept": (True, "no_intercept"),
    "threshold": (0.5, "decisions"),
    "max_iter": (None, "step_limit"),
    "robust": (False, "inference"),
    "level": (0.95, "inference"),
}
_OPTIONS_OF = {
    "fit": "sample_weight l2 l1 fit_intercept threshold max_iter",
    "objective": "sample_weight l2 fit_intercept",
    "inference": "sample_weight weight_kind robust level",
    "metrics": "sample_weight",
}
CAPABILITIES = frozenset(
    {"coefficients", "softmax", "labels", "aliasing", "refusals", *OPERATIONS}
    | {capability for _, capability in OPTIONS.values()}
)
_SPELLINGS = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf, "-0": -0.0}
_SPELLING_OF = {repr(number): word for word, number in _SPELLINGS.items()}


class Refused(Exception):
    """The implementation declined on purpose: "input", "separation", "convergence", "singular"."""

    def __init__(self, kind: str, message: str = "", **details: Any) -> None:
        super().__init__(f"{kind}: {message}" if message else kind)
        self.kind = kind
        self.details = details


class Unsupported(Exception):
    """The implementation has no such operation, or cannot express this call."""


class Crashed(Exception):
    """The implementation failed in a way that it did not intend."""


class Lost(Crashed):
    """The adapter's process ended or broke the protocol."""


class TimedOut(BaseException):
    """No answer came in time. An adapter's `except Exception` does not swallow it."""


class UsageError(Exception):
    """The suite cannot start: an adapter, a file or an option is at fault."""


def with_defaults(op: str, args: dict[str, Any]) -> dict[str, Any]:
    """Return a call's arguments, with those that a vector may leave out."""
    names = _OPTIONS_OF.get(CAPABILITY_OF.get(op, op), "").split()
    rows = {"X_new": args["X"]} if op == "fit" else {}
    return {**{name: OPTIONS[name][0] for name in names}, **rows, **args}


def needs(op: str, args: dict[str, Any]) -> set[str]:
    """Return the capabilities without which an adapter cannot be given this call."""
    needed = {CAPABILITY_OF[op]} if op != "fit" else set()
    needed |= {
        capability
        for name, (default, capability) in OPTIONS.items()
        if args.get(name, default) != default
    }
    if isinstance(args.get("y"), list):
        labels = set(args["y"])
        if len(labels) > 2:
            needed.add("softmax")
        if not labels <= set(range(max(2, len(labels)))):
            needed.add("labels")
    return needed


def plain(value: Any) -> Any:
    """Return a copy made of lists, dicts and Python scalars, whatever arrays it held."""
    return mapped(value, lambda x: x.tolist() if hasattr(x, "tolist") else x)


def encode(value: Any) -> Any:
    """Spell the numbers that JSON cannot carry.

    >>> encode([1.5, -0.0, math.inf])
    [1.5, '-0', 'Infinity']
    """
    return mapped(value, lambda x: _SPELLING_OF.get(repr(x), x) if isinstance(x, float) else x)


def decode(value: Any) -> Any:
    """Undo `encode`."""
    return mapped(value, lambda x: _SPELLINGS.get(x, x) if isinstance(x, str) else x)


def mapped(value: Any, change: Any) -> Any:
    """Return a copy of nested lists and dicts, with `change` applied to each leaf."""
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [mapped(item, change) for item in value]
    return change(value)
