"""A brute-force search for Firth's maxima, and small data sets that often have several."""

import numpy as np
from scipy import special

SHAPES = ["skewed", "separated", "far rows", "rare flags", "counts", "offset", "trials"]


class Case:
    """Seeded data: the arguments of `fit`, and the same as A, successes, trials and offset."""

    def __init__(self, shape, seed, most_rows=40, most_columns=3):
        rng = np.random.default_rng([SHAPES.index(shape), seed])
        while not self._draw(rng, shape, most_rows, most_columns):
            pass

    def _draw(self, rng, shape, most_rows, most_columns):
        p = rng.integers(1, most_columns + 1)
        n = rng.integers(p + 7, most_rows + 1)
        X = rng.normal(size=(n, p))
        if shape == "skewed" or rng.random() < 0.5:
            X = np.exp(X * rng.uniform(0.7, 2, p)).round(rng.choice([0, 2]))
        if shape == "rare flags":
            X[:, p // 2 :] = rng.random((n, p - p // 2)) < 0.12
        z = (X - np.median(X, axis=0)) @ rng.normal(size=p) + rng.normal()
        if shape == "far rows":
            for i in range(rng.integers(1, 4)):
                X[i] *= np.where(rng.random(p) < 0.6, 10 ** rng.uniform(0.7, 4), 1)
        offset = rng.normal(size=n) * 1.5 * (shape == "offset")
        trials = rng.integers(1, 6, n) if shape in ("counts", "trials") else np.ones(n, int)
        chance = z > 0 if shape == "separated" else special.expit(z + offset)
        y = rng.binomial(trials if shape == "trials" else 1, chance)
        extra = {"offset": {"offset": offset}, "trials": {"trials": trials}}
        self.arguments = {"X": X, "y": y, **extra.get(shape, {})}
        if shape == "counts":
            self.arguments["sample_weight"], y = trials, y * trials
        self.A, self.y, self.trials, self.offset = np.c_[np.ones(n), X], y, trials, offset
        return 0 < y.sum() < trials.sum() and np.linalg.matrix_rank(self.A) > p

    def value(self, thetas):
        """Return the penalised log-likelihood of each row of thetas."""
        return self._at(np.atleast_2d(thetas))[0]

    def _at(self, thetas):
        z = thetas @ self.A.T + self.offset
        up, down = special.log_expit(z), special.log_expit(-z)
        Q, R = np.linalg.qr(self.A * np.sqrt(self.trials * np.exp(up + down))[..., None])
        pivots = np.abs(np.diagonal(R, axis1=1, axis2=2)) + 1e-300
        value = up @ self.y + down @ (self.trials - self.y) + np.log(pivots).sum(axis=1)
        return value, np.exp(up), np.exp(up + down), (Q * Q).sum(axis=2)

    def highest(self, *arguments, **options):
        return self.search(*arguments, **options)[0].max()

    def search(self, held=None, starts=100, steps=60):
        """Return the values and places that climbs reach, with θⱼ = c if `held` is (j, c).

        Each start fits as many random rows as it can to random scores, of a random size.
        """
        rng, (n, p) = np.random.default_rng(0), self.A.shape
        free, thetas = [j for j in range(p) if not held or j != held[0]], np.zeros((starts, p))
        if held:
            thetas[:, held[0]] = held[1]
        B, rows = self.A[:, free], rng.random((starts, n)).argsort(axis=1)[:, : len(free)]
        scores = rng.normal(size=rows.shape) + np.where(self.y[rows], 1, -1)
        scores *= 10 ** rng.uniform(-1, 1, (starts, 1))
        scores -= (self.A @ thetas[0] + self.offset)[rows]
        thetas[:, free] = (np.linalg.pinv(B[rows]) @ scores[..., None])[..., 0]
        state, damping = self._at(thetas), np.full(starts, 1e-2)
        for _ in range(steps):  # Levenberg–Marquardt on the modified score equations
            value, chance, variance, h = state
            score = (self.y - self.trials * chance + h * (0.5 - chance)) @ B
            weights = (self.trials + h) * variance + damping[:, None]
            H = B.T @ (B * weights[..., None])
            H += 1e-13 * H * np.eye(len(free))
            trial = thetas.copy()
            trial[:, free] += np.linalg.solve(H, score[..., None])[..., 0]
            new = self._at(trial)
            rose = new[0] > value
            for old, part in zip((thetas, *state), (trial, *new)):
                old[rose] = part[rose]
            damping = np.clip(damping * np.where(rose, 0.2, 10), 1e-30, 1e3)
        return state[0], thetas
