"""A file's columns, held compactly, and the passes over a column that can use that.

A string for each cell would take six times the memory, and a column's strings would lie so far
apart that reading them would mostly wait for the cache.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import chain, compress, count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

_CELL_JOINT = "\r"  # which reading a file turns into "\n", so that a cell seldom holds one


class CodedCells:
    """A column with at most 256 different cells, as a byte for each row."""

    def __init__(self) -> None:
        self.places: dict[str, int] = defaultdict(count().__next__)
        self.codes = bytearray()

    def with_more(self, cells: Sequence[str]) -> CodedCells | PackedCells:
        try:
            self.codes += bytes(map(self.places.__getitem__, cells))
        except ValueError:  # a code is past a byte
            return PackedCells().with_more([*self, *cells])
        return self

    @property
    def chunks(self) -> list[str]:
        """Texts that between them hold every cell."""
        return list(self.places)

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[str]:
        return map(self.chunks.__getitem__, self.codes)

    def __getitem__(self, row: int) -> str:
        return self.chunks[self.codes[row]]


class PackedCells:
    """Any other column: its cells joined in `chunks`, and split as they are read."""

    def __init__(self) -> None:
        self.chunks: list[str] = []
        self._parts: list[str | Sequence[str]] = []
        self._length = 0
        self._unpacked: list[str] | None = None

    def with_more(self, cells: Sequence[str]) -> PackedCells:
        chunk = _CELL_JOINT.join(cells)
        self.chunks.append(chunk)
        self._parts.append(chunk if chunk.count(_CELL_JOINT) == len(cells) - 1 else cells)
        self._length += len(cells)
        return self

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(_cells_of_part, self._parts))

    def __getitem__(self, index: Any) -> Any:
        if index == -1:
            return _cells_of_part(self._parts[-1])[-1]
        if self._unpacked is None:
            self._unpacked = list(self)
        return self._unpacked[index]


def _cells_of_part(part: str | Sequence[str]) -> Sequence[str]:
    return part.split(_CELL_JOINT) if isinstance(part, str) else part


def count_cells(cells: Iterable[Any]) -> Counter[Any]:
    """Return how often each cell occurs."""
    if isinstance(cells, CodedCells):
        return +Counter({cell: cells.codes.count(code) for cell, code in cells.places.items()})
    return Counter(cells)


def convert_cells(convert: Callable[[Sequence[Any]], list[Any]], cells: Any) -> list[Any]:
    """Return convert(cells), for a function that takes each cell by itself."""
    if isinstance(cells, CodedCells):
        return list(map(convert(cells.chunks).__getitem__, cells.codes))
    return convert(cells)


def keep_cells(cells: Any, keeps: Iterable[int]) -> Sequence[Any]:
    """Return the cells of the rows that are marked."""
    if not isinstance(cells, CodedCells):
        return list(compress(cells, keeps))
    kept = CodedCells()
    kept.places, kept.codes = cells.places, bytearray(compress(cells.codes, keeps))
    return kept  # type: ignore[return-value]
