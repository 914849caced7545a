"""This module finds last or first rows that hold a statistic of the others, such as the maximum.

A label alone is no proof, since Max may be a student and SD a state, and a statistic may have any
label or none. So the numbers decide: by how unlikely an observation would be to have them.
"""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers, Mask
from engine.common.errors import AmbiguousTable, join_names
from engine.tables.reading.cells import (
    Parsed,
    TextColumn,
    absent,
    bare_number,
    cleaned,
    is_statistic,
    is_word,
    quoted,
    split_unit,
)
from engine.tables.reading.chance import STATISTICS, Statistic, chance_of_match
from engine.tables.reading.layout import Layout
from engine.tables.reading.questions import answer
from engine.tables.reading.totals import MAX_SUMMARY_ROWS, MIN_SUMMARIZED_ROWS

_MIN_OBSERVATIONS = 3
_NEIGHBOURS = 50
_LONG_TABLE = 20_000
"""In a longer table, only a row that stands out is worth the time that its statistics take."""
_MAX_CUT_OFF = 15
_FIRST_NAMES = ("max", "min", "sem")


class _Label(NamedTuple):
    """A _Label is a row's label, with the cells above it. Its column is -1 if the row has none."""

    text: str
    column: int
    others: list[str]

    @property
    def statistic(self) -> Statistic | None:
        name = self.text.lower()
        named = (f for names, f in STATISTICS.items() if re.match(rf"({names})( |\W*$)", name))
        return next(named, None) if name else None

    @property
    def mentioned(self) -> list[Statistic]:
        """Return the statistics that any word of the label names, as in "Class max"."""
        name = self.text.lower()
        return [f for names, f in STATISTICS.items() if re.search(rf"\b({names})\b", name)]

    @property
    def is_new_category(self) -> bool:
        """Return whether the label is unlike all above it, though each of those recurs."""
        return self.text not in self.others and 0 < 3 * len(set(self.others)) <= len(self.others)

    @property
    def is_first_name(self) -> bool:
        return self.text.lower().partition(" ")[0] in _FIRST_NAMES

    @property
    def is_odd(self) -> bool:
        """Return whether the label breaks its column's pattern, as Max does below P23 and P24."""
        if not self.text:
            return self.column >= 0 and all(self.others)
        shapes = set(map(_shape, self.others))
        is_new = _shape(self.text) not in shapes and (len(shapes) < 3 or bool(self.statistic))
        return all("0" in shape for shape in shapes) and (is_new or "0" not in _shape(self.text))

    @property
    def could_be_name(self) -> bool:
        are_codes = all(len(other) <= 3 for other in self.others) and len(self.text) <= 3
        return not self.is_odd and (are_codes or self.is_first_name)

    @property
    def fits_in(self) -> bool:
        """Return whether the label is a category, or is numbered as those above it are."""
        is_numbered = "0" in (shape := _shape(self.text)) and shape in map(_shape, self.others)
        return bool(self.text) and (is_numbered or self.others.count(self.text) > 1)


def _shape(cell: str) -> str:
    return re.sub(r"-?\d[\d.,]*", "0", cell)


@np.errstate(all="ignore")
def drop_statistics(parsed: list[Parsed], rows: Integers, kept: Mask, layout: Layout) -> list[str]:
    """Clear `kept` at the last or first of its `rows` that are statistics, and return notes."""
    notes = _TableEnd(parsed, rows, layout).drop(kept)
    rows = rows[: np.count_nonzero(kept)]
    if layout.source.follows("statistics"):
        _TableEnd(parsed, rows, layout).ask_if_cut_off()
    return notes + _TableEnd(parsed, rows[::-1], layout).drop(kept)


class _TableEnd:
    """A _TableEnd judges the last few of `rows`, each of which it knows by its place among them."""

    def __init__(self, parsed: list[Parsed], rows: Integers, layout: Layout) -> None:
        self.parsed, self.rows, self.layout, self.source = parsed, rows, layout, layout.source
        self.values: Callable[[int], Floats] = cache(lambda index: self._numbers(index, rows))

    def drop(self, kept: Mask) -> list[str]:
        """Clear `kept` from the first row that is a statistic, and return notes on the end."""
        labels: dict[int, _Label] = {}
        for place in reversed(range(_MIN_OBSERVATIONS, len(self.rows))[-MAX_SUMMARY_ROWS:]):
            label = self._label(place)
            if label.text in self.source.keep or (label.fits_in and not label.statistic):
                break
            if label.text and label.others.count(label.text) > 1:  # N, as an answer beside Y
                break
            labels[place] = label
        notes: list[str] = []
        for place, label in sorted(labels.items()):
            verdict = self.source.follows("statistics") and self._verdict(place, label)
            below = (self._is_summary(p, place, labels) for p in range(place + 1, len(self.rows)))
            named = f"{self._name(place, label)} "
            if verdict is not False and not all(below):
                # Where the table seems to go on, only a very close match is worth a question.
                verdict = False if self._verdict(place, label, 1e-5) is False else None
            if verdict is not False:
                if not verdict:
                    cause = f"{named}could be an observation, or a statistic of the other rows."
                    raise self._question(cause, place, label.text)
                kept[self.rows[place:]] = False
                rest = join_names(f"row {n:,}" for n in self._row_numbers(place + 1))
                note = f"{named}is a statistic of the other rows, so it was set aside"
                return [*notes, f"{note}{f', with {rest}' * bool(rest)}."]
            if is_statistic(label.text) and not label.could_be_name and not label.is_first_name:
                notes.append(f"{named}was kept; delete it if it sums up others.")
        return notes

    def ask_if_cut_off(self) -> None:
        """Raise a question if a blank row parts a few last rows from a much longer table."""
        rows, skipped = self.rows, self.source.skip_rows
        if len(self.parsed) < 2 or rows[-1] - rows[0] < len(rows):
            return
        gaps = np.flatnonzero(np.diff(rows) > 1) + 1
        gaps = gaps[~np.isin(rows[gaps] + self.layout.skipped, skipped)]
        # Blank rows between groups leave no last group that is far smaller than all the others.
        shortest, after = np.minimum.accumulate(np.diff(gaps, prepend=0)), len(rows) - gaps
        for place in gaps[(after <= _MAX_CUT_OFF) & (2 * after < shortest)][:1].tolist():
            label = self._label(place)
            if label.fits_in or label.text in self.source.keep or self._counters(place).any():
                return
            # Where every column has gaps, a row may lack all its values by chance.
            near = rows[:place][-_LONG_TABLE:]
            if not all(absent(column)[near].any() for column in self.parsed):
                more = f", with {count:,} more" if (count := len(rows) - place - 1) else ""
                cause = f"{self._name(place, label)} is cut off from the table by a blank row{more}"
                raise self._question(f"{cause}, so it may be no observation.", place, label.text)

    def _verdict(self, place: int, label: _Label, limit: float = 1) -> bool | None:
        """Return whether the row at this place is a statistic, or None if it could be one.

        Unless its label names the statistic, a match with a chance above `limit` is ignored.
        """
        if not (columns := self._number_columns(place, label)):
            return False
        if statistic := label.statistic:
            chances = [chance_of_match(statistic, *self._split(i, place)) for i in columns]
            if label.is_odd and not any(chances):
                pairs = (self._split(index, place) for index in columns)
                is_inside = any(any(above < own) and any(above > own) for above, own in pairs)
                return False if is_inside and statistic in (np.max, np.min) else None
            if label.is_odd or all(chances):
                is_last = place == len(self.rows) - 1
                return not (label.could_be_name and is_last and math.prod(chances) > 0.01) or None
        for statistic in label.mentioned if label.text else ():
            if all(chance_of_match(statistic, *self._split(i, place)) for i in columns):
                return self._least_chance(place, place, columns, True) < 1e-4 or None
        # The label is in another language, or absent.
        if place < MIN_SUMMARIZED_ROWS:
            return False
        follows_gap = abs(self.rows[place] - self.rows[place - 1]) > 1
        is_apart = label.is_odd or label.is_new_category or follows_gap
        counters = self._counters(place)
        columns = [index for index in columns if not counters[index]]
        is_ordinary = (counters.any() and not label.text) or self._is_inlier(place, columns)
        is_repeated = not np.diff(self._block(self.rows[place - 1 : place + 1])[columns]).any()
        if (is_ordinary or is_repeated) and not is_apart:
            return False
        chance = self._least_chance(place, place, columns, is_apart)
        sure, doubtful = (1e-4, 0.02) if is_apart else (1e-9, 2e-4)
        return None if sure <= chance < min(doubtful, limit) else chance < min(sure, limit)

    def _is_summary(self, place: int, end: int, labels: dict[int, _Label]) -> bool:
        """Return whether a row below a statistic is unlike the observations, which `end` ends."""
        label = labels[place]._replace(others=labels[end].others)
        if label.statistic or label.is_odd:
            return True
        return self._least_chance(place, end, self._number_columns(place, label), True) < 0.1

    def _least_chance(self, place: int, end: int, columns: list[int], is_apart: bool) -> float:
        """Return how likely an observation is to match a statistic as well as this row does."""
        least = 1.0
        for statistic in STATISTICS.values():
            chance = 1.0
            for index in columns:
                above, value = self._split(index, end)[0], self.values(index)[place]
                if not (chance := chance * chance_of_match(statistic, above, value, is_apart)):
                    break
            else:
                least = min(least, chance)
        return least

    def _counters(self, place: int) -> Any:
        """Return which columns step evenly through this row, as 7, 8, 9, 10 does."""
        steps = np.diff(self._block(self.rows[max(place - 3, 0) : place + 1]))
        return np.isclose(steps, steps[:, :1], 1e-2, 0).all(1) & (steps[:, 0] != 0)

    def _is_inlier(self, place: int, columns: list[int]) -> bool:
        """Return whether a row of a long table lies mostly within the range of those near it."""
        if place <= _LONG_TABLE or not columns:
            return False
        block = self._block(self.rows[place - 200 : place + 1])[columns]
        above, value = block[:, :-1], block[:, -1:]
        return bool(np.mean((above < value).any(1) & (above > value).any(1)) > 0.5)

    def _label(self, place: int) -> _Label:
        """Return the row's first cell that is a word, or else that is unlike those above it."""
        rows = self.rows[max(place - _NEIGHBOURS, 0) : place + 1]
        cells = [self._cells(index, rows[-1:])[0] for index in range(len(self.parsed))]
        index = next((i for i, cell in enumerate(cells) if is_word(split_unit(cell)[0])), 0)
        text, others = cells[index], self._cells(index, rows[:-1])
        label = _Label(text, index, others)
        has_words = any(is_word(split_unit(cell)[0]) for cell in (text, others[0]))
        is_percentile = text.endswith("%") and not others[0].endswith("%")
        is_unnumbered = not text and len(cells) > 2 and label.is_odd
        return label if has_words or is_percentile or is_unnumbered else _Label("", -1, [])

    def _cells(self, index: int, rows: Integers) -> list[str]:
        if isinstance(column := self.parsed[index], TextColumn):
            return [cleaned(column.spellings[code]) for code in column.codes[rows]]
        return ["" if math.isnan(value) else str(value) for value in column[rows]]

    def _numbers(self, index: int, rows: Integers) -> Floats:
        if not isinstance(column := self.parsed[index], TextColumn):
            return column[rows]
        codes, places = np.unique(column.codes[rows], return_inverse=True)
        cells, mark = (cleaned(column.spellings[c]) for c in codes), self.layout.decimal or "."
        return np.array([bare_number(cell, mark) for cell in cells])[places]

    def _block(self, rows: Integers) -> Floats:
        return np.array([self._numbers(index, rows) for index in range(len(self.parsed))])

    def _number_columns(self, place: int, label: _Label) -> list[int]:
        has_number = ~np.isnan(self._block(self.rows[place : place + 1])[:, 0])
        return [index for index in np.flatnonzero(has_number).tolist() if index != label.column]

    def _split(self, index: int, place: int) -> tuple[Floats, Any]:
        """Return a column's numbers above a place, and its number there."""
        above = self.values(index)[:place]
        return above[~np.isnan(above)], self.values(index)[place]

    def _row_numbers(self, place: int) -> list[int]:
        return [int(row) + self.layout.skipped + 1 for row in self.rows[place:]]

    def _name(self, place: int, label: _Label) -> str:
        row = f"Row {self._row_numbers(place)[0]:,}"
        return f"{row} ({quoted(label.text)})" if label.text else row

    def _question(self, cause: str, place: int, label: str) -> AmbiguousTable:
        keep = ("keep", label) if label else ("rules_off", "statistics")
        skip = answer("Set it aside", "skip_rows", *self._row_numbers(place))
        return AmbiguousTable(cause, skip, answer("Keep it", *keep))
