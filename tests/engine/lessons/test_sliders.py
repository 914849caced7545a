"""Any number of a scene can be a slider, and a start can depend on them."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.common.errors import InputError
from engine.core.parameters import SliderSpec
from engine.lessons.captions import filled
from engine.lessons.format import from_toml, to_toml
from engine.lessons.sliders import exposable, exposed
from engine.running.run import drive
from engine.scene.pipeline import prepare
from engine.scene.scene import SliderRange
from engine.scene.start import parse_start, start_values

TABLE = """source = "heart"
model = { hold = { intercept = 0.5 }, test_size = 0.2 }
solver = [{ name = "proximal-gradient" }, { name = "proximal-gradient", step_size = 0.5 }]
stop = { rule = "step", tolerance = 1e-3 }
"""
BOWL = 'function = { text = "x^2 + kappa y^2", values = { kappa = 4 } }\n'


def lesson_of(keys):
    return from_toml(f"format = 2\n[[scene]]\n{keys}")


def results_of(keys):
    return prepare(lesson_of(keys).scenes[0])


def test_every_number_of_a_scene_moves_and_is_saved():
    results = results_of(TABLE)
    assert {*exposable(results)} == {
        *("l1", "l2", "degree", "test_size", "seed", "cutoff", "max_steps", "tolerance"),
        *("step_size", "step_size@2", "hold.(Intercept)"),
        *("start.max_heart_rate", "start.st_depression"),
    }
    for name, slider in exposable(results).items():
        value = slider.scale(results).at(0.3)
        assert value != slider.value(results), name
        moved = prepare(slider.moved(results.scene, results, value), results)
        assert slider.value(moved) == value, name
        lesson = lesson_of(TABLE).spliced(0, 1, moved.scene)
        assert from_toml(to_toml(lesson)) == lesson


def test_the_degree_leaves_a_parameter_held_and_the_other_sliders_in_place():
    results = results_of(f'{TABLE}sliders = ["degree", "hold.(Intercept)", "start.st_depression"]')
    degree, held, _ = before = exposed(results)
    results = prepare(degree.moved(results.scene, results, 3), results)
    assert exposed(results) == before and held.value(results) == 0.5
    far = prepare(held.moved(results.scene, results, 58), results)
    assert held.scale(far).high > 58


def test_a_solver_keeps_the_name_seed_and_the_split_has_another():
    keys = 'source = "heart"\nsolver = [{ name = "sgd" }]\nsliders = ["seed", "model.seed"]'
    assert [each.place for each in exposed(results_of(keys))] == [0, None]


def test_a_range_of_its_own_has_its_ends_its_scale_and_its_marks():
    ranges = "ranges.step_size = { low = 0.01, high = 1, log = true }\n"
    results = results_of(f'{BOWL}sliders = ["step_size"]\n{ranges}')
    (slider,) = exposed(results)
    assert [slider.scale(results).at(share) for share in (0, 0.5, 1)] == [0.01, 0.1, 1]
    assert slider.zones(results)[1].edge == pytest.approx(math.log10(0.25 / 0.01) / 2)
    with pytest.raises(InputError, match="above 0"):
        slider.checked(SliderRange(0, 1), results)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("ranges.kappa = { low = 2, high = 1 }", "the lower first"),
        ("ranges.kappa = { low = 0, high = 1, log = true }", "above 0"),
        ("ranges.kappa = { low = 0, high = nan }", "two different ends"),
        ("ranges.kappa = { low = 0 }", "needs high"),
        ("ranges.kappa = { lo = 0, high = 1 }", "low"),
        ('start = ["kappa +", 1]', "neither a number nor a formula"),
        ("start = [\"open('file')\", 1]", "neither a number nor a formula"),
    ],
)
def test_a_bad_range_or_start_is_refused(keys, complaint):
    with pytest.raises(InputError, match=complaint):
        lesson_of(BOWL + keys)


@settings(max_examples=200, derandomize=True)
@given(st.floats(1e-9, 1e9), st.floats(1.001, 1e6), st.floats(0, 1), st.booleans())
def test_a_slider_stays_in_its_range_and_under_the_pointer(low, factor, share, is_logarithmic):
    scale = SliderSpec("a", low, low, low * factor, is_logarithmic)
    assert scale.low <= scale.at(share) <= scale.high
    assert scale.share(scale.at(share)) == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize(
    "keys",
    [
        f'{TABLE}sliders = ["l2"]',
        f'{TABLE}sliders = ["max_steps"]',
        f'{TABLE}caption = "{{degree}}"',
        f'{BOWL}sliders = ["start.x"]',
        f'{BOWL}start = ["kappa", 1]',
        f"{BOWL}ranges.kappa = {{ low = 1, high = 9 }}",
        f"{BOWL}phase = 1",
    ],
)
def test_the_later_sliders_need_format_2(keys):
    text = to_toml(lesson := lesson_of(keys))
    assert text.startswith("format = 2") and from_toml(text) == lesson
    assert to_toml(lesson_of(f'{BOWL}sliders = ["kappa", "step_size"]')).startswith("format = 1")


def test_a_caption_quotes_any_slider():
    assert filled("{degree} {test_size} {cutoff}", results_of(TABLE)) == "1 0.2 0.5"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-1, 2", (-1, 2)),
        ("(4, 1)", (4, 1)),
        ("kappa,1", (4, 1)),
        ("(κ, 1)", (4, 1)),
        ("(κ+1)/2, max(1, sqrt(κ))", (2.5, 2)),
        ("(κ+1)*(κ-1)", (15,)),
        ("pi/4, 2*l2, test_size", (math.pi / 4, 1, 0.2)),
    ],
)
def test_a_typed_start(text, expected):
    numbers = {"kappa": 4.0, "l2": 0.5, "test_size": 0.2}
    assert start_values(parse_start(text), numbers) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("entry", "complaint"), [("q", "uses q.*kappa"), ("x", "uses x"), ("log(-kappa)", "undefined")]
)
def test_a_start_that_has_no_value_says_why(entry, complaint):
    with pytest.raises(InputError, match=complaint):
        results_of(f'{BOWL}start = ["{entry}", 1]')


def test_from_kappa_and_1_exact_searches_zigzag_at_the_textbook_s_rate():
    solver = 'solver = [{ name = "gradient-descent", line_search = "exact" }]'
    results = results_of(f'{BOWL}start = ["kappa", 1]\n{solver}')
    for kappa in (9, 30):
        results = prepare(exposable(results)["kappa"].moved(results.scene, results, kappa), results)
        drive(results.runs, lambda *_: None)
        rate = (kappa - 1) / (kappa + 1)
        assert results.focus.trace.row(3)[-2:] == pytest.approx([kappa * rate**3, -(rate**3)], 1e-5)


def test_a_start_keeps_its_place_when_its_letter_leaves_the_formula():
    scene = lesson_of(f'{BOWL}start = ["kappa", 1]').scenes[0]
    assert scene.with_problem(scene.problem.retyped("x^4 + kappa y^2")).start == ("kappa", 1)
    assert scene.with_problem(scene.problem.retyped("x^2 + y^2")).start == (4, 1)
