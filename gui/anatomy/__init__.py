"""The anatomy of a step: its shapes on the plots, its formula and its sentence."""
