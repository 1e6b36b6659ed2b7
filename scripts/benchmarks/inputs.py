"""Pools and libraries of any size."""

import random
from dataclasses import dataclass, replace
from itertools import count, islice

from rubric_miner.library import Library, publish
from rubric_miner.pool import build_probes, write_pool
from rubric_miner.prompts.showing import PATCH_LIMIT, TEXT_LIMIT
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Lesson, Source
from scripts.benchmarks.model import BUG, made_up_lesson


@dataclass(frozen=True)
class Bench:
    attempts: list[Attempt]
    peer: str | None
    small_only: bool

    def sizes(self, small: int) -> list[int]:
        return [small] if self.small_only else [small, 10 * small]

    def judgeable(self) -> "Bench":
        """Without the few attempts that are too long to be scored."""
        fitting = [
            each
            for each in self.attempts
            if len(each.model_patch) < 0.9 * PATCH_LIMIT and len(each.problem_statement) < 0.9 * TEXT_LIMIT
        ]
        return replace(self, attempts=fitting)

    def copies(self, size: int) -> list[Attempt]:
        """Each pass over the pool makes new tasks. Wrong patches are marked for the scripted judge."""
        shuffled = random.Random(0).sample(self.attempts, len(self.attempts))
        return list(islice((_copy(each, number) for number in count() for each in shuffled), size))

    def write_pool(self, size: int, path: str = "pool.jsonl") -> None:
        write_pool(self.copies(size), path)

    def probes(self) -> list[Attempt]:
        return build_probes(self.attempts)

    def library(self, size: int, gists: int | None = None) -> Library:
        """Few distinct `gists` make it quick to embed; the rest of each lesson is still its own."""
        draw, probes = random.Random(0), self.probes()
        shared = [made_up_lesson(draw) for _ in range(gists or size)]
        lessons = []
        for number in range(size):
            own = made_up_lesson(draw)
            text = shared[number % len(shared)] | {"check": own["check"], "exemption": own["exemption"]}
            hashes = {"task_hash": f"{number:016x}", "content_hash": f"{number:016x}"}
            source = Source(attempt=f"a{number}", instance_id=f"t{number}", **hashes)
            share = draw.uniform(0.2, 0.9)
            results = "".join("01"[draw.random() < share] for _ in probes)
            lessons.append(Lesson(**text, sources=[source]).probed(results))
        return publish(f"bench{size}", lessons, reason="made up", probes=probes)


def _copy(attempt: Attempt, number: int) -> Attempt:
    patch = attempt.model_patch
    return replace(
        attempt,
        id=f"{attempt.id}-copy{number}",
        instance_id=f"{attempt.instance_id}-copy{number}",
        problem_statement=f"Copy {number}. {attempt.problem_statement}",
        model_patch=patch if attempt.resolved else patch.replace(" @@", f" @@ {BUG}"),
    )
