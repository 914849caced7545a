"""What the pictures call their planes, parameters, columns and classes."""

import numpy as np

from engine.analysis.plane import Plane
from engine.data.sample import Sample
from engine.errors import listing
from engine.fit import Fit
from engine.problem import Problem
from engine.wording import prose, typeset

SCALED = {"standard": "standardized", "minmax": "0 to 1", "center": "centred", "none": ""}


def anchor_name(problem: Problem) -> str:
    return "the optimum" if problem.reference.exists else "the last step"


def caveat(plane: Plane, problem: Problem) -> str:
    """What a viewer must know not to be misled by the landscape."""
    sentences = []
    if held := sorted(set(range(len(problem.held))) - set(problem.free.tolist())):
        values = (
            f"{prose(problem.all_names[j], unit=False)} = {typeset(problem.held[j], 6)}"
            for j in held
        )
        sentences.append(f"Held at {listing(values, 3)}.")
    if not problem.reference.exists:
        is_fit = isinstance(problem, Fit)
        sentences.append(
            "No optimum: the loss falls for ever." if is_fit else problem.diagnosis or ""
        )
        if plane.kind == "slice" and len(problem.free) > 2:
            sentences.append("Any rings come from fixing the other parameters.")
    return " ".join(sentences)


def describe(plane: Plane, problem: Problem, through_iterate: bool = False) -> str:
    """What the picture shows, since with more than two parameters no plane shows everything."""
    hidden = [
        prose(name, unit=False) for j, name in enumerate(problem.names) if j not in plane.axes
    ]
    if not hidden:
        return "Every free parameter" if isinstance(problem, Fit) else "The whole function"
    others = hidden[0] if len(hidden) == 1 else f"{len(hidden)} others"
    if plane.kind == "profile":
        return (
            f"Profile: {others} at best" if hidden[1:] else f"Profile: best {others} at each point"
        )
    through = "the iterate" if through_iterate else anchor_name(problem)
    if len(hidden) == 1:
        others = f"{others} {typeset(float(np.delete(plane.anchor, plane.axes)[0]))}"
        return f"Slice through {through}: {others}"
    return f"Slice through {through}: {others} fixed"


def read_out(problem: Problem, plane: Plane, place: tuple[float, ...]) -> list[str]:
    """The exact height of the plane at a place, and where that is."""
    losses, hidden = plane.heights(np.array([place]))
    values = [*zip(plane.axes, place, strict=True)]
    if len(plane.hidden) == 1:
        values.append((int(plane.hidden[0]), float(hidden[0, 0])))
    where = (f"{problem.symbols[j]} = {typeset(value)}" for j, value in values)
    height = f"{'loss' if isinstance(problem, Fit) else 'f ='} {typeset(float(losses[0]), 6)}"
    return [height if losses[0] < np.inf else "undefined, or too large", "   ".join(where)]


def parameter_title(problem: Problem, parameter: int) -> str:
    if not isinstance(problem, Fit):
        return problem.names[parameter]
    design, j = problem.design, int(problem.free[parameter])
    term, scaled = design.terms[j], SCALED[design.sample.model.scale]
    symbol = problem.symbols[parameter]
    if not term.factors:
        return f"{symbol}  intercept"
    if design.sample.model.scale in ("standard", "minmax"):
        return f"{symbol}  {prose(term.name, unit=False)} ({scaled})"
    return f"{symbol}  {column_title(design.sample, term.name)}{', centred' * bool(scaled)}"


def class_title(sample: Sample, name: str) -> str:
    """A class such as 1 or yes means nothing without its column: "disease = yes"."""
    bare = len(name) <= 3 or not name[0].isalpha() or name.lower() in ("true", "false")
    return f"{prose(sample.target)} = {name}" if bare else name


def column_title(sample: Sample, name: str) -> str:
    return prose(name, divisor=sample.divisor(name))
