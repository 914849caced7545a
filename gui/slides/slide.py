"""A Scene's caption above the views that it names, with no controls."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.scene.views import VIEWS, ViewName
from engine.viewmodels.layout import shown_views
from gui.slides.caption import CaptionView
from gui.slides.layout import boxes_for
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.export_mode import SLIDE
from gui.views.catalog import Cards

GAP = 0.5


class Slide(Guarded, QWidget):
    """A Slide lays out a Scene's caption and views, or just the views in `only` if it is set."""

    def __init__(self, workspace: Workspace, on_paper: bool = False) -> None:
        super().__init__()
        self.setProperty(SLIDE, True)
        self.workspace = workspace
        self.caption = CaptionView(workspace, whole=on_paper)
        self.caption.setParent(self)
        self.cards = Cards(workspace, self)
        self.shown: dict[ViewName, QWidget] = {}
        self.only: tuple[ViewName, ...] = ()
        self._arranged: object = None
        workspace.changed.connect(self.arrange)
        workspace.restyled.connect(self.arrange)

    def show_only(self, *names: ViewName) -> None:
        self.only = names
        self.arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # the caption or a strip has another height
            self.arrange()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def showEvent(self, event: QShowEvent) -> None:
        self._arranged = None
        self.arrange()

    def hideEvent(self, event: QHideEvent) -> None:
        self.cards.watch(())

    def arrange(self) -> None:
        results, theme = self.workspace.results, self.workspace.theme
        if not (results and self.isVisible()):
            return
        self.only = tuple(name for name in self.only if VIEWS[name].suits(results.problem))
        count, names = len(self.cards.built), self.only or shown_views(results)
        self.shown = {name: self.cards.card(name, results) for name in names}
        gap, room = theme.px(GAP), self.rect()
        self.caption.setVisible(not self.only)
        self.caption.resize(self.width() - 2 * gap, self.caption.height())
        self.caption.move(gap, 0)
        if self.caption.isVisible() and self.caption.height():
            room.setTop(self.caption.height() + gap // 2)
        boxes = boxes_for(names, room, gap, theme.em, self._height_of)
        if (self.shown, boxes) != self._arranged:
            self._arranged = self.shown, boxes
            for card in self.cards.built.values():
                if card not in self.shown.values():
                    card.hide()
            for name, card in self.shown.items():
                card.setGeometry(boxes[name])
                card.show()
            self.cards.watch(names)
        is_about_a_step = not {"step", "line"}.isdisjoint((*shown_views(results), *names))
        for plot in self.cards.plots:
            plot.explain(results.scene.views.dissects or is_about_a_step)
        if len(self.cards.built) > count:
            self.workspace.changed.emit()  # a new view catches up as it does with any change

    def _height_of(self, strip: ViewName, most: float) -> int:
        return self.cards.height_of(self.shown[strip], most)
