import pytest

from tests.loopback import Loopback
from tests.models.echo import echo


@pytest.fixture
def server(monkeypatch):
    with Loopback(echo) as running:
        running.host(monkeypatch)
        yield running


@pytest.fixture(params=["openai:gpt-6.2-sol", "anthropic:claude-sonnet-5-6"])
def hosted(request, server):
    """Each provider's model at $2 in and $10 out, served from loopback."""
    return request.param
