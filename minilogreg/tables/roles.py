"""A table model's settings, and the part that they give to each column."""

from __future__ import annotations

from ..reference import InputError
from .cells import NA_WORDS, is_gap_cell, plain_number
from .expressions import sources_of
from .messages import as_settings, quote_cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
    from typing import Union

    from .cells import Level
    from .expressions import Tree
    from .formula import Formula
    from .table import Table

    ColumnNames = Union[str, Iterable[str], None]

# The settings that take a column from the features. Those of the second kind let it be named too.
_SOLE_ROLES, _SHARED_ROLES = ("target", "counts", "weights"), ("trials", "cluster", "strata")
_RIVAL_SETTINGS = [("counts", "weights"), ("features", "exclude"), ("features", "formula")]
_RESAVED_INDEX_NAMES = ("Unnamed: 0", "...1")  # what pandas and readr call an unnamed index


class TableSettings:
    """How a table is to be read and fitted. Each setting is as docs/command.md describes it."""

    def __init__(
        self,
        target: str = "",
        features: ColumnNames = None,
        exclude: ColumnNames = None,
        positive: Level | None = None,
        counts: str | None = None,
        weights: str | None = None,
        l2: float | str = 0.0,
        l1: float | str = 0.0,
        standardize: bool = True,
        firth: bool = False,
        *,
        formula: str | None = None,
        trials: str | float | None = None,
        cluster: str | None = None,
        strata: str | None = None,
        unpenalised: ColumnNames = None,
        robust: bool = False,
        include: ColumnNames = None,
        categorical: ColumnNames = None,
        reference: Mapping[str, Level] | None = None,
        rare: int | None = None,
        fill: bool = False,
        missing: ColumnNames = None,
        keep_na: ColumnNames = None,
        keep_case: ColumnNames = None,
        date_order: str | None = None,
        threshold: float | None = None,
        costs: Sequence[float] | None = None,
        folds: int = 5,
        seed: int = 0,
    ) -> None:
        self.target, self.features, self.exclude, self.include = target, features, exclude, include
        self.positive, self.counts, self.weights = positive, counts, weights
        self.formula, self.cluster, self.strata = formula, cluster, strata
        self.trials = None if trials is None else str(trials)
        self.unpenalised, self.robust = unpenalised, robust
        self.l2, self.l1, self.standardize, self.firth = l2, l1, standardize, firth
        self.categorical, self.reference, self.rare, self.fill = categorical, reference, rare, fill
        self.missing, self.keep_na, self.keep_case = missing, keep_na, keep_case
        self.date_order, self.folds, self.seed = date_order, folds, seed
        self._take_threshold(threshold, costs)

    def _take_threshold(self, threshold: float | None, costs: Sequence[float] | None) -> None:
        if costs is not None:
            from ..metrics.decisions import cost_threshold

            if threshold is not None or len(costs) != 2:
                raise InputError("give a threshold, or the costs of a false alarm and of a miss")
            threshold = cost_threshold(*costs)
        number = 0.5 if threshold is None else plain_number(threshold)
        if number is None or not 0.0 <= number <= 1.0:
            raise InputError(f"the threshold is a probability from 0 to 1, not {threshold!r}")
        self.threshold, self.costs = number, None if costs is None else list(map(float, costs))


def as_name_list(names: str | Iterable[object] | None) -> list[str]:
    return [names] if isinstance(names, str) else [] if names is None else list(map(str, names))


class Roles:
    """The settings that name columns, in the table's own spelling. `of` maps a role to its own.

    `outcome` lists the columns of the response. Unless that is just a column of classes, `response`
    has its expression, or those of the successes and the failures. `asked` holds the features that
    the user named, and `in_formula` those that the formula did.
    """

    def __init__(self, settings: TableSettings, table: Table, notes: list[str]) -> None:
        def find_all(names: ColumnNames) -> list[str]:
            return list(dict.fromkeys(map(table.find, as_name_list(names))))

        for one, other in _RIVAL_SETTINGS:
            if getattr(settings, one) is not None and getattr(settings, other) is not None:
                raise InputError(f"give {one} or {other}, not both")
        named = {role: getattr(settings, role) for role in (*_SOLE_ROLES, *_SHARED_ROLES)}
        if settings.formula is not None:
            del named["target"]
        elif settings.target in ("", None):
            raise InputError("give a target or a formula")
        fixed_trials = None if settings.trials in table else plain_number(settings.trials)
        if fixed_trials is not None:
            del named["trials"]
        self.of = {role: table.find(str(name)) for role, name in named.items() if name is not None}
        self.groups = {role: self.of[role] for role in ("cluster", "strata") if role in self.of}
        self.keep_case, self.keep_na = find_all(settings.keep_case), find_all(settings.keep_na)
        self.reference = {table.find(str(k)): v for k, v in (settings.reference or {}).items()}
        self.categorical = [*find_all(settings.categorical), *table.categories]
        self.unpenalised, excluded = find_all(settings.unpenalised), find_all(settings.exclude)
        self.named = settings.features is not None
        self.asked = find_all([*as_name_list(settings.features), *as_name_list(settings.include)])
        others = {name for name in self.of.values() if name not in self.asked}.union(excluded)
        usable = _usable_columns(table, others, self.asked, notes)
        self.formula: Formula | None = None
        self.in_formula: set[str] = set()
        self.in_arithmetic: set[str] = set()  # which so cannot be levels
        self.response: Sequence[Tree] = []
        if settings.formula is None:
            self.features = self.asked if self.named else list(usable)
            self.response_name, self.outcome = self.of["target"], [self.of["target"]]
        else:
            self._read_formula(settings, table, usable, excluded)
        if settings.trials is not None:
            self._take_trials(fixed_trials)
        self.categorical += set(self.groups.values()).difference(self.features, self.outcome)
        self._check(settings)

    def _read_formula(
        self, settings: TableSettings, table: Table, dot: Iterable[str], excluded: list[str]
    ) -> None:
        from .formula import parse_formula

        formula = parse_formula(settings.formula or "", list(filter(None, table.names)), dot)
        self.formula, self.features = formula, formula.sources
        self.response_name = formula.target or formula.response_name
        self.outcome = formula.response_sources
        if settings.target not in ("", None, self.response_name):  # a fit sets it to that
            raise InputError("give target or formula, not both")
        if not self.outcome:
            raise InputError("formula: the response uses no column; name one left of the ~")
        if formula.target is None:
            self.response = formula.response
        else:
            self.of["target"] = formula.target
        self.in_formula = set(formula.sources).intersection(formula.named)
        trees = [v.tree for v in formula.variables if v.kind != "factor" and v.name != v.tree[1]]
        self.in_arithmetic = set(sources_of(*trees))
        self.asked = [*self.asked, *self.in_formula]
        self.categorical += formula.categories
        for name in filter(self.in_formula.__contains__, excluded):
            raise InputError(f"exclude: the formula names {quote_cell(name)}; take it out there")

    def _take_trials(self, number: float | None) -> None:
        if self.response:
            raise InputError("trials: the response must then be just the column of successes")
        self.outcome = [self.of[role] for role in ("target", "trials") if role in self.of]
        successes = ("column", self.outcome[0])
        trials = ("column", self.of["trials"]) if number is None else ("number", number)
        self.response = [successes, ("-", trials, successes)]

    def _check(self, settings: TableSettings) -> None:
        taken: dict[str, str] = {}
        for role, name in self.of.items():
            shown = f"column {quote_cell(name)}"
            if taken.setdefault(name, role) != role:
                raise InputError(f"{shown} is both the {taken[name]} and the {role}")
            if name in self.asked and role in _SOLE_ROLES:
                raise InputError(f"{shown} is the {role}, so it cannot be a feature too")
        if self.response and settings.positive is not None:
            raise InputError("positive: it needs a column of classes; 1, or success, is modelled")
        with_levels = self.features if self.response else [*self.features, self.response_name]
        for name in set(self.reference).difference(with_levels):
            raise InputError(f"reference: column {quote_cell(name)} is not in the model")
        for name in set(self.unpenalised).difference(self.features):
            raise InputError(f"unpenalised: column {quote_cell(name)} is not in the model")

    def how_to_leave_out(self, names: list[str]) -> str:
        """Return the remedy of leaving these columns out."""
        them = "it" if len(names) == 1 else "them"
        if self.named or not self.in_formula.isdisjoint(names):
            return f"take {them} out of {'the formula' if self.formula else 'features=[...]'}"
        return f"leave {them} out with {as_settings(exclude=names)}"


def _usable_columns(
    table: Table, others: set[str], asked: Collection[str], notes: list[str]
) -> Iterator[str]:
    """Yield every column but the `others`, the index and the empty ones."""
    for j, (name, cells) in enumerate(zip(table.names, table.columns)):
        if name in others:
            continue
        row = next((i for i, cell in enumerate(cells) if not is_gap_cell(cell, NA_WORDS)), None)
        is_index = name in _RESAVED_INDEX_NAMES or not any(table.names[: j + 1])
        if name in asked or (name and row is not None and not is_index):
            yield name
        elif row is None:
            notes += [f"column {quote_cell(name)} is empty, and is left out"] * bool(name)
        elif is_index:
            notes.append(f"column {j + 1} is an unnamed index, and is left out")
        else:
            raise InputError(
                f"{table.place(row)}, column {j + 1}: {quote_cell(cells[row])} is in a column with "
                "no name in the header; name it, remove it, or choose columns with features=[...]"
            )
