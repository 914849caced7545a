"""The key beneath a map: what its shades mean, and each outcome that occurs in it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.core.basins import CellOutcome
from engine.running.sweeps.grid import SweepGrid
from engine.viewmodels.maps.descriptions import KEY, explain_key
from gui.toolkit.widgets.basics import with_tooltip
from gui.views.base.key import Entry, Key
from gui.views.base.marks import draw_shades, ramp
from gui.views.maps.colours import HUES, basin_colours, has_basins, hatch, outcome_colours


class MapLegend(Key):
    def describe(self, grid: SweepGrid | None) -> None:
        entries = []
        if grid and CellOutcome.MINIMUM in grid.outcomes:
            low, high = grid.step_range
            hues = HUES[: min(len(grid.minima), 4)] if has_basins(grid) else ()
            more = "+" * bool(grid.sweep.axes or high == grid.budget)
            ramps = partial(self._draw_ramp, hues)
            entries.append(Entry(4.5, ramps, f"{high:,}{more} steps", f"{low:,}"))
        outcomes = [outcome for outcome in KEY if grid and outcome in grid.outcomes]
        entries += [Entry(1.2, partial(self._draw_swatch, each), KEY[each][0]) for each in outcomes]
        with_tooltip(self, "Key", explain_key(outcomes))
        self.show_entries(entries)

    def _draw_ramp(self, hues: tuple[str, ...], painter: QPainter, box: QRectF) -> None:
        theme = self._workspace.theme
        ramps = [basin_colours(theme, hue) for hue in hues] or [
            outcome_colours(theme, CellOutcome.MINIMUM)
        ]
        height = box.height() / len(ramps)
        for place, colours in enumerate(ramps):
            strip = QRectF(box.left(), box.top() + place * height, box.width(), height)
            draw_shades(painter, strip, np.linspace(0, 1, 64)[None], ramp(colours))

    def _draw_swatch(self, outcome: CellOutcome, painter: QPainter, box: QRectF) -> None:
        theme = self._workspace.theme
        painter.save()
        painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
        painter.fillRect(box, QColor(int(ramp(outcome_colours(theme, outcome), 4)[1])))
        hatch(painter, box, theme, outcome)
        painter.restore()
