"""Independent answers for the tests: the worked cases, and optima in high precision."""

import csv
import json
from pathlib import Path

import mpmath as mp
import numpy as np
from scipy.special import softmax

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
WORKED = json.loads((DATA / "worked" / "expected.json").read_text())


def worked(name, split="train"):
    """Return a worked case's X and y, standardised if the case says so."""
    case = WORKED[name]
    path = ROOT / "examples" / case["file"]
    with (path if path.exists() else DATA / "worked" / case["file"]).open() as file:
        records = [row for row in csv.DictReader(file) if row.get("split", split) == split]
    X = np.array([[float(row[column]) for column in case["features"]] for row in records])
    if "standardise" in case:
        X = (X - case["standardise"]["mean"]) / case["standardise"]["scale"]
    return X.tolist(), [row[case["target"]] for row in records]


def simulate(seed, n, p, K=2, strength=1.0):
    """Return correlated columns, and labels drawn from a softmax model of them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(n, 1))
    scores = X @ rng.normal(size=(p, K)) * strength / np.sqrt(p)
    return X, (scores + rng.gumbel(size=(n, K))).argmax(axis=1)


def awkward_data(seed):
    """Return a small X, y and weights, spoilt in two of the ways that break a plain fit."""
    rng = np.random.default_rng(seed)
    X, y = simulate(seed, 24, 2, rng.choice([2, 2, 3]))
    weights = None
    for kind in rng.choice(["units", "offset", "far", "near", "code", "weights", "rare"], 2, False):
        if kind == "units":
            X *= 10.0 ** rng.integers(-12, 13, 2)
        elif kind == "offset":
            X[:, 0] += X[:, 0].std() * 10.0 ** rng.integers(3, 12)
        elif kind == "far":
            X[0] *= 10.0 ** rng.integers(2, 10)
        elif kind == "near":
            X[:, 1] = X[:, 0] + X[:, 1] * 10 ** -rng.uniform(1, 7)
        elif kind == "code":
            X[:4] = 10.0 ** rng.integers(3, 9) - 1
        elif kind == "weights":
            weights = (10 ** rng.uniform(-8, 0, 24)).tolist()
        else:
            weights = np.where(y == 1, 10 ** -rng.uniform(3, 12), 1).tolist()
    return X, y, weights


def optimality_gap(model, X, y, weights=None):
    """Return the largest change of a score that a Newton step in numpy would still make.

    Under L1 the step is among the non-zeros, and the zeros must meet their condition.
    """
    X, y = np.asarray(X, float), np.searchsorted(model.classes_, y)
    s = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    s, coef = s / s.sum(), np.asarray(model.coef_)
    z = np.asarray(model.decision_function(X))
    P = softmax(np.c_[0 * z, z] if z.ndim == 1 else z, axis=1)
    R = P * (1 - np.eye(P.shape[1])[y])
    R[np.arange(len(y)), y] = -R.sum(axis=1)
    classes = [1] if z.ndim == 1 else range(P.shape[1])
    spread = np.where(X.std(axis=0) > 0, X.std(axis=0), 1.0)
    A, unit = np.c_[np.ones(len(y)), (X - X.mean(axis=0)) / spread], np.r_[np.inf, spread]
    w = np.c_[np.zeros(len(coef)), coef]
    g = (s[:, None] * R[:, classes]).T @ A + (model.l2 * w + model.l1 * np.sign(w)) / unit
    held = (w == 0) & np.isfinite(unit)
    assert not model.l1 or (np.abs(g) <= model.l1 / unit * (1 + 1e-8) + 1e-15)[held].all()

    def block(j, k):
        v = P[:, j] * (np.delete(P, j, axis=1).sum(axis=1) if j == k else -P[:, k])
        return A.T @ (A * (s * v)[:, None]) + (j == k) * np.diag(model.l2 / unit**2)

    H = np.block([[block(j, k) for k in classes] for j in classes])
    free = ~held.ravel() if model.l1 or model.aliased_ else np.ones(len(H), bool)
    H, step = H[np.ix_(free, free)], np.zeros(w.size)
    d = np.sqrt(np.diag(H))
    step[free] = np.linalg.lstsq(H / np.outer(d, d), g.ravel()[free] / d, rcond=1e-13)[0] / d
    moves = A @ step.reshape(w.shape).T
    return np.abs(moves - (moves.mean(axis=1, keepdims=True) if z.ndim > 1 else 0)).max()


def exact_fit(model, X, y, weights=None, digits=120):
    """Return (probabilities, coefficients, Hessian) at the optimum, by Newton steps in mpmath.

    The model supplies the settings and the start, neither of which can move the optimum. Under
    L1 it supplies the signs too, and the optimality conditions are asserted.
    """
    l1 = getattr(model, "l1", 0)  # the reference has none
    with mp.workdps(digits):
        K, y = len(model.classes_), [list(model.classes_).index(label) for label in y]
        s = [mp.mpf(w) for w in weights or [1] * len(y)]
        s = [w / sum(s) for w in s]
        A = [[mp.mpf(1), *map(mp.mpf, row)] for row in X]
        W = [[mp.mpf(0)] * len(A[0])] * (K == 2)
        for row, b in zip(model.coef_, model.centred_intercept_):
            W.append([(b - mp.fdot(row, model.centres_)) * model.fit_intercept, *map(mp.mpf, row)])
        factors = [0, *(getattr(model, "penalty_factor", None) or [1] * len(X[0]))]
        l2, l1 = [model.l2 * c for c in factors], [l1 * c for c in factors]
        # The first class stays put in each column where no penalty fixes the classes' shift.
        cells = [(k, j) for k in range(K) for j in range(len(A[0]))]
        cells = [(k, j) for k, j in cells if k or (K > 2 and (l1[j] or l2[j]))]
        cells = [(k, j) for k, j in cells if j - 1 not in model.aliased_]
        cells = [(k, j) for k, j in cells if j or model.fit_intercept]
        free = [(k, j) for k, j in cells if not (l1[j] and W[k][j] == 0)]
        signs = {(k, j): mp.sign(W[k][j]) for k, j in cells}
        for _ in range(200):
            P = [[mp.exp(mp.fdot(a, w)) for w in W] for a in A]
            P = [[e / sum(row) for e in row] for row in P]
            g = {
                (k, j): sum(w * (p[k] - (c == k)) * a[j] for w, p, c, a in zip(s, P, y, A))
                + l2[j] * W[k][j]
                + l1[j] * signs[k, j]
                for k, j in cells
            }
            H = mp.matrix(len(free))
            for u, (k, j) in enumerate(free):
                for v, (m, n) in enumerate(free[: u + 1]):
                    terms = (w * p[k] * ((k == m) - p[m]) * a[j] * a[n] for w, p, a in zip(s, P, A))
                    H[u, v] = H[v, u] = sum(terms) + l2[j] * (u == v)
            step = mp.lu_solve(H, [g[cell] for cell in free]) if free else []
            move = max(sum(abs(d * a[j]) for d, (_, j) in zip(step, free)) for a in A)
            assert move < 100, "the model's answer is far from the optimum"
            if move < 1e-30:
                assert all(abs(g[k, j]) <= l1[j] * (1 + 1e-9) for k, j in set(cells) - set(free))
                assert all(W[k][j] * signs[k, j] >= 0 for k, j in free if l1[j])
                coef = np.array(W[K == 2 :], float)[:, 1:]
                return np.array(P, float), coef, H
            for d, (k, j) in zip(step, free):
                W[k][j] -= d
    raise AssertionError("Newton's method does not converge from the model's answer")
