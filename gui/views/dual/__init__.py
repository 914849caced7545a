"""The dual view: the dual function, and the optimum against a right side."""
