"""Momentum: Polyak's heavy ball keeps a share of its velocity from one step to the next.

    v ← γ v − α ∇f(x)
    x ← x + v

PyTorch stores the velocity divided by −α, and takes the same steps.

Parameters
----------
step_size : α
    The multiple of the gradient.
momentum : γ
    The share of the last step that is kept.

References
----------
B. T. Polyak (1964). Some methods of speeding up the convergence of iteration methods.
USSR Computational Mathematics and Mathematical Physics 4(5), 1–17.
"""

from dataclasses import replace

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.core.anatomy import Anatomy, FormulaTerm, Phase, UpdateFormula
from engine.core.sections import step_section
from engine.core.settings import DefaultContext, Fraction, Settings, rounded
from engine.core.solver import Rule, Solver, Step
from engine.core.step_words import describe_momentum_step, gradient_input
from engine.core.theory import Rate, Spectrum, largest_root, linear_rate, step_limits
from engine.core.update import NamedNumbers, NamedVectors, update_rule
from engine.core.vectors import length
from engine.solvers.first_order.step_sizes import SAFE_STEP_SIZE, safe_step_size


@update_rule("step_size", "momentum", state=["velocity"], elementwise=True)
def momentum_update(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Keep a share of the last step, and add a gradient step to it (Polyak, 1964).

    v ← γ v − α ∇f
    x ← x + v
    """
    state.velocity = settings.momentum * state.velocity - settings.step_size * gradient
    return x + state.velocity


def momentum_formula(step: Step, slope: FormulaTerm, where: str = "") -> UpdateFormula:
    """Return the step as two terms: what the linear update gives for each without the other."""
    (gradient, settings, _), state = step.after.parts, step.before.memory
    none = np.zeros_like(gradient)
    carried = momentum_update.result(none, none, state, settings, step.k)
    pushed = momentum_update.result(none, gradient, np.zeros_like(state), settings, step.k)
    formula = step.formula(
        FormulaTerm(r"+\gamma\,v^{(k)}", carried, "own", "velocity"),
        FormulaTerm(rf"-\alpha\,{slope.latex}", pushed, "ink", "gradient step"),
        where=where + r"v^{(k)}=\point^{(k)}-\point^{(k-1)}",
        α=settings.step_size,
        γ=settings.momentum,
    )
    return formula._replace(inputs=(slope,))


def carrying(formula: UpdateFormula) -> str:
    """Return a sentence on the share of the last step that is carried over."""
    carried, share = length(formula.parts[0].value), typeset(100 * formula.numbers["γ"])
    if carried == 0:
        return "There is no velocity to carry over."
    if not carried < np.inf:
        return f"{share}% of the last step is carried over, which overflows."
    return f"{share}% of the last step is carried over, a move of {typeset(carried, 3)}."


def explain(step: Step) -> Anatomy:
    formula = momentum_formula(step, gradient_input(step.after.parts.gradient))
    first = Phase(carrying(formula), formula.arrows[:1])
    whole = Phase(describe_momentum_step(formula), formula.arrows, step_section(step))
    return Anatomy(formula, (first, whole))


def usual_step_size(context: DefaultContext) -> float:
    """Return 1/L, or less where momentum could overshoot into more curvature than L."""
    return rounded(safe_step_size(context) * (1 if context.objective.is_bounded else 0.3))


@np.errstate(all="ignore")  # an absurd step size overflows, and has no rate
def rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    """Along an axis of curvature λ, the errors follow eₖ₊₁ = (1 + γ − αλ) eₖ − γ eₖ₋₁."""
    step_size, momentum = settings.step_size, settings.momentum
    return linear_rate(largest_root(1 + momentum - step_size * spectrum.curvatures, momentum))


MOMENTUM = Solver(
    name="momentum",
    title="Momentum",
    summary="adds a share of its last step to each gradient step, like a heavy ball",
    settings=(
        replace(
            SAFE_STEP_SIZE,
            help="the multiple of the gradient; by default about 1/L",
            default=usual_step_size,
        ),
        Fraction("momentum", "γ", "the share of the last step that is kept", lambda _: 0.9),
    ),
    method=Rule(momentum_update, explain),
    # With any momentum the ball can roll uphill, so no step size makes the loss always fall.
    limits=lambda spectrum, settings: step_limits(
        spectrum, None if settings.momentum else 2, 2 * (1 + settings.momentum)
    ),
    rate=rate,
)
