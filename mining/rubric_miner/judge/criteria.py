"""Criteria that come from the task rather than from a library."""

from rubric_miner.judge.calls import numbered
from rubric_miner.models import Reply
from rubric_miner.records.findings import Criterion
from rubric_miner.records.lessons import Text

TASK_CRITERION = Criterion(
    id="task",
    title="The patch resolves the task",
    text="The patch resolves the task: it does all that the task asks, and breaks nothing that worked.",
    category="task criterion",
)


class Written(Reply):
    title: Text
    check: Text


WRITTEN_REPLY = numbered(Reply, Written, 3)


def criteria_in(reply: Reply) -> list[Criterion]:
    return [
        Criterion(
            id=f"written-{number}",
            title=" ".join(written.title.split()),
            text=f"{written.title}\nCheck: {written.check}",
            category="written criterion",
            check=(written.check,),
        )
        for number, written in reply
    ]
