"""A step made ready to show: its anatomy, its typeset formula, and what is said around it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.fit import Fit
from engine.running.driver import Run
from engine.running.loops import LOSS
from engine.scene import Bounds
from engine.solvers.anatomy import Anatomy, Arrow, Ellipse, Polygon, Section, Spot, Term, Track
from engine.typesetting import Outline, outline
from engine.wording import typeset


class Told(NamedTuple):
    run: Run
    step: int
    """It leads from this iterate to the next."""
    anatomy: Anatomy
    losses: tuple[float, float]
    outlines: dict[str, Outline]
    """By their LaTeX."""

    @property
    def terms(self) -> tuple[Term, ...]:
        result, origin, parts, _, _ = self.anatomy.formula
        spaced = (part._replace(latex=rf"{part.latex[0]}\;{part.latex[1:]}") for part in parts)
        terms = result, origin._replace(latex=rf"=\;{origin.latex}"), *spaced
        return tuple(term._replace(latex=self._lettered(term.latex)) for term in terms)

    @property
    def where(self) -> str:
        return self._lettered(self.anatomy.formula.where)

    def _lettered(self, latex: str) -> str:
        """A function's point is x, and not a model's β."""
        if isinstance(self.run.problem, Fit):
            return latex
        return latex.replace(
            r"\beta", r"\mathbf{x}" if self.run.problem.objective.size > 1 else " x"
        )

    def is_across(self, axes: tuple[int, ...]) -> bool:
        """Whether the step moves only parameters that these axes hide."""
        moves = np.ptp(self.course, axis=0)
        return bool(moves.any() and not moves[list(axes)].any())

    def quoted(self, axes: tuple[int, ...]) -> tuple[int, ...]:
        """The parameters whose numbers stand beneath the formula."""
        if self.is_across(axes):
            return int(np.ptp(self.course, axis=0).argmax()), axes[0]
        return axes

    @property
    def change_of_loss(self) -> str:
        before, after = self.losses
        digits = digits_to_part(before, after, 10)
        name = "loss" if isinstance(self.run.problem, Fit) else "f"
        return f"{name} {typeset(before, digits)} → {typeset(after, digits)}"

    @property
    def numbers(self) -> str:
        numbers = self.anatomy.formula.numbers.items()
        return ",  ".join(f"{symbol} = {typeset(value, 3)}" for symbol, value in numbers)

    @property
    def course(self) -> Floats:
        """The places that the move itself goes through."""
        formula = self.anatomy.formula
        return np.array([formula.origin.value, *(arrow.end for arrow in formula.arrows)])

    def surroundings(self, axes: tuple[int, ...]) -> Floats:
        """On these axes, the places that the shapes of any phase reach."""
        return np.vstack([self.course[:, axes], *self._reaches(list(axes))])

    def _reaches(self, axes: list[int]) -> Iterator[Floats]:
        for shape in (shape for phase in self.anatomy.phases for shape in phase.shapes):
            match shape:
                case Arrow(start, end):
                    yield np.array([start[axes], end[axes]])
                case Spot(place):
                    yield place[None, axes]
                case Track(places) | Polygon(places):
                    yield places[:, axes]
                case Ellipse(centre, spread):
                    reach = np.sqrt(np.abs(spread.diagonal()[axes]))
                    yield np.array([centre[axes] - reach, centre[axes] + reach])


def tell(run: Run, step: int) -> Told:
    before, after = run.trace.between(step, step + 1).rows[:, LOSS].tolist()
    told = Told(run, step, run.explain(step), (before, after), {})
    texts = filter(None, [*(term.latex for term in told.terms), told.where])
    return told._replace(outlines={latex: outline(latex) for latex in texts})


def digits_to_part(a: float, b: float, most: int) -> int:
    """Enough to show two digits of the difference between two numbers."""
    if a == b or not math.isfinite(a - b):
        return 4
    return min(max(2 + math.ceil(math.log10(max(abs(a), abs(b)) / abs(a - b))), 4), most)


def shadow(ellipse: Ellipse, axes: tuple[int, ...]) -> Floats:
    """The outline of an ellipse's projection onto two axes."""
    spread = ellipse.spread[np.ix_(axes, axes)]
    if not np.isfinite(spread).all():
        return np.empty((0, 2))
    values, turn = np.linalg.eigh(spread)
    angles = np.linspace(0, 2 * np.pi, 181)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    return np.asarray(ellipse.centre[list(axes)] + (circle * np.sqrt(values.clip(0))) @ turn.T)


def section_bounds(graph: Section) -> Bounds | None:
    """A loss that soars is cut off, so that the dip in it stays visible."""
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


def judge_guess(told: Told, axes: tuple[int, ...], guess: tuple[float, ...]) -> str:
    origin, landing = told.course[[0, -1]][:, axes]
    miss, stride = math.dist(guess, landing), math.dist(origin, landing)
    share = f", {typeset(100 * miss / stride, 2)}% of the step’s length" if stride else ""
    return f"The guess was {typeset(miss, 2)} off{share}."
