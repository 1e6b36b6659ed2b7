"""The judge, with a scorecard's criteria and its arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from rubric_miner.judge import Judge, Sheet
from rubric_miner.models import Model
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Case, Method
from rubric_miner.records.verdicts import Verdict
from rubric_miner.scorecard.repository import Repository
from rubric_miner.scorecard.review import review
from rubric_miner.scorecard.scorecard import Scorecard
from rubric_miner.scorecard.tracing import Trace, trace
from rubric_miner.scorecard.weighing import Graded, weigh

DEFAULT_SAMPLES = 5
"""For sampled probabilities: one sample alone would always look certain."""


class ScorecardJudge(Judge):
    """Takes `Judge`'s options, with the task's own criteria off by default. Its verdicts are `Graded`.

    `texts` are inputs that every case shares. `probabilities` says where those of scales come from.
    """

    def __init__(
        self,
        scorecard: Scorecard | str | Path,
        model: str | Model | Sequence[str | Model] = (),
        *,
        texts: Mapping[str, str] | None = None,
        probabilities: Method = "logprobs",
        **options: Any,
    ) -> None:
        self.scorecard = scorecard if isinstance(scorecard, Scorecard) else Scorecard.load(scorecard)
        self.card = self.scorecard.card
        self.texts = dict(texts or {})
        options = {"task_criterion": False} | options
        if probabilities not in get_args(Method):
            raise InputError(f"probabilities is one of {', '.join(get_args(Method))}, not {probabilities!r}.")
        if probabilities == "sampled" and options.get("samples", 1) == 1:
            options["samples"] = DEFAULT_SAMPLES
        criteria = [replace(criterion, method=probabilities) for criterion in self.scorecard.criteria]
        super().__init__(model, criteria=criteria, **options)
        self._refuse_unknown(self.texts)
        if (self.task_criterion or self.written_criteria or self.library) and "task" not in self.card.inputs:
            raise InputError(f"{self.card.name} takes no task, so only its own criteria can be used.")
        if self.card.architecture and not self.repo:
            raise InputError(f"{self.card.name} traces each patch through its repository. Pass --repo DIR.")
        self._repository = Repository(self.repo) if self.repo else None

    def grade_texts(self, **texts: str) -> Graded:
        """Grades one case, given as the scorecard's inputs."""
        self._refuse_unknown(texts)
        return self.graded([Case(self.card.inputs[-1], texts)])[0]

    def grade_cases(
        self, cases: Sequence[Case], sheets: Sequence[Sheet] | None = None, *, recurs: bool = False
    ) -> list[Verdict]:
        return list(self.graded(cases, sheets, recurs=recurs))

    def graded(
        self, cases: Sequence[Case], sheets: Sequence[Sheet] | None = None, *, recurs: bool = False
    ) -> list[Graded]:
        prepared = [self._prepared(case) for case in cases]
        verdicts = super().grade_cases([case for case, _ in prepared], sheets, recurs=recurs)
        return [
            self._weighed(verdict, traced) for verdict, (_, traced) in zip(verdicts, prepared, strict=True)
        ]

    def inputs(self, case: Case) -> dict[str, str]:
        given = {**self.texts, **case.texts}
        if missing := [name for name in self.card.inputs if name not in given]:
            raise InputError(f"{self.card.name} needs the text {missing[0]}. Pass --text {missing[0]}=FILE.")
        if empty := [name for name in self.card.inputs if name != "patch" and not given[name].strip()]:
            raise InputError(
                f"The text {empty[0]} is empty for {case.id}. Fill it in, or leave the case out."
            )
        return {name: given[name] for name in self.card.inputs}

    def _refuse_unknown(self, texts: Mapping[str, str]) -> None:
        if unknown := texts.keys() - set(self.card.inputs):
            raise InputError(f"{self.card.name} takes {', '.join(self.card.inputs)}, not {min(unknown)}.")

    def _prepared(self, case: Case) -> tuple[Case, Trace | None]:
        """The case with every text that a criterion may see."""
        texts = self.card.context | self.inputs(case)
        if not (architecture := self.card.architecture) or not self._repository:
            return replace(case, texts=texts), None
        traced = trace(texts["patch"], self._repository, architecture)
        baselines = "\n".join(f"{base.what}: {base.count} ({base.method})" for base in architecture.baselines)
        texts |= {
            "architecture": architecture.summary,
            "baselines": baselines or "none",
            "trace": traced.as_text(),
        }
        return replace(case, texts=texts), traced

    def _weighed(self, verdict: Verdict, traced: Trace | None) -> Graded:
        graded = Graded(
            **dict(verdict),
            scorecard=self.card.name,
            scorecard_checksum=self.scorecard.checksum,
            review=review(self.card, verdict.findings, traced) if traced and not verdict.error else None,
        )
        return weigh(graded, self.card)
