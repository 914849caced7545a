"""Gradient descent that looks first."""


def solve(f, x, step_size=0.15, grow=1.2):
    while True:
        loss, g = f(x), f.gradient(x)
        while f(x - step_size * g) > loss:
            step_size /= 2  # too far
        x = x - step_size * g
        step_size *= grow  # be bolder
        yield x
