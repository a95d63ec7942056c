"""A table model's metrics on rows whose classes are known."""

from __future__ import annotations

from math import fsum
from zlib import crc32

from ..metrics.evaluation import Evaluation
from .cells import quote_cell
from .encoding import CategoryColumn
from .rows import RowAccount, read_row_weights
from .table import list_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .table import Table
    from .table_model import TableModel


def evaluate_table(model: TableModel, table: Table) -> Evaluation:
    """Return the metrics, with notes that account for the rows left out."""
    account, notes, encoding = RowAccount(table), list(table.notes), model.encoding_
    account.require_rows()
    values, faults = encoding.read(table)
    for row, reasons in sorted(faults.items()):
        for reason in reasons:
            account.leave_out([row], reason)
    y = _true_classes(model, table, account)
    weights = None
    name = model.weights if model.counts is None else model.counts
    if name is not None and table.matches(name):
        counts = model.counts is not None
        weights = read_row_weights(table, table.find(name), counts, encoding.missing, account)
    elif name is not None:
        notes.append(f"There is no column {quote_cell(name)}, so every row counts once.")
    account.require_rows(
        f"a row needs one of the classes {list_cells(model.classes_)}, and values that the model "
        "can score"
    )
    y, X = account.kept(y), encoding.expand(values, len(table))
    dense = [account.kept(column) for column in values if not isinstance(column, dict)]
    result = Evaluation(
        [model.classes_[code] for code in y],
        model.estimator_.predict_proba(X.take(account.kept(range(len(X)))) if account.out else X),
        model.classes_,
        model.threshold,
        weights and account.kept(weights),
        "training rows" if checksum_of_totals([y, *dense]) == model.fingerprint() else "new rows",
    )
    result.notes += [*notes, str(account)] if account.dropped else notes
    return result


def _true_classes(model: TableModel, table: Table, account: RowAccount) -> Sequence[int]:
    column = CategoryColumn(model.target, model.classes_)
    if len(set(map(column.code, model.classes_))) < len(model.classes_):  # as with AA and Aa
        column = CategoryColumn(model.target, model.classes_, match="trimmed")
    codes, faults = column.read(table, table.find(model.target), model.encoding_.missing)
    for row, reason in faults:
        account.leave_out([row], reason)
    return codes


def checksum_of_totals(columns: Sequence[Sequence[float]]) -> int:
    """Return a number by which these rows can be known again, in any order."""
    # Scaled down so that no sum overflows.
    totals = [fsum([x * 2.0**-64 for x in column if x == x]) for column in columns]
    return crc32(repr([len(columns[0]), *totals]).encode())
