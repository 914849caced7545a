"""This module lays out the dual view, and keeps its searches off the window's thread."""

from functools import partial

from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout

from engine.common.arrays import Floats
from engine.core.problem import Problem
from engine.scene.view_settings import DualSettings
from engine.scene.views import VIEWS
from engine.viewmodels.duality import words
from engine.viewmodels.duality.dual_function import (
    DualFunction,
    dual_function,
    dual_value,
    marked_multipliers,
    priced_constraints,
    tolerance,
)
from engine.viewmodels.duality.sensitivity import Sensitivity, sensitivity
from engine.viewmodels.kkt.words import constraint_name, numbered
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.worker import Task
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, column, row, with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.dual.function_plot import DualPlot
from gui.views.dual.sensitivity_plot import SensitivityPlot
from gui.views.line.view import Sentence

TIP = (
    "The dual function g(λ) is the best value of the Lagrangian once the chosen constraints are "
    "replaced by prices λ. It bounds the optimum f* for every λ. Drag in its plot to try others"
)
PLOTS = {"both": "Both plots", "function": "Dual function", "sensitivity": "Shadow price"}
LEAST_AREA = 520
"""A view of fewer square ems than this has one plot."""


class DualView(Panel):
    """A DualView shows the dual function, and the optimum against a constraint's right side."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace = workspace
        self._curves = CoalescingWorker(workspace.worker("dual"))
        self._values = CoalescingWorker(workspace.worker("dual value"))
        self._subject: tuple[Problem, tuple[int, ...]] | None = None
        self._asked: object = None
        self._hand: tuple[Floats | None] | None = None
        """What the mouse holds. The Scene gets it when the drag is over."""
        self.dual: tuple[Problem, DualFunction] | None = None
        self.curve: tuple[Problem, Sensitivity] | None = None
        self.marked: tuple[Floats, float] | None = None
        self.function, self.sensitivity = DualPlot(workspace), SensitivityPlot(workspace)
        self.plots, self.sentence = (self.function, self.sensitivity), Sentence(workspace)
        self._both = row((self.function, 1), (self.sensitivity, 1))
        self.setLayout(column((self._both, 1), self.sentence))
        self.choice = Dropdown("The constraints that are priced", self._fill_menu, style="link")
        self.card = Card("Duality", self, self.choice)
        with_tooltip(self.sentence, "Duality", TIP)
        self.function.dragged.connect(self._drag)
        self.function.released.connect(self._release)
        for signal in (workspace.changed, workspace.runs_advanced, workspace.restyled):
            signal.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._curves.cancel()

    def _fill_menu(self, menu: Menu) -> None:
        if not self._subject:
            return
        (problem, priced), change = self._subject, self._workspace.change_views
        menu.one_of(PLOTS, self._settings.dual_plots, lambda plots: change(dual_plots=plots))
        menu.addSeparator()
        every = range(len(problem.objective.constraints))
        options = {i + 1: f"{numbered('λ', i)}, for {constraint_name(problem, i)}" for i in every}
        first, second, *_ = *(i + 1 for i in priced), 0

        def choose(*numbers: int) -> None:
            change(priced=tuple(dict.fromkeys(filter(None, numbers))), multipliers=())

        menu.submenu("Multiplier").one_of(options, first, lambda new: choose(new, second))
        others = {0: "None"} | {number: text for number, text in options.items() if number != first}
        if len(others) > 1:
            menu.submenu("Second multiplier").one_of(others, second, partial(choose, first))
        menu.command("Mark the best bound", lambda: change(multipliers=()), bool(self.marked))

    @property
    def _settings(self) -> DualSettings:
        return self._workspace.scene.views[DualSettings]

    def _drag(self, place: Floats | None) -> None:
        self._hand = (place,)
        self._follow()

    def _release(self) -> None:
        if self._hand:
            (place,), self._hand = self._hand, None
            self._workspace.change_views(multipliers=() if place is None else tuple(place.tolist()))

    def _follow(self) -> None:
        results, is_rough = self._workspace.results, self._workspace.is_steering
        if not (results and self.isVisible() and VIEWS["dual"].suits(results.problem)):
            return
        problem, priced, wanted = results.problem, priced_constraints(results), self._arrange()
        if self._subject != (problem, priced) and not is_rough:
            self.dual = self.curve = self.marked = None
            self.function.show_function(problem, None)
            self.sensitivity.show_curve(problem, None)
        self._subject = problem, priced
        is_rough &= self._asked != (self._subject, wanted, False)

        def job(task: Task) -> None:
            if wanted[0]:
                dual = dual_function(problem, priced, is_rough, task.progress)
                task.post(self._receive_dual, (problem, dual))
            if wanted[1]:
                curve = sensitivity(problem, priced[0], is_rough, task.progress)
                task.post(self._receive_curve, (problem, curve))

        key = self._subject, wanted, is_rough
        if key != self._asked and not is_rough:  # a drag lets each search finish, or none might
            self._curves.cancel()
        self._asked = key
        self._curves.request(key, job)
        (place,) = self._hand or (marked_multipliers(results, priced),)
        if place is None:
            self._values.cancel()
            self.marked = None
        else:
            self._values.request(
                (self._subject, place.tobytes()),
                lambda task: task.post(
                    self._receive_value, (place, dual_value(problem, priced, place, task.progress))
                ),
            )
        self._show()

    def _arrange(self) -> tuple[bool, bool]:
        """Lay out the plots that there is room for, and return which of the two are on show."""
        em, plots, ways = self._workspace.theme.em, self._settings.dual_plots, QBoxLayout.Direction
        width, height = self.width() / em, self.height() / em
        self._both.setDirection(ways.LeftToRight if width > 1.25 * height else ways.TopToBottom)
        has_both = plots == "both" and width * height >= LEAST_AREA
        wanted = plots != "sensitivity", plots == "sensitivity" or has_both
        for plot, is_wanted in zip(self.plots, wanted, strict=True):
            plot.setVisible(is_wanted)
        self.card.title.show_text(
            "Duality" if has_both else PLOTS[plots.replace("both", "function")]
        )
        return wanted

    def _receive_dual(self, dual: tuple[Problem, DualFunction]) -> None:
        self.dual = dual
        self.function.show_function(*dual)
        self._show()

    def _receive_curve(self, curve: tuple[Problem, Sensitivity]) -> None:
        self.curve = curve
        self.sensitivity.show_curve(*curve)
        self._show()

    def _receive_value(self, marked: tuple[Floats, float]) -> None:
        self.marked = marked
        self._show()

    def _show(self) -> None:
        assert self._subject
        priced, sentences, bound = self._subject[1], [], None
        marked = self.marked if self.marked and len(self.marked[0]) == len(priced) else None
        self.choice.show_text(" and ".join(numbered("λ", i) for i in priced))
        if self.dual and self.dual[1].priced == priced and not self.function.isHidden():
            problem, dual = self.dual
            self.function.show_mark(marked)
            sentences += [words.dual_words(problem, dual, marked), words.kept_words(problem, dual)]
            place, value = marked or (dual.peak, dual.best)
            if -float("inf") < value < problem.reference.loss - tolerance(problem):
                bound = float(place[0]), value
        self.sensitivity.show_bound(bound)
        if self.curve and not self.sensitivity.isHidden() and not bound:
            sentences.append(words.slope_words(*self.curve))
        sentences += [words.search_words(self._subject[0])] * bool(sentences)
        text = " ".join(filter(None, sentences)) or "Searching…"
        self.sentence.show_text(text, round(0.6 * self.width()))
        self.setAccessibleDescription(text)
