"""This module shows the prediction at the cursor: a map, or for one feature a curve."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.core.anatomy import Batch, Weights
from engine.problems.tabular.accuracy import accuracy
from engine.problems.tabular.titles import class_title, column_title
from engine.running.stepper import LOSS, X
from engine.scene.pipeline import Results
from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.evaluation.glossary import GLOSSARY
from engine.viewmodels.evaluation.predictions import (
    PredictionGrid,
    plotted_features,
    prediction_grid,
)
from engine.viewmodels.evaluation.row_descriptions import describe_place, describe_row
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.base.axis import level_ticks, round_ticks
from gui.views.base.labels import LabelPlacer
from gui.views.base.marks import draw_shades, draw_tag, ramp
from gui.views.base.plot import Plot
from gui.views.base.step_colours import focus_badge
from gui.views.base.stroke import draw_line
from gui.views.predictions.colour_bar import ColourBar
from gui.views.predictions.scatter import draw_point_tag, draw_rows, name_classes, nearest
from gui.views.predictions.used_rows import describe_used_rows, draw_used_rows

QUICK_CELLS = 200_000


class PredictionMap(Plot):
    """A PredictionMap shows the model's prediction at the cursor over one or two features."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Probability map")
        self.grid: PredictionGrid | None = None
        self.bar = ColourBar(self)
        self._wanted: object = None
        self._worker = workspace.worker("map")
        self._z, self._cutoff = np.empty(0), 0.0
        self.used_rows: Batch | Weights | None = None
        self.layer(self._draw_shades)
        self._data = self.layer(self._draw_data, cached=True)
        self._line = self.layer(self._draw_line)
        self._names = self.layer(self._draw_names, cached=True)
        self._used = self.layer(self._draw_used_rows)
        self.layer(self._draw_tag)
        self.choice = Dropdown(
            "What the map shows",
            self._fill_menu,
            f"{GLOSSARY['accuracy']}. Click to choose the solver and the features",
            "link",
        )
        self.card = Card("Probability", self, self.choice)
        workspace.changed.connect(self._follow)
        workspace.playback.moved.connect(self._predict)
        workspace.explainer.changed.connect(self._follow_step)

    def _follow_step(self) -> None:
        phase = self.workspace.explainer.drawn
        before, self.used_rows = self.used_rows, phase.rows if phase else None
        if before is not self.used_rows:
            self._used.update()
        if describe_used_rows(before) != describe_used_rows(self.used_rows):
            self._names.update()

    def _follow(self) -> None:
        if not (results := self.workspace.fitted):
            return
        settings = results.scene.views[PredictionSettings]
        features = plotted_features(results.fit, settings.map_features)
        if self._wanted != (results.fit, features):
            if self.grid and self.grid.problem.sample.table is not results.fit.sample.table:
                self._blank()
            self._wanted, self.grid = (results.fit, features), None
            self.margins.update()
            self._data.update()
            self._names.update()
            self._worker.cancel()
            if features:
                self._worker.compute(partial(prediction_grid, results.fit, features), self._receive)
            else:
                self.card.note("With no features, the prediction is the same for every row.")
        if self._cutoff != settings.cutoff:
            self._cutoff = settings.cutoff
            self.margins.update()
        self._predict()

    def _blank(self) -> None:
        for axis in (self.x_axis, self.y_axis):
            axis.mark_with("", lambda low, high, count: [])
        self.card.title.show_text("Map")
        self.card.note("")
        self.choice.show_text("")

    def _receive(self, grid: PredictionGrid) -> None:
        self.grid, sample = grid, grid.problem.sample
        positive, target = sample.response.positive, column_title(sample, sample.predicted)
        event = positive and class_title(sample, positive)
        title = f"Probability of {event}" if event == positive else f"P({event})"
        self.card.title.show_text(title if positive else f"Predicted {target}")
        with_tooltip(self.card.title, self.card.title.text, GLOSSARY["map"])
        self.card.note(grid.footnote)
        for axis, extent in zip((self.x_axis, self.y_axis), grid.extents, strict=False):
            axis.mark_with(
                extent.title, level_ticks(extent.levels) if extent.levels else round_ticks
            )
        low, high = grid.heights if self._is_curve else grid.extents[1][1:3]
        if self._is_curve:
            self.y_axis.mark_with("probability" if positive else target)
        self.right_margin = 1.0 if self._is_curve else self.bar.cover(grid)
        self._predict()
        self.show_bounds(Bounds(*grid.extents[0][1:3], low, high))

    @property
    def _is_curve(self) -> bool:
        return self.grid is not None and len(self.grid.features) == 1

    def _predict(self) -> None:
        results = self.workspace.fitted
        if self.grid and results and self.grid.problem is results.fit:
            parameters = results.fit.parameters(self.workspace.row_of(results.focus)[X:])
            self._z = self.grid.predictors(parameters)
            self._show_score(results, parameters)
        self._line.update()

    def _show_score(self, results: Results, parameters: Floats) -> None:
        """Show the accuracy on the training rows, unless counting them would cost a frame."""
        design, name = results.fit.design, results.focus_label
        if design.train.size > QUICK_CELLS or design.sample.response.positive is None:
            self.choice.show_text(name)
            return
        share = accuracy(design, parameters, results.scene.views[PredictionSettings].cutoff)
        is_roomy = self.card.width() > self.theme.px(12 + 0.56 * len(self.card.title.text + name))
        lead = f"{name} · " * (len(results.runs) > 1 and is_roomy)
        measure = "training accuracy" if design.test.size else "accuracy"
        score = f"{measure} {100 * share:.1f}%" if share >= 0 else "overflowed"
        self.choice.show_text(lead + score, widest=f"{lead}{measure} 100.0%")

    def _pixels(self, grid: PredictionGrid) -> Floats:
        up = grid.response if self._is_curve else grid.points[1]
        return self.frame.pixels(np.column_stack([grid.points[0], up]))

    def reframed(self) -> None:
        self._predict()

    def pointed(self) -> None:
        self._line.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.bar.held = self.grid is not None and not self._is_curve and self.bar.is_under(event)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.bar.held and event.buttons():
            self.workspace.change_views(cutoff=self.bar.cutoff_at(event))
        else:
            super().mouseMoveEvent(event)

    def _fill_menu(self, menu: Menu) -> None:
        results, change = self.workspace.fitted, self.workspace.change_views
        if not (results and self.grid):
            return
        focus = results.focus_place
        menu.one_of(dict(enumerate(results.labels)), focus, lambda place: change(focus=place))
        if not self._is_curve:
            menu.addSeparator()
            across, up = (feature.name for feature in self.grid.features)
            sample = results.fit.sample
            names = {each.name: column_title(sample, each.name) for each in sample.features}
            menu.pair_of(names, (across, up), lambda pair: change(map_features=pair))

    def draw_margins(self, painter: QPainter) -> None:
        super().draw_margins(painter)
        if self.grid and not self._is_curve:
            self.bar.draw(painter)

    def _draw_shades(self, painter: QPainter) -> None:
        if self.grid and not self._is_curve and np.isfinite(self._z).all():
            draw_shades(painter, self.frame.rect, self.grid.shades(self._z), ramp(self.bar.colours))

    def _draw_data(self, painter: QPainter) -> None:
        if self.grid:
            draw_rows(painter, self.theme, self.frame.rect, self.grid, self._pixels(self.grid))

    def _draw_used_rows(self, painter: QPainter) -> None:
        results, grid, theme = self.workspace.fitted, self.grid, self.theme
        if results and grid and self.used_rows and self.explains:
            pixels, colour = self._pixels(grid), focus_badge(theme, results).colour
            draw_used_rows(painter, theme, grid, pixels, self.used_rows, colour)

    def _draw_names(self, painter: QPainter) -> None:
        if self.grid:
            pixels, view, theme = self._pixels(self.grid), self.frame.rect, self.theme
            labels = LabelPlacer(painter, theme, view, [pixels])
            key = describe_used_rows(self.used_rows if self.explains else None)
            corners = view.bottomRight(), view.topLeft(), view.bottomLeft(), view.topRight()
            labels.write(key, corners, theme.ink, bold=False, size=0.85)
            name_classes(labels, theme, self.grid, pixels)

    def _draw_line(self, painter: QPainter) -> None:
        results, grid, frame, theme = self.workspace.fitted, self.grid, self.frame, self.theme
        if not (results and grid):
            return
        badge = focus_badge(theme, results)
        cutoff = results.scene.views[PredictionSettings].cutoff
        if self._is_curve:
            painter.setPen(QPen(QColor(theme.quiet), theme.hair, Qt.PenStyle.DashLine))
            for place in grid.crossings(self._z, cutoff):
                x = frame.point(place, 0).x()
                painter.drawLine(QLineF(x, 0, x, frame.height))
        for line in grid.lines(self._z, cutoff):
            draw_line(painter, frame.pixels(line), frame.rect, QColor(badge.colour), 0.2 * theme.em)

    def _draw_tag(self, painter: QPainter) -> None:
        results, grid, theme = self.workspace.fitted, self.grid, self.theme
        if not (results and grid and self.pointer):
            return
        row, pixels = self.workspace.row_of(results.focus), self._pixels(grid)
        parameters = results.fit.parameters(row[X:])
        if (point := nearest(pixels, self.pointer, 0.45 * theme.em)) is None:
            lines = describe_place(grid, self.frame.place(self.pointer), parameters)
            draw_tag(painter, theme, lines, self.pointer, self.frame.rect)
            return
        lines = describe_row(results.fit, int(grid.shown[point]), parameters, row[LOSS])
        draw_point_tag(painter, theme, lines, pixels[point], self.frame.rect)
