"""Functions to minimize: a gallery of known ones, and the search for the minima of any."""
