"""Geometry on the landscape. It is drawn without asking which solver made it."""

from itertools import combinations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.arrays import Floats
from gui.plots.marks import draw_markers
from gui.plots.stroke import clipped, draw_pieces
from gui.theme import Badge, Theme, faded

FEW_CORNERS = 5


def draw_polygon(
    painter: QPainter, corners: Floats, view: QRectF, badge: Badge, theme: Theme
) -> None:
    """A simplex's shadow on the plane. Of many corners, only the first one's edges are drawn."""
    if not np.isfinite(corners).all():
        return
    few = len(corners) <= FEW_CORNERS
    if few and np.abs(corners).max() < 1e5:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(badge.colour, 0.2 / (len(corners) - 2)))
        for face in combinations(corners.tolist(), 3):
            painter.drawPolygon([QPointF(*corner) for corner in face])
    pairs = np.array([pair for pair in combinations(range(len(corners)), 2) if few or pair[0] == 0])
    painter.setPen(QPen(faded(badge.colour, 0.85), 0.1 * theme.em if few else 0))
    draw_pieces(painter, clipped(corners[pairs].reshape(-1, 4), view)[0])
    draw_markers(painter, corners, badge._replace(marker="circle"), 0.17 * theme.em)


def draw_start(painter: QPainter, pixels: Floats, theme: Theme) -> None:
    draw_markers(painter, pixels, Badge(theme.card, "circle"), 0.68 * theme.em, theme.ink)


def draw_optimum(painter: QPainter, middle: QPointF, theme: Theme) -> None:
    if max(abs(middle.x()), abs(middle.y())) < 1e5:
        painter.setPen(QPen(QColor(theme.ink), 0.13 * theme.em))
        for arm in (QPointF(0.65 * theme.em, 0), QPointF(0, 0.65 * theme.em)):
            painter.drawLine(QLineF(middle - arm, middle + arm))
