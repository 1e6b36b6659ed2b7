"""Evaluation harnesses' reports, for a whole run or for one instance."""

from collections.abc import Iterator
from pathlib import Path

from rubric_miner.pool.reading.columns import Fields
from rubric_miner.pool.reading.entries import Origin, OthersFailed, Outcome, Status
from rubric_miner.pool.reading.rows import BadRow, too_large

# An id may be in several lists; the later one decides.
_LISTS = {
    Status.UNRESOLVED: ["generated", "applied", "unresolved", "unresolved_ids", "ids_unresolved"],
    Status.NOT_EVALUATED: ["no_generation", "no_logs", "empty_patch_ids", "not_evaluated_ids"],
    Status.ERRORED: ["error_ids", "install_fail", "reset_failed", "no_apply", "test_errored", "test_timeout"],
    Status.RESOLVED: ["resolved", "resolved_ids", "ids_resolved"],
}


def is_run_report(fields: Fields) -> bool:
    lists = (fields.values.get(name) for name in _LISTS[Status.RESOLVED])
    return any(isinstance(ids, list) for ids in lists) and not fields.find("instance_id")


def run_outcomes(fields: Fields, origin: Origin) -> Iterator[Outcome | OthersFailed]:
    def ids(name: str) -> list[str]:
        listed = fields.values.get(name)
        return [fields.checked("id", name, item) for item in listed] if isinstance(listed, list) else []

    statuses = {item: status for status, names in _LISTS.items() for name in names for item in ids(name)}
    if "with_logs" in fields.values:
        for item in set(ids("generated")).difference(ids("with_logs"), ids("resolved")):
            statuses[item] = Status.NOT_EVALUATED
    empty = set(ids("empty_patch_ids"))
    for instance_id, status in statuses.items():
        yield Outcome(instance_id, status, origin, saw_empty_patch=instance_id in empty)
    # A bare list of resolved ids does not say that the others were evaluated.
    if "no_logs" in fields.values and fields.values.keys().isdisjoint(_LISTS[Status.UNRESOLVED]):
        yield OthersFailed(frozenset(statuses), origin)


def is_instance_report(fields: Fields) -> bool:
    marks = ["tests_status", "patch_successfully_applied", "patch_exists"]
    return is_timeout(fields) or ("resolved" in fields.values and not fields.values.keys().isdisjoint(marks))


def is_timeout(fields: Fields) -> bool:
    """SWE-smith's whole report of an instance whose tests ran out of time."""
    return fields.values.keys() == {"timed_out", "timeout"}


def beside(report: Path | None, instance_id: str, name: str) -> Path | None:
    """A file that the harness left in an instance's own folder."""
    if report and report.parent.name == instance_id and (path := report.with_name(name)).is_file():
        return path
    return None


def read_beside(path: Path, limit: int) -> str:
    if path.stat().st_size > limit:
        raise BadRow(str(path), f"the file {too_large(limit)}")
    return path.read_bytes().decode(errors="replace")
