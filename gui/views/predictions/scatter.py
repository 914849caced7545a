"""This module draws rows as points: classes by shape and colour, measurements by shade."""

from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats
from engine.problems.tabular.titles import class_title
from engine.viewmodels.evaluation.predictions import PredictionGrid
from gui.toolkit.theme import Badge, Theme
from gui.views.base.labels import LabelPlacer
from gui.views.base.marks import draw_markers, draw_tag, ramp

SHADES = 17


def draw_rows(
    painter: QPainter, theme: Theme, view: QRectF, grid: PredictionGrid, pixels: Floats
) -> None:
    """Draw the rows as points. Test rows are hollow, and heavier rows are larger."""
    sample = grid.problem.sample
    roomy = np.sqrt(view.width() * view.height() / len(pixels)) / theme.em
    radius = round(theme.em * float(np.clip(0.2 * roomy, 0.17, 0.3)), 1)
    if sample.response.positive is not None:
        groups, badges = grid.response.astype(int), [theme.negative, theme.positive]
    elif len(grid.features) == 1:
        groups, badges = np.zeros(len(pixels), dtype=int), [theme.positive]
    else:
        groups = np.rint(grid.shades_of(grid.response) * (SHADES - 1)).astype(int)
        badges = [Badge(QColor(int(rgb)).name(), "circle") for rgb in ramp(theme.amounts, SHADES)]
    tested = grid.shown >= sample.train_count
    rim = theme.card if len(badges) <= 2 else theme.ink
    for size, (group, badge) in product(np.unique(grid.sizes)[::-1].tolist(), enumerate(badges)):
        own = (groups == group) & (grid.sizes == size)
        draw_markers(painter, pixels[own & ~tested], badge, size * radius, rim)
        if len(badges) <= 2:
            look, edge = badge._replace(colour=theme.card), badge.colour
        else:
            look, edge = badge._replace(marker="square"), rim
        draw_markers(painter, pixels[own & tested], look, size * radius, edge)


def name_classes(labels: LabelPlacer, theme: Theme, grid: PredictionGrid, pixels: Floats) -> None:
    sample = grid.problem.sample
    classes = (sample.response.negative, theme.negative), (sample.response.positive, theme.positive)
    for code, (name, badge) in enumerate(classes):
        own, other = pixels[grid.response == code], pixels[grid.response != code]
        if name and len(own) and len(other):
            labels.write(class_title(sample, name), _outskirts(own, other), badge.colour)


def _outskirts(own: Floats, other: Floats) -> list[QPointF]:
    """Return points of a class far from the other class, where its name can't be mistaken."""
    order = np.argsort(own @ (own.mean(axis=0) - other.mean(axis=0)))
    picks = (np.linspace(0.8, 0.999, 12) * len(order)).astype(int)
    return [QPointF(*point) for point in own[order[picks]].tolist()]


def nearest(pixels: Floats, pointer: QPointF, reach: float) -> int | None:
    distances = np.hypot(*(pixels - pointer.toTuple()).T)
    return int(distances.argmin()) if distances.min() < reach else None


def draw_point_tag(
    painter: QPainter, theme: Theme, lines: list[str], point: Floats, view: QRectF
) -> None:
    """Ring the point under the pointer, and draw its tooltip."""
    middle = QPointF(*point.tolist())
    painter.setPen(QPen(QColor(theme.ink), 0.12 * theme.em))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(middle, 0.5 * theme.em, 0.5 * theme.em)
    draw_tag(painter, theme, lines, middle, view)
