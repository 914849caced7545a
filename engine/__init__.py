"""Talweg's numeric engine: from a Scene to a Problem to a Trace. It never imports Qt."""

__version__ = "0.1.0"
