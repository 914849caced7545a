"""Real and awkward tables through `talweg solve`, against answers from R's glm."""

import json

import pytest
from pytest import approx

from tests.engine.fits import (
    DATA,
    PUBLIC,
    needs_public_cases,
    race,
    refusal,
    solve,
    statuses,
)

AWKWARD = DATA / "awkward"


def cases_in(folder):
    cases = json.loads((folder / "cases.json").read_text(encoding="utf-8")) if folder else []
    return {case["name"]: case | {"path": folder / case["file"]} for case in cases}


CASES = cases_in(AWKWARD) | cases_in(PUBLIC)


def arguments_of(case):
    words = [str(case["path"]), "--family", case["family"], "--target", case["target"]]
    lists = {"classes": case["keep_classes"], "categorical": case["categorical"]}
    if case["name"] != "id_columns":
        lists["features"] = case["features"]
    words += [f"--{option}={','.join(names)}" for option, names in lists.items() if names]
    return words + (["--positive", case["positive"]] if case["positive"] else [])


def existing(by_term):
    return {term: value for term, value in (by_term or {}).items() if value is not None}


def close_to(by_term):
    return approx(existing(by_term), rel=1e-6, abs=0)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_default_fit_agrees_with_r(case):
    report = solve(arguments_of(case))
    reference, (run,) = report["reference"], report["runs"]
    assert report["rows_used"] == case["n_used"]
    assert reference["separation"] == case["separation"]
    assert reference["aliased"] == case.get("aliased", [])
    infinite = {term for term, value in case["coefficients"].items() if value is None}
    assert set(reference["infinite_terms"]) == infinite
    assert run["status"] == ("no_minimum" if infinite else "converged")
    assert run["neg_log_likelihood"] == approx(
        case["neg_log_likelihood"], rel=1e-8, abs=1e-5 * bool(infinite)
    )
    assert existing(reference["coefficients"]) == close_to(case["coefficients"])
    assert existing(reference["std_errors"]) == close_to(case.get("std_errors"))
    if not reference["aliased"]:
        assert existing(run["coefficients"]) == close_to(case["coefficients"])
        assert existing(run["std_errors"]) == close_to({} if infinite else case["std_errors"])


@pytest.mark.parametrize("name", cases_in(AWKWARD))
def test_no_solver_claims_more_than_it_reached(name):
    report = race(arguments_of(CASES[name]), "--max-steps 20000")
    if CASES[name]["separation"] != "none":
        assert statuses(report) == {"no_minimum"}
        return
    for run in report["runs"]:
        may_diverge = ("diverged",) * (run["solver"] == "pure-newton")  # it has no line search
        assert run["status"] in ("converged", "stalled", "step_limit", *may_diverge)
        if run["status"] == "converged":
            assert run["loss"] == approx(report["reference"]["loss"], rel=1e-8)


def test_a_full_newton_step_that_blows_up_is_divergence_and_not_separation():
    report = solve(arguments_of(CASES["newton_overshoots"]), "--solver newton:line_search=none")
    assert (statuses(report), report["reference"]["separation"]) == ({"diverged"}, "none")


@pytest.mark.parametrize("size", [1, 0.00025])
def test_nelder_mead_reaches_the_optimum_or_says_that_it_stalled(size):
    case = CASES["nelder_mead_stalls"]
    (run,) = solve(arguments_of(case), f"--solver nelder-mead:simplex_size={size}")["runs"]
    arrived = run["neg_log_likelihood"] == approx(case["neg_log_likelihood"], rel=1e-9)
    assert run["status"] == ("converged" if arrived else "stalled")


def test_identifiers_are_left_out_with_the_reason():
    notes = " ".join(solve(AWKWARD / "id_columns.csv")["notes"])
    assert "row is left out: it is an identifier" in notes
    assert "code is left out: it is an identifier" in notes


@needs_public_cases
@pytest.mark.parametrize(
    ("file", "target", "left_out"),
    [
        ("Advertising.csv", "Sales", ["row_names"]),
        ("Endometrial.dat", "HG", []),
        ("SAheart.data", "chd", ["row.names"]),
        ("binary.csv", "admit", []),
        ("breast-cancer-wisconsin.data", "column_11", ["column_1"]),
        ("ex2data1.txt", "column_3", []),
        ("heart.csv", "target", []),
        ("iris.csv", "column_5", []),
        ("penguins.csv", "species", []),
        ("titanic.csv", "Survived", ["PassengerId", "Name", "Ticket", "Cabin"]),
        ("wdbc.data", "column_2", ["column_1"]),
    ],
)
def test_a_file_with_no_options_is_guessed_sensibly(file, target, left_out):
    notes = solve(PUBLIC / file)["notes"]
    assert f"No target was named, so {target} is predicted." in notes
    assert [note.split(" is left out")[0] for note in notes if " is left out" in note] == left_out


@needs_public_cases
@pytest.mark.parametrize(
    ("file", "target"),
    [("longley.csv", "TOTEMP"), ("student-mat.csv", "G3"), ("winequality-red.csv", "quality")],
)
def test_a_guessed_target_of_whole_numbers_asks_for_the_family(file, target):
    message = refusal(PUBLIC / file)
    assert f"{target} holds whole numbers" in message and "was a guess" in message
