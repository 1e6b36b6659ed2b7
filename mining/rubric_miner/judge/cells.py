"""Whether a situation applies to a case, stored by itself so that no later run pays for it again."""

import json
from collections.abc import Iterable, Sequence

from rubric_miner.judge.calls import finding
from rubric_miner.models import Model
from rubric_miner.prompts import prompt_hash
from rubric_miner.records.digests import digest
from rubric_miner.records.findings import Case, Criterion, Finding


class Cells:
    def __init__(self, model: Model, *settings: object) -> None:
        self._store = model.workspace.store
        self._asker = digest(model.identity, prompt_hash("probe", model), settings)
        self._new: dict[str, str] = {}

    def recall(self, case: Case, criteria: Sequence[Criterion]) -> dict[Criterion, Finding]:
        keys = self._keys(case, criteria)
        stored = self._store.recall("cell", keys.values())
        return {
            criterion: finding(case, criterion, **json.loads(stored[key]))
            for criterion, key in keys.items()
            if key in stored
        }

    def add(self, case: Case, found: dict[Criterion, Finding]) -> None:
        for criterion, key in self._keys(case, found).items():
            if not found[criterion].error:
                self._new[key] = found[criterion].model_dump_json(include={"applies", "cost"})

    def save(self) -> None:
        """All at once, after every call is in: a partial answer must not change the next run's chunks."""
        if self._new:
            self._store.remember("cell", self._new)

    def _keys(self, case: Case, criteria: Iterable[Criterion]) -> dict[Criterion, str]:
        asked_of_case = digest(self._asker, dict(case.texts))
        return {
            criterion: digest(asked_of_case, criterion.applies_when, criterion.sees)[:32]
            for criterion in criteria
            if not criterion.levels
        }
