"""What typesetting assumes of ziamath: its settings, its SVG and its MathML."""

import pytest

from engine.common.errors import InputError
from engine.viewmodels.typesetting import uncached_outline


def test_an_outline_is_plain_paths_with_no_colour():
    svg = uncached_outline(r"\frac{x}{x}").svg
    assert "<path" in svg and not any(each in svg for each in ("<symbol", "<use", "black"))


def test_measures_are_in_ems_from_the_baseline():
    letter, fraction = uncached_outline("x"), uncached_outline(r"\frac{x}{y}")
    assert 0.4 < letter.width < 0.8 and 0.3 < letter.ascent < 0.7 and letter.descent < 0.1
    assert fraction.ascent > letter.ascent and fraction.descent > 0.3


@pytest.mark.parametrize("latex", ["{" * 40 + "x+y" + "+y}" * 40, r"\def\a{\a}\a", r"\frac{"])
def test_what_would_hang_or_fail_is_refused(latex):
    with pytest.raises(InputError, match="can't be typeset"):
        uncached_outline(latex)


@pytest.mark.parametrize("norm", [r"\Vert g\Vert", r"\lVert g\rVert", r"\left\Vert g\right\Vert"])
def test_a_norm_is_no_taller_than_its_line(norm):
    typeset = uncached_outline(rf"\displaystyle\sum_k a_k{norm}^2")
    assert typeset.ascent + typeset.descent < 3
