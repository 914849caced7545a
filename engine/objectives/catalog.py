"""Every regression family, by name."""

from engine.objectives.linear import LINEAR
from engine.objectives.logistic import LOGISTIC
from engine.objectives.poisson import POISSON
from engine.objectives.probit import PROBIT

FAMILIES = {family.name: family for family in (LOGISTIC, PROBIT, POISSON, LINEAR)}
