"""Joining outcomes to the attempts that they judged.

A task has many rollouts, so an instance id is not enough. An outcome goes to the attempt that fits it
best, and the join is refused where two different patches, or two opposite outcomes, fit equally well.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from os.path import commonpath
from pathlib import Path

from rubric_miner.pool.reading.entries import Origin, OthersFailed, Outcome, Status, patch_key
from rubric_miner.pool.reading.rows import BadRow

_STRONGEST_FIRST = [
    Status.AMBIGUOUS,
    Status.RESOLVED,
    Status.ERRORED,
    Status.UNRESOLVED,
    Status.NOT_EVALUATED,
]
_ADVICE = (
    "Import each run on its own with its report, or give the labels a model_name_or_path or run_id column"
)

# In order of weight: the same patch, names in common, folders in common, a hint in a file's name.
Fit = tuple[bool, int, int, int]


@dataclass(frozen=True, slots=True)
class Candidate:
    """All that the join needs of an attempt. `root` is the folder that the user named for it."""

    number: int
    instance_id: str
    patch_key: str
    origin: Origin
    root: Path | None


def join_labels(
    candidates: list[Candidate], reports: list[Outcome | OthersFailed], refuse: Callable[[BadRow], None]
) -> dict[int, Outcome]:
    """The outcome of each attempt that has one, by the attempt's number."""
    runs = {name for candidate in candidates for name in _run_names(candidate.origin)}
    by_instance = defaultdict(list)
    for candidate in candidates:
        by_instance[candidate.instance_id].append(candidate)

    offers: dict[int, list[tuple[Fit, Outcome]]] = defaultdict(list)
    for report in _of_these_runs(reports, by_instance, runs, refuse):
        for outcome in (
            [report] if isinstance(report, Outcome) else _failures(report, candidates, runs, refuse)
        ):
            fits = _fits(by_instance[outcome.instance_id], outcome.origin, runs, outcome.patch_key)
            best = {candidate.patch_key: candidate for candidate in _best(fits)}
            if len(best) > 1 and outcome.status is not Status.NOT_EVALUATED:
                first, second, *_ = (candidate.origin.place for candidate in best.values())
                problem = f"the outcome of {outcome.instance_id} fits two patches ({first}; {second})"
                refuse(BadRow(outcome.origin.place, f"{problem}. {_ADVICE}"))
                outcome = Outcome(outcome.instance_id, Status.AMBIGUOUS, outcome.origin)
            for fit, candidate in fits:
                if candidate.patch_key in best:
                    offers[candidate.number].append((fit, outcome))
    return {number: _settle(offered, refuse) for number, offered in offers.items()}


def why_none_fit(candidates: list[Candidate], reports: list[Outcome | OthersFailed]) -> str:
    def named(entry: Candidate | Outcome) -> str:
        run = " and ".join(sorted(_run_names(entry.origin)))
        return f"{entry.instance_id!r}{f' of {run}' if run else ''} ({entry.origin.place})"

    outcome = next((report for report in reports if isinstance(report, Outcome)), None)
    if not outcome:
        return "The labels hold no outcomes. --labels takes a harness report or a table of outcomes."
    return (
        f"No label fits any attempt. The first label is for {named(outcome)}, and the first attempt is "
        f"{named(candidates[0])}. Pass the report of the same tasks, run and patches."
    )


def _of_these_runs(
    reports: list[Outcome | OthersFailed],
    by_instance: dict[str, list[Candidate]],
    runs: set[str],
    refuse: Callable[[BadRow], None],
) -> list[Outcome | OthersFailed]:
    """A report that saw an empty patch where the attempts have a real one describes some other run."""
    strangers = set()
    for report in reports:
        if isinstance(report, Outcome) and report.saw_empty_patch and report.origin not in strangers:
            best = _best(_fits(by_instance[report.instance_id], report.origin, runs))
            if best and all(candidate.patch_key != patch_key("") for candidate in best):
                problem = f"this report saw no patch for {report.instance_id}, unlike {best[0].origin.place}"
                refuse(BadRow(report.origin.place, f"{problem}. Pass the report of that run"))
                strangers.add(report.origin)
    return [report for report in reports if report.origin not in strangers]


def _settle(offered: list[tuple[Fit, Outcome]], refuse: Callable[[BadRow], None]) -> Outcome:
    """One outcome for an attempt that a run's report and its own report may both describe."""
    top = max(fit for fit, _ in offered)
    outcomes = sorted((outcome for fit, outcome in offered if fit == top), key=lambda o: bool(o.test_output))
    by_status = {outcome.status: outcome for outcome in outcomes}
    if (passed := by_status.get(Status.RESOLVED)) and (failed := by_status.get(Status.UNRESOLVED)):
        problem = f"{passed.instance_id} is resolved here and unresolved in {failed.origin.place}"
        refuse(BadRow(passed.origin.place, f"{problem}. {_ADVICE}"))
        return Outcome(passed.instance_id, Status.AMBIGUOUS, passed.origin)
    return by_status[min(by_status, key=_STRONGEST_FIRST.index)]


def _failures(
    report: OthersFailed, candidates: list[Candidate], runs: set[str], refuse: Callable[[BadRow], None]
) -> Iterator[Outcome]:
    own = {candidate.instance_id for candidate in _best(_fits(candidates, report.origin, runs))}
    if report.named and own.isdisjoint(report.named):
        refuse(BadRow(report.origin.place, "this report names none of the attempts. Pass their own report"))
    else:
        yield from (Outcome(name, Status.UNRESOLVED, report.origin) for name in sorted(own - report.named))


def _best(fits: list[tuple[Fit, Candidate]]) -> list[Candidate]:
    top = max((fit for fit, _ in fits), default=None)
    return [candidate for fit, candidate in fits if fit == top]


def _fits(
    candidates: list[Candidate], report: Origin, runs: set[str], judged_patch: str = ""
) -> list[tuple[Fit, Candidate]]:
    """How well a report fits each attempt that it does not rule out."""
    stated = _run_names(report)
    mentioned = (stated or _words(report.path)) & runs
    fits = []
    for candidate in candidates:
        own, names = candidate.origin, _run_names(candidate.origin)
        pairs = [(report.model, own.model), (report.run_id, own.run_id)]
        other_run = any(one and other and _spelled(one) != _spelled(other) for one, other in pairs)
        if judged_patch:
            ruled_out = judged_patch != candidate.patch_key
        else:
            ruled_out = other_run or bool(mentioned and names and mentioned.isdisjoint(names))
        if not ruled_out:
            named = len(mentioned & names) + bool(report.id and report.id == own.id)
            hints = (stated | _words(report.path)) & _words(own.path, folders=1) - {candidate.instance_id}
            # An instance's report lies deeper in the predictions' folder than the run's, and fits no worse.
            if report.path and own.path and report.path.is_relative_to(own.path.parent):
                hints |= {own.path.parent.name} - {candidate.instance_id}
            nearness = _nearness(candidate, report.path)
            fits.append(((bool(judged_patch), named, nearness, len(hints)), candidate))
    return fits


def _nearness(candidate: Candidate, report: Path | None) -> int:
    """The depth of the folder that holds both files, provided that it lies within the attempt's source."""
    if not (report and candidate.root and candidate.origin.path and report.is_relative_to(candidate.root)):
        return 0
    return len(Path(commonpath([report.parent, candidate.origin.path.parent])).parts)


def _run_names(origin: Origin) -> set[str]:
    return {_spelled(name) for name in (origin.model, origin.run_id) if name}


def _spelled(name: str) -> str:
    """A model's name as the harness writes it in paths."""
    return name.replace("/", "__")


@lru_cache(maxsize=1024)
def _words(path: Path | None, folders: int = 3) -> frozenset[str]:
    """The names in MODEL.RUN_ID.json and in RUN_ID/MODEL/INSTANCE_ID/report.json. Both may hold dots."""
    if not path:
        return frozenset()
    pieces = path.stem.split(".")
    halves = (".".join(half) for cut in range(len(pieces)) for half in (pieces[:cut], pieces[cut:]))
    return frozenset([*filter(None, halves), *path.parent.parts[-folders:]])
