"""This module says what the dual function and the optimum's slope have shown."""

import math

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.core.problem import Problem
from engine.viewmodels.duality.dual_function import DualFunction, tolerance
from engine.viewmodels.duality.sensitivity import Sensitivity
from engine.viewmodels.kkt.words import numbered


def value_words(problem: Problem, loss: float) -> str:
    """Return a loss as a value of the user's own objective."""
    is_noise = abs(loss) < 1e-3 * tolerance(problem)
    text = typeset(0.0 if is_noise else problem.vocabulary.sign * loss)
    return "+∞" if text == "∞" else text


def place_words(priced: tuple[int, ...], place: Floats) -> str:
    pairs = zip(priced, place.tolist(), strict=True)
    return ", ".join(f"{numbered('λ', i)} = {typeset(each, 3)}" for i, each in pairs)


def dual_words(problem: Problem, dual: DualFunction, marked: tuple[Floats, float] | None) -> str:
    """Return the bound and the gap, at the marked multipliers or else at the best."""
    place, value = marked or (dual.peak, dual.best)
    where = f"At {place_words(dual.priced, place)}" if marked else "At every λ that was tried"
    if math.isnan(value):
        return f"{where}, the search could not tell whether the Lagrangian is bounded."
    if value == -math.inf:
        return f"{where}, the Lagrangian is unbounded: g = {value_words(problem, value)}."
    stated = f"g = {value_words(problem, value)} at {place_words(dual.priced, place)}"
    if not problem.reference.exists:
        lack = "is infeasible" if problem.reference.minimum == "infeasible" else "has no known f*"
        return f"{stated}. The problem {lack}, so there is no gap to measure."
    optimum, small = problem.reference.loss, tolerance(problem)
    if value >= optimum - small:
        return f"{stated}, which equals f*: " + (
            "there is no duality gap." if is_convex(problem) else "no duality gap was found."
        )
    if marked:
        return f"{stated}, which leaves a gap of {typeset(optimum - value, 3)} from f*."
    if dual.ceiling < optimum - small and dual.ceiling - value < 1e-3 * (optimum - value):
        return f"The best bound is {stated}: a duality gap of {typeset(optimum - value, 3)}."
    return f"The best bound found is {stated}, which is {typeset(optimum - value, 3)} from f*."


def is_convex(problem: Problem) -> bool:
    return problem.objective.is_convex and problem.objective.constraints.is_convex


def kept_words(problem: Problem, dual: DualFunction) -> str:
    """Return what becomes of the constraints that have no multiplier."""
    rest = len(problem.objective.constraints) - len(dual.priced)
    return ("", "The other constraint is kept.", "The other constraints are kept.")[min(rest, 2)]


def search_words(problem: Problem) -> str:
    """Return how far the values can be trusted, if they are not known to be the least."""
    searched = problem.vocabulary.oriented("Values are the lowest that a search found.")
    return searched * (not is_convex(problem))


def slope_words(problem: Problem, curve: Sensitivity) -> str:
    """Return the shadow price, or why there is no single one."""
    sign, (left, right) = problem.vocabulary.sign, curve.slopes
    if not problem.reference.exists:
        return "With no optimum, there is no shadow price."
    if curve.price is not None:
        return f"The shadow price is the slope at 0, which is {typeset(sign * curve.price + 0.0)}."
    if math.isnan(left) and math.isnan(right):
        return "No slope was found at 0, so there is no shadow price."
    sides = [
        f"{'none' if math.isnan(slope) else typeset(sign * slope + 0.0, 3)} {side}"
        for slope, side in ((left, "to the left"), (right, "to the right"))
    ]
    return f"There is no single shadow price: the slope is {sides[0]} of 0, and {sides[1]}."
