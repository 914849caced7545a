"""The problem of fitting a regression to a table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from engine.common.arrays import Floats, Mask, weighted_sum
from engine.common.errors import InputError, join_names, pluralize
from engine.common.formatting import figure
from engine.common.progress import Progress, no_progress
from engine.common.values import Named
from engine.core.assessment import Advice, Assessment, Remedy, RunEnd
from engine.core.objective import Point
from engine.core.parameters import split_held
from engine.core.statement import Statement
from engine.core.theory import Spectrum
from engine.problems.regression.assessment import assess, collinear_advice, is_at_the_optimum
from engine.problems.regression.fitting import fit_reference
from engine.problems.regression.polynomials import fit_in_a_better_basis, needs_a_better_basis
from engine.problems.regression.statement import regression_statement
from engine.problems.tabular.design import LARGEST, Design, build_design
from engine.problems.tabular.objective import GlmObjective
from engine.problems.tabular.problem import TableProblem
from engine.problems.tabular.ranking import telling_terms
from engine.problems.tabular.reference import GlmReference
from engine.problems.tabular.remedies import STANDARDIZE
from engine.problems.tabular.sample import Sample


@dataclass(frozen=True, eq=False)
class RegressionProblem(TableProblem):
    """The mean or summed negative log-likelihood of a generalized linear model, with penalties."""

    @property
    def statement(self) -> Statement:
        return regression_statement(self)

    @cached_property
    def stop_metric(self) -> Floats:
        """With no optimum to measure against, the mean loss's gradient in standardized units."""
        if self.reference.exists:
            return self.reference.stop_metric
        objective = self.objective
        pull = objective.row_weight * weighted_sum(
            np.maximum(objective.response, 1), objective.case_weights
        )
        return self.reference.basis.T / pull

    def coefficients(self, x: Floats) -> Floats:
        """Return x in the table's units."""
        with np.errstate(all="ignore"):
            return self.design.unscaling @ self.parameters(x)

    def estimates(self, x: Floats) -> Floats:
        # A solver keeps collinear columns, so a runaway term can take their coefficients along.
        running = self.infinite if self.reference.exists else self.infinite | self.ambiguous
        return np.where(running, np.nan, self.coefficients(x))

    @cached_property
    def infinite_terms(self) -> tuple[str, ...]:
        return tuple(compress(self.design.names, self.infinite))

    @cached_property
    def infinite(self) -> Mask:
        """Which coefficients have no finite best value."""
        return self.reference.infinite(self._weights)

    @cached_property
    def ambiguous(self) -> Mask:
        """Which coefficients have many best values."""
        return self.reference.ambiguous(self._weights)

    @cached_property
    def best_coefficients(self) -> Floats:
        """In the table's units: NaN for a term that runs away, or that is aliased and set aside."""
        best = self.coefficients(self.reference.parameters)
        if self.reference.intercept is not None and self.sample.model.intercept:
            best[0] = self.reference.intercept + self.design.unscaling[0] @ self.held
        best[self.infinite] = np.nan
        if self.reference.flat.size:
            best[self.free[self.reference.aliased]] = np.nan
        return best

    @cached_property
    def std_errors(self) -> Floats:
        """Of `best_coefficients`: NaN where there is none, as for a held term."""
        errors = self.reference.std_errors(self._weights)
        if self.is_exact_fit(self.reference.loss):
            errors = 0 * errors
        return np.where(
            np.isnan(self.best_coefficients) | ~self._weights.any(axis=1), np.nan, errors
        )

    @cached_property
    def condition_number(self) -> float | None:
        reference = self.reference
        if not reference.exists:
            return None
        if not self.objective.is_smooth:
            return self.spectrum.condition_number if self.spectrum.most else None
        if reference.flat.size:
            return math.inf
        # The inverse is known far more exactly than the Hessian's own least eigenvalue.
        with np.errstate(all="ignore"):
            inverse = reference.basis @ reference.inverse_hessian @ reference.basis.T
        hessian = self._at_the_optimum(GlmObjective.hessian)
        if not np.isfinite([hessian, inverse]).all():
            return math.inf
        return float(np.linalg.eigvalsh(hessian)[-1]) * float(np.linalg.eigvalsh(inverse)[-1])

    @cached_property
    def spectrum(self) -> Spectrum:
        objective, best = self.objective, self.reference.parameters
        most = objective.most_curvature if objective.is_bounded else None
        if not self.reference.exists:
            return Spectrum(objective.size, most, None, None)
        moving = np.flatnonzero((best != 0) | (objective.lasso == 0))
        whole = self._at_the_optimum(GlmObjective.hessian)
        hessian = whole[np.ix_(moving, moving)]
        if not objective.is_smooth:
            return Spectrum(
                objective.size, most, hessian, hessian, float(np.linalg.eigvalsh(whole)[-1])
            )
        differs = objective.family.expected_weights is not None
        information = self._at_the_optimum(GlmObjective.information) if differs else hessian
        return Spectrum(objective.size, most, hessian, information)

    def neg_log_likelihood(self, x: Floats) -> float:
        """Summed over the training rows, with its constants and with no penalty."""
        return self.sample.neg_log_likelihood(
            regression(self.design, 1.0).value(self.parameters(x))
        )

    @cached_property
    def diagnosis(self) -> str | None:
        if self.reference.exists:
            return None
        names = self.infinite_terms
        rows = pluralize(self.reference.separated_rows, "row")
        if self.sample.family.predicts == "counts":
            cause = f"A group of {rows} has only zero counts"
        elif self.reference.separation == "complete":
            cause = "The classes are completely separated"
        else:
            cause = f"The classes are quasi-separated ({rows} can be predicted perfectly)"
        verb = "runs" if len(names) == 1 else "run"
        return (
            f"{cause}, so there is no optimum: the loss keeps falling as {join_names(names, 5)} "
            f"{verb} to infinity."
        )

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes = [*self.design.notes, *filter(None, [self.diagnosis])]
        for j in np.setdiff1d(np.arange(len(self.held)), self.free).tolist():
            value = self.held[j]
            scaled = self.design.terms[j].factors and self.design.spread[j] != 1
            unscaled = f", which is {figure(value / self.design.spread[j])} in the table's units"
            notes.append(
                f"{self.design.names[j]} is held at {figure(value)}{unscaled if scaled else ''}."
            )
        if self.aliased:
            verb = "is a combination" if len(self.aliased) == 1 else "are combinations"
            effect = "many coefficient vectors reach the least loss; the reference leaves those out"
            if not self.reference.flat.size:
                effect = "only the penalty decides between them"
                effect += "" if self.sample.model.l2 else ", and an L1 penalty may leave a tie"
            cause = f"{join_names(self.aliased)} {verb} of other terms"
            notes.append(f"Columns are collinear: {cause}, so {effect}.")
        if self.is_beyond_solvers:
            notes.append(
                "Some terms differ from a mix of the others only in their last digits. The "
                "reference allows for that, but a solver's loss carries their rounding, and it may "
                "stall. Use a lower degree, or subtract a round number from a column far from 0."
            )
        if len(self.free) > self.sample.train_count:
            notes.append(
                f"There are more terms ({len(self.free):,}) than rows to train on "
                f"({self.sample.train_count:,})."
                + ("" if self.objective.is_penalized else " Use fewer features, or an L2 penalty.")
            )
        return tuple(notes)

    @cached_property
    def best_predictors(self) -> Floats:
        """Each training row's z at the optimum. That of a separated row means nothing."""
        known = self.reference.predictors
        return self.objective.predictors(self.reference.parameters) if known is None else known

    def is_optimal(self, point: Point) -> bool:
        return is_at_the_optimum(self, point)

    def assess(self, end: RunEnd) -> Assessment:
        return assess(self, end)

    def has_best_value(self, j: int) -> bool:
        alone = np.eye(1, len(self.free), j)
        return not (self.reference.infinite(alone)[0] or self.reference.ambiguous(alone)[0])

    @property
    def conditioning_remedies(self) -> tuple[Remedy, ...]:
        return (STANDARDIZE,) * (self.sample.model.scale != "standard")

    @property
    def stall_advice(self) -> Advice | None:
        return collinear_advice(self) if self.reference.flat.size else None

    @property
    def units(self) -> Floats:
        return np.diag(self.reference.basis)

    @cached_property
    def default_axes(self) -> tuple[int, ...]:
        """The two most telling slopes, but any that run away before the rest."""
        terms, free = self.design.terms, self.free.tolist()
        order = [j for j in telling_terms(self) if j in free]
        order.sort(key=lambda j: (not terms[j].factors, not self.infinite[j]))
        return tuple(sorted(free.index(j) for j in order[:2]))

    def suits_a_profile(self, axes: tuple[int, ...]) -> bool:
        """Return False if the hidden parameters can separate the classes or replace an axis."""
        is_separable = self.reference.separation == "complete" and len(self.free) > 3
        return not (is_separable or self.ambiguous[self.free[list(axes)]].any())

    @property
    def may_soar(self) -> bool:
        return False

    @property
    def optimum_label(self) -> str:
        return "an optimum" if self.reference.flat.size else "optimum"

    @property
    def landscape_caveats(self) -> tuple[str, ...]:
        endless = ("No optimum: the loss falls for ever.",) * (not self.reference.exists)
        blurred = ("Rounding blurs these heights: the terms are all but collinear.",)
        return endless + blurred * self.is_beyond_solvers

    def _at_the_optimum(self, curvature: Callable[[GlmObjective, Floats], Floats]) -> Floats:
        objective, reference = self.objective, self.reference
        if reference.predictors is None:
            return curvature(objective, reference.parameters)
        return curvature(replace(objective, offset=reference.predictors), objective.default_start)

    @cached_property
    def is_beyond_solvers(self) -> bool:
        """Whether rounding in the solver's own columns is too coarse to locate the optimum by."""
        return _rounding_in_loss(self.objective, self.reference) > 1e-5

    @cached_property
    def _weights(self) -> Floats:
        """How each coefficient depends on x."""
        return self.design.unscaling[:, self.free]


def regression(design: Design, row_weight: float, l2: float = 0.0, l1: float = 0.0) -> GlmObjective:
    """Return the loss on the design's training rows, as a function of every parameter."""
    sample = design.sample
    response, weights = sample.response.values[: sample.train_count], sample.weights()
    return GlmObjective(
        sample.family,
        design.train,
        response,
        np.zeros(len(response)),
        row_weight,
        design.penalty(l2),
        design.penalty(l1),
        row_weight * sample.family.constant(response, weights),
        design.rounding,
        case_weights=weights,
    )


def build_regression(
    sample: Sample, hold: Named = (), progress: Progress = no_progress
) -> RegressionProblem:
    design, model = build_design(sample, progress), sample.model
    for name, strength in model.penalties.items():
        if 0 < strength < 1 / LARGEST:
            raise InputError(
                f"An {name} penalty below {1 / LARGEST:g} is lost in rounding. Use 0, or more."
            )
    row_weight = 1 / sample.observations() if model.loss == "mean" else 1.0
    whole = regression(design, row_weight, model.l2, model.l1)
    free, origin = split_held(design.names, hold, "term")
    objective = whole.restricted(origin, free)
    if hold and not objective.value(np.zeros(len(free))) < 1e150:
        raise InputError("The loss is too large to compute. Hold the terms at values nearer to 0.")
    if needs_a_better_basis(design, objective):
        reference = fit_in_a_better_basis(design, objective, free, progress)
    else:
        standardized = model.intercept and model.scale == "standard"
        reference = fit_reference(objective, standardized, model.intercept and 0 in free, progress)
    # Where rounding is all that tells columns apart, Newton's method must not fit the rounding.
    are_apart = len(reference.aliased) == 0 and _rounding_in_loss(objective, reference) < 1e-3
    objective = objective.with_rank(full=are_apart)
    return RegressionProblem(objective, reference, free, origin, design)


@np.errstate(all="ignore")
def _rounding_in_loss(objective: GlmObjective, reference: GlmReference) -> float:
    """Return the share by which the solver's own columns miss the least loss, at the optimum."""
    if reference.predictors is None or not reference.exists:
        return 0.0
    error = abs(objective.value(reference.parameters) - reference.loss)
    share = np.float64(error) / (reference.loss + 1e-7 * objective.value(objective.default_start))
    return float(np.nan_to_num(share, nan=np.inf if error else 0.0))
