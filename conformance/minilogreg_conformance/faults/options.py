"""Mistakes in the options of a fit, in their combinations, and in the use of a model."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..oracle.fitting import Fit
from ..oracle.functions import softmax
from .fitting import reporting, transformed, weights_of
from .registry import Mistake, changing, fault, faulty_function, when

_SPOILT = "fit inference gradient softmax log_softmax logsumexp solve log_loss roc_curve"


def _fit(name: str, clause: str, description: str, mistake: Mistake) -> None:
    fault(name, clause, "fit", description, mistake)


def _many(call: dict[str, Any]) -> bool:
    return len(set(call["y"])) > 2 and not call["trials"]


def _balanced_by_count(call: dict[str, Any]) -> Any:
    counts = np.unique(call["y"], return_counts=True)[1]
    return (counts.mean() / counts).tolist()


_fit(
    "log-of-the-probability",
    "FIT-17",
    "Takes the logarithm of a probability that has underflowed.",
    reporting(log_proba=lambda fit, _: np.log(fit["proba"])),
)
_fit(
    "scores-without-intercept",
    "FIT-17",
    "Leaves the intercept out of the scores.",
    reporting(scores=lambda fit, _: fit["scores"] - fit["intercept"]),
)
_fit(
    "class-weights-ignored",
    "FIT-18",
    "Accepts class weights, and never applies them.",
    changing(class_weight=lambda call: None),
)
_fit(
    "balanced-by-row-count",
    "FIT-18",
    "Balances the classes' numbers of rows, and not their weights.",
    when(
        lambda call: call["class_weight"] == "balanced", changing(class_weight=_balanced_by_count)
    ),
)
_fit(
    "sparse-cells-as-ones",
    "FIT-19",
    "Keeps which cells are stored, and not their values.",
    when(
        lambda call: call["sparse"],
        lambda right, **call: transformed(right, call, lambda X: 1.0 * (X != 0)),
    ),
)
_fit(
    "sparse-intercept-decay",
    "FIT-19",
    "Moves the intercept so slowly on sparse rows that it stops near 0.",
    when(lambda call: call["sparse"], changing(fit_intercept=lambda call: False)),
)
_fit(
    "offset-not-scored",
    "FIT-20",
    "Fits with the offset, and scores without it.",
    changing(offset_new=lambda call: None),
)
_fit(
    "offset-subtracted",
    "FIT-20",
    "Gives the offset the sign that it has in the working response.",
    changing(offset=lambda call: call["offset"] and [-x for x in call["offset"]]),
)
_fit(
    "shares-without-trials",
    "FIT-21",
    "Fits the shares of successes, each with the weight of one row.",
    when(
        lambda call: call["trials"],
        changing(sample_weight=lambda call: (weights_of(call) / call["trials"]).tolist()),
    ),
)
_fit(
    "factors-rescaled",
    "FIT-22",
    "Scales the penalty factors to a mean of 1.",
    when(
        lambda call: any(call["penalty_factor"] or ()),
        changing(
            penalty_factor=lambda c: list(
                np.divide(c["penalty_factor"], np.mean(c["penalty_factor"]))
            )
        ),
    ),
)
_fit(
    "zero-factor-means-missing",
    "FIT-22",
    "Takes a factor of 0 for the default of 1.",
    when(
        lambda call: call["penalty_factor"],
        changing(penalty_factor=lambda call: [f or 1.0 for f in call["penalty_factor"]]),
    ),
)
_fit(
    "firth-at-double-strength",
    "FIT-23",
    "Adds log det I, without the ½.",
    when(
        lambda call: call["firth"],
        changing(sample_weight=lambda call: (weights_of(call) / 2).tolist()),
    ),
)
_fit(
    "weights-dropped-without-intercept",
    "FIT-24",
    "Has a path of its own for no intercept, which forgets the weights.",
    when(lambda call: not call["fit_intercept"], changing(sample_weight=lambda call: None)),
)
_fit(
    "weights-dropped-under-softmax",
    "FIT-24",
    "Passes the weights to the binary solver alone.",
    when(_many, changing(sample_weight=lambda call: None)),
)
_fit(
    "l2-dropped-beside-l1",
    "FIT-24",
    "Chooses the lasso solver whenever l1 is set, and so loses l2.",
    when(lambda call: call["l1"], changing(l2=lambda call: 0.0)),
)
_fit(
    "class-weights-replace-weights",
    "FIT-24",
    "Assigns the class weights to the rows, where it should multiply.",
    when(lambda call: call["class_weight"], changing(sample_weight=lambda call: None)),
)
_fit(
    "first-column-unpenalised",
    "FIT-24",
    "Spares the first parameter from the penalty, even where it is no intercept.",
    when(
        lambda call: not call["fit_intercept"] and not call["penalty_factor"],
        changing(penalty_factor=lambda call: [0.0] + [1.0] * (len(call["X"][0]) - 1)),
    ),
)
_fit(
    "default-penalty",
    "FIT-1",
    "Applies a ridge of C = 1 when none is asked for.",
    when(
        lambda call: not (call["l2"] or call["l1"] or call["firth"]),
        changing(l2=lambda call: 1 / weights_of(call).sum()),
    ),
)


@faulty_function("FIT-23", "fit")
def nearest_firth_maximum(right: Mistake, **call: Any) -> Any:
    """Climbs Firth's objective from zero, and stops at the first maximum."""
    result = right(**call)
    if call["firth"]:
        fit = Fit(**call)
        every = np.eye(fit.design.shape[1])
        phi = fit.likelihood(firth=True).maximum(0 * every[0], every)
        scores = fit.uncentred(fit.basis @ phi)
        z = np.dot(call["X_new"], scores[1:]) + scores[0] + (call["offset_new"] or 0.0)
        result["proba"] = softmax(np.column_stack([0 * z, z]))
    return result


@faulty_function("USE-1", f"{_SPOILT} roc_auc_score average_precision_score")
def works_in_place(right: Mistake, **call: Any) -> Any:
    """Uses the caller's lists as its workspace."""
    result = right(**call)
    for value in call.values():
        if isinstance(value, list):
            value.reverse()
    return result


@faulty_function("USE-1", "fit")
def weights_normalised_in_place(right: Mistake, **call: Any) -> Any:
    """Divides the caller's own weights by their sum."""
    result = right(**call)
    if call["sample_weight"]:
        call["sample_weight"][:] = weights_of(call) / weights_of(call).sum()
    return result


@faulty_function("USE-2", "fit")
def second_fit_keeps_the_scorer(right: Mistake, **call: Any) -> Any:
    """Scores by a cache that the first fit filled."""
    result = right(**call)
    if call["earlier"]:
        result["proba"] = right(**{**call, "sample_weight": None, **call["earlier"]})["proba"]
    return result


@faulty_function("USE-2", "fit")
def second_fit_keeps_the_weights(right: Mistake, **call: Any) -> Any:
    """Stores the weights on the model, and keeps them when a later fit gives none."""
    kept = call["sample_weight"] or (call["earlier"] or {}).get("sample_weight")
    return right(**{**call, "sample_weight": kept})
