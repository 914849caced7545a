"""The layer over a slide that shows the pen's strokes, and takes the mouse while the pen is on."""

from itertools import pairwise

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from gui.presenting.pen import Pen, Stroke
from gui.toolkit.exception_guard import Guarded

COLOUR = "#f0142f"
"""This red stands out on every theme."""
WIDTH = 1 / 190
"""A stroke's width, as a share of the slide's height."""


class InkLayer(Guarded, QWidget):
    def __init__(self, pen: Pen, parent: QWidget) -> None:
        super().__init__(parent)
        self._pen = pen
        self._stroke: Stroke | None = None
        self.setAccessibleName("Pen strokes")
        self.setCursor(Qt.CursorShape.CrossCursor)
        pen.changed.connect(self._refresh)
        pen.extended.connect(self._update_tip)
        self._refresh()

    @property
    def is_drawing(self) -> bool:
        return self._stroke is not None

    def _refresh(self) -> None:
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not self._pen.is_on)
        self.setVisible(self._pen.is_on or bool(self._pen.strokes))
        self.update()

    def _update_tip(self) -> None:
        """Repaint only around the stroke's newest points, since the plots beneath repaint too."""
        for stroke in self._pen.strokes[-1:]:
            box = self._to_pixels.map(QPolygonF(stroke[-3:])).boundingRect()
            reach = WIDTH * self.height() + 2
            self.update(box.adjusted(-reach, -reach, reach, reach).toAlignedRect())

    @property
    def _to_pixels(self) -> QTransform:
        return QTransform.fromScale(self.width(), self.height())

    def _share(self, event: QMouseEvent) -> QPointF:
        return self._to_pixels.inverted()[0].map(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._stroke = self._pen.begin(self._share(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke:
            self._stroke.append(self._share(event))
            self._pen.extended.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._stroke = None

    def paintEvent(self, event: QPaintEvent) -> None:
        nib = QPen(QColor(COLOUR), max(WIDTH * self.height(), 1.5))
        nib.setCapStyle(Qt.PenCapStyle.RoundCap)
        nib.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(nib)
            for stroke in self._pen.strokes:
                points = self._to_pixels.map(QPolygonF(stroke))
                if points.boundingRect().adjusted(-20, -20, 20, 20).intersects(event.rect()):
                    painter.drawPoint(points.first())  # which is all of a tap
                    painter.drawPath(_smoothed(points.toList()))


def _smoothed(points: list[QPointF]) -> QPainterPath:
    """Return a curve through the middles of a stroke's segments, which hides the mouse's steps."""
    path = QPainterPath(points[0])
    for point, following in pairwise(points):
        path.quadTo(point, (point + following) / 2)
    path.lineTo(points[-1])
    return path
