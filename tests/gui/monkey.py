"""Seeded random actions in the real window. `python -m tests.gui.monkey SEED COUNT` runs many."""

import gc
import logging
import os
import random
import sys
import tempfile
import time
import traceback
import warnings

from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu

from engine.cli.options import request_from
from engine.data.datasets import DATASETS
from engine.lessons.store import BUILT_IN, open_lesson
from engine.scene import Source
from gui.app import open_window
from gui.plots.plot import Plot
from gui.widgets.dropdown import Dropdown
from gui.widgets.field import Field
from gui.widgets.slider import Slider
from tests.engine.fits import DATA, PUBLIC

LEFT = Qt.MouseButton.LeftButton
NUMBERS = ["0", "1", "2", "3", "0.2", "0.5", "-3", "50", "1e-9", "1e9", "1e300", "x", "nan", "1000"]
FORMULAS = [
    "x^2",
    "x+y",
    "ln x + y^2",
    "|x|+|y|",
    "1/x",
    "tan(xy)",
    "a x^2 - y^2",
    "e^(x^2y^2)",
    "0x",
]
KEYS = [
    "Space",
    "Right",
    "Right",
    "Left",
    "Home",
    "End",
    "PgDown",
    "PgDown",
    "PgUp",
    "F5",
    "Ctrl+Z",
]
KEYS += ["Ctrl+Shift+Z", "Ctrl+K", "Ctrl+U", "Ctrl+D", "Esc", *"ZFPHNRTBS12+-"]
ASKS_FOR_A_FILE = ("…", "Lessons", "Save", "Edit", "Copy")


class Monkey:
    def __init__(self, window, seed):
        self.window, self.workspace, self.random = window, window.workspace, random.Random(seed)
        folders = filter(None, (DATA / "awkward", PUBLIC))
        files = (str(path) for each in folders for path in sorted(each.iterdir()))
        self.tables = [*DATASETS, *(name for name in files if not name.endswith(".json"))]
        self.latest = ""

    def act(self):
        weights = {"open": 1, "menu": 7, "type": 2, "click": 3, "key": 8, "drag": 3, "point": 2}
        (name,) = self.random.choices([*weights], [*weights.values()])
        self.latest = name, getattr(self, f"_{name}")()
        self.wait(self.random.choice([0, 0.01, 0.04]))

    def wait(self, seconds):
        end = time.perf_counter() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if time.perf_counter() >= end:
                return
            time.sleep(0.002)

    def _one(self, kind, suits=lambda control: True):
        presenter = self.window.presenter
        top = presenter.projection if presenter.screen else self.window
        found = [each for each in top.findChildren(kind) if each.isVisible() and each.isEnabled()]
        return self.random.choice([*filter(suits, found)] or [None])

    def _open(self):
        what = self.random.choice([self.tables, FORMULAS, BUILT_IN])
        name = self.random.choice(what)
        if what is BUILT_IN:
            lesson = open_lesson(name)
            self.window.course.begin(lesson, self.random.randrange(len(lesson.scenes)))
        elif what is FORMULAS:
            self.workspace.open_function(name)
        else:
            self.workspace.open(Source(name))
        return name

    def _menu(self):
        if not (dropdown := self._one(Dropdown)):
            return None
        dropdown.drop()
        menu = top = dropdown.findChildren(
            QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly
        )[-1]
        chosen = [dropdown.accessibleName()]
        while menu and (actions := [a for a in menu.actions() if a.isEnabled() and _is_quick(a)]):
            action = self.random.choice(actions)
            chosen.append(action.text())
            if not (menu := action.menu()):
                action.trigger()
        top.close()
        return chosen

    def _type(self):
        if field := self._one(Field):
            name, text = field.accessibleName(), self.random.choice(NUMBERS)
            field._commit(text)
            return name, text
        return None

    def _click(self):
        def suits(button):
            return not isinstance(button, Dropdown) and not any(
                w in button.text() for w in ASKS_FOR_A_FILE
            )

        if button := self._one(QAbstractButton, suits):
            name = button.accessibleName()
            button.click()
            return name
        return None

    def _key(self):
        key = self.random.choice(KEYS)
        for action in self.window.actions():
            if action.isEnabled() and key in (each.toString() for each in action.shortcuts()):
                action.trigger()
                break
        return key

    def _drag(self):
        control = self._one(self.random.choice([Plot, Slider]))
        if control:
            name = control.accessibleName()
            widget = control.viewport() if isinstance(control, Plot) else control
            QTest.mousePress(widget, LEFT, pos=self._spot(widget))
            QTest.mouseMove(widget, self._spot(widget))
            QTest.mouseRelease(widget, LEFT)
            return name
        return None

    def _point(self):
        if plot := self._one(Plot):
            spot, turn = self._spot(plot.viewport()), self.random.choice([-6000, -120, 120, 6000])
            QTest.mouseMove(plot.viewport(), spot)
            wheel = QWheelEvent(
                *(QPointF(spot), QPointF(spot), QPoint(), QPoint(0, turn), Qt.MouseButton.NoButton),
                *(Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False),
            )
            QApplication.sendEvent(plot.viewport(), wheel)
            return plot.accessibleName(), turn
        return None

    def _spot(self, widget):
        return QPoint(*(self.random.randrange(1, side + 2) for side in widget.size().toTuple()))


def _is_quick(action):
    return action.text() and not any(word in action.text() for word in ASKS_FOR_A_FILE)


def main(seed, count):
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "TALWEG_HOME": tempfile.mkdtemp()}
    warnings.simplefilter("error", RuntimeWarning)
    gc.disable()
    _, seen = QApplication([]), set()
    monkey = Monkey(open_window(request_from({}, "gradient-descent"), QSize(1024, 740)), seed)

    def report(*error):
        text = "".join(traceback.format_exception(*error))
        if text[-200:] not in seen:
            seen.add(text[-200:])
            print("After", monkey.latest, monkey.workspace.scene.subject, text[-1_000:], flush=True)

    sys.excepthook = report
    handler = logging.Handler()
    handler.emit = lambda record: report(*record.exc_info)
    logging.getLogger("talweg").addHandler(handler)
    for number in range(count):
        began = time.perf_counter()
        try:
            monkey.act()
        except Exception:
            report(*sys.exc_info())
        if (seconds := time.perf_counter() - began) > 1:
            print(f"{seconds:.1f} s for", monkey.latest, monkey.workspace.scene.subject, flush=True)
        if number % 50 == 0:
            gc.collect()
    monkey.workspace.close()
    print(f"{count:,} actions, {len(seen)} errors")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
