"""The paths over the loss's contours. It can be zoomed and panned, and its start dragged."""

import re
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent

from engine.analysis.plane import Plane
from engine.arrays import Floats
from engine.pictures import framing, titles
from engine.pipeline import Results
from engine.running.loops import X
from engine.running.outline import Steps
from engine.scene import Bounds
from gui.plots.card import Card
from gui.plots.labels import Labels
from gui.plots.landscape_menu import fill_menu
from gui.plots.marks import draw_tag
from gui.plots.overlay import Overlay
from gui.plots.paths import Paths
from gui.plots.plot import Plot
from gui.plots.shapes import draw_optimum, draw_polygon, draw_start
from gui.plots.terrain import Terrain
from gui.widgets.dropdown import Dropdown, Menu
from gui.workspace import Workspace


class Landscape(Plot):
    right_margin = 0.6

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Loss landscape")
        self.plane: Plane | None = None
        self.reading: list[str] = []
        """What the pointer's tag says."""
        self.terrain = Terrain(self)
        self.paths = Paths(self, lambda _, steps: self._project(steps))
        self._whole = self.layer(self._draw_whole, cached=True)
        self._live = self.layer(self._draw_cursor)
        self._names = self.layer(self._draw_names, cached=True)
        self.overlay = Overlay(self, lambda: self.plane.axes if self.plane else (), self._pixels)
        self.layer(self._draw_heads)
        self._tag = self.layer(self._draw_tag)
        self._probe = workspace.worker("probe")
        self._dragging_start = False
        self._framed: object = None
        self.box.setMouseEnabled(True, True)
        self.box.sigRangeChangedManually.connect(self._remember_bounds)
        self.choice = Dropdown("What the landscape shows", self._fill_menu, style="link")
        self.card = Card("Loss landscape", self, self.choice)
        workspace.changed.connect(self._follow)
        workspace.grew.connect(self._follow)
        workspace.playback.moved.connect(self._follow_cursor)
        workspace.explainer.changed.connect(self._follow_step)

    def _follow_cursor(self) -> None:
        self._live.update()
        if self.workspace.scene.views.plane == "iterate":
            self._follow()

    def _follow_step(self) -> None:
        if self.workspace.scene.views.follow:
            self._follow()

    def _follow(self) -> None:
        results = self.workspace.results
        if not results or len(results.problem.free) < 2:
            self.plane = None
            return
        problem, views = results.problem, results.scene.views
        plane = framing.choose_plane(results, self.plane, self.workspace.playback.step)
        before, self.plane = self.plane, plane
        if plane is not before:
            self.pointed()
        title = titles.describe(plane, problem, views.plane == "iterate")
        self.choice.show_text(title, re.sub(r"−?\d[\d.,e−]*$", "−0.0000", title))
        self.card.title.show_text("Landscape" if results.scene.function else "Loss landscape")
        self.card.note(titles.caveat(plane, problem))
        self.x_axis.mark_with(titles.parameter_title(problem, plane.axes[0]))
        self.y_axis.mark_with(titles.parameter_title(problem, plane.axes[1]))
        self.paths.in_detail = views.follow
        self.label_room = 4.2 if views.follow else Plot.label_room
        bounds = self._bounds(results, plane)
        if bounds and self._framed != (plane.objective.lineage, plane.axes, bounds):
            self._framed = plane.objective.lineage, plane.axes, bounds
            self.box.setAspectLocked(framing.share_a_unit(problem, plane.axes))
            self.show_bounds(bounds)
        self.reframed()

    def _bounds(self, results: Results, plane: Plane) -> Bounds | None:
        """None keeps the view as it is, until the step to be followed has been worked out."""
        views, explainer, trace = results.scene.views, self.workspace.explainer, results.focus.trace
        if not views.follow or trace.last == 0:
            return views.bounds or framing.usual_bounds(results, plane)
        if explainer.told and explainer.is_current:
            course, around = (
                explainer.told.course[:, plane.axes],
                explainer.told.surroundings(plane.axes),
            )
        elif explainer.is_hurried:
            step = min(self.workspace.playback.step, trace.last - 1)
            course = self._project(trace.between(step, step + 1))
            around = course
        else:
            return None
        return framing.step_bounds(results.problem, plane.axes, course, around, views.predict)

    def reframed(self) -> None:
        self.paths.forget()
        for layer in (self._whole, self._live, self._names):
            layer.update()
        if self.plane and self.workspace.results and self.isVisible():
            self.terrain.show(self.plane, self.workspace.results.problem.reference)

    def _remember_bounds(self) -> None:
        if self.plane:
            self._framed = self.plane.objective.lineage, self.plane.axes, self.frame.bounds
            self.workspace.change_views(bounds=self.frame.bounds, follow=False)

    def _project(self, steps: Steps) -> Floats:
        assert self.plane
        return steps.rows[:, X:][:, self.plane.axes]

    def _pixels(self, x: Floats) -> Floats:
        """Of one or more points of the whole parameter space."""
        assert self.plane
        return self.frame.pixels(np.atleast_2d(x)[:, self.plane.axes])

    # The mouse

    def pointed(self) -> None:
        plane, results = self.plane, self.workspace.results
        if self.pointer is None or plane is None or results is None:
            self._probe.cancel()
            self._read([])
            return
        over_start = self._is_on_start(self.pointer)
        self.setCursor(Qt.CursorShape.SizeAllCursor if over_start else Qt.CursorShape.CrossCursor)
        place = self.frame.place(self.pointer)
        self._probe.compute(partial(titles.read_out, results.problem, plane, place), self._read)

    def _read(self, lines: list[str]) -> None:
        self.reading = lines
        self._tag.update()

    def _is_on_start(self, point: QPointF) -> bool:
        results = self.workspace.results
        if not (results and self.plane):
            return False
        return bool(
            np.hypot(*(self._pixels(results.focus.start)[0] - point.toTuple())) < self.theme.em
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, explainer = self.in_view(event), self.workspace.explainer
        if explainer.is_hidden and self.frame.rect.contains(point):
            explainer.point_at(self.frame.place(point))
            self._dragging_start = False
            return
        self._dragging_start = self._is_on_start(point)
        if self._dragging_start:
            self._remember_bounds()  # or the view would follow the start about
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        results = self.workspace.results
        if self._dragging_start and event.buttons() and results and self.plane:
            start = results.focus.start.copy()
            place = self.frame.place(self.in_view(event))
            start[list(self.plane.axes)] = [float(f"{value:.4g}") for value in place]
            self.workspace.change(start=tuple(results.problem.parameters(start).tolist()))
        else:
            super().mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.workspace.explainer.is_hidden:
            self.workspace.change_views(bounds=None, follow=False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The margins zoom too, since they may widen under the pointer as the labels grow."""
        point = event.position() - self.box.pos()
        about = self.frame.place(point) if self.frame.rect.contains(point) else None
        factor = 0.8 ** min(max(event.angleDelta().y() / 120, -10), 10)
        bounds = self.frame.bounds
        width, reach = factor * (bounds.right - bounds.left), max(-bounds.left, bounds.right)
        if (factor > 1 and width < 1e100) or (factor < 1 and width > max(1e-11 * reach, 1e-100)):
            self.box.scaleBy((factor, factor), center=about)
            self._remember_bounds()
            self.pointed()

    def _fill_menu(self, menu: Menu) -> None:
        if self.workspace.results and self.plane:
            fill_menu(menu, self, self.workspace.results, self.plane)

    # The layers

    def _draw_whole(self, painter: QPainter) -> None:
        if self.plane:
            self.paths.draw_whole(painter)

    def _draw_cursor(self, painter: QPainter) -> None:
        results, theme = self.workspace.results, self.theme
        if not (results and self.plane):
            return
        for path in self.paths:
            if shapes := path.run.solver.shapes:
                for polygon in shapes(path.run.trace.state(self.workspace.step_of(path.run))):
                    draw_polygon(
                        painter, self._pixels(polygon.corners), self.frame.rect, path.badge, theme
                    )
        self.paths.draw_so_far(painter)
        draw_start(painter, self._pixels(results.focus.start), theme)

    def _draw_heads(self, painter: QPainter) -> None:
        if self.plane:
            self.paths.draw_heads(painter)

    def _draw_names(self, painter: QPainter) -> None:
        results, theme = self.workspace.results, self.theme
        if not (results and self.plane):
            return
        optima, name = framing.optima(results)
        start, lowest = self._pixels(results.focus.start), self._pixels(optima)
        busy = [start, lowest, *(path.stroke.along for path in self.paths)]
        labels = Labels(painter, theme, self.frame.rect, busy)
        marks = [QPointF(*pixels) for pixels in lowest.tolist()]
        for mark in marks:
            draw_optimum(painter, mark, theme)
        labels.write(name, marks, theme.ink, bold=False, gap=0.9)
        labels.write("start", [QPointF(*start[0].tolist())], theme.ink, bold=False, gap=0.9)
        views = results.scene.views
        if len(results.runs) > 1 and not (views.predict or views.follow):
            for path in reversed([*self.paths]):
                labels.write(path.label, path.stroke.stations, path.badge.colour, if_room=True)
        self.overlay.taken = labels.taken

    def _draw_tag(self, painter: QPainter) -> None:
        if self.pointer and self.reading:
            draw_tag(painter, self.theme, self.reading, self.pointer, self.frame.rect)
