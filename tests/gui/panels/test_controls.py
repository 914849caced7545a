import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QPlainTextEdit, QSlider

from gui.panels.form import Form
from gui.toolkit.widgets.collapsible import Collapsible


def test_the_tutorial_can_be_set_up_with_the_controls(launch):
    app = launch()
    app.choose("Scaling", "None")
    app.click("Model and units")
    app.choose("Loss", "Sum")
    app.type_into("bill_length_mm", "10")
    app.type_into("body_mass_g", "1000")
    app.click("Start and stop")
    app.choose("Stopping criterion", "Step length")
    app.type_into("Step size α", "0.001")
    assert app.results.last == 541_364
    assert app.status == "stopped_short"
    assert app.table_form.condition.text == "Condition number 35,885"


def test_a_new_step_size_reruns_one_solver_and_nothing_else(launch):
    app = launch("--solver", "gradient-descent", "--solver", "newton")
    before, ground = app.results, app.contour_layer.rendered
    slider = app.sidebar.solvers.findChildren(QSlider)[0]
    app.drag(slider, QPoint(slider.width() // 2, 5), QPoint(slider.width() // 3, 5))
    assert app.results.runs[0].settings["step_size"] < before.runs[0].settings["step_size"]
    assert app.results.runs[1] is before.runs[1]
    assert app.problem is before.problem
    assert app.contour_layer.rendered is ground


def test_solvers_are_added_swapped_and_removed(launch):
    app = launch()
    app.choose("Add a solver", "Newton")
    app.choose("Solver", "Fisher scoring")
    assert app.results.labels == ["Fisher scoring", "Newton"]
    app.click("Remove Fisher scoring")
    app.settle()
    assert {line.title for line in app.panel("coefficients").table.lines} == {"Optimum", "Newton"}


def test_separating_features_are_said_to_have_no_optimum_until_penalized(launch):
    app = launch("--solver", "newton")
    app.choose("Features", "bill_depth_mm", "body_mass_g")
    assert app.model.features == ("bill_length_mm", "bill_depth_mm")
    assert "no optimum" in app.outcome_text
    assert app.landscape.card.footnote.text().startswith("No optimum")
    app.click("Add an L2 penalty")
    app.settle()
    assert app.status == "converged"


def test_the_target_and_its_classes_can_be_changed(launch):
    app = launch("--solver", "newton")
    app.choose("Target", "Chinstrap")
    assert app.table_form.target.shown == "species: Chinstrap vs Gentoo"
    app.choose("Target", "sex")
    assert app.table_form.target.shown == "sex: male vs female"
    assert len(app.sample.rows) == 333


def test_holding_parameters_leaves_a_plane_and_then_a_curve(launch):
    app = launch("--solver", "nelder-mead")
    app.click("Start and stop")
    app.type_into("Start of (Intercept)", "0.5")
    for name in ("(Intercept)", "body_mass_g"):
        box = app.control(f"Hold {name}")
        app.qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(5, box.height() // 2))
        app.settle()
        if name == "(Intercept)":
            assert app.landscape.choice.shown == "Contours of the loss"
            assert (
                app.landscape.card.footnote.text()
                == "Held at intercept = 0.5, in standardized units."
            )
    assert app.results.scene.hold == (("(Intercept)", 0.5), ("body_mass_g", 0.0))
    least = app.page.cards.plots[-1].graph.points[:, 1].min()
    assert least == pytest.approx(app.problem.reference.loss, abs=1e-4)


@pytest.mark.parametrize(("typed", "said"), [("fast", "not a number"), ("-1", "above 0")])
def test_a_mistyped_setting_is_refused_and_put_back(launch, typed, said):
    app = launch()
    before = app.results
    app.type_into("Step size α", typed)
    assert said in app.banner_text
    assert app.results is before
    assert float(app.control("Step size α").text()) == before.focus.settings["step_size"]


@pytest.mark.parametrize("problem", [["penguins"], ["--function", "a x^2 + y^2"]])
def test_every_control_has_a_name_and_a_tip_that_says_more(launch, problem):
    app = launch(*problem, "--solver", "gradient-descent", "--solver", "adam", "--max-steps", "9")
    app.window.welcome.show()
    for _ in range(2):
        for fold in app.window.findChildren(Collapsible):
            if fold.isVisible() and not fold.contents:
                app.click(fold.heading)
    app.settle()
    kinds = (QAbstractButton, QLineEdit, QSlider, QPlainTextEdit)
    controls = [
        each for kind in kinds for each in app.window.findChildren(kind) if each.isVisible()
    ]
    titles = [each for form in app.window.findChildren(Form) for each in form.titles.values()]
    assert len(controls) > 30 and all(title.toolTip() for title in titles)
    assert [each for each in controls if not (each.accessibleName() and each.toolTip())] == []
    terms = (each for each in controls if not app.page.isAncestorOf(each))
    names = [(each.accessibleName(), each.toolTip()) for each in terms]
    assert [name for name, tip in names if len(tip) <= len(f"<qt>{name}</qt>")] == []
