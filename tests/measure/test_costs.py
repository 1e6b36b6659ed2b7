import pytest

from rubric_miner import InputError
from rubric_miner.library import drop_lessons
from rubric_miner.measure import as_markdown, cost_tables, curator_costs
from rubric_miner.records.funnel import CuratorYield, Funnel
from tests.library.samples import lesson, published, source


def mined(cost):
    curator = CuratorYield(
        curator="files:c", failures=10, drafts=8, draft_applicability=0.1, kept=4, cost=cost
    )
    counts = {"failures": 10, "drafts": 8, "kept": 4, "covered": None, "flagged_only": None}
    return published(funnel=Funnel(stages=(), curators=(curator,), judge_cost=1, **counts))


def test_a_later_version_shows_the_mining_behind_it():
    later = drop_lessons(mined(cost=2), categories=["verification theatre"])
    (run,) = curator_costs(later).runs
    (curator,) = run.curators
    assert (run.library, run.cost_per_kept, curator.cost_per_kept) == ("base-v1", 0.75, 0.5)
    assert (curator.kept_share.value, curator.draft_applicability.n) == (0.4, 8)
    assert curator.kept_applicability.value == (0.5 + 0.5 + 1 + 0.25) / 4


def test_an_unknown_price_is_not_free():
    assert r"| \$1.0000 | unknown | unknown |" in as_markdown(cost_tables(curator_costs(mined(cost=None))))


def test_a_library_that_was_not_mined_has_no_cost():
    with pytest.raises(InputError, match="mine"):
        curator_costs(published())


def test_inherited_lessons_do_not_make_a_run_look_cheap():
    parent = mined(cost=2)
    (curator,) = parent.manifest.funnel.curators
    funnel = parent.manifest.funnel.but(kept=5, curators=(curator.but(kept=1),))
    new = lesson("Escape every query", results="1110", sources=[source("z")])
    run = curator_costs(published(lessons=[*parent.lessons, new], parent=parent, funnel=funnel)).runs[-1]
    assert (run.kept, run.cost_per_kept, run.curators[0].kept_applicability.value) == (1, 3, 0.75)
