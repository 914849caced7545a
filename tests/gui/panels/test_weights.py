"""Weights, trials and units, chosen and seen in the window."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from pytest import approx

from engine.cli.commands import run_command
from engine.problems.tabular.titles import column_title
from gui.export.writing import draw
from gui.views.results.confusion import ConfusionMatrixView
from tests.engine.fits import DATA, prepared, write_table


def test_a_feature_becomes_the_weights_and_the_results_count_observations(launch):
    table = str(DATA / "reported" / "frequency.csv")
    lecturer = launch(table, "--target", "bought", "--features", "discount,Freq")
    lecturer.click("Model and units")
    lecturer.choose("Weights", "Freq")
    assert lecturer.results.fit.reference.loss == approx(0.5777720043035255)
    lecturer.click(lecturer.page_tabs.tabs["Results"])
    lecturer.press(Qt.Key.Key_End)
    lecturer.settle()
    assert lecturer.window.findChild(ConfusionMatrixView).line.text.startswith(
        "175 of 250 observations"
    )


def test_choosing_trials_makes_the_target_a_count_of_successes(launch, tmp_path):
    table = write_table(tmp_path, dose=range(1, 7), n=[20, 21] * 3, y=[2, 5, 8, 13, 16, 19])
    lecturer = launch(str(table), "--family", "poisson")
    lecturer.click("Model and units")
    lecturer.choose("Trials", "n")
    model = lecturer.model
    assert (model.family, model.features, model.trials) == ("logistic", ("dose",), "n")
    lecturer.choose("Family", "Linear")
    assert lecturer.model.trials is None


def test_names_have_the_units_that_columns_were_divided_into():
    problem = prepared("penguins --divide body_mass_g=1000 --degree 2").fit
    assert problem.labels["body_mass_g"] == "body mass (kg)"
    assert column_title(problem.sample, "body_mass_g^2") == "[body mass (kg)]²"


@pytest.mark.parametrize("view", ["coefficients", "estimates"])
@pytest.mark.parametrize(("count", "size"), [(11, "900x300"), (60, "1280x720"), (60, "300x500")])
def test_an_exported_table_says_how_many_terms_it_shows(qapp, tmp_path, view, count, size):
    numbers = np.random.default_rng(0).normal(size=(count + 1, 99))
    table = write_table(
        tmp_path, **dict(zip([*(f"v{j}" for j in range(count)), "y"], numbers, strict=True))
    )
    options = ["--view", view, "--size", size, "--solver", "newton", "-o", str(tmp_path / "a.svg")]
    assert run_command(["export", str(table), *options], None, draw) == 0
    words = [text.strip() for text in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()]
    shown = 1 + sum(f"v{j}" in " ".join(words).split() for j in range(count))
    assert shown == count + 1 or f"the first {shown} of {count + 1}" in " ".join(words)
