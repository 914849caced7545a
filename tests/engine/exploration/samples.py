"""Samples to explore."""

import numpy as np
from msgspec.structs import replace

from engine.data.datasets import load_table, preset_model
from engine.data.sample import choose_sample
from engine.data.table import Labels, Numbers, Table
from engine.scene import Model, Source


def built_in(name="penguins", **changes):
    return choose_sample(load_table(Source(name)), replace(preset_model(name), **changes))


def column_of(name, values):
    if not any(isinstance(value, str) for value in values):
        return Numbers(name, np.array(values, dtype=float))
    levels = tuple(sorted({value for value in values if value is not None}))
    codes = [-1 if value is None else levels.index(value) for value in values]
    return Labels(name, np.array(codes, dtype=np.int32), levels)


def made_up(model=None, **columns):
    """A sample of these columns, in which None is missing. By default y is predicted from x."""
    table = Table("made up", tuple(column_of(name, values) for name, values in columns.items()))
    return choose_sample(table, model or Model(target="y", features=("x",)))
