"""This module keeps a plot's labels in place from frame to frame, clear of what moves."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats
from gui.views.base.labels import Label, LabelPlacer
from gui.views.base.plot import Plot

HEAD_EMS, SPOT_EMS = 0.66, 0.38
"""How far the marker of a run's current step reaches, and that of a trial point."""


class Annotations(NamedTuple):
    """Annotations are what a step has drawn on a plot, in pixels, and the labels that it wants."""

    labels: Sequence[Label] = ()
    lines: Sequence[Floats] = ()
    spots: Sequence[Floats] = ()


class Names:
    """Names draws the labels that `write` places once for each view, and then those of a step.

    A label gives way to a marker or a shape that covers it, but not in playback, or it would jump.
    """

    def __init__(self, plot: Plot, write: Callable[[], LabelPlacer]) -> None:
        self._plot, self._write = plot, write
        self._standing: LabelPlacer | None = None
        self._was_moving = False
        plot.workspace.playback.switched.connect(plot.viewport().update)

    def forget(self) -> None:
        self._standing = None

    def prepare(self) -> LabelPlacer:
        """Return the labels as they stand while nothing covers them."""
        self._standing = self._standing or self._write()
        return self._standing

    def draw(self, painter: QPainter, heads: Floats, step: Annotations | None = None) -> None:
        plot, step = self._plot, step or Annotations()
        is_moving = plot.workspace.playback.playing or plot.workspace.is_steering
        if self._was_moving and not is_moving:  # they may have kept a side that is no longer best
            self.forget()
        standing, self._was_moving = self.prepare(), is_moving
        if is_moving and not step.labels:
            for each in standing.placed:
                each.draw(painter, plot.theme)
            return
        labels = LabelPlacer(painter, plot.theme, plot.frame.rect, step.lines)
        labels.keep_clear(heads, HEAD_EMS)
        labels.keep_clear(np.reshape(step.spots, (-1, 2)), SPOT_EMS)
        names = [each for each in standing.placed if each.label.gap]
        staying = names if is_moving else labels.clear_ones(names)
        values = labels.clear_ones(standing.placed[len(names) :])
        labels.add(staying)
        labels.crowds += standing.crowds
        labels.taken = np.vstack([labels.taken, standing.markers])
        ousted = [each.label for each in names if not any(each is other for other in staying)]
        for label in (*ousted, *step.labels):
            labels.place(label)
        labels.crowds = []  # the values of contours give way to all else, and never move
        labels.add(labels.clear_ones(values))
