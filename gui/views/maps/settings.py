"""The settings map: each pixel is a choice of settings, coloured by the steps that it takes."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats
from engine.core.settings import setting_title
from engine.running.sweeps.stability import boundary
from engine.running.sweeps.sweep import Sweep, SweepAxis
from engine.scene.pipeline import Results
from engine.viewmodels.maps.settings import (
    numeric_settings,
    present_place,
    settings_sweep,
    with_settings_at,
)
from gui.state.workspace import Workspace
from gui.toolkit.theme import faded
from gui.toolkit.widgets.dropdown import Menu
from gui.views.base.axis import Ticker, Ticks, decade_ticks, round_ticks, whole_ticks
from gui.views.base.labels import LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.maps.cells import height_of
from gui.views.maps.plot import MapPlot


class SettingsMap(MapPlot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace, "Settings map", "How the run ends with each choice of its settings."
        )
        workspace.runs_advanced.connect(self.redraw)

    def sweep_of(self, results: Results) -> Sweep:
        return settings_sweep(results)

    def name_axes(self, sweep: Sweep) -> None:
        numbers = numeric_settings(sweep.solver, sweep.settings)
        for axis, scale in zip((self.x_axis, self.y_axis), sweep.scales, strict=False):
            axis.mark_with(setting_title(numbers[scale.name]), _marker(scale))

    def take(self, results: Results, sweep: Sweep, place: Floats) -> None:
        self.workspace.request_scene(
            with_settings_at(self.workspace.scene, results.focus_place, sweep, place)
        )

    def fill_menu(self, menu: Menu, sweep: Sweep) -> None:
        titles = {
            name: setting_title(each)
            for name, each in numeric_settings(sweep.solver, sweep.settings).items()
        }
        if len(titles) < 2:
            return
        across, up, *_ = (*(scale.name for scale in sweep.scales), "")

        def choose(*names: str) -> None:
            self.workspace.change_views(map_settings=tuple(dict.fromkeys(filter(None, names))))

        menu.submenu(f"Across: {titles[across]}").one_of(
            titles, across, lambda new: choose(new, across if new == up else up)
        )
        others = {name: title for name, title in titles.items() if name != across} | {"": "Steps"}
        menu.submenu(f"Up: {others[up]}").one_of(others, up, lambda new: choose(across, new))

    def draw_marks(self, painter: QPainter, results: Results, sweep: Sweep) -> None:
        theme, frame, edge = self.theme, self.frame, boundary(sweep)
        run = results.focus
        place = present_place(sweep, run)
        if len(sweep.scales) == 1:
            edge = np.array([(x, y) for x in edge[:, 0] for y in self._heights()]).reshape(-1, 2)
            place = np.r_[place, height_of(np.array([run.trace.last], dtype=float))]
        line, here = frame.pixels(edge), frame.pixels(place[None])
        points = [QPointF(*each) for each in line.clip(-1e4, 1e4).tolist()]
        painter.save()
        painter.setClipRect(frame.rect, Qt.ClipOperation.IntersectClip)
        painter.setPen(QPen(faded(theme.card, 0.9), 0.3 * theme.em))
        painter.drawPolyline(points)
        painter.setPen(QPen(QColor(theme.ink), 0.14 * theme.em, Qt.PenStyle.DashLine))
        painter.drawPolyline(points)
        painter.restore()
        shown = self._draw_present(painter, results, here)
        labels = LabelPlacer(
            painter, theme, frame.rect, [np.linspace(line[:-1], line[1:], 6).reshape(-1, 2)]
        )
        labels.keep_clear(shown, 0.6)
        labels.write("current", [QPointF(*shown[0].tolist())], theme.ink, bold=False, gap=0.9)
        labels.write("stability limit", points[len(points) // 3 :: 4], theme.ink, bold=False)

    def _heights(self) -> Floats:
        return np.linspace(self.frame.bounds.top, self.frame.bounds.bottom, 60)

    def _draw_present(self, painter: QPainter, results: Results, here: Floats) -> Floats:
        """Mark the present settings. Out of view, the mark is hollow and on the nearest edge."""
        theme, (_, width, height) = self.theme, self.frame
        badge, radius = theme.badges(results.scene.solvers)[results.focus_place], 0.42 * theme.em
        shown = here.clip(1.4 * radius, (width - 1.4 * radius, height - 1.4 * radius))
        if ((here > -1) & (here < (width + 1, height + 1))).all():
            draw_markers(painter, shown, badge, radius, theme.card)
        else:
            draw_markers(painter, shown, badge._replace(colour=theme.card), radius, badge.colour)
        return shown


def _marker(scale: SweepAxis) -> Ticker:
    if scale.kind == "plain":
        return round_ticks
    return _nines_marks if scale.kind == "nines" else decade_ticks


def _nines_marks(low: float, high: float, count: float) -> Ticks:
    places = [
        place for place, _ in (whole_ticks if high - low > 2 else round_ticks)(low, high, count)
    ]
    return [
        (place, f"{1 - 10**-place:.{int(place) + 2}f}".rstrip("0").rstrip(".")) for place in places
    ]
