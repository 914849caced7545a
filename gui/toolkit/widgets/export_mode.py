"""Telling a view on the screen from one that is being exported."""

from PySide6.QtGui import QPaintEngine, QPainter
from PySide6.QtWidgets import QWidget

EXPORTING = "onPaper"
"""The name of the Qt property that marks a window as being exported."""
SLIDE = "isSlide"
"""The name of the Qt property that marks a widget as a slide, projected or exported."""


def is_on_a_slide(widget: QWidget | None) -> bool:
    """Return whether a widget is part of a slide, where nothing should look like a control."""
    while widget and not widget.property(SLIDE):
        widget = widget.parentWidget()
    return widget is not None


def is_exporting(widget: QWidget) -> bool:
    """Return whether a widget is being exported, and so should leave out its controls."""
    return bool(widget.window().property(EXPORTING))


def can_use_bitmaps(painter: QPainter) -> bool:
    """Return whether a bitmap cached for the screen would look the same as lines and text."""
    is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
    return is_raster and painter.deviceTransform().m11() == painter.device().devicePixelRatioF()
