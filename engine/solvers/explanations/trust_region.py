"""The parts of a trust region step, and its explanation."""

from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.core.anatomy import (
    Anatomy,
    Ellipse,
    FormulaTerm,
    Marker,
    Parabola,
    Phase,
    Polyline,
    Shape,
)
from engine.core.objective import Point
from engine.core.sections import section
from engine.core.solver import Step
from engine.core.vectors import length
from engine.solvers.explanations.newton import with_model
from engine.solvers.line_search import is_closer


class Dogleg(NamedTuple):
    """A Dogleg holds the step p, and the moves from the iterate to the Cauchy and Newton points."""

    kind: Literal["Newton point", "dogleg", "Cauchy point"]
    p: Floats
    cauchy: Floats
    newton: Floats | None
    """None if the Hessian is indefinite."""


class TrialStep(NamedTuple):
    """A TrialStep records the point tried, the predicted reduction, and the ratio ρ."""

    leg: Dogleg
    trial: Point
    predicted: float
    rho: float


def explain(step: Step) -> Anatomy:
    (x, loss, gradient), (leg, trial, predicted, rho) = step.before.point, step.after.parts
    radius, taken = step.before.memory.radius, step.after.point is trial
    formula = step.formula(
        FormulaTerm(r"+p^{(k)}" if taken else "+0", leg.p * taken, "own"),
        where=r"\rho=\text{actual}\,/\,\text{predicted reduction}",
        **{"Δ": radius, "‖p‖": length(leg.p), "ρ": rho},
    )
    region = Ellipse(x, np.diag(np.full(len(x), radius * radius)), "trust region", "other")
    cauchy = Marker(x + leg.cauchy, "Cauchy point")
    backdrop = (region, *_path_shapes(x, leg))
    marker = Marker(trial.x, "" if taken else "refused", "own", refused=not taken)

    slope = float(gradient @ leg.p)
    graph = section(step.objective, x, leg.p, 0, 1.6, "along the step", (1,))
    markers = Marker(np.array([0, loss]), ""), marker._replace(place=np.array([1, trial.loss]))
    model = Parabola(leg.p, slope, -2 * float(predicted + slope))
    inset = with_model(graph._replace(spots=markers), loss, slope, model.bend)
    phases = (
        Phase(f"The quadratic model is trusted as far as Δ = {typeset(radius, 3)}.", (region,)),
        Phase(
            "The Cauchy point is the model’s lowest along −∇f, within the region.", (region, cauchy)
        ),
        Phase(_describe_choice(leg), (*backdrop, Marker(trial.x, "", "own"))),
        Phase(_describe_result(step, rho, taken), (*backdrop, marker, *formula.arrows), inset),
    )
    return Anatomy(formula, phases, leg.kind if taken else "refused", model)


def _path_shapes(x: Floats, leg: Dogleg) -> tuple[Shape, ...]:
    """Return the dogleg path, with a name on only those corners that decide the step.

    A step that ends on the first leg is drawn alone: the path bends beyond the region.
    """
    cauchy = Marker(x + leg.cauchy, "Cauchy point")
    if leg.newton is None:
        return (cauchy,)
    newton = Marker(x + leg.newton, "Newton point")
    if leg.kind == "Newton point":
        return (newton,)
    if leg.kind == "Cauchy point":
        return cauchy, newton
    return Polyline(np.array([x, cauchy.place, newton.place]), tone="ink"), cauchy, newton


def _describe_choice(leg: Dogleg) -> str:
    if leg.newton is None:
        return "The Hessian is not positive definite here, so the model has no minimum to aim at."
    if leg.kind == "Newton point":
        return "The Newton point lies inside the region, so it is tried."
    leg_name = "second" if leg.kind == "dogleg" else "first"
    return f"The Newton point lies outside, so the dogleg stops where its {leg_name} leg leaves."


def _describe_result(step: Step, rho: float, taken: bool) -> str:
    old, new = step.before.memory.radius, step.after.memory.radius
    radius = "doubles" if new > old else "is quartered" if new < old else "stays"
    point, trial = step.before.point, step.after.parts.trial
    if np.array_equal(trial.x, point.x):
        return "The step is too short to change the iterate, so the radius stays."
    if is_closer(trial, point):
        found = "The fall is too small to measure well, but the gradient shrinks"
    elif not np.isfinite(trial.loss):
        found = "The model predicted a fall, but the loss overflows"
    elif 0 < rho < np.inf and trial.loss < point.loss:
        found = f"The loss falls by {typeset(rho, 3)} times what the model predicted"
    elif trial.loss > point.loss and step.after.parts.predicted > 0:
        found = "The model predicted a fall, but the loss rises"
    else:
        found = "The fall is lost in rounding"
    return f"{found}: the step is {'taken' if taken else 'refused'}, and the radius {radius}."
