"""This module writes a landscape's titles, caveats and tooltips."""

import math
import re

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import join_names
from engine.common.formatting import column_label, typeset
from engine.core.problem import Problem
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.principal import PrincipalPlane


def anchor_name(problem: Problem) -> str:
    return "the optimum" if problem.reference.exists else "the last step"


def caveat(plane: Plane, problem: Problem) -> str:
    """Return what a viewer must know not to be misled by the landscape."""
    sentences = []
    if held := sorted(set(range(len(problem.held))) - set(problem.free.tolist())):
        values = (
            f"{column_label(problem.all_names[j], unit=False)} = {typeset(problem.held[j], 6)}"
            for j in held
        )
        units = f", in {problem.solver_units}" * bool(problem.solver_units)
        sentences.append(f"Held at {join_names(values, 3)}{units}.")
    sentences += problem.landscape_caveats
    if problem.reference.minimum == "infimum" and plane.kind == "slice" and len(problem.free) > 2:
        sentences.append("Any rings come from fixing the other parameters.")
    if len(plane.objective.constraints) and plane.objective.size > len(plane.axes):
        sentences.append(_region_caveat(plane))
    if isinstance(plane, PrincipalPlane):
        sentences.append(
            f"The share is of the path’s squared distance from {anchor_name(problem)}."
        )
    return " ".join(filter(None, sentences))


def _region_caveat(plane: Plane) -> str:
    """Say what the shading means when some parameters aren't shown, if they are constrained."""
    x, constraints = plane.anchor, plane.objective.constraints
    normals = constraints.linearize(x + 1e-3 * (1 + np.abs(x))).jacobian
    if plane.directions is None and not np.delete(normals, plane.axes, axis=1).any():
        return ""
    if plane.kind == "profile":
        return "The profile ignores the constraints, which are drawn as at the optimum."
    return "Grey is infeasible within this slice. A feasible step off the slice may appear on grey."


def meaning(plane: Plane, problem: Problem, through_iterate: bool = False) -> str:
    """Return in plain words what a plane's heights are."""
    loss = problem.vocabulary.the_loss.replace("The", "the")
    if isinstance(plane, PrincipalPlane):
        return f"This is {loss} on the flat cut that lies closest to the path."
    if len(plane.hidden):
        return (
            f"Each height is the least that {loss} can be there, over the parameters that aren’t "
            "shown. So a step that goes down can seem to climb."
        )
    if plane.objective.size > len(plane.axes):
        through = "the iterate" if through_iterate else anchor_name(problem)
        return f"This is {loss} with the parameters that aren’t shown fixed as at {through}."
    return f"No free parameter is hidden, so each height is exactly {loss}."


def excess_words(plane: Plane, x: Floats, loss: float) -> str:
    """Say how far the plane's height, where an iterate is drawn, is from the iterate's loss."""
    if (excess := plane.excess(x, loss)) == 0 or not math.isfinite(excess):
        return ""
    side = "above" if excess > 0 else "below"
    return f"At the iterate, the {plane.kind} is {typeset(abs(excess), 3)} {side} the true value."


def describe(plane: Plane, problem: Problem, through_iterate: bool = False) -> str:
    """Return a title that says which part of the loss the plane shows."""
    if isinstance(plane, PrincipalPlane):
        return f"Principal plane: {_share_words(plane.share)}"
    hidden = [
        column_label(name, unit=False)
        for j, name in enumerate(problem.names)
        if j not in plane.axes
    ]
    if not hidden:
        kind = "Contours" if len(plane.axes) > 1 else "Graph"
        if not problem.vocabulary.is_symbolic:
            return f"{kind} of the {problem.vocabulary.loss}"
        return f"{kind} of {problem.vocabulary.loss}({', '.join(problem.all_names)})"
    others = hidden[0] if len(hidden) == 1 else f"{len(hidden)} others"
    if plane.kind == "profile":
        return f"Profile over {others}"
    if len(hidden) == 1:
        value = float(np.delete(plane.anchor, plane.axes)[0])
        is_noise = abs(value) < 1e-13 * np.abs(plane.anchor).max()
        return f"Slice at {others} = {typeset(0.0 if is_noise else value)}"
    return f"Slice at {'the iterate' if through_iterate else anchor_name(problem)}"


def widest(title: str) -> str:
    """Return a title with its last number at full width, to reserve room while that changes."""
    return re.sub(r"−?\d[\d.,e−]*$", "−0.0000", title)


def _share_words(share: float | None) -> str:
    """Format a share of the path, rounded down so that only a planar path gets 100%."""
    if share is None:
        return "no path to fit"
    if share > 1 - 1e-12:
        return "100% of the path"
    return f"{math.floor(10_000 * share) / 100:g}% of the path"


def read_out(problem: Problem, plane: Plane, place: tuple[float, ...]) -> list[str]:
    """Return the tooltip for a place: the plane's exact height, and the coordinates."""
    losses, hidden = plane.heights(np.array([place]))
    values = [*zip(plane.axes, place, strict=True)]
    if len(plane.hidden) == 1:
        values.append((int(plane.hidden[0]), float(hidden[0, 0])))
    where = (f"{problem.symbols[j]} = {typeset(value)}" for j, value in values)
    if plane.directions is not None:
        where = (f"{name} = {typeset(value)}" for name, value in zip("uv", place, strict=True))
    height = problem.vocabulary.loss_of(typeset(float(losses[0]), 6))
    return [height if losses[0] < np.inf else "undefined, or too large", "   ".join(where)]


def axis_titles(plane: Plane, problem: Problem) -> list[str]:
    if plane.directions is None:
        return [problem.axis_title(j) for j in plane.axes]
    pairs = zip("uv", plane.directions, strict=True)
    return [f"{name}: {_linear_combination(direction, problem)}" for name, direction in pairs]


def _linear_combination(direction: Floats, problem: Problem) -> str:
    """Write a direction as its largest term, and the next unless that is nine tenths of it."""
    order = np.argsort(-np.abs(direction), kind="stable")
    largest = order[: 1 if direction[order[0]] ** 2 > 0.9 else 2]
    parts = (f"{direction[j]:+.2f} {column_label(problem.names[j], unit=False)}" for j in largest)
    words = " ".join(f"{part[0].replace('-', '−')} {part[1:]}" for part in parts).removeprefix("+ ")
    words = f"−{words[2:]}" if words.startswith("−") else words
    return words + " + …" * bool((direction[largest] ** 2).sum() < 0.9999)
