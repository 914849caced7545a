"""Lessons: lists of scenes, their files, and the captions that quote their runs."""
