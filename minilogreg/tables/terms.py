"""A model's terms: what a formula learns from the training rows, and the design columns it makes.

A design column is a product of expressions, one for each variable of its term. Levels, knots and
polynomials are written into the expressions, so new rows need nothing else.
"""

from __future__ import annotations

from itertools import product, repeat
from math import prod
from operator import add

from ..inputs.columns import Columns, dense_column
from ..inputs.text import printable_text, show_value
from ..reference import InputError
from .bases import natural_splines, orthogonal_polynomials
from .expressions import (
    ZERO_TREE,
    CodedColumn,
    Evaluator,
    derivative_of,
    is_condition,
    operands_of,
    sources_of,
    tree_from_data,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

    from ..inputs.columns import Column
    from .expressions import LevelsByColumn, Tree, TypedColumns
    from .formula import Formula, Variable

    RowNamer = Callable[[int], str]

MAX_INTERACTION_COLUMNS = 100_000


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
        seen = set()
        for name in self.names:
            if name in seen:
                raise InputError(f"two terms are named {show_value(name)}; rename a column")
            seen.add(name)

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
            _refuse_faulty_rows(rows, place)
        marks = [not column.binary for column in self.columns] if standardize else None
        return Expansion(Columns(design, n_rows, self.names, marks), offset, rows.faults)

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


def learn_terms(
    formula: Formula,
    columns: TypedColumns,
    n_rows: int,
    counts: Sequence[float] | None = None,
    place: RowNamer = "row {}".format,
) -> TermList:
    """Return a formula's terms as learnt on these rows, each of which stands for `counts` rows.

    >>> from .formula import parse_formula
    >>> columns = {"x": [1.0, 2.0, 4.0], "g": CodedColumn([0, 1, 1], ["a", "b"])}
    >>> terms = learn_terms(parse_formula("y ~ x*g", ["y", "x", "g"]), columns, 3)
    >>> dict(zip(terms.names, terms.expand(columns, 3).X.columns))
    {'x': [1.0, 2.0, 4.0], 'g=b': {1: 1.0, 2: 1.0}, 'x:g=b': {1: 2.0, 2: 4.0}}
    """
    rows = Evaluator(columns, n_rows)
    learnt, categories = {}, set()
    for variable in formula.variables:
        levels = _level_columns(variable, columns)
        if levels is not None:
            categories.add(variable)
        learnt[variable] = (
            _number_columns(variable, rows, counts, place) if levels is None else levels
        )

    terms, size = [], 0
    for term, contrasted in zip(formula.terms, _contrasted_variables(formula, categories)):
        parts = [learnt[v][1:] if v in contrasted else learnt[v] for v in term]
        names = [variable.name for variable in term]
        size += prod(map(len, parts)) if len(term) > 1 else 0
        if size > MAX_INTERACTION_COLUMNS:
            raise InputError(
                f"formula: with {show_value(':'.join(names))} the interactions have over "
                f"{MAX_INTERACTION_COLUMNS:,} columns; ask for fewer, or pool rare levels"
            )
        terms.append(ModelTerm(names, _crossed_columns(parts) if len(term) > 1 else parts[0]))
    offsets = [DesignColumn(v.name, [_bound(v.tree, columns, v.name)]) for v in formula.offsets]
    return TermList(terms, offsets, formula.intercept)


def response_values(
    formula: Formula, columns: TypedColumns, n_rows: int, place: RowNamer = "row {}".format
) -> tuple[Sequence[float], list[float] | None]:
    """Return y and the trials, if there are any, for a left side that is not just a column."""
    rows, name = Evaluator(columns, n_rows), formula.response_name
    parts = [rows.values(_bound(tree, columns, name), name) for tree in formula.response]
    trials = _sum_of_columns(rows, parts, name) if len(parts) == 2 else None
    if trials is not None:
        for row, least in enumerate(map(min, *parts)):
            if least < 0:
                rows.faults.setdefault(row, f"a count is {least:g} in {printable_text(name)}")
    _refuse_faulty_rows(rows, place)
    return parts[0], trials


def _contrasted_variables(formula: Formula, categories: set[Variable]) -> Iterator[set[Variable]]:
    """Yield, for each term, the categories whose reference level gets no column in it.

    R's rule: those for which the rest of the term is empty, or lies within an earlier term. With
    no intercept, the model's first category keeps every level.
    """
    earlier: dict[Variable, list[set[Variable]]] = {}
    lacks_constant = not formula.intercept
    for term in formula.terms:
        whole, contrasted = set(term), set()
        for variable in filter(categories.__contains__, term):
            rest = whole - {variable}
            candidates = min((earlier.get(other, []) for other in rest), key=len, default=[rest])
            if not lacks_constant and any(map(rest.issubset, candidates)):
                contrasted.add(variable)
            lacks_constant = False
        for variable in term:
            earlier.setdefault(variable, []).append(whole)
        yield contrasted


def _crossed_columns(parts: Sequence[Sequence[DesignColumn]]) -> list[DesignColumn]:
    """Return every product of one column from each part, with the first varying fastest."""
    crossed = []
    for backwards in product(*reversed(parts)):
        chosen = backwards[::-1]
        name, factors = ":".join(c.name for c in chosen), [c.factors[0] for c in chosen]
        crossed.append(DesignColumn(name, factors, all(c.binary for c in chosen)))
    return crossed


def _level_columns(variable: Variable, columns: TypedColumns) -> list[DesignColumn] | None:
    """Return an indicator for every level of a variable, or None if it is no category."""
    name, tree = variable.name, variable.tree
    if variable.kind not in ("plain", "factor"):
        return None
    if is_condition(tree):
        tree = _bound(tree, columns, name)
        outcomes = {"FALSE": ("==", tree, ZERO_TREE), "TRUE": tree}
        return [DesignColumn(f"{name}={word}", [holds], True) for word, holds in outcomes.items()]
    if tree[0] == "column" and isinstance(column := columns[tree[1]], CodedColumn):
        return [DesignColumn(f"{tree[1]}={v}", [("is", tree[1], v)], True) for v in column.levels]
    if variable.kind == "factor":
        raise InputError(f"{show_value(name)}: its column was read as numbers; make it a category")
    return None


def _number_columns(
    variable: Variable, rows: Evaluator, counts: Sequence[float] | None, place: RowNamer
) -> list[DesignColumn]:
    """Return the one column of a number, or the basis of a polynomial or a spline."""
    name = variable.name
    x = _bound(variable.tree, rows.columns, name)
    values = rows.values(x, name)
    _refuse_faulty_rows(rows, place)
    if variable.kind == "plain":
        return [DesignColumn(name, [x], all(map({0.0, 1.0}.__contains__, values)))]
    totals: dict[float, float] = {}
    for value, count in zip(values, repeat(1.0) if counts is None else counts):
        if count:
            totals[value] = totals.get(value, 0.0) + count
    try:
        if variable.raw:
            trees: list[Tree] = [("^", x, ("number", k + 1.0)) for k in range(variable.size)]
        elif variable.kind == "poly":
            trees = orthogonal_polynomials(x, totals, variable.size)
        else:
            trees = natural_splines(x, totals, variable.size, variable.knots)
    except InputError as error:
        raise InputError(f"{printable_text(name)}: {error}") from None
    return [DesignColumn(f"{name}[{k}]", [tree]) for k, tree in enumerate(trees, 1)]


def _bound(tree: Tree, columns: TypedColumns, name: str) -> Tree:
    """Return a formula's expression, checked against the columns' kinds and with their levels."""
    equality = tree[0] in ("==", "!=") and (tree[1][0], tree[2][0]) == ("column", "number")
    if equality and isinstance(columns[tree[1][1]], CodedColumn):
        test = _bound(("is", tree[1][1], tree[2][1]), columns, name)
        return test if tree[0] == "==" else ("==", test, ZERO_TREE)
    if tree[0] == "number":
        return tree
    if tree[0] not in ("column", "is"):
        return (tree[0], *[_bound(operand, columns, name) for operand in operands_of(tree)])
    column = columns[tree[1]]
    if not isinstance(column, CodedColumn):
        if tree[0] == "column":
            return tree
        fault = "holds numbers; compare it with a number, without quotes"
    elif tree[0] == "column":
        fault = 'is read as levels, not numbers; compare it with one, as in I(x == "a")'
    else:
        spelling = tree[2] if isinstance(tree[2], str) else f"{tree[2]:.15g}"
        truth = {0.0: "FALSE", 1.0: "TRUE"}.get(tree[2])
        for level in column.levels:
            if level == tree[2] or str(level) == spelling or str(level).upper() == truth:
                return ("is", tree[1], level)
        some = ", ".join(map(show_value, column.levels[:12]))
        fault = f"has no level {show_value(spelling)} in the rows used; use one such as {some}"
    raise InputError(f"{printable_text(name)}: column {show_value(tree[1])} {fault}")


def _sum_of_columns(rows: Evaluator, columns: Sequence[Column], name: str) -> list[float]:
    total = [0.0] * rows.n_rows
    for column in columns:
        total = rows.apply("+", add, [total, dense_column(column, rows.n_rows)], name)
    return total


def _refuse_faulty_rows(rows: Evaluator, place: RowNamer) -> None:
    if rows.faults:
        first, others = min(rows.faults), len(rows.faults) - 1
        more = f" (and {others:,} more)" if others else ""
        raise InputError(
            f"{place(first)}{more}: {rows.faults[first]}; change the formula, or drop such rows"
        )
