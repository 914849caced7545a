"""From a Scene to its runs, redoing only what differs from the Scene before."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from msgspec.structs import replace

from engine.common.arrays import Floats
from engine.common.formatting import figure
from engine.common.progress import Progress, no_progress
from engine.core.config import SolverConfig, StopConfig
from engine.core.parameters import SliderSpec
from engine.core.problem import Problem
from engine.core.settings import Number, option_title
from engine.jit.precompile import precompile
from engine.problems.spec import BuildContext
from engine.problems.tabular.problem import TableProblem, table_of
from engine.running.run import Run
from engine.scene.changes import named_start, suited_to_constraints
from engine.scene.precompile import kernels_for
from engine.scene.scene import Scene
from engine.scene.start import Start, by_name, start_values
from engine.solvers.catalog import solver_named


@dataclass(frozen=True, eq=False)
class Results:
    """A Scene, its problem and a run for each of its solvers, which may still be under way."""

    scene: Scene
    problem: Problem
    runs: tuple[Run, ...]

    @property
    def fit(self) -> TableProblem:
        """The problem, for a view that needs the capability `TABLE`."""
        return table_of(self.problem)

    @property
    def numbers(self) -> dict[str, tuple[SliderSpec, float]]:
        """The problem's constants that a slider can move, each with its scale and its value."""
        return _numbers(self.scene, self.problem)

    @cached_property
    def whole_start(self) -> Start:
        """The start of every parameter, held ones too, with its formula if it has one."""
        start: list[float | str] = self.problem.parameters(self.focus.start).tolist()
        chosen, free = self.scene.start or (), self.problem.free.tolist()
        if named := by_name(chosen, self.problem.all_names):
            return tuple(named.get(j, each) if j in free else each for j, each in enumerate(start))
        for j, each in zip(free if len(chosen) == len(free) else count(), chosen, strict=False):
            if j in free:
                start[j] = each
        return tuple(start)

    @property
    def focus_place(self) -> int:
        return min(self.scene.views.focus, len(self.runs) - 1)

    @property
    def focus(self) -> Run:
        return self.runs[self.focus_place]

    @property
    def focus_label(self) -> str:
        return self.labels[self.focus_place]

    @cached_property
    def labels(self) -> list[str]:
        """The solvers' titles, with the settings that tell runs of one method apart."""
        names = [f"{run.solver.title} {_variant(run, self.runs)}".strip() for run in self.runs]
        labels = []
        for place, (run, name) in enumerate(zip(self.runs, names, strict=True)):
            number = f" {'#' * (name != run.solver.title)}{names[: place + 1].count(name)}"
            labels.append(name + number * (names.count(name) > 1))
        return labels

    @property
    def brief_labels(self) -> list[str]:
        """For crowded plots: a title that leads a longer label is cut to its initials."""
        briefs = []
        for run, label in zip(self.runs, self.labels, strict=True):
            title, words = run.solver.title, run.solver.title.split()
            initials = "".join(word[0] for word in words).upper()
            is_cut = words[1:] and label != title and not run.entry.is_plugin
            briefs.append(label.replace(title, initials) if is_cut else label)
        return briefs

    @property
    def last(self) -> int:
        """The last step that any run has reached. Words alone have a step for each part."""
        if self.scene.is_words_alone:
            return len(self.scene.parts) - 1
        return max(run.trace.last for run in self.runs)

    @property
    def finished(self) -> bool:
        return all(run.outcome for run in self.runs)

    @property
    def is_stale(self) -> bool:
        """Whether a student's file has been saved, or agreed to, since its run began."""
        return any(run.is_stale for run in self.runs)


def _variant(run: Run, runs: Sequence[Run]) -> str:
    """Return the settings in which a run was chosen to differ from others of its method."""
    rivals = [each for each in runs if each.solver is run.solver]
    chosen = {name for each in rivals for name, _ in each.entry.settings}
    numbers, options = [], []
    for setting in run.solver.in_use(run.settings):
        name, value = setting.name, run.settings[setting.name]
        if name not in chosen or all(each.settings[name] == value for each in rivals):
            continue
        words = name.replace("_", " ")
        if isinstance(setting, Number):
            numbers.append(f"{setting.symbol or words} = {figure(value)}")
        elif value != setting.options[0] or (len(setting.options) > 2 and value != "none"):
            options.append(f"no {words}" if value == "none" else option_title(value))
    return f"{', '.join(numbers)} ({', '.join(options)})".removesuffix(" ()").strip()


def prepare(
    scene: Scene,
    before: Results | None = None,
    progress: Progress = no_progress,
    is_interactive: bool = False,
) -> Results:
    """Set the Scene's runs at step 0, taking over from `before` all that hasn't changed.

    The Scene in the results has its guesses filled in. For a window, which `is_interactive`, the
    likeliest meaning of a table is taken, and kernels are compiled in other processes. There,
    a solver that the constraints no longer suit gives way.
    """
    names = [each.name for each in scene.solvers]

    def compile_ahead(kernel_names: Sequence[str]) -> None:
        if is_interactive:
            precompile(kernels_for(kernel_names, names), progress)

    if before and (before.scene.problem, before.scene.hold) == (scene.problem, scene.hold):
        problem = before.problem
        if names != [each.name for each in before.scene.solvers]:
            compile_ahead(scene.problem.kernel_names)
    else:
        earlier = (before.scene.problem, before.problem) if before else None
        problem = scene.problem.build(
            BuildContext(
                scene.hold, progress, earlier, compile_ahead, is_interactive, named_start(scene)
            )
        )
    if is_interactive and before:
        scene = suited_to_constraints(scene, problem)
        if names != (names := [each.name for each in scene.solvers]):
            compile_ahead(scene.problem.kernel_names)
    return start_runs(scene, problem, before.runs if before else ())


def _start_run(problem: Problem, entry: SolverConfig, start: Floats, stop: StopConfig) -> Run:
    if not entry.is_plugin:
        return Run(problem, solver_named(entry.name), entry, start, stop)
    from engine.running.plugins.run import PluginRun

    return PluginRun(problem, entry, start, stop)


def _numbers(scene: Scene, problem: Problem) -> dict[str, tuple[SliderSpec, float]]:
    return scene.problem.numbers | problem.sliders


def start_runs(scene: Scene, problem: Problem, earlier: Sequence[Run] = ()) -> Results:
    numbers = {name: value for name, (_, value) in _numbers(scene, problem).items()}
    usual = dict(
        zip(
            problem.all_names,
            problem.parameters(problem.objective.default_start).tolist(),
            strict=True,
        )
    )
    start = problem.start(start_values(scene.start, numbers, usual) if scene.start else None)
    spare, runs = list(earlier), []
    for entry in scene.solvers:
        if same := [run for run in spare if run.is_for(problem, entry, start, scene.stop)]:
            spare.remove(same[0])
        runs.append(same[0] if same else _start_run(problem, entry, start, scene.stop))
    return Results(replace(scene, problem=scene.problem.resolved(problem)), problem, tuple(runs))
