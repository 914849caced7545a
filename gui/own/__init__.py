"""Students’ own solvers in the window: bringing a file in, reading it and editing it."""
