"""Students’ own solvers: a generator in a .py file, which only ever runs in a child process."""
