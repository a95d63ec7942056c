"""From a table to the design: first its typed columns, then the terms that they make."""

from __future__ import annotations

from collections import Counter

from ..inputs.columns import RepeatedRows, dense_column, find_repeats
from ..inputs.text import printable_text
from ..reference import InputError
from .columns import CategoryColumn, cell_reason, gap_reason
from .expressions import CodedColumn, Evaluator
from .messages import list_cells, quote_cell
from .table import Table, position_names
from .terms import DesignColumn, Expansion, ModelTerm, TermList

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

    from ..inputs.columns import Column
    from .columns import ColumnValues, TypedColumn
    from .expressions import TypedColumns
    from .terms import RowNamer


class TypedRows:
    """Each source column's `values`, gaps unfilled, and the `reasons` of rows that have no score.

    `assumed` counts the cells that were filled or not known, by what was done with them.
    """

    def __init__(self) -> None:
        self.values: list[ColumnValues] = []
        self.reasons: dict[int, list[str]] = {}
        self.assumed: Counter[str] = Counter()


class Encoding:
    """A model's source `columns` and their `terms`, by default one for each.

    `missing` holds the words that stand for a gap in any column. `inputs`, if it is known, names
    all the columns that the model was given, in their order.
    """

    def __init__(
        self,
        columns: Sequence[TypedColumn],
        missing: Collection[str] = (),
        terms: TermList | None = None,
        inputs: Sequence[str] = (),
    ) -> None:
        self.columns, self.missing, self.inputs = list(columns), sorted(missing), list(inputs)
        self.sources, self.terms = keyed_sources(columns), terms or plain_terms(columns)

    @property
    def referenced(self) -> list[CategoryColumn]:
        """The categories whose levels are set against the first, which so has no column."""
        own, text = set(self.terms.names), "\n".join(self.terms.names)
        return [
            c
            for c in self.columns
            if isinstance(c, CategoryColumn) and f"{c.name}={c.reference}" not in own
            if len(c.levels) == 1 or f"{c.name}={c.levels[1]}" in text
        ]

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
            values = reading.values
            typed.values.append(dict(zip(rows, values)) if column.optional else values)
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
                pairs = zip(columns[name], columns[other])
                columns[name] = [alike if own is None else own for own, alike in pairs]
        return Table(list(columns), list(columns.values()), len(table))

    def filled(self, values: Sequence[ColumnValues], n_rows: int) -> TypedColumns:
        """Return the columns as the terms take them: by their keys, and with no gaps."""
        typed: dict[str, Column | CodedColumn] = {}
        for (key, column), read in zip(self.sources.items(), values):
            whole = column.filled(read, n_rows)
            typed[key] = whole
            if isinstance(column, CategoryColumn):
                typed[key] = CodedColumn(whole, column.levels)
        return typed

    def unscored_rows(self, filled: TypedColumns) -> dict[int, str]:
        """Return a reason for each row that has a level which gets no score."""
        rows, reasons = Evaluator(filled, 0), {}
        for key, column in self.sources.items():
            for level in column.unscored if isinstance(column, CategoryColumn) else ():
                for row in rows.product([("is", key, level)], key):
                    reasons[int(row)] = cell_reason("level with an infinite term", key, level)
        return reasons

    def expand(
        self,
        values: Sequence[ColumnValues],
        n_rows: int,
        standardize: bool = False,
        place: RowNamer | None = None,
    ) -> Expansion:
        """Return the design of these values, as `TermList.expand` does."""
        dense: Any = [] if self.sparse else values
        repeats = find_repeats(n_rows, lambda part: zip(*(read[part] for read in dense)))
        if repeats:
            rows, index = repeats
            filled = self.filled(list(zip(*rows)), len(rows))
            once = self.terms.expand(filled, len(rows), standardize)
            if not once.faults:  # which each row must report
                offset = once.offset and list(map(once.offset.__getitem__, index))
                return Expansion(RepeatedRows(once.X, index), offset, {})
        return self.terms.expand(self.filled(values, n_rows), n_rows, standardize, place)

    def responses(
        self, values: Sequence[ColumnValues], n_rows: int
    ) -> tuple[list[Any], list[float] | None, dict[int, str]]:
        """Return y, any trials, and the rows' faults, where the terms are those of a response."""
        design, name = self.expand(values, n_rows), printable_text(self.terms.names[0])
        y, *failures = (list(dense_column(column, n_rows)) for column in design.X.columns)
        if not failures:
            odd = {i: f"{name} is {x:g}, not 0 or 1" for i, x in enumerate(y) if x not in (0, 1)}
            return [int(x == 1) for x in y], None, {**odd, **design.faults}
        pairs = list(zip(y, *failures))
        trials = [k + rest for k, rest in pairs]
        negative = [i for i, pair in enumerate(pairs) if min(pair) < 0]
        odd = {i: f"{y[i]:g} successes in {trials[i]:g} trials" for i in negative}
        return y, trials, {**odd, **design.faults}


def keyed_sources(columns: Sequence[TypedColumn]) -> dict[str, TypedColumn]:
    """Return the columns by the keys that terms use: their names, and x' for a second x."""
    sources: dict[str, TypedColumn] = {}
    for column in columns:
        key = column.name
        while key in sources:
            key += "'"
        sources[key] = column
    return sources


def plain_terms(
    columns: Sequence[TypedColumn], names: Sequence[Sequence[str | None]] | None = None
) -> TermList:
    """Return a term for each column: its number, or an indicator for each level but the first.

    `names` may list, for each column, the name of its number or of each level; None has no column.
    """
    terms = []
    for j, (key, column) in enumerate(keyed_sources(columns).items()):
        if isinstance(column, CategoryColumn):
            usual = [None, *(f"{column.name}={level}" for level in column.levels[1:])]
            named = zip(names[j] if names else usual, column.levels)
            own = [DesignColumn(n, [("is", key, x)], True) for n, x in named if n is not None]
        else:
            name = str(names[j][0]) if names else column.name
            own = [DesignColumn(name, [("column", key)], column.is_flag)]
        terms.append(ModelTerm([column.name], own))
    return TermList(terms, [], True)
