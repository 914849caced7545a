"""Rows that sum up others are no observations, and rows that only look like them are."""

import pytest

from engine.tables.reading import read_table
from engine.tables.source import Source
from tests.engine.tables.reading.tables import contents, read

pytestmark = pytest.mark.usefixtures("every_parser")

X = [11.0, 12.5, 6.1, 12.7, 9.3, 5.6, 8.9]
Y = [59.3, 52.3, 30.4, 35.7, 60.6, 24.3, 50.1]
HEADER = "name,x,y\n"
BODY = "".join(f"p{index},{x},{y}\n" for index, (x, y) in enumerate(zip(X, Y, strict=True)))


@pytest.mark.parametrize(
    ("foot", "named"),
    [
        ("Total,66.1,312.7\nN,7,7\n", ["“Total 66.1", "“N 7 7”"]),
        ("\nClass average,9,45\nStd dev,3,14\nMax,12.7,60.6\n", ["“Class", "“Std", "“Max"]),
        (",,\nMin,5.6,24.3\nMax,12.7,60.6\n", ["“Min", "“Max"]),
        ("\n,9.44,44.67\n,2.86,14.4\n", ["Row 10 holds the means", "row 11"]),
        ("Keskiarvo,9.442857,44.671429\n", ["Row 9 holds the means"]),
        ("Total,66.1,312.7\nPass rate,0.5,0.7\n", ["Row 9 holds the sums", "row 10"]),
    ],
)
def test_the_whole_foot_is_set_aside_and_named(tmp_path, foot, named):
    table = read(tmp_path, HEADER + BODY + foot)
    assert contents(table)["x"] == X
    assert all(name in " ".join(table.notes) for name in named)


def test_points_possible_are_no_student(tmp_path):
    table = read(tmp_path, HEADER + "    Points Possible,20,100\n" + BODY)
    assert contents(table)["x"] == X
    assert "Row 2 (“Points Possible 20 100”)" in table.notes[0]


def test_max_may_be_a_student(tmp_path):
    assert read(tmp_path, HEADER + BODY + "Max,7,40\n").notes == ()
    table = read(tmp_path, HEADER + BODY + "Max,7,40\nTotal,73.1,352.7\n")
    assert contents(table)["x"] == [*X, 7]


def test_an_average_observation_is_kept(tmp_path):
    assert read(tmp_path, "x,y\n" + "1,5\n5,1\n" * 4 + "3,3\n2,4\n").row_count == 10


@pytest.mark.parametrize("label", ["Std. Dev.", "Median"])
def test_a_summary_is_not_called_totals(tmp_path, label):
    (note,) = read(tmp_path, HEADER + BODY + f"{label},2.7,13.9\n").notes
    assert note.endswith("set aside as a summary.")


def test_subtotals_are_set_aside_if_they_add_up(tmp_path):
    text = "g,x,y\nA,1,2\nA,3,4\nA Total,4,6\nB,5,6\nB,7,9\nB Total,12,15\nGrand Total,16,21\n"
    table = read(tmp_path, text)
    assert contents(table) == {"g": list("AABB"), "x": [1, 3, 5, 7], "y": [2, 4, 6, 9]}
    assert "row 4 and row 7" in table.notes[1]
    table = read(tmp_path, text.replace("4,6", "4,7"))
    assert table.row_count == 5
    assert "“A Total” in row 4 was kept" in table.notes[-1]


def test_statistics_beside_the_table_need_no_warning(tmp_path):
    table = read(tmp_path, "x,y,stat,value\n1,2,mean,3\n3,5,sd,1\n" + "4,7,,\n2,1,,\n" * 4)
    assert (table.row_count, table.notes) == (10, ())


def test_a_star_keeps_a_row_that_only_happens_to_hold_the_sums(tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y\n-2,-4\n-1,-2\n0,0\n1,2\n3,6\n1,2\n")
    assert read_table(path, Source("t", keep=("*",))).row_count == 6


def test_the_centre_of_a_centred_design_is_no_total(tmp_path):
    assert read(tmp_path, "x,y\n-2,-4\n-1,-2\n0,0\n1,2\n2,4\n0,0\n").row_count == 6
