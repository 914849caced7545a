"""Fletcher and Reeves's method is the first conjugate gradient method for any smooth function.

    γ = gₖᵀgₖ / gₖ₋₁ᵀgₖ₋₁      g = ∇f(x)
    d ← −gₖ + γ·d
    x ← x + t·d                t meets the strong Wolfe conditions

With c₂ < ½, every d leads downhill, so it never restarts. After a poor step γ is near 1 and the
next direction is as poor, which is why Polak and Ribière's γ is usually preferred.

Parameters
----------
c1, c2 : float
    The constants of the Wolfe conditions.

References
----------
Fletcher and Reeves (1964), "Function minimization by conjugate gradients", Comput. J. 7, 149-154.
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, algorithm 5.4.
"""

from engine.core.objective import Objective
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State
from engine.solvers.explanations.conjugate_gradient import explain_conjugate
from engine.solvers.first_order.conjugate_gradient import CONJUGATE_GRADIENT, bound, conjugate_step
from engine.solvers.line_search import wolfe


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Mix in the last direction by γ = ‖gₖ‖² / ‖gₖ₋₁‖²."""
    if state.memory is None:
        return conjugate_step(0.0, objective, state, settings)
    g, old = state.point.gradient, state.memory.start.point.gradient
    return conjugate_step(float(g.dot(g) / old.dot(old)), objective, state, settings)


FLETCHER_REEVES = Solver(
    name="fletcher-reeves",
    title="Fletcher–Reeves",
    summary="the first conjugate gradient method; with no restarts, it can jam after a poor step",
    settings=CONJUGATE_GRADIENT.settings,
    method=Procedure(
        step, explain_conjugate(r"\Vert\nabla f^{(k)}\Vert^2"), helpers=(conjugate_step, wolfe)
    ),
    bound=bound,
)
