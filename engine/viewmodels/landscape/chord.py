"""This module compares a function with one of its chords, which can show that it isn't convex."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.formatting import typeset
from engine.common.progress import Progress, no_progress
from engine.common.values import LARGEST, Bounds
from engine.viewmodels.landscape.plane import Plane

SAMPLES, COSTLY_SAMPLES = 401, 61
AFFORDABLE_WORK = 100_000
LEGEND = "One chord can disprove convexity, but never prove it."


class Chord(NamedTuple):
    """A Chord has the heights of a plane along the straight line from A to B."""

    places: Floats
    """The evenly spaced places are rows of the plane's coordinates."""
    heights: Floats
    """A height is NaN where the function is undefined."""
    noise: float
    """A rise above the chord that is no more than this may be rounding."""

    @property
    def shares(self) -> Floats:
        return np.linspace(0, 1, len(self.heights))

    @property
    def line(self) -> Floats:
        """The chord's own height at each place."""
        return np.asarray((1 - self.shares) * self.heights[0] + self.shares * self.heights[-1])

    @property
    def is_above(self) -> Mask:
        return np.asarray(self.heights - self.line > self.noise)

    @property
    def verdict(self) -> str:
        if np.isnan(self.line).any():
            return "Undefined, or huge, at an end."
        if self.is_above.any():
            rise = float(np.nanmax(self.heights - self.line))
            return f"Not convex: {typeset(rise, 2)} above the chord."
        if np.isnan(self.heights).any():
            return "Not convex: undefined on the way."
        return "No point found above this chord."


def chord_ends(chosen: tuple[float, ...] | None, bounds: Bounds, dimensions: int) -> Floats:
    """Return A and B as rows: those chosen, if they suit the plane, or else two across the view."""
    if chosen and len(chosen) == 2 * dimensions:
        return np.reshape(chosen, (2, dimensions)).astype(float)
    low, high = np.array(bounds.corners)
    ends = low + np.array([[0.25, 0.35], [0.75, 0.6]]) * (high - low)
    return rounded_to_view(ends, bounds)[:, :dimensions]


def rounded_to_view(places: Floats, bounds: Bounds) -> Floats:
    """Round rows of x and y to the digits that a view of this size can show."""
    spans = np.ptp(bounds.corners, axis=0)
    digits = (3 - np.floor(np.log10(spans))).astype(int).tolist()
    return np.array(
        [[*map(round, place, digits)] for place in places.clip(-LARGEST, LARGEST).tolist()]
    )


@np.errstate(all="ignore")
def sample_chord(plane: Plane, ends: Floats, progress: Progress = no_progress) -> Chord:
    """Sample a plane from A to B. A convex loss has convex slices and profiles, so one will do."""
    objective = plane.objective
    is_costly = len(plane.hidden) or objective.work > AFFORDABLE_WORK
    places = np.linspace(ends[0], ends[1], COSTLY_SAMPLES if is_costly else SAMPLES)
    heights = plane.heights(places, progress=progress)[0]
    heights = np.where(np.abs(heights) < 1e150, heights, np.nan)
    if objective.is_convex or np.isnan(heights).all():
        return Chord(places, heights, np.inf)
    # Rounding is measured too, from places too close together for the function to bend between.
    nudge = 1e-9 * (ends[1] - ends[0]) + 4 * np.spacing(np.abs(places))
    before, after = (plane.heights(places + way * nudge)[0] for way in (-1, 1))
    jitter = np.nan_to_num(np.abs(before + after - 2 * heights), posinf=0)
    size, spread = np.nanmax(np.abs(heights)), np.nanmax(heights) - np.nanmin(heights)
    noise = 16 * np.spacing(size) + 1e-12 * spread + 8 * np.quantile(jitter, 0.9)
    return Chord(places, heights, float(noise))
