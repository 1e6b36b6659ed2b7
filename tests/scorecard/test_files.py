import json
import re
from pathlib import Path

import pytest

from rubric_miner import InputError
from rubric_miner.scorecard import Scorecard, guidance, lint_scorecard
from tests.scorecard.cards import SCALE, card, question

START = "name: mail\ncriteria:\n  - id: one\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not a scorecard"),
        (START + "    question: [", "line 4"),
        (START + "    qestion: Q?", "line 4: qestion: there is no such field"),
        (START + "    question: Q?\n    question: R?", "line 5: question is given twice"),
        (START + "    question: Q?\n    weight: -1", "line 5: weight"),
        (START + "    question: Q?\n    weight: nan", "line 5: weight"),
        (START + "    question: Q?\n    weight: 0", "every weight is 0"),
        (START + "    question: Q?\n    sees: [spec]", "line 3: one sees spec"),
        (START + "    question: Q?\n  - id: one\n    question: R?", "two criteria are called one"),
        (START + "    levels: [a]", "2 to 10 levels, not 1"),
        (START + f"    levels: {list('abcdefghijk')}", "2 to 10 levels, not 11"),
        (START + "    levels: [a, b]\n    pass_line: 1.5", "at most 1, not 1.5"),
        (START + "    levels: [a, b]\n    examples: [{text: t, verdict: 2}]", "one of 0, 1"),
        (START + "    check: short", "No function short was supplied"),
        (START, "give one of"),
        pytest.param(BOMB, "over 20,000 parts", id="aliases"),
        pytest.param("a: &a [*a]", "cannot be read as YAML", id="cycle"),
        pytest.param("#" * 400_000, "the limit", id="long"),
    ],
)
def test_faults_are_named(text, message):
    Path("card.yaml").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        Scorecard.load("card.yaml")


def test_a_file_saved_on_windows_reads_the_same():
    text = START + "    levels: [no, yes]\n"
    Path("plain.yaml").write_text(text)
    Path("windows.yaml").write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert Scorecard.load("windows.yaml") == Scorecard.load("plain.yaml")
    assert Scorecard.load("plain.yaml").criteria[0].levels == ("no", "yes")


@pytest.mark.parametrize(
    ("wording", "rule"),
    [
        ("Is the error handling adequate?", "judgement"),
        ("Is the code well-structured?", "judgement"),
        ("Are there fewer than three branches?", "measure"),
        ("Is each function 40 lines at the longest?", "measure"),
        ("Is coverage 80%?", "measure"),
        ("Was the key issued after 2026-03-01?", "measure"),
        ("Does it follow the style guide?", "context"),
        ("Does it return the code that the spec names?", None),
        ("Does it follow the project's conventions?", "context"),
        ("Does the patch call `retry_with`?", "mechanism"),
        ("Does it subclass BaseHandler?", "mechanism"),
        ("The patch must use a decorator.", "mechanism"),
        ("Is the lock released on every path, for example by using `with`?", None),
        ("Does the handler never call `exit()`?", None),
        ("Does it return HTTP 404 and run on Python 3.11?", None),
        ("Does it clean up its files, as well as `good_rows`?", None),
        ("Do one or more cases remain open?", None),
    ],
)
def test_lint_tells_each_fault_from_its_lookalikes(wording, rule):
    problems = lint_scorecard(card({"id": "one", "question": wording}, inputs=["task", "patch"]))
    assert {problem.rule for problem in problems} == {rule} - {None}


def test_lint_knows_what_each_criterion_sees():
    def rules(**fields):
        entry = {"id": "one", "question": "Does it keep to the handbook?", **fields}
        return [problem.rule for problem in lint_scorecard(card(entry, context={"handbook": "Be brief."}))]

    assert (rules(), rules(sees=["reply"]), rules(sees=["handbook", "tone"])) == (
        [],
        ["context"],
        ["context"],
    )


@pytest.mark.parametrize(
    ("count", "others", "fields", "flagged"),
    [
        (4, 0, {}, False),
        (5, 0, {}, True),
        (5, 1, {}, False),
        (6, 1, {}, True),
        (6, 0, {"threshold": 1.5, "pass_line": 3.5}, False),
    ],
)
def test_lint_weighs_levels_against_outcomes(count, others, fields, flagged):
    scale = {"id": "one", "levels": list("abcdefghij"[:count]), **fields}
    assert bool(lint_scorecard(card(scale, *[question("typos")] * others))) == flagged


def test_lint_points_at_the_line_within_a_long_level(cli):
    Path("card.yaml").write_text(
        START
        + "    levels:\n      - It is goodbye.\n      - >\n        It says goodbye, and\n        is good.\n"
    )
    ran = cli("scorecard", "lint", "card.yaml")
    assert ran.code == 1 and ran.out.startswith('card.yaml:8: judgement: one: "good"')
    assert json.loads(cli("scorecard", "lint", "card.yaml", "--json").out)["line"] == 8


def test_guidance_gives_the_aim_and_keeps_the_rest(cli):
    examples = [{"text": "Calm down.", "verdict": 0}]
    path = card(question("typos"), SCALE | {"weight": 2, "threshold": 1, "examples": examples})
    assert guidance(path).splitlines()[1:] == ["- (required) It apologises.", "- Is it free of typos?"]
    assert json.loads(cli("scorecard", "export", path, "--json").out) == {"guidance": guidance(path)}
