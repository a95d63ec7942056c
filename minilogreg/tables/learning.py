"""From a formula to its terms: what is learnt from the training rows, by R's rules."""

from __future__ import annotations

from itertools import product, repeat
from math import prod

from ..inputs.text import printable_text, show_value
from ..reference import InputError
from .bases import natural_splines, orthogonal_polynomials
from .expressions import ZERO_TREE, CodedColumn, Evaluator, is_condition, operands_of
from .terms import DesignColumn, ModelTerm, TermList

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .expressions import Tree, TypedColumns
    from .formula import Formula, Variable
    from .terms import RowNamer

MAX_INTERACTION_COLUMNS = 100_000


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


def response_terms(name: str, response: Sequence[Tree], columns: TypedColumns) -> TermList:
    """Return a response as a design: one column of 0 and 1, or the successes and the failures."""
    parts = [DesignColumn(name, [_bound(tree, columns, name)]) for tree in response]
    return TermList([ModelTerm([name], parts)], [], False)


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
    return None


def _number_columns(
    variable: Variable, rows: Evaluator, counts: Sequence[float] | None, place: RowNamer
) -> list[DesignColumn]:
    """Return the one column of a number, or the basis of a polynomial or a spline."""
    name = variable.name
    x = _bound(variable.tree, rows.columns, name)
    values = rows.values(x, name)
    rows.refuse_faults(place)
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
