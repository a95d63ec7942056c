"""A pipeline as an encoding and an estimator. Scalers fold into the coefficients and centres."""

from __future__ import annotations

import re
import sys
from math import fsum

from ..inputs.text import show_value
from ..model import LogisticRegression
from ..reference import InputError
from ..tables.columns import PANDAS_GAP_WORDS, CategoryColumn, NumberColumn
from ..tables.encoding import Encoding, plain_terms
from ..tables.table import position_names
from ..tables.table_model import TableModel
from .sklearn_steps import (
    TracedColumn,
    check_step_width,
    fitted_attribute,
    not_carried,
    pipeline_steps,
    refuse_option,
    sklearn_kind,
    through_step,
    vectorised_columns,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..reference import Matrix, Vector

OLDEST_SKLEARN = (1, 6)
# scikit-learn gives a score of 0 to the first class, and we to the second. So scores are lowered
# by more than their rounding, and by far less than the 1e-12 to which probabilities agree.
TIE_MARGIN = 2.0**-44


def from_sklearn(estimator: Any, target: str = "y") -> TableModel | LogisticRegression:
    """Return a model that scores as this fitted logistic regression or pipeline does.

    It is a LogisticRegression if the pipeline only scales its columns, or vectorises numbers.
    Otherwise it is a TableModel of the column `target`, whose columns are those that the pipeline
    was fitted on, or x0, x1… if they had no names.
    """
    *steps, last = pipeline_steps(estimator) or [estimator]
    coef, intercepts = _sklearn_coefficients(last)
    vectorised = bool(steps) and sklearn_kind(steps[0]) == "DictVectorizer"
    if vectorised:
        columns, named = vectorised_columns(steps.pop(0)), True
    else:
        first = (steps or [last])[0]
        names = getattr(first, "feature_names_in_", None)
        named, width = names is not None, getattr(first, "n_features_in_", len(coef[0]))
        columns = list(map(TracedColumn, position_names(width) if names is None else names))
    inputs = [column.name for column in columns]
    for step in steps:
        columns = through_step(step, columns)
    check_step_width(last, len(coef[0]), columns)
    weights = [[w * column.scale for w in each] for column, each in zip(columns, zip(*coef))]
    offsets = [[w * column.shift for w in each] for column, each in zip(columns, zip(*coef))]
    offsets += [intercepts, [-TIE_MARGIN]] if len(coef) == 1 else [intercepts]
    _refuse_inexact_fills(columns, weights)
    classes = last.classes_.tolist()
    if [column.name for column in columns] != inputs or not all(map(_is_plain_input, columns)):
        terms = _CarriedTerms(columns, weights, offsets)
        missing, order = ((), ()) if vectorised else (PANDAS_GAP_WORDS, inputs)
        encoding = Encoding(terms.sources, missing, plain_terms(terms.sources, terms.names), order)
        return TableModel(target).restore(encoding, terms.estimator(classes))
    return LogisticRegression().restore(
        classes,
        zip(*weights),
        map(fsum, zip(*offsets)),
        [column.centre for column in columns],
        inputs if named else None,
        sparse=vectorised,
    )


def _sklearn_coefficients(model: Any) -> tuple[list[list[float]], list[float]]:
    if sklearn_kind(model) not in ("LogisticRegression", "LogisticRegressionCV"):
        remedy = "give one, or a pipeline that ends in one"
        remedy = "give its best_estimator_" if hasattr(model, "best_estimator_") else remedy
        raise not_carried(model, "it is not scikit-learn's LogisticRegression", remedy)
    version = sys.modules["sklearn"].__version__
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_SKLEARN:
        cause = f"scikit-learn {version} scores some models otherwise than later versions do"
        raise not_carried(model, cause, "fit it with {}.{} or later".format(*OLDEST_SKLEARN))
    coef = fitted_attribute(model, "coef_")
    coef = (coef.toarray() if hasattr(coef, "toarray") else coef).tolist()
    # Older versions could fit each class against the rest, or two classes by softmax.
    scheme = getattr(model, "multi_class", None)
    if scheme == ("multinomial" if len(coef) == 1 else "ovr"):
        refuse_option(model, "multi_class")
    if len(coef) > 1 and model.solver == "liblinear":
        refuse_option(model, "solver", "it fits each class against the rest, so use another")
    has_intercepts = hasattr(model.intercept_, "__len__")
    return coef, model.intercept_.tolist() if has_intercepts else [model.intercept_] * len(coef)


def _refuse_inexact_fills(columns: list[TracedColumn], weights: Matrix) -> None:
    errors = [column.fill_error * max(map(abs, each)) for column, each in zip(columns, weights)]
    if sum(errors) > 1e-12:  # in a score, which moves a probability by at most half as much
        name = show_value(columns[errors.index(max(errors))].name)
        raise InputError(
            f"from_sklearn: SimpleImputer: no value of column {name} scales to exactly its fill; "
            "put it before the scaler"
        )


def _is_plain_input(column: TracedColumn) -> bool:
    return column.category is None and column.fill is None and not _text_readings(column)


def _text_readings(column: TracedColumn) -> list[tuple[str, str]]:
    """Return each (key, text) that a DictVectorizer would count under this feature's name."""
    name, separator = column.name, column.separator
    if separator is None or not isinstance(name, str):
        return []
    places = [i for i in range(len(name)) if name.startswith(separator, i)]
    return [(name[:i], name[i + len(separator) :]) for i in places]


class _CarriedTerms:
    """An encoding's source columns, and each of their terms' centre and weights (one a class)."""

    def __init__(self, columns: list[TracedColumn], weights: Matrix, offsets: Matrix) -> None:
        self.sources: list[NumberColumn | CategoryColumn] = []
        self.names: list[list[str | None]] = []
        self.centres: Vector = []
        self.weights: Matrix = []
        self.offsets = list(offsets)
        indicators: dict[CategoryColumn, list[tuple[TracedColumn, Vector]]] = {}
        for column, each in zip(columns, weights):
            if column.category is None:
                self._add_number(column, each)
            else:
                indicators.setdefault(column.category, []).append((column, each))
        for category, group in indicators.items():
            self._add_category(category, group)
        self._add_vectorised_text(columns, weights)

    def estimator(self, classes: list[Any]) -> LogisticRegression:
        intercepts = list(map(fsum, zip(*self.offsets)))
        coef = [[each[k] for each in self.weights] for k in range(len(intercepts))]
        return LogisticRegression().restore(classes, coef, intercepts, self.centres)

    def _add_term(self, weights: Vector, centre: float = 0.0) -> None:
        self.weights.append(weights)
        self.centres.append(centre)

    def _add_number(self, column: TracedColumn, weights: Vector) -> None:
        if not isinstance(column.name, str):
            raise InputError(
                f"from_sklearn: DictVectorizer: the key {show_value(column.name)} is not text, and "
                "some values are; make every key text"
            )
        fill = None if column.fill is None else float(column.fill)
        self.sources.append(NumberColumn(column.name, fill, optional=column.separator is not None))
        self.names.append([column.name])
        self._add_term(weights, column.centre)

    def _add_category(
        self, category: CategoryColumn, group: list[tuple[TracedColumn, Vector]]
    ) -> None:
        """Give each level what its indicators add to the scores beyond those of an unseen level."""
        parts: list[Matrix] = [[] for _ in category.levels]
        for column, weights in group:
            base = float(column.unseen_hit)
            self.offsets.append([w * (base - column.centre) for w in weights])
            for i in set(range(len(parts))) - set(column.hits) if base else column.hits:
                parts[i].append([-w for w in weights] if base else weights)
        for part in filter(None, parts):
            self._add_term(list(map(fsum, zip(*part))))
        named = zip(category.levels, parts)
        self.names.append([f"{category.name}={level}" if part else None for level, part in named])
        self.sources.append(category)

    def _add_vectorised_text(self, columns: list[TracedColumn], weights: Matrix) -> None:
        """Let {"a": "b"} count as {"a=b": 1}. A DictVectorizer does not record which it saw."""
        by_key: dict[str, dict[str, Matrix]] = {}
        for column, each in zip(columns, weights):
            for key, text in _text_readings(column):
                by_key.setdefault(key, {}).setdefault(text, []).append(each)
        for column in columns:
            if column.name in by_key and not _text_readings(column):
                raise InputError(
                    f"from_sklearn: DictVectorizer: the key {show_value(column.name)} has both "
                    "numbers and text; split it in two, or use a separator that no key holds"
                )
        for key, levels in by_key.items():
            self.names.append([f"{key}={text}" for text in levels])
            self.sources.append(CategoryColumn(key, list(levels), None, True, "zero", "exact"))
            for part in levels.values():
                self._add_term(list(map(fsum, zip(*part))))
