"""This module measures and draws the words of a label, with a halo that lifts them off a plot."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPaintEngine, QPainter, QPainterPath, QPen

from gui.toolkit.theme import Theme, faded
from gui.toolkit.widgets.export_mode import can_use_bitmaps

HALO = (0.11 * np.exp(2j * np.pi * np.arange(12) / 12)).view(float).reshape(-1, 2)
"""In ems, where copies of a label go to make its halo."""


@lru_cache(maxsize=512)
def measured(
    theme: Theme, text: str, size: float, bold: bool, room: int
) -> tuple[str, float, float]:
    """Return a text, shortened if it is wider than the room, with its width and height."""
    metrics = QFontMetricsF(theme.font(size, bold))
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    return text, metrics.horizontalAdvance(text), metrics.height()


@lru_cache(maxsize=128)
def title_lines(theme: Theme, title: str, room: int) -> tuple[str, ...]:
    """Return an axis's title as one line, or as two even ones if it is too long for the room."""
    metrics, lines = QFontMetricsF(theme.font()), [title]
    if metrics.horizontalAdvance(title) > room:
        breaks = ([title[:j].rstrip(), title[j + 1 :]] for j, c in enumerate(title) if c == " ")
        lines = min(breaks, key=lambda two: max(map(metrics.horizontalAdvance, two)), default=lines)
    return tuple(metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, room) for line in lines)


def draw_words(
    painter: QPainter, theme: Theme, text: str, size: float, bold: bool, colour: str, at: QPointF
) -> None:
    """Draw a label with a halo. That is slow to stroke, so a bitmap is cached if possible."""
    if can_use_bitmaps(painter) and (ratio := painter.deviceTransform().m11()) <= 2:
        stamp = _stamp(theme, text, size, bold, colour, ratio)
        painter.drawImage(at - QPointF(theme.px(0.2), 0), stamp)
    else:
        _stroke(painter, theme, text, size, bold, colour, at)


@lru_cache(maxsize=256)
def _stamp(theme: Theme, text: str, size: float, bold: bool, colour: str, ratio: float) -> QImage:
    _, width, height = measured(theme, text, size, bold, 10**6)
    extent = (math.ceil(ratio * each) for each in (width + 2 * theme.px(0.2), height + 2))
    image = QImage(next(extent), next(extent), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    font = theme.font(size, bold)
    origin = QPointF(theme.px(0.2), QFontMetricsF(font).ascent())
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.setPen(QColor(theme.card))
        for x, y in (HALO * theme.em).tolist():
            painter.drawText(origin + QPointF(x, y), text)
        painter.setPen(QColor(colour))
        painter.drawText(origin, text)
    return image


def _stroke(
    painter: QPainter, theme: Theme, text: str, size: float, bold: bool, colour: str, at: QPointF
) -> None:
    font, halo = theme.font(size, bold), QPainterPath()
    origin = at + QPointF(0, QFontMetricsF(font).ascent())
    halo.addText(origin, font, text)
    pen = QPen(faded(theme.card, 0.9), 0.25 * theme.em, j=Qt.PenJoinStyle.RoundJoin)
    if painter.paintEngine().type() == QPaintEngine.Type.Picture:
        # An SVG's reader may lack the font, and other letters wouldn't fit these outlines.
        box, halo = halo.boundingRect(), QPainterPath()
        halo.addRoundedRect(box.adjusted(-2, -2, 2, 2), 0.25 * theme.em, 0.25 * theme.em)
        painter.fillPath(halo, faded(theme.card, 0.8))
    else:
        painter.strokePath(halo, pen)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(origin, text)
