"""A caption's markup, and how the captions of format 1, which had none, keep their look."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.lessons.app_data import Draft, read_value, write_value
from engine.lessons.captions import caption_blocks
from engine.lessons.format import from_toml, to_toml
from engine.lessons.markup import Block, blocks_of, plain_spans
from engine.lessons.store import open_lesson, save_lesson
from engine.problems.function.spec import FunctionSpec
from engine.scene.pipeline import prepare
from engine.scene.scene import MAX_CHARACTERS, Scene, parts_of
from engine.scene.words import NoProblem

SAVED = (
    "The *best* x* is **2*3**, _so_ __far__: $$a*b$$ and $c_1 * d_2$.\n"
    "- 3 is negative\n* a footnote\n1. First\n> 0 always\n---\n"
    "C:\\*.csv and \\_ cost \\$5, {step_size} and {best _x_}"
)


def shown(part):
    """Each character or formula with its style, and each line with its kind."""
    for block in blocks_of(part):
        yield block._replace(spans=())
        for span in block.spans:
            yield from [span] if span.is_formula else (span._replace(text=c) for c in span.text)


def shown_in_format_1(part):
    yield Block(())
    for span in plain_spans(part):
        letters = (Block(()) if c == "\n" else span._replace(text=c) for c in span.text)
        yield from [span] if span.is_formula else letters


def looks_as_saved(scene, caption):
    now, then = map(shown, scene.parts), map(shown_in_format_1, parts_of(caption))
    return [*map(list, now)] == [*map(list, then)]


def old_lesson(caption):
    return f'format = 1\n\n[[scene]]\nfunction = "x^2"\ncaption = {json.dumps(caption)}  # mine\n'


def styled(text):
    (block,) = blocks_of(text)
    marks = {(0, 0): "{}", (1, 0): "<b {}>", (0, 1): "<i {}>", (1, 1): "<bi {}>"}
    return "".join(marks[span.is_bold, span.is_italic].format(span.text) for span in block.spans)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a *b* **c** ***d*** _e_ __f__", "a <i b> <b c> <bi d> <i e> <b f>"),
        ("**Theorem.** If (*so*)", "<b Theorem.> If (<i so>)"),
        ("**a *b* c**", "<b a ><bi b><b  c>"),
        ("*if $x^*$ is*", "<i if ><i x^*><i  is>"),
        ("**{steps}** steps", "<b {steps}> steps"),
        (r"\*a\* \_b\_", "*a* _b_"),
    ],
)
def test_emphasis(text, expected):
    assert styled(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "x* and f*, ‖x − x*‖ ≤ c‖y − x*‖",
        "2*3*4, a * b * c, (a+b)*c*(d), x**2 + y**2",
        "bill_length_mm and {step_size} or {best_loss}",
        '<b>bold</b> <img src="a.png"> &amp; [a link](page.html) ![picture](a.png) `code` # no',
        "-3 is not an item, nor 1.5",
    ],
)
def test_other_text_stays_text(text):
    assert styled(text) == text and not blocks_of(text)[0].marker


def test_lists_displays_and_statements():
    blocks = blocks_of("- a\n  more\n  * b\n2. c\n\n> If $$x$$ then\n> $$\n> y\n> $$")
    assert [("".join(s.text for s in b.spans), *b[1:]) for b in blocks] == [
        ("a", False, "•", 1, False),
        ("more", False, "", 1, False),
        ("b", False, "•", 2, False),
        ("c", False, "2.", 1, False),
        ("", False, "", 0, False),
        ("If", False, "", 0, True),
        ("x", True, "", 0, True),
        ("then", False, "", 0, True),
        ("y", True, "", 0, True),
    ]


SIGNS = [
    *"*_$\\->.) \n{}a1",
    "$$",
    "**",
    "- ",
    "1. ",
    "{steps}",
    "{best a*}",
    "{rate}",
    "{rate *a* $x$}",
    "\n---\n",
    "$x$",
]


@settings(max_examples=1500, derandomize=True)
@given(st.lists(st.sampled_from(SIGNS), max_size=14).map("".join))
def test_any_caption_of_format_1_looks_as_it_did_and_stays_in_format_1(caption):
    lesson = from_toml(old_lesson(caption))
    assert looks_as_saved(lesson.scenes[0], caption)
    assert from_toml(text := to_toml(lesson)) == lesson
    assert text.startswith("format = 1") or "$$" in caption or "rate" in caption


@pytest.mark.parametrize("added", [(), (Scene(NoProblem(), caption="**New**"),)])
def test_saved_stars_stay_stars_through_open_save_and_reopen(tmp_path, added):
    (path := tmp_path / "old.toml").write_text(old_lesson(SAVED))
    lesson = open_lesson(str(path)).spliced(1, 0, *added)
    for _ in range(2):
        save_lesson(lesson, path)
        assert open_lesson(str(path)) == lesson
    assert looks_as_saved(lesson.scenes[0], SAVED)
    assert (
        path.read_text().startswith(f"format = {1 + len(added)}") and "# mine" in path.read_text()
    )
    assert added or path.read_text() == old_lesson(SAVED)


def test_the_stars_in_a_recovery_file_stay_stars(tmp_path):
    scene = {"function": {"text": "x^2"}, "caption": SAVED}
    saved = {"lesson": {"scenes": [scene]}, "place": 0, "scene": scene}
    (path := tmp_path / "draft.json").write_text(
        json.dumps(saved | {"name": "", "is_edited": True})
    )
    draft = read_value(path, Draft)
    assert looks_as_saved(draft.scene, SAVED) and draft.lesson.scenes == (draft.scene,)
    write_value(path, draft)
    assert read_value(path, Draft) == draft


def test_a_placeholder_that_meant_nothing_in_format_1_stays_as_it_was_typed():
    lesson = from_toml(old_lesson(r"{rate} and {max_steps} at {step_size}, $\text{factor}$"))
    (block,) = caption_blocks(lesson.scenes[0].caption, prepare(lesson.scenes[0]))
    assert "".join(span.text for span in block.spans).startswith("{rate} and {max_steps} at 0.")
    assert to_toml(from_toml(old_lesson(r"$\text{factor}$"))).startswith("format = 1")


def test_the_longest_caption_of_format_1_still_opens():
    caption = "*a* " * (MAX_CHARACTERS // 4)
    assert looks_as_saved(from_toml(old_lesson(caption)).scenes[0], caption)


@pytest.mark.parametrize("caption", ["*a*", "- a", "1. a", "$$a$$", "> a"])
def test_markup_needs_format_2(caption):
    lesson = from_toml("format = 1").spliced(0, 0, Scene(FunctionSpec("x^2"), caption=caption))
    assert to_toml(lesson).startswith("format = 2") and from_toml(to_toml(lesson)) == lesson
