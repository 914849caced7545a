"""A quadratic in up to a thousand variables, whose eigenvalues the user chooses."""
