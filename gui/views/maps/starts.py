"""The start map: each pixel is a start, coloured by the minimum that it reaches."""

import numpy as np
from PySide6.QtGui import QPainter, QWheelEvent

from engine.common.arrays import Floats
from engine.core.basins import CellOutcome
from engine.running.decimation import Steps
from engine.running.run import Run
from engine.running.stepper import X
from engine.running.sweeps.grid import SweepGrid
from engine.running.sweeps.sweep import Sweep
from engine.scene.pipeline import Results
from engine.viewmodels.landscape import framing
from engine.viewmodels.maps.starts import covering, plane_of, start_sweep, started_at
from gui.state.workspace import Workspace
from gui.toolkit.theme import Badge, faded
from gui.toolkit.widgets.dropdown import Menu
from gui.views.base.key import RaceKey
from gui.views.base.labels import Label, LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.names import Names
from gui.views.base.paths import MANY_PIECES, Paths
from gui.views.base.ranges import zoom_factor
from gui.views.base.shapes import draw_optima, draw_start, name_ends
from gui.views.landscape.region_layer import RegionLayer, name_boundaries
from gui.views.maps.cells import height_of
from gui.views.maps.menu import set_ranges
from gui.views.maps.plot import MapPlot

MAX_NUMBERED = 16
TIP = "The basins of attraction: each point is a start, coloured by where its run ends."


class StartMap(MapPlot):
    def __init__(self, workspace: Workspace) -> None:
        self.paths = Paths(self, self._project)
        super().__init__(workspace, "Start map", TIP)
        self.names, self.race_key = Names(self, self._place_names), RaceKey(workspace)
        self.card.underline(self.race_key)
        self.region = RegionLayer(self, self.names.forget, is_veiled=False)
        self.region.layer.stackBefore(self._marks)
        workspace.runs_advanced.connect(self.redraw)
        workspace.playback.moved.connect(self._follow_cursor)

    def _follow_cursor(self) -> None:
        self.live.update()

    def sweep_of(self, results: Results) -> Sweep:
        return start_sweep(results)

    def name_axes(self, sweep: Sweep) -> None:
        for axis, j in zip((self.x_axis, self.y_axis), sweep.axes, strict=False):
            axis.mark_with(sweep.problem.axis_title(j))
        is_even = len(sweep.axes) == 2 and framing.share_a_unit(sweep.problem, sweep.axes)
        self.box.setAspectLocked(is_even)

    def covering(self, asked: Sweep) -> Sweep:
        return covering(asked, self.frame.bounds, self.sweep)

    def redraw(self) -> None:
        self.paths.forget()
        self.names.forget()
        self.race_key.follow()
        self.region.show(plane_of(self.asked) if self.asked else None)
        super().redraw()

    def take(self, results: Results, sweep: Sweep, place: Floats) -> None:
        self.workspace.request_scene(started_at(self.workspace.scene, sweep, place))

    def fill_menu(self, menu: Menu, sweep: Sweep) -> None:
        if len(names := sweep.problem.names) > 2:
            menu.pair_of(
                sweep.problem.labels,
                (names[sweep.axes[0]], names[sweep.axes[1]]),
                lambda axes: self.workspace.change_views(axes=axes, bounds=None),
            )

    def wheelEvent(self, event: QWheelEvent) -> None:
        point, view = event.position() - self.box.pos(), self.frame.bounds
        if not (self.asked and self.frame.rect.contains(point)):
            return
        factor = zoom_factor(event)
        about = np.repeat(self.frame.place(point), 2)
        ends = about + factor * ((view.left, view.right, view.bottom, view.top) - about)
        if 1e-9 * (1 + np.abs(about).max()) < ends[1] - ends[0] < 1e50:
            set_ranges(self.workspace, self.asked, ends.tolist())

    def _project(self, run: Run, steps: Steps) -> Floats:
        """Return the steps' places. Along one scale, the height is the steps that remain."""
        assert self.asked
        places = steps.rows[:, X:][:, self.asked.axes]
        remaining = height_of((run.trace.last - steps.numbers).astype(float))
        return places if self.asked.axes[1:] else np.column_stack([places, remaining])

    def _pixels(self, points: Floats, sweep: Sweep) -> Floats:
        places = points[:, sweep.axes]
        floor = height_of(np.zeros(len(places)))
        return self.frame.pixels(places if sweep.axes[1:] else np.column_stack([places, floor]))

    def _start(self, results: Results) -> Floats:
        return self.frame.pixels(self._project(results.focus, results.focus.trace.between(0, 0)))

    def draw_marks(self, painter: QPainter, results: Results, sweep: Sweep) -> None:
        theme = self.theme
        if not results.scene.views.hides_ahead:
            for path in self.paths:  # a rim lifts it off a basin of its own colour
                if len(path.stroke) <= MANY_PIECES or not self.workspace.is_steering:
                    path.stroke.draw(painter, faded(theme.card, 0.85), 0.36 * theme.em)
        self.paths.draw_whole(painter)
        self.names.forget()
        if grid := self.grid:
            pixels = self._pixels(grid.landmarks, grid.sweep)
            if len(grid.minima) > MAX_NUMBERED:
                dot = Badge(theme.ink, "circle")
                draw_markers(painter, pixels[grid.minima], dot, 0.16 * theme.em, theme.card)
            else:
                saddles = [each for each in grid.reached if grid.kinds[each] == CellOutcome.SADDLE]
                hollow = Badge(theme.card, "diamond")
                draw_markers(painter, pixels[saddles], hollow, 0.3 * theme.em, theme.ink)
            draw_optima(painter, self._crosses(results, grid), theme)

    def _crosses(self, results: Results, grid: SweepGrid) -> Floats:
        """Return the pixels of every minimum that a run has reached, or of many just the lowest."""
        is_many = len(grid.minima) > MAX_NUMBERED
        points = framing.optima(results)[0] if is_many else grid.landmarks[grid.minima]
        return self._pixels(points, grid.sweep)

    def _place_names(self) -> LabelPlacer:
        results, grid, theme = self.workspace.results, self.grid, self.theme
        assert results
        labels = self.labels(None, [path.stroke.along for path in self.paths])
        crosses = self._crosses(results, grid) if grid else np.empty((0, 2))
        count = len(grid.minima) if grid else 0
        name = "lowest" if count > MAX_NUMBERED else results.problem.vocabulary.optimum
        is_numbered = 1 < count <= MAX_NUMBERED
        name_ends(labels, theme, self._start(results), crosses, "" if is_numbered else name)
        for number, cross in enumerate(crosses[:, None] if is_numbered else (), 1):
            labels.place(Label(str(number), cross, theme.ink, gap=1.1, size=1.15))
        if region := self.region.region:
            name_boundaries(labels, theme, region.constraints, self.region.lines)
        self.paths.name_each(labels)
        return labels

    def draw_cursor(self, painter: QPainter, results: Results) -> None:
        self.paths.draw_so_far(painter)
        draw_start(painter, self._start(results), self.theme)
        self.names.draw(painter, self.paths.heads)
        self.paths.draw_heads(painter)
