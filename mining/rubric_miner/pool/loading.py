"""Reading a source into attempts."""

import json
import logging
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest
from rubric_miner.records.files import replacing

log = logging.getLogger(__name__)

PoolSource = str | PathLike[str] | Iterable[Mapping[str, Any] | Attempt]


def load_attempts(source: PoolSource) -> list[Attempt]:
    return _with_unique_ids(_read(source))


def load_pool(source: PoolSource) -> list[Attempt]:
    left_out: Counter[str] = Counter()
    groups = defaultdict(list)
    for attempt in _read(source):
        if not attempt.model_patch.strip():
            left_out["empty patch"] += 1
        elif attempt.resolved is None:
            left_out["not evaluated"] += 1
        else:
            groups[attempt.instance_id, attempt.model_patch].append(attempt)
    kept = []
    for group in groups.values():
        if len({attempt.resolved for attempt in group}) > 1:
            left_out["conflicting labels"] += len(group)
        else:
            left_out += Counter(repeat=len(group) - 1)
            kept.append(max(group, key=_richness))
    if left_out:
        log.info("Left out: %s.", ", ".join(f"{count} {reason}" for reason, count in left_out.items()))
    return _with_unique_ids(kept)


def write_pool(attempts: Iterable[Attempt], path: str | PathLike[str]) -> None:
    with replacing(Path(path)) as file:
        file.writelines(json.dumps(asdict(attempt)) + "\n" for attempt in attempts)


def _richness(attempt: Attempt) -> tuple[bool, bool, str]:
    tiebreak = digest(attempt.model_name_or_path, attempt.id, attempt.test_output, attempt.problem_statement)
    return bool(attempt.test_output), bool(attempt.gold_patch), tiebreak


def _read(source: PoolSource) -> Iterator[Attempt]:
    if isinstance(source, str | PathLike):
        text = sys.stdin.read() if source == "-" else Path(source).read_text("utf-8-sig")
        source = [json.loads(line) for line in text.split("\n") if line.strip()]
    for row in source:
        if isinstance(row, Attempt):
            yield row
        else:
            texts = {field.name: row.get(field.name) or "" for field in fields(Attempt)}
            yield Attempt(**texts | {"resolved": row.get("resolved")})


def _with_unique_ids(attempts: Iterable[Attempt]) -> list[Attempt]:
    seen: Counter[str] = Counter()
    named = []
    for attempt in attempts:
        name = attempt.id or f"{attempt.instance_id}:{digest(attempt.model_patch)[:8]}"
        seen[name] += 1
        named.append(replace(attempt, id=name if seen[name] == 1 else f"{name}#{seen[name]}"))
    return named
