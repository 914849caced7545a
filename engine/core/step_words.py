"""Sentences about gradient steps, and the measures that they quote."""

import math

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.core.anatomy import Arrow, FormulaTerm, Phase, UpdateFormula
from engine.core.solver import Step
from engine.core.vectors import length

GRADIENT = r"\nabla f(\point^{(k)})"


def gradient_input(
    gradient: Floats, latex: str = GRADIENT, tip: str = "the gradient at the iterate"
) -> FormulaTerm:
    """Return a gradient, or a mean of gradients, as one of a formula's inputs."""
    return FormulaTerm(latex, gradient, "ink", tip, gradient_power=1)


def angle_between(a: Floats, b: Floats) -> float:
    """Return the angle in degrees, or NaN if either vector is 0."""
    return float(np.degrees(np.arccos(np.clip((a / length(a)) @ (b / length(b)), -1, 1))))


def times(ratio: float) -> str:
    """Return a ratio in words, such as "2.5 times"."""
    return f"{typeset(ratio, 2)} times"


def is_lost_in_rounding(step: Step) -> bool:
    """Return whether a step's change of loss is no more than rounding error."""
    before, after = step.before.point.loss, step.after.point.loss
    return abs(after - before) <= 16 * math.ulp(before)


def downhill(x: Floats, gradient: Floats, reach: float) -> tuple[Arrow, Phase]:
    """Return an arrow and a phase for the gradient's direction. Its length has other units."""
    size = length(gradient)
    arrow = Arrow(x, x + gradient * (0.6 * reach / (size or 1)), "gradient’s direction", "ink")
    sentence = f"The gradient points straight uphill, and its norm is {typeset(size, 3)}."
    return arrow, Phase(sentence, (arrow,))


def describe_gradient_step(step: Step) -> str:
    """Describe a step against the gradient, from the slopes along it at its two ends."""
    before, after = step.before.point, step.after.point
    move = after.x - before.x
    slope_ratio = float((after.gradient @ move) / (before.gradient @ move))
    lead = "The step goes straight against the gradient"
    if not math.isfinite(after.loss):
        return f"{lead}, so far that the loss is undefined or overflows."
    if after.loss > before.loss and not is_lost_in_rounding(step):
        return f"{lead}, but overshoots so far that the loss rises."
    if slope_ratio < -0.05:
        return f"{lead} and overshoots the minimum along its line."
    if slope_ratio > 1.001:
        return f"{lead} and ends where the slope is steeper still: its line curves downwards."
    if slope_ratio > 0.995:
        return f"{lead} and ends with nearly all of the slope left: a longer one would gain more."
    if slope_ratio > 0.05:
        share = typeset(100 * slope_ratio, 2)
        return f"{lead} and ends with {share}% of the slope left: a longer one would gain more."
    return f"{lead} and ends where its line is nearly level." if move.any() else f"{lead}."


def describe_momentum_step(formula: UpdateFormula) -> str:
    """Describe how the gradient step changes the velocity that momentum carries."""
    velocity, gradient_step = (part.value for part in formula.parts)
    if not velocity.any():
        return "With no velocity to carry, this is a plain gradient step."
    if not gradient_step.any():
        return "There is no gradient to follow, so the velocity alone carries the path on."
    angle, ratio = angle_between(velocity, gradient_step), length(velocity) / length(gradient_step)
    if math.isnan(angle) or ratio == math.inf:
        return "The carried velocity and the gradient step are too unlike in size to compare."
    if angle > 120:
        effect = (
            "which brakes it"
            if velocity @ (velocity + gradient_step) > 0
            else "which turns it back"
        )
    else:
        effect = "which speeds it on" if angle < 60 else "which steers it aside"
    return f"The carried velocity is {times(ratio)} the gradient step, {effect}."
