"""Single verdicts as a page's data, each tied to the patch that it judged."""

from collections import defaultdict
from collections.abc import Sequence

from rubric_miner.browser.reports import Data
from rubric_miner.measure import LogLine
from rubric_miner.measure.episodes import Run
from rubric_miner.prompts import masked
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.diffs import FileDiff, split_diff
from rubric_miner.records.findings import Finding

# Characters of one file's diff. Agents commit whole environments, which nobody reads.
LONGEST_FILE = 200_000
_UNREAD = ("binary", "generated", "vendored")


def describe_verdicts(runs: Sequence[Run], attempts: Sequence[Attempt]) -> tuple[list[Data], list[Data]]:
    """The verdicts, and those of the attempts that they are about."""
    by_task = defaultdict(list)
    for attempt in attempts:
        by_task[attempt.instance_id or attempt.id].append(attempt)
    places: dict[Attempt, int] = {}
    verdicts = []
    for run in runs:
        for episode in run.episodes:
            for line in episode.verdicts:
                # An agent's earlier verdicts were about other patches than the one that it submitted.
                is_final = line is episode.verdicts[-1] or not line.from_agent
                judged = _judged(line, by_task[episode.task], len(runs)) if is_final else None
                verdicts.append(
                    _verdict(line)
                    | {
                        "run": run.name,
                        "task": episode.task,
                        "resolved": episode.resolved if is_final else None,
                        "case": places.setdefault(judged, len(places)) if judged else None,
                        "from_agent": line.from_agent,
                    }
                )
    return verdicts, [_case(attempt) for attempt in places]


def _judged(line: LogLine, at_task: Sequence[Attempt], runs: int) -> Attempt | None:
    """An agent's loop knows no attempt's id, so its patch is known only if there is one, of one run."""
    if line.from_agent:
        return at_task[0] if len(at_task) == runs == 1 else None
    return next((attempt for attempt in at_task if attempt.id == line.id), None)


def _verdict(line: LogLine) -> Data:
    return line.model_dump(include={"id", "step", "reward", "score", "library", "judges"}) | {
        "error": line.error and masked(line.error),
        "findings": [_finding(finding) for finding in line.findings],
    }


def _finding(finding: Finding) -> Data:
    texts = {
        name: masked(text)
        for name in ("title", "category", "reason", "evidence", "location", "error")
        if (text := getattr(finding, name))
    }
    risk = finding.risk and round(finding.risk, 3)
    return {"criterion": finding.criterion, "status": finding.status, "risk": risk, **texts}


def _case(attempt: Attempt) -> Data:
    files = split_diff(masked(attempt.model_patch))
    return {"task": masked(attempt.problem_statement), "files": [_file(file) for file in files]}


def _file(file: FileDiff) -> Data:
    text = "" if file.kind in _UNREAD else file.text[:LONGEST_FILE]
    return {"path": file.path, "kind": file.kind, "text": text, "left_out": len(file.text) - len(text)}
