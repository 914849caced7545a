"""A card for each solver, with controls made from the settings that it declares."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QSize
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel

from engine.errors import counted
from engine.pipeline import Results
from engine.scene import MOST_SOLVERS, Entry
from engine.solvers.catalog import SOLVERS
from engine.solvers.settings import Choice, Number
from gui.panels.form import Form, Rebuilt
from gui.plots.marks import badge_icon
from gui.widgets.basics import Caption, Panel, button, column, explained, label, row
from gui.widgets.dropdown import Dropdown, Menu
from gui.widgets.slider import Slider
from gui.workspace import Workspace

TITLES = {name: solver.title for name, solver in SOLVERS.items()}


class SolversPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace = workspace
        self.add = Dropdown(
            "Add a solver", self._fill_menu, "Run another solver beside these", "link"
        )
        self.add.show_text("Add")
        cards = Rebuilt(
            workspace, lambda results: [run.solver for run in results.runs], self._cards
        )
        self.setLayout(column(row(label("SOLVERS", "section"), None, self.add), cards))

    def _cards(self, results: Results) -> Form:
        form = Form(self._workspace)
        for place in range(len(results.runs)):
            form.box.addWidget(SolverCard(self._workspace, results, place))
        return form

    def _fill_menu(self, menu: Menu) -> None:
        entries = self._workspace.scene.solvers
        for name, title in TITLES.items():
            add = partial(self._workspace.change, solvers=(*entries, Entry(name)))
            menu.command(title, add, enabled=len(entries) < MOST_SOLVERS)


class SolverCard(Form):
    """A click anywhere on it makes the map and the read-out follow this solver."""

    def __init__(self, workspace: Workspace, results: Results, place: int) -> None:
        super().__init__(workspace, "card", margin=0.5)
        self._place, self._solver = place, results.runs[place].solver
        self._names = [entry.name for entry in results.scene.solvers]
        self._badge, self._sliders = QLabel(), list[Slider]()
        self.method = Dropdown(
            "Solver", self._fill_menu, self._solver.summary.capitalize(), "strong"
        )
        self.method.show_text(results.labels[place])
        self.remove = button("×", self._remove, "link", "Remove this solver")
        self.remove.setAccessibleName(f"Remove {results.labels[place]}")
        self.box.addLayout(row(self._badge, self.method, None, self.remove, gap=2))
        self.remove.setVisible(len(results.runs) > 1)
        for setting in self._solver.settings:
            title = setting.name.replace("_", " ").capitalize()
            if isinstance(setting, Number):
                self._add_number(f"{title} {setting.symbol}", setting)
            else:
                self._add_choice(title, setting)
        self.status = Caption(style="quiet")
        self.box.addWidget(self.status)
        self.follow(self._show_status)
        self.follow(self._dress)
        workspace.grew.connect(self.refresh)
        workspace.restyled.connect(self.refresh)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.workspace.change_views(focus=self._place)

    def _add_choice(self, title: str, setting: Choice) -> None:
        options = {option: option.capitalize() for option in setting.options}
        value, choose = partial(self._value, setting), partial(self._set, setting)
        self.choice(
            title, options, value, choose, setting.help.capitalize(), beside=True
        ).setObjectName("link")

    def _add_number(self, title: str, setting: Number) -> None:
        value, choose = partial(self._value, setting), partial(self._set, setting)
        field = self.field(title, value, choose, setting.help.capitalize(), "inline")
        slider = explained(Slider(size=0.85), f"{title} slider", setting.help.capitalize())
        reset = button(
            "↺ reset", partial(self._set, setting, None), "link", "Go back to the default"
        )
        self.box.addLayout(
            column(row(Caption(title, "quiet"), None, reset, field, gap=0), slider, gap=0)
        )
        self._sliders.append(slider)

        def show(results: Results) -> None:
            slider.show_share(min(max(setting.share(value(results), self._default(setting)), 0), 1))
            reset.setVisible(setting.name in dict(results.runs[self._place].entry.settings))

        def slide(share: float) -> None:
            slider.show_share(share)
            choose(setting.at(share, self._default(setting)))

        self.follow(show)
        slider.slid.connect(slide)

    @property
    def _is_current(self) -> bool:
        """Not so while a change to the list of solvers is still being worked out."""
        return [entry.name for entry in self.workspace.scene.solvers] == self._names

    def _default(self, setting: Number) -> float:
        assert self.workspace.results
        return float(self.workspace.results.runs[self._place].defaults[setting.name])

    def _value(self, setting: Number | Choice, results: Results) -> Any:
        return results.runs[self._place].settings[setting.name]

    def _set(self, setting: Number | Choice, value: float | str | None) -> None:
        if not self._is_current:
            return
        entry = self.workspace.scene.solvers[self._place]
        settings = {name: each for name, each in entry.settings if name != setting.name}
        if value is not None:
            settings[setting.name] = setting.checked(value)
        self._replace(Entry(entry.name, tuple(settings.items())))

    def _fill_menu(self, menu: Menu) -> None:
        self.workspace.change_views(focus=self._place)
        menu.one_of(TITLES, self._solver.name, lambda name: self._replace(Entry(name)))

    def _remove(self) -> None:
        self._replace()

    def _replace(self, *entries: Entry) -> None:
        if not self._is_current:
            return
        scene, place = self.workspace.scene, self._place
        solvers = (*scene.solvers[:place], *entries, *scene.solvers[place + 1 :])
        self.workspace.change(
            solvers=solvers, views=replace(scene.views, focus=place if entries else 0)
        )

    def _show_status(self, results: Results) -> None:
        run = results.runs[self._place]
        status = self.workspace.status_of(run).capitalize()
        self.status.show_text(f"{status} · {counted(run.trace.last, 'step')}", steady=True)
        explained(self.status, "Status", run.outcome.message if run.outcome else status)

    def _dress(self, results: Results) -> None:
        theme = self.workspace.theme
        badge = theme.badges(results.scene.solvers)[self._place]
        self._badge.setPixmap(
            badge_icon(badge).pixmap(QSize(theme.em, theme.em), self.devicePixelRatio())
        )
        for slider in self._sliders:
            slider.dress(theme, badge.colour)
        followed = results.focus is results.runs[self._place] and len(results.runs) > 1
        sheet = f"#card {{ border-color: {badge.colour}; }}" if followed else ""
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)
