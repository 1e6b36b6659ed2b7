import json
import logging
from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

from rubric_miner.cli.model_options import Models, with_models
from rubric_miner.cli.output import AsJson
from rubric_miner.models import Model, ask, default_model, money
from rubric_miner.records.errors import InputError
from tests.models.echo import requests


@pytest.mark.parametrize(
    "spec",
    [
        "gpt-5",
        "openai:",
        "gemini:pro",
        "files:../up",
        "local:a@http://127.0.0.1",
        "openai:a@http://h:port",
        "openai:http://127.0.0.1/v1",
        "openai:a@localhost:8000/v1",
        "openai:a@127.0.0.1:8000",
    ],
)
def test_a_malformed_spec_is_refused(spec):
    with pytest.raises(InputError):
        Model(spec)


def test_names_hold_no_credentials():
    model = Model("openai:org/qwen3:8b@http://me:secret@127.0.0.1:8000/v1/?key=secret")
    assert model.name == "openai:org/qwen3:8b@http://127.0.0.1:8000/v1"
    assert "secret" not in f"{model!r} {model.identity}"


def test_everything_that_affects_an_answer_changes_the_key(monkeypatch):
    def key(spec="openai:a", **settings):
        return requests(Model(spec, **settings), 1)[0].key

    keys = [key(), key("openai:b"), key("openai:a@http://127.0.0.1"), key(effort="low"), key(max_tokens=9)]
    keys += [key(extra_body={"seed": 1}), requests(Model("openai:a"), 1, sample=1)[0].key]
    assert key(concurrency=2, key_env="K", price=(1, 1), timeout=5) == key()
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    assert len({*keys, key()}) == 8


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("role", ["curator", "judge"])
def test_the_default_model_follows_the_key_and_has_a_price(monkeypatch, caplog, provider, role):
    monkeypatch.setattr(logging.getLogger("rubric_miner"), "propagate", True)
    caplog.set_level(logging.INFO)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "set")
    model = Model(default_model(role))
    assert model.provider == provider and money.is_listed(model) and model.name in caplog.text


def test_without_a_key_the_ways_on_are_named():
    with pytest.raises(InputError, match=r"OPENAI_API_KEY.*--judge.*local:.*files:"):
        default_model("judge")


Spec = Annotated[str, typer.Argument(metavar="MODEL")]


def command(*arguments):
    app, got = typer.Typer(), []

    @app.command()
    @with_models("curator", "judge")
    def both(spec: Spec, as_json: AsJson = False, *, models: Models) -> None:
        got.extend([models.get("curator", spec), models.get("judge", spec)])
        ask(requests(got[0], 2), "Echo")

    return CliRunner().invoke(app, arguments, catch_exceptions=False), got


def test_options_reach_their_role_and_the_workspace(server):
    _, (curator, judge) = command(
        server.spec,
        "--curator-effort",
        "high",
        "--judge-concurrency",
        "2",
        "--judge-extra-body",
        '{"seed": 1}',
        "--max-cost",
        "3",
        "--tries",
        "5",
        "--price",
        "scripted=1,2",
    )
    assert (curator.effort, curator.concurrency, curator.extra_body) == ("high", 16, {})
    assert (judge.effort, judge.concurrency, judge.extra_body) == (None, 2, {"seed": 1})
    assert curator.workspace is judge.workspace
    assert (judge.workspace.max_cost, judge.workspace.tries, judge.price) == (3, 5, (1, 2))


def test_a_bare_price_does_not_replace_a_listed_one(server):
    assert command("openai:gpt-6.2-sol", "--price", "0,0")[1][0].price is None
    assert command("openai:unheard-of", "--price", "0,0")[1][0].price == (0, 0)


def test_a_misspelt_price_does_not_leave_a_server_without_a_budget(server):
    with pytest.raises(InputError, match=r"--price script=.*--price scripted=IN,OUT"):
        command(server.spec, "--price", "script=1,2")
    assert not server.calls


def test_a_url_without_a_scheme_is_named_as_the_fault():
    with pytest.raises(InputError, match="http://"):
        Model("openai:qwen@127.0.0.1:8000/v1")


def test_a_dry_run_prints_its_estimate_and_succeeds(server):
    result, _ = command("openai:gpt-6.2-sol", "--dry-run", "--json")
    assert result.exit_code == 0 and json.loads(result.stdout)["calls"] == 2 and not server.calls


@pytest.mark.parametrize(
    "option",
    [
        "--price=2",
        "--price=-1,2",
        "--price=nan,1",
        "--tries=0",
        "--max-cost=nan",
        "--judge-extra-body=[]",
        '--judge-extra-body={"n": 9}',
        "--judge-concurrency=0",
        "--judge-key-env=sk-a-key",
        "--prompts=nowhere",
    ],
)
def test_a_wrong_option_is_an_input_error(option):
    with pytest.raises(InputError) as refused:
        command("files:runner", option)
    assert "sk-a-key" not in str(refused.value)
