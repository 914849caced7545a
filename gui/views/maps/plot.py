"""What the two maps share: they fill in while on show, read out a cell, and take a click."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QMouseEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.running.sweeps.grid import SweepGrid
from engine.running.sweeps.refinement import fill
from engine.running.sweeps.sweep import Sweep, Unmappable
from engine.scene.pipeline import Results
from engine.viewmodels.maps import descriptions as words
from gui.state.worker import Task
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import column, with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.base.axis import decade_ticks
from gui.views.base.marks import draw_tag
from gui.views.base.plot import REMARK_MARGIN, Plot
from gui.views.maps.cells import CellLayer, cell_layer, draw_cell_layer
from gui.views.maps.legend import MapLegend
from gui.views.maps.menu import fill_common

POLL_MS = 100
CHOICES = "The solver that is mapped. Click for the axes, their ranges and the max. steps."


class MapPlot(Plot):
    top_margin, right_margin = REMARK_MARGIN, 0.6

    def __init__(self, workspace: Workspace, title: str, tip: str) -> None:
        super().__init__(workspace, title)
        self.asked: Sweep | None = None
        """What the Scene asks for."""
        self.sweep: Sweep | None = None
        """What is being filled in, or has been. It may reach farther, to fill the view."""
        self.painted: CellLayer | None = None
        self.reading: list[str] = []
        self.refusal = ""
        self.is_stopped = self._has_failed = False
        self.mapper = workspace.worker("mapping")
        self.mapper.failed.connect(self._fail)
        self._cells = self.layer(self._draw_cells, cached=True)
        self._marks = self.layer(self._draw_still, cached=True)
        self.live = self.layer(self._draw_live)
        self.key, body = MapLegend(workspace), QWidget()
        body.setLayout(column((self, 1), self.key))
        self.choice = Dropdown(f"What the {title.lower()} shows", self._fill_menu, CHOICES, "link")
        self.card = Card(title, body, self.choice)
        with_tooltip(self.card.title, f"{title}’s title", tip)
        self._clock = QTimer(self, interval=POLL_MS)
        self._clock.timeout.connect(self._tick)
        workspace.changed.connect(self._follow)

    @property
    def grid(self) -> SweepGrid | None:
        return self.painted.grid if self.painted else None

    # What each map has of its own

    def sweep_of(self, results: Results) -> Sweep:
        raise NotImplementedError

    def name_axes(self, sweep: Sweep) -> None:
        raise NotImplementedError

    def take(self, results: Results, sweep: Sweep, place: Floats) -> None:
        """Act on a click at this place."""

    def covering(self, asked: Sweep) -> Sweep:
        return asked

    def draw_marks(self, painter: QPainter, results: Results, sweep: Sweep) -> None:
        """Draw whatever doesn't move with the cursor."""

    def draw_cursor(self, painter: QPainter, results: Results) -> None:
        """Draw whatever moves with the cursor."""

    def fill_menu(self, menu: Menu, sweep: Sweep) -> None:
        """Add this map's own choices to its menu."""

    # Following the Scene

    def _follow(self) -> None:
        if not (self.isVisible() and (results := self.workspace.results)):
            return
        before = self.asked
        try:
            self.asked, self.refusal = self.sweep_of(results), ""
        except Unmappable as error:
            self.asked, self.sweep, self.refusal = None, None, str(error)
            self.mapper.cancel()
        if _identity(before) != _identity(self.asked):
            self._receive(None)
        if self.asked:
            self.name_axes(self.asked)
            if not before or before.scales != self.asked.scales:
                self._frame(self.asked)
        self._caption()
        self.margins.update()
        self.reframed()

    def _frame(self, sweep: Sweep) -> None:
        across, *up = sweep.scales
        if up:
            self.show_bounds(Bounds(across.low, across.high, up[0].low, up[0].high))
        else:
            self.y_axis.mark_with("Steps", decade_ticks)
            most = self.grid.step_range[1] if self.grid else 1_000
            self.show_bounds(Bounds(across.low, across.high, -0.2, math.log10(most) + 0.35))

    def redraw(self) -> None:
        """Redraw all that lies over the cells."""
        self._marks.update()
        self.live.update()

    def reframed(self) -> None:
        self.redraw()
        if self.asked and self.isVisible() and (sweep := self.covering(self.asked)) != self.sweep:
            self.sweep = sweep
            self.begin()

    def begin(self) -> None:
        sweep, theme = self.sweep, self.theme
        assert sweep

        def job(task: Task) -> None:
            for grid in fill(sweep, task.progress):
                task.post(self._receive, cell_layer(grid, theme))

        if self._has_failed:
            self.workspace.accepted.emit()  # the message was about the map before
        self.is_stopped = self._has_failed = False
        self.mapper.submit(job)
        self._clock.start()

    def stop(self) -> None:
        """Stop filling in the map, and keep the picture as far as it has got."""
        if self.mapper.task:
            self.mapper.cancel()
            self.is_stopped = True
            self.live.update()

    def _fail(self) -> None:
        """Keep what was filled in, but not an earlier map's picture. The window gives the cause."""
        self.is_stopped = self._has_failed = True
        if self.grid and self.grid.sweep != self.sweep:
            self._receive(None)

    def _receive(self, painted: CellLayer | None) -> None:
        self.painted = painted
        self.key.describe(self.grid)
        if self.asked and len(self.asked.scales) == 1:
            self._frame(self.asked)
        self._caption()
        self.pointed()
        self._cells.update()
        self._marks.update()

    def _caption(self) -> None:
        grid, results = self.grid, self.workspace.results
        assert results
        self.choice.tail = f", up to {grid.budget:,} steps" if grid else ""
        self.choice.show_text(results.focus_label + self.choice.tail)
        if grid or self.refusal or self.is_stopped:
            self.card.note(words.caveat(grid) if grid else "")

    def _tick(self) -> None:
        self.live.update()
        if not self.mapper.task:
            self._clock.stop()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self.mapper.task:
            self.mapper.cancel()
            self.sweep = None

    def _fill_menu(self, menu: Menu) -> None:
        if self.asked:
            self.fill_menu(menu, self.asked)
            fill_common(menu, self, self.asked)
        else:
            menu.command("Nothing to map", self.stop, enabled=False)
        if self.mapper.task:
            menu.command("Stop filling in", self.stop)
        elif self.is_stopped and self.sweep:
            menu.command("Fill in again", self.begin)

    # The mouse

    def _cell_at(self, point: QPointF | None) -> tuple[Floats, np.void] | None:
        """Return the place and the cell at a point, unless the picture is being replaced."""
        if point is None or not self.grid or self.grid.sweep != self.sweep:
            return None
        return self.grid.nearest(self.frame.place(point))

    def pointed(self) -> None:
        found = self._cell_at(self.pointer)
        self.reading = words.read_out(self.grid, *found) if found and self.grid else []
        self.setCursor(Qt.CursorShape.CrossCursor if found else Qt.CursorShape.ArrowCursor)
        self.live.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, results = self.in_view(event), self.workspace.results
        is_left = event.buttons() == Qt.MouseButton.LeftButton
        if not (is_left and results and self.sweep and self.frame.rect.contains(point)):
            return
        found = self._cell_at(point)
        is_fine = found and self.grid and self.grid.is_finished
        loose = np.array(self.frame.place(point)[: len(self.sweep.scales)])
        place = found[0] if found and is_fine else loose
        self.workspace.attempt(partial(self.take, results, self.sweep, place))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    # The layers

    def draw_margins(self, painter: QPainter) -> None:
        if self.asked:
            super().draw_margins(painter)

    def _draw_cells(self, painter: QPainter) -> None:
        if self.painted and self.painted.theme != self.theme:
            self.painted = cell_layer(self.painted.grid, self.theme)
        if self.painted:
            draw_cell_layer(painter, self.frame, self.painted)

    def _draw_still(self, painter: QPainter) -> None:
        if self.asked and self.workspace.results:
            self.draw_marks(painter, self.workspace.results, self.asked)

    def _draw_live(self, painter: QPainter) -> None:
        theme, view, task = self.theme, self.frame.rect, self.mapper.task
        if self.refusal:
            painter.setFont(theme.font())
            painter.setPen(QColor(theme.quiet))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(view, flags, self.refusal)
        elif self.asked and self.workspace.results:
            self.draw_cursor(painter, self.workspace.results)
        if task:
            activity, share = task.activity
            self.remark(f"{activity or 'Mapping'}…")
            bar = QRectF(
                0, view.height() - theme.px(0.2), view.width() * (share or 0), theme.px(0.2)
            )
            painter.fillRect(bar, QColor(theme.ink))
        else:
            self.remark("Stopped before it was sharp." * self.is_stopped)
        if self.pointer and self.reading:
            draw_tag(painter, theme, self.reading, self.pointer, view)


def _identity(sweep: Sweep | None) -> object:
    """Return what must stay the same for the last picture to stand in until the next comes."""
    if sweep is None:
        return None
    return sweep.problem.objective.lineage, sweep.entry.name, [each.name for each in sweep.scales]
