"""What is written is read back the same, and what is wrong is named."""

import random
from contextlib import suppress
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.common.errors import InputError
from engine.common.values import Bounds
from engine.core.config import SolverConfig, StopConfig
from engine.lessons.format import from_toml, to_toml
from engine.lessons.lesson import Lesson
from engine.lessons.stops import parse_stops, with_stop
from engine.problems.regression.spec import RegressionSpec
from engine.problems.tabular.model import Model
from engine.scene.scene import Scene
from engine.scene.views import VIEWS, PageName, Views
from engine.tables.source import READING_RULES, Source

FORMAT_1 = (Path(__file__).parent / "format-1.toml").read_text(encoding="utf-8")
VIEWS_OF_FORMAT_1 = {
    "fine": True,
    "predict": True,
    "curve": "parameter",
    "curve_parameter": "hours",
    "against": "evaluations",
    "log_steps": False,
    "first_steps": 50,
    "plane": "slice",
    "follow": True,
    "axes": ("hours", "group=2"),
    "bounds": Bounds(-1, 2, -3, 4),
    "map_features": ("hours", "group"),
    "judged": "train",
    "cutoff": 0.25,
    "all_rows": True,
    "paired": ("hours", "passed"),
    "histograms": ("hours", ""),
}
AWKWARD = ["'''", '"""', "'", '"', "\\", r"$\epsilon$", "\n", "\r\n", "\r", "\t", "\0", "\x1b"]
AWKWARD += ["\x7f", "\ufeff", "\u2028", "<b>x</b>", "=1+1", '"); import os', "[[scene]]", "#", "🐧"]

texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=4).map("".join)
names = texts.filter(bool)
numbers = st.floats(-1e100, 1e100)
positives = st.floats(1e-300, 1e300)


def several(each, least=0, most=3):
    return st.lists(each, min_size=least, max_size=most).map(tuple)


def some_of(kind, *required, **optional):
    fields = st.fixed_dictionaries({}, optional=optional)
    return st.builds(lambda *first: kind(*first[:-1], **first[-1]), *required, fields)


def named(values):
    return st.dictionaries(texts, values, max_size=2).map(lambda each: tuple(each.items()))


models = some_of(
    Model,
    target=names,
    weights=names,
    positive=texts,
    classes=several(texts),
    features=several(texts),
    divide=named(positives),
    scale=st.sampled_from(["standard", "none"]),
    intercept=st.booleans(),
    seed=st.integers(0, 2**32 - 1),
    l2=positives,
)
entries = st.one_of(
    st.just(SolverConfig("newton", (("line_search", "none"),))),
    positives.map(lambda size: SolverConfig("gradient-descent", (("step_size", size),))),
    st.integers(1, 999).map(lambda size: SolverConfig("sgd", (("batch_size", size),))),
)
views = some_of(
    Views().changed,
    page=st.sampled_from(get_args(PageName)),
    log_steps=st.booleans(),
    axes=texts.map(lambda name: (name, f"{name}2")),
    bounds=positives.map(lambda size: Bounds(-size, size, 0, size)),
    map_features=several(texts),
    histograms=several(texts),
)
sources = some_of(
    Source,
    st.just("penguins") | names,
    separator=texts,
    header_row=st.integers(0, 9),
    missing=several(texts),
    rules_off=st.sampled_from([READING_RULES, ("percent",)]),
)
scenes = some_of(
    Scene,
    st.builds(RegressionSpec, sources, models),
    hold=named(numbers),
    start=several(numbers),
    solvers=several(entries, least=1),
    stop=some_of(StopConfig, tolerance=positives, max_steps=st.integers(0, 10**9)),
    views=views,
    title=texts,
    caption=texts,
    notes=texts,
    stops=several(st.integers(0, 10**9) | st.just("end")),
    show=several(st.sampled_from([*VIEWS])),
    sliders=several(texts),
)


@settings(max_examples=200)
@given(st.builds(Lesson, texts, texts, several(scenes, most=2), named(texts)))
def test_saving_then_loading_gives_an_equal_lesson(lesson):
    assert from_toml(to_toml(lesson)) == lesson


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_survives_as_a_value_and_as_a_key(text):
    scene = Scene(
        RegressionSpec(Source("penguins")),
        ((text, 1.0),),
        title=text,
        caption=f"a{text}",
    )
    lesson = Lesson(text, scenes=(scene,))
    assert from_toml(to_toml(lesson)) == lesson


def test_latex_is_written_as_it_was_typed():
    lesson = Lesson(
        scenes=(Scene(RegressionSpec(Source("penguins")), caption=r"$\alpha\,\epsilon$"),)
    )
    assert r"$\alpha\,\epsilon$" in to_toml(lesson)


def test_a_file_of_format_1_keeps_its_meaning():
    lesson = from_toml(FORMAT_1)
    assert lesson.scenes[0].problem.model.classes == ("Adelie", "Gentoo")
    assert lesson.scenes[1] == Scene(
        RegressionSpec(
            Source(
                "./marks.csv", ";", ",", 2, "utf-8", "Term 1", ("hours",), rules_off=READING_RULES
            ),
            Model(
                *("passed", "yes", ("yes", "no"), ("hours", "group"), ("group",), "probit"),
                *((("hours", 10),), "minmax", "all", "all", False, 2, 0.25, 7, "sum", 0.5, 0.125),
            ),
        ),
        (("group=1", 1.5),),
        (0.5, -1),
        (
            SolverConfig("gradient-descent", (("step_size", 0.1), ("line_search", "armijo"))),
            SolverConfig("momentum"),
        ),
        StopConfig("gradient", 1e-4, 500),
        Views("results", 1, "race").changed(**VIEWS_OF_FORMAT_1),
        "Everything",
        "A step is $\\alpha\\,\\nabla f$ long.\n---\nIt took {steps} steps.",
        "Ask first.",
        (0, 10, "end"),
        ("landscape", "loss"),
        ("step_size", "momentum@2"),
    )
    assert from_toml(to_toml(lesson)) == lesson


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("caption =", "captoin =", "“captoin”. Did you mean “caption”?"),
        ("degree =", "degre =", "model key “degre”. Did you mean “degree”?"),
        ("left =", "lft =", "“lft”. Did you mean “left”?"),
        ("step_size =", "stepsize =", "“stepsize”. Did you mean “step_size”?"),
        ("degree = 2", 'degree = "2"', "model.degree must be a whole number."),
        ("fine = true", "fine = 1", "views.fine must be true or false."),
        ('notes = "Ask first."', "notes = 3", "notes must be text in quotes."),
        ("start = [0.5, -1]", "start = [0.5, true]", "Each entry of start must be a number."),
        ("hours = 10", 'hours = "10"', "model.divide must be a number."),
        (", top = 4", "", "views.bounds needs top"),
        ('name = "./marks.csv"', "", "source needs name"),
        ('name = "./marks.csv"', 'name = ""', "It needs a source"),
        ('"minmax"', '"minimax"', "model.scale “minimax”. Did you mean “minmax”?"),
        ('"loss"]', '"los"]', "“los”. Did you mean “loss”?"),
        ('"end"]', '"edn"]', "“edn”. Did you mean “end”?"),
        ('name = "momentum"', 'name = "momentm"', "Did you mean “momentum”?"),
        ("step_size = 0.1", "step_size = -1", "step_size must be a number above 0"),
        ('rule = "gradient"', "", "stop.tolerance does nothing without a rule"),
        ("cutoff = 0.25", "cutoff = nan", "The cutoff must be between 0 and 1."),
        ("[0, 10,", "[0, 10_000_000_000,", "A stop must be a step"),
    ],
)
def test_a_mistake_names_itself_and_its_scene(right, wrong, said):
    with pytest.raises(InputError) as refusal:
        from_toml(FORMAT_1.replace(right, wrong))
    assert str(refusal.value).startswith("Scene 2 (“Everything”): ")
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("format = 3\nnovelty = 1", "format 3, from a newer Talweg"),
        ("[project]", "It isn't a lesson"),
        ("format = true", "It isn't a lesson"),
        ("format = 1\ntitle = ", "valid TOML"),
        ("format = 1\nscenes = []", "Did you mean “scene”"),
        ("format = 1\n[scene]\nsource = 'heart'", r"\[\[scene\]\]"),
        ("format = 1\nx = " + "[" * 5000, "nested too deeply|valid TOML"),
    ],
    ids=range(7),
)
def test_what_is_no_lesson_of_ours_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        from_toml(text)


def test_fuzzing_gives_a_lesson_or_a_sentence():
    values = ["1", "-1", "0", "1.5", "nan", "-inf", "1e999", "9" * 400, "true", '""', '"x"', "[]"]
    values += ["[[]]", "[1]", '["x"]', "[{}]", "{}", "{name = 1}", "1979-05-27", '"\\u0000"']
    chance, lines = random.Random(5), FORMAT_1.splitlines()
    texts = [
        "\n".join([*lines[:place], f"{line.partition('=')[0]}= {value}", *lines[place + 1 :]])
        for place, line in enumerate(lines)
        for value in values * ("=" in line)
    ]
    for _ in range(500):
        at, other = chance.randrange(len(FORMAT_1)), chance.randrange(len(FORMAT_1))
        texts.append(FORMAT_1[:at] + FORMAT_1[other : other + 9] + FORMAT_1[at + other % 20 :])
        texts.append("\n".join(line for line in lines if chance.random() > 0.1))
    for text in texts:
        with suppress(InputError):
            hash(from_toml(text))


def test_stops_as_they_are_typed():
    assert parse_stops("0, 10  END") == (0, 10, "end")
    assert with_stop(Scene(RegressionSpec(Source("heart"))), 5, 9) == (0, 5, "end")
    assert with_stop(Scene(RegressionSpec(Source("heart")), stops=(3,)), 9, 9) == (3, "end")
    for text in ("-1", "1.5", "1,000", "9999999999", "9" * 5000, "²"):
        with pytest.raises(InputError):
            parse_stops(text)


def test_an_ambiguous_formula_in_format_1_keeps_the_meaning_that_it_had():
    saved = 'format = {}\n[[scene]]\nfunction = "e^-2x + x^2"\n'
    assert from_toml(saved.format(1)).scenes[0].problem.text == "e**-2 * x + x**2"
    with pytest.raises(InputError, match="two ways"):
        from_toml(saved.format(2))


@pytest.mark.parametrize(("formula", "number"), [("log2(x)", 1), ("log3(x)", 2), ("sec x", 2)])
def test_only_a_function_that_format_1_lacks_needs_format_2(formula, number):
    lesson = from_toml(f'format = 2\n[[scene]]\nfunction = "{formula}"\n')
    assert to_toml(lesson).startswith(f"format = {number}")
