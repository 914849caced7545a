"""The landscape of a problem with one free parameter, which is a curve."""

import math

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from engine.analysis.plane import Plane
from engine.arrays import Floats
from engine.pictures import framing, titles
from engine.pictures.chart import padded
from engine.running.loops import LOSS, X
from engine.scene import Bounds
from gui.plots.card import Card
from gui.plots.labels import Labels
from gui.plots.overlay import Overlay
from gui.plots.paths import Paths
from gui.plots.plot import Plot
from gui.plots.shapes import draw_optimum, draw_start
from gui.plots.stroke import draw_line
from gui.workspace import Workspace


class LossLine(Plot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Loss landscape")
        self.curve: Floats | None = None
        self.paths = Paths(self, lambda _, steps: steps.rows[:, [X, LOSS]])
        self.card = Card("Loss landscape", self)
        self._plane: Plane | None = None
        self._dragging_start = False
        self._worker = workspace.worker("line")
        self.layer(self._draw_whole, cached=True)
        live = self.layer(self._draw_cursor)
        self.overlay = Overlay(self, lambda: () if self.curve is None else (0,), self._pixels)
        workspace.changed.connect(self._follow)
        workspace.grew.connect(self._follow)
        workspace.explainer.changed.connect(self._follow_step)
        workspace.playback.moved.connect(lambda: live.update())
        self._follow()

    def _follow_step(self) -> None:
        if self.workspace.scene.views.follow:
            self._follow()

    def reframed(self) -> None:
        self.paths.forget()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, workspace = self.frame.place(self.in_view(event))[:1], self.workspace
        if workspace.explainer.is_hidden:
            workspace.explainer.point_at(place)
        elif workspace.results:
            start = self.frame.pixels(workspace.results.focus.trace.row(0)[[X, LOSS]])
            self._dragging_start = math.dist(start, self.in_view(event).toTuple()) < self.theme.em

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging_start and event.buttons() and (results := self.workspace.results):
            start = np.array([float(f"{self.frame.place(self.in_view(event))[0]:.4g}")])
            views = replace(results.scene.views, bounds=self.frame.bounds)
            self.workspace.change(
                start=tuple(results.problem.parameters(start).tolist()), views=views
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging_start:
            self._dragging_start = False
            self.workspace.change_views(bounds=None)

    def _pixels(self, x: Floats) -> Floats:
        """A step's shapes lie level with the iterate."""
        told, places = self.workspace.explainer.told, np.atleast_2d(x)[:, 0]
        return self.frame.pixels(np.c_[places, np.full(len(places), told.losses[0] if told else 0)])

    def _follow(self) -> None:
        results, before = self.workspace.results, self._plane
        if not results or len(results.problem.free) != 1:
            self.curve = None
            self._worker.cancel()
            return
        self._plane = plane = framing.choose_plane(results, before)
        self.curve = self.curve if plane is before else None
        self.x_axis.mark_with(titles.parameter_title(results.problem, 0))
        self.y_axis.mark_with("loss")
        self.card.note(titles.caveat(plane, results.problem))
        bounds = results.scene.views.bounds or framing.usual_bounds(results, plane)
        if told := self.workspace.explainer.told if results.scene.views.follow else None:
            centred, around = results.scene.views.predict, told.surroundings((0,))
            bounds = framing.step_bounds(results.problem, (0,), told.course, around, centred)
        places = np.linspace(bounds.left, bounds.right, 300)[:, None]
        self._worker.compute(lambda: np.c_[places, plane.heights(places)[0]], self._receive)

    def _receive(self, curve: Floats) -> None:
        self.curve = curve
        low, high = padded(np.nan_to_num(curve[:, 1]).clip(max=1e300))
        self.show_bounds(Bounds(curve[0, 0], curve[-1, 0], low - 0.1 * (high - low), high))

    def _draw_whole(self, painter: QPainter) -> None:
        results, frame, theme = self.workspace.results, self.frame, self.theme
        if self.curve is None or results is None:
            return
        pixels, reference = frame.pixels(self.curve), results.problem.reference
        draw_line(painter, pixels, frame.rect, QColor(theme.contour), 0.13 * theme.em)
        self.paths.draw_whole(painter)
        labels = Labels(painter, theme, frame.rect, [pixels])
        start = frame.pixels(results.focus.trace.row(0)[None, [X, LOSS]])
        draw_start(painter, start, theme)
        labels.write("start", [QPointF(*start[0].tolist())], theme.ink, bold=False, gap=0.9)
        if reference.exists:
            optimum = frame.point(reference.parameters[0], reference.loss)
            draw_optimum(painter, optimum, theme)
            labels.write("optimum", [optimum], theme.ink, bold=False, gap=0.9)

    def _draw_cursor(self, painter: QPainter) -> None:
        if self.curve is not None:
            self.paths.draw_so_far(painter)
            self.paths.draw_heads(painter)
