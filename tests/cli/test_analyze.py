import html
import json
import shlex

import pytest
from markdown_it import MarkdownIt

from rubric_miner import Library, measure
from tests.measure.judged import shop
from tests.measure.logs import flagging, report
from tests.measure.test_costs import mined


@pytest.mark.parametrize(
    ("command", "record", "figure"),
    [
        ("verdicts agent.jsonl", measure.Diagnosis, "38% (29%-48%, n=100)"),
        ("precision agent.jsonl", measure.Precision, "91% (72%-97%, n=22)"),
        ("runs floor.json agent.jsonl", measure.Comparison, "+60.0%"),
        ("cost base", measure.Costs, "$0.7500"),
    ],
)
def test_each_analysis_prints_tables_json_and_markdown(cli, command, record, figure):
    flagging(), mined(cost=2), report("floor.json", unresolved=[f"task-{n}" for n in range(100)])
    analyze = ["analyze", *command.split()]
    assert figure in cli(*analyze).out
    assert f"| {figure}" in cli(*analyze, "--markdown").out.replace(r"\$", "$")
    printed = cli(*analyze, "--json").out
    assert record.model_validate_json(printed).model_dump(mode="json") == json.loads(printed)


def test_the_drop_command_is_only_printed_and_works(cli):
    shop()
    printed = cli("analyze", "precision", flagging(category="symptom patching", library="shop-v1")).out
    assert Library.load("shop").version == "shop-v1"
    assert cli(*shlex.split(printed.splitlines()[-1])[1:]).code == 0
    assert len(Library.load("shop").lessons) == 5


def test_a_logs_text_stays_text_in_markdown(cli):
    printed = cli("analyze", "precision", flagging(category="a|<b>[c](d)"), "--markdown").out
    assert r"| a\|\<b\>\[c\](d) | 50 |" in printed


def test_a_missing_log_is_an_input_error(cli):
    ran = cli("analyze", "verdicts", "nowhere.jsonl")
    assert (ran.code, ran.out) == (2, "")
    assert "nowhere.jsonl" in ran.err


@pytest.mark.parametrize(
    ("name", "row"), [("verdict_diagnosis", "| agent | 0%"), ("rubric_precision", "| partial fix | 22 |")]
)
def test_the_studies_run(name, row, study):
    assert row in study(name, flagging())


@pytest.mark.parametrize("sentence", ["# a: b", "- a", "+ a", "12. a", "1) a", "> a", "---", "![a](b) <i>"])
def test_a_sentence_stays_a_paragraph_in_markdown(sentence):
    paragraph = MarkdownIt().render(measure.as_markdown([sentence]))
    assert paragraph == f"<p>{html.escape(sentence)}</p>\n"
