"""A scene can be words alone."""

import json
import re

import pytest

from engine.cli.commands import run_command
from engine.common.errors import InputError
from engine.lessons.format import from_toml, to_toml
from engine.lessons.stops import stops_of

WORDS = "[[scene]]\ntitle = 'Theorem'\ncaption = '''\nIf.\n---\nThen.'''\n"
BOWL = "[[scene]]\nfunction = { text = 'x^2 + a y^2', values = { a = 3 } }\n"


def talweg(tmp_path, scenes, command, *options):
    (path := tmp_path / "lesson.toml").write_text(f"format = 2\n{scenes}")
    return run_command([command, str(path), *options], None, None)


def test_words_alone_are_saved_as_such_and_stop_at_each_part():
    lesson = from_toml(f"format = 2\n{WORDS}[[scene]]\n")
    assert all(scene.is_words_alone for scene in lesson.scenes)
    assert [*map(stops_of, lesson.scenes)] == [[0, 1], [0]]
    text = to_toml(lesson)
    assert text.startswith("format = 2") and "solver" not in text and from_toml(text) == lesson


def test_a_forgotten_source_is_not_taken_for_words_alone():
    with pytest.raises(InputError, match=r"needs a source.*since it has solver"):
        from_toml(f"format = 2\n{WORDS}solver = [{{ name = 'newton' }}]")


def test_solve_takes_the_first_scene_that_has_a_problem(tmp_path, capsys):
    assert talweg(tmp_path, WORDS + BOWL, "solve", "--json", "--start=a,1", "--max-steps=0") == 0
    assert json.loads(capsys.readouterr().out)["runs"][0]["loss"] == 12


@pytest.mark.parametrize(
    ("scenes", "arguments", "complaint"),
    [
        (WORDS + BOWL, ("solve", "--scene=1"), "Scene 1 is words alone.*Try --scene 2"),
        (WORDS, ("solve",), "nothing to run"),
        (WORDS, ("export", "-o", "steps.csv"), "nothing to run"),
    ],
)
def test_words_alone_have_nothing_to_run(tmp_path, capsys, scenes, arguments, complaint):
    assert talweg(tmp_path, scenes, *arguments) == 2
    assert re.search(complaint, capsys.readouterr().err)
