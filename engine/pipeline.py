"""From a Scene to its runs, redoing only what differs from the Scene before."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from engine.data.datasets import load_table
from engine.data.sample import Sample, choose_sample
from engine.data.table import Table
from engine.problem import Problem, build_problem
from engine.progress import Progress, quietly
from engine.running.driver import Run
from engine.scene import Model, Scene


@dataclass(frozen=True, eq=False)
class Results:
    """A Scene, its problem and a run for each of its solvers, which may still be under way."""

    scene: Scene
    problem: Problem
    runs: tuple[Run, ...]

    @property
    def focus_place(self) -> int:
        return min(self.scene.views.focus, len(self.runs) - 1)

    @property
    def focus(self) -> Run:
        return self.runs[self.focus_place]

    @property
    def focus_label(self) -> str:
        return self.labels[self.focus_place]

    @property
    def labels(self) -> list[str]:
        """The solvers' titles, numbered where a method appears twice."""
        titles = [run.solver.title for run in self.runs]
        return [
            f"{title} {titles[: place + 1].count(title)}" if titles.count(title) > 1 else title
            for place, title in enumerate(titles)
        ]

    @property
    def last(self) -> int:
        """The last step that any run has reached."""
        return max(run.trace.last for run in self.runs)

    @property
    def finished(self) -> bool:
        return all(run.outcome for run in self.runs)


def prepare(
    scene: Scene,
    before: Results | None = None,
    progress: Progress = quietly,
    choose: Callable[[Table, Model], Sample] = choose_sample,
) -> Results:
    """Set the Scene's runs at step 0, taking over from `before` all that hasn't changed.

    The Scene in the results has its guesses filled in.
    """
    if before and before.scene.source == scene.source:
        table = before.problem.sample.table
    else:
        table, before = load_table(scene.source, progress), None
    if before and before.scene.model == scene.model:
        problem = before.problem
    else:
        problem = build_problem(choose(table, scene.model), progress)
    return start_runs(scene, problem, before.runs if before else ())


def start_runs(scene: Scene, problem: Problem, earlier: Sequence[Run] = ()) -> Results:
    start, spare, runs = problem.start(scene.start), list(earlier), []
    for entry in scene.solvers:
        if same := [run for run in spare if run.is_for(problem, entry, start, scene.stop)]:
            spare.remove(same[0])
        runs.append(same[0] if same else Run(problem, entry, start, scene.stop))
    return Results(replace(scene, model=problem.sample.model), problem, tuple(runs))
