import pytest
from msgspec.structs import replace

from engine.common.formatting import ABSENT
from engine.common.progress import no_progress
from engine.lessons.captions import PENDING, caption_blocks, filled, part_at
from engine.lessons.format import from_toml
from engine.lessons.latex import well_spaced
from engine.running.run import drive
from engine.scene.pipeline import prepare
from engine.scene.scene import parts_of
from engine.viewmodels.typesetting import MOST_CHARACTERS
from tests.engine.fits import prepared

TUTORIAL = """
source = "penguins"
model = { scale = "none", loss = "sum", divide = { bill_length_mm = 10, body_mass_g = 1000 } }
solver = [{ name = "gradient-descent", step_size = 0.001 }, { name = "newton" }]
stop = { rule = "step", tolerance = 1e-6 }
"""


def scene_of(text):
    return from_toml(f"format = 1\n[[scene]]\n{text}").scenes[0]


def finished(text):
    results = prepare(scene_of(text))
    drive(results.runs, no_progress)
    return results


@pytest.fixture(scope="module")
def tutorial():
    return finished(TUTORIAL)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{rows} {train_rows} {test_rows} {terms} {aliased}", "274 274 0 3 0"),
        ("{step_size} {line_search @2} {l1} {l2}", "0.001 armijo 0 0"),
        ("{condition} {safe} {unstable} {safe 3}", "35,885 0.00075 0.006 0.000754"),
        ("{steps}, {status}; {status @2}", "541,364, stopped short; converged"),
        ("{evaluations} {rises} {rises 1} {rises @2}", "541,364 110 0 0"),
        ("{loss 0} {loss} {best_loss} {gap}", "189.9 28.65 28.65 5.4e−5"),
        ("{loss 999 @2}", "28.65"),
        ("{coefficient (Intercept)} {error (Intercept)}", "57.97 0.106"),
        ("{best body_mass_g} {ratio body_mass_g}", "−4.363 0.01273"),
        ("{correct} {accuracy}", "263 96.0%"),
        ("{test_correct} {test_accuracy} {steps @3}", f"{ABSENT} {ABSENT} {ABSENT}"),
    ],
)
def test_figures_come_from_the_run(tutorial, text, expected):
    assert filled(text, tutorial) == expected


@pytest.mark.parametrize(
    "text", ["{stepz}", "{loss soon}", "{best wings}", "{safe x}", "{0.__class__}", "{a, b}", "{"]
)
def test_what_means_nothing_stays_as_typed(tutorial, text):
    assert filled(text, tutorial) == text


def test_a_run_is_quoted_only_once_it_has_ended():
    assert filled("{rows} {steps}", prepare(scene_of(TUTORIAL))) == f"274 {PENDING}"


def test_zeros_and_test_rows_are_counted():
    results = finished("""
        source = "heart"
        model = { l1 = 10, test_size = 0.2 }
        solver = [{ name = "proximal-gradient" }]
    """)
    healthy = (results.problem.sample.response.values[242:] == 0).sum()
    said = filled("{zeros} {train_rows} {test_rows} {test_correct}", results)
    assert said == f"2 242 61 {healthy}"


def caption_spans(part, results):
    return [span for block in caption_blocks(part, results) for span in block.spans]


@pytest.mark.parametrize(
    "latex",
    [
        r"a &= \frac{1}{2} \\ &\le \sum_i x_i",
        r"a = 1 \\ b = 2",
        "\\begin{align*}\na &= 1 \\\\\nb &= 2\n\\end{align*}",
        r"\begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}",
    ],
)
def test_a_display_can_have_several_lines(tutorial, latex):
    before, display, after = caption_blocks(f"So\n$$\n{latex}\n$$\nholds.", tutorial)
    outline = display.spans[0].outline
    assert display.is_display and outline.ascent + outline.descent > 1.8
    assert (before.spans[0].text, after.spans[0].text) == ("So", "holds.")


def test_a_sign_hugs_its_number_but_a_difference_and_words_are_left_alone():
    assert well_spaced(r"(-1) - \nabla f \text{ a = -1}") == r"({-}1) - {\nabla} f \text{ a = -1}"


def test_a_display_has_a_full_size_fraction(tutorial):
    inline, shown = (caption_spans(f"{d}\\frac a b{d}", tutorial)[0].outline for d in ("$", "$$"))
    assert shown.ascent + shown.descent > 1.2 * (inline.ascent + inline.descent)


def test_mathematics_is_typeset_and_prices_are_not(tutorial):
    pieces = caption_spans(r"$x^{steps}$ costs $5 or $6, \$7 in {rows}", tutorial)
    assert [piece.text for piece in pieces if piece.outline] == ["x^{steps}"]
    assert "".join(piece.text for piece in pieces[1:]) == " costs $5 or $6, $7 in 274"


def test_a_formula_that_cannot_be_typeset_is_shown_as_typed(tutorial):
    text = f"${'x' * (MOST_CHARACTERS + 1)}$"
    assert "".join(piece.text for piece in caption_spans(text, tutorial)) == text


def test_parts_follow_the_stops():
    scene = replace(scene_of(TUTORIAL), caption="a --- b\n---\nc\n ---- \nd", stops=(0, 10, "end"))
    assert parts_of(scene.caption) == ["a --- b", "c", "d"]
    assert [part_at(scene, step, 50) for step in (0, 9, 10, 49, 50)] == [0, 0, 1, 1, 2]
    assert part_at(scene, 5, 5) == 2, "a run that a slider has cut short still gets its last word"
    assert part_at(scene, 50, 0) == 1, "the end is unknown while the run is under way"
    assert part_at(replace(scene, caption="a"), 50, 50) == 0


def test_weighted_rows_are_quoted_as_their_observations(tmp_path):
    (table := tmp_path / "counts.csv").write_text("x,y,n\n0,0,30\n0,1,10\n1,0,5\n1,1,25\n")
    results = finished(f"source = '{table}'\nmodel = {{ target = 'y', weights = 'n' }}")
    assert filled("{correct} of {rows}, {accuracy}", results) == "55 of 70, 78.6%"


def test_a_caption_quotes_the_rate_only_where_there_is_a_minimum():
    text = "{rate}; {theoretical_rate}; {factor}; {theoretical_factor}; {distance 0}"
    said = []
    for options in (
        "quadratic --start=10,1 --solver gradient-descent:line_search=exact",
        "saddle --solver pure-newton",
    ):
        drive((results := prepared("--function", options)).runs)
        said.append(filled(text, results))
    assert said == ["linear ×0.82; linear ≤ ×0.82; 0.82; 0.82; 10", "–; –; –; –; –"]
