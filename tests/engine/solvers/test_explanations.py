"""The sentence of a step says what happened in it."""

import pytest

from tests.engine.fits import finished


@pytest.mark.parametrize(
    ("options", "step", "said"),
    [
        ("stackloss --solver gradient-descent:step_size=0.01", 0, "a longer one would gain more"),
        ("stackloss --solver gradient-descent:step_size=1.1", 9, "overshoots the minimum"),
        ("stackloss --solver gradient-descent:step_size=3", 0, "the loss rises"),
        ("visits --solver gradient-descent:step_size=1e3", 0, "undefined or overflows"),
        ("stackloss --solver momentum", 0, "plain gradient step"),
        ("stackloss --solver momentum:step_size=0.01", 1, "speeds it on"),
        ("stackloss --solver newton", 0, "predicts a fall of 198 and gets 198"),
        ("stackloss --solver trust-region", 0, "1 times what the model predicted"),
        ("heart --start=5,5,5 --solver newton:line_search=none", 0, "and the loss rises"),
        ("heart --start=5,5,5 --solver newton", 0, "Armijo’s condition refuses"),
        ("--function saddle --solver pure-newton", 0, "heads for the model’s saddle"),
        ("--function himmelblau --solver pure-newton", 0, "maximum; with no line search"),
        ("--function himmelblau --solver pure-newton", 0, "and the loss rises"),
        ("heart --solver gradient-descent:line_search=wolfe", 0, "the strong Wolfe conditions"),
        ("heart --solver bfgs", 0, "Hessian approximation B starts as a multiple of the identity"),
        ("heart --solver sgd:batch_size=303", 0, "holds every row"),
        ("heart --l1 9 --solver proximal-gradient", 0, "leaves β₁ and β₂ at exactly 0"),
        ("heart --l1 9 --start=1,1,1 --solver coordinate-descent", 1, "β₁ is exactly 0"),
    ],
)
def test_the_sentence_fits_the_step(options, step, said):
    assert said in finished(options, "--max-steps 10").explain(step).phases[-1].sentence
