"""The strip that offers a place to begin."""

import pytest
from PySide6.QtWidgets import QApplication

from engine.cli.commands import run_command
from gui.lessons.gallery import Gallery


def is_example(*arguments):
    return run_command([*arguments], lambda request: request.is_example, None)


def test_it_is_only_for_a_command_line_that_names_nothing():
    assert is_example() and is_example("--solver", "newton")
    assert not any(map(is_example, ["penguins", "step-size", "--function=booth"]))


@pytest.fixture
def app(launch):
    app = launch("--solver", "newton", size=(1024, 768))
    app.window.welcome.offer_at_first_launch()
    app.settle()
    assert app.window.welcome.isVisible() and not QApplication.activeModalWidget()
    return app


def test_once_closed_it_comes_back_only_when_called(app):
    app.choose("Scaling", "None")
    assert app.status == "converged" and app.window.welcome.isVisible()
    app.click("Close")
    app.settle()
    app.window.welcome.offer_at_first_launch()
    assert app.window.welcome.isHidden()
    app.window.commands.of("Where to begin")[0].trigger()
    assert app.window.welcome.isVisible()


def test_it_leads_to_a_lesson(app):
    app.click("A lesson")
    app.click(app.window.findChild(Gallery).cards["step-size"])
    app.settle()
    assert app.session.lesson.scenes and app.window.welcome.isHidden()


def test_it_leads_to_a_table(app):
    QApplication.clipboard().setText("x\ty\n1\t2.5\n2\t3.1\n3\t4.9\n4\t5.2\n")
    app.choose("Your table", "Paste")
    assert app.sample.target == "y" and app.window.welcome.isHidden()


def test_it_leads_to_an_empty_sheet(app):
    app.choose("Your table", "Type")
    assert app.control("Cells of the table") and app.window.welcome.isHidden()


def test_it_leads_to_a_formula(app):
    app.click("A formula")
    app.settle()
    assert app.function_form.formula.hasFocus() and app.window.welcome.isHidden()
