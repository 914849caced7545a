"""Every kind of problem, by name, in the order of the menus."""

from engine.problems.function.spec import FunctionSpec
from engine.problems.regression.spec import RegressionSpec
from engine.problems.spec import ProblemSpec
from engine.problems.spectrum.spec import SpectrumSpec
from engine.problems.tabular.model import Model, preset_model
from engine.problems.tabular.spec import TableSpec
from engine.tables.source import Source

KINDS: dict[str, type[ProblemSpec]] = {
    each.kind: each for each in (RegressionSpec, FunctionSpec, SpectrumSpec)
}


def spec_for_table(source: Source, model: Model | None = None) -> TableSpec:
    """Return the problem that a table is opened as, by default with its preset model."""
    return RegressionSpec(source, model or preset_model(source.name))
