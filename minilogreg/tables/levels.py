"""The levels of a column: which spellings are one, which are pooled, and in what order."""

from __future__ import annotations

from collections import Counter

from ..inputs.classes import level_order
from ..reference import InputError
from .cells import NA_WORDS, SPREADSHEET_ERRORS, is_gap_cell, level_key, plain_number, trim_text
from .columns import GAP_CODE, CategoryColumn
from .messages import TableFault, as_settings, count_of, list_cells, quote_cell, suggest_among
from .packing import convert_cells, count_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from .cells import Cell, Level

_POOL_NAME = "(other)"
_SHORT_WORDS = frozenset(["no", "ok", "ja", "si", "sí", "da", "mr", "ms", "dr", "on", "up", "na"])


class LevelFinder:
    """The levels among some cells, each under its most frequent spelling, in sorted order.

    Cells that are `gaps` have none. `notes` gets a line for whatever is merged or pooled.
    """

    def __init__(
        self,
        name: str,
        cells: Sequence[Cell],
        gaps: Collection[str],
        keep_case: bool,
        notes: list[str],
    ) -> None:
        self.name, self.cells, self.notes = name, cells, notes
        self.pool: Level | None = None
        counts = count_cells(cells)
        self._level_of: dict[Cell, Level | None] = dict.fromkeys(counts)
        filled = {c: n for c, n in counts.items() if c is not None and not is_gap_cell(c, gaps)}
        self.match = "trimmed" if keep_case else "spelling"
        groups = self._groups(filled)
        codes = next((list(g) for g in groups.values() if _may_be_codes(g, groups)), None)
        if codes and not keep_case:
            self._note(f"{list_cells(codes)} may be different codes, so no spellings are merged")
            self.match = "trimmed"
            groups = self._groups(filled)
        by_key = {key: self._merged(group, len(groups)) for key, group in groups.items()}
        self._level_of.update((cell, by_key[level_key(cell, self.match)]) for cell in filled)
        self.levels = sorted(by_key.values(), key=lambda level: level_order(str(level)))
        if None not in map(plain_number, self.levels):
            self.levels.sort(key=float)

    def _note(self, text: str) -> None:
        self.notes.append(f"column {quote_cell(self.name)}: {text}")

    def _groups(self, counts: dict[Level, int]) -> dict[Level, Counter[Level]]:
        groups: dict[Level, Counter[Level]] = {}
        for cell, count in counts.items():
            spelling = trim_text(cell) if isinstance(cell, str) else cell
            groups.setdefault(level_key(cell, self.match), Counter())[spelling] += count
        return groups

    def _merged(self, group: Counter[Level], n_groups: int) -> Level:
        level, *others = sorted(group, key=lambda cell: (-group[cell], str(cell)))
        if not others:
            return level
        apart = f"{as_settings(keep_case=[self.name])} keeps spellings apart"
        if n_groups == 1:
            raise TableFault(
                f"column {quote_cell(self.name)}: {list_cells([level, *others])} differ only in "
                f"spelling, and merging them would leave one level; {apart}",
                keep_case=[self.name],
            )
        self._note(f"{list_cells(others)} merged into {quote_cell(level)}; {apart}")
        return level

    def follow(self, declared: Iterable[Cell]) -> None:
        """Put the levels in a declared order."""
        keys = (level_key(cell, self.match) for cell in declared if cell is not None)
        ranks = {key: rank for rank, key in enumerate(dict.fromkeys(keys))}
        self.levels.sort(key=lambda level: ranks.get(level_key(level, self.match), len(ranks)))

    def pool_rare(self, least: int, counts: Sequence[float] | None) -> None:
        """Make one last level of those that have fewer than `least` rows."""
        sizes: dict[Level | None, float] = dict.fromkeys([None, *self.levels], 0)
        for cell, count in zip(self.cells, counts) if counts else count_cells(self.cells).items():
            sizes[self._level_of[cell]] += count
        # A word such as NA is never pooled when scoring, so neither is it here.
        words = NA_WORDS | SPREADSHEET_ERRORS | {"#null!"}
        rare = [x for x in self.levels if sizes[x] < least and not is_gap_cell(x, words)]
        if not rare:
            return
        pool, pooled = _POOL_NAME, set(rare)
        while level_key(pool, self.match) in (level_key(x, self.match) for x in self.levels):
            pool += "_"
        self.pool, self.levels = pool, [*(x for x in self.levels if x not in pooled), pool]
        self._level_of = {cell: pool if x in pooled else x for cell, x in self._level_of.items()}
        self._note(f"{count_of(len(rare), 'rare level')} pooled as {pool}: {list_cells(rare)}")

    def move(self, wanted: Level, place: int) -> None:
        """Move the level that the user means, or refuse with a suggestion."""
        keys = [level_key(level, self.match) for level in self.levels]
        if (key := level_key(wanted, self.match)) not in keys:
            raise InputError(
                f"column {quote_cell(self.name)} has no level {quote_cell(wanted)} in the rows "
                f"used; {suggest_among(wanted, self.levels)}"
            )
        self.levels.insert(place, self.levels.pop(keys.index(key)))

    def typed(self) -> tuple[CategoryColumn, list[int]]:
        """Return the column, and each cell's code."""
        unseen = "refuse" if self.pool is None else "pooled"
        column = CategoryColumn(self.name, self.levels, None, False, unseen, self.match, self.pool)
        places: dict[Level | None, int] = {level: k for k, level in enumerate(self.levels)}
        codes = {cell: places.get(level, GAP_CODE) for cell, level in self._level_of.items()}
        return column, convert_cells(lambda xs: [codes.get(c, GAP_CODE) for c in xs], self.cells)


def _may_be_codes(group: Collection[Level], keys: Iterable[Level]) -> bool:
    """Say whether spellings differ as codes do: Co and CO, mM and mm, or 250 and 250.0 by 250.1."""
    if len(group) < 2:
        return False
    texts = list(map(str, group))
    if plain_number(texts[0]) is not None:
        return any("." in str(key) for key in keys)
    mixed = [t for t in texts if t not in (t.lower(), t.upper()) and t.lower() not in _SHORT_WORDS]
    return any(len(text) == 2 or (len(text) <= 4 and not text.istitle()) for text in mixed)
