"""The command line on each input, and what ten times the rows or the steps costs it."""

import contextlib
import io
import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.inputs import INPUTS, write_table, write_tables
from benchmarks.timing import in_child, peak_bytes

MOST_GROWTH = 12
"""About ten."""


def talweg(*words):
    import main

    sys.argv = ["talweg", *words]
    with contextlib.redirect_stdout(io.StringIO()):
        assert main.main() == 0
    return peak_bytes()


def cost(*words):
    """Seconds from starting the process, and megabytes."""
    began = time.perf_counter()
    peak = in_child(talweg, *words)
    return time.perf_counter() - began, peak / 1e6


def beyond_start_up(least, words):
    """Seconds and megabytes, in a process that has already done the least such work."""
    before, began = talweg(*json.loads(least)), time.perf_counter()
    peak = talweg(*json.loads(words))
    return time.perf_counter() - began, (peak - before) / 1e6


def growth(work, least, tenth, whole):
    tenth, whole = (
        min(in_child(beyond_start_up, json.dumps(least), json.dumps(words)) for _ in range(3))
        for words in (tenth, whole)
    )
    time_ratio, memory_ratio = (whole[i] / tenth[i] for i in (0, 1))
    measured = (
        f"{tenth[0]:.3f} to {whole[0]:.2f} s, {time_ratio:.1f} times; "
        f"{tenth[1]:.0f} to {whole[1]:.0f} MB, {memory_ratio:.1f} times"
    )
    return work, measured, "about 10 times", max(time_ratio, memory_ratio) <= MOST_GROWTH


def measure():
    figures = []
    with tempfile.TemporaryDirectory() as name:
        write_tables(folder := Path(name))
        for title, words in INPUTS.items():
            words = [word.format(folder=folder) for word in words]
            cost("solve", *words, "--max-steps=1")  # it may have to compile
            solved = cost("solve", *words, "--json")
            drawn = cost("export", *words, "-o", str(folder / "figure.png"))
            measured = "solve {:.2f} s, {:.0f} MB; export {:.2f} s, {:.0f} MB"
            figures.append((title, measured.format(*solved, *drawn), None, True))
        for rows in (1_000, 100_000, 1_000_000):
            write_table(folder / f"{rows}.csv", rows, 20)
        tables = (["solve", str(folder / f"{10**n}.csv"), "--target=y"] for n in (3, 5, 6))
        runs = (["solve", *INPUTS["10⁷ steps"][:-1], str(10**n)] for n in (1, 6, 7))
        return [
            *figures,
            growth("Ten times the rows", *tables),
            growth("Ten times the steps", *runs),
        ]
