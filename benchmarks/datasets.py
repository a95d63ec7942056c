"""Seeded data like users' own: correlated columns, in mixed units, with flags."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Data:
    X: Any
    y: Any

    @property
    def names(self) -> list[str]:
        return [f"x{j}" for j in range(self.X.shape[1])]

    def lists(self) -> tuple[Any, list[int]]:
        """Return X as lists of Python floats, or as {word: count} rows if sparse, and y."""
        if isinstance(self.X, np.ndarray):
            return self.X.tolist(), self.y.tolist()
        by_row, words = self.X.tolil(), self.names
        pairs = zip(by_row.rows, by_row.data)
        return [{words[j]: x for j, x in zip(*pair)} for pair in pairs], self.y.tolist()

    def save(self, path: str = "data.csv") -> str:
        header = ",".join([*self.names, "y"])
        np.savetxt(
            path, np.column_stack([self.X, self.y]), "%.12g", ",", header=header, comments=""
        )
        return path


def draw_labels(scores: Any, chance: Any) -> Any:
    """Draw each row's class from the softmax of its scores."""
    return np.argmax(scores + chance.gumbel(size=scores.shape), axis=1)


def table(seed: int, rows: int, width: int, classes: int = 2, useful: float = 1.0) -> Data:
    """Return columns that share three factors; every fifth is a flag, set in 10% to 50% of rows.

    The others have spreads from 0.01 to 10,000, and means of up to 30 spreads. A share `useful` of
    the columns bears on the class. A seed gives the same population whatever the number of rows.
    """
    population, chance = (np.random.default_rng([seed, width, stream]) for stream in (0, rows))
    loadings = population.normal(size=(3, width)) * 0.7
    latent = chance.normal(size=(rows, 3)) @ loadings + chance.normal(size=(rows, width))
    latent /= np.sqrt(1 + (loadings**2).sum(axis=0))
    X = np.empty_like(latent)
    for j in range(width):
        if j % 5 == 4:
            X[:, j] = latent[:, j] > population.uniform(0.0, 1.28)
        else:
            power, mean = population.integers(-2, 5), population.uniform(0, 30)
            X[:, j] = np.round((latent[:, j] + mean) * 10.0**power, 4 - power)
    effects = population.normal(size=(width, classes))
    effects[population.permutation(width)[round(useful * width) :]] = 0.0
    scores = (X - X.mean(axis=0)) / X.std(axis=0) @ effects
    # Log-odds with a spread of 2, which is an AUC near 0.87.
    scores *= 2 / (scores[:, 1] - scores[:, 0]).std()
    return Data(X, draw_labels(scores + np.linspace(0.5, 0.0, classes), chance))


def standardised(data: Data) -> Data:
    return Data((data.X - data.X.mean(axis=0)) / data.X.std(axis=0), data.y)


def bag_of_words(seed: int, rows: int, words_a_row: int, vocabulary: int) -> Data:
    """Return rows of distinct words, whose frequencies follow Zipf's law."""
    from scipy.sparse import csr_matrix

    chance = np.random.default_rng(seed)
    frequency = 1 / np.arange(1, vocabulary + 1)
    draws = chance.choice(vocabulary, (rows, 4 * words_a_row), p=frequency / frequency.sum())
    words = [sorted(list(dict.fromkeys(row))[:words_a_row]) for row in draws.tolist()]
    starts = np.cumsum([0, *map(len, words)])
    X = csr_matrix((np.ones(starts[-1]), np.concatenate(words), starts), (rows, vocabulary))
    scores = X @ chance.normal(size=vocabulary)
    scores = 2 * (scores - scores.mean()) / scores.std()
    return Data(X, draw_labels(np.column_stack([0 * scores, scores]), chance))


def with_category(seed: int, rows: int, levels: int) -> tuple[Data, list[dict[str, Any]]]:
    """Return five number columns and a category, both as dummy columns and as records."""
    data = table(seed, rows, 5)
    chance = np.random.default_rng([seed, levels])
    level = chance.integers(levels, size=rows)
    y = np.where(chance.random(rows) < 0.2, level % 2, data.y)
    # Every level has both classes, so that the optimum exists.
    level[: 2 * levels], y[: 2 * levels] = np.divmod(np.arange(2 * levels), 2)
    records = [
        {**dict(zip(data.names, row)), "shop": f"shop {k:04}", "y": label}
        for row, k, label in zip(data.X.tolist(), level.tolist(), y.tolist())
    ]
    return Data(np.column_stack([data.X, np.eye(levels)[level, 1:]]), y), records


def separated(seed: int, rows: int, width: int, complete: bool) -> Data:
    """Return classes split by a plane, or only by a flag that is set in three rows of one class."""
    data = table(seed, rows, width)
    if complete:
        return Data(data.X, (standardised(data).X[:, :3].sum(axis=1) > 0).astype(int))
    data.X[:, -1] = 0.0
    data.X[np.flatnonzero(data.y)[-3:], -1] = 1.0
    return data


def digits(rows: int) -> Data:
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True)
    return Data(X[:rows], y[:rows])


def _falling_odds(levels: int, power: float) -> Any:
    odds = np.arange(1.0, levels + 1) ** -power
    return odds / odds.sum()


def mixed_table(seed: int, rows: int, levels: list[int], numbers: int) -> tuple[Data, Any]:
    """Return text categories of uneven sizes beside numbers: as dummy columns, and as a frame."""
    import pandas as pd

    chance = np.random.default_rng([seed, rows])
    codes = [chance.choice(k, rows, p=_falling_odds(k, 0.7)) for k in levels]
    values = np.round(chance.normal(size=(rows, numbers)), 3)
    X = np.column_stack([*(np.eye(k)[code, 1:] for k, code in zip(levels, codes)), values])
    y = draw_labels(X @ chance.normal(size=(X.shape[1], 2)) / 4, chance)
    frame = pd.DataFrame({f"c{j}": [f"L{k:02}" for k in code] for j, code in enumerate(codes)})
    return Data(X, y), frame.assign(**{f"x{j}": x for j, x in enumerate(values.T)}, y=y)


def with_derived_columns(data: Data, kind: str) -> Data:
    """Return the table with its first columns made nearly dependent, in one of the usual ways."""
    X, (a, b, c) = data.X.copy(), standardised(data).X.T[:3]
    if kind == "a total":
        X[:, :2] = np.round(np.exp([10 + a, 8 + b]).T, 2)
        X[:, 2] = np.round(X[:, 0] + X[:, 1], 2)
    elif kind == "two timestamps":
        X[:, 0] = np.round(1.7e9 + 3e7 * a)
        X[:, 1] = X[:, 0] + np.round(np.exp(5 + b))
    elif kind == "two units":
        X[:, 0] = np.round(170 + 10 * a, 1)
        X[:, 1] = np.round(X[:, 0] / 2.54, 5)
    else:
        X[:, :3] = np.column_stack([a, b, c])
        X[::100, :3] = 99_999_999
    return Data(X, data.y)


def on_principal_axes(data: Data, count: int) -> Data:
    """Return the table with its first columns centred and rotated, in extended precision."""
    first = data.X[:, :count].astype(np.longdouble)
    first -= first.mean(axis=0)
    axes = np.linalg.svd(first.astype(float), full_matrices=False)[2]
    return Data(np.column_stack([(first @ axes.T).astype(float), data.X[:, count:]]), data.y)


def long_tail(seed: int, rows: int, levels: int) -> Data:
    """Return one number and a category whose rarest levels have one class only."""
    chance = np.random.default_rng([seed, levels])
    _, level = np.unique(
        chance.choice(levels, rows, p=_falling_odds(levels, 1.3)), return_inverse=True
    )
    x = chance.normal(size=rows)
    y = draw_labels(np.column_stack([0 * x, x]), chance)
    return Data(np.column_stack([x, np.eye(level.max() + 1)[level, 1:]]), y)


def documents(seed: int, rows: int, classes: int, vocabulary: int) -> Data:
    """Return the word counts of documents of uneven length, each class with its own frequencies."""
    from scipy.sparse import coo_matrix

    chance = np.random.default_rng(seed)
    topics = chance.lognormal(0, 0.6, (classes, vocabulary)) * _falling_odds(vocabulary, 1)
    y, lengths = np.arange(rows) % classes, 3 + chance.lognormal(3.6, 0.8, rows).astype(int)
    words = [
        chance.choice(vocabulary, n, p=topics[k] / topics[k].sum()) for k, n in zip(y, lengths)
    ]
    places = np.arange(rows).repeat(lengths), np.concatenate(words)
    return Data(coo_matrix((np.ones(lengths.sum()), places), (rows, vocabulary)).tocsr(), y)
