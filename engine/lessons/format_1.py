"""Everything that Talweg 0.1 could read in a scene. These lists are frozen.

A lesson is written in format 1 only if all that it says is listed here. So a new key, view, solver,
setting, value or placeholder needs no line in this file: it makes a lesson format 2 by itself.
"""

import re
from typing import Any

from engine.common.plain import Plain
from engine.formulas.tokens import tokens_of
from engine.lessons.captions import OF_THE_RUN, OF_THE_SET_UP, quoted_names
from engine.lessons.sliders import STOP_SCALES
from engine.problems.catalog import KINDS
from engine.scene.scene import Scene
from engine.solvers.catalog import SOLVERS


def _each(kind: object, keys: str) -> dict[str, Any]:
    return dict.fromkeys(keys.split(), kind)


def _one_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


NUMBER = int | float
VIEW = _one_of(
    "landscape loss surface map starts settings step race coefficients code outcome rows summary "
    "pairs histogram second-histogram estimates curve accuracy learning roc likelihood"
)
EXAMPLES = _one_of(
    "penguins heart visits stackloss rosenbrock himmelblau beale booth rastrigin ackley "
    "six-hump-camel saddle plateau quadratic"
)
PLACEHOLDERS = _one_of(
    "rows train_rows test_rows terms aliased l1 l2 condition best_loss best ratio safe unstable "
    "steps evaluations status loss gap rises coefficient error zeros accuracy test_accuracy "
    "correct test_correct"
)
TOKEN = re.compile(
    r"(?i)|[a-z]|[\d.]+(e[-+]?\d+)?|[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|\*\*|[-+*/^(),|−–×·⋅÷[\]{}√αβγδεθκλμπρστφω]"
    r"|sqrt|exp|ln|log(10|2)?|abs|min|max|(a|arc)?(sin|cos|tan)|(sin|cos|tan)h"
    r"|alpha|beta|gamma|delta|epsilon|theta|kappa|lambda|mu|pi|rho|sigma|tau|phi|omega"
)
SETTINGS: dict[str, dict[str, Any]] = {
    "gradient-descent": {"step_size": NUMBER, "line_search": _one_of("none armijo exact")},
    **_each(_each(NUMBER, "step_size momentum"), "momentum nesterov"),
    "adagrad": _each(NUMBER, "step_size epsilon"),
    "rmsprop": _each(NUMBER, "step_size decay epsilon"),
    "adam": _each(NUMBER, "step_size beta1 beta2 epsilon"),
    "sgd": {
        **_each(NUMBER, "step_size epochs batch_size seed"),
        "schedule": _one_of("inverse constant cosine"),
    },
    **_each({"line_search": _one_of("armijo none")}, "newton fisher-scoring"),
    "trust-region": {"radius": NUMBER},
    "l-bfgs": {"memory": NUMBER},
    "nelder-mead": {"simplex_size": NUMBER},
    "proximal-gradient": {"step_size": NUMBER, "variant": _one_of("fista ista")},
    **_each({}, "bfgs conjugate-gradient coordinate-descent"),
}
SCENE: dict[str, Any] = {
    **_each(str, "title caption notes sliders"),
    **_each(object, "stops solver"),
    "show": VIEW,
    "start": NUMBER,
    "function": {"text": str, "values": dict},
    "source": {**_each(str, "name separator decimal encoding sheet numeric"), "header_row": int},
    "model": {
        **_each(str, "target positive classes features categorical"),
        **_each(NUMBER, "intercept degree test_size seed l2 l1"),
        **_each(dict, "divide hold"),
        "family": _one_of("logistic probit poisson linear"),
        "scale": _one_of("standard minmax center none"),
        "scale_on": _one_of("train all"),
        "dummies": _one_of("drop-first all"),
        "loss": _one_of("mean sum"),
    },
    "stop": {
        **_each(NUMBER, "tolerance max_steps"),
        "rule": _one_of("auto gradient step loss never"),
    },
    "views": {
        **_each(bool, "fine predict follow suspense log_steps all_rows"),
        **_each(NUMBER, "focus first_steps cutoff azimuth elevation map_steps"),
        **_each(str, "curve_parameter axes map_features paired histograms map_settings"),
        **_each(VIEW, "large small"),
        "page": _one_of("tables plots optimize results"),
        "panel": _one_of("step race coefficients code"),
        "curve": _one_of("gap loss gradient parameter"),
        "against": _one_of("steps evaluations seconds"),
        "plane": _one_of("profile slice iterate principal"),
        "overlays": _one_of("gradient hessian nonconvex"),
        "judged": _one_of("train test"),
        "heights": _one_of("linear logarithmic"),
        "bounds": _each(NUMBER, "left right bottom top"),
        "map_ranges": str | NUMBER,
    },
}
"""A key's value, or each entry of its list, is of a type, one of some words, or a table."""
MAX_CHARACTERS = 10_000


def is_format_1(scene: Scene, plain: Plain) -> bool:
    """Return whether Talweg 0.1 knew all that a scene says. `plain` is its table in the file."""
    built_in = [entry for entry in scene.solvers if not entry.is_plugin]
    if not _fits(plain, SCENE) or any(entry.name not in SETTINGS for entry in built_in):
        return False
    stated = plain.get("source") or plain["function"]
    name = stated if isinstance(stated, str) else stated.get("name") or stated["text"]
    examples = {name for kind in KINDS.values() for name in kind.examples()}
    if "function" in plain and name.strip().lower() not in examples and not _is_spelt_as_then(name):
        return False
    later = later_names(scene)
    quoted = quoted_names(scene.title) | quoted_names(scene.caption) | quoted_names(scene.notes)
    moved = {each.partition("@")[0] for each in (*scene.sliders, *_mapped(plain))}
    penalties = {"l1", "l2"} & {*scene.problem.numbers}  # they could be quoted, but not moved
    return (
        all(_fits(dict(entry.settings), SETTINGS[entry.name]) for entry in built_in)
        and name.strip().lower() not in examples - EXAMPLES
        and not later & quoted
        and not any(name in later | penalties or "." in name for name in moved)
        and len(scene.caption) <= MAX_CHARACTERS
    )


def later_names(scene: Scene) -> set[str]:
    """Return the names that this scene can quote or slide today, and could not in Talweg 0.1."""
    solvers = [entry.name for entry in scene.solvers if entry.name in SOLVERS]
    settings = {each.name for name in solvers for each in SOLVERS[name].settings}
    numbers = scene.problem.numbers if scene.problem.table else ()
    today = {*OF_THE_SET_UP, *OF_THE_RUN, *STOP_SCALES, "cutoff", *settings, *numbers}
    return today - PLACEHOLDERS - {key for name in solvers for key in SETTINGS.get(name, ())}


def _is_spelt_as_then(formula: str) -> bool:
    """Return whether each word and sign of a formula is one that Talweg 0.1 knew."""
    typed = (formula[token.start : token.end] for token in tokens_of(formula))
    return all(map(TOKEN.fullmatch, typed))


def _mapped(plain: Plain) -> list[str]:
    return [*plain.get("views", {}).get("map_settings", ())]


def _fits(value: object, known: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(_fits(each, known) for each in value)
    if isinstance(known, frozenset):
        return isinstance(value, str) and value.lower() in known
    if isinstance(known, dict) and isinstance(value, dict):
        return all(key in known and _fits(each, known[key]) for key, each in value.items())
    return isinstance(value, str if isinstance(known, dict) else known)
