"""The primal-dual interior-point method takes Newton steps on the perturbed KKT conditions.

    ∇f + Jᵀλ = 0,    c + s = 0,    λᵢsᵢ = μ,    s > 0,  λ > 0        an equality has no slack s

Each step aims at μ = σ·λᵀs/m, stops short of s = 0 and λ = 0, and is halved until it lowers the
merit function f − μ·Σ log sᵢ + Σ wᵢ|cᵢ + sᵢ|. The start need not be feasible.

Parameters
----------
centring : float
    σ. After a step that was cut short, it aims nearer to the central path than this.

References
----------
Kojima, Mizuno and Yoshise (1989), in Megiddo (editor), Progress in Mathematical Programming, 29-47.
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, chapter 19.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core import capabilities as can
from engine.core.constraints import EPSILON, Restoration, rounding_of
from engine.core.objective import Objective, Point
from engine.core.quadratic import Linearization
from engine.core.settings import Proportion, Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.core.vectors import length
from engine.solvers.constrained.explanations.interior_point import explain
from engine.solvers.constrained.subproblem import constrained_newton

TO_BOUNDARY = 0.995
"""A step goes at most this share of the way to s = 0 or λ = 0."""
MAX_RESTORATIONS = 5


class PrimalDual(NamedTuple):
    """PrimalDual holds a multiplier for each constraint, and a slack for each inequality."""

    multipliers: Floats
    slacks: Floats
    t: float = 1.0
    """The share of Newton's step that was last taken."""
    weights: Floats | float = 0.0
    restorations: int = 0


class NewtonStep(NamedTuple):
    """A NewtonStep holds the changes of x, the multipliers and the slacks that aim at some μ."""

    mu: float
    move: Floats
    multipliers: Floats
    slacks: Floats
    longest: float
    """The largest share of it that keeps the slacks above 0."""
    t: float = 0.0


def begin(objective: Objective, point: Point, settings: Settings) -> State:
    """Choose slacks that are well above 0, and multipliers that give them all one product."""
    linear, size = objective.constraints.linearize(point.x), max(length(point.x), 1.0)
    c, jacobian, _ = linear.only(~linear.is_equality)
    norms = np.nan_to_num(np.linalg.norm(jacobian, axis=1), posinf=0)
    slacks = np.maximum(np.abs(c), 0.03 * size * np.where(norms > 0, norms, 1.0))
    multipliers = np.zeros(len(linear.values))
    multipliers[~linear.is_equality] = 0.1 * size * (length(point.gradient) or 1.0) / slacks
    return State(point, PrimalDual(multipliers, slacks))


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Take as much of Newton's step as keeps s and λ positive and lowers the merit function."""
    point, at, constraints = state.point, state.memory, objective.constraints
    linear, bounded = constraints.linearize(point.x), ~constraints.is_equality
    z, s = at.multipliers[bounded], at.slacks
    mu = max(settings.centring, (1 - at.t) ** 2) * float(z @ s) / max(len(s), 1)
    newton = newton_step(objective, point, linear, at, mu)
    sizes = np.abs(at.multipliers + newton.multipliers)
    weights = np.maximum(1.5 * sizes, (at.weights + sizes) / 2)
    after, slacks, t = line_search(objective, point, linear, s, newton, weights)
    if t < 1e-5 and constraints.violation(point.x) > 1e-7:
        return restart(objective, state, settings)
    multipliers, dual_t = new_multipliers(at, newton, bounded, t, slacks)
    memory = PrimalDual(multipliers, slacks, min(t, dual_t), weights, at.restorations)
    found = moved(point, after, memory, newton._replace(t=t))
    return found._replace(length=found.length or (math.inf if t and mu > 1e-30 else 0.0))


def newton_step(
    objective: Objective, point: Point, linear: Linearization, at: PrimalDual, mu: float
) -> NewtonStep:
    """Eliminate the slacks and their multipliers, and solve for the move of x."""
    x, is_equality, changes = point.x, linear.is_equality, np.empty(len(linear.values))
    (c, jacobian, _), (h, normals, _) = linear.only(~is_equality), linear.only(is_equality)
    z, s = at.multipliers[~is_equality], at.slacks
    hessian = objective.hessian(x) + objective.constraints.hessian(x, at.multipliers)
    hessian += jacobian.T * (z / s) @ jacobian
    gradient = point.gradient + ((mu + z * (c + s)) / s) @ jacobian
    d = constrained_newton(hessian, gradient, h, normals, max(length(x), 1.0))
    ds = -(c + s) - jacobian @ d
    changes[~is_equality] = (mu - z * ds) / s - z
    if len(h):
        balance = np.linalg.lstsq(normals.T, -gradient - hessian @ d, rcond=1e-10)[0]
        changes[is_equality] = balance - at.multipliers[is_equality]
    return NewtonStep(mu, d, changes, ds, longest_step(s, ds))


def new_multipliers(
    at: PrimalDual, newton: NewtonStep, bounded: Mask, t: float, s: Floats
) -> tuple[Floats, float]:
    """Move λ as far as keeps it positive and not far from μ/s. Return it, and the share taken."""
    dual_t = longest_step(at.multipliers[bounded], newton.multipliers[bounded])
    multipliers = at.multipliers + np.where(bounded, dual_t, t) * newton.multipliers
    multipliers[bounded] = multipliers[bounded].clip(1e-6 * newton.mu / s, 1e6 * newton.mu / s)
    return multipliers, dual_t


def longest_step(values: Floats, changes: Floats) -> float:
    """Return the largest t up to 1 that leaves some positive values clear of 0."""
    return 1 / max(1.0, float((-changes / values).max(initial=0.0)) / TO_BOUNDARY)


def line_search(
    objective: Objective,
    point: Point,
    linear: Linearization,
    slacks: Floats,
    newton: NewtonStep,
    weights: Floats,
) -> tuple[Point, Floats, float]:
    """Halve t until the merit falls. A slack gives way to −c wherever that lowers the merit."""
    bounded, mu, constraints = ~linear.is_equality, newton.mu, objective.constraints

    def merit(point: Point, s: Floats) -> tuple[float, Floats]:
        c = constraints.values(point.x)
        choices = np.array([s, np.where(-c[bounded] > (1 - TO_BOUNDARY) * s, -c[bounded], s)])
        terms = weights[bounded] * np.abs(c[bounded] + choices) - mu * np.log(choices)
        equalities = weights[~bounded] @ np.abs(c[~bounded])
        chosen = np.where(terms[1] < terms[0], choices[1], s)
        return point.loss + terms.min(axis=0).sum() + equalities, chosen

    # A constraint that is met stays so, unless that blocks the way.
    is_inside = slacks <= -linear.values[bounded] * (1 + 1e-9)
    c = linear.values.copy()
    c[bounded] += slacks
    residuals = np.abs(c) + rounding_of(linear, point.x)
    first = point.loss - mu * np.log(slacks).sum() + weights @ residuals
    first += 8 * EPSILON * abs(first)
    for t in newton.longest * 0.5 ** np.arange(40):
        trial = objective.at(point.x + t * newton.move)
        value, chosen = merit(trial, slacks + t * newton.slacks)
        is_kept = (constraints.values(trial.x)[bounded] < 0)[is_inside].all()
        if value <= first and (is_kept or t < 0.02) and np.isfinite(trial.gradient).all():
            return trial, chosen, float(t)
    return point, slacks, 0.0


def restart(objective: Objective, state: State, settings: Settings) -> State:
    """Restore feasibility where Newton's steps are blocked, and begin again from there."""
    point, constraints, count = state.point, objective.constraints, state.memory.restorations + 1
    after = objective.at(constraints.restore(point.x))
    is_better = constraints.violation(after.x) < 0.99 * constraints.violation(point.x)
    if count > MAX_RESTORATIONS or not (is_better and after.loss < np.inf):
        return moved(point, point, state.memory)
    memory = begin(objective, after, settings).memory._replace(restorations=count)
    return moved(point, after, memory, Restoration())


INTERIOR_POINT = Solver(
    name="interior-point",
    title="Interior point",
    summary="takes Newton steps in x and the multipliers together, near the central path",
    settings=(
        Proportion("centring", "σ", "the share of the gap that a step aims to keep", lambda _: 0.1),
    ),
    method=Procedure(step, explain, begin, helpers=(newton_step, longest_step, line_search)),
    usual_steps=lambda objective: 1_000,
    most_parameters=200,
    needs=(can.CONSTRAINTS, can.SMOOTH_CONSTRAINTS),
    stalls="No share of its Newton step lowers the merit function.",
)
