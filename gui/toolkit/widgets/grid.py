"""A table to read and to copy, and a model for a table of strings."""

import csv
import html
import io
import math
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from engine.common.formatting import ABSENT, as_text_cell
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import with_tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ROOT = QModelIndex()
EXACT = Role.UserRole
"""The role in which a model may give a cell's number, to be copied in place of its rounded text."""
ROLES = {Role.DisplayRole, Role.TextAlignmentRole, Role.ForegroundRole, Role.ToolTipRole, EXACT}
MIN_ELIDED_EMS = 9
NUMBER = re.compile(r"[-−]?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?(e[-−]?\d+)?%?")


class Cell(NamedTuple):
    text: str
    exact: float | None = None
    colour: str | None = None
    tip: str = ""


class TextTableModel(Guarded, QAbstractTableModel):
    """This model holds rows of text. Its first `labels` columns align left, the others right."""

    def __init__(self, labels: int = 1) -> None:
        super().__init__()
        self.headings: Sequence[Cell | str] = ()
        self.rows: Sequence[Sequence[Cell | str]] = ()
        self._labels = labels

    def show(self, headings: Sequence[Cell | str], rows: Sequence[Sequence[Cell | str]]) -> None:
        """Replace the contents. If the shape is unchanged, the selection and scrolling stay."""
        if (len(headings), len(rows)) != (len(self.headings), len(self.rows)):
            self.beginResetModel()
            self.headings, self.rows = headings, rows
            self.endResetModel()
        elif headings and rows:
            self.headings, self.rows = headings, rows
            self.headerDataChanged.emit(ACROSS, 0, len(headings) - 1)
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(headings) - 1))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in ROLES:
            return None
        return self._part(self.cell(index.row(), index.column()), index.column(), role)

    def cell(self, row: int, column: int) -> Cell | str:
        return self.rows[row][column]

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_heading = side == ACROSS and section < len(self.headings)
        return self._part(self.headings[section], section, role) if is_heading else None

    def _part(self, cell: Cell | str, column: int, role: int) -> object:
        text, exact, colour, tip = Cell(cell) if isinstance(cell, str) else cell
        if role == Role.TextAlignmentRole:
            return LEFT if column < self._labels else RIGHT
        if role == Role.ToolTipRole:
            return f"<qt>{html.escape(tip)}</qt>" if tip else None
        if role == Role.ForegroundRole:
            return colour and QColor(colour)
        return text if role == Role.DisplayRole else exact if role == EXACT else None


class Grid(Guarded, QTableView):
    """A Grid is a read-only table that can be copied. Its rows' headers are hidden at first."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        with_tooltip(
            self, name, tip or f"{name}. Ctrl+C copies the selected cells, or all of them."
        )
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self._widths: Sequence[int] = ()

    @property
    def row_height(self) -> int:
        return round(1.25 * self.fontMetrics().height())

    def set_widths(self, widths: Sequence[int]) -> None:
        """Set each column's least width. If not all fit, widen those that do to fill the view.

        A number that the edge cut off would look complete.
        """
        self._widths, room = widths, self.viewport().width()
        edges = [edge for edge in accumulate(widths) if edge <= room]
        if 0 < len(edges) < len(widths) and edges[-1]:
            if self._may_shorten(room - edges[-1]):
                edges.append(room)
            filled = pairwise([0, *(edge * room // edges[-1] for edge in edges)])
            widths = [*(right - left for left, right in filled), *widths[len(edges) :]]
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width)

    def _may_shorten(self, width: int) -> bool:
        """Return whether a column is worth showing in this width, with its text elided."""
        elides = self.horizontalHeader().textElideMode() != Qt.TextElideMode.ElideNone
        return elides and width >= MIN_ELIDED_EMS * self.font().pixelSize()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.set_widths(self._widths)

    def copy(self) -> None:
        """Put the selection on the clipboard, or with none the whole table and its headings."""
        QApplication.clipboard().setText(self.as_text())

    def copy_all(self) -> None:
        self.clearSelection()
        self.copy()

    def as_text(self) -> str:
        model, blocks = self.model(), self.selectionModel().selection().toList()
        rows = sorted({i for block in blocks for i in range(block.top(), block.bottom() + 1)})
        columns = sorted({j for block in blocks for j in range(block.left(), block.right() + 1)})
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        if not blocks:
            rows, columns = [*range(model.rowCount())], [*range(model.columnCount())]
            headings = (str(model.headerData(j, ACROSS) or "") for j in columns)
            writer.writerow(for_spreadsheet(" ".join(each.split())) for each in headings)
        for i in rows:
            cells = (model.index(i, j) for j in columns)
            writer.writerow(for_spreadsheet(cell.data(), cell.data(EXACT)) for cell in cells)
        return text.getvalue()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() == Qt.Key.Key_Escape and self.selectionModel().hasSelection():
            self.clearSelection()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.Polish):
            self.verticalHeader().setDefaultSectionSize(self.row_height)
        return super().event(event)


def for_spreadsheet(text: str | None, exact: float | None = None) -> str:
    """Return a cell for pasting: a number as a spreadsheet reads it, and text kept as text."""
    if exact is not None and math.isfinite(exact):
        return f"{exact:.15g}"
    if not text or text == ABSENT:
        return ""
    if NUMBER.fullmatch(text):
        return text.replace("−", "-").replace(",", "")
    return as_text_cell(text)
