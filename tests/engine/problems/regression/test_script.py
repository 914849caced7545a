"""The student's script is run, and must print Talweg's numbers."""

import csv
import io
import runpy
import subprocess
import sys
from contextlib import redirect_stdout

import numpy as np
import pytest

from tests.engine.fits import simulated, solve, talweg, values, write_table
from tests.engine.tables.reading.tables import write_ods

AWKWARD = ("<b>x</b>", "=1+1", '"); import os', '\'$names\\"""')


def exported(folder, *options):
    status, _, errors = talweg("export", *options, "-o", folder / "fit.py")
    assert (status, errors) == (0, "")
    with redirect_stdout(io.StringIO()):
        return runpy.run_path(str(folder / "fit.py"))


def assert_agrees(folder, *options, tolerance=1e-6):
    script, (run,) = exported(folder, *options), solve(*options)["runs"]
    assert script["names"] == [*run["coefficients"]]
    assert script["loss"](script["beta"]) == pytest.approx(run["loss"], rel=1e-9)
    assert script["beta"] == pytest.approx(run["parameters"], rel=tolerance, abs=tolerance)
    coefficients = script.get("coefficients", script["beta"])
    assert coefficients == pytest.approx(values(run["coefficients"]), rel=tolerance, abs=1e-9)
    return script


@pytest.mark.parametrize(
    "options",
    [
        "penguins",
        "penguins --family probit --scale minmax --test-size 0.3 --seed 7",
        "penguins --family linear --loss sum --scale center",
        "penguins --degree 2 --scale none",
        "penguins --degree 3 --l2 0.01 --divide body_mass_g=1000 --test-size 0.2 --scale-on all",
        "penguins --no-intercept --l2 0.1 --start=1,-1",
        "penguins --hold intercept=0.5 --l2 0.1",
        "penguins --target body_mass_g --divide body_mass_g=1000 --family linear "
        "--features species,sex,year",
        "penguins --target sex --features island,year,body_mass_g --categorical year --l2 0.1 "
        "--dummies all",
        "heart --test-size 0.2",
        "visits",
        "stackloss --degree 2",
    ],
)
def test_newtons_loop_finds_talwegs_fit(tmp_path, options):
    assert_agrees(tmp_path, options, "--solver newton")


@pytest.mark.parametrize("family", ["logistic", "probit", "poisson", "linear"])
@pytest.mark.parametrize(
    "options",
    [
        "--solver gradient-descent:step_size=0.1 --max-steps 25 --hold a=0.3 --start=1,0,-1",
        "--solver proximal-gradient:variant=ista --l1 0.1 --l2 0.2 --max-steps 5",
    ],
)
def test_plain_descent_is_retraced(tmp_path, family, options):
    table = write_table(tmp_path, **simulated(family))
    assert_agrees(tmp_path, table, "--family", family, options, tolerance=1e-11)


@pytest.mark.parametrize("options", ["heart --l1 0.21", "visits --l1 0.5 --hold intercept=1"])
def test_the_lasso_has_the_same_zeros(tmp_path, options):
    script = assert_agrees(tmp_path, options, "--solver proximal-gradient", tolerance=1e-5)
    assert (script["beta"] == 0).any()


@pytest.mark.parametrize("options", ["--dummies all", "--features bill_depth_mm,body_mass_g"])
def test_collinear_or_separated_data_reach_the_least_loss(tmp_path, options):
    options = f"penguins --features sex,body_mass_g --solver newton {options}"
    script = exported(tmp_path, options)
    least = solve(options)["reference"]["loss"]
    assert script["loss"](script["beta"]) == pytest.approx(least, abs=1e-9)


def awkward_rows():
    a, b, y = (column.tolist() for column in simulated("logistic", 80).values())
    towns = ("Köln", "Zürich", "=Genève", "'s-Hertogenbosch")
    rows = [[a[i], b[i], towns[i % 4], "sí" if y[i] else "nö"] for i in range(80)]
    rows[3][0] = rows[9][2] = rows[20][3] = ""
    return [["größe", "b", "town", "y"], *rows]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_decimal_commas_gaps_and_odd_encodings(tmp_path, encoding):
    text = "\n".join(";".join(map(str, row)).replace(".", ",") for row in awkward_rows())
    (table := tmp_path / "t.csv").write_bytes(text.encode(encoding))
    script = assert_agrees(tmp_path, table, "--encoding", encoding, "--solver newton")
    assert len(script["rows"]) == 77


def test_a_workbook(tmp_path):
    table = write_ods(tmp_path / "t.ods", {"first": [["x"], [1.0]], "data": awkward_rows()})
    assert_agrees(tmp_path, table, "--sheet data --solver newton")


def test_names_stay_text(tmp_path):
    columns = dict(zip(AWKWARD, np.random.default_rng(0).normal(size=(4, 200)), strict=True))
    table = write_table(tmp_path, **columns, y=simulated("logistic")["y"])
    script = assert_agrees(tmp_path, table, "--solver newton --degree 2")
    assert script["names"][1:5] == [*AWKWARD]
    assert "os" not in script
    assert talweg("export", table, "-o", tmp_path / "steps.csv")[0] == 0
    for name, units in (("fit-data.csv", ""), ("steps.csv", " (standardized)")):
        header = next(csv.reader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        assert {each + units for each in ("<b>x</b>", "'=1+1", '"); import os')} <= {*header}


def test_it_stands_alone_and_is_short(tmp_path):
    exported(tmp_path, "penguins --solver newton")
    command = [sys.executable, "-I", "-W", "error", tmp_path / "fit.py"]
    assert "loss 0.1045793" in subprocess.check_output(command, text=True, cwd=tmp_path.parent)
    exported(tmp_path, "penguins --solver gradient-descent")
    assert len((tmp_path / "fit.py").read_text().splitlines()) < 90


def test_its_table_never_replaces_another_file(tmp_path):
    (tmp_path / "fit-data.csv").write_text("mine")
    for _ in range(2):
        exported(tmp_path, "penguins --max-steps 3")
    assert (tmp_path / "fit-data.csv").read_text() == "mine"
    assert {path.name for path in tmp_path.iterdir()} == {
        "fit.py",
        "fit-data.csv",
        "fit-data-2.csv",
    }
