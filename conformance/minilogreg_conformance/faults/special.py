"""Mistakes in the special functions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..oracle.functions import log1pexp, logsumexp, sigmoid, softmax
from ..protocol import CAPABILITY_OF, mapped, plain
from .registry import Mistake, changing, fault, faulty_function, formula_fault

_OF_Z = "sigmoid sigmoid_derivative log_sigmoid log1pexp"


@faulty_function("NUM-1", " ".join(["fit", *CAPABILITY_OF]))
def single_precision(right: Mistake, **args: Any) -> Any:
    """Returns 32-bit floats, as many tensor libraries do by default."""
    return mapped(
        plain(right(**args)), lambda x: float(np.float32(x)) if isinstance(x, float) else x
    )


formula_fault(
    "textbook-sigmoid",
    "NUM-1",
    "sigmoid",
    "Lets exp(−z) overflow.",
    lambda z: 1 / (1 + math.exp(-z)),
)
formula_fault(
    "sigmoid-by-tanh",
    "NUM-1",
    "sigmoid",
    "Uses (1 + tanh(z/2))/2, which has no lower tail.",
    lambda z: (1 + math.tanh(z / 2)) / 2,
)
formula_fault(
    "clipped-sigmoid",
    "NUM-1",
    "sigmoid",
    "Clips the score to ±500.",
    lambda z: sigmoid(float(np.clip(z, -500, 500))),
)
formula_fault(
    "sigmoid-from-odds",
    "NUM-1",
    "sigmoid",
    "Divides exp(z) by 1 + exp(z), or ∞ by ∞.",
    lambda z: np.exp(z) / (1 + np.exp(z)),
)
fault(
    "scores-clipped-at-30",
    "NUM-2",
    f"{_OF_Z} binary_cross_entropy",
    "Clips the score to ±30.",
    changing(z=lambda call: float(np.clip(call["z"], -30, 30))),
)
formula_fault(
    "textbook-log1pexp",
    "NUM-2",
    "log1pexp",
    "Takes log(1 + exp(z)) as written.",
    lambda z: np.log(1 + np.exp(z)),
)
formula_fault(
    "softplus-switch-at-20",
    "NUM-2",
    "log1pexp",
    "Returns z itself above 20.",
    lambda z: z if z > 20 else log1pexp(z),
)
formula_fault(
    "log-of-sigmoid",
    "NUM-3",
    "log_sigmoid",
    "Takes the logarithm of a rounded sigmoid.",
    lambda z: np.log(sigmoid(z)),
)
formula_fault(
    "p-times-one-minus-p",
    "NUM-4",
    "sigmoid_derivative",
    "Subtracts the sigmoid from 1.",
    lambda z: sigmoid(z) * (1 - sigmoid(z)),
)
formula_fault(
    "quotient-rule-derivative",
    "NUM-4",
    "sigmoid_derivative",
    "Squares 1 + exp(−z).",
    lambda z: np.exp(-z) / (1 + np.exp(-z)) ** 2,
)
formula_fault(
    "derivative-of-the-output",
    "NUM-4",
    "sigmoid_derivative",
    "Takes z for σ(z).",
    lambda z: z * (1 - z),
)
formula_fault(
    "textbook-logit",
    "NUM-5",
    "logit",
    "Takes log(p/(1 − p)) near ½ as well.",
    lambda p: np.log(np.divide(p, 1 - p)),
)
fault(
    "clipped-logit",
    "NUM-5",
    "logit odds",
    "Clips p to [1e-12, 1 − 1e-12].",
    changing(p=lambda call: np.clip(call["p"], 1e-12, 1 - 1e-12)),
)
formula_fault(
    "epsilon-in-odds", "NUM-6", "odds", "Adds 1e-15 to the divisor.", lambda p: p / (1 - p + 1e-15)
)
formula_fault(
    "unshifted-logsumexp",
    "NUM-7",
    "logsumexp",
    "Does not take out the largest score.",
    lambda scores: np.log(np.exp(scores).sum()),
)
formula_fault(
    "logsumexp-without-log1p",
    "NUM-7",
    "logsumexp",
    "Shifts, but takes log of 1 + a little.",
    lambda scores: max(scores) + np.log(np.exp(np.subtract(scores, max(scores))).sum()),
)
formula_fault(
    "unshifted-softmax",
    "NUM-8",
    "softmax",
    "Does not take out the largest score.",
    lambda scores: np.exp(scores) / np.exp(scores).sum(),
)
formula_fault(
    "softmax-by-logsumexp",
    "NUM-8",
    "softmax",
    "Takes exp(z − logsumexp z) of large scores.",
    lambda scores: np.exp(np.subtract(scores, logsumexp(scores))),
)
formula_fault(
    "log-of-softmax",
    "NUM-9",
    "log_softmax",
    "Takes the logarithm of a rounded softmax.",
    lambda scores: np.log(softmax(scores)),
)
formula_fault(
    "scores-minus-logsumexp",
    "NUM-9",
    "log_softmax",
    "Subtracts two nearly equal numbers.",
    lambda scores: np.subtract(scores, logsumexp(scores)),
)
formula_fault(
    "cancelling-cross-entropy",
    "NUM-10",
    "binary_cross_entropy",
    "Uses log1pexp(z) − yz.",
    lambda z, y: log1pexp(z) - y * z,
)
fault(
    "hard-targets-only",
    "NUM-10",
    "binary_cross_entropy",
    "Treats any non-zero target as 1.",
    changing(y=lambda call: float(call["y"] > 0)),
)
formula_fault(
    "epsilon-in-cross-entropy",
    "NUM-11",
    "categorical_cross_entropy",
    "Takes −log(p + 1e-12).",
    lambda scores, label: -np.log(softmax(scores)[label] + 1e-12),
)
fault(
    "nan-lost-in-clipping",
    "NUM-12",
    f"{_OF_Z} binary_cross_entropy",
    "Clips by max and min, which turn NaN into a bound.",
    changing(z=lambda call: max(-1e308, min(1e308, call["z"]))),
)
formula_fault(
    "zero-times-infinity",
    "NUM-12",
    "binary_cross_entropy",
    "Multiplies an infinite loss by 0.",
    lambda z, y: y * log1pexp(-z) + (1 - y) * log1pexp(z),
)
fault(
    "probability-forced-into-range",
    "NUM-12",
    "logit odds",
    "Moves any p inside (0, 1).",
    changing(p=lambda call: max(5e-324, min(1 - 2**-53, call["p"]))),
)
fault(
    "special-scores-replaced",
    "NUM-12",
    "logsumexp softmax log_softmax categorical_cross_entropy",
    "Replaces NaN and infinite scores by 0.",
    changing(scores=lambda call: np.nan_to_num(call["scores"], posinf=0.0, neginf=0.0)),
)
