"""The terms of a model: the intercept, features, their powers and products, and dummies."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations_with_replacement, islice

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError, join_names
from engine.problems.tabular.sample import Sample
from engine.tables.columns import distinct, present
from engine.tables.table import Column, Labels, Numbers

INTERCEPT = "(Intercept)"
MAX_TERMS = 1_000


@dataclass(frozen=True, eq=False)
class Term:
    """A product of number features (of none, for the intercept), or one level of a category."""

    name: str
    factors: tuple[Column, ...] = ()
    level: int | None = None

    def of(self, values: Callable[[Column], Floats]) -> Floats:
        """Return the term's values, given those of each feature."""
        if self.level is not None:
            return np.asarray(values(self.factors[0]) == self.level, dtype=float)
        first, *others = [values(factor) for factor in self.factors] or [np.ones(1)]
        return math.prod(others, start=first)


def list_terms(sample: Sample, notes: list[str]) -> tuple[Term, ...]:
    intercept = [Term(INTERCEPT)] if sample.model.intercept else []
    plain = (term for feature in sample.features for term in _terms_of(feature, sample, notes))
    terms = tuple(islice(chain(intercept, plain, _products(sample)), MAX_TERMS + 2))
    if len(terms) > MAX_TERMS + len(intercept):
        widest = Counter(term.factors[0].name for term in terms if term.level is not None)
        cause = "".join(
            f" Most come from {name}." for name, n in widest.items() if 2 * n > len(terms)
        )
        raise InputError(
            f"This model has more than {MAX_TERMS:,} terms, which is the limit.{cause} "
            "Use fewer features or a lower degree."
        )
    if not terms:
        raise InputError("The model has no terms. Choose a feature, or keep the intercept.")
    if repeated := [name for name, n in Counter(term.name for term in terms).items() if n > 1]:
        raise InputError(f"Two terms would be called {repeated[0]}. Rename that column.")
    return terms


def _terms_of(feature: Column, sample: Sample, notes: list[str]) -> Iterator[Term]:
    if isinstance(feature, Numbers):
        yield Term(feature.name, (feature,))
        return
    trained, tested = (
        present(Labels(feature.name, feature.codes[rows], feature.levels)).tolist()
        for rows in np.split(sample.rows, [sample.train_count])
    )
    coded = trained if sample.model.dummies == "all" else trained[1:]
    if unseen := sorted(set(tested) - set(trained)):
        taken_as = (
            "have no dummy set" if coded is trained else f"count as {feature.levels[trained[0]]}"
        )
        notes.append(
            f"Only test rows have {feature.name} = "
            f"{join_names(feature.levels[code] for code in unseen)}, so they {taken_as}."
        )
    if not coded:
        notes.append(f"{feature.name} adds no term: it has one level in the training rows.")
    for code in coded:
        yield Term(f"{feature.name}={feature.levels[code]}", (feature,), code)


def _products(sample: Sample) -> Iterator[Term]:
    """Powers and products up to the degree. A power of a two-valued column would add nothing."""
    if sample.model.degree == 1:
        return
    numbers = [feature for feature in sample.features if isinstance(feature, Numbers)]
    binary = {feature for feature in numbers if distinct(feature, 2) <= 2}
    for degree in range(2, sample.model.degree + 1):
        for factors in combinations_with_replacement(numbers, degree):
            powers = Counter(factors)
            if all(power == 1 or factor not in binary for factor, power in powers.items()):
                parts = (f.name if n == 1 else f"{f.name}^{n}" for f, n in powers.items())
                yield Term("*".join(parts), factors)
