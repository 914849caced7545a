"""Boxes whose text goes into the lesson as it is typed.

They keep no history of their own: Ctrl+Z is the window's, which takes back a burst of typing.
"""

from collections.abc import Callable
from itertools import takewhile

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from engine.scene.scene import MAX_CHARACTERS
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import with_tooltip

HISTORY_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
COMMAND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier


class LineBox(Guarded, QLineEdit):
    def __init__(
        self, name: str, on_edit: Callable[[str], object], tip: str, hint: str = ""
    ) -> None:
        super().__init__(placeholderText=hint, maxLength=MAX_CHARACTERS)
        with_tooltip(self, name, tip)
        self.textEdited.connect(on_edit)

    def show_text(self, text: str) -> None:
        if text != (before := self.text()):
            self.setText(text)
            self.setCursorPosition(_end_of_change(before, text) if self.hasFocus() else 0)

    def event(self, event: QEvent) -> bool:
        leaving = Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter
        return _handle_key(self, event, leaving) or super().event(event)


class TextBox(Guarded, QPlainTextEdit):
    def __init__(
        self, name: str, on_edit: Callable[[str], object], tip: str, hint: str, lines: int
    ) -> None:
        super().__init__(tabChangesFocus=True, undoRedoEnabled=False, placeholderText=hint)
        with_tooltip(self, name, tip)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.MinimumExpanding)
        self._on_edit, self._lines, self._is_showing = on_edit, lines, False
        self.textChanged.connect(self._edited)

    @property
    def text(self) -> str:
        """Return the text with its no-break spaces, which `toPlainText` would replace."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def show_text(self, text: str) -> None:
        if text != (before := self.text):
            self._is_showing = True
            self.setPlainText(text)
            self._is_showing = False
            if self.hasFocus():
                cursor = QTextCursor(self.document())
                end = self.document().characterCount() - 1
                cursor.setPosition(min(_end_of_change(before, text), end))
                self.setTextCursor(cursor)

    def _edited(self) -> None:
        if not self._is_showing:
            self._on_edit(self.text)

    def sizeHint(self) -> QSize:
        return QSize(60, round((self._lines + 0.8) * self.fontMetrics().lineSpacing()))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        return _handle_key(self, event, (Qt.Key.Key_Escape,)) or super().event(event)


def _handle_key(box: QWidget, event: QEvent, leaving: tuple[Qt.Key, ...]) -> bool:
    """Return whether a key event has been handled. Keys that type a character go to the box."""
    if not isinstance(event, QKeyEvent):
        return False
    if any(map(event.matches, HISTORY_KEYS)):
        event.ignore()
        return True
    if event.type() == QEvent.Type.KeyPress and event.key() in leaving:
        box.window().setFocus()
        return True
    types = event.text() and event.text().isprintable() and not event.modifiers() & COMMAND
    if event.type() == QEvent.Type.ShortcutOverride and (types or event.key() in leaving):
        event.accept()
        return True
    return False


def _end_of_change(before: str, after: str) -> int:
    same = _common_prefix_length(before, after)
    return len(after) - _common_prefix_length(before[same:][::-1], after[same:][::-1])


def _common_prefix_length(one: str, other: str) -> int:
    """Return the number of characters with which two strings begin alike."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))
