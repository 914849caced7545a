"""What Talweg 0.1 saved opens as it was. The files, and their results, were written by it."""

import json

import pytest
from msgspec.structs import replace

from engine.lessons import format_1
from engine.lessons.app_data import Draft, read_value, write_value
from engine.lessons.captions import OF_THE_RUN, OF_THE_SET_UP
from engine.lessons.format import from_toml, to_toml
from engine.lessons.lesson import Lesson
from engine.lessons.store import mismatches, open_lesson
from engine.problems.function.spec import FunctionSpec
from engine.problems.regression.spec import RegressionSpec
from engine.problems.tabular.model import Model
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene
from engine.scene.views import VIEWS
from engine.solvers.catalog import SOLVERS
from engine.tables.source import READING_RULES, Source
from tests.engine.fits import ROOT

DATA = ROOT / "tests" / "data"
RESULTS = json.loads((DATA / "released-results.json").read_text(encoding="utf-8"))
LESSON = open_lesson(str(DATA / "released-lesson.toml"))


def check(scene):
    results, expected = prepare(scene), RESULTS[scene.title]
    assert list(results.problem.all_names) == expected["terms"]
    assert len(results.fit.sample.rows) == expected["rows"]
    assert results.focus.trace.row(0)[0] == pytest.approx(expected["loss_at_start"], 1e-9)
    assert results.problem.best_coefficients == pytest.approx(expected["best"], 1e-5, 1e-8)


@pytest.mark.parametrize("scene", LESSON.scenes, ids=lambda scene: scene.title)
def test_a_released_scene_keeps_its_columns_start_and_held_values(scene):
    check(scene)


def test_the_released_lesson_is_whole_and_stays_in_format_1():
    assert [scene.title for scene in LESSON.scenes] == list(RESULTS)
    assert not mismatches(LESSON)
    text = to_toml(LESSON)
    assert text.startswith("format = 1") and "rules_off" not in text
    assert from_toml(text) == LESSON


def test_its_scenes_keep_their_meaning_beside_a_new_one():
    lesson = LESSON.spliced(0, 0, Scene(RegressionSpec(Source("new.csv"))))
    assert to_toml(lesson).startswith("format = 2")
    assert from_toml(to_toml(lesson)) == lesson


def test_a_released_recovery_file_is_migrated_once(tmp_path):
    text = (DATA / "released-recovery.json").read_text(encoding="utf-8")
    (path := tmp_path / "draft.json").write_text(text.replace("FOLDER", DATA.as_posix()))
    draft = read_value(path, Draft)
    check(draft.scene)
    check(draft.lesson.scenes[0])
    newer = replace(draft, scene=Scene(RegressionSpec(Source("new.csv"))))
    write_value(path, newer)
    assert read_value(path, Draft) == newer


@pytest.mark.parametrize(
    ("scene", "number"),
    [
        (Scene(FunctionSpec("x^2")), 1),
        (Scene(RegressionSpec(Source("penguins", separator=","))), 1),
        (Scene(RegressionSpec(Source("a.csv", rules_off=READING_RULES))), 1),
        (Scene(RegressionSpec(Source("a.csv"))), 2),
        (Scene(RegressionSpec(Source("a.csv", rules_off=("percent",)))), 2),
        (Scene(RegressionSpec(Source("a.csv", rules_off=READING_RULES, missing=("9",)))), 2),
        (Scene(RegressionSpec(Source("penguins", missing=("none",)))), 2),
        (Scene(RegressionSpec(Source("penguins", skip_rows=(2,)))), 2),
        (Scene(RegressionSpec(Source("visits"), Model(weights="n"))), 2),
        (Scene(RegressionSpec(Source("visits"), Model(trials="n"))), 2),
    ],
)
def test_the_lowest_format_that_holds_a_lesson_is_written(scene, number):
    text = to_toml(lesson := Lesson(scenes=(scene,)))
    assert text.startswith(f"format = {number}\n")
    assert from_toml(text) == lesson


def format_of(keys):
    lesson = from_toml(f"format = 2\n[[scene]]\n{keys}")
    assert from_toml(to_toml(lesson)) == lesson
    return int(to_toml(lesson).split()[2])


def test_every_key_of_format_1_is_written_in_format_1():
    text = (ROOT / "tests/engine/lessons/format-1.toml").read_text(encoding="utf-8")
    assert to_toml(from_toml(text)).startswith("format = 1")


def test_only_the_views_solvers_and_placeholders_of_the_release_are_format_1():
    scene = 'source = "penguins"\n'
    for name in VIEWS:
        assert format_of(f'{scene}show = ["{name}"]') == 2 - (name in format_1.VIEW)
    for name in (*OF_THE_RUN, *OF_THE_SET_UP):
        assert format_of(f'{scene}notes = "{{{name}}}"') == 2 - (name in format_1.PLACEHOLDERS)
    for name, solver in SOLVERS.items():
        known = format_1.SETTINGS.get(name)
        assert format_of(f'{scene}solver = [{{ name = "{name}" }}]') == 2 - (known is not None)
        for setting in solver.settings:
            for option in getattr(setting, "options", ()):
                entry = f'solver = [{{ name = "{name}", {setting.name} = "{option}" }}]'
                assert format_of(scene + entry) == 2 - (
                    option in (known or {}).get(setting.name, ())
                )


@pytest.mark.parametrize(
    "later",
    [
        {"future": 1},
        {"views": {"future": True}},
        {"views": {"overlays": ["gradient", "future"]}},
        {"views": {"panel": "future"}},
        {"model": {"family": "future"}},
        {"stop": {"rule": "future"}},
        {"start": ["kappa", 1]},
    ],
)
def test_whatever_is_added_later_is_not_format_1(later):
    scene, plain = Scene(FunctionSpec("x^2")), {"function": "x^2"}
    assert format_1.is_format_1(scene, plain) and not format_1.is_format_1(scene, plain | later)
