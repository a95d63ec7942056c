"""Changes to columns that are learnt from training rows and then applied to any rows."""

from __future__ import annotations

import sys
from functools import reduce
from itertools import combinations, combinations_with_replacement, groupby
from math import comb, isfinite

from ..inputs.columns import dense_column, mean_and_deviation
from ..inputs.interop import Estimator
from ..inputs.scoring import Scorer
from ..inputs.settings import check_whole
from ..inputs.text import show_value
from ..inputs.validation import check_row_order, read_features, read_weights
from ..reference import InputError, products

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, overload

    from ..inputs.columns import Columns

MAX_PRODUCT_TERMS = 100_000
MAX_DEGREE = 30
MAX_CELLS_MADE = 100_000_000  # 3 GB of floats
# Eight roundings, each of at most ε/2, can move a value by this share of itself.
ROUNDING_SPREAD = 4 * sys.float_info.epsilon


class Transformer(Estimator):
    """What the transformers share: the columns that they were fitted on, and dense rows out."""

    def fit(self, X: Any, y: Any = None) -> Transformer:
        raise NotImplementedError

    def transform(self, X: Any) -> Any:
        raise NotImplementedError

    if TYPE_CHECKING:

        @overload
        def fit_transform(
            self, X: Sequence[object], y: Any = None, **arguments: Any
        ) -> list[list[float]]: ...
        @overload
        def fit_transform(self, X: object, y: Any = None, **arguments: Any) -> Any: ...

    def fit_transform(self, X: Any, y: Any = None, **arguments: Any) -> Any:
        """Fit to the rows of X, and return them transformed."""
        check_row_order(X=X, **arguments)
        table = read_features(X)
        return self._result(X, self.fit(table, y, **arguments).transform(table))

    def get_feature_names_out(self, input_features: Iterable[Any] | None = None) -> list[str]:
        """Return the names of the columns that `transform` makes."""
        layout = self._fitted_layout()
        given = layout.names if input_features is None else list(input_features)
        names = [f"x{j}" for j in range(self.n_features_in_)] if given is None else given
        if len(names) != self.n_features_in_:
            raise InputError(
                f"input_features: {len(names)} names for {self.n_features_in_} columns"
            )
        return list(map(str, names))

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]
        return utils.Tags(None, utils.TargetTags(required=False), utils.TransformerTags())

    def _remember_columns(self, table: Columns) -> None:
        self.n_features_in_ = len(table.columns)
        self._layout = Scorer([], [], [0.0] * len(table.columns), table.names, table.sparse)

    def _fitted_layout(self) -> Scorer:
        if not hasattr(self, "_layout"):
            raise InputError(f"the {type(self).__name__} is not fitted; call fit first")
        return self._layout

    def _columns_of(self, X: Any, width_out: int = 0) -> tuple[list[Sequence[float]], int]:
        """Return X's columns in the fitted order, and its number of rows."""
        table = read_features(X)
        columns = self._fitted_layout().matched(table)
        made = width_out or sum(isinstance(column, dict) for column in columns)
        if made * len(table) > MAX_CELLS_MADE:
            raise InputError(
                f"X: {len(table):,} dense rows of {made:,} columns are past the limit of "
                f"{MAX_CELLS_MADE:,} cells; transform fewer rows or columns at a time"
            )
        return [dense_column(column, len(table)) for column in columns], len(table)

    def _rows_out(self, X: Any, columns: list[Sequence[float]], n_rows: int) -> Any:
        for j, column in enumerate(columns):
            if not all(map(isfinite, column)):
                row = list(map(isfinite, column)).index(False)
                name = show_value(self.get_feature_names_out()[j])
                raise InputError(f"X, row {row}: {name} overflows; use larger units")
        rows = list(map(list, zip(*columns))) if columns else [[] for _ in range(n_rows)]
        return self._result(X, rows)


class StandardScaler(Transformer):
    """Subtract each column's mean and divide by its standard deviation, whose divisor is n.

    A column that is constant in the training rows, or is so but for rounding, has a `scale_` of 1.

    >>> StandardScaler().fit([[1, 5], [1, 5], [3, 5], [3, 5]]).transform([[4, 5]])
    [[2.0, 0.0]]
    """

    def __init__(self, with_mean: bool = True, with_std: bool = True) -> None:
        self.with_mean = with_mean
        self.with_std = with_std

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> StandardScaler:
        """Learn `mean_`, `var_` and `scale_` from the training rows."""
        check_row_order(X=X, sample_weight=sample_weight)
        table = read_features(X)
        weights = read_weights(sample_weight, len(table))
        moments = [
            mean_and_deviation(dense_column(column, len(table)), weights)
            for column in table.columns
        ]
        self.mean_ = [mean for mean, _ in moments]
        self.var_ = [deviation * deviation for _, deviation in moments]
        self.scale_ = [
            deviation if self.with_std and deviation > ROUNDING_SPREAD * abs(mean) else 1.0
            for mean, deviation in moments
        ]
        self._remember_columns(table)
        return self

    if TYPE_CHECKING:

        @overload
        def transform(self, X: Sequence[object]) -> list[list[float]]: ...
        @overload
        def transform(self, X: object) -> Any: ...

    def transform(self, X: Any) -> Any:
        """Return the rows in standard units."""
        columns, n_rows = self._columns_of(X)
        for j, (shift, scale) in enumerate(zip(self._shifts(), self.scale_)):
            columns[j] = [(x - shift) / scale for x in columns[j]]
        return self._rows_out(X, columns, n_rows)

    if TYPE_CHECKING:

        @overload
        def inverse_transform(self, X: Sequence[object]) -> list[list[float]]: ...
        @overload
        def inverse_transform(self, X: object) -> Any: ...

    def inverse_transform(self, X: Any) -> Any:
        """Return rows in standard units to their own."""
        columns, n_rows = self._columns_of(X)
        for j, (shift, scale) in enumerate(zip(self._shifts(), self.scale_)):
            columns[j] = [x * scale + shift for x in columns[j]]
        return self._rows_out(X, columns, n_rows)

    def _shifts(self) -> list[float]:
        return self.mean_ if self.with_mean else [0.0] * len(self.mean_)


class PolynomialFeatures(Transformer):
    """Make every product of the columns up to a `degree`, or within a (lowest, highest) pair.

    A model has its own intercept, so pass `include_bias=False` when the products are for one.

    >>> products = PolynomialFeatures(2, include_bias=False)
    >>> products.fit_transform([[2, 3]])
    [[2.0, 3.0, 4.0, 6.0, 9.0]]
    >>> products.get_feature_names_out(["a", "b"])
    ['a', 'b', 'a^2', 'a b', 'b^2']
    """

    def __init__(
        self,
        degree: int | tuple[int, int] = 2,
        interaction_only: bool = False,
        include_bias: bool = True,
    ) -> None:
        self.degree = degree
        self.interaction_only = interaction_only
        self.include_bias = include_bias

    def _degrees(self) -> range:
        is_pair = isinstance(self.degree, (tuple, list)) and len(self.degree) == 2
        ends: Any = self.degree if is_pair else (0, self.degree)
        lowest = check_whole("degree", ends[0], 0)
        highest = check_whole("degree", ends[1], max(lowest, int(not self.include_bias)))
        if highest > MAX_DEGREE:
            raise InputError(f"degree: {highest} is past the limit of {MAX_DEGREE}; lower it")
        return range(max(lowest, 1), highest + 1)

    def fit(self, X: Any, y: Any = None) -> PolynomialFeatures:
        """Learn which columns there are."""
        table = read_features(X)
        width, degrees = len(table.columns), self._degrees()
        count = sum(comb(width if self.interaction_only else width + d - 1, d) for d in degrees)
        if count > MAX_PRODUCT_TERMS:
            raise InputError(
                f"degree: {width:,} columns make {count:,} products, and the limit is "
                f"{MAX_PRODUCT_TERMS:,}; lower the degree or pass fewer columns"
            )
        choose = combinations if self.interaction_only else combinations_with_replacement
        self._terms: list[tuple[int, ...]] = [()] if self.include_bias else []
        self._terms += [term for degree in degrees for term in choose(range(width), degree)]
        self.n_output_features_ = len(self._terms)
        self._remember_columns(table)
        return self

    if TYPE_CHECKING:

        @overload
        def transform(self, X: Sequence[object]) -> list[list[float]]: ...
        @overload
        def transform(self, X: object) -> Any: ...

    def transform(self, X: Any) -> Any:
        """Return each row's products, in the order of `get_feature_names_out`."""
        self._fitted_layout()
        columns, n_rows = self._columns_of(X, len(self._terms))
        ones: Sequence[float] = [1.0] * n_rows
        made = [reduce(products, [columns[j] for j in term], ones) for term in self._terms]
        return self._rows_out(X, made, n_rows)

    def get_feature_names_out(self, input_features: Iterable[Any] | None = None) -> list[str]:
        """Return a name for each product, such as "a^2 b"."""
        names = super().get_feature_names_out(input_features)

        def power(j: int, exponent: int) -> str:
            return names[j] if exponent == 1 else f"{names[j]}^{exponent}"

        return [
            " ".join(power(j, len(list(run))) for j, run in groupby(term)) or "1"
            for term in self._terms
        ]
