"""The gallery holds classic test problems, with constraints and without."""

from typing import NamedTuple

import numpy as np
from msgspec import structs

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.core.parameters import SliderSpec

Place = tuple[float, ...]


class BuiltInFunction(NamedTuple):
    title: str
    summary: str
    formula: str
    minima: tuple[Place, ...]
    """These are the lowest minima. With none, they are searched for."""
    start: Place
    view: Bounds
    sliders: dict[str, SliderSpec] = {}  # noqa: RUF012
    local_minima: tuple[Place, ...] = ()
    """The other minima are listed from the lowest, if they are few."""
    subject_to: tuple[str, ...] = ()
    is_maximized: bool = False

    def start_in(self, size: int) -> Floats:
        """Return the start, repeated for as many variables as there are."""
        return np.resize(np.array(self.start, float), size)

    def corners(self, size: int) -> Floats:
        """Return the view's lower and upper corner, repeated in the same way."""
        return np.resize(np.array(structs.astuple(self.view), float), (size, 2)).T


def _square(reach: float) -> Bounds:
    return Bounds(-reach, reach, -reach, reach)


GALLERY = {
    "rosenbrock": BuiltInFunction(
        "Rosenbrock",
        "a long, curved valley",
        "(1 - x)^2 + 100(y - x^2)^2",
        ((1, 1),),
        (-1.2, 1),
        Bounds(-2, 2, -1, 3),
    ),
    "himmelblau": BuiltInFunction(
        "Himmelblau",
        "four equal minima around a hill",
        "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        (
            (3, 2),
            (-2.805118086952745, 3.131312518250573),
            (-3.779310253377747, -3.283185991286169),
            (3.584428340330492, -1.848126526964404),
        ),
        (0, 0),
        _square(5),
    ),
    "beale": BuiltInFunction(
        "Beale",
        "flat valleys between very steep walls",
        "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2",
        ((3, 0.5),),
        (1, 1),
        Bounds(-2, 4.5, -2.5, 2.5),
    ),
    "booth": BuiltInFunction(
        "Booth",
        "a tilted bowl",
        "(x + 2y - 7)^2 + (2x + y - 5)^2",
        ((1, 3),),
        (-8, -2),
        _square(10),
    ),
    "rastrigin": BuiltInFunction(
        "Rastrigin",
        "a bowl with a local minimum near each whole point, out to 31",
        "20 + x^2 - 10cos(2pi x) + y^2 - 10cos(2pi y)",
        ((0, 0),),
        (-2.3, 1.6),
        _square(3.5),
    ),
    "ackley": BuiltInFunction(
        "Ackley",
        "a dimpled plain around a sharp funnel",
        "20 + e - 20exp(-0.2sqrt((x^2 + y^2)/2)) - exp((cos(2pi x) + cos(2pi y))/2)",
        ((0, 0),),
        (-2.6, 1.7),
        _square(4),
    ),
    "six-hump-camel": BuiltInFunction(
        "Six-hump camel",
        "six minima, of which two are lowest",
        "(4 - 2.1x^2 + x^4/3)x^2 + xy + (4y^2 - 4)y^2",
        ((0.08984201310031807, -0.7126564030207396), (-0.08984201310031807, 0.7126564030207396)),
        (-1, -1),
        Bounds(-2.2, 2.2, -1.4, 1.4),
        local_minima=(
            (1.7036067149699814, -0.7960835686726251),
            (-1.7036067149699814, 0.7960835686726251),
            (1.6071047529201974, 0.5686514548841313),
            (-1.6071047529201974, -0.5686514548841313),
        ),
    ),
    "saddle": BuiltInFunction(
        "Saddle",
        "a pass between two minima, where a descent along y = 0 comes to rest",
        "x^2 - y^2 + y^4/4",
        ((0, 2**0.5), (0, -(2**0.5))),
        (-1.8, 0.01),
        _square(2.4),
    ),
    "plateau": BuiltInFunction(
        "Plateau",
        "a hole in a plain where the gradient all but vanishes",
        "1 - exp(-(x^2 + y^2)/2)",
        ((0, 0),),
        (-3, 2),
        _square(4.5),
    ),
    "quadratic": BuiltInFunction(
        "Quadratic",
        "a bowl with condition number kappa, turned by theta degrees",
        "((x cos(theta pi/180) + y sin(theta pi/180))^2"
        " + kappa(y cos(theta pi/180) - x sin(theta pi/180))^2)/2",
        ((0, 0),),
        (-4, 1.5),
        _square(5),
        {
            "kappa": SliderSpec("Condition number κ", 10, 1, 1_000, is_logarithmic=True),
            "theta": SliderSpec("Rotation θ, in degrees", 0, -90, 90),
        },
    ),
    "rosenbrock-n": BuiltInFunction(
        "Rosenbrock in n variables",
        "a chain of curved valleys",
        "sum(i=1..n-1, 100(x[i+1] - x[i]^2)^2 + (1 - x[i])^2)",
        (),
        (-1.2, 1),
        _square(2),
    ),
    "circle": BuiltInFunction(
        "Plane on a circle",
        "one equality, which a level line touches at the minimum",
        "x + y",
        (),
        (1.5, -0.5),
        _square(2.2),
        subject_to=("x^2 + y^2 = 2",),
    ),
    "fence": BuiltInFunction(
        "Fence by a river",
        "the largest field that a fence of length b encloses on three sides",
        "xy",
        (),
        (1, 2),
        Bounds(-1.5, 9, -1.5, 14),
        {"b": SliderSpec("Length of fence b", 12, 1, 16)},
        subject_to=("fence: 2x + y <= b", "x, y >= 0"),
        is_maximized=True,
    ),
    "workshop": BuiltInFunction(
        "Workshop",
        "the most profit from limited labour and wood, each with its shadow price",
        "3x + 2y",
        (),
        (0.5, 0.5),
        Bounds(-1, 6, -1, 5),
        subject_to=("labour: 2x + y <= 8", "wood: x + 2y <= 7", "x, y >= 0"),
        is_maximized=True,
    ),
    "polygon": BuiltInFunction(
        "Nearest point of a polygon",
        "a quadratic program, with one of five constraints active at the minimum",
        "(x - 1)^2 + (y - 2.5)^2",
        (),
        (2, 0),
        Bounds(-1, 5, -1, 3.5),
        subject_to=("-x + 2y <= 2", "x + 2y <= 6", "x - 2y <= 2", "x, y >= 0"),
    ),
    "tin-can": BuiltInFunction(
        "Tin can",
        "the least metal for a can of radius x and height y that holds 330 ml",
        "2pi x^2 + 2pi xy",
        (),
        (6, 11),
        Bounds(0, 9, 0, 15),
        subject_to=("volume: pi x^2 y >= 330", "x, y >= 1"),
    ),
    "rosenbrock-disc": BuiltInFunction(
        "Rosenbrock in a disc",
        "a curved valley, cut off before its lowest point",
        "(1 - x)^2 + 100(y - x^2)^2",
        (),
        (-0.6, 0.6),
        _square(1.5),
        subject_to=("disc: x^2 + y^2 <= 1",),
    ),
    "degenerate": BuiltInFunction(
        "Degenerate corner",
        "three constraints meet at the minimum, so its multipliers are not unique",
        "(x - 2)^2 + (y - 2)^2",
        (),
        (-1, 0),
        Bounds(-1.5, 3, -1.5, 3),
        subject_to=("x <= 1", "y <= 1", "x + y <= 2"),
    ),
    "cusp": BuiltInFunction(
        "Cusp",
        "Hock and Schittkowski’s problem 13, whose minimum has no multipliers",
        "(x - 2)^2 + y^2",
        (),
        (0.1, 0.4),
        Bounds(-0.5, 2.3, -0.7, 1.4),
        subject_to=("y <= (1 - x)^3", "x, y >= 0"),
    ),
    "false-minimum": BuiltInFunction(
        "False minimum",
        "Hock and Schittkowski’s problem 33, with a KKT point that is no minimum",
        "(x - 1)(x - 2)(x - 3) + z",
        (),
        (0, 0, 3),
        Bounds(-1, 5.5, -1, 5.5),
        subject_to=(
            "cone: x^2 + y^2 <= z^2",
            "sphere: x^2 + y^2 + z^2 >= 4",
            "x, y >= 0",
            "0 <= z <= 5",
        ),
    ),
}
