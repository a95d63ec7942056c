"""Mistakes in the special functions, the linear algebra and the objective."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..oracle.functions import log1pexp, logsumexp, sigmoid, softmax, surface_at
from ..protocol import CAPABILITY_OF, mapped, plain
from .registry import Mistake, changing, fault, faulty_function

_OF_Z = "sigmoid sigmoid_derivative log_sigmoid log1pexp"
_OBJECTIVE = "loss gradient hessian"


@faulty_function("NUM-1", " ".join(["fit", *CAPABILITY_OF]))
def single_precision(right: Mistake, **args: Any) -> Any:
    """Returns 32-bit floats, as many tensor libraries do by default."""
    return mapped(
        plain(right(**args)), lambda x: float(np.float32(x)) if isinstance(x, float) else x
    )


def _formula(name: str, clause: str, op: str, description: str, formula: Mistake) -> None:
    fault(name, clause, op, description, lambda _, **args: formula(**args))


_formula(
    "textbook-sigmoid",
    "NUM-1",
    "sigmoid",
    "Lets exp(−z) overflow.",
    lambda z: 1 / (1 + math.exp(-z)),
)
_formula(
    "sigmoid-by-tanh",
    "NUM-1",
    "sigmoid",
    "Uses (1 + tanh(z/2))/2, which has no lower tail.",
    lambda z: (1 + math.tanh(z / 2)) / 2,
)
_formula(
    "clipped-sigmoid",
    "NUM-1",
    "sigmoid",
    "Clips the score to ±500.",
    lambda z: sigmoid(float(np.clip(z, -500, 500))),
)
_formula(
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
_formula(
    "textbook-log1pexp",
    "NUM-2",
    "log1pexp",
    "Takes log(1 + exp(z)) as written.",
    lambda z: np.log(1 + np.exp(z)),
)
_formula(
    "softplus-switch-at-20",
    "NUM-2",
    "log1pexp",
    "Returns z itself above 20.",
    lambda z: z if z > 20 else log1pexp(z),
)
_formula(
    "log-of-sigmoid",
    "NUM-3",
    "log_sigmoid",
    "Takes the logarithm of a rounded sigmoid.",
    lambda z: np.log(sigmoid(z)),
)
_formula(
    "p-times-one-minus-p",
    "NUM-4",
    "sigmoid_derivative",
    "Subtracts the sigmoid from 1.",
    lambda z: sigmoid(z) * (1 - sigmoid(z)),
)
_formula(
    "quotient-rule-derivative",
    "NUM-4",
    "sigmoid_derivative",
    "Squares 1 + exp(−z).",
    lambda z: np.exp(-z) / (1 + np.exp(-z)) ** 2,
)
_formula(
    "derivative-of-the-output",
    "NUM-4",
    "sigmoid_derivative",
    "Takes z for σ(z).",
    lambda z: z * (1 - z),
)
_formula(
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
_formula(
    "epsilon-in-odds", "NUM-6", "odds", "Adds 1e-15 to the divisor.", lambda p: p / (1 - p + 1e-15)
)
_formula(
    "unshifted-logsumexp",
    "NUM-7",
    "logsumexp",
    "Does not take out the largest score.",
    lambda scores: np.log(np.exp(scores).sum()),
)
_formula(
    "logsumexp-without-log1p",
    "NUM-7",
    "logsumexp",
    "Shifts, but takes log of 1 + a little.",
    lambda scores: max(scores) + np.log(np.exp(np.subtract(scores, max(scores))).sum()),
)
_formula(
    "unshifted-softmax",
    "NUM-8",
    "softmax",
    "Does not take out the largest score.",
    lambda scores: np.exp(scores) / np.exp(scores).sum(),
)
_formula(
    "softmax-by-logsumexp",
    "NUM-8",
    "softmax",
    "Takes exp(z − logsumexp z) of large scores.",
    lambda scores: np.exp(np.subtract(scores, logsumexp(scores))),
)
_formula(
    "log-of-softmax",
    "NUM-9",
    "log_softmax",
    "Takes the logarithm of a rounded softmax.",
    lambda scores: np.log(softmax(scores)),
)
_formula(
    "scores-minus-logsumexp",
    "NUM-9",
    "log_softmax",
    "Subtracts two nearly equal numbers.",
    lambda scores: np.subtract(scores, logsumexp(scores)),
)
_formula(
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
_formula(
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
_formula(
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

_formula(
    "unrolled-loop-drops-the-rest",
    "LIN-1",
    "dot",
    "Works in fours, and forgets what is left.",
    lambda a, b: np.dot(a[: len(a) // 4 * 4], b[: len(a) // 4 * 4]),
)
_formula(
    "norm-of-squares",
    "LIN-2",
    "norm",
    "Lets the squares overflow and underflow.",
    lambda a: np.sqrt(np.dot(a, a)),
)
fault(
    "ridge-in-solve",
    "LIN-3",
    "solve",
    "Adds 1e-10 to the diagonal.",
    changing(A=lambda call: call["A"] + 1e-10 * np.eye(len(call["b"]))),
)
_formula(
    "least-squares-for-solve",
    "LIN-4",
    "solve",
    "Answers a singular system by least squares.",
    lambda A, b: np.linalg.lstsq(np.asarray(A, float), b, rcond=None)[0],
)

fault(
    "objective-ignores-weights",
    "OBJ-1",
    _OBJECTIVE,
    "Ignores the weights.",
    changing(sample_weight=lambda call: None),
)
fault(
    "penalty-without-half",
    "OBJ-1",
    "loss",
    "Adds l2·‖w‖² where the gradient has l2·w.",
    changing(l2=lambda call: 2 * call["l2"]),
)
fault(
    "gradient-without-penalty",
    "OBJ-2",
    "gradient",
    "Leaves the penalty out of the gradient.",
    changing(l2=lambda call: 0.0),
)
fault(
    "hessian-without-penalty",
    "OBJ-3",
    "hessian",
    "Leaves the penalty out of the Hessian.",
    changing(l2=lambda call: 0.0),
)
fault(
    "ridge-in-hessian",
    "OBJ-3",
    "hessian",
    "Adds 1e-10 to the diagonal.",
    lambda right, **call: right(**call) + 1e-10 * np.eye(len(call["theta"])),
)
fault(
    "summed-hessian",
    "OBJ-5",
    "hessian",
    "Sums the curvature over rows, where the loss averages.",
    lambda right, **call: right(**call) * len(call["y"]),
)


@faulty_function("LIN-3", "solve")
def no_pivoting(_: Mistake, A: Any, b: Any) -> Any:
    """Eliminates in the order given, however small the pivot."""
    rows = np.column_stack([A, b]).astype(float)
    for i in range(len(b)):
        rows[i + 1 :] -= np.outer(rows[i + 1 :, i] / rows[i, i], rows[i])
    x = np.zeros(len(b))
    for i in reversed(range(len(b))):
        x[i] = (rows[i, -1] - rows[i, :-1] @ x) / rows[i, i]
    return x


@faulty_function("OBJ-2", "gradient")
def residual_by_subtraction(_: Mistake, **call: Any) -> Any:
    """Takes p − 1 for a row's own class, which is 0 once p rounds to 1."""
    at = surface_at(**call)
    residuals = (softmax(at.scores) - at.own) @ at.coding
    return ((residuals.T * at.shares) @ at.design + at.ridge * at.phi).ravel()


@faulty_function("OBJ-3", "hessian")
def block_diagonal_hessian(right: Mistake, **call: Any) -> Any:
    """Leaves out the terms that join one class to another."""
    rows, width = surface_at(**call).phi.shape
    return right(**call) * np.kron(np.eye(rows), np.ones((width, width)))


@faulty_function("OBJ-4", "loss")
def clipped_loss(_: Mistake, **call: Any) -> Any:
    """Clips probabilities to 1e-15, so that a wrong row's loss stops growing."""
    at = surface_at(**call)
    return at.value - at.shares @ np.maximum(0.0, at.losses + math.log(1e-15))
