"""The pen that marks up a slide during a presentation. Its strokes are never saved."""

from collections import defaultdict

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from gui.presenting.clicker_keys import is_in_a_text_box
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import Panel, button, row

Stroke = list[QPointF]
"""A Stroke's points are fractions of the slide's width and height, so any screen can show it."""


class Pen(Guarded, QObject):
    """A Pen holds the strokes on each slide of a presentation, and whether the mouse draws."""

    changed = Signal()
    """Emitted when the pen is taken up or put down, or strokes come or go."""
    extended = Signal()
    """Emitted when the last stroke has gained a point."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_on = False
        self._slides: dict[object, list[Stroke]] = defaultdict(list)
        self._slide: object = None

    @property
    def strokes(self) -> list[Stroke]:
        return self._slides[self._slide]

    def turn_to(self, slide: object) -> None:
        """Show the strokes of another slide, and keep these for when this one returns."""
        if slide != self._slide:
            self._slide = slide
            self.changed.emit()

    def toggle(self) -> None:
        self.is_on = not self.is_on
        self.changed.emit()

    def begin(self, point: QPointF) -> Stroke:
        self.strokes.append(stroke := [point])
        self.changed.emit()
        return stroke

    def undo(self) -> None:
        del self.strokes[-1:]
        self.changed.emit()

    def clear(self) -> None:
        self.strokes.clear()
        self.changed.emit()

    def put_away(self) -> None:
        """Put the pen down, and forget the strokes of every slide."""
        self.is_on = False
        self._slides.clear()
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While the pen is on, take Undo and Esc from the lesson and from the presentation."""
        if not (self.is_on and isinstance(event, QKeyEvent)) or is_in_a_text_box():
            return False
        is_undo = event.matches(QKeySequence.StandardKey.Undo)
        if not (is_undo or event.key() == Qt.Key.Key_Escape):
            return False
        if event.type() == QEvent.Type.KeyPress:
            (self.undo if is_undo else self.toggle)()
        event.accept()
        return True


def pen_buttons(pen: Pen) -> QWidget:
    """Return the pen's switch, with Undo and Clear beside it while they are of use."""
    switch = button("Pen", pen.toggle, "mode", "Draw on the slide with the mouse (D)")
    switch.setCheckable(True)
    undo = button("Undo", pen.undo, "mode", "Take back the last stroke (Ctrl+Z)")
    clear = button("Clear", pen.clear, "mode", "Erase this slide’s strokes (E)")
    panel = Panel("plain", margins=(0, 0), gap=0.2)
    panel.setLayout(row(undo, clear, switch))

    def follow() -> None:
        switch.setChecked(pen.is_on)
        for each in (undo, clear):
            each.setVisible(bool(pen.strokes))

    pen.changed.connect(follow)
    follow()
    return panel
