"""This module handles zooming, panning, hovering, guessing and dragging the start."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.running.stepper import X
from engine.scene.pipeline import Results
from engine.scene.view_settings import OverlayName
from engine.viewmodels.landscape import framing, titles
from engine.viewmodels.landscape import overlays as fields
from engine.viewmodels.landscape.plane import Plane
from gui.state.workspace import Workspace
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.base.key import RaceKey
from gui.views.base.labels import LabelPlacer
from gui.views.base.marks import draw_tag
from gui.views.base.names import Names
from gui.views.base.paths import Paths
from gui.views.base.plot import REMARK_MARGIN, Plot
from gui.views.base.ranges import zoom_factor
from gui.views.base.shapes import draw_polygon
from gui.views.landscape.boundary_drag import BoundaryDrag
from gui.views.landscape.chord import ChordOverlay
from gui.views.landscape.landmarks import Landmarks
from gui.views.landscape.menu import fill_menu
from gui.views.landscape.overlays import FieldOverlays
from gui.views.landscape.plane_tip import PlaneTip
from gui.views.landscape.region_layer import RegionLayer, name_boundaries
from gui.views.landscape.step_shapes import StepShapes

START_ROOM = 6
"""Ems along which the first step's arrows are given room."""
REMARKS = ("chord", "contours", "overlays", "paths", "step", "constraints")


class PlanePlot(Plot):
    """A PlanePlot is the base of Landscape and GraphPlot, and handles their mouse and menu."""

    top_margin, right_margin = REMARK_MARGIN, 0.6
    paths: Paths
    overlay: StepShapes
    fields: FieldOverlays
    chord: ChordOverlay
    region: RegionLayer
    boundary_drag: BoundaryDrag

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Loss landscape")
        self.plane: Plane | None = None
        self.reading: list[str] = []
        """What the pointer's tag says."""
        self._tag = self.layer(self._draw_tag)
        self._tag.setZValue(1)
        self._probe = workspace.worker("probe")
        self._dragging_start = False
        self.box.setMouseEnabled(True, True)
        self.box.sigRangeChangedManually.connect(self._remember_bounds)
        self.choice = Dropdown("What the landscape shows", self._fill_menu, style="link")
        self.card = Card("Loss landscape", self, self.choice)
        self.tip = PlaneTip(workspace, self.choice, "Click for its axes, overlays and zoom.")
        self.key = RaceKey(workspace)
        self.card.underline(self.key)
        self.remarks = dict.fromkeys(REMARKS, "")
        self.names = Names(self, self._place_names)
        self._landmarks: Landmarks | None = None
        workspace.changed.connect(self._follow)
        workspace.runs_advanced.connect(self._follow)
        workspace.explainer.changed.connect(self._follow_step)

    def _follow(self) -> None:
        """Bring the plane, the titles and the bounds up to date with the workspace."""
        raise NotImplementedError

    def reframed(self) -> None:
        self.paths.forget()
        self.names.forget()
        self.key.follow()

    def _follow_step(self) -> None:
        if self.workspace.scene.views.follow:
            self._follow()

    def _pixels(self, x: Floats) -> Floats:
        """Convert one or more points of the whole parameter space to pixels."""
        raise NotImplementedError

    def _step_bounds(self, results: Results, plane: Plane) -> Bounds | None:
        """Return bounds around the step at the cursor, or None until it has been explained."""
        explainer, trace = self.workspace.explainer, results.focus.trace
        if (explanation := explainer.explanation) and explainer.is_current:
            waypoints = plane.project(explanation.waypoints)
            around = explanation.surroundings(plane)
        elif explainer.is_too_fast:
            step = min(self.workspace.playback.step, trace.last - 1)
            waypoints = around = plane.project(trace.between(step, step + 1).rows[:, X:])
        else:
            return None
        is_centred = results.scene.views.predict
        return framing.step_bounds(results.problem, plane, waypoints, around, is_centred)

    def _start_pixels(self, results: Results) -> Floats:
        """Return the start's pixels, as one row."""
        return self._pixels(results.focus.start)

    def _path_bounds(self, results: Results, plane: Plane) -> Bounds:
        return framing.path_bounds(results, plane)

    def show_bounds(self, bounds: Bounds) -> None:
        super().show_bounds(bounds)
        self.pointed()  # another place has come under the pointer

    def _remember_bounds(self) -> None:
        self.workspace.change_views(bounds=self.frame.bounds, follow=False)

    def _show_titles(
        self, results: Results, plane: Plane, overlays: tuple[OverlayName, ...]
    ) -> None:
        problem = results.problem
        self.card.title.show_text(problem.vocabulary.titled("landscape"))
        legend = fields.legend(overlays, problem.objective.is_convex)
        self.card.note(f"{titles.caveat(plane, problem)} {legend}".strip())
        across, up, *_ = *titles.axis_titles(plane, problem), problem.vocabulary.loss
        self.tip.watch(plane)
        self.x_axis.mark_with(across)
        self.y_axis.mark_with(up)
        self.paths.in_detail = results.scene.views.follow
        self.label_room = 4.2 if results.scene.views.follow else Plot.label_room

    def _fill_menu(self, menu: Menu) -> None:
        if (results := self.workspace.results) and (plane := self.plane):
            fill_menu(menu, self, results, plane, partial(self._path_bounds, results, plane))

    # The mouse

    def pointed(self) -> None:
        plane, results = self.plane, self.workspace.results
        if self.pointer is None or plane is None or results is None:
            self._probe.cancel()
            self._read([])
            return
        is_on_chord = self.chord.ends_under(np.array(self.pointer.toTuple()), True) is not None
        can_drag = (
            is_on_chord or self._is_on_start(self.pointer) or self.boundary_drag.under(self.pointer)
        )
        self.setCursor(Qt.CursorShape.SizeAllCursor if can_drag else Qt.CursorShape.CrossCursor)
        place = self.frame.place(self.pointer)[: len(plane.axes)]
        self._probe.compute(partial(titles.read_out, results.problem, plane, place), self._read)

    def _read(self, lines: list[str]) -> None:
        self.reading = lines
        self._tag.update()

    def _is_on_start(self, point: QPointF) -> bool:
        results = self.workspace.results
        if not (results and self.plane):
            return False
        return bool(np.hypot(*(self._start_pixels(results)[0] - point.toTuple())) < self.theme.em)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, explainer, self.pointer = self.in_view(event), self.workspace.explainer, None
        self.pointed()
        if self.plane and explainer.is_hidden and self.frame.rect.contains(point):
            explainer.set_guess(self.plane, self.frame.place(point)[: len(self.plane.axes)])
            self._dragging_start = False
            return
        is_on_start = self._is_on_start(point)
        if (ends := self.chord.ends_under(np.array(point.toTuple()), not is_on_start)) is not None:
            self.chord.grab(ends, self.frame.place(point))
            return
        self._dragging_start = is_on_start
        self.boundary_drag.grip = None if is_on_start else self.boundary_drag.under(point)
        if not (self._dragging_start or self.boundary_drag.grip):
            super().mousePressEvent(event)
        elif self.plane and self.plane.directions is None:  # a principal plane is framed anew
            self._remember_bounds()  # or the view would follow the start about

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging_start, self.boundary_drag.grip = False, None
        self.chord.release()
        super().mouseReleaseEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        results = self.workspace.results
        if self._dragging_start and event.buttons() and results and self.plane:
            place = self.frame.place(self.in_view(event))[: len(self.plane.axes)]
            rounded = np.array([float(f"{value:.4g}") for value in place])
            start = self.plane.moved(results.focus.start, rounded)
            self.workspace.request_scene(
                self.workspace.scene.started_at(results.problem.parameters(start))
            )
        elif event.buttons() and self.boundary_drag.grip:
            self.boundary_drag.drag(self.in_view(event))
        elif not (event.buttons() and self.chord.drag(self.frame.place(self.in_view(event)))):
            super().mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.workspace.explainer.is_hidden:
            self.workspace.change_views(bounds=None, follow=False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom. The margins zoom too, since they may widen under the pointer as the labels grow."""
        point = event.position() - self.box.pos()
        about = self.frame.place(point) if self.frame.rect.contains(point) else None
        factor = zoom_factor(event)
        bounds = self.frame.bounds
        width, reach = factor * (bounds.right - bounds.left), max(-bounds.left, bounds.right)
        if (factor > 1 and width < 1e100) or (factor < 1 and width > max(1e-11 * reach, 1e-100)):
            self.box.scaleBy((factor, factor), center=about)
            self._remember_bounds()
            self.pointed()

    # The layers

    def _draw_simplices(self, painter: QPainter) -> None:
        for path in self.paths:
            if shapes := path.run.solver.shapes:
                for polygon in shapes(path.run.trace.state(self.workspace.step_of(path.run))):
                    corners = self._pixels(polygon.corners)
                    draw_polygon(painter, corners, self.frame.rect, path.badge, self.theme)

    def _first_ways(self, results: Results) -> Floats:
        """Return the directions, in pixels, in which the first step's arrows will lie."""
        raise NotImplementedError

    def _own_lines(self) -> list[Floats]:
        """Return points on any lines but the paths, for labels to keep clear of."""
        return []

    def _place_names(self) -> LabelPlacer:
        """Label the start, the optima and the paths, clear of the first step's arrows."""
        results, theme = self.workspace.results, self.theme
        assert results
        start, ways = self._start_pixels(results), self._first_ways(results)
        with np.errstate(all="ignore"):
            ways = ways / np.hypot(*ways.T)[:, None]
        rays = start + theme.em * np.linspace(-START_ROOM, START_ROOM, 40)[:, None, None] * ways
        paths = (path.stroke.along for path in self.paths)
        boundaries = self.region.lines
        lines = [*self._own_lines(), *(points for _, points in boundaries), *paths]
        labels = self.labels(None, [rays.reshape(-1, 2), self.chord.pixels[::4], *lines])
        self._landmarks = Landmarks(results, self.fields.marks.points, self._pixels, theme)
        self._landmarks.name(labels, start, self.chord)
        if region := self.region.region:
            name_boundaries(labels, theme, region.constraints, boundaries)
        if not results.scene.views.follow:
            self.paths.name_each(labels)
        return labels

    def _draw_names(self, painter: QPainter) -> None:
        """Mark the optima, write every label, and put each run's current step on top."""
        self.names.prepare()
        assert self._landmarks
        self._landmarks.draw(painter)
        self.names.draw(painter, self.paths.heads, self.overlay.annotations)
        self.paths.draw_heads(painter)
        self.remark(self.paths.remark, "paths")

    def _draw_tag(self, painter: QPainter) -> None:
        if self.pointer and self.reading and not self.workspace.scene.views.predict:
            draw_tag(painter, self.theme, self.reading, self.pointer, self.frame.rect)
