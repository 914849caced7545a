"""A model's region and a chosen spectrum, set in the window."""

from pytest import approx


def solvers(lecturer):
    return [run.solver.name for run in lecturer.results.runs]


def test_each_change_of_region_leaves_a_solver_that_suits(launch):
    lecturer = launch("heart", "--solver", "newton")
    lecturer.click("Model and units")
    lecturer.choose("Region", "L1 ball")
    assert lecturer.results.fit.is_held_back and solvers(lecturer) == ["sqp"]
    lecturer.type_into("Radius R", "0.005")
    slopes = lecturer.results.focus.trace.end.state.point.x[1:]
    assert sorted(abs(slopes)) == [0, approx(0.005)]
    lecturer.choose("Region", "None")
    assert lecturer.model.region is None and solvers(lecturer) == ["gradient-descent"]


def test_frank_wolfe_gives_way_where_the_region_has_no_bound(launch):
    lecturer = launch("heart", "--region", "l2=1", "--solver", "frank-wolfe")
    lecturer.click("Model and units")
    lecturer.choose("Region", "Non-negative")
    assert lecturer.model.region == "nonnegative" and solvers(lecturer) == ["sqp"]


def test_a_spectrum_comes_from_the_menu_with_its_sliders(launch):
    lecturer = launch("heart", "--solver", "conjugate-gradient")
    lecturer.choose("Table or function", "Clustered spectrum")
    lecturer.type_into("Variables n", "1000")
    lecturer.type_into("Clusters", "7")
    assert (lecturer.results.problem.objective.size, lecturer.results.last) == (1000, 7)
