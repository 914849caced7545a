"""The numbers of a scene that can be sliders, by the names that a lesson gives them."""

import math
from dataclasses import dataclass
from typing import ClassVar

from msgspec.structs import replace

from engine.common.formatting import whole_number
from engine.core.capabilities import TWO_CLASSES
from engine.core.parameters import SliderSpec, parameter_index
from engine.core.problem import Problem
from engine.core.settings import Count, Number, setting_title
from engine.scene.pipeline import Results
from engine.scene.scene import Scene, SliderRange
from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.solver_controls import SliderTrack, Zone, track

MAX_SLIDERS = 3
MAX_PARAMETERS = 60
STOP_SCALES = {
    "max_steps": SliderSpec(
        "Max. steps", 1, 1, 1e6, True, True, "A run that takes this many steps is stopped"
    ),
    "tolerance": SliderSpec(
        "Tolerance ε", 1e-6, 1e-12, 1, True, help="The stopping criterion’s tolerance"
    ),
}
CUTOFF_SCALE = SliderSpec(
    "Cutoff", 0.5, 0.01, 0.99, help="A row is predicted to be positive above this probability"
)


@dataclass(frozen=True)
class ExposedSlider:
    """An ExposedSlider reads one of a scene's numbers, and makes a Scene in which it has moved."""

    name: str
    """A lesson's `sliders` and `ranges` call it by this name."""
    key: str
    """Whatever owns the number calls it by this one."""
    usual: SliderSpec
    place: int | None = None
    """This is the index of its solver, if it is a setting."""

    group: ClassVar[str]

    @property
    def title(self) -> str:
        return self.usual.title

    @property
    def help(self) -> str:
        return self.usual.help or f"The value of {self.title}"

    def value(self, results: Results) -> float:
        raise NotImplementedError

    def moved(self, scene: Scene, results: Results, value: float) -> Scene:
        """Return the Scene with this number changed, or raise if it can't have that value."""
        raise NotImplementedError

    def scale(self, results: Results) -> SliderSpec | SliderTrack:
        """Return the slider's scale, which has the scene's own range if there is one."""
        own = dict(results.scene.ranges).get(self.name)
        if own is None:
            return self.usual_scale(results)
        return self.usual._replace(low=own.low, high=own.high, is_logarithmic=own.log)

    def usual_scale(self, results: Results) -> SliderSpec | SliderTrack:
        return self.usual

    def zones(self, results: Results) -> tuple[Zone | None, Zone | None]:
        """Return where on the slider theory says that a run is safe, and unstable."""
        return None, None

    def range(self, results: Results) -> SliderRange:
        """Return the slider's ends, whether they are the scene's own or the usual ones."""
        scale = self.scale(results)
        low, high = scale.at(0), scale.at(1)
        return SliderRange(low, high, low > 0 and scale.at(0.5) < 0.4 * (low + high))

    def checked(self, own: SliderRange, results: Results) -> SliderRange:
        """Return a range, or raise if the number can't reach both of its ends."""
        for end in (own.low, own.high):
            self.moved(results.scene, results, end)
        return own


class ProblemSlider(ExposedSlider):
    group = "Problem"

    def value(self, results: Results) -> float:
        return results.numbers[self.key][1]

    def moved(self, scene: Scene, results: Results, value: float) -> Scene:
        if self.key in results.problem.sliders:  # the usual start would follow the minimum
            scene = replace(scene, start=scene.start or results.whole_start)
        number = whole_number(float(value)) if self.usual.is_whole else value
        spec = scene.problem.with_slider(self.key, number)
        return replace(scene.with_problem(spec, keep_view=True), hold=scene.hold)


class SettingSlider(ExposedSlider):
    group = "Solvers"

    def value(self, results: Results) -> float:
        return float(results.runs[self.place or 0].settings[self.key])

    def moved(self, scene: Scene, results: Results, value: float) -> Scene:
        solvers, place = list(scene.solvers), self.place or 0
        number = self._setting(results).checked(value)
        solvers[place] = results.runs[place].solver.with_setting(solvers[place], self.key, number)
        return replace(scene, solvers=tuple(solvers))

    def usual_scale(self, results: Results) -> SliderTrack:
        return track(results.runs[self.place or 0], self._setting(results))

    def zones(self, results: Results) -> tuple[Zone | None, Zone | None]:
        usual, scale = self.usual_scale(results), self.scale(results)
        if isinstance(scale, SliderTrack) or not (usual.safe or usual.unstable):
            return usual.safe, usual.unstable
        run = results.runs[self.place or 0]
        safe, unstable, risky = run.solver.limits(run.problem.spectrum, run.settings)
        lower, upper = (
            zone._replace(edge=scale.share(limit))
            if zone and limit and scale.low < limit < scale.high
            else None
            for zone, limit in ((usual.safe, safe), (usual.unstable, risky or unstable))
        )
        return lower, upper

    def _setting(self, results: Results) -> Number:
        settings = results.runs[self.place or 0].solver.settings
        return next(each for each in settings if isinstance(each, Number) and each.name == self.key)


class StopSlider(ExposedSlider):
    group = "Stopping"

    def value(self, results: Results) -> float:
        return float(getattr(results.scene.stop, self.key))

    def moved(self, scene: Scene, results: Results, value: float) -> Scene:
        number = whole_number(float(value)) if self.usual.is_whole else value
        return replace(scene, stop=replace(scene.stop, **{self.key: number}))


class CutoffSlider(ExposedSlider):
    group = "Problem"

    def value(self, results: Results) -> float:
        return results.scene.views[PredictionSettings].cutoff

    def moved(self, scene: Scene, results: Results, value: float) -> Scene:
        return replace(scene, views=scene.views.changed(cutoff=value))


class ParameterSlider(ExposedSlider):
    """A ParameterSlider moves where a parameter starts, or the value at which it is held."""

    group = "Start and held values"

    def value(self, results: Results) -> float:
        j = results.problem.all_names.index(self.key)
        return float(results.problem.parameters(results.focus.start)[j])

    def moved(self, scene: Scene, results: Results, value: float) -> Scene:
        names, start = results.problem.all_names, list(results.whole_start)
        j = names.index(self.key)
        if j in results.problem.free:
            return replace(scene, start=(*start[:j], value, *start[j + 1 :]))
        hold = ((k, value if parameter_index(names, k) == j else old) for k, old in scene.hold)
        return replace(scene, hold=tuple(hold))

    def usual_scale(self, results: Results) -> SliderSpec:
        """Return the range of the problem's view, or a round one about 0 that holds the value."""
        problem, value = results.problem, self.value(results)
        largest = abs(value)
        if self.key in problem.names:
            j, view = problem.names.index(self.key), problem.usual_view
            if view is not None and view[0, j] <= value <= view[1, j]:
                return self.usual._replace(low=float(view[0, j]), high=float(view[1, j]))
            largest = max(largest, abs(float(problem.reference.parameters[j])))
        reach = 5 * 10.0 ** math.ceil(math.log10(max(1.0, largest / 5)))
        return self.usual._replace(low=-reach, high=reach)


def exposable(results: Results) -> dict[str, ExposedSlider]:
    """Return every number that can be a slider. The seed is model.seed if a solver has one."""
    scene, problem = results.scene, results.problem
    if scene.is_words_alone:
        return {}
    settings = [
        SettingSlider(each.name + f"@{place + 1}" * (place > 0), each.name, _titled(each), place)
        for place, run in enumerate(results.runs)
        for each in run.solver.in_use(run.settings)
        if isinstance(each, Number)
    ]
    taken = {each.name for each in settings}
    sliders: list[ExposedSlider] = [
        ProblemSlider("model." * (key in taken) + key, key, scale)
        for key, (scale, _) in results.numbers.items()
    ]
    if TWO_CLASSES in problem.capabilities:
        sliders.append(CutoffSlider("cutoff", "cutoff", CUTOFF_SCALE))
    stopping = ["max_steps"] + ["tolerance"] * (scene.stop.rule not in ("auto", "never"))
    sliders += [*settings, *(StopSlider(key, key, STOP_SCALES[key]) for key in stopping)]
    sliders += (_of_parameter(problem, j) for j in range(len(problem.all_names))[:MAX_PARAMETERS])
    return {each.name: each for each in sliders} | {each.name: each for each in settings}


def _titled(setting: Number) -> SliderSpec:
    words = setting.help[:1].upper() + setting.help[1:]
    return SliderSpec(setting_title(setting), is_whole=isinstance(setting, Count), help=words)


def _of_parameter(problem: Problem, j: int) -> ParameterSlider:
    name, symbol = problem.all_names[j], problem.symbol(j)
    if j in problem.free:
        scale = SliderSpec(f"Start of {symbol}", help=f"Where {name} starts, in the solver’s units")
        return ParameterSlider(f"start.{name}", name, scale)
    scale = SliderSpec(f"Held {symbol}", help=f"Where {name} is held, in the solver’s units")
    return ParameterSlider(f"hold.{name}", name, scale)


def exposed_names(scene: Scene, results: Results) -> tuple[str, ...]:
    """Return the scene's sliders, without those that mean nothing for its problem and solvers."""
    if not scene.sliders:
        return ()
    known = exposable(results)
    names = (name if name in known else name.removeprefix("model.") for name in scene.sliders)
    shortest = dict.fromkeys(name.removesuffix("@1") for name in names)
    return tuple(name for name in shortest if name in known)[:MAX_SLIDERS]


def exposed(results: Results) -> list[ExposedSlider]:
    return [exposable(results)[name] for name in exposed_names(results.scene, results)]
