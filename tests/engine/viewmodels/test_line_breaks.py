import pytest

from engine.formulas.grammar import parse
from engine.viewmodels.line_breaks import pieces
from engine.viewmodels.statement import typeset_pieces
from engine.viewmodels.typesetting import uncached_outline

SUM = " + ".join(f"{k}(x - {k}y)^2" for k in range(2, 9))


def test_a_line_breaks_only_between_terms():
    latex = parse("-x^(1+y) + 3*-y - (x+y)/(x-y) + sin(x-1)").latex
    assert "".join(pieces(latex)) == latex
    assert [piece[0] for piece in pieces(latex)] == [*"-+-+"]


def test_a_long_term_is_broken_in_its_outermost_brackets():
    assert pieces("w[a(1-y)(2-y)(3-y)-b(1-x)(2-x)]") == ["w[a(1-y)(2-y)(3-y)", "-b(1-x)(2-x)]"]


@pytest.mark.parametrize(
    "shape", ["S", "(S)^2", "log(S)", "sqrt(S)", "(S)/(S)", "e^(-(S))", "|S|", "(S)(S)", "max(S,S)"]
)
def test_a_long_formula_has_short_pieces_wherever_its_length_lies(shape):
    outlines = typeset_pieces(parse(shape.replace("S", SUM)).latex, uncached_outline)
    assert max(each.width for each in outlines) < 12 < 30 < sum(each.width for each in outlines)


@pytest.mark.parametrize(
    ("shape", "opened"),
    [("sqrt(S)", "[S]^{1/2}"), ("x/(S)", r"[x]\,[S]^{-1}"), ("e^(S)", r"\exp[S]")],
)
def test_what_is_rewritten_to_be_broken_is_equal(shape, opened):
    whole = "".join(pieces(parse(shape.replace("S", SUM)).latex))
    assert whole == opened.replace("S", parse(SUM).latex)
