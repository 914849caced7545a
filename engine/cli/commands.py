"""The commands, and what they print. Whatever needs Qt is handed in."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOWrapper
from pathlib import Path

from msgspec.structs import replace

from engine import __version__
from engine.cli.exporting import export_parser, order_from
from engine.cli.options import OpenRequest, Parser, count, request_from, scene_parser
from engine.cli.reports import as_json, as_text, sheet_as_text
from engine.cli.solver_files import report_plugins, require_consent
from engine.cli.worksheets import USUAL_STEPS, check_arithmetic, step_range, worksheets
from engine.common.errors import NO_MEMORY, InputError, unknown
from engine.common.files import atomic_path, atomic_write
from engine.common.progress import Progress, no_progress
from engine.export.iterates import write_iterates, write_trace
from engine.export.request import FIGURES, TEXTS, ExportRequest
from engine.export.runs import worked_out
from engine.formulas.tokens import FormulaError
from engine.lessons.inputs import inputs_of, protect_inputs
from engine.lessons.lesson import Lesson
from engine.lessons.store import BUILT_IN, mismatches, open_lesson, path_of_lesson
from engine.problems.catalog import KINDS
from engine.running.plugins.template import TEMPLATE, write_copy
from engine.running.run import drive
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene
from engine.solvers.catalog import SOLVERS
from engine.tables.datasets import DATASETS

DESCRIPTION = """\
Watch optimization methods find their way down a loss landscape.

  talweg [SOURCE] [options]         open the window
  talweg solve [SOURCE] [options]   run with no window; see talweg solve --help
  talweg export [SOURCE] -o FILE    a figure, film, handout or script; see talweg export --help
  talweg template [FILE.py]         a solver of your own to start from
  talweg launcher [--remove]        put Talweg among the desktop's applications
  talweg list lessons|solvers|functions|datasets  what is built in"""
Draw = Callable[[ExportRequest, Path, Progress], None]


def run_command(arguments: list[str], open_window: Callable[[OpenRequest], int], draw: Draw) -> int:
    """Do what the arguments ask, and return the exit status: 2 for bad input."""
    _choose_encodings()
    try:
        if arguments[:1] == ["export"]:
            export(arguments[1:], draw)
            return 0
        if arguments and arguments[0] in COMMANDS:
            COMMANDS[arguments[0]](arguments[1:])
            return 0
        return open_window(_window_request(arguments))
    except FormulaError as mistake:
        print(f"talweg: {mistake}\n{mistake.pointer}", file=sys.stderr)
        return 2
    except InputError as error:
        print(f"talweg: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print(f"talweg: {NO_MEMORY}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
        return 0


def _choose_encodings() -> None:
    """Windows would give a file or a pipe its old code page, and not every console has Greek."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="replace")


def _window_request(arguments: list[str]) -> OpenRequest:
    parser = scene_parser("talweg", DESCRIPTION)
    parser.add_argument("--version", action="version", version=f"Talweg {__version__}")
    first = arguments[0] if arguments else "penguins"
    names, is_word = (
        [*COMMANDS, "export", *DATASETS, *BUILT_IN],
        first.replace("-", "_").isidentifier(),
    )
    if is_word and first[0] != "-" and first not in names and not Path(first).exists():
        raise unknown("command, dataset or file", first, names)
    options = parser.parse(arguments)
    is_example = not any(kind.key in options for kind in KINDS.values())
    return request_from(options, "gradient-descent")._replace(is_example=is_example)


def solve(arguments: list[str]) -> None:
    parser = scene_parser("talweg solve", "Fit a model with no window, by default with newton.")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--trace", type=Path, metavar="FILE.csv", help="write every step")
    parser.add_argument(
        "--iterates",
        type=step_range,
        nargs="?",
        const=USUAL_STEPS,
        metavar="LAST|FIRST-LAST",
        help="print these steps' losses, parameters and gradients (default: 0-10)",
    )
    parser.add_argument("--arithmetic", type=count, metavar="K", help="work step K out row by row")
    options = parser.parse(arguments)
    request = request_from(options, "newton", needs_runs=True)
    scene, trace = checked(request), options.get("trace")
    if trace:
        protect_inputs(trace, "trace", _inputs(request))
    with ExitStack() as stack:
        progress = stack.enter_context(_progress_bar())
        if trace:
            progress = stack.enter_context(_interruptible(progress))
        file = stack.enter_context(atomic_write(trace, progress)) if trace else None
        results = prepare(scene, progress=progress)
        check_arithmetic(results, options)
        drive(results.runs, progress)
        if file:
            write_trace(results, file, progress)
    if options["json"]:
        print(json.dumps(as_json(results, options.get("iterates")), indent=2))
    else:
        print(as_text(results), *map(sheet_as_text, worksheets(results, options)), sep="\n\n")
    report_plugins(results)


def export(arguments: list[str], draw: Draw) -> None:
    from engine.export.script import write_script

    options = export_parser().parse(arguments)
    needs_runs = (
        options["output"].suffix.lower() not in FIGURES or options.get("view", "all") != "all"
    )
    request = request_from(options, "gradient-descent", needs_runs)
    order = order_from(request, options)
    protect_inputs(order.path, "export", _inputs(request))
    checked(request, whole=order.is_handout)
    with _progress_bar() as bar, _interruptible(bar, order.format not in TEXTS) as progress:
        for scene in order.lesson.scenes if order.lesson and order.is_handout else [order.scene]:
            if own := tuple(entry for entry in scene.solvers if entry.is_plugin):
                report_plugins(worked_out(replace(scene, solvers=own), progress))
        if order.format == ".py":
            print(write_script(worked_out(order.scene, progress), order.path, progress))
            return
        with atomic_path(order.path, progress=progress) as draft:
            (write_iterates if order.format == ".csv" else draw)(order, draft, progress)


def _inputs(request: OpenRequest) -> dict[Path, str]:
    if not request.lesson:
        return inputs_of([request.scene])
    return inputs_of([request.scene, *request.lesson.scenes], path_of_lesson(request.lesson_name))


def checked(request: OpenRequest, whole: bool = False) -> Scene:
    """Return the Scene if a lesson's table is there, with a warning if it has changed."""
    lesson = request.lesson or Lesson()
    if request.lesson and not whole:
        lesson = replace(lesson, scenes=(request.scene,))
    require_consent(lesson.scenes)
    for mismatch in mismatches(lesson):
        if mismatch.is_missing:
            raise InputError(f"{mismatch.sentence} Put it there, or beside the lesson.")
        print(f"talweg: {mismatch.sentence}", file=sys.stderr)
    return request.scene


def list_names(arguments: list[str]) -> None:
    lists = {
        "lessons": {
            name: open_lesson(name).summary for name in BUILT_IN if path_of_lesson(name).exists()
        },
        "solvers": {name: solver.summary for name, solver in SOLVERS.items()},
    }
    for each in KINDS.values():
        for name, example in each.examples().items():
            lists.setdefault(each.list_name, {})[name] = f"{example.summary} {example.detail}"
    parser = Parser("talweg list", description="List what is built in, the name first.")
    parser.add_argument("kind", metavar="|".join(lists))
    kind = parser.parse(arguments)["kind"]
    if kind not in lists:
        raise unknown("list of", kind, lists)
    for name, summary in lists[kind].items():
        print(f"{name:<{max(map(len, lists[kind])) + 2}}{summary}")


def template(arguments: list[str]) -> None:
    parser = Parser("talweg template", description="A solver of your own to start from.")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE.py", help="default: print it")
    if file := parser.parse(arguments).get("file"):
        print(f"Edit it, and race it with: talweg --solver {write_copy(file)}")
    else:
        print(TEMPLATE.read_text(encoding="utf-8"), end="")


def launcher(arguments: list[str]) -> None:
    from engine.cli.launcher import add_launcher, launcher_path, remove_launcher

    parser = Parser("talweg launcher", description="Put Talweg among the desktop's applications.")
    parser.add_argument("--remove", action="store_true", help="take it away again")
    is_removal, path = parser.parse(arguments)["remove"], launcher_path()
    done = "removed" if is_removal else "added"
    try:
        (remove_launcher if is_removal else add_launcher)(path)
    except OSError as error:
        raise InputError(f"{path} can't be {done}: {error.strerror}.") from None
    print(f"{done.capitalize()} {path}")


COMMANDS = {"solve": solve, "list": list_names, "template": template, "launcher": launcher}


@contextmanager
def _interruptible(progress: Progress, uses_qt: bool = False) -> Iterator[Progress]:
    """Make every report after Ctrl+C fail, so that no library can swallow the interruption.

    An exception can't pass through Qt, so there it takes effect only at the next report.
    """
    caught: list[int] = []

    def interrupt(number: int, _: object) -> None:
        caught.append(number)
        if not uses_qt:
            raise KeyboardInterrupt

    def report(activity: str, share: float | None) -> None:
        if caught:
            raise KeyboardInterrupt
        progress(activity, share)

    before = {each: signal.signal(each, interrupt) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield report
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """Yield a terminal's progress bar, which appears for long work and is wiped after."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, bar_format=layout, leave=False, delay=0.1, miniters=0) as bar:

        def show(activity: str, share: float | None) -> None:
            bar.set_description_str(activity, refresh=False)
            bar.n = share or 0.0
            bar.update(0)

        yield show
