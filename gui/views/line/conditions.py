"""This module states a line search's condition, beside a slider for its constant."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from engine.common.formatting import typeset
from engine.core.settings import Number
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, Panel, row, with_tooltip
from gui.toolkit.widgets.export_mode import is_exporting
from gui.toolkit.widgets.slider import Slider

WIDE = 26
"""A row of fewer ems than this names its condition, and leaves out the inequality."""


class ConditionRow(Panel):
    """A ConditionRow shows one condition. Its slider reruns the solver in focus.

    Parameters
    ----------
    workspace : Workspace
    name, symbol : str
        The name of the setting that holds the constant, and its symbol.
    title, inequality, tip : str
        The condition's name, its statement, and the same in plain words.
    """

    def __init__(
        self, workspace: Workspace, name: str, symbol: str, title: str, inequality: str, tip: str
    ) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.6)
        self._workspace, self._name, self._symbol = workspace, name, symbol
        self._title, self._inequality = title, inequality
        self.words, self.value, self.slider = Caption(), Caption(), Slider()
        self.untested = Caption("not tested", "quiet")
        with_tooltip(self, title, tip)
        with_tooltip(self.slider, f"{symbol} slider", tip)
        self.setLayout(row(self.words, self.value, (self.slider, 99), self.untested, None))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.slider.slid.connect(self._slide)
        self.slider.sliderReleased.connect(workspace.changed)

    def show_constant(self, usual: float | None, colour: str) -> None:
        """Show the solver's constant. If it has none, show the `usual` one or else hide."""
        results, setting = self._workspace.results, self._setting
        value = results.focus.settings[self._name] if results and setting else usual
        self.setVisible(value is not None)
        self.slider.setVisible(bool(setting) and not is_exporting(self))
        self.untested.setVisible(not setting)
        self._fit()
        if value is not None:
            self.value.show_text(f"{self._symbol} = {typeset(value)}", steady=True)
            self.slider.set_colours(self._workspace.theme, colour)
        if setting and value is not None and not self.slider.isSliderDown():
            self.slider.set_fraction(min(setting.share(value, value), 1.0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        px = self._workspace.theme.px
        is_wide = self.width() >= px(WIDE)
        self.words.show_text(self._title + f":  {self._inequality}" * is_wide, steady=True)
        self.words.setFixedWidth(px(15.2 if is_wide else 5.2))
        self.value.setFixedWidth(px(5.8))
        self.slider.setMaximumWidth(px(30))

    @property
    def _setting(self) -> Number | None:
        """The setting that holds the constant. A solver file's own c1 may mean anything."""
        if not (results := self._workspace.results) or results.focus.entry.is_plugin:
            return None
        used = results.focus.solver.in_use(results.focus.settings)
        return next((e for e in used if isinstance(e, Number) and e.name == self._name), None)

    def _slide(self, share: float) -> None:
        workspace, results, setting = self._workspace, self._workspace.results, self._setting
        if not (results and setting) or workspace.is_loading:
            return
        solvers, place, solver = (
            [*workspace.scene.solvers],
            results.focus_place,
            results.focus.solver,
        )
        if place < len(solvers) and solvers[place].name == solver.name:
            self.slider.set_fraction(share)
            value = setting.at(share, results.focus.defaults[self._name])
            solvers[place] = solver.with_setting(solvers[place], self._name, value)
            workspace.change(solvers=tuple(solvers))
