"""Small objectives, each written again in numpy."""

import numpy as np
from scipy.special import logsumexp, softmax

from minilogreg.reference import EPSILON, Binary, Design, PenalisedLoss, Point, Softmax


def family_of(labels, K):
    labels = list(map(int, labels))
    return Binary(labels) if K == 2 else Softmax(labels, K)


def design_of(X):
    return Design(np.asarray(X, float).T.tolist(), len(X))


def objective_of(X, y, weights=None, l2=None):
    weights = [1 / len(X)] * len(X) if weights is None else list(map(float, weights))
    l2 = [0.0] * len(X[0]) if l2 is None else list(map(float, l2))
    return PenalisedLoss(design_of(X), family_of(y, max(2, max(y) + 1)), weights, l2)


class NumpyObjective:
    """Correlated columns after an intercept, with unequal weights and unequal penalties."""

    def __init__(self, K=2, width=3, rows=20, l2=0.0, seed=0):
        rng = np.random.default_rng(seed)
        self.X = rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1))
        self.X[:, 0] = 1
        self.y, self.s = rng.permutation(rows) % K, rng.dirichlet([5] * rows)
        self.K, self.n_scores = K, 1 if K == 2 else K
        penalties = np.r_[0, l2 * rng.uniform(0.5, 1.5, size=width - 1)]
        self.f = objective_of(self.X, self.y, self.s, penalties)
        self.l2 = np.tile(penalties, self.n_scores)
        self.somewhere = rng.normal(size=width * self.n_scores) / 4
        self.origin = 0 * self.somewhere

    def at(self, theta, f=None):
        return Point(f or self.f, np.asarray(theta).tolist())

    def scores(self, theta):
        """Return a column for each class; of two, the first scores 0."""
        z = self.X @ np.reshape(theta, (self.n_scores, -1)).T
        return np.c_[0 * z, z] if self.K == 2 else z

    def value(self, theta):
        z = self.scores(theta)
        losses = logsumexp(z, axis=1) - z[np.arange(len(z)), self.y]
        return self.s @ losses + self.l2 @ np.square(theta) / 2

    def slopes(self, theta):
        return (softmax(self.scores(theta), axis=1) - np.eye(self.K)[self.y]).T[-self.n_scores :]

    def gradient(self, theta):
        return (self.s * self.slopes(theta) @ self.X).ravel() + self.l2 * theta

    def hessian(self, theta):
        P = softmax(self.scores(theta), axis=1)[:, -self.n_scores :]
        rows = zip(self.s, P, self.X)
        loss = sum(s * np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x)) for s, p, x in rows)
        return loss + np.diag(self.l2)

    def newton_step(self, theta):
        return -np.linalg.lstsq(self.hessian(theta), self.gradient(theta), rcond=1e-12)[0]

    def move(self, theta, step):
        """Return the step's largest change to a row's log-odds against its likeliest class."""
        change, likeliest = self.scores(step), self.scores(theta).argmax(axis=1)
        return abs(change - change[np.arange(len(change)), likeliest, None]).max()


def assert_close(got, expected, roundings=1000):
    """By default, allow a sum of some tens of terms, each with some tens of roundings."""
    got, expected = np.array(got, float), np.array(expected, float)
    assert got.shape == expected.shape
    assert abs(got - expected).max() <= roundings * EPSILON * abs(expected).max()
