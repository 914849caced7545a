"""Whether all that is on show belongs to the scene that is current.

While a view's own thread is at work, its last picture may stand in if it has the same bearing, as
when a slider reshapes a function. Once that thread is idle, the picture must be the very one.
"""

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QWidget

from gui.state.solving import is_steered
from gui.views.base.plot import Plot
from gui.views.data.rows import RowsView
from gui.views.landscape.landscape import Landscape
from gui.views.landscape.plane_plot import PlanePlot
from gui.views.maps.plot import MapPlot
from gui.views.predictions.prediction_map import PredictionMap
from gui.views.results.evaluation import LiveEvaluation
from gui.views.surface.view import SurfaceView
from tests.gui.monkey_hands import shown

GUESSED = ("target", "positive", "features", "family", "categorical", "classes")


class Requests:
    """Listens to what is asked of a workspace, and checks each delivery against it."""

    def __init__(self, workspace, complain):
        self.deliveries = 0
        self._workspace, self._complain = workspace, complain
        self._open, self._runs = [workspace.scene], None
        """The request that was last answered, and all since."""
        workspace.scene_requested.connect(self._open.append)
        workspace.refused.connect(self._fall_back)
        workspace.changed.connect(self._check)
        for name in ("go_to", "load"):
            setattr(workspace, name, self._noting(getattr(workspace, name)))

    @property
    def is_answered(self):
        results = self._workspace.results
        return bool(results) and _answers(results.scene, self._open[-1])

    def _noting(self, method):
        def note(scene, *step, **named):
            self._open.append(scene)
            method(scene, *step, **named)

        return note

    def _fall_back(self, error, failed):
        if failed and self._workspace.results:
            self._open.append(self._workspace.scene)

    def _check(self):
        results = self._workspace.results
        if not results or results.runs == self._runs:
            return
        self._runs, self.deliveries = results.runs, self.deliveries + 1
        places = [n for n, asked in enumerate(self._open) if _answers(results.scene, asked)]
        if not places:
            self._complain("The results went back to an older request.")
        elif self.is_answered:
            del self._open[:-1]
        elif is_steered(results.scene, self._open[-1]):
            del self._open[: places[0]]
        else:
            self._complain("Results were delivered for a request that had been overtaken.")


def _answers(scene, asked):
    """The results' scene has its guesses filled in."""
    if not (asked.problem.table and scene.problem.table):
        return scene.set_up == asked.set_up
    chosen, model = asdict(asked.problem.model), asdict(scene.problem.model)
    chosen |= {name: model[name] for name in GUESSED if not chosen[name]}
    return scene.set_up == replace(asked, problem=asked.problem.changed(**chosen)).set_up


def stale_views(window):
    """A sentence for each thing on show that is not of the workspace's results."""
    workspace = window.workspace
    if not (results := workspace.results):
        return []
    claims = [("The explained step", _explained(workspace, results))]
    claims += [("A run", all(run.problem is results.problem for run in results.runs))]
    for top in shown(QWidget):
        for plot in shown(Plot, top):
            if plot.workspace.playback is workspace.playback:
                name = type(plot).__name__
                claims += [(f"{name}'s {part}", holds) for part, holds in _parts(plot, results)]
        for judge in top.findChildren(LiveEvaluation):
            claims += _judged(judge, results)
    claims += [("The rows", _listed(each, results)) for each in shown(RowsView, window)]
    return [f"{what} is of a scene that is no longer current." for what, ok in claims if not ok]


def _is_idle(workspace, *names):
    workers = [worker for worker in workspace.workers if worker.name in names]
    assert {worker.name for worker in workers} == {*names}, "or a renamed worker would seem idle"
    return not any(worker.task for worker in workers)


def _explained(workspace, results):
    if not (explanation := workspace.explainer.explanation) or workspace.explainer.is_too_fast:
        return True
    if _is_idle(workspace, "explainer") and not workspace.solving.task:
        step = min(workspace.playback.step, results.focus.trace.last - 1)
        return (explanation.run, explanation.step) == (results.focus, step)
    return explanation.run.problem.objective.lineage == results.problem.objective.lineage


def _parts(plot, results):
    objective, workspace = results.problem.objective, plot.workspace
    if hasattr(plot, "paths") and plot.paths._paths is not None:
        yield "paths", {path.run for path in plot.paths._paths} == {*results.runs}
    if isinstance(plot, PlanePlot | SurfaceView):
        yield "plane", plot.plane is None or plot.plane.objective is objective
    if isinstance(plot, Landscape) and plot.plane:
        drawn = plot.contour_layer.rendered and plot.contour_layer.rendered.request.plane
        yield "terrain", _stands_for(drawn, plot.plane, not plot.contour_layer.sampler.task)
    if isinstance(plot, SurfaceView) and plot.plane:
        drawn = plot.renderer.rendering and plot.renderer.rendering.mesh.contours.plane
        yield "picture", _stands_for(drawn, plot.plane, _is_idle(workspace, "surface", "shading"))
    if isinstance(plot, PredictionMap):
        yield "chart", plot.grid is None or plot.grid.problem is results.problem
    if isinstance(plot, MapPlot) and plot.grid:
        sweep = plot.grid.sweep
        yield "grid", sweep.problem.objective.lineage == objective.lineage
        yield "solver", sweep.entry.name == results.focus.entry.name
        if not (plot.mapper.task or plot.is_stopped):
            yield "finished grid", sweep == plot.sweep and sweep.problem is results.problem


def _stands_for(drawn, plane, is_idle):
    if is_idle:
        return drawn is plane
    return drawn is None or drawn.identity == plane.identity


def _judged(judge, results):
    if not (judge.workspace.fitted and judge.parent().isVisible()):
        return
    is_idle = _is_idle(judge.workspace, "evaluation", "learning")
    if evaluation := judge.evaluation:
        yield "The judgement's model", evaluation.results.problem is results.problem
        steps = tuple(map(judge.workspace.step_of, results.runs))
        is_exact = (evaluation.results.runs, evaluation.steps) == (results.runs, steps)
        yield "The judgement", is_exact or not is_idle or judge.workspace.solving.task
    if learning := judge.learning:
        yield "The learning curves' model", learning.fit is results.problem
        yield "The learning curves", learning.run is results.focus or not is_idle


def _listed(view, results):
    if not (listing := view.rows.listing):
        return True
    if not results.scene.table_name:
        return False
    if _is_idle(view.window().workspace, "exploring"):
        return listing.sample is results.fit.sample
    return listing.sample.table is results.fit.sample.table
