"""Columns that nearly repeat others are fitted right, in floats, at any width and penalty."""

import numpy as np
import pytest
from oracles import exact_fit, simulate
from scipy.special import expit

import minilogreg as mlr
from minilogreg.fitting import problem

PROMISE = 1e-8
MISSING = 99_999_999


def with_a_total(Z):
    parts = np.round(np.exp([10, 8] + Z[:, :2]), 2)
    return np.c_[parts, np.round(parts.sum(axis=1), 2)]


def two_timestamps(Z):
    opened = np.round(1.7e9 + 3e7 * Z[:, 0])
    return np.c_[opened, opened + np.round(np.exp(5 + Z[:, 1])), Z[:, 2]]


def two_units(Z):
    cm = np.round(170 + 10 * Z[:, 0], 1)
    return np.c_[cm, np.round(cm / 2.54, 5), Z[:, 2]]


def a_shared_code(Z):
    return np.where(np.arange(len(Z))[:, None] % 10 == 0, MISSING, Z)


@pytest.mark.filterwarnings("ignore::minilogreg.AliasWarning")
@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("penalty", [{}, {"l2": 1e-3}, {"l1": 1e-3}], ids=str)
@pytest.mark.parametrize("kind", [with_a_total, two_timestamps, two_units, a_shared_code])
def test_in_a_narrow_table(kind, penalty, large, monkeypatch):
    if large:
        monkeypatch.setattr(problem, "LARGE_ABOVE", 0)
    Z, y = simulate(3, 60, 3)
    X = kind(Z).tolist()
    model = mlr.LogisticRegression(**penalty).fit(X, y)
    assert abs(model.predict_proba(X) - exact_fit(model, X, y, digits=70)[0]).max() <= PROMISE
    assert model.aliased_ == [2] * (kind is with_a_total and not penalty)
    # Another basis would lose the lasso's zeros, so it alone may need more digits.
    assert not model._estimates.fit.digits or model.l1


def optimum_in_numpy(X, y, l2, pulls):
    """Return w and p at the minimum of loss + l2·‖w‖²/2 + pulls·w, by Newton's method.

    It works on the difference of the first two columns, which is exact for those used here.
    """
    T = np.eye(X.shape[1] + 1)
    T[1, 2] = -1
    A = np.c_[np.ones(len(X)), X[:, 0] - np.median(X[:, 0]), X[:, 1] - X[:, 0], X[:, 2:]]
    ridge, theta = l2 * T[1:].T @ T[1:], np.zeros(len(T))
    for _ in range(30):
        p = expit(A @ theta)
        g = A.T @ (p - y) / len(y) + ridge @ theta + pulls @ T[1:]
        H = A.T @ (A * (p * (1 - p))[:, None]) / len(y) + ridge
        d = np.sqrt(H.diagonal())
        step = np.linalg.solve(H / np.outer(d, d), g / d) / d
        theta -= step
        if abs(A @ step).max() < PROMISE / 1000:
            return T[1:] @ theta, expit(A @ theta)
    raise AssertionError("Newton's method does not converge")


@pytest.mark.parametrize("penalty", [{"l2": 1e-2}, {"l1": 0.012}], ids=str)
@pytest.mark.parametrize("kind", [two_timestamps, a_shared_code])
def test_beside_2100_words(kind, penalty):
    Z, y = simulate(4, 150, 3, strength=2)
    pair = np.round(kind(Z)[:, :2] * 64) / 64
    words = np.zeros((150, 2100))
    words[np.arange(2100) % 150, np.arange(2100)] = 1
    words[np.random.default_rng(0).random(words.shape) < 0.004] = 1
    X = np.c_[pair, words]
    rows = [{j: row[j] for j in np.flatnonzero(row).tolist()} for row in X]
    model = mlr.LogisticRegression(**penalty).fit(rows, y)
    if model.l2:  # a rotation changes no L2 penalty, and leaves only 150 columns of words
        U, sizes, _ = np.linalg.svd(words, full_matrices=False)
        _, p = optimum_in_numpy(np.c_[pair, U * sizes], y, model.l2, np.zeros(152))
    else:  # the model supplies the signs, and the optimality conditions are asserted
        signs = np.sign(model.coef_[0])[np.argsort(model.feature_names_in_)]
        w, p = optimum_in_numpy(X[:, signs != 0], y, 0, model.l1 * signs[signs != 0])
        assert signs[:2].all()
        assert (np.sign(w) == signs[signs != 0]).all()
        assert abs((p - y) @ X[:, signs == 0] / 150).max() <= model.l1
    assert abs(np.array(model.predict_proba(rows))[:, 1] - p).max() <= PROMISE
    assert not model._estimates.fit.digits or model.l1
