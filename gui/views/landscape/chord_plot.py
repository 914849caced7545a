"""This module plots a function along a chord against the chord, and shades where it is above."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.viewmodels.landscape.chord import Chord
from gui.state.workspace import Workspace
from gui.toolkit.theme import Theme, faded
from gui.views.base.frame import Frame
from gui.views.base.labels import Label
from gui.views.base.plot import REMARK_MARGIN, Plot
from gui.views.base.shapes import draw_curve
from gui.views.base.stroke import anchors_on, corners


class ChordPlot(Plot):
    """A ChordPlot is the graph from A to B that stands beside a landscape's contours."""

    top_margin, right_margin, bottom_margin = REMARK_MARGIN, 0.6, 1.5
    label_room = 2.6

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Along the chord")
        self.chord: Chord | None = None
        self.x_axis.mark_with("", lambda *_: [(0.0, "A"), (1.0, "B")])
        self.layer(self._draw)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_chord(self, chord: Chord | None) -> None:
        self.chord = chord
        self.setVisible(chord is not None)
        if chord and (results := self.workspace.results):
            known = chord.heights[~np.isnan(chord.heights)]
            low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
            room = max(0.12 * (high - low), 1e-9 * abs(high)) or 1.0
            self.y_axis.mark_with(results.problem.vocabulary.loss)
            self.remark(chord.verdict)
            self.show_bounds(Bounds(-0.02, 1.02, low - room, high + room))

    def _draw(self, painter: QPainter) -> None:
        if chord := self.chord:
            frame, theme = self.frame, self.theme
            self.draw_grid(painter)
            line = draw_against_chord(painter, frame, theme, chord, chord.shares)
            pixels = frame.pixels(np.c_[chord.shares, chord.heights])
            curve = draw_curve(
                painter, pixels[:: 1 + len(pixels) // 250], frame.rect, theme.ink, 0.14 * theme.em
            )
            name = Label("chord", anchors_on(line), theme.ink, False, gap=0.3, size=0.9)
            self.labels(painter, [line, curve]).place(name)


def draw_against_chord(
    painter: QPainter, frame: Frame, theme: Theme, chord: Chord, across: Floats
) -> Floats:
    """Draw a chord over these x, shade where the function is above it, and return its pixels."""
    line = frame.pixels(np.c_[across, chord.line])
    if chord.is_above.any():
        tops = frame.pixels(np.c_[across, np.where(chord.is_above, chord.heights, chord.line)])
        outline = np.vstack([tops[corners(tops)], line[:1]]).clip(-1e4, 1e4)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # lines cover its edges
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(theme.alarm, 0.35))
        painter.drawPolygon([QPointF(x, y) for x, y in outline.tolist()])
        painter.restore()
    return draw_curve(painter, line[[0, -1]], frame.rect, theme.ink, 0.12 * theme.em, dashed=True)
