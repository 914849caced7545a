"""This module computes Wald tests and intervals for the optimum's coefficients."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.errors import join_names
from engine.problems.tabular.dispersion import dispersion_of
from engine.problems.tabular.problem import TableProblem
from engine.viewmodels.evaluation.coefficients import (
    best_coefficients,
    penalty_words,
    region_words,
    scaled_title,
)

UPPER_QUANTILE = 0.975


class Inference(NamedTuple):
    """An Inference has each term's tests in the table's units, with NaN where none is valid."""

    estimates: Floats
    std_errors: Floats
    statistics: Floats
    """z, or t for least squares."""
    p_values: Floats
    lows: Floats
    highs: Floats
    ratios: Floats
    quasi_std_errors: Floats
    quasi_p_values: Floats
    """The quasi errors and p-values allow for dispersion in counts or proportions, by a t test."""
    caveat: str
    """Why values are missing, if any are, and what the dispersion is."""


def infer(problem: TableProblem) -> Inference:
    from scipy import special

    estimates, family = best_coefficients(problem).table, problem.sample.family
    is_known = (problem.std_errors > 0) & ~_held(problem)
    errors = np.where(is_known, problem.std_errors, np.nan)
    statistics = estimates / errors
    if family.predicts == "numbers":
        freedom = problem.sample.observations() - problem.estimated
        tails = special.stdtr(freedom, -np.abs(statistics))
        reach = errors * float(special.stdtrit(freedom, UPPER_QUANTILE))
    else:
        tails = special.ndtr(-np.abs(statistics))
        reach = errors * float(special.ndtri(UPPER_QUANTILE))
    p_values = 2 * np.asarray(tails, float)
    is_slope = np.array([bool(term.factors) for term in problem.design.terms])
    has_ratio = is_slope & np.isfinite(errors) & bool(family.ratio_title)
    with np.errstate(over="ignore"):
        ratios = np.where(has_ratio, np.exp(estimates), np.nan)
    caveats, quasi = [*_caveats(problem)], np.full((2, len(errors)), np.nan)
    if (dispersion := dispersion_of(problem)) and dispersion.sentence:
        caveats.insert(0, dispersion.sentence)
        quasi[0] = np.where(errors * dispersion.value > 0, dispersion.std_errors, np.nan)
        quasi[1] = 2 * special.stdtr(dispersion.freedom, -np.abs(estimates / quasi[0]))
    lows, highs = estimates - reach, estimates + reach
    quasi_errors, quasi_p, caveat = quasi[0], quasi[1], " ".join(caveats)
    return Inference(
        estimates, errors, statistics, p_values, lows, highs, ratios, quasi_errors, quasi_p, caveat
    )


def _held(problem: TableProblem) -> Mask:
    return ~np.isin(np.arange(len(problem.held)), problem.free)


def _caveats(problem: TableProblem) -> Iterator[str]:
    if problem.is_held_back:
        if problem.diagnosis:
            yield f"{problem.diagnosis} A solver's values are iterates, not estimates."
        yield (
            f"The constraint {region_words(problem)} holds the coefficients back, so standard "
            "errors, tests and AIC don't apply."
        )
        return
    if problem.sample.model.region:
        yield f"The constraint {region_words(problem)} doesn't bind, so it changes nothing here."
    if problem.objective.is_penalized:
        shrunk = f"{scaled_title(problem)} coefficients".lstrip()
        yield (
            f"The {shrunk} are shrunk by the {penalty_words(problem)}, so standard errors, tests "
            "and AIC don't apply."
        )
        return
    if problem.diagnosis:
        yield f"{problem.diagnosis} A solver's values are iterates, not estimates."
    if problem.aliased:
        yield (
            f"Columns are collinear, so the optimum leaves out {join_names(problem.aliased, 4)}; "
            "a solver may reach the same loss with other values."
        )
    if held := list(compress(problem.design.names, _held(problem))):
        yield f"Held, so not estimated: {join_names(held, 4)}. The rest take that as known."
    has_errors = (problem.std_errors > 0).any()
    if problem.sample.family.predicts == "numbers" and not has_errors:
        if problem.sample.observations() < problem.estimated:
            yield "The weights add up to fewer observations than terms, so errors are unknown."
        else:
            yield "The fit is exact, which leaves nothing to estimate its errors from."
