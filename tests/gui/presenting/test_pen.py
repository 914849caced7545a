"""The pen, worked with the mouse and the keys of a presentation."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPushButton

from gui.presenting.ink import COLOUR
from tests.gui.lecturer import spot
from tests.gui.presenting.test_presenting import Key, click

A, B = QPoint(200, 200), QPoint(300, 260)


def draw(hall, start, end):
    """Through the window, where Qt decides which widget gets the mouse."""
    hall.drag(hall.projection.windowHandle(), start, end)


def is_inked(hall, point):
    return hall.projection.grab().toImage().pixelColor(point) == QColor(COLOUR)


def press(hall, within, text):
    hall.click(next(b for b in within.findChildren(QPushButton) if b.text() == text))
    hall.settle()


def test_the_pen_draws_in_place_of_dragging_the_start_and_changes_no_lesson(hall):
    landscape, before = hall.slide.cards.plots[0], hall.session.history.present
    start, end = (
        landscape.viewport().mapTo(hall.projection, spot(landscape, *place))
        for place in ((0, 0), (-0.3, 0.2))
    )
    click(hall, Key.Key_D)
    draw(hall, start, end)
    assert is_inked(hall, start) and is_inked(hall, end)
    assert hall.session.history.present == before and not hall.run.start.any()
    click(hall, Key.Key_Escape)  # which puts the pen down, and goes on presenting
    assert hall.projection.isVisible() and is_inked(hall, end)
    draw(hall, start, end)
    assert hall.run.start.any()


def test_undo_takes_back_a_stroke_and_not_a_scene(hall):
    hall.session.go_to(1)
    click(hall, Key.Key_D)
    draw(hall, A, A + QPoint(40, 0))
    draw(hall, B, B)
    assert is_inked(hall, B)
    click(hall, Key.Key_Z, modifier=Qt.KeyboardModifier.ControlModifier)
    assert is_inked(hall, A) and not is_inked(hall, B) and hall.session.place == 1
    click(hall, Key.Key_E)
    assert not is_inked(hall, A)


def test_the_footer_has_the_pens_buttons_and_they_move_no_plot(hall):
    size = hall.slide.size()
    press(hall, hall.footer, "Pen")
    draw(hall, A, A)
    draw(hall, B, B)
    press(hall, hall.footer, "Undo")
    assert is_inked(hall, A) and not is_inked(hall, B) and hall.slide.size() == size
    press(hall, hall.footer, "Clear")
    assert not is_inked(hall, A)


def test_strokes_stay_with_their_scene_until_the_presentation_ends(hall):
    pen = hall.window.presenter.pen
    click(hall, Key.Key_D)
    draw(hall, A, B)
    click(hall, Key.Key_End, Key.Key_PageDown)
    assert hall.session.place == 1 and not is_inked(hall, A)
    click(hall, Key.Key_PageUp)
    assert is_inked(hall, A)
    click(hall, Key.Key_Escape, Key.Key_Escape)
    assert not (hall.projection.isVisible() or pen.strokes or pen.is_on)


def test_a_stroke_on_the_console_lands_on_the_same_spot_of_the_slide(hall):
    console = hall.window.presenter.console
    hall.window.page_tabs.set_overlay(console)
    press(hall, console, "Pen")
    ink, slide = console.mirror.ink, hall.slide
    assert (
        ink.isVisible() and abs(ink.width() / ink.height() - slide.width() / slide.height()) < 0.02
    )
    middle = ink.rect().center()
    hall.drag(ink, middle - QPoint(0, 20), middle + QPoint(0, 20))
    near = (
        slide.mapTo(hall.projection, slide.rect().center() + QPoint(x, 0)) for x in range(-2, 3)
    )
    assert any(is_inked(hall, point) for point in near)
