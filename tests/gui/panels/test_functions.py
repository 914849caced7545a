import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from engine.lessons.format import from_toml, to_toml
from engine.problems.function.spec import FunctionSpec

CTRL = Qt.KeyboardModifier.ControlModifier


def retype(app, text):
    box = app.control("Formula")
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text)
    return app.function_form


def test_a_function_takes_the_tables_place_and_gives_it_back(launch):
    app = launch("--solver", "sgd", "--solver", "newton")
    app.click("Model and units")
    for page in ("Data", "Results"):
        app.click(page)
        app.settle()
    app.choose("Table or function", "Himmelblau")
    assert app.page.isVisible() and not app.page_tabs.tabs["Data"].isVisible()
    assert app.results.labels == ["Newton"] and "(3, 2)" in app.outcome_text
    assert app.panel("coefficients").table.headings == ["f", "x", "y"]
    app.choose("Table or function", "Heart")
    assert app.page.map.isVisible() and app.sidebar.model.isVisible()
    assert not app.window.banner.isVisible()


def test_a_formula_is_typeset_and_run_as_it_is_typed(launch):
    app = launch()
    app.choose("Table or function", "Type a formula")
    form = retype(app, "(x-1)^2 + (y+2)^2")
    assert form.formula.hasFocus() and not app.playback.playing  # a space is only a space
    app.qtbot.waitUntil(lambda: "(1, −2)" in app.outcome_text)
    assert form.typeset.lines.width > 100 and form.formula.hasFocus()


def test_a_mistake_is_marked_and_what_was_on_show_stays(launch):
    app = launch("--function", "booth")
    form = retype(app, "x^2 + sqr(y)")
    QTest.keyClick(form.formula, Qt.Key.Key_Escape)
    app.settle()
    assert "Did you mean “sqrt”" in form.error_label.text()
    assert form.formula.extraSelections()[0].cursor.selectedText() == "sqr"
    assert app.problem.title == "Booth" and form.formula.text == "x^2 + sqr(y)"


def test_a_letters_slider_reshapes_the_function_and_a_drag_is_one_undo(launch):
    app = launch("--function", "quadratic")
    slider = app.control("Condition number κ slider")
    app.drag(slider, slider.place_of(0.4).toPoint(), slider.place_of(2 / 3).toPoint())
    assert app.problem.condition_number == pytest.approx(100, rel=0.15)
    app.press(Qt.Key.Key_Z, CTRL)
    app.settle()
    assert app.problem.condition_number == pytest.approx(10)


def test_a_function_is_captured_saved_and_presented(launch):
    app = launch("--function", "a x^2 + y^4", "--set", "a=3", "--solver", "bfgs")
    app.press(Qt.Key.Key_K, CTRL)
    lesson = app.session.lesson
    assert from_toml(to_toml(lesson)) == lesson and lesson.scenes[0].problem.values == (("a", 3),)
    app.press(Qt.Key.Key_F5)
    app.settle()
    slide = app.slide
    assert "landscape" in slide.shown and "map" not in slide.shown and not slide.grab().isNull()


@pytest.mark.parametrize("subject", ["Heart", "Beale"])
def test_a_formula_still_being_typed_is_not_put_on_the_next_subject(launch, subject):
    app = launch("--function", "booth")
    retype(app, "x^2 + y^4")
    timers = [timer for timer in app.function_form.findChildren(QTimer) if timer.isActive()]
    assert timers  # the formula is submitted when typing pauses
    app.choose("Table or function", subject)
    app.qtbot.waitUntil(lambda: not any(timer.isActive() for timer in timers))
    app.settle()
    assert app.workspace.scene.problem.subject == subject.lower()


def enter(app, text):
    box = retype(app, text).formula
    QTest.keyClick(box, Qt.Key.Key_Return)
    QTest.keyClick(box, Qt.Key.Key_Return)
    app.settle()


def refused(launch, text):
    app = launch("--function", "x^2 + y^2", "--hold", "y=-1")
    app.click("Start and stop")
    enter(app, text)
    form = app.function_form
    assert form.formula.text == text and app.spec.text == "x^2 + y^2"
    assert "still show" in form.error_label.text() and form.error_label.isVisible()
    assert app.page.statement.typeset.words.objective.text == "f(x, y) = x^2 + y^2"
    return app, form


def test_mending_a_held_value_runs_the_formula_that_was_refused(launch):
    app, form = refused(launch, text := "x^2 + y - log(y)")
    app.type_into("Start of x", "2")
    assert app.run.start.tolist() == [2] and form.error_label.isVisible()
    app.type_into("Start of y", "3")
    assert app.problem.objective.text == form.formula.text == text
    assert app.run.start.tolist() == [2] and form.typeset.isVisible()
    assert form.error_label.isHidden() and app.window.banner.isHidden()
    assert app.session.history.present.scene == app.results.scene
    app.press(Qt.Key.Key_Z, CTRL)
    app.settle()
    assert app.problem.objective.text == form.formula.text == "x^2 + y^2"


TUNED = "--solver", "momentum:step_size=0.001", "--max-steps", "50"


def test_an_edit_keeps_the_settings_and_any_start_that_it_can(launch):
    app = launch("--function", "x^2 + y^2", "--start=-1,2", *TUNED)
    before = app.results.scene
    retype(app, "x^4")  # a pause on the way to a formula in both
    app.qtbot.waitUntil(lambda: app.spec.text == "x^4")
    assert app.run.start.tolist() == [-1]
    enter(app, "x^4 + 3y^2")
    assert app.run.start.tolist() == [-1, 2]
    enter(app, "x - log(x) + y^2")
    assert app.spec.text == "x - log(x) + y^2" and app.run.start[0] > 0
    assert (app.results.scene.solvers, app.results.scene.stop) == (before.solvers, before.stop)


def test_a_small_change_to_a_built_in_function_keeps_its_start(launch):
    app = launch("--function", "rosenbrock", *TUNED)
    enter(app, "(1 - x)^2 + 10(y - x^2)^2")
    assert app.problem.known is None and app.run.start.tolist() == [-1.2, 1]


def test_another_function_keeps_the_settings_and_a_start_that_is_in_its_view(launch):
    app = launch("--function", "booth", "--start=4,4", *TUNED)
    before = app.results.scene
    app.choose("Table or function", "Himmelblau")
    assert app.run.start.tolist() == [4, 4]
    app.choose("Table or function", "Rosenbrock")
    assert app.run.start.tolist() == [-1.2, 1]
    assert (app.results.scene.solvers, app.results.scene.stop) == (before.solvers, before.stop)


def test_a_long_formula_is_whole_in_its_box_and_typeset_at_full_size(launch):
    text = " + ".join(f"({k} - x*exp(-{k}y))^2" for k in range(1, 8))
    app = launch("--function", text, *TUNED, size=(1024, 768))
    box, typeset = app.function_form.formula, app.function_form.typeset
    assert box.document().size().height() > 3 and box.verticalScrollBar().maximum() == 0
    sizes = [piece.size for line in typeset.lines.lines for piece in line]
    assert len(sizes) == 7 and min(sizes) >= app.workspace.theme.em
    assert typeset.lines.width <= typeset.width() and typeset.lines.height <= typeset.height()


def test_a_mistake_in_typing_moves_nothing(launch):
    app = launch("--function", "booth")
    before = app.sidebar.solvers.y()
    form = retype(app, "x^2 + (")
    app.settle()
    assert form.error_label.isVisible() and app.sidebar.solvers.y() == before


@pytest.mark.parametrize("text", ["log(y) + x", "x^2 + sqr(y)", "sqrt(-1 - x^2)"])
def test_a_formula_that_did_not_run_is_dropped_with_its_scene(launch, text):
    app, form = refused(launch, text)
    app.workspace.open_problem(FunctionSpec("x^2 + y^2"))
    app.settle()
    app.type_into("Start of x", "2")
    assert app.problem.objective.text == form.formula.text == "x^2 + y^2"
    assert form.error_label.isHidden()


def test_turning_the_scene_replaces_a_formula_that_is_being_typed(launch):
    app = launch("one-dimension", "--scene", "4")
    app.click("Set-up")
    form = retype(app, "x^6")
    app.session.go_to(4)
    app.settle()
    assert form.formula.text == app.problem.objective.text == "x^4 - 3x^2 + x"
