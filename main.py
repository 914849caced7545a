"""Talweg's entry point: hands over to the window, or to a command that needs none."""

import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.cli.options import OpenRequest
    from engine.common.progress import Progress
    from engine.export.request import ExportRequest


def _prepare_for_qt(platform: str | None = None) -> None:
    from engine.common.runtime import disable_automatic_gc
    from gui.shell.qt_libraries import require_qt_libraries

    disable_automatic_gc()
    require_qt_libraries(platform)


def open_window(request: "OpenRequest") -> int:
    _prepare_for_qt()
    from gui.shell.app import run

    return run(request)


def draw(request: "ExportRequest", draft: Path, progress: "Progress") -> None:
    _prepare_for_qt("offscreen")
    from gui.export import writing

    writing.draw(request, draft, progress)


def main() -> int:
    sys.path.insert(0, str(Path(__file__).resolve().parent))  # where `engine` and `gui` are
    from engine.common.runtime import limit_blas_threads

    # Only a table's solve has matrices that are large enough to gain from every core.
    if sys.argv[1:2] != ["solve"] or any(each.startswith("--function") for each in sys.argv):
        limit_blas_threads()
    try:
        from engine.cli.commands import run_command

        return run_command(sys.argv[1:], open_window, draw)
    except Exception as error:
        from engine.common.log import log_error

        print(f"talweg: Something went wrong ({error!r}). {log_error(error)}", file=sys.stderr)
        return 1


def main_without_console() -> int:
    """Run Talweg from a desktop's launcher, and show any failure in a message box."""
    with redirect_stderr(StringIO()) as errors:
        status = main()
    if status:
        from gui.shell.alert import alert

        alert(errors.getvalue().rpartition("talweg: ")[2].strip())
    return status


if __name__ == "__main__":
    sys.exit(main())
