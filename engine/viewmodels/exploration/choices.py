"""This module lists the classes that can be chosen from a table's target."""

from engine.problems.tabular.sample import Sample
from engine.problems.tabular.target import MAX_CLASSES
from engine.tables.columns import as_labels, distinct
from engine.tables.table import Labels


def class_names(sample: Sample) -> tuple[str, ...]:
    """Return every class of the target, kept or not, or none if there are too many."""
    target = sample.table.column(sample.target)
    if not isinstance(target, Labels) and distinct(target, MAX_CLASSES) > MAX_CLASSES:
        return ()
    return as_labels(target).levels[: 5 * MAX_CLASSES]
