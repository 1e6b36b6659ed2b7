import runpy
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from rubric_miner.cli import main
from tests.scripted import ScriptedModel

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own working folder, and no key with which to reach a provider."""
    monkeypatch.chdir(tmp_path)
    for provider in ("OPENAI", "ANTHROPIC"):
        for variable in ("API_KEY", "AUTH_TOKEN", "BASE_URL"):
            monkeypatch.delenv(f"{provider}_{variable}", raising=False)


@pytest.fixture
def real_data():
    """Public agent attempts, kept beside the checkout rather than in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not beside this checkout")
    return folder


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rubric-miner", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def scripted_model():
    """Starts a loopback model. A keyword replaces one prompt's answer, wherever it returns one."""
    with ExitStack() as servers:
        yield lambda **scripts: servers.enter_context(ScriptedModel(scripts))


@pytest.fixture
def study(monkeypatch, capsys):
    """Runs a script of analysis/ with these arguments, and gives what it printed."""
    folder = Path(__file__).parents[1] / "analysis"
    monkeypatch.syspath_prepend(folder)

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(folder / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run
