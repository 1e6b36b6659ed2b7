import itertools
import math
import os

import pytest

from rubric_miner import Model, Workspace
from rubric_miner.scorecard import ScorecardJudge
from tests.scorecard.cards import SCALE, card, placing, question


def tokens(*before, **odds):
    """A reply's first tokens, the last of which is the level. The first of `odds` was chosen."""
    top = [{"token": token, "logprob": math.log(p)} for token, p in odds.items()]
    return [
        *({"token": token, "logprob": 0, "top_logprobs": []} for token in before),
        top[0] | {"top_logprobs": top},
    ]


def rate(model, reply="LEVELS 0 .9 .1", **options):
    return ScorecardJudge(card(SCALE), model, **options).grade_texts(reply=reply).findings[0]


@pytest.mark.parametrize(
    "given",
    [
        tokens('{"', "level", '":', " ", **{"1": 0.285, "2": 0.215, "7": 0.2, "12": 0.1, "one": 0.2}),
        tokens("```", "json\n", '{"level": ', **{"1": 0.57, "2": 0.43}),
        tokens('{"level":', **{" 1": 0.5, "1": 0.07, " 2,": 0.43}),
    ],
)
def test_logprobs_are_used_and_survive_a_recording(server, given):
    server.tokens = given
    model = Model(server.spec)
    rating = rate(model, "LEVELS 0 9 1")
    assert (rating.method, rating.levels, rating.expected) == ("logprobs", (0, 0.57, 0.43), 1.43)
    model.workspace.store.export("answers.jsonl")
    elsewhere = Workspace("elsewhere", offline=True)
    elsewhere.store.load("answers.jsonl")
    assert rate(Model(server.spec, workspace=elsewhere), "LEVELS 0 9 1") == rating


@pytest.mark.parametrize(
    "given", [None, tokens("Say level", " ", **{"2": 1}), [{"token": None}], tokens('{"level": ', **{"0": 1})]
)
def test_stated_probabilities_stand_in_for_missing_or_unrelated_logprobs(server, given):
    server.tokens = given
    rating = rate(server.spec)
    assert (rating.method, rating.expected, len(server.calls)) == ("stated", 1.1, 1)


def test_a_server_that_refuses_logprobs_is_asked_without(server):
    server.refuses = True
    assert rate(server.spec).method == "stated"


@pytest.mark.parametrize(
    ("spec", "asked"),
    [("openai:gpt-4.1", True), ("openai:gpt-6.1-terra", False), ("anthropic:claude-haiku-5-5", False)],
)
def test_only_models_that_have_logprobs_are_asked_for_them(server, monkeypatch, spec, asked):
    server.host(monkeypatch)
    rate(spec)
    assert ("logprobs" in server.calls[0].body) == asked


def test_other_requests_ask_for_none(server):
    ScorecardJudge(card(question("typos")), server.spec).grade_texts(reply="Hello")
    rate(server.spec, probabilities="stated")
    assert [call.body.get("logprobs") for call in server.calls] == [None, None]


def test_sampled_probabilities_are_the_shares_of_the_votes(server):
    votes = itertools.cycle([[0, 0.6, 0.4]] * 3 + [[0, 0.4, 0.6]] * 2)
    server.answer = lambda parts, schema: placing(next(votes))
    rating = rate(server.spec, probabilities="sampled")
    assert (rating.method, rating.levels, len(server.calls)) == ("sampled", (0, 0.6, 0.4), 5)


def check_real_logprobs(model):
    rating = rate(model, "We are very sorry for the delay.")
    assert rating.error is None
    assert rating.method == "logprobs" and sum(rating.levels) == pytest.approx(1, abs=1e-4)
    assert all(0 < probability < 1 for probability in rating.levels)
    assert rate(model, "It is your own fault.").levels != rating.levels


@pytest.mark.live
def test_a_real_server_gives_logprobs():
    if not (url := os.environ.get("LLAMA_SERVER_URL")):
        pytest.skip("set LLAMA_SERVER_URL, such as http://127.0.0.1:8080/v1")
    check_real_logprobs(Model(f"openai:small@{url}", max_tokens=200, workspace=Workspace(tries=6)))


@pytest.mark.slow
def test_a_model_in_this_process_gives_logprobs():
    spec = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    check_real_logprobs(Model(spec, max_tokens=200))
