"""What is predicted from a table, and how its columns are prepared."""

import math
from typing import Literal

from msgspec.structs import replace

from engine.common.values import Named, Value, require

FamilyName = Literal["logistic", "probit", "poisson", "linear"]
Scale = Literal["standard", "minmax", "center", "none"]
Reduction = Literal["mean", "sum"]
RegionName = Literal["l1", "l2", "nonnegative"]
NORMS = {"l1": "‖β‖₁", "l2": "‖β‖₂"}
"""The regions that are balls, and the norm of each."""
MAX_DEGREE = 20


class Model(Value, frozen=True):
    """What is predicted from what, and how the columns are prepared."""

    target: str | None = None
    positive: str | None = None
    classes: tuple[str, ...] | None = None
    features: tuple[str, ...] | None = None
    categorical: tuple[str, ...] = ()
    family: FamilyName | None = None
    divide: Named = ()
    scale: Scale = "standard"
    scale_on: Literal["train", "all"] = "train"
    dummies: Literal["drop-first", "all"] = "drop-first"
    intercept: bool = True
    degree: int = 1
    test_size: float = 0.0
    seed: int = 0
    loss: Reduction = "mean"
    l2: float = 0.0
    l1: float = 0.0
    weights: str | None = None
    """The column that says how many observations each row stands for."""
    trials: str | None = None
    """The column that says how many trials the target's successes are out of."""
    region: RegionName | None = None
    """Where the coefficients must stay, but for the intercept."""
    radius: float = 1.0
    """A ball's R, in the solver's units."""

    def __post_init__(self) -> None:
        require(1 <= self.degree <= MAX_DEGREE, f"The degree must be from 1 to {MAX_DEGREE}.")
        require(0 <= self.test_size < 1, "The test size must be at least 0 and less than 1.")
        require(0 <= self.seed < 2**32, f"The seed must be from 0 to {2**32 - 1:,}.")
        for name, strength in self.penalties.items():
            require(
                0 <= strength < math.inf, f"The {name} penalty must be a finite number, 0 or more."
            )
        require(1e-50 <= self.radius <= 1e50, "A ball’s radius R must be from 1e-50 to 1e50.")
        for name, divisor in self.divide:
            require(0 < divisor < math.inf, f"{name} can only be divided by a positive number.")

    @property
    def penalties(self) -> dict[str, float]:
        return {"L2": self.l2, "L1": self.l1}

    def predicting(self, target: str) -> "Model":
        """Return this model with another target, and without the choices made for the old one."""
        features = tuple(name for name in self.features or () if name.lower() != target.lower())
        fresh = replace(self, positive=None, classes=None, family=None, trials=None)
        return replace(fresh, target=target, features=features or None)


PRESETS = {
    "penguins": Model(
        target="species",
        positive="Adelie",
        classes=("Adelie", "Gentoo"),
        features=("bill_length_mm", "body_mass_g"),
    ),
    "heart": Model(target="disease", positive="yes", features=("max_heart_rate", "st_depression")),
    "visits": Model(
        target="doctor_visits",
        family="poisson",
        features=("chronic_diseases", "coinsurance_percent"),
    ),
    "stackloss": Model(
        target="stack_loss", family="linear", features=("air_flow", "water_temperature")
    ),
}


def preset_model(name: str) -> Model:
    """Return what a table is fitted with unless the user says otherwise."""
    return PRESETS.get(name, Model())
