"""`files:NAME`: requests go out in a file for a batch runner, and answers come back in others."""

import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from rubric_miner.models import money, openai_format
from rubric_miner.models.call import CALL_ID, Arrived, Call, Sent, unanswered
from rubric_miner.models.completion import NOT_A_REPLY, Completion
from rubric_miner.models.faults import HttpFault
from rubric_miner.models.model import Model
from rubric_miner.records.files import replacing

log = logging.getLogger(__name__)


class Exchange:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._outstanding: dict[str, Call] = {}
        self._read: set[tuple[Path, int, int]] = set()

    async def send(self, calls: Sequence[Call], arrived: Arrived) -> Sent:
        model = calls[0].request.model
        for path in sorted(self._folder.glob("answers*.jsonl")):
            version = (path, path.stat().st_mtime_ns, path.stat().st_size)
            if version not in self._read:
                model.workspace.store.add(_answers(path, model))
                self._read.add(version)
        wanted = self._outstanding | {call.request.key: call for call in calls}
        self._outstanding = {call.request.key: call for call in unanswered(list(wanted.values()))}
        return self._write_requests()

    def _write_requests(self) -> Sent:
        path = self._folder / "requests.jsonl"
        if not self._outstanding:
            path.unlink(missing_ok=True)
            return Sent()
        with replacing(path) as file:
            for call in self._outstanding.values():
                print(
                    json.dumps(openai_format.batch_line(call.id, openai_format.body(call.request))), file=file
                )
        return Sent(
            f"{len(self._outstanding)} request(s) wait in {path}. Put the answers beside it as "
            "answers*.jsonl, in OpenAI's batch output format, and run the same command again."
        )


def _answers(path: Path, model: Model) -> Iterator[tuple[str, int, Completion]]:
    """A line that holds no answer leaves its request outstanding, and uses no try."""
    skipped = []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for place, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield _answer(json.loads(line), model)
            except HttpFault as fault:
                skipped.append(f"line {place} reports {fault}")
            except json.JSONDecodeError:
                skipped.append(f"line {place} is not JSON in UTF-8")
            except NOT_A_REPLY:
                skipped.append(f"line {place} needs a request's custom_id and response.body.choices")
    if skipped:
        log.warning("%s: skipped %d line(s) without an answer; %s.", path, len(skipped), skipped[0])


def _answer(line: dict[str, str], model: Model) -> tuple[str, int, Completion]:
    if not (call := CALL_ID.fullmatch(line["custom_id"])):
        raise ValueError("not the id of a call")
    result = openai_format.batch_result(line)
    if isinstance(result, HttpFault):
        if not (reply := result.as_reply()):
            raise result
        result = reply
    return call["key"], int(call["number"]), money.priced(model, result, unreported=None)
