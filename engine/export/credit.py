"""The credit for a Scene's data, which goes wherever a picture of the data does."""

from engine.scene.scene import Scene
from engine.tables.datasets import DATASETS


def data_credit(scene: Scene) -> str:
    """Return who collected a built-in dataset and its licence, or "" for any other problem."""
    dataset = DATASETS.get(scene.table_name)
    return f"Data: {dataset.credit}" if dataset else ""
