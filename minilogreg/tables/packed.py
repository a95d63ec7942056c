"""A file's column, held as a few long strings."""

from __future__ import annotations

from itertools import chain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

_CELL_JOINT = "\r"  # which reading a file turns into "\n", so that a cell seldom holds one


class PackedCells:
    """A sequence of text cells, joined in `chunks` and split again as it is read.

    A string for each cell would take six times the memory, and a column's strings would lie so
    far apart that reading them as numbers would mostly wait for the cache.
    """

    def __init__(self) -> None:
        self.chunks: list[str] = []
        self._parts: list[str | Sequence[str]] = []
        self._length = 0
        self._unpacked: list[str] | None = None

    def extend(self, cells: Sequence[str]) -> None:
        chunk = _CELL_JOINT.join(cells)
        self.chunks.append(chunk)
        self._parts.append(chunk if chunk.count(_CELL_JOINT) == len(cells) - 1 else cells)
        self._length += len(cells)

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

    def index(self, cell: str) -> int:
        return list(self).index(cell)

    def count(self, cell: str) -> int:
        return list(self).count(cell)


def _cells_of_part(part: str | Sequence[str]) -> Sequence[str]:
    return part.split(_CELL_JOINT) if isinstance(part, str) else part
