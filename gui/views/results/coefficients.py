"""This module shows each solver's coefficients, beside the optimum's with their tests."""

import math
from collections.abc import Iterable
from heapq import nlargest
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFontMetrics, QResizeEvent, QShowEvent

from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.evaluation.coefficients import scaled_title
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import Caption, button, column, container, label, row
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.export_mode import is_on_a_slide
from gui.toolkit.widgets.grid import LEFT
from gui.views.data.columns import spread_rows
from gui.views.results.estimate_columns import (
    ALWAYS_SPARE,
    EstimateColumn,
    EstimatesModel,
    estimate_columns,
)
from gui.views.results.evaluation import LiveEvaluation
from gui.views.results.parts import FigureTable, set_type_size

UNITS = "in the table’s units"
MEASURED = 30
"""A column's width is measured from this many of its longest texts."""
LONGEST_NUMBER = "−0.000888888"
SIZES = (1.6, 1.3, 1.0, 0.9)
MAX_BLOCKS, GAP_PX = 4, 16
FEW_TERMS = 5


class ColumnPlan(NamedTuple):
    """A ColumnPlan gives a table's type size, and its widths. A column of width 0 is left out."""

    size: float
    names: int
    widths: list[int]

    @property
    def total(self) -> int:
        return self.names + sum(self.widths) + GAP_PX


class EstimatesView(Card):
    """An EstimatesView is the table of coefficients. Many terms flow into blocks, side by side."""

    def __init__(self, source: LiveEvaluation, may_expand: bool = False) -> None:
        self.terms = EstimatesModel()
        self.grids = [FigureTable("Coefficients", self.terms) for _ in range(MAX_BLOCKS)]
        self.grid = self.grids[0]
        self.caveat, self.units = label(style="quiet", wrap=True), Caption(UNITS, "quiet")
        self.expand = button(
            "All terms", self._toggle_all_terms, "mode", "Give this table the whole page"
        )
        self.expand.setCheckable(True)
        blocks = row(*((grid, 1) for grid in self.grids), gap=GAP_PX)
        body = container(column((blocks, 1), self.caveat, gap=4))
        super().__init__("Coefficients", body, self.units, self.expand, self.grid.copy_button)
        for grid in self.grids:
            grid.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
            grid.verticalHeader().setDefaultAlignment(LEFT)
            grid.verticalHeader().show()
        for part in (self.expand, *self.grids[1:]):
            part.hide()
        self._source, self._may_expand = source, may_expand
        self._laid_out: object = None
        self._text_height = 1
        source.changed.connect(self._show)

    @property
    def _is_expanded(self) -> bool:
        return self._source.workspace.scene.views[PredictionSettings].all_terms

    def _toggle_all_terms(self) -> None:
        self._source.workspace.change_views(all_terms=not self._is_expanded)

    def height_wanted(self, most: float) -> int:
        """Return a height of whole lines, a little over `most` if that shows the last ones."""
        theme = self._source.workspace.theme
        line, rest = round(1.25 * QFontMetrics(theme.font()).height()), self._frame_height(theme)
        fitting, count = max(int(most - rest) // line, 3), len(self.terms.rows)
        return rest + line * (count if count <= fitting + 2 else fitting)

    def terms_in_view(self) -> tuple[int, int]:
        """Return how many of the terms can be seen, and how many there are."""
        last = [grid for grid in self.grids if grid.isVisible()][-1:] or [self.grid]
        beyond, count = last[0].rowAt(last[0].viewport().height() + 1), len(self.terms.rows)
        return count if beyond < 0 else beyond, count

    def _frame_height(self, theme: Theme) -> int:
        """Return the height of all but the rows, with room for a scroll bar."""
        caveat = (
            self.caveat.heightForWidth(self.width() - theme.px(1.8)) if self.caveat.text() else 0
        )
        title = max(
            self.title.sizeHint().height(), self.expand.sizeHint().height() * self._may_expand
        )
        return title + self.grid.horizontalHeader().sizeHint().height() + caveat + theme.px(2.3)

    def _show(self) -> None:
        evaluation, theme = self._source.evaluation, self._source.workspace.theme
        if not evaluation:
            self.terms.show_columns((), 0)
            self.caveat.clear()
            self._laid_out = None
            return
        problem = evaluation.results.fit
        scaled, count = scaled_title(problem), len(problem.all_names)
        self.units.show_text(UNITS + f", unless {scaled}" * bool(scaled))
        self.expand.setChecked(self._is_expanded)
        self.terms.symbols = [*map(problem.symbol, range(count))]
        self.terms.show_columns([*estimate_columns(evaluation, theme)], count)
        layout = theme, evaluation.results.labels, evaluation.inference.caveat, self.size()
        if self._laid_out != layout and self.isVisible():
            self._laid_out = layout
            self.caveat.setText(evaluation.inference.caveat)
            self.caveat.setVisible(bool(evaluation.inference.caveat))
            self.expand.setText(f"All {count:,} terms")
            self.expand.setVisible(self._may_expand and (count > FEW_TERMS or self._is_expanded))
            self._lay_out(theme)
            QTimer.singleShot(0, self, self._spread_rows)  # once the grids have their heights

    def _lay_out(self, theme: Theme) -> None:
        room, count = self.width() - theme.px(1.8), len(self.terms.rows)
        plan, blocks = self._plan(theme, room)
        fitting = self._rows_that_fit(theme, plan)
        stretch = min(max((room / blocks - GAP_PX - plan.names) / sum(plan.widths), 1), 2.5)
        share = min(math.ceil(count / blocks), fitting)  # only the last block scrolls
        for place, grid in enumerate(self.grids):
            grid.setVisible(is_used := place < blocks and place * share < count)
            if is_used:
                self._text_height = set_type_size(grid, theme, plan.size).height()
                grid.verticalHeader().setFixedWidth(plan.names)
                for j, width in enumerate([0, *plan.widths]):
                    grid.setColumnHidden(j, not width)
                for i in range(count):
                    grid.setRowHidden(i, min(i // share, blocks - 1) != place)
                grid.set_widths([0, *(int(stretch * width) for width in plan.widths)])
        self._spread_rows()

    def _plan(self, theme: Theme, room: int) -> tuple[ColumnPlan, int]:
        """Return the fullest plan that shows every term, or else the one that shows the most."""
        plans = [self._measure(theme, size, room) for size in SIZES]
        spares = [each.spare for each in self.terms.columns[1:]]
        for least in range(ALWAYS_SPARE, 0 if is_on_a_slide(self) else ALWAYS_SPARE - 1, -1):
            if least == ALWAYS_SPARE or plans[-1].total > room:
                kept = zip(plans[-1].widths, spares, strict=True)
                plans.append(plans[-1]._replace(widths=[w * (spare < least) for w, spare in kept]))
        for plan in plans:
            needed = math.ceil(len(self.terms.rows) / self._rows_that_fit(theme, plan))
            if needed <= min(room // plan.total, MAX_BLOCKS):
                return plan, needed
        return plan, max(min(room // plan.total, MAX_BLOCKS), 1)

    def _rows_that_fit(self, theme: Theme, plan: ColumnPlan) -> int:
        line = QFontMetrics(theme.font(plan.size)).height() * (1.5 if plan.size > 1 else 1.05)
        return max(int((self.height() - self._frame_height(theme)) / line), 1)

    def _measure(self, theme: Theme, size: float, room: int) -> ColumnPlan:
        rows, metrics = range(len(self.terms.rows)), QFontMetrics(theme.figures(size))

        def width_of(column: EstimateColumn) -> int:
            texts = [LONGEST_NUMBER] if column.moves else (column.cell(j).text for j in rows)
            heading = QFontMetrics(theme.font(0.9)).size(0, column.heading.text).width()
            return max(_widest(metrics, texts), heading) + theme.px(0.85)

        names = _widest(metrics, map(self.terms.row_title, rows)) + theme.px(1.6)
        return ColumnPlan(
            size, min(names, room * 9 // 20), [*map(width_of, self.terms.columns[1:])]
        )

    def _spread_rows(self) -> None:
        spread_rows(self.grid, self._text_height)
        for grid in self.grids[1:]:
            grid.verticalHeader().setDefaultSectionSize(
                self.grid.verticalHeader().defaultSectionSize()
            )

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()


def _widest(metrics: QFontMetrics, texts: Iterable[str]) -> int:
    return max(map(metrics.horizontalAdvance, nlargest(MEASURED, texts, key=len)))
