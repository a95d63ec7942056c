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
    "curves": "roc_curve precision_recall_curve calibration_curve",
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
    "class_weight": (None, "class_weights"),
    "sparse": (False, "sparse"),
    "offset": (None, "offset"),
    "offset_new": (None, "offset"),
    "trials": (None, "trials"),
    "penalty_factor": (None, "penalty_factor"),
    "firth": (False, "firth"),
    "earlier": (None, "refit"),
    "robust": (False, "inference"),
    "level": (0.95, "inference"),
    "ci": ("wald", "profile"),
    "cluster": (None, "clusters"),
    "strata": (None, "clusters"),
    "average": (None, "averages"),
}
_AVERAGED = "precision_score recall_score f1_score roc_auc_score average_precision_score"
_OPTIONS_OF = {
    "fit": "sample_weight l2 l1 fit_intercept threshold max_iter class_weight sparse offset"
    " offset_new trials penalty_factor firth earlier",
    "objective": "sample_weight l2 fit_intercept",
    "inference": "sample_weight weight_kind robust level fit_intercept offset trials firth ci"
    " cluster strata",
    "metrics": "sample_weight",
    "curves": "sample_weight",
    **dict.fromkeys(_AVERAGED.split(), "sample_weight average"),
}
CAPABILITIES = frozenset(
    {"coefficients", "softmax", "labels", "aliasing", "refusals", "scores", "wide", "arguments"}
    | {"inference_aliased", "inference_no_intercept", "covariance", *OPERATIONS}
    | {capability for _, capability in OPTIONS.values()}
)
TERM_FIGURES = ("coef", "std_err", "p_value", "ci_low", "ci_high")
MODEL_FIGURES = (
    *("log_likelihood", "deviance", "null_deviance", "aic", "bic", "mcfadden_r2"),
    *("lr_statistic", "lr_p_value"),
)
# What an adapter may declare that it lacks, within its capabilities.
PARTS = frozenset(
    {"robust", "diagnosis", *TERM_FIGURES, *MODEL_FIGURES}
    | {f"{op}()" for op in ("fit", *CAPABILITY_OF)}
)
WIDE_ABOVE = 200  # columns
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


class NotAsked(Unsupported):
    """What the adapter has declared excuses it from this check."""


class Crashed(Exception):
    """The implementation failed in a way that it did not intend."""


class Lost(Crashed):
    """The adapter's process ended or broke the protocol."""


class TimedOut(BaseException):
    """No answer came in time. An adapter's `except Exception` does not swallow it."""


class UsageError(Exception):
    """The suite cannot start: an adapter, a file or an option is at fault."""


def options_of(op: str) -> dict[str, tuple[Any, str]]:
    """Return the entries of OPTIONS that an operation takes."""
    names = _OPTIONS_OF.get(op) or _OPTIONS_OF.get(CAPABILITY_OF.get(op, op), "")
    options = {name: OPTIONS[name] for name in names.split()}
    if op == "inference":
        options["fit_intercept"] = (True, "inference_no_intercept")
    return options


def with_defaults(op: str, args: dict[str, Any]) -> dict[str, Any]:
    """Return a call's arguments, with those that a vector may leave out."""
    defaults = {name: default for name, (default, _) in options_of(op).items()}
    if op == "fit" and "X_new" not in args:
        defaults.update(X_new=args["X"], offset_new=args.get("offset"))
    return {**defaults, **args}


def needs(op: str, args: dict[str, Any]) -> set[str]:
    """Return the capabilities and parts without which an adapter cannot be given this call.

    >>> sorted(needs("fit", {"X": [[0], [1], [2]], "y": [0, 1, 2], "l2": 0.1}))
    ['fit()', 'l2', 'softmax']
    """
    needed = {f"{op}()", CAPABILITY_OF[op]} if op != "fit" else {"fit()"}
    for name, (default, capability) in options_of(op).items():
        if args.get(name, default) != default:
            needed.add(capability)
    if args.get("robust") or args.get("weight_kind") == "sampling":
        needed.add("robust")
    if args.get("X") and len(args["X"][0]) > WIDE_ABOVE:
        needed.add("wide")
    if args.get("earlier"):
        needed |= needs(op, args["earlier"])
    if isinstance(args.get("y"), list) and not args.get("trials"):
        columns = range(len(args["proba"][0]) if "proba" in args else 0)
        labels = {*args["y"], *args.get("predicted", ()), *columns}
        if len(labels) > 2:
            needed.add("softmax")
        if not labels <= set(range(max(2, len(labels)))):
            needed.add("labels")
    return needed


def plain(value: Any) -> Any:
    """Return a copy made of lists, dicts and Python scalars, whatever arrays it held."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [item if type(item) in (float, int) else plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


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
