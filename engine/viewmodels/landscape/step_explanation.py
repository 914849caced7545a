"""This module prepares a step for display: its anatomy, formula and numbers."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.common.values import Bounds
from engine.core.anatomy import (
    Anatomy,
    Arrow,
    Ellipse,
    FormulaTerm,
    Marker,
    Phase,
    Polygon,
    Polyline,
    Section,
)
from engine.core.step_words import GRADIENT
from engine.running.run import Run
from engine.running.stepper import LOSS
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.typesetting import GlyphOutline, outline


class StepExplanation(NamedTuple):
    """A StepExplanation is one step's anatomy, with its formula typeset and ready to draw."""

    run: Run
    step: int
    """It leads from this iterate to the next."""
    anatomy: Anatomy
    losses: tuple[float, float]
    outlines: dict[str, GlyphOutline]
    """The typeset terms are keyed by their LaTeX."""
    slope: float = math.nan
    """The slope at the iterate is known only if there is just one parameter."""

    @property
    def terms(self) -> tuple[FormulaTerm, ...]:
        result, origin, parts, *_ = self.anatomy.formula
        spaced = (part._replace(latex=rf"{part.latex[0]}\;{part.latex[1:]}") for part in parts)
        terms = result, origin._replace(latex=rf"=\;{origin.latex}"), *spaced
        return tuple(term._replace(latex=self._lettered(term.latex)) for term in terms)

    @property
    def where(self) -> str:
        return self._lettered(self.anatomy.formula.where)

    def _lettered(self, latex: str) -> str:
        """Return LaTeX in the problem's notation: its own letter, and primes on a curve."""
        latex = latex.replace(r"\beta_k", r"\point^{(k)}").replace(
            r"\beta_{k+1}", r"\point^{(k+1)}"
        )
        if not self._is_on_a_curve:
            return latex.replace(r"\point", f" {self.run.problem.vocabulary.point}")
        latex = latex.replace(f"H^{{-1}}{GRADIENT}", rf"{GRADIENT}/\nabla^2 f(\point^{{(k)}})")
        latex = "" if latex.startswith("H=") else latex
        latex = latex.replace(r"\nabla^2 f", " f''").replace(r"\nabla f", " f'")
        return latex.replace(r"'^{\,2}", r"'{}^{2}").replace("'_", "'{}_").replace(r"\point", " x")

    def is_across(self, axes: tuple[int, ...]) -> bool:
        """Return whether the step moves only parameters that these axes hide."""
        moves = np.ptp(self.waypoints, axis=0)
        return bool(moves.any() and not moves[list(axes)].any())

    def quoted(self, axes: tuple[int, ...]) -> tuple[int, ...]:
        """Return the parameters whose numbers stand beneath the formula."""
        if self.is_across(axes):
            return int(np.ptp(self.waypoints, axis=0).argmax()), axes[0]
        return axes

    @property
    def change_of_loss(self) -> str:
        before, after = self.losses
        digits = digits_to_distinguish(before, after, 10)
        words = self.run.problem.vocabulary
        name = words.loss + ":" * words.is_symbolic
        name = f"best {name}" if self.run.solver.shapes else name  # of a simplex's vertices
        return f"{name} {typeset(before, digits)} → {typeset(after, digits)}"

    @property
    def numbers(self) -> str:
        numbers = self.anatomy.formula.numbers.items()
        text = ",  ".join(f"{symbol} = {typeset(value, 3)}" for symbol, value in numbers)
        return text.replace("‖∇f‖", "|f′|") if self._is_on_a_curve else text

    @property
    def _is_on_a_curve(self) -> bool:
        return self.run.problem.objective.size == 1 and self.run.problem.vocabulary.is_symbolic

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


def explain_step(run: Run, step: int) -> StepExplanation:
    before, after = run.trace.between(step, step + 1).rows[:, LOSS].tolist()
    explanation = StepExplanation(run, step, run.explain(step), (before, after), {})
    objective = run.problem.objective
    if (words := run.problem.vocabulary).is_symbolic:
        phases = tuple(_with_symbol(phase, words.loss) for phase in explanation.anatomy.phases)
        explanation = explanation._replace(anatomy=explanation.anatomy._replace(phases=phases))
    if objective.size == 1:
        slope = objective.steepest(objective.at(explanation.waypoints[0])).gradient[0]
        explanation = explanation._replace(slope=float(slope))
    texts = filter(None, [*(term.latex for term in explanation.terms), explanation.where])
    return explanation._replace(outlines={latex: outline(latex) for latex in texts})


def _with_symbol(phase: Phase, symbol: str) -> Phase:
    """Return a phase with a function's symbol, such as f, in place of "the loss"."""
    inset = phase.inset
    if isinstance(inset, Section):
        curves = (inset.curves[0]._replace(label=symbol), *inset.curves[1:])
        inset = inset._replace(curves=curves)
    return phase._replace(sentence=re.sub(r"\b[Tt]he loss\b", symbol, phase.sentence), inset=inset)


def digits_to_distinguish(a: float, b: float, most: int) -> int:
    """Return enough digits to show two of the difference between two numbers."""
    if a == b or not math.isfinite(a - b):
        return 4
    return min(max(2 + math.ceil(math.log10(max(abs(a), abs(b)) / abs(a - b))), 4), most)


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
    low, first = float(losses.min()), float(losses[0])
    kept = [spot.place[1] for spot in graph.spots if not spot.refused and spot.place[1] < 1e300]
    high = min(float(losses.max()), max([first + 1.5 * (first - low), *kept]))
    high = high if high > low else min(float(losses.max()), 1e300)
    room, margin = max(high - low, 64 * math.ulp(high), 1e-300), 0.04 * (across[-1] - across[0])
    return Bounds(across[0] - margin, across[-1] + margin, low - 0.3 * room, low + 1.25 * room)


def describe_guess(explanation: StepExplanation, plane: Plane, guess: tuple[float, ...]) -> str:
    origin, arrival = plane.project(explanation.waypoints[[0, -1]])
    miss, stride = math.dist(guess, arrival), math.dist(origin, arrival)
    share = f", {typeset(100 * miss / stride, 2)}% of the step’s length" if stride else ""
    return f"The guess was {typeset(miss, 2)} off{share}."
