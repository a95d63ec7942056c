"""A model's terms: the one way from its typed columns to the columns of its design.

A design column is a product of expressions, one for each variable of its term. Levels, knots and
polynomials are written into the expressions, so new rows need nothing else.
"""

from __future__ import annotations

from operator import add

from ..inputs.columns import Columns, dense_column
from ..reference import InputError
from .expressions import Evaluator, derivative_of, sources_of, tree_from_data

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ..inputs.columns import Column
    from .expressions import LevelsByColumn, Tree, TypedColumns

    RowNamer = Callable[[int], str]


class DesignColumn:
    """The product of the `factors`. If `binary` it was 0 or 1 in training, and is never scaled."""

    def __init__(self, name: str, factors: Sequence[Tree], binary: bool = False) -> None:
        self.name = name
        self.factors = factors
        self.binary = binary


class ModelTerm:
    """The interaction of some variables, or one alone, with its design columns."""

    def __init__(self, variables: Sequence[str], columns: Sequence[DesignColumn]) -> None:
        self.variables = variables
        self.columns = columns
        self.name = ":".join(variables)

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(s for c in self.columns for s in sources_of(*c.factors)))


class Expansion:
    """Rows as a design `X` and an `offset`. A row in `faults` has a reason, and no true values."""

    def __init__(self, X: Columns, offset: list[float] | None, faults: dict[int, str]) -> None:
        self.X = X
        self.offset = offset
        self.faults = faults

    def take(self, rows: Sequence[int]) -> Expansion:
        """Return these rows, which are ascending and have no fault."""
        if len(rows) == len(self.X):
            return self
        return Expansion(self.X.take(rows), self.offset and [self.offset[i] for i in rows], {})


class TermList:
    """The learnt terms. `spans[i]` holds the positions of term i's columns in the design."""

    def __init__(
        self, terms: Sequence[ModelTerm], offsets: Sequence[DesignColumn], intercept: bool
    ) -> None:
        self.terms = terms
        self.offsets = offsets
        self.intercept = intercept
        self.columns: list[DesignColumn] = []
        self.spans = []
        for term in terms:
            self.spans.append(range(len(self.columns), len(self.columns) + len(term.columns)))
            self.columns += term.columns
        self.names = [column.name for column in self.columns]

    def containing(self, i: int) -> list[int]:
        """Return the terms that a type II test of term i leaves out of both its models."""
        own = set(self.terms[i].variables)
        return [j for j, term in enumerate(self.terms) if own < set(term.variables)]

    def expand(
        self,
        columns: TypedColumns,
        n_rows: int,
        standardize: bool = False,
        place: RowNamer | None = None,
    ) -> Expansion:
        """Return these rows' design. Given `place`, which names a row, a fault is an error."""
        rows = Evaluator(columns, n_rows)
        design = [rows.product(column.factors, column.name) for column in self.columns]
        offsets = [rows.product(offset.factors, offset.name) for offset in self.offsets]
        offset = _sum_of_columns(rows, offsets, "the offset") if offsets else None
        if place:
            rows.refuse_faults(place)
        marks = [not column.binary for column in self.columns] if standardize else None
        return Expansion(Columns(design, n_rows, self.names, marks), offset, rows.faults)

    def places_of(self, source: str) -> list[int]:
        """Return the positions of the design's columns that rest on a source column."""
        return [j for j, c in enumerate(self.columns) if source in sources_of(*c.factors)]

    def vary(self, design: Expansion, columns: TypedColumns, source: str) -> Expansion:
        """Return the design of rows that differ from this design's in one source column."""
        places, whole = self.places_of(source), list(design.X.columns)
        own = TermList([ModelTerm([], [self.columns[j] for j in places])], self.offsets, False)
        part = own.expand(columns, len(design.X))
        for j, column in zip(places, part.X.columns):
            whole[j] = column
        return Expansion(Columns(whole, len(design.X), self.names), part.offset, part.faults)

    def slopes(self, columns: TypedColumns, n_rows: int, source: str) -> Expansion:
        """Return the derivatives of the design and the offset with respect to a number column.

        It is refused for a column that the formula compares with something.
        """
        rows = Evaluator(columns, n_rows)

        def slope(column: DesignColumn) -> Column:
            name, factors = f"the slope of {column.name}", column.factors
            product_rule = [
                rows.product([*factors[:i], derivative_of(tree, source), *factors[i + 1 :]], name)
                for i, tree in enumerate(factors)
                if source in sources_of(tree)
            ]
            return _sum_of_columns(rows, product_rule, name) if product_rule else {}

        design = Columns(list(map(slope, self.columns)), n_rows, self.names)
        offsets = list(map(slope, self.offsets))
        offset = _sum_of_columns(rows, offsets, "the offset") if offsets else None
        return Expansion(design, offset, rows.faults)

    def to_data(self) -> dict[str, Any]:
        """Return all that was learnt, ready for `json.dumps`."""
        terms = [
            {"variables": term.variables, "columns": [dict(vars(c)) for c in term.columns]}
            for term in self.terms
        ]
        offsets = [dict(vars(offset)) for offset in self.offsets]
        return {"intercept": self.intercept, "terms": terms, "offsets": offsets}


def terms_from_data(data: Any, levels: LevelsByColumn) -> TermList:
    """Return the terms that `to_data` gave, checked against each source column's levels."""

    def field(parent: Any, key: str, kind: type) -> Any:
        if not isinstance(parent, dict) or type(parent.get(key)) is not kind:
            raise InputError(f'"{key}" of the terms is missing, or has the wrong type')
        return parent[key]

    def column(saved: Any) -> DesignColumn:
        factors = [tree_from_data(tree, known) for tree in field(saved, "factors", list)]
        if not factors:
            raise InputError('"factors" of the terms is empty')
        return DesignColumn(field(saved, "name", str), factors, field(saved, "binary", bool))

    def term(saved: Any) -> ModelTerm:
        variables = field(saved, "variables", list)
        if set(map(type, variables)) != {str}:
            raise InputError('"variables" of the terms must be names')
        return ModelTerm(variables, list(map(column, field(saved, "columns", list))))

    known = {name: None if given is None else set(given) for name, given in levels.items()}
    terms, offsets = field(data, "terms", list), field(data, "offsets", list)
    intercept = field(data, "intercept", bool)
    return TermList(list(map(term, terms)), list(map(column, offsets)), intercept)


def _sum_of_columns(rows: Evaluator, columns: Sequence[Column], name: str) -> list[float]:
    total = [0.0] * rows.n_rows
    for column in columns:
        total = rows.apply("+", add, [total, dense_column(column, rows.n_rows)], name)
    return total
