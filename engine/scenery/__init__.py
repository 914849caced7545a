"""A plane as a surface in three dimensions: its heights, its picture and the paths on it."""
