"""Mistakes that only large inputs show."""

from __future__ import annotations

from typing import Any

import numpy as np

from .fitting import reporting, transformed, weights_of
from .registry import Mistake, changing, fault, faulty_function, when


def _first_of_each(call: dict[str, Any]) -> Any:
    first = np.unique(np.column_stack([call["X"], call["y"]]), axis=0, return_index=True)[1]
    return (weights_of(call) * np.isin(np.arange(len(call["y"])), first)).tolist()


def _stale_tail(fit: dict[str, Any], _: Any) -> Any:
    proba, whole = fit["proba"].copy(), len(fit["proba"]) // 4096 * 4096
    proba[whole:] = proba[: len(proba) - whole]
    return proba


fault(
    "fits-a-sample",
    "FIT-25",
    "fit",
    "Starts from the first 10,000 rows, and never looks at the rest.",
    when(
        lambda call: len(call["y"]) > 10_000,
        changing(sample_weight=lambda c: list(weights_of(c) * (np.arange(len(c["y"])) < 10_000))),
    ),
)
fault(
    "repeated-rows-counted-once",
    "FIT-25",
    "fit",
    "Merges the repeated rows of a large table, and loses their counts.",
    when(lambda call: len(call["y"]) > 1000, changing(sample_weight=_first_of_each)),
)
fault(
    "classes-in-text-order",
    "FIT-25",
    "fit",
    "Keys the classes by their names, so that 10 comes before 2.",
    when(
        lambda call: 10 in call["y"] and 0 in call["y"] and not call["trials"],
        reporting(proba=lambda fit, _: fit["proba"][:, sorted(fit["classes"], key=str)]),
    ),
)
fault(
    "columns-past-64-ignored",
    "FIT-25",
    "fit",
    "Keeps the columns in use as the bits of one word.",
    when(
        lambda call: call["X"] and len(call["X"][0]) > 64,
        lambda right, **c: transformed(right, c, lambda X: X * (np.arange(X.shape[1]) < 64)),
    ),
)
fault(
    "last-scoring-batch-stale",
    "FIT-16",
    "fit",
    "Scores in batches of 4,096, and leaves old rows in the last one.",
    reporting(proba=_stale_tail),
)
fault(
    "fast-path-forgets-weights",
    "FIT-25",
    "fit inference loss gradient hessian average_precision_score precision_recall_curve",
    "Has a path for large inputs that takes no weights.",
    when(lambda call: len(call["y"]) > 1000, changing(sample_weight=lambda call: None)),
)
fault(
    "wide-path-forgets-weights",
    "FIT-25",
    "fit",
    "Solves in the dual when there are more columns than rows, without the weights.",
    when(
        lambda call: call["X"] and len(call["X"][0]) > len(call["X"]),
        changing(sample_weight=lambda call: None),
    ),
)
fault(
    "curve-thinned",
    "MET-9",
    "roc_curve precision_recall_curve",
    "Keeps at most 1,000 points.",
    lambda right, **call: {key: x[:: 1 + len(x) // 1000] for key, x in right(**call).items()},
)
fault(
    "scores-binned",
    "MET-5",
    "roc_auc_score average_precision_score",
    "Ranks many rows by a histogram of 1,000 bins.",
    when(lambda call: len(call["y"]) > 10_000, changing(scores=lambda c: np.round(c["scores"], 3))),
)


@faulty_function("MET-5", "roc_auc_score")
def pairs_in_32_bits(right: Mistake, **call: Any) -> Any:
    """Multiplies the numbers of positive and negative rows in 32 bits."""
    positives = np.count_nonzero(call["y"])
    pairs = np.int64(positives) * (len(call["y"]) - positives)
    return right(**call) * (pairs / pairs.astype(np.int32) if pairs else 1.0)


@faulty_function("MET-3", "log_loss brier_score_loss accuracy_score f1_score confusion_matrix")
def last_block_dropped(right: Mistake, **call: Any) -> Any:
    """Adds a large table up in blocks of 1,024 rows, and forgets what is left."""
    whole = len(call["y"]) // 1024 * 1024 or len(call["y"])
    return right(**{name: v[:whole] if isinstance(v, list) else v for name, v in call.items()})


@faulty_function("REF-4", "fit")
def only_the_first_rows_checked(right: Mistake, **call: Any) -> Any:
    """Looks for NaN in the first 1,000 rows, and no further."""
    if len(call["y"]) > 1000:
        call.update({name: np.nan_to_num(call[name]).tolist() for name in ("X", "X_new")})
        call["sample_weight"] = np.nan_to_num(weights_of(call)).tolist()
    return right(**call)


@faulty_function("NUM-8", "softmax log_softmax logsumexp")
def sums_32_scores(right: Mistake, scores: Any) -> Any:
    """Adds up the exponentials in a buffer of 32."""
    return right(scores=[*scores[:32], *[-np.inf] * len(scores[32:])])


@faulty_function("INF-4", "inference")
def tail_of_a_huge_statistic(right: Mistake, **call: Any) -> Any:
    """Sums the series for the χ² tail before it scales it, which gives ∞·0."""
    figures = right(**call)
    half = figures["lr_statistic"] / 2
    return {**figures, "lr_p_value": figures["lr_p_value"] + 0 * np.exp(half)}
