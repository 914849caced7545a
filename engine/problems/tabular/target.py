"""Turning the column to predict into a family's response."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from engine.common.arrays import Floats, Integers, Mask
from engine.common.errors import InputError, join_names
from engine.problems.tabular.families.catalog import FAMILIES
from engine.problems.tabular.families.family import Family
from engine.problems.tabular.model import FamilyName, Model
from engine.problems.tabular.proportions import proportions_in, shares_of_trials, trials_column
from engine.problems.tabular.weights import counts_in, option
from engine.tables.columns import (
    as_labels,
    distinct,
    level_code,
    meaning,
    on_rows,
    present,
    require_numbers,
    whole,
)
from engine.tables.table import Column, Labels, Table, folded

MAX_CLASSES = 20
AFFIRMATIVE = ("1", "true", "yes")
SYNONYMS = (
    {"y", "yes"},
    {"n", "no"},
    {"t", "true"},
    {"f", "false"},
    {"m", "male"},
    {"f", "female"},
)


class Undecided(InputError):
    """The target can be taken in more than one way. `likeliest` is the model to offer."""

    def __init__(self, message: str, likeliest: Model) -> None:
        super().__init__(message)
        self.likeliest = likeliest


@dataclass(frozen=True, eq=False)
class Response:
    """The target's values as the family takes them. Classes are 1 for `positive`, else 0."""

    values: Floats
    positive: str | None = None
    negative: str | None = None
    counted: str | None = None
    """For a straight line through classes, the one that counts as 1."""
    others: tuple[str, ...] = ()
    """Every class but the positive one."""
    repeats: Floats | None = None
    """How many times each row was observed, unless that is once."""
    trials: Floats | None = None
    """For a target of proportions, how many trials each is out of: 1 where that isn't known."""

    @property
    def class_names(self) -> tuple[str, str]:
        """The names of what counts as 1 and as 0."""
        return self.positive or "success", self.negative or "failure"

    @cached_property
    def weights(self) -> Floats | None:
        """The number of observations that each row stands for, unless each is one."""
        if self.repeats is None or self.trials is None:
            return self.trials if self.repeats is None else self.repeats
        return self.repeats * self.trials


def rows_of_classes(target: Column, classes: tuple[str, ...]) -> Mask:
    labels = as_labels(target)
    return np.isin(labels.codes, [level_code(labels, name) for name in classes])


def choose_family(table: Table, rows: Integers, model: Model) -> FamilyName:
    """Return the family asked for, else logistic for classes and linear for measurements."""
    if model.family:
        return model.family
    if model.trials is not None:
        return "logistic"
    column = on_rows(target := table.column(model.target or ""), rows)
    if isinstance(column, Labels) or model.positive is not None or distinct(column, 2) <= 2:
        return "logistic"
    if not whole(column.values):
        return "linear"
    likeliest = replace(model, target=target.name, family="linear")
    if distinct(column, 5) <= min(5, len(rows) / 10):
        likeliest = replace(likeliest, family="logistic", positive=as_labels(column).levels[0])
    hint = ""
    if "roles" not in table.rules_off and (trials := trials_column(table, rows, model, named=True)):
        hint = f" If they are successes out of {trials.name}, use {option('trials', trials.name)}."
    raise Undecided(
        f"{target.name} holds whole numbers, which could be classes, counts or measurements. "
        f"Name the class to predict with --positive, or choose --family poisson or linear.{hint}",
        likeliest,
    )


def family_of(model: Model) -> Family:
    return FAMILIES[model.family or "logistic"]


def holds_proportions(table: Table, rows: Integers, model: Model) -> bool:
    """Return whether the target is fitted as a share of trials, given the family asked for."""
    if model.trials is not None:
        if (family := family_of(model)).predicts != "classes":
            raise InputError(
                f"Trials are for logistic or probit regression, not {family.title}. For rows that "
                "each stand for many observations, use --weights."
            )
        return True
    if not model.family or family_of(model).predicts != "classes" or "roles" in table.rules_off:
        return False
    return proportions_in(table.column(model.target or ""), rows, model) is not None


def code_proportions(
    table: Table, rows: Integers, model: Model, repeats: Floats | None
) -> Response:
    """Return the response of grouped rows. Weights stand in for trials that aren't named."""
    trials = counts_in(table, model.trials or model.weights, rows, "trials")
    trials = np.ones(len(rows)) if trials is None else trials
    return Response(shares_of_trials(table, rows, model, trials), repeats=repeats, trials=trials)


def code_response(table: Table, rows: Integers, model: Model, repeats: Floats | None) -> Response:
    target, family = table.column(model.target or ""), family_of(model)
    divisor = dict(model.divide).get(target.name, 1.0)
    if divisor != 1 and family.predicts != "numbers":
        raise InputError(f"{target.name} holds {family.predicts}, so it can't be divided.")
    if family.predicts == "classes":
        return _code_classes(table, rows, model, repeats)
    if family.predicts == "numbers" and isinstance(target, Labels) and model.positive is not None:
        classes = _code_classes(table, rows, model, repeats)
        return Response(classes.values, counted=classes.positive, repeats=repeats)
    values = require_numbers(target, f"{family.title} regression")[rows]
    if family.predicts == "counts" and (odd := (values < 0) | (values != np.rint(values))).any():
        place = int(odd.argmax())
        raise InputError(
            f"Poisson regression predicts counts, but {target.name} is {values[place]:g} in row "
            f"{table.row_number(rows[place]):,}. Correct it, or choose the linear family."
        )
    return Response(values / divisor, repeats=repeats)


def _refuse_stray_classes(
    table: Table, labels: Labels, rows: Integers, model: Model, repeats: Floats | None
) -> None:
    """Refuse a third class that is a slip or a synonym, which would silently be miscoded."""
    codes = labels.codes[rows]
    counts = np.bincount(codes, repeats)
    first, second, *rarer = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    names = [folded(level) for level in labels.levels]
    for code in rarer:
        twins = [k for k in (first, second) if {names[k], names[code]} in SYNONYMS]
        is_slip = model.positive is None and counts[rarer].sum() <= max(
            counts[second] / 20, counts[second] >= 8
        )
        if twins or is_slip:
            doubt = (
                f"may mean “{labels.levels[twins[0]]}”" if twins else "is rare, and may be a slip"
            )
            raise Undecided(
                f"In {labels.name}, “{labels.levels[code]}” (first in row "
                f"{table.row_number(rows[(codes == code).argmax()]):,}) {doubt}. Correct it, or "
                "list the classes to keep (--classes).",
                replace(model, classes=(labels.levels[first], labels.levels[second])),
            )


def _code_classes(table: Table, rows: Integers, model: Model, repeats: Floats | None) -> Response:
    target = table.column(model.target or "")
    if isinstance(target, Labels) and target.doubt and model.classes is None:
        raise InputError(f"{target.doubt} If these are classes, list those to keep (--classes).")
    if model.positive is None and distinct(on_rows(target, rows), MAX_CLASSES) > MAX_CLASSES:
        raise InputError(
            f"{target.name} has more than {MAX_CLASSES} different values, so it doesn't look like "
            "classes. Choose another target or family, or name the positive class."
        )
    labels = as_labels(target)
    codes = labels.codes[rows]
    classes = {labels.levels[code]: code for code in present(Labels("", codes, labels.levels))}
    if len(classes) < 2:
        raise InputError(
            f"{target.name} has only one class, {join_names(classes)}, in the rows that "
            "can be used. "
            "Two are needed: choose another target, or keep more classes."
        )
    if len(classes) > 2 and model.classes is None and isinstance(target, Labels):
        _refuse_stray_classes(table, labels, rows, model, repeats)
    if model.positive is None:
        positive = next((name for name in classes if meaning(name) in AFFIRMATIVE), [*classes][-1])
    else:
        positive = labels.levels[level_code(labels, model.positive)]
    if positive not in classes:
        raise InputError(f"None of the rows that are used has {target.name} = {positive}.")
    others = [name for name in classes if name != positive]
    negative = others[0] if len(others) == 1 else "the rest"
    values = (codes == classes[positive]).astype(float)
    return Response(values, positive, negative, others=tuple(others), repeats=repeats)
