from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.models import DryRun, Model, Request, Workspace, ask, estimate, money
from rubric_miner.models.completion import Usage
from rubric_miner.records.errors import InputError, Paused
from tests.models.echo import LONG_PREFIX, Echo, expected, in_turn, requests, words


def test_prices_of_cached_and_batch_tokens(hosted):
    usage = Usage(input=10_000, output=1_000, cache_read=2_000, cache_write=3_000)
    dollars = (5_000 * 2 + 2_000 * 0.1 + 3_000 * 2.5 + 1_000 * 10) / 1e6
    assert money.cost(Model(hosted), usage) == pytest.approx(dollars)
    assert money.cost(Model(hosted), usage, batch=True) == pytest.approx(dollars / 2)


@given(st.text(min_size=1), st.floats(0, 1), st.integers(0, 25_000))
def test_no_reply_costs_more_than_was_held(text, cached, output):
    request = Request(Model("anthropic:claude-sonnet-5-6"), ("Repeat.", text), Echo)
    tokens = len(text.encode())
    usage = Usage(tokens, output, cache_write=int(tokens * cached))
    assert money.cost(request.model, usage) <= money.worst_case(request)


@pytest.mark.parametrize("batch", [False, True])
def test_the_budget_pauses_before_it_is_passed_and_a_rerun_goes_on(server, hosted, batch):
    runs = []
    while len(server.calls) < 30:
        workspace = Workspace(max_cost=0.02, batch=batch)
        model = Model(hosted, max_tokens=10, workspace=workspace)
        asked = [Request(model, ("Repeat.", f"{'x ' * 1000}w{number}"), Echo) for number in range(30)]

        def attempt(some):
            with suppress(Paused):
                ask(some, "Echo")

        with ThreadPoolExecutor(2) as threads:
            list(threads.map(attempt, [asked[::2], asked[1::2]]))
        runs.append(money.Budget.of(workspace).spent)
        assert 0 < runs[-1] <= 0.02
    answers = ask(asked, "Echo")
    assert words(answers) == expected(30) and len(server.calls) == 30
    assert sum(runs) == pytest.approx(sum(answer.cost for answer in answers))
    assert batch or len(runs) > 1


@pytest.mark.parametrize("batch", [False, True])
def test_a_budget_too_small_for_one_call_makes_none(server, hosted, batch):
    with pytest.raises(Paused, match=r"--max-cost \$0.1,"):
        ask(requests(Model(hosted, workspace=Workspace(max_cost=0.1, batch=batch)), 3), "Echo")
    assert not server.calls


def test_an_unknown_hosted_model_needs_a_price_before_any_call(server):
    with pytest.raises(InputError, match="--price unheard-of=IN,OUT"):
        ask(requests(Model(server.spec), 1) + requests(Model("openai:unheard-of"), 1), "Echo")
    assert not server.calls
    (answer,) = ask(requests(Model("openai:unheard-of", price=(1e3, 10)), 1), "Echo")
    assert answer.cost == pytest.approx((4 * 1e3 + 4 * 10) / 1e6)


def test_an_own_server_is_free_whatever_its_model_is_called(server):
    model = Model(f"openai:gpt-6.2-sol@{server.url}/v1", workspace=Workspace(max_cost=0))
    assert ask(requests(model, 1), "Echo")[0].cost == 0


def test_a_dry_run_estimates_only_what_is_missing_without_a_key(server, hosted, monkeypatch):
    ask(requests(Model(hosted), 2, LONG_PREFIX), "Echo")
    monkeypatch.delenv(Model(hosted).key_variable)
    with pytest.raises(DryRun) as dry_run:
        ask(requests(Model(hosted, workspace=Workspace(dry_run=True)), 10, LONG_PREFIX), "Echo")
    (row,) = dry_run.value.estimates
    assert (row.stage, row.model, row.calls, len(server.calls)) == ("Echo", hosted, 8, 2)
    assert row.input_tokens == pytest.approx(8 * len(LONG_PREFIX) / 3.5, rel=0.02)
    output = row.output_tokens * 10e-6
    assert output < row.cost < output + row.input_tokens * 2e-6 / 3


def test_an_estimate_without_a_price_says_so():
    assert estimate(requests(Model("openai:unheard-of"), 1), "Echo")[0].cost is None


@pytest.mark.parametrize(("fault", "calls"), [("reset", 1), ("html", 1), ("500", 2)])
def test_a_call_whose_reply_went_missing_counts_against_the_budget(server, hosted, fault, calls):
    server.fault = in_turn(fault)
    with suppress(Paused):
        ask(requests(Model(hosted, workspace=Workspace(max_cost=0.4)), 1), "Echo")
    assert len(server.calls) == calls


def test_a_server_that_charges_is_told_the_cap_that_the_budget_assumes(server):
    ask(requests(Model(server.spec), 1) + requests(Model(server.spec, price=(1, 1)), 1, sample=1), "Echo")
    assert {seen.body.get("max_tokens") for seen in server.calls} == {None, 25_000}


@pytest.mark.parametrize("cap", [None, "many", 0])
def test_the_extra_body_cannot_take_the_cap_away(cap):
    with pytest.raises(InputError, match="token cap"):
        Model("openai:gpt-6.2-sol", extra_body={"max_completion_tokens": cap})
    assert Model("openai:gpt-6.2-sol", extra_body={"max_completion_tokens": None, "max_tokens": 7}).cap == 7
