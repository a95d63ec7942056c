"""Why a row got its score: each source column's part in the log-odds, against the average row.

A design column is a product of factors, such as a number, a level's indicator or a spline. In the
average row each factor is at its mean over the training rows.
"""

from __future__ import annotations

from itertools import chain, repeat
from math import fsum, prod

from ..inputs.columns import dense_column
from ..reference import InputError
from .expressions import Evaluator, sources_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from typing import Any

    from ..inputs.columns import Column
    from .cells import Level
    from .encoding import Encoding
    from .expressions import Tree
    from .table import Table
    from .training import TableTraining


class Explanation:
    """A row's `log_odds` of the class `label` `against` another: `baseline` + `contributions`.

    Of two classes `label` is the positive one, and otherwise they are the two likeliest. The
    baseline is the average row's log-odds. The contributions are by column, largest first.
    """

    def __init__(
        self, label: Level, against: Level, baseline: float, contributions: dict[str, float]
    ) -> None:
        self.label, self.against, self.baseline = label, against, baseline
        self.contributions = dict(sorted(contributions.items(), key=lambda pair: -abs(pair[1])))
        self.log_odds = fsum([baseline, *contributions.values()])

    def __repr__(self) -> str:
        return f"Explanation({vars(self)})"


def distinct_factors(encoding: Encoding) -> list[Tree]:
    """Return the factors of the design and the offsets, in the order of their first use."""
    columns = [*encoding.terms.columns, *encoding.terms.offsets]
    return list(dict.fromkeys(tree for column in columns for tree in column.factors))


def factor_means(data: TableTraining, separated: Collection[int]) -> list[float]:
    """Return each factor's weighted mean, but over no separated row, whose score is infinite."""
    rows, _, weights = data.outcomes()
    sizes = [0.0] * len(data.y)
    for row, weight in zip(rows, weights or [1.0] * len(rows)):
        sizes[row] += weight
    for row in separated:
        sizes[row] = 0.0
    total, columns = fsum(sizes), _factor_values(data.encoding, data.values, len(sizes)).values()
    cells = (
        column.items() if isinstance(column, dict) else enumerate(column) for column in columns
    )
    return [fsum([sizes[row] / total * x for row, x in each]) for each in cells]


def explain_rows(
    model: Any, table: Table, probabilities: Sequence[Sequence[float] | None]
) -> list[Explanation | None]:
    """Return a TableModel's explanation of each row that has probabilities."""
    encoding, estimator, n = model.encoding_, model.estimator_, len(table)
    if (average := model.average_row()) is None:
        raise InputError(
            "an explanation needs the average training row, which a version 1 file, a converted "
            "pipeline or a bare estimator lacks; fit the model with fit or TableModel"
        )
    if not n:
        return []
    values = _factor_values(encoding, encoding.read(table).values, n)
    means, first = dict(zip(values, average)), int(len(model.classes_) == 2)
    baselines = [[0.0]] * first + [[b] for b in estimator.centred_intercept_]
    # For each source column and class, a part for each row and, last, one that all rows have.
    parts = {c.name: [[0.0] * (n + 1) for _ in model.classes_] for c in encoding.columns}
    linear = [*zip(encoding.terms.columns, estimator.centres_, zip(*estimator.coef_))]
    for column, centre, weights in linear + [(c, 0.0, (1.0,)) for c in encoding.terms.offsets]:
        own_means = [means[tree] for tree in column.factors]
        sources = [set(sources_of(tree)) for tree in column.factors]
        for k, w in enumerate(weights, first):
            baselines[k].append(w * (prod(own_means) - centre))
        for row, shares in _shares_by_row([values[tree] for tree in column.factors], own_means, n):
            for keys, share in zip(sources, shares):
                for key in keys:
                    for k, w in enumerate(weights, first):
                        parts[encoding.sources[key].name][k][row] += w * share / len(keys)
    baseline = list(map(fsum, baselines))

    def explained(row: int, p: Sequence[float]) -> Explanation:
        k, j, *_ = (1, 0) if first else sorted(range(len(p)), key=lambda k: -p[k])
        own = {c: (z[k][row] + z[k][n]) - (z[j][row] + z[j][n]) for c, z in parts.items()}
        return Explanation(model.classes_[k], model.classes_[j], baseline[k] - baseline[j], own)

    return [explained(row, p) if p else None for row, p in enumerate(probabilities)]


def explanation_columns(model: Any, table: Table, probabilities: Any) -> dict[str, list[str]]:
    """Return `explain_rows` as named columns of text: column_1 has the largest contribution_1."""
    names = ["against"] * (len(model.classes_) > 2) + ["log_odds", "baseline"]
    ranks = range(1, len({column.name for column in model.encoding_.columns}) + 1)
    ranked = [f"{kind}_{rank}" for rank in ranks for kind in ("column", "contribution")]
    columns: dict[str, list[str]] = {name: [] for name in names + ranked}
    for why in explain_rows(model, table, probabilities):
        cells = [*map(vars(why).get, names), *chain(*why.contributions.items())] if why else []
        for column, cell in zip(columns.values(), cells or repeat("")):
            column.append(str(cell))
    return columns


def _factor_values(encoding: Encoding, values: Sequence[Any], n: int) -> dict[Tree, Column]:
    rows = Evaluator(encoding.filled(values, n), n)
    return {tree: rows.product([tree], "") for tree in distinct_factors(encoding)}


def _shares_by_row(
    factors: Sequence[Column], means: Sequence[float], n: int
) -> Iterator[tuple[int, list[float]]]:
    """Yield the factors' shares in each row, less those that all rows have, which come as row n."""
    sparse = [factor for factor in factors if isinstance(factor, dict)]
    if len(sparse) < len(factors):
        for row, cells in enumerate(zip(*(dense_column(factor, n) for factor in factors))):
            yield row, _shapley_shares(cells, means)
        return
    yield n, (common := _shapley_shares([0.0] * len(means), means))
    for row in set().union(*sparse):
        shares = _shapley_shares([factor.get(row, 0.0) for factor in sparse], means)
        yield row, [share - base for share, base in zip(shares, common)]


def _shapley_shares(factors: Sequence[float], means: Sequence[float]) -> list[float]:
    """Share Π factors − Π means. Multiplied out around the means, each product of departures
    from them goes in equal parts to its factors. So no share depends on a number's origin.

    >>> _shapley_shares([5.0, 3.0], [4.0, 1.0])  # 1·1 + 1·2/2, and 4·2 + 1·2/2
    [2.0, 9.0]
    """
    shares = []
    for i, (own, own_mean) in enumerate(zip(factors, means)):
        by_count = [own - own_mean]  # the products with 1, 2… departures, this one among them
        for j, (x, mean) in enumerate(zip(factors, means)):
            if j != i:
                pairs = zip([*by_count, 0.0], [0.0, *by_count])
                by_count = [same * mean + fewer * (x - mean) for same, fewer in pairs]
        shares.append(sum(part / count for count, part in enumerate(by_count, 1)))
    return shares
