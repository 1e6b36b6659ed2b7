import itertools
import json
from pathlib import Path

import pytest

from rubric_miner import InputError, Judge
from rubric_miner.measure import consistency
from rubric_miner.records.findings import Case
from rubric_miner.scorecard import ScorecardJudge
from tests.scorecard.cards import SCALE, Server, card, placing, question
from tests.scripted import diff, fenced, make_pool

REFERRALS = Path("needs-a-person.jsonl")


def judge_replies(cli, server, *spreads):
    for number, spread in enumerate(spreads):
        Path(f"{number}.txt").write_text(f"LEVELS {spread}")
    texts = [word for number in range(len(spreads)) for word in ("--text", f"reply={number}.txt")]
    return cli("judge", "--scorecard", card(SCALE), "--judge", server.spec, *texts)


def label(*labels):
    rows = map(json.loads, REFERRALS.read_text().splitlines())
    lines = [
        json.dumps(row | {"label": given, "note": "mine"}) for row, given in zip(rows, labels, strict=True)
    ]
    REFERRALS.write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))


def test_doubts_go_to_a_file_and_labels_come_back(cli, server):
    spreads = ["0 .57 .43", "0 .38 .62", "0 0 1", ".5 .5 0", "0 .4 .6"]
    assert "4 grade(s) need a person" in judge_replies(cli, server, *spreads).err
    first = json.loads(REFERRALS.read_text().splitlines()[0])
    assert (first["label"], first["probabilities"], first["texts"]) == (
        None,
        [0, 0.57, 0.43],
        {"reply": "LEVELS 0 .57 .43"},
    )
    assert "has a label yet" in cli("evaluate", REFERRALS).err

    label(" Pass", 1, False, None)
    assert "2 grade(s) need a person" in judge_replies(cli, server, *spreads, "0 .5 .5").err
    assert REFERRALS.read_text().count('"mine"') == 4
    result = json.loads(cli("evaluate", REFERRALS, "--json").out)
    (line,) = result["lines"]
    bands = {band: (share["count"], share["n"]) for band, share in line["disagreement"].items()}
    assert bands == {"far below": (0, 1), "just below": (1, 1), "just above": (1, 1), "far above": (0, 0)}
    assert [point["value"] for point in line["disputes"]] == [1.43, 1.62] and result["unlabelled"] == 2
    assert "may ask too much" in cli("evaluate", REFERRALS).out

    moved = card(SCALE | {"pass_line": 1.4})
    again = json.loads(cli("evaluate", REFERRALS, "--scorecard", moved, "--judge", server.spec, "--json").out)
    assert [point["value"] for point in again["lines"][0]["disputes"]] == [1.62]


@pytest.mark.parametrize("wrong", ["maybe", 3, 1.5])
def test_a_bad_label_is_named_and_nothing_is_overwritten(cli, server, wrong):
    judge_replies(cli, server, "0 .5 .5")
    label(wrong)
    before = REFERRALS.read_bytes()
    for ran in (cli("evaluate", REFERRALS), judge_replies(cli, server, "0 .6 .4")):
        assert ran.code == 2 and "line 1" in ran.err
    assert REFERRALS.read_bytes() == before


def test_a_scorecard_is_evaluated_on_a_pool(cli, server):
    rows = make_pool(6)
    for row in rows:
        row["model_patch"] += "+# LEVELS 0 0 1\n"
    Path("pool.jsonl").write_text("\n".join(map(json.dumps, rows)))
    path = card(SCALE, inputs=["task", "patch"])
    (line,) = json.loads(
        cli("evaluate", "pool.jsonl", "--scorecard", path, "--judge", server.spec, "--json").out
    )["lines"]
    assert (line["agreement"]["count"], line["agreement"]["n"]) == (4, 8)
    assert cli("evaluate", "pool.jsonl", "--scorecard", path, "--arm", "task").code == 2


def test_flips_agreement_and_lean(server):
    """One judge wavers on the close cases. The other is steady, and harsher throughout."""
    tries = {f"close {n}": itertools.cycle([[0, 0.4, 0.6], [0, 0.6, 0.4]]) for n in range(3)}
    tries |= {f"clear {n}": itertools.repeat([0, 0, 1]) for n in range(3)}
    server.answer = lambda parts, _: placing(next(tries[fenced("reply", parts)[0]]))
    with Server(lambda parts, _: placing([0, 0.1, 0.9] if "clear" in parts[1] else [0, 1, 0])) as harsh:
        judge = ScorecardJudge(card(SCALE | {"gate": 0}), [server.spec, harsh.spec])
        result = consistency(judge, [Case(name, {"reply": name}) for name in tries], repeats=2)
    wavering, steady = result.judges
    assert [(r.count, r.n) for r in (wavering.verdict_flips, wavering.near, wavering.far)] == [
        (3, 6),
        (3, 3),
        (0, 3),
    ]
    assert steady.flips.count == 0
    assert (wavering.lean, steady.lean, steady.lean_p) == (0.15, -0.15, 2 / 64)
    (pair,) = result.pairs
    assert (pair.criteria.count, pair.criteria.n, pair.kappa) == (9, 12, 0.5)


def test_the_command_repeats_the_plain_judge(cli, scripted_model):
    model = scripted_model()
    Path("pool.jsonl").write_text("\n".join(map(json.dumps, make_pool(2))))
    arguments = "analyze", "consistency", "--attempts", "pool.jsonl", "--judge", model.spec
    (judge,) = json.loads(cli(*arguments, "--json").out)["judges"]
    assert (judge["flips"]["count"], judge["flips"]["n"], judge["lean"]) == (0, 4, None)
    assert model.stages() == {"grade": 6}
    assert "near a boundary" in cli(*arguments).out
    assert cli(*arguments, "--repeats", "1").code == 2


def test_one_judge_is_not_compared_with_its_own_answers(server):
    with pytest.raises(InputError, match="named twice"):
        consistency(Judge([server.spec, server.spec]), [Case("a", {"task": "Go.", "patch": diff("pass")})])


def test_a_person_who_upholds_an_unsettled_violation_agrees_with_the_judge(cli, server):
    Path("mail.txt").write_text("BUG rudeness")
    judging = "--scorecard", card(question("rudeness")), "--judge", server.spec
    assert "need a person" in cli("judge", *judging, "--text", "reply=mail.txt", "--evidence").err
    label("fail")
    for again in ((), judging):
        (line,) = json.loads(cli("evaluate", REFERRALS, *again, "--json").out)["lines"]
        assert (line["agreement"]["value"], line["disputes"]) == (1, [])


def test_labels_are_not_compared_with_a_judge_that_graded_nothing(cli, server):
    judge_replies(cli, server, "0 .57 .43")
    label("pass")
    assert "--scorecard" in cli("evaluate", REFERRALS, "--judge", server.spec).err

    Path("pool.jsonl").write_text("\n".join(map(json.dumps, make_pool(2))))
    with Server(lambda *_: {}) as broken:
        for labels, inputs in ((REFERRALS, ["reply"]), ("pool.jsonl", ["task", "patch"])):
            ran = cli("evaluate", labels, "--scorecard", card(SCALE, inputs=inputs), "--judge", broken.spec)
            assert (ran.code, ran.out) == (1, "") and "malformed" in ran.err
