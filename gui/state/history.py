"""Undo and redo over frozen states. A whole drag, or a burst of one kind of change, is one."""

import time
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

T = TypeVar("T")
BURST_SECONDS = 0.7
MAX_STATES = 1_000


class History(QObject, Generic[T]):
    """A History holds the present state, with stacks of states to undo and redo."""

    def __init__(self, first: T, parent: QObject) -> None:
        super().__init__(parent)
        self.present = first
        self._past: list[T] = []
        self._future: list[T] = []
        self._discarded_future: list[T] = []
        """The latest change cleared this redo stack, which `retract` brings back."""
        self._dragged: object = None
        self._burst: tuple[object, float] = None, 0.0
        self._drag_timer = QTimer(self, interval=15)
        self._drag_timer.timeout.connect(self._check_mouse_released)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, state: T, kind: object = None, dragged: object = None) -> None:
        """Make a state the present, as a new undo step or merged into the last one.

        Changes of one `kind`, such as typing, merge while they come quickly. Changes of one
        `dragged` thing merge while the mouse's button stays down.
        """
        if state == self.present:
            return
        (before, then), now = self._burst, time.monotonic()
        in_burst = kind is not None and kind == before and now - then < BURST_SECONDS
        is_dragging = self._drag_timer.isActive() and _is_mouse_down()
        in_drag = dragged and dragged == self._dragged and is_dragging
        if not (in_burst or in_drag):
            self._past = [*self._past[-MAX_STATES:], self.present]
            self._discarded_future = self._future
        elif self._past and state == self._past[-1]:
            self.retract()
            return
        self.present, self._future, self._burst, self._dragged = state, [], (kind, now), dragged
        self._drag_timer.start()
        self._check_mouse_released()

    def _check_mouse_released(self) -> None:
        if not _is_mouse_down():
            self._drag_timer.stop()

    def retract(self) -> None:
        """Remove the latest change, as if it had never been made."""
        future = self._discarded_future
        self.undo()
        self._future = future

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, source: list[T], sink: list[T]) -> None:
        if source:
            sink.append(self.present)
            self.present, self._burst, self._discarded_future = source.pop(), (None, 0.0), []
            self._drag_timer.stop()


def _is_mouse_down() -> bool:
    return QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
