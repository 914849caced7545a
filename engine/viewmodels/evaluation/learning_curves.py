"""This module computes the mean loss on the training and the test rows along a run."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.progress import Progress, no_progress
from engine.problems.tabular.objective import penalties
from engine.problems.tabular.problem import TableProblem, table_of
from engine.problems.tabular.rows import RowSet
from engine.running.run import Run
from engine.running.stepper import LOSS, X

BUDGET = 1e8
"""About how many multiplications the test curve may take."""
FEWEST_STEPS, MAX_STEPS = 32, 2_000


class LearningCurve(NamedTuple):
    steps: Integers
    losses: Floats


@dataclass(frozen=True, eq=False)
class LearningCurves:
    """LearningCurves are the mean losses along one run of a fit."""

    run: Run
    fit: TableProblem
    curves: tuple[LearningCurve, ...]
    """The training rows have a curve, and so do the test rows if there are any."""


def learning_curves(run: Run, progress: Progress = no_progress) -> LearningCurves:
    """Return a run's learning curves. Neither includes the penalty, so they can be compared."""
    problem, (steps, rows) = table_of(run.problem), run.trace.decimated
    objective, test = problem.objective, RowSet(problem, test=True)
    design, model = problem.design, problem.sample.model
    with np.errstate(all="ignore"):
        weights = design.penalty(model.l2), design.penalty(model.l1)
        penalty = (
            penalties(problem.parameters(rows[:, X:]), *weights) if model.l1 or model.l2 else 0
        )
        summed = (rows[:, LOSS] - penalty) / objective.row_weight
    train = LearningCurve(steps, summed / problem.sample.observations())
    if not test:
        return LearningCurves(run, problem, (train,))
    affordable = BUDGET / (len(test) * (len(design.terms) + 8))
    picks, losses = _spread_over(steps, int(np.clip(affordable, FEWEST_STEPS, MAX_STEPS))), []
    for pick in picks:
        progress("Predicting the test rows", None)
        losses.append(test.mean_loss(problem.parameters(rows[pick, X:])))
    return LearningCurves(run, problem, (train, LearningCurve(steps[picks], np.array(losses))))


def _spread_over(steps: Integers, count: int) -> Integers:
    """Return indices of steps that suit a linear and a log axis, in pairs to show a zigzag."""
    if len(steps) <= count:
        return np.arange(len(steps))
    last = steps[-1]
    wanted = np.r_[np.geomspace(1, last, count // 4), np.linspace(1, last, count // 4)]
    places = steps.searchsorted(wanted.round())
    return np.union1d(places - 1, places)
