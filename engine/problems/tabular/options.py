"""The command line's options for reading a table and for modelling it."""

from typing import Any, get_args

from msgspec.structs import replace

from engine.common.arguments import EachOnce, Merged, name_and_number, one_of
from engine.common.errors import InputError, unknown
from engine.common.formatting import parse_number
from engine.common.lists import parse_names, parse_rows
from engine.problems.spec import AddOption
from engine.problems.tabular.model import NORMS, FamilyName, Model, Reduction, RegionName, Scale
from engine.tables.source import READING_RULES, Source
from engine.tables.table import folded

NAMES = {"type": parse_names, "action": Merged, "metavar": "A,B"}


def add_reading(add: AddOption) -> None:
    add("--separator", metavar="CHAR", help="a character, or comma, semicolon, tab or space")
    add("--decimal", **one_of("decimal mark", (".", ",")), help="the decimal mark")
    add("--header-row", type=int, metavar="N", help="the line with the names, or 0 for none")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--sheet", metavar="NAME", help="which sheet of a workbook")
    add("--numeric", **NAMES, help="columns whose other text counts as missing")
    add(
        "--missing",
        **NAMES,
        help="more codes for a missing value; none keeps suspected codes, and NA, as values",
    )
    add("--keep", **NAMES, help="suspected codes or labels that are values")
    add(
        "--skip-rows",
        type=parse_rows,
        action=Merged,
        metavar="N,M",
        help="rows that are no observations",
    )
    add("--fill-down", **NAMES, help="columns in which a blank cell has the value above it")
    add("--row-names", action="store_true", default=None, help="each row begins with its name")
    add(
        "--rules-off",
        type=_rules,
        action=Merged,
        metavar="A,B",
        help=f"all, none, or any of {', '.join(READING_RULES)}",
    )


def add_model(add: AddOption) -> None:
    add("--target", metavar="COL", help="the column to predict (default: a guess)")
    add("--positive", metavar="VALUE", help="the class coded 1, against the rest")
    add("--classes", **NAMES, help="keep only rows of these classes")
    add("--features", **NAMES, help="predictors (default: all usable)")
    add("--categorical", **NAMES, help="number columns that are categories")
    add("--family", **one_of("family", get_args(FamilyName)), help="default: by the target")
    add("--weights", metavar="COL", help="each row stands for so many observations")
    add("--trials", metavar="COL", help="the target counts successes out of these")
    add(
        "--divide",
        type=name_and_number,
        action=EachOnce,
        metavar="COL=N",
        help="change a column's unit",
    )
    add("--scale", **one_of("scaling", get_args(Scale)), help="default: standard")
    add("--scale-on", **one_of("choice", ("train", "all")), help="rows to learn the scaling from")
    add("--dummies", **one_of("coding", ("drop-first", "all")), help="how categories are coded")
    add("--no-intercept", dest="intercept", action="store_false", default=None, help="omit it")
    add("--degree", type=int, metavar="N", help="add powers and products of the number features")
    add("--test-size", type=float, metavar="F", help="the share of rows to hold out")
    add("--seed", type=int, metavar="N", help="which rows those are (default: 0)")
    add("--loss", **one_of("loss", get_args(Reduction)), help="over the rows (default: mean)")
    add("--l2", type=float, metavar="X", help="add X/2 times the squared norm, bar the intercept")
    add("--l1", type=float, metavar="X", help="add X times the sum of those sizes: the lasso")
    add(
        "--region",
        type=parse_region,
        metavar="l1=R|l2=R|nonnegative",
        help="confine the scaled coefficients, bar the intercept; none frees them",
    )


def parse_region(text: str) -> dict[str, Any]:
    """Return the fields of a Model that l1=R, l2=R, nonnegative or none stands for."""
    word, _, number = text.partition("=")
    name = word.strip().lower().replace("-", "")
    if name not in (*get_args(RegionName), "none"):
        raise unknown("region", word, get_args(RegionName))
    if (name in NORMS) != bool(number.strip()):
        wanted = f"needs a radius, as in {name}=1.5" if name in NORMS else "has no radius"
        raise InputError(f"The region {name} {wanted}.")
    if name in NORMS:
        return {"region": name, "radius": parse_number(number)}
    return {"region": None if name == "none" else name}


def among(options: dict[str, Any], kind: type[Source | Model]) -> dict[str, Any]:
    """Return the options that are fields of a Source or a Model."""
    given = {name: options[name] for name in kind.__struct_fields__ if name in options}
    return {name: tuple(each) if isinstance(each, list) else each for name, each in given.items()}


def overridden(preset: Model, given: dict[str, Any]) -> Model:
    """Return a dataset's preset, less whatever in it the options contradict."""
    if "target" in given and folded(given["target"]) != folded(preset.target or ""):
        preset = preset.predicting(given["target"])
    if "classes" in given and folded(preset.positive or "") not in map(folded, given["classes"]):
        preset = replace(preset, positive=None)
    if "positive" in given and folded(given["positive"]) not in map(folded, preset.classes or ()):
        preset = replace(preset, classes=None)
    if counts := {folded(given[name]) for name in ("weights", "trials") if name in given}:
        features = tuple(name for name in preset.features or () if folded(name) not in counts)
        preset = replace(preset, features=features or None)
    return replace(preset, **given | given.get("region", {}))


def _rules(text: str) -> tuple[str, ...]:
    names = parse_names(text.lower())
    for name in names:
        if name not in (*READING_RULES, "all", "none"):
            raise unknown("reading rule", name, READING_RULES)
    return tuple(rule for rule in READING_RULES if rule in names or "all" in names)
