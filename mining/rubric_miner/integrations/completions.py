"""From a policy's completion to a verdict. The policy's faults score 0, and the judge's are unscored."""

import re
from collections.abc import Sequence

from rubric_miner.judge import Judge, broken_rule, load_cases
from rubric_miner.models import OutOfCredit
from rubric_miner.prompts import show
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.diffs import split_diff
from rubric_miner.records.errors import InputError, Paused, RubricMinerError
from rubric_miner.records.verdicts import Verdict

_FITS = "The patch is short enough to judge"

# Unless the line belongs to a diff, which may well be about such tags.
_END_OF_THINKING = re.compile(r"^(?![-+ ]).*?</think>|</think>(?=\n\n)", re.MULTILINE)
# A file's header, then every line that a diff can hold. A closing fence, a tag or prose ends it.
_DIFF = re.compile(
    r"""(?: ^ | (?<=<patch>) | (?<=<diff>) ) (?: diff\ --git\ .*\n | ---\ .*\n \+\+\+\ .*\n )
        (?: (?: [-+\ \t\\] | @@ | diff\ --git\  | index\ \w+\.\. | (?:new|deleted|old)\ (?:file\ )?mode
              | (?:dis)?similarity\ index | (?:rename|copy)\ (?:from|to) | Binary\ files
            ) .*\n | \r?\n )*+""",
    re.MULTILINE | re.VERBOSE,
)
_CHANGE = re.compile(r"^(?:@@|rename to |copy to |new mode |(?:new|deleted) file mode )", re.MULTILINE)


def find_diff(*turns: str) -> str:
    """The diff in a completion's turns, without their reasoning or prose; empty when there is none.

    Several blocks are joined, and a later block replaces an earlier one's changes to the same file.
    """
    by_path: dict[str, str] = {}
    for block in (block for turn in turns for block in _DIFF.findall(_answer(turn) + "\n")):
        own: dict[str, str] = {}
        for file in split_diff(block):
            if _CHANGE.search(file.text):
                own[file.path] = own.get(file.path, "") + file.text.rstrip("\n") + "\n"
        by_path |= own
    return "".join(by_path.values())


def grade_rollouts(judge: Judge, tasks: Sequence[str], patches: Sequence[str]) -> list[Verdict]:
    """Rollouts of one task share their criteria, so that their scores can be compared."""
    if not all(isinstance(task, str) and task.strip() for task in tasks):
        raise InputError("A rollout has no task text, and a patch cannot be judged without it.")
    verdicts = {n: ruling for n, patch in enumerate(patches) if (ruling := _ruled_out(str(n), patch))}
    attempts = {
        n: Attempt(id=str(n), instance_id="", problem_statement=task, model_patch=patch)
        for n, (task, patch) in enumerate(zip(tasks, patches, strict=True))
        if n not in verdicts
    }
    try:
        ranked = judge.rank_cases(load_cases(attempts.values()))
        judged = {int(verdict.id): verdict for verdict in ranked}
    except (InputError, OutOfCredit, Paused):
        raise
    except RubricMinerError as outage:
        judged = {n: Verdict(id=str(n), error=str(outage)) for n in attempts}
    for n, verdict in judged.items():
        verdicts[n] = _lowest(verdict.id, _FITS).but(cost=verdict.cost) if _overflowed(verdict) else verdict
    return [verdicts[n] for n in range(len(patches))]


def _answer(completion: str) -> str:
    """What follows the reasoning. A chat template may have opened it, and a token cap may leave it open."""
    if closed := _END_OF_THINKING.search(completion):
        return completion[closed.end() :]
    return completion.partition("</think>")[2] if completion.lstrip().startswith("<think>") else completion


def _ruled_out(id: str, patch: str) -> Verdict | None:
    if not patch.strip():
        return _lowest(id, "The answer holds a patch")
    return _lowest(id, _FITS) if show("patch", patch).source_unseen else None


def _overflowed(verdict: Verdict) -> bool:
    """Whether the patch, and not the task, was too long for this judge's context."""
    cuts = [note for finding in verdict.findings if finding.source_unseen for note in finding.left_out]
    return bool(cuts) and not any(note.endswith("characters of the task") for note in cuts)


def _lowest(id: str, title: str) -> Verdict:
    return Verdict.of([broken_rule(id, title)], id=id)
