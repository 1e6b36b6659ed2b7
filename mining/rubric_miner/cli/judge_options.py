"""The options that give a command its scorecard and texts, and the judge and cases made from them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rubric_miner.cli.inputs import read_attempts
from rubric_miner.cli.model_options import Models
from rubric_miner.records.errors import InputError

if TYPE_CHECKING:
    from rubric_miner.judge import Judge
    from rubric_miner.records.findings import Case

ScorecardFile = Annotated[
    str | None, typer.Option("--scorecard", metavar="FILE", help="Weighted criteria and scales, in YAML.")
]
Texts = Annotated[
    list[str] | None,
    typer.Option("--text", metavar="NAME=FILE", help="An input of the scorecard. Repeatable."),
]
Patches = Annotated[
    list[str] | None, typer.Option("--patch", metavar="FILE", help="Its diff; - is stdin. Repeatable.")
]
ChecksFile = Annotated[
    Path | None, typer.Option("--checks", metavar="FILE", help="Python that defines the scorecard's checks.")
]
Probabilities = Annotated[
    Literal["logprobs", "stated", "sampled"] | None,
    typer.Option(help="For scales. By default logprobs where the model has them, else stated."),
]
Repo = Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="The code before the patch.")]


def make_judge(
    models: Models,
    specs: list[str] | None,
    scorecard: str | None,
    checks: Path | None,
    probabilities: str | None,
    **options: Any,
) -> "Judge":
    """Options that are None keep their defaults, which differ with a scorecard."""
    from rubric_miner.judge import Judge

    panel = models.panel("judge", specs)
    options = {name: value for name, value in options.items() if value is not None}
    if not scorecard:
        if checks or probabilities:
            raise InputError("--checks and --probabilities need --scorecard FILE.")
        return Judge(panel, **options)
    from rubric_miner.scorecard import Scorecard, ScorecardJudge, checks_in

    options["probabilities"] = probabilities or "logprobs"
    return ScorecardJudge(Scorecard.load(scorecard, checks_in(checks) if checks else None), panel, **options)


def read_cases(
    judge: "Judge", task: str | None, patches: list[str] | None, attempts: str | None, named: list[str] | None
) -> "list[Case]":
    """A case for each attempt, or for each file given as a patch or as a scorecard's work."""
    from rubric_miner.records.files import read_text
    from rubric_miner.records.findings import Case
    from rubric_miner.scorecard import ScorecardJudge

    files = [("task", task)] if task else []
    files += (("patch", patch) for patch in patches or ())
    files += ((name, file) for name, _, file in (text.partition("=") for text in named or ()))
    if [file for _, file in files].count("-") + (attempts == "-") > 1:
        raise InputError("Only one file can be stdin.")
    if not isinstance(judge, ScorecardJudge):
        if named:
            raise InputError("--text needs --scorecard FILE, which names the texts that it takes.")
        first, *rivals = patches or [""]
        cases = [Case.of(row) for row in read_attempts(task, first, attempts, needs_patch=True)]
        return cases + [Case.of_patch(file, cases[0].task, read_text(file, "replace")) for file in rivals]
    inputs, shared, works = judge.card.inputs, {}, {}
    for name, file in files:
        if name not in inputs or not file:
            raise InputError(f"{judge.card.name} takes {', '.join(inputs)}, as --text NAME=FILE; not {name}.")
        if name in shared:
            raise InputError(f"{name} is given twice. Only {inputs[-1]}, which is graded, can be.")
        text = read_text(file, "replace")
        if name == inputs[-1]:
            works[file] = text
        else:
            shared[name] = text
    if attempts:
        if works or shared.keys() & {"task", "patch"}:
            raise InputError("Give either --attempts FILE or the work as files, not both.")
        return [Case.of(row).with_texts(shared) for row in read_attempts(None, None, attempts)]
    if not works:
        raise InputError(f"{judge.card.name} grades the text {inputs[-1]}. Pass --text {inputs[-1]}=FILE.")
    return [Case(file, shared | {inputs[-1]: text}) for file, text in works.items()]
