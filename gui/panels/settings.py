"""A solver's controls, made from the settings that it declares."""

from collections.abc import Callable
from functools import partial
from typing import Any

from engine.core.settings import Choice, Number, Setting, option_title, setting_title
from engine.core.solver import Solver
from engine.scene.pipeline import Results
from engine.viewmodels.solver_controls import track
from gui.panels.form import Form, Rebuilt
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, button, column, row, with_tooltip
from gui.toolkit.widgets.collapsible import Collapsible
from gui.toolkit.widgets.slider import ZonedSlider

Change = Callable[[str, float | str | None], object]
"""A Change gives a setting a value, or its default if the value is None."""


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]


class SettingsForm(Form):
    """A SettingsForm shows a solver's common settings, and folds the rare ones away."""

    def __init__(
        self, workspace: Workspace, place: int, solver: Solver, change: Change, rare: bool = False
    ) -> None:
        super().__init__(workspace, gap=0.25)
        self._place, self._change = place, change
        self._solver = solver
        for setting in self._folded(workspace.results) if rare else solver.settings:
            if setting.rare == rare:
                self._add(setting)
        if not rare and any(each.rare for each in solver.settings):
            self.box.addWidget(more := Rebuilt(workspace, self._folded, self._build_folded))
            self.follow(lambda results: more.setVisible(bool(self._folded(results))))
        workspace.restyled.connect(self.refresh)

    def _folded(self, results: Results | None) -> list[Setting]:
        """Return the rare settings that have an effect, as c₁ has only with a line search."""
        runs = results.runs[self._place :] if results else ()
        if not runs or runs[0].solver is not self._solver:  # this form is about to be replaced
            return []
        return [each for each in self._solver.in_use(runs[0].settings) if each.rare]

    def _build_folded(self, results: Results) -> Collapsible:
        build = partial(SettingsForm, self.workspace, self._place, self._solver, self._change, True)
        titles = ", ".join(map(setting_title, self._folded(results)))
        return Collapsible("More settings", build, titles, "link")

    def _add(self, setting: Setting) -> None:
        if isinstance(setting, Number):
            self._add_number(setting)
        else:
            self._add_choice(setting)

    def _add_choice(self, setting: Choice) -> None:
        self.choice(
            setting_title(setting),
            {option: option_title(option) for option in setting.options},
            partial(self._value, setting),
            partial(self._set, setting),
            sentence(setting.help),
            beside=True,
        ).setObjectName("link")

    def _add_number(self, setting: Number) -> None:
        title, tip = setting_title(setting), sentence(setting.help)
        value, choose = partial(self._value, setting), partial(self._set, setting)
        field = self.field(title, value, choose, tip, "inline")
        slider = ZonedSlider(size=0.85)
        reset = button("↺", partial(self._change, setting.name, None), "link")
        with_tooltip(
            reset, f"Reset {title}", "Go back to the default, which is chosen to suit the problem"
        )
        self.box.addLayout(
            column(
                row(with_tooltip(Caption(title, "quiet"), "", tip), None, reset, field, gap=0),
                slider,
                gap=0,
            )
        )

        def show(results: Results) -> None:
            if slider.isSliderDown():
                return  # the drag is ahead of the results, so the slider must not be moved
            run, theme = results.runs[self._place], self.workspace.theme
            line = track(run, setting)
            slider.set_colours(theme, theme.badges(results.scene.solvers)[self._place].colour)
            slider.set_fraction(line.share(value(results)))
            slider.show_zones(line.safe, line.unstable)
            reasons = (zone.reason for zone in (line.safe, line.unstable) if zone)
            with_tooltip(slider, f"{title} slider", " ".join([f"{tip}.", *reasons]))
            reset.setVisible(setting.name in dict(run.entry.settings))

        def slide(share: float) -> None:
            if results := self.workspace.results:
                slider.set_fraction(share)
                choose(track(results.runs[self._place], setting).at(share))

        self.follow(show)
        slider.slid.connect(slide)
        slider.sliderReleased.connect(self.refresh)

    def _value(self, setting: Setting, results: Results) -> Any:
        return results.runs[self._place].settings[setting.name]

    def _set(self, setting: Setting, value: float | str) -> None:
        self._change(setting.name, setting.checked(value))
