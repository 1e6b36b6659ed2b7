"""`files:NAME`: requests go out in a file for a batch runner, and answers come back in others."""

import json
import logging
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rubric_miner.models import openai_format
from rubric_miner.models.call import CALL_ID, Call, Sent
from rubric_miner.models.completion import Completion
from rubric_miner.models.model import Model
from rubric_miner.records.files import replacing

log = logging.getLogger(__name__)


class Exchange:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._store = model.workspace.store
        self._folder = model.workspace.folder / "exchange" / model.model_id
        self._lock = threading.Lock()
        self._outstanding: dict[str, Call] = {}
        self._read: set[tuple[Path, int, int]] = set()

    def send(self, calls: Sequence[Call]) -> Sent:
        with self._lock:
            for path in sorted(self._folder.glob("answers*.jsonl")):
                version = (path, path.stat().st_mtime_ns, path.stat().st_size)
                if version not in self._read:
                    self._store.add(self._answers(path))
                    self._read.add(version)
            self._outstanding |= {call.request.key: call for call in calls}
            stored = self._store.replies(self._outstanding)
            self._outstanding = {
                key: call for key, call in self._outstanding.items() if call.number not in stored.get(key, {})
            }
            return self._write_requests()

    def _write_requests(self) -> Sent:
        path = self._folder / "requests.jsonl"
        if not self._outstanding:
            path.unlink(missing_ok=True)
            return Sent()
        with replacing(path) as file:
            for call in self._outstanding.values():
                print(json.dumps(openai_format.batch_line(call)), file=file)
        return Sent(
            f"{len(self._outstanding)} request(s) wait in {path}. Put the answers beside it as "
            "answers*.jsonl, in OpenAI's batch output format, and run the same command again."
        )

    def _answers(self, path: Path) -> Iterator[tuple[str, int, Completion]]:
        skipped = []
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for place, line in enumerate(file, 1):
                call = None
                if not line.strip():
                    continue
                try:
                    row = json.loads(line)
                    if not (call := CALL_ID.fullmatch(row["custom_id"])):
                        raise ValueError("its custom_id is not from requests.jsonl")
                    reply = openai_format.completion(row["response"]["body"])
                except (ValueError, LookupError, TypeError, AttributeError) as error:
                    if re.search("maximum context length|context_length_exceeded", line) and call:
                        yield (
                            call["key"],
                            int(call["number"]),
                            Completion("the prompt is too long", "overflow"),
                        )
                    else:
                        skipped.append(f"line {place}: {error!r}")
                    continue
                price = self._model.price
                cost = price and (reply.usage.input * price[0] + reply.usage.output * price[1]) / 1e6
                yield call["key"], int(call["number"]), replace(reply, cost=cost)
        if skipped:
            log.warning(
                "%s: %d line(s) hold no answer and were skipped (%s).", path, len(skipped), skipped[0]
            )
