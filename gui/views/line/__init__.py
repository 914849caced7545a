"""The line view: the function along a step, and the conditions of a line search."""
