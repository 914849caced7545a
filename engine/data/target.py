"""The column to predict: guessing it, and turning it into a family's response."""

import re
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from engine.arrays import Floats, Integers, Mask
from engine.data.columns import (
    as_labels,
    distinct,
    level_named,
    meaning,
    numbers_of,
    on_rows,
    present,
    unusable,
    whole,
)
from engine.data.table import Column, Labels, Numbers, Table, folded
from engine.errors import InputError, listing
from engine.objectives.catalog import FAMILIES
from engine.objectives.family import Family
from engine.scene import FamilyName, Model

MOST_CLASSES = 20
TARGET_NAME = re.compile(
    r"(.*[\W_])?(target|class|label|outcome|response|species|diagnosis|survived)|y|admit(ted)?"
)
TIME_NAME = re.compile(r"year|month|date|timestamp")
AFFIRMATIVE = ("1", "true", "yes")
REMARK_NAME = re.compile(r"(comment|note|remark)s?")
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


def guess_target(table: Table) -> Column:
    """A column named like a target; else the last, unless only the first holds classes."""
    named = [column for column in table.columns if TARGET_NAME.fullmatch(folded(column.name))]
    usable = [
        column
        for place, column in enumerate(table.columns)
        if not unusable(column, place == 0) and not REMARK_NAME.fullmatch(folded(column.name))
    ]
    if not usable:
        raise InputError(f"No column of {table.name} can be predicted: all are constant or IDs.")
    classes = [column for column in usable if _holds_classes(column)]
    ends = [usable[-1]] if usable[-1] in classes else [usable[0]] if classes == usable[:1] else []
    if classed := [column for column in named if distinct(column, 2) <= 2 or column in classes]:
        return classed[-1]
    last = table.columns[-1]
    if distinct(last, 1) == 1 and not ends and not named:
        return last  # the likeliest target has one class, which is for the user to hear
    fallback = usable[0] if TIME_NAME.fullmatch(folded(usable[-1].name)) else usable[-1]
    return (ends or [column for column in named if column in usable] or [fallback])[0]


def _holds_classes(column: Column) -> bool:
    most = 2 if isinstance(column, Numbers) else MOST_CLASSES
    return distinct(column, most) <= most


def rows_of_classes(target: Column, classes: tuple[str, ...]) -> Mask:
    labels = as_labels(target)
    return np.isin(labels.codes, [level_named(labels, name) for name in classes])


def choose_family(target: Column, rows: Integers, model: Model) -> FamilyName:
    """The family that was asked for, else logistic for classes and linear for measurements."""
    if model.family:
        return model.family
    column = on_rows(target, rows)
    if isinstance(column, Labels) or model.positive is not None or distinct(column, 2) <= 2:
        return "logistic"
    if not whole(column.values):
        return "linear"
    likeliest = replace(model, target=target.name, family="linear")
    if distinct(column, 5) <= min(5, len(rows) / 10):
        likeliest = replace(likeliest, family="logistic", positive=as_labels(column).levels[0])
    raise Undecided(
        f"{target.name} holds whole numbers, which could be classes, counts or measurements. "
        "Name the class to predict with --positive, or choose --family poisson or linear.",
        likeliest,
    )


def family_of(model: Model) -> Family:
    return FAMILIES[model.family or "logistic"]


def code_response(target: Column, rows: Integers, model: Model) -> Response:
    family, divisor = family_of(model), dict(model.divide).get(target.name, 1.0)
    if divisor != 1 and family.predicts != "numbers":
        raise InputError(f"{target.name} holds {family.predicts}, so it can't be divided.")
    if family.predicts == "classes":
        return _code_classes(target, rows, model)
    if family.predicts == "numbers" and isinstance(target, Labels) and model.positive is not None:
        classes = _code_classes(target, rows, model)
        return Response(classes.values, counted=classes.positive)
    values = numbers_of(target, f"{family.title} regression")[rows]
    if family.predicts == "counts" and (odd := (values < 0) | (values != np.rint(values))).any():
        row = int(odd.argmax())
        raise InputError(
            f"Poisson regression predicts counts, but {target.name} is {values[row]:g} in data "
            f"row {rows[row] + 1:,}. Correct it, or choose the linear family."
        )
    return Response(values / divisor)


def _refuse_stray_classes(labels: Labels, rows: Integers, model: Model) -> None:
    """A third class that is a slip or a synonym would be coded 0, or even be taken for positive."""
    codes = labels.codes[rows]
    counts = np.bincount(codes)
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
                f"In {labels.name}, “{labels.levels[code]}” (first in data row "
                f"{rows[(codes == code).argmax()] + 1:,}) {doubt}. Correct it, or list the classes "
                "to keep (--classes).",
                replace(model, classes=(labels.levels[first], labels.levels[second])),
            )


def _code_classes(target: Column, rows: Integers, model: Model) -> Response:
    if isinstance(target, Labels) and target.doubt and model.classes is None:
        raise InputError(f"{target.doubt} If these are classes, list those to keep (--classes).")
    if model.positive is None and distinct(on_rows(target, rows), MOST_CLASSES) > MOST_CLASSES:
        raise InputError(
            f"{target.name} has more than {MOST_CLASSES} different values, so it doesn't look like "
            "classes. Choose another target or family, or name the positive class."
        )
    labels = as_labels(target)
    codes = labels.codes[rows]
    classes = {labels.levels[code]: code for code in present(Labels("", codes, labels.levels))}
    if len(classes) < 2:
        raise InputError(
            f"{target.name} has only one class, {listing(classes)}, in the rows that can be used. "
            "Two are needed: choose another target, or keep more classes."
        )
    if len(classes) > 2 and model.classes is None and isinstance(target, Labels):
        _refuse_stray_classes(labels, rows, model)
    if model.positive is None:
        positive = next((name for name in classes if meaning(name) in AFFIRMATIVE), [*classes][-1])
    else:
        positive = labels.levels[level_named(labels, model.positive)]
    if positive not in classes:
        raise InputError(f"None of the rows that are used has {target.name} = {positive}.")
    others = [name for name in classes if name != positive]
    negative = others[0] if len(others) == 1 else "the rest"
    return Response(
        (codes == classes[positive]).astype(float), positive, negative, others=tuple(others)
    )
