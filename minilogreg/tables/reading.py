"""Reading CSV files as people save them, whole or in batches."""

from __future__ import annotations

import csv
from itertools import repeat

from ..reference import InputError
from .cells import quote_cell
from .layout import find_delimiter, find_header, has_row_names
from .packed import PackedCells
from .table import Table, count_of, refuse_repeated_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from os import PathLike
    from typing import Any, TextIO, Union

    CsvSource = Union[str, PathLike[str], TextIO]
    Block = tuple[list[Sequence[str]], Sequence[int]]  # columns, and each row's line

DECIMAL_MARKS = {"point": ".", "comma": ","}
_BATCH_CHARACTERS = 1 << 17
_SAMPLE_LINES = 50


def read_csv(
    source: CsvSource,
    encoding: str = "utf-8",
    decimal: str | None = None,
    header_line: int | None = None,
) -> Table:
    """Read a CSV file: a path, "-" for standard input, or a file open as text.

    The delimiter, the header's line and the decimal mark ("point" or "comma") are found from
    the file unless they are given. The cells stay text until a model reads them.
    """
    with CsvReader(source, encoding, decimal, header_line) as reader:
        columns: list[Any] = [PackedCells() for _ in reader.names]
        lines: list[int] = []
        for block, block_lines in reader.blocks():
            lines += block_lines
            for column, cells in zip(columns, block):
                column.extend(cells)
        return reader.table(columns, lines)


class CsvReader:
    """An open CSV file whose header has been read. Iterating gives its rows in small Tables."""

    def __init__(
        self,
        source: CsvSource,
        encoding: str = "utf-8",
        decimal: str | None = None,
        header_line: int | None = None,
    ) -> None:
        if decimal is not None and decimal not in DECIMAL_MARKS:
            raise InputError(f'--decimal is "point" or "comma", not {quote_cell(decimal)}')
        if header_line is not None and not (isinstance(header_line, int) and header_line >= 1):
            raise InputError(f"--header-line is a line's number, from 1, not {header_line!r}")
        self._decimal = DECIMAL_MARKS.get(decimal or "")
        self._stream = _open_text(source, encoding)
        self._owns_stream = self._stream is not source
        self._marks: dict[str, str] = {}
        self._short_lines = self._first_short_line = 0
        try:
            self._read_header(header_line)
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> CsvReader:
        return self

    def __exit__(self, *error: object) -> None:
        if self._owns_stream:
            self._stream.close()

    def __iter__(self) -> Iterator[Table]:
        return (self.table(*block) for block in self.blocks())

    @property
    def notes(self) -> list[str]:
        """What has been passed over or made good so far."""
        notes = []
        if self._has_title:
            notes.append(f"the header is on line {self._header_line}; the text above is skipped")
        if self._short_lines:
            notes.append(
                f"{count_of(self._short_lines, 'row')} with fewer cells than the header, first on "
                f"line {self._first_short_line}; the cells lacking at the end count as gaps"
            )
        return notes

    def table(self, columns: Sequence[Sequence[str]], lines: Sequence[int]) -> Table:
        """Return these rows of the file as a Table."""
        table = Table(self.names, columns, len(lines), lines)
        table.notes, table.header_line = self.notes, self._header_line
        table.delimiter, table.decimal, table.marks = self._delimiter, self._decimal, self._marks
        return table

    def blocks(self) -> Iterator[Block]:
        """Yield the rest of the file, some thousands of cells at a time."""
        lines = self._pending + self._read_lines(_BATCH_CHARACTERS)
        while lines:
            block = self._split_plain(lines) or self._split_any(lines)
            self._lines_done += len(lines)
            if block[1]:
                yield block
            lines = self._read_lines(_BATCH_CHARACTERS)

    def _read_lines(self, characters: int) -> list[str]:
        try:
            return self._stream.readlines(characters)
        except UnicodeError as error:
            raise InputError(_not_text_message(error)) from None

    def _read_header(self, header_line: int | None) -> None:
        lines: list[str] = []
        while len(lines) < _SAMPLE_LINES + (header_line or 0) and (more := self._read_lines(1)):
            lines += more
        if lines:
            lines[0] = lines[0].lstrip("\ufeff")
            if "\0" in lines[0]:
                raise InputError(f"line 1 holds a zero byte; {_ENCODING_REMEDY}")
        above = (header_line or 1) - 1
        self._delimiter = find_delimiter(lines[above:])
        if header_line is None:
            above = find_header(lines, self._delimiter)
        self._has_title = any(line.strip(f' \r\n"{self._delimiter}') for line in lines[:above])
        self._lines_done, self._pending = above, lines[above:]
        if not self._pending:
            raise InputError(f"the file {'ends above its header' if header_line else 'is empty'}")
        self._header_line, end, header = next(self._parse(self._pending))
        self._lines_done, self._pending = end, self._pending[end - above :]
        self.names = [" ".join(name.split()) for name in header]
        if has_row_names(self._pending[:10], self._delimiter, len(header)):
            self.names.insert(0, "")
        refuse_repeated_names(self.names, f"line {self._header_line}")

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
            if any(map(str.strip, row)):
                rows.append(row if len(row) == width else self._fit_to_header(row, start))
                starts.append(start)
        return list(zip(*rows)), starts

    def _fit_to_header(self, row: list[str], line: int) -> list[str]:
        width = len(self.names)
        surplus = next((j for j in range(width, len(row)) if row[j].strip()), None)
        if surplus is not None:
            raise InputError(
                f"line {line}, column {surplus + 1}: {quote_cell(row[surplus])} lies beyond the "
                f"header's last column, {quote_cell(self.names[-1] if self.names else '')}: the "
                f"row has {len(row)} cells and the header on line {self._header_line} has {width}; "
                f"put quotes round a cell that holds {quote_cell(self._delimiter)}, or name the "
                "header's line with --header-line"
            )
        if len(row) < width and self.names[len(row) :] != [""] * (width - len(row)):
            self._short_lines += 1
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

        reader = csv.reader(supply(), delimiter=self._delimiter, skipinitialspace=True)
        offset = self._lines_done
        while (start := reader.line_num) < len(lines):
            try:
                row = next(reader)
                if reader.line_num > start + 1:
                    # A stray quote swallows the rows below it, which only strict reading notices.
                    spanned = lines[start : reader.line_num]
                    next(csv.reader(spanned, reader.dialect, strict=True))
            except csv.Error as error:
                raise InputError(
                    f"line {offset + start + 1} cannot be read as CSV ({error}); look there for a "
                    "quote that is not closed"
                ) from None
            yield offset + start + 1, offset + reader.line_num, row


_ENCODING_REMEDY = (
    "name the file's encoding with --encoding (cp1252 or utf-16 are usual from Excel on Windows), "
    "or save it as CSV in UTF-8"
)


def _open_text(source: CsvSource, encoding: str) -> TextIO:
    if hasattr(source, "readlines"):
        return source  # type: ignore[return-value]
    try:
        return open(0 if source == "-" else source, encoding=encoding, closefd=source != "-")
    except LookupError:
        raise InputError(f"{quote_cell(encoding)} is no encoding; {_ENCODING_REMEDY}") from None


def _not_text_message(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return f"the file cannot be decoded ({error}); {_ENCODING_REMEDY}"
    near = error.object[max(error.start - 12, 0) : error.end + 12]
    return f"the file is not {error.encoding} text, near {repr(near)[1:]}; {_ENCODING_REMEDY}"
