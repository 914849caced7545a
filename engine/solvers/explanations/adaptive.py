"""A step of an adaptive method: a direction, a step size for each coordinate, and their product."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.anatomy import Anatomy, Arrow, Bars, Ellipse, FormulaTerm, Phase
from engine.core.solver import Step
from engine.core.step_words import angle_between, gradient_input, times
from engine.core.vectors import length


class Moments(NamedTuple):
    """Moments are what an adaptive method has made of the gradient in one step.

    Attributes
    ----------
    direction, squares : FormulaTerm
        The step is −α·direction / (√squares + ε).
    earlier : tuple of FormulaTerm
        What those two are worked out from.
    numbers : mapping of str to float
        The scalars that this takes, by symbol.
    """

    direction: FormulaTerm
    squares: FormulaTerm
    earlier: tuple[FormulaTerm, ...] = ()
    numbers: Mapping[str, float] = {}


def gradient_and_squares(step: Step, tip: str, **numbers: float) -> Moments:
    """Return the moments of a method that scales the gradient itself by its state `squares`."""
    squares = FormulaTerm("s", step.after.memory.squares, label=tip, gradient_power=2)
    return Moments(gradient_input(step.after.parts.gradient), squares, (), numbers)


def explain_scaling(
    moments: Callable[[Step], Moments], where: str, direction_name: str, past: str
) -> Callable[[Step], Anatomy]:
    """Return the `explain` of a method whose step is −α·direction / (√squares + ε)."""

    def explain(step: Step) -> Anatomy:
        x, (top, squares, earlier, numbers) = step.before.point.x, moments(step)
        direction, size, epsilon = top.value, step.settings.step_size, step.settings.epsilon
        scale = size / (np.sqrt(squares.value) + epsilon)
        move = -scale * direction
        latex = rf"-\alpha\,{top.latex}\,/\,(\sqrt{{{squares.latex}}}+\varepsilon)"
        part = FormulaTerm(latex, move, "own", "step")
        formula = step.formula(part, where=where, α=size, ε=epsilon, **numbers)
        formula = formula._replace(inputs=(*earlier, top, squares))
        # Were every scale the same, a step of this length would lead along the raw arrow.
        raw_end = x - direction * (length(move) / (length(direction) or 1))
        raw = Arrow(x, raw_end, "unscaled direction", "ink")
        reach = np.where(direction == 0, 0, scale) * length(direction)
        scales = Ellipse(x, np.diag(reach**2), "step sizes", "other", dashed=True)
        bars = Bars("effective step sizes", scale)
        phases = (
            Phase(f"The unscaled direction is straight against the {direction_name}.", (raw,)),
            Phase(f"Each effective step size is α over {past}.", (raw, scales), bars),
            Phase(_turning(step, scale, move, -direction), (raw, scales, *formula.arrows), bars),
        )
        return Anatomy(formula, phases)

    return explain


def _turning(step: Step, scale: Floats, move: Floats, raw: Floats) -> str:
    most, least, angle = int(scale.argmax()), int(scale.argmin()), angle_between(move, raw)
    ratio = float(scale[most] / scale[least])
    if not 1.05 < ratio < np.inf or np.isnan(angle):
        return "The step is the unscaled direction times the effective step size."
    return (
        f"{step.symbols[most]} has had the smallest gradients, so its effective step size is "
        f"{times(ratio)} that of {step.symbols[least]}, and the step turns by {angle:.0f}°."
    )
