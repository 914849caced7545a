"""This module shows each column's statistics, or for labels their shares."""

from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QFontMetrics, QResizeEvent

from engine.common.formatting import typeset
from engine.common.progress import Progress
from engine.problems.tabular.sample import Sample
from engine.scene.view_settings import DataSettings
from engine.viewmodels.evaluation.glossary import GLOSSARY
from engine.viewmodels.exploration.summary import DIGITS, Summary, summarize
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.grid import EXACT, LEFT, Cell, Grid, Index, Role, TextTableModel
from gui.views.data.columns import fit_columns, spread_rows
from gui.views.data.sample_watcher import SampleWatcher

COUNTS = ("Column", "Role", "Count", "Missing", "Distinct")
FIGURES = ("Mean", "Sample SD", "Min", "25%", "Median", "75%", "Max")
HEADINGS = COUNTS + FIGURES
TITLES = [Cell(each, tip=GLOSSARY.get(each, "")) for each in HEADINGS]
INDENT = "     "
LONGEST_LABEL = 20
MIN_LINES, MAX_LINES = 3, 11


class SummaryModel(TextTableModel):
    """A SummaryModel aligns labels' shares on the left."""

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        is_shares = index.column() == len(COUNTS) and super().data(index, EXACT) is None
        return LEFT if role == Role.TextAlignmentRole and is_shares else super().data(index, role)


class Summaries(Grid):
    """Summaries is the table of each column's statistics."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Summary of each column")
        self.lines: list[list[Cell]] = []
        self._strings = SummaryModel(labels=2)
        self.extent = Caption(style="quiet", right=True)
        self.card = Card("Summary", self, self.extent)
        self._workspace = workspace
        self.setModel(self._strings)
        SampleWatcher(
            workspace,
            self,
            lambda _: workspace.scene.views[DataSettings].all_rows,
            _summary_rows,
            self._receive,
        )
        workspace.restyled.connect(self._fit)

    def _receive(self, written: tuple[str, list[list[Cell]]] | None) -> None:
        extent, self.lines = written or ("Summarizing…", [])
        self.extent.show_text(extent)
        self._strings.show(TITLES, self.lines)
        self.clearSpans()
        for place, line in enumerate(self.lines):
            if _has_shares(line):
                self.setSpan(place, len(COUNTS), 1, len(FIGURES))
        self._fit()

    def _fit(self) -> None:
        lines = [line[: len(COUNTS)] if _has_shares(line) else line for line in self.lines]
        texts = (
            [line[place].text for line in lines if place < len(line)]
            for place in range(len(HEADINGS))
        )
        fit_columns(self, self._workspace.theme, HEADINGS, texts)
        room = sum(map(self.columnWidth, range(len(COUNTS), len(HEADINGS)))) - self.row_height
        room = min(
            room,
            self.viewport().width()
            - sum(map(self.columnWidth, range(len(COUNTS))))
            - self.row_height,
        )
        self._strings.show(
            TITLES, [_shortened(line, self.fontMetrics(), room) for line in self.lines]
        )
        spread_rows(self, self.fontMetrics().height())
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        lines = min(max(len(self.lines), MIN_LINES), MAX_LINES)
        height = self.horizontalHeader().sizeHint().height() + (lines + 0.4) * self.row_height
        return QSize(0, round(height))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()


def _has_shares(line: list[Cell]) -> bool:
    return line[len(COUNTS)].exact is None


def _shortened(line: list[Cell], metrics: QFontMetrics, room: int) -> list[Cell]:
    """Return a line with as many of its labels' shares as fit, and a count of the others."""

    def fits(text: str) -> bool:
        return metrics.horizontalAdvance(text) <= room

    if not _has_shares(line) or fits((whole := line[len(COUNTS)]).text):
        return line
    shares, distinct = whole.text.split(" · "), int(line[len(COUNTS) - 1].text.replace(",", ""))
    texts = [
        " · ".join([*shares[:n], f"{distinct - n:,} more"]) for n in range(len(shares) - 1, 0, -1)
    ]
    text = next(filter(fits, texts), texts[-1] if texts else whole.text)
    return [*line[: len(COUNTS)], whole._replace(text=text), *line[len(COUNTS) + 1 :]]


def _summary_rows(
    sample: Sample, everything: bool, progress: Progress
) -> tuple[str, list[list[Cell]]]:
    uses = {feature.name: "feature" for feature in sample.features} | {sample.target: "target"}
    uses |= {sample.model.weights or "": "weights", sample.model.trials or "": "trials"}
    lines = [
        _line(each, uses.get(each.name, "")) for each in summarize(sample, everything, progress)
    ]
    manner = ", unweighted" * (sample.response.weights is not None)
    if everything:
        return f"of all {sample.table.row_count:,} rows{manner}", lines
    return f"of the {len(sample.used_rows):,} rows used{manner}", lines


def _line(summary: Summary, use: str) -> list[Cell]:
    counts = (summary.present, summary.missing, summary.distinct)
    line = [Cell(summary.name), Cell(use), *(Cell(f"{count:,}") for count in counts)]
    if figures := summary.figures:
        texts = (typeset(x, DIGITS if x is figures.spread else figures.digits) for x in figures)
        # Without commas, a year looks like one.
        return line + [
            Cell(text.replace(",", ""), x) for text, x in zip(texts, figures, strict=True)
        ]
    shares = [f"{_cut(level)}: {share:.1%}" for level, share in summary.shares]
    if more := summary.distinct - len(shares):
        shares.append(f"{more:,} more")
    text = " · ".join(shares)
    return [*line, Cell(INDENT + text, tip=text), *[Cell("")] * (len(FIGURES) - 1)]


def _cut(level: str) -> str:
    return level if len(level) <= LONGEST_LABEL else f"{level[: LONGEST_LABEL - 1]}…"
