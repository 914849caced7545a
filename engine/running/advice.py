"""Advice says why a run went wrong, from its numbers, and which changes would mend it."""

import math

import numpy as np

from engine.common.formatting import figure
from engine.core.assessment import Advice, Remedy
from engine.core.capabilities import SMOOTH_CONSTRAINTS
from engine.core.config import MOST_STEPS, StopConfig
from engine.core.problem import Problem
from engine.core.settings import DefaultContext, rounded
from engine.running.stepper import LOSS, X
from engine.running.symptoms import (
    FinishedRun,
    crosses_a_corner,
    goes_uphill,
    is_damping,
    is_on_a_crease,
)

ILL_CONDITIONED = 1_000
EARLY = 200
"""Before this step, a swing may be no more than the first overshoot."""


NELDER_MEAD = Remedy("Switch to Nelder–Mead", solver="nelder-mead")
NEWTON = Remedy("Switch to Newton", solver="newton")
ATTRACTED = Advice(
    "The method only solves ∇f = 0, so such a point attracts it just as a minimum does.", (NEWTON,)
)
UPHILL = Advice(
    "Its steps go uphill, with the gradient and not against it, so no step size would help. "
    "Check the sign of the update."
)


def instability_advice(run: FinishedRun, blew_up: bool = False) -> Advice:
    """Return the advice for a run that blew up or won't settle."""
    problem, solver, settings, _, trace = run
    if goes_uphill(run):
        return UPHILL
    if solver.seeks_stationary_point:
        return Advice(_why_the_model_failed(run), (NEWTON,))
    if "step_size" not in settings and settings.get("line_search") == "none":
        search = Remedy("Turn the line search on", {"line_search": "armijo"})
        return Advice(_why_the_model_failed(run), (search,))
    if "step_size" not in settings or settings.get("line_search", "none") != "none":
        return slowness_advice(run, more_steps=not blew_up)
    size, usual = settings["step_size"], _usual_step_size(run)
    (_, limit, risky), is_large = solver.limits(problem.spectrum, settings), size > 1.5 * usual
    is_unstable = limit is not None and size > limit * (1 - 1e-12)
    is_usual_enough = is_large or (is_unstable and size > usual)
    smaller = (_use_step_size(usual if is_usual_enough else size / 10), *_rescaling(problem))
    too_large = f"The step size, {figure(size, 3)}, is too large"
    if limit and is_unstable:
        where = "the optimum" if problem.reference.exists else "the local minimum"
        allowed = f"the curvature at {where} needs less than {figure(limit, 3)}"
        return Advice(f"{too_large} to settle: {allowed}.", smaller)
    if risky and size > risky:
        allowed = f"that needs less than {figure(risky, 3)}"
        return Advice(f"{too_large} while every term is moving: {allowed}.", smaller)
    if not blew_up and crosses_a_corner(run):
        cause = "Its steps keep crossing a corner, where the slope jumps and never eases."
        if solver.is_proximal:
            cause += " Only a term such as 2|x|, with its corner at 0, is taken as the penalty."
        return Advice(cause, (_use_step_size(size / 10), NELDER_MEAD))
    on_the_way = Advice(f"{too_large} for the curvature on the way.", smaller)
    if blew_up and not is_large:  # a smaller step would crawl, once past the steep place
        return on_the_way._replace(remedies=_another_solver(run))
    if blew_up or size > 30 * usual:
        return on_the_way
    for name in ("momentum", "beta1"):
        if (
            settings.get(name, 0) > 0.95
            and _condition_number(problem) < 1 / (1 - settings[name]) ** 2
        ):
            cause = f"A momentum of {figure(settings[name], 16)} leaves little to damp its swings."
            return Advice(cause, (Remedy("Use a momentum of 0.9", {name: 0.9}),))
    if "schedule" in settings:
        cosine = Remedy("Use the cosine schedule", {"schedule": "cosine", "step_size": size})
        quieter = cosine if settings["schedule"] == "constant" else _more_steps(run)
        return Advice(solver.hovers, (*_rescaling(problem), quieter))
    if is_damping(run) or (trace.last < EARLY if solver.hovers else not is_large):
        slow = slowness_advice(run, more_steps=True)
        return slow._replace(cause=slow.cause or "It overshoots, and needs longer to settle.")
    return Advice(solver.hovers, smaller[::-1]) if solver.hovers else on_the_way


def unstable_minimum_advice(run: FinishedRun) -> Advice:
    """Return a warning if the run stopped at a minimum that its step size would throw it out of."""
    _, solver, settings, _, trace = run
    if "step_size" not in settings or trace.last == 0:
        return Advice()
    limit = solver.limits(run.problem.limit_at(trace.end.state.point.x)[1], settings).unstable
    if limit is None or settings["step_size"] <= limit:
        return Advice()
    cause = f"It wouldn’t stay there: with a step size above {figure(limit, 3)}, any error grows."
    return Advice(
        cause,
        (
            Remedy(
                "Run on, to see", stop={"rule": "never", "max_steps": max(20 * trace.last, 1_000)}
            ),
        ),
    )


def slowness_advice(run: FinishedRun, more_steps: bool = False) -> Advice:
    """Return the advice for a run that is still far off, or that took very long to arrive."""
    problem, solver, settings, stop, _ = run
    if goes_uphill(run):
        return UPHILL
    remedies, cause, kappa = [], "", _condition_number(problem)
    has_step_size = "step_size" in settings and settings.get("line_search") not in (
        "exact",
        "wolfe",
    )
    if has_step_size and settings["step_size"] < (usual := _usual_step_size(run)) / 20:
        cause = f"The step size, {figure(settings['step_size'], 3)}, is cautious"
        safe = solver.limits(problem.spectrum, settings).safe
        cause += f": the loss always falls up to {figure(safe, 3)}." if safe else "."
        remedies.append(_use_step_size(usual))
    elif ILL_CONDITIONED < kappa < math.inf:
        cause = f"The condition number is {figure(kappa, 3)}: the valley is long and narrow."
    remedies += _rescaling(problem)
    can_go_on = more_steps and ("epochs" in settings or stop.max_steps < StopConfig().max_steps)
    remedies += [_more_steps(run)] if can_go_on else _another_solver(run)
    return Advice(cause, tuple(remedies[:2]))


def stall_advice(run: FinishedRun) -> Advice:
    """Return the advice for a run that has come to rest short of the optimum."""
    slow = slowness_advice(run)
    if run.solver.stalls:
        return Advice(f"{run.solver.stalls} {slow.cause}".strip(), slow.remedies[::-1])
    if not len(run.problem.objective.constraints) and is_on_a_crease(run):
        cause = (
            "It is caught on a crease, where the gradient jumps and no longer shows the way down."
        )
        return Advice(cause, (NELDER_MEAD,))
    return slow if slow.cause else run.problem.stall_advice or slow


def _usual_step_size(run: FinishedRun) -> float:
    context = DefaultContext(run.problem.objective, run.settings, None, 0)
    return float(run.solver.settings[0].default(context))


def _use_step_size(size: float) -> Remedy:
    return Remedy(f"Use a step size of {figure(size, 2)}", {"step_size": rounded(size)})


def _condition_number(problem: Problem) -> float:
    """Return the condition number without the quite flat directions, which slow nothing."""
    if problem.condition_number == math.inf and problem.spectrum.most:
        return problem.spectrum.condition_number
    return problem.condition_number or 1.0


def _rescaling(problem: Problem) -> tuple[Remedy, ...]:
    return problem.conditioning_remedies * (_condition_number(problem) > 30)


def _more_steps(run: FinishedRun) -> Remedy:
    _, _, settings, stop, trace = run
    epochs = {"epochs": min(10 * settings["epochs"], MOST_STEPS)} if "epochs" in settings else {}
    steps = min(max(10 * trace.last, 10), MOST_STEPS)
    room = {"max_steps": max(steps, stop.max_steps)}
    if epochs and trace.last < stop.max_steps:
        return Remedy("Run ten times the epochs", epochs, stop=room)
    follow = steps != StopConfig().max_steps  # under the usual limit, epochs don't follow the steps
    return Remedy(f"Allow {steps:,} steps", {} if follow else epochs, stop=room)


def _another_solver(run: FinishedRun) -> tuple[Remedy, ...]:
    if len(run.problem.objective.constraints):
        return _constrained_solver(run)
    if is_on_a_crease(run):
        remedy = NELDER_MEAD
    elif run.problem.objective.is_smooth:
        remedy = NEWTON
    else:
        remedy = Remedy("Switch to coordinate descent", solver="coordinate-descent")
    return (remedy,) if remedy.solver != run.solver.name else ()


def _constrained_solver(run: FinishedRun) -> tuple[Remedy, ...]:
    if SMOOTH_CONSTRAINTS not in run.problem.capabilities:
        return ()
    if run.solver.name == "sqp":
        return (Remedy("Switch to the interior-point method", solver="interior-point"),)
    return (Remedy("Switch to SQP", solver="sqp"),)


def _why_the_model_failed(run: FinishedRun) -> str:
    """Describe the Hessian before the first step that raised the loss."""
    numbers, rows = run.trace.decimated
    first = int(np.argmax(~(np.diff(rows[:, LOSS]) <= 0)))
    x, step = rows[first, X:].copy(), f"at step {numbers[first]:,}"
    if run.problem.objective.curvature(x).is_indefinite:
        return (
            f"The Hessian is not positive definite {step}, so the quadratic model has no minimum."
        )
    reach = math.dist(rows[first + 1, X:], x)
    far = f"{figure(reach, 3)} away" if reach < math.inf else "out of reach"
    return f"The loss is too flat {step} to trust its model, whose minimum is {far}."
