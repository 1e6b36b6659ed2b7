import json
from pathlib import Path

import pytest

from rubric_miner import InputError, Model, Paused, Workspace
from rubric_miner.judge import check
from rubric_miner.records.findings import Case, Criterion
from tests.scripted import answer_files, diff, fenced

CASE = Case("case", {"task": "The total is wrong.", "patch": diff("return 1")})


def situations(count, title="Title"):
    return [
        Criterion(id=f"c{n}", title=title, text="Unsent.", applies_when=f"Situation {n}.").situation()
        for n in range(count)
    ]


def test_a_probe_sends_and_keys_on_only_the_situation(scripted_model):
    served = scripted_model()
    (before,) = check([(CASE, situations(5))], served.model)
    (after,) = check([(CASE, situations(7, title="Reworded"))], served.model)

    assert [finding.applies for finding in after[:5]] == [finding.applies for finding in before]
    assert fenced("situations", served.asked[1][0]) == ["1. Situation 5.\n2. Situation 6."]
    assert "Unsent" not in str(served.asked)


@pytest.mark.parametrize("bad", [{"1": True}, {"1": True, "2": True, "3": True}, {"1": True, "2": None}])
def test_a_missing_extra_or_unreadable_item_costs_only_its_own_call(scripted_model, bad):
    served = scripted_model(probe=lambda parts: bad if "Situation 2" in parts[1] else None)
    (findings,) = check([(CASE, situations(6))], served.model, chunk=2)

    assert [finding.status == "failed" for finding in findings] == [False, False, True, True, False, False]
    assert findings[2].applies is None
    assert len(served.asked) == 2 + 3


def test_a_partial_answer_does_not_reshuffle_the_rest():
    requests = Path(".rubric-miner/exchange/judge/requests.jsonl")

    def waiting():
        with pytest.raises(Paused):
            check([(CASE, situations(10))], Model("files:judge"), chunk=3)
        return [json.loads(line)["custom_id"] for line in requests.read_text().splitlines()]

    first = waiting()
    answer_files(only=first[1:2])
    assert waiting() == [first[0], *first[2:]]


def test_a_criterion_is_shown_only_the_texts_that_it_sees(scripted_model):
    served = scripted_model()
    criteria = [
        Criterion(id="a", title="A", text="A.", sees=("patch",)),
        Criterion(id="b", title="B", text="B."),
    ]
    check([(CASE, criteria)], served.model)

    assert sorted(len(fenced("task", parts)) for parts, _ in served.asked) == [0, 1]


def test_a_situation_that_lessons_share_is_asked_once(scripted_model):
    served = scripted_model()
    twins = [Criterion(id=name, title=name, text=name, applies_when="Shared.").situation() for name in "ab"]
    (findings,) = check([(CASE, twins)], served.model)

    assert fenced("situations", served.asked[0][0]) == ["1. Shared."]
    assert [(each.criterion, each.applies) for each in findings] == [(n, findings[0].applies) for n in "ab"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("probes.txt", "A\n=====\nB", "replaces no prompt"),
        ("probe.txt", "A\n===== \n{{ texts.task | show('task') }}", "must `show` the patch"),
        ("probe.txt", "A\n=====\n{{ texts.task | show }}", "probe.txt"),
        ("probe.txt", "A\n=====\n{{ lesson }}", "'lesson' is undefined"),
    ],
)
def test_a_faulty_replacement_prompt_is_refused(tmp_path, name, text, cause):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / name).write_text(text)

    with pytest.raises(InputError, match=cause):
        check([(CASE, situations(1))], Model("files:x", workspace=Workspace(prompts=tmp_path / "prompts")))
