"""Finding the lessons that apply to a task and patch.

A lesson's score is one inner product, so that FAISS can search it exactly:

    lesson   its overall rate | its result on each probe | its text's vector              | its recurrence
    query    a weight         | each probe's nearness    | the task's and patch's vectors | a weight
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import faiss
import numpy as np
from numpy.typing import NDArray

from rubric_miner.embedding import Vectors, dequantise
from rubric_miner.library import folders
from rubric_miner.library.cases import embed_cases
from rubric_miner.library.library import Library, Mode, lesson_row
from rubric_miner.library.vectors import check_embedder
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import APPLIES, DOES_NOT_APPLY, UNKNOWN, Lesson


@dataclass(frozen=True)
class Ranking:
    """Every constant of the ranking. None of them is stored in a library."""

    overall: float = 0.3
    """The weight of a lesson's rate on all probes."""
    nearby: float = 0.7
    """The weight of its rate on the probes that resemble the query."""
    text: float = 0.3
    """The weight of the cosine between its text and the query."""
    recurrence: float = 0.5
    """The weight of the logarithm of how many failures it came from: common mistakes are made again."""
    patch_share: float = 0.5
    """How much of a resemblance comes from the patch; the rest comes from the task."""
    temperature: float = 0.1
    """A probe that is this much less similar counts e times less."""
    repeat_from: float = 0.75
    """The cosine from which two lessons begin to count as one idea."""
    repeat_penalty: float = 1.0
    """What an exact repeat of a higher hit loses."""
    shortlist: int = 20
    """Candidates for each hit, among which repeats are pushed down."""


DEFAULT = Ranking()
COSINE = Ranking(overall=0, nearby=0, text=1, recurrence=0, repeat_penalty=0)


@dataclass(frozen=True)
class Hit:
    lesson: Lesson
    score: float
    why: str

    def as_row(self) -> dict[str, Any]:
        """As JSON data, without the lesson's provenance."""
        return lesson_row(self.lesson, provenance=False) | {"score": self.score, "why": self.why}


def as_prompt(hits: Sequence[Hit]) -> str:
    """The lessons as text for a judge of your own."""
    return "\n\n".join(f"{number}. {hit.lesson.as_prompt()}" for number, hit in enumerate(hits, 1))


class Retriever:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._lessons = library.lessons
        if not self._lessons:
            return
        check_embedder(library)
        self._texts = dequantise(library.vectors(folders.LESSON_VECTORS))
        self._tasks, self._patches = (
            dequantise(library.vectors(file)).reshape(-1, self._texts.shape[1])
            for file in (folders.TASK_VECTORS, folders.PATCH_VECTORS)
        )
        known = [lesson.applicability for lesson in self._lessons if lesson.applicability is not None]
        self._measured = bool(known)
        self._rates = _rates(self._lessons, len(self._tasks), typical=float(np.mean(known or 0)))
        recurrence = np.log([[max(_failures(lesson), 1)] for lesson in self._lessons], dtype=np.float32)
        rows = np.hstack([self._rates, self._texts, recurrence])
        self._index = faiss.IndexFlatIP(rows.shape[1])
        self._index.add(rows)

    def retrieve(
        self, pairs: Sequence[tuple[str, str]], k: int, categories: set[str], mode: Mode
    ) -> list[list[Hit]]:
        if k < 1:
            raise InputError(f"k is {k}. Ask for at least 1 lesson.")
        if mode not in get_args(Mode):
            raise InputError(f"There is no mode {mode!r}. Use 'probes' or 'cosine'.")
        if not self._lessons:
            return [[] for _ in pairs]
        ranking = DEFAULT if mode == "probes" and self._measured else COSINE
        return self.rank(*embed_cases(self._library.embedder, pairs), k, ranking, categories)

    def rank(
        self, tasks: Vectors, patches: Vectors, k: int, ranking: Ranking, categories: set[str] | None = None
    ) -> list[list[Hit]]:
        """Hits for cases that are already embedded."""
        among = None
        if categories:
            rows = np.flatnonzero([lesson.category in categories for lesson in self._lessons])
            among = faiss.SearchParameters(sel=faiss.IDSelectorBatch(rows))  # type: ignore[call-arg]
        return [self._hits(*case, k, ranking, among) for case in zip(tasks, patches, strict=True)]

    def _hits(
        self, task: Vectors, patch: Vectors, k: int, ranking: Ranking, among: faiss.SearchParameters | None
    ) -> list[Hit]:
        task, patch = (1 - ranking.patch_share) * task, ranking.patch_share * patch
        text = (task + patch) / max(float(np.linalg.norm(task + patch)), 1e-9)
        nearness = np.exp(
            (self._tasks @ task + self._patches @ patch - 1).astype(float) / ranking.temperature
        )
        # Weights over the columns of `_rates`. With no probes, the overall rate stands in for them.
        nearby = np.r_[0, nearness / nearness.sum()] if len(nearness) else np.ones(1)
        query = np.r_[ranking.nearby * nearby, ranking.text * text, ranking.recurrence].astype(np.float32)
        query[0] += ranking.overall

        size = min(k * ranking.shortlist, len(self._lessons))
        scores, rows = self._index.search(query[None], size, params=among)
        scores, rows = scores[rows >= 0], rows[rows >= 0]
        return [
            Hit(self._lessons[row], round(score, 4), self._why(row, nearby, text, loss, ranking))
            for row, score, loss in self._without_repeats(rows, scores, k, ranking)
        ]

    def _without_repeats(
        self, rows: NDArray[np.int64], scores: Vectors, k: int, ranking: Ranking
    ) -> list[tuple[int, float, float]]:
        """Picks the best k one at a time, each losing score by its likeness to those before it."""
        order = np.argsort(rows)  # Ties go to the earlier lesson.
        rows, scores = rows[order], scores[order]
        texts, losses = self._texts[rows], np.zeros(len(rows), np.float32)
        picks = []
        for _ in range(min(k, len(rows))):
            best = int(np.argmax(np.round(scores - losses, 5)))
            picks.append((int(rows[best]), float(scores[best] - losses[best]), float(losses[best])))
            scores[best] = -np.inf
            likeness = (texts @ texts[best] - ranking.repeat_from) / (1 - ranking.repeat_from)
            losses = np.maximum(losses, ranking.repeat_penalty * likeness)
        return picks

    def _why(
        self, row: int, nearby: NDArray[np.float64], text: Vectors, loss: float, ranking: Ranking
    ) -> str:
        lesson, reasons = self._lessons[row], []
        if ranking.overall or ranking.nearby:
            if lesson.applicability is None:
                reasons.append("never probed, so ranked as an average lesson")
            else:
                reasons.append(f"applies to {lesson.applicability:.0%} of probes")
            if lesson.probe_results and ranking.nearby:
                reasons.append(f"{self._rates[row] @ nearby:.0%} of those like this case")
        if ranking.recurrence and (failures := _failures(lesson)) > 1:
            reasons.append(f"mined from {failures} failures")
        reasons.append(f"text cosine {self._texts[row] @ text:.2f}")
        if loss >= 0.005:
            reasons.append(f"lowered by {loss:.2f} for resembling a higher hit")
        return "; ".join(reasons)


def _failures(lesson: Lesson) -> int:
    """Several curators may each have drafted it from the same failure."""
    return len({source.content_hash for source in lesson.sources if source.flagged is not False})


def _rates(lessons: Sequence[Lesson], probes: int, typical: float) -> Vectors:
    """A row a lesson: its overall rate, then its result on each probe, where the rate fills unknown cells."""
    overall = np.array([[typical if each.applicability is None else each.applicability] for each in lessons])
    letters = "".join(lesson.probe_results or UNKNOWN * probes for lesson in lessons)
    cells = np.frombuffer(letters.encode(), np.uint8).reshape(len(lessons), probes)
    results = np.select([cells == ord(APPLIES), cells == ord(DOES_NOT_APPLY)], [1, 0], overall)
    return np.hstack([overall, results]).astype(np.float32)
