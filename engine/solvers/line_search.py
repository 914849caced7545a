"""Line searches: how far to go along a direction that leads downhill."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats
from engine.objectives.objective import Point

Probe = Callable[[Floats], Point]
"""Evaluates the objective at a trial point."""
LineSearch = Callable[[Probe, Point, Floats], Point]

SUFFICIENT = 1e-4


def full_step(at: Probe, point: Point, direction: Floats) -> Point:
    """No search: go the whole way, whatever is there."""
    return at(point.x + direction)


def backtrack(at: Probe, point: Point, direction: Floats) -> Point:
    """Halve t from 1 until f(x + t·d) ≤ f(x) + c·t·∇f·d, which is Armijo's condition."""
    slope = float(point.gradient @ direction)
    if not -np.inf < slope < 0:
        return point
    # Where curvature has all but vanished, d is astronomically long: skip the hopeless halvings.
    t = min(1.0, (1 + abs(point.loss)) / (SUFFICIENT * -slope))
    while not np.array_equal(x := point.x + t * direction, point.x):
        trial = at(x)
        if trial.loss <= point.loss + SUFFICIENT * t * slope or (t == 1 and _closer(trial, point)):
            return trial
        t /= 2
    return point


def _closer(trial: Point, point: Point) -> bool:
    """Beside a minimum, rounding hides the fall of the loss, but not that of the gradient."""
    level = abs(trial.loss - point.loss) <= 1e-9 * abs(point.loss)
    return level and bool(np.linalg.norm(trial.gradient) < np.linalg.norm(point.gradient) / 2)


LINE_SEARCHES: dict[str, LineSearch] = {"armijo": backtrack, "none": full_step}
