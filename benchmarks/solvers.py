"""Each solver beside a numpy loop or SciPy, and the lasso beside scikit-learn."""

from collections.abc import Callable
from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from sklearn.linear_model import Lasso

from benchmarks.timing import TUTORIAL, Figure, medians, speedup
from engine.common.arrays import Floats
from engine.common.progress import no_progress
from engine.core.config import SolverConfig, StopConfig
from engine.core.problem import Problem
from engine.problems.function.spec import FunctionSpec
from engine.problems.regression.fitting import fit_reference
from engine.problems.regression.problem import build_regression
from engine.problems.regression.spec import RegressionSpec
from engine.problems.tabular.model import Model, preset_model
from engine.problems.tabular.sample import choose_sample
from engine.running.run import Run, drive
from engine.running.stepper import LOSS
from engine.scene.pipeline import prepare, start_runs
from engine.scene.scene import Scene
from engine.tables.source import Source
from engine.tables.table import Numbers, Table

PENGUINS = Scene(RegressionSpec(Source("penguins"), preset_model("penguins")))
STEPS = 20_000
RULES = {
    "gradient-descent": 15,
    "momentum": 15,
    "nesterov": 10,
    "adagrad": 15,
    "rmsprop": 15,
    "adam": 15,
    "sgd": 7,
    "proximal-gradient": 10,
}
"""Each must be this many times faster than its loop. FISTA evaluates twice, as Nesterov does."""
PEERS = {
    "bfgs": ("BFGS", {"gtol": 0}),
    "l-bfgs": ("L-BFGS-B", {"gtol": 0, "ftol": 0}),
    "conjugate-gradient": ("CG", {"gtol": 0}),
    "nelder-mead": ("Nelder-Mead", {"xatol": 0, "fatol": 0}),
}
ACCURACY = 1e-10
"""Both sides must come within this share of the least loss, or this near to a least of 0."""
ROSENBROCK = "sum(i=1..n-1, 100(x[i+1] - x[i]^2)^2 + (1 - x[i])^2)"


def numpy_rule(run: Run) -> list[float]:
    """Take the run's steps in a numpy loop, and return the losses. It records nothing else.

    The loss and the gradient share one exponential. With each row's sign folded into the design,
    a row's loss is log(1 + e) and its slope is e / (1 + e).
    """
    name, objective, settings = run.solver.name, run.problem.objective, run.settings
    design, count = (objective.columns * (1 - 2 * objective.response)).T, objective.row_count
    mean_design = design / count
    alpha, gamma, epsilon = (settings.get(key) for key in ("step_size", "momentum", "epsilon"))
    beta, v, s = np.zeros((3, objective.size))
    losses, generator, batches = [], np.random.default_rng(0), []

    def gradient(e: Floats) -> Floats:
        return (e / (1 + e)) @ mean_design

    for k in range(STEPS):
        e = np.exp(design @ beta)
        losses.append(np.log1p(e).sum() / count)
        if name == "gradient-descent":
            beta -= alpha * gradient(e)
        elif name == "momentum":
            beta += (v := gamma * v - alpha * gradient(e))
        elif name == "nesterov":
            beta += (v := gamma * v - alpha * gradient(np.exp(design @ (beta + gamma * v))))
        elif name == "adagrad":
            s += (g := gradient(e)) * g
            beta -= alpha * g / (np.sqrt(s) + epsilon)
        elif name == "rmsprop":
            s = 0.99 * s + 0.01 * (g := gradient(e)) * g
            beta -= alpha * g / (np.sqrt(s) + epsilon)
        elif name == "adam":
            v, s = 0.9 * v + 0.1 * (g := gradient(e)), 0.999 * s + 0.001 * g * g
            mean, squares = v / (1 - 0.9 ** (k + 1)), s / (1 - 0.999 ** (k + 1))
            beta -= alpha * mean / (np.sqrt(squares) + epsilon)
        elif name == "sgd":
            if not batches:
                order, size = generator.permutation(count), settings["batch_size"]
                batches = [order[first : first + size] for first in range(0, count, size)]
            rows = batches.pop()
            g = ((e := e[rows]) / (1 + e)) @ design[rows] / len(rows)
            beta -= alpha / (1 + k / 100) * g
        else:
            ahead = beta + max(k - 1, 0) / (k + 2) * v
            middle = ahead - alpha * gradient(np.exp(design @ ahead))
            after = np.sign(middle) * np.maximum(np.abs(middle) - alpha * objective.lasso, 0)
            beta, v = after, after - beta
    return losses


def solving(scene: Scene, problem: Problem) -> Callable[[], Run]:
    def solve() -> Run:
        (run,) = start_runs(scene, problem).runs
        drive([run])
        return run

    return solve


def against_numpy(name: str, problem: Problem) -> Figure:
    scene = replace(
        PENGUINS, solvers=(SolverConfig(name),), stop=StopConfig("never", max_steps=STEPS)
    )
    run = (ours := solving(scene, problem))()
    assert run.trace.last == STEPS
    if name != "sgd":  # both do the same work
        assert np.isclose(numpy_rule(run)[50], run.trace.row(50)[LOSS], rtol=1e-9)
    times = medians(ours, lambda: numpy_rule(run))
    return speedup(f"{run.solver.title}, {STEPS:,} steps", *times, "numpy", RULES[name])


def against_scipy(name: str, scene: Scene, units: str) -> Figure:
    """Time a method and SciPy's on the same compiled objective, so that only the solvers differ.

    Each is first run to learn how many steps it needs, and is then timed for just those.
    """
    problem, (method, options) = prepare(scene).problem, PEERS[name]
    objective, goal = problem.objective, problem.reference.loss * (1 + ACCURACY)
    uses_gradient, start = name != "nelder-mead", np.zeros(objective.size)
    if not uses_gradient:
        options = options | {"initial_simplex": np.vstack([start, np.eye(len(start))])}

    def loss(beta: Floats) -> float | tuple[float, Floats]:
        return objective.at(beta)[1:] if uses_gradient else objective.value(beta)

    def theirs(steps: int) -> float:
        limited = options | {"maxiter": steps}
        return minimize(loss, start, method=method, jac=uses_gradient, options=limited).fun

    scene = replace(scene, solvers=(SolverConfig(name),))
    trace = solving(scene, problem)().trace
    our_steps = int(np.flatnonzero(trace.between(0, trace.last).rows[:, LOSS] <= goal)[0])
    their_steps = next(steps for steps in range(1, 1_000) if theirs(steps) <= goal)
    ours = solving(replace(scene, stop=StopConfig(max_steps=our_steps)), problem)
    times = medians(ours, lambda: theirs(their_steps), repeats=101)
    work = f"{ours().solver.title} in {units}, {our_steps} steps to SciPy's {their_steps}"
    measured = f"{1000 * times[0]:.2f} ms, and SciPy {1000 * times[1]:.2f} ms"
    return work, measured, None, True


def rosenbrock(x: Floats) -> tuple[float, Floats]:
    """Return the value and the gradient, which share their terms, as a numpy user would write."""
    valley, short = x[1:] - x[:-1] ** 2, 1 - x[:-1]
    gradient = np.zeros(len(x))
    gradient[:-1] = -400 * x[:-1] * valley - 2 * short
    gradient[1:] += 200 * valley
    return float(100 * valley @ valley + short @ short), gradient


def on_a_typed_rosenbrock(size: int) -> Figure:
    """Time BFGS on a typed formula, and SciPy's on numpy, from one start down to one value.

    Talweg's time includes its trace and its verdict. Neither includes setting up the problem.
    """
    start = np.resize([-1.2, 1.0], size)
    spec = FunctionSpec(ROSENBROCK, (("n", size),))
    scene = Scene(spec, start=tuple(start.tolist()), solvers=(SolverConfig("bfgs"),))
    problem, their_losses = prepare(scene).problem, []

    def theirs(steps: int, callback: Callable[..., None] | None = None) -> float:
        options = {"gtol": 0, "maxiter": steps}
        found = minimize(
            rosenbrock, start, method="BFGS", jac=True, options=options, callback=callback
        )
        return found.fun

    theirs(2_000, lambda intermediate_result: their_losses.append(intermediate_result.fun))
    their_steps = 1 + int(np.flatnonzero(np.array(their_losses) <= ACCURACY)[0])
    trace = solving(scene, problem)().trace
    our_steps = int(np.flatnonzero(trace.between(0, trace.last).rows[:, LOSS] <= ACCURACY)[0])
    ours = solving(replace(scene, stop=StopConfig(max_steps=our_steps)), problem)
    assert max(ours().trace.end.state.point.loss, theirs(their_steps)) <= ACCURACY
    work = f"BFGS on Rosenbrock in {size} variables, {our_steps} steps to SciPy's {their_steps}"
    return speedup(work, *medians(ours, lambda: theirs(their_steps)), "SciPy", 2)


def against_scikit_learn(rows: int, terms: int) -> Figure:
    """Time the lasso on correlated columns, of which a tenth matter."""
    generator = np.random.default_rng(0)
    columns = generator.standard_normal((terms, rows)) + generator.standard_normal(rows)
    y = columns[::10].sum(axis=0) + generator.standard_normal(rows)
    table = Table("table", (*(Numbers(f"x{j}", x) for j, x in enumerate(columns)), Numbers("y", y)))
    problem = build_regression(choose_sample(table, Model(target="y", l1=0.05)))
    objective, peer = problem.objective, Lasso(0.05, tol=1e-10, max_iter=100_000, precompute=True)
    times = medians(
        lambda: fit_reference(changed(objective), True, True, no_progress),
        lambda: peer.fit(objective.columns[1:].T, y),
    )
    assert np.allclose(peer.coef_, problem.reference.parameters[1:], atol=1e-5)
    return speedup(f"The lasso's optimum, {rows:,} × {terms}", *times, "scikit-learn", 2)


def measure() -> list[Figure]:
    problem = prepare(PENGUINS).problem
    scenes = {
        "standard units": PENGUINS,
        "the tutorial's units": replace(TUTORIAL, stop=StopConfig()),
    }
    return [
        *(against_numpy(name, problem) for name in RULES),
        *(against_scipy(name, scene, units) for units, scene in scenes.items() for name in PEERS),
        on_a_typed_rosenbrock(100),
        *(against_scikit_learn(*shape) for shape in ((1_000, 20), (10_000, 200))),
    ]
