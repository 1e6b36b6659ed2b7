from pathlib import Path

import pytest

from rubric_miner.measure import Evaluation
from rubric_miner.pool import load_pool, write_pool
from tests.loopback import Loopback
from tests.measure.judged import blind_without_lessons, shop
from tests.scripted import make_pool


@pytest.fixture(autouse=True)
def inputs(isolated):
    write_pool(load_pool(make_pool(18)), "pool.jsonl")
    shop()


def test_the_report_ends_in_one_sentence(cli):
    with Loopback(blind_without_lessons) as server:
        command = ("evaluate", "pool.jsonl", "--judge", server.spec, "--library", "shop")
        table, as_json, markdown = cli(*command), cli(*command, "--json"), cli(*command, "--markdown")

    evaluation = Evaluation.model_validate_json(as_json.out)
    assert table.out.splitlines()[-1] == evaluation.conclusion
    assert evaluation.effect == "helps"
    assert "| task+library - task | +0.500" in markdown.out
    assert len(server.calls) == 2 * 24


def test_a_batch_runner_gets_the_sampled_requests(cli):
    ran = cli("evaluate", "pool.jsonl", "--judge", "files:batch", "--library", "shop", "--limit", 6)
    assert (ran.code, ran.out) == (3, "")
    assert "12 request(s)" in ran.err


def test_logs_never_replace_the_pool(cli):
    Path("pool.jsonl").rename("task.jsonl")
    ran = cli("evaluate", "task.jsonl", "--judge", "files:batch", "-o", ".")
    assert ran.code == 2
    assert "would overwrite" in ran.err


@pytest.mark.parametrize("name", ["task.jsonl", "evaluation.json"])
def test_only_an_earlier_evaluation_is_replaced(cli, scripted_model, name):
    command = ("evaluate", "pool.jsonl", "--judge", scripted_model().spec, "--arm", "task", "-o", "out")
    assert (cli(*command).code, cli(*command).code) == (0, 0)
    Path("out", name).write_text('{"mine": 1}')
    assert (cli(*command).code, Path("out", name).read_text()) == (2, '{"mine": 1}')


def test_a_judge_that_scores_nothing_fails_and_keeps_the_earlier_results(cli, scripted_model):
    command = ("evaluate", "pool.jsonl", "--arm", "task", "--limit", 4, "-o", "out", "--judge")
    cli(*command, scripted_model().spec)
    earlier = Path("out/evaluation.json").read_text()
    with Loopback(lambda *_: {}) as broken:
        ran = cli(*command, broken.spec)
    assert (ran.code, ran.out, Path("out/evaluation.json").read_text()) == (1, "", earlier)
    assert "malformed" in ran.err
