"""This module draws each run's path: faint, solid up to the cursor, and marked there."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats, Integers, Mask
from engine.running.decimation import Steps
from engine.running.run import Run
from engine.scene.scene import MOST_SOLVERS
from engine.viewmodels.landscape.framing import with_detail
from gui.toolkit.theme import Badge, faded
from gui.views.base.key import MAX_NAMED_PATHS
from gui.views.base.labels import Label, LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.plot import Plot
from gui.views.base.stroke import Stroke, anchors_on

MAX_DOTS = 40
LAST_CROSSINGS = 3
"""A run that diverges is drawn for so many steps once it has left the view for good."""
MANY_PIECES = 150
"""While it is steered, a path of more is drawn with the finest pen, which is far quicker."""


def dots_apart(pixels: Floats, em: float) -> Integers:
    """Return the indices of a path's early points that are clear of all the points before."""
    early = np.ascontiguousarray(pixels[: MAX_DOTS + 1]).view(complex)
    is_near = np.abs(early - early.T) < 0.7 * em
    return np.flatnonzero(is_near.argmax(axis=1) == np.arange(len(early)))[1:]


def name_paths(
    labels: LabelPlacer,
    named: Sequence[tuple[str, Badge, Floats]],
    em: float,
    size: float = 1.0,
    heads: Floats | None = None,
) -> None:
    """Label paths, each given with points along it, where they run apart from the others.

    In a large race, which has a key, one that never does so has no label. Given their `heads`,
    the labels go there if they can.
    """

    def doubts(place: int, near: Floats) -> Floats:
        others = [each[:: 1 + len(each) // 400] for j, (*_, each) in enumerate(named) if j != place]
        points = np.vstack([[[np.inf, 0]], *others]).view(complex)
        apart = np.abs(near.view(complex) - points.T).min(axis=1)
        costs = 8 * (1 - apart / em).clip(0)
        costs[1:] += 3 * (heads is not None)
        return np.where((apart < 0.25 * em) & (len(named) > MAX_NAMED_PATHS), np.inf, costs)

    for place, (text, badge, points) in enumerate(named):
        near = (
            anchors_on(points) if heads is None else np.vstack([heads[place], anchors_on(points)])
        )
        marker, costs = badge.marker * (len(named) > 1), partial(doubts, place, near)
        labels.place(Label(text, near, badge.colour, True, 0.86, size, False, marker, costs))


def path_names(plot: Plot) -> list[str]:
    """Return what a plot calls each run: its label, or the brief one if any would be too wide."""
    results, room = plot.workspace.results, 0.5 * plot.frame.width / plot.theme.em
    assert results
    is_long = any(0.55 * len(label) > room for label in results.labels)
    return results.brief_labels if is_long else results.labels


class RunPath(NamedTuple):
    """A RunPath is one run's path in a plot's pixels."""

    run: Run
    label: str
    badge: Badge
    stroke: Stroke
    dot_steps: Integers
    dots: Floats
    """The early steps that lie far enough apart to be marked one by one."""
    last: float
    """The last step that is drawn."""


class Paths:
    """Paths draws every run on a plot. `project` gives a run's steps as rows of x and y."""

    def __init__(
        self, plot: Plot, project: Callable[[Run, Steps], Floats], is_map: bool = True
    ) -> None:
        """Set up paths over a map of the parameters, or else curves of which every peak counts."""
        self._is_map = is_map
        self._plot, self._project = plot, project
        self._paths: list[RunPath] | None = None
        self._heads: dict[tuple[Run, int], Floats] = {}
        self._at_cursor: tuple[int, Floats, Mask] | None = None
        self.in_detail = False
        """Whether every step near the cursor is drawn, however late in the run it is."""

    def forget(self) -> None:
        """Drop the cached paths, because the runs or the view have changed."""
        self._paths, self._heads, self._at_cursor = None, {}, None

    def __iter__(self) -> Iterator[RunPath]:
        """Yield each path. The run in focus comes last, to be drawn on top."""
        results = self._plot.workspace.results
        if self._paths is None and results:
            badges = self._plot.theme.badges(results.scene.solvers)
            paths = map(self._trace, results.runs, path_names(self._plot), badges)
            self._paths = sorted(paths, key=lambda path: path.run is results.focus)
        return iter(self._paths or ())

    def _trace(self, run: Run, label: str, badge: Badge) -> RunPath:
        numbers, pixels = self._placed(run)
        apart = dots_apart(pixels, self._plot.theme.em)
        count = len(numbers)
        if self._is_map and run.outcome and run.outcome.status == "diverged":
            count = np.flatnonzero(self._are_in_view(pixels)).max(initial=0) + 1 + LAST_CROSSINGS
        stroke = self._stroke(numbers[:count], pixels[:count])
        last = int(numbers[count - 1]) if count < len(numbers) else math.inf
        return RunPath(run, label, badge, stroke, numbers[apart], pixels[apart], last)

    def _are_in_view(self, pixels: Floats) -> Mask:
        return np.asarray(((pixels >= 0) & (pixels <= self._plot.frame[1:])).all(axis=1))

    @property
    def remark(self) -> str:
        """A sentence that says so, if the run in focus is out of view at the cursor."""
        return "" if self._marked()[1][-1] else "The iterate is out of view."

    def _placed(self, run: Run) -> tuple[Integers, Floats]:
        parts = [run.trace.decimated]
        if self.in_detail:
            parts = with_detail(run.trace, self._plot.workspace.step_of(run))
        places = np.vstack([self._project(run, part) for part in parts if len(part.numbers)])
        return np.concatenate([part.numbers for part in parts]), self._plot.frame.pixels(places)

    def _stroke(self, numbers: Integers, pixels: Floats) -> Stroke:
        return Stroke(numbers, pixels, self._plot.frame.rect, self._is_map)

    def draw_whole(self, painter: QPainter) -> None:
        if self._plot.workspace.scene.views.hides_ahead:
            return
        for path in self:
            if self._plot.workspace.is_steering and len(path.stroke) > MANY_PIECES:
                path.stroke.draw(painter, faded(path.badge.colour, 0.8), 0)
            else:
                path.stroke.draw(painter, faded(path.badge.colour, 0.4), 0.14 * self._plot.theme.em)

    def draw_so_far(self, painter: QPainter) -> None:
        em, workspace = self._plot.theme.em, self._plot.workspace
        for path in self:
            step = int(min(workspace.step_of(path.run), path.last))
            path.stroke.draw_to(
                painter, step, self._head(path)[0], QColor(path.badge.colour), 0.19 * em
            )
            draw_markers(painter, path.dots[path.dot_steps < step], path.badge, 0.22 * em)

    def name_each(self, labels: LabelPlacer) -> None:
        """Label the paths of a race that is small enough, unless they are hidden."""
        paths, views = [*self][::-1], self._plot.workspace.scene.views
        if 1 < len(paths) <= MAX_NAMED_PATHS and not views.hides_ahead:
            named = [(path.label, path.badge, path.stroke.along) for path in paths]
            name_paths(labels, named, self._plot.theme.em)

    @property
    def heads(self) -> Floats:
        """The pixels at which each run's current step is marked."""
        return self._marked()[0]

    def _marked(self) -> tuple[Floats, Mask]:
        """Return those pixels, and whether each step is in view. If not, they are on the edge."""
        if not self._at_cursor or self._at_cursor[0] != self._plot.workspace.playback.step:
            (_, width, height), inset = self._plot.frame, 0.6 * self._plot.theme.em
            heads = np.array([self._head(path) for path in self]).reshape(-1, 2)
            if not (is_seen := self._are_in_view(heads)).all():
                heads[~is_seen] = heads[~is_seen].clip(inset, (width - inset, height - inset))
            self._at_cursor = self._plot.workspace.playback.step, heads, is_seen
        return self._at_cursor[1:]

    def draw_heads(self, painter: QPainter) -> None:
        """Mark each run's current step. One that is out of view is hollow."""
        theme, radius = self._plot.theme, 0.42 * self._plot.theme.em
        for path, head, is_seen in zip(self, *self._marked(), strict=True):
            if is_seen:
                draw_markers(painter, head[None], path.badge, radius, theme.card)
            else:
                hollow = path.badge._replace(colour=theme.card)
                draw_markers(painter, head[None], hollow, radius, path.badge.colour)

    def _head(self, path: RunPath) -> Floats:
        key = path.run, (step := self._plot.workspace.step_of(path.run))
        if key not in self._heads:
            if len(self._heads) > 4 * MOST_SOLVERS:
                self._heads.clear()
            place = self._project(path.run, path.run.trace.between(step, step))
            self._heads[key] = self._plot.frame.pixels(place)
        return self._heads[key]
