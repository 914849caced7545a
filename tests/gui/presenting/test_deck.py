"""The scenes on either side of a slide are drawn up before they are shown."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.presenting.page import Page
from gui.state.worker import Worker
from tests.gui.lecturer import spot
from tests.gui.presenting.test_presenting import Key, click

PICTURES = {"landscape", "surface", "shading", "mapping", "fields"}
LESSON = """
format = 1

[[scene]]
function = "himmelblau"
show = ["landscape", "surface"]

[[scene]]
function = "booth"
caption = "With $x^2$"
sliders = ["step_size"]
show = ["surface", "landscape", "step"]

[[scene]]
source = "heart"
show = ["landscape", "loss"]

[[scene]]
function = "beale"
show = ["landscape"]
"""


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "talk.toml").write_text(LESSON, encoding="utf-8")
    return tmp_path / "talk.toml"


def picture(hall):
    return hall.projection.grab().toImage()


def test_a_neighbour_is_complete_at_once_forwards_and_backwards(hall, monkeypatch):
    begun, submit = [], Worker.submit
    monkeypatch.setattr(Worker, "submit", lambda *a: (begun.append(a[0].name), submit(*a)))
    for by in (1, 1, 1, -1, -1, -1):
        begun.clear()
        hall.session.turn(by, at_last_stop=by < 0)
        assert not PICTURES & {*begun}
        plots = [plot for plot in hall.slide.cards.plots if plot.isVisible()]
        pictures = [plot.contour_layer.rendered for plot in plots if hasattr(plot, "contour_layer")]
        pictures += [plot.renderer.rendering for plot in plots if hasattr(plot, "renderer")]
        assert pictures and all(pictures)
        first = picture(hall)
        hall.settle()
        assert picture(hall) == first
    assert len(hall.projection.findChildren(Page)) == 3


def test_a_page_that_was_prepared_steers_the_windows_scene(hall):
    click(hall, Key.Key_End, Key.Key_PageDown, Key.Key_End, Key.Key_PageDown)
    landscape = next(plot for plot in hall.slide.cards.plots if hasattr(plot, "contour_layer"))
    hall.drag(landscape.viewport(), spot(landscape, 0, 0), spot(landscape, -0.3, 0.2))
    assert hall.session.is_modified and hall.run.start[1] == pytest.approx(-0.3, abs=0.03)


def test_a_jump_and_an_undo_show_the_scene_that_is_open(hall):
    for move in (lambda: hall.session.go_to(3), hall.session.undo, lambda: hall.session.go_to(1)):
        move()
        hall.settle()
        assert hall.slide.workspace.results is hall.results
        assert tuple(hall.slide.shown) == hall.session.scene.show


def test_nothing_is_prepared_during_playback_or_kept_after_the_presentation(hall):
    hall.playback.set_speed(0.25)
    hall.session.go_to(2)
    hall.settle()
    hall.session.turn(-1)
    hall.playback.toggle()
    hall.settle()
    pages = hall.projection.findChildren(Page)
    assert hall.playback.playing and hall.session.lesson.scenes[0] not in [
        page.scene for page in pages
    ]
    QTest.keyClick(hall.projection.windowHandle(), Qt.Key.Key_Escape)
    assert not any(page.standby.results for page in pages)
