"""The passages that a student's script is put together from. $names are filled in."""

from string import Template


def filled(passage: str, **values: object) -> str:
    return Template(passage).substitute(values)


ROWS = """
# The rows. In the file, an apostrophe keeps a spreadsheet from taking text for a formula.
with Path(__file__).with_name($data).open(encoding="utf-8-sig", newline="") as file:
    header, *lines = ([cell.removeprefix("'") for cell in line] for line in csv.reader(file))
rows = [dict(zip(header, line)) for line in lines if all(line)]  # none with a missing value
"""

COLUMNS = """

def numbers(name):
    return np.array([float(row[name]) for row in rows])


def one_if(name, *levels):
    return np.array([float(row[name] in levels) for row in rows])


# What is predicted, and what from.
y = $response
${numbers}terms = {
$terms}
names, X = list(terms), np.column_stack(list(terms.values()))
"""

SPLIT = """
# Hold out the rows that scikit-learn's train_test_split would.
order = np.random.RandomState($seed).permutation(len(rows))
test, train = map(np.sort, np.split(order, [math.ceil($test_size * len(rows))]))
"""

WEIGHTS = """w = $weights  # how many observations each row stands for
"""

HOLD_ROWS = """\
w_test = w * np.isin(np.arange(len(w)), test)
w = w - w_test
"""

HOLD_OBSERVATIONS = """
# Hold out the observations that scikit-learn's train_test_split would, were each a row.
row_of = np.repeat(np.arange(len(w)), w.astype(int))
order = np.random.RandomState($seed).permutation(len(row_of))
w_test = np.bincount(row_of[order[: math.ceil($test_size * len(order))]], minlength=len(w))
w = w - w_test
"""

HOLD_BY_TOSSES = """
# Hold out each observation with this chance.
w_test = np.random.RandomState($seed).binomial(w.astype(np.int64), $test_size)
w = w - w_test
"""

SCALING = """
# The solver sees (term - shift) / spread.
varies = np.ptp($learnt, axis=0) > 0
shift = $shift
spread = $spread
${intercept}X = (X - shift) / spread
"""

KEEP_TEST_ROWS = "X, y, X_test, y_test = X[train], y[train], X[test], y[test]\n"

KEEP_WEIGHTED_TEST_ROWS = """\
X_test, y_test, w_test = X[w_test > 0], y[w_test > 0], w_test[w_test > 0]
X, y, w = X[w > 0], y[w > 0], w[w > 0]
"""

FAMILY = '''

def $name(z, y):
    """Each row's loss at the predictor z, with its first and second derivatives."""
$body
'''

PROPORTIONS = '''

def by_row(z, y):
    """The same for rows in which the share y of the trials succeeded."""
    return y * np.array(by_class(z, 1)) + (1 - y) * np.array(by_class(z, 0))
'''

OBJECTIVE = """

def loss(beta):
    return $losses$mean$penalty


def gradient(beta):
    return ${weighted} @ by_row(X @ beta, y)[1]$mean$slope
"""

HESSIAN = """

def hessian(beta):
    return (${weighted} * by_row(X @ beta, y)[2]) @ X$mean$curvature
"""

INFORMATION = '''

def information(beta):
    """The Hessian that the model expects, over both outcomes of each row."""
    (loss_if_1, _, if_1), (_, _, if_0) = (by_row(X @ beta, np.full_like(y, n)) for n in (1, 0))
    chance = np.exp(-loss_if_1)
    return (${weighted} * (chance * if_1 + (1 - chance) * if_0)) @ X$mean$curvature
'''

BATCH_GRADIENT = '''

def batch_gradient(beta, batch):
    """The gradient, as estimated by a few rows that stand for all."""
    slopes = ${batch_weights}by_row(X[batch] @ beta, y[batch])[1]
    return len(y) / len(batch) * X[batch].T @ slopes$mean$slope
'''

HELD = """

def whole(x):
    beta = start.copy()
    beta[free] = x
    return beta


start = $start
free = $free  # the other terms are held where they start
x = start[free]
"""

REPORT = """
# The coefficients, in the table's units.
${unscale}for name, coefficient in zip(names, $coefficients):
    print(f"{coefficient:>20.12g}  {name}")
print(f"loss {loss(beta):.12g}")
"""

TEST_REPORT = 'print(f"test loss per row {by_row(X_test @ beta, y_test)[0].mean():.12g}")\n'

WEIGHTED_TEST_REPORT = """\
test_loss = w_test @ by_row(X_test @ beta, y_test)[0] / w_test.sum()
print(f"test loss per observation {test_loss:.12g}")
"""
