"""The rows and columns of a table that a model uses, with every guess made and stated."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from engine.arrays import Floats, Integers
from engine.data.columns import COUNTS_ROWS, as_labels, numbers_of, unusable
from engine.data.table import Column, Labels, Table
from engine.data.target import (
    Response,
    choose_family,
    code_response,
    family_of,
    guess_target,
    rows_of_classes,
)
from engine.errors import InputError, counted, listing
from engine.objectives.family import Family
from engine.scene import Model


@dataclass(frozen=True, eq=False)
class Sample:
    table: Table
    model: Model
    """The model with its guesses filled in, and its columns spelled as the table has them."""
    features: tuple[Column, ...]
    rows: Integers
    """The table's rows that are used: those for training, then those held out."""
    train_count: int
    response: Response
    incomplete: int
    """Rows of the chosen classes that were dropped for a missing value."""
    notes: tuple[str, ...]
    guessed: bool
    """Whether the target, or how to model it, was."""

    @property
    def family(self) -> Family:
        return family_of(self.model)

    @property
    def target(self) -> str:
        return self.model.target or ""

    @property
    def predicted(self) -> str:
        """The target, or the class of it that a straight line is fitted to."""
        counted = self.response.counted
        return f"{self.target} = {counted}" if counted else self.target

    def divisor(self, name: str) -> float:
        return dict(self.model.divide).get(name, 1.0)

    def values(self, feature: Column) -> Floats:
        """A feature in the rows used: numbers in their chosen unit, or the codes of its levels.

        It may be the table's own array, so it is not to be changed.
        """
        if isinstance(feature, Labels):
            return feature.codes[self.rows].astype(float)
        every_row = self.train_count == self.table.row_count
        values = feature.values if every_row else feature.values[self.rows]
        divisor = self.divisor(feature.name)
        return values if divisor == 1 else values / divisor


def choose_sample(table: Table, model: Model) -> Sample:
    notes, guessed = list(table.notes), model.target is None
    target = guess_target(table) if model.target is None else table.column(model.target)
    if guessed:
        notes.append(f"No target was named, so {target.name} is predicted.")
    model = _spelled_as_in(table, replace(model, target=target.name))
    features = _choose_features(table, model, notes)
    rows, incomplete = _complete_rows(target, features, model, notes)
    with _owning_up(target) if guessed else nullcontext():
        family = choose_family(target, rows, model)
        model = replace(model, family=family, features=tuple(column.name for column in features))
        rows, train_count = _split(rows, model, notes)
        response = code_response(target, rows, model)
    _require_something_to_learn(response.values[:train_count], model)
    notes += _describe(model, response)
    model = replace(model, positive=response.positive or response.counted)
    return Sample(
        table, model, features, rows, train_count, response, incomplete, tuple(notes), guessed
    )


@contextmanager
def _owning_up(target: Column) -> Iterator[None]:
    """A refusal comes without the notes, so it must say itself that the target was a guess."""
    try:
        yield
    except InputError as error:
        error.args = (f"{error} The target, {target.name}, was a guess.",)
        raise


def _describe(model: Model, response: Response) -> Iterator[str]:
    named = f"The model is {family_of(model).title} regression of {model.target}"
    if response.positive:
        rest = response.negative
        if len(response.others) > 1:
            rest = f"{rest} ({listing(response.others)})"
        yield f"{named}: {response.positive} is the positive class, against {rest}."
        return
    yield f"{named}, as 1 for {response.counted} and else 0." if response.counted else f"{named}."
    if model.positive is not None and not response.counted:
        yield "The positive class is ignored, since this model doesn't predict classes."


def _spelled_as_in(table: Table, model: Model) -> Model:
    for name, _ in model.divide:
        numbers_of(table.column(name), "dividing it")
    return replace(
        model,
        categorical=tuple(table.column(name).name for name in model.categorical),
        divide=tuple((table.column(name).name, divisor) for name, divisor in model.divide),
    )


def _choose_features(table: Table, model: Model, notes: list[str]) -> tuple[Column, ...]:
    if model.features is not None:
        chosen = list(dict.fromkeys(table.column(name) for name in model.features))
    else:
        chosen = _usable_features(table, model, notes)
    for column in chosen:
        if column.name == model.target:
            raise InputError(f"{column.name} is the target, so it can't be a feature too.")
        if isinstance(column, Labels) and column.doubt and column.name not in model.categorical:
            raise InputError(column.doubt)
    return tuple(as_labels(each) if each.name in model.categorical else each for each in chosen)


def _usable_features(table: Table, model: Model, notes: list[str]) -> list[Column]:
    reasons = {
        column: None if column.name in model.categorical else unusable(column, place == 0)
        for place, column in enumerate(table.columns)
        if column.name != model.target
    }
    # 1, 2, 3 and so on is a day or a dose if the table has nothing else to predict from.
    for accepted in (None, COUNTS_ROWS):
        if chosen := [column for column, reason in reasons.items() if reason == accepted]:
            notes += [
                f"{c.name} is left out: {why}." for c, why in reasons.items() if why != accepted
            ]
            return chosen
    causes = "".join(f" {c.name} is left out: {why}." for c, why in list(reasons.items())[:3])
    raise InputError(f"{table.name} has no usable column to predict {model.target} from.{causes}")


def _complete_rows(
    target: Column, features: tuple[Column, ...], model: Model, notes: list[str]
) -> tuple[Integers, int]:
    wanted = np.ones_like(target.missing)
    if model.classes is not None:
        wanted = rows_of_classes(target, model.classes) | target.missing
        if others := int(np.count_nonzero(~wanted)):
            notes.append(f"Left out {counted(others, 'row')} of other classes of {target.name}.")
    complete, gappy = wanted.copy(), []
    for column in (target, *features):
        if (gaps := column.missing & wanted).any():
            complete &= ~gaps
            gappy.append(column.name)
    if not complete.any():
        raise InputError(f"No row is complete: values are missing in {listing(gappy)}.")
    if incomplete := int(np.count_nonzero(wanted & ~complete)):
        notes.append(
            f"Dropped {counted(incomplete, 'row')} with a value missing in {listing(gappy)}."
        )
    return np.flatnonzero(complete), incomplete


def _split(rows: Integers, model: Model, notes: list[str]) -> tuple[Integers, int]:
    """Hold out the very rows that scikit-learn's `train_test_split` does."""
    test_count = math.ceil(model.test_size * len(rows))
    if test_count == 0:
        return rows, len(rows)
    if test_count >= len(rows):
        raise InputError("That test size leaves no row to train on. Choose a smaller one.")
    order = np.random.RandomState(model.seed).permutation(len(rows))
    notes.append(f"Held out {counted(test_count, 'row')} for testing, with seed {model.seed}.")
    return rows[np.r_[np.sort(order[test_count:]), order[:test_count]]], len(rows) - test_count


def _require_something_to_learn(trained: Floats, model: Model) -> None:
    predicts = family_of(model).predicts
    if predicts == "classes" and trained.min() == trained.max():
        raise InputError(
            f"The split leaves only one class of {model.target} to train on. "
            "Choose a smaller test size or another seed."
        )
    if predicts == "counts" and not trained.any():
        raise InputError(f"Every count of {model.target} to train on is 0, so no rate fits them.")
