"""This module finds the subtotals in a table, and the sums or means below it, by their numbers."""

from itertools import islice

import numpy as np

from engine.common.arrays import Floats, Integers, Mask
from engine.common.errors import join_names
from engine.tables.reading.cells import Parsed, TextColumn, cleaned, is_subtotal, is_total
from engine.tables.reading.chance import rounding_unit

MIN_SUMMARIZED_ROWS = 5
MAX_SUMMARY_ROWS = 8


def drop_totals(parsed: list[Parsed], kept: Mask, first_row: int, may_be_bare: bool) -> list[str]:
    """Clear `kept` at the rows that sum up others, and return notes that name them."""
    numbers = [column for column in parsed if not isinstance(column, TextColumn)]
    labels = [column for column in parsed if isinstance(column, TextColumn)]
    with np.errstate(all="ignore"):
        subtotals = _subtotals(numbers, labels)
        # Subtotals count twice in a column's sum, so below them the foot is known by words alone.
        foot = None if len(subtotals) or not may_be_bare else _find_total_row(numbers, kept)
    if len(subtotals):
        kept[subtotals] = False
        rows = join_names((f"row {row + first_row:,}" for row in subtotals), 20)
        return [f"Subtotals were set aside: {rows}."]
    if foot is None:
        return []
    top, kind = foot
    below = [f"row {top + 1 + row + first_row:,}" for row in np.flatnonzero(kept[top + 1 :])]
    kept[top:] = False
    rest = f", with {join_names(below)} below it" if below else ""
    return [
        f"Row {top + first_row:,} holds the {kind} of the rows above, so it was set aside{rest}."
    ]


def _subtotals(numbers: list[Floats], labels: list[TextColumn]) -> Integers:
    """Return the rows that are labelled as totals and sum the rows since the last such row."""
    rows = np.unique(np.concatenate([np.empty(0, np.int64), *map(_labelled_totals, labels)]))
    if not len(rows):
        return rows
    starts = np.append(0, rows[:-1] + 1)
    agrees, has_number = np.ones(len(rows), np.bool_), np.zeros(len(rows), np.bool_)
    for values in numbers:
        parts = np.nan_to_num(values[: rows[-1] + 1])
        parts[rows] = 0
        absent = np.isnan(values[rows])
        agrees &= absent | np.isclose(np.add.reduceat(parts, starts), values[rows], 1e-6, 0)
        has_number |= ~absent & (values[rows] != 0)
    return rows[agrees & has_number]


def _labelled_totals(column: TextColumn) -> Integers:
    """Return the rows with "A Total" or a recurring "Total". A single one may be the last row."""
    found = {code: cleaned(s) for code, s in enumerate(column.spellings) if "total" in s.lower()}
    if not found:
        return np.empty(0, np.int64)
    counts = np.bincount(column.codes, minlength=len(column.spellings))
    codes = [
        c for c, cell in found.items() if is_subtotal(cell) or (counts[c] > 1 and is_total(cell))
    ]
    return np.flatnonzero(np.isin(column.codes, codes))


def _find_total_row(numbers: list[Floats], kept: Mask) -> tuple[int, str] | None:
    """Return the first of the last rows to hold the sums or the means of all above, and which."""
    last = (row for row in reversed(range(len(kept))) if kept[row])
    rows = sorted(islice(last, MIN_SUMMARIZED_ROWS + MAX_SUMMARY_ROWS))[MIN_SUMMARIZED_ROWS:]
    if not rows:
        return None
    fits = [(row, kind) for row in rows for kind in ("sums", "means")]
    for values in numbers:
        head = values[: rows[0]]
        present = ~np.isnan(head)
        total, count = float(head.sum(where=present)), int(np.count_nonzero(present))
        fits = [
            (row, kind)
            for row, kind in fits
            if _agrees(values[rows[0] : row + 1], total, count, kind)
        ]
        if not fits:
            return None
    return next((fit for fit in fits if _is_beyond_chance(numbers, kept, *fit)), None)


def _agrees(tail: Floats, total: float, count: int, kind: str) -> bool:
    """Return whether the tail's last value is the sum or mean of all the values before it.

    `count` more values, whose sum is `total`, come before the tail.
    """
    value, total = tail[-1], total + np.nansum(tail[:-1])
    if np.isnan(value):
        return True
    if kind == "sums":
        return bool(abs(total - value) <= 1e-6 * abs(value))
    mean = total / (count + np.count_nonzero(~np.isnan(tail[:-1])))
    return bool(abs(mean - value) <= 0.501 * rounding_unit(value))


def _is_beyond_chance(numbers: list[Floats], kept: Mask, row: int, kind: str) -> bool:
    """Return whether a row matches the sums or means too closely for an observation."""
    # A centred design sums to 0, and often ends in its centre.
    columns = [values for values in numbers if np.nan_to_num(values[row])]
    if len(columns) < 2 or any(np.count_nonzero(np.nan_to_num(v[:row])) < 2 for v in columns):
        return False
    if kind == "sums" and not kept[row + 1 :].any():
        return True
    chance = np.prod([min(rounding_unit(v[row]) / np.nanstd(v[:row]), 1) for v in columns])
    unusual = kind == "sums" or not kept[row - 1]
    return bool(chance < (1e-2 if unusual else 1e-5))
