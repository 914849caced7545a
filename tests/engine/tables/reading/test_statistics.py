"""A row of statistics is known by its numbers, whatever its label, and clean tables are spared."""

import numpy as np
import pytest
from scipy import stats

from engine.common.errors import AmbiguousTable
from engine.tables.reading import statistics
from tests.engine.tables.reading.tables import contents, read

RANDOM = np.random.default_rng(1)
X = RANDOM.uniform(1, 20, 30).round(1)
Y = (2 * X + RANDOM.normal(3, 2, 30)).round(1)
LABELS = {
    "codes": [f"s{index}" for index in range(30)],
    "numbers": list(range(1, 31)),
    "names": [first + rest for first in "BDKLRT" for rest in ("ana", "eo", "ilo", "ora", "uri")],
    "groups": ["red", "blue"] * 15,
    "none": None,
}
SUMMARIES = {
    "Sample size": len,
    "No. of obs": len,
    "Anzahl": len,
    "Class max": np.max,
    "Best": np.max,
    "75%": lambda values: np.percentile(values, 75),
    "Oberes Quartil": lambda values: np.percentile(values, 75, method="weibull"),
    "CV": lambda values: stats.variation(values, ddof=1),
    "95% CI": lambda values: stats.t.ppf(0.975, 29) * stats.sem(values),
    "Streuung": stats.tstd,
    "Schiefe": lambda values: stats.skew(values, bias=False),
    "Wölbung": lambda values: stats.kurtosis(values, bias=False),
}
BLANK = ["", "", ""]


def table_with(labels, foot):
    rows = [["who", "x", "y"], *zip(LABELS[labels] or X, X.tolist(), Y.tolist(), strict=True)]
    return [list(row[labels == "none" :]) for row in rows + foot]


def summary(name):
    return [name, *(round(float(SUMMARIES[name](values)), 2) for values in (X, Y))]


def without_the_foot(saved, rows):
    """Return x, after answering any question with "Set it aside"."""
    try:
        return contents(saved(rows))["x"]
    except AmbiguousTable as question:
        return contents(saved(rows, **question.interpretations[0].source))["x"]


@pytest.mark.parametrize("saved", ["csv"], indirect=True)
@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("name", SUMMARIES)
def test_a_statistic_is_never_fitted_silently(saved, labels, name):
    for gap in ([], [BLANK]):
        assert without_the_foot(saved, table_with(labels, [*gap, summary(name)])) == X.tolist()


@pytest.mark.parametrize("labels", LABELS)
def test_several_statistics_go_together(saved, labels):
    rows = table_with(labels, [summary(name) for name in ("Anzahl", "Streuung", "75%", "Best")])
    assert without_the_foot(saved, rows) == X.tolist()
    assert saved(rows, rules_off=("statistics",)).row_count == 34


def test_a_statistic_above_an_unknown_row_or_beside_a_row_number(saved):
    rows = table_with("names", [summary("Anzahl"), ["Pass rate", 0.43, 0.66]])
    assert without_the_foot(saved, rows) == X.tolist()
    numbered = [[place or "no", *row] for place, row in enumerate(rows[:-1])]
    assert without_the_foot(saved, numbered) == X.tolist()


@pytest.mark.parametrize("labels", ["names", "groups"])
@pytest.mark.parametrize(
    ("name", "foot"),
    [("Class max", (9, 10)), ("Médiane", (6.5, 7)), ("3rd Qu.", (8.25, 8.25)), ("Worst", (2, 3))],
)
def test_a_statistic_of_a_few_grades_is_known_with_its_label(saved, labels, name, foot):
    x, y = [5, 9, 2, 7, 8, 4, 9, 6], [7, 3, 10, 8, 5, 9, 7, 6]
    rows = [["who", "x", "y"], *map(list, zip(LABELS[labels], x, y, strict=False)), [name, *foot]]
    assert without_the_foot(saved, rows) == x


@pytest.mark.parametrize("last", [0, 1])
def test_a_small_last_value_below_large_ones_is_no_skewness_or_cv(tmp_path, last):
    incomes = np.random.default_rng(last).lognormal(10, 0.3 + 0.4 * last, 30).round()
    rows = "".join(f"{'ab'[i % 2]},{each:.0f}\n" for i, each in enumerate(incomes))
    assert read(tmp_path, f"group,income\n{rows}c,{last}\n").row_count == 31


def test_a_sorted_table_may_end_in_a_repeated_row(tmp_path):
    values = np.sort(np.random.default_rng(0).normal(size=(12, 5)).round(3), 0)[[*range(12), 11]]
    text = "".join(",".join(map(str, row)) + "\n" for row in values)
    assert read(tmp_path, text, header_row=0).row_count == 13


def test_a_count_below_a_long_table(tmp_path, monkeypatch):
    monkeypatch.setattr(statistics, "_LONG_TABLE", 250)
    values = np.random.default_rng(0).normal(size=(300, 2)).round(3)
    text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in values)
    assert [read(tmp_path, text + foot).row_count for foot in ("", "300,300\n")] == [300, 300]


@pytest.mark.parametrize("labels", ["codes", "names", "none"])
def test_rows_cut_off_by_a_blank_row_are_asked_about(saved, labels):
    rows = table_with(labels, [BLANK, ["Target", 14.2, 8.8], ["Last year", 3.3, 17.1]])
    with pytest.raises(AmbiguousTable, match=r"Row 33.* cut off") as raised:
        saved(rows)
    assert [saved(rows, **way.source).row_count for way in raised.value.interpretations] == [30, 32]


@pytest.mark.parametrize(
    ("labels", "blanks"),
    [
        ("none", [16]),
        ("names", [25, 19, 13, 7]),
        *((k, [29]) for k in ("codes", "numbers", "groups")),
    ],
)
def test_blank_rows_among_observations_need_no_question(saved, labels, blanks):
    rows = table_with(labels, [])
    for place in blanks:
        rows.insert(place, BLANK[: len(rows[0])])
    assert saved(rows).row_count == 30


def test_clean_tables_are_read_whole(tmp_path):
    random, grid = np.random.default_rng(0), np.linspace(-2, 2, 21)
    tables = [np.c_[grid, grid**2], np.c_[range(21), range(21)], np.c_[grid**2, grid**4, grid]]
    tables.append(np.r_[random.integers(1, 6, (20, 15)), np.full((1, 15), 5)])
    for size in random.integers((6, 1), (60, 5), (150, 2)):
        values = random.normal(50, 10, size).round(random.integers(3))
        tables.append(np.sort(values, 0) if random.random() < 0.3 else values)
    for values in tables:
        text = "".join(",".join(f"{value:g}" for value in row) + "\n" for row in values)
        assert read(tmp_path, text, header_row=0, encoding="utf-8").row_count == len(values)
