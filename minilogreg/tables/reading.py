"""Reading CSV files as people save them, whole or in batches."""

from __future__ import annotations

import csv
from itertools import chain, repeat

from ..inputs.settings import check_option, check_switch, check_whole
from ..reference import InputError
from .cells import NA_WORDS, is_gap_cell, is_number_cell, split_quantity
from .messages import count_of, quote_cell, with_way_on
from .packing import CodedCells
from .table import HEADER_DEPTH, NO_HEADER_HINT, Conventions, Table, position_names, repeated_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from os import PathLike
    from typing import Any, TextIO, Union

    CsvSource = Union[str, PathLike[str], TextIO]
    Block = tuple[list[Sequence[str]], Sequence[int]]  # columns, and each row's line
    SampleRows = list[tuple[int, list[str]]]  # each row after the number of lines above it

MAX_CELL_CHARACTERS = 10_000_000
_DECIMAL_MARKS = {None: None, "point": ".", "comma": ","}
# A tie goes to the earlier: decimal commas can split the rows of a semicolon file evenly.
_DELIMITERS = "\t;,|"
_BATCH_CHARACTERS = 1 << 17
_SAMPLE_LINES = 50
_ENCODING_REMEDY = (
    'name its encoding (encoding="cp1252" or encoding="utf-16" is usual from Excel on Windows), '
    "or save it as CSV in UTF-8"
)


def read_csv(
    source: CsvSource,
    encoding: str = "utf-8",
    decimal: str | None = None,
    header_line: int | None = None,
    header: bool = True,
) -> Table:
    """Read a CSV file: a path, "-" for standard input, or a file open as text.

    The delimiter, the header's line and the decimal mark ("point" or "comma") are found from the
    file unless they are given. With no `header` the columns are x0, x1… The cells stay text.
    """
    with CsvReader(source, encoding, decimal, header_line, header) as reader:
        columns: list[Any] = [CodedCells() for _ in reader.names]
        runs = []
        for block, lines in reader.blocks():
            runs.append(lines)
            columns = [column.with_more(cells) for column, cells in zip(columns, block)]
        lines = range(runs[0][0], runs[-1][-1] + 1) if runs else range(0)
        unbroken = len(lines) == sum(map(len, runs))
        return reader.table(columns, lines if unbroken else list(chain(*runs)))


class CsvReader:
    """An open CSV file whose header has been read, and whose rows come in `blocks`.

    Set `keeps_empty_rows`, or clear `conventions.trimmed`, before asking for them.
    """

    def __init__(
        self,
        source: CsvSource,
        encoding: str,
        decimal: str | None,
        header_line: int | None,
        header: bool,
    ) -> None:
        check_option("decimal", decimal, list(_DECIMAL_MARKS))
        above = None if header_line is None else check_whole("header_line", header_line, 1) - 1
        self.conventions = Conventions(",", _DECIMAL_MARKS[decimal])
        self.conventions.trimmed, self.keeps_empty_rows = True, False
        self._stream = _open_text(source, encoding)
        self._owns_stream = self._stream is not source
        self._layout_notes: list[str] = []
        self._short_rows = self._first_short_line = 0
        try:
            self._read_layout(above, check_switch("header", header))
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> CsvReader:
        return self

    def __exit__(self, *error: object) -> None:
        if self._owns_stream:
            self._stream.close()

    @property
    def notes(self) -> list[str]:
        """What has been passed over or made good so far."""
        short = (
            f"{count_of(self._short_rows, 'row')} with too few cells, first on line "
            f"{self._first_short_line}; the cells lacking at the end count as gaps"
        )
        return self._layout_notes + [short] * bool(self._short_rows)

    def table(self, columns: Sequence[Sequence[str]], lines: Sequence[int]) -> Table:
        """Return these rows of the file as a Table."""
        table = Table(self.names, columns, len(lines), lines, self.conventions)
        table.notes = self.notes
        return table

    def blocks(self) -> Iterator[Block]:
        """Yield the rest of the file, some thousands of cells at a time."""
        lines = self._pending + self._read_lines(_BATCH_CHARACTERS)
        while lines:
            while lines[-1].isspace() and (more := self._read_lines(_BATCH_CHARACTERS)):
                lines += more
            while lines and lines[-1].isspace():  # the blank lines that end a file are no rows
                lines.pop()
            block = self._split_plain(lines) or self._split_any(lines)
            self._lines_done += len(lines)
            if block[1]:
                yield block
            lines = self._read_lines(_BATCH_CHARACTERS)

    def _read_lines(self, characters: int) -> list[str]:
        try:
            return self._stream.readlines(characters)
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 12, 0) : error.end + 12]
            shown = quote_cell(near.decode("ascii", "replace"))
            cause = f"the file is not {error.encoding} text, near {shown}"
        except UnicodeError as error:
            cause = f"the file cannot be decoded ({error})"
        raise InputError(f"{cause}; {_ENCODING_REMEDY}")

    def _read_layout(self, above: int | None, header: bool) -> None:
        lines: list[str] = []
        while len(lines) <= _SAMPLE_LINES + (above or 0) and (more := self._read_lines(1)):
            lines += more
        if lines:
            lines[0] = lines[0].lstrip("\ufeff")
            if "\0" in lines[0]:
                raise InputError(f"line 1 holds a zero byte; {_ENCODING_REMEDY}")
        delimiter = _find_delimiter(lines[above or 0 :], header)
        self._delimiter = self.conventions.delimiter = delimiter
        if above is None:
            sample = _sample_rows(lines, delimiter)
            if not sample and not "".join(lines).count('"'):
                raise InputError("the file is empty")
            above = 0 if not sample else _find_header(sample) if header else sample[0][0]
        self._lines_done, self._pending = above, lines[above:]
        if not self._pending:
            raise InputError("the file ends above its header")
        if any(line.strip(f' \r\n"{delimiter}') for line in lines[:above]):
            start = "the header is" if header else "the rows start"
            self._layout_notes.append(f"{start} on line {above + 1}; the text above is skipped")
        _, end, first_row = next(self._parse(self._pending))
        self.names = position_names(len(first_row))
        if header:
            self._lines_done, self._pending = end, self._pending[end - above :]
            self._take_header(first_row, above + 1, lines[above].startswith('"'))

    def _take_header(self, cells: Sequence[str], line: int, quoted: bool) -> None:
        self.names = [" ".join(name.split()) for name in cells]
        sample = _sample_rows(self._pending, self._delimiter)
        rows = [row for _, row in sample]
        like_data = _looks_like_data(cells, rows)
        self.conventions.header_line, self.conventions.header_looks_like_data = line, like_data
        if fault := repeated_name(self.names):
            hint = with_way_on(f"; {NO_HEADER_HINT}", header=False) if like_data else ""
            raise InputError(f"line {line}: {fault}{hint}")
        if like_data:
            self._layout_notes.append(f"line {line} looks like data; {NO_HEADER_HINT}")
        # R's write.table starts each row with a name of its own, which the header omits. Without
        # its quotes, only tabs rule out that the cell too many comes from a delimiter in the text.
        tabs = self._delimiter == "\t"
        names = {row[0] for i, row in sample if row[-1] and (tabs or self._pending[i][0] == '"')}
        if (quoted or tabs) and len(names) == len(rows) and {*map(len, rows)} == {len(cells) + 1}:
            self.names.insert(0, "")

    def _split_plain(self, lines: list[str]) -> Block | None:
        """Split lines that have no quotes, padding, or odd or empty rows, without a row loop."""
        delimiter, width, text = self._delimiter, len(self.names), "".join(lines)
        if '"' in text or "\r" in text or (" " in text and delimiter + " " in text):
            return None
        if set(map(str.count, lines, repeat(delimiter))) != {width - 1}:
            return None
        cells = text.replace("\n", delimiter).split(delimiter)
        columns: list[Sequence[str]] = [cells[j : width * len(lines) : width] for j in range(width)]
        if not any(all(map(str.strip, column)) for column in columns):
            return None
        return columns, range(self._lines_done + 1, self._lines_done + len(lines) + 1)

    def _split_any(self, lines: list[str]) -> Block:
        width = len(self.names)
        rows, starts = [], []
        for start, _, row in self._parse(lines):
            # A blank line is a row only where a row has one cell.
            if any(map(str.strip, row)) or (self.keeps_empty_rows and (row[1:] or width == 1)):
                rows.append(row if len(row) == width else self._fit_to_header(row, start))
                starts.append(start)
        return list(zip(*rows)), starts

    def _fit_to_header(self, row: list[str], line: int) -> list[str]:
        width = len(self.names)
        surplus = next((j for j in range(width, len(row)) if row[j].strip()), None)
        if surplus is not None:
            top = self.conventions.header_line
            raise InputError(
                f"line {line}, column {surplus + 1}: {quote_cell(row[surplus])} lies beyond the "
                f"last column, {quote_cell(self.names[-1] if self.names else '')}: the row has "
                f"{len(row)} cells and the {f'header on line {top}' if top else 'first'} has "
                f"{width}; put quotes round a cell that holds {quote_cell(self._delimiter)}, or "
                "give the table's first line as header_line"
            )
        if row and any(self.names[len(row) :]):
            self._short_rows += 1
            self._first_short_line = self._first_short_line or line
        return (row + [""] * width)[:width]

    def _parse(self, lines: list[str]) -> Iterator[tuple[int, int, list[str]]]:
        """Yield each row's first line, last line and cells. A quoted cell may extend `lines`."""

        def supply() -> Iterator[str]:
            yield from lines
            while more := self._read_lines(1):
                lines.extend(more)
                yield from more
            yield "\n"  # so that a quote left open on the last line spans two

        trimmed, offset = self.conventions.trimmed, self._lines_done
        reader = csv.reader(supply(), delimiter=self._delimiter, skipinitialspace=trimmed)
        usual_limit = csv.field_size_limit(MAX_CELL_CHARACTERS)  # one for the whole process
        try:
            while (start := reader.line_num) < len(lines):
                row = next(reader)
                if reader.line_num > start + 1:
                    # A stray quote swallows the rows below it, which only strict reading notices.
                    next(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
                yield offset + start + 1, offset + reader.line_num, row
        except csv.Error as error:
            shorten = "shorten that cell, or " if "limit" in str(error) else ""
            raise InputError(
                f"line {offset + start + 1} cannot be read as CSV ({error}); {shorten}look there "
                "for a quote that is not closed"
            ) from None
        finally:
            csv.field_size_limit(usual_limit)


def _open_text(source: CsvSource, encoding: str) -> TextIO:
    if hasattr(source, "readlines"):
        return source  # type: ignore[return-value]
    try:
        return open(0 if source == "-" else source, encoding=encoding, closefd=source != "-")
    except LookupError:
        raise InputError(f"{quote_cell(encoding)} is no encoding; {_ENCODING_REMEDY}") from None


def _find_delimiter(lines: Sequence[str], header: bool) -> str:
    """Return the delimiter that gives the most rows one width."""
    rows = "".join("".join(lines).split('"')[::2]).split("\n")  # without the quoted text
    if lines and '" "' in lines[0] and rows[0].isspace():  # as R's write.table has it
        return " "

    def rows_in_step(delimiter: str) -> int:
        widths = [row.count(delimiter) for row in rows if delimiter in row]
        return max(map(widths.count, set(widths)), default=0)

    best = max(_DELIMITERS, key=rows_in_step)
    if not rows_in_step(best):
        return ","
    if header and best == ",":
        top, *below = filter(str.strip, rows)
        if "," not in top and all(is_gap_cell(r, NA_WORDS) or split_quantity(r) for r in below):
            return "\t"  # one column, whose numbers hold the commas
    return best


def _find_header(sample: SampleRows) -> int:
    """Return how many lines lie above the header: titles, export details and empty rows."""
    starts, rows = [start for start, _ in sample], [row for _, row in sample]
    width = max(map(len, rows))
    # The first column may be an index, which has no name.
    busy = [j for j in range(1, width) if 2 * sum(_holds(row, j) for row in rows) > len(rows)]

    def names_all(i: int) -> bool:
        return all(_holds(rows[i], j) for j in busy)

    def is_header(i: int) -> bool:
        return names_all(i) and rows[i] not in rows[:i] and _reads_as_names(rows[i], rows[i + 1 :])

    for i in range(1, min(len(rows) - 1, HEADER_DEPTH)):
        # Details as wide as the table pass for its header, but for the empty row below them.
        set_apart = starts[i] > starts[i - 1] + 1 and any(map(is_number_cell, rows[i + 1]))
        if (set_apart or not any(map(names_all, range(i)))) and is_header(i):
            return starts[i]
    nearly = (i for i, row in enumerate(rows) if 2 * sum(_holds(row, j) for j in busy) >= len(busy))
    return starts[next(nearly, 0)]


def _holds(row: Sequence[str], j: int) -> bool:
    return j < len(row) and bool(row[j].strip())


def _is_value(cell: str, j: int, below: Sequence[Sequence[str]]) -> bool:
    """Say whether a cell is a number, is NA, or recurs in its column."""
    recurs = any(row[j : j + 1] == [cell] for row in below)
    return recurs or is_number_cell(cell) or is_gap_cell(cell, NA_WORDS)


def _reads_as_names(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    return not any(_is_value(cell, j, below) for j, cell in enumerate(row) if cell.strip())


def _looks_like_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Say whether most cells are values, with no word where the next row has a number."""
    pairs = zip(row, below[0] if below else ())
    if any(is_number_cell(under) and not _is_value(cell, 0, ()) for cell, under in pairs):
        return False
    cells = [(j, cell) for j, cell in enumerate(row) if cell.strip()]
    return 2 * sum(_is_value(cell, j, below) for j, cell in cells) > len(cells)


def _sample_rows(lines: Sequence[str], delimiter: str) -> SampleRows:
    """Return the rows that are not empty."""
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
