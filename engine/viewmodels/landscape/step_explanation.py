"""This module prepares a step for display: its anatomy, formula and numbers."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import denoised, digits_to_distinguish, typeset
from engine.common.values import Bounds
from engine.core import capabilities as can
from engine.core.anatomy import (
    Anatomy,
    Arrow,
    Bars,
    Ellipse,
    Marker,
    Phase,
    Polygon,
    Polyline,
    Section,
    UpdateFormula,
)
from engine.core.objective import Objective
from engine.core.problem import Problem
from engine.core.step_words import gradient_input
from engine.running.run import Run
from engine.running.stepper import LOSS, X
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.region import printed
from engine.viewmodels.rounding import levelled, term_sizes
from engine.viewmodels.step_numbers import in_notation, without_noise
from engine.viewmodels.typesetting import GlyphOutline, outline


class StepExplanation(NamedTuple):
    """A StepExplanation is one step's anatomy, with its formula typeset and ready to draw."""

    run: Run
    step: int
    """It leads from this iterate to the next."""
    anatomy: Anatomy
    formula: UpdateFormula
    """The formula as it is shown: in the problem's notation, and without rounding noise."""
    losses: tuple[float, float]
    outlines: dict[str, GlyphOutline]
    """The typeset terms are keyed by their LaTeX."""
    slope: float = math.nan
    """The slope at the iterate is known only if there is just one parameter."""

    def is_across(self, axes: tuple[int, ...]) -> bool:
        """Return whether the step moves only parameters that these axes hide."""
        moves = np.ptp(self.waypoints, axis=0)
        return bool(moves.any() and not moves[list(axes)].any())

    def quoted(self, axes: tuple[int, ...]) -> tuple[int, ...]:
        """Return the parameters whose numbers come first, where not all can be seen."""
        if self.is_across(axes):
            return int(np.ptp(self.waypoints, axis=0).argmax()), axes[0]
        return axes

    @property
    def change_of_loss(self) -> str:
        before, after = self.losses
        digits = max(digits_to_distinguish(before, after, 10), 6)
        words = self.run.problem.vocabulary
        name = words.loss
        name = f"best {name}" if self.run.solver.shapes else name  # of a simplex's vertices
        if typeset(before, digits) == typeset(after, digits):
            return f"{name} stays at {typeset(before, digits)}"
        name += ":" * words.is_symbolic
        return f"{name} {typeset(before, digits)} → {typeset(after, digits)}"

    @property
    def waypoints(self) -> Floats:
        """Return the points that the move goes through, from one iterate to the next."""
        formula = self.anatomy.formula
        return np.array([formula.origin.value, *(arrow.end for arrow in formula.arrows)])

    def surroundings(self, plane: Plane) -> Floats:
        """Return the places on a plane that the shapes of any phase reach."""
        return np.vstack([plane.project(self.waypoints), *self._reaches(plane)])

    def _reaches(self, plane: Plane) -> Iterator[Floats]:
        for shape in (shape for phase in self.anatomy.phases for shape in phase.shapes):
            match shape:
                case Arrow(start, end):
                    yield plane.project(np.array([start, end]))
                case Marker(place):
                    yield plane.project(place[None])
                case Polyline(places) | Polygon(places):
                    yield plane.project(places)
                case Ellipse(centre):
                    reach = np.sqrt(np.abs(_spread_on(plane, shape).diagonal()))
                    yield plane.project(centre) + np.array([-reach, reach])


@np.errstate(all="ignore")
def explain_step(run: Run, step: int) -> StepExplanation:
    anatomy, problem, objective = run.explain(step), run.problem, run.problem.objective
    *earlier, here, there = run.trace.between(max(step - 1, 0), step + 1).rows
    point = run.solver.view_of(objective).at(here[X:].copy())
    before = term_sizes(problem, point, earlier[0][X:] if earlier else None)
    after = term_sizes(problem, objective.at(there[X:].copy()), point.x)
    formula = anatomy.formula
    if not formula.inputs and can.GRADIENT in run.solver.needs:
        formula = formula._replace(inputs=(gradient_input(point.gradient),))
    formula = in_notation(without_noise(formula, before, after), problem)
    first_loss = float(run.trace.row(0)[LOSS])
    phases = tuple(_for_display(phase, problem, first_loss, after.x) for phase in anatomy.phases)
    texts = filter(None, [*(term.latex for term in formula.terms), formula.where])
    return StepExplanation(
        run,
        step,
        anatomy._replace(phases=phases),
        formula,
        (denoised(float(here[LOSS]), before.loss), denoised(float(there[LOSS]), after.loss)),
        {latex: outline(latex) for latex in texts},
        _slope(objective, anatomy.formula.origin.value),
    )


def _slope(objective: Objective, x: Floats) -> float:
    return float(objective.steepest(objective.at(x)).gradient[0]) if len(x) == 1 else math.nan


def _for_display(phase: Phase, problem: Problem, first_loss: float, sizes: Floats) -> Phase:
    """Return a phase with no noise in its graph, and with a symbol such as f for "the loss"."""
    sentence, inset, words = phase.sentence, phase.inset, problem.vocabulary
    shapes = phase.shapes
    for label in sorted(problem.objective.constraints.labels, key=len, reverse=True):
        sentence = sentence.replace(label, printed(label)) if label in sentence else sentence
    if words.sign < 0:
        sentence = _of_the_negative(sentence)
        shapes = tuple(
            each if isinstance(each, Polygon) else each._replace(label=_of_the_negative(each.label))
            for each in shapes
        )
    if words.is_symbolic:
        sentence = re.sub(r"\b[Tt]he loss\b", words.loss, sentence)
    if isinstance(inset, Section):
        name = words.loss if words.is_symbolic else "loss"
        curves = (e._replace(label=name) if e.label == "loss" else e for e in inset.curves)
        inset = levelled(inset._replace(curves=tuple(curves)), first_loss)
        inset = inset if len(inset.curves) > 1 else inset._replace(lowest=math.inf)
    elif isinstance(inset, Bars) and inset.names:
        inset = inset._replace(names=tuple(map(printed, inset.names)))
    elif isinstance(inset, Bars) and inset.before is not None:
        inset = Bars(inset.title, denoised(inset.values, sizes), denoised(inset.before, sizes))
    return phase._replace(sentence=sentence, shapes=shapes, inset=inset)


def _of_the_negative(words: str) -> str:
    """Return words on the derivatives of f as words on those of −f, which is what is minimized."""
    words = re.sub(r"\b[Tt]he (gradient|Hessian)(?=[ ,.])(?! step| approx)", r"\g<0> of −f", words)
    words = re.sub("(−?)∇f", lambda found: "∇f" if found[1] else "−∇f", words)
    return words.replace("gradient’s direction", "gradient of −f")


def _spread_on(plane: Plane, ellipse: Ellipse) -> Floats:
    if plane.directions is None:
        return ellipse.spread[np.ix_(plane.axes, plane.axes)]
    with np.errstate(all="ignore"):
        return plane.directions @ ellipse.spread @ plane.directions.T


def project_ellipse(ellipse: Ellipse, plane: Plane) -> Floats:
    """Return the outline of an ellipse's projection onto a plane."""
    spread = _spread_on(plane, ellipse)
    if not np.isfinite(spread).all():
        return np.empty((0, 2))
    values, turn = np.linalg.eigh(spread)
    angles = np.linspace(0, 2 * np.pi, 181)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    return np.asarray(plane.project(ellipse.centre) + (circle * np.sqrt(values.clip(0))) @ turn.T)


def section_bounds(graph: Section) -> Bounds | None:
    """Return bounds for a line section, cutting off a steep rise so that the dip stays visible."""
    across, losses = graph.curves[0].points.T
    losses = losses[np.isfinite(losses)]
    if len(losses) == 0 or not 0 < across[-1] - across[0] < 1e300:
        return None
    low, first = min(float(losses.min()), graph.lowest), float(losses[0])
    kept = [spot.place[1] for spot in graph.spots if not spot.refused and spot.place[1] < 1e300]
    high = min(float(losses.max()), max([first + 1.5 * (first - low), *kept]))
    high = high if high > low else min(float(losses.max()), 1e300)
    room, margin = max(high - low, 64 * math.ulp(high), 1e-300), 0.04 * (across[-1] - across[0])
    below = (0.08 if low == graph.lowest else 0.3) * room
    return Bounds(across[0] - margin, across[-1] + margin, low - below, low + 1.25 * room)


def describe_guess(explanation: StepExplanation, plane: Plane, guess: tuple[float, ...]) -> str:
    origin, arrival = plane.project(explanation.waypoints[[0, -1]])
    miss, stride = math.dist(guess, arrival), math.dist(origin, arrival)
    share = f", {typeset(100 * miss / stride, 2)}% of the step’s length" if stride else ""
    return f"The guess was {typeset(miss, 2)} off{share}."
