"""Libraries and results to browse, and reading a written page without a browser."""

import json
import re
from pathlib import Path

from rubric_miner.measure import evaluate
from rubric_miner.records.funnel import CuratorYield, Funnel, Stage
from rubric_miner.records.lessons import Dropped
from tests.library.samples import CALLERS, CLOCKS, LOCKS, NARROW, THEATRE, published, source
from tests.measure.judged import shop
from tests.scripted import ScriptedModel, make_pool

FUNNEL = Funnel(
    failures=6,
    drafts=5,
    stages=(Stage(name="broaden", entered=5, left=4),),
    kept=4,
    covered=1,
    flagged_only=0,
    curators=(
        CuratorYield(curator="files:c", failures=6, drafts=5, draft_applicability=0.4, kept=4, cost=2),
    ),
    judge_cost=1,
)
EDITED = LOCKS.but(exemption="The caller releases it.", replaces=(LOCKS.id,)).probed("")


def history(**options):
    """base-v1 is mined. base-v2 drops one lesson, edits another and measures a third again."""
    went = [
        Dropped(stage="broaden", reason="under the floor", lesson=NARROW, into=CLOCKS.id),
        Dropped(stage="curate", reason="no general lesson", source=source("e")),
    ]
    first = published(dropped=went, funnel=FUNNEL, **options)
    changes = [
        Dropped(stage="drop", reason="flags at the base rate", lesson=THEATRE),
        Dropped(stage="edit", reason="its text was edited", lesson=LOCKS, into=EDITED.id),
    ]
    lessons = [CLOCKS, EDITED, CALLERS.probed("11?0")]
    return first, published(lessons=lessons, parent=first, dropped=changes, reason="tidied", **options)


def evaluated():
    """Writes shop-v1, pool.jsonl and results/."""
    write_lines("pool.jsonl", make_pool(24))
    with ScriptedModel({}) as judge:
        return evaluate("pool.jsonl", judge.model, library=shop(), output="results")


def write_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def data_of(path="rubrics.html"):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', Path(path).read_text("utf-8"))[1])
