"""From a table to the design: first its typed columns, then the terms that they make."""

from __future__ import annotations

from collections import Counter

from ..inputs.columns import Columns
from ..reference import InputError
from .columns import CategoryColumn, gap_reason
from .messages import list_cells, quote_cell
from .table import Table, position_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from ..inputs.columns import Column
    from .columns import ColumnValues, TypedColumn


class TypedRows:
    """Each source column's `values`, gaps unfilled, and the `reasons` of rows that have no score.

    `assumed` counts the cells that were filled or not known, by what was done with them.
    """

    def __init__(self) -> None:
        self.values: list[ColumnValues] = []
        self.reasons: dict[int, list[str]] = {}
        self.assumed: Counter[str] = Counter()


class Encoding:
    """A model's source `columns` and their `terms`. A column may appear twice.

    A column of numbers has one term. A category has an entry for each level: its term's name, or
    None. By default the first level has none and the others are named `column=level`. `missing`
    holds the words that stand for a gap in any column. `inputs`, if it is known, names all the
    columns that the model was given, in their order.
    """

    def __init__(
        self,
        columns: Sequence[TypedColumn],
        missing: Collection[str] = (),
        terms: Sequence[Sequence[str | None]] | None = None,
        inputs: Sequence[str] = (),
    ) -> None:
        self.columns, self.missing, self.inputs = list(columns), sorted(missing), list(inputs)
        self.terms = list(map(_default_terms, columns) if terms is None else map(list, terms))

    @property
    def term_names(self) -> list[str]:
        return [term for terms in self.terms for term in terms if term is not None]

    @property
    def sparse(self) -> bool:
        """Whether a record need not have every column."""
        return any(column.optional for column in self.columns)

    def read(self, table: Table) -> TypedRows:
        """Read a table's cells as the model's typed columns."""
        table, typed = self._with_own_names(table), TypedRows()
        own_names = {column.name for column in self.columns}
        if table.is_file and self.sparse and own_names.isdisjoint(table.names):
            names = list_cells([column.name for column in self.columns])
            raise InputError(f"the file has none of the model's columns, which are {names}")
        for column in self.columns:
            if column.optional and column.name not in table:
                typed.values.append({})
                continue
            name = table.find(column.name, own_names)
            rows, part = table.given(name) if column.optional else (range(len(table)), table)
            reading = column.read(part, name, self.missing)
            typed.values.append(
                dict(zip(rows, reading.values)) if column.optional else reading.values
            )
            faults, shown = reading.strays, quote_cell(column.name)
            if column.fill is None and not column.optional:
                faults.update(dict.fromkeys(reading.gaps, gap_reason(column.name)))
            elif reading.gaps:
                typed.assumed[f"a gap in {shown} was filled"] = len(reading.gaps)
            if reading.unseen:
                typed.assumed[f"a level of {shown} was not among its own"] = len(reading.unseen)
            for i, reason in faults.items():
                if reason not in typed.reasons.setdefault(rows[i], []):
                    typed.reasons[rows[i]].append(reason)
        return typed

    def _with_own_names(self, table: Table) -> Table:
        """Take the columns 0, 1… for x0, x1…, and let each record spell a name in its own way."""
        numbered = [name for name in table.names if name.isdecimal()]
        by_position = position_names(len(numbered))
        in_order = numbered == [name[1:] for name in by_position]
        if numbered and in_order and self.inputs == by_position and "x0" not in table:
            names = [f"x{name}" if name.isdecimal() else name for name in table.names]
            return Table(names, table.columns, len(table), table.lines, table.conventions)
        own_names = {column.name for column in self.columns}
        if table.is_file or self.sparse or own_names.issuperset(table.names):
            return table
        strangers = Table([name for name in table.names if name not in own_names], [], 0)
        columns = dict(zip(table.names, table.columns))
        for name in own_names & columns.keys():
            for other in strangers.namesakes(name) if None in columns[name] else ():
                columns[name] = [
                    b if a is None else a for a, b in zip(columns[name], columns[other])
                ]
        return Table(list(columns), list(columns.values()), len(table))

    def expand(
        self, values: Sequence[ColumnValues], n_rows: int, standardize: bool = False
    ) -> Columns:
        """Return the design. `standardize` marks the columns of numbers, but not those of flags."""
        design: list[Column] = []
        marks: list[bool] = []
        for column, terms, read in zip(self.columns, self.terms, values):
            filled = column.filled(read, n_rows)
            if isinstance(column, CategoryColumn):
                design += _indicators(filled, terms)
                marks += [False] * (len(design) - len(marks))
            else:
                design.append(filled)
                marks.append(not column.is_flag)
        return Columns(design, n_rows, self.term_names, marks if standardize else None)


def _default_terms(column: TypedColumn) -> list[str | None]:
    if isinstance(column, CategoryColumn):
        return [None, *(f"{column.name}={level}" for level in column.levels[1:])]
    return [column.name]


def _indicators(codes: ColumnValues, terms: Sequence[str | None]) -> list[Column]:
    flags: list[dict[int, float]] = [{} for _ in range(len(terms) + 2)]  # two for negative codes
    for row, code in codes.items() if isinstance(codes, dict) else enumerate(codes):
        flags[code][row] = 1.0
    return [flag for flag, term in zip(flags, terms) if term is not None]
