"""The main page: the problem, a large view beside the loss curve and a small one, and read-outs."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from engine.scene.views import VIEWS, ViewName
from engine.viewmodels.layout import main_views, page_views
from gui.shell.pages.inspector import Inspector
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, button, column, row
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Menu
from gui.views.catalog import Cards
from gui.views.landscape.landscape import Landscape
from gui.views.loss_curve import LossCurve
from gui.views.predictions.prediction_map import PredictionMap
from gui.views.readouts.statement import StatementLine

MIN_STACKED_HEIGHT, ROOMY_HEIGHT, WIDE = 26, 29, 75
"""In ems. Plots are stacked from the first height on or, where a row is wide, from the second."""


class PlotArea(Panel):
    """A PlotArea stacks the two lesser plots, or sets all three in a row where height is short.

    A narrow row has room for only two, so it hides the `spare` one.
    """

    def __init__(self) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.7)
        self.left, self.right = column(), column()
        self.spare: QWidget | None = None
        self._row = row((self.left, 27), (self.right, 23))
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def fit(self) -> None:
        em, ways = self.font().pixelSize(), QBoxLayout.Direction
        is_wide = self.width() > WIDE * em
        is_short = self.height() < em * (ROOMY_HEIGHT if is_wide else MIN_STACKED_HEIGHT)
        if self.spare:
            self.spare.setHidden(is_short and not is_wide)
        is_row = is_short and self.right.count() > 1 and (is_wide or not self.spare)
        self.right.setDirection(ways.LeftToRight if is_row else ways.TopToBottom)
        self._row.setStretch(1, 46 if is_row else 23)


class OptimizePage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.7)
        self._workspace = workspace
        self.landscape, self.map = Landscape(workspace), PredictionMap(workspace)
        self.loss_curve = LossCurve(workspace)
        self.cards = Cards(workspace, self, {"landscape": self.landscape, "map": self.map})
        self.inspector = Inspector(workspace)
        self._shown: list[QWidget] = []
        self.statement, self._plots = StatementLine(workspace), PlotArea()
        self._plots.right.addWidget(self.loss_curve.card, 10)
        tip = "State the problem in full: every symbol, and how each column is scaled"
        self.symbols = button("Symbols", self._toggle_problem, "mode", tip)
        self.symbols.setCheckable(True)
        heading = Panel(margins=(0.8, 0.2), gap=0.6)
        heading.setLayout(row((self.statement, 1), self.symbols))
        self.setLayout(column(heading, (self._plots, 1), self.inspector))
        workspace.changed.connect(self._arrange)

    def _toggle_problem(self) -> None:
        views = self._workspace.scene.views
        if views.small == "problem":
            self._workspace.change_views(small=None)
        else:
            self._workspace.change_views(large=None if views.large == "problem" else "problem")

    def _arrange(self) -> None:
        if not (results := self._workspace.results):
            return
        views, count = results.scene.views, len(self.cards.built)
        names = [*filter(None, page_views(results))]
        cards = [self.cards.card(name, results) for name in names]
        if cards != self._shown:
            for card in self._shown:
                card.hide()
                self._plots.left.removeWidget(card)
                self._plots.right.removeWidget(card)
            self._shown = cards
            boxes: list[QBoxLayout] = [self._plots.left, self._plots.right]
            for card, box, place in zip(cards, boxes, ("large", "small"), strict=False):
                box.addWidget(card, 11)
                card.show()
                assert isinstance(card, Card)
                card.offer(f"The {place} view", partial(self._fill_menu, place))
        is_optional = len(cards) > 1 and names[1] not in (views.small, "landscape")
        self._plots.spare = cards[1] if is_optional else None
        if not is_optional:
            cards[-1].show()
        self._plots.fit()
        self.symbols.setChecked("problem" in names)
        for plot in self.cards.plots:
            plot.explain(views.dissects or views.panel in ("step", "code") or "line" in names)
        if len(self.cards.built) > count:
            self._workspace.changed.emit()  # a new view catches up as it does with any change

    def _fill_menu(self, place: str, menu: Menu) -> None:
        """List the views for one place. Choosing the view in the other place swaps the two."""
        if not (results := self._workspace.results):
            return
        large, small = page_views(results)

        def choose(name: ViewName | None) -> None:
            if place == "large":
                self._workspace.change_views(large=name, small=large if name == small else small)
            else:
                self._workspace.change_views(small=name, large=small if name == large else large)

        options: dict[ViewName | None, str] = {
            name: VIEWS[name].title for name in main_views(results.problem)
        }
        menu.one_of(options, large if place == "large" else small, choose)
