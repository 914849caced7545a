import csv
import io
import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine import __version__
from engine.cli.commands import run_command
from engine.running.stepper import EVALUATIONS
from engine.solvers.catalog import SOLVERS
from engine.tables.datasets import DATASETS
from tests.engine.fits import ROOT, finished, refusal, solve, talweg, write_table

MAIN = [sys.executable, str(ROOT / "main.py")]


def test_the_json_has_the_promised_shape():
    report = solve("penguins --test-size 0.25 --solver newton --solver nelder-mead --max-steps 20")
    assert set(report) == {"rows_used", "notes", "units", "reference", "runs"}
    promised = "coefficients std_errors loss separation infinite_terms aliased"
    assert set(report["reference"]) >= set(promised.split())
    promised = "solver status message steps loss parameters coefficients std_errors"
    newton, simplex = report["runs"]
    assert set(newton) >= {*promised.split(), "neg_log_likelihood", "test_accuracy"}
    assert list(newton["std_errors"]) == ["(Intercept)", "bill_length_mm", "body_mass_g"]
    assert (simplex["status"], simplex["steps"], simplex["std_errors"]) == ("step_limit", 20, None)
    assert report["rows_used"] == 274 and 0.9 < newton["test_accuracy"] <= 1


def test_a_run_that_overflows_exits_with_0_and_nulls():
    (run,) = solve("visits --solver gradient-descent:step_size=1e300")["runs"]
    assert (run["status"], run["loss"], run["neg_log_likelihood"]) == ("diverged", None, None)


def test_the_cutoff_moves_the_accuracy():
    (run,) = solve("heart --test-size 0.5 --cutoff 0.9999")["runs"]
    sample = finished("heart --test-size 0.5").problem.sample
    assert run["test_accuracy"] == np.mean(sample.response.values[sample.train_count :] == 0)


def test_the_table_shows_each_run_beside_the_reference():
    status, out, _ = talweg("solve penguins --solver newton --solver newton:line_search=none")
    rows = {line.split("  ")[0]: line.split() for line in out.splitlines()}
    assert status == 0 and "274 rows used" in out and "Newton (no line search)" in out
    assert rows["(Intercept)"][1:] == ["58.074991", "10.218588", "58.074991", "58.074991"]
    assert rows["Newton"][1:4] == ["converged", "9", "18"]
    assert rows["Newton"][-2:] == ["quadratic", "quadratic"]


def test_the_trace_has_every_step_at_full_precision(tmp_path):
    path, options = tmp_path / "trace.csv", "heart --hold intercept=0.25 --solver gradient-descent"
    solve(options, "--solver newton --trace", path)
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    assert header == [
        "solver",
        "step",
        "loss",
        "gradient_norm",
        *(f"{name} (standardized)" for name in solve(options)["runs"][0]["coefficients"]),
    ]
    trace = finished(options).trace
    numbers, expected = trace.between(0, trace.last)
    written = np.array([row[1:] for row in rows if row[0] == "gradient-descent"], dtype=float)
    expected[:, EVALUATIONS] = 0.25  # in the file, the held intercept stands there
    assert_array_equal(written, np.c_[numbers, expected])
    assert rows[len(written)][:2] == ["newton", "0"]


def test_a_trace_never_damages_a_file(tmp_path):
    table, earlier = write_table(tmp_path, a=[1, 2, 3, 4], y=[0, 1, 0, 1]), tmp_path / "old.csv"
    earlier.write_text("kept")
    assert "overwrite the table" in refusal(table, "--trace", table)
    assert "no column" in refusal(table, "--target z --trace", earlier)
    assert "can't be written" in refusal(table, "--trace", tmp_path / "nowhere" / "trace.csv")
    assert earlier.read_text() == "kept" and set(tmp_path.iterdir()) == {table, earlier}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("pengins", "Did you mean “penguins”?"),
        ("missing.csv", "There is no file missing.csv"),
        ("--target speces", "Did you mean “species”?"),
        ("--features bill_lenght_mm", "Did you mean “bill_length_mm”?"),
        ("--classes Adelie,Gento", "Did you mean “Gentoo”?"),
        ("--solver neuton", "Did you mean “newton”?"),
        ("--family poison", "Did you mean “poisson”?"),
        ("--scael none", "Did you mean “--scale”?"),
        ("--hold body_mass=1", "Did you mean “body_mass_g”?"),
        ("--stop gradeint=1", "Did you mean “gradient”?"),
        ("--stop step", "needs a tolerance"),
        ("--start=1,2", "it needs 3"),
        ("--start=1,x,2", "uses x, which is no slider"),
        ("--max-steps 1.5", "whole number"),
        ("--divide body_mass_g=0", "positive number"),
        ("--test-size 1", "less than 1"),
        ("--degree two", "--degree"),
        ("--features '' --hold intercept=1", "Every parameter is held"),
        ("penguins heart", "one too many"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(options, said):
    assert said in refusal(options)


@pytest.mark.parametrize(("kind", "names"), [("solvers", SOLVERS), ("datasets", DATASETS)])
def test_lists_put_the_name_first(kind, names):
    status, out, _ = talweg("list", kind)
    assert (status, [line.split()[0] for line in out.splitlines()]) == (0, list(names))


def test_the_version():
    printed = subprocess.check_output([*MAIN, "--version"], text=True, timeout=60)
    assert printed == f"Talweg {__version__}\n"


def test_solve_imports_neither_qt_nor_the_slow_libraries():
    command = [sys.executable, "-X", "importtime", *MAIN[1:], "solve"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in imported
    assert not imported & {
        "PySide6",
        "pyqtgraph",
        "gui",
        "pandas",
        "scipy.optimize",
        "scipy.special",
    }


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")
def test_a_terminal_sees_a_progress_bar_and_the_output_stays_clean():
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    options = ["solve", "--solver=gradient-descent", "--stop=never", "--max-steps=2e6", "--json"]
    child = subprocess.run([*MAIN, *options], stdout=subprocess.PIPE, stderr=terminal, timeout=120)
    os.set_blocking(screen, False)
    shown = os.read(screen, 65_536).decode(errors="replace")
    os.close(terminal)
    os.close(screen)
    assert "Gradient descent: step" in shown and "%|" in shown
    assert child.returncode == 0 and child.stdout.startswith(b"{")


@pytest.mark.parametrize(("chosen", "shown"), [(None, "α".encode()), ("cp1252", b"?")])
def test_a_pipe_gets_utf_8_unless_told_otherwise(tmp_path, monkeypatch, chosen, shown):
    table = write_table(tmp_path, α=[1, 2, 3, 4], y=[0, 1, 0, 1])
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    if chosen:
        monkeypatch.setenv("PYTHONIOENCODING", chosen)
    assert run_command(["solve", str(table)], None, None) == 0
    pipe.flush()
    assert shown in pipe.buffer.getvalue()
