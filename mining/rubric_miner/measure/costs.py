"""What each curator's lessons cost, from the manifests of mined libraries."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from rubric_miner.library import Library, lineage, readable_libraries
from rubric_miner.records.arguments import listed
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import total_cost
from rubric_miner.records.funnel import CuratorYield, Funnel
from rubric_miner.records.lessons import Lesson, Record
from rubric_miner.stats import Estimate, Rate, mean_share, rate


class CuratorCost(Record):
    curator: str
    drafts: int
    kept: int
    kept_share: Rate
    """Kept lessons for each failure that it was shown."""
    draft_applicability: Estimate
    kept_applicability: Estimate
    cost: float | None
    cost_per_kept: float | None


class MiningCost(Record):
    library: str
    curators: tuple[CuratorCost, ...]
    kept: int
    judge_cost: float | None
    cost: float | None
    """Of the curators and the judge together."""
    cost_per_kept: float | None


class Costs(Record):
    runs: tuple[MiningCost, ...]


def curator_costs(libraries: Sequence[Library | str | Path] = ()) -> Costs:
    """For each mining run behind these libraries, by default behind all that are at hand."""
    loaded = [Library.of(each) for each in listed(libraries)]
    versions = {
        each.checksum: each for library in loaded or readable_libraries() for each in lineage(library)
    }
    runs = [mining_cost(each, each.manifest.funnel) for each in versions.values() if each.manifest.funnel]
    if not runs:
        raise InputError(
            "None of these libraries comes from `rubric-miner mine`, so no curator's cost is known."
        )
    return Costs(runs=tuple(runs))


def mining_cost(library: Library, funnel: Funnel) -> MiningCost:
    cost = total_cost([funnel.judge_cost, *(curator.cost for curator in funnel.curators)])
    kept = _own_lessons(library)
    return MiningCost(
        library=library.version,
        curators=tuple(_curator(kept, curator) for curator in funnel.curators),
        kept=len(kept),
        judge_cost=funnel.judge_cost,
        cost=cost,
        cost_per_kept=cost / len(kept) if cost is not None and kept else None,
    )


def _own_lessons(library: Library) -> list[Lesson]:
    """Without those that it only inherited, which an earlier run paid for."""
    earlier = {source.content_hash for ancestor in lineage(library)[:-1] for source in ancestor.sources}
    return [each for each in library.lessons if any(s.content_hash not in earlier for s in each.sources)]


def _curator(kept: Sequence[Lesson], curator: CuratorYield) -> CuratorCost:
    shares = [
        lesson.applicability
        for lesson in kept
        if lesson.applicability is not None and any(s.curator == curator.curator for s in lesson.sources)
    ]
    return CuratorCost(
        curator=curator.curator,
        drafts=curator.drafts,
        kept=curator.kept,
        kept_share=rate(min(curator.kept, curator.failures), curator.failures),
        draft_applicability=mean_share(curator.draft_applicability, curator.drafts),
        kept_applicability=mean_share(fmean(shares) if shares else None, len(shares)),
        cost=curator.cost,
        cost_per_kept=curator.cost_per_kept,
    )
