"""This module shows the landscape as a shaded surface with the paths on it. A drag turns it."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHideEvent, QImage, QMouseEvent, QPainter, QPen

from engine.common.arrays import Floats, Mask
from engine.scene.view_settings import HeightScale, LandscapeSettings, SurfaceSettings
from engine.viewmodels.landscape import framing, titles
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.render3d.camera import turned
from engine.viewmodels.render3d.path_projection import project_boundary
from engine.viewmodels.render3d.shading import Rendering
from engine.viewmodels.segments import points_along
from gui.state.workspace import Workspace
from gui.toolkit.pyside_internals import draw_segments
from gui.toolkit.theme import Badge
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.export_mode import is_exporting
from gui.views.base.key import MAX_NAMED_PATHS, RaceKey
from gui.views.base.labels import LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.names import Names
from gui.views.base.paths import name_paths
from gui.views.base.plot import REMARK_MARGIN, Plot
from gui.views.base.shapes import draw_optimum, name_ends
from gui.views.landscape.plane_chooser import PlaneChooser
from gui.views.landscape.plane_tip import PlaneTip
from gui.views.landscape.region_layer import name_boundaries
from gui.views.surface.axes3d import Axes3d
from gui.views.surface.paths import OCCLUDED_OPACITY, SurfacePaths
from gui.views.surface.renderer import MeshRequest, RenderRequest, SurfaceRenderer
from gui.views.surface.step_shapes import SurfaceShapes

ROOMY = 18
"""The height in ems from which the paths and the step are labelled."""
TURNS = {
    "Turn left": (-0.1, 0.0),
    "Turn right": (0.1, 0.0),
    "Look from higher": (0.0, 0.06),
    "Look from lower": (0.0, -0.06),
}
"""Each command turns the surface as a drag by these shares of the view would."""
SCALES: dict[HeightScale | None, str] = {
    None: "Automatic heights",
    "linear": "Linear heights",
    "logarithmic": "Logarithmic heights",
}


class SurfaceView(Plot):
    """A SurfaceView shows the loss as a shaded 3-D surface, with the runs' paths on it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Surface")
        self.margins.hide()
        self.plane: Plane | None = None
        self.renderer = SurfaceRenderer(workspace, self._redraw)
        self.paths = SurfacePaths(workspace)
        self._picture_layer = self.layer(self._draw_background, cached=True)
        self._live = self.layer(self._draw_live)
        self.overlay = SurfaceShapes(self, lambda: self._current)
        self.names = Names(self, self._place_names)
        self.layer(self._draw_names)
        self._taken: list[QRectF] = []
        self._ends: list[tuple[Floats, Mask, Mask]] = []
        """Where the optima and the start are, as `Rendering.find` tells it."""
        self._drag_start: QPointF | None = None
        self._turning: tuple[float, float] | None = None
        """The angles during a drag. The Scene gets them at its end, to spare the other views."""
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.choice = Dropdown("What the surface shows", self._fill_menu, style="link")
        self.card = Card("Surface", self, self.choice)
        self.tip = PlaneTip(workspace, self.choice, "Click for its heights and its angle.")
        self.key = RaceKey(workspace)
        self.card.underline(self.key)
        self._chooser = PlaneChooser(workspace, self._follow)
        workspace.changed.connect(self._follow)
        workspace.runs_advanced.connect(self._follow)
        workspace.playback.moved.connect(self._follow_cursor)

    @property
    def _settings(self) -> SurfaceSettings:
        return self.workspace.scene.views[SurfaceSettings]

    @property
    def _angles(self) -> tuple[float, float]:
        return self._settings.azimuth, self._settings.elevation

    @property
    def _current(self) -> Rendering | None:
        """The rendering, unless it is still that of a problem with other parameters."""
        rendering, results = self.renderer.rendering, self.workspace.results
        size = rendering and rendering.mesh.contours.plane.objective.size
        return rendering if results and size == results.problem.objective.size else None

    def _follow_cursor(self) -> None:
        self._live.update()
        if self.workspace.scene.views[LandscapeSettings].plane == "iterate":
            self._follow()

    def _follow(self) -> None:
        results = self.workspace.results
        if not (results and self.isVisible()) or len(results.problem.free) < 2:
            return
        problem, views = results.problem, results.scene.views
        plane = self.plane = self._chooser.choose(results, self.plane)
        title = self._chooser.describe(results, plane).replace("Contours of", "Graph of")
        self.tip.watch(plane)
        self.key.follow()
        self.choice.show_text(title, titles.widest(title))
        self.card.title.show_text(problem.vocabulary.titled("surface"))
        self.card.note(titles.caveat(plane, problem))
        bounds = views[LandscapeSettings].bounds or framing.usual_bounds(results, plane)
        self._mesh_request = MeshRequest(problem, plane, bounds)
        self._request_render()
        rendering = self.renderer.rendering
        if not rendering or rendering.mesh.contours.plane.objective is problem.objective:
            self._redraw()  # a function that a slider has reshaped waits for its new picture

    def _request_render(self) -> None:
        density = self.devicePixelRatioF()
        if is_exporting(self):  # a figure may be scaled up as it is drawn, or as it is read
            density = max(getattr(self.window(), "scale", 1.0), 2.0)
        angles = self._turning or self._angles
        self.paths.wants_draft = bool(self._turning) or self.workspace.is_steering
        view = RenderRequest(
            angles, self._settings.heights, self.size().toTuple(), self.theme, density
        )
        self.renderer.want(self._mesh_request, view, self.paths.wants_draft)

    def _redraw(self) -> None:
        self.paths.forget()
        self.names.forget()
        self._picture_layer.update()
        self._live.update()

    def _arrange(self) -> None:
        """Fill the widget with the layers. There are no margins, as the axes are in a layer."""
        if self.isVisible():
            self.box.setGeometry(QRectF(self.rect()))
            self.cover_layers()
            self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._drag_start = self._turning = None
        self.renderer.rest()
        self.paths.forget()
        self.tip.watch(None)

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.plane:
            self._drag_start = event.position()
            self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_start is not None and event.buttons():
            move = (event.position() - self._drag_start) / max(self.width(), self.height())
            self._turning = turned(self._angles, move.x(), move.y())
            self._request_render()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        angles, self._drag_start, self._turning = self._turning, None, None
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        if angles:
            self.workspace.change_views(azimuth=angles[0], elevation=angles[1])
            self._follow()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._reset()

    def _reset(self) -> None:
        usual = SurfaceSettings()
        self.workspace.change_views(azimuth=usual.azimuth, elevation=usual.elevation)

    def _fill_menu(self, menu: Menu) -> None:
        change = self.workspace.change_views
        menu.one_of(SCALES, self._settings.heights, lambda name: change(heights=name))
        menu.addSeparator()
        for title, way in TURNS.items():
            azimuth, elevation = turned(self._angles, *way)
            menu.command(title, partial(change, azimuth=azimuth, elevation=elevation))
        menu.command("Look from above", lambda: change(azimuth=0.0, elevation=90.0))
        menu.command("Reset the angle (double-click)", self._reset)

    # The layers

    def _draw_background(self, painter: QPainter) -> None:
        rendering = self.renderer.rendering
        results = self.workspace.results
        view = QRectF(self.rect())
        self.remark(rendering.mesh.remark if rendering else "")
        if not (rendering and results):
            painter.setFont(self.theme.font(0.9))
            painter.setPen(QColor(self.theme.quiet))
            painter.drawText(view, Qt.AlignmentFlag.AlignCenter, "Computing…")
            return
        mesh, quantity = rendering.mesh, results.problem.vocabulary.loss
        across, along = titles.axis_titles(mesh.contours.plane, results.problem)
        axes = Axes3d(rendering, (across, along, mesh.heights.title(quantity)), self.theme)
        axes.draw_walls(painter)
        _draw_rendering(painter, rendering, smoothly=not self.paths.wants_draft)
        self._taken = axes.draw_words(painter, view)
        painter.setPen(QPen(QColor(self.theme.ink), 0.13 * self.theme.em))
        for _, segments in _boundaries(rendering):
            draw_segments(painter, segments)
        self.paths.draw_whole(painter, rendering)

    def _draw_live(self, painter: QPainter) -> None:
        rendering, results, theme = self.renderer.rendering, self.workspace.results, self.theme
        if not (rendering and results):
            return
        self.paths.draw_so_far(painter, rendering)
        self.names.prepare()
        (lowest, are_there, are_seen), (start, is_there, is_seen) = self._ends
        marks = [QPointF(*pixels) for pixels in lowest[are_there].tolist()]
        for mark, seen in zip(marks, are_seen[are_there], strict=True):
            painter.setOpacity(1 if seen else OCCLUDED_OPACITY)
            draw_optimum(painter, mark, theme)
        painter.setOpacity(1 if is_seen[0] and is_there[0] else OCCLUDED_OPACITY)
        draw_markers(painter, start, Badge(theme.card, "circle"), 0.55 * theme.em, theme.ink)
        painter.setOpacity(1)

    def _place_names(self) -> LabelPlacer:
        rendering, results = self.renderer.rendering, self.workspace.results
        assert rendering
        assert results
        paths, (optima, name) = self.paths.on(rendering)[::-1], framing.optima(results)
        named = [(path.label, path.badge, points_along(path.segments)) for path in paths]
        top = QRectF(0, 0, self.width(), self.theme.px(REMARK_MARGIN))
        taken = [*self._taken, *[top] * bool(rendering.mesh.remark)]
        edges = [(index, points_along(segments)) for index, segments in _boundaries(rendering)]
        labels = self.labels(None, [*(each[2] for each in named), *dict(edges).values()], taken)
        self._ends = [rendering.find(optima), rendering.find(results.focus.start[None])]
        (lowest, are_there, _), (start, _, _) = self._ends
        name_ends(labels, self.theme, start, lowest[are_there], name)
        if self._is_roomy:
            constraints = rendering.mesh.contours.plane.objective.constraints
            name_boundaries(labels, self.theme, constraints, edges)
        is_hidden = results.scene.views.hides_ahead
        if 1 < len(paths) <= MAX_NAMED_PATHS and self._is_roomy and not is_hidden:
            name_paths(labels, named, self.theme.em)
        return labels

    @property
    def _is_roomy(self) -> bool:
        return self.frame.height > ROOMY * self.theme.em

    def _draw_names(self, painter: QPainter) -> None:
        if (rendering := self.renderer.rendering) and self.workspace.results:
            step = self.overlay.annotations
            step = step if self._is_roomy else step._replace(labels=())
            heads = self.paths.heads(rendering)
            self.names.draw(painter, heads[0], step)
            self.paths.draw_heads(painter, rendering, heads)


def _boundaries(rendering: Rendering) -> list[tuple[int, Floats]]:
    """Return each constraint's place, and the pixels of its edge of the region that are seen."""
    mesh, region = rendering.mesh, rendering.mesh.region
    if region is None:
        return []
    lines = ((e.constraint, e.edge if region.has_edges else e.whole) for e in region.boundaries)
    seen = (
        (i, project_boundary(mesh, each).seen_in(rendering)[0]) for i, each in lines if len(each)
    )
    return [(index, segments) for index, segments in seen if len(segments)]


def _draw_rendering(painter: QPainter, rendering: Rendering, smoothly: bool) -> None:
    height, width = rendering.pixels.shape
    image = QImage(rendering.pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
    box = QRectF(0, 0, width / rendering.density, height / rendering.density)
    box.translate(*rendering.corner.tolist())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smoothly)
    painter.drawImage(box, image)
    painter.restore()
