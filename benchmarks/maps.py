"""A start map beside numpy vectorized over all starts, and every solver's first picture."""

import time
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from benchmarks.timing import medians, speedup
from engine.core.capabilities import FINITE_SUM
from engine.core.config import SolverConfig
from engine.problems.function.spec import FunctionSpec
from engine.problems.regression.spec import RegressionSpec
from engine.running.sweeps import pool
from engine.running.sweeps.batches import evaluate_batch
from engine.running.sweeps.refinement import fill
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene
from engine.scene.views import Views
from engine.solvers.catalog import SOLVERS
from engine.tables.source import Source
from engine.viewmodels.maps.settings import numeric_settings, settings_sweep
from engine.viewmodels.maps.starts import start_sweep

SIDE, STEPS, STEP_SIZE = 256, 200, 0.01
HIMMELBLAU = Scene(FunctionSpec("himmelblau"), views=Views().changed(map_steps=STEPS))


def with_numpy(problem, step_size):
    """Gradient descent with derivatives by hand and the same stop test, dropping what has ended."""
    x, y = (each.ravel() for each in np.meshgrid(*[np.linspace(-5, 5, SIDE + 1)] * 2))
    lanes, least, ceiling = np.arange(len(x)), (1e-10 / problem.stop_metric[0, 0]) ** 2, None
    steps, ends = np.empty(len(x), int), np.empty((2, len(x)))
    for k in range(STEPS + 1):
        a, b = x * x + y - 11, x + y * y - 7
        loss, gx, gy = a * a + b * b, 4 * x * a + 2 * b, 2 * a + 4 * y * b
        ceiling = loss + 1e4 * np.maximum(loss, 1) if ceiling is None else ceiling
        going = (gx * gx + gy * gy >= least) & (loss <= ceiling) & (k < STEPS)
        if not going.all():
            ended = lanes[~going]
            steps[ended], ends[0, ended], ends[1, ended] = k, x[~going], y[~going]
            x, y, gx, gy, lanes, ceiling = (e[going] for e in (x, y, gx, gy, lanes, ceiling))
            if len(lanes) == 0:
                break
        x -= step_size * gx
        y -= step_size * gy
    basins = np.argmin([(ends[0] - p) ** 2 + (ends[1] - q) ** 2 for p, q in problem.minima], axis=0)
    return steps, basins


def whole_map(step_size, words):
    entry = SolverConfig("gradient-descent", (("step_size", step_size),))
    results = prepare(replace(HIMMELBLAU, solvers=(entry,)))
    sweep = start_sweep(results)
    steps = [*fill(sweep, side=SIDE)][-1].cells["steps"].ravel()
    assert np.mean(steps == with_numpy(results.problem, step_size)[0]) > 0.99
    with patch.object(pool, "CORES", 1):  # numpy has one thread
        ours, theirs = medians(
            lambda: [*fill(sweep, side=SIDE)],
            lambda: with_numpy(results.problem, step_size),
            repeats=9,
        )
    return speedup(
        f"A {SIDE} × {SIDE} start map of Himmelblau on one thread, {words}",
        ours,
        theirs,
        "numpy",
        2,
    )


def first_seconds(sweep):
    began, pictures = time.perf_counter(), fill(sweep)
    next(pictures)
    took = time.perf_counter() - began
    pictures.close()
    return took


def first_pictures():
    times = {}
    for name, solver in SOLVERS.items():
        if solver.keeps_constraints:
            continue
        scenes = [Scene(RegressionSpec(Source("penguins"))), Scene(FunctionSpec("himmelblau"))]
        for scene in scenes[: 2 - (FINITE_SUM in solver.needs)]:
            results = prepare(replace(scene, solvers=(SolverConfig(name),)))
            results.focus.advance()  # as the timeline has, before any map begins
            has_numbers = bool(numeric_settings(solver, results.focus.settings))
            for sweep_of in (start_sweep, settings_sweep)[: 1 + has_numbers]:
                times[f"{name} on {scene.problem.subject}", sweep_of] = first_seconds(
                    sweep_of(results)
                )
    (which, _), slowest = max(times.items(), key=lambda item: item[1])
    measured = (
        f"{1000 * np.median([*times.values()]):.0f} ms, at worst {1000 * slowest:.0f} ({which})"
    )
    return f"The first picture of {len(times)} maps", measured, "200 ms", slowest <= 0.2


def measure():
    assert evaluate_batch.compiled
    return [
        whole_map(STEP_SIZE, "where most runs end early"),
        whole_map(STEP_SIZE / 5, f"where most take all {STEPS} steps"),
        first_pictures(),
    ]
