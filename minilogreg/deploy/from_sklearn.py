"""A fitted scikit-learn pipeline as one of our models.

It is followed step by step, on descriptions of its columns rather than on data. What reaches the
last step is a scaled number, or a scaled indicator, of one input column, so the scalers fold into
the coefficients and centres.
"""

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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..reference import Matrix, Vector
    from ..tables.cells import Level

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


class TracedColumn:
    """One column inside a pipeline: (raw − centre)·scale + shift.

    `raw` is the number in the input column `name`, with `fill` for a gap. After a OneHotEncoder
    it is instead 1 for the `hits` among the levels of `category`, and for an unseen level if
    `unseen_hit`. After a DictVectorizer, `separator` is the one that may stand within `name`.
    """

    def __init__(self, name: Any, separator: str | None = None) -> None:
        self.name, self.separator = name, separator
        self.centre, self.scale, self.shift = 0.0, 1.0, 0.0
        self.fill: Any = None
        self.fill_error = 0.0  # what rounding cost a fill that was given after scaling
        self.category: CategoryColumn | None = None
        self.hits: list[int] = []
        self.unseen_hit = False

    def but(self, **changes: Any) -> TracedColumn:
        changed = TracedColumn(self.name)
        vars(changed).update(vars(self), **changes)
        return changed

    @property
    def unscaled(self) -> bool:
        return (self.centre, self.scale, self.shift) == (0.0, 1.0, 0.0)

    def rescaled(self, pivot: float, scale: float, shift: float = 0.0) -> TracedColumn:
        """Return (this − pivot)·scale + shift. The first pivot stays apart, to keep its digits."""
        if self.unscaled:
            return self.but(centre=pivot, scale=scale, shift=shift)
        return self.but(scale=self.scale * scale, shift=(self.shift - pivot) * scale + shift)


def not_carried(step: Any, cause: str, remedy: str) -> InputError:
    return InputError(f"from_sklearn: {type(step).__name__}: {cause}; {remedy}")


def refuse_option(step: Any, option: str, remedy: str = "fit the pipeline without it") -> None:
    cause = f"{option}={getattr(step, option)!r} cannot be carried over exactly"
    raise not_carried(step, cause, remedy)


def sklearn_kind(step: Any) -> str:
    """Return the name of scikit-learn's own class, or "": a subclass may score differently."""
    return type(step).__name__ if type(step).__module__.startswith("sklearn.") else ""


def fitted_attribute(step: Any, name: str) -> Any:
    if not hasattr(step, name):
        raise not_carried(step, "it is not fitted", "call fit first")
    return getattr(step, name)


def check_step_width(step: Any, width: int, columns: list[TracedColumn]) -> None:
    if width != len(columns):
        raise not_carried(step, "its columns are not those of the steps before it", "fit it again")


def pipeline_steps(step: Any) -> list[Any]:
    """Return the steps that do something, with nested pipelines opened out."""
    if sklearn_kind(step) == "Pipeline":
        return [leaf for _, inner_step in step.steps for leaf in pipeline_steps(inner_step)]
    return [] if step is None or (isinstance(step, str) and step == "passthrough") else [step]


def vectorised_columns(step: Any) -> list[TracedColumn]:
    if step.dtype is not float and "float64" not in str(step.dtype):
        refuse_option(step, "dtype")
    if not step.separator:
        refuse_option(step, "separator")
    return [TracedColumn(name, step.separator) for name in fitted_attribute(step, "feature_names_")]


def through_step(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    """Return the columns that a fitted step makes of these."""
    kind = sklearn_kind(step)
    if kind == "FunctionTransformer" and step.func is None:  # what "passthrough" becomes
        return columns
    if kind not in _CARRIED_STEPS:
        known = f"use only {', '.join(_CARRIED_STEPS)} and, first, DictVectorizer"
        raise not_carried(step, "this step cannot be carried over", known)
    check_step_width(step, fitted_attribute(step, "n_features_in_"), columns)
    return _CARRIED_STEPS[kind](step, columns)


def _through_column_transformer(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    result = []
    for name, transformer, _ in fitted_attribute(step, "transformers_"):
        # No public attribute resolves slices, masks and callables to positions.
        chosen = [columns[j] for j in step._transformer_to_input_indices[name]]
        if chosen and transformer != "drop":
            for inner_step in pipeline_steps(transformer):
                chosen = through_step(inner_step, chosen)
            weight = float((step.transformer_weights or {}).get(name, 1.0))
            result += [column.rescaled(0.0, weight) for column in chosen]
    return result


def _through_standard_scaler(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    means = step.mean_.tolist() if step.with_mean else [0.0] * len(columns)
    scales = step.scale_.tolist() if step.with_std else [1.0] * len(columns)
    return [column.rescaled(m, 1 / s) for column, m, s in zip(columns, means, scales)]


def _through_min_max_scaler(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    if step.clip:
        refuse_option(step, "clip")
    figures = zip(columns, step.data_min_.tolist(), step.scale_.tolist(), step.min_.tolist())
    return [column.rescaled(low, s, low * s + shift) for column, low, s, shift in figures]


def _is_sklearn_gap(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or value != value


def _through_imputer(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    if not _is_sklearn_gap(step.missing_values):
        refuse_option(step, "missing_values", "make the gaps NaN before the pipeline")
    if step.add_indicator and len(step.indicator_.features_):
        refuse_option(step, "add_indicator")
    # A column with no statistic is dropped, and the others are cast as `transform` casts them.
    kept = [j for j, value in enumerate(step.statistics_.tolist()) if value == value]
    fills = step.statistics_[kept].astype(getattr(step, "_fill_dtype", object)).tolist()
    return [_imputed(step, columns[j], fill) for j, fill in zip(kept, fills)]


def _imputed(step: Any, column: TracedColumn, fill: Any) -> TracedColumn:
    if column.separator is not None:
        raise not_carried(step, "it follows a DictVectorizer", "fill the gaps before the pipeline")
    if column.category or column.fill is not None:
        return column
    if column.unscaled:
        return column.but(fill=fill.item() if hasattr(fill, "item") else fill)
    offset = (fill - column.shift) / (column.scale or 1.0)
    raw = column.centre + offset
    return column.but(fill=raw, fill_error=abs(raw - column.centre - offset))


def _through_one_hot_encoder(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    if any(narrow in str(step.dtype) for narrow in ("float32", "float16")):
        refuse_option(step, "dtype")
    pools = getattr(step, "infrequent_categories_", [None] * len(columns))
    drops = [None] * len(columns) if step.drop_idx_ is None else step.drop_idx_.tolist()
    result = []
    for column, categories, pool, drop in zip(columns, step.categories_, pools, drops):
        levels = _carried_levels(step, column, categories)
        category = _carried_category(step, column, levels)
        rare = set() if pool is None else set(_carried_levels(step, column, pool))
        if rare and step.handle_unknown == "warn":  # versions differ on where an unseen level goes
            refuse_option(step, "handle_unknown", 'use "ignore" or "infrequent_if_exist"')
        pooled = [i for i, level in enumerate(levels) if level in rare]
        for hits in [*([i] for i, level in enumerate(levels) if level not in rare), pooled]:
            if hits and drop not in hits:
                unseen = hits is pooled and step.handle_unknown == "infrequent_if_exist"
                added = list(range(len(levels), len(category.levels))) if unseen else []
                result.append(column.but(category=category, hits=hits + added, unseen_hit=unseen))
    return result


def _carried_levels(step: Any, column: TracedColumn, categories: Any) -> list[Any]:
    """Return an encoder's categories as Python's own values, with None for a gap."""
    place = f"column {show_value(column.name)}"
    if column.category or column.separator is not None or not column.unscaled:
        raise not_carried(step, f"{place} is already scaled or encoded", "encode it first")
    values = [value.item() if hasattr(value, "item") else value for value in categories]
    levels = [None if _is_sklearn_gap(value) else value for value in values]
    if levels.count(None) > (column.fill is None):
        raise not_carried(step, f"{place} has two kinds of gap, None and NaN", "use only NaN")
    odd = [level for level in levels if type(level) not in (str, int, float, bool, type(None))]
    if odd or categories.dtype.kind in "mM":
        cause = f"{place} has levels such as {(odd or categories)[0]!r}"
        raise not_carried(step, cause, "make them text or numbers")
    return levels


def _carried_category(step: Any, column: TracedColumn, levels: list[Any]) -> CategoryColumn:
    """Return the column's encoding. A gap that is not filled is a level like any other."""
    gap = "(gap)"
    while gap in levels:
        gap += "_"
    named: list[Level] = [gap if level is None else level for level in levels]
    fill = gap if column.fill is None else column.fill
    unseen = "refuse" if step.handle_unknown == "error" else "zero"
    if fill not in named and unseen == "zero":
        named.append(fill)
    fill = fill if fill in named else None
    return CategoryColumn(column.name, named, fill, False, unseen, "pandas")


_CARRIED_STEPS: dict[str, Callable[[Any, list[TracedColumn]], list[TracedColumn]]] = {
    "ColumnTransformer": _through_column_transformer,
    "StandardScaler": _through_standard_scaler,
    "MinMaxScaler": _through_min_max_scaler,
    "OneHotEncoder": _through_one_hot_encoder,
    "SimpleImputer": _through_imputer,
}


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
