"""The explanation of a conjugate gradient step: steepest descent, bent by the last direction."""

from collections.abc import Callable

from engine.core.anatomy import Anatomy, FormulaTerm, Phase
from engine.core.solver import Step
from engine.core.step_words import GRADIENT, angle_between
from engine.solvers.explanations.line_search import search_phases
from engine.solvers.explanations.quasi_newton import curvature_ellipses


def explain_conjugate(numerator: str) -> Callable[[Step], Anatomy]:
    """Return an explainer, given the numerator of the method's γ in LaTeX."""

    def explain(step: Step) -> Anatomy:
        gradient, (search, gamma) = step.before.point.gradient, step.after.parts
        t, previous = search.taken.t, (step.before.memory or search).direction
        formula = step.formula(
            FormulaTerm(rf"-\alpha\,{GRADIENT}", -t * gradient, "ink", "gradient step"),
            FormulaTerm(
                r"+\alpha\,\gamma\,d^{(k-1)}", t * gamma * previous, "own", "previous direction"
            ),
            where=rf"\gamma={numerator}\,/\,\Vert\nabla f^{{(k-1)}}\Vert^2",
            α=t,
            γ=gamma,
        )
        ellipses = curvature_ellipses(step, None, search.move)
        if gamma:
            angle = angle_between(search.direction, -gradient)
            lead = f"The previous direction bends the step {angle:.0f}° from steepest descent"
        else:
            lead = f"It {'restarts along' if step.k else 'starts by'} steepest descent"
        first = Phase(f"{lead}.", (*ellipses, *formula.arrows))
        return Anatomy(formula, (first, *search_phases(step, search, formula, ellipses, lead)))

    return explain
