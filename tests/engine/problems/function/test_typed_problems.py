import csv
import json
import runpy

import pytest
from numpy.testing import assert_allclose
from pytest import approx

from engine.lessons.app_data import Draft, read_value
from engine.lessons.format import from_toml, to_toml
from engine.lessons.lesson import Lesson
from engine.problems.function.spec import FunctionSpec
from engine.scene.scene import Scene
from tests.engine.fits import prepared, solve, talweg


@pytest.mark.parametrize(
    ("options", "best", "prices"),
    [
        ("circle", -2, [-0.5]),
        ("fence --set b=8", 8, [2, 0, 0]),
        ("workshop", 13, [4 / 3, 1 / 3, 0, 0]),
        ("workshop --hold x=1", 9, [0, 1, 0, 0]),
        ("workshop --subject-to y<=1", 12.5, [1.5, 0, 0, 0, 0.5]),
        ("polygon", 0.8, [-0.8, 0, 0, 0, 0]),
        ("circle --maximize", 2, [0.5]),
        ("'max xy s.t. x + y = 4' --subject-to x>=0", 4, [2, 0]),
        ("cusp", 1, None),
        ("rosenbrock-n --set n=3 --hold x1=1", 0, None),
    ],
)
def test_the_gallery_has_the_textbooks_answers(options, best, prices):
    reference = solve("--function", options)["reference"]
    assert reference["loss"] == approx(best, abs=1e-6)
    assert reference["shadow_prices"] == (prices and approx(prices, abs=1e-6))


def test_the_text_report_states_the_problem_and_the_references_prices():
    lines = talweg("solve --function workshop")[1].splitlines()
    assert "Workshop: maximize f(x, y) = 3x + 2y" in lines
    assert "subject to labour: 2x + y ≤ 8" in lines
    row = next(each for each in lines if each.startswith("shadow price of labour"))
    assert row.split()[-2:] == ["1.3333333"] * 2


@pytest.mark.parametrize(
    "options",
    [
        "workshop",
        "circle",
        "fence",
        "tin-can",
        "(x-2)^2+(y-0.5)^2 --subject-to |x|+|y|<=1",
        "rosenbrock-disc --solver barrier",
        "'sum(i=1..n, (x[i] - i)^2)' --set n=4 --subject-to 'x[i] <= 2 for i=1..n' --hold x1=0",
        "'max 4 - (point - 1)^2 - (np - 2)^2' --variables point,np --solver bfgs",
        "rosenbrock-n --set n=12 --solver newton",
    ],
)
def test_the_script_finds_the_same_optimum_and_says_which_solver_it_runs(tmp_path, capsys, options):
    status, said, notes = talweg("export --function", options, "-o", tmp_path / "mine.py")
    (run,) = solve("--function", options)["runs"]
    point = runpy.run_path(str(tmp_path / "mine.py"))["point"]
    printed = capsys.readouterr().out
    assert status == 0 and float(printed.split()[-1]) == approx(run["loss"], abs=1e-5)
    assert_allclose(point, run["parameters"][-len(point) :], atol=1e-4)
    is_own = run["solver"] in ("bfgs", "newton")
    assert ("The script runs" in printed) == ("The script runs" in said + notes) == (not is_own)


def test_the_trace_has_the_objectives_own_value_and_the_violation(tmp_path):
    talweg("export --function workshop --start=5,0 -o", tmp_path / "steps.csv")
    first, *_, last = csv.DictReader((tmp_path / "steps.csv").read_text().splitlines())
    assert [float(first[key]) for key in ("loss", "negated_loss", "violation")] == [15, -15, 2]
    assert float(last["loss"]) == approx(13)


def test_a_start_by_name_is_shown_in_its_place():
    assert prepared("--function x1^2+x2^2+x3^2 --start=x3=5,x1=2").whole_start[::2] == (2, 5)


def test_every_key_survives_a_lesson_file():
    spec = FunctionSpec("a p q", (("a", 2.0),), ("cost: p + q <= 4", "p, q >= 0"), True, ("q", "p"))
    lesson = Lesson(scenes=(Scene(spec, start=("p=1", "q=a")),))
    assert from_toml(text := to_toml(lesson)) == lesson and "format = 2" in text


@pytest.mark.parametrize(
    ("function", "value"),
    [
        ('"x^2 + z y^2"', 13),
        ('{ text = "x^2 + z y^2", values = { z = 2 } }', 22),
        ('"x[y + 1] + y[2]"', 14),
        ('"z[x] + x[0] + e^zy"', 2 + 3 * 2.718281828),
        ('"max(x, y)"', 3),
    ],
)
def test_format_1_keeps_z_as_a_letter_and_square_brackets_as_brackets(function, value):
    lesson = from_toml(f"format = 1\n[[scene]]\nfunction = {function}\n")
    typed = lesson.scenes[0].problem.typed
    assert typed.formula.variables == ("x", "y") and from_toml(to_toml(lesson)) == lesson
    at = typed.values | {"x": 2, "y": 3}
    assert typed.formula.tape().value(typed.formula.place, at) == approx(value)


def test_a_recovery_file_of_format_1_keeps_z_as_a_letter(tmp_path):
    scene = {"function": {"text": "x[2] + z y^2"}}
    saved = {"lesson": {"scenes": [scene]}, "place": 0, "scene": scene}
    (path := tmp_path / "draft.json").write_text(
        json.dumps(saved | {"name": "", "is_edited": True})
    )
    draft = read_value(path, Draft)
    for each in (draft.scene, *draft.lesson.scenes):
        assert each.problem.variables == ("x", "y") and each.problem.typed.values == {"z": 1}
