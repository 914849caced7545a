"""`make bench` times every target beside its peer. Name some benchmarks to run only those."""

import os
import subprocess
import sys

from engine.common.runtime import BLAS_THREADS

IN_A_WINDOW = ("frames", "steering", "presenting", "functions", "constraints", "surface", "stalls")
BENCHMARKS = (
    *("descent", "solvers", "landscape", "long_run", "maps", "reading", "fitting"),
    *("launch", "export", "commands", *IN_A_WINDOW),
)


def main():
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)  # each would slow Talweg's peers, or its launch
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for name in sys.argv[1:] or BENCHMARKS:
        script = f"from benchmarks import timing, {name}; timing.show({name}.measure())"
        limits = dict([BLAS_THREADS] * (name in IN_A_WINDOW))
        subprocess.run([sys.executable, "-c", script], env=limits | dict(os.environ), check=True)


if __name__ == "__main__":
    main()
