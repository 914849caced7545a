from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

CTRL = Qt.KeyboardModifier.ControlModifier


def write(app, *lines):
    box = app.control("Formula")
    box.setFocus()
    box.selectAll()
    for line in lines:
        QTest.keyClicks(box, line)
        QTest.keyClick(box, Qt.Key.Key_Return)
        app.settle()
    return app.function_form


def solvers(app):
    return [each.name for each in app.results.scene.solvers]


def test_solvers_give_way_to_the_constraints_and_come_back(launch):
    app = launch("--function", "booth", "--solver", "bfgs")
    form = write(app, "maximize 3x + 2y", "labour: 2x + y <= b", "x, y >= 0")
    assert solvers(app) == ["sqp"] and app.window.banner.isHidden() and "b" in app.problem.sliders
    app.qtbot.waitUntil(lambda: len(form.typeset.rows) == 4 and form.verb.shown == "Maximize")
    app.qtbot.waitUntil(lambda: "2 for labour" in app.page.statement.summary)
    write(app, "x^2 + y^2")
    assert solvers(app) == ["bfgs"] and app.window.banner.isHidden()


def test_a_solver_that_a_new_constraint_rules_out_gives_way(launch):
    app = launch("--function", "polygon", "--solver", "active-set")
    app.choose("Add a line", "A constraint")
    QTest.keyClicks(app.function_form.formula, "x^2 + y^2 <= 1\r")
    app.settle()
    assert solvers(app) == ["sqp"] and len(app.problem.objective.constraints) == 6
    app.choose("Table or function", "Without constraints", "Booth")
    assert solvers(app) == ["gradient-descent"] and app.window.banner.isHidden()


def test_a_pasted_problem_runs_and_a_mistake_is_marked_in_its_line(launch):
    app = launch("--function", "booth")
    QApplication.clipboard().setText("max 3a + 2b\nvariables a, b\nsubject to 0 <= a, b <= 4\n")
    form = write(app)
    QTest.keyClick(form.formula, Qt.Key.Key_V, CTRL)
    app.qtbot.waitUntil(lambda: app.problem.names == ("a", "b"))
    QTest.keyClicks(form.formula, "a + b < 5\r")
    app.settle()
    assert form.formula.extraSelections()[0].cursor.selectedText() == "<"
    assert form.error_label.text().startswith("Line 4: ")


def test_the_verb_has_a_menu_and_the_add_menu_lists_what_suits(launch):
    app = launch("--function", "circle")
    app.choose("Minimize or maximize", "Maximize")
    assert app.spec.maximize and app.function_form.formula.text.startswith("maximize x + y\n")
    app.click("Add a solver")
    menu = QApplication.activePopupWidget()
    *listed, others = menu.actions()
    assert not any("Adam" in each.text() for each in listed)
    assert "Adam\tignores constraints" in [each.text() for each in others.menu().actions()]
    menu.close()


def test_a_start_in_many_variables_is_set_by_name_or_all_at_once(launch):
    app = launch("--function", "rosenbrock-n", "--solver", "bfgs")
    app.click("Start and stop")
    app.type_into("The whole start", "0.5")
    app.type_into("The whole start", "x2=3, x_10=-1")
    assert app.run.start.tolist() == [0.5, 3, *[0.5] * 7, -1]


def test_the_box_and_its_typesetting_follow_changes_made_elsewhere(launch):
    app = launch("--function", "booth")
    form = write(app, "sum(i=1..n, x[i]^2)", "x[i] >= 1 for i=1..n")
    app.workspace.move_slider("n", 3)
    app.qtbot.waitUntil(lambda: len(form.typeset.rows) == 4)
    app.workspace.change(problem=app.spec.changed(subject_to=("x1 >= 2",)))
    app.qtbot.waitUntil(lambda: form.formula.text.endswith("subject to\nx1 >= 2"))
