"""Labels, remarks and the overlays that teach, in the window and exported."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
from PySide6.QtCore import QRectF, Qt

from engine.cli.commands import run_command
from engine.lessons.format import FORMAT, scene_from_plain, scene_to_plain
from engine.scene.view_settings import LandscapeSettings
from gui.export.writing import draw
from gui.toolkit.theme import LIGHT
from gui.views.base.labels import Label, LabelPlacer
from gui.views.base.stroke import Stroke
from tests.gui.lecturer import spot
from tests.gui.views.accessors import settings_of

EIGHT = "gradient-descent momentum nesterov adam newton bfgs trust-region nelder-mead"


def written(plot):
    plot.grab()
    return [placed.label.text for placed in plot.names.prepare().placed]


def test_labels_never_cover_each_other_or_a_marker_or_leave_the_view(qapp):
    chance, view = np.random.default_rng(0), QRectF(0, 0, 300, 200)
    for spread in (3, 30, 150) * 10:
        points = (chance.uniform((0, 0), (300, 200)) + chance.normal(0, spread, (9, 2))).clip(
            0, 200
        )
        labels = LabelPlacer(None, LIGHT, view, [])
        labels.keep_clear(points, 0.4)
        for point in points:
            labels.place(Label("w" * chance.integers(1, 12), point[None], "black"))
        boxes = [placed.box.adjusted(0.5, 0.5, -0.5, -0.5) for placed in labels.placed]
        markers = [QRectF(x - 5, y - 5, 10, 10) for x, y in points]
        assert len(boxes) >= 2 and all(map(view.contains, boxes))
        assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
        assert not any(box.intersects(marker) for box in boxes for marker in markers)


def test_a_zigzag_that_would_be_a_block_is_kept_open():
    steps = np.arange(600)
    pixels = np.c_[100 + 0.25 * steps, 250 + 100 * (-1.001) ** steps]
    assert 15 < len(Stroke(steps, pixels, QRectF(0, 0, 500, 500), keeps_open=True)) < 45
    assert len(Stroke(steps, pixels, QRectF(0, 0, 500, 500))) == 599


def test_a_race_of_eight_has_a_key_and_remarks_move_nothing(launch):
    solvers = [word for name in EIGHT.split() for word in ("--solver", name)]
    app = launch("--function", "rosenbrock", "--max-steps", 200, *solvers, size=(1024, 768))
    landscape = app.landscape
    assert written(landscape) == ["minimum", "start"]
    assert landscape.key.isVisible()
    assert landscape.key.accessibleDescription() == ", ".join(app.results.labels)
    frame = landscape.frame
    assert "tiny step" in landscape.remarks["step"]
    app.press(Qt.Key.Key_End)
    app.picture()
    assert not landscape.remarks["step"] and landscape.frame == frame


def test_values_saddles_and_the_chord_are_ticked_dragged_and_saved(launch):
    app = launch("--function", "x^2 - y^2 + y^4/4", size=(1600, 1000))
    landscape = app.landscape
    for entry in ("Contour values", "Saddles", "A chord"):
        app.choose(landscape.choice, entry)
    texts = written(landscape)
    assert "saddle, λ = −2 and 2" in texts
    assert len({*texts} & {*app.contour_layer.rendered.contours.names}) >= 6
    for end, goal in ((0, (0.3, -1.4)), (2, (0.3, 1.4))):
        grip = spot(landscape, *settings_of(app, LandscapeSettings).chord[end : end + 2])
        app.drag(landscape.viewport(), grip, spot(landscape, *goal))
    assert landscape.chord.inset.isVisible()
    assert landscape.chord.inset.remarks[""].startswith("Not convex: 1 above")
    app.drag(landscape.viewport(), spot(landscape, 0.3, 0.7), spot(landscape, 1.3, 0.7))
    scene = app.workspace.scene
    assert np.allclose(scene.views[LandscapeSettings].chord, (1.3, -1.4, 1.3, 1.4), atol=0.05)
    assert scene_from_plain(scene_to_plain(scene), FORMAT) == scene
    app.choose(landscape.choice, "A chord")
    assert not landscape.chord.inset.isVisible()


def test_a_chord_on_a_curve_is_dragged(launch):
    app = launch("--function", "x^4 - 2x^2", "--chord=-1,-0.7")
    graph = app.control("Loss landscape")
    assert graph.remarks["chord"] == "No point found above this chord."
    app.drag(graph.viewport(), spot(graph, -0.7, -0.74), spot(graph, 1, 0))
    assert graph.remarks["chord"].startswith("Not convex: 1 above")


def test_guessing_leaves_the_landing_point_in_view(launch):
    app = launch("penguins", "--hold", "intercept=0.5", "--start=1,-6", "--solver", "newton")
    app.press(Qt.Key.Key_P)
    app.settle()
    landing = app.run.trace.state(1).point.x
    assert app.landscape.frame.rect.contains(app.landscape.frame.point(*landing))


def test_the_surface_fills_its_card_and_shows_the_step(launch):
    app = launch("--function", "himmelblau", "--solver", "newton", "--start=1,1")
    app.choose("The large view", "Surface")
    surface = app.control("Surface")
    surface.grab()
    assert "step" in [label.text for label in surface.overlay.annotations.labels]
    height, width = np.divide(surface.renderer.rendering.pixels.shape, surface.devicePixelRatioF())
    assert width > 0.75 * surface.width() and height > 0.8 * surface.height()


def test_the_overlays_are_exported(qapp, tmp_path):
    options = "--view landscape --overlay saddles --overlay values --chord=-2.805,3.131,3,2"
    command = ["export", "--function", "himmelblau", *options.split()]
    assert run_command([*command, "-o", str(tmp_path / "a.svg")], None, draw) == 0
    words = [each.text or "" for each in ElementTree.parse(tmp_path / "a.svg").iter()]
    assert "Not convex: 71 above the chord." in words
    assert any(each.startswith("maximum") for each in words)
    assert sum(each.isdigit() and int(each) > 50 for each in words) >= 4
