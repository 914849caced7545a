"""The main page: a large view beside the loss curve and a small view, over the read-outs."""

from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from engine.scene.views import VIEWS, ViewName
from engine.viewmodels.layout import main_views, page_views
from gui.shell.pages.inspector import Inspector
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, column, row
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Menu
from gui.views.catalog import Cards
from gui.views.landscape.landscape import Landscape
from gui.views.loss_curve import LossCurve
from gui.views.predictions.prediction_map import PredictionMap


class OptimizePage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.7)
        self._workspace = workspace
        self.landscape, self.map = Landscape(workspace), PredictionMap(workspace)
        self.loss_curve = LossCurve(workspace)
        self.cards = Cards(workspace, self, {"landscape": self.landscape, "map": self.map})
        self.inspector = Inspector(workspace)
        self._shown: list[QWidget] = []
        self._left, self._right = column(), column((self.loss_curve.card, 9))
        self.setLayout(column((row((self._left, 27), (self._right, 23)), 1), self.inspector))
        workspace.changed.connect(self._arrange)

    def _arrange(self) -> None:
        if not (results := self._workspace.results):
            return
        views, count = results.scene.views, len(self.cards.built)
        names = [*filter(None, page_views(results))]
        cards = [self.cards.card(name, results) for name in names]
        if cards != self._shown:
            for card in self._shown:
                card.hide()
                self._left.removeWidget(card)
                self._right.removeWidget(card)
            self._shown = cards
            boxes: list[QBoxLayout] = [self._left, self._right]
            for card, box, place in zip(cards, boxes, ("large", "small"), strict=False):
                box.addWidget(card, 11)
                card.show()
                assert isinstance(card, Card)
                card.offer(f"The {place} view", partial(self._fill_menu, place))
        for plot in self.cards.plots:
            plot.explain(views.dissects or views.panel in ("step", "code"))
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
