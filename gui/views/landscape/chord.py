"""This module draws the chord that tests convexity, and lets a hand drag its ends or all of it."""

from collections.abc import Callable
from typing import cast

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QBoxLayout

from engine.common.arrays import Floats
from engine.scene.view_settings import LandscapeSettings
from engine.viewmodels.landscape.chord import Chord, chord_ends, rounded_to_view, sample_chord
from engine.viewmodels.landscape.plane import Plane
from gui.state.coalescing_worker import CoalescingWorker
from gui.toolkit.pyside_internals import draw_segments
from gui.toolkit.theme import Badge
from gui.toolkit.widgets.basics import row
from gui.toolkit.widgets.card import Card
from gui.views.base.labels import Label, LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.plot import Plot
from gui.views.base.shapes import draw_curve
from gui.views.base.stroke import clipped
from gui.views.landscape.chord_plot import ChordPlot, draw_against_chord

HANDLE_EMS, GRIP_EMS = 0.36, 0.8


class ChordOverlay:
    """A ChordOverlay is the chord on a landscape. The Scene gets its ends when a drag is over."""

    def __init__(self, plot: Plot, card: Card, relabel: Callable[[], object]) -> None:
        """Set up a chord that calls `relabel` whenever it has moved."""
        self._card, self._relabel = card, relabel
        self._plane: Plane | None = None
        self.chord: Chord | None = None
        self.inset: ChordPlot | None = None
        """The graph along the chord, which contours need and a curve doesn't."""
        self._plot, self._layer = plot, plot.layer(self._draw)
        self._sampler = CoalescingWorker(plot.workspace.worker("chord"))
        self._pair: QBoxLayout | None = None
        self._ends = np.empty((0, 0))
        self._grip: tuple[Floats, Floats] | None = None
        """During a drag: how far each end follows the hand, and where it was from the hand's 0."""

    def follow(self, plane: Plane | None) -> None:
        plot, self._plane = self._plot, plane
        settings = plot.workspace.scene.views[LandscapeSettings]
        if not (plane and "chord" in settings.overlays):
            self._sampler.cancel()
            plot.remark("", "ends")
            if self.chord:
                self._receive(None)
            return
        self._arrange()
        if self._grip is None:
            self._ends = chord_ends(
                settings.chord, plot.asked_bounds or plot.frame.bounds, len(plane.axes)
            )
        ends = self._ends
        is_ignored = bool(settings.chord) and len(settings.chord or ()) != ends.size
        plot.remark(f"Here a chord’s ends need {ends.size} numbers." * is_ignored, "ends")
        self._sampler.request(
            (plane, ends.tobytes()),
            lambda task: task.post(self._receive, sample_chord(plane, ends, task.progress)),
        )

    def _arrange(self) -> None:
        """Put the graph beside the contours in a wide card, and beneath them in any other."""
        if self._pair:
            card, ways = self._card, QBoxLayout.Direction
            is_wide = card.width() > 1.5 * card.height()
            self._pair.setDirection(ways.LeftToRight if is_wide else ways.TopToBottom)
            self._pair.setStretch(1, 3 if is_wide else 2)

    def _receive(self, chord: Chord | None) -> None:
        plot, self.chord = self._plot, chord
        if chord and chord.places.shape[1] == 2 and not self.inset:
            self.inset = ChordPlot(plot.workspace)
            column = cast(QBoxLayout, self._card.layout())
            place = column.indexOf(plot)
            column.removeWidget(plot)
            self._pair = row((plot, 5), (self.inset, 3))
            column.insertLayout(place, self._pair, 1)
            self._arrange()
        if self.inset:
            self.inset.show_chord(chord)
        else:
            plot.remark(chord.verdict if chord else "", "chord")
        self._relabel()
        self._layer.update()

    @property
    def pixels(self) -> Floats:
        """The pixels along the chord. On a curve, an end that has no height lies on the floor."""
        if not (chord := self.chord):
            return np.empty((0, 2))
        if self.inset:
            return self._plot.frame.pixels(chord.places)
        ends = np.nan_to_num(chord.heights[[0, -1]], nan=self._plot.frame.bounds.bottom)
        return self._plot.frame.pixels(np.c_[chord.places, np.interp(chord.shares, (0, 1), ends)])

    @property
    def _handles(self) -> Floats:
        """The pixels of A and B. One that is out of view waits at the edge, within reach."""
        (_, width, height), inset = self._plot.frame, HANDLE_EMS * self._plot.theme.em
        return self.pixels[[0, -1]].clip(inset, (width - inset, height - inset))

    @property
    def is_held(self) -> bool:
        return self._grip is not None

    def ends_under(self, point: Floats, whole: bool) -> Floats | None:
        """Return which ends a press here would move: one, or with `whole` both from in between."""
        if not self.chord:
            return None
        reach, distances = GRIP_EMS * self._plot.theme.em, np.hypot(*(self._handles - point).T)
        if distances.min() < reach:
            return np.asarray(np.eye(2)[distances.argmin()])
        is_on_it = np.hypot(*(self.pixels - point).T).min() < reach / 2
        return np.ones(2) if whole and is_on_it else None

    def grab(self, moving: Floats, place: tuple[float, float]) -> None:
        hand = np.array(place)[: self._ends.shape[1]]
        self._grip = moving[:, None], (self._ends - hand) * moving.all()

    def drag(self, place: tuple[float, float]) -> bool:
        """Move what has been grabbed to a place, and return whether anything had been."""
        if self._grip is None:
            return False
        moving, offsets = self._grip
        moved = rounded_to_view(offsets + place[: offsets.shape[1]], self._plot.frame.bounds)
        self._ends = np.where(moving, moved, self._ends)
        self.follow(self._plane)
        return True

    def release(self) -> None:
        if self._grip is not None:
            self._grip = None
            self._relabel()
            self._layer.update()
            self._plot.workspace.change_views(chord=tuple(self._ends.ravel().tolist()))

    def keep_clear(self, labels: LabelPlacer) -> None:
        if self.chord:
            labels.keep_clear(self._handles, 1.5 * HANDLE_EMS)

    def name_ends(self, labels: LabelPlacer) -> None:
        if self.chord:
            for name, handle in zip("AB", self._handles[:, None], strict=True):
                labels.place(Label(name, handle, self._plot.theme.ink))

    def _draw(self, painter: QPainter) -> None:
        if not (chord := self.chord):
            return
        frame, theme = self._plot.frame, self._plot.theme
        if self.inset:
            line = self.pixels
            draw_curve(painter, line[[0, -1]], frame.rect, theme.ink, 0.12 * theme.em, dashed=True)
            changes = np.flatnonzero(np.diff(chord.is_above))  # an end is never above the chord
            painter.setPen(QPen(QColor(theme.alarm), 0.36 * theme.em, c=Qt.PenCapStyle.FlatCap))
            draw_segments(painter, clipped(line[changes].reshape(-1, 4), frame.rect)[0])
        else:
            draw_against_chord(painter, frame, theme, chord, chord.places[:, 0])
        handle = Badge(theme.card, "square")
        draw_markers(painter, self._handles, handle, HANDLE_EMS * theme.em, theme.ink)
