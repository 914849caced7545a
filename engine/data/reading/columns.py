"""What a column holds: numbers, labels, or numbers with a cell that is in doubt."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Integers, Mask
from engine.data.reading.cells import (
    MISSING,
    Mark,
    cleaned,
    evident_mark,
    is_gap,
    is_number,
    is_total,
    number,
    quoted,
    split_symbol,
)
from engine.data.reading.layout import Layout
from engine.data.table import Column, Labels, Numbers, folded
from engine.errors import counted, listing

_PLAIN = {mark: re.compile(rf"[-+]?(\d+\{mark}?\d*|\{mark}\d+)([eE][-+]?\d\d?)?") for mark in ".,"}
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+−–]?[1-9]\d{0,2}[.,]\d{3}")


class Spelt(NamedTuple):
    """A column as the file spells it: for each row, an index into its distinct spellings."""

    codes: NDArray[np.int32]
    spellings: list[str]


def is_plain(cells: Iterable[str], layout: Layout) -> bool:
    """Whether cells are numbers that need no interpreting and no note, or are missing."""
    present = [cell for cell in cells if cell not in MISSING]
    if any(_is_ambiguous(cell, layout) for cell in present):
        return False
    return all(map(_PLAIN[layout.decimal or "."].fullmatch, present))


def _is_ambiguous(cell: str, layout: Layout) -> bool:
    """1.234 is taken at its word, except among semicolons, which suggest decimal commas."""
    if layout.decimal or ("," not in cell and layout.separator != ";"):
        return False
    return bool(_THOUSANDS_OR_DECIMALS.fullmatch(cell))


class Interpretation:
    """Decides what the spellings of one column mean, and notes what was assumed."""

    def __init__(self, name: str, spelt: Spelt, row_numbers: Integers, notes: list[str]) -> None:
        self.name, self.codes, self.row_numbers, self.notes = name, spelt.codes, row_numbers, notes
        self.counts = np.bincount(spelt.codes, minlength=len(spelt.spellings))
        self.cells = [
            cleaned(spelling) if count else ""
            for spelling, count in zip(spelt.spellings, self.counts.tolist(), strict=True)
        ]

    def column(self, layout: Layout, numeric: bool) -> Column:
        present = _mask(not is_gap(cell) for cell in self.cells)
        numbers = self.counts[_mask(map(is_number, self.cells))].sum()
        if not numeric and 2 * numbers <= self.counts[present].sum() and present.any():
            return self._labels()
        digits, symbol = self._without_symbol()
        mark = layout.decimal or evident_mark(digits)
        if mark is None and (either := _mask(_is_ambiguous(d, layout) for d in digits)).any():
            return self._labels(
                f"In the column “{self.name}”, {self._first(either)} could have a decimal mark "
                "or a thousands separator. Say which is the decimal mark with --decimal."
            )
        values = np.array([number(cell, mark or ".") for cell in digits])
        strays = present & np.isnan(values)
        if strays.any() and not numeric:
            return self._labels(self._doubt(strays))
        self._note_numbers(digits, values, mark or ".", symbol)
        return Numbers(self.name, values[self.codes])

    def _without_symbol(self) -> tuple[list[str], str]:
        """The cells without their currency or percent sign, if that leaves them in one unit."""
        parts = list(map(split_symbol, self.cells))
        symbols = {symbol for digits, symbol in parts if is_number(digits)}
        if len(symbols) != 1:
            return self.cells, ""
        return [digits for digits, _ in parts], symbols.pop()

    def _first(self, chosen: Mask) -> str:
        """The first cell with one of the chosen spellings, and where it is."""
        row = int(chosen[self.codes].argmax())
        return f"{quoted(self.cells[self.codes[row]])} in row {self.row_numbers[row]:,}"

    def _doubt(self, strays: Mask) -> str:
        others = int(self.counts[strays].sum()) - 1
        more = f", nor can {counted(others, 'other cell')}" if others else ""
        return (
            f"The column “{self.name}” is mostly numbers, but {self._first(strays)} can't be read "
            f"as one of them{more}. "
            f"Fix the cell, or treat such cells as missing with --numeric “{self.name}”."
        )

    def _note_numbers(self, digits: list[str], values: Floats, mark: Mark, symbol: str) -> None:
        if symbol:
            self._note(f"the sign {symbol} was left off the numbers")
        other = "," if mark == "." else "."
        if (grouped := _mask(other in cell for cell in digits) & ~np.isnan(values)).any():
            self._note(f"“{other}” was read as a thousands separator, as in {self._first(grouped)}")
        if (unusual := _mask(cell not in MISSING for cell in self.cells) & np.isnan(values)).any():
            count = counted(int(self.counts[unusual].sum()), "cell")
            self._note(f"{count} counted as missing, starting with {self._first(unusual)}")

    def _note(self, clause: str) -> None:
        self.notes.append(f"In the column “{self.name}”, {clause}.")

    def _labels(self, doubt: str | None = None) -> Labels:
        # Going from the commonest spelling to the rarest, the first of each kind names the level.
        by_kind: dict[str, str] = {}
        labels: list[str | None] = [None] * len(self.cells)
        for index in np.argsort(-self.counts, kind="stable").tolist():
            if (cell := self.cells[index]) not in MISSING:
                labels[index] = by_kind.setdefault(folded(cell), cell)
        levels = _in_order(list(by_kind.values()))
        code_of: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
        codes = np.array([code_of.get(label, -1) for label in labels], np.int32)
        self._note_labels(labels, by_kind)
        return Labels(self.name, codes[self.codes], tuple(levels), doubt)

    def _note_labels(self, labels: list[str | None], by_kind: dict[str, str]) -> None:
        pairs = dict.fromkeys(zip(self.cells, labels, strict=True))
        merged = [f"{quoted(a)} as {quoted(b)}" for a, b in pairs if b is not None and a != b]
        if merged:
            self._note(f"labels that differ only in form were merged: {listing(merged, 4)}")
        for kind, level in by_kind.items():
            if kind.endswith(".") and kind[:-1] in by_kind:
                self._note(f"{quoted(level)} and {quoted(by_kind[kind[:-1]])} were kept apart")
                break
        if "NA" in self.cells and all(re.fullmatch("[A-Z]{2}", each) for each in by_kind.values()):
            self._note("“NA” counted as missing; if it is a code like the others, rename it")
        if (totals := _mask(map(is_total, self.cells))).any():
            self._note(f"{self._first(totals)} was kept; delete such rows if they sum up others")


def _mask(truths: Iterable[bool]) -> Mask:
    return np.fromiter(truths, np.bool_)


def _in_order(levels: list[str]) -> list[str]:
    if any(math.isnan(number(level, ".")) for level in levels):
        return sorted(levels)
    return sorted(levels, key=lambda level: number(level, "."))
