import csv

import numpy as np
import pytest

from engine.common.errors import AmbiguousTable, InputError
from engine.problems.catalog import spec_for_table
from engine.problems.tabular.model import Model
from engine.tables.datasets import DATASETS, load_table
from engine.tables.sheet import MAX_CELLS, Sheet
from engine.tables.source import Source
from engine.viewmodels.exploration.editing import TYPED, clipboard_cells, fit_sheet, sheet_source


def sheet_of(text):
    return Sheet.of([line.split(",") for line in text.split()])


@pytest.fixture
def fit(tmp_path):
    def fitted(sheet, model=None, old_names=None):
        (path := tmp_path / "sheet.txt").write_text(sheet.text, encoding="utf-8")
        spec = spec_for_table(sheet_source(str(path), TYPED), model)
        return fit_sheet(sheet, spec, old_names or sheet.names).design.sample

    return fitted


def test_every_row_and_column_of_a_tiny_table_of_whole_numbers_is_fitted(fit):
    random = np.random.default_rng(0)
    for _ in range(150):
        low, high = [(0, 2), (0, 4), (-2, 4), (1, 10), (0, 100)][random.integers(5)]
        cells = random.integers(low, high, (random.integers(3, 9), random.integers(2, 4)))
        if random.random() < 0.5:
            cells[:, 0] = np.arange(len(cells)) + 1
        if np.ptp(cells, axis=0).all():
            sample = fit(Sheet().with_block(1, 0, cells.astype(str).tolist()))
            assert (len(sample.rows), len(sample.features) + 1) == cells.shape
            assert sample.target == "y"
            is_coded = {*cells[:, -1]} in ({0, 1}, {-1, 1})
            assert sample.family.name == ("logistic" if is_coded else "linear")


def test_choices_follow_a_renamed_column_and_forget_what_is_gone(fit):
    model = Model("won", "no", features=("a", "b"), divide=(("a", 10.0),), l2=0.5)
    sheet = sheet_of("age,b,result 1,5,yes 2,3,lost 4,4,yes")
    renamed = fit(sheet, model, ("a", "b", "won")).model
    assert (renamed.target, renamed.features, renamed.positive) == ("result", ("age", "b"), "yes")
    assert (renamed.divide, renamed.l2) == ((("age", 10.0),), 0.5)
    shorter = fit(sheet.without_columns([0]), renamed, sheet.names).model
    assert (shorter.features, shorter.divide) == (("b",), ())


def test_a_slip_among_numbers_is_named_by_its_row(fit):
    with pytest.raises(AmbiguousTable, match="row 4"):
        fit(sheet_of("x,y 1,2 2,3 3o,5 4,4 5,7 6,8"))


@pytest.mark.parametrize("name", DATASETS)
def test_a_table_is_read_back_from_its_sheet_unchanged(name, tmp_path):
    sheet = Sheet.from_table(table := load_table(Source(name)))
    (path := tmp_path / "sheet.txt").write_text(sheet.text, encoding="utf-8")
    again = load_table(sheet_source(str(path), Source(name)))
    assert Sheet.from_table(again) == sheet
    assert [*map(type, again.columns)] == [*map(type, table.columns)]


def test_saved_text_stays_text_and_numbers_stay_numbers(tmp_path):
    Sheet.of([["=a", "é"], ["-2.5", "@b, c"]]).save_as_csv(path := tmp_path / "saved.csv")
    rows = [*csv.reader(path.read_text(encoding="utf-8-sig").splitlines())]
    assert rows == [["'=a", "é"], ["-2.5", "'@b, c"]]


@pytest.mark.parametrize("text", ["1\t2\r\n3\t4\r\n", "1,2\n3,4", "1;2\n3;4", "1 2\n3 4\n"])
def test_copied_cells_are_split_as_a_file_would_be(text):
    assert clipboard_cells(text) == [["1", "2"], ["3", "4"]]


def test_a_sheet_states_its_limit():
    with pytest.raises(InputError, match=f"{MAX_CELLS:,} cells"):
        Sheet().with_cells({(MAX_CELLS, 0): "1"})
