"""What every kind of problem in the catalog must do, tried on each of its examples."""

import pickle
from functools import cache
from pkgutil import resolve_name

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from engine.core import capabilities as can
from engine.core.capabilities import CONSTRAINTS
from engine.core.config import SolverConfig, StopConfig
from engine.core.solver import UnsuitableSolver
from engine.jit.kernels import Kernel
from engine.lessons.format import from_toml, to_toml
from engine.lessons.lesson import Lesson
from engine.problems.catalog import KINDS
from engine.problems.spec import BuildContext
from engine.running.run import drive
from engine.scene.pipeline import start_runs
from engine.scene.scene import Scene
from engine.solvers.catalog import SOLVERS
from tests.engine.fits import talweg

EXAMPLES = {
    f"{kind.kind}:{name}": example.spec
    for kind in KINDS.values()
    for name, example in kind.examples().items()
}
every_example = pytest.mark.parametrize("spec", EXAMPLES.values(), ids=EXAMPLES)


@cache
def built(spec, hold=()):
    return spec.build(BuildContext(hold))


def near_the_start(problem):
    start = problem.start(None)
    return start + np.random.default_rng(1).uniform(0.01, 0.02, len(start))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_it_has_examples_which_the_command_line_lists(kind):
    status, listed, _ = talweg("list", kind.list_name)
    assert status == 0 and kind.examples()
    assert all(name in listed for name in kind.examples())


@every_example
def test_it_survives_a_lesson_file(spec):
    lesson = Lesson(scenes=(Scene(spec.resolved(built(spec))), Scene(spec)))
    assert from_toml(to_toml(lesson)) == lesson


@every_example
def test_its_derivatives_are_those_of_its_values(spec):
    problem = built(spec)
    objective, x, h = problem.objective, near_the_start(problem), 1e-6
    pairs = [(objective.at(x + step), objective.at(x - step)) for step in h * np.eye(len(x))]
    gradient, hessian = objective.at(x).gradient, objective.hessian(x)
    slopes = [(ahead.loss - behind.loss) / (2 * h) for ahead, behind in pairs]
    curves = [(ahead.gradient - behind.gradient) / (2 * h) for ahead, behind in pairs]
    assert_allclose(gradient, slopes, atol=1e-6 * (1 + abs(gradient).max()))
    assert_allclose(hessian, curves, atol=1e-6 * (1 + abs(hessian).max()))


@every_example
def test_its_reference_is_optimal_and_its_start_is_not(spec):
    problem = built(spec)
    objective, reference = problem.objective, problem.reference
    start = objective.at(problem.start(None))
    assert start.loss > reference.loss and not problem.is_optimal(start)
    if reference.exists:
        assert objective.value(reference.parameters) == approx(reference.loss, abs=1e-9)


@every_example
def test_holding_a_parameter_slices_it(spec):
    whole = built(spec)
    x = near_the_start(whole)
    if len(x) == 1:
        pytest.skip("it has only one parameter")
    part = built(spec, ((whole.all_names[0], float(x[0])),))
    assert part.names == whole.names[1:]
    assert_allclose(part.parameters(x[1:]), x)
    assert part.objective.value(x[1:]) == approx(whole.objective.value(x))


@every_example
def test_its_objective_can_be_sent_to_another_process(spec):
    problem = built(spec)
    x = near_the_start(problem)
    assert pickle.loads(pickle.dumps(problem.objective)).value(x) == problem.objective.value(x)
    assert all(isinstance(resolve_name(name), Kernel) for name in spec.kernel_names)


@every_example
def test_it_has_the_capabilities_that_it_claims(spec):
    problem = built(spec)
    assert (can.TABLE in problem.capabilities) == bool(spec.table)
    needed = {need for solver in SOLVERS.values() for need in solver.needs}
    assert problem.capabilities & needed <= spec.offers
    for name in problem.fallback_solvers:
        SOLVERS[name].check(problem)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("name", SOLVERS)
def test_each_solver_runs_on_it_or_is_refused_for_what_it_lacks(kind, name):
    spec = next(iter(kind.examples().values())).spec
    scene = Scene(spec, solvers=(SolverConfig(name),), stop=StopConfig(max_steps=20))
    offered, solver = built(spec).capabilities, SOLVERS[name]
    if not offered.issuperset(solver.needs) or solver.keeps_constraints < (CONSTRAINTS in offered):
        with pytest.raises(UnsuitableSolver):
            start_runs(scene, built(spec))
        return
    (run,) = start_runs(scene, built(spec)).runs
    drive([run])
    assert run.outcome.account and run.trace.last > 0
    assert run.trace.end.state.point.loss < run.trace.row(0)[0]
