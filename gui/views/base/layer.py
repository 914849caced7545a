"""This module has the layers of a plot, each of which is repainted by itself."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QWidget

from gui.toolkit.exception_guard import Guarded


class Layer(Guarded, QGraphicsItem):
    """A Layer is one of a plot's drawing functions, which can be repainted by itself."""

    def __init__(self, draw: Callable[[QPainter], None], cached: bool, viewport: QWidget) -> None:
        super().__init__()
        self._draw, self._rect, self._viewport = draw, QRectF(), viewport
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        if cached:
            self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def cover(self, rect: QRectF) -> None:
        if rect != self._rect:
            self.prepareGeometryChange()
            self._rect = rect
        self.update()

    def update(self, *_: Any) -> None:
        """Schedule a repaint through the viewport, so that all plots share one painting."""
        super().update()
        self._viewport.update(self.sceneBoundingRect().toAlignedRect().adjusted(-2, -2, 2, 2))

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)  # or a PDF takes JPEG
        self._draw(painter)
