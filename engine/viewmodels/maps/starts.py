"""The start map: which starts it covers, and the Scene that a click on it asks for."""

import dataclasses

import numpy as np

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.core.problem import Problem
from engine.running.sweeps.sweep import Sweep, SweepAxis
from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from engine.scene.view_settings import SweepSettings
from engine.viewmodels.landscape.framing import axis_units, plane_axes
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.maps.solver import solver_finder

MARGIN = 0.04
"""A map reaches this share beyond its view, so that a small change of layout reruns nothing."""


def start_sweep(results: Results) -> Sweep:
    """Return the sweep over the landscape's axes. Other parameters stay as in the start."""
    run, problem, views = results.focus, results.problem, results.scene.views
    axes = plane_axes(results)
    chosen = {name: ends for name, *ends in views[SweepSettings].map_ranges}
    start, names = run.start.copy(), [problem.names[j] for j in axes]
    start[list(axes)] = 0
    scales = tuple(
        SweepAxis(name, *chosen.get(name, usual))
        for name, usual in zip(names, _usual_ranges(problem, axes).T.tolist(), strict=True)
    )
    return Sweep(
        solver_finder(run),
        problem,
        run.entry,
        run.stop,
        tuple(start.tolist()),
        scales,
        axes,
        views[SweepSettings].map_steps,
    )


def _usual_ranges(problem: Problem, axes: tuple[int, ...]) -> Floats:
    """Return ranges that ignore the start, or the map would move from under a click."""
    if problem.usual_view is not None:
        return problem.usual_view[:, list(axes)]
    best, units = problem.reference.parameters[list(axes)], np.abs(axis_units(problem, axes))
    away = np.abs(best - problem.objective.default_start[list(axes)]) / units
    size = problem.reference.size
    least = 2 * size if problem.reference.minimum == "unknown" else size**0.5
    reach = units * max(1.5 * float(away.max()), least)
    return np.array([best - reach, best + reach])


def plane_of(sweep: Sweep) -> Plane:
    """Return the slice in which a map's starts lie."""
    return Plane(sweep.problem.objective, sweep.axes, np.array(sweep.start), "slice")


def started_at(scene: Scene, sweep: Sweep, place: Floats) -> Scene:
    return scene.started_at(sweep.problem.parameters(sweep.starts_at(place[None])[0]))


def covering(asked: Sweep, view: Bounds, before: Sweep | None) -> Sweep:
    """Return a sweep that fills the view, which is the one before for as long as that fits."""
    if len(asked.scales) == 1:
        return asked
    ends = (view.left, view.right), (view.bottom, view.top)
    pairs = [*zip(before.scales, ends, strict=False)] if before else []
    if before and dataclasses.replace(asked, scales=before.scales) == before:
        is_over = all(scale.low <= low and high <= scale.high for scale, (low, high) in pairs)
        if is_over and all(
            high - low > 0.8 * (each.high - each.low) for each, (low, high) in pairs
        ):
            return before
    scales = tuple(
        SweepAxis(scale.name, low - MARGIN * (high - low), high + MARGIN * (high - low))
        for scale, (low, high) in zip(asked.scales, ends, strict=True)
    )
    return dataclasses.replace(asked, scales=scales)
