import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner import InputError, Library
from rubric_miner.measure import read_log
from rubric_miner.records.findings import Rating
from rubric_miner.scorecard import Scorecard, ScorecardJudge, guidance, lint_scorecard
from tests.scorecard.cards import SCALE, answer, card, placing, question
from tests.scripted import diff

EXAMPLES = Path(__file__).parents[2] / "examples" / "scorecards"
LIBRARY = Path(__file__).parents[1] / "library" / "fixtures" / "base-v1"


def test_a_scale_gives_its_expected_level_and_confidence(server):
    verdict = ScorecardJudge(card(SCALE), server.spec).grade_texts(reply="LEVELS 0 .57 .43")
    (rating,) = verdict.findings
    assert (rating.levels, rating.expected, rating.confidence) == ((0, 0.57, 0.43), 1.43, 0.355)
    assert (rating.method, rating.status, verdict.outcome) == ("stated", "needs a person", "needs a person")


@pytest.mark.parametrize(
    ("spread", "gate", "outcome"),
    [
        ("0 .1 .9", 0.5, "pass"),
        ("0 .9 .1", 0.5, "fail"),
        ("0 .38 .62", 0.5, "needs a person"),
        ("0 .38 .62", 0, "pass"),
        ("0 .57 .43", 0, "fail"),
        ("0 .5 .5", 0, "pass"),
    ],
)
def test_pass_line_and_gate(server, spread, gate, outcome):
    judge = ScorecardJudge(card(SCALE | {"gate": gate}), server.spec)
    assert judge.grade_texts(reply=f"LEVELS {spread}").outcome == outcome


@given(st.lists(st.integers(0, 100), min_size=2, max_size=10).filter(any))
def test_moving_probability_up_never_lowers_a_rating(weights):
    def rating(counts):
        levels = tuple(count / sum(counts) for count in counts)
        return Rating(case="", criterion="", applies=1, levels=levels, pass_line=1, gate=0, method="stated")

    before, after = rating(weights), rating([0, weights[0] + weights[1], *weights[2:]])
    assert 0 <= before.expected <= after.expected <= len(weights) - 1
    assert 0 <= before.confidence <= 1 and after.risk <= before.risk


def test_weights_and_thresholds_are_applied_in_code(server):
    def grade(**rude):
        criteria = question("typos", weight=731), question("rudeness", weight=269, **rude)
        return ScorecardJudge(card(*criteria), server.spec).grade_texts(reply="BUG rudeness")

    assert (grade().score, grade().outcome) == (0.731, "pass")
    hard = grade(threshold=0.5)
    assert (hard.score, hard.weighted, hard.outcome, hard.missed) == (0, 0.731, "fail", ("rudeness",))
    assert hard.feedback().endswith("Below its hard threshold: Is it free of rudeness?\nOutcome: fail")
    (prompt,) = server.prompts()
    assert "731" not in prompt


def test_a_sure_hard_failure_needs_no_person(server):
    judge = ScorecardJudge(card(SCALE, question("rudeness", threshold=0.5)), server.spec)
    assert judge.grade_texts(reply="BUG rudeness LEVELS 0 .5 .5").outcome == "fail"


def test_what_does_not_apply_has_no_weight(server):
    criteria = question("typos"), question("rudeness"), question("dates", applies_when="Never.", weight=50)
    assert ScorecardJudge(card(*criteria), server.spec).grade_texts(reply="BUG typos").score == 0.5


def test_each_criterion_sees_its_own_texts_and_examples(server):
    shown = {"text": "Calm down.", "verdict": "no", "why": "It scolds."}
    criteria = question("rudeness", sees=["reply"], examples=[shown]), question("promises")
    ScorecardJudge(card(*criteria, context={"policy": "No refunds."}), server.spec).grade_texts(reply="Hello")
    rude, promises = sorted(server.prompts(), key=lambda prompt: "promises" in prompt)
    assert "It scolds." in rude and "No refunds." not in rude
    assert "It scolds." not in promises and "No refunds." in promises


def test_a_check_makes_no_call_and_a_broken_one_is_no_grade(server):
    def grade(check):
        scorecard = Scorecard.load(card({"id": "short", "check": "short"}), {"short": check})
        return ScorecardJudge(scorecard, server.spec, evidence=True).grade_texts(reply="Hello")

    assert grade(lambda texts: len(texts["reply"]) < 9).outcome == "pass"
    assert grade(lambda texts: len(texts["reply"]) < 3).outcome == "fail"
    for broken in (lambda texts: texts["nothing"], lambda texts: None):
        verdict = grade(broken)
        assert (verdict.score, verdict.outcome) == (None, None) and "short raised" in verdict.error
    assert not server.calls


@pytest.mark.parametrize("spread", ["0 0 0", ".9 .9 .9", "0 0 1.2"])
def test_probabilities_that_do_not_add_up_are_no_grade(server, spread):
    verdict = ScorecardJudge(card(SCALE), server.spec).grade_texts(reply=f"LEVELS {spread}")
    assert (verdict.score, verdict.outcome) == (None, None) and "add up" in verdict.error


def test_a_library_lesson_takes_a_weight(server):
    lesson = Library.load(LIBRARY).lessons[0]
    path = card({"id": lesson.id, "library": str(LIBRARY), "weight": 3}, question("typos"))
    verdict = ScorecardJudge(path, server.spec).grade_texts(reply="BUG typos")
    assert verdict.score == 0.75 and lesson.prevents in server.prompts()[0]
    assert lesson.title in guidance(path)
    with pytest.raises(InputError, match=r"line 5: .* has no lesson gone"):
        Scorecard.load(card({"id": "gone", "library": str(LIBRARY)}))


def test_an_empty_patch_fails_without_a_call(server):
    judge = ScorecardJudge(card(SCALE, inputs=["task", "patch"], pass_score=0), server.spec)
    assert judge.grade("Fix it.", "").outcome == "fail" and not server.calls


def test_the_command_grades_and_ranks_any_text(cli, server):
    Path("a.txt").write_text("LEVELS 0 1 0")
    Path("b.txt").write_text("LEVELS 0 0 1")
    arguments = "judge", "--scorecard", card(SCALE), "--judge", server.spec
    ran = cli(*arguments, "--text", "reply=a.txt", "--text", "reply=b.txt", "--rank", "--json")
    verdicts = list(map(json.loads, ran.out.splitlines()))
    assert [(v["id"], v["outcome"]) for v in verdicts] == [("b.txt", "pass"), ("a.txt", "fail")]
    assert verdicts[0]["findings"][0]["expected"] == 2
    Path("log.jsonl").write_text(ran.out)
    assert [line.findings[0].status for line in read_log("log.jsonl")] == ["met", "violated"]
    for wrong, message in ((["--text", "answer=a.txt"], "takes reply"), ([], "--text reply=FILE")):
        ran = cli(*arguments, *wrong)
        assert ran.code == 2 and message in ran.err


@pytest.mark.parametrize("name", ["error-handling", "conventions", "front-end-design"])
def test_the_shipped_scorecards_run(cli, server, name):
    Path("task").write_text("Sell tea.")
    Path("work").write_text(diff("pass  # LEVELS 0 0 1") + "+except:\n+<img src=tea.png>\n")
    texts = ["--task", "task", "--patch", "work"]
    if name == "front-end-design":
        texts = ["--text", "brief=task", "--text", "page=work"]
    path = EXAMPLES / f"{name}.yaml"
    assert cli("scorecard", "lint", path).code == 0
    ran = cli(
        "judge", "--scorecard", path, "--checks", EXAMPLES / "checks.py", "--judge", server.spec, *texts
    )
    expected = {"error-handling": "pass, score 0.86", "conventions": "pass, score 1.00"}
    assert ran.out.startswith(f"work: {expected.get(name, 'fail, score 0.00')}")


def test_a_violation_at_an_even_chance_misses_its_threshold(server):
    server.answer = lambda parts, schema: (
        answer(parts, schema)
        | {
            "1": {"applies": 1, "violated": 0.5},
            "violations": [{"criterion": 1, "reason": "It may scold.", "quote": "Hello", "location": ""}],
        }
    )
    path = card(question("rudeness", threshold=0.5), question("typos"))
    verdict = ScorecardJudge(path, server.spec).grade_texts(reply="Hello")
    assert (verdict.findings[0].status, verdict.outcome, verdict.score) == ("violated", "fail", 0)


def test_violations_alone_never_pass(server):
    server.answer = lambda *_: {"notes": "", "violations": [], "1": {"applies": 1, "violated": 0.5}}
    verdict = ScorecardJudge(card(question("rudeness")), server.spec).grade_texts(reply="Hm.")
    assert (verdict.score, verdict.pass_score, verdict.outcome) == (0.5, 0.5, "fail")


def test_a_level_that_its_own_probabilities_rule_out_is_no_grade(server):
    server.answer = lambda *_: placing([0, 0.05, 0.95]) | {"level": 0}
    verdict = ScorecardJudge(card(SCALE), server.spec).grade_texts(reply="Your fault.")
    assert (verdict.score, verdict.outcome) == (None, None)


def test_a_criterion_that_cannot_see_the_work_is_refused():
    path = card(question("promises", sees=["policy"]), context={"policy": "No refunds."})
    with pytest.raises(InputError, match="promises cannot see reply"):
        Scorecard.load(path)
    assert [problem.rule for problem in lint_scorecard(path)] == ["context"]


@pytest.mark.parametrize(
    ("texts", "cause"), [({"reply": " "}, "is empty"), ({"reply": "Hi.", "policy": "None."}, "not policy")]
)
def test_texts_that_would_go_unjudged_are_refused(server, texts, cause):
    with pytest.raises(InputError, match=cause):
        ScorecardJudge(card(question("rudeness")), server.spec).grade_texts(**texts)


def test_a_location_gives_nothing_of_a_reference_away(server):
    found = {"criterion": 1, "reason": "", "quote": "", "location": "shop/tax.py::round_half"}
    server.answer = lambda *_: {"notes": "", "violations": [found], "1": {"applies": 1, "violated": 1}}
    judge = ScorecardJudge(card(question("drift"), inputs=["task", "reference", "patch"]), server.spec)
    reference = diff("return round_half(items)", "shop/tax.py")
    verdict = judge.grade_texts(task="Totals drift.", reference=reference, patch=diff("pass"))
    assert verdict.violations and "tax" not in verdict.feedback("location")


def test_a_check_may_return_numpy_s_truth(server):
    scorecard = Scorecard.load(card({"id": "short", "check": "short"}), {"short": lambda _: np.mean([1]) < 3})
    assert ScorecardJudge(scorecard, server.spec).grade_texts(reply="Hi.").outcome == "pass"
