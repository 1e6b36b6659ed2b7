import pytest

from rubric_miner.mine.faults import faults
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Lesson
from tests.scripted import diff, lesson

FAILURE = Attempt(
    id="a",
    instance_id="acme__tillpoint-1",
    repo="acme/tillpoint",
    problem_statement="BasketView raises TypeError in refresh(), e.g. on an empty and/or closed basket.",
    model_patch=diff("return isinstance(items, list)"),
)


def faults_of(step):
    return faults(Lesson(**lesson("callers", check=[step])), [FAILURE])


@pytest.mark.parametrize(
    ("step", "named"),
    [
        ("Read cart_total closely.", "cart_total"),
        ("See what BasketView does.", "BasketView"),
        ("Follow refresh() to its end.", "refresh"),
        ("Open shop/cart.py first.", "shop/cart.py"),
        ("Follow Tillpoint's conventions.", "project's name"),
        ("Read Cart.cart_total closely.", "cart_total"),
        ("Apply it and run pytest.", "run"),
        ("Run the test suite.", "run"),
        ("Apply the diff; then execute the example.", "run"),
        ("Confirm it by running the unit tests.", "run"),
        ("Compare with the accepted patch.", "accepted patch"),
    ],
)
def test_a_fault_is_named(step, named):
    (fault,) = faults_of(step)
    assert named in fault


@pytest.mark.parametrize(
    "step",
    [
        "Look for a swallowed TypeError, e.g. in an `isinstance` guard.",
        "Ask what runs when the basket is empty and/or closed.",
        "Run the task's example by hand through the new lines.",
        "Flag a helper named like some_helper that nothing calls.",
    ],
)
def test_general_words_pass(step):
    assert faults_of(step) == []
