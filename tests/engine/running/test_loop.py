"""Any rule takes the same steps in a map as alone, and a problem may say what optimal means."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.core.assessment import Assessment
from engine.core.config import SolverConfig, StopConfig
from engine.core.problem import SETTLED, Problem
from engine.core.reference import Reference
from engine.core.settings import Number
from engine.core.solver import Procedure, Rule, Solver, moved
from engine.core.update import update_rule
from engine.problems.function.problem import build_function
from engine.problems.function.typed import read
from engine.running.run import Run, drive
from engine.running.stepper import X
from engine.running.stopping import OUT_OF_STEPS, RULE_MET
from engine.running.sweeps.batches import END, LOSS, RUNS_PER_BATCH, STEPS, VERDICT
from engine.running.sweeps.cells import can_batch, run_in_batches, run_singly
from engine.running.sweeps.refinement import fill
from engine.running.sweeps.sweep import Sweep, SweepAxis
from engine.solvers.catalog import SOLVERS

HIMMELBLAU = build_function(read("himmelblau"))
STOP = StopConfig(max_steps=300)


@update_rule("step_size", "radius")
def clipped_update(x, gradient, state, settings, k):
    norm = np.sqrt(np.sum(gradient**2))
    return x - settings.step_size * min(1, settings.radius / norm) * gradient


@update_rule("step_size", "radius", state=["velocity"])
def projected_update(x, gradient, state, settings, k):
    """Momentum, kept within a ball."""
    y = x + 0.5 * state.velocity - settings.step_size * gradient
    y *= min(1, settings.radius / np.sqrt(np.sum(y**2)))
    state.velocity[:] = y - x
    return y


def solver_of(method, radius=4.0):
    settings = (
        Number("step_size", "α", "", lambda _: 0.01),
        Number("radius", "r", "", lambda _: radius),
    )
    return Solver("toy", "Toy", "", settings, method)


def sweep_of(problem, solver):
    scales = SweepAxis("x", -5, 5), SweepAxis("y", -5, 5)
    return Sweep(
        lambda _: solver, problem, SolverConfig("toy"), STOP, (0.0, 0.0), scales, (0, 1), 300
    )


def finished(problem, solver, start, stop=STOP):
    run = Run(problem, solver, SolverConfig(solver.name), np.array(start, dtype=float), stop)
    drive([run])
    return run


def test_a_rule_on_whole_vectors_takes_the_steps_that_it_states():
    run, x = finished(HIMMELBLAU, solver_of(Rule(clipped_update)), [1, -4]), np.array([1.0, -4])
    for row in run.trace.between(0, 20).rows:
        assert_allclose(row[X:], x, rtol=1e-13)
        gradient = HIMMELBLAU.objective.at(x).gradient
        x = x - 0.01 * gradient * min(1, 4 / np.linalg.norm(gradient))
    assert_allclose(
        run.explain(3).formula.parts[0].value,
        np.diff(run.trace.between(3, 4).rows[:, X:], axis=0)[0],
    )


@pytest.mark.parametrize("update", [clipped_update, projected_update])
def test_a_rule_that_mixes_coordinates_gives_a_map_the_cells_of_single_runs(update):
    sweep = sweep_of(HIMMELBLAU, solver := solver_of(Rule(update)))
    assert can_batch(sweep)
    places = np.random.default_rng(0).uniform(-5, 5, (RUNS_PER_BATCH + 30, 2))
    together = run_in_batches(sweep, places, 300)
    assert_array_equal(together, run_singly(sweep, places, 300))
    assert (together[:, VERDICT] == RULE_MET).mean() > 0.25
    *_, grid = fill(sweep, side=16)
    for near in places[:8]:
        place, cell = grid.nearest(near)
        trace = finished(HIMMELBLAU, solver, place).trace
        assert (cell["steps"], cell["loss"]) == (trace.last, trace.end.state.point.loss)


class InBox(Problem):
    """Himmelblau's function on [−2, 2]². At a minimum there its gradient is far from 0."""

    title, all_names = "A box", ("x", "y")

    def optimality(self, point):
        return np.linalg.norm(point.x - np.clip(point.x - point.gradient, -2, 2))

    def assess(self, end):
        """The default reads the whole Hessian, which says nothing of a point on a wall."""
        return Assessment("minimum" if self.is_optimal(end.point) else "slope", "a KKT point")


@update_rule("step_size", elementwise=True)
def boxed_update(x, gradient, state, settings, k):
    return min(max(x - settings.step_size * gradient, -2), 2)


def boxed_step(objective, state, settings):
    x, _, gradient = state.point
    return moved(state.point, objective.at(np.clip(x - settings.step_size * gradient, -2, 2)))


def problem_of(kind):
    objective = HIMMELBLAU.objective
    return kind(objective, Reference.unknown(objective.default_start), np.arange(2), np.zeros(2))


def check_ends_at_first_optimal_iterate(problem, solver, start):
    stop = StopConfig()
    run = finished(problem, solver, start, stop)
    iterates = run.trace.between(0, run.trace.last).rows[:, X:]
    *before, last = (problem.optimality(problem.objective.at(x.copy())) for x in iterates)
    assert last < SETTLED <= min(before, default=1)
    assert run.outcome.status == "converged"
    (ending,) = run_singly(replace(sweep_of(problem, solver), stop=stop), np.array([start]), 10_000)
    assert ending[[STEPS, VERDICT, LOSS]].tolist() == [
        run.trace.last,
        RULE_MET,
        run.trace.end.state.point.loss,
    ]
    assert_array_equal(ending[END:], iterates[-1])


@pytest.mark.parametrize("method", [Rule(boxed_update), Procedure(boxed_step)])
@pytest.mark.parametrize("start", [(1.0, -1.5), (2.0, 2.0)])
def test_the_default_rule_is_the_problems_own_measure(method, start):
    check_ends_at_first_optimal_iterate(problem_of(InBox), solver_of(method), start)


@pytest.mark.parametrize("name", ["gradient-descent", "momentum", "nesterov", "bfgs", "newton"])
def test_a_problem_with_no_stop_metric_ends_runs_by_the_default_measure(name):
    class Plain(Problem):
        title, all_names = "Plain", ("x", "y")

    problem = problem_of(Plain)
    check_ends_at_first_optimal_iterate(problem, SOLVERS[name], (2.5, 2.5))
    assert not can_batch(sweep_of(problem, SOLVERS[name]))


def test_another_stop_rule_ignores_the_problems_measure():
    sweep = sweep_of(problem_of(InBox), solver_of(Rule(boxed_update)))
    (ending,) = run_singly(replace(sweep, stop=StopConfig("never")), np.array([[2.0, 2.0]]), 50)
    assert ending[[STEPS, VERDICT]].tolist() == [50, OUT_OF_STEPS]
