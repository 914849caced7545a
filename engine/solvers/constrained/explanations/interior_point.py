"""The explanation of an interior-point step: its aim on the central path, and how far it goes."""

import math

import numpy as np

from engine.common.errors import pluralize
from engine.common.formatting import typeset
from engine.core.anatomy import Anatomy, FormulaTerm, Marker, Phase, Polyline, Shape
from engine.core.solver import Step
from engine.solvers.constrained.central_path import central_point
from engine.solvers.constrained.explanations.common import constraint_bars, move_of, or_restoring
from engine.solvers.constrained.explanations.penalties import central_curve


@or_restoring
def explain(step: Step) -> Anatomy:
    x, newton = step.before.point.x, step.after.parts
    bounded = np.flatnonzero(~step.objective.constraints.is_equality).tolist()
    before, after = (
        each.memory.multipliers[bounded] * each.memory.slacks for each in (step.before, step.after)
    )
    formula = step.formula(
        FormulaTerm(r"+t\,d", move_of(step), "own", "step"),
        where=r"\text{Newton on the KKT equations}" + r",\;\lambda_i s_i=\mu" * bool(bounded),
        μ=newton.mu if bounded else math.nan,
        t=newton.t,
    )._replace(inputs=(FormulaTerm("d", newton.move, label="the whole Newton step in x"),))
    backdrop: tuple[Shape, ...] = central_curve(step, newton.mu)
    if backdrop and (aim := central_point(step.objective, step.after.point.x, newton.mu)):
        backdrop += (Marker(aim.x, "aim", "other"),)
    whole = Polyline(np.array([x, x + newton.move]), "Newton’s step" * bool(newton.t < 0.7), "ink")
    if bounded:
        mu = typeset(newton.mu, 3)
        opening = f"Multiplier times slack averages {typeset(before.mean(), 3)}. It aims at {mu}."
        lead = f"Newton’s step aims at the central path, where each λs is μ = {mu}."
    else:
        opening = "With no inequality, there is no slack and no central path."
        lead = "Newton’s step aims to solve the KKT equations."
    title = "multiplier × slack"
    bars = constraint_bars(step, title, before, indices=bounded)
    phases = (
        Phase(opening, backdrop, bars),
        Phase(lead, (*backdrop, whole), bars),
        Phase(
            f"{lead} {_describe_length(newton.t, newton.longest)}",
            (*backdrop, whole, *formula.arrows),
            constraint_bars(step, title, after, before, bounded),
        ),
    )
    return Anatomy(formula, phases)


def _describe_length(t: float, longest: float) -> str:
    if t == 1:
        return "The iterate goes all the way."
    if t == 0:
        return "The line search refuses every share of it."
    if t == longest:
        return f"It stops at t = {typeset(t, 3)}, to keep the slacks above 0."
    halvings = pluralize(round(math.log2(longest / t)), "halving")
    return f"The line search accepts t = {typeset(t, 3)}, after {halvings}."
