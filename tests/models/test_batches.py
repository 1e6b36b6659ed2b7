import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rubric_miner.models import Failure, Model, Workspace, ask
from rubric_miner.models.batch_apis import AnthropicBatches, OpenAIBatches
from rubric_miner.models.money import Budget
from rubric_miner.records.errors import Paused, RubricMinerError
from tests.loopback import KEY
from tests.models.echo import expected, in_turn, requests, words


def batched(spec):
    return Model(spec, workspace=Workspace(batch=True))


def sizes(server):
    return [batch["request_counts"]["processing"] for batch in server.batches.values()]


def test_a_batch_costs_half(server, hosted):
    live = ask(requests(Model(hosted, workspace=Workspace("elsewhere")), 5), "Echo")
    answers = ask(requests(batched(hosted), 5), "Echo")
    assert words(answers) == expected(5) and sizes(server) == [5]
    assert [answer.cost for answer in answers] == pytest.approx([answer.cost / 2 for answer in live])


@pytest.mark.parametrize(("limit", "value"), [("most_requests", 3), ("most_bytes", 1700)])
def test_batches_are_split_at_the_provider_s_limits(server, hosted, monkeypatch, limit, value):
    for api in (OpenAIBatches, AnthropicBatches):
        monkeypatch.setattr(api, limit, value)
    assert words(ask(requests(batched(hosted), 7), "Echo")) == expected(7)
    assert sum(sizes(server)) == 7 and 1 < max(sizes(server)) <= 3


def test_only_what_an_expired_batch_left_is_sent_again(server, hosted):
    server.fault = in_turn("expired", None, "500", None, "junk")
    assert words(ask(requests(batched(hosted), 6), "Echo")) == expected(6)
    assert sizes(server) == [6, 2, 1]


def test_batches_that_never_answer_end_in_a_failure(server, hosted):
    server.fault = lambda seen: "expired"
    assert isinstance(ask(requests(batched(hosted), 1), "Echo")[0], Failure)
    assert sizes(server) == [1, 1, 1]


def test_a_hopeless_item_stops_the_run_after_the_rest_is_stored(server, hosted):
    server.fault = in_turn("400")
    with pytest.raises(RubricMinerError, match="Unsupported parameter") as stopped:
        ask(requests(batched(hosted), 4), "Echo")
    assert KEY not in str(stopped.value)
    assert words(ask(requests(batched(hosted), 4), "Echo")) == expected(4)
    assert sizes(server) == [4, 1]


def test_a_batch_whose_receipt_was_lost_is_found_and_not_bought_again(server, hosted):
    server.batch_fault = lambda: "reset"
    with pytest.raises(Paused):
        ask(requests(batched(hosted), 4), "Echo")
    assert words(ask(requests(batched(hosted), 4), "Echo")) == expected(4)
    assert sizes(server) == [4]


@pytest.mark.parametrize(("status", "advice"), [(403, "denied access"), (404, "without --batch")])
def test_a_refused_batch_does_not_block_live_calls(server, hosted, status, advice):
    route = server.route
    server.route = lambda method, path, *rest: (
        (status, {}) if "batches" in path else route(method, path, *rest)
    )
    with pytest.raises(RubricMinerError, match=advice):
        ask(requests(batched(hosted), 2), "Echo")
    assert words(ask(requests(Model(hosted), 2), "Echo")) == expected(2)


def test_a_batch_out_of_sight_still_counts_against_the_budget(server, hosted):
    server.batch_fault = lambda: "reset"
    workspace = Workspace(batch=True, max_cost=0.3)
    model = Model(hosted, workspace=workspace)
    with pytest.raises(Paused, match="batch API"):
        ask(requests(model, 2), "Echo")
    with pytest.raises(Paused, match="--max-cost"):
        ask(requests(model, 1, sample=1), "Echo")
    answers = ask(requests(model, 2), "Echo")
    assert sizes(server) == [2]
    assert Budget.of(workspace).spent == pytest.approx(sum(answer.cost for answer in answers))


def test_a_proxy_s_page_in_place_of_a_status_or_the_results_is_asked_again(server, hosted):
    route, asked = server.route, set()

    def junk_at_first(method, path, *rest):
        first = method == "GET" and path not in asked
        asked.add(path)
        return "html" if first else route(method, path, *rest)

    server.route = junk_at_first
    assert words(ask(requests(batched(hosted), 3), "Echo")) == expected(3) and sizes(server) == [3]


_SUBMIT = """
import logging, sys
sys.path.append(sys.argv[2])
from rubric_miner.models import *
from tests.models.echo import requests
logging.basicConfig(level="INFO")
ask(requests(Model(sys.argv[1], workspace=Workspace(batch=True)), 4), "Echo")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "ending"),
    [("openai:gpt-6.2-sol", signal.SIGKILL), ("anthropic:claude-haiku-5-5", signal.SIGINT)],
)
def test_a_killed_run_s_batch_is_picked_up_even_without_the_flag(server, spec, ending):
    server.batches_end = False
    command = [sys.executable, "-c", _SUBMIT, spec, Path(__file__).parents[2]]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        assert any("Waiting for batch" in line for line in run.stderr)
        started = time.monotonic()
        run.send_signal(ending)
        run.communicate(timeout=30)
    assert time.monotonic() - started < 10
    server.batches_end = True
    assert words(ask(requests(Model(spec), 5), "Echo")) == expected(5)
    assert sizes(server) == [4] and len(server.calls) == 5
