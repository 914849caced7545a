"""The words for a map's cells, and for the line beneath it."""

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import pluralize
from engine.common.formatting import typeset
from engine.core.basins import CellOutcome
from engine.running.sweeps.grid import SweepGrid
from engine.viewmodels.maps.settings import numeric_settings

KEY = {
    CellOutcome.SADDLE: ("saddle", "it ends at a saddle or a maximum"),
    CellOutcome.UNFINISHED: ("not converged", "it has used all its steps, and is still going"),
    CellOutcome.SHORT: ("stalls", "it stops short of a minimum"),
    CellOutcome.INFEASIBLE: ("infeasible", "it comes to rest outside the constraints"),
    CellOutcome.RESTLESS: ("oscillates", "its step size is too large for it ever to settle"),
    CellOutcome.DIVERGED: ("diverges", "it blows up"),
    CellOutcome.FALLING: ("no minimum", "it keeps falling, and reaches no minimum"),
    CellOutcome.UNDEFINED: ("undefined", "f has no finite value there, or the settings conflict"),
    CellOutcome.FAILED: ("fails", "the solver raised an error"),
}
"""The term for each way in which a run can end, and its meaning."""


def explain_key(outcomes: list[CellOutcome]) -> str:
    meanings = (f"{KEY[each][0].capitalize()}: {KEY[each][1]}." for each in outcomes)
    return " ".join(["Each point is one run, shaded by the steps that it took.", *meanings])


def read_out(grid: SweepGrid, place: Floats, cell: np.void) -> list[str]:
    sweep = grid.sweep
    if sweep.axes:
        symbols = [sweep.problem.symbols[j] for j in sweep.axes]
    else:
        numbers = numeric_settings(sweep.solver, sweep.settings)
        symbols = [numbers[each.name].symbol or each.name for each in sweep.scales]
    values = zip(symbols, sweep.scales, place.tolist(), strict=True)
    where = (f"{symbol} = {typeset(scale.value(each))}" for symbol, scale, each in values)
    return [sweep.problem.vocabulary.oriented(_outcome_in_words(grid, cell)), "   ".join(where)]


def _outcome_in_words(grid: SweepGrid, cell: np.void) -> str:
    steps, loss = pluralize(int(cell["steps"]), "step"), typeset(float(cell["loss"]))
    height = grid.sweep.problem.vocabulary.loss_of(loss)
    verb, when = ("is close to", "after") if cell["steps"] == grid.budget else ("reaches", "in")
    is_constrained = len(grid.sweep.problem.objective.constraints)
    saddle = "a KKT point that is no minimum" if is_constrained else "a saddle or a maximum"
    return {
        CellOutcome.PENDING: "not run yet",
        CellOutcome.MINIMUM: f"{verb} {_minimum_in_words(grid, int(cell['mark']))} {when} {steps}",
        CellOutcome.SADDLE: f"at {saddle} after {steps}",
        CellOutcome.UNFINISHED: f"not converged after {steps}: {height}",
        CellOutcome.SHORT: f"stalls after {steps}: {height}",
        CellOutcome.INFEASIBLE: f"at rest outside the constraints after {steps}",
        CellOutcome.RESTLESS: f"still oscillating after {steps}: {height}",
        CellOutcome.DIVERGED: f"diverges in {steps}",
        CellOutcome.FALLING: f"falls for ever, and is stopped after {steps}",
        CellOutcome.UNDEFINED: "undefined, too large, or not allowed",
        CellOutcome.FAILED: f"fails after {steps}; click to see why",
    }[CellOutcome(cell["outcome"])]


def _minimum_in_words(grid: SweepGrid, mark: int) -> str:
    if grid.sweep.problem.objective.is_convex and grid.sweep.problem.usual_view is None:
        return "the optimum"
    if mark not in grid.minima:
        return "a minimum"
    where = ", ".join(typeset(round(each, 6), 3) for each in grid.landmarks[mark].tolist())
    number = f" {grid.minima.index(mark) + 1}" if grid.sweep.axes and grid.minima[1:] else ""
    return f"{'the ' * (not number)}minimum{number} at ({where})"


def caveat(grid: SweepGrid) -> str:
    """Return what a viewer of this map must know not to be misled, if anything."""
    sweep = grid.sweep
    if CellOutcome.FAILED in grid.outcomes:
        return grid.fault.partition("\n")[0]
    if sweep.problem.reference.minimum in ("infimum", "unbounded") and not grid.minima:
        return sweep.problem.vocabulary.oriented("There is no minimum to reach.")
    if sweep.problem.reference.minimum == "infeasible":
        return "The problem is infeasible, so no run can converge."
    if (
        grid.is_finished
        and CellOutcome.MINIMUM not in grid.outcomes
        and CellOutcome.UNFINISHED in grid.outcomes
    ):
        return f"No run converges in {pluralize(grid.budget, 'step')}. Grey is shaded by the loss."
    hidden = len(sweep.start) - len(sweep.axes) if sweep.axes else 0
    return f"{pluralize(hidden, 'other parameter')} as in the start." if hidden else ""
