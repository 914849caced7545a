"""Graphs of the loss along a line, with which any step can be explained."""

import numpy as np

from engine.common.arrays import Floats
from engine.core.anatomy import InsetCurve, Marker, Section
from engine.core.objective import Objective
from engine.core.solver import Step

MAX_WORK = 300_000_000
"""A graph may cost this many multiplications, so on a long table it has fewer points."""


def sample_count(objective: Objective, most: int) -> int:
    """Return how many points a graph of this objective can afford."""
    return min(max(MAX_WORK // objective.work, 12), most)


def section(
    objective: Objective,
    origin: Floats,
    direction: Floats,
    low: float,
    high: float,
    across: str,
    through: tuple[float, ...] = (),
) -> Section:
    """Return the graph of the loss at origin + t·direction.

    Parameters
    ----------
    low, high : float
        The range of t.
    across : str
        The title of the horizontal axis.
    through : tuple of float
        Values of t that the curve must pass through exactly, such as those of markers.
    """
    count = sample_count(objective, 80)
    kinks = -origin[objective.lasso > 0] / direction[objective.lasso > 0]
    ts = np.unique(np.concatenate([np.linspace(low, high, count), through, kinks[:count]]))
    ts = ts[(ts >= low) & (ts <= high)]
    losses = objective.at_each(origin + ts[:, None] * direction)[0]
    return Section(across, (InsetCurve(np.column_stack([ts, losses]), "loss", "ink"),))


def step_section(step: Step) -> Section:
    """Return the graph of the loss along a step and as far again, with both its ends marked."""
    before, after = step.before.point, step.after.point
    graph = section(step.objective, before.x, after.x - before.x, 0, 2, "along the step", (1,))
    spots = Marker(np.array([0, before.loss]), ""), Marker(np.array([1, after.loss]), "step", "own")
    return graph._replace(spots=spots)
