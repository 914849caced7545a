"""Why a run went wrong, from its numbers, and the changes that would mend it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from engine.problem import Problem
from engine.running.loops import LOSS, X
from engine.running.trace import Trace
from engine.scene import MOST_STEPS, Entry, Scene, Stop
from engine.solvers.settings import Settings, Situation, rounded
from engine.solvers.solver import Solver
from engine.wording import figure

ILL_CONDITIONED = 1_000


class Ending(NamedTuple):
    problem: Problem
    solver: Solver
    settings: Settings
    stop: Stop
    trace: Trace


class Remedy(NamedTuple):
    """A change to a Scene, with a title that can stand on a button or begin a sentence."""

    title: str
    settings: Mapping[str, float | str] = {}
    solver: str | None = None
    model: Mapping[str, Any] = {}
    stop: Mapping[str, Any] = {}

    def applied(self, scene: Scene, place: int) -> Scene:
        """For the solver at this place in the Scene."""
        old = scene.solvers[place]
        entry = Entry(old.name, tuple({**dict(old.settings), **self.settings}.items()))
        solvers = list(scene.solvers)
        solvers[place] = Entry(self.solver) if self.solver else entry
        scene = replace(scene, solvers=tuple(solvers), stop=replace(scene.stop, **self.stop))
        if "scale" in self.model:  # a step size that was chosen suits the old units
            scene = replace(scene, solvers=tuple(map(_with_usual_step_size, scene.solvers)))
        return scene.remodelled(**self.model)


def _with_usual_step_size(entry: Entry) -> Entry:
    return Entry(entry.name, tuple(each for each in entry.settings if each[0] != "step_size"))


class Advice(NamedTuple):
    cause: str = ""
    remedies: tuple[Remedy, ...] = ()

    @property
    def text(self) -> str:
        titles = [each.title[0].lower() + each.title[1:] for each in self.remedies]
        advice = ", or ".join(titles)
        return " ".join(filter(None, [self.cause, advice and f"{advice[0].upper()}{advice[1:]}."]))


STANDARDIZE = Remedy("Standardize the features", model={"scale": "standard"})


def penalty(problem: Problem) -> Remedy:
    """As strong as scikit-learn's: 1 on the summed loss."""
    return Remedy("Add an L2 penalty", model={"l2": float(f"{problem.objective.row_weight:.1g}")})


def if_unstable(ending: Ending) -> Advice:
    """For a run that blew up or won't settle."""
    problem, solver, settings, _, _ = ending
    if "step_size" not in settings and settings.get("line_search") == "none":
        search = Remedy("Turn the line search on", {"line_search": "armijo"})
        return Advice(_misled_by_the_model(ending), (search,))
    if "step_size" not in settings or settings.get("line_search", "none") != "none":
        return if_slow(ending)
    size, limits = settings["step_size"], solver.limits(problem.bowl, settings)
    usual = solver.settings[0].default(Situation(problem.objective, settings, None, 0))
    assert isinstance(usual, float)
    if limits.unstable and size > limits.unstable:
        cause = (
            f"The step size, {figure(size, 3)}, is too large to settle: the curvature at the "
            f"optimum allows up to {figure(limits.unstable, 3)}."
        )
    elif size > 30 * usual or not solver.hovers:
        cause = f"The step size, {figure(size, 3)}, is too large for the curvature on the way."
    else:
        cause = solver.hovers
    smaller = rounded(usual if size > 1.5 * usual else size / 10)
    remedies = [Remedy(f"Use a step size of {figure(smaller, 2)}", {"step_size": smaller})]
    if cause == solver.hovers and settings.get("schedule", "cosine") != "cosine":
        remedies = [Remedy("Use the cosine schedule", {"schedule": "cosine"})]
    return Advice(cause, tuple(remedies))


def if_slow(ending: Ending, more_steps: bool = False) -> Advice:
    """For a run that is still far off, or that took very long to arrive."""
    problem, solver, settings, stop, _ = ending
    remedies, cause, kappa = [], "", problem.condition_number or 1.0
    safe = solver.limits(problem.bowl, settings).safe
    if problem.reference.flat.size and not more_steps:
        return Advice("Columns are collinear, or nearly so.", (penalty(problem),))
    if safe and settings["step_size"] < safe / 20:
        larger = rounded(safe / 2)
        cause = f"The step size is cautious: the loss always falls up to {figure(safe, 3)}."
        remedies.append(Remedy(f"Use a step size of {figure(larger, 2)}", {"step_size": larger}))
    elif ILL_CONDITIONED < kappa < math.inf:
        cause = f"The condition number is {figure(kappa, 3)}: the valley is long and narrow."
    if problem.sample.model.scale != "standard" and kappa > 30:
        remedies.append(STANDARDIZE)
    if more_steps and "epochs" in settings and ending.trace.last < stop.max_steps:
        remedies.append(Remedy("Run ten times the epochs", {"epochs": 10 * settings["epochs"]}))
    elif more_steps and stop.max_steps < Stop().max_steps:
        steps = min(max(10 * stop.max_steps, 10), MOST_STEPS)
        remedies.append(Remedy(f"Allow {steps:,} steps", stop={"max_steps": steps}))
    elif problem.objective.is_smooth and solver.name != "newton":
        remedies.append(Remedy("Switch to Newton", solver="newton"))
    elif solver.name == "nelder-mead":
        remedies.append(Remedy("Switch to coordinate descent", solver="coordinate-descent"))
    return Advice(cause, tuple(remedies[:2]))


def _misled_by_the_model(ending: Ending) -> str:
    """What the Hessian was like before the first step that raised the loss."""
    numbers, rows = ending.trace.outline.steps
    first = int(np.argmax(~(np.diff(rows[:, LOSS]) <= 0)))
    x, step = rows[first, X:].copy(), f"at step {numbers[first]:,}"
    if ending.problem.objective.curvature(x).is_indefinite:
        return f"The Hessian is indefinite {step}, so the quadratic model has no minimum."
    reach = figure(math.dist(rows[first + 1, X:], x), 3)
    return f"The loss is too flat {step} to trust its model, whose minimum is {reach} away."
