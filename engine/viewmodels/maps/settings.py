"""The settings map: which settings it covers, where theory draws its edge, and adopting a cell."""

import math
from dataclasses import replace

import numpy as np
from msgspec import structs

from engine.common.arrays import Floats
from engine.core.config import SolverConfig
from engine.core.settings import Count, Fraction, Number, Settings
from engine.core.solver import Solver
from engine.running.run import Run
from engine.running.sweeps.sweep import Sweep, SweepAxis, Unmappable
from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from engine.scene.view_settings import SweepSettings
from engine.viewmodels.maps.solver import solver_finder

DECADES_BELOW, DECADES_ABOVE = 2.4, 0.4
"""How far the step size reaches on each side of theory's limit."""


def numeric_settings(solver: Solver, settings: Settings) -> dict[str, Number]:
    """Return the settings that a map can vary, the common ones first. A seed is no amount."""
    used = solver.in_use(settings)
    numbers = [each for each in used if isinstance(each, Number) and each.name != "seed"]
    return {each.name: each for each in sorted(numbers, key=lambda each: each.rare)}


def settings_sweep(results: Results) -> Sweep:
    run, views = results.focus, results.scene.views
    find_solver = solver_finder(run)
    if not (numbers := numeric_settings(run.solver, run.settings)):
        raise Unmappable(f"{run.solver.title} has no numeric setting, so there is nothing to map.")
    usual = [name for name, each in numbers.items() if not each.rare] or [*numbers]
    names = [name for name in views[SweepSettings].map_settings if name in numbers] or usual[:2]
    entry = SolverConfig(
        run.entry.name, tuple(kept for kept in run.entry.settings if kept[0] not in names)
    )
    sweep = Sweep(
        find_solver,
        run.problem,
        entry,
        run.stop,
        tuple(run.start.tolist()),
        (),
        (),
        views[SweepSettings].map_steps,
    )
    scales = [_usual_scale(sweep, numbers[name]) for name in names]
    for name, low, high in views[SweepSettings].map_ranges:
        if name in names and numbers[name].allows(low) and numbers[name].allows(high):
            scales[names.index(name)] = scales[names.index(name)].between(low, high)
    return replace(sweep, scales=tuple(scales))


def _usual_scale(sweep: Sweep, setting: Number) -> SweepAxis:
    name, default = setting.name, sweep.settings[setting.name]
    if isinstance(setting, Fraction):
        kind = SweepAxis(name, 0, 1, "nines" if setting.most > 0.99 else "plain")
        return kind.between(setting.at(0, default), setting.most)
    if isinstance(setting, Count):
        return SweepAxis(name, 0, 1, "count").between(setting.least, setting.at(1, default))
    if default <= 0:  # as a solver file's may be
        return SweepAxis(name, setting.at(0, default), setting.at(1, default))
    limit = sweep.solver.limits(sweep.problem.spectrum, sweep.settings).unstable
    if name == "step_size" and limit and limit < math.inf:
        edge = math.log10(limit)
        low = min(edge - DECADES_BELOW, math.log10(default) - 0.5)
        return SweepAxis(name, low, edge + DECADES_ABOVE, "log")
    low, high = (math.log10(default) + decades for decades in setting.decades)
    return SweepAxis(name, low, high, "log")


def present_place(sweep: Sweep, run: Run) -> Floats:
    return np.array([scale.place(run.settings[scale.name]) for scale in sweep.scales])


def with_settings_at(scene: Scene, focus: int, sweep: Sweep, place: Floats) -> Scene:
    """Return the Scene with a cell's exact settings, so that its run is that cell's."""
    solvers = list(scene.solvers)
    solvers[focus] = sweep.entry_at(place)
    return structs.replace(scene, solvers=tuple(solvers))
