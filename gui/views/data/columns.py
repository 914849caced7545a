"""This module sizes a table's columns from a few rows, since Qt's own way asks every cell."""

from collections.abc import Iterable, Sequence

from PySide6.QtGui import QFontMetrics

from gui.toolkit.theme import Theme
from gui.toolkit.widgets.grid import Grid

WIDEST = 18
"""A column starts at most this many ems wide. A longer text ends in …."""


def spread_rows(grid: Grid, text_height: int) -> None:
    """Share a table's height among its rows. If they can't all be seen, none is cut in two."""
    rows, room = grid.verticalHeader(), grid.viewport().height() - 1
    count = rows.count() - rows.hiddenSectionCount()
    shown = count if count * text_height <= room else room // round(1.15 * text_height)
    rows.setDefaultSectionSize(
        min(max(room // max(shown, 1), text_height), round(2.7 * text_height))
    )
    grid.updateGeometries()


def fit_columns(
    grid: Grid, theme: Theme, headings: Sequence[str], texts: Iterable[Sequence[str]]
) -> None:
    """Make each column as wide as its longest text, and share out any room that is left."""
    em, body, head = theme.em, QFontMetrics(theme.font()), QFontMetrics(theme.font(0.9))
    widths = []
    for heading, column in zip(headings, texts, strict=True):
        longest = (text[:99] for text in sorted(column, key=len)[-3:])
        cells = max(map(body.horizontalAdvance, longest), default=0) + em
        title = head.horizontalAdvance(heading) + theme.px(0.6) + 2
        widths.append(min(max(cells, title), WIDEST * em))
    spare = max(grid.width() - grid.verticalHeader().width() - em - sum(widths), 0)
    grid.set_widths([width + min(spare // len(widths), 5 * em) for width in widths])
