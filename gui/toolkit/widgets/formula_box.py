"""A few lines to type a problem into, which can point at a part of it."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit

from gui.toolkit.exception_guard import Guarded

MIN_LINES, MAX_LINES = 3, 12
"""The box grows with its text between these heights, and beyond them it scrolls."""


class FormulaBox(Guarded, QPlainTextEdit):
    edited = Signal()
    entered = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setObjectName("formula")
        self.setAcceptDrops(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._lines = MIN_LINES
        self.textChanged.connect(self.edited)
        self.document().contentsChanged.connect(self._follow_lines)

    @property
    def text(self) -> str:
        return self.toPlainText()

    def add_line(self, opening: str, example: str) -> None:
        """Begin a last line, with an example that is selected, to be typed over."""
        self.setFocus()
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText("\n" * bool(cursor.block().text().strip()) + opening + example)
        cursor.setPosition(cursor.position() - len(example), QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)

    def show_text(self, text: str) -> None:
        self.blockSignals(True)
        self.setPlainText(text)
        self.blockSignals(False)

    def point_at(self, start: int, end: int, colour: str) -> None:
        """Highlight a range of characters, or the last one if the range lies past the end."""
        mark, cursor, style = QTextEdit.ExtraSelection(), self.textCursor(), QTextCharFormat()
        count = len(self.text)
        cursor.setPosition(max(min(start, count - 1), 0))
        cursor.setPosition(min(end, count), QTextCursor.MoveMode.KeepAnchor)
        style.setBackground(QColor(colour))
        style.setForeground(self.palette().base())
        mark.cursor, mark.format = cursor, style
        self.setExtraSelections([mark] if colour else [])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._follow_lines()

    def _follow_lines(self) -> None:
        document = self.document()
        for number in range(min(document.blockCount(), MAX_LINES)):
            self.blockBoundingRect(document.findBlockByNumber(number))  # which wraps it
        lines = min(max(document.lineCount(), MIN_LINES), MAX_LINES)
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        margins = 2 * (self.document().documentMargin() + self.frameWidth() + 1)
        return QSize(0, round(self._lines * (self.fontMetrics().lineSpacing() + 1) + margins))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        """Leave Page Up and Page Down, which a clicker sends, to the window."""
        is_asked = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_asked and event.key() in (Qt.Key.Key_PageDown, Qt.Key.Key_PageUp):  # type: ignore[attr-defined]
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter begins a new line. On an empty one it ends the typing, as Esc does anywhere."""
        cursor, is_enter = self.textCursor(), event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_enter or event.key() == Qt.Key.Key_Escape):
            super().keyPressEvent(event)
            return
        if is_enter and cursor.block().text().strip():
            cursor.clearSelection()
            cursor.insertBlock()
            self.setTextCursor(cursor)
        else:
            if not cursor.block().text():
                cursor.deletePreviousChar()
            self.window().setFocus()
        self.entered.emit()
