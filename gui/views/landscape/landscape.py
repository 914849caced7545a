"""This module shows the paths over the loss's contours."""

import numpy as np
from PySide6.QtGui import QMouseEvent, QPainter

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.running.decimation import Steps
from engine.running.stepper import X
from engine.scene.pipeline import Results
from engine.scene.view_settings import LandscapeSettings
from engine.viewmodels.landscape import framing, titles
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.principal import PrincipalPlane
from gui.state.workspace import Workspace
from gui.views.base.labels import LabelPlacer
from gui.views.base.paths import Paths
from gui.views.base.shapes import draw_start
from gui.views.landscape.boundary_drag import BoundaryDrag
from gui.views.landscape.chord import ChordOverlay
from gui.views.landscape.contour_layer import ContourLayer
from gui.views.landscape.overlays import FieldOverlays
from gui.views.landscape.plane_chooser import PlaneChooser
from gui.views.landscape.plane_plot import PlanePlot
from gui.views.landscape.region_layer import RegionLayer
from gui.views.landscape.step_shapes import StepShapes


class Landscape(PlanePlot):
    """A Landscape shows the runs' paths over the contours of the loss."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.contour_layer = ContourLayer(self, self.names.forget)
        self.region = RegionLayer(self, self.names.forget)
        self.boundary_drag = BoundaryDrag(self, self.region)
        self.fields = FieldOverlays(self, self.names.forget)
        self.chord = ChordOverlay(self, self.card, self.names.forget)
        self.paths = Paths(self, lambda _, steps: self._project(steps))
        self._whole = self.layer(self._draw_whole, cached=True)
        self._live = self.layer(self._draw_cursor)
        self.overlay = StepShapes(self, lambda: self.plane)
        self.layer(self._draw_names)
        self._chooser = PlaneChooser(workspace, self._follow)
        self._framed: object = None

        workspace.playback.moved.connect(self._follow_cursor)

    def _follow_cursor(self) -> None:
        self._live.update()
        if self.workspace.scene.views[LandscapeSettings].plane == "iterate":
            self._follow()

    def _follow(self) -> None:
        results = self.workspace.results
        if not results or len(results.problem.free) < 2:
            self.plane = None
            self.tip.watch(None)
            return
        problem, views = results.problem, results.scene.views
        plane = self._chooser.choose(results, self.plane, self._dragging_start)
        before, self.plane = self.plane, plane
        if plane is not before:
            self.pointed()
        title = self._chooser.describe(results, plane)
        self.choice.show_text(title, titles.widest(title))
        self._show_titles(results, plane, views[LandscapeSettings].overlays)
        bounds = self._bounds(results, plane)
        if bounds and self._framed != (plane.identity, bounds):
            self._framed = plane.identity, bounds
            self.box.setAspectLocked(framing.share_a_unit(problem, plane))
            self.show_bounds(bounds)
        elif plane is not before and plane.directions is not None:
            self.margins.update()
        self.reframed()

    def _bounds(self, results: Results, plane: Plane) -> Bounds | None:
        """Return the bounds to show, or None to keep those that it has."""
        views = results.scene.views
        if self.boundary_drag.grip or (self._dragging_start and plane.directions is not None):
            return None
        if views.follow and results.focus.trace.last:
            return self._step_bounds(results, plane)
        return views[LandscapeSettings].bounds or framing.usual_bounds(results, plane)

    def reframed(self) -> None:
        super().reframed()
        self._whole.update()
        if self.plane and (results := self.workspace.results) and self.isVisible():
            overlays = results.scene.views[LandscapeSettings].overlays
            self.contour_layer.show(self.plane, results.problem.reference, "values" in overlays)
            self.fields.show(self.plane, overlays)
            self.region.show(self.plane)
            self.chord.follow(self.plane)

    def _remember_bounds(self) -> None:
        if self.plane:
            self._framed = self.plane.identity, self.frame.bounds
            super()._remember_bounds()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_held = self._dragging_start and isinstance(self.plane, PrincipalPlane)
        is_held |= self.boundary_drag.grip is not None
        super().mouseReleaseEvent(event)
        if is_held:
            self._follow()

    def _project(self, steps: Steps) -> Floats:
        assert self.plane
        return self.plane.project(steps.rows[:, X:])

    def _pixels(self, x: Floats) -> Floats:
        assert self.plane
        return self.frame.pixels(self.plane.project(np.atleast_2d(x)))

    # The layers

    def _draw_whole(self, painter: QPainter) -> None:
        if self.plane:
            self.paths.draw_whole(painter)

    def _draw_cursor(self, painter: QPainter) -> None:
        if (results := self.workspace.results) and self.plane:
            self.region.draw_active(painter)
            self._draw_simplices(painter)
            self.paths.draw_so_far(painter)
            draw_start(painter, self._start_pixels(results), self.theme)

    def _draw_names(self, painter: QPainter) -> None:
        if self.workspace.results and self.plane:
            super()._draw_names(painter)

    def _place_names(self) -> LabelPlacer:
        labels = super()._place_names()
        self.contour_layer.write_values(labels, self.workspace.is_steering or self.chord.is_held)
        return labels

    def _first_ways(self, results: Results) -> Floats:
        return self._pixels(framing.first_directions(results.focus)) - self._start_pixels(results)
