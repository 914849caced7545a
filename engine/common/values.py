"""The frozen values that a Scene is made of, which can be compared, hashed and saved."""

from msgspec import Struct

from engine.common.errors import InputError

Named = tuple[tuple[str, float], ...]
"""Numbers by name, in a form that can be hashed."""
LARGEST = 1e100


def require(condition: bool, sentence: str) -> None:
    if not condition:
        raise InputError(sentence)


class Value(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The base of every part of a Scene."""


class Bounds(Value, frozen=True):
    """The part of a plane that is in view."""

    left: float
    right: float
    bottom: float
    top: float

    @property
    def corners(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The lower corner and the upper one, each as x and y."""
        return (self.left, self.bottom), (self.right, self.top)
