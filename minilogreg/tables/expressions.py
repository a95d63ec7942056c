"""Expressions in a row's source columns: their values, their derivatives and their saved form.

An expression is a tree of tuples, with six kinds of node:

    ("number", value)
    ("column", name)                the row's number in that column
    ("is", name, level)             1 if the row has that level in that column, else 0
    (function, x)                   log, sqrt or exp
    (operator, x, y)                + - * / ^, or one of the CONDITIONS, which give 1 or 0
    ("spline", x, knots, pieces)    Σ cⱼ·(x − origin)ʲ with c = pieces[i], where i knots are at or
                                    below x, and the origin is the last of them, or else the first

A row has no value if any node is undefined for it, or is past MAX_MAGNITUDE.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from functools import partial, reduce
from operator import add, eq, ge, gt, le, lt, mul, ne, sub, truediv

from ..inputs.columns import dense_column
from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.text import printable_text, show_value
from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
    from typing import Any, Union

    from ..inputs.columns import Column

    Tree = tuple[Any, ...]
    TypedColumns = Mapping[str, Union[Column, "CodedColumn"]]
    LevelsByColumn = Mapping[str, Union[Collection[Any], None]]  # None for a column of numbers

MAX_TREE_DEPTH = 100  # room for a formula's nesting, and two more for each degree of a polynomial
ZERO_TREE, ONE_TREE = ("number", 0.0), ("number", 1.0)
FUNCTIONS: dict[str, Callable[..., float]] = {"log": math.log, "sqrt": math.sqrt, "exp": math.exp}
ARITHMETIC: dict[str, Callable[..., float]]
ARITHMETIC = {"+": add, "-": sub, "*": mul, "/": truediv, "^": math.pow}
CONDITIONS: dict[str, Callable[..., bool]] = {
    **{"<": lt, "<=": le, ">": gt, ">=": ge, "==": eq, "!=": ne},
    **{"&": lambda x, y: bool(x and y), "|": lambda x, y: bool(x or y)},
}


class CodedColumn:
    """A category: each row's position in `levels`, or -1 or -2 for none of them.

    The first level is the reference. The codes of a column that may be absent are {row: code}.
    """

    def __init__(self, codes: Sequence[int] | dict[int, int], levels: Sequence[Any]) -> None:
        self.codes = codes
        self.levels = levels


def operands_of(tree: Tree) -> Tree:
    """Return the expressions directly below a node."""
    if tree[0] in ("number", "column", "is"):
        return ()
    return tree[1:2] if tree[0] == "spline" else tree[1:]


def sources_of(*trees: Tree) -> Iterator[str]:
    """Yield the name of a source column each time that the expressions use one."""
    for tree in trees:
        yield from tree[1:2] if tree[0] in ("column", "is") else sources_of(*operands_of(tree))


def is_condition(tree: Tree) -> bool:
    """Say whether an expression is true or false, which makes it a category of two levels."""
    return tree[0] == "is" or tree[0] in CONDITIONS


class Evaluator:
    """Works out expressions on some rows, a column at a time.

    `faults` has the reason for each row that has no value. Its numbers are mere stand-ins.
    """

    def __init__(self, columns: TypedColumns, n_rows: int) -> None:
        self.columns: Mapping[str, Any] = columns
        self.n_rows = n_rows
        self.faults: dict[int, str] = {}
        self._indicators: dict[str, dict[Any, dict[int, float]]] = {}
        self._factors: dict[Tree, Column] = {}

    def product(self, factors: Sequence[Tree], name: str) -> Column:
        """Return the product of expressions, as {row: non-zero} if one of them is a condition."""
        if len(factors) == 1:
            return self._column(factors[0], name)
        for tree in factors:
            if tree not in self._factors:
                self._factors[tree] = self._column(tree, name)
        columns = [self._factors[tree] for tree in factors]
        sparse = [column for column in columns if isinstance(column, dict)]
        rows: Sequence[int] = range(self.n_rows)
        if sparse:
            sparse.sort(key=len)
            rows = list(sparse[0])
            for column in sparse[1:]:
                rows = list(filter(column.__contains__, rows))
        values = [1.0] * len(rows)
        for factor in columns:
            values = self.apply("*", mul, [values, [factor[i] for i in rows]], name, rows)
        return {i: x for i, x in zip(rows, values) if x} if sparse else values

    def values(self, tree: Tree, name: str) -> Sequence[float]:
        """Return an expression's value in every row. `name` is what the reasons call it."""
        return dense_column(self._column(tree, name), self.n_rows)

    def refuse_faults(self, place: Callable[[int], str]) -> None:
        """Raise if some row has no value. `place` names a row."""
        if self.faults:
            first, others = min(self.faults), len(self.faults) - 1
            more = f" (and {others:,} more)" if others else ""
            raise InputError(
                f"{place(first)}{more}: {self.faults[first]}; change the formula, or drop such rows"
            )

    def _column(self, tree: Tree, name: str) -> Column:
        kind = tree[0]
        if kind == "number":
            return [tree[1]] * self.n_rows
        if kind == "column":
            column: Column = self.columns[tree[1]]
            return column
        if kind == "is":
            return self._level_indicators(tree[1]).get(tree[2], {})
        operands = [self.values(operand, name) for operand in operands_of(tree)]
        if kind in CONDITIONS:
            return {i: 1.0 for i, holds in enumerate(map(CONDITIONS[kind], *operands)) if holds}
        if kind == "spline":
            return self.apply(kind, partial(_spline_value, *tree[2:]), operands, name)
        return self.apply(kind, FUNCTIONS.get(kind) or ARITHMETIC[kind], operands, name)

    def _level_indicators(self, source: str) -> dict[Any, dict[int, float]]:
        if source not in self._indicators:
            column = self.columns[source]
            # The two negative codes index the two entries at the end.
            flags: list[dict[int, float]] = [{} for _ in range(len(column.levels) + 2)]
            codes = column.codes
            for row, code in codes.items() if isinstance(codes, dict) else enumerate(codes):
                flags[code][row] = 1.0
            self._indicators[source] = dict(zip(column.levels, flags))
        return self._indicators[source]

    def apply(
        self,
        symbol: str,
        function: Callable[..., float],
        operands: Sequence[Sequence[float]],
        name: str,
        rows: Sequence[int] | None = None,
    ) -> list[float]:
        """Return a function of the operands in each row, and note the rows where it has none."""
        values = []
        for row, given in zip(rows or range(self.n_rows), zip(*operands)):
            try:
                value = function(*given)
            except OverflowError:
                value = math.inf
            except (ValueError, ZeroDivisionError):
                value = math.nan
            if not abs(value) <= MAX_MAGNITUDE:
                shown = [f"{x:.15g}" for x in given]
                call = f" {symbol} ".join(shown) if shown[1:] else f"{symbol}({shown[0]})"
                cause = "is undefined" if math.isnan(value) else "is too large"
                self.faults.setdefault(row, f"{call} {cause} in {printable_text(name)}")
                value = 0.0
            values.append(value)
        return values


def _spline_value(knots: Sequence[float], pieces: Sequence[Sequence[float]], x: float) -> float:
    i = bisect_right(knots, x)
    distance = x - knots[max(i - 1, 0)]
    value = 0.0
    for coefficient in reversed(pieces[i]):
        value = value * distance + coefficient
    return value


def derivative_of(tree: Tree, source: str) -> Tree:
    """Return an expression's derivative with respect to a number column that it uses."""
    if tree[0] == "column":
        return ONE_TREE
    if is_condition(tree):
        raise InputError(
            f"column {show_value(source)} is in a comparison, where the model jumps and has no "
            "slope; make the comparison a column of its own"
        )
    chain_rule: list[Tree] = [
        ("*", slope, derivative_of(operand, source))
        for operand, slope in zip(operands_of(tree), _partial_derivatives(tree))
        if source in sources_of(operand)
    ]
    return reduce(lambda a, b: ("+", a, b), chain_rule)


def _partial_derivatives(tree: Tree) -> list[Tree]:
    kind, x, y = tree[0], tree[1], tree[-1]
    if kind == "spline":
        pieces = tuple(tuple(j * c for j, c in enumerate(piece))[1:] for piece in tree[3])
        return [(*tree[:3], pieces)]
    table: dict[str, list[Tree]] = {
        "log": [("/", ONE_TREE, x)],
        "sqrt": [("/", ("number", 0.5), tree)],
        "exp": [tree],
        "+": [ONE_TREE, ONE_TREE],
        "-": [ONE_TREE, ("number", -1.0)],
        "*": [y, x],
        "/": [("/", ONE_TREE, y), ("-", ZERO_TREE, ("/", tree, y))],
        "^": [("*", y, ("^", x, ("-", y, ONE_TREE))), ("*", tree, ("log", x))],
    }
    return table[kind]


def tree_from_data(data: Any, levels: LevelsByColumn, depth: int = 0) -> Tree:
    """Return the expression that JSON data holds, if it is one, in columns of these kinds."""
    if isinstance(data, (list, tuple)) and data and type(data[0]) is str and depth < MAX_TREE_DEPTH:
        kind, *rest = data
        if kind == "number" and len(rest) == 1:
            return (kind, *_saved_numbers(rest))
        if kind in ("column", "is") and rest and type(rest[0]) is str and rest[0] in levels:
            known = levels[rest[0]]
            if kind == "column" and len(rest) == 1 and known is None:
                return tuple(data)
            is_level = len(rest) == 2 and isinstance(rest[1], (str, int, float))
            if kind == "is" and is_level and rest[1] in (known or ()):
                return tuple(data)
        if len(rest) == (1 if kind in FUNCTIONS else 2) and any(
            kind in table for table in (FUNCTIONS, ARITHMETIC, CONDITIONS)
        ):
            return (kind, *[tree_from_data(operand, levels, depth + 1) for operand in rest])
        if kind == "spline" and len(rest) == 3 and isinstance(rest[2], (list, tuple)):
            knots, pieces = _saved_numbers(rest[1]), tuple(map(_saved_numbers, rest[2]))
            if len(pieces) == len(knots) + 1 and all(map(lt, knots, knots[1:])):
                return (kind, tree_from_data(rest[0], levels, depth + 1), knots, pieces)
    raise InputError("an expression is malformed, too deep, or uses an unknown column or level")


def _saved_numbers(data: Any) -> tuple[float, ...]:
    items = data if isinstance(data, (list, tuple)) else ()
    if items and all(type(x) in (int, float) and abs(x) <= MAX_MAGNITUDE for x in items):
        return tuple(map(float, items))
    raise InputError("an expression holds something else where it needs finite numbers")
