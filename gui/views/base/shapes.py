"""This module draws arrows, points, curves, polygons, the start and the optimum, in pixels."""

from itertools import combinations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats
from engine.viewmodels.segments import points_along
from gui.toolkit.pyside_internals import draw_segments
from gui.toolkit.theme import Badge, Theme, faded
from gui.views.base.labels import Label, LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.stroke import clipped

FEW_CORNERS = 5


def draw_arrow(
    painter: QPainter, points: Floats, view: QRectF, colour: str, width: float, theme: Theme
) -> Floats:
    """Draw an outlined arrow through some points to the last, and return points along it."""
    tip, distances = points[-1], np.hypot(*(points - points[-1]).T)
    if not 2 < (length := float(distances.max())) < np.inf:
        return np.empty((0, 2))
    size = min(0.4 * theme.em + 2.2 * width, 0.7 * length)
    last = np.flatnonzero(distances > size)[-1]
    along = (tip - points[last]) / distances[last]
    head_base, across = tip - size * along, 0.42 * size * along[::-1] * (1, -1)
    line = np.vstack([points[: last + 1], head_base + 0.1 * size * along, tip])
    segments, indices = clipped(np.hstack([line[:-1], line[1:]]), view)
    shaft = segments[indices <= last]
    head = [QPointF(*each.tolist()) for each in (tip, head_base + across, head_base - across)]
    for ink, rim in ((faded(theme.card, 0.85), 0.16 * theme.em), (QColor(colour), 0.0)):
        painter.setPen(QPen(ink, min(width, size / 2) + rim, c=Qt.PenCapStyle.FlatCap))
        draw_segments(painter, shaft)
        if view.contains(head[0]):
            painter.setPen(QPen(ink, rim) if rim else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(ink)
            painter.drawPolygon(head)
    return points_along(segments)


def draw_spot(
    painter: QPainter, pixels: Floats, colour: str, refused: bool, theme: Theme, size: float = 1.0
) -> None:
    """Draw a trial point as a dot, or as a cross if it was refused."""
    radius = 0.27 * size * theme.em
    if not refused:
        draw_markers(painter, pixels[None], Badge(colour, "circle"), radius, theme.card)
    elif (np.abs(pixels) < 1e5).all():
        middle = QPointF(*pixels.tolist())
        for ink, width in ((theme.card, 1.1 * radius), (colour, 0.5 * radius)):
            painter.setPen(QPen(QColor(ink), width, c=Qt.PenCapStyle.RoundCap))
            for arm in (QPointF(radius, radius), QPointF(radius, -radius)):
                painter.drawLine(QLineF(middle - arm, middle + arm))


def draw_curve(
    painter: QPainter, pixels: Floats, view: QRectF, colour: str, width: float, dashed: bool = False
) -> Floats:
    """Draw a line through a few hundred points, and return points along its visible part."""
    segments = np.hstack([pixels[:-1], pixels[1:]])
    segments = clipped(segments[np.isfinite(segments).all(axis=1)], view)[0]
    painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap))
    draw_segments(painter, _dashes(segments, 4.5 * width) if dashed else segments)
    return points_along(segments)


def _dashes(segments: Floats, length: float) -> Floats:
    """Cut segments into dashes. Qt's own dashes need a joined path, which is slow to stroke."""
    moves = segments[:, 2:] - segments[:, :2]
    lengths = np.hypot(*moves.T) + 1e-9
    reached = np.cumsum(lengths)
    starts = np.arange(0, lengths.sum() - 1e-6, 1.6 * length)
    segment = reached.searchsorted(starts).clip(max=len(segments) - 1)
    along, left = moves[segment] / lengths[segment, None], (reached[segment] - starts)[:, None]
    begins = segments[segment, 2:] - along * left
    return np.hstack([begins, begins + along * np.minimum(length, lengths.sum() - starts)[:, None]])


def draw_polygon(
    painter: QPainter, corners: Floats, view: QRectF, badge: Badge, theme: Theme
) -> None:
    """Draw a simplex's projection. Of many corners, only the first one's edges are drawn."""
    if not np.isfinite(corners).all():
        return
    few = len(corners) <= FEW_CORNERS
    if few and np.abs(corners).max() < 1e5:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(badge.colour, 0.2 / max(len(corners) - 2, 1)))
        for face in combinations(corners.tolist(), 3):
            painter.drawPolygon([QPointF(*corner) for corner in face])
    pairs = np.array([pair for pair in combinations(range(len(corners)), 2) if few or pair[0] == 0])
    painter.setPen(QPen(faded(badge.colour, 0.85), 0.1 * theme.em if few else 0))
    draw_segments(painter, clipped(corners[pairs].reshape(-1, 4), view)[0])
    draw_markers(painter, corners, badge._replace(marker="circle"), 0.17 * theme.em)


def draw_start(painter: QPainter, pixels: Floats, theme: Theme) -> None:
    draw_markers(painter, pixels, Badge(theme.card, "circle"), 0.68 * theme.em, theme.ink)


def draw_optimum(painter: QPainter, middle: QPointF, theme: Theme, size: float = 1.0) -> None:
    if max(abs(middle.x()), abs(middle.y())) < 1e5:
        painter.setPen(QPen(QColor(theme.ink), 0.13 * theme.em * size**0.5))
        reach = 0.65 * theme.em * size
        for arm in (QPointF(reach, 0), QPointF(0, reach)):
            painter.drawLine(QLineF(middle - arm, middle + arm))


def draw_optima(painter: QPainter, pixels: Floats, theme: Theme, size: float = 1.0) -> None:
    for x, y in pixels.tolist():
        draw_optimum(painter, QPointF(x, y), theme, size)


def name_ends(labels: LabelPlacer, theme: Theme, start: Floats, lowest: Floats, name: str) -> None:
    """Keep labels off the markers of the start and of the optima, and name those."""
    labels.keep_clear(start, 0.84)
    labels.keep_clear(lowest, 0.82)
    labels.name_each(name, lowest)
    labels.place(Label("start", start, theme.ink, bold=False, gap=1.1))
