"""This module puts the KKT conditions at a point into words."""

from typing import NamedTuple

import numpy as np

from engine.common.formatting import SUBSCRIPTS, typeset
from engine.core.problem import Problem
from engine.viewmodels.kkt.conditions import KktPoint
from engine.viewmodels.landscape.region import printed


class ConditionLine(NamedTuple):
    """A ConditionLine is a condition's name and formula, and the number that tests it."""

    name: str
    formula: str
    figure: str
    holds: bool


def numbered(symbol: str, i: int) -> str:
    """Return the symbol of the i-th constraint, or of its multiplier, counted from 1."""
    return symbol + str(i + 1).translate(SUBSCRIPTS)


def constraint_name(problem: Problem, i: int) -> str:
    """Return what the i-th constraint is called, in a form that no line break can split."""
    name = printed(problem.objective.constraints.labels[i])
    return name.replace(" ", "\N{NO-BREAK SPACE}") if len(name) < 24 else name


def downhill(problem: Problem) -> str:
    """Return the name of the direction in which the objective gets better."""
    return "−∇f" if problem.vocabulary.sign > 0 else "∇f"


def condition_lines(problem: Problem, at: KktPoint) -> list[ConditionLine]:
    is_equality = at.linear.is_equality
    feasible = "cᵢ = 0" if is_equality.all() else "cᵢ ≤ 0" + " or = 0" * bool(is_equality.any())
    left, broken, _, product = (typeset(each.figure, 3) for each in at.checks)
    signed = np.where(is_equality, np.inf, at.multipliers)
    least = f"{numbered('λ', int(signed.argmin()))} = {typeset(signed.min(), 3)}"
    least = least if signed.min() < 0 else f"smallest {typeset(signed.min(), 3)}"
    if is_equality.all():
        least = product = "no inequality"
    lines = (
        ("Stationarity", f"{downhill(problem)} = Σ λᵢ∇cᵢ", f"off by {left}"),
        ("Primal feasibility", feasible, f"off by {broken}"),
        ("Dual feasibility", "λᵢ ≥ 0", least),
        ("Complementary slackness", "λᵢcᵢ = 0", "off by " * (not is_equality.all()) + product),
    )
    return [ConditionLine(*words, e.holds) for words, e in zip(lines, at.checks, strict=True)]


def verdict(problem: Problem, at: KktPoint) -> str:
    """Return what the conditions show of a point, claiming a minimum only on further evidence."""
    oriented, constraints = problem.vocabulary.oriented, problem.objective.constraints
    if at.kind == "irregular":
        return oriented(
            "This is at or beside a minimum that has no multipliers: the active gradients are "
            "dependent there."
        )
    if at.is_broken.any():
        worst = int(at.linear.excess(at.linear.values).argmax())
        return f"The point is infeasible: it breaks {constraint_name(problem, worst)}."
    if at.is_kkt:
        choice = " The active gradients are dependent, so λ may not be unique." * at.is_dependent
        if problem.objective.is_convex and constraints.is_convex:
            return oriented("A KKT point of a convex problem, and so a global minimum.") + choice
        words = {
            "minimum": "A KKT point, and a local minimum.",
            "saddle": "A KKT point, but no minimum: there is a way down along the constraints.",
        }.get(at.kind or "", "A KKT point. That alone doesn’t make it a minimum.")
        return oriented(words) + choice
    if at.is_dependent and not constraints.is_linear[at.is_active].all():
        return "No multipliers will do here, and the active gradients are dependent."
    if at.is_negative.any() and not at.is_dependent:
        i = int(np.where(at.is_negative, at.multipliers, 0).argmin())
        falls = oriented("f falls on leaving the edge of ") + constraint_name(problem, i)
        return f"{numbered('λ', i)} would have to be negative: {falls}."
    if not at.is_active.any():
        return "No constraint is active, so nothing balances the gradient."
    if at.is_negative.any():
        return f"{downhill(problem)} is outside the cone: a multiplier would have to be negative."
    if not at.checks[0].holds:
        return "Part of the gradient is left over, so " + oriented("f falls along the boundary.")
    return "A constraint has a multiplier, but is not quite active."


def listed(at: KktPoint, count: int) -> list[int]:
    """Return so many constraints in their order, of which the binding ones are chosen first."""
    return sorted(np.lexsort([-np.abs(at.multipliers), ~at.is_binding])[:count].tolist())
