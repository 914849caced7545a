"""The sidebar's Scenes tab, which has one face for reading a lesson and one for editing it."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from gui.lessons.editor import LessonEditor
from gui.lessons.reader import LessonReader
from gui.lessons.session import LessonSession
from gui.toolkit.widgets.basics import Panel, column


class ScenesTab(Panel):
    """A ScenesTab builds each face when it is first shown."""

    switched = Signal(bool)
    """Emitted with whether this tab is now the sidebar's open one."""

    def __init__(self, session: LessonSession, capture: Callable[[], object]) -> None:
        super().__init__("plain", margins=(0, 0))
        self._session, self._capture = session, capture
        self._shown: QWidget | None = None
        self._box = column()
        self.setLayout(self._box)
        session.changed.connect(self._show)
        self._show()

    @cached_property
    def reader(self) -> LessonReader:
        return LessonReader(self._session, lambda: self._session.set_reading(False))

    @cached_property
    def editor(self) -> LessonEditor:
        return LessonEditor(self._session, self._capture)

    def _show(self) -> None:
        face = self.reader if self._session.is_reading else self.editor
        if face is not self._shown:
            if self._shown:
                self.window().setFocus()  # or the other face's first box would take the keys
                self._shown.hide()
                self._box.removeWidget(self._shown)
            self._shown = face
            self._box.addWidget(face)
            face.show()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.switched.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous() and self.window().isVisible():
            self.switched.emit(False)
