"""Whatever is typed or written, it works or is refused with a sentence."""

import math
import tomllib
from contextlib import suppress
from copy import deepcopy

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.common.errors import InputError
from engine.core.config import SolverConfig, StopConfig
from engine.formulas.grammar import parse
from engine.formulas.parser import MOST_DEPTH
from engine.formulas.tokens import FUNCTIONS
from engine.lessons.captions import OF_THE_RUN, OF_THE_SET_UP, caption_blocks
from engine.lessons.format import WORDS, from_toml, to_toml
from engine.lessons.store import open_lesson, path_of_lesson
from engine.problems.function.spec import FunctionSpec
from engine.problems.regression.spec import RegressionSpec
from engine.problems.tabular.model import Model
from engine.running.run import drive
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene, parts_of
from engine.scene.views import VIEWS, Views
from engine.tables.source import Source
from engine.viewmodels.typesetting import uncached_outline
from tests.engine.fits import UNCONSTRAINED

VALUES = [0, 1, -1, 2, 21, 2**63, 10**400, 0.5, 0.999999, 5e-324, 1e100, 1e308, math.nan, math.inf]
VALUES += [True, False, "", "x", "\0", "a" * 300, "..", "species", "sex", "heart", "hex", "end"]
VALUES += ["linear", "none", "sum", "never", [], [0], [1e100] * 3, ["x", "y"], ["sex", "sex"], {}]
VALUES += [{"x": 1e100}, {"intercept": 1e100}, {"bill_length_mm": 1e-300}]
LATEX = [*"{}{}^_&$ %#x1[(|'<\0\ud800🐧\n", r"\\", r"\frac", r"\sqrt", r"\left(", r"\right)"]
LATEX += [r"\text{", r"\begin{cases}", r"\end{cases}", r"\hspace{nan}", r"\hspace{9999999em}"]
LATEX += [r"\underbrace", r"\color{", r"\over", r"\def\a{\a\a}", r"\a", r"\tag{", "{steps}"]
SCENES = [
    scene
    for name in ("heart-disease", "step-size", "minima-and-saddles")
    for scene in tomllib.loads(path_of_lesson(name).read_text("utf-8"))["scene"]
]
SECTIONS = [("source", Source), ("model", Model), ("stop", StopConfig), ("views", Views)]
SECTIONS += [("views", kind) for kind in dict.fromkeys(v.settings for v in VIEWS.values()) if kind]
KEYS = [(None, key) for key in (*WORDS, "source", "function", "model", "start", "stop", "views")]
KEYS += [(name, key) for name, kind in SECTIONS for key in kind.__struct_fields__]
KEYS += [("model", "hold"), ("function", "text"), ("function", "values")]

formulas = st.recursive(
    st.sampled_from(["x", "y", "x", "a", "0", "2", "0.5", "1e300", "1e-300", "e"]),
    lambda part: (
        st.builds("({}){}({})".format, part, st.sampled_from("+-*/^"), part)
        | st.builds("{}({})".format, st.sampled_from(FUNCTIONS), part)
    ),
    max_leaves=6,
)
placeholders = st.builds(
    "{{{}{}}}".format,
    st.sampled_from([*OF_THE_RUN, *OF_THE_SET_UP, "step_size"]),
    st.sampled_from(["", " x", " -1", " " + "9" * 30, " 1e9", " ²", " intercept", "@2", "@8"]),
)


def briefly_run(scene):
    results = prepare(
        replace(scene, stop=replace(scene.stop, max_steps=min(scene.stop.max_steps, 20)))
    )
    drive(results.runs)
    assert results.finished
    return results


@pytest.fixture(scope="module")
def subjects():
    diverging = Scene(
        FunctionSpec("x^2"), solvers=(SolverConfig("momentum", (("step_size", 1e99),)),)
    )
    return [briefly_run(diverging), briefly_run(open_lesson("heart-disease").scenes[3])]


@settings(max_examples=25)
@given(formulas, st.sampled_from([*UNCONSTRAINED]))
def test_a_formula_runs_or_is_refused(text, solver):
    with suppress(InputError):
        briefly_run(Scene(FunctionSpec(text), solvers=(SolverConfig(solver),)))


@settings(max_examples=150)
@given(st.sampled_from(SCENES), st.sampled_from(KEYS), st.sampled_from(VALUES))
def test_a_mutated_lesson_that_loads_can_be_saved_and_runs_or_is_refused(
    tmp_path_factory, plain, place, value
):
    plain, (section, key) = deepcopy(plain), place
    if isinstance(plain.get(section), str):
        plain[section] = {"name" if section == "source" else "text": plain[section]}
    (plain.setdefault(section, {}) if section else plain)[key] = value
    path = tmp_path_factory.getbasetemp() / "mutated.toml"
    path.write_text(tomlkit.dumps({"format": 1, "scene": [plain]}), encoding="utf-8")
    try:
        lesson = open_lesson(str(path))
    except InputError as error:
        assert str(error).startswith("mutated.toml can't be opened. Scene 1")
        return
    assert from_toml(to_toml(lesson)) == lesson
    with suppress(InputError):
        briefly_run(lesson.scenes[0])


@settings(max_examples=200)
@given(placeholders, st.lists(st.sampled_from(LATEX), max_size=6).map("".join))
def test_any_caption_can_be_shown(subjects, placeholder, latex):
    for results in subjects:
        for part in parts_of(f"{placeholder} ${latex}$"):
            pieces = [span for block in caption_blocks(part, results) for span in block.spans]
            assert pieces[0].text
            assert all(map(math.isfinite, (n for p in pieces if p.outline for n in p.outline[1:])))


@pytest.mark.parametrize(
    "latex",
    [
        parse("sin(" * (MOST_DEPTH - 1) + "x" + ")" * (MOST_DEPTH - 1)).latex,
        r"\frac{1}{" * 40 + "x" + "}" * 40,
        r"\underbrace{\hspace{9999999em}}",
        r"\def\a{xxxxxxxxx}\def\b{\a\a\a\a\a\a\a\a\a}\def\c{\b\b\b\b\b\b\b\b\b}\c",
    ],
    ids=["brackets", "fractions", "space", "macros"],
)
def test_what_would_take_for_ever_to_typeset_is_refused(latex):
    with pytest.raises(InputError, match="can't be typeset"):
        uncached_outline(latex)


def test_seven_levels_of_brackets_are_typeset():
    assert uncached_outline(parse("(" * 7 + "x" + "+1)x" * 7).latex).width > 10


def test_a_null_in_a_path_is_refused():
    with pytest.raises(InputError, match="null character"):
        prepare(Scene(RegressionSpec(Source("a\0.csv"))))
