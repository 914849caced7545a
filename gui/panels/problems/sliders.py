"""A slider and a box for each constant of the problem on show."""

from engine.lessons.sliders import ExposedSlider, ProblemSlider
from engine.scene.pipeline import Results
from gui.panels.form import Form, Rebuilt
from gui.panels.number_slider import NumberSlider
from gui.state.workspace import Workspace


def problem_sliders(workspace: Workspace) -> Rebuilt:
    def build(results: Results) -> Form:
        form = Form(workspace)
        for number in _constants(results):
            form.box.addWidget(NumberSlider(workspace, number))
        return form

    return Rebuilt(workspace, _constants, build)


def _constants(results: Results) -> list[ExposedSlider]:
    sliders = results.problem.sliders
    return [ProblemSlider(name, name, scale) for name, (scale, _) in sliders.items()]
