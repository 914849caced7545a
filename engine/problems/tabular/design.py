"""The design matrix: every term in every row used, scaled as the solver sees it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.formatting import SUBSCRIPTS
from engine.common.progress import Progress, no_progress
from engine.common.threads import parallel_map
from engine.problems.tabular.model import Scale
from engine.problems.tabular.outliers import outlying, refuse_hopeless_outlier
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.terms import Term, list_terms
from engine.tables.table import Column, Numbers

MAX_CELLS = 500_000_000
MEASURED_ROWS = 1_000
LARGEST = 1e100
"""Beyond this, or below its inverse, the squares in a Hessian leave the range of a float."""


@dataclass(frozen=True, eq=False)
class Design:
    """The solver sees (term − shift) / spread. `train` and `test` have a row for each term."""

    sample: Sample
    terms: tuple[Term, ...]
    train: Floats
    test: Floats
    shift: Floats
    spread: Floats
    notes: tuple[str, ...]
    rounding: float
    """The largest rounding error in a term, as a share of its range: large for a timestamp."""
    outliers: dict[Column, float]
    """The features that have any, with how many spreads from the rest the farthest lies."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    def symbol(self, term: int) -> str:
        """β₀ for the intercept, then β₁ and on."""
        return "β" + str(term + (not self.sample.model.intercept)).translate(SUBSCRIPTS)

    def penalty(self, strength: float) -> Floats:
        """Return a penalty's weight on each parameter. The intercept has none."""
        return np.array([strength if term.factors else 0.0 for term in self.terms])

    @cached_property
    def magnitudes(self) -> tuple[Floats, float]:
        """The size of each term's values and that of a fit's z, by which rounding is judged."""
        sizes = np.abs(self.train[:, :MEASURED_ROWS]).max(axis=1)
        is_number = self.sample.family.predicts == "numbers"
        aim = np.abs(self.sample.response.values[:MEASURED_ROWS]).max() if is_number else 1.0
        return np.where(sizes > 0, sizes, 1.0), float(aim)

    @cached_property
    def unscaling(self) -> Floats:
        """The matrix that takes the solver's parameters to coefficients in the table's units."""
        return unscaling(self.shift, self.spread)


def unscaling(shift: Floats, spread: Floats) -> Floats:
    """Undo (x − shift) / spread in the coefficients. With any shift, the first is the intercept."""
    matrix = np.diag(1 / spread)
    matrix[0] -= shift / spread
    return matrix


def measure(
    values: Floats,
    weights: Floats | None,
    scale: Scale,
    may_shift: bool,
    ends: tuple[float, float] | None = None,
) -> tuple[float, float]:
    """Return the shift and the spread of a scaling of these values, whose `ends` may be known."""
    if scale == "none":
        return 0.0, 1.0
    least, most = ends or (float(values.min()), float(values.max()))
    shift = (
        least if scale == "minmax" or least == most else float(np.average(values, weights=weights))
    )
    if least == most or scale == "center":
        spread = 1.0
    else:
        spread = most - least if scale == "minmax" else _deviation(values, shift, weights)
    return shift if may_shift else 0.0, spread


def _deviation(values: Floats, mean: float, weights: Floats | None) -> float:
    """Return the standard deviation, in pieces and without BLAS, whose threads would linger."""
    if weights is not None:
        return math.sqrt(np.average((values - mean) ** 2, weights=weights))
    pieces = (values[first : first + 2**15] - mean for first in range(0, len(values), 2**15))
    return math.sqrt(sum(np.einsum("i,i", piece, piece) for piece in pieces) / len(values))


def build_design(sample: Sample, progress: Progress = no_progress) -> Design:
    model, cut, notes = sample.model, sample.train_count, list(sample.notes)
    terms, row_count = list_terms(sample, notes), len(sample.rows)
    if len(terms) * row_count > MAX_CELLS:
        raise InputError(
            f"{row_count:,} rows of {len(terms):,} terms are more than the limit of "
            f"{MAX_CELLS:,} numbers. Use fewer rows or features."
        )
    train, test = np.empty((len(terms), cut)), np.empty((len(terms), row_count - cut))
    shift, spread = np.zeros(len(terms)), np.ones(len(terms))
    rounding, reaches = np.zeros((2, len(terms)))
    weights = sample.response.weights if model.scale_on == "all" else sample.weights()

    def fill(j: int) -> None:
        if not terms[j].factors:
            train[j] = test[j] = 1.0
            return
        with np.errstate(over="ignore", invalid="ignore"):
            values = terms[j].of(sample.values)
        if len(terms[j].factors) == 1 and isinstance(feature := terms[j].factors[0], Numbers):
            reaches[j] = outlying(values, model.degree)
            refuse_hopeless_outlier(sample, feature, float(reaches[j]))
        ends = _ends_in_range(terms[j], values)
        rounding[j] = math.ulp(max(map(abs, ends))) / (ends[1] - ends[0] or math.inf)
        learnt = values if model.scale_on == "all" else values[:cut]
        known = ends if len(learnt) == row_count else None
        shift[j], spread[j] = measure(learnt, weights, model.scale, model.intercept, known)
        for scaled, part in ((train[j], values[:cut]), (test[j], values[cut:])):
            np.subtract(part, shift[j], out=scaled)
            scaled /= spread[j]

    for done, _ in enumerate(parallel_map(fill, range(len(terms)), row_count)):
        progress("Preparing the columns", done / len(terms))
    outliers = {terms[j].factors[0]: float(reaches[j]) for j in np.flatnonzero(reaches)}
    return Design(
        sample, terms, train, test, shift, spread, tuple(notes), float(rounding.max()), outliers
    )


def _ends_in_range(term: Term, values: Floats) -> tuple[float, float]:
    least, most = float(values.min()), float(values.max())
    largest = max(most, -least)
    if not (1 / LARGEST <= largest <= LARGEST or largest == 0):
        raise InputError(
            f"{term.name} reaches {largest:.3g}, outside the range of {1 / LARGEST:g} to "
            f"{LARGEST:g} that can be fitted. Change its unit by dividing it."
        )
    return least, most
