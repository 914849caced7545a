"""This module measures how much of a plot's lines a label would cover."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF

from engine.common.arrays import Floats


class Crowding:
    """Crowding counts the points that lie in any box of a view, from a summed-area table."""

    def __init__(self, parts: Iterable[Floats], view: QRectF, cell: float) -> None:
        self._parts, self._cell = parts, cell
        self._shape = np.maximum(np.array(view.bottomRight().toTuple()) // cell, 0).astype(int) + 2

    @cached_property
    def _table(self) -> Floats:
        cells = np.vstack([np.empty((0, 2)), *self._parts]) / self._cell + 1
        x, y = cells[((cells >= 1) & (cells < self._shape)).all(axis=1)].astype(int).T
        counts = np.bincount(x * self._shape[1] + y, minlength=self._shape.prod())
        return counts.reshape(self._shape).cumsum(axis=0).cumsum(axis=1)

    def within(self, middles: Floats, half: Floats) -> Floats:
        corners = np.rint(np.array([middles - half, middles + half]) / self._cell).astype(int)
        (left, right), (top, bottom) = corners.clip(0, self._shape - 1).transpose(2, 0, 1)
        sums = self._table
        return np.asarray(
            sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        )
