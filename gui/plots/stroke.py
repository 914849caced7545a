"""A run's path in pixels, reduced to what can be seen so that any part of it is quick to draw."""

from functools import cached_property

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.arrays import Floats, Integers

TURN = 0.05
"""Radians that a path may bend between two corners that are kept."""
LONGEST_CHORD = 12
RETRACE = 4
"""A piece that ends this near where the one before began is drawn fine, to keep a zigzag open."""
FIRST_PIECES = 12
THICK_INK = 25_000
"""Pixels of line beyond which a thick pen is slow, and would paint the plot solid besides."""


class Stroke:
    def __init__(self, steps: Integers, pixels: Floats, view: QRectF) -> None:
        finite = np.isfinite(pixels).all(axis=1)
        steps, pixels = steps[finite], pixels[finite]
        kept = corners(pixels)
        self._steps, self._pixels = steps[kept], pixels[kept]
        self._view = view.adjusted(-10, -10, 10, 10)
        pieces, visible = clipped(np.hstack([self._pixels[:-1], self._pixels[1:]]), self._view)
        returns = np.hypot(*(self._pixels[2:] - self._pixels[:-2]).T)
        goes = np.hypot(*(self._pixels[1:-1] - self._pixels[:-2]).T)
        retraces = np.r_[False, returns < np.minimum(RETRACE, goes / 2)]
        if len(pieces) > 1_000:  # an oscillation covers the same pixels again and again
            keys = np.rint(pieces + 16).astype(np.uint16).view(np.uint64).ravel()
            first = np.sort(np.unique(keys, return_index=True)[1])
            pieces, visible = pieces[first], visible[first]
        self._pieces, self._ends, self._is_fine = (
            pieces,
            self._steps[1:][visible],
            retraces[visible],
        )
        if np.abs(pieces[:, 2:] - pieces[:, :2])[~self._is_fine].sum() > THICK_INK:
            self._is_fine[FIRST_PIECES:] = True

    @cached_property
    def along(self) -> Floats:
        """Evenly spaced points on the visible path, for labels to keep clear of."""
        start, move = self._pieces[:, :2], self._pieces[:, 2:] - self._pieces[:, :2]
        lengths = np.hypot(*move.T) + 1e-9
        reached = np.cumsum(lengths)
        total = float(lengths.sum())
        distances = np.linspace(0, total, min(int(total / 5), 1_000), endpoint=False)
        piece = reached.searchsorted(distances)
        shares = 1 - (reached[piece] - distances) / lengths[piece]
        return np.asarray(start[piece] + shares[:, None] * move[piece])

    @property
    def stations(self) -> list[QPointF]:
        """Places on the path where its label could go, the best first."""
        points = self.along if len(self.along) else self._pixels
        shares = (0.6, 0.45, 0.75, 0.3, 0.9) if len(points) else ()
        return [QPointF(*points[int(share * len(points))].tolist()) for share in shares]

    def __len__(self) -> int:
        return len(self._pieces)

    def draw(self, painter: QPainter, colour: QColor, width: float) -> None:
        self._draw(painter, len(self._pieces), colour, width)

    def draw_to(
        self, painter: QPainter, step: int, place: Floats, colour: QColor, width: float
    ) -> None:
        """Draw as far as a step, which is at this place in pixels."""
        self._draw(painter, int(self._ends.searchsorted(step, "right")), colour, width)
        corner = self._steps.searchsorted(step, "right") - 1
        if corner >= 0 and self._steps[corner] < step and np.isfinite(place).all():
            draw_pieces(painter, clipped(np.r_[self._pixels[corner], place][None], self._view)[0])

    def _draw(self, painter: QPainter, count: int, colour: QColor, width: float) -> None:
        pieces, is_fine = self._pieces[:count], self._is_fine[:count]
        painter.setPen(QPen(colour, 0))
        draw_pieces(painter, pieces[is_fine])
        # Round caps make good joins, but cost more, and show as beads when they are translucent.
        rounded = colour.alpha() == 255 and np.count_nonzero(~self._is_fine) < 200
        cap = Qt.PenCapStyle.RoundCap if rounded else Qt.PenCapStyle.FlatCap
        painter.setPen(QPen(colour, width, c=cap))
        draw_pieces(painter, pieces[~is_fine])


def draw_pieces(painter: QPainter, pieces: Floats) -> None:
    """Separate straight lines, each a row of x₁, y₁, x₂, y₂. Qt joins thick ones very slowly."""
    if len(pieces):
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(pieces))
        lines.ndarray()[:] = pieces
        painter.drawLines(*lines.drawargs())


def draw_line(
    painter: QPainter, pixels: Floats, view: QRectF, colour: QColor, width: float
) -> None:
    Stroke(np.arange(len(pixels)), pixels, view).draw(painter, colour, width)


def corners(pixels: Floats) -> Integers:
    """Drop the points within a pixel of the one before, then those on a nearly straight course."""
    if len(pixels) < 3:
        return np.arange(len(pixels))
    cells = np.rint(pixels)
    apart = np.flatnonzero(np.r_[True, (cells[1:-1] != cells[:-2]).any(axis=1), True])
    moves = np.diff(pixels[apart], axis=0).view(complex).ravel()
    turned = np.cumsum(np.abs(np.angle(moves[1:] * moves[:-1].conj()))) // TURN
    travelled = np.cumsum(np.minimum(np.abs(moves[:-1]), 1e3)) // LONGEST_CHORD
    kept = np.diff(turned + travelled, prepend=0) > 0
    return apart[np.r_[True, kept, True]]


def clipped(pieces: Floats, view: QRectF) -> tuple[Floats, Integers]:
    """The parts of the pieces that are in view, by Liang and Barsky, and which pieces those are."""
    start, move = pieces[:, :2], pieces[:, 2:] - pieces[:, :2]
    divisor = np.where(np.abs(move) < 1e-30, 1e-30, move)
    near = ((view.left(), view.top()) - start) / divisor
    far = ((view.right(), view.bottom()) - start) / divisor
    enters = np.maximum(np.minimum(near, far).max(axis=1), 0)[:, None]
    leaves = np.minimum(np.maximum(near, far).min(axis=1), 1)[:, None]
    visible = np.flatnonzero(enters < leaves)
    start, move, enters, leaves = start[visible], move[visible], enters[visible], leaves[visible]
    return np.hstack([start + enters * move, start + leaves * move]), visible
