"""The Help menu: the manual and About."""

import re
import tomllib

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument, QTextTable
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel

from engine import __version__
from engine.viewmodels.manual import ROOT, contents
from gui.shell.help.manual import Manual
from tests.gui.lecturer import LEFT


@pytest.fixture
def manual(launch):
    app = launch("--solver", "newton", size=(1024, 768))
    app.press(Qt.Key.Key_F1)
    manual = app.window.findChild(Manual)
    assert manual.isVisible() and not manual.isModal()
    return manual


def headings_in_sight(page):
    blocks = (page.cursorForPosition(QPoint(40, y)).block() for y in range(0, page.height(), 5))
    return [block.text() for block in blocks if block.blockFormat().headingLevel()]


def test_every_page_is_listed_and_fits_with_its_tables_and_images(manual):
    assert {each.page for each in contents()} >= {*(ROOT / "docs").glob("*.md")}
    for place, section in enumerate(contents()):
        manual.entries.setCurrentRow(place)
        document, text = manual.page.document(), section.page.read_text("utf-8")
        tables = [each for each in document.rootFrame().childFrames() if type(each) is QTextTable]
        assert document.firstBlock().text() == section.page_title
        assert len(tables) == len(re.findall(r"^ *\|---", text, re.MULTILINE))
        corners = [each.cellAt(0, 0) for each in tables]
        assert all(
            c.firstCursorPosition().block() == c.lastCursorPosition().block() for c in corners
        )
        right = document.size().width() - document.documentMargin()
        assert right <= manual.page.viewport().width(), section.page.name
        for name in re.findall(r"!\[.*?\]\((.*?)\)", text):
            assert document.resource(QTextDocument.ResourceType.ImageResource, name).width() > 300


def test_a_link_leads_to_its_heading_and_back_returns(manual):
    page = manual.page
    cursor = page.document().find("zoom to the step")
    cursor.setPosition(cursor.position() - 3)
    page.setTextCursor(cursor)
    before = page.verticalScrollBar().value()
    QTest.mouseClick(page.viewport(), LEFT, pos=page.cursorRect(cursor).center())
    assert page.path.name == "steps.md" and "Ways of looking" in headings_in_sight(page)
    QTest.mouseClick(manual.back, LEFT)
    assert (page.path.name, page.verticalScrollBar().value()) == ("window.md", before)


def test_a_search_finds_a_section_and_marks_its_words(manual):
    QTest.keyClicks(manual.query, "High POWERS")
    QTest.keyClick(manual.query, Qt.Key.Key_Return)
    assert manual.entries.currentItem().text() == "Models: High powers"
    marked = {mark.cursor.selectedText().lower() for mark in manual.page.extraSelections()}
    assert marked == {"high", "powers"}
    QTest.keyClicks(manual.query, " (zzz*")
    QTest.keyClick(manual.query, Qt.Key.Key_Return)
    assert manual.entries.count() == 0 and manual.nothing.isVisible()


def test_the_wheel_takes_the_manual_along():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    included = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert {each.page.relative_to(ROOT).parts[0] for each in contents()} <= {*included}


def test_help_is_in_a_header_that_fits_and_names_the_version(launch):
    app = launch("--solver", "newton", size=(1024, 768))
    header, bar = app.window.header, app.window.header.bar
    assert app.window.width() == 1024 and header.name.width() >= header.name.sizeHint().width()
    action = next(each for each in bar.actions() if each.text() == "Help")
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(action).center())
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[-1]).center())
    about = next(each for each in app.window.findChildren(QDialog) if each.isVisible())
    assert about.findChild(QLabel).text() == f"Talweg {__version__}"
