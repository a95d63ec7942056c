"""Large arguments, made from a few numbers. PROTOCOL.md gives the rules in words."""

from __future__ import annotations

import random
from typing import Any


def is_recipe(value: Any) -> bool:
    return isinstance(value, dict) and "seed" in value


def has_recipe(vector: dict[str, Any]) -> bool:
    return any(map(is_recipe, vector.get("args", {}).values()))


def expanded(args: dict[str, Any]) -> dict[str, Any]:
    """Return a call's arguments, with each recipe replaced by its numbers.

    >>> expanded({"y": {"seed": 1, "rows": 6, "from": 0, "to": 2}, "l2": 0.5})
    {'y': [0, 2, 2, 0, 1, 1], 'l2': 0.5}
    """
    y = _made(args["y"], []) if is_recipe(args.get("y")) else args.get("y", [])
    return {
        name: y if name == "y" else _made(value, y) if is_recipe(value) else value
        for name, value in args.items()
    }


def _made(recipe: dict[str, Any], y: list[int]) -> list[Any]:
    if "columns" not in recipe:
        return _column(recipe, y)
    columns = []
    for j in range(recipe["columns"]):
        own = {key: value[j] for key, value in recipe.items() if isinstance(value, list)}
        columns.append(_column({**recipe, "seed": own.get("seed") or recipe["seed"] + j, **own}, y))
    if recipe.get("complement"):
        return [[1 - sum(row), *row] for row in zip(*columns)]
    return list(map(list, zip(*columns)))


def _column(recipe: dict[str, Any], y: list[int]) -> list[Any]:
    # Python promises that `random`, alone of its methods, gives the same draws in every version.
    seed, low, draw = recipe["seed"], recipe["from"], random.Random(recipe["seed"]).random
    span = recipe["to"] - low + 1
    cells = [low + int(draw() * span) for _ in range(recipe["rows"])]
    if recipe.get("lean"):
        cells = [x + recipe["lean"] * ((k + 1) * seed % 5 - 2) for x, k in zip(cells, y)]
    if "one_in" in recipe:
        cells = [x if draw() * recipe["one_in"] < 1 else 0 for x in cells]
    if recipe.get("sorted"):
        cells.sort()
    if "last" in recipe:
        cells[-1] = recipe["last"]
    return [x / recipe["over"] for x in cells] if "over" in recipe else cells
