"""Typed formulas: their grammar, their derivatives, and the machine that evaluates them."""
