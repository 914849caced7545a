"""Running a map's cells: one by one, or in batches. Either way, a Rule takes the one loop."""

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress, no_progress
from engine.core.solver import Rule
from engine.running.loop import (
    CEILING,
    FLOOR,
    LATEST,
    NUMBER,
    VERDICT,
    Runs,
    Schedule,
    run_rule,
)
from engine.running.stepper import Stepper, X
from engine.running.stopping import (
    DIVERGED,
    GOING,
    OUT_OF_STEPS,
    limits_for,
    loss_range,
    most_steps,
)
from engine.running.sweeps.batches import END, RUNS_PER_BATCH, evaluate_batch, workspace_for
from engine.running.sweeps.sweep import Sweep

CHUNK_WORK, PYTHON_WORK = 20_000_000, 150_000
"""Multiplications between two chances to cancel, and what a step in Python is worth."""


def can_batch(sweep: Sweep) -> bool:
    """Return whether the cells can be run in batches, with no Python for each of them."""
    method = sweep.method
    is_plain_rule = isinstance(method, Rule) and not method.batches and sweep.objective.is_smooth
    is_compiled = sweep.objective.is_program and sweep.problem.stop_metric is not None
    return bool(sweep.axes) and is_plain_rule and is_compiled


def cell_seconds(sweep: Sweep, steps: float) -> float:
    """Estimate a cell's time from counts, not a clock, so that one Scene always gives one map."""
    work = sweep.problem.objective.work
    if can_batch(sweep):
        return 2e-7 + steps * 1.2e-11 * work
    if isinstance(sweep.method, Rule):
        return 1.5e-4 + steps * 1.5e-10 * work
    if count := len(sweep.problem.objective.constraints):  # each step solves a subproblem
        return 1e-3 + steps * (3e-4 + 1e-6 * count * sweep.objective.size + 6e-10 * work)
    return 5e-5 + steps * (4e-5 + 6e-10 * work)


def run_singly(
    sweep: Sweep, places: Floats, budget: int, progress: Progress = no_progress
) -> Floats:
    """Return an ending for each place. One that a `Run` would refuse diverges at step 0."""
    problem, objective = sweep.problem, sweep.objective
    work = objective.work + PYTHON_WORK * (not isinstance(sweep.method, Rule))
    rows = np.empty((max(min(CHUNK_WORK // work, budget), 1), X + objective.size))
    endings = np.empty((len(places), END + objective.size))
    for ending, place, start in zip(endings, places, sweep.starts_at(places), strict=True):
        settings, point = sweep.settings_at(place), objective.at(start)
        own_limit = sweep.solver.step_limit(objective, settings, sweep.stop)
        most = min(budget, most_steps(sweep.stop, problem), own_limit)
        if not (
            abs(point.loss) + objective.constraints.violation(start) < np.inf
            and sweep.solver.allows(settings)
        ):
            ending[:] = 0, DIVERGED, point.loss, *start
            continue
        limits = limits_for(sweep.stop, problem, sweep.objective, point.loss)
        stepper = Stepper(sweep.solver.method_for(settings), objective, settings, limits)
        at, verdict = stepper.begin(point, rows[0])
        while verdict == GOING and at.step < most:
            progress("", None)
            at, verdict = stepper.advance(at, rows[: most - at.step])
        ending[:END] = at.step, verdict or OUT_OF_STEPS, at.state.point.loss
        ending[END:] = at.state.point.x
    return endings


def run_in_batches(
    sweep: Sweep, places: Floats, budget: int, progress: Progress = no_progress
) -> Floats:
    """Return an ending for each place, from runs that take their steps in lockstep."""
    progress("", None)
    problem, objective, rule = sweep.problem, sweep.objective, sweep.method
    assert isinstance(rule, Rule)
    x, data, size, count = sweep.starts_at(places), objective.data, objective.size, len(places)
    memory = np.tile(np.frombuffer(rule.first_memory(objective)), (count, 1))
    workspace, (gradient, given) = workspace_for(data), np.empty((2, RUNS_PER_BATCH * size))
    status = np.zeros((NUMBER + 1, count))
    parts = [slice(i, i + RUNS_PER_BATCH) for i in range(0, count, RUNS_PER_BATCH)]
    for part in parts:
        evaluate_batch(x[part].ravel(), gradient, workspace, data)
        status[LATEST, part] = workspace[0, : len(x[part])]
    status[FLOOR], status[CEILING] = loss_range(problem, status[LATEST])
    status[LATEST], status[NUMBER] = np.inf, np.arange(count)
    settings = sweep.settings | rule.derived(objective, sweep.settings)
    limits = limits_for(sweep.stop, problem, objective, 0.0)
    schedule = Schedule(-1, 1 + min(budget, most_steps(sweep.stop, problem)))
    for part in parts:
        own = status[:, part].copy()
        runs = Runs(x[part].ravel(), gradient, memory[part].ravel(), given, own, workspace)
        run_rule(rule, evaluate_batch, data, settings, limits, runs, schedule)
        status[:, part] = own
    status[VERDICT, status[VERDICT] == GOING] = OUT_OF_STEPS
    endings = np.empty((count, END + size))
    endings[status[NUMBER].astype(int)] = np.hstack([status[:END].T, x])
    return endings
