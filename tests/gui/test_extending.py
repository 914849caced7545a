"""A kind of problem, a solver and a view, defined here, work everywhere once they are listed."""

import csv
from dataclasses import dataclass
from typing import ClassVar
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPen
from pytest import approx

from engine.cli.commands import run_command
from engine.common.values import Bounds, Value, require
from engine.core.capabilities import Capability
from engine.core.channels import Channel
from engine.core.objective import EVALUATE, NO_MATRIX, NO_VECTOR, Objective
from engine.core.parameters import SliderSpec, Vocabulary, split_held
from engine.core.problem import Problem
from engine.core.reference import Reference
from engine.core.settings import Number
from engine.core.solver import Procedure, Solver, moved
from engine.jit.kernels import kernel
from engine.lessons.lesson import Lesson
from engine.lessons.store import open_lesson, save_lesson
from engine.problems.catalog import KINDS
from engine.problems.spec import Example, ProblemSpec
from engine.running.stepper import X
from engine.scene.views import VIEWS, View
from engine.solvers.catalog import GROUPS, SOLVERS
from gui.export.writing import draw
from gui.panels.problems.catalog import FORMS
from gui.toolkit.widgets.card import Card
from gui.views.base.plot import Plot
from gui.views.catalog import DRAWERS
from tests.engine.fits import refusal, solve, talweg

# A kind of problem: the heights of beads that hang on a string of springs between two pegs.

CHAIN = Capability("a chain", "only for a chain")
BEADS = ("left", "middle", "right")


@kernel(EVALUATE)
def chain_energy(x, gradient, hessian, data):
    weight, heights = data[1][0], np.concatenate((np.zeros(1), x, np.zeros(1)))
    stretch = heights[1:] - heights[:-1]
    for j in range(len(gradient)):
        gradient[j] = stretch[j] - stretch[j + 1] + weight
    for i, j in np.ndindex(hessian.shape):
        hessian[i, j] = 2.0 * (i == j) - 1.0 * (abs(i - j) == 1)
    return (stretch**2).sum() / 2 + weight * x.sum()


class ChainEnergy(Objective):
    def __init__(self, weight):
        self.evaluate, self.default_start = chain_energy, np.array([1.0, 0.0, 2.0])
        self.data = NO_MATRIX, np.array([weight]), NO_VECTOR, NO_VECTOR


@dataclass(frozen=True, eq=False)
class Chain(Problem):
    weight: float

    title, all_names = "A hanging chain", BEADS
    vocabulary: ClassVar = Vocabulary("a chain", "energy", best_loss="least energy")
    channels = (Channel("sag", "Sag", lambda at: -at.x.min(axis=1)),)
    extra_capabilities = (CHAIN,)

    @property
    def sliders(self):
        return {"weight": (SliderSpec("Weight"), self.weight)}


class ChainSpec(ProblemSpec, frozen=True):
    weight: float = 1.0

    kind: ClassVar = "chain"
    key: ClassVar = "chain"
    noun: ClassVar = "a chain"
    list_name: ClassVar = "chains"
    offers: ClassVar = ProblemSpec.offers | {CHAIN}

    def build(self, context):
        free, held = split_held(BEADS, context.hold)
        energy = ChainEnergy(self.weight).restricted(held, free)
        return Chain(energy, Reference.unknown(energy.default_start), free, held, self.weight)

    @classmethod
    def examples(cls):
        return {"light": Example("A light chain", "Three beads", "", cls(0.5))}

    @classmethod
    def add_options(cls, add):
        add("--chain", type=float, metavar="WEIGHT", help="the weight of each bead")

    @classmethod
    def from_options(cls, options):
        return cls(options["chain"])


# A solver


def jacobi_step(objective, state, settings):
    x, _, gradient = state.point
    move = -settings["damping"] * gradient / np.diag(objective.hessian(x))
    return moved(state.point, objective.at(x + move))


JACOBI = Solver(
    "jacobi",
    "Jacobi",
    "moves each bead towards its balance",
    (Number("damping", "ω", "the share of the move that is made", lambda _: 1.0),),
    Procedure(jacobi_step),
    needs=(CHAIN,),
)

# A view


class BeadSettings(Value, frozen=True):
    bead_size: float = 0.4

    def __post_init__(self):
        require(self.bead_size > 0, "A bead's size must be above 0.")


class BeadsView(Plot):
    def __init__(self, workspace):
        super().__init__(workspace, "Beads")
        self.card, self.drawn = Card("The beads", self), None
        self.x_axis.mark_with("bead")
        self.y_axis.mark_with("height")
        self.show_bounds(Bounds(0, 4, -5, 3))
        layer = self.layer(self.draw)
        workspace.changed.connect(layer.update)
        workspace.playback.moved.connect(layer.update)

    def draw(self, painter):
        results = self.workspace.results
        x = results.problem.parameters(self.workspace.row_of(results.focus)[X:])
        radius = results.scene.views[BeadSettings].bead_size * self.theme.em
        painter.setPen(QPen(QColor(self.theme.ink)))
        for place, height in enumerate(x.tolist(), 1):
            painter.drawEllipse(QPointF(self.frame.point(place, height)), radius, radius)
        self.drawn = x


@pytest.fixture
def listed(monkeypatch):
    """The catalogs' lines."""
    monkeypatch.setitem(KINDS, "chain", ChainSpec)
    monkeypatch.setitem(GROUPS, "For chains", (JACOBI,))
    monkeypatch.setitem(SOLVERS, "jacobi", JACOBI)
    monkeypatch.setitem(VIEWS, "beads", View("Beads", (CHAIN,), BeadSettings, "main"))
    monkeypatch.setitem(DRAWERS, "beads", BeadsView)


def at_rest(weight):
    return approx(-weight * np.array([1.5, 2, 1.5]), abs=1e-6)


def test_on_the_command_line(listed, tmp_path):
    report = solve("--chain 2 --solver jacobi:damping=0.9 --solver newton --solver adam")
    for run in report["runs"][:2]:
        assert run["status"] == "converged"
        assert run["parameters"] == at_rest(2)
    text = talweg("solve --chain 2 --solver jacobi")[1]
    assert "linear ×0.5" in text and "∞" not in text and "diverging" not in text
    held = solve("--chain 0 --hold middle=2 --solver momentum --solver bfgs")
    for run in held["runs"]:
        assert run["parameters"] == approx([1, 2, 1], abs=1e-6)
    assert "Three beads" in talweg("list chains")[1]
    assert "Jacobi needs a chain" in refusal("penguins --solver jacobi")
    assert "needs a table to draw rows from" in refusal("--chain 1 --solver sgd")
    assert "not both" in refusal("penguins --chain 1")
    assert talweg("solve --chain 1 --solver jacobi --trace", trace := tmp_path / "t.csv")[0] == 0
    assert set(BEADS) <= set(next(csv.reader(trace.read_text().splitlines())))


def test_in_the_window_and_in_a_saved_lesson(listed, launch, tmp_path):
    app = launch("penguins")
    app.choose("Table or function", "A light chain")
    app.choose("Add a solver", "Jacobi")
    app.type_into("Weight", "2")
    app.choose("The large view", "Beads")
    app.choose("Loss curve's scales", "Sag")
    app.playback.go_to(app.results.last)
    app.picture()
    (beads,) = app.window.findChildren(BeadsView)
    assert beads.drawn == at_rest(2)
    assert [run.outcome.status for run in app.results.runs] == ["converged"] * 2
    assert app.page.loss_curve.card.title.text == "Sag"
    for name in ("race", "coefficients", "code", "step"):
        assert app.panel(name).isVisible()
    for title in ("Surface", "Start map", "Settings map", "Beads"):
        app.choose("The small view", title)
        app.picture()
    assert not app.page.landscape.contour_layer.rendered.contours.flat

    app.workspace.change_views(bead_size=1.0)
    save_lesson(Lesson("Chains", scenes=(app.workspace.scene,)), path := tmp_path / "chains.toml")
    assert open_lesson(str(path)).scenes == (app.workspace.scene,)
    again = launch(path)
    assert again.results.scene.problem == ChainSpec(2.0)
    assert again.results.scene.views[BeadSettings].bead_size == 1.0
    assert any(each.isVisible() for each in again.window.findChildren(BeadsView))

    app.choose("Table or function", "Heart")
    assert [run.solver.name for run in app.results.runs] == ["gradient-descent"]
    assert not beads.isVisible()


def test_in_an_export(listed, qapp, tmp_path, capsys):
    def export(*words):
        return run_command(["export", *words, "--view", "beads", "-o", str(path)], None, draw)

    path = tmp_path / "beads.svg"
    assert export("--chain", "1", "--solver", "jacobi") == 0
    picture = ElementTree.parse(path).getroot()
    assert "height" in "".join(picture.itertext())
    assert len(picture.findall(".//{*}circle")) == len(BEADS)
    assert export("penguins") == 2
    assert "needs a chain" in capsys.readouterr().err


def test_the_window_pairs_everything_in_the_engines_catalogs():
    assert VIEWS.keys() <= DRAWERS.keys()
    assert FORMS.keys() <= KINDS.keys()
