"""A pipeline followed step by step, on descriptions of its columns rather than on data.

What reaches the last step is then a scaled number, or a scaled indicator, of one input column.
"""

from __future__ import annotations

from ..inputs.text import show_value
from ..reference import InputError
from ..tables.columns import CategoryColumn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..tables.cells import Level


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
