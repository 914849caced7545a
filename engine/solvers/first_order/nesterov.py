"""Nesterov's method: momentum, with the gradient taken where the velocity is about to lead.

    v ← γ v − α ∇f(x + γ v)
    x ← x + v

PyTorch reports the look-ahead points x + γ v as its iterates.

Parameters
----------
step_size : α
    The multiple of the gradient.
momentum : γ
    The share of the last step that is kept.

References
----------
Y. Nesterov (1983). A method of solving a convex programming problem with convergence rate O(1/k²).
Soviet Mathematics Doklady 27(2), 372–376.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.core.anatomy import Anatomy, Marker, Phase
from engine.core.sections import step_section
from engine.core.settings import Settings
from engine.core.solver import Rule, Solver, Step
from engine.core.step_words import describe_momentum_step, gradient_input
from engine.core.theory import Rate, Spectrum, StepLimits, largest_root, linear_rate, step_limits
from engine.core.update import NamedNumbers, NamedVectors, update_rule
from engine.solvers.first_order.momentum import (
    MOMENTUM,
    carrying,
    momentum_formula,
    momentum_update,
)


@update_rule("step_size", "momentum", state=["velocity"], elementwise=True)
def look_ahead(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Return the point at which momentum's update takes its gradient (Nesterov, 1983).

        v ← γ v − α ∇f(x + γ v)
        x ← x + v

    This form, with a constant γ, is that of Sutskever, Martens, Dahl and Hinton (2013).
    """
    return x + settings.momentum * state.velocity


def explain(step: Step) -> Anatomy:
    tip = "the gradient at the look-ahead point y"
    slope = gradient_input(step.after.parts.gradient, r"\nabla f(y)", tip)
    formula = momentum_formula(step, slope, r"y=\point^{(k)}+\gamma v^{(k)},\quad ")
    carried = formula.arrows[0]
    ahead = Marker(carried.end, "look-ahead", "other")
    phases = (
        Phase(carrying(formula), (carried,)),
        Phase("The gradient is taken there, at the look-ahead point.", (carried, ahead)),
        Phase(describe_momentum_step(formula), (*formula.arrows, ahead), step_section(step)),
    )
    return Anatomy(formula, phases)


def limits(spectrum: Spectrum, settings: Settings) -> StepLimits:
    momentum = settings.momentum
    return step_limits(spectrum, None if momentum else 2, 2 * (1 + momentum) / (1 + 2 * momentum))


@np.errstate(all="ignore")  # an absurd step size overflows, and has no rate
def rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    """Along an axis of curvature λ, the errors follow eₖ₊₁ = (1 − αλ)((1 + γ) eₖ − γ eₖ₋₁)."""
    momentum, left = settings.momentum, 1 - settings.step_size * spectrum.curvatures
    return linear_rate(largest_root(left * (1 + momentum), left * momentum))


NESTEROV = Solver(
    name="nesterov",
    title="Nesterov",
    summary="momentum that looks ahead before it takes the gradient",
    settings=MOMENTUM.settings,
    method=Rule(momentum_update, explain, ahead=look_ahead),
    limits=limits,
    rate=rate,
)
