"""The controls and read-outs around the plots, one panel a file."""
