"""A reward function for TRL's GRPO and RLOO trainers. It needs nothing from TRL itself."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rubric_miner.integrations.completions import find_diff, grade_rollouts
from rubric_miner.integrations.readiness import require_live
from rubric_miner.judge import Judge
from rubric_miner.records.errors import InputError

log = logging.getLogger(__name__)

Chat = str | Sequence[Mapping[str, Any]]
Reward = Callable[..., Sequence[float | None]]


class JudgeReward:
    """The `score` of the diff in each completion: 0 for a missing or oversized one, None if the judge fails.

    The task is `task_column`; by default `problem_statement`, or the prompt if there is no such column.
    TRL counts a None as 0 beside another function's number, so give other rewards as `plus`: they are added
    here, and the sum is None wherever the score is.
    """

    def __init__(self, judge: Judge, *, task_column: str | None = None, plus: Sequence[Reward] = ()) -> None:
        require_live(judge.models, "A reward function")
        self.__name__ = "rubric_judge"
        self.judge = judge
        self.task_column = task_column
        self.plus = plus

    def __call__(
        self, prompts: Sequence[Chat], completions: Sequence[Chat], **columns: Any
    ) -> list[float | None]:
        if self.task_column and self.task_column not in columns:
            raise InputError(f"The data set has no column {self.task_column!r} to take the task from.")
        tasks = columns.get(self.task_column or "problem_statement", prompts)
        patches = [find_diff(*_said_by("assistant", completion)) for completion in completions]
        texts = ["\n\n".join(_said_by("user", task or "")) for task in tasks]
        verdicts = grade_rollouts(self.judge, texts, patches)

        errors = [verdict.error for verdict in verdicts if verdict.error]
        if errors:
            log.warning("%d of %d completions have no reward: %s", len(errors), len(verdicts), errors[0])
        if verdicts and (log_metric := columns.get("log_metric")):
            log_metric("rubric_judge/unscored", len(errors) / len(verdicts))
            log_metric("rubric_judge/no_patch", patches.count("") / len(verdicts))

        others = [reward(prompts=prompts, completions=completions, **columns) for reward in self.plus]
        return [
            None if verdict.score is None else verdict.score + sum(filter(None, added))
            for verdict, *added in zip(verdicts, *others, strict=True)
        ]


def _said_by(role: str, chat: Chat) -> list[str]:
    if isinstance(chat, str):
        return [chat]
    contents = (message.get("content") or "" for message in chat if message.get("role") == role)
    return [
        content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
        for content in contents
    ]
