"""Every stop of every built-in lesson, as it is projected, has text that can all be read."""

from contextlib import contextmanager

import pytest
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QLabel, QListWidget, QWidget
from shiboken6 import delete

from engine.common.progress import no_progress
from engine.lessons.stops import stops_of
from engine.lessons.store import BUILT_IN, open_lesson
from engine.viewmodels.typesetting import outline
from gui.export.offscreen import offscreen_workspace
from gui.lessons.session import LessonSession
from gui.presenting.pen import Pen
from gui.presenting.projection import Projection
from gui.toolkit.style import configure_qt
from gui.toolkit.theme import LIGHT
from gui.views.base.mathematics import draw_outline
from gui.views.base.shapes import draw_optimum
from tests.gui.presenting.painted_text import faults_in, marked, record

SIZES = ((1024, 768), (1920, 1080))
CAPTURES = """
format = 1

[[scene]]
title = "Optimize"
source = "penguins"
stops = [3]
show = ["landscape", "loss", "map", "step"]

[[scene]]
title = "Results"
source = "penguins"
stops = ["end"]
show = ["curve", "accuracy", "learning", "roc", "likelihood", "estimates"]
"""


@pytest.fixture(autouse=True)
def prepared_at_once(monkeypatch):
    """Nobody watches these slides, so their neighbours needn't wait for them."""
    for module in ("gui.presenting.deck", "gui.state.prefetch"):
        monkeypatch.setattr(f"{module}.DELAY_SECONDS", 0)


class Unseen(Projection):
    """An Unseen projection is painted only when it is asked to, which saves half of the time."""

    def __init__(self, session, size):
        super().__init__(session, Pen(session))
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.resize(*size)
        self.show()

    def event(self, event):
        return event.type() == QEvent.Type.UpdateRequest or super().event(event)


@contextmanager
def projected(lesson):
    configure_qt()
    with offscreen_workspace(lesson.scenes[0], no_progress) as workspace:
        session = LessonSession(workspace)
        windows = [Unseen(session, size) for size in SIZES]
        session.start(lesson)
        try:
            yield session, windows
        finally:
            workspace.close()
            for window in windows:
                delete(window)


def settle(workspace):
    workspace.settle()
    while workspace.solving.task:
        workspace.settle()
    workspace.settle()


def stops(session):
    """Go to each stop, and to each stage of its step, and yield where that is."""
    workspace, explainer = session.workspace, session.workspace.explainer
    for place, scene in enumerate(session.lesson.scenes):
        session.go_to(place)
        settle(workspace)
        for stop in stops_of(scene):
            workspace.playback.go_to(stop)
            settle(workspace)
            yield f"scene {place + 1} step {workspace.playback.step}"
            while explainer.has_stage_ahead:
                explainer.move(1)
                settle(workspace)
                yield f"scene {place + 1} step {workspace.playback.step} stage {explainer.stage}"


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_text_overlaps_or_is_cut_off(qapp, home, tmp_path, name):
    assert_legible(open_lesson(name), name, tmp_path)


def test_the_captures_of_whole_pages_are_legible_too(qapp, home, tmp_path):
    (tmp_path / "captures.toml").write_text(CAPTURES, encoding="utf-8")
    assert_legible(open_lesson(str(tmp_path / "captures.toml")), "captures", tmp_path)


def assert_legible(lesson, name, tmp_path):
    report = []
    with projected(lesson) as (session, windows):
        for stop in stops(session):
            for window in windows:
                views, where = window.slide.shown, f"{name} {stop} at {window.width()}"
                em = window.viewpoint.theme.em
                faults = faults_in(window, em, [views["rows"]] if "rows" in views else [])
                for sentence, box in faults:
                    point = window.slide.mapFrom(window, box.center().toPoint())
                    view = [name for name, card in views.items() if card.geometry().contains(point)]
                    report.append(f"{where}, {', '.join(view) or 'caption or footer'}: {sentence}")
                if faults:
                    marked(window, faults).save(str(tmp_path / f"{where}.png".replace(" ", "-")))
    if report:
        pytest.fail("\n".join([*report, f"Pictures are in {tmp_path}"]), pytrace=False)


class Canvas(QWidget):
    def __init__(self, qtbot, draw=lambda painter: None):
        super().__init__()
        self.draw = draw
        self.resize(300, 200)
        qtbot.addWidget(self)

    def paintEvent(self, event):
        with QPainter(self) as painter:
            self.draw(painter)

    def sentences(self):
        self.show()
        QApplication.processEvents()
        return [fault.sentence for fault in faults_in(self, 14)]


def apart(painter):
    painter.drawText(QPointF(10, 30), "one, …, two")
    draw_outline(painter, outline("x^2"), QPointF(10, 60), 20, "black")


def piled_up(painter):
    painter.drawText(QPointF(10, 30), "one")
    painter.drawText(QPointF(20, 34), "two")


def turned(painter):
    painter.drawText(QPointF(10, 30), "across")
    painter.translate(20, 0)
    painter.rotate(90)
    painter.drawText(QPointF(10, 0), "downwards")


def over_a_formula(painter):
    draw_outline(painter, outline("x^2"), QPointF(10, 30), 20, "black")
    painter.drawText(QPointF(12, 30), "one")


def over_a_mark(painter):
    draw_optimum(painter, QPointF(10, 30), LIGHT)
    painter.drawText(QPointF(8, 26), "one")


def clipped(painter):
    painter.setClipRect(0, 0, 20, 200)
    painter.drawText(QPointF(10, 30), "clipped")


def too_many_lines(painter):
    box = QRectF(0, 0, 99, painter.fontMetrics().height())
    painter.drawText(box, Qt.AlignmentFlag.AlignTop, "1\n2")


def elided(painter):
    text = painter.fontMetrics().elidedText("a" * 99, Qt.TextElideMode.ElideMiddle, 99)
    painter.drawText(QPointF(10, 30), text)


@pytest.mark.parametrize(
    ("draw", "sentence"),
    [
        (piled_up, "“one” overlaps “two”"),
        (turned, "“across” overlaps “downwards”"),
        (over_a_formula, "“a formula” overlaps “one”"),
        (lambda painter: painter.drawText(QPointF(290, 30), "beyond"), "“beyond” is cut off"),
        (over_a_mark, "“one” overlaps a mark"),
        (clipped, "“clipped” is cut off"),
        (too_many_lines, "has more lines than fit"),
        (elided, "is elided"),
    ],
)
def test_each_fault_of_painting_is_found(qtbot, draw, sentence):
    assert sentence in Canvas(qtbot, draw).sentences()[0]


def test_text_that_can_be_read_is_seen_and_passes(qtbot):
    canvas = Canvas(qtbot, apart)
    assert canvas.sentences() == []
    assert [text.words for text in record(canvas).texts] == ["one, …, two", "a formula"]


def test_the_faults_of_qts_own_widgets_are_found(qtbot):
    canvas = Canvas(qtbot)
    QLabel("narrow", canvas).setGeometry(0, 0, 20, 20)
    (words := QListWidget(canvas)).setGeometry(100, 0, 150, 90)
    words.addItems([*"abcdefghijklmnop"])
    assert {"“narrow” is cut off", "a QListWidget has to be scrolled"} <= {*canvas.sentences()}
