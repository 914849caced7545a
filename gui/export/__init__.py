"""Figures, films and handouts, drawn by the views that the window has."""
