"""My own solver. Save this file, and Talweg runs it again.

f(x)             the loss at x, a number
f.gradient(x)    its gradient, a numpy array like x
f.hessian(x)     its Hessian, a square numpy array

x begins as the start. Yield each new iterate, and leave it to Talweg to stop.
Each further argument with a number for its default gets a slider.
"""


def solve(f, x, step_size=0.1):
    while True:
        x = x - step_size * f.gradient(x)
        yield x
