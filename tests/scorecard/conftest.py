import pytest

from tests.scorecard.cards import Server, answer


@pytest.fixture
def server():
    with Server(answer) as running:
        yield running
