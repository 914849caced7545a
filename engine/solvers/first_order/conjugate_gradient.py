"""Conjugate gradient adds some of the last direction to steepest descent, to keep its gains.

    γ = gₖᵀ(gₖ − gₖ₋₁) / gₖ₋₁ᵀgₖ₋₁      g = ∇f(x)
    d ← −gₖ + γ·d
    x ← x + t·d                        t meets the strong Wolfe conditions

On a quadratic with exact searches, successive gradients are perpendicular; where they are far from
it, Powell's test restarts with γ = 0. SciPy restarts only where γ < 0, and so can circle for
thousands of steps in a narrow valley.

Parameters
----------
c1, c2 : float
    The constants of the Wolfe conditions.

References
----------
Hestenes and Stiefel (1952), "Methods of conjugate gradients for solving linear systems",
J. Res. Natl. Bur. Stand. 49, 409-436.
Polak and Ribière (1969), "Note sur la convergence de méthodes de directions conjuguées",
Rev. Française Informat. Recherche Opérationnelle 3, 35-43.
Powell (1977), "Restart procedures for the conjugate gradient method", Math. Program. 12, 241-254.
"""

import math

from engine.common.arrays import Floats
from engine.core.objective import Objective
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.core.theory import ErrorBound, Rate, Spectrum, energy_bound, linear_rate
from engine.core.vectors import length
from engine.solvers.explanations.conjugate_gradient import explain_conjugate
from engine.solvers.line_search import Search, curvature_constant, decrease_constant, wolfe


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Mix in the last direction by Polak and Ribière's γ."""
    gamma = polak_ribiere(state.point.gradient, state.memory) if state.memory else 0.0
    return conjugate_step(gamma, objective, state, settings)


def polak_ribiere(g: Floats, last: Search) -> float:
    """Return γ, or 0 where Powell's test calls for a restart."""
    old = last.start.point.gradient
    return float(g.dot(g - old) / old.dot(old)) if abs(g.dot(old)) < 0.2 * g.dot(g) else 0.0


def conjugate_step(gamma: float, objective: Objective, state: State, settings: Settings) -> State:
    """Search along d = −∇f(x) + γ·d, where the d on the right is that of the last search."""
    point, last = state.point, state.memory
    d = -point.gradient + gamma * last.direction if gamma else -point.gradient
    if not point.gradient.dot(d) < 0:  # d doesn't lead downhill, so restart
        gamma, d = 0.0, -point.gradient
    # The first trial expects the loss to fall as it did in the last step.
    t = last.taken.t * last.start.slope / point.gradient.dot(d) if last else 1 / (length(d) or 1.0)
    search = wolfe(objective.at, point, d, float(t), settings.c2, settings.c1, refine=True)
    if last and not search.taken.t:  # nothing was found, so start again
        return State(point, parts=(search, gamma))
    return moved(point, search.taken.point, search if search.taken.t else None, (search, gamma))


def bound(spectrum: Spectrum, settings: Settings) -> ErrorBound | None:
    """Return Chebyshev's bound. It needs exact searches, which a c₁ near ½ or above refuses."""
    root = math.sqrt(spectrum.condition_number)
    return energy_bound(spectrum, (root - 1) / (root + 1), 2.0) if settings.c1 <= 0.4 else None


def rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    """Return the worst-case rate on a quadratic, (√κ − 1) / (√κ + 1)."""
    worst = bound(spectrum, settings)
    return linear_rate(worst.factor, is_bound=True) if worst else None


CONJUGATE_GRADIENT = Solver(
    name="conjugate-gradient",
    title="Conjugate gradient",
    summary="mixes in the last direction; in exact arithmetic, it ends a quadratic in n steps",
    settings=(decrease_constant(), curvature_constant(0.1)),
    method=Procedure(
        step,
        explain_conjugate(r"\nabla f^{(k)}\cdot(\nabla f^{(k)}-\nabla f^{(k-1)})"),
        helpers=(polak_ribiere, conjugate_step, wolfe),
    ),
    rate=rate,
    bound=bound,
)
