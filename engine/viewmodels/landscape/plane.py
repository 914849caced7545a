"""This module evaluates the loss over one or two parameters, as a slice or a profile."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.progress import Progress, no_progress
from engine.core.objective import Objective, as_far_as_a_corner, slopes_with_lasso
from engine.scene.view_settings import PlaneKind

BATCH_WORK = 50_000_000
"""Multiplications between two chances to cancel: a few milliseconds."""
AFFORDABLE_WORK = 3_000_000
"""The most that a Hessian may cost for a first profile to take about a tenth of a second."""


def profile_is_affordable(objective: Objective) -> bool:
    return _hessian_work(objective) <= AFFORDABLE_WORK


def _hessian_work(objective: Objective) -> int:
    return objective.work * (1 + objective.size // 3) + 4 * objective.size**3


@dataclass(frozen=True, eq=False)
class Plane:
    """A Plane is a slice of the loss through `anchor`, or a profile that minimizes the rest."""

    objective: Objective
    axes: tuple[int, ...]
    anchor: Floats
    kind: PlaneKind
    directions: Floats | None = None
    """Orthonormal rows that span a slice which lies askew. Its `axes` are then only the
    parameters that it is mostly made of, so places must come from `project`."""

    @cached_property
    def basis(self) -> Floats:
        """Return a row for each of the plane's coordinates: the direction in which it grows."""
        if self.directions is not None:
            return self.directions
        return np.equal.outer(self.axes, np.arange(self.objective.size)).astype(float)

    def project(self, x: Floats) -> Floats:
        """Return the plane's coordinates of one whole point, or of each row of many.

        Those of a slice that lies askew are measured from its anchor.
        """
        if self.directions is None:
            return x[..., list(self.axes)]
        with np.errstate(all="ignore"):
            return np.asarray((x - self.anchor) @ self.directions.T)

    def moved(self, x: Floats, places: Floats) -> Floats:
        """Return x moved parallel to the plane until it projects to a place, or to each of many."""
        if self.directions is not None:
            return np.asarray(x + (places - self.project(x)) @ self.directions)
        points = np.tile(x, (*places.shape[:-1], 1))
        points[..., list(self.axes)] = places
        return points

    @cached_property
    def hidden(self) -> Integers:
        """Return the indices of the parameters that are minimized over."""
        others = [j for j in range(self.objective.size) if j not in self.axes]
        return np.array(others if self.kind == "profile" else [], dtype=np.int64)

    @property
    def identity(self) -> object:
        """Return a key that stays the same while the plane is reshaped, shifted or tilted."""
        return self.objective.lineage, self.axes if self.directions is None else (), self.kind

    def differs_only_in_constraints(self, other: "Plane") -> bool:
        """Return whether both are of one formula under constraints, and have the same heights."""
        mine, theirs = self.objective, other.objective
        return (
            all(each.is_program and len(each.constraints) for each in (mine, theirs))
            and self.identity == other.identity
            and mine.size == len(self.axes)
            and all(map(np.array_equal, mine.data, theirs.data))
        )

    def heights(
        self, places: Floats, guesses: Floats | None = None, progress: Progress = no_progress
    ) -> tuple[Floats, Floats]:
        """Return the loss at each row of coordinates, and the hidden parameters' values there."""
        if len(self.hidden) == 0:
            return self._sliced(places, progress), np.empty((len(places), 0))
        points = self.moved(self.anchor, places)
        points[:, self.hidden] = self._first_guesses(places) if guesses is None else guesses
        size = max(1, BATCH_WORK // (4 * _hessian_work(self.objective)))
        losses = np.empty(len(places))
        for first in range(0, len(places), size):
            batch = slice(first, first + size)
            with np.errstate(all="ignore"):
                losses[batch] = self._minimize(points[batch], progress, first / len(places))
        return losses, points[:, self.hidden]

    def excess(self, x: Floats, loss: float) -> float:
        """Return how far the plane's height at x's projection is above the loss at x."""
        if not (np.abs(x) < 1e100).all():
            return np.nan
        with np.errstate(all="ignore"):
            excess = float(self.heights(self.project(x)[None])[0][0] - loss)
        return 0.0 if abs(excess) < 1e-10 * abs(loss) + 1e-13 * self._unit else excess

    @cached_property
    def restriction(self) -> Objective:
        """Return the loss as a function of the axes alone, with the rest as at the anchor."""
        return self.objective.restricted(self.anchor, np.array(self.axes))

    def _sliced(self, places: Floats, progress: Progress) -> Floats:
        is_askew = self.directions is not None
        objective = self.objective if is_askew else self.restriction
        size, parts = max(1, BATCH_WORK // objective.work), []
        for first in range(0, len(places), size):
            progress("Drawing the landscape", first / len(places))
            batch = places[first : first + size]
            parts.append(
                objective.at_each(self.moved(self.anchor, batch) if is_askew else batch)[0]
            )
        return np.concatenate(parts)

    @cached_property
    def _metric(self) -> Floats:
        """Return the hidden parameters' Hessian bound, kept invertible if they are collinear."""
        block = self.objective.hessian_bound[np.ix_(self.hidden, self.hidden)]
        diagonal = np.diag(block)
        return np.asarray(block + np.diag(np.where(diagonal > 0, 1e-6 * diagonal, 1.0)))

    def _first_guesses(self, places: Floats) -> Floats:
        """Return the best hidden values for the quadratic model at the anchor."""
        hessian = self.objective.hessian(self.anchor)[self.hidden]
        block = hessian[:, self.hidden] + 1e-7 * self._metric
        free = (self.anchor[self.hidden] != 0) | (self._lasso == 0)  # the others rest in a corner
        response = np.zeros((len(free), len(self.axes)))
        response[free] = np.linalg.solve(block[free][:, free], hessian[free][:, list(self.axes)])
        return self.anchor[self.hidden] - (places - self.anchor[list(self.axes)]) @ response.T

    def _minimize(self, points: Floats, progress: Progress, share: float) -> Floats:
        """Minimize over the hidden parameters at all points, in place, by Levenberg-Marquardt.

        Far from the optimum, probabilities saturate and the undamped step is wild.
        """
        hidden = self.hidden
        losses, gradients, hessians = self.objective.at_each(points, derivatives=True)
        damping = np.full(len(points), 1e-6)
        going = np.flatnonzero(np.isfinite(losses))
        for _ in range(300):
            progress("Drawing the landscape", share)
            steps, promise = self._damped_steps(
                points[going][:, hidden],
                gradients[going][:, hidden],
                hessians[np.ix_(going, hidden, hidden)],
                damping[going, None, None],
            )
            worthwhile = promise > 1e-12 * np.abs(losses[going]) + 1e-14 * self._unit
            going, steps, promise = going[worthwhile], steps[worthwhile], promise[worthwhile]
            if len(going) == 0:
                break
            trials = points[going]
            if self.objective.is_smooth:
                trials[:, hidden] += steps
            else:
                trials[:, hidden], t = as_far_as_a_corner(trials[:, hidden], steps, self._lasso)
                # Reaching a corner is progress enough, even if rounding hides the fall.
                promise = np.where(t < 1, -1e-13 * np.abs(losses[going]), promise)
            found = self.objective.at_each(trials, derivatives=True)
            better = found[0] < losses[going] - 0.05 * promise
            for kept, new in zip(
                (points, losses, gradients, hessians), (trials, *found), strict=True
            ):
                kept[going[better]] = new[better]
            damping[going] = np.maximum(damping[going] * np.where(better, 0.1, 8.0), 1e-10)
        return losses

    def _damped_steps(
        self, values: Floats, slopes: Floats, curves: Floats, damping: Floats
    ) -> tuple[Floats, Floats]:
        """Return damped Newton steps for the hidden parameters, and their predicted decreases.

        One at an L1 penalty's corner leaves it only down its own slope.
        """
        lasso, unit = self._lasso, np.eye(len(self.hidden))
        curves += 1e-13 * curves * unit + damping * self._metric
        if not lasso.any():
            steps = -np.linalg.solve(curves, slopes[..., None])[..., 0]
            return np.asarray(steps, float), -(slopes * steps).sum(axis=1)
        slopes, resting = slopes_with_lasso(values, slopes, lasso), (values == 0) & (lasso > 0)
        steps, moving = np.empty_like(slopes), ~resting | (slopes != 0)
        unsolved = np.arange(len(values))
        while len(unsolved):
            free = moving[unsolved]
            block = np.where(free[:, :, None] & free[:, None, :], curves[unsolved], unit)
            steps[unsolved] = -np.linalg.solve(block, (free * slopes[unsolved])[..., None])[..., 0]
            contrary = resting & moving & (steps * slopes > 0)
            moving, unsolved = moving & ~contrary, np.flatnonzero(contrary.any(axis=1))
        return steps, -(slopes * steps).sum(axis=1)

    @cached_property
    def _lasso(self) -> Floats:
        return self.objective.lasso[self.hidden]

    @cached_property
    def _unit(self) -> float:
        return abs(self.objective.value(np.zeros(self.objective.size)))
