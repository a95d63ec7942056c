"""Independent answers, by Newton's method in numpy. Nothing here comes from minilogreg.

θ has a row for the intercept and for each column of X. It has a column for each class, or only
one when there are two classes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .datasets import Data

# Newton's method converges quadratically, so after a step this small only rounding is left.
SETTLED = 1e-10


def _log_softmax(scores: Any) -> Any:
    if scores.shape[1] == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)


def probabilities(theta: Any, X: Any) -> Any:
    return np.exp(_log_softmax(theta[0] + X @ theta[1:]))


def _scaled(X: Any) -> tuple[Any, Any]:
    """Return [1, standardised X], and the matrix that takes its θ back to the units of X."""
    mean, spread = X.mean(axis=0), X.std(axis=0)
    spread[spread == 0] = 1.0
    back = np.diag(np.r_[1.0, 1 / spread])
    back[0, 1:] = -mean / spread
    return np.column_stack([np.ones(len(X)), (X - mean) / spread]), back


def _descend(Z: Any, theta: Any, step_at: Callable[[Any], Any], loss: Callable[[Any], Any]) -> Any:
    for _ in range(200):
        step = step_at(theta)
        move = np.abs(Z @ step).max()
        if move < SETTLED:
            return theta + step
        while move > 0.1 and loss(theta + step) > loss(theta):
            step, move = step / 2, move / 2
        theta = theta + step
    raise RuntimeError("the reference found no optimum; try another seed")


def _mean_loss(scores: Any, y: Any) -> float:
    return float(-_log_softmax(scores)[np.arange(len(y)), y].mean())


def _lasso_step(H: Any, g: Any, theta: Any, l1: Any) -> Any:
    """Minimise g·δ + δ·Hδ/2 + Σ l1·|θ + δ| by accelerated proximal gradient with restarts."""
    rate = 1 / np.linalg.eigvalsh(H)[-1]
    x, ahead, run = theta, theta, 0
    for _ in range(20_000):
        target = ahead - rate * (g + H @ (ahead - theta))
        new = np.sign(target) * np.maximum(np.abs(target) - rate * l1, 0.0)
        if np.abs(new - ahead).max() < 1e-15:
            break
        run = 0 if (ahead - new) @ (new - x) > 0 else run + 1
        x, ahead = new, new + run / (run + 3) * (new - x)
    return new - theta


def optimum(data: Data, l2: float = 0.0, l1: float = 0.0, offset: Any = 0.0) -> Any:
    """Return the θ that minimises the mean loss + (l2/2)·‖w‖² + l1·‖w‖₁."""
    if not isinstance(data.X, np.ndarray):
        return _sparse_optimum(data, l2)
    Z, back = _scaled(data.X)
    (n, width), classes = Z.shape, data.y.max() + 1
    K = 1 if classes == 2 else classes
    truth = np.eye(classes)[data.y][:, -K:]
    unit = np.r_[0.0, np.diag(back)[1:]][:, None]

    def loss(theta: Any) -> Any:
        w = unit * theta
        return _mean_loss(Z @ theta + offset, data.y) + (l2 / 2 * w**2 + l1 * np.abs(w)).sum()

    def step_at(theta: Any) -> Any:
        p = np.exp(_log_softmax(Z @ theta + offset))[:, -K:]
        g = (Z.T @ (p - truth) / n + l2 * unit**2 * theta).T.ravel()
        blocks = [[Z.T * (p[:, a] * ((a == b) - p[:, b])) @ Z for b in range(K)] for a in range(K)]
        H = np.block(blocks) / n + np.diag(np.tile(l2 * unit[:, 0] ** 2, K))
        if l1:
            step = _lasso_step(H, g, theta.T.ravel(), np.tile(l1 * unit[:, 0], K))
        else:  # least squares, because a shift common to all classes is free
            size = np.sqrt(np.diag(H).reshape(K, width).mean(axis=0))
            size = np.tile(np.where(size > 0, size, 1.0), K)
            step = -np.linalg.lstsq(H / np.outer(size, size), g / size, rcond=1e-13)[0] / size
        return step.reshape(K, width).T

    return back @ _descend(Z, np.zeros((width, K)), step_at, loss)


def _sparse_optimum(data: Data, l2: float) -> Any:
    from scipy.sparse import hstack
    from scipy.sparse.linalg import LinearOperator, cg

    n, width = data.X.shape[0], data.X.shape[1] + 1
    Z = hstack([np.ones((n, 1)), data.X]).tocsr()
    ridge = np.r_[0.0, np.full(width - 1, l2)]

    def loss(theta: Any) -> Any:
        return _mean_loss(Z @ theta, data.y) + ridge @ theta[:, 0] ** 2 / 2

    def step_at(theta: Any) -> Any:
        p = np.exp(_log_softmax(Z @ theta))[:, 1]
        g = Z.T @ (p - data.y) / n + ridge * theta[:, 0]
        H = LinearOperator((width, width), lambda v: Z.T @ (p * (1 - p) * (Z @ v)) / n + ridge * v)
        return -cg(H, g)[0][:, None]

    return _descend(Z, np.zeros((width, 1)), step_at, loss)


def _covariance(Z: Any, p: Any) -> Any:
    return np.linalg.inv(Z.T * (p * (1 - p)) @ Z)


def standard_errors(data: Data, theta: Any) -> Any:
    Z, back = _scaled(data.X)
    return np.sqrt(np.diag(back @ _covariance(Z, probabilities(theta, data.X)[:, 1]) @ back.T))


def firth_optimum(data: Data) -> Any:
    """Solve Firth's equations, Zᵀ(y − p + h·(½ − p)) = 0, where h are the leverages."""
    Z, back = _scaled(data.X)

    def loss(theta: Any) -> Any:
        covariance = _covariance(Z, np.exp(_log_softmax(Z @ theta))[:, 1])
        return len(Z) * _mean_loss(Z @ theta, data.y) + np.linalg.slogdet(covariance)[1] / 2

    def step_at(theta: Any) -> Any:
        p = np.exp(_log_softmax(Z @ theta))[:, 1]
        covariance = _covariance(Z, p)
        leverage = p * (1 - p) * (Z @ covariance * Z).sum(axis=1)
        H = Z.T * ((1 + leverage) * p * (1 - p)) @ Z
        return np.linalg.solve(H, Z.T @ (data.y - p + leverage * (0.5 - p)))[:, None]

    return back @ _descend(Z, np.zeros((Z.shape[1], 1)), step_at, loss)


def deviance_rise(data: Data, theta: Any, column: int, value: float) -> float:
    """Return how far the deviance rises from its least, at θ, when one coefficient is held."""
    rest = Data(np.delete(data.X, column, axis=1), data.y)
    offset = value * (data.X[:, [column]] - data.X[:, column].mean())
    held = optimum(rest, offset=offset)
    loss = _mean_loss(held[0] + rest.X @ held[1:] + offset, data.y)
    return float(2 * len(data.y) * (loss - _mean_loss(theta[0] + data.X @ theta[1:], data.y)))


def penalty_that_keeps(data: Data, wanted: int) -> float:
    """Find by bisection an L1 penalty that leaves about this many coefficients non-zero."""
    high = np.abs((data.y - data.y.mean()) @ data.X).max() / len(data.y)
    low = high * 1e-6
    for _ in range(14):
        l1 = float(np.sqrt(low * high))
        kept = np.count_nonzero(optimum(data, l1=l1)[1:])
        if kept == wanted:
            break
        low, high = (l1, high) if kept > wanted else (low, l1)
    return l1


def newton_move(data: Data, theta: Any, l2: float) -> float:
    """Return the most that Newton's step from θ changes a probability, for sparse X and softmax."""
    from scipy.sparse import hstack
    from scipy.sparse.linalg import LinearOperator, cg

    n, p = len(data.y), probabilities(theta, data.X)
    Z, penalty = hstack([np.ones((n, 1)), data.X]).tocsr(), np.r_[0.0, [l2] * (len(theta) - 1)]

    def times(v: Any) -> Any:
        v = v.reshape(theta.shape)
        moves = Z @ v
        image = Z.T @ (p * (moves - (p * moves).sum(axis=1, keepdims=True))) / n
        image[0] += v[0].mean()  # the intercepts' common shift is otherwise free
        return (image + penalty[:, None] * v).ravel()

    gradient = Z.T @ (p - np.eye(p.shape[1])[data.y]) / n + penalty[:, None] * theta
    step, failed = cg(LinearOperator((theta.size,) * 2, times), gradient.ravel(), rtol=1e-6)
    if failed:
        raise RuntimeError("the reference's Newton step was not found")
    return float(np.abs(probabilities(theta - step.reshape(theta.shape), data.X) - p).max())
