"""`make bench` times every target beside its peer. Name some benchmarks to run only those."""

import importlib
import os
import sys

BENCHMARKS = (
    "descent",
    "solvers",
    "landscape",
    "long_run",
    "frames",
    "steering",
    "presenting",
    "export",
    "functions",
    "maps",
    "surface",
    "launch",
    "reading",
    "fitting",
    "stalls",
    "commands",
)


def main():
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)  # each would slow Talweg's peers, or its launch
    sys.dont_write_bytecode = False
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for name in sys.argv[1:] or BENCHMARKS:
        figures = importlib.import_module(f"benchmarks.{name}").measure()
        importlib.import_module("benchmarks.timing").show(figures)


if __name__ == "__main__":
    main()
