"""This module reads an edited table, and carries the model's choices over to it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from engine.common.errors import InputError, join_names, pluralize
from engine.common.progress import no_progress
from engine.problems.tabular.design import Design, build_design
from engine.problems.tabular.guessing import is_named_as_target
from engine.problems.tabular.model import Model
from engine.problems.tabular.sample import Sample, choose_sample
from engine.problems.tabular.spec import TableSpec
from engine.problems.tabular.target import Undecided
from engine.scene.scene import Scene
from engine.scene.view_settings import PredictionSettings
from engine.tables.columns import as_labels, meaning
from engine.tables.datasets import load_table
from engine.tables.reading.rows import choose_separator, first_rows
from engine.tables.sheet import MAX_CELLS, Rows, Sheet
from engine.tables.source import EVERY_ROW, READING_RULES, ReadingRule, Source
from engine.tables.table import Numbers, Table

LAYOUT_RULES: set[ReadingRule] = {"statistics", "notes", "merged-cells"}
"""These rules find the observations in an untidy file. In a sheet, every row is one."""
TYPED = Source("", rules_off=("row-names", "lists", "codes", "roles"))
"""Nothing is asked about a new table, whose numbers mean what was typed."""
FIRST_ROWS = "Name the columns in row 1, with the target last. Type or paste your rows beneath."
CLASS_CODES = ({0.0, 1.0}, {-1.0, 1.0})


class TooFewRows(InputError):
    """A sheet has nothing to fit yet, which is no mistake."""


class SheetFit(NamedTuple):
    """A SheetFit is a sheet that can be fitted."""

    chosen: TableSpec
    """The user's choices, with the rest left to be guessed again after the next edit."""
    design: Design

    @property
    def spec(self) -> TableSpec:
        return replace(self.chosen, model=self.design.sample.model)

    @property
    def sentence(self) -> str:
        sample = self.design.sample
        features = join_names((each.name for each in sample.features), 4)
        rows = pluralize(len(sample.used_rows), "row")
        dropped = f" Left out: {pluralize(sample.incomplete, 'incomplete row')}."
        title = sample.family.title[:1].upper() + sample.family.title[1:]
        said = f"{title} regression of {sample.target} on {features}, from {rows}."
        return said + dropped * bool(sample.incomplete)

    def in_place_of(self, scene: Scene, terms: Sequence[str]) -> Scene:
        """Return the Scene with this table. The start stays if the model has as many terms."""
        if (*terms,) == self.design.names:
            return replace(scene, problem=self.spec, views=scene.views.changed(bounds=None))
        start = scene.start if len(terms) == len(self.design.names) and not scene.hold else None
        views = scene.views.changed(bounds=None, map_ranges=(), paired=(), histograms=())
        if views[PredictionSettings].new_row:  # its columns may be gone
            views = views.changed(new_row=())
        return replace(scene, problem=self.spec, start=start, hold=(), views=views)


def sheet_source(path: str, before: Source) -> Source:
    """Return how a sheet's text is read. Answers about its cells' meaning carry over."""
    off = tuple(rule for rule in READING_RULES if rule in {*before.rules_off, *LAYOUT_RULES})
    plain = Source(path, "tab", before.decimal, 1, "utf-8", rules_off=off)
    plain = replace(plain, numeric=before.numeric, fill_down=before.fill_down)
    return replace(plain, missing=before.missing, keep=(*dict.fromkeys((*before.keep, EVERY_ROW)),))


def fit_sheet(sheet: Sheet, spec: TableSpec, old_names: Sequence[str]) -> SheetFit:
    """Read a sheet's text from the spec's file. The spec's choices use the columns' old names."""
    if sum(sum(map(bool, row)) > 1 for row in sheet.rows[1:]) < 2:
        raise TooFewRows(FIRST_ROWS)
    renamed = _renamed(old_names, sheet.names)
    numeric, fill_down = (
        _kept(each, renamed) for each in (spec.source.numeric, spec.source.fill_down)
    )
    source = replace(spec.source, numeric=numeric, fill_down=fill_down)
    table = load_table(source, no_progress)
    model = _carried_over(spec.model, renamed, table)
    return SheetFit(replace(spec, source=source, model=model), build_design(_sample(table, model)))


def _renamed(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Return what each old column is called now, unless it is gone."""
    in_place = dict(zip(old, new, strict=True)) if len(old) == len(new) else {}
    return {a: b for a, b in in_place.items() if b not in old} | {name: name for name in new}


def _kept(names: Sequence[str], renamed: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(renamed[name] for name in names if name in renamed)


def _carried_over(model: Model, renamed: Mapping[str, str], table: Table) -> Model:
    """Return the model with its columns' new names, less any column or class that is gone."""
    target, weights, trials = (
        renamed.get(n or "") for n in (model.target, model.weights, model.trials)
    )
    features = _kept(model.features or (), renamed) or None
    if model.target and not target:
        model, features = replace(model, positive=None, classes=None, family=None), None
    if target:
        levels = {*map(meaning, as_labels(table.column(target)).levels)}
        classes = tuple(name for name in model.classes or () if meaning(name) in levels)
        positive = model.positive if meaning(model.positive or "") in levels else None
        model = replace(model, positive=positive, classes=classes if classes[1:] else None)
    return replace(
        model,
        target=target,
        features=features,
        weights=weights,
        trials=trials,
        categorical=_kept(model.categorical, renamed),
        divide=tuple((renamed[name], by) for name, by in model.divide if name in renamed),
    )


def _sample(table: Table, model: Model) -> Sample:
    """Guess what is left open. Numbers are measurements, unless they are 0 and 1, or −1 and 1."""
    if model.target is None:
        taken = model.weights, model.trials, *(model.features or ())
        filled = [c for c in table.columns if c.name not in taken and not c.missing.all()]
        likely = [*filter(is_named_as_target, filled)] or filled
        model = replace(model, target=likely[-1].name if likely else None)
    try:
        sample = choose_sample(table, model)
    except Undecided as undecided:
        sample = choose_sample(table, undecided.likeliest)
    target = table.column(sample.target)
    is_chosen = model.family or model.positive or model.trials or target.name in model.categorical
    if is_chosen or not isinstance(target, Numbers) or sample.response.positive is None:
        return sample
    if {*np.unique(target.values[sample.rows]).tolist()} in CLASS_CODES:
        return sample
    return choose_sample(table, replace(sample.model, family="linear", positive=None))


def clipboard_cells(text: str) -> Rows:
    """Split copied text into cells. One line without tabs is one cell, since 1,5 is a number."""
    text = "\n".join(text.splitlines())
    is_plain = "\t" in text or "\n" not in text
    return first_rows(text, "\t" if is_plain else choose_separator(text, None), MAX_CELLS)
