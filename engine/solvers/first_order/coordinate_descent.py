"""Coordinate descent minimizes over one parameter at a time, taking them in turn.

    x ← x + t·eⱼ      t minimizes f(x + t·eⱼ), and j = k mod n

It has no settings. On a quadratic, a sweep through the parameters is a Gauss-Seidel iteration.

References
----------
Hildreth (1957), "A quadratic programming procedure", Naval Res. Logist. Quart. 4, 79-85.
Wright (2015), "Coordinate descent algorithms", Math. Program. 151, 3-34.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.common.formatting import typeset
from engine.core import capabilities as can
from engine.core.anatomy import Anatomy, FormulaTerm, Marker, Phase, Polyline
from engine.core.objective import Objective, Point
from engine.core.sections import section
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State, Step, moved
from engine.core.theory import Rate, Spectrum, linear_rate
from engine.solvers.exact_search import exact_search
from engine.solvers.line_search import wolfe


class Cycle(NamedTuple):
    """A Cycle holds the point where this sweep began, and the coordinate that is next."""

    sweep_start: Point
    coordinate: int


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Minimize over coordinate j. The stop rules see only a whole sweep's progress."""
    sweep_start, j = state.memory
    point = minimize_along(objective, state.point, j)
    if j + 1 < objective.size:
        return State(point, Cycle(sweep_start, j + 1))
    return moved(sweep_start, point, Cycle(point, 0))


def minimize_along(objective: Objective, point: Point, j: int) -> Point:
    """Return the lowest point along axis j, which may be at the L1 penalty's corner."""
    axis = np.eye(1, objective.size, j)[0]
    if objective.lasso[j] and point.x[j]:
        corner = objective.at(np.where(axis, 0.0, point.x))
        if abs(corner.gradient[j]) <= objective.lasso[j]:
            return corner
    start = objective.steepest(point)
    direction, t = -start.gradient[j] * axis, 1 / (float(objective.hessian_bound[j, j]) or 1.0)
    search = exact_search(
        objective, start, direction if direction.any() else axis, t, both_ways=True
    )
    return search.taken.point if objective.is_smooth else objective.observe(search.taken.point.x)


def explain(step: Step) -> Anatomy:
    (x, _, _), end, j = step.before.point, step.after.point, step.before.memory.coordinate
    name, axis, move = step.symbols[j], np.eye(1, len(x), j)[0], end.x - x
    formula = step.formula(
        FormulaTerm(r"+t\,e_j", move, "own", f"{name} alone"),
        where=r"t\text{ minimizes }f(\point^{(k)}+t\,e_j)",
        t=float(move[j]),
    )
    span = abs(float(move[j])) or 0.1 * abs(float(x[j])) or 0.1
    low, high = min(x[j], end.x[j]) - 0.6 * span, max(x[j], end.x[j]) + 0.6 * span
    graph = section(step.objective, x - x[j] * axis, axis, low, high, name)
    here = Marker(np.array([x[j], step.before.point.loss]), "now")
    is_convex = step.objective.is_convex
    lowest = Marker(
        np.array([end.x[j], end.loss]), "lowest" if is_convex else "lowest found", "own"
    )
    line = Polyline(x + np.outer([low - x[j], high - x[j]], axis))
    if end.x[j] == 0 and step.objective.lasso[j]:
        result = f"is lowest at the L1 penalty’s corner, so {name} is exactly 0"
    elif move[j]:
        found = "is lowest" if is_convex else "has the lowest dip that was found"
        result = f"{found} at {name} = {typeset(float(end.x[j]))}"
    else:
        result = "is already at its lowest" if is_convex else "has no lower dip that was found"
    sweep = f"Sweep {step.k // len(x) + 1:,}: with the others fixed"
    phases = (
        Phase(f"{sweep}, the loss is a curve in {name}.", (line,), graph._replace(spots=(here,))),
        Phase(
            f"{sweep}, the loss in {name} {result}.",
            (line, *formula.arrows),
            graph._replace(spots=(here, lowest)),
        ),
    )
    return Anatomy(formula, phases)


def rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    """Return the rate near the optimum: that of a Gauss-Seidel sweep, shared among its steps."""
    hessian = spectrum.hessian
    assert hessian is not None
    if len(spectrum.curvatures) < spectrum.size:
        return Rate("linear")
    sweep = np.linalg.solve(np.tril(hessian), np.triu(hessian, 1))
    return linear_rate(math.pow(np.abs(np.linalg.eigvals(sweep)).max(), 1 / spectrum.size))


COORDINATE_DESCENT = Solver(
    name="coordinate-descent",
    title="Coordinate descent",
    summary="minimizes over one parameter at a time",
    settings=(),
    method=Procedure(
        step,
        explain,
        begin=lambda objective, point, settings: State(point, Cycle(point, 0)),
        helpers=(minimize_along, exact_search, wolfe),
    ),
    rate=rate,
    needs=(can.PROXIMAL,),
)
