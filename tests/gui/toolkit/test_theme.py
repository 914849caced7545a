import random

import numpy as np
import pytest

from engine.core.config import SolverConfig
from engine.solvers.catalog import SOLVERS
from gui.toolkit.colour_vision import separations
from gui.toolkit.theme import LIGHT, THEMES


def least_apart(colours):
    return separations(tuple(colours))[np.triu_indices(len(colours), 1)].min()


def test_red_and_green_of_one_lightness_are_close_and_black_and_white_are_not():
    assert least_apart(["#000000", "#ffffff"]) == pytest.approx(100, abs=0.1)
    assert least_apart(["#d62728", "#2ca02c"]) < 5


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_every_two_colours_are_far_apart_for_every_viewer(theme):
    assert least_apart(theme.series) > 10
    curved = theme.badges([*map(SolverConfig, ("newton", "bfgs", "trust-region"))])
    assert least_apart([badge.colour for badge in curved]) > 12


def test_any_race_has_badges_of_its_own_which_a_new_solver_leaves_alone():
    chance, names = random.Random(0), [*SOLVERS, *(f"unheard-of-{n}" for n in range(25))]
    for _ in range(200):
        entries = [*map(SolverConfig, chance.choices(names, k=8))]
        badges = LIGHT.badges(entries)
        assert len({each.colour for each in badges}) == len({each.marker for each in badges}) == 8
        assert LIGHT.badges(entries[:5]) == badges[:5]
    pair = LIGHT.badges([SolverConfig("unheard-of")] * 2)
    assert least_apart([badge.colour for badge in pair]) > 20
