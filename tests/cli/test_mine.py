"""The main job from the command line, through the file exchange and through a server."""

import json
from pathlib import Path

import pytest

from rubric_miner.embedding import RETRIEVAL_MODEL
from tests.scripted import answer_files, diff, make_pool

QUICK = ("--name", "shop", "--probe-count", 12, "--dedup-model", RETRIEVAL_MODEL)


def write_rows(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(autouse=True)
def pool(isolated):
    write_rows("pool.jsonl", make_pool())


def test_mine_pauses_for_files_until_every_answer_is_in(cli):
    pauses = 0
    while (ran := cli("mine", "pool.jsonl", *QUICK, "--curator", "files:batch")).code == 3 and pauses < 20:
        assert "requests.jsonl" in ran.err
        assert not Path("libraries/shop-v1").exists()
        answer_files()
        pauses += 1

    assert (ran.code, pauses > 3) == (0, True)
    assert "Published shop-v1: 6 lessons" in ran.out
    assert "Failures covered: 100%" in ran.out
    assert "optimistic" in ran.out


def test_mine_validate_drop_and_retrieve(cli, scripted_model):
    spec = scripted_model().spec
    mined = json.loads(cli("mine", "pool.jsonl", *QUICK, "--curator", spec, "--json").out)
    assert (mined["version"], mined["funnel"]["kept"]) == ("shop-v1", 6)

    write_rows("other.jsonl", make_pool(30, start=99))
    cli("probes", "build", "other.jsonl", "-o", "fresh.jsonl", "--size", 10, "--exclude", "shop")
    validated = cli("validate", "shop", "--probes", "fresh.jsonl", "--judge", spec, "--flags", "--publish")
    assert "Wrong probes flagged: 100%" in validated.out
    assert "Published shop-v2" in validated.out

    cli("library", "drop", "shop", "--category", "scope creep")
    Path("task.txt").write_text("The total is wrong.")
    found = json.loads(cli("retrieve", "shop", "--task", "task.txt", "--json").out)
    assert (found["library"], len(found["hits"])) == ("shop-v3", 5)


def test_without_a_key_mine_names_the_ways_to_go_on(cli):
    ran = cli("mine", "pool.jsonl", *QUICK)

    assert ran.code == 2
    assert all(way in ran.err for way in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "@URL", "files:NAME"))


def test_the_judges_options_apply_when_the_curator_judges(cli, scripted_model):
    served = scripted_model()
    efforts = ("--curator-effort", "high", "--judge-effort", "low")
    cli("mine", "pool.jsonl", *QUICK, "--curator", served.spec, "--no-broaden", *efforts)

    sent = {("mistake" in call.schema["properties"], call.body["reasoning_effort"]) for call in served.calls}
    assert sent == {(True, "high"), (False, "low")}


def test_a_free_curator_may_work_beside_a_priced_judge(cli, scripted_model):
    free, paid = scripted_model().spec, scripted_model().spec
    models = ("--curator", free, "--judge", paid, "--price", f"{paid}=1,1")
    funnel = json.loads(cli("mine", "pool.jsonl", *QUICK, *models, "--no-broaden", "--json").out)["funnel"]

    assert funnel["curators"][0]["cost"] == 0 < funnel["judge_cost"]


def test_categories_are_read_as_people_save_them(cli):
    Path("kinds.txt").write_bytes(b"\xef\xbb\xbfAPI drift: an interface moves\r\n\r\n")
    command = ("mine", "pool.jsonl", *QUICK, "--curator", "files:batch", "--categories", "kinds.txt")
    cli(*command)
    requests = Path(".rubric-miner/exchange/batch/requests.jsonl").read_text()
    assert "- api drift: an interface moves\\n" in requests

    Path("kinds.txt").write_text("api drift: moves\nno meaning given\n")
    assert "kinds.txt, line 2" in cli(*command).err


def test_judge_prints_verdicts_or_only_what_an_agent_may_see(cli, scripted_model):
    Path("task.txt").write_text("The total is wrong.")
    Path("fix.diff").write_text(diff("return 7  # BUG emptiness"))
    command = ("judge", "--task", "task.txt", "--patch", "fix.diff", "--judge", scripted_model().spec)
    command += ("--written-criteria",)

    assert "It returns a constant." in cli(*command).out
    assert json.loads(cli(*command, "--json").out)["reward"] == 0.75
    assert cli(*command, "--channel", "titles").out == "Reward: 0.75\nViolated: The patch resolves the task\n"


def test_judge_prints_every_verdict_and_fails_if_one_is_unscored(cli, scripted_model):
    served = scripted_model(grade=lambda parts: {"junk": 1} if "basket 1 " in parts[1] else None)
    write_rows("few.jsonl", make_pool(3))
    ran = cli("judge", "--attempts", "few.jsonl", "--judge", served.spec, "--json")

    assert [json.loads(line)["score"] is None for line in ran.out.splitlines()] == [False, True, False, False]
    assert (ran.code, "1 of 4 verdicts are unscored" in ran.err) == (1, True)
