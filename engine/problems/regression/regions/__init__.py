"""A regression whose coefficients are confined to a ball, or to being non-negative."""
