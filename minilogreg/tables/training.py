"""From a table and a model's settings to what a fit needs: rows, classes and an encoding."""

from __future__ import annotations

from itertools import filterfalse, repeat
from math import fsum, isnan

from ..inputs.columns import mean_and_deviation
from ..inputs.labels import why_not_classes
from ..inputs.settings import check_option, check_whole
from ..reference import InputError
from .cells import (
    DATE_ORDERS,
    GAPS_ANYWHERE,
    NA_WORDS,
    cell_word,
    is_gap_cell,
    plain_number,
)
from .columns import GAP_CODE, CategoryColumn, DateColumn, gap_reason
from .encoding import Encoding
from .levels import LevelFinder
from .messages import TableFault, as_settings, count_of, list_cells, quote_cell, with_way_on
from .rows import (
    RowAccount,
    ends_in_its_sum,
    ends_in_labelled_totals,
    read_row_weights,
    repeated_headers,
)
from .survey import ColumnSurvey, LeftOut, is_gap_among_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, Union

    from .cells import Level
    from .columns import NumberColumn, Reading, TypedColumn
    from .table import Table

    ColumnNames = Union[str, Iterable[str], None]

COLUMN_ROLES = ("target", "counts", "weights")  # the settings that take a column from the features
_RESAVED_INDEX_NAMES = ("Unnamed: 0", "...1")  # what pandas and readr call an unnamed index


class TableSettings:
    """How a table is to be read and fitted. Each setting is as docs/command.md describes it."""

    def __init__(
        self,
        target: str,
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


def _as_name_list(names: str | Iterable[object] | None) -> list[str]:
    return [names] if isinstance(names, str) else [] if names is None else list(map(str, names))


class Roles:
    """The settings that name columns, in the table's own spelling. `of` maps a role to its own."""

    def __init__(self, settings: TableSettings, table: Table, notes: list[str]) -> None:
        def find_all(names: ColumnNames) -> list[str]:
            return list(dict.fromkeys(map(table.find, _as_name_list(names))))

        for one, other in (("counts", "weights"), ("features", "exclude")):
            if getattr(settings, one) is not None and getattr(settings, other) is not None:
                raise InputError(f"give {one} or {other}, not both")
        named = {role: getattr(settings, role) for role in COLUMN_ROLES}
        self.of = {role: table.find(str(name)) for role, name in named.items() if name is not None}
        self.keep_case, self.keep_na = find_all(settings.keep_case), find_all(settings.keep_na)
        self.reference = {table.find(str(k)): v for k, v in (settings.reference or {}).items()}
        self.categorical = [*find_all(settings.categorical), *table.categories]
        self.named = settings.features is not None
        self.asked = find_all([*_as_name_list(settings.features), *_as_name_list(settings.include)])
        self.features = self.asked
        if not self.named:
            others = {*self.of.values(), *find_all(settings.exclude)}
            self.features = _usable_columns(table, others, self.asked, notes)
        taken: dict[str, str] = {}
        for role, name in self.of.items():
            shown = f"column {quote_cell(name)}"
            if taken.setdefault(name, role) != role:
                raise InputError(f"{shown} is both the {taken[name]} and the {role}")
            if name in self.asked:
                raise InputError(f"{shown} is the {role}, so it cannot be a feature too")
        for name in self.reference:
            if name != self.of["target"] and name not in self.features:
                raise InputError(f"reference: column {quote_cell(name)} is not in the model")

    def how_to_leave_out(self, names: list[str]) -> str:
        """Return the remedy of leaving these columns out."""
        them = "it" if len(names) == 1 else "them"
        if self.named:
            return f"take {them} out of features=[...]"
        return f"leave {them} out with {as_settings(exclude=names)}"


def _usable_columns(
    table: Table, others: set[str], asked: Sequence[str], notes: list[str]
) -> list[str]:
    """Return every column but the `others`, the index and the empty ones."""
    usable = []
    for j, (name, cells) in enumerate(zip(table.names, table.columns)):
        if name in others:
            continue
        row = next((i for i, cell in enumerate(cells) if not is_gap_cell(cell, NA_WORDS)), None)
        is_index = name in _RESAVED_INDEX_NAMES or not any(table.names[: j + 1])
        if name in asked or (name and row is not None and not is_index):
            usable.append(name)
        elif row is None:
            notes += [f"column {quote_cell(name)} is empty, and is left out"] * bool(name)
        elif is_index:
            notes.append(f"column {j + 1} is an unnamed index, and is left out")
        else:
            raise InputError(
                f"{table.place(row)}, column {j + 1}: {quote_cell(cells[row])} is in a column with "
                "no name in the header; name it, remove it, or choose columns with features=[...]"
            )
    return usable


class TableTraining:
    """The rows that a model is fitted to. Copies share them, and a pickle leaves them out.

    `values` holds each source column of `encoding` as its `read` gives it, gaps unfilled, and `y`
    each row's position among the levels of `target`, which are the classes. `left_out` says, of
    each column that can be no feature, why not and which setting brings it back.
    """

    def __init__(self, settings: TableSettings, table: Table, notes: list[str]) -> None:
        notes += table.notes
        typing = _ColumnTyping(settings, table, notes)
        self.account, self.roles, self.left_out = typing.account, typing.roles, typing.left_out
        self.target, self.y, self.weights = typing.target, typing.y, typing.weights
        self.values, self.fills_gaps = typing.values, settings.fill
        if self.weights and settings.firth and settings.counts is None:
            # Firth's method takes the weights' sum as the sample size.
            mean = fsum([weight / len(self.weights) for weight in self.weights])
            self.weights = [weight / mean for weight in self.weights]
        self.encoding = Encoding(typing.columns, typing.missing)
        self.encoding = self.filled(self.values, self.weights)
        notes += [str(self.account)] * bool(self.account.dropped)
        self.n_filled = 0
        for column, values in zip(self.encoding.columns, self.values if settings.fill else ()):
            if gaps := len(values) - len(_present(column, values, None)):
                self.n_filled += gaps
                is_level = isinstance(column, CategoryColumn)
                fill = quote_cell(column.fill) if is_level else f"{column.fill:.6g}"
                name = quote_cell(column.name)
                notes.append(f"column {name}: {count_of(gaps, 'gap')} filled with {fill}")

    def __deepcopy__(self, memo: object) -> TableTraining:
        return self

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()

    def labels(self) -> list[str]:
        """Return each row's class for the estimator: text that sorts in the classes' order."""
        names = list(map(str, self.target.levels))
        if names != sorted(set(names)):
            names = [f"{k:0{len(str(len(names)))}}: {name}" for k, name in enumerate(names, 1)]
        return list(map(names.__getitem__, self.y))

    def filled(self, values: Sequence[Sequence[Any]], weights: Sequence[float] | None) -> Encoding:
        """Return the encoding with its fills learned from these rows, if gaps are filled."""
        if not self.fills_gaps:
            return self.encoding
        from copy import copy

        columns = list(map(copy, self.encoding.columns))
        for column, read in zip(columns, values):
            present = _present(column, read, weights)
            if not present:
                raise InputError(f"column {quote_cell(column.name)} has only gaps in the rows used")
            if isinstance(column, CategoryColumn):
                column.fill = column.levels[_commonest(present, len(column.levels))]
            elif column.is_flag:
                column.fill = float(_commonest(present, 2))
            else:
                column.fill = mean_and_deviation(*zip(*present))[0]
        return Encoding(columns, self.encoding.missing)


def _present(
    column: TypedColumn, values: Sequence[Any], weights: Sequence[float] | None
) -> list[tuple[Any, float]]:
    """Return (value, weight) for the rows that have no gap."""
    gap = GAP_CODE if isinstance(column, CategoryColumn) else None
    return [(x, w) for x, w in zip(values, weights or repeat(1.0)) if x == x and x != gap]


def _commonest(present: Iterable[tuple[float, float]], n_levels: int) -> int:
    sizes = [0.0] * n_levels
    for code, weight in present:
        sizes[int(code)] += weight
    return sizes.index(max(sizes))


class _ColumnTyping:
    """Types every column and leaves out rows, or stops once, with all the faults.

    Each column is first surveyed, which finds its gaps. Levels come from the rows that remain.
    """

    def __init__(self, settings: TableSettings, table: Table, notes: list[str]) -> None:
        check_option("date_order", settings.date_order, (None, *DATE_ORDERS))
        self.rare = 0 if settings.rare is None else check_whole("rare", settings.rare, 1)
        self.settings, self.table, self.notes = settings, table, notes
        self.account, self.roles = RowAccount(table), Roles(settings, table, notes)
        self.declared = GAPS_ANYWHERE.union(map(cell_word, _as_name_list(settings.missing)))
        self.missing = set(self.declared)
        self.left_out: dict[str, tuple[str, str]] = {}
        self.columns: list[TypedColumn] = []
        self.values: list[Sequence[Any]] = []
        self.weights: list[float] | None = None
        self._numbers: dict[str, tuple[NumberColumn, Reading]] = {}
        self._texts: dict[str, set[str]] = {}  # the words that are gaps in each
        self._among_numbers: dict[str, bool] = {}  # whether each word such as NA is found there
        self._faults: list[TableFault] = []
        self._leave_out_rows()
        if self.account.used:
            self._try(self._type_features)
        self._stop_at_faults()
        self.account.require_rows("leave out the columns at fault, or set fill=True")

    def _try(self, step: Callable[..., None], *arguments: Any) -> None:
        try:
            step(*arguments)
        except TableFault as fault:
            self._faults.append(fault)

    def _stop_at_faults(self) -> None:
        if not self._faults:
            return
        remedy: dict[str, Any] = {}
        for setting, value in (item for fault in self._faults for item in fault.remedy.items()):
            both = isinstance(value, list) and [*remedy.get(setting, ()), *value]
            remedy[setting] = list(dict.fromkeys(both)) if both else value
        if self.roles.named and (excluded := remedy.pop("exclude", None)):
            remedy["features"] = [name for name in self.roles.features if name not in excluded]
        if remedy.get("features") == [] or not all(fault.remedy for fault in self._faults):
            remedy = {}
        several = [f"{len(self._faults)} columns are at fault"] * (len(self._faults) > 1)
        raise InputError(with_way_on("\n".join([*several, *map(str, self._faults)]), **remedy))

    def _leave_out_rows(self) -> None:
        table, account, target = self.table, self.account, self.roles.of["target"]
        account.leave_out(repeated_headers(table, target), "the header again")
        labelled_totals = ends_in_labelled_totals(table)
        account.leave_out([len(table) - 1] * labelled_totals, "a row of totals")
        self._try(self._survey, target, set(account.out))
        # A row with no target may be a footnote or a row of units: its text is no fault.
        unlabelled = set(account.out)
        for name in self.roles.features if account.used else ():
            self._try(self._survey, name, unlabelled)
        numbers = [reading.values for _, reading in self._numbers.values()]
        if not labelled_totals and numbers and all(map(ends_in_its_sum, numbers)):
            account.leave_out([len(table) - 1], "a row of totals")
        self._try(self._read_weights)

    def _read_weights(self) -> None:
        for role in self.roles.of.keys() & {"counts", "weights"}:
            name, account = self.roles.of[role], self.account
            weights = read_row_weights(self.table, name, role == "counts", self.declared, account)
            self.weights = list(account.kept(weights))

    def _survey(self, name: str, skipped: set[int]) -> None:
        """Decide whether a column holds numbers or text, and leave out the rows of its gaps."""
        roles, is_target = self.roles, name == self.roles.of["target"]
        without = roles.how_to_leave_out([name])
        asked = is_target or name in roles.asked
        column = ColumnSurvey(
            self.table, name, skipped, self.declared, asked, None if is_target else without
        )
        try:
            gaps = self._gaps_in(column)
        except LeftOut as verdict:
            self.left_out[name] = str(verdict), verdict.setting
            return
        if len(gaps) == len(self.table):
            self._texts.pop(name)
            remedy = {} if is_target else {"exclude": [name]}
            mend = "choose another target" if is_target else without
            raise TableFault(f"column {quote_cell(name)} has only gaps; {mend}", **remedy)
        if is_target or not self.settings.fill:
            self.account.leave_out(gaps, gap_reason(name))

    def _gaps_in(self, column: ColumnSurvey) -> list[int]:
        name, roles = column.name, self.roles
        if name not in roles.categorical:
            if numbers := column.numbers(self.settings.date_order, len(roles.features) == 1):
                self._numbers[name] = numbers
                return numbers[1].gaps
            # Where a row stands for many, each level may have only one.
            sure, penalised = "counts" not in roles.of, bool(self.settings.l1 or self.settings.l2)
            column.check_levels(sure, bool(self.rare and column.without), penalised or not sure)
        if name in roles.keep_na:
            words = set(self.declared - NA_WORDS - GAPS_ANYWHERE)
        else:
            self.missing |= column.text_gaps(self._is_gap_elsewhere)
            words = set(self.missing)
        self._texts[name] = words
        distinct = set(column.cells) if column.skipped else column.counts
        blanks = {cell for cell in distinct if is_gap_cell(cell, words)}
        return [i for i, cell in enumerate(column.cells) if cell in blanks] if blanks else []

    def _is_gap_elsewhere(self, word: str) -> bool:
        if word not in self._among_numbers:
            self._among_numbers[word] = is_gap_among_numbers(self.table, word)
        return self._among_numbers[word]

    def _type_features(self) -> None:
        marks = {r.convention for c, r in self._numbers.values() if c.kind == "number"} - {""}
        usual_mark = self.table.conventions.decimal or (marks.pop() if len(marks) == 1 else "")
        for name in self.roles.features:
            if name in self._numbers:
                self._try(self._add_numbers, name, usual_mark)
            elif name in self._texts:
                self._try(self._add_category, name)
        name = self.roles.of["target"]
        if name in self._numbers or name in self._texts:
            self._type_target(name)

    def _add_numbers(self, name: str, usual_mark: str) -> None:
        if name in self.roles.reference:
            raise TableFault(
                f"column {quote_cell(name)} holds numbers, so it has no reference level; "
                f"add {as_settings(categorical=[name])}",
                categorical=[name],
            )
        column, reading = self._numbers[name]
        values = self.account.kept(reading.values)
        if isinstance(column, DateColumn):
            column.order, column.declared = reading.convention, False
        else:
            column.decimal = reading.convention or usual_mark
            others = filterfalse({0.0, 1.0}.__contains__, values)
            column.is_flag = all(map(isnan, others))
        self.columns.append(column)
        self.values.append(values)

    def _levels(self, name: str, rare: int = 0) -> LevelFinder:
        cells, keep_case = self.account.kept(self.table.cells(name)), name in self.roles.keep_case
        found = LevelFinder(name, cells, self._texts.get(name, ()), keep_case, self.notes)
        found.follow(self.table.categories.get(name, ()))
        if rare:
            found.pool_rare(rare, self.weights if "counts" in self.roles.of else None)
        if name in self.roles.reference:
            found.move(self.roles.reference[name], 0)
        return found

    def _add_category(self, name: str) -> None:
        column, codes = self._levels(name, self.rare).typed()
        if len(column.levels) == 1:
            level = quote_cell(column.levels[0])
            self.notes.append(f"column {quote_cell(name)} is always {level}, so it has no term")
        self.columns.append(column)
        self.values.append(codes)

    def _type_target(self, name: str) -> None:
        shown, positive = f"column {quote_cell(name)}", self.settings.positive
        if name in self._numbers:
            labels = self.account.kept(self._numbers[name][1].values)
            why = why_not_classes(set(labels))
            if "counts" in self.roles.of and self.weights and self._are_successes(labels):
                trials = as_settings(trials=self.roles.of["counts"])
                why = f"the labels look like successes out of the counts; fit them with {trials}"
            if why:
                insist = (
                    f"if they are classes, make them text or set {as_settings(categorical=[name])}"
                )
                raise TableFault(f"{shown}: {why}; {insist}")
        found = self._levels(name)
        if len(found.levels) < 2:
            dropped = f"; {self.account}" if self.account.dropped else ""
            only = quote_cell(found.levels[0])
            raise TableFault(
                f"{shown}: every row used is {only}, and a fit needs two classes{dropped}"
            )
        if positive is not None:
            found.move(positive, len(found.levels))
            if len(found.levels) > 2:
                raise TableFault(
                    f"{as_settings(positive=positive)} needs two classes, and {shown} has "
                    f"{list_cells(found.levels)}; "
                    f"to compare the others with one, set {as_settings(reference={name: positive})}"
                )
        self.target, self.y = found.typed()

    def _are_successes(self, labels: Sequence[float]) -> bool:
        """Say whether labels count successes out of the counts, and are no frequency table's.

        Successes never exceed their trials. A frequency table lists each class once for each
        combination of the other columns, or for most if its classes are a run such as 1 to 5.
        """
        classes, counts = set(labels), self.weights or ()
        is_run = max(classes) - min(classes) < len(classes)
        if any(x % 1 or not 0 <= x <= n for x, n in zip(labels, counts)):
            return False
        if is_run and len(classes) <= 2:
            return False
        table, own = self.table, self.roles.of.values()
        others = [n for n in table.names if n and n not in own and n not in self.left_out]
        groups = list(zip(*(self.account.kept(table.cells(name)) for name in others)))
        groups = groups or [()] * len(labels)
        if len(set(zip(groups, labels))) < len(labels):
            return True
        share_listed = len(labels) / (len(set(groups)) * len(classes))
        return share_listed < 1 and not (is_run and len(set(counts)) > 1 and share_listed > 0.5)
