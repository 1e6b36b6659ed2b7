import json
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from rubric_miner import InputError, Judge, Model, Paused
from rubric_miner.measure import Evaluation, evaluate, read_log, sample_tasks
from rubric_miner.mine.curating import source_of
from rubric_miner.pool import load_pool
from rubric_miner.records.lessons import Dropped
from tests.loopback import Loopback
from tests.measure.judged import blind_without_lessons, fooled_by_lessons, reply, shop
from tests.scripted import diff, fenced, make_pool, stage

POOL, SMALL = make_pool(18), make_pool(6)


def run(pool=POOL, answer=reply, fault=lambda seen: None, **options):
    with Loopback(answer, fault=fault, check_shapes=False) as server:
        return evaluate(pool, Model(server.spec, price=(1, 5)), **options), server.calls


def waiting(name):
    lines = Path(f".rubric-miner/exchange/{name}/requests.jsonl").read_text().splitlines()
    return {json.loads(line)["custom_id"] for line in lines}


@pytest.mark.parametrize(
    ("answer", "effect", "words"),
    [
        (blind_without_lessons, "helps", "shop-v1 helps"),
        (fooled_by_lessons, "hurts", "shop-v1 hurts"),
        (reply, "not shown", "can't be shown"),
    ],
)
def test_the_conclusion_follows_the_paired_difference(answer, effect, words):
    evaluation, _ = run(answer=answer, library=shop())
    assert [arm.name for arm in evaluation.arms] == ["task", "task+library"]
    assert evaluation.effect == effect
    assert words in evaluation.conclusion


def test_a_few_tasks_prove_nothing_however_large_the_gain():
    evaluation, _ = run(SMALL, blind_without_lessons, library=shop())
    assert evaluation.contrast("task+library").auc.value == 0.5
    assert evaluation.effect == "not shown"


def test_every_arms_requests_are_a_judges_and_go_out_in_one_pause():
    library, model = shop(), Model("files:judge")
    for switches in (
        {},
        {"library": library, "task_criterion": False},
        {"library": library},
        {"library": library, "written_criteria": True},
    ):
        with pytest.raises(Paused):
            Judge(model, k=3, **switches).grade_all(SMALL)
    by_judges = waiting("judge")

    with pytest.raises(Paused):
        evaluate(
            SMALL, "files:judge", library=library, k=3, arms=["task", "library", "task+library", "everything"]
        )
    assert waiting("judge") == by_judges
    assert len(by_judges) == 3 * len(SMALL) + 6


def test_two_libraries_are_compared_on_the_same_rows():
    older = shop("older", ["siblings", "masking"])
    evaluation, _ = run(library=shop(), against=older, arms=["library"], output="out")
    weak, labels = evaluation.arm("library@older-v1"), {row.id: row.resolved for row in evaluation.rows}

    expected = roc_auc_score(
        [labels[grade.id] for grade in weak.grades], [grade.score for grade in weak.grades]
    )
    assert weak.auc.value == pytest.approx(expected)
    assert (weak.wrong_flagged.value, weak.right_flagged.value) == (pytest.approx(4 / 12), 0)
    assert weak.right_flagged.high > 0.2
    gain = evaluation.contrast("library", "library@older-v1").auc
    assert 0 < gain.low < gain.value == pytest.approx(1 - expected)
    assert evaluation.effect == "not tested"

    saved = Path("out/evaluation.json").read_text()
    assert Evaluation.model_validate_json(saved) == evaluation
    assert "BUG" not in saved
    log = read_log("out/library@older-v1.jsonl")
    assert {line.id: line.resolved for line in log} == labels
    assert sum(bool(line.violations) for line in log) == 4


def test_unscored_verdicts_are_no_scores_and_leave_both_sides_of_a_difference():
    def fault(seen):
        text = "".join(seen.parts)
        return "junk" if "Look for" in text and "BUG masking" in text else None

    evaluation, _ = run(fault=fault, library=shop())
    arm = evaluation.arm("task+library")
    assert (arm.unscored.value, arm.auc.n, arm.wrong_flagged.n) == (pytest.approx(2 / 24), 22, 10)
    assert [(grade.reward, grade.flagged) for grade in arm.grades if grade.score is None] == [
        (None, None)
    ] * 2
    assert (evaluation.arm("task").auc.n, evaluation.contrast("task+library").auc.n) == (24, 22)
    assert "2 unscored" in evaluation.caveats[-1]


def test_arms_that_always_fail_prove_nothing():
    def fault(seen):
        is_task_arm = seen.schema["properties"].keys() == {"notes", "violations", "1"}
        return None if is_task_arm else "junk"

    evaluation, _ = run(SMALL, fault=fault, library=shop(), arms=["all"], k=2)
    assert {(arm.auc.value, arm.unscored.value) for arm in evaluation.arms[1:]} == {(None, 1)}
    assert evaluation.effect == "not shown"


def test_only_the_oracle_sees_the_accepted_patch():
    evaluation, calls = run(SMALL, library=shop(), arms=["all"], k=2)
    assert [arm.name for arm in evaluation.arms if arm.ceiling] == ["oracle-picked", "oracle-written"]
    assert {arm.unscored.value for arm in evaluation.arms} == {0}
    seeing = [call for call in calls if "return sum(items) +" in "".join(call.parts)]
    assert len(seeing) == 2 * 6
    assert not any(fenced("patch", call.parts) for call in seeing)
    assert evaluation.arm("random").applicability.n == 2 * len(SMALL)
    assert evaluation.contrast("oracle-written", "written").ceiling


def test_a_passing_attempt_that_the_oracle_saw_is_not_scored():
    pool = [row | {"gold_patch": ""} for row in SMALL]
    pool.append(pool[2] | {"model_patch": diff("return another_right_one")})
    evaluation, calls = run(pool, arms=["oracle-written"])

    seen = {patch for call in calls for patch in fenced("accepted_patch", call.parts)}
    judged = {patch for call in calls for patch in fenced("patch", call.parts)}
    assert (len(seen), len(judged), len(evaluation.arm("oracle-written").grades)) == (2, 3, 3)
    assert not seen & judged


def test_binary_judges_are_compared_with_one_call():
    evaluation, calls = run(SMALL, library=shop(), k=3, binary=True)
    assert evaluation.contrast("task+library@binary", "task+library").auc.n == len(SMALL)
    assert evaluation.arm("task+library@binary").cost.value > 2 * evaluation.arm("task+library").cost.value
    assert sum(stage(call.parts, call.schema) == "grade" for call in calls) == len(SMALL) * (1 + 1 + 3)


def test_a_pass_rate_is_corrected_for_missed_mistakes():
    unlabelled = [row | {"resolved": None} for row in make_pool(18, start=18)]
    library = shop(mistakes=["siblings", "masking", "layering"])
    evaluation, _ = run(library=library, arms=["library"], unlabelled=unlabelled)
    passes = evaluation.arm("library").pass_rate
    assert (passes.judged.value, passes.corrected.value) == (0.75, 0.5)


@pytest.mark.parametrize("seen_as", ["sources", "probes"])
def test_tasks_that_shaped_a_library_are_refused(seen_as):
    known = load_pool(SMALL)[1]
    declined = Dropped(stage="curate", reason="no general lesson here", source=source_of(known, "curator"))
    used = shop("used", **{"probes": [known]} if seen_as == "probes" else {"dropped": [declined]})
    renamed = [row | {"instance_id": f"new-{row['instance_id']}"} for row in SMALL]
    for libraries in ({"library": used}, {"library": shop(), "against": used}):
        with pytest.raises(InputError, match=r"share 1 of their tasks with .* used-v1"):
            evaluate(renamed, "files:judge", **libraries)


def test_public_tasks_get_the_caveat():
    evaluation, _ = run([SMALL[0] | {"instance_id": "astropy__astropy-12907"}, *SMALL[1:]], arms=["task"])
    assert "1 of 8 attempts" in evaluation.caveats[0]
    assert "remember" in evaluation.caveats[0]


def test_a_sample_takes_whole_tasks_with_both_labels_first():
    attempts = load_pool(make_pool(36))

    def names(rows, limit, seed=0):
        return [task.name for task in sample_tasks(rows, limit, seed)]

    assert [len(task.attempts) for task in sample_tasks(attempts, 26)] == [2] * 12 + [1, 1]
    assert names(attempts, 10) == names(attempts[::-1], 20)[:5] != names(attempts, 10, seed=1)


@pytest.mark.parametrize(
    ("pool", "options", "words"),
    [
        (SMALL, {"arms": ["libary"]}, "no arm 'libary'"),
        (SMALL, {"arms": ["random"]}, "needs a library"),
        (SMALL[2:4], {"limit": 1}, "No whole task"),
        (SMALL[:1], {}, "all one kind"),
    ],
)
def test_what_cannot_be_evaluated_is_refused_before_any_call(pool, options, words):
    with pytest.raises(InputError, match=words):
        evaluate(pool, "files:judge", **options)
