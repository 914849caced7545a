"""The gallery holds test functions whose minima are known."""

from typing import NamedTuple

from engine.common.values import Bounds
from engine.core.parameters import SliderSpec

Place = tuple[float, ...]


class BuiltInFunction(NamedTuple):
    title: str
    summary: str
    formula: str
    minima: tuple[Place, ...]
    """These are the lowest minima."""
    start: Place
    view: Bounds
    sliders: dict[str, SliderSpec] = {}  # noqa: RUF012
    local_minima: tuple[Place, ...] = ()
    """The other minima are listed from the lowest, if they are few."""
    subject_to: tuple[str, ...] = ()
    is_maximized: bool = False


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
}
