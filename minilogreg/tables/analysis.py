"""A fitted table's tests, margins and diagnostics: the inference, by terms and columns."""

from __future__ import annotations

from functools import cached_property
from itertools import chain
from math import fsum, isfinite, nan
from operator import add, sub

from ..inference.distributions import critical_value
from ..inference.effects import (
    DIAGNOSTICS,
    MeanProbabilities,
    add_scores,
    alias_rules,
    column_dot,
    row_diagnostics,
    rows_that_break,
)
from ..inference.summary import Margin
from ..inference.term_tests import likelihood_ratio_tests, wald_tests
from ..inputs.columns import dense_column
from ..inputs.limits import MAX_INTERVAL_COEFFICIENTS
from ..inputs.settings import check_number
from ..reference import InputError, Matrix, Vector, norm, products
from .columns import CategoryColumn
from .expressions import CodedColumn, Evaluator, is_condition, sources_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from ..fitting.limit import Constraint
    from ..inference.summary import Summary, TermTest
    from .table_model import TableModel
    from .terms import Expansion

_OBSTACLES_TO = {
    "tests": ("penalty", "firth"),
    "margins": ("limit",),
    "interval": ("classes", "penalty"),
    "diagnostics": ("classes", "penalty", "weights", "limit"),
}
_WHY_NOT = {
    "penalty": "a penalty shrinks the coefficients, so the usual errors would mislead; drop it",
    "firth": "under Firth's method deviances are not comparable; for single terms use "
    'ci="profile"',
    "limit": "infinite terms make some probabilities 0 or 1, with no error; use firth or l2",
    "classes": "this needs two classes; model one class against the rest",
    "weights": "sampling weights give residuals no scale; fit without the weights",
}
_NO_TEST = (
    "A term has no test if others can stand in for it, or if Wald's test would need an infinite "
    "coefficient or more clusters than there are."
)
_NO_MARGIN = (
    "An effect is not estimable if the data never vary that column apart from the others, or if "
    "the model has neither a slope in it nor one single step."
)


def require_support(model: TableModel, feature: str) -> None:
    """Refuse a feature whose figures would mislead for this model."""
    fitted = model.estimator_
    facts = {
        "penalty": fitted.l1 or fitted.l2,
        "firth": fitted.firth,
        "limit": getattr(fitted, "constraints_", ()),
        "classes": len(model.classes_) > 2,
        "weights": model.weights is not None,
    }
    for obstacle in filter(facts.get, _OBSTACLES_TO[feature]):
        raise InputError(f"{feature}: {_WHY_NOT[obstacle]}")


def score_intervals(
    model: TableModel, design: Expansion, level: float
) -> list[tuple[float, float]]:
    """Return the interval of each row's probability, or say why the model has none."""
    require_support(model, "interval")
    if not 0 < check_number("level", level) < 1:
        raise InputError(f"level: got {level}; give a share between 0 and 1, such as 0.95")
    errors, X = model.score_errors(), design.X
    if errors is None:
        raise InputError(
            "interval: the model holds no covariance. Only one fitted here, with standard errors "
            f"and at most {MAX_INTERVAL_COEFFICIENTS} coefficients, does; fit such a one"
        )
    scores = model.estimator_.decision_function(X, design.offset) if len(X) else []
    return errors.intervals(X, scores, level)


class Analysis:
    """A model with its training rows, or with every `stride`-th. `sizes` are their weights."""

    def __init__(self, model: TableModel, robust: bool = False, stride: int = 1) -> None:
        self.model, self.data, self.terms = model, model.training_set(), model.encoding_.terms
        self.inference, ones = model.inference(robust), [1.0] * len(self.data.y)
        self.sizes = products(self.data.weights or ones, self.data.trials or ones)[::stride]
        self.n_rows, total = len(self.sizes), fsum(self.sizes)
        self.shares = [size / total for size in self.sizes]
        self.columns = model.encoding_.filled([v[::stride] for v in self.data.values], self.n_rows)
        self._scores_without: dict[str, Matrix] = {}  # of the source that was last varied

    @cached_property
    def design(self) -> Expansion:
        return self.terms.expand(self.columns, self.n_rows)

    @cached_property
    def rules(self) -> list[Constraint]:
        return list(alias_rules(self.inference).values())

    def add_to(self, summary: Summary, tests: bool, margins: bool) -> None:
        """Give a summary its tests and its margins, as asked, and notes on any that are blank."""
        summary.tests = self.tests() if tests else None
        summary.margins = self.margins(summary.level) if margins else None
        if any(test.statistic is None for test in summary.tests or ()):
            summary.notes.append(_NO_TEST)
        if any(margin.effect is None for margin in summary.margins or ()):
            summary.notes.append(_NO_MARGIN)

    def tests(self) -> list[TermTest]:
        """Return each term's test: by the likelihood ratio or, under a sandwich, Wald's."""
        require_support(self.model, "tests")
        terms, data, design = self.terms, self.data, self.data.design()
        tested = [
            (term.name, span, [*chain(*(terms.spans[j] for j in terms.containing(i)))])
            for i, (term, span) in enumerate(zip(terms.terms, terms.spans))
        ]
        if self.inference.sampling:
            return wald_tests(tested, self.inference)
        rows = {"sample_weight": data.weights, "offset": design.offset, "trials": data.trials}
        return likelihood_ratio_tests(tested, terms.intercept, design.X, y=data.labels(), **rows)

    def sources(self) -> dict[str, Sequence[Any] | None]:
        """Return the levels of each column that is in a term, or None for one of numbers."""
        used = {source for term in self.terms.terms for source in term.sources}
        return {
            key: c.levels if isinstance(c, CategoryColumn) else [0, 1] if c.is_flag else None
            for key, c in self.model.encoding_.sources.items()
            if key in used
        }

    def means_at(self, source: str, value: Any) -> dict[int, Vector]:
        """Return each class's mean probability and its root, were every row to have this value.

        There are none if the model cannot score such rows, or the data say nothing of them.
        """
        own, n = self.columns[source], self.n_rows
        column: Any = [value] * n
        if isinstance(own, CodedColumn):
            column = CodedColumn([own.levels.index(value)] * n, own.levels)
        design = self.terms.vary(self.design, {**self.columns, source: column}, source)
        if design.faults or rows_that_break(self.rules, design.X):
            return {}
        return self._probabilities(design, source).means()

    def _probabilities(self, design: Expansion, source: str) -> MeanProbabilities:
        """Return those of a design that differs from the model's own in this source alone."""
        found, X, varied = self.inference.estimates, design.X, self.terms.places_of(source)
        if source not in self._scores_without:
            start = [[b] * self.n_rows for b in found.centred_intercept]
            others = sorted(set(range(len(X.columns))).difference(varied))
            self._scores_without = {source: add_scores(start, found, X, others)}
        scores = add_scores(self._scores_without[source], found, X, varied)
        scores = [list(map(add, scores[0], design.offset))] if design.offset else scores
        return MeanProbabilities(self.inference, X, scores, self.shares)

    def _effects(self) -> Iterator[tuple[str, dict[int, Vector]]]:
        """Yield the name of each margin, and its value and root for each class if it has them."""
        given = self._probabilities(self.design, "")
        for source, levels in self.sources().items():
            names = [f"{source}={level}" for level in levels or ()]
            if not isinstance(self.columns[source], CodedColumn):
                names, levels = self._single_step(source) or ([source] * 2, levels)
            if levels is None:
                yield source, self._mean_slopes(given, source)
                continue
            first = self.means_at(source, levels[0])
            for name, level in zip(names[1:], levels[1:]):
                means = first and self.means_at(source, level)
                yield name, {k: list(map(sub, means[k], first[k])) for k in means}

    def _mean_slopes(self, given: MeanProbabilities, source: str) -> dict[int, Vector]:
        try:
            slopes = self.terms.slopes(self.columns, self.n_rows, source)
        except InputError:  # the model jumps
            return {}
        tangled = (slopes.X.columns[j] for rule in self.rules for j in rule.weights)
        if slopes.faults or any(any(dense_column(x, self.n_rows)) for x in tangled):
            return {}
        return given.mean_slopes(slopes.X, slopes.offset)

    def _single_step(self, source: str) -> tuple[list[str], Vector] | None:
        """Return, of a number used only as in I(x > 0), that name and a value on each side."""
        columns = [*self.terms.columns, *self.terms.offsets]
        own = [column for column in columns if source in sources_of(*column.factors)]
        step, *others = {tree for c in own for tree in c.factors if source in sources_of(tree)}
        is_alone = not others and {*sources_of(step)} == {source} and len(own[0].factors) == 1
        if not (is_alone and is_condition(step)):
            return None
        rows = Evaluator(self.columns, self.n_rows)
        sides = dict(zip(rows.values(step, source), rows.values(("column", source), source)))
        return ([own[0].name] * 2, [sides[0], sides[1]]) if len(sides) == 2 else None

    def margins(self, level: float) -> list[Margin]:
        """Return each column's average slope, or each level's difference from its reference."""
        require_support(self.model, "margins")
        classes, df, margins = self.model.classes_, self.inference.df, []
        effects, z = list(self._effects()), critical_value(level, df)
        for k in range(len(classes) == 2, len(classes)):
            for name, figures in effects:
                effect, *root = figures.get(k, [nan])
                known = all(map(isfinite, [effect, *root]))
                status = None if known else "not_estimable"
                margins.append(Margin(classes[k], name, effect, limit=status))
                if root and known:
                    margins[-1].set_uncertainty(root, (-z * norm(root), z * norm(root)), df)
        return margins

    def diagnostics(self) -> list[dict[str, Any]]:
        """Return each row's line and its DIAGNOSTICS."""
        require_support(self.model, "diagnostics")
        data, design = self.data, self.design
        scores = self.model.estimator_.decision_function(design.X, design.offset)
        shares = [k / n for k, n in zip(data.y, data.trials)] if data.trials else data.y
        rows = row_diagnostics(self.inference, design.X, scores, shares, self.sizes)
        lines = data.account.places_of_kept(range(self.n_rows))
        return [{"line": line, **dict(zip(DIAGNOSTICS, row))} for line, row in zip(lines, rows)]

    def class_sizes(self) -> dict[str, Vector]:
        """Return each class's size in all, under "", and where each 0/1 column of the design is 1.

        Counts and trials count. Sampling weights do not: a paper gives the sample's own numbers.
        """
        data, ones = self.data, [1.0] * self.n_rows
        counts = data.weights if data.weights and self.model.counts is not None else ones
        classes = range(len(self.model.classes_))
        outcomes = [list(map(sub, data.trials, data.y)), data.y] if data.trials else None
        sizes = [
            products(counts, y) for y in outcomes or ([y == k for y in data.y] for k in classes)
        ]
        flags = {c.name: x for c, x in zip(self.terms.columns, self.design.X.columns) if c.binary}
        return {
            name: [column_dot(x, size) for size in sizes] for name, x in {**flags, "": ones}.items()
        }
