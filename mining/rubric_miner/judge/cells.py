"""Whether a situation applies to a case, stored by itself so that no later run pays for it again."""

from collections.abc import Iterable, Sequence
from functools import cache

from pydantic_core import from_json, to_json

from rubric_miner.judge.calls import finding
from rubric_miner.models import Model
from rubric_miner.prompts import prompt_hash
from rubric_miner.records.digests import digest
from rubric_miner.records.findings import Case, Criterion, Finding


def read_cell(case: Case, criterion: Criterion, cell: str) -> Finding:
    return finding(case, criterion, **from_json(cell))


class Cells:
    def __init__(self, model: Model, *settings: object) -> None:
        self._store = model.workspace.store
        self._asker = digest(model.identity, prompt_hash("probe", model), settings)
        self._new: dict[str, str] = {}
        self._situation_key = cache(lambda *situation: digest(situation)[:20])

    def recall(self, case: Case, criteria: Sequence[Criterion]) -> dict[Criterion, str]:
        """The stored cells, for `read_cell`."""
        keys = self._keys(case, criteria)
        stored = self._store.recall("cell", keys.values())
        return {criterion: stored[key] for criterion, key in keys.items() if key in stored}

    def add(self, case: Case, found: dict[Criterion, Finding]) -> None:
        for criterion, key in self._keys(case, found).items():
            if not (cell := found[criterion]).error:
                self._new[key] = to_json({"applies": cell.applies, "cost": cell.cost}).decode()

    def save(self) -> None:
        """All at once, after every call is in: a partial answer must not change the next run's chunks."""
        self._store.remember("cell", self._new)

    def _keys(self, case: Case, criteria: Iterable[Criterion]) -> dict[Criterion, str]:
        """They begin with the case, so that its cells lie together in the store."""
        situations = [criterion for criterion in criteria if criterion.kind == "situation"]
        asked = digest(self._asker, dict(case.texts))[:20] if situations else ""
        return {each: asked + self._situation_key(each.applies_when, each.sees) for each in situations}
