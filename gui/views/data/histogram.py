"""This module shows one column's histogram. It follows a feature until the user picks one."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from engine.common.errors import pluralize
from engine.common.formatting import column_label, typeset
from engine.problems.tabular.sample import Sample
from engine.scene.view_settings import DataSettings
from engine.tables.table import Labels
from engine.viewmodels.exploration.histogram import Histogram, compute_histogram
from gui.state.workspace import Workspace
from gui.toolkit.theme import faded
from gui.toolkit.widgets.basics import with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.base.axis import whole_ticks
from gui.views.base.marks import draw_tag
from gui.views.base.plot import Plot
from gui.views.data.bars import bounds_of, draw_bars, draw_key, ticker_of
from gui.views.data.sample_watcher import SampleWatcher


class HistogramView(Plot):
    """A HistogramView plots one column by group."""

    def __init__(self, workspace: Workspace, place: int, has_key: bool = False) -> None:
        """Build the first or the second histogram. It needs a key if no pairs plot is beside it."""
        self.has_key, self.top_margin = has_key, 1.9 if has_key else Plot.top_margin
        name = f"{('First', 'Second')[place]} histogram"
        super().__init__(workspace, name)
        self.histogram: Histogram | None = None
        self._place = place
        self._bars = self.layer(self._draw_bars, cached=True)
        self._tag = self.layer(self._draw_tag)
        self.choice = Dropdown(f"{name}’s column", self._fill_menu, "The column to count", "link")
        self.card = Card("Histogram", self, self.choice)
        with_tooltip(self.card.title, "Histogram", "Point at a bar to read its counts.")
        self.card.title.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        self._watcher = SampleWatcher(
            workspace,
            self,
            self._choices,
            lambda sample, choices, progress: compute_histogram(sample, *choices),
            self._receive,
        )

    def pick(self, name: str) -> None:
        names = [*self.workspace.scene.views[DataSettings].histograms, "", ""][:2]
        names[self._place] = name
        self.workspace.change_views(histograms=tuple(names))

    def _choices(self, sample: Sample) -> tuple[str, bool]:
        numbers_first = sorted(sample.features, key=lambda feature: isinstance(feature, Labels))
        followed = [*(feature.name for feature in numbers_first), sample.target][self._place]
        settings = self.workspace.scene.views[DataSettings]
        picked = [*settings.histograms, "", ""][self._place]
        is_there = any(column.name == picked for column in sample.table.columns)
        return picked if is_there else followed, settings.all_rows

    def _fill_menu(self, menu: Menu) -> None:
        if (results := self.workspace.fitted) and self.histogram:
            names = {each.name: each.name for each in results.fit.sample.table.columns}
            menu.one_of(names, self.histogram.name, self.pick)

    def _receive(self, histogram: Histogram | None) -> None:
        self.histogram = histogram
        self.choice.show_text(histogram.name if histogram else "")
        left_out = histogram.left_out if histogram else 0
        self.card.note(f"{pluralize(left_out, 'row')} with a value missing" if left_out else "")
        if histogram is None:
            self._bars.update()
            self.margins.update()
        else:
            self.x_axis.mark_with(column_label(histogram.name), ticker_of(histogram))
            self.y_axis.mark_with("count", whole_ticks)
            self.show_bounds(bounds_of(histogram))

    def pointed(self) -> None:
        self._tag.update()

    def draw_margins(self, painter: QPainter) -> None:
        if self.histogram:
            super().draw_margins(painter)
            if self.has_key:
                box = QRectF(0, 0, self.width(), self.theme.px(1.4))
                draw_key(painter, self.theme, box, self.histogram.groups)

    def _draw_bars(self, painter: QPainter) -> None:
        if self.histogram:
            self.draw_grid(painter)
            draw_bars(painter, self.theme, self.frame, self.histogram)

    def _draw_tag(self, painter: QPainter) -> None:
        histogram, frame = self.histogram, self.frame
        if not (histogram and self.pointer):
            return
        if (index := histogram.bin_at(frame.place(self.pointer)[0])) is not None:
            left, right = (frame.point(x, 0).x() for x in histogram.edges[index : index + 2])
            painter.fillRect(
                QRectF(left, 0, right - left, frame.height), faded(self.theme.ink, 0.07)
            )
            draw_tag(painter, self.theme, describe_bin(histogram, index), self.pointer, frame.rect)


def describe_bin(histogram: Histogram, index: int) -> list[str]:
    low, high = histogram.edges[index : index + 2].tolist()
    if histogram.levels:
        title = histogram.levels[index][:40]
    elif histogram.is_discrete:
        title = typeset(low + 0.5, 15)
    else:
        title = f"{typeset(low, 15)} to {typeset(high, 15)}"
    counts = zip(histogram.groups.names, histogram.counts[:, index].tolist(), strict=True)
    return [title, *(f"{name[:30]}: {pluralize(count, 'row')}" for name, count in counts)]
