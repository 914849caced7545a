"""Talweg's entry point: hands over to the window, or to a command that needs none."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.cli.options import Request
    from engine.export.order import Order
    from engine.progress import Progress


def open_window(request: "Request") -> int:
    gc.disable()  # imports make no garbage, and `run` takes over the collecting
    from gui.app import run

    return run(request)


def draw(order: "Order", draft: Path, progress: "Progress") -> None:
    gc.disable()  # a Qt object must not be destroyed on a worker's thread
    from gui.export import writing

    writing.draw(order, draft, progress)


def main() -> int:
    sys.path.insert(0, str(Path(__file__).resolve().parent))  # where `engine` and `gui` are
    if sys.argv[1:2] != ["solve"]:  # BLAS's threads spin as they wait, so leave the window a core
        os.environ.setdefault("OPENBLAS_NUM_THREADS", str(max((os.cpu_count() or 1) - 1, 1)))
    from engine.cli.commands import run_command

    return run_command(sys.argv[1:], open_window, draw)


if __name__ == "__main__":
    sys.exit(main())
