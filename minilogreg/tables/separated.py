"""Terms with no estimate: the levels and rows concerned, the remedies, what can be saved."""

from __future__ import annotations

from itertools import product, repeat
from math import fsum, prod

from ..inference.effects import alias_rules, rows_that_break
from ..inputs.text import printable_text
from ..reference import PROMISE, InputError
from .columns import CategoryColumn
from .expressions import CodedColumn, sources_of
from .messages import count_of, list_cells, quote_cell, with_way_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping, Sequence
    from typing import Any

    from ..fitting.limit import Constraint
    from ..inference.figures import Inference
    from ..inference.summary import Summary
    from ..reference import SeparationError
    from .encoding import Encoding
    from .expressions import Tree
    from .roles import TableSettings
    from .terms import Expansion
    from .training import TableTraining

_LEVELS_SHOWN, _PLACES_SHOWN = 5, 20


def separation_refusal(error: SeparationError, data: TableTraining) -> str:
    """Return the estimator's refusal with the levels concerned, and with a table's remedies."""
    blamed, cause = _sources_behind(data.encoding, error.columns), str(error).rpartition("; ")[0]
    remedy = _remedies(data, blamed)
    # Firth's method keeps the tests, but is slow where every row is separated.
    way_on = _way_on(_allows_firth(data) and error.kind != "complete")
    if not set(blamed).isdisjoint(data.roles.unpenalised):
        remedy = "take those columns out of unpenalised=[...], and set a penalty"
        way_on = {"unpenalised": None, "l2": "auto"}
    return with_way_on("\n".join([f"{cause}; {remedy}", *_levels_lacking(data, blamed)]), **way_on)


def separation_notes(data: TableTraining, summary: Summary) -> list[str]:
    """Return what a table with infinite terms says of them."""
    open_terms = {term.name for term in summary.terms if term.coef is None}
    blamed = _sources_behind(data.encoding, open_terms)
    places, unit = data.account.places_of_kept(summary.separated_rows), data.account.unit
    some = ", ".join(map(str, places[:_PLACES_SHOWN])) + ", ..." * (len(places) > _PLACES_SHOWN)
    lines = [
        f"Separation: the terms without a number rule out a class in {count_of(len(places), 'row')}"
        f" ({unit}{'s' * (len(places) > 1)} {some}). The other terms are exact in that limit.",
        *_levels_lacking(data, blamed),
    ]
    return ["\n".join(lines), f"For finite estimates, {_remedies(data, blamed)}."]


def _sources_behind(encoding: Encoding, names: Collection[object]) -> list[str]:
    trees = [tree for c in encoding.terms.columns if c.name in names for tree in c.factors]
    return list(dict.fromkeys(sources_of(*trees)))


def _finite_fits(firth: bool) -> str:
    return "use Firth's method with firth=True, or " * firth + 'set a penalty with l2="auto"'


def _way_on(firth: bool) -> dict[str, Any]:
    return {"firth": True} if firth else {"l2": "auto"}


def _allows_firth(data: TableTraining) -> bool:
    return len(data.target.levels) == 2 and not data.groups


def _remedies(data: TableTraining, blamed: list[str]) -> str:
    without = f", or {data.roles.how_to_leave_out(blamed)}" if blamed else ""
    return _finite_fits(_allows_firth(data)) + without


def _categories(data: TableTraining) -> Iterator[tuple[CategoryColumn, Any]]:
    """Yield each category of the model, and its rows' codes."""
    filled = data.encoding.filled(data.values, len(data.y)).values()
    for column, typed in zip(data.encoding.columns, filled):
        if isinstance(column, CategoryColumn) and isinstance(typed, CodedColumn):
            yield column, typed.codes


def _levels_lacking(data: TableTraining, blamed: list[str]) -> list[str]:
    """Describe the levels that lack a class. One may be a reference, which no term names."""
    rows, classes, _ = data.outcomes()
    lines: list[str] = []
    for column, codes in _categories(data):
        pairs = set(zip(map(codes.__getitem__, rows), classes))
        for code, level in enumerate(column.levels if column.name in blamed else ()):
            lacking = [c for k, c in enumerate(data.target.levels) if (code, k) not in pairs]
            if lacking and len(lines) < _LEVELS_SHOWN:
                lines.append(
                    f"  column {quote_cell(column.name)}: the level {quote_cell(level)} "
                    f"({count_of(codes.count(code), 'row')}, from "
                    f"{data.account.place_of_kept(codes.index(code))}) has no row of class "
                    f"{list_cells(lacking)}"
                )
    return lines


def mark_unscored_levels(data: TableTraining, separated: Collection[int]) -> None:
    """Tell each category which of its levels have only separated rows."""
    others = set(range(len(data.y))).difference(separated)
    for column, codes in _categories(data):
        scored = set(map(codes.__getitem__, others))
        column.unscored = [level for k, level in enumerate(column.levels) if k not in scored]


def rules_of_levels(inference: Inference, encoding: Encoding) -> list[Constraint]:
    """Return the aliased terms' rules that involve a level or an interaction.

    The rest, as when one year is fitted and the next is scored, leave the aliased term at 0.
    """
    of_levels = {j for j, c in enumerate(encoding.terms.columns) if c.binary or c.factors[1:]}
    return [rule for rule in alias_rules(inference).values() if of_levels & rule.weights.keys()]


def unseen_combinations(
    rules: Sequence[Constraint], encoding: Encoding, design: Expansion
) -> Iterator[tuple[int, str]]:
    """Yield each row that breaks a rule, with its reason."""
    for rule in rules:
        if rows := rows_that_break([rule], design.X):
            sources = _sources_behind(encoding, {encoding.terms.names[j] for j in rule.weights})
            reason = f"unlike every training row in {printable_text(' and '.join(sources))}"
            yield from zip(rows, repeat(reason))


def require_levels_suffice(
    settings: TableSettings, encoding: Encoding, two: bool, constraints: Sequence[Constraint]
) -> None:
    """Refuse unless every row that has none of the unscored levels keeps the constraints."""
    broken = [rule for rule in constraints if not _holds_among_scored_levels(encoding, rule)]
    if not broken:
        return
    columns = [encoding.terms.columns[j] for rule in broken for j in rule.weights]
    firth = two and settings.cluster is None and settings.strata is None
    remedy, way_on = _finite_fits(firth), _way_on(firth)
    if len(columns) == len(broken) and all(
        c.binary and len(c.factors) == 1 and c.factors[0][0] == "column" for c in columns
    ):
        way_on = {"categorical": list(dict.fromkeys(c.factors[0][1] for c in columns))}
        remedy = f"read the 0/1 columns as levels with categorical=[...], or {remedy}"
    names = list_cells(list(dict.fromkeys(column.name for column in columns)))
    message = (
        f"the model cannot be saved or exported: its infinite terms ({names}) are not single "
        f"levels, so a file could not say which rows get no score; {remedy}"
    )
    raise InputError(with_way_on(message, **way_on))


def _holds_among_scored_levels(encoding: Encoding, rule: Constraint) -> bool:
    """Multiply the rule out in independent factors, and say whether every product cancels."""
    parts: dict[frozenset[Tree], list[float]] = {frozenset(): [-rule.value]}
    for j, weight in rule.weights.items():
        sums = [_independent(encoding, tree) for tree in encoding.terms.columns[j].factors]
        for chosen in product(*(each.items() for each in sums)):
            factors = frozenset(tree for tree, _ in chosen if tree)
            parts.setdefault(factors, []).append(weight * prod(sign for _, sign in chosen))
    return all(abs(fsum(each)) <= PROMISE * max(map(abs, each)) for each in parts.values())


def _independent(encoding: Encoding, tree: Tree) -> Mapping[Tree, int]:
    """Return a factor as a signed sum, in which () is 1.

    An unscored level's indicator is 0, and that of the first scored level is 1 less the others.
    """
    column = encoding.sources[tree[1]] if tree[0] == "is" else None
    if not isinstance(column, CategoryColumn):
        return {tree: 1}
    first, *others = (level for level in column.levels if level not in column.unscored)
    if tree[2] == first:
        return {(): 1, **{("is", tree[1], level): -1 for level in others}}
    return {tree: 1} if tree[2] in others else {}
