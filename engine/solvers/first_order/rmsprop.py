"""RMSProp: AdaGrad that forgets, so that its steps don't die away.

    s ← ρ s + (1 − ρ) ∇f²
    x ← x − α ∇f / (√s + ε)

As in PyTorch, ε is added after the root. TensorFlow adds it before.

Parameters
----------
step_size : α
    About how far each parameter moves in a step.
decay : ρ
    The share of the mean square that is kept.
epsilon : ε
    Keeps the division safe.

References
----------
T. Tieleman and G. Hinton (2012). Lecture 6.5 of Neural Networks for Machine Learning. Coursera.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.core.settings import Fraction
from engine.core.solver import Rule, Solver
from engine.core.update import NamedNumbers, NamedVectors, update_rule
from engine.solvers.explanations.adaptive import explain_scaling, gradient_and_squares
from engine.solvers.first_order.step_sizes import adaptive_step_size, epsilon


@update_rule("step_size", "decay", "epsilon", state=["squares"], elementwise=True)
def rmsprop_update(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Scale each coordinate by the size of its recent gradients (Tieleman and Hinton, 2012).

    s ← ρ s + (1 − ρ) ∇f²
    x ← x − α ∇f / (√s + ε)
    """
    state.squares = settings.decay * state.squares + (1 - settings.decay) * gradient**2
    return x - settings.step_size * gradient / (np.sqrt(state.squares) + settings.epsilon)


explain = explain_scaling(
    lambda step: gradient_and_squares(
        step, "the moving average of the squared gradient", ρ=step.settings.decay
    ),
    where=r"s\leftarrow\rho\,s+(1-\rho)\,(\nabla f)^2",
    direction_name="gradient",
    past="the root mean square of that parameter’s recent gradients",
)

RMSPROP = Solver(
    name="rmsprop",
    title="RMSProp",
    summary="divides each parameter's step by the root mean square of its recent gradients",
    settings=(
        adaptive_step_size(0.03),
        Fraction("decay", "ρ", "how much of the mean square is kept", lambda _: 0.99, most=0.999),
        epsilon(1e-8),
    ),
    method=Rule(rmsprop_update, explain),
    hovers="It divides by the gradient's own size, so its steps need not shrink near the optimum.",
)
