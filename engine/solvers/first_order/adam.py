"""Adam: RMSProp's scales on a running mean of the gradient.

    m ← β₁ m + (1 − β₁) ∇f,   m̂ = m / (1 − β₁ᵏ⁺¹)
    v ← β₂ v + (1 − β₂) ∇f²,  v̂ = v / (1 − β₂ᵏ⁺¹)
    x ← x − α m̂ / (√v̂ + ε)

Parameters
----------
step_size : α
    About how far each parameter moves in a step.
beta1, beta2 : β₁, β₂
    The shares of m and v that are kept.
epsilon : ε
    Keeps the division safe.

References
----------
D. P. Kingma and J. Ba (2015). Adam: a method for stochastic optimization. ICLR.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import superscript
from engine.core.anatomy import FormulaTerm
from engine.core.settings import Fraction
from engine.core.solver import Rule, Solver, Step
from engine.core.step_words import gradient_input
from engine.core.update import NamedNumbers, NamedVectors, update_rule
from engine.jit.kernels import inlined
from engine.solvers.explanations.adaptive import Moments, explain_scaling
from engine.solvers.first_order.step_sizes import adaptive_step_size, epsilon


@update_rule("step_size", "beta1", "beta2", "epsilon", state=["m", "v"], elementwise=True)
def adam_update(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Follow the gradient's running mean, scaled by its running size (Kingma and Ba, 2015).

    m ← β₁ m + (1 − β₁) ∇f,   m̂ = m / (1 − β₁ᵏ⁺¹)
    v ← β₂ v + (1 − β₂) ∇f²,  v̂ = v / (1 − β₂ᵏ⁺¹)
    x ← x − α m̂ / (√v̂ + ε)
    """
    state.m = settings.beta1 * state.m + (1 - settings.beta1) * gradient
    state.v = settings.beta2 * state.v + (1 - settings.beta2) * gradient**2
    m_hat, v_hat = bias_corrected(state, settings, k)
    step: Floats = settings.step_size * m_hat / (np.sqrt(v_hat) + settings.epsilon)
    return x - step


@inlined()
def bias_corrected(state: NamedVectors, settings: NamedNumbers, k: int) -> tuple[Floats, Floats]:
    """Return m̂ and v̂, which make up for the running means having started at 0."""
    return state.m / (1 - settings.beta1 ** (k + 1.0)), state.v / (1 - settings.beta2 ** (k + 1.0))


def moments(step: Step) -> Moments:
    state, settings, count = step.after.memory, step.settings, step.k + 1
    m_hat, v_hat = bias_corrected(state, settings, step.k)
    return Moments(
        gradient_input(m_hat, r"\hat{m}", "m with its bias towards 0 corrected"),
        FormulaTerm(r"\hat{v}", v_hat, "ink", "v with its bias towards 0 corrected", 2),
        (
            gradient_input(step.after.parts.gradient),
            gradient_input(state.m, "m", "the first moment: a moving average of the gradient"),
            FormulaTerm("v", state.v, "ink", "the second moment: the same of its square", 2),
        ),
        {
            "Adam’s β₁": settings.beta1,
            "β₂": settings.beta2,
            f"bias correction 1 − β₁{superscript(count)}": 1 - settings.beta1**count,
            f"1 − β₂{superscript(count)}": 1 - settings.beta2**count,
        },
    )


explain = explain_scaling(
    moments,
    where=r"m\leftarrow\beta_1 m+(1-\beta_1)\nabla f,"
    r"\quad v\leftarrow\beta_2 v+(1-\beta_2)(\nabla f)^2,"
    r"\quad\hat{m}=m/(1-\beta_1^{k+1}),\quad\hat{v}=v/(1-\beta_2^{k+1})",
    direction_name="bias-corrected first moment, m̂",
    past="the root of the bias-corrected second moment, v̂",
)

ADAM = Solver(
    name="adam",
    title="Adam",
    summary="follows a running mean of the gradient, with RMSProp's scale for each parameter",
    settings=(
        adaptive_step_size(0.2),
        Fraction(
            "beta1", "β₁", "how much of the mean gradient, m, is kept", lambda _: 0.9, title="Decay"
        ),
        Fraction(
            "beta2",
            "β₂",
            "the same for its square, v",
            lambda _: 0.999,
            rare=True,
            most=0.9999,
            title="Decay",
        ),
        epsilon(1e-8),
    ),
    method=Rule(adam_update, explain, helpers=(bias_corrected,)),
    hovers="It divides by the gradient's own size, so its steps can grow again near the optimum.",
)
