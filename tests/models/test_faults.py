import logging
import socket
import traceback
from pathlib import Path

import pytest

from rubric_miner.models import Answer, Failure, Model, Request, Workspace, ask
from rubric_miner.models.faults import HttpFault
from rubric_miner.records.errors import InputError, Paused, RubricMinerError
from tests.loopback import KEY, REPLY_FAULTS, TRANSPORT_FAULTS
from tests.models.echo import Echo, expected, in_turn, requests, words


@pytest.mark.parametrize("fault", TRANSPORT_FAULTS)
def test_a_transport_fault_uses_no_try(server, hosted, fault):
    server.fault = in_turn(fault)
    model = Model(hosted, timeout=0.3 if fault == "timeout" else 60, workspace=Workspace(tries=1))
    assert words(ask(requests(model, 1), "Echo")) == ["w0"]


@pytest.mark.parametrize("fault", REPLY_FAULTS)
def test_bad_replies_use_tries_across_runs_and_are_paid_for(server, hosted, fault):
    server.fault = in_turn(fault, fault)
    for _ in range(2):
        (failure,) = ask(requests(Model(hosted, workspace=Workspace(tries=2)), 1), "Echo")
        assert isinstance(failure, Failure) and "--tries" in failure.reason
        assert len(server.calls) == 2
    (answer,) = ask(requests(Model(hosted), 1), "Echo")
    assert answer.reply.word == "w0" and answer.cost > failure.cost > 0


def test_rate_limits_shrink_concurrency(server):
    server.latency = 0.03
    server.fault = lambda seen: "429" if seen.in_flight > 4 else None
    assert words(ask(requests(Model(server.spec, concurrency=32), 64), "Echo")) == expected(64)
    assert max(seen.in_flight for seen in server.calls[-25:]) <= 8


def test_a_server_that_stays_busy_stops_the_run(server):
    server.fault = lambda seen: "429"
    with pytest.raises(RubricMinerError, match="stays busy"):
        ask(requests(Model(server.spec), 1), "Echo")


def test_retry_after_is_obeyed_within_reason():
    model = Model("files:any")
    assert 30 <= HttpFault(429, "", retry_after=30).wait(model, 1) <= 40
    with pytest.raises(RubricMinerError, match="stays busy"):
        HttpFault(429, "", retry_after=3600).wait(model, 1)


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("401", "Check .*_API_KEY"),
        ("404", "model's name"),
        ("400", "Unsupported parameter"),
        ("quota", "Add credit"),
        ("credit", "Add credit"),
    ],
)
def test_a_hopeless_error_stops_at_once_and_shows_no_key(server, hosted, fault, remedy, caplog):
    caplog.set_level(logging.INFO)
    server.fault = lambda seen: fault if len(server.calls) else None
    with pytest.raises(RubricMinerError, match=remedy) as stopped:
        ask(requests(Model(hosted, concurrency=1), 50), "Echo")
    assert len(server.calls) == 2
    stored = b"".join(path.read_bytes() for path in Path(".rubric-miner").iterdir()).decode("latin-1")
    assert "w0" in stored
    assert KEY not in "".join(traceback.format_exception(stopped.value)) + caplog.text + stored


def test_a_prompt_that_breaks_the_server_fails_alone_and_is_tried_by_the_next_run(server):
    server.fault = lambda seen: "500" if seen.parts[-1].endswith("w1") else None
    assert [type(result) for result in ask(requests(Model(server.spec), 3), "Echo")] == [
        Answer,
        Failure,
        Answer,
    ]
    server.fault = in_turn()
    assert words(ask(requests(Model(server.spec), 3), "Echo")) == expected(3)


def test_an_outage_stops_the_run(server):
    server.fault = lambda seen: "500"
    with pytest.raises(RubricMinerError, match="keeps failing"):
        ask(requests(Model(server.spec, concurrency=4), 500), "Echo")
    assert len(server.calls) < 150


def test_a_server_that_is_down_is_named_without_its_password():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(RubricMinerError, match=f"Cannot reach http://{address}/v1 "):
            ask(requests(Model(f"openai:any@http://me:hunter22@{address}/v1"), 1), "Echo")


def halving(model, length):
    shorter = (lambda: halving(model, length // 2)) if length > 100 else None
    return Request(model, ("Repeat.", "x " * length + "end"), Echo, shorter=shorter)


def test_an_overflow_is_shortened_and_replays_without_a_call(server, hosted):
    server.fault = lambda seen: "overflow" if len(seen.parts[-1]) > 500 else None
    for _ in range(2):
        (answer,) = ask([halving(Model(hosted, workspace=Workspace(tries=1)), 800)], "Echo")
        assert len(answer.request.parts[-1]) == 403
        assert len(server.calls) == 3


def test_a_prompt_that_never_fits_fails_until_the_server_grows(server):
    server.fault = lambda seen: "overflow"
    (failure,) = ask([halving(Model(server.spec), 400)], "Echo")
    assert "does not fit" in failure.reason
    server.fault = in_turn()
    (answer,) = ask([halving(Model(server.spec), 400)], "Echo")
    assert len(answer.request.parts[-1]) == 803


@pytest.mark.parametrize(("context", "tokens"), [(4096, 4200), (2050, 4200), (3000, 9000)])
def test_a_silently_cut_prompt_fails(server, context, tokens):
    server.context = context
    (failure,) = ask([halving(Model(server.spec), tokens * 2)], "Echo")
    assert f"cut the prompt to {context} tokens" in failure.reason
    server.context = None
    assert words(ask([halving(Model(server.spec), tokens * 2)], "Echo")) == ["end"]


def test_a_whole_prompt_of_a_round_size_is_not_taken_for_a_cut_one(server):
    assert words(ask([halving(Model(server.spec), 4096 * 2)], "Echo")) == ["end"]
    assert len(server.calls) == 2


@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", "")])
def test_an_own_server_gets_a_key_only_when_asked(server, monkeypatch, provider, path):
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", f"x-gateway: {KEY}")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)
    monkeypatch.setenv("MINE", "my-own-key")
    ask(requests(Model(f"{provider}:a@{server.url}{path}"), 1), "Echo")
    ask(requests(Model(f"{provider}:b@{server.url}{path}", key_env="MINE"), 1), "Echo")
    ask(requests(Model(f"{provider}:c@{server.url.replace('//', '//me:pw@')}{path}"), 1), "Echo")
    sent = [seen.headers.get("authorization") for seen in server.calls]
    assert sent == [None, "Bearer my-own-key", "Basic bWU6cHc="]
    assert KEY not in str([seen.headers for seen in server.calls])


def test_a_redirect_is_not_followed(server):
    server.route = lambda *request: (307, {})
    with pytest.raises(InputError, match="redirects"):
        ask(requests(Model(server.spec), 1), "Echo")


def test_the_reason_for_a_pause_outlasts_a_later_retry(server):
    server.fault = in_turn("junk")
    model = Model(server.spec, max_tokens=10, price=(0, 1e4), workspace=Workspace(max_cost=0.12))
    with pytest.raises(Paused, match="--max-cost"):
        ask(requests(model, 2), "Echo")


def test_a_fault_in_the_check_for_a_cut_does_not_buy_the_reply_again(server):
    server.fault = in_turn(None, "429", "500")
    assert words(ask([halving(Model(server.spec), 4096 * 2)], "Echo")) == ["end"]
    assert [seen.parts[-1].endswith("end") for seen in server.calls] == [True, False, False, False]


def test_a_server_that_rejects_the_check_for_a_cut_does_not_lose_the_reply(server, hosted):
    server.fault = lambda seen: "400" if 16 in seen.body.values() else None
    assert words(ask([halving(Model(hosted), 4096 * 2)], "Echo")) == ["end"]
    assert [seen.fault for seen in server.calls] == [None, "400", None]


def test_nothing_is_bought_that_could_not_be_stored(server, hosted):
    Path("a-file").touch()
    with pytest.raises(RubricMinerError, match="Cannot use the answer store"):
        ask(requests(Model(hosted, workspace=Workspace("a-file/state")), 3), "Echo")
    assert not server.calls
