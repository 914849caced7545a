"""What there is to choose from in a table."""

from engine.data.columns import as_labels, distinct
from engine.data.sample import Sample
from engine.data.table import Labels
from engine.data.target import MOST_CLASSES


def class_names(sample: Sample) -> tuple[str, ...]:
    """Every class of the target, kept or not; none if there are too many to be classes."""
    target = sample.table.column(sample.target)
    if not isinstance(target, Labels) and distinct(target, MOST_CLASSES) > MOST_CLASSES:
        return ()
    return as_labels(target).levels[: 5 * MOST_CLASSES]
