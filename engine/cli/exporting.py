"""The options of `talweg export`, and the ExportRequest that they make."""

import math
from functools import partial
from pathlib import Path
from typing import Any

from engine.cli.options import OpenRequest, Parser, count, scene_parser
from engine.common.arguments import one_of
from engine.common.errors import InputError
from engine.common.formatting import parse_number
from engine.export.request import FIGURES, FILMS, THEME_NAMES, WHOLE_STEP, ExportRequest, parse_size
from engine.lessons.stops import stops_of
from engine.scene.views import VIEWS

DESCRIPTION = """\
Write a file with no window. Its name's ending chooses the format:

  .png .svg .pdf   a figure; of a lesson, .pdf without --scene or --view is its handout
  .mp4 .gif        a film of the run
  .csv             every step of every run
  .py              a numpy script that runs the solver in focus, with its data beside it"""
DRAWN = (*FIGURES, *FILMS)
APPLIES_TO = {"view": DRAWN, "step": DRAWN, "size": DRAWN, "theme": DRAWN, "seconds": FILMS}
APPLIES_TO |= {"bare": DRAWN}
FOR_A_HANDOUT = {"source", "output", "size", "theme", "every_stop", "run_solver_files"}


def export_parser() -> Parser:
    parser = scene_parser("talweg export", DESCRIPTION)
    add = parser.add_argument_group("the export").add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the file to write")
    views = one_of("view", ("all", *VIEWS))["type"]
    add("--view", type=views, metavar="NAME", help=f"all (the default), {', '.join(VIEWS)}")
    add("--step", type=count, metavar="N", help="default: the last, or a scene's last stop")
    add("--size", type=parse_size, metavar="WxH", help="in pixels (default: 1920x1080)")
    add("--theme", **one_of("theme", THEME_NAMES), help="default: light")
    add("--seconds", type=parse_number, metavar="S", help="a film's length (default: as played)")
    flag = partial(add, action="store_true", default=None)
    flag("--bare", help="the plot alone, with no card, title or footer")
    flag("--every-stop", help="a handout with a page for each stop")
    return parser


def order_from(request: OpenRequest, options: dict[str, Any]) -> ExportRequest:
    path, lesson, view = options["output"], request.lesson, options.get("view", "all")
    is_whole = bool(lesson) and not options.keys() & {"scene", "view"}
    is_as_captured = len(request.scene.stops) == 1 and "step" not in options
    order = ExportRequest(
        path,
        request.scene,
        view=None if view == "all" else view,
        step=options.get("step", stops_of(request.scene)[-1] if lesson else math.inf),
        stage=(request.scene.phase if is_as_captured else 0) or WHOLE_STEP,
        size=options.get("size"),
        theme=options.get("theme", "light"),
        seconds=options.get("seconds"),
        lesson=lesson,
        is_handout=is_whole and path.suffix.lower() == ".pdf",
        has_every_stop="every_stop" in options,
        is_bare="bare" in options,
    )
    for name, formats in APPLIES_TO.items():
        if name in options and order.format not in formats:
            raise InputError(f"--{name} means nothing for a {order.format} file.")
    if order.is_handout and options.keys() - FOR_A_HANDOUT:
        raise InputError(
            "A handout shows each scene as the lesson has it, and takes only --size, --theme and "
            "--every-stop. For one scene, add --scene."
        )
    if order.has_every_stop and not order.is_handout:
        raise InputError(
            "--every-stop is for a handout: a lesson's .pdf, with no --scene or --view."
        )
    return order
