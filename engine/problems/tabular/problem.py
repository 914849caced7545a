"""The capability of a problem that learns from a table: its rows, its terms and its estimates."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from engine.common.arrays import Floats, Integers, Mask
from engine.common.errors import InputError
from engine.common.formatting import column_label, denoised
from engine.core import capabilities as can
from engine.core.capabilities import Capability
from engine.core.parameters import Vocabulary
from engine.core.problem import Problem
from engine.core.worksheet import TABLE_UNITS, Worksheet
from engine.problems.tabular.arithmetic import row_arithmetic, term_sizes
from engine.problems.tabular.design import Design
from engine.problems.tabular.objective import GlmObjective
from engine.problems.tabular.reference import GlmReference
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.titles import column_title

SCALED = {"standard": "standardized", "minmax": "0 to 1", "center": "centred", "none": ""}


@dataclass(frozen=True, eq=False)
class TableProblem(Problem):
    """A problem with the capability `TABLE`: all that the Data and Results pages may ask of it."""

    objective: GlmObjective
    reference: GlmReference
    design: Design

    vocabulary: ClassVar = Vocabulary(point=r"\beta")

    @property
    def sample(self) -> Sample:
        return self.design.sample

    @property
    def title(self) -> str:
        return self.sample.table.name

    @property
    def all_names(self) -> tuple[str, ...]:
        return self.design.names

    @property
    def seed(self) -> int:
        return self.sample.model.seed

    def symbol(self, j: int) -> str:
        return self.design.symbol(j)

    def label(self, name: str) -> str:
        return column_title(self.sample, name)

    def axis_title(self, j: int) -> str:
        term, scale = self.design.terms[self.free[j]], self.sample.model.scale
        if not term.factors:
            return f"{self.symbols[j]}  intercept"
        if scale in ("standard", "minmax"):
            return f"{self.symbols[j]}  {column_label(term.name, unit=False)} ({SCALED[scale]})"
        return f"{self.symbols[j]}  {self.label(term.name)}{', centred' * (scale == 'center')}"

    @property
    def loss_title(self) -> str:
        return "summed loss" if self.sample.model.loss == "sum" else "mean loss"

    @cached_property
    def capabilities(self) -> frozenset[Capability]:
        classes = [can.TWO_CLASSES] * (self.sample.family.predicts == "classes")
        small = [can.ROW_ARITHMETIC] * (self.sample.train_count <= can.MAX_WORKED_ROWS)
        return super().capabilities | {can.TABLE, can.FINITE_SUM, *classes, *small}

    @property
    def solver_units(self) -> str:
        if self.unscaling is None:
            return TABLE_UNITS
        return "standardized units" if self.sample.model.scale == "standard" else "scaled units"

    @property
    def unscaling(self) -> Floats | None:
        design = self.design
        return design.unscaling if design.shift.any() or (design.spread != 1).any() else None

    def row_arithmetic(self, x: Floats, batch: Integers | None) -> Worksheet:
        return row_arithmetic(self.design, self.objective, self.parameters(x), self.free, batch)

    def term_sizes(self, x: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        return term_sizes(self.objective, x, sizes)

    @property
    def estimated(self) -> int:
        """The number of parameters that the data determine."""
        return len(self.free) - len(self.reference.aliased)

    @property
    def unconfined(self) -> GlmReference:
        """The reference of the same model with no region."""
        return self.reference

    def binding_radius(self, order: int) -> float:
        """Return the radius below which a ball in this norm binds, or a large one if all do."""
        slopes = self.parameters(self.unconfined.parameters) * self.design.penalty(1.0)
        return (float(np.linalg.norm(slopes, order)) or 1.0) if self.unconfined.exists else 16.0

    @property
    def is_held_back(self) -> bool:
        """Whether a region keeps the optimum from where it would otherwise be."""
        return self.reference is not self.unconfined

    @property
    def is_shrunk(self) -> bool:
        """Whether the optimum is not the likelihood's, so that its errors and tests don't apply."""
        return self.objective.is_penalized or self.is_held_back

    @cached_property
    def aliased(self) -> tuple[str, ...]:
        """The names of the terms that are combinations of earlier ones."""
        return tuple(self.names[j] for j in self.reference.aliased)

    @property
    @abstractmethod
    def ambiguous(self) -> Mask:
        """Which coefficients have many best values."""

    @property
    @abstractmethod
    def is_beyond_solvers(self) -> bool:
        """Whether rounding in the solver's own columns is too coarse to locate the optimum by."""

    def is_exact_fit(self, loss: float) -> bool:
        """Return whether this is the loss of a line whose residuals are all rounding noise."""
        if self.sample.family.predicts != "numbers":
            return False
        count = self.objective.row_weight * self.sample.observations()
        return not denoised(math.sqrt(abs(2 * loss / count)), self.design.magnitudes[1])

    @property
    @abstractmethod
    def std_errors(self) -> Floats:
        """The standard errors of `best_coefficients`: NaN where there is none."""

    @property
    @abstractmethod
    def best_predictors(self) -> Floats:
        """Each training row's linear predictor at the optimum."""


def table_of(problem: Problem) -> TableProblem:
    """Return a problem as one that has the capability `TABLE`, or refuse it."""
    if not isinstance(problem, TableProblem):
        raise InputError(f"{problem.vocabulary.problem.capitalize()} has no table.")
    return problem
