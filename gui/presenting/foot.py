"""The line beneath a projected slide: the sliders that its scene exposes, and where we are."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout

from engine.lessons.sliders import exposed
from engine.pictures.steering import track
from engine.pipeline import Results
from engine.solvers.settings import Number, setting_title
from engine.wording import typeset
from gui.lessons.course import Course
from gui.panels.form import Form, Rebuilt
from gui.widgets.basics import Caption, Panel, explained, row
from gui.widgets.slider import ZonedSlider
from gui.workspace import Workspace


class Foot(Panel):
    def __init__(self, workspace: Workspace, course: Course) -> None:
        super().__init__("plain", margins=(0.5, 0), gap=1.0)
        self._workspace, self._course = workspace, course
        self.place, self.trouble = Caption(style="quiet", right=True), Caption(style="alarm")
        sliders = Rebuilt(workspace, exposed, partial(Sliders, workspace))
        self.setLayout(row((sliders, 1), self.trouble, self.place))
        self.trouble.hide()
        for signal in (workspace.playback.moved, workspace.restyled, course.changed):
            signal.connect(self._show_place)
        workspace.refused.connect(lambda error, _: self._say(str(error)))
        workspace.accepted.connect(self.trouble.hide)
        self._show_place()

    def _say(self, sentence: str) -> None:
        self.trouble.show_text(sentence)
        self.trouble.setVisible(not self._course.failure)  # the slide says that

    def _show_place(self) -> None:
        course, parts = self._course, []
        if self._workspace.scene.views.page not in ("tables", "plots"):
            parts.append(f"Step {self._workspace.playback.step:,}")
        if course.place is not None:
            parts.append(f"{course.place + 1} / {len(course.lesson.scenes)}")
        self.place.setFixedWidth(self._workspace.theme.px(11.5))
        self.place.show_text("    ".join(parts), steady=True)


class Sliders(Form):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__(workspace)
        line = row()
        for place, setting in exposed(results):
            self._add(line, place, setting)
        line.addStretch(1)
        self.box.addLayout(line)
        workspace.restyled.connect(self.refresh)

    def _add(self, line: QBoxLayout, place: int, setting: Number) -> None:
        title, slider = Caption(), ZonedSlider()
        line.addWidget(title, 0, Qt.AlignmentFlag.AlignTop)
        line.addWidget(explained(slider, f"{setting_title(setting)} slider", setting.help), 9)

        def show(results: Results) -> None:
            run, theme = results.runs[place], self.workspace.theme
            value, scale = run.settings[setting.name], track(run, setting)
            title.show_text(f"{setting_title(setting)} = {typeset(value)}", steady=True)
            if not slider.isSliderDown():
                title.setFixedWidth(theme.px(4.8 + 0.55 * len(setting_title(setting))))
                slider.setMaximumWidth(theme.px(26))
                slider.dress(theme, theme.badges(results.scene.solvers)[place].colour)
                slider.show_share(scale.share(value))
                slider.show_zones(scale.safe, scale.unstable)

        def slide(share: float) -> None:
            results, solvers = self.workspace.results, list(self.workspace.scene.solvers)
            if results and not self.workspace.is_arriving:
                slider.show_share(share)
                value = track(results.runs[place], setting).at(share)
                solvers[place] = solvers[place].setting(setting.name, value)
                self.workspace.change(solvers=tuple(solvers))

        self.follow(show)
        slider.slid.connect(slide)
