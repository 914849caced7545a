"""This module draws the gradient field, the Hessian's axes and the non-convex hatching."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from engine.scene.view_settings import OverlayName
from engine.viewmodels.landscape.overlays import OverlayGrid, OverlayMarks, lay_out
from engine.viewmodels.landscape.plane import Plane
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.worker import Task
from gui.toolkit.pyside_internals import draw_segments
from gui.toolkit.theme import faded
from gui.views.base.plot import Plot
from gui.views.base.stroke import clipped


class FieldOverlays:
    """FieldOverlays computes overlays in a thread. The old ones stay until new ones are ready."""

    def __init__(self, plot: Plot, relabel: Callable[[], object]) -> None:
        """Set up overlays that call `relabel` when the saddles and maxima have changed."""
        self._relabel = relabel
        self.marks = OverlayMarks()
        self._plot = plot
        self._coalescing_worker = CoalescingWorker(plot.workspace.worker("fields"))
        self._identity: object = None
        self._layer = plot.layer(self._draw, cached=True)
        self._layer.hide()  # even an empty bitmap would be copied in every frame

    def show(self, plane: Plane, names: tuple[OverlayName, ...]) -> None:
        names = tuple(name for name in names if name not in ("values", "chord"))
        if not names or plane.identity != self._identity:
            self._coalescing_worker.cancel()
            self._identity, self.marks = plane.identity, OverlayMarks()
            self._plot.remark("", "overlays")
            if self._layer.isVisible():
                self._layer.update()
                self._layer.hide()
        if not names:
            return
        (bounds, width, height), em = self._plot.frame, self._plot.theme.em
        grid = OverlayGrid(bounds, width / em, height / em)

        def job(task: Task) -> None:
            task.post(self._receive, lay_out(plane, grid, names, task.progress))

        self._coalescing_worker.request((plane, grid, names), job)

    def _receive(self, marks: OverlayMarks) -> None:
        if marks.points or self.marks.points:
            self._relabel()
        self.marks = marks
        self._plot.remark(marks.remark, "overlays")
        self._layer.update()
        self._layer.setVisible(marks.has_lines)

    def _draw(self, painter: QPainter) -> None:
        frame, theme, marks = self._plot.frame, self._plot.theme, self.marks
        for segments, colour, width in (
            (marks.hatching, faded(theme.ink, 0.32), 0.07),
            (marks.boundary, faded(theme.ink, 0.5), 0.08),
            (marks.arrows, faded(theme.ink, 0.5), 0.08),
            (marks.upward, faded(theme.ink, 0.5), 0.09),
            (marks.downward, faded(theme.alarm, 0.85), 0.11),
        ):
            painter.setPen(QPen(colour, max(width * theme.em, 1.05), c=Qt.PenCapStyle.FlatCap))
            pixels = frame.pixels(segments.reshape(-1, 2)).reshape(-1, 4)
            draw_segments(painter, clipped(pixels, frame.rect)[0])
