"""The rates view: the error of each run, the ratio of successive errors, and the theory."""
