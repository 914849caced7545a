import multiprocessing
import threading

import numpy as np
import pytest
from msgspec.structs import replace

from engine.common.errors import InputError
from engine.common.progress import Cancelled
from engine.core.basins import CellOutcome
from engine.core.capabilities import FINITE_SUM
from engine.core.config import SolverConfig, StopConfig
from engine.lessons.format import from_toml, to_toml
from engine.lessons.lesson import Lesson
from engine.problems.function.spec import FunctionSpec
from engine.problems.regression.spec import RegressionSpec
from engine.problems.tabular.model import preset_model
from engine.running.run import drive
from engine.running.sweeps import pool
from engine.running.sweeps.cells import run_in_batches, run_singly
from engine.running.sweeps.refinement import fill
from engine.running.sweeps.stability import boundary
from engine.running.sweeps.sweep import Unmappable
from engine.scene.pipeline import prepare, start_runs
from engine.scene.scene import Scene
from engine.scene.views import Views
from engine.solvers.catalog import SOLVERS
from engine.tables.source import Source
from engine.viewmodels.maps.settings import settings_sweep, with_settings_at
from engine.viewmodels.maps.starts import start_sweep, started_at
from tests.engine.fits import UNCONSTRAINED
from tests.engine.running.deadlines import deadline

RULES = ["gradient-descent", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]
STATUSES = {
    CellOutcome.MINIMUM: {"converged", "step_limit"},
    CellOutcome.SADDLE: {"not_a_minimum", "step_limit"},
    CellOutcome.UNFINISHED: {"step_limit", "no_minimum"},
    CellOutcome.RESTLESS: {"step_limit"},
    CellOutcome.SHORT: {"stalled", "stopped_short"},
    CellOutcome.DIVERGED: {"diverged"},
    CellOutcome.FALLING: {"no_minimum"},
    CellOutcome.FAILED: {"failed"},
}
SHORT = StopConfig(max_steps=150)


def results_of(subject, solver="gradient-descent", stop=SHORT, views=Views(), **settings):  # noqa: B008
    scene = Scene(FunctionSpec(subject))
    if subject == "penguins":
        scene = Scene(RegressionSpec(Source(subject), preset_model(subject)))
    entry = SolverConfig(solver, tuple(settings.items()))
    return prepare(replace(scene, solvers=(entry,), stop=stop, views=views))


def finished(sweep, side):
    *_, grid = fill(sweep, deadline(), side)
    assert grid.is_finished
    return grid


def check_cells(results, grid, count=12):
    sweep, random = grid.sweep, np.random.default_rng(0)
    for _ in range(count):
        place, cell = grid.nearest([random.uniform(each.low, each.high) for each in sweep.scales])
        scene = results.scene
        scene = (
            started_at(scene, sweep, place)
            if sweep.axes
            else with_settings_at(scene, 0, sweep, place)
        )
        if cell["outcome"] == CellOutcome.UNDEFINED:
            with pytest.raises(InputError):
                start_runs(scene, results.problem)
            continue
        run = start_runs(scene, results.problem).focus
        drive([run], deadline())
        end = run.trace.end.state.point
        assert cell["steps"] == run.trace.last
        assert cell["loss"] == end.loss or not np.isfinite(end.loss)
        assert run.outcome.status in STATUSES[cell["outcome"]]
        if cell["mark"] >= 0:
            assert grid.landmarks[cell["mark"]] == pytest.approx(end.x, abs=5e-3)


@pytest.mark.parametrize(
    "name", [name for name in UNCONSTRAINED if FINITE_SUM not in SOLVERS[name].needs]
)
def test_start_cells_equal_single_runs(name):
    results = results_of("himmelblau", name)
    check_cells(results, finished(start_sweep(results), 4), 6)


@pytest.mark.parametrize("name", [*RULES, "proximal-gradient"])
@pytest.mark.parametrize("subject", ["himmelblau", "x + y", "x - ln(x) + sin(y)", "x^4 - 3x^2 + x"])
def test_lanes_take_the_timelines_very_steps(name, subject):
    for stop in (
        StopConfig(),
        StopConfig("step", 1e-3),
        StopConfig("loss"),
        StopConfig("gradient"),
        StopConfig("never"),
    ):
        for step_size in (0.01, 30.0):
            sweep = start_sweep(results_of(subject, name, stop, step_size=step_size))
            places = np.random.default_rng(1).uniform(-4, 4, (19, len(sweep.axes)))
            lanes, single = (run(sweep, places, 400) for run in (run_in_batches, run_singly))
            np.testing.assert_array_equal(lanes[:, :2], single[:, :2])
            np.testing.assert_array_equal(lanes[:, 3:], single[:, 3:])


@pytest.mark.parametrize("name", ["momentum", "sgd", "l-bfgs"])
@pytest.mark.parametrize("sweep_of", [start_sweep, settings_sweep])
def test_cells_on_a_table_equal_single_runs(name, sweep_of):
    results = results_of("penguins", name)
    check_cells(results, finished(sweep_of(results), 4), 6)


@pytest.mark.parametrize(
    ("subject", "outcomes", "minima"),
    [
        ("himmelblau", {CellOutcome.MINIMUM}, 4),
        ("saddle", {CellOutcome.MINIMUM, CellOutcome.SADDLE}, 2),
        ("x - ln(x) + y^2", {CellOutcome.MINIMUM, CellOutcome.UNDEFINED}, 1),
        ("x^2 - y^2", {CellOutcome.FALLING, CellOutcome.SADDLE}, 0),
        ("x^4 - 3x^2 + x", {CellOutcome.MINIMUM}, 2),
        ("rastrigin", {CellOutcome.MINIMUM}, 49),
    ],
)
def test_outcomes_are_told_apart(subject, outcomes, minima):
    results = results_of(subject, stop=StopConfig(max_steps=1_000))
    grid = finished(start_sweep(results), 32)
    assert outcomes <= set(grid.outcomes)
    assert len(grid.minima) == minima
    check_cells(results, grid)


def test_momentums_edge_on_a_quadratic_is_where_theory_puts_it():
    views = Views().changed(map_ranges=(("step_size", 0.15, 0.45),), map_steps=3_000)
    sweep = settings_sweep(results_of("quadratic", "momentum", StopConfig(), views))
    grid, curvature = finished(sweep, 32), 10
    step_sizes, momenta = np.meshgrid(10 ** grid.lines[0], grid.lines[1])
    share, outcomes = step_sizes / (2 * (1 + momenta) / curvature), grid.cells["outcome"]
    assert (outcomes[share > 1.005] == CellOutcome.DIVERGED).all()
    assert (outcomes[share < 0.995] == CellOutcome.MINIMUM).all()
    edge = boundary(sweep)
    assert 10 ** edge[:, 0] == pytest.approx(2 * (1 + edge[:, 1]) / curvature)


def test_a_sweep_ignores_what_it_varies():
    results = results_of("himmelblau", "momentum")

    def changed(**fields):
        return prepare(replace(results.scene, **fields), results)

    moved = changed(start=(1.0, 2.0))
    slid = changed(solvers=(SolverConfig("momentum", (("step_size", 0.02), ("momentum", 0.1))),))
    assert start_sweep(moved) == start_sweep(results) != start_sweep(slid)
    assert settings_sweep(slid) == settings_sweep(results) != settings_sweep(moved)


def test_a_solver_without_numbers_has_no_settings_map():
    with pytest.raises(Unmappable, match="no numeric setting"):
        settings_sweep(results_of("himmelblau", "pure-newton"))


@pytest.mark.parametrize("subject", ["himmelblau", "penguins"])
def test_children_give_the_same_cells_and_end_on_cancel(subject, monkeypatch):
    monkeypatch.setattr(pool, "SPAWN_DELAY_SECONDS", 0)
    monkeypatch.setattr(pool, "CORES", 1)
    here, is_cancelled, in_time = [], False, deadline()
    monkeypatch.setattr(pool, "run_singly", lambda *each: here.append(1) or run_singly(*each))

    def progress(activity, share):
        in_time()
        if is_cancelled:
            raise Cancelled

    sweep = start_sweep(results_of(subject, "newton"))
    places = np.random.default_rng(2).uniform(-4, 4, (8, 2))
    with pytest.raises(Cancelled), pool.SweepPool(sweep, progress) as cells:
        while True:
            here.clear()
            endings = np.vstack([*cells.run(places, 50, 1.0)])
            np.testing.assert_array_equal(endings, run_singly(sweep, places, 50))
            is_cancelled = not here
    assert not multiprocessing.active_children()
    assert not [each for each in threading.enumerate() if each.name.startswith("talweg-cells")]


def test_a_lesson_keeps_a_maps_choices():
    views = Views().changed(
        map_settings=("momentum",), map_ranges=(("x", -1.0, 2.0),), map_steps=200
    )
    lesson = Lesson("", "", (Scene(FunctionSpec("beale"), views=views, show=("starts",)),), ())
    assert from_toml(to_toml(lesson)).scenes == lesson.scenes


@pytest.mark.parametrize(
    "fields",
    [{"map_steps": 0}, {"map_settings": ("a", "a")}, {"map_ranges": (("x", 1.0, np.nan),)}],
)
def test_absurd_choices_are_refused(fields):
    with pytest.raises(InputError):
        Views().changed(**fields)


def test_settings_that_a_run_would_refuse_are_not_run():
    sweep = settings_sweep(results_of("himmelblau", "bfgs"))
    endings = run_singly(sweep, np.array([[0.5, 0.1], [0.1, 0.5]]), 100)
    assert [each.name for each in sweep.scales] == ["c1", "c2"]
    assert endings[0, 0] == 0 < endings[1, 0]
