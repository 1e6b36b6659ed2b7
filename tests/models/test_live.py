import asyncio
import os
import pickle
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from rubric_miner.models import Failure, Model, Request, Workspace, ask
from rubric_miner.records.errors import Paused
from tests.models.echo import LONG_PREFIX, Echo, expected, requests, words


def test_answers_come_in_order_and_are_bought_once(server, hosted):
    first = ask(requests(Model(hosted), 20), "Echo")
    again = ask(requests(Model(hosted), 20), "Echo")
    assert words(first) == words(again) == expected(20)
    assert [answer.cost for answer in first] == [answer.cost for answer in again]
    assert len(server.calls) == 20


def test_equal_requests_are_sent_and_charged_once(server, hosted):
    first, second = ask(requests(Model(hosted), 1) * 2, "Echo")
    assert len(server.calls) == 1
    assert first.reply == second.reply and first.cost > 0 and second.cost == 0


def test_one_ask_can_name_several_models(server):
    specs = [server.spec, "openai:gpt-6.2-sol", "anthropic:claude-haiku-5-5"]
    assert words(ask([requests(Model(spec), 1)[0] for spec in specs], "Echo")) == ["w0"] * 3
    assert {seen.body["model"] for seen in server.calls} == {"scripted", "gpt-6.2-sol", "claude-haiku-5-5"}


def test_threads_share_the_concurrency_limit_and_calls_in_flight(server):
    server.latency = 0.05
    asked = requests(Model(server.spec, concurrency=3), 12)
    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda start: ask(asked[start:], "Echo"), range(6)))
    assert [words(result) for result in results] == [expected(12)[start:] for start in range(6)]
    assert len(server.calls) == 12
    assert max(seen.in_flight for seen in server.calls) == 3


def test_works_inside_a_running_loop_and_after_pickling(server):
    model = Model(server.spec)
    ask(requests(model, 1), "Echo")

    async def notebook_cell():
        return ask(requests(pickle.loads(pickle.dumps(model)), 2), "Echo")

    assert words(asyncio.run(notebook_cell())) == expected(2)
    assert len(server.calls) == 2


def test_settings_reach_each_server_in_its_own_words(server):
    for spec in ("openai:gpt-6.2-sol", "anthropic:claude-haiku-5-5", server.spec):
        ask(
            requests(Model(spec, effort="low", max_tokens=99, extra_body={"service_tier": "auto"}), 1), "Echo"
        )
    openai, anthropic, own = (seen.body for seen in server.calls)
    assert (openai["reasoning_effort"], openai["max_completion_tokens"]) == ("low", 99)
    assert (anthropic["output_config"]["effort"], anthropic["max_tokens"]) == ("low", 99)
    assert own["max_tokens"] == 99 and not {"max_completion_tokens", "prompt_cache_options"} & own.keys()
    assert {body["service_tier"] for body in (openai, anthropic, own)} == {"auto"}


def test_the_server_rejects_a_request_of_the_wrong_shape(hosted):
    with pytest.raises(Exception, match="Bad shape"):
        ask(requests(Model(hosted, extra_body={"made_up": 1}), 1), "Echo")


def test_half_a_surrogate_pair_is_sent(server, hosted):
    assert words(ask([Request(Model(hosted), ("Repeat.", "é\ud800"), Echo)], "Echo")) == ["é?"]


def test_one_call_writes_a_shared_prefix_and_its_siblings_read_it(server, hosted):
    server.latency = 0.03
    answers = ask(requests(Model(hosted), 8, LONG_PREFIX), "Echo")
    assert [seen.breakpoints for seen in server.calls] == [[1]] * 8
    assert max(seen.in_flight for seen in server.calls) > 1
    dearest, *rest = sorted((answer.cost for answer in answers), reverse=True)
    assert dearest == pytest.approx(2602 * 2.5e-6, rel=0.02)
    assert rest == pytest.approx([2602 * 0.1e-6 + 40e-6] * 7, rel=0.02)


def test_a_prefix_used_once_is_not_written_unless_it_recurs(server, hosted):
    model = Model(hosted)
    ask(requests(model, 1, LONG_PREFIX), "Echo")
    ask(requests(model, 1, LONG_PREFIX + "more", prefix_recurs=True), "Echo")
    assert [seen.breakpoints for seen in server.calls] == [[], [1]]


def test_siblings_run_together_while_their_prefix_is_cached(server, hosted):
    model = Model(hosted, concurrency=1)
    groups = [requests(model, 3, LONG_PREFIX + name) for name in "abcdefgh"]
    ask([request for row in zip(*groups, strict=True) for request in row], "Echo")
    order = "".join(seen.parts[1][-1] for seen in server.calls)
    assert len(order) == 24 and max(order.rindex(name) - order.index(name) for name in order) <= 6


def test_only_models_that_charge_for_cache_writes_get_openai_s_cache_fields(server):
    for name in ("gpt-5", "gpt-6-luna"):
        ask(requests(Model(f"openai:{name}"), 1, LONG_PREFIX, prefix_recurs=True), "Echo")
    old, new = server.calls
    assert "prompt_cache_options" not in old.body and not old.breakpoints
    assert new.body["prompt_cache_options"] == {"mode": "explicit"}


def test_a_reply_that_fails_verification_uses_a_try(server):
    def never(reply):
        raise ValueError("not what was asked")

    (result,) = ask([replace(requests(Model(server.spec), 1)[0], verify=never)], "Echo")
    assert isinstance(result, Failure) and "not what was asked" in result.reason
    assert len(server.calls) == 3


def test_offline_pauses_for_what_is_not_stored(server):
    ask(requests(Model(server.spec), 1), "Echo")
    with pytest.raises(Paused, match=r"1 request.*--offline"):
        ask(requests(Model(server.spec, workspace=Workspace(offline=True)), 2), "Echo")
    assert len(server.calls) == 1


_SCRIPT = """
import sys
from rubric_miner.models import *
class Echo(Reply): word: str
model = Model(sys.argv[1], workspace=Workspace(offline=sys.argv[2] == "offline", progress=True))
print(ask([Request(model, ("Repeat.", "Words:", "w0"), Echo)], "Echoing [red]")[0].reply.word)
print(*{"openai", "anthropic", "torch", "genai_prices"} & sys.modules.keys())
"""


def test_offline_needs_no_key_and_no_sdk(server, monkeypatch):
    ask(requests(Model("openai:gpt-6.2-sol"), 1), "Echo")
    monkeypatch.delenv("OPENAI_API_KEY")
    command = [sys.executable, "-c", _SCRIPT, "openai:gpt-6.2-sol", "offline"]
    assert subprocess.check_output(command, text=True).split() == ["w0"]


def test_a_terminal_gets_a_bar_with_tokens_and_cost(server, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", _SCRIPT, server.spec, "live"]
    assert subprocess.check_output(command, stderr=terminal, text=True).startswith("w0")
    shown = os.read(screen, 100_000).decode()
    assert "Echoing [red]" in shown and "1/1" in shown and "5 tokens in, 4 out, $0.00" in shown
