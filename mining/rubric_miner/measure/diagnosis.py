"""Is the judge handing out 1.00s, is it right, and does the agent listen?"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from rubric_miner.library import Library
from rubric_miner.measure.episodes import Episode, Run, Sources, read_runs
from rubric_miner.measure.log import LogLine, is_lesson, lessons_applied
from rubric_miner.measure.resampling import grouped_mean
from rubric_miner.measure.results import PassRate
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import Record
from rubric_miner.stats import Estimate, Rate, corrected_rate, grouped_rate, rate

# So many words of a title in a row make an echo.
ECHO_WORDS = 4


class RunDiagnosis(Record):
    """A verdict is clean when its reward is 1.00, and red when it is less."""

    run: str
    library: str | None
    episodes: int
    verdicts: int
    unscored: Rate
    clean: Rate
    resolved_after_clean: Rate
    resolved_after_red: Rate
    edit_after_violation: Rate
    edit_after_clean: Rate
    persisting: Rate
    """Lessons' violations that are still there at the next verdict."""
    echoes: Rate
    applicable_criteria: Estimate
    applicability: Rate
    lessons_fired: Rate
    pass_rate: PassRate | None
    """Of the episodes with no known outcome, when others have one."""


class Diagnosis(Record):
    runs: tuple[RunDiagnosis, ...]
    caveats: tuple[str, ...]


def diagnose_verdicts(logs: Sources, labels: Sources = ()) -> Diagnosis:
    """For each run in the logs. `labels` holds a harness report or a pool for each log."""
    runs = read_runs(logs, labels)
    diagnosed = tuple(map(_diagnose, runs))
    if not any(run.verdicts for run in diagnosed):
        raise InputError('No line holds a verdict. Each needs a "reward", or an "error" if it is unscored.')
    return Diagnosis(runs=diagnosed, caveats=tuple(_caveats(runs)))


def _diagnose(run: Run) -> RunDiagnosis:
    episodes = [episode for episode in run.episodes if episode.verdicts]
    verdicts = [(episode.task, verdict) for episode in episodes for verdict in episode.verdicts]
    scored = [(task, verdict) for task, verdict in verdicts if verdict.reward is not None]
    steps = [
        (episode.task, first, then)
        for episode in episodes
        for first, then in pairwise(episode.verdicts)
        if first.reward is not None
    ]
    finals = [(episode, episode.final.reward == 1) for episode in episodes if episode.final]

    def resolved_after(clean: bool) -> Rate:
        return grouped_rate(
            (e.task, e.resolved) for e, was in finals if was == clean and e.resolved is not None
        )

    def edit_after(clean: bool) -> Rate:
        return grouped_rate(
            (task, first.patch_hash != then.patch_hash)
            for task, first, then in steps
            if (first.reward == 1) == clean and None not in (first.patch_hash, then.patch_hash)
        )

    return RunDiagnosis(
        run=run.name,
        library=run.library,
        episodes=len(episodes),
        verdicts=len(verdicts),
        unscored=grouped_rate((task, verdict.reward is None) for task, verdict in verdicts),
        clean=grouped_rate((task, verdict.reward == 1) for task, verdict in scored),
        resolved_after_clean=resolved_after(clean=True),
        resolved_after_red=resolved_after(clean=False),
        edit_after_violation=edit_after(clean=False),
        edit_after_clean=edit_after(clean=True),
        persisting=grouped_rate((task, stays) for task, *pair in steps for stays in _persisting(*pair)),
        echoes=grouped_rate(
            (task, _echoed(verdict.next_message, titles))
            for task, verdict in scored
            if verdict.next_message is not None
            and (titles := [f.title for f in verdict.violations if f.title])
        ),
        applicable_criteria=grouped_mean(
            (task, sum(finding.status != "not applicable" for finding in verdict.findings))
            for task, verdict in scored
            if _lists_all(verdict)
        ),
        applicability=grouped_rate(
            (task, applied)
            for task, verdict in verdicts
            if _lists_all(verdict)
            for applied in lessons_applied(verdict)
        ),
        lessons_fired=_lessons_fired([verdict for _, verdict in verdicts], run.library),
        pass_rate=_pass_rate(finals),
    )


def _lists_all(verdict: LogLine) -> bool:
    """A log that is written by hand may list only the violations."""
    return len(verdict.violations) < len(verdict.findings) or bool(verdict.findings and verdict.reward == 0)


def _persisting(first: LogLine, then: LogLine) -> Iterator[bool]:
    """A lesson that was not put to the judge again says nothing either way."""
    statuses = {finding.criterion: finding.status for finding in then.findings}
    if then.reward is not None and (then.findings or then.reward == 1):
        for finding in filter(is_lesson, first.violations):
            if finding.criterion in statuses or not _lists_all(then):
                yield statuses.get(finding.criterion) in ("violated", "unsettled")


def _echoed(message: str, titles: Sequence[str]) -> bool:
    said = f" {' '.join(_words(message))} "
    return any(
        f" {' '.join(words[start : start + ECHO_WORDS])} " in said
        for words in filter(None, map(_words, titles))
        for start in range(max(1, len(words) - ECHO_WORDS + 1))
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _lessons_fired(verdicts: Sequence[LogLine], version: str | None) -> Rate:
    """Of the library's lessons, or of those in the log when that very library is not at hand."""
    findings = [finding for verdict in verdicts for finding in verdict.findings if is_lesson(finding)]
    lessons = {finding.criterion for finding in findings} if any(map(_lists_all, verdicts)) else set()
    fired = {finding.criterion for finding in findings if finding.status == "violated"}
    if version and findings:
        with suppress(InputError):
            published = {lesson.id for lesson in Library.load(version).lessons}
            lessons = published if published >= lessons | fired else lessons
    return rate(len(fired & lessons), len(lessons))


def _pass_rate(finals: Sequence[tuple[Episode, bool]]) -> PassRate | None:
    unknown, right, wrong = (
        [(episode.task, clean) for episode, clean in finals if episode.resolved is outcome]
        for outcome in (None, True, False)
    )
    if not (unknown and right and wrong):
        return None
    return PassRate(judged=grouped_rate(unknown), corrected=corrected_rate(unknown, right, wrong))


def _caveats(runs: Sequence[Run]) -> Iterator[str]:
    episodes = [episode for run in runs for episode in run.episodes]
    if all(episode.resolved is None for episode in episodes):
        yield 'No outcome is known. Give a report with --labels, or write "resolved" in the log.'
    for field, measure in (("patch_hash", "edits"), ("next_message", "echoes")):
        if all(episode.last(field) is None for episode in episodes):
            yield f'No line has a "{field}", so {measure} are unknown.'
