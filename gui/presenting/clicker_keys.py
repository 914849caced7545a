"""The keys that clickers send, which move through the lesson whichever control has the focus."""

import math
import time

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QTextEdit

from gui.toolkit.exception_guard import Guarded

FORWARD, BACK = "PgDown|Right|Down", "PgUp|Left|Up"
KEYS = [QKeySequence(key) for key in f"{FORWARD}|{BACK}".split("|")]
TYPING_SECONDS = 10.0
"""A text box keeps the arrows for this long after it was last typed or clicked in."""


class ClickerKeys(Guarded, QObject):
    """ClickerKeys stops the focused control from overriding the shortcuts of a clicker's keys."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._typed = -math.inf

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.ShortcutOverride and _is_a_click(event):
            is_typing = time.monotonic() - self._typed < TYPING_SECONDS and is_in_a_text_box()
            if not (is_typing or QApplication.activePopupWidget()):
                event.ignore()
                return True
        elif kind in (QEvent.Type.ShortcutOverride, QEvent.Type.MouseButtonRelease):
            self._typed = time.monotonic()
        return False


def _is_a_click(event: QEvent) -> bool:
    """Return whether a clicker may have sent this. A Mac counts the arrows among the keypad."""
    return (
        isinstance(event, QKeyEvent)
        and not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        and QKeySequence(event.key()) in KEYS
    )


def is_in_a_text_box() -> bool:
    box = QApplication.focusWidget()
    return isinstance(box, QLineEdit | QPlainTextEdit | QTextEdit) and not box.isReadOnly()
