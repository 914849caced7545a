"""This module keeps the KKT view on the iterate at the cursor, or on a point that is dragged."""

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QSpacerItem

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.running.stepper import X
from engine.viewmodels.kkt.boundary import marked_point, on_boundary
from engine.viewmodels.kkt.picture import KktPicture, kkt_picture
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.worker import Task
from gui.state.workspace import Workspace
from gui.toolkit.theme import Badge
from gui.toolkit.widgets.basics import Panel, row
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.kkt.checklist import Checklist
from gui.views.kkt.cone import ConePlot
from gui.views.kkt.interval import IntervalPlot
from gui.views.kkt.margin import MarginPlot

PLACES = {False: "At the iterate", True: "At a point on the boundary"}
TIP = "Where the conditions are tested. Drag in the picture to move a point along the boundary"
ANY_SIZE, FIXED = 2**24 - 1, QSizePolicy.Policy.Fixed
LEAST_PLOT = 7
"""The ems of height that a picture needs."""


class KktView(Panel):
    """A KktView shows the gradients at a point, beside the four conditions in their numbers."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace, self._worker = workspace, CoalescingWorker(workspace.worker("kkt"))
        self.picture: KktPicture | None = None
        self._hand: tuple[Floats, float] | None = None
        """Where the mouse holds the point, and its grip. The Scene gets it when a drag is over."""
        self._reached: object = None
        self._is_released = False
        self.cone, self.interval = ConePlot(workspace), IntervalPlot(workspace)
        self.margin, self.checklist = MarginPlot(workspace), Checklist(workspace)
        self.plots = self.cone, self.interval, self.margin
        self._all = row(*((plot, 1) for plot in self.plots), self.checklist)
        self._between = QSpacerItem(0, 0)
        self._all.insertSpacerItem(len(self.plots), self._between)
        self.setLayout(self._all)
        self.choice = Dropdown("Where the conditions are tested", self._fill_menu, TIP, "link")
        self.card = Card("KKT conditions", self, self.choice)
        for plot in self.plots:
            plot.hide()
        for each in (self.cone, self.interval):
            each.dragged.connect(self._drag)
            each.released.connect(self._release)
        for signal in (workspace.changed, workspace.runs_advanced, workspace.playback.moved):
            signal.connect(self._follow)
        workspace.restyled.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _fill_menu(self, menu: Menu) -> None:
        if results := self._workspace.results:
            menu.one_of(PLACES, marked_point(results) is not None, self._choose)

    def _choose(self, is_marked: bool) -> None:
        if (results := self._workspace.results) and is_marked:
            self._drag(self._workspace.row_of(results.focus)[X:].clip(-1e100, 1e100), 0.0)
            self._release()
        else:
            self._workspace.change_views(kkt_point=None)

    def _drag(self, target: Floats, grip: float) -> None:
        self._hand, self._is_released = (target, grip), False
        self._follow()

    def _release(self) -> None:
        """Save the point once it has caught up with the mouse."""
        self._is_released = True
        if self._hand and self._reached is self._hand and self.picture:
            at, self._hand = self.picture.at, None
            if at:
                rounded = (float(f"{each:.6g}") for each in at.point.x)
                self._workspace.change_views(kkt_point=tuple(rounded))
            self._follow()

    def _follow(self) -> None:
        results, hand, before = self._workspace.results, self._hand, self.picture
        if not (results and self.isVisible() and len(results.problem.objective.constraints)):
            return
        problem, marked = results.problem, marked_point(results)
        is_marked, iterate = bool(hand) or marked is not None, self._workspace.row_of(results.focus)
        target, grip = hand or (iterate[X:].copy() if marked is None else marked, 0.0)

        def job(task: Task) -> None:
            x = on_boundary(problem, target, grip) if is_marked else target
            task.post(self._receive, (kkt_picture(problem, x, before), hand))

        self._worker.request((problem, target.tobytes(), is_marked, id(hand)), job)
        if before and before.problem is problem:
            self._show()

    def _receive(self, computed: tuple[KktPicture, object]) -> None:
        self.picture, self._reached = computed
        self._show()
        if self._is_released:
            self._release()

    def _show(self) -> None:
        results, theme = self._workspace.results, self._workspace.theme
        if not (results and self.picture and self.picture.problem.names == results.problem.names):
            return
        problem, at, plane, edges, graph, margin = self.picture
        badge = theme.badges(results.scene.solvers)[results.focus_place]
        where = f"at step {self._workspace.step_of(results.focus):,}"
        where += f" of {results.brief_labels[results.focus_place]}" * (len(results.runs) > 1)
        if self._hand or marked_point(results) is not None:
            numbers = [typeset(each + 0.0, 3) for each in at.point.x.round(12)] if at else []
            where = f"at ({', '.join(numbers)})" if 0 < len(numbers) <= 3 else "on the boundary"
            badge = Badge(theme.ink, "circle")
        self.choice.show_text(where)
        self.checklist.show_point(problem, at)
        self._arrange()
        if margin:
            self.margin.show_point(margin, at)
        elif plane and graph is not None:
            self.interval.graph = graph
            self.interval.show_point(results, plane, at, edges, badge)
        elif plane:
            self.cone.show_point(results, plane, at, edges, badge)
        is_slice = plane and len(problem.free) > 2
        self.card.note(
            "A slice through the point. The numbers count every variable." * bool(is_slice)
        )

    def _arrange(self) -> None:
        """Put the numbers beside the picture in a wide view, and beneath it in any other."""
        if not (picture := self.picture):
            return
        theme, checklist = self._workspace.theme, self.checklist
        width, height = self.width() / theme.em, self.height() / theme.em
        flat = self.cone if picture.graph is None else self.interval
        wanted = self.margin if picture.margin else flat if picture.plane else None
        is_wide = width > max(1.3 * height, 26)
        rows = min(len(picture.problem.objective.constraints), 4)
        heights = checklist.ems_for(width, rows), checklist.ems_for(width, 0), 5.5
        below = next((each for each in heights if each < 0.38 * height), heights[-1])
        wanted = wanted if height - below * (not is_wide) >= LEAST_PLOT else None
        for plot in self.plots:
            plot.setVisible(plot is wanted)
        ways, least, most = QBoxLayout.Direction, [0, 0], [ANY_SIZE] * 2
        self._all.setDirection(ways.LeftToRight if is_wide else ways.TopToBottom)
        self._all.setContentsMargins(0, 0, theme.px(0.3), 0)
        self._between.changeSize(theme.px(0.9) * bool(is_wide and wanted), 0, FIXED, FIXED)
        self._all.invalidate()
        if wanted:
            size = min(max(0.4 * width, 16.5), 34) if is_wide else below
            least[not is_wide] = most[not is_wide] = theme.px(size)
        checklist.setMinimumSize(*least)
        checklist.setMaximumSize(*most)
