"""The settings of the built-in views. In a lesson file they all stand in one table, `views`."""

import math
from typing import Literal

from engine.common.values import LARGEST, Bounds, Value, require

PlaneKind = Literal["profile", "slice"]
PlaneName = Literal["profile", "slice", "iterate", "principal"]
"""The last two are slices: through the iterate at the cursor, and along the path in focus."""
OverlayName = Literal["gradient", "hessian", "nonconvex", "values", "saddles", "chord"]
Quantity = Literal["gap", "loss", "gradient", "parameter"]
Cost = Literal["steps", "evaluations", "seconds"]
HeightScale = Literal["linear", "logarithmic"]
TypedRow = tuple[tuple[str, str | float], ...]
"""Pairs of a column's name and a value, as the table would hold it."""
LEAST_ELEVATION = 5.0


class LossSettings(Value, frozen=True):
    curve: Quantity = "gap"
    curve_parameter: str | None = None
    channel: str | None = None
    """A channel to show in place of the curve, if a run records it."""
    against: Cost = "steps"
    log_steps: bool | None = None
    first_steps: int | None = None
    """How many steps are shown, if not all."""

    def __post_init__(self) -> None:
        require((self.first_steps or 1) > 0, "The first steps can't be fewer than 1.")


class LandscapeSettings(Value, frozen=True):
    plane: PlaneName | None = None
    axes: tuple[str, str] | None = None
    bounds: Bounds | None = None
    overlays: tuple[OverlayName, ...] = ()
    chord: tuple[float, ...] | None = None
    """The coordinates of one end of the overlay "chord", and then those of the other."""

    def __post_init__(self) -> None:
        if bounds := self.bounds:
            spans = bounds.right - bounds.left, bounds.top - bounds.bottom
            require(all(0 < span < math.inf for span in spans), "A range needs two different ends.")
        require(not self.axes or self.axes[0] != self.axes[1], "The two axes must differ.")
        if self.chord is not None:
            is_whole = len(self.chord) in (2, 4) and all(abs(x) <= LARGEST for x in self.chord)
            require(is_whole, "A chord needs its two ends: two numbers on a curve, or else four.")


class SurfaceSettings(Value, frozen=True):
    azimuth: float = -18.0
    elevation: float = 50.0
    """These two are the degrees around and above the surface from which it is seen."""
    heights: HeightScale | None = None

    def __post_init__(self) -> None:
        require(abs(self.azimuth) <= 360, "The azimuth must be from −360 to 360 degrees.")
        require(LEAST_ELEVATION <= self.elevation <= 90, "The elevation must be 5 to 90 degrees.")


class SweepSettings(Value, frozen=True):
    map_settings: tuple[str, ...] = ()
    """The one or two settings of the settings map."""
    map_ranges: tuple[tuple[str, float, float], ...] = ()
    """The least and the most of a parameter on the start map, or of a setting on the other."""
    map_steps: int | None = None
    """The most steps of one run on either of those maps."""

    def __post_init__(self) -> None:
        mapped = len(self.map_settings)
        require(len({*self.map_settings}) == mapped <= 2, "Map one setting, or two that differ.")
        for name, low, high in self.map_ranges:
            is_wide = 1e-12 * max(abs(low), 1 / LARGEST) < high - low <= LARGEST
            require(is_wide, f"The range of {name} needs two different ends, the lower first.")
        is_budget = self.map_steps is None or 1 <= self.map_steps <= 1_000_000
        require(is_budget, "A map's most steps must be from 1 to 1,000,000.")


class KktSettings(Value, frozen=True):
    kkt_point: tuple[float, ...] | None = None
    """The conditions are tested on the boundary near these free parameters, not at the iterate."""

    def __post_init__(self) -> None:
        is_finite = all(abs(each) <= LARGEST for each in self.kkt_point or ())
        require(is_finite, f"The KKT view's point needs finite numbers, within ±{LARGEST:g}.")


class DualSettings(Value, frozen=True):
    priced: tuple[int, ...] = ()
    """The one or two constraints that get a multiplier, counted from 1."""
    multipliers: tuple[float, ...] = ()
    """Their values that are marked, if not the best."""
    dual_plots: Literal["both", "function", "sensitivity"] = "both"

    def __post_init__(self) -> None:
        are_two = len({*self.priced}) == len(self.priced) <= 2 and min(self.priced, default=1) > 0
        require(are_two, "Price one constraint, or two that differ. They are counted from 1.")
        are_finite = all(abs(each) <= LARGEST for each in self.multipliers)
        require(are_finite and len(self.multipliers) <= 2, "Mark one or two finite multipliers.")


class PredictionSettings(Value, frozen=True):
    map_features: tuple[str, ...] | None = None
    judged: Literal["train", "test"] | None = None
    """The rows on which predictions are evaluated: by default the test rows, if there are any."""
    cutoff: float = 0.5
    """A row is predicted to be positive where its probability is above this."""
    new_row: TypedRow | None = None
    """The values of a row to predict, if one is wanted. Other features take typical values."""
    all_terms: bool = False
    """Whether the table of coefficients has the whole Results page."""

    def __post_init__(self) -> None:
        require(0 < self.cutoff < 1, "The cutoff must be between 0 and 1.")


class IterateSettings(Value, frozen=True):
    units: Literal["solver", "table"] = "solver"
    """Whether the iterates are listed as the solver sees them, or in the table's units."""


class DataSettings(Value, frozen=True):
    all_rows: bool = False
    """Whether the Data page describes the whole table, and not just the rows that are used."""
    paired: tuple[str, ...] = ()
    histograms: tuple[str, ...] = ()
    """The columns of the pairs plot and of the two histograms. An empty name is left to Talweg."""
