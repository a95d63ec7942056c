"""Small problems for the core's tests, each with its objective written again in numpy."""

import numpy as np
from scipy.special import logsumexp, softmax

from minilogreg.core.families import Binary, Softmax
from minilogreg.core.matrix import Design
from minilogreg.core.objective import PenalisedLoss


class Problem:
    """Correlated columns after an intercept, with unequal weights and unequal penalties."""

    def __init__(self, classes=2, width=3, rows=20, l2=0.0, l1=0.0, seed=0):
        rng = np.random.default_rng(seed)
        self.X = rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1))
        self.X[:, 0] = 1
        self.y = rng.permutation(rows) % classes
        self.s = rng.dirichlet([5] * rows)
        self.classes, self.n_scores = classes, 1 if classes == 2 else classes
        shares = np.r_[0, rng.uniform(0.5, 1.5, size=width - 1)]
        self.objective = objective_of(self.X, self.y, self.s, l2 * shares, l1 * shares)
        self.l2, self.l1 = np.tile(l2 * shares, self.n_scores), np.tile(l1 * shares, self.n_scores)
        self.somewhere = rng.normal(size=width * self.n_scores) / 4
        self.origin = 0 * self.somewhere

    def at(self, theta):
        return self.objective.at(np.asarray(theta).tolist())

    def scores(self, theta):
        """Return a column for each class; of two, the first scores 0."""
        z = self.X @ np.reshape(theta, (self.n_scores, -1)).T
        return np.c_[0 * z, z] if self.classes == 2 else z

    def value(self, theta):
        z = self.scores(theta)
        losses = logsumexp(z, axis=1) - z[np.arange(len(z)), self.y]
        return self.s @ losses + self.l2 @ np.square(theta) / 2 + self.l1 @ np.abs(theta)

    def gradient(self, theta):
        residuals = softmax(self.scores(theta), axis=1) - np.eye(self.classes)[self.y]
        return ((self.s * residuals.T[-self.n_scores :]) @ self.X).ravel() + self.l2 * theta

    def hessian(self, theta):
        P = softmax(self.scores(theta), axis=1)[:, -self.n_scores :]
        rows = zip(self.s, P, self.X)
        loss = sum(s * np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x)) for s, p, x in rows)
        return loss + np.diag(self.l2)

    def newton_step(self, theta):
        return -np.linalg.lstsq(self.hessian(theta), self.gradient(theta), rcond=1e-12)[0]

    def move(self, step):
        """Return the largest change that a step makes to any log-odds against the first class."""
        z = self.scores(step)
        return abs(z - z[:, :1]).max()


def objective_of(X, y, weights, l2, l1):
    y = np.asarray(y).tolist()
    family = Binary(y) if max(y) < 2 else Softmax(y, max(y) + 1)
    lists = [np.asarray(numbers, float).tolist() for numbers in (weights, l2, l1)]
    return PenalisedLoss(Design(np.transpose(X).tolist(), len(y)), family, *lists)


def assert_close(got, expected, roundings=1000):
    """By default, allow a sum of some tens of terms, each with some tens of roundings."""
    error = roundings * np.finfo(float).eps * np.abs(expected).max()
    np.testing.assert_allclose(got, expected, rtol=0, atol=error)
