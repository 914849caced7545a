"""This module shades the stretches of a graph where there is nothing to draw, and says why."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats, Mask
from gui.toolkit.theme import faded
from gui.views.base.labels import Label
from gui.views.base.plot import Plot


def shade_across(
    plot: Plot, painter: QPainter, pixels: Floats, where: Mask, name: str
) -> list[QRectF]:
    """Shade each run of the pixels along the x axis, and return the boxes of their labels."""
    edges = np.r_[0, (pixels[1:] + pixels[:-1]) / 2, plot.frame.width]
    labels, height = plot.labels(painter, []), plot.frame.height
    for left, right in edges[np.flatnonzero(np.diff(np.r_[0, where, 0]))].reshape(-1, 2).tolist():
        painter.fillRect(QRectF(left, 0, right - left, height), faded(plot.theme.quiet, 0.14))
        if right - left > 0.55 * len(name) * plot.theme.em:
            middle = np.array([[(left + right) / 2, height - 1.2 * plot.theme.em]])
            labels.place(Label(name, middle, plot.theme.quiet, False, 0))
    return [each.box for each in labels.placed]
