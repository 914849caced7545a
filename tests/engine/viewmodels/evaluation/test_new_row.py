import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from engine.cli.options import request_from, scene_parser
from engine.cli.reports import as_json, as_text
from engine.common.errors import InputError
from engine.lessons.format import from_toml, to_toml
from engine.lessons.lesson import Lesson
from engine.problems.tabular.rows import RowSet
from engine.running.run import drive
from engine.scene.pipeline import prepare
from engine.tables.datasets import RESOURCES
from engine.viewmodels.evaluation.coefficients import best_coefficients
from engine.viewmodels.evaluation.inference import infer
from engine.viewmodels.evaluation.link import lay_out_link


def solved(*arguments):
    scene = request_from(scene_parser("", "").parse([*map(str, arguments)]), "newton").scene
    drive((results := prepare(scene)).runs)
    return results


@pytest.mark.parametrize("scale", ["standard", "minmax", "none"])
@pytest.mark.parametrize(
    ("family", "target", "theirs"),
    [
        ("logistic", "sex", sm.families.Binomial()),
        ("probit", "sex", sm.families.Binomial(sm.families.links.Probit())),
        ("poisson", "flipper_length_mm", sm.families.Poisson()),
        ("linear", "bill_depth_mm", sm.families.Gaussian()),
    ],
)
def test_a_prediction_is_that_of_statsmodels(family, target, theirs, scale):
    table = pd.read_csv(RESOURCES / "datasets" / "penguins.csv").dropna(subset=[target])
    table["y"] = (table.sex == "male") * 1 if target == "sex" else table[target]
    fit = smf.glm(
        "y ~ species + kg + I(kg**2)", table.assign(kg=table.body_mass_g / 1000), family=theirs
    )
    wanted = fit.fit(tol=1e-12).predict(pd.DataFrame({"species": ["Gentoo"], "kg": [4.9]}))[0]
    results = solved(
        *("penguins", "--target", target, "--family", family, "--scale", scale, "--degree", 2),
        *("--features", "species,body_mass_g", "--divide", "body_mass_g=1000"),
        *("--predict", "Body_Mass_G=4900,species=gentoo"),
    )
    report = json.loads(json.dumps(as_json(results)))["prediction"]
    for each in (report["reference"], *report["runs"]):
        assert each["mean"] == pytest.approx(wanted, rel=1e-6)
        assert sum(each["products"].values()) == pytest.approx(each["linear_predictor"])
        assert each["class"] == (
            ("male" if wanted > 0.5 else "female") if target == "sex" else None
        )
    assert (
        from_toml(to_toml(Lesson(scenes=(results.scene,)))).scenes[0].views == results.scene.views
    )


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("air_flwo=3", "air_flow"),
        ("air_flow=high", "not a number"),
        ("air_flow=inf", "finite"),
        ("air_flow=1,air_flow=2", "two different values"),
        ("60", "should give each feature a value"),
    ],
)
def test_a_bad_row_is_refused(row, words):
    with pytest.raises(InputError, match=words):
        as_text(solved("stackloss", "--predict", row))


def test_what_was_assumed_is_said():
    text = " ".join(as_text(solved("stackloss", "--predict", "air_flow=200")).split())
    assert "Not given, so the mean or commonest value: water_temperature = 21.1" in text
    assert "extrapolation" in text


def test_the_report_gives_the_iterate_of_a_separated_table(tmp_path):
    (path := tmp_path / "apart.csv").write_text("x,y\n1.5,0\n2.5,0\n3.1,0\n4.5,1\n5.2,1\n6.5,1\n")
    results = solved(path, "--max-steps", 3, "--predict", "x=6")
    run, text = as_json(results)["runs"][0], as_text(results)
    assert run["coefficients"]["x"] is None
    assert f"{run['iterate']['x']:.8g}" in text
    assert "not estimates" in text


def test_rounding_noise_is_zero_and_a_tiny_coefficient_is_not(tmp_path):
    rows = "".join(f"{x},{w}e30,{0.3 * x}\n" for x, w in enumerate([1, 4, 2, 8, 5, 7], 1))
    (path := tmp_path / "exact.csv").write_text(f"x,w,y\n{rows}")
    problem = solved(path).problem
    assert best_coefficients(problem).table.tolist() == [0, pytest.approx(0.3), 0]
    assert "exact" in infer(problem).caveat
    assert not problem.std_errors.any()
    assert RowSet(problem, False).loss(problem.best_predictors) == 0
    assert 0 < best_coefficients(solved(path, "--features", "w").problem).table[1] < 1e-29


def test_a_wild_prediction_leaves_the_other_rows_their_room(tmp_path):
    x = np.r_[np.linspace(0, 3, 30), -90]
    counts = np.random.default_rng(0).poisson(np.exp(x))
    (path := tmp_path / "far.csv").write_text(
        "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, counts, strict=True))
    )
    problem = solved(path, "--family", "poisson", "--keep=-90").problem
    link = lay_out_link(RowSet(problem, False))
    assert link.bounds.right - link.bounds.left < 5
    assert link.spots(problem.best_predictors).beyond == 1
