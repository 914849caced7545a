"""The Problem: an objective with named parameters, and all that solvers and views may ask of it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers, Mask
from engine.common.errors import InputError, join_names, pluralize
from engine.common.formatting import SUBSCRIPTS, column_label, figure, typeset
from engine.core import capabilities as can
from engine.core.assessment import Advice, Assessment, Remedy, RunEnd
from engine.core.basins import BasinIndex
from engine.core.capabilities import Capability
from engine.core.channels import Channel
from engine.core.objective import Objective, Point
from engine.core.parameters import SliderSpec, Vocabulary
from engine.core.reference import Reference
from engine.core.statement import Math, Statement, Symbol
from engine.core.theory import Spectrum
from engine.core.vectors import length
from engine.core.worksheet import Worksheet

SETTLED = 1e-10
"""By default a run ends when the problem's optimality measure is below this."""
NEAR = 1e-4
"""A point counts as optimal when that measure is below this."""


class LossScale(NamedTuple):
    """A typical loss, and a typical difference of losses, by which a blow-up is recognized."""

    level: float = 0.0
    height: float = 1.0


@dataclass(frozen=True, eq=False)
class Problem(ABC):
    """A minimization problem. A solver moves x: those of the parameters that are not held.

    A subclass must give `title` and `all_names`. Everything else has a default that suits a smooth,
    unconstrained problem, and is overridden where the problem knows better.

    Parameters
    ----------
    objective : Objective
        The loss as a function of x.
    reference : Reference
        What is known of the optimum. `Reference.unknown` will do.
    free : ndarray of int
        The places of x's entries among all the parameters.
    held : ndarray
        Every parameter: the held ones at their values, and the free ones at 0.

    Examples
    --------
    >>> class Spring(Problem):
    ...     title, all_names = "A spring", ("u", "v")
    >>> unknown = Reference.unknown(energy.default_start)  # doctest: +SKIP
    >>> Spring(energy, unknown, np.arange(2), np.zeros(2))  # doctest: +SKIP
    """

    objective: Objective
    reference: Reference
    free: Integers
    held: Floats

    vocabulary: ClassVar = Vocabulary()
    extra_capabilities: ClassVar[tuple[Capability, ...]] = ()
    """What every problem of this class offers, besides what its objective does."""

    # Names and parameters

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def all_names(self) -> tuple[str, ...]:
        """The name of every parameter, held ones too."""

    def symbol(self, j: int) -> str:
        """Return the short symbol of the j-th of all the parameters."""
        name = self.all_names[j]
        return name if len(name) < 3 else f"x{j + 1}".translate(SUBSCRIPTS)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of the free parameters."""
        return tuple(self.all_names[j] for j in self.free)

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """The symbols of the free parameters."""
        return tuple(self.symbol(j) for j in self.free.tolist())

    def label(self, name: str) -> str:
        """Return what a menu or a table calls a parameter."""
        return column_label(name)

    @property
    def labels(self) -> dict[str, str]:
        """The label of each free parameter, by its name."""
        return {name: self.label(name) for name in self.names}

    def axis_title(self, j: int) -> str:
        """Return what an axis calls the j-th free parameter."""
        return " ".join(dict.fromkeys([self.symbols[j], self.names[j]]))

    @property
    def loss_title(self) -> str:
        """What an axis calls the loss."""
        return self.vocabulary.loss

    @property
    def statement(self) -> Statement:
        """What is minimized, as a textbook would state it. By default it names the parameters."""
        symbols = [
            Symbol(self.symbol(j), self.label(name)) for j, name in enumerate(self.all_names)
        ]
        summary = "  ·  ".join([*self.held_values, *map(" ".join, symbols)])
        objective = Math(f"f({self.vocabulary.point})", "f")
        return Statement(self.title, objective, (), tuple(symbols), self.held_values, (summary,))

    @property
    def held_values(self) -> tuple[str, ...]:
        """A phrase for each parameter that is held, with its value."""
        held = np.setdiff1d(np.arange(len(self.held)), self.free).tolist()
        return tuple(f"{self.symbol(j)} is held at {typeset(self.held[j], 6)}" for j in held)

    def start(self, chosen: tuple[float, ...] | None) -> Floats:
        """Return x from a value for each parameter, or for each free one, or else the default."""
        if chosen is None:
            return self.objective.default_start.copy()
        if len(chosen) not in (len(self.free), len(self.held)):
            raise InputError(
                f"The start has {pluralize(len(chosen), 'number')}, but it needs "
                f"{len(self.free)}: for {join_names(self.names)}."
            )
        start = np.array(chosen, dtype=float)
        return start if len(start) == len(self.free) else start[self.free]

    def parameters(self, x: Floats) -> Floats:
        """Return every parameter, held ones too, for one x or for each row of many."""
        complete = np.tile(self.held, (*x.shape[:-1], 1))
        complete[..., self.free] = x
        return complete

    def coefficients(self, x: Floats) -> Floats:
        """Return every parameter in the user's units."""
        return self.parameters(x)

    @property
    def solver_units(self) -> str:
        """The units of x, such as "standardized units". A problem with no table has none."""
        return ""

    @property
    def unscaling(self) -> Floats | None:
        """The matrix that takes all the parameters to the coefficients, if those differ."""
        return None

    def estimates(self, x: Floats) -> Floats:
        """Return the coefficients, with NaN for any that runs away and so estimates nothing."""
        return self.coefficients(x)

    @property
    def sliders(self) -> dict[str, tuple[SliderSpec, float]]:
        """The constants that the user can move, each with its scale and its value."""
        return {}

    def shifted(self, index: int, amount: float, resolution: float) -> dict[str, Any] | None:
        """Return the spec's fields that add an amount to a constraint's right side, if any do.

        The new number needs no digits finer than the `resolution`.
        """
        return None

    @property
    def seed(self) -> int:
        return 0

    # What it offers to solvers and views

    @cached_property
    def capabilities(self) -> frozenset[Capability]:
        smooth = (can.GRADIENT, can.HESSIAN) * self.objective.is_smooth
        plane = (can.TWO_PARAMETERS,) * (len(self.free) > 1)
        return frozenset([can.VALUES, can.PROXIMAL, *smooth, *plane, *self.extra_capabilities])

    def explain_lack(self, capability: Capability) -> tuple[str, str]:
        """Return why a capability is missing: the end of a sentence, and a few words for a menu."""
        if capability == can.GRADIENT and not self.objective.is_smooth:
            return (
                "the L1 penalty has a corner wherever a coefficient is 0",
                "not with an L1 penalty",
            )
        return f"{self.vocabulary.problem} has none", capability.brief

    @property
    def fallback_solvers(self) -> tuple[str, ...]:
        """The names of solvers to offer in place of one that doesn't suit."""
        is_smooth = self.objective.is_smooth
        return ("gradient-descent",) if is_smooth else ("proximal-gradient", "coordinate-descent")

    @property
    def channels(self) -> tuple[Channel, ...]:
        """What a run records at each step, besides the loss and the iterate."""
        return ()

    def row_arithmetic(self, x: Floats, batch: Integers | None) -> Worksheet:
        """Work out the loss and the gradient row by row, given the capability `ROW_ARITHMETIC`.

        It uses the rows of a minibatch, or else all. The last columns are those of the gradient.
        """
        raise NotImplementedError

    def term_sizes(self, x: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        """Return the size of the terms in each entry of x and of the gradient, for `denoised`.

        `sizes` is that of the numbers that x was computed from.
        """
        has_hessian = can.HESSIAN in self.capabilities
        return sizes, np.abs(self.objective.hessian(x)) @ sizes if has_hessian else 0 * sizes

    # What optimal means

    def optimality(self, point: Point) -> float:
        """Return how far a point is from optimal, as a pure number that is 0 at an optimum.

        By default it is the gradient's norm, scaled by `stop_metric` or by that at the usual start.
        """
        gradient = self.objective.steepest(point).gradient
        if self.stop_metric is not None:
            return length(self.stop_metric @ gradient)
        return length(gradient) / (
            length(self.objective.at(self.objective.default_start).gradient) or 1.0
        )

    @property
    def stop_metric(self) -> Floats | None:
        """A matrix M such that `optimality` is ‖M∇f‖, which lets compiled loops work it out."""
        return None

    @property
    def resting_step(self) -> float:
        """The longest step that a method may be about to take, and still count as at rest."""
        reference = self.reference
        return (
            1e-7 * (reference.size + length(reference.parameters)) if reference.exists else math.inf
        )

    @property
    def loss_scale(self) -> LossScale:
        return LossScale()

    def is_optimal(self, point: Point) -> bool:
        return self.optimality(point) < NEAR

    def assess(self, end: RunEnd) -> Assessment:
        """Return what kind of point a run has ended at. By default, its curvature tells."""
        if end.is_lost or not self.is_optimal(end.point):
            return Assessment("slope", remark=f"The loss is {figure(end.point.loss, 4)}.")
        if self.objective.curvature(end.point.x).is_indefinite:
            return Assessment("saddle", "a saddle or a maximum")
        is_best = end.point.loss <= self.reference.loss + NEAR * abs(
            end.first_loss - end.point.loss
        )
        return Assessment("minimum", "the optimum" if is_best else "a stationary point")

    def basin_index(self) -> BasinIndex:
        """Return a fresh index for telling which minimum each run of a map has reached."""
        can_arrive = self.reference.minimum in ("attained", "unknown")
        return BasinIndex(
            self.lowest, lambda x: can_arrive and self.is_optimal(self.objective.at(x))
        )

    # The optimum, and what is wrong

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything that was guessed, dropped or set aside, and what is wrong with the problem."""
        return ()

    @property
    def diagnosis(self) -> str | None:
        """A sentence that says why there is no optimum, if there isn't."""
        return None

    @property
    def lowest(self) -> Floats:
        """The known optima, in rows."""
        return self.reference.parameters[None][: int(self.reference.exists)]

    @property
    def minima(self) -> Floats:
        """The known optima, and after them any local minima."""
        return self.lowest

    @property
    def best_coefficients(self) -> Floats:
        """The optimum in the user's units, with NaN for any entry that has no one best value."""
        best = self.coefficients(self.reference.parameters)
        return best if self.reference.exists else best * np.nan

    @property
    def infinite(self) -> Mask:
        """Which coefficients have no finite best value."""
        return np.zeros(len(self.held), dtype=bool)

    def has_best_value(self, j: int) -> bool:
        """Return whether the j-th free parameter has one value at every optimum."""
        return len(self.lowest) == 1

    @cached_property
    def spectrum(self) -> Spectrum:
        """The curvature at the optimum, from which theory gives step sizes and rates."""
        hessian = (
            self.objective.hessian(self.reference.parameters) if self.reference.exists else None
        )
        return Spectrum(self.objective.size, None, hessian, hessian)

    @property
    def condition_number(self) -> float | None:
        """The condition number of the Hessian at the optimum, as the solver sees it."""
        return self.spectrum.condition_number if self.spectrum.most else None

    def limit_at(self, x: Floats) -> tuple[float, Spectrum]:
        """Return the loss and the curvature of the minimum that a run at x has come to."""
        if self.reference.minimum == "unknown" and self.is_optimal(point := self.objective.at(x)):
            return point.loss, self.spectrum
        return self.reference.loss, self.spectrum

    @property
    def conditioning_remedies(self) -> tuple[Remedy, ...]:
        """Changes to the problem that would lower its condition number."""
        return ()

    @property
    def stall_advice(self) -> Advice | None:
        """Why any solver may stall on this problem, if there is a known reason."""
        return None

    # How it is drawn

    @property
    def usual_view(self) -> Floats | None:
        """The lower and upper corners of the box to show. With none, the runs are framed."""
        return None

    @property
    def units(self) -> Floats:
        """The change in each free parameter that matters about as much as any other's."""
        return np.ones(len(self.free))

    @property
    def default_axes(self) -> tuple[int, ...]:
        """The one or two free parameters that a landscape shows at first."""
        return tuple(range(len(self.free)))[:2]

    def suits_a_profile(self, axes: tuple[int, ...]) -> bool:
        """Return whether minimizing over the other parameters leaves a telling landscape."""
        return False

    @property
    def may_soar(self) -> bool:
        """Whether the loss may span so many decades that a surface needs logarithmic heights."""
        return True

    @property
    def optimum_label(self) -> str:
        return "lowest" if len(self.minima) > len(self.lowest) else self.vocabulary.optimum

    @property
    def landscape_caveats(self) -> tuple[str, ...]:
        """What a viewer must know not to be misled by any landscape of this problem."""
        return tuple(map(self.vocabulary.oriented, filter(None, [self.diagnosis])))
