"""What a restless lecturer might do next. Every file that is written goes to a scratch folder."""

import random
import shutil
from itertools import count

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
)

from engine.lessons.store import BUILT_IN, SUFFIX
from engine.problems.function.spec import FunctionSpec
from engine.running.plugins.template import TEMPLATE
from engine.scene.views import VIEWS
from engine.tables.datasets import DATASETS
from gui.export.dialog import ExportDialog
from gui.toolkit.widgets.dropdown import Dropdown
from gui.toolkit.widgets.formula_box import FormulaBox
from gui.toolkit.widgets.slider import Slider
from gui.views.base.plot import Plot
from gui.views.landscape.plane_plot import PlanePlot
from tests.engine.fits import DATA, PUBLIC, simulated, write_table
from tests.gui import monkey_hands as hands

MOST_FILE_DIALOGS = 10
WEIGHTS = {"key": 36, "dropdown": 14, "click": 12, "drag": 8, "type": 5, "wheel": 4, "view": 3}
WEIGHTS |= {"undo": 4, "command": 3, "open": 2, "switch": 1, "lesson": 1, "present": 2}
WEIGHTS |= {"resize": 0.5, "save": 0.5, "export": 0.15}
NUMBERS = ["0", "1", "2", "3", "0.2", "0.5", "-3", "50", "1e-9", "1e9", "1e300", "x", "nan", "1000"]
FORMULAS = ["x^2", "x+y", "ln x + y^2", "|x|+|y|", "1/x", "tan(xy)", "a x^2 - y^2", "0x", "x^("]
WORDS = ["{steps}", r"$\alpha$", r"$\frac{$", "<b>x</b>", "{best x}", "0 5 end", "{loss 3@2}"]
KEYS = ["Space", "Right", "Right", "Left", "Home", "End", "PgDown", "PgDown", "PgUp", "Esc", "Tab"]
KEYS += ["Up", "Down", "Shift+Right", "Shift+Left"]
KEYS += [*"ZFPHNRTBSG12+-[]", *(f"Ctrl+{key}" for key in (*"KUD1223V", "Up", "PgDown", "PgUp"))]
SIZES = [(860, 560), (1024, 740), (1280, 800), (900, 1100)] * 2 + [(1920, 1040)]
CELLS = ["a\tb\tpassed\n1\t2\tno\n2\t1\tyes\n3\t5\tno\n4\t3\tyes\n5\t4\tno", "one line", "a\n\n"]
LONG_RUN = """format = 1
[[scene]]
source = "heart"
solver = [{ name = "adam" }, { name = "momentum" }]
stop = { rule = "never", max_steps = 2_000_000 }
"""
MAIN_VIEWS = [view.title for view in VIEWS.values() if view.place == "main"]


class Monkey:
    """It works whichever window is in front, as a user must."""

    def __init__(self, seed, scratch, look):
        self.random, self.scratch, self.window = random.Random(seed), scratch, None
        self._look, self._numbers = look, count()
        for folder in filter(None, (DATA / "awkward", PUBLIC)):
            shutil.copytree(folder, scratch / "tables", dirs_exist_ok=True)
        write_table(scratch / "tables", **simulated("logistic", rows=30_000))
        shutil.copy(TEMPLATE, scratch / "mine.py")

    def act(self, name=None):
        """Its name, and what was done."""
        name = name or self.random.choices([*WEIGHTS], [*WEIGHTS.values()])[0]
        if dialog := self._dialog():
            name, what = "dialog", self._answer(dialog)
        else:
            what = getattr(self, f"_{name}")()
        self.pause()
        for _ in range(MOST_FILE_DIALOGS):
            if not (browsers := hands.shown(QFileDialog)):
                return name, what
            what = what, self._name_file(browsers[0])
            hands.wait()
        raise AssertionError(f"A file dialog keeps coming back after {name}: {what}")

    def pause(self):
        hands.wait(self.random.choice([0, 0, 0, 0.02]))
        self._look()

    def put_dialogs_away(self):
        for dialog in hands.shown(QDialog):
            dialog.reject()
        hands.wait()

    @property
    def _front(self):
        presenter = self.window.presenter
        return presenter.projection if presenter.screen else self.window

    def _any(self, choices):
        return self.random.choice([*choices] or [None])

    def _control(self, *kinds, within=None):
        hands.activate(top := within or self._front)  # first, as it lets controls be rebuilt
        found = [each for kind in kinds for each in hands.shown(kind, top) if each.isEnabled()]
        return self._any(each for each in found if each.window() is top)

    def _spot(self, widget):
        return QPoint(*(self.random.randrange(side + 1) for side in widget.size().toTuple()))

    def _menu(self, title, *entries):
        """Each entry is the start of a text. Beyond them, the choice is random."""
        bar, wanted = self.window.header.bar, [*entries]
        self.window.presenter.stop()
        hands.activate(self.window)
        self.window.commands.menus[title].popup(bar.mapToGlobal(QPoint()))

        def choose(actions):
            start = wanted.pop(0) if wanted else ""
            texts = ((action, action.text()) for action in actions)
            return self._any(a for a, text in texts if text.startswith(start) and text != "Quit")

        return hands.pick(choose)

    def _choose(self, dropdown, start=""):
        name = dropdown.accessibleName()
        hands.click(dropdown)
        return name, hands.pick(lambda all: self._any(a for a in all if a.text().startswith(start)))

    # Dialogs

    def _dialog(self):
        return QApplication.activeModalWidget() or self._any(hands.shown(QDialog))

    def _answer(self, dialog):
        name = type(dialog).__name__
        if isinstance(dialog, QFileDialog):
            return self._name_file(dialog)
        if isinstance(dialog, ExportDialog) or self.random.random() < 0.35:
            return name, hands.press(dialog, "Esc")
        return name, self.random.choice([self._click, self._click, self._type])(dialog)

    def _name_file(self, dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.scratch / f"saved é {next(self._numbers)}.{dialog.defaultSuffix()}"
        else:
            path = self._file()
        hands.name_file(dialog, path := path if self.random.random() < 0.85 else None)
        return path and path.name

    def _file(self):
        patterns = self.random.choice(
            ["tables/*", "tables/*", "tables/table.csv", f"saved *{SUFFIX}"]
        )
        return self._any(sorted(self.scratch.glob(patterns))) or self.scratch / "mine.py"

    # The actions

    def _key(self):
        hands.press(self._front, key := self.random.choice(KEYS))
        return key

    def _undo(self):
        keys = self.random.choices(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"], k=self.random.randint(1, 2))
        for key in keys:
            hands.press(self._front, key)
        return keys

    def _present(self):
        hands.press(self._front, "Esc" if self.window.presenter.screen else "F5")

    def _command(self):
        return self._menu(self.random.choice(["File", "Edit", "View"]))

    def _dropdown(self):
        return (dropdown := self._control(Dropdown)) and self._choose(dropdown)

    def _view(self):
        """The maps and the surface would seldom be reached by chance."""
        hands.activate(self._front)
        dropdowns = hands.shown(Dropdown, self._front)
        chooser = self._any(each for each in dropdowns if each.accessibleName().endswith(" view"))
        return chooser and self._choose(chooser, self.random.choice(MAIN_VIEWS))

    def _click(self, within=None):
        kinds = self.random.choice([QAbstractButton] * 5 + [QAbstractItemView])
        if not (control := self._control(kinds, within=within)):
            return None
        name, is_button = control.accessibleName(), kinds is QAbstractButton
        hands.click(control, None if is_button else self._spot(control), self.random.random() < 0.1)
        return name, hands.pick(self._any)

    def _type(self, within=None):
        if not (box := self._control(QLineEdit, QPlainTextEdit, within=within)):
            return None
        texts = FORMULAS if isinstance(box, FormulaBox) else NUMBERS * 2 + WORDS
        top, name, text = box.window(), box.accessibleName(), self.random.choice(texts)
        hands.click(box)
        hands.press(top, "Ctrl+A")
        hands.write(top, text)
        hands.press(top, self.random.choice(["Return", "Return", "Tab", "Esc"]))
        return name, text

    def _drag(self):
        if not (control := self._control(self.random.choice([Plot, Plot, Slider]))):
            return None
        name, points = control.accessibleName(), [self._spot(control) for _ in range(3)]
        if isinstance(control, PlanePlot) and control.plane and self.random.random() < 0.6:
            start = control._start_pixels(self.window.workspace.results)[0].clip(0, 4_000)
            points[0] = (QPointF(*start.tolist()) + control.box.pos()).toPoint()
        hands.drag(control, points, self._fidget)
        return name

    def _fidget(self):
        if self.random.random() < 0.05:
            self._key()
        hands.wait()
        self._look()

    def _wheel(self):
        if not (plot := self._control(Plot)):
            return None
        name, angle = plot.accessibleName(), self.random.choice([-6000, -120, 120, 6000])
        hands.turn_wheel(plot, self._spot(plot), angle)
        return name, angle

    def _resize(self):
        self.window.resize(*(size := self.random.choice(SIZES)))
        return size

    def _open(self):
        return self.random.choice([self._dataset, self._function, self._function, self._fetch])()

    def _switch(self):
        """Before the one has been worked out, another."""
        first = self.random.choice([self._dataset, self._long_run])()
        self.pause()
        self.put_dialogs_away()
        return first, self.random.choice([self._dataset, self._function, self._drop])()

    def _long_run(self):
        workspace = self.window.workspace
        path = self.scratch / f"long{SUFFIX}"
        path.write_text(LONG_RUN, encoding="utf-8")  # afresh, as it may have been saved over
        self._drop(path)

        def has_begun():
            return workspace.results and workspace.results.scene.stop.rule == "never"

        return hands.wait_until(lambda: self._dialog() or has_begun(), seconds=15)

    def _dataset(self):
        return self._menu("File", "Built-in tables", self._any(DATASETS.values()).title)

    def _function(self):
        each = self._any(FunctionSpec.examples().values())
        return self._menu("File", "Functions", each.group, each.title)

    def _fetch(self):
        return self.random.choice([self._drop, self._paste, lambda: self._menu("File", "Open a")])()

    def _paste(self):
        QApplication.clipboard().setText(cells := self.random.choice(CELLS))
        return self._menu("File", "Paste"), cells

    def _drop(self, path=None):
        hands.drop(self.window, QPointF(9, 9), path := path or self._file())
        return path.name

    def _lesson(self):
        self.window.controller.file_actions.open_lesson(name := self.random.choice(BUILT_IN))
        return name

    def _save(self):
        return self._menu("File", "Save")

    def _export(self):
        """It goes on behind whatever is done next, unless it is cancelled."""
        self._menu("Export", "Export a figure")
        (dialog,) = hands.shown(ExportDialog)
        if dialog.cancel_button.isVisible():
            hands.click(dialog.cancel_button)
            return "cancelled"
        chosen = self._choose(dialog.kinds), self._choose(dialog.views, self._any(["All", ""]))
        dialog.size_field.setText(self.random.choice(["640x360", "640x360", "64x64", "9x9"]))
        dialog.seconds.setText("0.5")
        hands.click(dialog.save_button)
        saved = [self._name_file(each) for each in hands.shown(QFileDialog)]
        self.pause()
        if self.random.random() < 0.3 and dialog.cancel_button.isVisible():
            hands.click(dialog.cancel_button)
            return "cancelled"
        return chosen, saved
