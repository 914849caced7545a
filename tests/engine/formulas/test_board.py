import random
import time
from contextlib import suppress

import pytest

from engine.common.errors import InputError
from engine.formulas.board import read_board, with_verb
from engine.formulas.grammar import parse
from engine.formulas.tokens import FormulaError
from engine.problems.function.gallery import GALLERY
from engine.problems.function.spec import FunctionSpec


def spec_of(text):
    return FunctionSpec.from_board(read_board(text))


@pytest.mark.parametrize(
    "text",
    [
        "maximize 3x+2y\nsubject to\nx+y<=4\nx,y>=0",
        "Maximise\n  3x+2y\r\nSubject to:\r\n  x+y<=4,\r\n  x,y>=0.\n",
        "max 3x+2y s.t. x+y<=4; x,y>=0",
        "max 3x+2y where g1(x, y) = x+y<=4\nx,y>=0",
        "max: 3x+2y;\nx+y<=4;\nx,y>=0;",
        "maximize 3x+2y / subject to x+y<=4 and x,y>=0",
        "maximize z = 3x\n+2y\nst x+y<=4\n\nand x,y>=0",
        "maximize profit = 3x+2y, such that x+y<=4\nx,y>=0",
    ],
)
def test_a_problem_is_read_as_books_and_programs_write_it(text):
    typed, plain = spec_of(text).typed, parse("3x+2y", ("x+y<=4", "x,y>=0"))
    assert typed.is_maximized and typed.formula.nodes == plain.nodes
    assert [each.text for each in typed.formula.constraints] == ["x+y ≤ 4", "x ≥ 0", "y ≥ 0"]


@pytest.mark.parametrize("text", ["max(x, y)", "min (x^2, y) + 1", "max[x, 0]", "x^2\n + y^2"])
def test_a_plain_formula_stays_whole(text):
    assert spec_of(text) == FunctionSpec(text)
    assert spec_of(with_verb(text, True)) == FunctionSpec(text, maximize=True)


def test_a_constraint_that_begins_with_a_minus_is_its_own():
    assert spec_of("x^2\n-x + y <= 1\n-y <= 0").subject_to == ("-x + y <= 1", "-y <= 0")


def test_a_line_for_each_index_is_spelt_with_the_values():
    lines = ("x[i+1] - x_i <= 2i for i=1..2", "sum(j=1..i, x[j]) >= i for i=2..2")
    relations = parse("x1^2", lines).constraints
    assert [each.text for each in relations] == [
        "x[2] - x[1] ≤ 2(1)",
        "x[3] - x[2] ≤ 2(2)",
        "sum(j=1..2, x[j]) ≥ 2",
    ]
    assert relations[1].latex == r"x_{3}-x_{2}\le 2\cdot 2"
    assert relations[1].python == "x_[3] - x_[2] - (2 * 2)"


@pytest.mark.parametrize("name", GALLERY)
def test_a_gallery_problem_is_read_back_from_its_text(name):
    known, typed = FunctionSpec(name).typed, spec_of(FunctionSpec(name).board_text).typed
    assert (typed.formula, typed.is_maximized) == (known.formula, known.is_maximized)


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("min x^2\ns.t. x >= 1\nx + sqr(y) <= 2", "sqr", "sqrt"),
        ("min x^2\nx < 1", "<", "Write <="),
        ("min x^2\nx + 0,5y <= 4", "0,5", "two ways"),
        ("min x^2\n2x + 1,000y <= 4", "1,0", "two ways"),
        ("min x1^2 + x2^2\nx >= 0", "x >= 0", "for i=1..n"),
        ("min sum(i=1..3, x[i]^2)\nx[i] >= 0", "x[i]", "range"),
        ("x^2\nx >= 0 y >= 0", "0 y", "line of its own"),
        ("x^2\n2. x >= 1", "2.", "number the line"),
        ("x^2\nx >= 1 (2)", "(2)", "number the line"),
        ("max 3chairs", "chairs", "variables chairs"),
        ("x[1][2]^2", "[", "one index"),
        ("sum(i=1..2, sum(j=1..2, x_ij))", "j", "one index"),
        ("sum(i=5..1, x[i])", "i=5..1", "upwards"),
        ("a^2\nvariables a, a", "variables a, a", "twice"),
        ("a^2\nvariables a, print(1)", "variables a, print(1)", "can't name"),
        ("a^2 + b^2", "a^2 + b^2", "f(a, b) ="),
    ],
)
def test_a_mistake_is_pointed_at_in_its_line(text, marked, words):
    with pytest.raises(FormulaError) as caught:
        spec_of(text).checked()
    start, end = read_board(text).span_of(caught.value)
    assert text[start:end] == marked and words in str(caught.value)


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        ("f(b, a) = a exp(b) + c", ("b", "a")),
        ("minimize a^2 + b^2 over b, a", ("b", "a")),
        ("f(w) = w1^2 + w2^2", ("w1", "w2")),
        ("max 3chairs + 2tables\nvariables chairs, tables\nchairs <= 4", ("chairs", "tables")),
    ],
)
def test_variables_can_be_named(text, variables):
    assert spec_of(text).variables == variables


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("rosenbrock-n", (2, 100)),
        ("sum(i=1..n, (x[i+1] - x[i])^2)", (1, 99)),
        ("sum(i=1..n, x[i]^2 + y[i]^2)", (1, 50)),
        ("sum(i=1..n, x[i]^2)\n0 <= x[i] <= 1 for i=1..n\nx1 <= 1", (1, 99)),
    ],
)
def test_a_counts_slider_keeps_within_the_limits(text, ends):
    slider, _ = (spec := spec_of(text)).numbers["n"]
    assert slider.is_whole and (slider.low, slider.high) == ends
    assert all(spec.with_slider("n", each).variables for each in ends)


@pytest.mark.parametrize(
    "text",
    [
        "x^2\n" + "\n".join(f"x + {k}y <= 1" for k in range(20_000)),
        "x1^2\nx[i] >= 0 for i=1..999999",
        "sum(i=1..999, sum(j=1..999, i j x))",
        "x" + " " * 100_000 + "\n+" * 20_000,
    ],
    ids=["lines", "range", "sums", "run-on"],
)
def test_too_much_is_refused_quickly(text):
    began = time.process_time()
    with pytest.raises(FormulaError, match=r"at most|too many"):
        spec_of(text).checked()
    assert time.process_time() - began < 1.5


def test_any_text_is_read_or_refused_with_a_place():
    parts = "x y z x1 x[i] x_ n i 2 0.5 + - ^ / ( ) [ ] | , .. = <= >= : ; sin max for and"
    parts = [*parts.split(), "\n", " ", "sum(i=1..n,", " for i=1..3", "\nvariables ", "s.t."]
    generator, accepted = random.Random(1), 0
    for _ in range(3_000):
        pieces = ["sum(i=1..n,", "x[i]", "^", "2", ")", "\n", "0", "<=", "x1", ",", "y", "<=", "n"]
        for _ in range(generator.randint(1, 3)):
            place = generator.randrange(len(pieces))
            pieces[place : place + generator.randint(0, 1)] = [generator.choice(parts)]
        board = read_board(text := "".join(pieces))
        with suppress(InputError):
            try:
                formula = FunctionSpec.from_board(board).typed.formula
            except FormulaError as error:
                assert 0 <= board.span_of(error)[0] <= len(text)
                raise
            for python in (formula.python, *(each.python for each in formula.constraints)):
                compile(python, "formula", "eval")
            accepted += 1
    assert accepted > 50
