"""The agent's replies in an unfinished episode, kept so that a resumed run does not pay for them again."""

import json
import uuid
from copy import deepcopy
from pathlib import Path
from typing import Any

from minisweagent import Model as AgentModel
from minisweagent.exceptions import FormatError

from rubric_miner.records.files import replacing


class Transcript:
    """One that was kept for another `experiment` is dropped."""

    def __init__(self, path: Path, experiment: str) -> None:
        self._path = path
        self._kept: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}
        if self._kept.get("experiment") != experiment:
            self._kept = {"experiment": experiment, "place": uuid.uuid4().hex[:12], "replies": []}
        self.place: str = self._kept["place"]
        """Names the episode's folder. It must not change, since commands can hold absolute paths."""
        self.replies: list[dict[str, Any]] = self._kept["replies"]

    def add(self, reply: dict[str, Any]) -> None:
        self.replies.append(reply)
        with replacing(self._path) as file:
            json.dump(self._kept, file)


class Resuming:
    """A model that first gives the kept replies again. Their commands then rebuild the working copy."""

    def __init__(self, model: AgentModel, transcript: Transcript) -> None:
        self._model = model
        self._transcript = transcript
        self._turn = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def query(self, messages: list[dict[str, str]], **settings: Any) -> Any:
        if self._turn == len(self._transcript.replies):
            try:
                self._transcript.add({"message": self._model.query(messages, **settings)})
            except FormatError as error:
                self._transcript.add({"malformed": error.messages})
        reply = deepcopy(self._transcript.replies[self._turn])
        self._turn += 1
        if "malformed" in reply:
            raise FormatError(*reply["malformed"])
        return reply["message"]
