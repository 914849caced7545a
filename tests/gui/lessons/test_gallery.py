from itertools import count

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtTest import QTest

from engine.lessons.captions import PENDING
from engine.lessons.store import BUILT_IN, open_lesson
from gui.lessons.gallery import COLUMNS, Gallery
from gui.views.readouts.code import CodePanel
from tests.gui.lecturer import LEFT

Key = Qt.Key
MAX_CLICKS = 500


@pytest.fixture
def app(launch):
    app = launch(size=(1024, 768))
    app.click("Lessons")
    app.gallery = app.window.findChild(Gallery)
    app.qtbot.waitUntil(app.gallery.isActiveWindow)
    return app


def await_lesson(app, name):
    app.qtbot.waitUntil(lambda: app.session.lesson == open_lesson(name))
    app.settle()
    assert not any(each.isVisible() for each in app.window.findChildren(Gallery))


def test_a_click_on_a_card_opens_its_lesson(app):
    cards = app.gallery.cards
    assert app.gallery.minimumSizeHint().boundedTo(QSize(940, 700)) == app.gallery.minimumSizeHint()
    screen = app.gallery.screen().availableSize()
    assert app.gallery.width() < screen.width() and app.gallery.height() < 0.95 * screen.height()
    assert tuple(cards) == BUILT_IN
    assert all(app.gallery.rect().contains(card.geometry()) for card in cards.values())
    assert not any(card.thumbnail.isNull() for card in cards.values())
    QTest.mouseClick(cards["conditioning"], LEFT)
    await_lesson(app, "conditioning")


@pytest.mark.parametrize("choose", [Key.Key_Return, Key.Key_Space])
def test_the_arrows_move_over_the_grid(app, choose):
    window = app.gallery.windowHandle()
    for key in (Key.Key_Up, Key.Key_Down, Key.Key_Right, Key.Key_Right, Key.Key_Left, choose):
        QTest.keyClick(window, key)
    await_lesson(app, BUILT_IN[COLUMNS + 1])


def test_escape_chooses_nothing(app):
    QTest.keyClick(app.gallery.windowHandle(), Key.Key_Escape)
    app.settle()
    assert not any(each.isVisible() for each in app.window.findChildren(Gallery))
    assert not app.session.lesson.scenes


@pytest.mark.parametrize("name", BUILT_IN)
def test_page_down_alone_gives_a_whole_lesson(launch, name):
    app, refusals, read = launch(name), [], {}
    app.workspace.refused.connect(lambda error, _: refusals.append(error))
    app.press(Key.Key_F5)
    session, projection = app.session, app.projection
    app.qtbot.waitUntil(projection.isActiveWindow)
    before, clicks = None, count()
    app.settle()
    while (now := (session.place, app.playback.step, app.workspace.explainer.stage)) != before:
        before, slide = now, projection.slide
        assert next(clicks) < MAX_CLICKS
        assert tuple(slide.shown) == session.scene.show
        assert all(card.isVisible() for card in slide.shown.values())
        assert slide.caption.title == session.scene.title.replace("$", "")
        assert PENDING not in slide.caption.text
        read.setdefault(session.place, set()).add(slide.caption.text)
        projection.repaint()
        QTest.keyClick(projection.windowHandle(), Key.Key_PageDown)
        if app.playback.playing:  # a second click skips to the stop
            QTest.keyClick(projection.windowHandle(), Key.Key_PageDown)
        app.settle()
    parts = [len(scene.parts) for scene in session.lesson.scenes]
    assert [len(texts) for texts in read.values()] == parts
    assert not refusals and not projection.footer.error_label.isVisible()
    assert not app.window.banner.isVisible()


def test_the_code_on_a_slide_is_that_of_the_scenes_solver(launch):
    app = launch("write-your-own-solver", "--scene", "3")
    app.press(Key.Key_F5)
    projection = app.projection
    app.qtbot.waitUntil(projection.isActiveWindow)
    app.settle()
    assert "Plain gradient descent" in app.slide.findChild(CodePanel).text.toPlainText()
    clicks = count()
    while app.session.place == 2:
        assert next(clicks) < MAX_CLICKS
        QTest.keyClick(projection.windowHandle(), Key.Key_PageDown)
        app.settle()
    assert "grow" in app.slide.findChild(CodePanel).text.toPlainText()
