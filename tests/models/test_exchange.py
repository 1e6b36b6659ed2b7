import json
from pathlib import Path

import pytest

from rubric_miner.models import Failure, Model, Request, ask
from rubric_miner.records.errors import Paused
from tests.models.echo import Echo, expected, requests, words

FOLDER = Path(".rubric-miner/exchange/runner")


def run(count, **settings):
    return ask(requests(Model("files:runner", **settings), count), "Echo")


def outstanding(count):
    with pytest.raises(Paused, match=r"requests\.jsonl"):
        run(count)
    return [json.loads(line) for line in (FOLDER / "requests.jsonl").read_text().splitlines()]


def answer(line, text=None):
    word = line["body"]["messages"][1]["content"][-1]["text"]
    body = {
        "choices": [{"message": {"content": text or json.dumps({"word": word})}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
    }
    return json.dumps({"custom_id": line["custom_id"], "response": {"status_code": 200, "body": body}})


def put(name, *lines):
    (FOLDER / f"answers{name}.jsonl").write_text("\n".join(lines))


def test_the_key_of_a_recorded_request_never_changes():
    assert requests(Model("files:runner"), 1)[0].key == "bd1fa439d71dfa50a042d68b257ba7741594de9f"


def test_requests_go_out_until_all_are_answered():
    first, second = outstanding(2)
    assert first["url"] == "/v1/chat/completions"
    assert first["body"]["messages"][0] == {"role": "system", "content": "Repeat."}
    put("1", answer(second))
    assert outstanding(2) == [first]
    put("2", answer(first))
    answers = run(2)
    assert words(answers) == expected(2) and answers[0].cost is None
    assert not (FOLDER / "requests.jsonl").exists()


def test_a_price_gives_a_cost():
    put("", *map(answer, outstanding(1)))
    assert run(1, price=(2, 10))[0].cost == pytest.approx(0.003)


def test_a_bad_line_uses_one_try_however_often_it_is_read():
    for number in "123":
        (line,) = outstanding(1)
        assert outstanding(1) == [line] and line["custom_id"].endswith(f"-{number}")
        put(number, answer(line, "junk"))
    assert isinstance(run(1)[0], Failure)


def test_a_line_without_an_answer_uses_no_try_and_is_reported(caplog):
    first, second = outstanding(2)
    failed = json.dumps({"custom_id": first["custom_id"], "response": None, "error": {"message": "crashed"}})
    put("", '{"custom_id": "cut', failed, "[]", '{"custom_id": "other"}', answer(second))
    assert outstanding(2) == [first]
    assert "skipped 4 line(s)" in caplog.text and "line 1 is not JSON" in caplog.text


def test_answers_may_have_a_bom_crlf_and_blank_lines():
    text = "\r\n\r\n".join(map(answer, outstanding(2)))
    (FOLDER / "answers.jsonl").write_bytes(text.encode("utf-8-sig"))
    assert words(run(2)) == expected(2)


def test_an_overflow_asks_for_the_shorter_request():
    model = Model("files:runner")
    long = Request(model, ("Repeat.", "long"), Echo, shorter=lambda: requests(model, 1)[0])
    FOLDER.mkdir(parents=True)
    error = "This model's maximum context length is 4096 tokens."
    put("", json.dumps({"custom_id": f"{long.key}-1", "response": {"status_code": 400}, "error": error}))
    with pytest.raises(Paused):
        ask([long], "Echo")
    assert json.loads((FOLDER / "requests.jsonl").read_text())["custom_id"].startswith(long.shorter().key)
