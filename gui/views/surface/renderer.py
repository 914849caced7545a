"""This module samples a surface and renders it, each in a thread."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from PySide6.QtGui import QColor

from engine.common.values import Bounds
from engine.core.problem import Problem
from engine.jit.precompile import precompile
from engine.scene.view_settings import HeightScale
from engine.viewmodels.landscape.contours import Contours, sample_contours
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.render3d.camera import Camera
from engine.viewmodels.render3d.mesh import build_mesh
from engine.viewmodels.render3d.raster import rasterize
from engine.viewmodels.render3d.shading import Colour, Rendering, palette_of, render
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.worker import Task
from gui.state.workspace import Workspace
from gui.toolkit.theme import Theme
from gui.views.surface.axes3d import room_for_box


class MeshRequest(NamedTuple):
    problem: Problem
    plane: Plane
    bounds: Bounds


class RenderRequest(NamedTuple):
    angles: tuple[float, float]
    scale: HeightScale | None
    size: tuple[int, int]
    theme: Theme
    density: float


class SurfaceRenderer:
    """A SurfaceRenderer samples and renders in threads, keeping the old image meanwhile."""

    def __init__(self, workspace: Workspace, show: Callable[[], object]) -> None:
        self.rendering: Rendering | None = None
        self._show = show
        self._sampler, self._shader = workspace.worker("surface"), workspace.worker("shading")
        self._renders = CoalescingWorker(self._shader)
        self._build_mesh = lru_cache(maxsize=1)(build_mesh)
        self._mesh_request: MeshRequest | None = None
        self._awaited = False
        self._sampled: tuple[MeshRequest, Contours] | None = None
        self._view_request: RenderRequest | None = None
        self._wants_draft = False
        self._requested: object = None
        self._is_draft = False

    def want(
        self, mesh_request: MeshRequest, view_request: RenderRequest, wants_draft: bool
    ) -> None:
        """Request a rendering. The first is a draft, and so is any during a drag."""
        if mesh_request != self._mesh_request:
            if (
                self._mesh_request is None
                or self._mesh_request.plane.identity != mesh_request.plane.identity
            ):
                self.rendering, self._sampled, self._awaited = None, None, False
                self._give_up()
            self._mesh_request = mesh_request
            if (contours := self._reusable(mesh_request)) and not self._sampler.task:
                self._sampled = mesh_request, contours
            elif not (self._awaited and self._sampler.task):
                self._sample(mesh_request)
        self._view_request, self._wants_draft = view_request, wants_draft
        self._request_render()

    def _reusable(self, wanted: MeshRequest) -> Contours | None:
        """Return the heights that are in hand, if only a constraint has moved."""
        if self._sampled and self._sampled[0].bounds == wanted.bounds:
            contours = self._sampled[1]
            if wanted.plane.differs_only_in_constraints(contours.plane):
                return replace(contours, plane=wanted.plane)
        return None

    def rest(self) -> None:
        """Drop the work in hand. It is begun again when it is next wanted."""
        if self._sampler.task:
            self._sampler.cancel()
            self._mesh_request = None
        if self._shader.task:
            self._give_up()

    def _give_up(self) -> None:
        self._renders.cancel()
        self._requested = None

    def _sample(self, mesh_request: MeshRequest) -> None:
        def job(task: Task) -> None:
            best = mesh_request.problem.reference.loss
            exists = mesh_request.problem.reference.exists
            for contours in sample_contours(
                mesh_request.plane, mesh_request.bounds, best, exists, task.progress
            ):
                task.post(self._receive_contours, (mesh_request, contours))

        self._awaited = True
        self._sampler.submit(job)

    def _receive_contours(self, sampled: tuple[MeshRequest, Contours]) -> None:
        self._sampled, self._awaited = sampled, False
        self._request_render()
        if self._mesh_request and self._mesh_request != sampled[0]:
            self._sample(self._mesh_request)

    def _request_render(self) -> None:
        if not (self._sampled and self._view_request):
            return
        request, draft = (
            (*self._sampled, self._view_request),
            self._wants_draft or not self.rendering,
        )
        if request == self._requested and (draft or not self._is_draft):
            return
        if draft and self.rendering and not self._is_draft:
            self._renders.cancel()  # a drag doesn't wait for a smooth image to be finished
        self._requested, self._is_draft = request, draft
        self._renders.request((request, draft), partial(self._render, *request, draft))

    def _render(
        self,
        mesh_request: MeshRequest,
        contours: Contours,
        view_request: RenderRequest,
        draft: bool,
        task: Task,
    ) -> None:
        precompile([rasterize.name], task.progress)
        mesh = self._build_mesh(contours, mesh_request.problem, view_request.scale)
        theme = view_request.theme
        room = room_for_box(view_request.size, view_request.angles, theme.em, bool(mesh.remark))
        camera = Camera(*view_request.angles, tuple(mesh.half), room)
        palette = palette_of(tuple(map(_channels, theme.heights)), _channels(theme.contour))
        line = max(0.06 * theme.em, 1.0)
        rendering = render(mesh, camera, palette, line, view_request.density, draft, task.progress)
        task.post(self._receive_rendering, rendering)

    def _receive_rendering(self, rendering: Rendering) -> None:
        self.rendering = rendering
        self._show()
        self._request_render()


def _channels(name: str) -> Colour:
    colour = QColor(name)
    return colour.red(), colour.green(), colour.blue()
