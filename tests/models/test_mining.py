"""The real `mine`, as the door's hardest customer."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from rubric_miner.embedding import RETRIEVAL_MODEL
from rubric_miner.library import Library
from rubric_miner.mine import Settings, mine
from rubric_miner.mine.estimate import stop_if_dry_run
from rubric_miner.mine.preparing import prepare
from rubric_miner.models import DryRun, Model, Workspace
from rubric_miner.records.digests import digest
from tests.loopback import REPLY_FAULTS, TRANSPORT_FAULTS, Loopback
from tests.scripted import make_pool, reply


def write_pool(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("broaden", [True, False])
def test_a_dry_run_projects_every_stage_without_a_call(scripted_model, broaden):
    served = scripted_model()
    options = {"probe_count": 12, "dedup_model": RETRIEVAL_MODEL, "broaden": broaden}
    model = served.with_settings(price=(2, 10), workspace=Workspace(dry_run=True))
    with pytest.raises(DryRun) as dry_run:
        stop_if_dry_run(prepare(make_pool(), [model], None, None, None, Settings(**options)), [])
    calls = {row.stage: row.calls for row in dry_run.value.estimates}
    assert not served.calls and ("Broadening" in calls) == broaden
    assert all(row.cost > 0 for row in dry_run.value.estimates)

    mine(make_pool(), "shop", served.model, **options)
    assert calls["Drafting lessons"] == served.stages()["curate"]
    assert 0.5 < sum(calls.values()) / len(served.calls) < 2


@pytest.mark.slow
def test_faults_and_kills_change_nothing_and_no_stored_answer_is_bought_again(monkeypatch):
    write_pool("pool.jsonl", make_pool(90))
    chance = random.Random(0)

    def start(folder):
        Path(folder).mkdir(exist_ok=True)
        command = [sys.executable, "-m", "rubric_miner", "mine", "../pool.jsonl", "--name", "shop"]
        command += [
            "--curator",
            "openai:gpt-6.2-sol",
            "--judge",
            "anthropic:claude-haiku-5-5",
            "--tries",
            "9",
        ]
        command += ["--probe-count", "20", "--chunk", "8", "--dedup-model", RETRIEVAL_MODEL]
        for role in ("curator", "judge"):
            command += [f"--{role}-timeout", "2", f"--{role}-concurrency", "4"]
        return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)

    with Loopback(reply, latency=0.01) as server:
        server.host(monkeypatch)
        assert start("calm").wait() == 0
        needed = set(map(_key, server.calls))
        server.calls.clear()
        faults = (*TRANSPORT_FAULTS, *REPLY_FAULTS)
        server.fault = lambda seen: chance.choice(faults) if chance.random() < 0.2 else None

        store, answered = Workspace("rough/.rubric-miner").store, set()
        for kill in range(21):
            first = len(server.calls)
            run = start("rough")
            if kill < 20:
                # After a random number of calls, so that no kill is wasted on Python's start-up.
                goal = first + chance.randint(1, len(needed) // 14)
                while len(server.calls) < goal and run.poll() is None:
                    time.sleep(0.005)
                time.sleep(chance.uniform(0, 0.03))
                run.send_signal(signal.SIGINT if kill % 4 == 3 else signal.SIGKILL)
            assert (run.wait(timeout=300) == 0) == (kill == 20)
            assert answered.isdisjoint(map(_key, server.calls[first:]))
            answered = _answered(store, server.calls)

    calm, rough = (Library.load(f"{folder}/libraries/shop-v1") for folder in ("calm", "rough"))
    assert rough.lessons == calm.lessons and rough.dropped == calm.dropped
    assert all(lesson.probe_results.strip("01") == "" for lesson in rough.lessons)
    assert answered == needed
    injected = Counter(seen.fault for seen in server.calls if seen.fault)
    assert injected.keys() == set(faults)
    print(f"{len(needed)} calls needed, {len(server.calls)} made, {injected.total()} faulty")


def _key(seen):
    return digest(Model(f"{seen.provider}:{seen.body['model']}").identity, seen.parts, seen.schema, 0)[:40]


def _answered(store, calls):
    """The keys whose right reply is in the store."""
    right = {_key(seen): json.dumps(reply(seen.parts, seen.schema)) for seen in calls}
    stored = store.replies(right)
    return {key for key, tries in stored.items() if any(each.text == right[key] for each in tries.values())}


@pytest.mark.live
def test_mine_and_validate_against_a_real_server(cli):
    """A model this small tests the plumbing and not the lessons, so nothing is dropped for quality."""
    if not (url := os.environ.get("LLAMA_SERVER_URL")):
        pytest.skip("set LLAMA_SERVER_URL, such as http://127.0.0.1:8080/v1")
    spec = f"openai:small@{url}"
    write_pool("pool.jsonl", make_pool(3))
    write_pool("probes.jsonl", make_pool(2, start=3))
    write_pool("fresh.jsonl", make_pool(2, start=6))
    arguments = [
        "mine",
        "pool.jsonl",
        "--name",
        "live",
        "--probes",
        "probes.jsonl",
        "--curator",
        spec,
        "--json",
    ]
    arguments += ["--no-lint", "--no-broaden", "--floor", "0", "--dedup-model", RETRIEVAL_MODEL]
    arguments += ["--curator-max-tokens", "500", "--curator-concurrency", "1", "--tries", "6"]
    # Left alone, it repeats itself up to the cap, or finds no lesson.
    sampling = {"repeat_penalty": 1.2, "logit_bias": [["null", False], [" null", False]]}
    arguments += ["--curator-extra-body", json.dumps(sampling)]

    mined = cli(*arguments)
    assert mined.code == 0, mined.err
    assert all(lesson.probe_counts[1] == 2 for lesson in Library.load("live").lessons)
    assert json.loads(cli(*arguments, "--offline").out) == json.loads(mined.out)

    validated = cli("validate", "live", "--probes", "fresh.jsonl", "--judge", spec, "--json")
    assert validated.code == 0, validated.err
    assert 0 <= json.loads(validated.out)["mean_applicability"] <= 1
    print(mined.err, mined.out, validated.err, validated.out)


def test_a_dry_run_of_one_round_says_so(cli):
    write_pool("pool.jsonl", make_pool(3))
    ran = cli("judge", "--attempts", "pool.jsonl", "--judge", "anthropic:claude-haiku-5-5", "--dry-run")
    assert ran.code == 0 and "next round of calls only" in ran.err


def test_one_key_variable_is_not_sent_to_two_servers(cli, scripted_model, monkeypatch):
    write_pool("pool.jsonl", make_pool())
    one, other = scripted_model(), scripted_model()
    monkeypatch.setenv("MINE", "my-own-key")
    curators = ("--curator", one.spec, "--curator", other.spec, "--curator-key-env", "MINE")
    ran = cli("mine", "pool.jsonl", "--name", "shop", *curators)
    assert ran.code == 2 and "one key to the servers of both" in ran.err
    assert not one.calls and not other.calls
