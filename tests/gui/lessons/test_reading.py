"""Reading a lesson in the window, with its sliders and its scenes of words alone."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QPlainTextEdit, QWidget

from engine.lessons.format import from_toml, to_toml
from engine.scene.scene import SliderRange

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
LESSON = r"""
format = 2
title = "Week 3"

[[scene]]
title = 'The rate in $\kappa$'
caption = '''
> **Theorem.** $$\frac{\kappa - 1}{\kappa + 1}$$
---
Proof.'''
notes = "Secret"

[[scene]]
caption = "First\n---\nLast"
function = "quadratic"
start = ["kappa", 1]
stops = [0, 2]
show = ["landscape"]
sliders = ["kappa"]

[[scene]]
caption = "Degree {degree}"
source = "heart"
solver = [{ name = "newton" }]
stops = ["end"]
sliders = ["degree", "l2"]
"""


@pytest.fixture
def app(launch, tmp_path):
    (tmp_path / "week.toml").write_text(LESSON)
    return launch(tmp_path / "week.toml", size=(1024, 768))


def text_on_show(app):
    readers = {QLabel: QLabel.text, QLineEdit: QLineEdit.text}
    readers[QPlainTextEdit] = QPlainTextEdit.toPlainText
    shown = [each for each in app.window.findChildren(QWidget) if each.isVisible()]
    return " ".join(
        read(each) for each in shown for kind, read in readers.items() if isinstance(each, kind)
    )


def click(app, name):
    app.click(name)
    app.qtbot.waitUntil(lambda: not app.playback.playing)
    app.settle()
    return app.session.place, app.window.controller.slide.caption.text.split()[-1]


def test_next_and_back_go_through_every_part_of_every_scene(app):
    assert not app.control("Back").isEnabled()
    place = app.control("Next").mapTo(app.window, QPoint())
    seen = [click(app, "Next") for _ in range(4)]
    assert seen == [(0, "Proof."), (1, "First"), (1, "Last"), (2, "1")]
    assert not app.control("Next").isEnabled() and "Janosi" in text_on_show(app)
    assert app.control("Next").mapTo(app.window, QPoint()) == place
    assert [click(app, "Back") for _ in range(3)] == seen[2::-1]
    assert not app.document.is_unsaved


def test_latex_and_notes_are_one_click_away_and_not_shown_before(app):
    assert not any(each in text_on_show(app) for each in ("Secret", "\\", "$"))
    assert app.control("List of scenes").item(0).text() == "1  The rate in κ"
    app.control("List of scenes").setFocus()
    app.press(Key.Key_Delete)
    assert len(app.session.lesson.scenes) == 3
    app.click("Edit the lesson")
    assert "Secret" in text_on_show(app) and r"\frac" in text_on_show(app)
    app.click("Read")
    assert "Secret" not in text_on_show(app)


@pytest.mark.parametrize("key", [Key.Key_K, Key.Key_N])
def test_a_capture_or_a_new_lesson_goes_to_editing(app, key):
    app.press(key, CTRL)
    assert app.control("Lesson title") and not app.session.is_reading


def test_a_reader_sees_the_scene_s_views_moves_its_sliders_and_can_explore(app):
    app.session.go_to(1)
    app.settle()
    assert [*app.window.controller.slide.shown] == ["landscape"] and not app.page.isVisible()
    app.type_into("Condition number κ", "3")
    assert app.run.start.tolist() == [3, 1]
    app.session.go_to(2)
    app.settle()
    slider = app.control("Degree slider")
    app.drag(slider, QPoint(5, 5), slider.place_of(2 / 7).toPoint())
    assert app.window.controller.slide.caption.text == "Degree 3" and len(app.problem.names) == 10
    click(app, "Reset the scene")
    assert app.model.degree == 1
    app.click("Optimize")
    assert app.page.isVisible() and app.sidebar.tabs["Set-up"].isChecked()


def test_words_alone_are_added_typed_and_presented(launch):
    app = launch()
    app.press(Key.Key_K, CTRL | Qt.KeyboardModifier.ShiftModifier)
    app.settle()
    app.write("Plan")
    app.write_in("Scene caption", "- *One*")
    assert app.session.scene.is_words_alone and not app.page.isVisible()
    assert from_toml(to_toml(app.session.lesson)) == app.session.lesson
    app.press(Key.Key_F5)
    app.settle()
    caption = app.slide.caption
    assert (caption.title, caption.text, app.slide.shown) == ("Plan", "One", {})
    assert caption.em > 1.5 * app.projected_theme.em and not caption.is_cut


def test_a_slider_is_chosen_and_given_a_range_in_the_editor(launch):
    app = launch()
    app.press(Key.Key_K, CTRL)
    app.choose("Sliders on the slide", "L2 penalty", "Max. steps")
    app.type_into("Highest L2 penalty", "2")
    app.click("Logarithmic L2 penalty")
    app.type_into("Lowest L2 penalty", "-1")
    assert "0 or more" in app.banner_text
    assert app.session.scene.sliders == ("l2", "max_steps")
    assert app.session.scene.ranges == (("l2", SliderRange(1e-4, 2)),)
    app.press(Key.Key_F5)
    app.settle()
    (slider,) = (
        each
        for each in app.footer.findChildren(QWidget)
        if "L2 penalty sl" in each.accessibleName()
    )
    app.drag(slider, QPoint(5, 5), slider.place_of(1).toPoint() + QPoint(3, 0))
    assert app.model.l2 == 2


def test_a_letter_has_its_own_range_in_the_sidebar_and_a_start_follows_it(launch):
    app = launch("--function", "x^2 + a y^2")
    app.click("Range of a")
    app.type_into("Highest a", "100")
    app.click("Logarithmic a")
    app.click("Start and stop")
    app.type_into("Start of x", "2a")
    slider = app.control("a slider")
    app.drag(slider, QPoint(5, 5), slider.place_of(0.5).toPoint())
    assert app.run.start[0] == 2 * app.problem.sliders["a"][1] == pytest.approx(20, abs=1)
    app.press(Key.Key_K, CTRL)
    assert app.session.scene.ranges == (("a", SliderRange(1, 100, log=True)),)
    assert app.session.scene.start[0] == "2a"


def test_a_long_caption_shrinks_to_its_share_and_nothing_passes_the_edge(app):
    app.session.go_to(1)
    app.settle()
    slide, sizes = app.window.controller.slide, []
    wide = "$$" + "+".join(["a_1"] * 60) + "$$\n" + "w" * 200
    for caption in ("Short", f"{wide}\n" + "- an item\n" * 14):
        app.session.edit_presentation(caption=caption)
        app.settle()
        sizes.append(slide.caption.em)
        assert not slide.caption.is_cut and slide.caption.height() <= slide.height() / 2
    assert sizes[0] > app.workspace.theme.em > sizes[1]
    image = slide.caption.grab().toImage()
    edge = {image.pixel(image.width() - 1, y) for y in range(image.height())}
    assert len(edge) == 1
