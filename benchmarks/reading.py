"""How fast a table is read, beside pandas. Every figure comes from a fresh process."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

ROOT = Path(__file__).parent.parent
ROWS, COLUMNS = 1_000_000, 21

_TIMED = """
import json, sys, threading, time
from pathlib import Path
import numpy, psutil
import engine.data.table
from engine.scene import Source
{setup}
path, process, peak = Path(sys.argv[1]), psutil.Process(), 0

def watch():
    global peak
    while True:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)

idle = process.memory_info().rss
threading.Thread(target=watch, daemon=True).start()
start = time.perf_counter()
{work}
seconds = time.perf_counter() - start
print(json.dumps([seconds, max(peak, process.memory_info().rss) - idle]))
"""
_READ = "from engine.data.reading import read_table; table = read_table(path, Source('', {}))"
_WARM_UP = "import chardet, engine.data.reading.body; chardet.detect(b'x,y')"
"""Loads our libraries before the clock starts, as pandas is loaded before its own."""


def _best(path: Path, work: str, setup: str = "", repeats: int = 5) -> tuple[float, float]:
    """The seconds and the extra bytes of the fastest run."""
    command = [sys.executable, "-c", _TIMED.format(setup=setup, work=work), str(path)]
    # Users start from cached bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    runs = (subprocess.check_output(command, cwd=ROOT, env=environment) for _ in range(repeats))
    seconds, extra = min(map(json.loads, runs))
    return seconds, extra


def _write_large_table(path: Path) -> None:
    generator = np.random.default_rng(0)
    columns = {f"x{index}": generator.standard_normal(ROWS) for index in range(COLUMNS - 1)}
    csv.write_csv(pa.table({**columns, "y": generator.integers(0, 2, ROWS)}), path)


def measure() -> list[tuple[str, str, str, bool]]:
    """For each piece of work: what it is, what was measured, the target, and whether it is met."""
    penguins = ROOT / "resources" / "datasets" / "penguins.csv"
    stated, _ = _best(penguins, _READ.format("encoding='utf-8'"))
    detected, _ = _best(penguins, _READ.format(""))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        _write_large_table(path)
        ours, extra = _best(path, _READ.format(""), setup=_WARM_UP)
        theirs, _ = _best(path, "table = pandas.read_csv(path)", setup="import pandas")
    ratio, arrays = ours / theirs, extra / (8 * ROWS * COLUMNS)
    large = f"{ROWS:,} × {COLUMNS} CSV"
    return [
        (
            "First read of the penguins, encoding given",
            f"{stated * 1e3:.0f} ms",
            "40 ms",
            stated <= 0.04,
        ),
        ("The same, encoding detected", f"{detected * 1e3:.0f} ms", "40 ms", detected <= 0.04),
        (f"Read a {large}", f"{ours:.2f} s, {ratio:.2f} × pandas", "1.2 × pandas", ratio <= 1.2),
        (f"Peak memory to read a {large}", f"{arrays:.2f} × the array", "2 ×", arrays <= 2),
    ]


if __name__ == "__main__":
    for work, measured, target, met in measure():
        print(f"{work}: {measured} (target {target}, {'met' if met else 'missed'})")
