"""The solvers in the race: a card for each, and the menus that choose them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel

from engine.common.errors import pluralize
from engine.core.config import SolverConfig
from engine.running.plugins.consent import is_allowed
from engine.scene.pipeline import Results
from engine.scene.scene import MOST_SOLVERS
from engine.solvers.catalog import GROUPS
from engine.viewmodels.solver_controls import why_unsuitable
from gui.panels.form import Form, Rebuilt
from gui.panels.settings import SettingsForm, sentence
from gui.panels.solver_files.files import SolverFiles
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import (
    Caption,
    Panel,
    button,
    column,
    label,
    reveal_soon,
    row,
    with_tooltip,
)
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.base.marks import badge_icon

MAX_OPEN = 3
"""With more solvers than this, only the card in focus shows its settings."""


def offer_solvers(
    menu: Menu, results: Results, choose: Callable[[SolverConfig], object], chosen: str = ""
) -> None:
    """List the solvers by group. A group of which none suits the problem goes in a submenu."""
    others = Menu(menu, "Not for this problem")
    for title, group in GROUPS.items():
        reasons = {solver.name: why_unsuitable(solver, results.problem) for solver in group}
        part = others if all(reasons.values()) else menu
        part.section(title)
        options = {SolverConfig(solver.name): solver.title for solver in group}
        for solver, action in zip(
            group, part.one_of(options, SolverConfig(chosen), choose), strict=True
        ):
            part.explain(action, sentence(solver.summary))
            if why := reasons[solver.name]:
                part.disable_with_reason(action, *why)
    if others.actions():
        menu.addSeparator()
        menu.addMenu(others)


def enter(workspace: Workspace, entry: SolverConfig) -> None:
    """Add a solver at the end of the race, so that the others keep their badges."""
    scene = workspace.scene
    if len(scene.solvers) < MOST_SOLVERS:
        views = scene.views.changed(focus=len(scene.solvers))
        workspace.change(solvers=(*scene.solvers, entry), views=views)


LONG_LABEL = 26


class SolversPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace = workspace
        self._has_cards = False
        self.add = Dropdown(
            "Add a solver", self._fill_menu, "Run another solver beside these", "link"
        )
        self.add.show_text("Add")
        cards = Rebuilt(
            workspace, lambda results: [run.solver for run in results.runs], self._cards
        )
        self.setLayout(column(row(label("SOLVERS", "section"), None, self.add), cards))

    def _cards(self, results: Results) -> Form:
        form = Form(self._workspace, gap=0.42 if len(results.runs) <= MAX_OPEN else 0.25)
        cards = [SolverCard(self._workspace, results, place) for place in range(len(results.runs))]
        for card in cards:
            form.box.addWidget(card)
        if self._has_cards:
            reveal_soon(cards[results.focus_place])
        self._has_cards = True
        return form

    def _fill_menu(self, menu: Menu) -> None:
        if not (results := self._workspace.results):
            return
        if len(self._workspace.scene.solvers) == MOST_SOLVERS:
            menu.heading(f"A race has at most {MOST_SOLVERS} solvers. Remove one first.")
            return
        add = partial(enter, self._workspace)
        menu.command(f"Duplicate {results.focus_label}", partial(add, results.focus.entry))
        files = SolverFiles(self._workspace, self.window())
        write = menu.command("Write your own…", files.write_new)
        menu.explain(write, "Start a solver from a few lines of Python, and race it")
        menu.command("Open a solver file…", files.browse)
        offer_solvers(menu, results, add)


class SolverCard(Form):
    """A click anywhere on it makes the map and the read-out follow this solver."""

    def __init__(self, workspace: Workspace, results: Results, place: int) -> None:
        self._folds = len(results.runs) > MAX_OPEN
        super().__init__(workspace, "card", margin=0.5, gap=0.3, compact=self._folds)
        self._place, self._solver = place, results.runs[place].solver
        self._names = [entry.name for entry in results.scene.solvers]
        self._badge, self._rim = QLabel(), ""
        self._dressed: object = None
        self.settings: SettingsForm | None = None
        self.method = Dropdown("Solver", self._fill_menu, sentence(self._solver.summary), "strong")
        self.remove = button(
            "×", self._replace, "link", "Take this solver out of the race. Ctrl+Z brings it back"
        )
        self.status = Caption(style="quiet")
        self.edit = button("Edit", self._edit, "link", "Open this solver’s file")
        self.box.addLayout(row(self._badge, (self.method, 1), self.edit, self.remove, gap=2))
        self.edit.setVisible(results.runs[place].entry.is_plugin)
        self.box.addWidget(self.status)
        self.remove.setVisible(len(results.runs) > 1)
        for show in (self._show_label, self._open, self._show_status, self._restyle):
            self.follow(show)
        workspace.runs_advanced.connect(self.refresh)
        workspace.restyled.connect(self.refresh)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.workspace.change_views(focus=self._place)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the rim, since a new style sheet would restyle every control in the card."""
        super().paintEvent(event)
        if self._rim:
            width = max(1.5, 0.08 * self.workspace.theme.em)
            radius, half = self.workspace.theme.px(0.42) - width / 2, width / 2
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(self._rim), width))
                rim = QRectF(self.rect()).adjusted(half, half, -half, -half)
                painter.drawRoundedRect(rim, radius, radius)

    def _fill_menu(self, menu: Menu) -> None:
        self.workspace.change_views(focus=self._place)
        if results := self.workspace.results:
            twin = partial(enter, self.workspace, results.runs[self._place].entry)
            action = menu.command("Duplicate", twin, enabled=len(self._names) < MOST_SOLVERS)
            menu.explain(action, "Race this method against itself, with other settings")
            offer_solvers(menu, results, self._swap, self._solver.name)

    def _edit(self) -> None:
        SolverFiles(self.workspace, self.window()).edit(self._solver.name)

    def _swap(self, entry: SolverConfig) -> None:
        if entry.name != self._solver.name:
            self._replace(entry)

    def _set(self, name: str, value: float | str | None) -> None:
        if self._is_current:
            entry = self.workspace.scene.solvers[self._place]
            self._replace(self._solver.with_setting(entry, name, value))

    @property
    def _is_current(self) -> bool:
        """Not so while a change to the list of solvers is still being worked out."""
        return [entry.name for entry in self.workspace.scene.solvers] == self._names

    def _replace(self, *entries: SolverConfig) -> None:
        if not self._is_current:
            return
        scene, place = self.workspace.scene, self._place
        solvers = (*scene.solvers[:place], *entries, *scene.solvers[place + 1 :])
        focus = place if entries else max(scene.views.focus - (scene.views.focus >= place), 0)
        self.workspace.change(solvers=solvers, views=scene.views.changed(focus=focus))

    def _show_label(self, results: Results) -> None:
        text = results.labels[self._place]
        shown = results.brief_labels[self._place] if len(text) > LONG_LABEL else text
        if shown != self.method.shown:
            self.method.tail = text.removeprefix(self._solver.title)
            self.method.show_text(shown, widest=self._solver.title)
            with_tooltip(self.method, "Solver", f"{text}: {self._solver.summary}")
            self.remove.setAccessibleName(f"Remove {text}")

    def _open(self, results: Results) -> None:
        """Show the card's settings, and build them the first time."""
        is_open = not self._folds or results.focus_place == self._place
        if is_open and self.settings is None:
            self.settings = SettingsForm(self.workspace, self._place, self._solver, self._set)
            self.box.insertWidget(1, self.settings)
        if is_open and self.status.isHidden() and self.isVisible():
            reveal_soon(self)
        if self.settings:
            self.settings.setVisible(is_open and bool(self._solver.settings))
        self.status.setVisible(is_open)
        # A click on a folded card's name opens the card, and not the menu.
        self.method.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not is_open)

    def _show_status(self, results: Results) -> None:
        run = results.runs[self._place]
        status = self.workspace.status_of(run).capitalize()
        text = f"{status} · {pluralize(run.trace.last, 'step')}"
        tip = run.outcome.message if run.outcome else status
        if results.scene.views.hides_ahead:
            text, tip = "Outcome hidden", "How the run ends is hidden while the class guesses"
        self.status.show_text(text, steady=True)
        with_tooltip(self.status, "Status", tip)
        if run.entry.is_plugin:
            self.edit.setText("Edit" if is_allowed(run.entry.name) else "Read")

    def _restyle(self, results: Results) -> None:
        theme = self.workspace.theme
        badge = theme.badges(results.scene.solvers)[self._place]
        if self._dressed != (theme, badge):
            self._dressed, size = (theme, badge), QSize(theme.em, theme.em)
            self._badge.setPixmap(badge_icon(badge).pixmap(size, self.devicePixelRatio()))
        followed = results.focus_place == self._place and len(results.runs) > 1
        if self._rim != (rim := badge.colour * followed):
            self._rim = rim
            self.update()
