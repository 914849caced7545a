"""This module makes a Table of parsed columns: it picks the rows and columns, and names them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from engine.common.arrays import Integers, Mask
from engine.common.errors import InputError, join_names, pluralize
from engine.common.progress import Progress
from engine.tables.reading.cells import Parsed, TextColumn, absent, take
from engine.tables.reading.codes import code_question, without_codes
from engine.tables.reading.columns import ColumnParser
from engine.tables.reading.layout import Layout
from engine.tables.reading.merged import fill_question, filled_down, group_columns
from engine.tables.reading.names import ROW_NAMES, old_row_names
from engine.tables.reading.statistics import drop_statistics
from engine.tables.reading.totals import drop_totals
from engine.tables.source import EVERY_ROW, Source
from engine.tables.table import Column, Numbers, Table


def assemble(name: str, parsed: list[Parsed], layout: Layout, progress: Progress) -> Table:
    """Return the Table of the parsed columns. `parsed` is emptied on the way, to free memory."""
    tick, source = partial(progress, f"Checking the columns of {name}", None), layout.source
    notes: list[str] = []
    kept, used = _nonempty(parsed, layout, tick)
    if blank := len(kept) - int(kept.sum()):
        notes.append(f"Skipped {pluralize(blank, 'row')} without any value.")
    notes += _skip_rows(kept, layout)
    if not kept.any():
        raise InputError(
            f"{name} has no rows of data below its header. If the header is wrong, set "
            "--header-row."
        )
    notes += drop_totals(parsed, kept, layout.skipped + 1, EVERY_ROW not in source.keep)
    row_numbers = np.flatnonzero(kept)
    notes += drop_statistics([parsed[index] for index in used], row_numbers, kept, layout)
    # Only the ends were dropped, and a new array of a million rows would take 10 ms.
    row_numbers = row_numbers[row_numbers.searchsorted(kept.argmax()) :][: np.count_nonzero(kept)]
    row_numbers += layout.skipped + 1
    names = _distinct(_named([layout.names[index] for index in used], layout, notes), notes)
    forced, to_fill = _resolve_names(source.numeric, names), _resolve_names(source.fill_down, names)
    # A workbook says which cells are merged, so only text leaves that in doubt.
    may_merge = source.follows("merged-cells") and source.sheet is None
    groups = list(group_columns((parsed[index] for index in used[:-1] if may_merge), kept))
    rows = slice(None) if kept.all() else kept
    columns: list[Column] = []
    for place, (index, title) in enumerate(zip(used, names, strict=True)):
        tick()
        cells, parsed[index] = take(parsed[index], rows), np.empty(0)
        cells = without_codes(filled_down(cells) if title in to_fill else cells, layout)
        if isinstance(cells, TextColumn):
            parser = ColumnParser(title, cells, row_numbers, layout, tick)
            column = parser.column(title in forced, index in layout.quoted_na)
            notes += parser.notes
        else:
            column = Numbers(title, cells, [row[index] for row in layout.sample])
        if place in groups and title not in to_fill and not column.question:
            column = replace(column, question=fill_question(title))
        columns.append(column)
    checked = _checked(columns, row_numbers, source, tick)
    return Table(name, checked, tuple(notes), row_numbers, source.rules_off)


def _checked(
    columns: list[Column], row_numbers: Integers, source: Source, tick: Callable[[], None]
) -> tuple[Column, ...]:
    """Mark the columns of numbers that are old row names, or that may hold a missing code."""
    resaved = old_row_names(columns) if source.follows("row-names") else []
    for place, column in enumerate(columns):
        tick()
        if isinstance(column, Numbers):
            question = code_question(column, row_numbers, source)
            columns[place] = replace(column, question=question, is_row_names=place in resaved)
    return tuple(columns)


def _skip_rows(kept: Mask, layout: Layout) -> list[str]:
    numbers = layout.source.skip_rows
    skipped = [number for number in numbers if 0 < number - layout.skipped <= len(kept)]
    kept[[number - layout.skipped - 1 for number in skipped]] = False
    return [f"Skipped {join_names(f'row {n:,}' for n in skipped)}, as asked."] * bool(skipped)


def _nonempty(
    parsed: list[Parsed], layout: Layout, tick: Callable[[], None]
) -> tuple[Mask, list[int]]:
    """Return the rows that have a value, and the columns that have a value or a name."""
    rows: Mask = np.zeros(1, np.bool_)
    columns = []
    for index, column in enumerate(parsed):
        tick()
        if layout.names[index] and rows.all():
            columns.append(index)
            continue
        present = ~absent(column)
        rows = rows | present
        if layout.names[index] or present.any():
            columns.append(index)
    return rows, columns


def _named(names: list[str], layout: Layout, notes: list[str]) -> list[str]:
    filled = [name or f"column_{place}" for place, name in enumerate(names, 1)]
    if layout.header_row and not names[0]:
        filled[0] = ROW_NAMES
        notes.append("The first column has no name, so it was taken for row names: “row_names”.")
    given = [new for old, new in zip(names[1:], filled[1:], strict=True) if not old]
    if layout.header_row and given:
        notes.append(f"Columns without a name were named by their place: {join_names(given)}.")
    return filled


def _distinct(names: list[str], notes: list[str]) -> list[str]:
    taken = set(names)
    distinct: dict[str, None] = {}
    for name in names:
        if name in distinct:
            name = next(new for n in count(2) if (new := f"{name}_{n}") not in taken)
            taken.add(name)
        distinct[name] = None
    if renamed := [new for old, new in zip(names, distinct, strict=True) if old != new]:
        notes.append(f"Repeated column names were numbered: {join_names(renamed)}.")
    return list(distinct)


def _resolve_names(wanted: tuple[str, ...], names: list[str]) -> set[str]:
    """Return the columns that the user means, found in the way that a Table finds them."""
    empty = Table("", tuple(Numbers(name, np.empty(0)) for name in names))
    return {empty.column(name).name for name in wanted}
