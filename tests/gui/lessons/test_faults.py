import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.lessons.store import mismatches, open_lesson, save_lesson
from gui.toolkit.widgets.question import Question

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
LESSON = """
format = 1

[[scene]]
title = 'The matrix $H$'
caption = '''
$$H=\\begin{pmatrix}a&b\\\\b&c\\end{pmatrix}$$ with $\\alpha={step_size}$, $\\text{steps}$
A second line.'''
function = "booth"

[[scene]]
title = "Marks"
source = "marks.csv"

[[scene]]
function = "beale"
"""


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "marks.csv").write_text("hours,passed\n1,no\n2,yes\n3,no\n4,yes\n5,yes\n")
    (tmp_path / "talk.toml").write_text(LESSON)
    save_lesson(open_lesson(str(tmp_path / "talk.toml")), tmp_path / "talk.toml")
    return tmp_path / "talk.toml"


def save(app):
    app.press(Key.Key_S, CTRL)
    app.qtbot.waitUntil(lambda: not app.document.pending_saves)
    return [each for each in app.window.findChildren(Question) if each.isVisible()]


def test_a_scene_whose_table_is_missing_never_takes_on_the_plots_that_stand_in(launch, lesson):
    lesson.with_name("marks.csv").unlink()
    app, before = launch(lesson), open_lesson(str(lesson))
    app.press(Key.Key_PageDown, CTRL)
    app.settle()
    app.press(Key.Key_U, CTRL)
    app.press(Key.Key_Z)
    app.press(Key.Key_U, CTRL)
    assert not save(app) and open_lesson(str(lesson)) == before


def test_the_hall_is_told_of_a_scene_that_cant_be_shown_and_one_click_goes_on(launch, lesson):
    lesson.with_name("marks.csv").unlink()
    app = launch(lesson)
    app.press(Key.Key_F5)
    projection = app.projection
    app.qtbot.waitUntil(projection.isActiveWindow)
    QTest.keyClick(projection.windowHandle(), Key.Key_End)
    for _ in range(2):  # the second click comes before the scene does
        app.clicker.forward()
    app.settle()
    assert projection.placeholder.isVisible() and "marks.csv" in projection.placeholder.text.text()
    QTest.keyClick(projection.windowHandle(), Key.Key_PageDown)
    app.settle()
    assert app.problem.title == "Beale" and not projection.placeholder.isVisible()


def test_edits_made_elsewhere_are_not_overwritten_unasked(launch, lesson):
    app = launch(lesson)
    app.session.rename(title="One")
    assert not save(app)
    lesson.write_text(edited := lesson.read_text() + "\n# by hand\n")
    app.session.rename(title="Two")
    (question,) = save(app)
    assert lesson.read_text() == edited
    question.close()


def test_a_changed_table_stays_suspect_until_it_is_accepted(launch, lesson):
    with lesson.with_name("marks.csv").open("a") as file:
        file.write("6,no\n")
    app = launch(lesson)
    app.qtbot.waitUntil(app.table_notice.isVisible)
    save(app)
    assert mismatches(open_lesson(str(lesson)))
    app.click("Use it as it is")
    save(app)
    assert not mismatches(open_lesson(str(lesson)))


def test_a_caption_makes_room_for_tall_mathematics_and_quotes_inside_it(launch, lesson):
    app = launch(lesson)
    caption, em = app.window.caption, app.workspace.theme.em
    matrix, alpha, word = (s for block in caption.parts[0] for s in block.spans if s.outline)
    assert caption.heading[1].outline and "$" not in caption.text
    assert (alpha.text, word.text) == (r"\alpha=\text{0.056}", r"\text{steps}")
    assert caption.height() > em * (1.9 + 1.42 + matrix.outline.ascent + matrix.outline.descent)
