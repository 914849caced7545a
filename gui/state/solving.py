"""The solver thread's work on a Scene, up to the point where it can first be drawn."""

import time
from collections.abc import Sequence

from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.core.config import MOST_STEPS
from engine.running.run import Run, driving, take_turns
from engine.scene.pipeline import Results, prepare
from engine.scene.scene import Scene
from engine.viewmodels.landscape.step_explanation import StepExplanation, explain_step

HEAD_START_STEPS, HEAD_START_SECONDS = 1_000, 0.012
"""Runs get this far, or this long, before they are shown, so that a path doesn't flicker."""
MAX_INLINE_WORK = 100_000


def start_runs(scene: Scene, before: Results | None, progress: Progress) -> Results:
    """Prepare a Scene, and return its results with the runs advanced far enough to draw."""
    results = prepare(scene, before, progress, is_interactive=True)
    problem = results.problem  # these are too slow for the window's thread
    _ = problem.condition_number, problem.notes, problem.spectrum.curvatures
    run_until(results.runs, HEAD_START_STEPS, HEAD_START_SECONDS)
    if not (before and is_steered(before.scene, scene)):  # so that most runs appear complete
        run_until(results.runs, MOST_STEPS, HEAD_START_SECONDS, progress)
    return results


def try_start_runs(scene: Scene, before: Results | None, progress: Progress) -> Results | None:
    """Start a Scene's runs, or return None if the Scene is refused."""
    try:
        return start_runs(scene, before, progress)
    except InputError:
        return None


def run_until(
    runs: Sequence[Run], step: int, seconds: float, progress: Progress = no_progress
) -> None:
    """Advance the runs to a step, or until `seconds` are used up.

    Built-in solvers count CPU time, so that a busy machine doesn't cut their paths short.
    """
    clock = time.perf_counter if any(run.entry.is_plugin for run in runs) else runs[0].clock
    deadline = clock() + seconds
    with driving(runs):
        while clock() < deadline and (
            behind := [run for run in runs if not run.outcome and run.trace.last < step]
        ):
            progress("", None)
            take_turns(behind, step)


def explain_if_quick(results: Results, step: int) -> StepExplanation | None:
    """Explain a step if that is cheap, so that it appears in the same frame as its path."""
    run = results.focus
    if run.trace.last == 0 or run.problem.objective.work > MAX_INLINE_WORK:
        return None
    return explain_step(run, min(step, run.trace.last - 1))


def is_steered(before: Scene, after: Scene) -> bool:
    """Return whether only numbers differ that a slider moves smoothly."""
    fixed = [
        (
            each.problem.without_sliders(),
            [name for name, _ in each.hold],
            each.stop.rule,
            [one.name for one in each.solvers],
        )
        for each in (before, after)
    ]
    return fixed[0] == fixed[1]
