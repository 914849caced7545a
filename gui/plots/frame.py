"""The mapping between a plot's numbers and its pixels."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.arrays import Floats
from engine.scene import Bounds

FAR = 1e12
"""Pixels beyond which a point is merely "that way"."""


class Frame(NamedTuple):
    bounds: Bounds
    width: float
    height: float

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    def pixels(self, places: Floats) -> Floats:
        """Rows of x and y as rows of pixels from the top left."""
        bounds = self.bounds
        scale = (
            self.width / (bounds.right - bounds.left),
            self.height / (bounds.bottom - bounds.top),
        )
        with np.errstate(all="ignore"):
            pixels = (places - (bounds.left, bounds.top)) * scale
            return np.asarray(
                pixels / np.maximum(np.abs(pixels).max(axis=-1, keepdims=True) / FAR, 1)
            )

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.pixels(np.array([x, y])).tolist())

    def place(self, point: QPointF) -> tuple[float, float]:
        bounds = self.bounds
        return (
            bounds.left + point.x() / self.width * (bounds.right - bounds.left),
            bounds.top + point.y() / self.height * (bounds.bottom - bounds.top),
        )

    def box(self, bounds: Bounds) -> QRectF:
        return QRectF(self.point(bounds.left, bounds.top), self.point(bounds.right, bounds.bottom))
