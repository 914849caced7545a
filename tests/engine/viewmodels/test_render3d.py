import numpy as np
import pytest

from engine.common.errors import InputError
from engine.common.values import Bounds
from engine.problems.function.problem import build_function
from engine.problems.function.typed import read
from engine.scene.views import Views
from engine.viewmodels.landscape.contours import sample_contours
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.render3d.box import Box
from engine.viewmodels.render3d.camera import HEIGHT, Camera, turned
from engine.viewmodels.render3d.mesh import build_mesh
from engine.viewmodels.render3d.path_projection import MAX_SEGMENTS, project_path
from engine.viewmodels.render3d.shading import palette_of, render

ROOM = 20, 10, 500, 400
PALETTE = palette_of(((250, 250, 240), (130, 160, 200)), (70, 100, 130))


def mesh_of(text, scale=None, bounds=None):
    problem = build_function(read(text))
    plane = Plane(problem.objective, (0, 1), np.zeros(2), "slice")
    bounds, reference = bounds or Bounds(*problem.view.T.ravel().tolist()), problem.reference
    [contours] = sample_contours(plane, bounds, reference.loss, reference.exists)
    return build_mesh(contours, problem, scale)


def picture_of(mesh, azimuth=-25, elevation=35, draft=False):
    return render(mesh, Camera(azimuth, elevation, tuple(mesh.half), ROOM), PALETTE, 1, 1, draft)


def test_the_camera_looks_along_the_second_axis_or_straight_down():
    level, above = (Camera(0, tilt, (1, 1), (0, 0, 400, 400)) for tilt in (0, 90))
    unit = 200
    assert level.matrix == pytest.approx(np.array([[unit, 0, 0], [0, 0, 1], [0, -1.5 * unit, 0]]))
    assert above.matrix == pytest.approx(np.diag([unit, -unit, -1]))
    assert level.project(np.array([0, 0, HEIGHT / 2])) == pytest.approx([200, 200, 0])


def test_the_box_fills_its_room_from_every_side():
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (0, HEIGHT)])
    for azimuth in range(-180, 180, 15):
        for elevation in (5, 30, 60, 90):
            camera = Camera(azimuth, elevation, (1, 1), ROOM)
            shares = np.abs(camera.project(corners)[:, :2] - (270, 210)).max(axis=0) / (250, 200)
            assert shares.max() == pytest.approx(1)
            assert shares.min() > 0.99 or elevation in (5, 90) or shares[1] > 0.9
            assert camera.project(camera.basis[2]) - camera.origin == pytest.approx([0, 0, -1])


def test_turning_goes_round_but_not_over_or_under():
    assert turned((-170, 50), 0.125, 1) == (160, 90)
    assert turned((0, 50), 0, -1) == (0, 5)
    for angles in ({"elevation": 0}, {"azimuth": np.nan}):
        with pytest.raises(InputError):
            Views().changed(**angles)


@pytest.mark.parametrize("name", ["himmelblau", "rastrigin", "plateau"])
@pytest.mark.parametrize(("azimuth", "elevation"), [(-25, 35), (130, 15), (0, 60)])
def test_what_is_hidden_agrees_with_rays_cast_at_the_function_itself(name, azimuth, elevation):
    mesh = mesh_of(name)
    picture, bounds = picture_of(mesh, azimuth, elevation), mesh.contours.bounds
    low, high = np.array([[bounds.left, bounds.bottom], [bounds.right, bounds.top]])

    def ground(spots):
        places = low + (high - low) * (spots.reshape(-1, 2) / mesh.half + 1) / 2
        return HEIGHT * mesh.heights.shares(mesh.contours.plane.heights(places)[0])

    spots = np.random.default_rng(0).uniform(-0.98, 0.98, (500, 2)) * mesh.half
    points, normals, _ = mesh.raised(spots)
    assert points[:, 2] == pytest.approx(ground(spots), abs=0.005)
    reach = np.linspace(0.002, 3.2, 500)[:, None] * picture.camera.basis[2]

    def is_hidden(starts, is_on_top=False):
        rays = starts[:, None] + reach
        beneath = rays[..., 2] < ground(rays[..., :2]).reshape(rays.shape[:2])
        within = (np.abs(rays[..., :2]) <= mesh.half).all(axis=2)
        return (beneath & within).any(axis=1) & (is_on_top | (~beneath & within).any(axis=1))

    exact, seen = np.column_stack([spots, ground(spots)]), picture.sees(points, normals)
    hidden = is_hidden(exact, is_on_top=True)
    assert np.mean(~seen & ~hidden) < 0.005
    # One that is wrongly in sight would be so rightly, were it a 177th of the floor to a side.
    right, up, _ = 2 / 177 * picture.camera.basis
    nudged = [is_hidden(exact + nudge) & seen & hidden for nudge in (right, -right, up, -up)]
    assert np.all(nudged, axis=0).sum() <= 2 * (name == "rastrigin")  # its gaps can be narrower
    assert np.mean(seen & hidden) < 0.05
    assert hidden.mean() > 0.1 or elevation > 15 or name == "plateau"


@pytest.mark.parametrize("draft", [False, True])
def test_there_are_no_cracks_and_a_hole_is_clear(draft):
    whole = picture_of(mesh_of("rastrigin"), 0, 90, draft)
    assert (whole.pixels[3:-3, 3:-3] >> 24 == 255).all()
    holed = picture_of(mesh_of("sqrt(x^2 + y^2 - 1)", None, Bounds(-2, 2, -2, 2)), 0, 90, draft)
    assert np.mean(holed.pixels[2:-2, 2:-2] == 0) == pytest.approx(np.pi / 16, abs=0.015)


def test_only_a_picture_at_rest_is_antialiased():
    mesh = mesh_of("booth")
    opacities = [np.unique(picture_of(mesh, draft=draft).pixels >> 24) for draft in (True, False)]
    assert [*map(len, opacities)] == [2, 5]


def test_heights_suit_the_function_and_say_what_they_are():
    assert mesh_of("rosenbrock").heights.title("f") == "f, log scale"
    assert mesh_of("quadratic").heights.title("f") == "f"
    assert mesh_of("saddle", "logarithmic").heights.title("f") == "f − f*, log scale"
    assert mesh_of("x + y", "logarithmic").heights.title("f") == "f − least in view, log scale"
    assert mesh_of("beale", "linear").heights.remark.startswith("Cut off above")


@pytest.mark.parametrize("scale", [None, "linear", "logarithmic"])
@pytest.mark.parametrize("text", ["1/(x y)", "0x + 0y", "exp(exp(3x)) + y^2", "ln(x) + y"])
def test_awkward_functions_have_a_picture(text, scale):
    mesh = mesh_of(text, scale)
    assert picture_of(mesh, draft=True).pixels.any()
    assert np.isfinite(Box(picture_of(mesh, draft=True)).grid([0.5], [], [])).all()


def test_a_view_of_nothing_is_clear():
    assert not picture_of(mesh_of("sqrt(x) + y^2", None, Bounds(-2, -1, 0, 1))).pixels.any()


def test_a_long_step_climbs_over_the_hill_and_ends_at_the_edge():
    mesh = mesh_of("himmelblau")
    places = np.array([[-3.78, -3.28], [3, 2], [1e200, 2], [np.nan, np.inf]])
    laid = project_path(mesh, np.arange(4), places)
    middles = (laid.starts + laid.ends) / 2
    assert middles[:, 2] == pytest.approx(mesh.raised(middles[:, :2])[0][:, 2], abs=0.01)
    assert laid.ends[laid.steps == 1, 2].max() > 0.4 * HEIGHT
    assert laid.ends[-1, 0] == pytest.approx(mesh.half[0])
    assert len(project_path(mesh, np.arange(1), places[:1]).steps) == 0


def test_an_endless_oscillation_is_few_pieces():
    places = np.tile([[-4.0, -4.0], [4.0, 4.0]], (10_000, 1))
    assert (
        len(project_path(mesh_of("booth"), np.arange(len(places)), places).steps)
        < MAX_SEGMENTS / 10
    )
