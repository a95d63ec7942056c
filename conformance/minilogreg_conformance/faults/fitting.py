"""Mistakes in fitting."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..oracle.functions import log_softmax, plain_coding, softmax, surface_at, with_ones
from .registry import Mistake, changing, fault, faulty_function

_BEYOND_FULL_STEPS = ("l1", "class_weight", "offset", "trials", "penalty_factor", "firth")


def weights_of(call: dict[str, Any]) -> Any:
    return np.array(call["sample_weight"] or [1.0] * len(call["y"]), float)


def _table(result: dict[str, Any]) -> Any:
    return np.column_stack([result["intercept"], result["coef"]])


def _with_table(result: dict[str, Any], table: Any, call: dict[str, Any]) -> dict[str, Any]:
    scores = with_ones(call["X_new"]) @ (plain_coding(len(result["classes"])) @ table).T
    scores[:, -1] += call["offset_new"] or 0.0
    proba, classes = softmax(scores), result["classes"]
    chosen = proba[:, 1] >= call["threshold"] if len(classes) == 2 else proba.argmax(axis=1)
    return {
        **result,
        "intercept": table[:, 0],
        "coef": table[:, 1:],
        "proba": proba,
        "predicted": [classes[int(k)] for k in chosen],
        "log_proba": log_softmax(scores),
        "scores": scores[:, 1] if len(classes) == 2 else scores,
    }


def transformed(right: Mistake, call: dict[str, Any], change: Mistake) -> Any:
    """Fit and score on changed rows, and report that fit as if it were of the rows given."""
    rows = {name: change(np.array(call[name], float)).tolist() for name in ("X", "X_new")}
    return right(**{**call, **rows})


def full_steps(call: dict[str, Any], steps: int, small_slope: float = 0.0) -> dict[str, Any]:
    """Take full Newton steps from zero, in the given units."""
    classes = sorted(set(call["y"]))
    y = [classes.index(label) for label in call["y"]]
    table = np.zeros((plain_coding(len(classes)).shape[1], len(call["X"][0]) + 1))
    for _ in range(steps):
        at = surface_at(call["X"], y, table, call["sample_weight"], call["l2"], True)
        if np.abs(at.gradient()).max() < small_slope:
            break
        table -= np.linalg.lstsq(at.hessian(), at.gradient(), rcond=None)[0].reshape(table.shape)
    return _with_table({"classes": classes, "aliased": []}, table, call)


def _stepping(steps: int, small_slope: Mistake = lambda call: 0.0) -> Mistake:
    """Return the mistake of trusting `full_steps`, on the problems that it is written for."""

    def mistake(right: Mistake, **call: Any) -> Any:
        if not call["fit_intercept"] or any(call[name] for name in _BEYOND_FULL_STEPS):
            return right(**call)
        return full_steps(call, steps, small_slope(call))

    return mistake


def reporting(**changes: Mistake) -> Mistake:
    """Return the mistake of fitting rightly, and then working out these keys anew."""

    def mistake(right: Mistake, **call: Any) -> Any:
        result = right(**call)
        return {**result, **{key: change(result, call) for key, change in changes.items()}}

    return mistake


fault(
    "hidden-ridge",
    "FIT-1",
    "fit",
    "Adds a ridge of 1e-6 that nobody asked for.",
    changing(l2=lambda call: call["l2"] + 1e-6),
)
fault(
    "loose-tolerance",
    "FIT-1",
    "fit",
    "Stops once the gradient is below 1e-4.",
    _stepping(50, lambda call: 1e-4),
)
fault(
    "coefficients-in-scaled-units",
    "FIT-2",
    "fit",
    "Standardises inside, and never maps back.",
    reporting(coef=lambda fit, call: fit["coef"] * np.std(call["X"], axis=0)),
)
fault(
    "models-the-first-class",
    "FIT-2",
    "fit",
    "Reports the coefficients of the wrong class.",
    reporting(coef=lambda fit, _: -fit["coef"], intercept=lambda fit, _: -fit["intercept"]),
)
fault(
    "penalty-over-n-minus-1",
    "FIT-3",
    "fit",
    "Scales the penalty by n − 1 rows for n.",
    changing(l2=lambda call: call["l2"] * (1 - 1 / len(call["y"]))),
)
fault(
    "halved-l1",
    "FIT-4",
    "fit",
    "Puts the ½ of the L2 term on the L1 term too.",
    changing(l1=lambda call: call["l1"] / 2),
)
fault(
    "nearly-zero-coefficients",
    "FIT-4",
    "fit",
    "Smooths |w|, so that no coefficient is exactly 0.",
    reporting(coef=lambda fit, call: np.where(fit["coef"], fit["coef"], 1e-13 * call["l1"])),
)
fault(
    "weights-over-row-count",
    "FIT-5",
    "fit",
    "Divides the weighted loss by n, not by Σs.",
    changing(l2=lambda call: call["l2"] / weights_of(call).mean()),
)
fault(
    "root-weights",
    "FIT-5",
    "fit",
    "Weights the loss by √s, as least squares weights its rows.",
    changing(sample_weight=lambda call: np.sqrt(weights_of(call)).tolist()),
)
fault(
    "zero-weight-means-missing",
    "FIT-5",
    "fit",
    "Takes a weight of 0 for the default of 1.",
    changing(sample_weight=lambda call: [s or 1.0 for s in weights_of(call).tolist()]),
)
fault(
    "tolerance-on-the-summed-loss",
    "FIT-5",
    "fit",
    "Stops on the gradient of the weighted sum, which small weights make small.",
    _stepping(50, lambda call: max(1e-13, 1e-10 / weights_of(call).sum())),
)
fault(
    "reference-class-rows",
    "FIT-7",
    "fit",
    "Reports coefficients against the first class.",
    reporting(
        intercept=lambda fit, _: fit["intercept"] - fit["intercept"][0] * (len(fit["coef"]) > 1),
        coef=lambda fit, _: fit["coef"] - fit["coef"][0] * (len(fit["coef"]) > 1),
    ),
)
fault(
    "labels-sorted-as-text",
    "FIT-8",
    "fit",
    "Puts the label 10 before the label 9.",
    reporting(classes=lambda fit, _: sorted(fit["classes"], key=str)),
)
fault(
    "labels-in-order-of-appearance",
    "FIT-8",
    "fit",
    "Orders the classes as the rows meet them.",
    reporting(classes=lambda _, call: list(dict.fromkeys(call["y"]))),
)
fault(
    "newton-in-raw-units",
    "FIT-9",
    "fit",
    "Neither centres nor scales, and truncates the solve.",
    _stepping(50),
)
fault(
    "scores-through-the-intercept",
    "FIT-9",
    "fit",
    "Scores an offset column by b + w·x.",
    reporting(proba=lambda fit, call: _with_table(fit, _table(fit), call)["proba"]),
)
fault(
    "last-batch-dropped",
    "FIT-10",
    "fit",
    "Leaves out the rows after the last full batch of 8.",
    changing(
        sample_weight=lambda call: [
            s * (i < len(call["y"]) // 8 * 8) for i, s in enumerate(weights_of(call).tolist())
        ]
    ),
)
fault(
    "intercept-always-fitted",
    "FIT-11",
    "fit",
    "Ignores the request for no intercept.",
    changing(fit_intercept=lambda call: True),
)
fault(
    "stops-on-a-small-gradient",
    "FIT-12",
    "fit",
    "Stops once the gradient is below 1e-8.",
    _stepping(100, lambda call: 1e-8),
)
fault(
    "no-line-search",
    "FIT-12",
    "fit",
    "Takes every Newton step in full.",
    _stepping(100),
)
fault(
    "shares-the-effect",
    "FIT-14",
    "fit",
    "Spreads an effect over dependent columns, in silence.",
    _stepping(50),
)
fault(
    "complement-by-subtraction",
    "FIT-16",
    "fit",
    "Finds the first probability as 1 minus the rest.",
    reporting(
        proba=lambda fit, _: np.column_stack(
            [1 - fit["proba"][:, 1:].sum(axis=1), fit["proba"][:, 1:]]
        )
    ),
)
fault(
    "clipped-probabilities",
    "FIT-16",
    "fit",
    "Keeps probabilities above 1e-15.",
    reporting(proba=lambda fit, _: np.maximum(fit["proba"], 1e-15)),
)
fault(
    "new-rows-centred-afresh",
    "FIT-16",
    "fit",
    "Centres new rows on their own mean.",
    changing(
        X_new=lambda call: (
            call["X_new"] - np.mean(call["X_new"], axis=0) + np.mean(call["X"], axis=0)
        ).tolist()
    ),
)


@faulty_function("FIT-3", "fit")
def penalised_intercept(right: Mistake, **call: Any) -> Any:
    """Fits the intercept as a column of ones, and penalises it with the rest."""
    if not (call["fit_intercept"] and (call["l2"] or call["l1"])):
        return right(**call)
    factors = call["penalty_factor"] and [1.0, *call["penalty_factor"]]
    changed = {**call, "fit_intercept": False, "penalty_factor": factors}
    result = transformed(right, changed, with_ones)
    return _with_table(result, result["coef"], call)


@faulty_function("FIT-3", "fit")
def penalty_in_scaled_units(right: Mistake, **call: Any) -> Any:
    """Standardises the columns inside, and leaves the penalty as it was."""
    spreads = np.std(call["X"], axis=0)
    spreads[spreads == 0] = 1.0
    result = transformed(right, call, lambda X: X / spreads)
    return {**result, "coef": result["coef"] / spreads}


@faulty_function("FIT-4", "fit")
def zeros_stay_frozen(right: Mistake, **call: Any) -> Any:
    """Never looks again at a column whose slope is below l1 at the start."""
    own = np.equal.outer(call["y"], sorted(set(call["y"])))
    slopes = (own - own.mean(axis=0)).T @ call["X"] / len(own)
    return transformed(right, call, lambda X: X * (np.abs(slopes).max(axis=0) >= call["l1"]))


@faulty_function("FIT-6", "fit")
def one_against_the_rest(right: Mistake, **call: Any) -> Any:
    """Fits one binary model for each class, and rescales their probabilities."""
    result = right(**call)
    apart = [right(**{**call, "y": [int(y == k) for y in call["y"]]}) for k in result["classes"]]
    chances = np.column_stack([fit["proba"][:, 1] for fit in apart])
    return {**result, "proba": chances / chances.sum(axis=1, keepdims=True)}


@faulty_function("FIT-13", "fit")
def singular_hessian_raises(right: Mistake, **call: Any) -> Any:
    """Lets the linear solver's exception escape when columns are dependent."""
    result = right(**call)
    if result["aliased"]:
        raise np.linalg.LinAlgError("Singular matrix")
    return result


@faulty_function("FIT-15", "fit")
def drops_correlated_columns(right: Mistake, **call: Any) -> Any:
    """Drops a column when the earlier ones explain all but 1% of its centred norm."""
    centred = call["X"] - np.mean(call["X"], axis=0)
    outside = np.abs(np.diag(np.linalg.qr(centred)[1])) / np.linalg.norm(centred, axis=0)
    return transformed(right, call, lambda X: X * (outside > 0.01))
