"""Finding the levels of a text column: which cells are gaps, and which spellings are one."""

from __future__ import annotations

from collections import Counter

from ..reference import InputError
from .cells import NA_WORDS, is_gap_cell, is_number_cell, level_key, quote_cell, trim_text
from .table import list_cells, suggest_among

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from .cells import Cell, Level
    from .table import Table


def settle_na_words(table: Table, name: str, cells: Iterable[Cell]) -> set[str]:
    """Return the words such as NA among a text column's cells, which must be shown to be gaps."""
    words = {str(c).strip().lower(): c for c in cells if is_gap_cell(c, NA_WORDS)}
    for word, cell in words.items():
        if not any(_is_gap_among_numbers(word, set(column)) for column in table.columns):
            raise table.fault(
                table.cells(name).index(cell),
                name,
                f"{quote_cell(cell)} could be a gap or a level, and no number column uses it; "
                f"pass --missing {quote_cell(str(cell).strip())} if it is a gap, or "
                f"--keep-na {quote_cell(name)} if it is a level",
            )
    return set(words)


def _is_gap_among_numbers(word: str, cells: Collection[Cell]) -> bool:
    if not any(cell is not None and str(cell).strip().lower() == word for cell in cells):
        return False
    others = [cell for cell in cells if not is_gap_cell(cell, NA_WORDS)]
    return 2 * sum(map(is_number_cell, others)) > len(others)


def merge_spellings(
    name: str, counts: Counter[Level], match: str, notes: list[str]
) -> dict[Level, Level]:
    """Return {key: most frequent spelling} in sorted order, and note what was merged."""
    groups: dict[Level, Counter[Level]] = {}
    for cell, count in counts.items():
        spelling = trim_text(cell) if isinstance(cell, str) else cell
        groups.setdefault(level_key(cell, match), Counter())[spelling] += count
    levels = {}
    for key, group in groups.items():
        levels[key], *others = sorted(group, key=lambda cell: (-group[cell], str(cell)))
        if others and len(groups) == 1:
            raise InputError(
                f"column {quote_cell(name)}: {list_cells([levels[key], *others])} differ only in "
                f"case or spelling, and merging them would leave one level; keep them apart with "
                f"--keep-case {quote_cell(name)}, or leave the column out"
            )
        if others:
            notes.append(
                f"column {quote_cell(name)}: {list_cells(others)} merged into "
                f"{quote_cell(levels[key])}; --keep-case keeps spellings apart"
            )
    if any(isinstance(key, str) for key in levels):
        return dict(sorted(levels.items(), key=lambda item: str(item[1])))
    return dict(sorted(levels.items()))


def pick_level(name: str, levels: dict[Level, Level], wanted: Level, match: str) -> Level:
    """Return the level that the user means, or refuse with a suggestion."""
    key = level_key(wanted, match)
    if key not in levels:
        raise InputError(
            f"column {quote_cell(name)} has no level {quote_cell(wanted)} in the rows used; "
            + suggest_among(wanted, list(levels.values()))
        )
    return levels[key]
