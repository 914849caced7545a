"""This module plots every row by its linear predictor, with the inverse link's curve."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from engine.common.arrays import Floats
from engine.common.formatting import column_label
from engine.problems.tabular.titles import class_title, column_title
from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.evaluation.evaluator import Evaluation
from engine.viewmodels.evaluation.link import Link
from engine.viewmodels.evaluation.new_row import NewRow
from gui.toolkit.theme import Badge
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.base.labels import LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.plot import Plot
from gui.views.base.step_colours import focus_badge
from gui.views.base.stroke import draw_line
from gui.views.predictions.scatter import draw_point_tag, nearest
from gui.views.results.classes import (
    draw_classes,
    draw_cutoff,
    draw_ticks,
    name_classes,
    radius_for,
)
from gui.views.results.evaluation import LiveEvaluation
from gui.views.results.parts import OVERFLOWED, SteadyCard, rows_words
from gui.views.results.roc import share_ticks


class LinkView(Plot):
    """A LinkView plots each row against its linear predictor, with the inverse link's curve."""

    def __init__(self, source: LiveEvaluation) -> None:
        super().__init__(source.workspace, "Link view")
        self._source = source
        self._link: Link | None = None
        self._rows = self.layer(self._draw_rows, cached=True)
        self._tag = self.layer(self._draw_tag)
        self.solver = Dropdown("Solver shown", self._fill_solvers, "Whose fit is shown (N)", "link")
        self.row_choice = Dropdown("Rows shown", self._fill_rows, "Training or test rows", "link")
        self.card = SteadyCard("Predictions", self, self.solver, self.row_choice)
        source.changed.connect(self._show)

    @property
    def _has_classes(self) -> bool:
        return self._link is not None and self._link.rows.family.predicts == "classes"

    def pointed(self) -> None:
        self._tag.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if event.buttons() & Qt.MouseButton.LeftButton and self._has_classes:
            self._source.cut_at(self.frame.place(self.in_view(event))[1])

    def _fill_solvers(self, menu: Menu) -> None:
        if results := self.workspace.fitted:
            names, focus = dict(enumerate(results.labels)), results.focus_place
            menu.one_of(names, focus, lambda place: self.workspace.change_views(focus=place))

    def _fill_rows(self, menu: Menu) -> None:
        if evaluation := self._source.evaluation:
            names = {"train": "Training rows", "test": "Test rows"}
            chosen = "test" if evaluation.rows.test else "train"
            menu.one_of(names, chosen, lambda rows: self.workspace.change_views(judged=rows))

    def _show(self) -> None:
        evaluation = self._source.evaluation
        link = evaluation.link if evaluation else None
        if link is not self._link:
            self._link = link
            self._lay_out()
        if evaluation:
            self.solver.show_text(evaluation.results.labels[evaluation.focus])
        self.card.note(_footnote(evaluation) if evaluation else "Working it out…")
        self._rows.update()

    def _lay_out(self) -> None:
        if not (link := self._link):
            self.margins.update()
            return
        sample = link.rows.problem.sample
        title, across = sample.family.curve_title, sample.family.predictor_title
        self.card.name(title, "curve")
        self.row_choice.show_text("test rows" if link.rows.test else "training rows")
        self.row_choice.setVisible(sample.train_count < len(sample.rows))
        if self._has_classes:
            positive = sample.response.positive
            target = column_label(sample.target, unit=False)
            event = class_title(sample, positive) if positive else target
            self.x_axis.mark_with(f"{across} of {event}")
            self.y_axis.mark_with("probability" if positive else "proportion", share_ticks)
        else:
            target = column_title(sample, sample.target)
            is_number = sample.family.predicts == "numbers"
            self.x_axis.mark_with(f"{across} {target}" if is_number else across)
            self.y_axis.mark_with("observed" if is_number else target)
        self.setCursor(
            Qt.CursorShape.SizeVerCursor if self._has_classes else Qt.CursorShape.ArrowCursor
        )
        self.show_bounds(link.bounds)

    def draw_margins(self, painter: QPainter) -> None:
        if self._link:
            super().draw_margins(painter)

    def _draw_rows(self, painter: QPainter) -> None:
        evaluation, frame, theme = self._source.evaluation, self.frame, self.theme
        if not evaluation:
            return
        self.draw_grid(painter)
        curve = frame.pixels(evaluation.link.curve)
        colour = focus_badge(theme, evaluation.results).colour
        pixels = frame.pixels(evaluation.spots.places) if evaluation.spots else np.empty((0, 2))
        if self._has_classes:
            labels = self._draw_classes(painter, evaluation, pixels, curve)
        else:
            if spots := evaluation.spots:
                solid, radius = theme.positive, radius_for(pixels, theme)
                hollow = Badge(theme.card, solid.marker)
                draw_markers(painter, pixels[spots.is_beyond], hollow, radius, solid.colour)
                draw_markers(painter, pixels[~spots.is_beyond], solid, radius, theme.card)
            draw_line(painter, curve, frame.rect, QColor(colour), 0.17 * theme.em)
            labels = self.labels(painter, [curve, pixels])
        self._mark_new_row(painter, evaluation, labels)

    def _mark_new_row(self, painter: QPainter, evaluation: Evaluation, labels: LabelPlacer) -> None:
        typed, theme = evaluation.new_row, self.theme
        is_wanted = evaluation.results.scene.views[PredictionSettings].new_row is not None
        if is_wanted and isinstance(typed, NewRow):
            prediction = typed.predict(evaluation.x, self._source.cutoff)
            place = self.frame.point(prediction.z, prediction.mean)
            if np.isfinite(place.toTuple()).all() and self.frame.rect.contains(place):
                star = Badge(theme.ink, "star")
                draw_markers(
                    painter, np.array([place.toTuple()]), star, 0.55 * theme.em, theme.card
                )
                labels.write("new row", [place], theme.ink, gap=1.0)

    def _draw_classes(
        self, painter: QPainter, evaluation: Evaluation, pixels: Floats, curve: Floats
    ) -> LabelPlacer:
        frame, theme, cutoff, rows = self.frame, self.theme, self._source.cutoff, evaluation.rows
        crossing = frame.point(rows.family.link(cutoff), cutoff)
        draw_line(painter, curve, frame.rect, QColor(theme.quiet), 0.1 * theme.em)
        if rows.has_proportions:
            draw_markers(painter, pixels, theme.positive, radius_for(pixels, theme), theme.card)
        elif evaluation.spots:
            positive = rows.response[rows.drawn] == 1
            draw_ticks(painter, theme, frame, pixels, positive)
            draw_classes(painter, theme, pixels, positive, crossing.y())
        labels = draw_cutoff(painter, theme, frame, crossing, cutoff, [curve, pixels])
        if not rows.has_proportions:
            name_classes(labels, theme, frame, rows.problem.sample)
        return labels

    def _draw_tag(self, painter: QPainter) -> None:
        evaluation, theme = self._source.evaluation, self.theme
        if not (self.pointer and evaluation and evaluation.spots):
            return
        pixels = self.frame.pixels(evaluation.spots.places)
        if (spot := nearest(pixels, self.pointer, theme.em)) is not None:
            lines = evaluation.describe(spot)
            draw_point_tag(painter, theme, lines, pixels[spot], self.frame.rect)


def _footnote(evaluation: Evaluation) -> str:
    rows, spots = evaluation.rows, evaluation.spots
    if not spots:
        return f"Step {evaluation.step:,}: {OVERFLOWED}"
    some = f"{len(rows.drawn):,}{' rows' * (rows.weights is not None)}"
    sampled = f"A random {some} of " if len(rows.drawn) < len(rows) else ""
    how = "drawn on it" if rows.family.predicts == "classes" else "drawn hollow"
    beyond = f" · {spots.beyond:,} beyond the edge, {how}" if spots.beyond else ""
    return f"{sampled}{rows_words(rows)} at step {evaluation.step:,}{beyond}"
