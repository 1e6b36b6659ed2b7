import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.integrations.agent_server import AgentServer
from tests.library.samples import lesson, published

# Importing mini-swe-agent reads keys from this folder, and tests must have none.
os.environ["MSWEA_GLOBAL_CONFIG_DIR"] = mkdtemp(prefix="mini-swe-agent-")
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1")

import rubric_miner.integrations.agent  # noqa: F401 (silences mini-swe-agent before a test imports it)

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    lessons = [
        lesson("Update every sibling", check=("Look for siblings.",), results="1111"),
        lesson("Remove the cause", check=("Look for masking.",), results="1100"),
        lesson("Release every lock", results="0011"),
    ]
    return published("shop", lessons, root=tmp_path_factory.mktemp("libraries"))


@pytest.fixture
def git():
    def run(folder, *arguments, **options):
        person = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *person, "-C", folder, *arguments]
        return subprocess.run(command, check=True, capture_output=True, **options).stdout

    return run


@pytest.fixture
def canary(tmp_path):
    """The repository's code makes this file if it is ever run."""
    return tmp_path / "canary"


@pytest.fixture
def repo(tmp_path, git, canary):
    folder = tmp_path / "shop"
    (folder / "shop").mkdir(parents=True)
    (folder / "shop/cart.py").write_text("def cart_total(items):\n    return 0\n")
    (folder / "check.sh").write_text(f"touch {canary}; echo checked for real\n")
    (folder / "windows.txt").write_bytes(b"one\r\ntwo\r\n")
    (folder / "latin.txt").write_bytes(b"caf\xe9\nold\n")
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    return folder


@pytest.fixture
def agent_server():
    with ExitStack() as servers:
        yield lambda *commands: servers.enter_context(AgentServer(commands))


@pytest.fixture
def example():
    def run(name, *arguments):
        command = [sys.executable, EXAMPLES / name, *map(str, arguments)]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=400)
        assert ran.returncode == 0, ran.stderr[-3000:]
        return ran.stdout

    return run
