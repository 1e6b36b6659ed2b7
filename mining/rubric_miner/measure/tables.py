"""Results as tables and sentences, ready for a terminal or for Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rubric_miner.measure.results import ArmResult, Evaluation


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Command:
    text: str


Block = Table | Command | str


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def _markdown(block: Block) -> str:
    if isinstance(block, str):
        return _escaped(block)
    if isinstance(block, Command):
        return "\n".join(f"    {line}" for line in block.text.splitlines())
    head, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in (block.headers, *block.rows))
    return "\n".join([f"### {_escaped(block.title)}", "", head, "|---" * len(block.headers) + "|", *rows])


def _escaped(cell: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(str(cell).split()))


def evaluation_tables(evaluation: Evaluation) -> Iterator[Block]:
    arms, right = evaluation.arms, sum(row.resolved for row in evaluation.rows)
    yield (
        f"{len(evaluation.rows)} attempts ({right} resolved) at {evaluation.tasks} tasks, "
        f"model-labelled by {evaluation.judge}. Intervals are 95%, by task."
    )
    yield Table(
        "Ranking",
        ("arm", "AUC", "best-of-n", "random pick", "Brier score"),
        [
            (_name(a), f"{a.auc:.3f}", f"{a.best_of_n:.0%}", f"{a.random_pick:.0%}", f"{a.brier:.3f}")
            for a in arms
        ],
    )
    yield Table(
        "Flags",
        ("arm", "wrong patches flagged", "right patches flagged", "lessons that apply"),
        [
            (_name(a), f"{a.wrong_flagged:.0%}", f"{a.right_flagged:.0%}", f"{a.applicability:.0%}")
            for a in arms
        ],
    )
    yield Table(
        "Failures and cost",
        ("arm", "unscored", "dollars an attempt"),
        [(_name(a), f"{a.unscored:.0%}", f"{a.cost:.4f}" if a.cost.n else "unknown") for a in arms],
    )
    yield Table(
        "Calibration",
        ("arm", "scores", "mean score", "resolved"),
        [
            (_name(arm), f"{part.low:.1f}-{part.high:.1f}", f"{part.mean_score:.2f}", part.resolved)
            for arm in arms
            for part in arm.calibration
        ],
    )
    if rates := [(a.name, a.pass_rate.judged, f"{a.pass_rate.corrected:.0%}") for a in arms if a.pass_rate]:
        yield Table("Unlabelled attempts", ("arm", "passed by the judge", "corrected pass rate"), rates)
    if evaluation.contrasts:
        yield Table(
            "Paired differences, on attempts that both arms scored",
            ("arms", "AUC", "best-of-n", "wrong patches flagged", "right patches flagged"),
            [
                (
                    f"{c.arm} - {c.baseline}{' (ceiling)' * c.ceiling}",
                    f"{c.auc:+.3f}",
                    *(f"{share:+.0%}" for share in (c.best_of_n, c.wrong_flagged, c.right_flagged)),
                )
                for c in evaluation.contrasts
            ],
        )
    yield from evaluation.caveats
    yield evaluation.conclusion


def _name(arm: ArmResult) -> str:
    return f"{arm.name} (ceiling)" if arm.ceiling else arm.name
