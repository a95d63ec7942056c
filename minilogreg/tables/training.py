"""From a table and a model's settings to what a fit needs: rows, classes and an encoding."""

from __future__ import annotations

from functools import cache, partial
from itertools import filterfalse, repeat
from math import fsum, isnan

from ..inputs.columns import mean_and_deviation
from ..inputs.labels import why_not_classes
from ..inputs.settings import check_option, check_whole
from ..reference import InputError
from .cells import DATE_ORDERS, GAPS_ANYWHERE, NA_WORDS, cell_word, is_gap_cell
from .columns import GAP_CODE, CategoryColumn, DateColumn, gap_reason
from .encoding import Encoding
from .levels import LevelFinder
from .messages import TableFault, as_settings, count_of, list_cells, quote_cell, with_way_on
from .roles import Roles, as_name_list
from .rows import RowAccount, ends_in_its_sum, ends_in_totals, read_row_weights, repeated_headers
from .survey import ColumnSurvey, LeftOut, is_gap_among_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from .columns import NumberColumn, Reading, TypedColumn
    from .roles import TableSettings
    from .table import Table
    from .terms import Expansion


class TableTraining:
    """The rows that a model is fitted to. Copies share them, and a pickle leaves them out.

    `values` holds each source column of `encoding` as its `read` gives it, gaps unfilled, and `y`
    each row's position among the levels of `target`, which are the classes; or its successes, if
    there are `trials`. `response` reads y where that is not just a column of classes. `groups` has
    each row's "cluster" and "strata", if given. `left_out` says, of each column that can be no
    feature, why not and which setting brings it back.
    """

    def __init__(self, settings: TableSettings, table: Table, notes: list[str]) -> None:
        notes += table.notes
        typing = _ColumnTyping(settings, table, notes)
        self.account, self.roles, self.left_out = typing.account, typing.roles, typing.left_out
        self.target, self.y, self.weights = typing.target, typing.y, typing.weights
        self.trials, self.response, self.groups = typing.trials, typing.response, typing.groups
        self.values = [typing.typed[name][1] for name in typing.features]
        self.fills_gaps, self.standardize = settings.fill, settings.standardize
        self.formula = self.roles.formula and self.roles.formula.without(self.left_out)
        if self.weights and settings.firth and settings.counts is None:
            # Firth's method takes the weights' sum as the sample size.
            mean = fsum([weight / len(self.weights) for weight in self.weights])
            self.weights = [weight / mean for weight in self.weights]
        notes += [str(self.account)] * bool(self.account.dropped)
        self.encoding = Encoding([typing.typed[n][0] for n in typing.features], typing.missing)
        self.encoding = self.learnt(range(len(self.y)), self.values)
        self.n_filled = 0
        self.inferences: dict[bool, Any] = {}  # by `robust`; each keeps its covariance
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

    def labels(self) -> Sequence[Any]:
        """Return y for the estimator: successes, or text that sorts in the classes' order."""
        if self.trials:
            return self.y
        names = list(map(str, self.target.levels))
        if names != sorted(set(names)):
            names = [f"{k:0{len(str(len(names)))}}: {name}" for k, name in enumerate(names, 1)]
        return list(map(names.__getitem__, self.y))

    def outcomes(self) -> tuple[Sequence[int], Sequence[Any], Sequence[float] | None]:
        """Return the row, the class's position and the weight of each outcome."""
        from ..selection.splits import split_outcomes

        return split_outcomes(self.y, self.trials, self.weights)

    def design(self) -> Expansion:
        """Return the design of all the rows, or name a line that has no value."""
        place = self.account.place_of_kept
        return self.encoding.expand(self.values, len(self.y), self.standardize, place)

    def penalty_factors(self) -> list[float] | None:
        """Return 0 for each design column whose term has only unpenalised sources, and else 1."""
        free, terms = set(self.roles.unpenalised), self.encoding.terms.terms
        if not free:
            return None
        return [f for t in terms for f in [float(not free.issuperset(t.sources))] * len(t.columns)]

    def learnt(self, rows: Sequence[int], values: Sequence[Sequence[Any]]) -> Encoding:
        """Return the encoding with the fills and terms that these rows teach, by their values."""
        if not (self.fills_gaps or self.formula):
            return self.encoding
        weights = self.weights and [self.weights[i] for i in rows]
        columns = self._with_fills(values, weights) if self.fills_gaps else self.encoding.columns
        encoding = Encoding(columns, self.encoding.missing)
        if self.formula:
            from .learning import learn_terms

            encoding.terms = learn_terms(
                self.formula,
                encoding.filled(values, len(rows)),
                len(rows),
                weights if "counts" in self.roles.of else None,
                lambda i: self.account.place_of_kept(rows[i]),
            )
        return encoding

    def _with_fills(
        self, values: Sequence[Sequence[Any]], weights: Sequence[float] | None
    ) -> list[TypedColumn]:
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
        return columns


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
        words = list(map(cell_word, as_name_list(settings.missing)))
        words += [f"{word}.0" for word in words if word.lstrip("-").isdecimal()]  # as floats print
        self.declared = GAPS_ANYWHERE.union(words)
        self.missing = set(self.declared)
        self.left_out: dict[str, tuple[str, str]] = {}
        self.typed: dict[str, tuple[TypedColumn, Sequence[Any]]] = {}
        self.weights: list[float] | None = None
        self.trials: list[float] | None = None
        self.response: Encoding | None = None
        self.groups: dict[str, list[str]] = {}
        self._numbers: dict[str, tuple[NumberColumn, Reading]] = {}
        self._texts: dict[str, set[str]] = {}  # the words that are gaps in each
        self._is_gap_elsewhere = cache(partial(is_gap_among_numbers, table))
        self._faults: list[TableFault] = []
        self._leave_out_rows()
        if self.account.used:
            self._try(self._type_features)
        self._stop_at_faults()
        self.features = [name for name in self.roles.features if name not in self.left_out]
        remedy = "leave out the columns at fault, or set fill=True"
        self.account.require_rows(with_way_on(remedy, **self._filling()))

    def _filling(self) -> dict[str, Any]:
        """Return the remedy of filling gaps, if that would bring rows back."""
        helps = any(gap_reason(name) in self.account.reasons for name in self.roles.features)
        return {"fill": True} if helps and not self.settings.fill else {}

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
        if "date_order" in remedy:  # another column may show it
            shown = iter(self.table.conventions.orders.values())
            remedy["date_order"] = next(shown, remedy["date_order"])
        if (
            self.roles.in_formula.intersection(remedy.get("exclude", ()))
            or self.roles.in_arithmetic.intersection(remedy.get("categorical", ()))
            or remedy.get("features") == []
            or not all(fault.remedy for fault in self._faults)
        ):
            remedy = {}
        several = [f"{len(self._faults)} columns are at fault"] * (len(self._faults) > 1)
        raise InputError(with_way_on("\n".join([*several, *map(str, self._faults)]), **remedy))

    def _leave_out_rows(self) -> None:
        table, account, roles = self.table, self.account, self.roles
        account.leave_out(repeated_headers(table, roles.outcome[0]), "the header again")
        labelled_totals = ends_in_totals(table)
        account.leave_out([len(table) - 1] * labelled_totals, "a row of totals")
        for name in roles.outcome:
            self._try(self._survey, name, set(account.out))
        # A row with no target may be a footnote or a row of units: its text is no fault.
        unlabelled = set(account.out)
        for name in dict.fromkeys([*roles.features, *roles.groups.values()]):
            if name not in roles.outcome and len(unlabelled) < len(table):
                self._try(self._survey, name, unlabelled)
        numbers = [reading.values for _, reading in self._numbers.values()]
        if not labelled_totals and numbers and all(map(ends_in_its_sum, numbers)):
            account.leave_out([len(table) - 1], "a row of totals")
        if roles.response and account.used and not self._faults:
            self._read_response()
        self._try(self._read_weights)

    def _read_response(self) -> None:
        """Work out a response that is not just a column, and leave out the rows with no trials."""
        from .learning import response_terms

        roles, account = self.roles, self.account
        columns, values = zip(*(self._typed(name, "", 0) for name in roles.outcome))
        response = self.response = Encoding(columns, self.missing)
        typed = response.filled(values, account.used)
        response.terms = response_terms(roles.response_name, roles.response, typed)
        y, trials, faults = response.responses(values, account.used)
        for row in sorted(faults):
            raise InputError(f"{account.place_of_kept(row)}: {faults[row]}; correct it")
        if "trials" in roles.of and trials and max(y) <= 1 < max(trials) and any(k % 1 for k in y):
            raise InputError(self._shares_message())
        rows = account.kept(range(len(self.table)))
        self._responses = dict(zip(rows, zip(y, trials or repeat(None))))
        account.leave_out((i for i, n in zip(rows, trials or ()) if not n), "no trials")

    def _shares_message(self) -> str:
        roles, formula = self.roles, self.settings.formula
        p, n, *features = (f"`{name}`" for name in (*roles.outcome, *roles.asked))
        right = " + ".join(features) if roles.named and features else "."
        right = formula.partition("~")[2].strip() if formula else right
        return with_way_on(
            f"column {quote_cell(roles.outcome[0])} looks like shares, not numbers of successes; "
            "multiply it by the trials",
            formula=f"cbind({p}*{n}, (1 - {p})*{n}) ~ {right}",
            **dict.fromkeys(["target", "trials", "features"]),
        )

    def _read_weights(self) -> None:
        for role in self.roles.of.keys() & {"counts", "weights"}:
            name, account = self.roles.of[role], self.account
            weights = read_row_weights(self.table, name, role == "counts", self.declared, account)
            self.weights = list(account.kept(weights))

    def _survey(self, name: str, skipped: set[int]) -> None:
        """Decide whether a column holds numbers or text, and leave out the rows of its gaps."""
        roles, is_target = self.roles, name in self.roles.outcome
        is_group = name in roles.groups.values()
        without = None if is_target else roles.how_to_leave_out([name])
        asked = is_target or name in roles.asked
        column = ColumnSurvey(self.table, name, skipped, self.declared, asked, without)
        try:
            gaps = self._gaps_in(column)
        except LeftOut as verdict:
            self.left_out[name] = str(verdict), verdict.setting
            return
        if len(gaps) == len(self.table):
            self._texts.pop(name)
            remedy = {} if is_target or is_group else {"exclude": [name]}
            mend = without if remedy else f"choose another {'target' if is_target else 'column'}"
            raise TableFault(f"column {quote_cell(name)} has only gaps; {mend}", **remedy)
        if is_target or is_group or not self.settings.fill:
            self.account.leave_out(gaps, gap_reason(name))

    def _gaps_in(self, column: ColumnSurvey) -> list[int]:
        name, roles = column.name, self.roles
        if name not in roles.categorical:
            if numbers := column.numbers(self.settings.date_order, len(roles.features) == 1):
                self._numbers[name] = numbers
                return numbers[1].gaps
            # Where a row stands for many, each level may have only one.
            sure = "counts" not in roles.of and len(roles.response) < 2
            penalised = bool(self.settings.l1 or self.settings.l2)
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

    def _type_features(self) -> None:
        marks = {r.convention for c, r in self._numbers.values() if c.kind == "number"} - {""}
        usual_mark = self.table.conventions.decimal or (marks.pop() if len(marks) == 1 else "")
        surveyed = {*self._numbers, *self._texts}
        for name in filter(surveyed.__contains__, self.roles.features):
            self._try(self._add_feature, name, usual_mark)
        for role, name in self.roles.groups.items():
            if name in surveyed:
                column, codes = self._levels(name).typed()
                self.groups[role] = [str(column.levels[code]) for code in codes]
        if self.response:
            rows = self.account.kept(range(len(self.table)))
            y, trials = zip(*map(self._responses.__getitem__, rows))
            self.trials = list(trials) if len(self.roles.response) == 2 else None
            self.target, self.y = CategoryColumn(self.roles.response_name, [0, 1]), list(y)
        elif not self.roles.response and self.roles.response_name in surveyed:
            self._type_target(self.roles.response_name)

    def _add_feature(self, name: str, usual_mark: str) -> None:
        column, _ = self.typed[name] = self._typed(name, usual_mark, self.rare)
        if isinstance(column, CategoryColumn) and len(column.levels) == 1:
            level = quote_cell(column.levels[0])
            self.notes.append(f"column {quote_cell(name)} is always {level}, so it has no term")

    def _typed(self, name: str, usual_mark: str, rare: int) -> tuple[TypedColumn, Sequence[Any]]:
        if name not in self._numbers:
            return self._levels(name, rare).typed()
        if name in self.roles.reference:
            cause = f"column {quote_cell(name)} holds numbers, so it has no reference level"
            raise TableFault(f"{cause}; add {as_settings(categorical=[name])}", categorical=[name])
        column, reading = self._numbers[name]
        values = self.account.kept(reading.values)
        if isinstance(column, DateColumn):
            column.order, column.declared = reading.convention, False
        else:
            column.decimal = reading.convention or usual_mark
            others = filterfalse({0.0, 1.0}.__contains__, values)
            column.is_flag = all(map(isnan, others))
        return column, values

    def _levels(self, name: str, rare: int = 0) -> LevelFinder:
        cells, keep_case = self.account.kept(self.table.cells(name)), name in self.roles.keep_case
        found = LevelFinder(name, cells, self._texts.get(name, ()), keep_case, self.notes)
        found.follow(self.table.categories.get(name, ()))
        if rare:
            found.pool_rare(rare, self.weights if "counts" in self.roles.of else None)
        if name in self.roles.reference:
            found.move(self.roles.reference[name], 0)
        return found

    def _type_target(self, name: str) -> None:
        shown, positive = f"column {quote_cell(name)}", self.settings.positive
        if name in self._numbers:
            self._require_classes(name, self.account.kept(self._numbers[name][1].values))
        found = self._levels(name)
        if len(found.levels) < 2:
            cause = f"every row used is {quote_cell(found.levels[0])}, and a fit needs two classes"
            dropped = f"; {self.account}" if self.account.dropped else ""
            raise TableFault(f"{shown}: {cause}{dropped}", **self._filling())
        if positive is not None:
            found.move(positive, len(found.levels))
            if len(found.levels) > 2:
                reference = {name: positive}
                raise TableFault(
                    f"{as_settings(positive=positive)} needs two classes, and {shown} has "
                    f"{list_cells(found.levels)}; "
                    f"to compare the others with one, set {as_settings(reference=reference)}",
                    positive=None,
                    reference=reference,
                )
        self.target, self.y = found.typed()

    def _require_classes(self, name: str, labels: Sequence[float]) -> None:
        why, counts = why_not_classes(set(labels)), self.roles.of.get("counts")
        remedy: dict[str, Any] = {"trials": 1} if why and "trials=1" in why else {}
        if counts and self.weights and self._are_successes(labels):
            remedy = {"trials": counts, "counts": None}
            why = (
                "the labels look like successes out of the counts; fit them with "
                f"{as_settings(trials=counts)} in place of {as_settings(counts=counts)}"
            )
        if why:
            why = why.replace("their trials", 'their trials with trials="COL"')
            insist = f"if they are classes, make them text or set {as_settings(categorical=[name])}"
            raise TableFault(f"column {quote_cell(name)}: {why}; {insist}", **remedy)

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
