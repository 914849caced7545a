"""A short solver for a script whose problem has constraints. Talweg's own need compiled code."""

SOURCE = """
# An augmented Lagrangian method: minimize f with a penalty, update the multipliers, and repeat.


def bfgs(value, slope, x):
    inverse, g = np.eye(len(x)) / max(np.linalg.norm(slope(x)), 1), slope(x)
    for _ in range(200 * len(x)):
        step, here = -inverse @ g, value(x)
        for _ in range(60):
            if value(x + step) < here + 1e-4 * g @ step:
                break
            step = step / 2
        else:
            break
        x, before = x + step, g
        change = (g := slope(x)) - before
        if change @ step > 0:
            turn = np.eye(len(x)) - np.outer(step, change) / (change @ step)
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / (change @ step)
        else:
            inverse = 2 * inverse
    return x


def updated(x):
    shifted = multipliers + weight * constraints(x)
    return np.where(is_equality, shifted, np.maximum(shifted, 0))


def lagrangian(x):
    return $value + updated(x) @ updated(x) / (2 * weight)


def lagrangian_gradient(x):
    return $gradient + derivative(constraints, x, h=1e-6) @ updated(x)


multipliers, error = np.zeros(len(is_equality)), np.inf
weight = 10 * max(np.linalg.norm($gradient), 1)
for k in range(30):
    x = bfgs(lagrangian, lagrangian_gradient, x)
    before, error = error, np.abs(updated(x) - multipliers).max() / weight
    multipliers = updated(x)
    if error < 1e-8:
        break
    weight *= 1 if error < before / 4 else 5
print("violation", np.where(is_equality, np.abs(constraints(x)), constraints(x)).max(initial=0))
print("multipliers", multipliers)
"""
"""The script must define `constraints`, `is_equality` and `derivative`."""
