"""Forms: columns of labelled controls that show the workspace's results and request changes."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from engine.common.formatting import parse_number
from engine.scene.pipeline import Results
from gui.panels.typed import TypedField
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, Panel, column, label, row, with_tooltip
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.field import Field

T = TypeVar("T")
Getter = Callable[[Results], T]


def as_typed(number: float) -> str:
    return f"{number:.10g}".replace("e-0", "e-")


class Form(Panel):
    """A Form is a column of labelled controls that stay in step with a workspace's results.

    Each control takes a getter, which reads its value from the `Results`, and a callback, which
    requests a change from the workspace. The form keeps no values itself, so undo, lessons and
    refused input need no code. Add controls with `number`, `choice`, `menu` and `remark`, or use
    `add` and `follow` for any other widget. A kind of problem names its form in
    `gui.panels.problems.catalog.FORMS`.

    Parameters
    ----------
    workspace : Workspace
        The state that the controls show and change.
    style : str, optional
        The panel's name in the style sheet.
    margin, gap : float, optional
        The space around the controls and between them, in ems.
    compact : bool, optional
        Whether to halve the margins above and below.

    Examples
    --------
    >>> class BudgetForm(Form):
    ...     def __init__(self, workspace):
    ...         super().__init__(workspace)
    ...         self.number(
    ...             "Max. steps",
    ...             lambda results: results.scene.stop.max_steps,
    ...             lambda value: workspace.change_stop(max_steps=int(value)),
    ...             "A run that takes this many steps is stopped",
    ...         )
    """

    needs_a_table = False
    """A form that sets this is not refreshed while the problem shown has no table."""

    def __init__(
        self,
        workspace: Workspace,
        style: str = "plain",
        margin: float = 0.0,
        gap: float = 0.42,
        compact: bool = False,
    ) -> None:
        super().__init__(style, margins=(margin, (0.4 if compact else 0.8) * margin), gap=gap)
        self.workspace = workspace
        self.box = column()
        self.setLayout(self.box)
        self.titles: dict[str, Caption] = {}
        self._observers: list[Getter[object]] = []
        workspace.changed.connect(self.refresh)

    def refresh(self) -> None:
        if results := self._results:
            for show in self._observers:
                show(results)

    def begin_typing(self) -> None:
        """Give the keyboard focus to the box in which a problem is typed, if there is one."""

    def detach(self) -> None:
        """Stop refreshing the controls, which no longer fit the results."""
        self._observers.clear()

    def follow(self, show: Getter[object]) -> None:
        """Call `show(results)` now, and again whenever the results change."""
        self._observers.append(show)
        if self._results:
            show(self._results)

    @property
    def _results(self) -> Results | None:
        return self.workspace.fitted if self.needs_a_table else self.workspace.results

    def add(self, title: str, control: QWidget, beside: bool = False) -> None:
        """Add a control with its title above it, or `beside` it."""
        self.titles[title] = name = Caption(title, "quiet")
        name.setToolTip(control.toolTip())
        self.box.addLayout(row((name, 1), (control, 1)) if beside else column(name, control, gap=2))

    def menu(
        self,
        title: str,
        text: Getter[str],
        fill: Callable[[Menu, Results], object],
        tip: str,
        beside: bool = False,
    ) -> Dropdown:
        """Add a dropdown that shows `text(results)`, and opens the menu that `fill` builds."""

        def fill_if_ready(menu: Menu) -> None:
            if self.workspace.results:
                fill(menu, self.workspace.results)

        dropdown = Dropdown(title, fill_if_ready, tip)
        self.follow(lambda results: dropdown.show_text(text(results)))
        self.add(title, dropdown, beside)
        return dropdown

    def choice(
        self,
        title: str,
        options: Mapping[T, str],
        chosen: Getter[T],
        choose: Callable[[T], object],
        tip: str,
        beside: bool = False,
        tips: Mapping[T, str] | None = None,
    ) -> Dropdown:
        """Add a dropdown of `options`, which maps values to titles. It calls `choose(value)`."""

        def fill(menu: Menu, results: Results) -> None:
            actions = dict(zip(options, menu.one_of(options, chosen(results), choose), strict=True))
            for value, meaning in (tips or {}).items():
                menu.explain(actions[value], meaning)

        return self.menu(title, lambda results: options[chosen(results)], fill, tip, beside)

    def field(
        self,
        name: str,
        value: Getter[float],
        commit: Callable[[float], object],
        tip: str,
        style: str = "",
    ) -> Field:
        """Return a field for a number, which the caller places."""
        field = TypedField(
            self.workspace, name, lambda text: commit(parse_number(text)), tip, style
        )
        field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.follow(lambda results: field.show_text(as_typed(value(results))))
        return field

    def number(
        self, title: str, value: Getter[float], commit: Callable[[float], object], tip: str
    ) -> Field:
        """Add a field that shows `value(results)`, and calls `commit` with a typed number."""
        field = self.field(title, value, commit, tip)
        self.add(title, field, beside=True)
        return field

    def switch(
        self, title: str, value: Getter[bool], flip: Callable[[bool], object], tip: str
    ) -> QCheckBox:
        """Return a check box, which the caller places."""
        box = with_tooltip(QCheckBox(title), title, tip)
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.clicked.connect(lambda: flip(box.isChecked()))
        self.follow(lambda results: box.setChecked(value(results)))
        return box

    def remark(self, text: Getter[str], style: str = "quiet") -> QLabel:
        """Add a label that shows `text(results)`, and is hidden while that is empty."""
        widget = label(style=style, wrap=True)
        self.box.addWidget(widget)

        def show(results: Results) -> None:
            widget.setText(text(results))
            widget.setVisible(bool(widget.text()))

        self.follow(show)
        return widget


class Rebuilt(Panel):
    """A Rebuilt holds the widget `build(results)`, made anew when `shape(results)` changes."""

    def __init__(
        self,
        workspace: Workspace,
        shape: Getter[object],
        build: Getter[QWidget],
        needs_a_table: bool = False,
    ) -> None:
        super().__init__("plain", margins=(0, 0))
        self.contents: QWidget | None = None
        self._workspace, self._shape, self._build = workspace, shape, build
        self._built: object = None
        self._needs_a_table = needs_a_table
        self._box = column()
        self.setLayout(self._box)
        workspace.changed.connect(self._rebuild)
        self._rebuild()

    def _rebuild(self) -> None:
        results = self._workspace.fitted if self._needs_a_table else self._workspace.results
        if results is None or self._built == self._shape(results):
            return
        if self.contents:
            for form in (self.contents, *self.contents.findChildren(Form)):
                if isinstance(form, Form):
                    form.detach()
            self.contents.hide()
            self.contents.deleteLater()
        self._built, self.contents = self._shape(results), self._build(results)
        self._box.addWidget(self.contents)
