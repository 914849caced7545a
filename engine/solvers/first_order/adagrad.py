"""AdaGrad: each parameter has its own step size, which shrinks as its gradients add up.

    s ← s + ∇f²
    x ← x − α ∇f / (√s + ε)

Parameters
----------
step_size : α
    About how far each parameter moves in a step.
epsilon : ε
    Keeps the division safe.

References
----------
J. Duchi, E. Hazan and Y. Singer (2011). Adaptive subgradient methods for online learning and
stochastic optimization. Journal of Machine Learning Research 12, 2121–2159.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.core.solver import Rule, Solver
from engine.core.update import NamedNumbers, NamedVectors, update_rule
from engine.solvers.explanations.adaptive import explain_scaling, gradient_and_squares
from engine.solvers.first_order.step_sizes import adaptive_step_size, epsilon


@update_rule("step_size", "epsilon", state=["squares"], elementwise=True)
def adagrad_update(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Scale each coordinate by the size of all its gradients (Duchi, Hazan and Singer, 2011).

    s ← s + ∇f²
    x ← x − α ∇f / (√s + ε)
    """
    state.squares += gradient**2
    return x - settings.step_size * gradient / (np.sqrt(state.squares) + settings.epsilon)


explain = explain_scaling(
    lambda step: gradient_and_squares(step, "the sum of the squared gradients so far"),
    where=r"s\leftarrow s+(\nabla f)^2",
    direction_name="gradient",
    past="the root of the sum of that parameter’s squared gradients",
)

ADAGRAD = Solver(
    name="adagrad",
    title="AdaGrad",
    summary="divides each parameter's step by the root of the sum of its squared gradients",
    settings=(adaptive_step_size(1.0), epsilon(1e-10)),
    method=Rule(adagrad_update, explain),
)
