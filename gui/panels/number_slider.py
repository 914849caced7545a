"""A slider and a box for any number of a scene, with the ends and the scale of its range."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QSizePolicy

from engine.core.parameters import SliderSpec
from engine.lessons.sliders import ExposedSlider
from engine.scene.pipeline import Results
from engine.scene.scene import Ranges, SliderRange
from engine.viewmodels.solver_controls import SliderTrack
from gui.panels.form import Form
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, button, column, label, row, with_tooltip
from gui.toolkit.widgets.slider import ZonedSlider

SetRanges = Callable[[Ranges], object]


def steered_slider(form: Form, number: ExposedSlider, size: float = 1.0) -> ZonedSlider:
    """Return a slider that follows a number and moves it, for the form to place."""
    workspace = form.workspace
    slider = with_tooltip(ZonedSlider(size), f"{number.title} slider", number.help)

    scale: SliderSpec | SliderTrack = number.usual  # it stays as it is during a drag

    def show(results: Results) -> None:
        nonlocal scale
        if not slider.isSliderDown():  # or the drag is ahead of the results
            scale = number.scale(results)
            theme, place = workspace.theme, number.place
            badges = theme.badges(results.scene.solvers)
            slider.set_colours(theme, theme.ink if place is None else badges[place].colour)
            slider.set_fraction(scale.share(number.value(results)))
            slider.show_zones(*number.zones(results))

    def slide(share: float) -> None:
        if workspace.results and not workspace.is_loading:
            slider.set_fraction(share)
            workspace.attempt(partial(workspace.move_slider, number.name, scale.at(share)))

    form.follow(show)
    slider.slid.connect(slide)
    slider.sliderReleased.connect(form.refresh)  # its last value may have been refused
    workspace.restyled.connect(form.refresh)
    return slider


class NumberSlider(Form):
    """A NumberSlider shows a number's title, value and slider. Its range is one click away."""

    def __init__(self, workspace: Workspace, number: ExposedSlider, has_range: bool = True) -> None:
        super().__init__(workspace, gap=0.1)
        self._number = number
        self._range: RangeForm | None = None
        move = partial(workspace.move_slider, number.name)
        field = self.field(number.title, number.value, move, number.help, "inline")
        unfold = button("range", self._toggle_range, "link")
        with_tooltip(unfold, f"Range of {number.title}", "Choose the slider’s ends and its scale")
        heading = row(Caption(number.title, "quiet"), None, *[unfold] * has_range, field, gap=0)
        field.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.box.addLayout(column(heading, steered_slider(self, number, 0.85), gap=0))

    def _toggle_range(self) -> None:
        if self._range:
            self._range.setHidden(not self._range.isHidden())
        else:
            workspace = self.workspace
            self._range = RangeForm(workspace, self._number, lambda r: workspace.change(ranges=r))
            self.box.addWidget(self._range)


class RangeForm(Form):
    """A RangeForm has a slider's two ends, and whether its scale is logarithmic."""

    def __init__(self, workspace: Workspace, number: ExposedSlider, set_ranges: SetRanges) -> None:
        super().__init__(workspace)
        self._number, self._set_ranges = number, set_ranges
        low, high = (
            self.field(
                f"{word} {number.title}",
                partial(self._part, end),
                partial(self._change, end),
                f"The slider’s {word.lower()} value",
            )
            for end, word in (("low", "Lowest"), ("high", "Highest"))
        )
        log = self.switch(
            "log",
            partial(self._part, "log"),
            lambda on: workspace.attempt(partial(self._change, "log", on)),
            "A logarithmic scale, on which equal distances are equal factors",
        )
        log.setAccessibleName(f"Logarithmic {number.title}")
        self.box.addLayout(row((low, 1), label("to", "quiet"), (high, 1), log))

    def _part(self, field: str, results: Results) -> Any:
        return getattr(self._number.range(results), field)

    def _change(self, field: str, value: float) -> None:
        if results := self.workspace.results:
            own = self._number.checked(_changed(self._number.range(results), field, value), results)
            self._set_ranges(tuple((dict(results.scene.ranges) | {self._number.name: own}).items()))


def _changed(own: SliderRange, field: str, value: float) -> SliderRange:
    """Change one part of a range, and move another out of its way so that any order works."""
    span = own.high - own.low
    if field == "log" and value and own.low <= 0 < own.high:
        return SliderRange(own.high / 100, own.high, log=True)
    if field == "low" and value >= own.high:
        return replace(own, low=value, high=value + max(span, abs(value)))
    if field == "high" and value <= own.low:
        return replace(own, low=value / 100 if own.log else value - span, high=value)
    if field == "low" and value <= 0:
        return SliderRange(value, own.high)
    return replace(own, **{field: value})
