"""This module shows a Sheet as cells to type in, with a spreadsheet's keys."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QObject, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QStyledItemDelegate

from engine.tables.reading.cells import is_number
from engine.tables.sheet import Sheet, tab_separated
from engine.viewmodels.exploration.editing import clipboard_cells
from gui.state.table_editor import TableEditor
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.dropdown import Menu
from gui.toolkit.widgets.focus_ring import ENTER
from gui.toolkit.widgets.grid import ACROSS, LEFT, RIGHT, ROOT, Grid, Index, Role, for_spreadsheet

Keys = QKeySequence.StandardKey
Key, Modifier = Qt.Key, Qt.KeyboardModifier
COMMANDING = Modifier.ControlModifier | Modifier.AltModifier | Modifier.MetaModifier
SPARE_ROWS, SPARE_COLUMNS = 60, 16
"""This many blank rows and columns always lie beyond the cells, to type into."""
COLUMN_EMS = 6.5
ARROWS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (0, -1),
    Key.Key_Right: (0, 1),
    Key.Key_Up: (-1, 0),
    Key.Key_Down: (1, 0),
}
TIP = "Row 1 names the columns. Tab moves right, Enter starts the next row, and F2 edits a cell."


class SheetModel(Guarded, QAbstractTableModel):
    """A SheetModel gives Qt the editor's cells. It only grows, so the cursor stays put."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._editor = workspace, TableEditor.of(workspace)
        self._height = self._width = 0
        self._editor.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        sheet = self._editor.sheet
        if (height := len(sheet.rows) + SPARE_ROWS) > self._height:
            self.beginInsertRows(ROOT, self._height, height - 1)
            self._height = height
            self.endInsertRows()
        if (width := sheet.width + SPARE_COLUMNS) > self._width:
            self.beginInsertColumns(ROOT, self._width, width - 1)
            self._width = width
            self.endInsertColumns()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._height

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._width

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        sheet, theme = self._editor.sheet, self._workspace.theme
        text, is_name = sheet.cell(index.row(), j := index.column()), index.row() == 0
        if role == Role.DisplayRole and is_name and j < sheet.width:
            return sheet.names[j]
        if role in (Role.DisplayRole, Role.EditRole):
            return text
        if role == Role.TextAlignmentRole:
            return RIGHT if is_number(sheet.cell(index.row() or 1, j) or "0") else LEFT
        if role == Role.ForegroundRole:
            return QColor(theme.ink if text else theme.quiet)
        if role == Role.BackgroundRole and is_name:
            return QColor(theme.page)
        return theme.font(bold=bool(text)) if role == Role.FontRole and is_name else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        return _letters(section) if side == ACROSS else f"{section + 1:,}"

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row = self._editor.sheet.row_for(index.row(), [value])
        self._editor.edit(lambda sheet: sheet.with_cells({(row, index.column()): value}))
        return True


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


class CellDelegate(Guarded, QStyledItemDelegate):
    """A CellDelegate hands the grid the keys that leave a cell that is being typed in."""

    def __init__(self, grid: "SheetGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(watched, QLineEdit) and self._grid.leaves_cell(event, watched):
            return True
        return super().eventFilter(watched, event)


class SheetGrid(Grid):
    """A SheetGrid is the grid of cells that are typed in."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Cells of the table", TIP)
        self._workspace, self._editor = workspace, TableEditor.of(workspace)
        self._cells = SheetModel(workspace)
        self._first_column: int | None = None
        """Enter goes back to this column, where a run of Tabs began."""
        self._is_retyping = False
        """This is true while a cell is typed over, when Left and Right leave it."""
        self.setModel(self._cells)
        self.setItemDelegate(CellDelegate(self))
        self.setObjectName("sheet")
        self.setShowGrid(True)
        self.setHorizontalScrollMode(Grid.ScrollMode.ScrollPerItem)
        self.setTabKeyNavigation(True)
        self.setSelectionMode(Grid.SelectionMode.ContiguousSelection)
        triggers = Grid.EditTrigger
        self.setEditTriggers(
            triggers.DoubleClicked | triggers.EditKeyPressed | triggers.AnyKeyPressed
        )
        self.verticalHeader().setDefaultAlignment(RIGHT)
        self.verticalHeader().show()
        self.pressed.connect(self._end_run)
        self._editor.changed.connect(self._show)
        workspace.restyled.connect(self._show)

    @property
    def row_height(self) -> int:
        return round(1.5 * self.fontMetrics().height())

    def go_to(self, row: int, column: int) -> None:
        row, column = (
            min(row, self._cells.rowCount() - 1),
            min(column, self._cells.columnCount() - 1),
        )
        self.clearSelection()
        self.setCurrentIndex(index := self._cells.index(max(row, 0), max(column, 0)))
        self.selectionModel().select(index, self.selectionModel().SelectionFlag.Select)

    def begin_cell(self, row: int, column: int, text: str) -> None:
        """Begin editing a cell, by typing this text over it if there is any."""
        self.go_to(row, column)
        self.edit(self.currentIndex())
        self._is_retyping = bool(text)
        if text and isinstance(field := self.indexWidget(self.currentIndex()), QLineEdit):
            field.setText(text)

    def commands(self) -> dict[str, Callable[[], object]]:
        """Return the commands that add and remove rows and columns, by their titles."""
        return {
            "Insert a row above": lambda: self._change(Sheet.with_row, self._selection()[0][0]),
            "Insert a column to the left": lambda: self._change(
                Sheet.with_column, self._selection()[1][0]
            ),
            "Delete the selected rows": lambda: self._change(
                Sheet.without_rows, self._selection()[0]
            ),
            "Delete the selected columns": lambda: self._change(
                Sheet.without_columns, self._selection()[1]
            ),
        }

    def fill_menu(self, menu: Menu) -> None:
        for title, act in self.commands().items():
            menu.command(title, act)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = Menu(self)
        for title, act in (("Cut", self._cut), ("Copy", self.copy), ("Paste", self._paste)):
            menu.command(title, act)
        menu.addSeparator()
        self.fill_menu(menu)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(event.globalPos())

    def _change(self, change: Callable[[Sheet, Any], Sheet], where: object) -> None:
        self._editor.edit(lambda sheet: change(sheet, where))
        self.setFocus()

    def _selection(self) -> tuple[range, range]:
        """Return the rows and the columns that are selected, or else those of the cursor."""
        blocks, here = self.selectionModel().selection().toList(), self.currentIndex()
        corners: list[Index] = [
            each for block in blocks for each in (block.topLeft(), block.bottomRight())
        ]
        rows, columns = zip(*((c.row(), c.column()) for c in corners or [here]), strict=True)
        return range(max(min(rows), 0), max(rows) + 1), range(
            max(min(columns), 0), max(columns) + 1
        )

    def _filled_selection(self) -> tuple[range, range]:
        (rows, columns), sheet = self._selection(), self._editor.sheet
        return rows[: max(len(sheet.rows) - rows.start, 1)], columns[
            : max(sheet.width - columns.start, 1)
        ]

    def as_text(self) -> str:
        (rows, columns), cell = self._filled_selection(), self._cells.index
        return tab_separated([[_copied(cell(i, j).data()) for j in columns] for i in rows])

    def _clear(self) -> None:
        rows, columns = self._filled_selection()
        self._change(Sheet.with_cells, {(i, j): "" for i in rows for j in columns})

    def _cut(self) -> None:
        self.copy()
        self._clear()

    def _paste(self) -> None:
        rows, columns = self._selection()

        def pasted(sheet: Sheet) -> Sheet:
            block = clipboard_cells(QApplication.clipboard().text()) or [[]]
            return sheet.with_block(sheet.row_for(rows.start, block[0]), columns.start, block)

        self._editor.edit(pasted)

    def _shortcut(self, event: QKeyEvent) -> Callable[[], object] | None:
        acts: dict[Keys, Callable[[], object]] = {
            Keys.Copy: self.copy,
            Keys.Cut: self._cut,
            Keys.Paste: self._paste,
            Keys.Undo: self._editor.undo,
            Keys.Redo: self._editor.redo,
            Keys.SelectAll: self.selectAll,
        }
        if event.key() == Key.Key_Y and event.modifiers() == Modifier.ControlModifier:
            return self._editor.redo
        return next((act for keys, act in acts.items() if event.matches(keys)), None)

    def event(self, event: QEvent) -> bool:
        """Take the keys from the window, whose shortcuts include letters, Space and the arrows."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_typing = not event.modifiers() & COMMANDING
            if (is_typing and event.key() != Key.Key_F10) or self._shortcut(event):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if act := self._shortcut(event):
            act()
        elif event.key() in (Key.Key_Delete, Key.Key_Backspace):
            self._clear()
        elif event.key() == Key.Key_Escape:
            self.window().setFocus()
        elif event.key() in (*ENTER, Key.Key_Tab, Key.Key_Backtab):
            self._move(event, self.currentIndex().row())
        else:
            self._is_retyping = event.key() != Key.Key_F2
            if event.key() in ARROWS:
                self._first_column = None
            super().keyPressEvent(event)

    def leaves_cell(self, event: Any, field: QLineEdit) -> bool:
        """Return whether a key leaves the cell that is being typed in. If so, act on it."""
        down, _ = ARROWS.get(event.key(), (0, 0))
        is_arrow = down or (
            event.key() in ARROWS
            and self._is_retyping
            and not event.modifiers() & ~Modifier.KeypadModifier
        )
        if not (is_arrow or event.key() in (*ENTER, Key.Key_Tab, Key.Key_Backtab)):
            return False
        row = self._editor.sheet.row_for(self.currentIndex().row(), [field.text()])
        self.commitData(field)
        self.closeEditor(field, QStyledItemDelegate.EndEditHint.NoHint)
        self._move(event, row)
        return True

    def _move(self, event: QKeyEvent, row: int) -> None:
        column, first, self._first_column = self.currentIndex().column(), self._first_column, None
        if event.key() in ENTER:
            down = -1 if event.modifiers() & Modifier.ShiftModifier else 1
            self.go_to(row + down, column if first is None else first)
        elif event.key() in ARROWS:
            down, right = ARROWS[event.key()]
            self.go_to(row + down, column + right)
        else:
            self._first_column = column if first is None else first
            is_back = event.key() == Key.Key_Backtab or event.modifiers() & Modifier.ShiftModifier
            self.go_to(row, column + (-1 if is_back else 1))

    def _end_run(self) -> None:
        self._first_column, self._is_retyping = None, False

    def _show(self) -> None:
        sheet, em = self._editor.sheet, self._workspace.theme.em
        self.horizontalHeader().setDefaultSectionSize(round(COLUMN_EMS * em))
        for j, name in enumerate(sheet.names):
            longest = max([name, *(row[j] for row in sheet.rows[:50])], key=len)
            wanted = 1.1 * self.fontMetrics().horizontalAdvance(longest[:40]) + em
            self.setColumnWidth(j, round(max(wanted, COLUMN_EMS * em)))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show()


def _copied(text: str) -> str:
    return text if is_number(text) else for_spreadsheet(text)
