"""The statement is read as a student would, and its arithmetic must give the solver's loss."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from engine.problems.regression.spec import RegressionSpec
from engine.problems.regression.statement import PREDICTORS, ROW_LOSSES
from engine.problems.spec import BuildContext
from engine.problems.tabular.families.catalog import FAMILIES
from engine.problems.tabular.model import Model
from engine.tables.source import Source
from engine.viewmodels.statement import typeset_statement
from tests.engine.fits import talweg

ROWS = pd.DataFrame(
    {
        "a": [1.0, 2, 3.5, 4, 5, 7, 2.5, 6],
        "b": [-3.0, 1, -4, -1, -5, 2, -6, 0.5],
        "g": [*"uvuuvvuv"],
        "w": [1, 3, 2, 1, 4, 2, 1, 2],
        "m": [4, 5, 6, 4, 7, 9, 3, 8],
        "k": [1, 2, 0, 3, 5, 8, 1, 4],
        "c": [0, 1, 0, 0, 1, 1, 1, 0],
    }
)
TARGETS = [
    {"family": "logistic", "target": "c"},
    {"family": "probit", "target": "c"},
    {"family": "logistic", "target": "k", "trials": "m"},
    {"family": "probit", "target": "k", "trials": "m"},
    {"family": "poisson", "target": "k"},
    {"family": "linear", "target": "k"},
]
SPELLINGS = [
    (r"Σ\(j = 1…(\d+)\) (βⱼ²|\|βⱼ\||βⱼ xᵢⱼ)", r"* sum(\2 for j in range(1, \1 + 1))"),
    (r"Σᵢ (wᵢ )?(\[.*?\]|½ \(.*?\)²)", r"* sum(\1\2)"),
    (r"([=+]) \* ", r"\1 "),
    (r"\|βⱼ\|", "abs(βⱼ)"),
    (r"log Φ", "log_ndtr"),
    (r"log\(yᵢ!\)", "gammaln(yᵢ + 1)"),
    (r"βⱼ", "β[j]"),
    (r"xᵢⱼ", "x[j]"),
    (r"(?<=[ᵢ₀-₉)\]½]) (?=[(\[½a-zβ])(?!for)", " * "),
    (r"\[(?!j)(.*)(?<!j)\]", r"(\1)"),
    ("²", "**2"),
    ("½", "0.5"),
    ("−", "-"),
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("statement") / "rows.csv"
    ROWS.to_csv(path, index=False)
    return Source(str(path))


def worked_out(equation, names):
    for old, new in SPELLINGS:
        equation = re.sub(old, new, equation)
    functions = {"log": np.log, "exp": np.exp, "log_ndtr": special.log_ndtr}
    names = {unicodedata.normalize("NFKC", name): each for name, each in names.items()}
    code = unicodedata.normalize("NFKC", equation.partition("= ")[2])
    return eval(code, {"gammaln": special.gammaln, **functions, **names})


def column(meaning):
    text = meaning.partition(" = ")[2].partition(";")[0].replace("[g=v]", "(g == 'v')")
    for old, new in {"−": "-", "×": "*", "²": "**2", ",": ""}.items():
        text = text.replace(old, new)
    return eval(text, {name: ROWS[name].to_numpy() for name in ROWS}) * 1.0


@settings(max_examples=80)
@given(
    target=st.sampled_from(TARGETS),
    options=st.fixed_dictionaries(
        {
            "features": st.sampled_from([("a",), ("a", "b"), ("a", "b", "g")]),
            "scale": st.sampled_from(["standard", "minmax", "center", "none"]),
            "loss": st.sampled_from(["mean", "sum"]),
            "weights": st.sampled_from([None, "w"]),
            "intercept": st.booleans(),
            "degree": st.integers(1, 2),
            "l2": st.sampled_from([0.0, 30.0]),
            "l1": st.sampled_from([0.0, 2.0]),
        }
    ),
    holds=st.booleans(),
)
def test_its_arithmetic_gives_the_loss(source, target, options, holds):
    hold = (("a", 0.125),) * (holds and options["intercept"])
    problem = RegressionSpec(source, Model(**target, **options)).build(BuildContext(hold))
    statement, x = problem.statement, np.linspace(-0.03, 0.05, len(problem.free))
    meanings, free = dict(statement.symbols), iter(x)
    weights = ROWS.get(options["weights"], 1) * ROWS.get(target.get("trials"), 1)
    y = ROWS[target["target"]] / ROWS.get(target.get("trials"), 1)
    names = {"β": {}, "x": {}, "yᵢ": y.to_numpy(), "wᵢ": np.asarray(weights)}
    for symbol, meaning in meanings.items():
        if symbol[0] in "nλ":
            names[symbol] = float(re.match(r"[\d.]+", meaning)[0])
        elif symbol[0] == "β":
            j, held = int(unicodedata.normalize("NFKC", symbol[1:])), meaning.split("held at ")[1:]
            names[symbol] = names["β"][j] = float(held[0]) if held else next(free)
            names[f"xᵢ{symbol[1:]}"] = names["x"][j] = column(meaning) if j else None
    names["zᵢ"] = worked_out(statement.definitions[0].text, names)
    by_hand = worked_out(statement.objective.text, names)
    assert by_hand == pytest.approx(problem.objective.value(x), rel=1e-5)


@pytest.mark.parametrize("target", TARGETS)
def test_every_piece_is_typeset(source, target):
    model = Model(**target, features=("a", "b"), degree=2, l1=0.1, l2=0.1)
    typeset = typeset_statement(RegressionSpec(source, model).build(BuildContext()))
    assert typeset.ellipsis not in (*typeset.objective, *typeset.definitions[0])
    assert all(each.startswith("λ₂ = 0.1  ·  λ₁ = 0.1") for each in typeset.words.summaries)


def test_every_family_has_its_words():
    assert {*ROW_LOSSES} == {*PREDICTORS} == {*FAMILIES}


def test_the_report_states_the_problem():
    table = talweg("solve stackloss --loss sum --scale none")[1]
    assert "Linear regression: minimize f(β) = Σᵢ ½ (zᵢ − yᵢ)²\n" in table
    assert "β is in the table’s units" in table
    function = talweg("solve --function a*x^2+y^2 --set a=3 --hold y=2")[1]
    assert "minimize f(x, y) = a*x^2+y^2\nx: the variable\na: 3\ny: 2 (held)" in function
