"""This module marks the rows that a step used: its minibatch, or every row's weight."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats
from engine.core.anatomy import Batch, Weights
from engine.viewmodels.evaluation.predictions import PredictionGrid
from gui.toolkit.theme import Theme, faded


def describe_used_rows(rows: Batch | Weights | None) -> str:
    """Return the key to the marks that `draw_used_rows` makes."""
    if rows is None:
        return ""
    if isinstance(rows, Batch):
        return "ringed: this minibatch"
    return "disc’s area: row’s weight" if _differ(rows) else "equal weights"


def _differ(weights: Weights) -> bool:
    return bool(0 < weights.values.max() < np.inf and np.ptp(weights.values))


def draw_used_rows(
    painter: QPainter,
    theme: Theme,
    grid: PredictionGrid,
    pixels: Floats,
    rows: Batch | Weights,
    colour: str,
) -> None:
    trained = grid.shown < grid.problem.sample.train_count
    shown, pixels = grid.shown[trained], pixels[trained]
    if isinstance(rows, Batch):
        radii = np.isin(shown, rows.rows) * 0.48 * theme.em
        painter.setPen(QPen(QColor(theme.ink), 0.11 * theme.em))
    elif _differ(rows):
        radii = 0.46 * theme.em * np.sqrt(rows.values[shown].clip(0) / rows.values.max())
        painter.setPen(
            QPen(faded(colour, 0.45), 0) if len(radii) < 600 else QPen(Qt.PenStyle.NoPen)
        )
    else:
        return
    painter.setBrush(faded(colour, 0.3 if isinstance(rows, Batch) else 0.12))
    for (x, y), radius in zip(
        pixels[radii > 1.5].tolist(), radii[radii > 1.5].tolist(), strict=True
    ):
        painter.drawEllipse(QPointF(x, y), radius, radius)
