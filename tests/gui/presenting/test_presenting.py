import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QColor, QCursor, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from gui.presenting import clicker_keys
from gui.toolkit.theme import LIGHT, for_projection
from gui.toolkit.widgets.slider import Slider
from tests.engine.fits import ROOT
from tests.gui.lecturer import LEFT, spot

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def click(hall, *keys, modifier=Modifier.NoModifier):
    for key in keys:
        QTest.keyClick(hall.projection.windowHandle(), key, modifier)
        hall.qtbot.waitUntil(lambda: not hall.playback.playing)
        hall.settle()
    return hall.session.place, hall.playback.step, hall.workspace.explainer.phase_number


CLICKERS = [
    (Key.Key_PageDown, Key.Key_PageUp),
    (Key.Key_Right, Key.Key_Left),
    (Key.Key_Down, Key.Key_Up),
]


@pytest.mark.parametrize(("forward", "back"), CLICKERS)
def test_two_keys_give_the_whole_lesson_and_go_back_the_same_way(hall, forward, back):
    seen, captions = [click(hall)], [hall.slide.caption.text]
    while (now := click(hall, forward)) != seen[-1]:
        assert now not in seen  # or it would go round for ever
        seen.append(now)
        captions.append(hall.slide.caption.text)
    steps = seen[2][1]
    assert [each[:2] for each in seen[:3]] == [(0, 0), (0, 2), (0, steps)] and steps > 2
    assert seen[3:9] == [(1, step, phase) for step in (1, 2) for phase in range(3)]
    assert len(seen) == 10 and seen[-1][0] == 2 and hall.playback.step == hall.playback.last
    assert captions[:3] == ["How long, with \\alpha = 3?", "Look.", f"It took {steps} steps."]
    assert [click(hall, back) for _ in seen[1:]] == seen[-2::-1]


def test_shift_takes_single_steps_and_the_arrows_do_again_afterwards(hall):
    keys = Key.Key_Right, Key.Key_Right, Key.Key_Right, Key.Key_Right, Key.Key_Left
    assert click(hall, *keys, modifier=Modifier.ShiftModifier)[:2] == (0, 3)
    click(hall, Key.Key_Escape)
    hall.activate()
    hall.press(Key.Key_Right)
    assert hall.playback.step == 4


def test_a_clickers_other_buttons_neither_end_the_lecture_nor_take_its_keys(hall):
    click(hall, Key.Key_F5)
    click(hall, Key.Key_F5, modifier=Modifier.ShiftModifier)
    click(hall, Key.Key_Return, modifier=Modifier.ControlModifier)
    (slider,) = (each for each in hall.footer.findChildren(Slider) if each.isVisible())
    for _ in range(9):
        click(hall, *[Key.Key_Tab] * (not slider.hasFocus()))
    assert hall.projection.isVisible() and slider.hasFocus()
    assert click(hall, Key.Key_Right, modifier=Modifier.KeypadModifier)[:2] == (0, 2)  # as on a Mac
    assert click(hall, Key.Key_Up)[:2] == (0, 0) and not hall.session.is_modified
    click(hall, Key.Key_Left, modifier=Modifier.ShiftModifier)
    assert hall.run.settings["step_size"] < 3


def test_a_text_box_on_the_laptop_keeps_the_arrows_only_while_it_is_typed_in(hall, monkeypatch):
    hall.activate()
    (field := hall.control("Step")).setFocus()
    hall.write("12")
    caret = field.cursorPosition()
    hall.press(Key.Key_Left)
    assert field.cursorPosition() == caret - 1 and hall.playback.step == 0
    monkeypatch.setattr(clicker_keys, "TYPING_SECONDS", 0)
    hall.press(Key.Key_Right)
    assert hall.playback.playing and hall.playback.goal == 2


@pytest.mark.parametrize("ending", ["escape", "close", "unplug", "quit"])
def test_the_display_is_kept_awake_and_no_window_is_left(launch, lesson, monkeypatch, ending):
    holders, destroyed = [], []

    @contextmanager
    def presenting(on_fail):
        holders.append(threading.current_thread())
        yield
        holders.pop()

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.PlatformSurface:
                destroyed.append(event.surfaceEventType().name == "SurfaceAboutToBeDestroyed")
            return False

    monkeypatch.setattr("wakepy.keep.presenting", presenting)
    app = launch(lesson)
    app.press(Key.Key_F5)
    presenter, watcher = app.window.presenter, Watcher()
    app.qtbot.waitUntil(lambda: bool(holders) and presenter.projection.isActiveWindow())
    assert threading.main_thread() not in holders
    handle = presenter.projection.windowHandle()
    handle.installEventFilter(watcher)
    {
        "escape": lambda: QTest.keyClick(handle, Key.Key_Escape),
        "close": presenter.projection.close,
        "unplug": lambda: presenter._on_screen_removed(presenter.screen),
        "quit": app.window.close,
    }[ending]()
    app.qtbot.waitUntil(lambda: not holders)
    assert destroyed == [True] and not presenter.projection.isVisible() and not presenter.screen


def test_a_lecture_goes_on_if_the_display_cannot_be_kept_awake(launch, lesson, monkeypatch):
    threads = []

    def refuse(on_fail):
        threads.append(threading.current_thread())
        raise OSError("no desktop")

    monkeypatch.setattr("wakepy.keep.presenting", refuse)
    app = launch(lesson)
    app.press(Key.Key_F5)
    app.qtbot.waitUntil(lambda: bool(threads) and not threads[0].is_alive())
    assert app.projection.isVisible() and app.window.banner.isHidden()


def test_the_next_scene_is_there_at_once(hall):
    click(hall, Key.Key_End)
    QTest.keyClick(hall.projection.windowHandle(), Key.Key_PageDown)
    assert hall.results.scene.title == "Phases" and hall.results.finished


def test_a_slider_and_the_start_can_be_moved_and_one_key_resets_them(hall):
    before = hall.results.scene
    (slider,) = (each for each in hall.footer.findChildren(Slider) if each.isVisible())
    hall.drag(slider, slider.place_of(0.5).toPoint(), slider.place_of(0.2).toPoint())
    landscape = hall.slide.cards.plots[0]
    hall.drag(landscape.viewport(), spot(landscape, 0, 0), spot(landscape, -0.3, 0.2))
    run = hall.run
    assert run.settings["step_size"] < 0.3 and run.start[1] == pytest.approx(-0.3, abs=0.03)
    assert f"= {run.settings['step_size']}?" in hall.slide.caption.text
    click(hall, Key.Key_Right, Key.Key_R)
    assert hall.results.scene == before and hall.playback.step == 0


def test_blanking_hides_everything_and_the_next_click_only_brings_it_back(hall):
    click(hall, Key.Key_Period)
    image = hall.projection.grab().toImage().scaled(40, 30)
    assert {image.pixel(x, y) for x in range(40) for y in range(30)} == {QColor("black").rgb()}
    assert click(hall, Key.Key_PageDown)[:2] == (0, 0) and not hall.projection.blackout.isVisible()


def test_the_spotlight_lights_what_is_pointed_at(hall):
    near, far = QPoint(5, 5), QPoint(5, hall.projection.height() - 5)
    QCursor.setPos(hall.projection.mapToGlobal(near))
    click(hall, Key.Key_S)
    image = hall.projection.grab().toImage()
    assert image.pixelColor(near).lightness() > 200 > 120 > image.pixelColor(far).lightness()


def test_one_view_is_enlarged_by_its_number_or_a_double_click(hall):
    slide = hall.slide
    click(hall, Key.Key_2)
    assert [*slide.shown] == ["loss"] and slide.shown["loss"].size() == slide.size()
    click(hall, Key.Key_2)
    title = slide.shown["map"].title
    QTest.mouseDClick(hall.projection, LEFT, pos=title.mapTo(hall.projection, QPoint(4, 4)))
    assert [*slide.shown] == ["map"]


def test_plus_and_minus_size_the_type_and_escape_leaves(hall):
    em = hall.projected_theme.em
    click(hall, Key.Key_Plus, Key.Key_Plus)
    assert hall.projected_theme.em > em > hall.workspace.theme.em
    click(hall, Key.Key_Minus, Key.Key_Minus, Key.Key_T, Key.Key_T)
    assert hall.projected_theme.em == em
    assert hall.projected_theme.name == "High contrast"
    click(hall, Key.Key_Escape)
    assert not hall.projection.isVisible() and hall.window.controller.slide.isVisible()


def test_no_text_is_under_24_pixels_at_1080p(hall, monkeypatch):
    sizes, draw = {}, QPainter.drawText

    def measure(painter, *arguments):
        device = painter.device()
        if arguments[-1] and not (isinstance(device, QWidget) and device.window() is hall.window):
            scale = painter.worldTransform().determinant() ** 0.5
            sizes[round(painter.font().pixelSize() * scale)] = arguments[-1]
        return draw(painter, *arguments)

    hall.projection.showNormal()
    hall.projection.resize(1920, 1080)
    hall.settle()
    monkeypatch.setattr(QPainter, "drawText", measure)
    for _ in range(9):
        click(hall, Key.Key_PageDown)
        hall.projection.grab()
        widgets = hall.projection.findChildren(QWidget)
        sizes |= {each.font().pixelSize(): each for each in widgets if each.isVisible()}
    assert min(sizes) == 24 == for_projection(LIGHT, 1440, 1080).least_px, sizes


TWO_SCREENS = """
import json, sys
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from engine.cli.options import request_from
from gui.shell.app import open_window
from gui.toolkit.widgets.keyboard import controls_in
from benchmarks.frames import settled, wait_until

if __name__ == "__main__":
    app = QApplication([])
    window = settled(open_window(request_from({"source": sys.argv[1]}, "newton")))
    presenter, seen = window.presenter, {}
    presenter.start()
    console = presenter.console
    wait_until(lambda: console.preview_workspace.results)
    seen["screen"] = presenter.projection.screen().name()
    previewed = console.preview_workspace.scene
    seen["console"] = [console.isVisible(), console.notes.text(), previewed.title]
    window.activateWindow()
    wait_until(window.isActiveWindow)
    seen["clicked"] = []
    for control in controls_in(window):
        control.setFocus()
        for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_PageDown):
            window.workspace.playback.go_to(0)
            QTest.keyClick(window.windowHandle(), key)
            seen["clicked"].append(window.workspace.playback.playing)
    seen["clicked"] = [len(seen["clicked"]) > 30, all(seen["clicked"])]
    window.workspace.playback.go_to(7)
    app.screenRemoved.emit(presenter.screen)
    seen["unplugged"] = [presenter.projection.isVisible(), window.controller.slide.isVisible()]
    app.screenAdded.emit(app.screens()[1])
    seen["plugged"] = [presenter.projection.isVisible(), window.workspace.playback.step]
    window.workspace.close()
    print(json.dumps(seen))
"""


def test_with_two_screens_the_laptop_has_the_notes_and_unplugging_loses_nothing(lesson, tmp_path):
    size = {"y": 0, "width": 1280, "height": 800, "logicalDpi": 96, "logicalBaseDpi": 96}
    screens = [{"name": "laptop", "x": 0, **size}, {"name": "projector", "x": 1280, **size}]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    (tmp_path / "talk.py").write_text(TWO_SCREENS)
    platform = {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json", "PYTHONPATH": str(ROOT)}
    output = subprocess.check_output(
        [sys.executable, "talk.py", lesson], cwd=tmp_path, env=os.environ | platform, timeout=120
    )
    assert json.loads(output) == {
        "screen": "projector",
        "console": [True, "Say hello.", "Phases"],
        "clicked": [True, True],
        "unplugged": [False, True],
        "plugged": [True, 7],
    }


def test_f5_before_the_first_results_presents_them_when_they_come(launch):
    app = launch("step-size", settle=False)
    app.window.presenter.toggle()
    app.settle()
    assert app.projection.isVisible()


def test_a_letters_slider_on_a_slide_reshapes_the_function(launch):
    app = launch("one-dimension", "--scene", "4")
    app.press(Key.Key_F5)
    app.settle()
    slider = app.footer.findChild(Slider)
    app.drag(slider, slider.place_of(1).toPoint(), slider.place_of(0.7).toPoint())
    assert app.problem.objective.values == {"a": 2.0}
    assert app.status == "converged"


def test_the_footer_credits_the_data_on_show(hall):
    assert hall.footer.credit.isVisible() and "CC BY 4.0" in hall.footer.credit.text
    hall.session.go_to(1)
    hall.settle()
    assert "Gorman" in hall.footer.credit.text


@pytest.mark.parametrize("names", [("step",), ("race", "outcome"), ("loss", "step")])
def test_the_views_fill_the_slide(hall, names):
    hall.slide.show_only(*names)
    hall.settle()
    first, last = (hall.slide.shown[name].geometry() for name in (names[0], names[-1]))
    assert first | last == hall.slide.rect()


def test_a_slide_paints_no_dropdown_arrow(hall, monkeypatch):
    arrows = []
    monkeypatch.setattr(QPainter, "drawPolygon", lambda *_: arrows.append(1))
    hall.slide.cards.plots[0].choice.grab()
    assert not arrows
    hall.landscape.choice.grab()
    assert arrows
