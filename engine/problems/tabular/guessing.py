"""Guessing the column to predict, from the table and from whatever else the user has chosen."""

import re

import numpy as np

from engine.common.errors import AmbiguousTable, InputError, Interpretation, join_names
from engine.problems.tabular.model import Model
from engine.problems.tabular.proportions import ROWS_IN_A_CLASS, are_proportions
from engine.problems.tabular.target import MAX_CLASSES, family_of
from engine.problems.tabular.weights import option
from engine.tables.columns import as_labels, distinct, exclusion_reason, meaning, whole
from engine.tables.table import Column, Labels, Numbers, Table, folded

TARGET_NAME = re.compile(
    r"(.*[\W_])?(target|class|label|outcome|response|species|diagnosis|survived)|y|admit(ted)?"
)
TIME_NAME = re.compile(r"year|month|date|timestamp")
REMARK_NAME = re.compile(r"(comment|note|remark)s?")
MAX_OFFERED = 4


def guess_target(table: Table, model: Model) -> Column:
    """Return the usual guess if the model can predict it, or else the one column that it can."""
    if "roles" in table.rules_off:
        return _usual_guess(table, table.columns)
    taken = model.weights, model.trials
    columns = tuple(column for column in table.columns if column.name not in taken)
    usual = _usual_guess(table, columns)
    # A yes or no could be a count, but it is seldom the one that is meant.
    is_weak = (
        model.family == "poisson" and distinct(usual, 2) <= 2 and not is_named_as_target(usual)
    )
    if _suits(usual, table, model) and not is_weak:
        return usual
    suited = [
        column
        for column in _usable(table, columns)
        if _suits(column, table, model)
        and not TIME_NAME.fullmatch(folded(column.name))
        and not (model.family == "poisson" and distinct(column, 2) <= 2)
    ]
    suited = [column for column in suited if is_named_as_target(column)] or suited
    if len(suited) > 1 and not _suits(usual, table, model):
        names = [column.name for column in suited]
        raise AmbiguousTable(
            f"No target was named, and this model could predict any of {join_names(names)}.",
            *(
                Interpretation(f"Predict {name}", option("target", name), model={"target": name})
                for name in names[:MAX_OFFERED]
            ),
        )
    return suited[0] if len(suited) == 1 else usual


def _usual_guess(table: Table, columns: tuple[Column, ...]) -> Column:
    """Return a column named like a target; else the last, unless only the first holds classes."""
    named, usable = (
        [column for column in columns if is_named_as_target(column)],
        _usable(table, columns),
    )
    if not usable:
        raise InputError(
            f"No column of {table.name} can be predicted: all are constant or IDs"
            + ", or have another use." * (columns != table.columns)
            + "." * (columns == table.columns)
        )
    classes = [column for column in usable if _holds_classes(column)]
    ends = [usable[-1]] if usable[-1] in classes else [usable[0]] if classes == usable[:1] else []
    if classed := [column for column in named if distinct(column, 2) <= 2 or column in classes]:
        return classed[-1]
    if distinct(columns[-1], 1) == 1 and not ends and not named:
        return columns[-1]  # the likeliest target has one class, which is for the user to hear
    fallback = usable[0] if TIME_NAME.fullmatch(folded(usable[-1].name)) else usable[-1]
    return (ends or [column for column in named if column in usable] or [fallback])[0]


def _usable(table: Table, columns: tuple[Column, ...]) -> list[Column]:
    return [
        column
        for column in columns
        if not exclusion_reason(column, column is table.columns[0])
        and not REMARK_NAME.fullmatch(folded(column.name))
    ]


def is_named_as_target(column: Column) -> bool:
    return bool(TARGET_NAME.fullmatch(folded(column.name)))


def _holds_classes(column: Column) -> bool:
    most = 2 if isinstance(column, Numbers) else MAX_CLASSES
    return distinct(column, most) <= most


def _suits(column: Column, table: Table, model: Model) -> bool:
    """Return whether the chosen family, classes and trials allow this column to be the target.

    One that seems meant for it but is flawed suits too, so that the user hears of the flaw.
    """
    if column.name in (model.features or ()):
        return False
    if folded(column.name) in ("y", "target"):
        return True
    if wanted := {meaning(name) for name in (model.positive, *(model.classes or ())) if name}:
        return wanted <= set(map(meaning, as_labels(column).levels))
    if model.family is None and model.trials is None:
        return True
    predicts = family_of(model).predicts
    if isinstance(column, Labels):
        return bool(column.doubt) or (predicts == "classes" and model.trials is None)
    values = column.values[~column.missing]
    if predicts == "numbers" or len(values) == 0:
        return True
    # A slip or two doesn't stop a column from being one of counts.
    are_counts = bool(np.mean((values >= 0) & (values == np.rint(values))) >= 0.9)
    if predicts == "counts":
        return are_counts
    if model.trials is None:
        most = min(MAX_CLASSES, len(values) // ROWS_IN_A_CLASS) if whole(values) else 0
        few = distinct(column, MAX_CLASSES) <= max(most, 2)
        return few or are_proportions(values)
    trials = table.column(model.trials)
    exceeds = isinstance(trials, Numbers) and np.mean(column.values > trials.values) > 0.1
    return are_proportions(values) or (are_counts and not exceeds)
