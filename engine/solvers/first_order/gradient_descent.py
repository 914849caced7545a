"""Gradient descent: step against the gradient, by a fixed multiple of it or as a search finds.

    x ← x − α ∇f(x)

Parameters
----------
step_size : α
    The multiple of the gradient.
line_search
    Whether α is kept, or is only the first trial of Armijo's search, Wolfe's or an exact one.
c1, c2
    The constants of Armijo's condition and of the strong Wolfe curvature condition.

References
----------
A. Cauchy (1847). Méthode générale pour la résolution des systèmes d'équations simultanées.
Comptes Rendus de l'Académie des Sciences 25, 536–538.
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, sections 3.1 and 3.3.
"""

import math
from dataclasses import replace

import numpy as np

from engine.common.arrays import Floats
from engine.core.anatomy import Anatomy, FormulaTerm, Phase
from engine.core.objective import Objective
from engine.core.sections import step_section
from engine.core.settings import Choice, DefaultContext, Settings, rounded
from engine.core.solver import Procedure, Rule, Solver, State, Step, moved
from engine.core.step_words import GRADIENT, describe_gradient_step, downhill
from engine.core.theory import (
    ErrorBound,
    Rate,
    Spectrum,
    StepLimits,
    energy_bound,
    linear_rate,
    step_limits,
)
from engine.core.update import NamedNumbers, NamedVectors, update_rule
from engine.core.vectors import length
from engine.solvers.exact_search import exact_search
from engine.solvers.explanations.line_search import search_phases
from engine.solvers.first_order.step_sizes import SAFE_STEP_SIZE, safe_step_size
from engine.solvers.line_search import C2, backtrack, curvature_constant, decrease_constant, wolfe


@update_rule("step_size", elementwise=True)
def gradient_update(
    x: Floats, gradient: Floats, state: NamedVectors, settings: NamedNumbers, k: int
) -> Floats:
    """Step against the gradient (Cauchy, 1847).

    x ← x − α ∇f(x)
    """
    return x - settings.step_size * gradient


def step_by_armijo(objective: Objective, state: State, settings: Settings) -> State:
    """Step against the gradient, halving the step until the loss falls enough (Armijo, 1966).

    x ← x − t ∇f(x), with the first such t of α, α/2, α/4 …
    """
    point = state.point
    search = backtrack(objective.at, point, -point.gradient, settings.step_size, settings.c1)
    return moved(point, search.taken.point, parts=search)


def step_by_wolfe(objective: Objective, state: State, settings: Settings) -> State:
    """Step against the gradient, until the loss has fallen and its slope has eased (Wolfe, 1969).

    x ← x − t ∇f(x), with φ(t) ≤ φ(0) + c₁ t φ′(0) and |φ′(t)| ≤ c₂ |φ′(0)|
    """
    point, c1, c2 = state.point, settings.c1, settings.c2
    search = wolfe(objective.at, point, -point.gradient, settings.step_size, c2, c1)
    return moved(point, search.taken.point, parts=search)


def step_exactly(objective: Objective, state: State, settings: Settings) -> State:
    """Step against the gradient, to the least loss along that line (Cauchy, 1847).

    x ← x − t ∇f(x), with t = argmin f(x − t ∇f(x))
    """
    point = state.point
    search = exact_search(objective, point, -point.gradient, settings.step_size)
    return moved(point, search.taken.point, parts=search)


def explain(step: Step) -> Anatomy:
    (x, _, gradient), move = step.before.point, step.after.point.x - step.before.point.x
    part = FormulaTerm(rf"-\alpha\,{GRADIENT}", move, "own", "step")
    formula = step.formula(part, **{"α": step.settings.step_size, "‖∇f‖": length(gradient)})
    uphill, first = downhill(x, gradient, length(move))
    whole = Phase(describe_gradient_step(step), (uphill, *formula.arrows), step_section(step))
    return Anatomy(formula, (first, whole))


def explain_search(step: Step) -> Anatomy:
    (x, _, gradient), search = step.before.point, step.after.parts
    part = FormulaTerm(rf"-\alpha\,{GRADIENT}", search.move, "own", "step")
    formula = step.formula(part, **{"α": search.taken.t, "‖∇f‖": length(gradient)})
    uphill, first = downhill(x, gradient, length(part.value))
    return Anatomy(formula, (first, *search_phases(step, search, formula, (uphill,))))


def first_step_size(context: DefaultContext) -> float:
    """Backtracking can only shorten a step, so it begins with a bold one.

    A power of 2 would be halved to 2/L, which crosses the valley for next to no gain.
    """
    boldness = 24 if context.settings.line_search == "armijo" else 1
    return rounded(boldness * safe_step_size(context))


def limits(spectrum: Spectrum, settings: Settings) -> StepLimits:
    return step_limits(spectrum, 2, 2) if settings.line_search == "none" else StepLimits()


@np.errstate(all="ignore")  # an absurd step size overflows, and has no rate
def fixed_step_rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    """Along an axis of curvature λ, each step multiplies the error by 1 − αλ."""
    return linear_rate(np.abs(1 - settings.step_size * spectrum.curvatures).max())


def rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    if settings.line_search == "exact":  # Kantorovich's bound
        kappa = spectrum.condition_number
        return linear_rate((kappa - 1) / (kappa + 1), is_bound=True)
    return fixed_step_rate(spectrum, settings) if settings.line_search == "none" else Rate("linear")


def bound(spectrum: Spectrum, settings: Settings) -> ErrorBound | None:
    """Bound the error on a quadratic.

    An exact step gains at least 4κ/(κ + 1)² of the gap, by Kantorovich's inequality. One that is
    1 ± m times as long gains 1 − m² of what the exact one does, and each search limits m.
    """
    if settings.line_search == "none":
        fixed = fixed_step_rate(spectrum, settings)
        return ErrorBound(math.sqrt(fixed.figure or 0)) if fixed else None
    shortest = min(settings.step_size * float(spectrum.curvatures[0]), 1 - settings.c1)
    misses = {"exact": 0, "wolfe": settings.c2, "armijo": max(1 - shortest, 1 - 2 * settings.c1)}
    kappa, miss = spectrum.condition_number, misses[settings.line_search]
    return energy_bound(spectrum, math.sqrt((kappa - 1) ** 2 + 4 * kappa * miss**2) / (kappa + 1))


GRADIENT_DESCENT = Solver(
    name="gradient-descent",
    title="Gradient descent",
    summary="steps downhill by a multiple of the gradient",
    settings=(
        replace(
            SAFE_STEP_SIZE,
            help="the multiple of the gradient, or a search's first trial; by default from 1/L",
            default=first_step_size,
        ),
        decrease_constant("armijo", "wolfe"),
        curvature_constant(C2, "wolfe"),
        Choice(
            "line_search",
            ("none", "armijo", "wolfe", "exact"),
            "keep the step size, halve it until the loss falls enough, "
            "also ask that the slope has eased, or minimize along the line",
        ),
    ),
    method={
        "none": Rule(gradient_update, explain),
        "armijo": Procedure(step_by_armijo, explain_search, helpers=(backtrack,)),
        "wolfe": Procedure(step_by_wolfe, explain_search, helpers=(wolfe,)),
        "exact": Procedure(step_exactly, explain_search, helpers=(exact_search, wolfe)),
    },
    limits=limits,
    rate=rate,
    bound=bound,
)
