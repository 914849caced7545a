"""The part of an exported script that runs a solver, which every kind of problem shares."""
