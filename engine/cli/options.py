"""The options that describe a Scene, shared by the window and by `solve`."""

import argparse
import re
from typing import Any, NamedTuple, NoReturn, cast, get_args

from msgspec.structs import replace

from engine.cli.solver_files import FLAG, plugin_config
from engine.common.arguments import EachOnce, Merged, Once, name_and_number, one_of
from engine.common.errors import InputError, unknown
from engine.common.formatting import parse_number, parse_numbers
from engine.common.lists import parse_names
from engine.common.values import require
from engine.core.config import SolverConfig, StopConfig, StopRule
from engine.core.settings import Choice
from engine.lessons.lesson import Lesson
from engine.lessons.store import is_lesson, open_lesson
from engine.problems.catalog import KINDS, spec_for_table
from engine.problems.spec import ProblemSpec
from engine.running.plugins.consent import allow
from engine.scene.changes import with_edited_problem
from engine.scene.scene import Scene
from engine.scene.start import parse_start
from engine.scene.view_settings import LandscapeSettings, OverlayName
from engine.scene.views import Views
from engine.solvers.catalog import SOLVERS, solver_named
from engine.tables.source import Source

RUN_OPTIONS = ("hold", "cutoff", "start", "solver", "max_steps", "stop")
TOLERANT_RULES = ("gradient", "step", "loss")


SIGNED = ("--function", "--missing", "--keep")
"""The options whose value may begin with a minus."""


class Parser(argparse.ArgumentParser):
    """Reports a mistake as every other bad input is reported, with the nearest right name."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.register("action", None, Once)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")

    def parse(self, arguments: list[str]) -> dict[str, Any]:
        """Return the options that were given."""
        joined: list[str] = []
        for text in arguments:
            if joined and joined[-1] in SIGNED and not text.startswith("--"):
                joined[-1] += f"={text}"
            else:
                joined.append(text)
        parsed, extra = self.parse_known_args(joined)
        if extra and extra[0].startswith("-"):
            raise unknown("option", extra[0].split("=")[0], self._option_string_actions)
        if extra:
            self.error(f"only one table can be given, so “{extra[0]}” is one too many")
        return {name: value for name, value in vars(parsed).items() if value is not None}


def scene_parser(prog: str, description: str) -> Parser:
    parser = Parser(
        prog,
        description=description,
        epilog=_solver_help(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a table, a lesson (.toml), or the name of a built-in one (default: penguins)",
    )
    parser.add_argument("--scene", type=count, metavar="N", help="which scene of a lesson, from 1")
    for kind in KINDS.values():
        kind.add_options(parser.add_argument_group(f"for {kind.noun}").add_argument)
    _add_running(parser.add_argument_group("the runs").add_argument)
    _add_overlays(parser.add_argument_group("the landscape").add_argument)
    return parser


def _add_overlays(add: Any) -> None:
    names = one_of("overlay", get_args(OverlayName))
    add("--overlay", action="append", **names, help="draw this over it; repeatable")
    add("--chord", type=parse_numbers, metavar="A,B", help="its ends, as --chord=-1,2 or -1,0,2,1")


def _add_running(add: Any) -> None:
    add(
        "--hold",
        type=name_and_number,
        action=EachOnce,
        metavar="TERM=VALUE",
        help="fix a parameter",
    )
    add("--cutoff", type=float, metavar="P", help="predict positive above this (default: 0.5)")
    add("--units", choices=("solver", "table"), help="of the iterates listed (default: solver)")
    add("--start", type=parse_start, metavar="A,B,...", help="as --start=-1,2 or --start=kappa,1")
    add("--predict", type=_row, action=Merged, metavar="COL=VALUE,...", help="a new row to predict")
    add("--solver", type=_entry, action="append", metavar="NAME[:KEY=VALUE,...]", help="repeatable")
    add(FLAG, action="store_true", default=None, help="agree to run the .py files a lesson names")
    add("--max-steps", type=count, metavar="N", help="the most updates (default: 1,000,000)")
    add("--stop", type=_stop, metavar="RULE", help="gradient=T, step=T, loss=T or never")


class OpenRequest(NamedTuple):
    """A Scene, and the lesson that it comes from if SOURCE is one."""

    scene: Scene
    lesson: Lesson | None = None
    lesson_name: str = ""
    """A built-in lesson's name, or a path."""
    place: int = 0
    is_example: bool = False
    """Whether the window was asked for with no problem and no lesson named."""


def request_from(
    options: dict[str, Any], default_solver: str, needs_runs: bool = False
) -> OpenRequest:
    """Return the Scene that the options describe, or a lesson's scene as they overrule it.

    If the caller `needs_runs`, or the options change them, scenes of words alone are passed over.
    """
    name = options.get("source", "penguins")
    if SolverConfig(name).is_plugin:
        raise InputError(f"{name} is a solver, and not a table. Give it as --solver {name}.")
    if not is_lesson(name):
        spec = _named_problem(options) or spec_for_table(Source(name))
        if "scene" in options:
            raise InputError(f"--scene needs a lesson, and this is {spec.noun}.")
        solver = SolverConfig(spec.with_options(options).default_solver(default_solver))
        return OpenRequest(overruled(Scene(spec, solvers=(solver,)), options))
    lesson, number = open_lesson(name), options.get("scene", 1)
    overruling = {*RUN_OPTIONS, *(name for kind in KINDS.values() for name in _flags_of(kind))}
    if needs_runs or options.keys() & overruling:
        number = lesson.with_a_problem(options.get("scene"))
    if "run_solver_files" in options:
        allow(*lesson.solver_files)
    scene = lesson.scene(number)
    if other := _named_problem({key: each for key, each in options.items() if key != "source"}):
        scene = Scene(
            other, solvers=scene.solvers, stop=scene.stop, views=Views(panel=scene.views.panel)
        )
    return OpenRequest(overruled(scene, options), lesson, name, number - 1)


def _named_problem(options: dict[str, Any]) -> ProblemSpec | None:
    kinds = [kind for kind in KINDS.values() if kind.key in options]
    if kinds[1:]:
        raise InputError(f"Give {kinds[0].noun} or {kinds[1].noun}, not both.")
    for kind in (each for each in KINDS.values() if each.shared_options):
        if example := kind.examples().get(options.get(kind.shared_options[0], "").strip().lower()):
            return example.spec
    return kinds[0].from_options(options) if kinds else None


def overruled(scene: Scene, options: dict[str, Any]) -> Scene:
    """Return the Scene with the options in force. One for another kind of problem is refused."""
    own = {*_flags_of(type(scene.problem)), *scene.problem.shared_options}
    for kind in KINDS.values():
        for name, flag in _flags_of(kind).items():
            if name in options and name not in own:
                raise InputError(f"{flag} is for {kind.noun}, not for {scene.problem.noun}.")
    spec, stop = scene.problem.with_options(options), options.get("stop", scene.stop)
    scene = with_edited_problem(scene, spec)
    views: dict[str, Any] = {
        name: options[name] for name in ("cutoff", "units", "chord") if name in options
    }
    if "predict" in options:
        require(bool(spec.table), f"--predict is for a table, not for {spec.noun}.")
        views |= {"new_row": options["predict"], "page": "results"}
    if overlays := [*options.get("overlay", ()), *["chord"] * ("chord" in options)]:
        views["overlays"] = (*dict.fromkeys([*scene.views[LandscapeSettings].overlays, *overlays]),)
    return replace(
        scene,
        hold=tuple(options.get("hold", scene.hold)),
        start=options.get("start", scene.start),
        solvers=tuple(options.get("solver", scene.solvers)),
        stop=replace(stop, max_steps=options.get("max_steps", scene.stop.max_steps)),
        views=scene.views.changed(**views, **{"bounds": None} if "hold" in options else {}),
    )


def _flags_of(kind: type[ProblemSpec]) -> dict[str, str]:
    """Return the flag of each of a kind's options, by the name that its value is stored under."""
    flags: dict[str, str] = {}

    def note(flag: str, dest: str = "", **_: object) -> None:
        flags[dest or flag.removeprefix("--").replace("-", "_")] = flag

    kind.add_options(note)
    return flags


def _solver_help() -> str:
    lines = ["solvers (the default is sqp with constraints, and proximal-gradient with --l1):"]
    for solver in SOLVERS.values():
        lines.append(f"  {solver.name:<20}{solver.summary}")
        for setting in solver.settings:
            options = f"{'|'.join(setting.options)}: " if isinstance(setting, Choice) else ""
            lines.append(f"    {setting.name:<18}{options}{setting.help}")
    lines.append(f"  {'FILE.py':<20}your own, with its own settings; see talweg template --help")
    return "\n".join(lines)


def count(text: str) -> int:
    number = parse_number(text.replace(",", ""))
    if not number.is_integer():
        raise InputError(f"“{text}” is not a whole number.")
    return int(number)


def _entry(text: str) -> SolverConfig:
    file = re.fullmatch(r"(.*?\.py)(?::([^/\\]*))?", text.strip(), re.IGNORECASE)  # past any C:
    name, rest = file.groups("") if file else text.partition(":")[::2]
    pairs = (each.partition("=") for each in parse_names(rest))
    typed = SolverConfig(name, tuple((key.strip(), value.strip()) for key, _, value in pairs))
    if typed.is_plugin:
        return plugin_config(typed)
    solver = solver_named(name.strip().lower())
    return SolverConfig(solver.name, tuple(solver.chosen(typed).items()))


def _row(text: str) -> tuple[tuple[str, str], ...]:
    pairs = [each.partition("=") for each in parse_names(text)]
    if not (pairs and all(name.strip() and value.strip() for name, _, value in pairs)):
        raise InputError(f"“{text}” should give each feature a value, as in hours=4,sex=male.")
    return tuple((name.strip(), value.strip()) for name, _, value in pairs)


def _stop(text: str) -> StopConfig:
    rule, equals, tolerance = text.partition("=")
    if text in ("never", "auto"):
        return StopConfig(cast(StopRule, text))
    if rule not in TOLERANT_RULES:
        raise unknown("stop rule", rule if equals else text, (*TOLERANT_RULES, "never"))
    if not equals:
        raise InputError(f"The stop rule needs a tolerance, as in {rule}=1e-6.")
    return StopConfig(cast(StopRule, rule), parse_number(tolerance))
