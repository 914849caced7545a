"""A lesson as TOML. Reading one only ever builds values: nothing in it is run."""

import tomllib
from contextlib import suppress
from typing import Any

from msgspec.structs import fields

from engine.common.errors import InputError, join_names
from engine.common.plain import Plain, check_keys, converted, from_plain, named, to_plain
from engine.common.values import require
from engine.core.config import SolverConfig, StopConfig
from engine.lessons.format_1 import is_format_1
from engine.lessons.lesson import Lesson
from engine.lessons.migration import as_format_1, from_format_1
from engine.problems.catalog import KINDS
from engine.problems.spec import ProblemSpec
from engine.scene.scene import Scene, SliderRange
from engine.scene.start import check_formula
from engine.scene.views import Views
from engine.scene.words import NoProblem
from engine.solvers.catalog import solver_named

FORMAT = 2
NEEDS_A_PROBLEM = 'It needs a source, as in source = "penguins", or a function'
LESSON_KEYS = ("format", "title", "summary", "scene", "tables")
TEXTS = ("title", "caption", "notes")
WORDS = (*TEXTS, "stops", "phase", "show", "sliders")
"""The keys of a scene that say how it is told. They come first."""


def from_toml(text: str) -> Lesson:
    try:
        plain = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"It isn't valid TOML: {error}.") from None
    except (RecursionError, ValueError):
        raise InputError("It isn't a lesson: a value is nested too deeply, or too long.") from None
    _check_format(plain.get("format"))
    check_keys(plain, LESSON_KEYS, "key")
    if isinstance(plain.get("scene"), dict):
        raise InputError("Each scene begins with [[scene]], in double brackets.")
    scenes = converted(plain.get("scene", []), list[Plain], "scene")
    return Lesson(
        converted(plain.get("title", ""), str, "title"),
        converted(plain.get("summary", ""), str, "summary"),
        tuple(
            _numbered_scene(number, each, plain["format"]) for number, each in enumerate(scenes, 1)
        ),
        tuple(converted(plain.get("tables", {}), dict[str, str], "tables").items()),
    )


def _check_format(number: object) -> None:
    if type(number) is not int or number < 1:
        raise InputError(f"It isn't a lesson, which begins with the line “format = {FORMAT}”.")
    if number > FORMAT:
        raise InputError(
            f"It is in format {number}, from a newer Talweg. This one reads up to format {FORMAT}: "
            "upgrade Talweg to open it."
        )


def _numbered_scene(number: int, plain: Plain, format_number: int) -> Scene:
    try:
        scene = scene_from_plain(plain, format_number)
        scene.problem.checked()
        for each in scene.start or ():
            if isinstance(each, str):
                check_formula(each)
        for entry in scene.solvers:
            if not entry.is_plugin:
                solver_named(entry.name).chosen(entry)
    except InputError as error:
        title = f" (“{plain['title']}”)" if plain.get("title") else ""
        raise InputError(f"Scene {number}{title}: {error}") from None
    return scene


def scene_from_plain(plain: Plain, format_number: int) -> Scene:
    """Return the Scene that a table of a lesson file states. Held values stand in its `model`."""
    keys = [key for kind in KINDS.values() for key in (kind.key, *kind.other_keys)]
    check_keys(plain, (*WORDS, *keys, "ranges", "model", "start", "solver", "stop", "views"), "key")
    if not any(kind.key in plain for kind in KINDS.values()):
        _check_words_alone(plain)
    model = dict(converted(plain.get("model", {}), Plain, "model"))
    hints = {each.name: each.type for each in fields(Scene)}
    hold = named(model.pop("hold", {}), "model.hold")
    stated = {
        key: converted(plain[key], hints[key], key) for key in (*WORDS, "start") if key in plain
    }
    stated["ranges"] = tuple(
        (name.removesuffix("@1"), from_plain(each, SliderRange, f"ranges.{name}"))
        for name, each in converted(plain.get("ranges", {}), Plain, "ranges").items()
    )
    if "solver" in plain:
        stated["solvers"] = tuple(map(_solver, converted(plain["solver"], list[Plain], "solver")))
    stop = from_plain(plain.get("stop", {}), StopConfig, "stop")
    if "tolerance" in plain.get("stop", {}) and "rule" not in plain["stop"]:
        raise InputError(
            'stop.tolerance does nothing without a rule. Add rule = "gradient", "step" or "loss", '
            "or leave the tolerance out."
        )
    views, spec = Views.from_plain(plain.get("views", {})), _problem(plain | {"model": model})
    scene = Scene(spec, hold, stop=stop, views=views, **stated)
    return from_format_1(scene) if format_number == 1 else scene


def _check_words_alone(plain: Plain) -> None:
    """Refuse what only a problem can use, since its source or function may have been forgotten."""
    if keys := [key for key in plain if key not in TEXTS]:
        raise InputError(
            f"{NEEDS_A_PROBLEM}, since it has {join_names(keys, 3)}. "
            "A scene of words alone has only a title, a caption and notes."
        )


def _problem(plain: Plain) -> ProblemSpec:
    kinds = [kind for kind in KINDS.values() if plain.get(kind.key, "") != ""]
    if not kinds:
        require(not any(kind.key in plain for kind in KINDS.values()), f"{NEEDS_A_PROBLEM}.")
        return NoProblem()
    if kinds[1:]:
        raise InputError(f"Give {kinds[0].noun} or {kinds[1].noun}, not both.")
    return kinds[0].from_plain(plain)


def _solver(plain: Plain) -> SolverConfig:
    if "name" not in plain:
        raise InputError('A solver needs a name, as in name = "newton".')
    settings = (
        (key, converted(each, float | str, f"solver.{key}"))
        for key, each in plain.items()
        if key != "name"
    )
    return SolverConfig(converted(plain["name"], str, "solver.name"), tuple(settings))


def to_toml(lesson: Lesson) -> str:
    """Write the lesson in the lowest format that holds it, so that an older Talweg may open it."""
    import tomlkit

    old = [*filter(None, map(as_format_1, lesson.scenes))]
    is_old = len(old) == len(lesson.scenes) and all(
        is_format_1(scene, scene_to_plain(scene)) for scene in old
    )
    scenes = [*map(scene_to_plain, old if is_old else lesson.scenes)]
    for scene in scenes:
        scene |= {key: _as_typed(scene[key]) for key in scene.keys() & {"caption", "notes"}}
    plain = {
        "format": 1 if is_old else FORMAT,
        "title": lesson.title,
        "summary": lesson.summary,
    }
    plain |= {"scene": scenes, "tables": dict(lesson.digests)}
    return tomlkit.dumps({key: value for key, value in plain.items() if value})


def scene_to_plain(scene: Scene) -> Plain:
    if scene.is_words_alone:
        return {key: getattr(scene, key) for key in TEXTS if getattr(scene, key)}
    problem, stop = scene.problem.to_plain(), to_plain(scene.stop)
    model = problem.pop("model", {}) | ({"hold": dict(scene.hold)} if scene.hold else {})
    plain = {key: getattr(scene, key) for key in WORDS if getattr(scene, key)} | problem
    others = {
        "start": scene.start,
        "ranges": {name: to_plain(each) for name, each in scene.ranges},
        "model": model,
        "solver": [{"name": entry.name, **dict(entry.settings)} for entry in scene.solvers],
        "stop": {"rule": scene.stop.rule, **stop} if "tolerance" in stop else stop,
        "views": scene.views.to_plain(),
    }
    return plain | {key: each for key, each in others.items() if each not in (None, {})}


def _as_typed(text: str) -> Any:
    """Between ''' marks if it can be, where LaTeX's backslashes needn't be doubled."""
    from tomlkit.items import String, StringType, Trivia

    with suppress(ValueError):
        if tomllib.loads(f"text = '''\n{text}'''") == {"text": text}:
            return String(StringType.MLL, text, f"\n{text}", Trivia())
    return text
