"""The boundary: whatever users pass is checked here once, and becomes plain lists.

Arrays, data frames and sparse matrices are recognised by their methods, never imported.
"""

from __future__ import annotations

import sys
from collections import Counter
from itertools import chain, combinations, starmap
from math import isfinite
from types import SimpleNamespace

from ..reference import InputError
from .columns import Columns, RepeatedRows, find_repeats
from .text import column_list, show_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence
    from typing import Any

    from .columns import Column

PACK_ABOVE = 250_000  # cells; past the cache, each visit to one of the rows' floats is a miss
_ROWS_WANTED = "give rows of numbers, such as [[1.5], [2.0]], or rows of {feature: number}"


def read_features(X: Any) -> Columns:
    """Return X by columns, every value a finite number."""
    table = as_table(X)
    if isinstance(table, Columns):
        return table
    if isinstance(table[0], dict):
        return _from_sparse_rows(table)
    repeats = find_repeats(len(table), lambda part: map(tuple, table[part]))
    return RepeatedRows(_by_columns(repeats[0]), repeats[1]) if repeats else _by_columns(table)


def _by_columns(rows: list[Any]) -> Columns:
    """Slice the cells, row after row. Columns from zip(*rows) keep the garbage collector busy."""
    width = len(rows[0])
    if len(rows) * width < PACK_ABOVE:
        cells: Sequence[float] = tuple(chain.from_iterable(rows))
    else:
        from array import array
        from struct import Struct

        cells = array("d", b"".join(starmap(Struct(f"{width}d").pack, rows)))
    return Columns([cells[j::width] for j in range(width)], len(rows))


def as_table(X: Any) -> Columns | list[Any]:
    """Return X checked, the way round that it came: as Columns, or as a list of rows."""
    table: Columns | list[Any]
    if isinstance(X, Columns):
        table = X
    elif hasattr(X, "tocsc"):
        table = _from_sparse_matrix(X)
    elif (names := column_names(X)) is not None:
        table = _from_frame(X, names, len(X))
    else:
        rows = _as_list(X, "X", _ROWS_WANTED)
        table = _from_records(rows) if rows and named_cells(rows[0]) else _checked_rows(rows)
    if not len(table):
        raise InputError("X: there are no rows; give at least one")
    return table


def column_names(frame: Any) -> list[Any] | None:
    """Return the names of a pandas, polars, Arrow or structured numpy table; None for others."""
    if hasattr(frame, "__len__") and hasattr(frame, "columns"):  # a lazy frame has no rows yet
        return list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)
    fields = getattr(getattr(frame, "dtype", None), "names", None)
    return None if fields is None else list(fields)


def named_cells(row: Any) -> tuple[Sequence[Any], Sequence[Any]] | None:
    """Return the names and values of a Series, namedtuple, sqlite3.Row or dataclass; else None."""
    if hasattr(row, "iloc"):
        return row.index.tolist(), row.tolist()
    if hasattr(row, "_fields"):
        return row._fields, row
    if hasattr(row, "__dataclass_fields__"):
        names = [field.name for field in sys.modules["dataclasses"].fields(row)]
        return names, [getattr(row, name) for name in names]
    if hasattr(row, "keys") and not hasattr(row, "items"):
        return row.keys(), tuple(row)
    fields = column_names(row) if hasattr(row, "dtype") else None
    return None if fields is None else (fields, row.tolist())


def read_numbers(values: Any, what: str) -> list[float]:
    """Return a flat sequence as finite floats."""
    numbers = _as_list(values, what, "give one number for each row")
    return list(map(float, _finite(numbers, lambda i: f"{what}, row {i}")))


def read_weights(sample_weight: Any, n_rows: int) -> list[float] | None:
    """Return one weight for each row, none negative and not all zero."""
    if sample_weight is None:
        return None
    weights = read_numbers(sample_weight, "sample_weight")
    check_length("sample_weight", len(weights), n_rows)
    if weights and min(weights) < 0:
        row = next(i for i, weight in enumerate(weights) if weight < 0)
        raise InputError(f"sample_weight, row {row}: {weights[row]} is negative; give 0 or more")
    if not any(weights):
        raise InputError("sample_weight: every weight is zero; give some rows a positive weight")
    return weights


def check_length(what: str, length: int, n_rows: int) -> None:
    """Refuse a sequence that does not have one entry for each row."""
    if length != n_rows:
        raise InputError(
            f"{what} has {length:,} entries for {n_rows:,} rows; give one for each row"
        )


def check_row_order(**arguments: Any) -> dict[str, Any]:
    """Refuse pandas objects whose indexes hold the same labels in different orders.

    Rows are paired by position, where pandas would pair them by label. Return the first such
    argument without its data, to check later ones against.
    """
    indexed = [(name, value.index) for name, value in arguments.items() if hasattr(value, "iloc")]
    for (first, ours), (second, theirs) in combinations(indexed, 2):
        if not ours.equals(theirs) and Counter(ours) == Counter(theirs):
            raise InputError(
                f"{second}: its index has the labels of {first}'s in another order; pass "
                f"{second}.loc[{first}.index] to pair rows by label, or {second}.to_numpy() to "
                "pair them by position"
            )
    return {name: SimpleNamespace(iloc=None, index=index) for name, index in indexed[:1]}


def read_labels(y: Any, what: str = "y") -> list[Any]:
    """Return labels as plain Python values that can be sorted."""
    labels = _as_list(y, what, "give one label for each row")
    kinds = set(map(type, labels))
    if any(hasattr(kind, "item") for kind in kinds):
        labels = [label.tolist() if hasattr(label, "item") else label for label in labels]
    try:
        distinct = set(labels)
        if not any(map(_is_missing, distinct)):
            sorted(distinct)
            return labels
    except TypeError:
        pass
    for row, label in enumerate(labels):
        place = f"{what}, row {row}: {show_value(label)}"
        if isinstance(label, (list, dict, set)):
            raise InputError(f"{place} is not a label; give a flat sequence, one label a row")
        if _is_missing(label):
            raise InputError(f"{place} is not a label; drop the row or fill it")
        try:
            sorted([label, labels[0]])
        except TypeError:
            raise InputError(
                f"{place} cannot be sorted with {show_value(labels[0])} in row 0; "
                "give labels of one type"
            ) from None
    raise InputError(f"{what}: the labels cannot be sorted; give numbers or text")


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label) or label in (1e999, -1e999)
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        return True


def _as_list(values: Any, what: str, remedy: str) -> list[Any]:
    if type(values) is list:
        return values
    if hasattr(values, "columns"):
        raise InputError(f"{what}: got a table; {remedy}")
    if methods := [name for name in ("to_pylist", "to_list", "tolist") if hasattr(values, name)]:
        values = getattr(values, methods[0])()
    elif hasattr(values, "__array__"):
        values = values.__array__().tolist()
    if isinstance(values, (str, bytes, dict, set, frozenset)) or not hasattr(values, "__iter__"):
        raise InputError(f"{what}: got {show_value(values)}; {remedy}")
    return list(values)


def _all_plain(totals: Iterable[Any]) -> bool:
    """Say whether sums of values show them all to be Python's own finite numbers."""
    try:
        total = sum(totals, 0.0)
    except (TypeError, ValueError, OverflowError):
        return False
    return type(total) is float and isfinite(total)


def _finite(values: Sequence[Any], place: Callable[[int], str]) -> Sequence[float]:
    """Return the values as Python's numbers, or say which is not a finite number."""
    if _all_plain(values):
        return values
    numbers = []
    for i, value in enumerate(values):
        try:
            is_real = not isinstance(value, (str, bytes, complex)) and not hasattr(value, "__len__")
            number = float(value) if is_real else None
        except (TypeError, ValueError, OverflowError):
            number = None
        if number is None or not isfinite(number):
            remedy = "encode text as numbers" if isinstance(value, str) else "drop or fill it"
            raise InputError(
                f"{place(i)}: expected a finite number, got {show_value(value)}; {remedy}"
            )
        numbers.append(number)
    return numbers


def _checked_rows(rows: list[Any]) -> list[Any]:
    kinds = set(map(type, rows))
    if not kinds <= {list, tuple} and not all(issubclass(kind, dict) for kind in kinds):
        rows = [_as_row(row, i, rows[0]) for i, row in enumerate(rows)]
    if rows and isinstance(rows[0], dict):
        if _all_plain(map(sum, map(dict.values, rows))):
            return rows
        return [
            dict(zip(row, _finite_row(i, list(row), row.values()))) for i, row in enumerate(rows)
        ]
    if len(set(map(len, rows))) > 1:
        i = next(i for i, row in enumerate(rows) if len(row) != len(rows[0]))
        raise InputError(
            f"X, row {i}: {len(rows[i])} values, but row 0 has {len(rows[0])}; "
            "give every row the same columns"
        )
    if _all_plain(map(sum, rows)):
        return rows
    return [_finite_row(i, range(len(row)), row) for i, row in enumerate(rows)]


def _finite_row(i: int, names: Sequence[Hashable], values: Iterable[Any]) -> Sequence[float]:
    return _finite(list(values), lambda j: f"X, row {i}, column {show_value(names[j])}")


def _as_row(row: Any, i: int, first: Any) -> Any:
    if hasattr(row, "items") != hasattr(first, "items") or named_cells(row):
        raise _unlike_the_first(i)
    return dict(row) if hasattr(row, "items") else _as_list(row, f"X, row {i}", _ROWS_WANTED)


def _unlike_the_first(i: int) -> InputError:
    return InputError(f"X, row {i}: not the same kind of row as row 0; {_ROWS_WANTED}")


def _from_records(rows: list[Any]) -> Columns:
    """Return rows that have names by columns, in the order of the first row's names."""
    names: Sequence[Any] = ()
    matched = []
    for i, cells in enumerate(map(named_cells, rows)):
        if cells is None:
            raise _unlike_the_first(i)
        own, values = cells
        names = names or own
        if own != names:
            if Counter(own) != Counter(names):
                raise InputError(
                    f"X, row {i}: it has {column_list(own)}, but row 0 has {column_list(names)}; "
                    "give every row the same columns"
                )
            values = list(map(dict(zip(own, values)).get, names))
        matched.append(values)
    return _from_frame(dict(zip(names, zip(*matched))), list(names), len(rows))


def _from_sparse_rows(rows: list[dict[Hashable, float]]) -> Columns:
    by_name: dict[Any, dict[int, float]] = {name: {} for name in set().union(*rows)}
    for i, row in enumerate(rows):
        for name, x in row.items():
            if x:
                by_name[name][i] = x
    try:
        names = sorted(by_name)
    except TypeError:  # such as words beside pairs of words
        names = sorted(by_name, key=repr)
    return Columns([by_name[name] for name in names], len(rows), names, sparse=True)


def _from_frame(frame: Any, names: list[Any], n_rows: int) -> Columns:
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"X: column {show_value(twice)} appears twice; rename one")

    def column(name: Hashable) -> Sequence[float]:
        cells = frame[name]
        kind = str(getattr(cells, "dtype", getattr(cells, "type", "")))
        if kind.lower().startswith(("categor", "enum", "dictionary")):  # pandas, polars, Arrow
            raise InputError(
                f"X, column {show_value(name)}: it is declared a category, which one slope cannot "
                "stand for; use TableModel, or give a 0/1 column for each level but the first"
            )
        values = _as_list(cells, "X", _ROWS_WANTED)
        return _finite(values, lambda i: f"X, row {i}, column {show_value(name)}")

    return Columns([column(name) for name in names], n_rows, names)


def _from_sparse_matrix(matrix: Any) -> Columns:
    if len(matrix.shape) != 2:
        raise InputError(f"X: got a sparse array of shape {matrix.shape}; {_ROWS_WANTED}")
    matrix = matrix.tocsc(copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    starts, rows, values = matrix.indptr.tolist(), matrix.indices.tolist(), matrix.data.tolist()

    def column(j: int) -> Column:
        span = slice(starts[j], starts[j + 1])
        places = rows[span]
        return dict(zip(places, _finite(values[span], lambda k: f"X, row {places[k]}, column {j}")))

    return Columns([column(j) for j in range(matrix.shape[1])], matrix.shape[0])
