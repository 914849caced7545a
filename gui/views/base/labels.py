"""This module places each label where it covers no other label, no marker, and the fewest lines."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPen

from engine.common.arrays import Floats, Mask
from gui.toolkit.theme import Badge, Theme, faded
from gui.views.base.crowding import Crowding
from gui.views.base.lettering import draw_words, measured
from gui.views.base.marks import draw_markers

SIDES = np.array([(1, -1), (0, 1), (-1, -1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1)])
AWAY = SIDES * np.where(SIDES.all(axis=1), 0.78, 1)[:, None]
RINGS = np.array([0, 1.2, 2.6])
"""The further ems by which a crowded label may stand off. A line then leads to what it names."""
RING_COSTS = np.array([0, 1.5, 2.5]).repeat(len(SIDES))
"""A cost is counted in the points of lines that are covered, which lie a few pixels apart."""
MARKER_EMS = 1.0
MAX_NAMED = 4


class Label(NamedTuple):
    """A Label is some words that belong beside any one of a few points."""

    text: str
    near: Floats
    """The points are rows of pixels, the best first."""
    colour: str
    bold: bool = True
    gap: float = 0.7
    """The ems between a point and the words. With none, they are centred on it."""
    size: float = 1.0
    if_room: bool = False
    """Whether it is left out rather than cover a line."""
    marker: str = ""
    """A solver's marker, which then leads the words."""
    doubts: Callable[[], Floats] | None = None
    """Returns an extra cost for each point, such as for one that other paths share."""


class Side(NamedTuple):
    """A Side says by which of its points a label stands, and where its corner is from there."""

    point: int
    right: float
    down: float
    has_leader: bool


class PlacedLabel(NamedTuple):
    label: Label
    box: QRectF
    leader: QLineF | None

    def draw(self, painter: QPainter, theme: Theme) -> None:
        label, at = self.label, self.box.topLeft()
        if self.leader:
            painter.setPen(QPen(faded(label.colour, 0.6), theme.hair))
            painter.drawLine(self.leader)
        if label.marker:
            middle = np.array([[at.x() + 0.4 * theme.em, self.box.center().y()]])
            badge = Badge(label.colour, label.marker)
            draw_markers(painter, middle, badge, 0.27 * theme.em, theme.card)
            at += QPointF(theme.px(MARKER_EMS), 0)
        draw_words(painter, theme, label.text, label.size, label.bold, label.colour, at)


class LabelPlacer:
    """A LabelPlacer writes labels clear of the `busy` points and of the boxes already `taken`.

    A label that could only cover another, or a marker, is left out. With no painter, the labels are
    only `placed`. `sides` notes the side that each chose, which it keeps as long as that is free.
    """

    def __init__(
        self,
        painter: QPainter | None,
        theme: Theme,
        view: QRectF,
        busy: Iterable[Floats],
        taken: Iterable[QRectF] = (),
        sides: dict[str, Side] | None = None,
    ) -> None:
        self._painter, self._theme, self._view = painter, theme, view.adjusted(3, 3, -3, -3)
        self.crowds = [Crowding(busy, view, theme.em / 2.5)] if busy else []
        self.placed: list[PlacedLabel] = []
        self.taken = np.array([box.getCoords() for box in taken]).reshape(-1, 4)
        """The left, top, right and bottom of all that a label must not touch."""
        self.markers = self.taken
        """The part of that which isn't labels."""
        self._sides = {} if sides is None else sides
        self._earlier = self._sides.copy()

    def keep_clear(self, markers: Floats, ems: float) -> None:
        """Keep labels off the markers at these pixels, which reach so many ems each way."""
        markers, reach = markers[np.isfinite(markers).all(axis=1)], ems * self._theme.em
        boxes = np.hstack([markers - reach, markers + reach])
        self.taken, self.markers = np.vstack([self.taken, boxes]), np.vstack([self.markers, boxes])

    def write(
        self,
        text: str,
        near: Sequence[QPointF],
        colour: str,
        bold: bool = True,
        gap: float = 0.7,
        size: float = 1.0,
        if_room: bool = False,
    ) -> None:
        """Write a label beside the first point that has room, or else where there is most."""
        points = np.array([point.toTuple() for point in near]).reshape(-1, 2)
        self.place(Label(text, points, colour, bold, gap, size, if_room))

    def name_each(self, text: str, marks: Floats) -> None:
        """Label each of a few markers, or just one of many."""
        for near in marks[:, None] if len(marks) <= MAX_NAMED else [marks]:
            self.place(Label(text, near, self._theme.ink, bold=False, gap=1.1))

    def place(self, label: Label) -> None:
        if not (label.text and len(label.near)):
            return
        lead = self._theme.px(MARKER_EMS) * bool(label.marker)
        room = round(self._view.width()) - lead
        text, width, height = measured(self._theme, label.text, label.size, label.bold, room)
        label, size = label._replace(text=text), QSizeF(width + lead, height)
        if placed := self._as_before(label, size) or self._at_best(label, size):
            self.add([placed])

    def _as_before(self, label: Label, size: QSizeF) -> PlacedLabel | None:
        """Return the label on the side that it had, if that is still free. This is quick."""
        side = self._earlier.pop(label.text, None)
        if side is None or not label.gap or side.point >= len(label.near):
            return None
        x, y = label.near[side.point].tolist()
        if not math.isfinite(x + y):
            return None
        box = QRectF(QPointF(round(x + side.right), round(y + side.down)), size)
        left, top, right, bottom = box.left() + 1, box.top() + 1, box.right() - 1, box.bottom() - 1
        is_free = self._view.contains(box.adjusted(1, 1, -1, -1)) and not any(
            left < c and right > a and top < d and bottom > b for a, b, c, d in self.taken.tolist()
        )
        return self._placed(label, box, side) if is_free else None

    def _at_best(self, label: Label, size: QSizeF) -> PlacedLabel | None:
        low, high = np.array(self._view.getCoords()).reshape(2, 2)
        seen = np.flatnonzero(((label.near > low - 9) & (label.near < high + 9)).all(axis=1))
        if not len(seen):
            return None
        half = np.array(size.toTuple()) / 2
        offsets, costs = self._offsets(label, half)
        anchors = label.near[seen].repeat(len(offsets), axis=0)
        middles = (label.near[seen, None] + offsets).reshape(-1, 2).clip(low + half, high - half)
        doubts = label.doubts()[seen] if label.doubts else np.zeros(len(seen))
        costs = np.add.outer(doubts, costs).ravel() + self._covered(middles, half)
        costs += 0.1 * self._covered(middles, half + 0.4 * self._theme.em)
        costs[self._is_barred(label, anchors, middles, half)] = np.inf
        if costs[best := int(costs.argmin())] == np.inf:
            return None
        (point, offset), corner = divmod(best, len(offsets)), middles[best] - half
        right, down = (corner - anchors[best]).tolist()
        side = self._sides[label.text] = Side(int(seen[point]), right, down, offset >= len(SIDES))
        return self._placed(label, QRectF(QPointF(*np.rint(corner).tolist()), size), side)

    def _placed(self, label: Label, box: QRectF, side: Side) -> PlacedLabel:
        leader = self._leader(label, label.near[side.point], box) if side.has_leader else None
        return PlacedLabel(label, box, leader)

    def add(self, labels: Sequence[PlacedLabel]) -> None:
        """Write labels at the places that they already have."""
        margin = 0.15 * self._theme.em
        boxes = [each.box.adjusted(-margin, 0, margin, 0).getCoords() for each in labels]
        for each in labels:
            if leader := each.leader:
                boxes += [leader.pointAt(share).toTuple() * 2 for share in (0.3, 0.7)]
            if self._painter:
                each.draw(self._painter, self._theme)
        self.taken = np.vstack([self.taken, np.array(boxes).reshape(-1, 4)])
        self.placed += labels

    def clear_ones(self, labels: Sequence[PlacedLabel]) -> list[PlacedLabel]:
        """Return those of some labels that cover nothing that this placer knows of."""
        if not labels:
            return []
        boxes = np.array([each.box.getRect() for each in labels])
        half = boxes[:, 2:] / 2
        middles = boxes[:, :2] + half
        covers = _overlap(middles, half - 1, self.taken) | (self._covered(middles, half) > 0)
        return [*compress(labels, ~covers)]

    def _offsets(self, label: Label, half: Floats) -> tuple[Floats, Floats]:
        """Return where a label's middle may lie from its point, and what each place costs."""
        if not label.gap:
            return np.zeros((1, 2)), np.zeros(1)
        gaps = (label.gap + RINGS[:, None, None]) * self._theme.em
        return (SIDES * half + AWAY * gaps).reshape(-1, 2), RING_COSTS

    def _is_barred(self, label: Label, anchors: Floats, middles: Floats, half: Floats) -> Mask:
        em, is_barred = self._theme.em, _overlap(middles, half, self.taken)
        if label.if_room:
            is_barred |= self._covered(middles, half) > 0
        if not label.gap:
            return np.asarray(is_barred | (anchors != middles).any(axis=1))
        nearest = np.minimum(np.maximum(anchors, middles - half), middles + half)
        apart = np.hypot(*(nearest - anchors).T)
        is_barred |= apart < 0.6 * label.gap * em  # the view's edge has pushed it over its point
        if (has_leader := apart > (label.gap + 1) * em).any():
            leaders = nearest + (anchors - nearest) * (0.5 * em / np.maximum(apart, em))[:, None]
            misleads = _overlap(middles, half + 0.8 * em, self.markers)  # it would seem to name one
            is_barred |= has_leader & (misleads | _overlap(leaders, np.zeros(2), self.taken))
        return is_barred

    def _covered(self, middles: Floats, half: Floats) -> Floats:
        return sum((crowd.within(middles, half) for crowd in self.crowds), np.zeros(len(middles)))

    def _leader(self, label: Label, anchor: Floats, box: QRectF) -> QLineF:
        end = anchor.clip(box.topLeft().toTuple(), box.bottomRight().toTuple())
        line = QLineF(*anchor.tolist(), *end.tolist())
        line.setP1(line.pointAt(0.5 * label.gap * self._theme.em / line.length()))
        return line


def _overlap(middles: Floats, half: Floats, boxes: Floats) -> Mask:
    """Return whether a box round each middle meets any of some others, given by their edges."""
    (left, top), (right, bottom) = (middles - half).T[..., None], (middles + half).T[..., None]
    lefts, tops, rights, bottoms = boxes.T
    overlaps = (left < rights) & (right > lefts) & (top < bottoms) & (bottom > tops)
    return np.asarray(overlaps.any(axis=1))
