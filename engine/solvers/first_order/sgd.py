"""Stochastic gradient descent: each step follows the gradient of a few rows, drawn at random.

    x ← x − αₖ ∇f_B(x)

Parameters
----------
step_size : α
    The first multiple of the gradient.
schedule
    How αₖ falls from α.
batch_size, epochs, seed
    The rows in a minibatch B, the passes over all rows, and the seed that shuffles them.

References
----------
H. Robbins and S. Monro (1951). A stochastic approximation method.
Annals of Mathematical Statistics 22(3), 400–407.
"""

import math
from typing import Any

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.core import capabilities as can
from engine.core.anatomy import Anatomy, Arrow, Batch, FormulaTerm, Phase
from engine.core.channels import Channel, Samples
from engine.core.objective import Objective
from engine.core.sections import step_section
from engine.core.settings import Choice, Count, DefaultContext, Number, Settings, rounded
from engine.core.solver import Rule, Solver, Step
from engine.core.step_words import angle_between, gradient_input
from engine.core.theory import Rate, Spectrum
from engine.core.update import NamedNumbers, NamedVectors, update_rule
from engine.jit.kernels import inlined
from engine.solvers.first_order.minibatches import draw_minibatches, steps_in_an_epoch

SCHEDULES = ("inverse", "constant", "cosine")
INVERSE, CONSTANT, COSINE = range(3)
USUAL_STEPS = 10_000
LATEX = {
    "inverse": r"\alpha_k=\alpha\,/\,(1+k/100)",
    "constant": r"\alpha_k=\alpha",
    "cosine": r"\alpha_k=\alpha\,(1+\cos(\pi k/K))\,/\,2",
}


@update_rule("step_size", "schedule", "last_step", elementwise=True)
def sgd_update(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Step against the gradient of a random minibatch B (Robbins and Monro, 1951).

    x ← x − αₖ ∇f_B(x)
    """
    step_size: float = scheduled(settings, k)
    return x - step_size * gradient


@inlined()
def scheduled(settings: NamedNumbers, k: int | Integers) -> Any:
    """Return αₖ for one k or for many. Only a step size that falls lets the noise die away."""
    if settings.schedule == INVERSE:
        return settings.step_size / (1 + k / 100)
    if settings.schedule == COSINE:
        return settings.step_size * (1 + np.cos(np.pi * k / settings.last_step)) / 2
    return settings.step_size


def last_step(objective: Objective, settings: Settings) -> int:
    return int(settings.epochs) * steps_in_an_epoch(objective, settings)


def schedule_settings(objective: Objective, settings: Settings) -> dict[str, float]:
    """Return the schedule, as the numbers that the compiled update reads."""
    return {
        "schedule": SCHEDULES.index(settings.schedule),
        "last_step": last_step(objective, settings),
    }


def step_sizes(at: Samples) -> Floats:
    settings = at.settings | schedule_settings(at.objective, at.settings)
    return np.full(len(at.steps), scheduled(settings, at.steps))


def explain(step: Step) -> Anatomy:
    (x, _, true_gradient), (gradient, settings, rows) = step.before.point, step.after.parts
    move, size = step.after.point.x - x, scheduled(settings, step.k)
    slope = gradient_input(gradient, r"\nabla f_B(\point^{(k)})", "the minibatch’s gradient")
    formula = step.formula(
        FormulaTerm(rf"-\alpha_k\,{slope.latex}", move, "own", "minibatch step"),
        where=LATEX[step.settings.schedule],
        **{"αₖ": size, "rows in B": len(rows)},
    )._replace(inputs=(slope,))
    ideal = sgd_update.result(x, true_gradient, step.before.memory, settings, step.k)
    true, batch = Arrow(x, ideal, "full-batch step", "ink"), Batch(rows)
    epoch, place = divmod(step.k, count := steps_in_an_epoch(step.objective, step.settings))
    drawn = f"Minibatch {place + 1:,} of {count:,} in epoch {epoch + 1:,}"
    angle = angle_between(move, true.end - x)
    if len(rows) == step.objective.row_count:
        verdict = "holds every row, so this is plain gradient descent"
    elif math.isnan(angle):
        verdict = "gives no direction to compare with the full gradient"
    else:
        verdict = f"points {angle:.0f}° off the full gradient{', so uphill' * (angle > 90)}"
    phases = (
        Phase(f"{drawn} is {len(rows):,} of the rows, lit up on the map.", (), rows=batch),
        Phase("The gradient of all the rows would lead here.", (true,), rows=batch),
        Phase(f"{drawn} {verdict}.", (true, *formula.arrows), step_section(step), batch),
    )
    return Anatomy(formula, phases)


def usual_step_size(context: DefaultContext) -> float:
    """Return 1/L, where L allows for a few rows being more curved than all of them together.

    A step size that will never fall begins at a tenth of that, to keep its noise bearable.
    """
    objective = context.objective
    size = min(context.settings.batch_size, objective.row_count)
    extra = (1 / size - 1 / objective.row_count) * float(np.trace(objective.hessian_bound))
    extra *= objective.heaviest_row
    share = 0.1 if context.settings.schedule == "constant" else 1.0
    return rounded(share / (objective.most_curvature + extra or 1.0))


def usual_batch_size(context: DefaultContext) -> int:
    return 1 << round(math.log2(context.objective.row_count) / 2)


def usual_epochs(context: DefaultContext) -> int:
    count = steps_in_an_epoch(context.objective, context.settings)
    return math.ceil((context.steps or USUAL_STEPS) / count)


def rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    """Return the rate 1/k, or less if the steps fall too fast for the flattest direction."""
    if settings.schedule != "inverse":
        return None
    power = min(1.0, 2 * 100 * settings.step_size * float(spectrum.curvatures[0]))
    return Rate("sublinear", power, is_bound=True)


SGD = Solver(
    name="sgd",
    title="SGD",
    summary="stochastic gradient descent: each step sees only a minibatch of the rows",
    settings=(
        Number(
            "step_size",
            "α",
            "the first multiple of the gradient; by default about 1/L",
            usual_step_size,
        ),
        Count(
            "epochs",
            "",
            "passes over the rows; by default 10,000 steps' worth",
            usual_epochs,
            decades=(0, 1),
            rare=True,
        ),
        Count(
            "batch_size",
            "B",
            "rows in a step; by default about the root of their number",
            usual_batch_size,
            decades=(0, 1.5),
        ),
        Choice(
            "schedule",
            SCHEDULES,
            "the step size is α/(1 + k/100), stays α, or falls to 0 along a cosine",
        ),
        Count(
            "seed",
            "",
            "how the rows are shuffled; by default the model's seed",
            lambda context: context.seed,
            rare=True,
            least=0,
        ),
    ),
    method=Rule(
        sgd_update,
        explain,
        derived=schedule_settings,
        batches=draw_minibatches,
        helpers=(scheduled, draw_minibatches),
    ),
    rate=rate,
    most_steps=last_step,
    needs=(can.GRADIENT, can.FINITE_SUM),
    channels=(Channel("step_size", "Step size αₖ", step_sizes),),
    hovers="Each minibatch pulls its own way, and a smaller step or a larger batch quiets that.",
)
