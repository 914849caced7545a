"""This module samples a plane on ever finer grids, and finds its contours."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Self

import contourpy
import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.progress import Progress, no_progress
from engine.common.values import Bounds
from engine.viewmodels.landscape.domain import defined_shares, extended
from engine.viewmodels.landscape.levels import function_warp, round_levels
from engine.viewmodels.landscape.plane import Plane

GRIDS = (9, 17, 33, 65, 129, 257)
FINE = 321
"""Every grid is interpolated to this many points a side."""
BANDS = 14
SCALE = np.linspace(0, BANDS, 200 * BANDS + 1)
"""The bands, whole and in between, at which the loss is tabulated."""
SHARP = 0.02
"""A grid is fine enough if the one before foretold it to this share of a band, on average.

Its own error is then about a sixteenth of that.
"""
PATIENCE_SECONDS = 1.0
"""No finer grid follows one that took this long."""
FRAME_SECONDS = 0.016


@dataclass(frozen=True, eq=False)
class Contours:
    """Contours hold the loss on a grid over part of a plane, divided into bands of height."""

    plane: Plane
    bounds: Bounds
    bands: Floats
    """From 0 to `BANDS`, by the logarithm of the gap to the best loss. Row 0 is the bottom."""
    losses: Floats
    """The losses are on the grid that was sampled, which may be coarser than `bands`."""
    scale: Floats
    """The loss at each of the bands in `SCALE`."""
    defined: Floats
    """The share of each point's surroundings in which the function is defined."""
    slow: bool
    """Whether a sharper one is to come, and will take long enough for that to be worth saying."""
    names: tuple[str, ...] = ()
    """The value of each level, from the first, if they have been made round."""

    @property
    def flat(self) -> bool:
        return not self.bands.any()

    @cached_property
    def blank(self) -> Mask:
        return self.defined < 0.5

    @cached_property
    def levels(self) -> list[list[Floats]]:
        """Return the lines at which `bands` is 1, 2 and so on, each as rows of x and y."""
        tracer = self._tracer(
            np.ma.array(self.bands, mask=self.blank) if self.blank.any() else self.bands
        )
        return [[*map(np.asarray, tracer.lines(level))] for level in range(1, BANDS)]

    @property
    def lines(self) -> list[Floats]:
        return [line for level in self.levels for line in level]

    @cached_property
    def holes(self) -> list[Floats]:
        """Return closed outlines, within an odd number of which the function is undefined."""
        if not self.blank.any():
            return []
        regions, offsets = self._tracer(self.defined).filled(-1, 0.4999)
        pairs = zip(regions, offsets, strict=True)
        return [ring for points, ends in pairs for ring in np.split(points, ends[1:-1])]

    def _tracer(self, grid: Floats) -> Any:
        across, up = np.linspace(*self.bounds.corners, FINE).T
        return contourpy.contour_generator(across, up, grid, fill_type="OuterOffset")

    def with_round_levels(self) -> Self:
        """Return these contours, each moved a little to a value that can be written exactly."""
        if self.flat:
            return self
        values, names = zip(*round_levels(self.scale[:: len(SCALE) // BANDS]), strict=True)
        moved, whole = np.r_[0, np.interp(values, self.scale, SCALE), BANDS], np.arange(BANDS + 1)
        scale = np.interp(np.interp(SCALE, whole, moved), SCALE, self.scale)
        return replace(self, bands=np.interp(self.bands, moved, whole), scale=scale, names=names)

    @property
    def values(self) -> Floats:
        """Return the loss on the grid of `bands`, or NaN, interpolated on an arcsinh scale."""
        is_known = np.isfinite(self.losses)
        if not is_known.any():
            return np.full((FINE, FINE), np.nan)
        losses = np.nan_to_num(extended(self.losses), nan=1e150).clip(-1e150, 1e150)
        low, middle = np.quantile(losses[is_known], [0.1, 0.5])
        knee = max(middle - low, 1e-12 * np.ptp(losses[is_known]), 1e-100)
        fine = _resample(np.arcsinh((losses - low) / knee), FINE).clip(-600, 600)
        return np.where(self.defined == 0, np.nan, low + knee * np.sinh(fine))


def sample_contours(
    plane: Plane, bounds: Bounds, best: float, attained: bool, progress: Progress = no_progress
) -> Iterator[Contours]:
    """Yield contours on ever finer grids. `best` is the loss's infimum, perhaps `attained`."""
    hidden: Floats | None = None
    bands: Floats | None = None
    shown = time.perf_counter()
    for size in GRIDS[-1:] if plane.objective.is_program else GRIDS:  # a formula is cheap
        began = time.perf_counter()
        guesses = (
            None if hidden is None else _resample(hidden, size).reshape(len(hidden), size**2).T
        )
        losses, found = plane.heights(grid_places(bounds, size), guesses, progress)
        hidden = found.T.reshape(-1, size, size)
        losses, defined = losses.reshape(size, size), np.ones((FINE, FINE))
        if len(plane.objective.constraints):  # the loss goes on falling beyond them
            best, attained = _least_within(losses), True
        if plane.objective.is_program or best == -np.inf:
            defined = defined_shares(plane, bounds, np.isfinite(losses), FINE)
            before, (bands, scale) = bands, _function_bands(losses, best)
        else:
            before, (bands, scale) = bands, _bands(losses, best, attained)
        now = time.perf_counter()
        sharp = before is not None and size > 17 and np.abs(bands - before).mean() < SHARP
        final = bool(sharp or size == GRIDS[-1] or now - began > PATIENCE_SECONDS)
        if final or now - shown > FRAME_SECONDS:
            slow = not final and now - began > 2 * FRAME_SECONDS
            yield Contours(plane, bounds, bands, losses, scale, defined, slow)
            shown = time.perf_counter()
        if final:
            return


def _least_within(losses: Floats) -> float:
    """Return the least loss of a grid, or −∞ if that lies on its rim and so may fall further."""
    known = np.where(np.isfinite(losses), losses, np.inf)
    least = float(known[1:-1, 1:-1].min())
    return least if least <= known.min() < np.inf else -np.inf


def grid_places(bounds: Bounds, size: int) -> Floats:
    across, up = np.linspace(*bounds.corners, size).T
    return np.column_stack([np.tile(across, size), np.repeat(up, size)])


def _bands(losses: Floats, best: float, attained: bool) -> tuple[Floats, Floats]:
    """Return the bands of a smooth loss, and its value at each of `SCALE`."""
    gaps = np.clip(np.nan_to_num(losses - best, nan=np.inf), 0, 1e150)
    lowest, highest = float(gaps.min()), float(gaps.max())
    if highest - lowest <= 1e-10 * max(abs(best), highest) + 1e-12:
        return np.zeros((FINE, FINE)), SCALE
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
    scale = best + np.exp(low + SCALE / BANDS * (high - low)) - floor * (not attained)
    return BANDS * (heights - low) / max(high - low, 1e-300), scale


def _function_bands(values: Floats, best: float) -> tuple[Floats, Floats]:
    """Return the bands of any function, and its value at each of `SCALE`."""
    is_known = np.isfinite(values)
    dip = np.inf if best > -np.inf else _lowest_dip(values)
    if not (warp := is_known.any() and function_warp(values[is_known], best > -np.inf, dip)):
        return np.zeros((FINE, FINE)), SCALE
    low, high = warp.forward(np.array([warp.low, warp.high]))
    bands = BANDS * (warp.forward(values.clip(warp.low, warp.high)) - low) / (high - low)
    bands = np.nan_to_num(extended(np.where(is_known, bands, np.nan)), nan=BANDS)
    return _resample(bands, FINE).clip(0, BANDS), warp.back(low + SCALE / BANDS * (high - low))


def _lowest_dip(values: Floats) -> float:
    """Return the least value of a grid that is lower than its eight neighbours, or else ∞."""
    inner, size = values[1:-1, 1:-1], len(values) - 2
    shifts = (each for each in np.ndindex(3, 3) if each != (1, 1))
    around = [values[i : i + size, j : j + size] for i, j in shifts]
    is_dip = (inner < np.min(around, axis=0)) & np.isfinite(np.max(around, axis=0))
    return float(inner[is_dip].min(initial=np.inf))


def _resample(grids: Floats, size: int) -> Floats:
    """Interpolate grids to `size` points along each of their last two axes."""
    weights = _cubic_weights(grids.shape[-1], size)
    if grids.ndim > 2 or len(grids) < GRIDS[-1]:
        return np.asarray(weights @ grids @ weights.T)
    nodes = np.minimum((weights != 0).argmax(axis=1), len(grids) - 4)[:, None] + np.arange(4)
    weights = np.take_along_axis(weights, nodes, axis=1)  # the others in each row are 0
    for _ in range(2):
        grids = np.einsum("ik,ikj->ij", weights, grids[nodes]).T.copy()
    return grids


@cache
def _cubic_weights(known: int, wanted: int) -> Floats:
    """Return the matrix of cubic interpolation from `known` to `wanted` even points."""
    places = np.linspace(0, known - 1, wanted)
    first = np.clip(places.astype(int) - 1, 0, known - 4)
    weights = np.zeros((wanted, known))
    for node in range(4):
        factors = [(places - first - other) / (node - other) for other in range(4) if other != node]
        weights[np.arange(wanted), first + node] = np.prod(factors, axis=0)
    return weights
