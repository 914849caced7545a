"""Running a solver: the driver, the stop test, the trace and the verdict."""
