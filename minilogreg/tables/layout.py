"""Finding a file's delimiter and header from its first lines."""

from __future__ import annotations

import csv

from .cells import NA_WORDS, is_gap_cell, is_number_cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# A tie goes to the earlier: decimal commas can split the rows of a semicolon file evenly.
_DELIMITERS = "\t;,|"


def find_delimiter(lines: Sequence[str]) -> str:
    """Return the delimiter that gives the most rows one width."""
    rows = "".join("".join(lines).split('"')[::2]).split("\n")  # without the quoted text

    def rows_in_step(delimiter: str) -> int:
        widths = [row.count(delimiter) for row in rows if delimiter in row]
        return max(map(widths.count, set(widths)), default=0)

    scores = {delimiter: rows_in_step(delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ","


def find_header(lines: Sequence[str], delimiter: str) -> int:
    """Return how many lines lie above the header: titles, export details and empty rows."""
    sample = _sample_rows(lines, delimiter)
    starts, rows = [start for start, _ in sample], [row for _, row in sample]
    if not rows:
        return len(lines)
    width = max(map(len, rows))
    # The first column may be an index, which has no name.
    busy = [j for j in range(1, width) if 2 * sum(_holds(row, j) for row in rows) > len(rows)]

    def names_all(i: int) -> bool:
        return all(_holds(rows[i], j) for j in busy)

    def is_header(i: int) -> bool:
        return names_all(i) and rows[i] not in rows[:i] and _reads_as_names(rows[i], rows[i + 1 :])

    for i in range(1, min(len(rows) - 1, 20)):
        # Details as wide as the table pass for its header, but for the empty row below them.
        set_apart = starts[i] > starts[i - 1] + 1 and any(map(is_number_cell, rows[i + 1]))
        if (set_apart or not any(map(names_all, range(i)))) and is_header(i):
            return starts[i]
    nearly = (i for i, row in enumerate(rows) if 2 * sum(_holds(row, j) for j in busy) >= len(busy))
    return starts[next(nearly, 0)]


def has_row_names(lines: Sequence[str], delimiter: str, n_names: int) -> bool:
    """Say whether rows begin with a quoted number that the header omits, as in R's write.table."""
    rows = _sample_rows(lines, delimiter)
    return bool(rows) and all(
        len(row) == n_names + 1 and row[-1] and row[0].isdecimal() and lines[start][0] == '"'
        for start, row in rows
    )


def _holds(row: Sequence[str], j: int) -> bool:
    return j < len(row) and bool(row[j].strip())


def _reads_as_names(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Say whether a row has no number, no NA, and no cell that recurs in its column."""
    return not any(
        is_number_cell(cell)
        or is_gap_cell(cell, NA_WORDS)
        or any(other[j : j + 1] == [cell] for other in below)
        for j, cell in enumerate(row)
        if cell.strip()
    )


def _sample_rows(lines: Sequence[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """Return the rows that are not empty, each after the number of lines above it."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 0
    try:
        for row in reader:
            if any(map(str.strip, row)):
                rows.append((start, row))
            start = reader.line_num
    except csv.Error:
        pass  # reported with its line when the rows are read
    return rows
