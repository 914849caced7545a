"""The ground beneath the paths: a plane's relief, surveyed in a thread as the view changes."""

import numpy as np
from PySide6.QtGui import QColor, QPainter, QPen

from engine.analysis.plane import Plane
from engine.analysis.reference import Reference
from engine.analysis.relief import BANDS, Relief, survey
from engine.scene import Bounds
from gui.plots.marks import draw_shades, ramp
from gui.plots.plot import Plot
from gui.plots.stroke import draw_pieces
from gui.theme import faded
from gui.worker import Task


class Terrain:
    def __init__(self, plot: Plot) -> None:
        self.relief: Relief | None = None
        self.surveyor = plot.workspace.worker("landscape")
        self.layer = plot.layer(self._draw, cached=True)
        self._plot = plot
        self._wanted: tuple[Plane, Bounds, Reference] | None = None
        self._awaited = False

    def show(self, plane: Plane, bounds: Bounds, reference: Reference) -> None:
        """While the view moves, each survey gets as far as its first picture before the next."""
        if (plane, bounds, reference) == self._wanted:
            return
        if self._wanted is None or self._wanted[0] is not plane:
            self.relief, self._awaited = None, False
            self.layer.update()
        self._wanted = plane, bounds, reference
        if not (self._awaited and self.surveyor.task):
            self._begin(*self._wanted)

    def _begin(self, plane: Plane, bounds: Bounds, reference: Reference) -> None:
        def job(task: Task) -> None:
            for relief in survey(plane, bounds, reference.loss, reference.exists, task.progress):
                task.post(self._receive, relief)

        self._awaited = True
        self.surveyor.submit(job)

    def _receive(self, relief: Relief) -> None:
        self.relief, self._awaited = relief, False
        self.layer.update()
        if self._wanted and self._wanted[1] != relief.bounds:
            self._begin(*self._wanted)

    def _draw(self, painter: QPainter) -> None:
        frame, theme, relief = self._plot.frame, self._plot.theme, self.relief
        if not self._wanted:
            return
        painter.fillRect(frame.rect, QColor(theme.heights[2 if relief else 1]))
        if relief is None or relief.flat:
            return
        shares = (relief.bands - 0.5) / (BANDS - 1)  # the nearest colour is then the band's own
        draw_shades(painter, frame.box(relief.bounds), shares, ramp(theme.heights, BANDS))
        lines = [frame.pixels(line) for line in relief.contours]
        painter.setPen(QPen(faded(theme.contour, 0.55), 0))
        draw_pieces(painter, np.vstack([np.hstack([line[:-1], line[1:]]) for line in lines]))
