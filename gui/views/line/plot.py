"""This module draws φ(α) with its tangent, the trials, and a bar for each condition."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.common.values import Bounds
from engine.viewmodels.line import Interval, LineGraph, LineTrial
from gui.state.workspace import Workspace
from gui.toolkit.theme import Badge, faded
from gui.toolkit.widgets.text_box import draw_fitted_text
from gui.views.base.axis import Ticks, round_ticks
from gui.views.base.labels import Label
from gui.views.base.marks import draw_markers
from gui.views.base.plot import Plot
from gui.views.base.shapes import draw_curve, draw_spot
from gui.views.base.step_colours import tones_for
from gui.views.base.stroke import anchors_on

BAR_HEIGHT = 1.55
"""The ems that each condition's bar takes, beneath the curve."""
ROOMY = 13
"""A plot that is fewer ems high than this has one bar, for all the conditions together."""
SHALLOW = 1e-3
"""If φ changes by less than this share of φ(0), the axis shows the change."""


class Bar(NamedTuple):
    title: str
    intervals: list[Interval]
    colour: str


class LinePlot(Plot):
    """A LinePlot draws a LineGraph, with those of its trials that have been revealed."""

    label_room = 2.6

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "The function along the step")
        self.graph: LineGraph | None = None
        self.trials: tuple[LineTrial, ...] = ()
        self.reason = ""
        """This says why there is no graph."""
        self._bounds: Bounds | None = None
        self._low = self._origin = 0.0
        self._layer = self.layer(self._draw, cached=True)

    def show_graph(self, graph: LineGraph | str, trials: tuple[LineTrial, ...] = ()) -> None:
        self.graph, self.reason = (None, graph) if isinstance(graph, str) else (graph, "")
        self.trials, self._bounds = trials, None
        self.reframed()

    def reframed(self) -> None:
        """Fit the curve above the bars, whose height is fixed in ems."""
        if (bounds := self._fit(self.graph) if self.graph else Bounds(0, 1, 0, 1)) != self._bounds:
            self._bounds = bounds
            self._mark_axes()
            self.show_bounds(bounds)

    def _fit(self, graph: LineGraph) -> Bounds:
        losses = graph.samples[np.abs(graph.samples[:, 1]) < 1e300, 1]
        start, low = float(graph.samples[0, 1]), float(losses.min(initial=graph.samples[0, 1]))
        depth = start - low or float(losses.max(initial=start)) - low or abs(start)
        tried = [each for each in graph.trials if each.alpha <= graph.reach]
        highs = [e.loss for e in tried if e.loss - start < (1e300 if e.is_taken else 1.2 * depth)]
        span = max([start + 0.15 * depth, *highs]) - low
        self._origin = start if span < SHALLOW * abs(start) else 0.0
        self._low = low - self._origin - 0.14 * span
        share = min(self._bars_height / self.frame.height, 0.6)
        below = 1.3 * span * share / (1 - share)
        return Bounds(-0.025 * graph.reach, graph.reach, self._low - below, self._low + 1.3 * span)

    def _mark_axes(self) -> None:
        def beside_the_curve(low: float, high: float, count: float) -> Ticks:
            return round_ticks(self._low, high, count * (high - self._low) / (high - low) / 1.4)

        if self.graph:
            self.x_axis.mark_with("step length α")
            self.y_axis.mark_with("φ(α) − φ(0)" if self._origin else "φ(α)", beside_the_curve)
        else:
            for axis in (self.x_axis, self.y_axis):
                axis.mark_with("", lambda *_: [])

    @property
    def colours(self) -> tuple[str, str, str]:
        """The colours of the solver, of Armijo's condition and of the curvature condition."""
        assert self.workspace.results
        own = tones_for(self.theme, self.workspace.results)["own"]
        return own, self.theme.positive.colour, self.theme.negative.colour

    @property
    def bars(self) -> list[Bar]:
        if not (graph := self.graph) or graph.armijo is None:
            return []
        own, first, second = self.colours
        armijo = Bar("Armijo", graph.armijo, first)
        if graph.curvature is None:
            return [armijo]
        both = Bar("Strong Wolfe (both)", graph.accepted, own)
        is_roomy = self.frame.height >= ROOMY * self.theme.em
        return [armijo, Bar("Curvature", graph.curvature, second), both] if is_roomy else [both]

    @property
    def _bars_height(self) -> float:
        return len(self.bars) * BAR_HEIGHT * self.theme.em

    def _pixels(self, alphas: Floats, losses: Floats) -> Floats:
        return self.frame.pixels(np.column_stack([alphas, losses - self._origin]))

    def _x(self, alpha: float) -> float:
        return self.frame.point(alpha, self.frame.bounds.top).x()

    def _draw(self, painter: QPainter) -> None:
        whole, em = self.frame.rect, self.theme.em
        if not (graph := self.graph):
            draw_fitted_text(painter, self.theme, self.reason, whole, 1.0, centred=True)
            return
        room = whole.adjusted(0, 0, 0, -self._bars_height)
        self.draw_grid(painter)
        for low, high in graph.accepted:
            band = QRectF(self._x(low), 0, self._x(high) - self._x(low), room.height())
            painter.fillRect(band, faded(self.colours[0], 0.09))
        boxes = [QRectF(0, room.bottom(), whole.width(), whole.height())]
        for place, bar in enumerate(self.bars):
            self._draw_bar(painter, graph, bar, room.bottom() + (place + 0.1) * BAR_HEIGHT * em)
        curves = self._draw_curves(painter, graph, room)
        spots = self._draw_trials(painter, room)
        drops = [np.linspace(spot.toTuple(), (spot.x(), room.bottom()), 20) for _, spot, _ in spots]
        labels = self.labels(painter, [*(points for _, points, _ in curves), *drops], boxes)
        labels.keep_clear(np.array([spot.toTuple() for _, spot, _ in spots]).reshape(-1, 2), 0.48)
        for text, spot, colour in reversed(spots):
            count = len(labels.placed)
            labels.write(text, [spot], colour, gap=0.8, if_room=True)
            if len(labels.placed) == count:  # short of room, a trial has its number alone
                labels.write(text.partition(":")[0], [spot], colour, gap=0.8)
        for text, points, colour in curves:
            labels.place(Label(text, anchors_on(points), colour, False, 0.4, if_room=True))

    def _draw_curves(
        self, painter: QPainter, graph: LineGraph, room: QRectF
    ) -> list[tuple[str, Floats, str]]:
        """Draw φ and the lines beside it. Return the name, the points and the colour of each."""
        theme, (_, armijo, curvature) = self.theme, self.colours
        alphas, (_, start, slope) = np.linspace(0, graph.reach, 120), graph.samples[0]
        curves = [("tangent", alphas, start + slope * alphas, theme.quiet, 0.09, True)]
        if graph.bend is not None:
            model = start + alphas * (slope + alphas * graph.bend / 2)
            curves.append(("quadratic model", alphas, model, theme.quiet, 0.09, False))
        if graph.armijo is not None:
            limit = start + graph.c1 * slope * alphas
            curves.append(("Armijo’s line", alphas, limit, armijo, 0.13, True))
        curves.append(("φ(α)", graph.samples[:, 0], graph.samples[:, 1], theme.ink, 0.18, False))
        touches = graph.steepest_accepted
        for alpha, loss, here in touches.tolist():
            unit = np.ptp(self._pixels(np.array([0, alpha]), np.array([0, here * alpha])), axis=0)
            across = np.linspace(-4, 4, 20) * theme.em * alpha / np.hypot(*unit)
            name = "slope c₂φ′(0)" if here < 0 else "slope −c₂φ′(0)"
            curves.insert(0, (name, alpha + across, loss + here * across, curvature, 0.13, False))
        drawn = []
        for name, across, up, colour, width, dashed in curves:
            pixels = self._pixels(across, up)
            points = draw_curve(painter, pixels, room, colour, width * theme.em, dashed)
            drawn.append((name, points, colour))
        pixels = self._pixels(touches[:, 0], touches[:, 1])
        draw_markers(painter, pixels, Badge(curvature, "diamond"), 0.2 * theme.em)
        return drawn[::-1]

    def _draw_trials(self, painter: QPainter, room: QRectF) -> list[tuple[str, QPointF, str]]:
        """Mark each trial. Those beyond the graph share a mark on its edge, with an arrow."""
        assert self.graph
        inset, is_alone, spots = 0.5 * self.theme.em, len(self.graph.trials) == 1, []
        beyond = [n for n, each in enumerate(self.trials, 1) if each.alpha > self.graph.reach]
        for number, (alpha, loss, is_taken) in enumerate(self.trials, 1):
            if number in beyond[:-1]:
                continue
            x, y = self._pixels(np.array([alpha]), np.array([np.fmin(loss, 1e300)]))[0].tolist()
            text = "" if is_alone else str(number)
            if is_taken or number == len(self.trials):
                text = f"{text}: α = {typeset(alpha, 3)}".removeprefix(": ")
            if number in beyond:
                x, y = room.right() - inset, inset
                text = f"{_numbers(beyond)} →" if beyond[1:] else f"{text} →"
            elif not y >= inset:
                x, y, text = self._x(alpha), inset, f"{text} ↑"
            colour = self.colours[0] if is_taken else self.theme.ink
            if number not in beyond:
                painter.setPen(QPen(faded(colour, 0.7), self.theme.hair, Qt.PenStyle.DotLine))
                painter.drawLine(QLineF(x, y, x, room.bottom()))
            draw_spot(painter, np.array([x, y]), colour, not is_taken, self.theme, 1.3)
            spots.append((text, QPointF(x, y), colour))
        return spots

    def _draw_bar(self, painter: QPainter, graph: LineGraph, bar: Bar, top: float) -> None:
        """Draw where a condition holds, with its words inside the bar or else beside it."""
        em, width = self.theme.em, self.frame.width
        height, ends = 0.86 * BAR_HEIGHT * em, [(self._x(a), self._x(b)) for a, b in bar.intervals]
        painter.setPen(QPen(QColor(bar.colour), self.theme.hair))
        painter.setBrush(faded(bar.colour, 0.2))
        for left, right in ends:
            painter.drawRoundedRect(QRectF(left, top, max(right - left, 1), height), 3, 3)
        painter.setFont(self.theme.figures(0.95))
        painter.setPen(QColor(self.theme.ink))
        text, measure = f"{bar.title}: {graph.describe(bar.intervals)}", painter.fontMetrics()
        text = text if measure.horizontalAdvance(text) + em < width else bar.title
        needed = measure.horizontalAdvance(text) + 0.8 * em
        first, last = (ends[0][0], ends[-1][1]) if ends else (0.0, 0.0)
        rooms = [*ends, (last, width), (max(first - needed, 0), first)]
        left = next((a for a, b in rooms if b - a >= needed - 1), min(first, width - needed))
        painter.drawText(QRectF(left, top, needed, height), Qt.AlignmentFlag.AlignCenter, text)


def _numbers(numbers: list[int]) -> str:
    """Return the numbers of some trials: as a range if they follow one another."""
    is_run = numbers[-1] - numbers[0] == len(numbers) - 1 > 1
    return f"{numbers[0]}–{numbers[-1]}" if is_run else ", ".join(map(str, numbers))
