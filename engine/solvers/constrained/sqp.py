"""Sequential quadratic programming minimizes a quadratic model under linearized constraints.

    d = argmin ∇fᵀd + ½dᵀBd  subject to  c + Jd ≤ 0 or = 0      B is the Lagrangian's Hessian
    x ← x + t·d                t lowers the merit function f + Σ wᵢ·violationᵢ, with wᵢ ≥ |λᵢ|

B is made positive definite where it isn't. If a whole step raises the merit, it is first corrected
for the constraints' curvature. Linearized constraints that contradict one another are softened, and
if that fails too, a step only restores feasibility. A model's region, which may have corners, is
kept whole in the subproblem. It has no settings.

References
----------
Wilson (1963), A Simplicial Algorithm for Concave Programming, thesis, Harvard University.
Han (1977), J. Optim. Theory Appl. 22, 297-309; Powell (1978), Lecture Notes in Math. 630, 144-157.
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, chapter 18.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core import capabilities as can
from engine.core.constraints import EPSILON, Restoration, rounding_of
from engine.core.objective import Objective, Point
from engine.core.quadratic import Linearization, QpSolution, convexified, solve_qp
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.solvers.constrained.explanations.sqp import explain

SHORT, MAX_SOFTENED = 1e-2, 3
"""A t below `SHORT` shows that the linearized constraints mislead."""


class SqpMemory(NamedTuple):
    multipliers: Floats
    weights: Floats
    """The merit function's weight for each constraint."""
    softened: int = 0
    """How many steps have had to soften their constraints."""


class SqpStep(NamedTuple):
    """An SqpStep holds the subproblem, its solution, and what the line search made of that."""

    linear: Linearization
    model: Floats
    solution: QpSolution
    weights: Floats
    is_softened: bool = False
    t: float = 0.0
    correction: Floats | None = None


def begin(objective: Objective, point: Point, settings: Settings) -> State:
    return State(point, SqpMemory(*np.zeros((2, len(objective.constraints)))))


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Solve the quadratic subproblem, and move along its solution as far as the merit allows."""
    point, (multipliers, weights, softened) = state.point, state.memory
    linear, model = subproblem(objective, point, multipliers)
    after, parts = point, None
    linear, solution = objective.constraints.minimize_model(point.x, point.gradient, model, linear)
    if solution:
        sizes = np.abs(solution.multipliers)
        weights = np.maximum(1.5 * sizes, (weights + sizes) / 2)
        after, parts = line_search(objective, point, SqpStep(linear, model, solution, weights))
        multipliers = multipliers + parts.t * (solution.multipliers - multipliers)
    if not (parts and parts.t >= SHORT) and not objective.constraints.is_feasible(point.x):
        if recovered := recover(objective, state, linear, model):
            return recovered
        if softened >= MAX_SOFTENED:
            return moved(point, point, state.memory)
    return moved(point, after, SqpMemory(multipliers, weights, softened), parts)


def recover(
    objective: Objective, state: State, linear: Linearization, model: Floats
) -> State | None:
    """Soften a subproblem that has failed, or else lower the violation with no regard for f."""
    point, constraints, zeros = state.point, objective.constraints, np.zeros(len(linear.values))
    memory = SqpMemory(zeros, zeros, state.memory.softened + 1)
    softened = (solve_qp(model, point.gradient, linear, s) for s in constraints.softnesses(1e-4))
    may_soften = constraints.violation(point.x) > 1e-6 and memory.softened <= MAX_SOFTENED
    if may_soften and (solution := next(filter(None, softened), None)):
        parts = SqpStep(linear, model, solution, np.abs(solution.multipliers), is_softened=True)
        after, parts = line_search(objective, point, parts)
        if parts.t >= SHORT:
            return moved(point, after, memory, parts)
    after = objective.at(constraints.restore(point.x, steps=15))
    is_better = constraints.violation(after.x) < 0.99 * constraints.violation(point.x)
    return moved(point, after, memory, Restoration()) if is_better and after.loss < np.inf else None


def subproblem(
    objective: Objective, point: Point, multipliers: Floats
) -> tuple[Linearization, Floats]:
    """Return the linearized constraints, and B."""
    x, constraints = point.x, objective.constraints
    linear = constraints.linearize(x)
    if constraints.is_kept_whole:
        return linear, objective.hessian(x)
    hessian = objective.hessian(x) + constraints.hessian(x, multipliers)
    is_held = linear.is_equality | (multipliers != 0)
    residual = point.gradient + multipliers @ linear.jacobian
    units = np.maximum(np.abs(x), 1)
    return linear, convexified(hessian, linear.jacobian, is_held, residual, units)


def line_search(objective: Objective, point: Point, parts: SqpStep) -> tuple[Point, SqpStep]:
    """Halve t until the merit function falls by a share of what the model promises."""
    constraints, linear, d = objective.constraints, parts.linear, parts.solution.move

    def merit(point: Point) -> float:
        return float(point.loss + parts.weights @ constraints.excess(constraints.values(point.x)))

    slope = -float(d @ parts.model @ d)
    rounding = 8 * EPSILON * abs(point.loss) + parts.weights @ rounding_of(linear, point.x)
    first = merit(point) + rounding
    for t in 0.5 ** np.arange(50):
        if (np.abs(t * d) <= 2 * EPSILON * np.abs(point.x)).all():
            break
        trial = objective.at(point.x + t * d)
        if merit(trial) <= first + 1e-4 * t * slope and np.isfinite(trial.gradient).all():
            return trial, parts._replace(t=t)
        if t == 1 and not (constraints.is_linear.all() or parts.is_softened):
            bent = linear._replace(values=constraints.values(trial.x) - linear.jacobian @ d)
            if corrected := solve_qp(parts.model, point.gradient, bent):
                trial = objective.at(point.x + corrected.move)
                if merit(trial) <= first + 1e-4 * slope and np.isfinite(trial.gradient).all():
                    return trial, parts._replace(t=1.0, correction=corrected.move - d)
    return point, parts


SQP = Solver(
    name="sqp",
    title="SQP",
    summary="solves a quadratic program with linearized constraints at each step",
    settings=(),
    method=Procedure(step, explain, begin, helpers=(subproblem, line_search)),
    usual_steps=lambda objective: 1_000,
    most_parameters=1_000,
    needs=(can.CONSTRAINTS,),
)
