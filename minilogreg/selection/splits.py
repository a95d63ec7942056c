"""Seeded ways to divide rows: one split for testing, or folds for cross-validation."""

from __future__ import annotations

from collections import Counter
from math import ceil, floor, sqrt
from random import Random

from ..inputs.settings import check_whole
from ..inputs.validation import check_row_order, read_labels, read_numbers
from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

# A class with more counted units than this is dealt row by row, not unit by unit.
MAX_SHUFFLED_UNITS = 200_000


def _shuffled(items: Iterable[int], chance: Random) -> list[int]:
    # Python promises the same stream from random() in every version, and not from shuffle().
    return sorted(items, key=lambda _: chance.random())


def _rows_by_class(y: Sequence[Any], rows: Iterable[int]) -> list[list[int]]:
    """Group rows in order of first appearance, so that renaming the labels changes nothing."""
    groups: dict[Any, list[int]] = {}
    for row in rows:
        groups.setdefault(y[row], []).append(row)
    return list(groups.values())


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
    y: Sequence[Any], weights: Sequence[float] | None, counts: bool, folds: int, seed: int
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
    hands: list[Counter[int]] = [Counter() for _ in range(folds)]
    dealt = 0
    for rows in _rows_by_class(y, filter(units.__getitem__, range(len(y)))):
        if sum(map(units.__getitem__, rows)) <= max(MAX_SHUFFLED_UNITS, len(rows)):
            deck = _shuffled([row for row in rows for _ in range(units[row])], chance)
            for turn in range(folds):
                hands[(dealt + turn) % folds].update(deck[turn::folds])
            dealt += len(deck)
            continue
        for row in rows:
            left = units[row]
            for k, hand in enumerate(hands):
                share = left if k == folds - 1 else _binomial_draw(left, 1 / (folds - k), chance)
                if share:
                    hand[row] = share
                    left -= share
    return hands


def stratified_folds(y: Any, folds: int = 5, seed: int = 0) -> list[tuple[list[int], list[int]]]:
    """Return (training rows, test rows) for each fold, with each class shared out evenly.

    >>> [len(test) for train, test in stratified_folds("a a a a b b b".split(), folds=3)]
    [3, 2, 2]
    """
    labels = read_labels(y)
    if check_whole("folds", folds, 2) > len(labels):
        raise InputError(f"folds: {len(labels)} rows cannot fill {folds} folds; ask for fewer")
    return [
        ([row for row in range(len(labels)) if row not in hand], sorted(hand))
        for hand in deal_rows(labels, None, False, folds, seed)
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
        groups = _rows_by_class(labels, order)
        parts = [_shuffled(_draw_in_proportion(groups, n), chance) for n in (n_train, n_test)]
    else:
        raise InputError("stratify needs shuffle=True: rows taken in order keep no proportions")
    return [_pick_rows(table, rows) for table in tables for rows in parts]
