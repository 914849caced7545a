"""This module shows the pairs plot, where a click makes a panel's columns the features."""

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from engine.common.errors import pluralize
from engine.common.progress import Progress
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.spec import model_of
from engine.scene.changes import remodelled
from engine.scene.view_settings import DataSettings
from engine.viewmodels.evaluation.glossary import GLOSSARY
from engine.viewmodels.exploration.pairs import (
    MAX_COLUMNS,
    Pairs,
    compute_pairs,
    default_columns,
    in_order,
)
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.export_mode import can_use_bitmaps, is_exporting
from gui.views.data.matrix import Panel, ScatterMatrix
from gui.views.data.sample_watcher import SampleWatcher

HINT = "Click a panel to make its columns the features"
Choices = tuple[tuple[str, ...], bool]


class PairsView(Guarded, QWidget):
    """A PairsView shows a scatter plot matrix, where a click chooses the model's features."""

    column_picked = Signal(str)
    """A histogram on the diagonal was clicked."""

    def __init__(self, workspace: Workspace, invites: bool = False) -> None:
        super().__init__()
        with_tooltip(self, "Pairs plot", f"{HINT}. The present pair is framed.")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.pairs: Pairs | None = None
        self.matrix: ScatterMatrix | None = None
        self.choice = Dropdown("Columns to pair", self._fill_menu, "The columns shown", "link")
        self.card = Card("Pairs", self, self.choice)
        with_tooltip(self.card.title, "Pairs", GLOSSARY["pairs"])
        self._workspace = workspace
        self._invites = invites
        self._hovered: Panel | None = None
        self._pixmap = QPixmap()
        self._watcher = SampleWatcher(workspace, self, self._choices, _compute, self._receive)
        workspace.changed.connect(self.update)

    def _shown(self) -> tuple[str, ...]:
        paired = self._workspace.scene.views[DataSettings].paired
        return paired or (self.pairs.names if self.pairs else ())

    def _choices(self, sample: Sample) -> Choices:
        settings = self._workspace.scene.views[DataSettings]
        paired = in_order(sample, settings.paired)
        return paired[: MAX_COLUMNS + 1] if len(paired) > 1 else (), settings.all_rows

    def _fill_menu(self, menu: Menu) -> None:
        if not (results := self._workspace.fitted):
            return
        sample = results.fit.sample
        names = {each.name: each.name for each in sample.table.columns}
        if sample.response.positive is not None:
            del names[sample.target]

        def choose(ticked: tuple[str, ...]) -> None:
            if len(ticked) <= max(MAX_COLUMNS, len(self._shown())):
                self._workspace.change_views(paired=in_order(sample, ticked))

        menu.heading(f"Up to {MAX_COLUMNS} columns")
        menu.some_of(names, self._shown, choose, least=2)

    def _receive(self, pairs: Pairs | None) -> None:
        self.pairs, self.matrix, self._hovered = pairs, None, None
        self.update()
        if pairs is None:
            self.choice.show_text("Columns")
            self.card.note("Drawing…")
        else:
            self.choice.show_text(pluralize(len(pairs.names), "column"))
            hint = HINT if self._invites else ""
            self.card.note(" · ".join(filter(None, [pairs.footnote, hint])))

    def features_of(self, panel: Panel) -> tuple[str, ...]:
        """Return a panel's columns in the table's order, leaving out the target."""
        names = self.pairs.names if self.pairs else ()
        target = model_of(self._workspace.scene.problem).target
        return tuple(names[i] for i in sorted(set(panel)) if names[i] != target)

    def framed(self) -> list[Panel]:
        """Return the panels that show the model's features, and no other."""
        features = set(model_of(self._workspace.scene.problem).features or ())
        panels = self.matrix.panels() if self.matrix else ()
        return [p for p in panels if p[0] <= p[1] and set(self.features_of(p)) == features]

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._workspace.theme
        if self.pairs is None:
            return
        matrix = ScatterMatrix(self.pairs, theme, QSizeF(self.size()))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if is_exporting(self) or not can_use_bitmaps(painter):
                self.matrix, self._pixmap = matrix, QPixmap()
                matrix.draw(painter)
                painter.setBrush(Qt.BrushStyle.NoBrush)
            else:
                is_stale = self._pixmap.devicePixelRatio() != self.devicePixelRatio()
                if matrix != self.matrix or is_stale or self._pixmap.isNull():
                    self._redraw(matrix)
                painter.drawPixmap(0, 0, self._pixmap)
            frames = [
                (self._hovered, theme.quiet, 0.1),
                *((p, theme.ink, 0.16) for p in self.framed()),
            ]
            for panel, colour, ems in frames:
                if panel:
                    painter.setPen(QPen(QColor(colour), ems * theme.em))
                    painter.drawRoundedRect(matrix.box(panel), theme.px(0.2), theme.px(0.2))

    def _redraw(self, matrix: ScatterMatrix) -> None:
        self.matrix, self._pixmap = matrix, QPixmap(self.size() * self.devicePixelRatio())
        self._pixmap.setDevicePixelRatio(self.devicePixelRatio())
        self._pixmap.fill(QColor(matrix.theme.card))
        with QPainter(self._pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            matrix.draw(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self.matrix.panel_at(event.position()) if self.matrix else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def _hover(self, panel: Panel | None) -> None:
        if panel != self._hovered:
            self._hovered = panel
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if panel else Qt.CursorShape.ArrowCursor
            )
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # While another table is being opened, the Scene has none of these columns.
        if self.matrix is None or self._workspace.opening:
            return
        panel = self.matrix.panel_at(event.position())
        if panel and event.button() == Qt.MouseButton.LeftButton:
            if panel[0] == panel[1]:
                self.column_picked.emit(self.matrix.pairs.names[panel[0]])
            elif self._workspace.scene.table_name:
                # The panels stay where they are.
                scene = remodelled(self._workspace.scene, features=self.features_of(panel))
                views = scene.views.changed(paired=self.matrix.pairs.names)
                self._workspace.request_scene(replace(scene, views=views))


def _compute(sample: Sample, choices: Choices, progress: Progress) -> Pairs:
    names, everything = choices
    return compute_pairs(sample, names or default_columns(sample), everything, progress)
