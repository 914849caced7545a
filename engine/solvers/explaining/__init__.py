"""Explanations that several solvers share, or that would crowd the method out of its file."""
