"""What a mining run did with its failures. A cost is in dollars, or None when the price is unknown."""

from rubric_miner.records.lessons import Record


class CuratorYield(Record):
    curator: str
    failures: int
    drafts: int
    draft_applicability: float | None
    """The mean over its drafts, before any broadening."""
    kept: int
    """Kept lessons with a source that this curator drafted."""
    cost: float | None

    @property
    def cost_per_kept(self) -> float | None:
        return self.cost / self.kept if self.cost is not None and self.kept else None


class Stage(Record):
    name: str
    entered: int
    left: int


class Funnel(Record):
    failures: int
    drafts: int
    stages: tuple[Stage, ...]
    kept: int
    covered: int | None
    """Failures whose lesson flags them and spares the accepted patch; None when that was not checked."""
    flagged_only: int | None
    """Failures whose lesson flags them, but which have no accepted patch to spare."""
    curators: tuple[CuratorYield, ...]
    judge_cost: float | None
