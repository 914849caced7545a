"""Plain gradient descent."""


def solve(f, x, step_size=0.15):
    while True:
        x = x - step_size * f.gradient(x)
        yield x
