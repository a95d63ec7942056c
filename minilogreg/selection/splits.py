"""Seeded ways to divide rows: one split for testing, or folds, each ready to fit and score."""

from __future__ import annotations

import warnings
from collections import Counter
from itertools import repeat
from math import ceil, floor, fsum, sqrt
from random import Random

from ..fitting.estimates import AliasWarning
from ..fitting.training import TrainingSet, read_per_row
from ..inputs.columns import Columns
from ..inputs.settings import check_whole
from ..inputs.validation import (
    check_length,
    check_row_order,
    read_features,
    read_labels,
    read_numbers,
    read_weights,
)
from ..metrics.evaluation import score_losses
from ..metrics.inputs import list_labels, rows_by_label
from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from ..model import LogisticRegression

    Preparation = Callable[[list[int], list[int]], "tuple[Any, Any] | FoldDesign"]

# A class with more counted units than this is dealt row by row, not unit by unit.
MAX_SHUFFLED_UNITS = 200_000


def _shuffled(items: Iterable[int], chance: Random) -> list[int]:
    # Python promises the same stream from random() in every version, and not from shuffle().
    return sorted(items, key=lambda _: chance.random())


def _binomial_draw(n: int, p: float, chance: Random) -> int:
    if n <= 100:
        return sum(chance.random() < p for _ in range(n))
    return min(max(round(chance.gauss(n * p, sqrt(n * p * (1 - p)))), 0), n)


def _unit_counts(weights: Sequence[float]) -> list[int]:
    for row, weight in enumerate(weights):
        if weight % 1:
            raise InputError(
                f"sample_weight, row {row}: expected a whole count, got {weight!r}; "
                "other weights need counts=False"
            )
    return list(map(int, weights))


def deal_rows(
    y: Sequence[Any],
    weights: Sequence[float] | None,
    counts: bool,
    folds: int,
    seed: int,
    cluster: Any = None,
) -> list[Counter[int]]:
    """Deal each class's shuffled rows round the folds. Return {row: units held} for each fold.

    A row is one unit, or as many as its weight if the weights are `counts`. Units must be dealt at
    random: an even share of each count would make every fold a copy of its own training rows.
    Rows of weight 0 are left out, and there are never more folds than units.
    """
    chance = Random(check_whole("seed", seed, 0))
    if weights is None:
        units = [1] * len(y)
    else:
        units = _unit_counts(weights) if counts else [int(weight > 0) for weight in weights]
    folds = min(check_whole("folds", folds, 2), sum(units))
    if cluster is not None:
        return _deal_clusters(y, units, read_labels(cluster, "cluster"), folds, chance)
    test_sets: list[Counter[int]] = [Counter() for _ in range(folds)]
    dealt = 0
    for rows in rows_by_label(y, filter(units.__getitem__, range(len(y)))):
        if sum(map(units.__getitem__, rows)) <= max(MAX_SHUFFLED_UNITS, len(rows)):
            deck = _shuffled([row for row in rows for _ in range(units[row])], chance)
            for turn in range(folds):
                test_sets[(dealt + turn) % folds].update(deck[turn::folds])
            dealt += len(deck)
            continue
        for row in rows:
            left = units[row]
            for k, test_set in enumerate(test_sets):
                share = left if k == folds - 1 else _binomial_draw(left, 1 / (folds - k), chance)
                if share:
                    test_set[row] = share
                    left -= share
    return test_sets


def _deal_clusters(
    y: Sequence[Any], units: list[int], cluster: list[Any], folds: int, chance: Random
) -> list[Counter[int]]:
    """Give each cluster, the largest first, to the fold that has least of its classes."""
    check_length("cluster", len(cluster), len(y))
    groups = rows_by_label(cluster, filter(units.__getitem__, range(len(y))))
    if len(groups) < 2:
        raise InputError("cluster: every row is in one cluster; folds need two or more")
    members = [Counter[object]() for _ in groups]  # each cluster's units of each class
    totals: Counter[object] = Counter()
    for rows, own in zip(groups, members):
        for row in rows:
            own[y[row]] += units[row]
        totals.update(own)
    test_sets: list[Counter[int]] = [Counter() for _ in groups[:folds]]
    held: list[Counter[object]] = [Counter() for _ in test_sets]
    for g in sorted(_shuffled(range(len(groups)), chance), key=lambda g: -sum(members[g].values())):
        own = members[g]
        # What the cluster would add to the sum of the fold's squared shares of the classes.
        costs = [fsum(n * fold[c] / totals[c] ** 2 for c, n in own.items()) for fold in held]
        k = min(range(len(test_sets)), key=lambda k: (costs[k], len(test_sets[k])))
        test_sets[k].update({row: units[row] for row in groups[g]})
        held[k].update(own)
    return test_sets


def stratified_folds(
    y: Any, folds: int = 5, seed: int = 0, *, cluster: Any = None
) -> list[tuple[list[int], list[int]]]:
    """Return (training rows, test rows) for each fold, with each class shared out evenly.

    `cluster` gives each row a label, and rows with the same label stay in one fold.

    >>> [len(test) for train, test in stratified_folds("a a a a b b b".split(), folds=3)]
    [3, 2, 2]
    """
    check_row_order(y=y, cluster=cluster)
    labels = read_labels(y)
    if check_whole("folds", folds, 2) > len(labels):
        raise InputError(f"folds: {len(labels)} rows cannot fill {folds} folds; ask for fewer")
    return [
        ([row for row in range(len(labels)) if row not in test_set], sorted(test_set))
        for test_set in deal_rows(labels, None, False, folds, seed, cluster)
    ]


def _rows_asked_for(name: str, size: Any, n: int) -> float:
    if hasattr(size, "__index__"):
        return check_whole(name, size, 1)
    share = read_numbers([size], name)[0]
    if not 0.0 < share < 1.0:
        raise InputError(f"{name}: expected a number of rows or a share below 1, got {size!r}")
    return share * n


def _split_sizes(n: int, test_size: Any, train_size: Any) -> tuple[int, int]:
    train = None if train_size is None else floor(_rows_asked_for("train_size", train_size, n))
    if test_size is None:
        test = ceil(n / 4) if train is None else n - train
    else:
        test = ceil(_rows_asked_for("test_size", test_size, n))
    train = n - test if train is None else train
    if min(train, test) < 1 or train + test > n:
        raise InputError(
            f"{n} rows cannot give {train} for training and {test} for testing; "
            "change test_size or train_size"
        )
    return train, test


def _draw_in_proportion(groups: list[list[int]], wanted: int) -> list[int]:
    """Remove rows from each group in proportion to its size, rounding by largest remainder."""
    total = sum(map(len, groups))
    quotas = [divmod(len(group) * wanted, total) for group in groups]
    spare = wanted - sum(whole for whole, _ in quotas)
    rounded_up = set(sorted(range(len(groups)), key=lambda k: -quotas[k][1])[:spare])
    return [
        group.pop()
        for k, group in enumerate(groups)
        for _ in range(quotas[k][0] + (k in rounded_up))
    ]


def _pick_rows(array: Any, rows: list[int]) -> Any:
    if hasattr(array, "iloc"):
        return array.iloc[rows]
    if hasattr(array, "to_pylist"):  # Arrow
        return array.take(rows)
    if hasattr(array, "tocsr"):
        return array.tocsr()[rows]
    return array[rows] if hasattr(array, "shape") else [array[row] for row in rows]


def _indexable(array: Any, place: int) -> Any:
    if hasattr(array, "shape") or hasattr(array, "to_pylist"):
        return array
    if isinstance(array, (str, bytes, dict, set)) or not hasattr(array, "__iter__"):
        raise InputError(
            f"argument {place}: expected rows to split, got {type(array).__name__}; "
            "settings such as test_size are given by name"
        )
    return list(array)


def train_test_split(
    *arrays: Any,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: int | None = 0,
    shuffle: bool = True,
    stratify: Any = None,
) -> list[Any]:
    """Return the training part and the test part of each array in turn.

    A size is a share, or a whole number of rows; a quarter is tested by default. `stratify` takes
    the labels whose proportions both parts keep. `random_state=None` splits anew on every call.

    >>> train_test_split([1, 2, 3, 4], ["a", "b", "c", "d"], shuffle=False)
    [[1, 2, 3], [4], ['a', 'b', 'c'], ['d']]
    """
    check_row_order(**{f"arrays[{k}]": array for k, array in enumerate(arrays)}, stratify=stratify)
    tables = [_indexable(array, place) for place, array in enumerate(arrays)]
    labels = None if stratify is None else read_labels(stratify, "stratify")
    sizes = [table.shape[0] if hasattr(table, "shape") else len(table) for table in tables]
    sizes += [] if labels is None else [len(labels)]
    if not tables or len(set(sizes)) > 1:
        raise InputError(f"expected one or more arrays of equal length, got lengths {sizes}")
    n_train, n_test = _split_sizes(sizes[0], test_size, train_size)
    chance = Random(None if random_state is None else check_whole("random_state", random_state, 0))
    order = _shuffled(range(sizes[0]), chance) if shuffle else list(range(sizes[0]))
    if labels is None:
        parts = [order[:n_train], order[n_train : n_train + n_test]]
    elif shuffle:
        groups = rows_by_label(labels, order)
        parts = [_shuffled(_draw_in_proportion(groups, n), chance) for n in (n_train, n_test)]
    else:
        raise InputError("stratify needs shuffle=True: rows taken in order keep no proportions")
    return [_pick_rows(table, rows) for table in tables for rows in parts]


def split_outcomes(
    y: Sequence[Any], trials: Sequence[float] | None, weights: Sequence[float] | None
) -> tuple[Sequence[int], Sequence[Any], Sequence[float] | None]:
    """Return the row, class and weight of each outcome. With trials a row has up to two.

    >>> split_outcomes([1, 0], [3, 2], None)
    ([0, 0, 1], [0, 1, 0], [2.0, 1.0, 2.0])
    """
    if trials is None:
        return range(len(y)), y, weights
    sizes = [(i, c, m) for i, (k, n) in enumerate(zip(y, trials)) for c, m in enumerate([n - k, k])]
    sizes = [(i, c, m * (weights[i] if weights else 1.0)) for i, c, m in sizes if m]
    return [i for i, _, _ in sizes], [c for _, c, _ in sizes], [m for _, _, m in sizes]


class Sample:
    """Rows that a model can be fitted to, checked."""

    def __init__(self, X: Any, y: Any, weights: Any, offset: Any, trials: Any) -> None:
        self.y: list[Any] = read_labels(y) if trials is None else read_numbers(y, "y")
        self.X, self.weights = read_table_of(X, len(self.y)), read_weights(weights, len(self.y))
        self.offset = read_per_row("offset", offset, len(self.y))
        self.trials = read_per_row("trials", trials, len(self.y))

    def training_set(self, class_weight: Any) -> TrainingSet:
        return TrainingSet(self.X, self.y, self.weights, class_weight, self.offset, self.trials)

    def fit(
        self, template: LogisticRegression, start: LogisticRegression | None = None, **changes: Any
    ) -> LogisticRegression:
        """Fit a new model with the template's settings and these changes."""
        model = type(template)(**{**template.get_params(), **changes})
        # A run of fixed length ends somewhere else if it starts somewhere else.
        start = None if model.tol is None else start
        with warnings.catch_warnings():
            # Dependent columns are for the user's own fit to report, and only once.
            warnings.simplefilter("ignore", AliasWarning)
            return model.fit(self.X, self.y, self.weights, start, self.offset, self.trials)


class FoldDesign:
    """A fold's training and test rows as `X`, and their `offsets` if they have their own."""

    def __init__(self, X: Sequence[Any], offsets: Sequence[Any] = ()) -> None:
        self.X, self.offsets = X, offsets


def read_table_of(X: Any, n_rows: int) -> Columns:
    table = read_features(X)
    if len(table) != n_rows:
        raise InputError(f"X has {len(table)} rows and y has {n_rows}; give one label for each row")
    return table


class Folds:
    """Checked data, dealt into folds. `test_sets[k]` is {row: units held out} for fold k."""

    def __init__(
        self,
        model: LogisticRegression,
        X: Any,
        y: Any,
        sample_weight: Any,
        folds: int,
        seed: int,
        prepare: Preparation | None,
        counts: bool,
        cluster: Any,
        offset: Any,
        trials: Any,
    ) -> None:
        check_row_order(
            X=X, y=y, sample_weight=sample_weight, cluster=cluster, offset=offset, trials=trials
        )
        y = read_labels(y) if trials is None else read_numbers(y, "y")
        if not y:
            raise InputError("y: there are no rows; give some")
        # Faults of the labels or the settings belong to no one fold, so a table with one empty
        # column meets them here.
        whole = Sample(Columns([{}], len(y)), y, sample_weight, offset, trials)
        training = whole.training_set(model.class_weight)
        model.checked_settings().check_against(training)
        self.y, self.weights = y, whole.weights
        self.offset, self.trials = whole.offset, whole.trials
        self.counts, self.classes = counts, training.classes
        self.class_weights = dict(zip(self.classes, training.class_weights))
        if prepare is None:
            table = read_table_of(X, len(y))
            self.prepare: Preparation = lambda train, test: (table.take(train), table.take(test))
        else:
            self.prepare = prepare
        weights = self.weights
        if self.trials:  # a row stays whole, and is dealt by its commoner outcome
            y = [2 * k > n for k, n in zip(y, self.trials)]
            weights = [w * bool(n) for w, n in zip(weights or repeat(1.0), self.trials)]
        self.rows = [i for i in range(len(y)) if weights is None or weights[i]]
        self.test_sets = deal_rows(y, weights, counts, folds, seed, cluster)

    def failure(self, k: int, error: Exception) -> str:
        reason = str(error).rstrip(".")
        return f"Fold {k + 1} of {len(self.test_sets)} could not be scored: {reason}."


class Fold:
    """One fold's `train` and `test` samples. Raises if the training rows lack a class.

    `outcomes` has the position among `test_rows`, the class and the weight of each test outcome.
    """

    def __init__(self, data: Folds, test_set: Counter[int]) -> None:
        weights, self.test_rows = data.weights, sorted(test_set)
        if weights and data.counts:
            train_rows = [row for row in data.rows if test_set[row] < weights[row]]
            train_weights: Any = [weights[row] - test_set[row] for row in train_rows]
            test_weights: Any = [float(test_set[row]) for row in self.test_rows]
        else:
            train_rows = [row for row in data.rows if row not in test_set]
            train_weights, test_weights = _each_part(weights, train_rows, self.test_rows)
        y, trials, offsets = (
            _each_part(values, train_rows, self.test_rows)
            for values in (data.y, data.trials, data.offset)
        )
        _, seen, _ = split_outcomes(y[0], trials[0], None)
        if lacking := sorted(set(data.classes).difference(seen)):
            raise InputError(
                f"it holds every row of class {list_labels(lacking)}, leaving none to learn from; "
                "merge or drop so rare a class"
            )
        made = data.prepare(train_rows, self.test_rows)
        design = made if isinstance(made, FoldDesign) else FoldDesign(made)
        self.train, self.test = map(
            Sample, design.X, y, (train_weights, test_weights), design.offsets or offsets, trials
        )
        places, labels, sizes = split_outcomes(y[1], trials[1], test_weights)
        self.outcomes = list(zip(places, labels, sizes or repeat(1.0)))

    def answers(self, model: LogisticRegression) -> dict[int, tuple[list[float], Any]]:
        """Return the probabilities and scores of each test row that the model can score."""
        X, offset = self.test.X, self.test.offset
        unknown = model.undetermined(X) if hasattr(model, "undetermined") else [False] * len(X)
        rows = [i for i in range(len(X)) if not unknown[i]]
        if not rows:
            return {}
        if len(rows) < len(X):
            X, offset = X.take(rows), offset and [offset[i] for i in rows]
        scored = zip(model.predict_proba(X, offset), model.decision_function(X, offset))
        return dict(zip(rows, scored))

    def losses(self, model: LogisticRegression) -> list[float]:
        """Return each test outcome's loss."""
        scores = model.decision_function(self.test.X, self.test.offset)
        places, labels, _ = zip(*self.outcomes)
        return score_losses(labels, [scores[i] for i in places], model.classes_)


def _each_part(values: Sequence[Any] | None, *parts: Sequence[int]) -> list[Any]:
    return [values and [values[row] for row in rows] for rows in parts]
