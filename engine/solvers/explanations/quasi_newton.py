"""The explanation of a quasi-Newton step: the Hessian approximation beside the true Hessian."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.common.arrays import Floats
from engine.core.anatomy import Anatomy, Arrow, Ellipse, FormulaTerm, Phase, Shape
from engine.core.solver import Step
from engine.core.step_words import GRADIENT, times
from engine.core.vectors import length
from engine.solvers.explanations.line_search import search_phases


def explain_quasi_newton(inverse_of: Callable[[Any], Floats | None]) -> Callable[[Step], Anatomy]:
    """Return an explainer, given a function from the solver's memory to B⁻¹, or to None."""

    def explain(step: Step) -> Anatomy:
        (x, _, gradient), inverse = step.before.point, inverse_of(step.before.memory)
        search, direction = step.after.parts, step.after.parts.direction
        part = FormulaTerm(rf"-\alpha\,B^{{-1}}{GRADIENT}", search.move, "own", "step")
        where = r"B\,\Delta\point=\Delta\nabla f\text{ for the last step}"
        formula = step.formula(part, where=where, α=search.taken.t)
        initial = np.eye(len(x)) / (length(gradient) or 1)
        approximation = initial if inverse is None else inverse
        backdrop: tuple[Shape, ...] = curvature_ellipses(step, approximation, direction)
        if (last := step.before.parts) and last.taken.t:
            backdrop += (Arrow(last.start.point.x, x, "previous step", "quiet"),)
        ratio = float(-search.start.slope / (direction @ step.objective.hessian(x) @ direction))
        if inverse is None:
            begins = "restarts" if step.k else "starts"
            lead = f"The Hessian approximation B {begins} as a multiple of the identity"
        elif not search.start.slope < 0:
            lead = "Within rounding, the Hessian approximation B gives no descent direction"
        elif 0 < ratio < np.inf:
            lead = f"Along the step, the approximation B has {times(ratio)} the Hessian’s curvature"
        else:
            lead = "Along the step, the approximation B curves upwards, though the Hessian doesn’t"
        first = Phase(f"{lead}.", backdrop)
        return Anatomy(formula, (first, *search_phases(step, search, formula, backdrop, lead)))

    return explain


def curvature_ellipses(
    step: Step, approximation: Floats | None, move: Floats
) -> tuple[Ellipse, ...]:
    """Return a contour of the true Hessian and one of B, at one height about the iterate."""
    x, gradient = step.before.point.x, step.before.point.gradient
    height = abs(float(gradient @ move))
    true, ellipses = step.objective.curvature(x), []
    if not true.is_indefinite:  # or its contours are no ellipses
        ellipses.append(Ellipse(x, height * true.pseudo_inverse, "Hessian H", "ink", dashed=True))
    if approximation is not None:
        ellipses.append(Ellipse(x, height * approximation, "Hessian approximation B", "other"))
    return tuple(ellipses)
