"""This module shows the table's rows and the use of each. Only visible cells are formatted."""

import html
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication

from engine.common.errors import InputError, pluralize
from engine.common.formatting import ABSENT
from engine.common.progress import Progress
from engine.problems.tabular.sample import Sample
from engine.tables.sheet import tab_separated
from engine.tables.table import Numbers
from engine.viewmodels.evaluation.glossary import GLOSSARY
from engine.viewmodels.exploration.rows import RowListing, RowOrder, RowUse, cell, list_rows
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import Caption, button
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.export_mode import is_on_a_slide
from gui.toolkit.widgets.focus_ring import ENTER
from gui.toolkit.widgets.grid import ACROSS, LEFT, RIGHT, ROOT, Grid, Index, Role, for_spreadsheet
from gui.views.data.columns import WIDEST, fit_columns
from gui.views.data.sample_watcher import SampleWatcher
from gui.views.data.sheet import COMMANDING

LEADING = {"Row": None, "Role": RowUse}
"""The columns before the table's own, and what each sorts by."""
INDENT = "  "
MAX_COPIED = 1_000_000
CELLS_MEASURED = 3_000
SampleCells = list[list[str]]
"""Some cells of each column, from which its width is found."""
TIP = "Click a heading, or press Enter, to sort. Ctrl+C copies the selected cells, or all of them."


def text_at(listing: RowListing, place: int, column: int) -> str:
    row = int(listing.rows[place])
    if column >= len(LEADING):
        return cell(listing.sample.table.columns[column - len(LEADING)], row) or ABSENT
    use = RowUse(listing.uses[row])
    if column == 0:
        return f"{listing.sample.table.row_number(row):,}"
    return f"{'× ' * use.is_dropped}{use.words}"


class RowModel(Guarded, QAbstractTableModel):
    """A RowModel gives Qt the cells of a RowListing."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.listing: RowListing | None = None
        self.names: list[str] = []
        self._workspace = workspace
        self._row_count = 0

    def show(self, listing: RowListing | None) -> None:
        """Show a listing. Another order of the same table keeps the scroll and the widths."""
        if listing and self.listing:
            self.listing = listing
            self.headerDataChanged.emit(ACROSS, 0, len(self.names) - 1)
            return
        self.beginResetModel()
        self.listing, self._row_count = listing, len(listing.rows) if listing else 0
        self.names = [*LEADING, *(c.name for c in listing.sample.table.columns)] if listing else []
        self.endResetModel()

    def sorts_by(self, column: int) -> str | type[RowUse] | None:
        return [*LEADING.values()][column] if column < len(LEADING) else self.names[column]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._row_count

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not (listing := self.listing):
            return None
        if role == Role.DisplayRole:
            return _indent(listing, index.column()) + text_at(listing, index.row(), index.column())
        if role == Role.ToolTipRole and len(text := index.data()) > WIDEST:
            return f"<qt>{html.escape(text[:2000])}</qt>"
        if role == Role.ForegroundRole:
            use, theme = RowUse(listing.uses[listing.rows[index.row()]]), self._workspace.theme
            return QColor(
                theme.quiet if use.is_dropped or index.column() < len(LEADING) else theme.ink
            )
        return _side(listing, index.column()) if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if not (side == ACROSS and (listing := self.listing)):
            return None
        if role == Role.DisplayRole:
            is_key = listing.order != RowOrder() and self.sorts_by(section) == listing.order.by
            arrow = is_key * (" ↓" if listing.order.descending else " ↑")
            return _indent(listing, section) + self.names[section] + arrow
        if role == Role.ToolTipRole:
            return GLOSSARY["Role"] if section == 1 else None
        return _side(listing, section) if role == Role.TextAlignmentRole else None


def _side(listing: RowListing, column: int) -> Qt.AlignmentFlag:
    columns, place = listing.sample.table.columns, column - len(LEADING)
    return RIGHT if place >= 0 and isinstance(columns[place], Numbers) else LEFT


def _indent(listing: RowListing, column: int) -> str:
    """Return the indent that keeps a column of text from touching numbers on its left."""
    return INDENT * (
        column > 0 and (_side(listing, column - 1), _side(listing, column)) == (RIGHT, LEFT)
    )


def _list(sample: Sample, order: RowOrder, _: Progress) -> tuple[RowListing, SampleCells]:
    listing, width = list_rows(sample, order), len(LEADING) + len(sample.table.columns)
    count = len(listing.rows)
    places = [*range(0, count, 1 + count * width // CELLS_MEASURED), count - 1]
    texts = [[_indent(listing, j) + text_at(listing, i, j) for i in places] for j in range(width)]
    texts[1] = [f"× {RowUse.INCOMPLETE.words}"]
    return listing, texts


class RowsView(Grid):
    """A RowsView shows the table's rows, which can be sorted and copied."""

    edit_began = Signal(int, int, str)
    """Emitted with a cell's row and column in the sheet, and any text that was typed over it."""

    def __init__(self, workspace: Workspace, edit: Callable[[], object] | None = None) -> None:
        super().__init__("Rows of the table", TIP)
        self._edit = edit
        self.rows, self.order = RowModel(workspace), RowOrder()
        self.tally = Caption(style="quiet", right=True)
        tip = "Change cells, rows and columns, in a copy of the table. Or double-click a cell"
        editing = [button("Edit", edit, "flat", tip)] if edit else []
        self.card = Card("Rows", self, self.tally, *editing)
        self.doubleClicked.connect(lambda: self._edit_cell(""))
        self._workspace, self._copier = workspace, workspace.worker("copying")
        self._sample_cells: SampleCells = []
        self._fitted_to: Theme | None = None
        self.setModel(self.rows)
        header = self.horizontalHeader()
        # A header that knows the selection asks about each of its million rows, to paint itself.
        header.setSelectionModel(QItemSelectionModel(self.rows, self))
        header.sectionPressed.disconnect()
        header.sectionClicked.connect(self._sort)
        self._watcher = SampleWatcher(
            workspace, self, lambda sample: self.order, _list, self._receive
        )
        workspace.restyled.connect(self._fit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.currentIndex().isValid():
            self._sort(self.currentIndex().column())
        elif self._begins_an_edit(event):
            self._edit_cell(event.text())
        else:
            super().keyPressEvent(event)

    def _begins_an_edit(self, event: QKeyEvent) -> bool:
        is_text = event.text().isalnum() or event.text() in ("-", ".")
        is_plain = not event.modifiers() & COMMANDING
        may_edit = self._edit is not None and self.selectionModel().hasSelection()
        return may_edit and is_plain and (is_text or event.key() == Qt.Key.Key_F2)

    def event(self, event: QEvent) -> bool:
        """Take letters from the window's shortcuts, while a cell is selected to type over."""
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and self._begins_an_edit(event):
            event.accept()
            return True
        return super().event(event)

    def _edit_cell(self, text: str) -> None:
        index, listing = self.currentIndex(), self.rows.listing
        if self._edit and listing and index.isValid():
            self._edit()
            row, column = int(listing.rows[index.row()]) + 1, index.column() - len(LEADING)
            self.edit_began.emit(row, column, text if column >= 0 else "")

    def _sort(self, column: int) -> None:
        """Sort by a column: up, then down, then back to the file's order."""
        up = RowOrder(self.rows.sorts_by(column))
        down = up._replace(descending=True)
        self.order = {up: down, down: RowOrder()}.get(self.order, up)
        self.tally.show_text("Sorting…")
        self._watcher.refresh()

    def _receive(self, listed: tuple[RowListing, SampleCells] | None) -> None:
        before, (listing, self._sample_cells) = self.rows.listing, listed or (None, [])
        self.rows.show(listing)
        if listing is None:
            self.order = RowOrder()
            self.tally.show_text("")
            return
        counts = (f"{count:,} {use.words}" for use, count in listing.counts.items() if count)
        self.tally.show_text(" · ".join(counts))
        if before is None:
            self._fit()
        elif before.order != listing.order:
            self.clearSelection()
            self.scrollToTop()
        self.viewport().update()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._fitted_to != self._workspace.theme:
            self._fit()

    def _fit(self) -> None:
        listing, theme, self._fitted_to = self.rows.listing, self._workspace.theme, None
        if listing and self.isVisible():
            names = [f"{_indent(listing, j)}{name} ↑" for j, name in enumerate(self.rows.names)]
            if is_on_a_slide(self):
                self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
            fit_columns(self, theme, names, self._sample_cells)
            self._fitted_to = theme

    def copy(self) -> None:
        if not (listing := self.rows.listing):
            return
        blocks, names = self.selectionModel().selection().toList(), self.rows.names
        places = [range(block.top(), block.bottom() + 1) for block in blocks]
        places = places or [range(len(listing.rows))]
        columns = sorted({j for block in blocks for j in range(block.left(), block.right() + 1)})
        columns = columns or [*range(len(names))]
        if sum(map(len, places)) * len(columns) > MAX_COPIED:
            sentence = f"At most {pluralize(MAX_COPIED, 'cell')} can be copied. Select fewer."
            self._workspace.refused.emit(InputError(sentence), None)
        else:
            work = partial(_as_text, listing, () if blocks else names, places, columns)
            self._copier.compute(work, QApplication.clipboard().setText)


def _as_text(
    listing: RowListing, headings: Sequence[str], places: list[range], columns: list[int]
) -> str:
    rows = ([text_at(listing, i, j) for j in columns] for i in sorted(set().union(*places)))
    return tab_separated([[*map(for_spreadsheet, row)] for row in filter(None, [headings, *rows])])
