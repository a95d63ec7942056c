"""Mistakes in the linear algebra and the objective."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..oracle.functions import softmax, surface_at
from .registry import Mistake, changing, fault, faulty_function, formula_fault

_OBJECTIVE = "loss gradient hessian"
formula_fault(
    "unrolled-loop-drops-the-rest",
    "LIN-1",
    "dot",
    "Works in fours, and forgets what is left.",
    lambda a, b: np.dot(a[: len(a) // 4 * 4], b[: len(a) // 4 * 4]),
)
formula_fault(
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
formula_fault(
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
