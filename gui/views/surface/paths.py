"""This module draws each run's path on the surface, solid as far as the cursor."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats, Integers, Mask
from engine.running.run import Run
from engine.running.stepper import X
from engine.scene.scene import MOST_SOLVERS
from engine.viewmodels.render3d.mesh import Mesh
from engine.viewmodels.render3d.path_projection import ProjectedPath, project_path
from engine.viewmodels.render3d.shading import Rendering
from gui.state.workspace import Workspace
from gui.toolkit.pyside_internals import draw_segments
from gui.toolkit.theme import Badge, faded
from gui.views.base.marks import draw_markers
from gui.views.base.paths import MAX_DOTS, dots_apart

MANY_SEGMENTS, MANY_IN_A_DRAFT = 1_500, 500
"""A path of more is drawn with the finest pen, which is far quicker."""
OCCLUDED_OPACITY = 0.45
"""The opacity of a marker that is behind a hill, or off the surface."""


class SurfacePath(NamedTuple):
    """A SurfacePath is the visible part of one run's path on the surface, in pixels."""

    run: Run
    label: str
    badge: Badge
    segments: Floats
    steps: Integers
    dots: Floats
    """The early steps that are in sight, and far enough apart to be marked one by one."""
    dot_steps: Integers


class SurfacePaths:
    """SurfacePaths draws every run on a rendered surface."""

    def __init__(self, workspace: Workspace) -> None:
        self.wants_draft = False
        self._workspace = workspace
        self._project = lru_cache(maxsize=MOST_SOLVERS)(_project)
        self._paths: list[SurfacePath] | None = None

    def forget(self) -> None:
        """Drop the cached paths, because the runs or the rendering have changed."""
        self._paths = None

    def on(self, rendering: Rendering) -> list[SurfacePath]:
        """Return the paths on a rendering. The run in focus comes last, to be drawn on top."""
        results = self._workspace.results
        if self._paths is None and results:
            badges = self._workspace.theme.badges(results.scene.solvers)
            paths = map(partial(self._trace, rendering), results.runs, results.brief_labels, badges)
            self._paths = sorted(paths, key=lambda path: path.run is results.focus)
        return self._paths or []

    def _trace(self, rendering: Rendering, run: Run, label: str, badge: Badge) -> SurfacePath:
        projected = self._project(rendering.mesh, run, run.trace.last)
        early = min(MAX_DOTS, run.trace.last)
        pixels, is_there, is_seen = rendering.find(run.trace.iterates(0, early).rows[:, X:])
        apart = dots_apart(pixels, self._workspace.theme.em)
        apart = apart[(is_there & is_seen)[apart]]
        return SurfacePath(run, label, badge, *projected.seen_in(rendering), pixels[apart], apart)

    def draw_whole(self, painter: QPainter, rendering: Rendering) -> None:
        if not self._workspace.scene.views.hides_ahead:
            for path in self.on(rendering):
                self._stroke(painter, path, len(path.steps), faded(path.badge.colour, 0.45), 0.14)

    def draw_so_far(self, painter: QPainter, rendering: Rendering) -> None:
        for path in self.on(rendering):
            step, radius = self._workspace.step_of(path.run), 0.22 * self._workspace.theme.em
            count = int(path.steps.searchsorted(step, "right"))
            self._stroke(painter, path, count, QColor(path.badge.colour), 0.19)
            draw_markers(painter, path.dots[path.dot_steps < step], path.badge, radius)

    def heads(self, rendering: Rendering) -> tuple[Floats, Mask, Mask]:
        """Return each run's pixels at the cursor, and whether it is on the surface, and visible."""
        rows = [self._workspace.row_of(path.run)[X:] for path in self.on(rendering)]
        return rendering.find(np.array(rows))

    def draw_heads(
        self, painter: QPainter, rendering: Rendering, heads: tuple[Floats, Mask, Mask]
    ) -> None:
        """Mark each run's current step. One that is off the surface is hollow, on the box."""
        theme = self._workspace.theme
        for path, pixels, is_there, is_seen in zip(self.on(rendering), *heads, strict=True):
            badge, rim = path.badge, theme.card
            if not is_there:
                badge, rim = badge._replace(colour=theme.card), badge.colour
            painter.setOpacity(OCCLUDED_OPACITY if is_there and not is_seen else 1)
            draw_markers(painter, pixels[None], badge, 0.42 * theme.em, rim)
        painter.setOpacity(1)

    def _stroke(
        self, painter: QPainter, path: SurfacePath, count: int, ink: QColor, ems: float
    ) -> None:
        is_fine = len(path.steps) > (MANY_IN_A_DRAFT if self.wants_draft else MANY_SEGMENTS)
        cap = Qt.PenCapStyle.SquareCap if ink.alpha() == 255 else Qt.PenCapStyle.FlatCap
        painter.setPen(QPen(ink, 0 if is_fine else ems * self._workspace.theme.em, c=cap))
        draw_segments(painter, path.segments[:count])


def _project(mesh: Mesh, run: Run, last: int) -> ProjectedPath:
    """Project a run's path. `last` is in the cache's key, so a longer run is projected anew."""
    steps = run.trace.decimated
    return project_path(mesh, steps.numbers, mesh.contours.plane.project(steps.rows[:, X:]))
