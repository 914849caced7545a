"""Proximal gradient: a gradient step on the smooth loss, then a pull of each coefficient to 0.

    y = x + γₖ v
    x ← S(y − α ∇g(y), αλ)

Here f = g + λ‖x‖₁ with g smooth, v is the last step, and S is soft thresholding.

Parameters
----------
step_size : α
    The multiple of the gradient.
variant
    In ISTA, γₖ is 0. In FISTA it is (k − 1)/(k + 2).

References
----------
I. Daubechies, M. Defrise and C. De Mol (2004). An iterative thresholding algorithm for linear
inverse problems with a sparsity constraint. Comm. Pure Appl. Math. 57(11), 1413–1457.

A. Beck and M. Teboulle (2009). A fast iterative shrinkage-thresholding algorithm for linear inverse
problems. SIAM Journal on Imaging Sciences 2(1), 183–202.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import join_names
from engine.common.formatting import typeset
from engine.core import capabilities as can
from engine.core.anatomy import Anatomy, Bars, FormulaTerm, Marker, Phase
from engine.core.objective import Objective
from engine.core.settings import Choice, Settings
from engine.core.solver import Rule, Solver, Step
from engine.core.step_words import gradient_input
from engine.core.theory import Rate, Spectrum, StepLimits, step_limits
from engine.core.update import NamedNumbers, NamedVectors, update_rule
from engine.jit.kernels import inlined
from engine.solvers.first_order.gradient_descent import fixed_step_rate
from engine.solvers.first_order.momentum import carrying
from engine.solvers.first_order.step_sizes import SAFE_STEP_SIZE


@update_rule("step_size", state=["lasso"], elementwise=True)
def ista_update(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Take a gradient step, then shrink towards 0 (Daubechies, Defrise and De Mol, 2004).

    x ← S(x − α ∇g(x), αλ)
    """
    return soft_threshold(x - settings.step_size * gradient, settings.step_size * state.lasso)


@inlined()
def soft_threshold(x: Floats, threshold: Floats) -> Floats:
    """Return S(x, threshold): each coordinate moves this far towards 0, and stops there."""
    return x - np.minimum(np.maximum(x, -threshold), threshold)


@update_rule("step_size", state=["lasso", "velocity"], elementwise=True)
def fista_update(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Take ISTA's step from a point beyond the iterate (Beck and Teboulle, 2009).

    y = x + γₖ v, where v is the last step
    x ← S(y − α ∇g(y), αλ)
    """
    y = x + momentum(k) * state.velocity
    after = soft_threshold(y - settings.step_size * gradient, settings.step_size * state.lasso)
    state.velocity = after - x
    return after


@update_rule("step_size", state=["lasso", "velocity"], elementwise=True)
def look_ahead(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Return y, the point at which the gradient is taken."""
    return x + momentum(k) * state.velocity


@inlined()
def momentum(k: int) -> float:
    """Return γₖ = (k − 1)/(k + 2), as Su, Boyd and Candès (2016) give it."""
    return max(k - 1, 0) / (k + 2)


def explain(step: Step) -> Anatomy:
    x, end, (gradient, settings, _) = step.before.point.x, step.after.point.x, step.after.parts
    is_fast = settings.variant == "fista"
    ahead = look_ahead.result(x, gradient, step.before.memory, settings, step.k) if is_fast else x
    middle = ahead - settings.step_size * gradient
    letter = "f" if step.objective.is_smooth else "g"
    place = "y" if is_fast else r"\point^{(k)}"
    tip = f"the gradient of {letter}" + ", the smooth part of f" * (letter == "g")
    slope = gradient_input(gradient, rf"\nabla {letter}({place})", tip)
    where = [r"g=f-\text{L1 penalty}"] * (letter == "g")
    where += [r"y=\point^{(k)}+\gamma v^{(k)}"] * is_fast
    threshold = float(step.settings.step_size * step.objective.lasso.max())
    formula = step.formula(
        *[FormulaTerm(r"+\gamma\,v^{(k)}", ahead - x, "other", "velocity")] * is_fast,
        FormulaTerm(rf"-\alpha\,{slope.latex}", middle - ahead, "ink", "gradient step"),
        FormulaTerm(r"-\,s", end - middle, "own", "shrinkage"),
        where=r",\quad ".join([*where, r"\vert s_j\vert\le\alpha\lambda"]),
        α=step.settings.step_size,
        αλ=threshold,
        **{"γ": momentum(step.k)} if is_fast else {},
    )._replace(inputs=(slope,))
    arrows, bars = formula.arrows, Bars("soft thresholding", end, middle)
    phases = (
        *([Phase(carrying(formula), arrows[:1])] if is_fast else []),
        Phase(
            "A gradient step on the formula, without its L1 terms."
            if step.objective.row_count == 1
            else "A gradient step on the smooth part of the loss, without the L1 penalty.",
            (*arrows[:-1], Marker(middle, "")),
            bars._replace(title="before thresholding", values=middle),
        ),
        Phase(_shrinking(step, threshold), arrows, bars),
    )
    return Anatomy(formula, phases)


def _shrinking(step: Step, threshold: float) -> str:
    is_formula = step.objective.row_count == 1
    if not threshold and is_formula:
        return (
            "Nothing is shrunk: only a term such as 2|x|, with its corner at 0, counts as the L1 "
            "penalty. Any other corner is left to the gradient step."
        )
    if not threshold:
        return "With no L1 penalty nothing is shrunk: set one under Model and units."
    if not np.isfinite(step.after.point.x).all() or threshold == np.inf:
        return "The step size is so large that the numbers overflow."
    zeros = np.flatnonzero((step.after.point.x == 0) & (step.objective.lasso > 0))
    pull = f"Soft thresholding then moves each slope up to {typeset(threshold, 3)} towards 0"
    if is_formula:
        pulls = step.settings.step_size * step.objective.lasso
        each = (f"{step.symbols[j]} by up to {typeset(pulls[j], 3)}" for j in np.flatnonzero(pulls))
        pull = f"Soft thresholding then moves {join_names(each)} towards 0"
    if len(zeros) == 0:
        return f"{pull}, and none gets there."
    names = join_names((step.symbols[j] for j in zeros), 4)
    return f"{pull}, which leaves {names} at exactly 0."


def limits(spectrum: Spectrum, settings: Settings) -> StepLimits:
    """FISTA's momentum tends to 1, where Nesterov's limit is 4/(3L)."""
    if settings.variant == "fista":
        return step_limits(spectrum, None, 4 / 3)
    return step_limits(spectrum, 2, 2)


def rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    if settings.variant == "ista":
        return fixed_step_rate(spectrum, settings)
    is_safe = settings.step_size * (spectrum.lipschitz_bound or np.inf) <= 1.05  # 1/L, as rounded
    return Rate("sublinear", 2.0, is_bound=True) if is_safe else None


def _penalty(objective: Objective) -> dict[str, Floats]:
    return {"lasso": objective.lasso}


PROXIMAL_GRADIENT = Solver(
    name="proximal-gradient",
    title="Proximal gradient",
    summary="a gradient step, then a shrinkage that can make terms of an L1 penalty exactly 0",
    settings=(
        SAFE_STEP_SIZE,
        Choice("variant", ("fista", "ista"), "with growing momentum, or with none"),
    ),
    method={
        "fista": Rule(
            fista_update, explain, look_ahead, _penalty, helpers=(soft_threshold, momentum)
        ),
        "ista": Rule(ista_update, explain, initial=_penalty, helpers=(soft_threshold,)),
    },
    limits=limits,
    rate=rate,
    needs=(can.PROXIMAL,),
    is_proximal=True,
)
