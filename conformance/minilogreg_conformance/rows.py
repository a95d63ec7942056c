"""The weighted rows that a call stands for. It works in doubles and in mpmath alike."""

from __future__ import annotations

from typing import Any, NamedTuple


class Rows(NamedTuple):
    """The rows that have weight. `y` holds positions in `classes`, and `source` rows as given."""

    classes: list[Any]
    source: list[int]
    X: list[Any]
    y: list[int]
    weights: list[Any]
    offset: list[Any]


def classes_of(args: dict[str, Any]) -> list[Any]:
    return [0, 1] if args.get("trials") else sorted(set(args["y"]))


def weighted_rows(args: dict[str, Any], one: Any = 1.0) -> Rows:
    """Fold the trials and the class weights into the rows' weights. [FIT-18] [FIT-21]

    >>> weighted_rows({"X": [[5], [7]], "y": [1, 0], "trials": [3, 2]})[1:5]
    ([0, 0, 1], [[5], [5], [7]], [0, 1, 0], [2.0, 1.0, 2.0])
    """
    classes, count = classes_of(args), len(args["y"])
    given = [one * s for s in args.get("sample_weight") or [1] * count]
    if args.get("trials"):
        outcomes = [(n - k, k) for k, n in zip(args["y"], args["trials"])]
        rows = [(i, k, given[i] * outcomes[i][k]) for i in range(count) for k in (0, 1)]
    else:
        rows = [(i, classes.index(label), given[i]) for i, label in enumerate(args["y"])]
    factors = args.get("class_weight") or [1] * len(classes)
    if factors == "balanced":
        totals = [sum(s for _, own, s in rows if own == k) for k in range(len(classes))]
        factors = [sum(totals) / (len(classes) * total) for total in totals]
    kept = [(i, k, s * factors[k]) for i, k, s in rows if s * factors[k] > 0]
    source, y, weights = map(list, zip(*kept))
    offset = args.get("offset") or [0] * count
    X = [args["X"][i] for i in source]
    return Rows(classes, source, X, y, weights, [offset[i] for i in source])
