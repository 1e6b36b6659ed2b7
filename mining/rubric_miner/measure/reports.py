"""What each result looks like to a reader."""

from collections.abc import Iterator

from rubric_miner.measure.costs import Costs
from rubric_miner.measure.diagnosis import Diagnosis
from rubric_miner.measure.precision import Precision, Signal
from rubric_miner.measure.results import ArmResult, Evaluation
from rubric_miner.measure.runs import Comparison
from rubric_miner.measure.tables import Block, Command, Table
from rubric_miner.stats import dollars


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


DIAGNOSED = {
    "unscored": "unscored",
    "verdicts of 1.00": "clean",
    "final 1.00, then resolved": "resolved_after_clean",
    "final under 1.00, then resolved": "resolved_after_red",
    "edit after a violation": "edit_after_violation",
    "edit after a clean verdict": "edit_after_clean",
    "violations that persist": "persisting",
    "echoes a criterion": "echoes",
    "applicable criteria a verdict": "applicable_criteria",
    "lessons that apply": "applicability",
    "lessons that ever fired": "lessons_fired",
}


def diagnosis_tables(diagnosis: Diagnosis) -> Iterator[Block]:
    for run in diagnosis.runs:
        rows = [(label, getattr(run, field)) for label, field in DIAGNOSED.items()]
        if run.pass_rate:
            rows += [
                ("no known outcome: final 1.00", run.pass_rate.judged),
                ("no known outcome: corrected pass rate", f"{run.pass_rate.corrected:.0%}"),
            ]
        title = f"{run.run}: {run.verdicts} verdicts in {run.episodes} episodes"
        yield Table(title, ("measure", "value (95% interval)"), rows)
    yield from diagnosis.caveats


def precision_tables(precision: Precision) -> Iterator[Block]:
    def row(signal: Signal) -> tuple[object, ...]:
        return signal.name, signal.flags, signal.unresolved, signal.standing

    columns = ("flags", "unresolved when flagged", "against the base rate")
    for run in precision.runs:
        title = f"{run.run}: unresolved base rate {run.base_rate}"
        yield Table(title, ("category", *columns), [row(signal) for signal in run.categories])
        if run.lessons:
            yield Table(
                f"{run.run}: by lesson", ("lesson", *columns), [row(signal) for signal in run.lessons]
            )
        yield from run.caveats
        if run.drop_command:
            yield "Nothing was dropped. This would write a version without those that are no better:"
            yield Command(run.drop_command)


def comparison_tables(comparison: Comparison) -> Iterator[Block]:
    runs = comparison.runs
    yield Table(
        f"Resolved, of {comparison.tasks} shared tasks",
        ("run", "resolved", "share", "no result"),
        [(run.run, run.resolved.count, run.resolved, run.no_result) for run in runs],
    )
    setups = [(run.run, *map(", ".join, (run.libraries, run.judges, run.channels))) for run in runs]
    if named := [[part or "-" for part in setup] for setup in setups if any(setup[1:])]:
        yield Table("How each was judged", ("run", "library", "judge", "channel"), named)
    if comparison.groups:
        yield Table(
            f"Resolved in each run of a group, of {comparison.tasks}",
            ("group", "runs", "min", "median", "max", "mean", "mean share"),
            [
                (g.pattern, len(g.runs), g.min, f"{g.median:g}", g.max, f"{g.mean:.1f}", f"{g.share:.0%}")
                for g in comparison.groups
            ],
        )
    if comparison.differences:
        yield Table(
            f"Against the floor, {runs[0].run}",
            ("run", "difference", "McNemar p", "won", "of those it fails", "lost", "of those it solves"),
            [
                (d.run, f"{d.difference:+.1%}", f"{d.p:.3g}", d.won.count, d.won, d.lost.count, d.lost)
                for d in comparison.differences
            ],
        )
    if logged := [run for run in runs if run.judge_calls.n]:
        yield Table(
            "Time and calls a task",
            ("run", "median seconds", "agent calls", "judge calls"),
            [(r.run, f"{r.seconds:.0f}", f"{r.agent_calls:.1f}", f"{r.judge_calls:.1f}") for r in logged],
        )
        yield Table(
            "Dollars a task",
            ("run", "agent", "judge"),
            [(run.run, f"{run.agent_cost:.4f}", f"{run.judge_cost:.4f}") for run in logged],
        )
    yield from comparison.caveats


def cost_tables(costs: Costs) -> Iterator[Block]:
    curators = [(run.library, curator) for run in costs.runs for curator in run.curators]
    yield Table(
        "Curators' lessons",
        (
            "library",
            "curator",
            "kept for each failure",
            "drafts' applicability",
            "kept lessons' applicability",
        ),
        [
            (library, c.curator, c.kept_share, f"{c.draft_applicability:.0%}", f"{c.kept_applicability:.0%}")
            for library, c in curators
        ],
    )
    yield Table(
        "Curators' cost",
        ("library", "curator", "drafts", "kept", "dollars", "for each kept lesson"),
        [
            (library, c.curator, c.drafts, c.kept, dollars(c.cost), dollars(c.cost_per_kept))
            for library, c in curators
        ],
    )
    yield Table(
        "With the judge's probing",
        ("library", "kept", "judge's dollars", "all dollars", "for each kept lesson"),
        [(r.library, r.kept, *map(dollars, (r.judge_cost, r.cost, r.cost_per_kept))) for r in costs.runs],
    )
