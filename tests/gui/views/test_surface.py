"""The shaded surface, in the window and exported."""

from xml.etree import ElementTree

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from engine.cli.commands import run_command
from engine.problems.function.spec import FunctionSpec
from engine.scene.view_settings import SurfaceSettings
from gui.export.writing import draw
from gui.views.surface.view import SurfaceView
from tests.gui.lecturer import LEFT, spot
from tests.gui.views.accessors import settings_of

SVG = "{http://www.w3.org/2000/svg}"


def rendering_of(app):
    return surface_of(app).renderer.rendering


def plane_of(app):
    return rendering_of(app).mesh.contours.plane


def surface_of(app):
    app.settle()
    return app.page.findChild(SurfaceView)


def pixels_of(view):
    image = view.grab().toImage()
    return np.frombuffer(image.constBits(), np.uint32).copy()


def test_a_drag_turns_it_as_one_change_and_a_double_click_resets_it(launch):
    app = launch("--function", "himmelblau")
    view, runs = surface_of(app), app.results.runs
    assert view.isVisible()
    app.drag(view.viewport(), QPoint(100, 60), QPoint(180, 40))
    turned, camera = settings_of(app, SurfaceSettings), view.renderer.rendering.camera
    assert (
        turned.azimuth < SurfaceSettings().azimuth
        and turned.elevation < SurfaceSettings().elevation
    )
    assert (camera.azimuth, camera.elevation) == (turned.azimuth, turned.elevation)
    assert len(np.unique(view.renderer.rendering.pixels >> 24)) > 2  # smooth again
    assert app.results.runs == runs
    app.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert rendering_of(app).camera.azimuth == SurfaceSettings().azimuth
    app.drag(view.viewport(), QPoint(100, 60), QPoint(20, 60))
    QTest.mouseDClick(view.viewport(), LEFT)
    assert rendering_of(app).camera.azimuth == SurfaceSettings().azimuth


def test_playback_and_steering_redraw_the_path_but_not_the_surface(launch):
    app = launch("--function", "booth")
    view, landscape = surface_of(app), app.page.landscape
    solid = QColor(view.theme.series[0]).rgb()
    app.workspace.change_views(bounds=landscape.frame.bounds)
    rendering, before = rendering_of(app), pixels_of(view)
    app.playback.go_to(app.playback.last)
    assert (pixels_of(surface_of(app)) == solid).sum() > (before == solid).sum() + 20
    before = pixels_of(view)
    app.drag(landscape.viewport(), spot(landscape, -8, -2), spot(landscape, 5, -6))
    assert (pixels_of(view) != before).any()
    assert view.renderer.rendering is rendering


def test_predict_mode_hides_what_is_to_come(launch):
    app = launch("--function", "booth")
    app.workspace.change_views(predict=True)
    before = pixels_of(surface_of(app))
    app.workspace.change_stop(max_steps=1)
    assert (pixels_of(surface_of(app)) == before).all()


def test_a_table_gets_it_from_the_arrow_and_it_rests_while_hidden(launch):
    app = launch("penguins")
    app.choose("The large view", "Surface")
    view = surface_of(app)
    assert view.choice.shown.startswith("Profile")
    app.choose("What the surface shows", "Logarithmic")
    rendering = view.renderer.rendering
    assert rendering.mesh.heights.title("loss") == "f − f*, log scale"
    app.choose("The large view", "Landscape")
    app.workspace.change_model(l2=0.1)
    assert rendering_of(app) is rendering
    app.choose("The small view", "Surface")
    assert plane_of(app).objective is app.results.problem.objective
    app.workspace.change_views(plane="principal")
    assert plane_of(app) is app.page.landscape.plane
    app.workspace.open_problem(FunctionSpec("x^2"))
    assert not surface_of(app).isVisible()


def test_a_drawing_has_one_image_beneath_lines_and_text(qapp, tmp_path):
    words = ["export", "--function", "rosenbrock", "--view", "surface"]
    assert run_command([*words, "-o", str(tmp_path / "a.svg")], None, draw) == 0
    drawing = ElementTree.parse(tmp_path / "a.svg")
    assert len([*drawing.iter(f"{SVG}image")]) == 1
    assert len([*drawing.iter(f"{SVG}polyline")]) > 50
    words = {each.text for each in drawing.iter(f"{SVG}text")}
    assert {"f, log scale", "x", "y", "start"} <= words
    assert "0.1" not in words  # from a flat plot's margins


def test_it_is_drawn_again_in_another_theme(launch):
    app = launch("--function", "himmelblau")
    view, before = surface_of(app), rendering_of(app)
    light = pixels_of(view)
    app.press(Qt.Key.Key_T)
    assert rendering_of(app) is not before
    assert (pixels_of(view) != light).mean() > 0.9
