"""The checks that every solver in the catalog must pass, in each of its variants.

A new solver is checked as soon as it is in the catalog, on each problem here that offers its needs.
"""

import math
import re
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from engine.common.errors import InputError
from engine.core.anatomy import Arrow, Section
from engine.core.config import SolverConfig, StopConfig
from engine.core.settings import Choice, Count, Factor, Fraction, Number, Proportion
from engine.core.solver import UnsuitableSolver
from engine.running import run as driver
from engine.running import trace
from engine.running.run import Run, drive
from engine.running.stepper import LOSS, X
from engine.solvers.catalog import SOLVERS
from engine.tables.datasets import DATASETS
from tests.engine.fits import (
    ALL_VARIANTS,
    CONSTRAINED,
    IN_A_POLYGON,
    SETTLING,
    TUTORIAL,
    finished,
    gap_of,
    leaves,
    prepared,
    rows_of,
    solver_of,
)

NO_NUMBER = re.compile(r"\bnan\b|\binf\b|[∞–]")
SCENES = {
    "tutorial": TUTORIAL,
    "probit": "heart --family probit --l2 0.1",
    "poisson, far out": "visits --start=5,5,5",
    "linear": "stackloss",
    "one parameter": "heart --hold intercept=0 --hold st_depression=1",
    "collinear": "heart --features age,sex --dummies all",
    "separated": "penguins --features bill_length_mm,bill_depth_mm",
    "lasso": "heart --l1 0.15 --start=1,1,-1",
    "function": "--function rosenbrock",
    "polygon": IN_A_POLYGON,
    "disc": "--function rosenbrock --subject-to x^2+y^2<=1",
}
SOLVABLE = [*DATASETS, "heart --l1 0.05", "--function quadratic", "--function 'x^2+2y^2+3z^2+xz-y'"]
EXTREMES = {
    Number: [5e-324, 1e-20, 1, 1e4, 1e160, 1.7e308],
    Fraction: [0, 0.5, 1 - 1e-16],
    Proportion: [5e-324, 0.3, 0.7, 1 - 1e-16],
    Factor: [1 + 1e-15, 2, 1e300],
    Count: [1, 7, 4e9],
}


every_solver = pytest.mark.parametrize("solver", SOLVERS.values(), ids=SOLVERS)
every_variant = pytest.mark.parametrize("variant", ALL_VARIANTS)


@cache
def problem_for(options):
    solver = "sqp" if "--subject-to" in options else "coordinate-descent"
    return prepared(options, "--solver", solver).problem


def scene_for(variant, usual=TUTORIAL):
    return IN_A_POLYGON if variant in CONSTRAINED else usual


def suited(scenes):
    """Return each pair of a scene and a variant whose needs the scene's problem offers."""
    return [
        (options, variant)
        for options in scenes
        for variant in ALL_VARIANTS
        if set(solver_of(variant).needs) <= problem_for(options).capabilities
        and (variant in CONSTRAINED) == ("--subject-to" in options)
    ]


def check_explanation(run, k):
    """The step's parts add up to the move in the trace, and every sentence has its numbers."""
    formula, phases, *_ = run.explain(k)
    for phase in phases:
        assert phase.sentence.endswith(".") and not NO_NUMBER.search(phase.sentence)
    assert all(map(math.isfinite, formula.numbers.values()))
    if run.solver.name != "nelder-mead":  # whose move is that of its worst vertex
        assert_array_equal(formula.origin.value, run.trace.row(k)[X:])
        assert_array_equal(formula.result.value, run.trace.row(k + 1)[X:])
    terms = np.array([term.value for term in (formula.origin, *formula.parts)])
    if not np.abs([*terms, formula.result.value]).max() < 1e300:
        return
    close = {"rtol": 0, "atol": 1e-13 * np.abs(terms).max() + 1e-300}
    assert_allclose(terms.sum(axis=0), formula.result.value, **close)
    tail = formula.origin.value
    for arrow in phases[-1].shapes:
        if isinstance(arrow, Arrow) and arrow.is_part:
            assert_array_equal(arrow.start, tail)
            tail = arrow.end
    assert_allclose(tail, formula.result.value, **close)


@every_solver
def test_its_module_gives_the_equations_the_settings_and_a_reference(solver):
    ending = "." + solver.name.replace("-", "_")
    (module,) = (
        module
        for name, module in sys.modules.items()
        if name.startswith("engine.solvers.") and name.endswith(ending) and "explan" not in name
    )
    description, _, references = module.__doc__.partition("References\n----------\n")
    assert re.search(r"^    .*[←=]", description, re.MULTILINE)
    assert re.search(r"\b(1[6-9]|20)\d\d\b", references)
    assert [each.name for each in solver.settings if each.name not in description] == []


@every_variant
@pytest.mark.parametrize("dataset", DATASETS)
def test_its_settings_are_declared_and_their_defaults_are_allowed(variant, dataset):
    dataset = scene_for(variant, dataset)
    (run,) = prepared(dataset, "--solver", variant).runs
    assert [*run.settings] == [setting.name for setting in run.solver.settings]
    for setting in run.solver.settings:
        default = run.defaults[setting.name]
        assert setting.help and setting.checked(default) == default
        assert isinstance(setting, Choice) or 0 <= setting.share(default, default) <= 1
        with pytest.raises(InputError, match=setting.name):
            prepared(dataset, f"--solver {run.solver.name}:{setting.name}=-1")


@every_solver
def test_it_refuses_a_problem_that_lacks_any_one_of_its_needs(solver):
    assert solver.needs
    for need in solver.needs:
        problem = replace(problem_for("heart"))
        vars(problem)["capabilities"] = frozenset(solver.needs) - {need}
        with pytest.raises(UnsuitableSolver, match=f"{solver.title} needs {need.noun}"):
            Run(problem, solver, SolverConfig(solver.name), problem.start(None), StopConfig())


@pytest.mark.parametrize(("options", "variant"), suited(SOLVABLE))
def test_its_defaults_close_99_percent_of_the_gap_and_converge_unless_it_hovers(options, variant):
    run = finished(options, "--solver", variant)
    assert gap_of(run) <= 0.01 * (run.trace.row(0)[LOSS] - run.problem.reference.loss)
    assert run.outcome.status == "converged" or variant not in SETTLING


@every_variant
def test_no_step_or_explanation_changes_an_earlier_state(variant):
    (run,) = prepared(scene_for(variant), "--stop never --solver", variant).runs
    states, copies = [], []
    for k in range(30):
        states.append(run.trace.end.state)
        copies.append([np.copy(leaf) for leaf in leaves(states[-1])])
        run.advance(until=k + 1)
        run.explain(k)
    assert_equal([[np.copy(leaf) for leaf in leaves(state)] for state in states], copies)


@every_variant
def test_the_trace_counts_every_array_in_its_state(variant):
    state = finished(
        scene_for(variant), "--stop never --max-steps 20 --solver", variant
    ).trace.end.state
    kept = state.memory, state.parts
    arrays = [leaf for leaf in leaves(kept) if isinstance(leaf, np.ndarray)]
    assert trace._size(kept) >= sum(array.nbytes for array in arrays)


@pytest.mark.parametrize(("options", "variant"), suited(SCENES.values()))
def test_every_step_adds_up_from_the_first_to_long_after_the_optimum(options, variant):
    run = finished(options, "--stop never --max-steps 600 --solver", variant)
    last = run.trace.last
    for k in {0, 1, 2, 5, 11, 30, 100, last - 2, last - 1} & set(range(last)):
        check_explanation(run, k)


@settings(max_examples=300)
@given(st.sampled_from([*SCENES.values()]).map(problem_for), st.sampled_from([*SOLVERS]), st.data())
def test_absurd_settings_and_starts_are_told_plainly(problem, name, data):
    def one_of(options):
        return data.draw(st.sampled_from(options))

    chosen = tuple(
        (each.name, one_of(each.options if isinstance(each, Choice) else EXTREMES[type(each)]))
        for each in SOLVERS[name].settings
        if one_of([True, False])
    )
    start = one_of([0, 1, 30, 1e4, 1e100]) * np.cos(np.arange(problem.objective.size))
    stop = StopConfig(one_of(["auto", "never", "step"]), max_steps=one_of([1, 40]))
    try:
        drive([run := Run(problem, SOLVERS[name], SolverConfig(name, chosen), start, stop)])
    except InputError:
        reject()
    assert not NO_NUMBER.search(run.outcome.message)
    for k in {0, run.trace.last - 1} & set(range(run.trace.last)):
        check_explanation(run, k)


@every_variant
def test_it_replays_and_explains_exactly_the_same_from_any_checkpoint(monkeypatch, variant):
    options = f"{scene_for(variant)} --stop never --max-steps 120 --solver {variant}"
    run = finished(options)
    rows, told = rows_of(run), {k: run.explain(k) for k in (0, 1, 7, 34, 119)}
    monkeypatch.setattr(trace, "KEPT_BYTES", 0)
    monkeypatch.setattr(trace, "MEMORY_BYTES", 200)
    monkeypatch.setattr(driver, "CHUNK_SECONDS", 0.0)
    for again in (run, finished(options)):
        assert_array_equal(rows_of(again), rows)
        for k in reversed(told):
            assert_array_equal(again.trace.state(k).point.x, rows[k, X:])
            assert_equal(again.explain(k), told[k])


@every_variant
def test_the_markers_of_a_graph_lie_on_its_loss(variant):
    run = finished(scene_for(variant, "heart --start=2,2,2"), "--max-steps 3 --solver", variant)
    for phase in run.explain(run.trace.last - 1).phases:
        if isinstance(phase.inset, Section):
            across, losses = phase.inset.curves[0].points.T
            for t, loss in (spot.place for spot in phase.inset.spots):
                assert_allclose(np.interp(t, across, losses), loss, rtol=1e-3)
