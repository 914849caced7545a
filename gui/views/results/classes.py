"""This module draws two classes on their probability curve, and the cutoff between them."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from engine.common.arrays import Floats, Mask
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.titles import class_title
from gui.toolkit.pyside_internals import draw_segments
from gui.toolkit.theme import Badge, Theme, faded
from gui.views.base.frame import Frame
from gui.views.base.labels import LabelPlacer
from gui.views.base.marks import draw_markers

FEW_ROWS = 300
NAME_PLACES = (0.75, 0.42), (-0.5, 0.45)
"""For the positive class: beneath the curve's high end, or else in the empty corner opposite."""
TICK = 0.4
"""The rug's ticks are this many ems long."""


def radius_for(pixels: Floats, theme: Theme) -> float:
    return round(theme.em * (0.3 if len(pixels) <= FEW_ROWS else 0.22), 1)


def draw_classes(
    painter: QPainter, theme: Theme, pixels: Floats, positive: Mask, cutoff_height: float
) -> None:
    """Draw one marker for each cluster of rows, whose outlines would otherwise hide its colour.

    Among few rows each class has its own clusters, with mistakes on top. Among many that would
    make every row look wrong, so a cluster shows one of its rows at random.
    """
    radius = radius_for(pixels, theme)
    clusters = (
        np.c_[pixels // radius, positive] if len(pixels) <= FEW_ROWS else pixels // (2 * radius)
    )
    shown = np.isin(np.arange(len(pixels)), np.unique(clusters, axis=0, return_index=True)[1])
    wrong = (pixels[:, 1] < cutoff_height) != positive
    for layer in (shown & ~wrong, shown & wrong):
        draw_markers(painter, pixels[layer & ~positive], theme.negative, radius, theme.card)
        draw_markers(painter, pixels[layer & positive], theme.positive, radius, theme.card)


def draw_ticks(
    painter: QPainter, theme: Theme, frame: Frame, pixels: Floats, positive: Mask
) -> None:
    """Draw a rug of every row at its true class, where the other class can't hide it."""
    length = TICK * theme.em
    classes = (theme.positive, positive, 0.0), (theme.negative, ~positive, frame.height - length)
    for badge, own, top in classes:
        x = np.unique(pixels[own, 0].round()) + 0.5
        tops = np.full(len(x), top)
        painter.setPen(QPen(faded(badge.colour, 0.7), theme.hair))
        draw_segments(painter, np.c_[x, tops, x, tops + length])


def draw_cutoff(
    painter: QPainter,
    theme: Theme,
    frame: Frame,
    crossing: QPointF,
    cutoff: float,
    busy: list[Floats],
) -> LabelPlacer:
    """Draw the cutoff's lines and knob, and return the labels for others to keep clear of."""
    knob = QPointF(frame.width - 0.5 * theme.em, crossing.y())
    line = np.linspace((0, knob.y()), (knob.x(), knob.y()), 100)
    painter.setPen(QPen(faded(theme.quiet, 0.6), theme.hair, Qt.PenStyle.DashLine))
    painter.drawLine(QLineF(crossing.x(), 0, crossing.x(), frame.height))
    painter.setPen(QPen(QColor(theme.ink), theme.hair, Qt.PenStyle.DashLine))
    painter.drawLine(QPointF(0, knob.y()), knob)
    draw_markers(painter, line[-1:], Badge(theme.card, "circle"), 0.42 * theme.em, theme.ink)
    between_ticks = frame.rect.adjusted(0, TICK * theme.em, 0, -TICK * theme.em)
    labels = LabelPlacer(painter, theme, between_ticks, [*busy, line])
    places = [knob - QPointF(3.4 * theme.em, 0), QPointF(3.4 * theme.em, knob.y())]
    labels.write(f"cutoff {cutoff:.2f}", places, theme.ink, False)
    return labels


def name_classes(labels: LabelPlacer, theme: Theme, frame: Frame, sample: Sample) -> None:
    metrics = QFontMetrics(theme.font(bold=True))
    badges = theme.positive, theme.negative
    for name, badge, side in zip(sample.response.class_names, badges, (1, -1), strict=True):
        words = class_title(sample, name)
        words = metrics.elidedText(words, Qt.TextElideMode.ElideRight, int(0.3 * frame.width))
        places = (
            frame.point(across * side * frame.bounds.right, 0.5 + up * side)
            for across, up in NAME_PLACES
        )
        labels.write(words, [*places], badge.colour)
