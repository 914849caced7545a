"""This module draws the markers, tooltips and colour ramps that all views share."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QIcon,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
)

from engine.common.arrays import Floats
from gui.toolkit.theme import Badge, Theme, faded
from gui.toolkit.widgets.export_mode import can_use_bitmaps

MANY_MARKERS = 200
"""More markers than this are drawn from a bitmap, to the nearest pixel."""

# Corners, the angle of the first from straight up, and the reach that gives a circle's weight.
POLYGONS = {
    "square": (4, 45, 1.25),
    "diamond": (4, 0, 1.3),
    "triangle": (3, 0, 1.35),
    "wedge": (3, 180, 1.35),
    "pentagon": (5, 0, 1.15),
    "star": (10, 0, 1.45),
    "spark": (8, 45, 1.6),
}
POINTED = ("star", "spark")
"""Every other corner of these lies half as far out."""


@cache
def _outline(marker: str, radius: float) -> QPainterPath:
    path = QPainterPath()
    if marker not in POLYGONS:
        path.addEllipse(QPointF(), radius, radius)
        return path
    count, turn, reach = POLYGONS[marker]
    for corner in range(count):
        angle = math.radians(turn + 360 * corner / count)
        length = radius * reach * (0.5 if marker in POINTED and corner % 2 else 1)
        point = QPointF(length * math.sin(angle), -length * math.cos(angle))
        (path.lineTo if corner else path.moveTo)(point)
    path.closeSubpath()
    return path


def draw_markers(
    painter: QPainter, pixels: Floats, badge: Badge, radius: float, rim: str | None = None
) -> None:
    if len(pixels) > MANY_MARKERS and can_use_bitmaps(painter):
        stamp = marker_image(badge, radius, rim, painter.deviceTransform().m11())
        corners = (
            pixels[(np.abs(pixels) < 1e5).all(axis=1)] - stamp.deviceIndependentSize().width() / 2
        )
        for x, y in corners.tolist():
            painter.drawImage(QPointF(x, y), stamp)
        return
    outline = _outline(badge.marker, radius)
    painter.setBrush(QColor(badge.colour))
    painter.setPen(QPen(QColor(rim), max(radius / 4, 0.6)) if rim else QPen(Qt.PenStyle.NoPen))
    for x, y in pixels[(np.abs(pixels) < 1e5).all(axis=1)].tolist():
        painter.drawPath(outline.translated(x, y))


@lru_cache(maxsize=128)
def marker_image(
    badge: Badge, radius: float, rim: str | None, ratio: float, opacity: float = 1.0
) -> QImage:
    """Return a marker as a square bitmap, which is far quicker to draw than its outline."""
    side = 2 * math.ceil(1.8 * radius * ratio + 1)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(opacity)
        draw_markers(painter, np.full((1, 2), side / 2 / ratio), badge, radius, rim)
    return image


@cache
def badge_icon(badge: Badge) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_markers(painter, np.array([[32.0, 32.0]]), badge, 21)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def draw_tag(
    painter: QPainter, theme: Theme, lines: Sequence[str], near: QPointF, view: QRectF
) -> None:
    """Draw a tooltip beside the pointer, on whichever side has room."""
    painter.setFont(theme.figures(0.9))
    text, pad = "\n".join(lines), 0.4 * theme.em
    size = QFontMetricsF(painter.font()).size(0, text) + QSizeF(2 * pad, 1.4 * pad)
    left, top = near.x() + theme.em, near.y() + theme.em
    if left + size.width() > view.right():
        left = max(near.x() - theme.em - size.width(), 0)
    if top + size.height() > view.bottom():
        top = max(near.y() - theme.em - size.height(), 0)
    box = QRectF(QPointF(left, top), size)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(theme.ink, 0.92))
    painter.drawRoundedRect(box, pad / 2, pad / 2)
    painter.setPen(QColor(theme.card))
    painter.drawText(box.adjusted(pad, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


@cache
def ramp(colours: tuple[str, ...], count: int = 256) -> NDArray[np.uint32]:
    """Return opaque pixels that pass evenly through these colours."""
    stops = np.array([QColor(colour).rgb() for colour in colours], dtype=np.uint32)
    places, channels = np.linspace(0, len(colours) - 1, count), stops.view(np.uint8).reshape(-1, 4)
    mixed = [np.interp(places, np.arange(len(colours)), channel) for channel in channels.T]
    return np.rint(np.column_stack(mixed)).astype(np.uint8).view(np.uint32).ravel()


def draw_shades(
    painter: QPainter, box: QRectF, shares: Floats, colours: NDArray[np.uint32]
) -> None:
    """Fill a box with a grid of shares from 0 to 1, whose first row is at the bottom.

    The colours are opaque, unless the first is quite clear.
    """
    pixels = colours.take((shares[::-1] * (len(colours) - 1) + 0.5).astype(np.intp), mode="clip")
    height, width = pixels.shape
    form = QImage.Format.Format_RGB32 if colours[0] else QImage.Format.Format_ARGB32_Premultiplied
    image = QImage(pixels.data, width, height, 4 * width, form)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    # The grid's outer points lie on the box's edges, so half of each outer pixel is outside it.
    inner = (
        QRectF(0.5, 0.5, width - 1, height - 1) if min(height, width) > 1 else QRectF(image.rect())
    )
    painter.drawImage(box, image, inner)
    painter.restore()
