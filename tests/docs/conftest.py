import os
import sys
from pathlib import Path

import pytest

from tests.docs.project import AnyModel


@pytest.fixture
def providers(monkeypatch):
    """A loopback server in place of both hosted providers, and this environment's commands on PATH."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("MSWEA_GLOBAL_CONFIG_DIR", str(Path(".mini-swe-agent").resolve()))
    with AnyModel() as server:
        server.host(monkeypatch)
        yield server
