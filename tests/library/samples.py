"""A few lessons and probes about plainly different things."""

from rubric_miner.embedding import RETRIEVAL_MODEL, embed, quantise
from rubric_miner.library import publish
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Dropped, Lesson, Source


def source(name, **checks):
    hashes = {"task_hash": f"hash-{name}", "content_hash": f"content-{name}"}
    return Source(attempt=name, instance_id=f"task-{name}", repo="o/r", curator="files:c", **hashes, **checks)


def lesson(title, category="partial fix", results="", **fields):
    text = {
        "applies_when": f"A fix must {title.lower()}.",
        "prevents": f"Failing to {title.lower()}.",
        "check": ("Read the task.", "Read the diff."),
        "exemption": "The task rules it out.",
    }
    made = Lesson(title=title, category=category, **text | fields)
    return made.probed(results) if results else made


def diff(line, path="app/core.py"):
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1,2 @@\n pass\n+{line}\n"


def probe(id, task, line, resolved):
    return Attempt(
        id=id, instance_id=f"task-{id}", problem_statement=task, model_patch=diff(line), resolved=resolved
    )


PROBES = [
    probe("p1", "Timestamps shift by an hour in summer", "when = when.astimezone(utc_timezone)", True),
    probe("p2", "The calendar shows the wrong day", "day = date.astimezone(local_timezone)", False),
    probe("p3", "Two threads corrupt the counter", "with mutex_lock: counter += 1", True),
    probe("p4", "Workers deadlock at shutdown", "thread_lock.release()", False),
]

CLOCKS = lesson("Convert time zones", results="1100", sources=[source("a", flagged=True, spared=True)])
LOCKS = lesson("Release every lock", "missed edge cases", "0011", sources=[source("b")])
CALLERS = lesson("Update all callers", results="1111", sources=[source("c")])
THEATRE = lesson("Run the reproducer", "verification theatre", "1000", sources=[source("d")])
LESSONS = [CLOCKS, LOCKS, CALLERS, THEATRE]
NARROW = lesson("Convert daylight saving time", results="0000", sources=[source("a")])


def published(name="base", lessons=LESSONS, **options):
    """Deduplicates under the retrieval model, which spares the tests torch."""
    defaults = {
        "reason": "mined",
        "probes": PROBES,
        "meanings": quantise(embed(RETRIEVAL_MODEL, [each.gist for each in lessons])),
        "dedup_model": RETRIEVAL_MODEL,
    }
    return publish(name, lessons, **defaults | options)


def mined():
    dropped = [
        Dropped(stage="broaden", reason="under the floor", lesson=NARROW, into=CLOCKS.id),
        Dropped(stage="curate", reason="no general lesson", source=source("e")),
    ]
    return published(dropped=dropped, note="Made up for the tests.")
