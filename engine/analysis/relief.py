"""A plane surveyed for drawing, coarse first and then sharp: bands of height and their contours."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import contourpy
import numpy as np

from engine.analysis.plane import Plane
from engine.arrays import Floats
from engine.progress import Progress, quietly
from engine.scene import Bounds

GRIDS = (9, 17, 33, 65, 129, 257)
FINE = 321
"""Every grid is interpolated to this many points a side."""
BANDS = 14
SHARP = 0.02
"""A grid is fine enough if the one before foretold it to this share of a band."""
PATIENCE_SECONDS = 1.0
"""No finer grid follows one that took this long."""
FRAME_SECONDS = 0.016


@dataclass(frozen=True, eq=False)
class Relief:
    plane: Plane
    bounds: Bounds
    bands: Floats
    """From 0 to `BANDS`, by the logarithm of the gap to the best loss. Row 0 is the bottom."""
    contours: list[Floats]
    """Lines where `bands` is a whole number, as rows of x and y."""
    slow: bool
    """Whether a sharper one is to come, and will take long enough for that to be worth saying."""

    @property
    def flat(self) -> bool:
        return not self.bands.any()


def survey(
    plane: Plane, bounds: Bounds, best: float, attained: bool, progress: Progress = quietly
) -> Iterator[Relief]:
    """Ever sharper reliefs. `best` is the infimum of the loss, which may be `attained`."""
    hidden: Floats | None = None
    bands: Floats | None = None
    shown = time.perf_counter()
    for size in GRIDS:
        began = time.perf_counter()
        guesses = (
            None if hidden is None else _resample(hidden, size).reshape(len(hidden), size**2).T
        )
        losses, found = plane.heights(grid_places(bounds, size), guesses, progress)
        hidden = found.T.reshape(-1, size, size)
        before, bands = bands, _bands(losses.reshape(size, size), best, attained)
        now = time.perf_counter()
        sharp = before is not None and size > 17 and np.abs(bands - before).mean() < SHARP / 4
        final = bool(sharp or size == GRIDS[-1] or now - began > PATIENCE_SECONDS)
        if final or now - shown > FRAME_SECONDS:
            slow = not final and now - began > 2 * FRAME_SECONDS
            yield Relief(plane, bounds, bands, _contours(bands, bounds), slow)
            shown = time.perf_counter()
        if final:
            return


def grid_places(bounds: Bounds, size: int) -> Floats:
    across = np.linspace(bounds.left, bounds.right, size)
    up = np.linspace(bounds.bottom, bounds.top, size)
    return np.column_stack([np.tile(across, size), np.repeat(up, size)])


def _bands(losses: Floats, best: float, attained: bool) -> Floats:
    gaps = np.clip(np.nan_to_num(losses - best, nan=np.inf), 0, 1e150)
    lowest, highest = float(gaps.min()), float(gaps.max())
    if highest - lowest <= 1e-10 * max(abs(best), highest) + 1e-12:
        return np.zeros((FINE, FINE))
    if attained:
        # A cubic fits the bowl as it is, and steep walls by their logarithm.
        knee = max(float(np.quantile(gaps, 0.1, method="lower")), 1e-12 * highest)
        fine = knee * np.sinh(_resample(np.arcsinh(gaps / knee), FINE))
        floor = max(float(fine.min()), min(highest / 2000, knee / 20))
        heights = np.log(np.clip(fine, floor, highest))
    else:
        floor = max(lowest, 1e-9 * highest)
        heights = _resample(np.log(gaps + floor), FINE)
    low, high = heights.min(), heights.max()
    return np.asarray(BANDS * (heights - low) / max(high - low, 1e-300))


def _contours(bands: Floats, bounds: Bounds) -> list[Floats]:
    across = np.linspace(bounds.left, bounds.right, FINE)
    up = np.linspace(bounds.bottom, bounds.top, FINE)
    tracer = contourpy.contour_generator(across, up, bands)
    return [np.asarray(line) for level in range(1, BANDS) for line in tracer.lines(level)]


def _resample(grids: Floats, size: int) -> Floats:
    """Interpolate over the last two axes."""
    weights = _cubic_weights(grids.shape[-1], size)
    return np.asarray(weights @ grids @ weights.T)


@cache
def _cubic_weights(known: int, wanted: int) -> Floats:
    """Lagrange's cubic through the four nearest of `known` even points, at `wanted` even points."""
    places = np.linspace(0, known - 1, wanted)
    first = np.clip(places.astype(int) - 1, 0, known - 4)
    weights = np.zeros((wanted, known))
    for node in range(4):
        factors = [(places - first - other) / (node - other) for other in range(4) if other != node]
        weights[np.arange(wanted), first + node] = np.prod(factors, axis=0)
    return weights
