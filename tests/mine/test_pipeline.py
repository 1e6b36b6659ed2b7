"""The whole job, through the real SDK, store, embedder and library folder."""

from collections import Counter

import pytest

from rubric_miner import InputError, Library, Paused, RubricMinerError, Workspace
from rubric_miner.embedding import RETRIEVAL_MODEL
from rubric_miner.library import drop_lessons, publish
from rubric_miner.mine import mine, validate
from rubric_miner.records.lessons import Lesson
from tests import scripted
from tests.loopback import _tokens as tokens_in
from tests.scripted import COMMON, MISTAKES, RARE, fenced, lesson, make_pool, stage

QUICK = {"probe_count": 12, "dedup_model": RETRIEVAL_MODEL}


def run(model, pool=None, **options):
    return mine(pool or make_pool(), "shop", model, **QUICK | options)


def titles(library):
    return sorted(each.title for each in library.lessons)


def test_failures_become_one_covered_lesson_for_each_mistake(scripted_model):
    library = run(scripted_model().model)
    funnel = library.manifest.funnel

    assert library.version == "shop-v1"
    assert titles(library) == sorted(title for title, _ in MISTAKES.values())
    assert (funnel.failures, funnel.drafts, funnel.kept, funnel.covered) == (18, 18, 6, 18)
    assert sum(len(each.sources) for each in library.lessons) == 18
    assert Library.load("shop").retrieve("The total is wrong.", k=2)[0].lesson in library.lessons


def test_every_lesson_that_went_names_the_one_that_took_its_place(scripted_model):
    library = run(scripted_model().model)

    broadened = [entry for entry in library.dropped if entry.stage == "broaden"]
    assert broadened
    assert all(entry.lesson.applies_when.startswith(RARE) for entry in broadened)
    assert {entry.into for entry in broadened} <= {each.id for each in library.lessons}


def test_the_plain_method_loses_the_narrow_lessons(scripted_model):
    served = scripted_model()
    library = run(served.model, lint=False, broaden=False)

    assert len(library.lessons) == 4
    assert library.manifest.funnel.covered is None
    assert set(served.stages()) == {"curate", "probe"}
    assert {entry.lesson.applicability for entry in library.dropped if entry.stage == "floor"} == {0}


def test_a_rerun_asks_nothing_and_publishes_nothing_new(scripted_model):
    served = scripted_model()
    first = run(served.model)
    served.asked.clear()

    again = run(served.with_settings(workspace=Workspace(offline=True)))

    assert (again.version, again.checksum, served.asked) == (first.version, first.checksum, [])


def test_curators_never_see_a_probe_and_the_judge_never_sees_two_patches(scripted_model):
    served = scripted_model()
    library = run(served.model)
    tasks = {row["instance_id"]: row["problem_statement"] for row in make_pool()}
    probe_tasks = {tasks[probe.instance_id] for probe in library.probes}

    assert len(probe_tasks) == 12
    for parts, schema in served.asked:
        if stage(parts, schema) in ("probe", "grade"):
            assert len(fenced(r"\w*patch", parts)) == 1
        else:
            assert probe_tasks.isdisjoint(fenced("task", parts))


def test_a_declined_or_failed_draft_is_counted_and_never_a_lesson(scripted_model):
    def curate(parts):
        patch = fenced("failed_patch", parts)[0]
        if "extras" in patch:
            return {"mistake": "None to speak of.", "lesson": None}
        return {"lesson": "junk"} if "return 11 " in patch else None

    library = run(scripted_model(curate=curate).model)

    reasons = Counter(entry.reason.split(":")[0] for entry in library.dropped if entry.stage == "curate")
    assert set(reasons) == {"no general lesson here", "the call failed"}
    assert library.manifest.funnel.drafts == 18 - reasons.total()
    assert len(library.lessons) == 5
    assert run(scripted_model().model, parent=library).manifest.funnel.failures == 1


def test_a_curator_that_mostly_fails_pauses_the_run(scripted_model):
    with pytest.raises(Paused, match="18 of 18"):
        run(scripted_model(curate=lambda _: {"lesson": "junk"}).model)


@pytest.mark.parametrize("failing", ["lint", "broaden", "sharpen"])
def test_lessons_are_not_dropped_because_their_rewrites_failed(scripted_model, failing):
    def faulty(parts):
        number = fenced("task", parts)[0].split()[4]
        check = "Read cart_total." if failing == "lint" else "Be careful."
        situation = RARE if failing == "broaden" else COMMON
        return {"mistake": "", "lesson": lesson("callers", situation, check=[check], title=f"Case {number}")}

    with pytest.raises(Paused, match="no usable answer to 18 of 18"):
        run(scripted_model(curate=faulty, **{failing: lambda _: {"junk": 1}}).model, merge=False)


@pytest.mark.parametrize(
    ("fault", "advice"),
    [("cutoff", "a higher token cap"), ("junk", "--tries 6"), ("overflow", "longer context")],
)
def test_a_pause_names_the_step_that_would_help(scripted_model, fault, advice):
    served = scripted_model()
    served.fault = lambda seen: fault
    with pytest.raises(Paused, match=advice):
        run(served.model, limit=3)


def test_a_vague_merge_never_replaces_a_proven_lesson(scripted_model):
    def vague(parts):
        numbers = list(range(1, len(fenced("lesson", parts)) + 1))
        return {"rewrites": [{"replaces": numbers, "lesson": lesson("extras", check=["Be careful."])}]}

    first = run(scripted_model().model)
    grown = run(scripted_model(merge=vague).model, make_pool(start=99), parent=first)

    assert {each.id for each in first.lessons} <= {each.id for each in grown.lessons}


def test_a_vague_twin_does_not_take_a_covering_lesson_down_with_it(scripted_model):
    def curate(parts):
        vague = "return 11 " in fenced("failed_patch", parts)[0]
        return {"mistake": "", "lesson": lesson("callers", check=["Be careful."])} if vague else None

    still_vague = {"lesson": lesson("callers", check=["Be careful."])}
    library = run(scripted_model(curate=curate, sharpen=lambda _: still_vague).model, merge=False)

    assert library.manifest.funnel.covered == 17


def test_the_funnel_costs_what_was_paid(scripted_model):
    served = scripted_model()
    funnel = run(served.with_settings(price=(1, 0))).manifest.funnel

    tokens = sum(tokens_in(call.parts) for call in served.calls)
    assert funnel.judge_cost + funnel.curators[0].cost == pytest.approx(tokens / 1e6)


@pytest.mark.parametrize(("rewrite", "kept"), [("Look for callers.", True), ("Run the tests.", False)])
def test_a_lesson_that_fails_lint_gets_one_rewrite(scripted_model, rewrite, kept):
    def curate(parts):
        if "callers" in fenced("failed_patch", parts)[0]:
            return {"mistake": "", "lesson": lesson("callers", check=["Read cart_total for callers."])}
        return None

    served = scripted_model(curate=curate, lint=lambda _: {"lesson": lesson("callers", check=[rewrite])})
    library = run(served.model)

    assert (MISTAKES["callers"][0] in titles(library)) is kept
    assert served.stages()["lint"] == 1
    assert "cart_total" in next(entry.reason for entry in library.dropped if entry.stage == "lint")


@pytest.mark.parametrize(("rewrite", "kept"), [("Look for callers.", True), ("Be very careful.", False)])
def test_a_vague_lesson_is_sharpened_once_or_dropped(scripted_model, rewrite, kept):
    def vague(parts):
        if "callers" in fenced("failed_patch", parts)[0]:
            return {"mistake": "", "lesson": lesson("callers", check=["Be careful."])}
        return None

    served = scripted_model(curate=vague, sharpen=lambda _: {"lesson": lesson("callers", check=[rewrite])})
    library = run(served.model, merge=False)

    assert (MISTAKES["callers"][0] in titles(library)) is kept
    assert (library.manifest.funnel.covered == 18) is kept
    assert any(entry.stage == "cover" for entry in library.dropped) is not kept


def test_a_lesson_that_flags_every_patch_covers_nothing(scripted_model):
    def flag_everything(parts):
        return {"notes": "", "violations": [], "1": {"applies": 1, "violated": 1}}

    with pytest.raises(RubricMinerError, match=r"No lesson was kept.*6 at cover"):
        run(scripted_model(grade=flag_everything).model)


def test_a_failure_without_an_accepted_patch_is_flagged_but_not_covered(scripted_model):
    pool = [row | {"gold_patch": ""} for row in make_pool()]
    funnel = run(scripted_model().model, pool).manifest.funnel

    assert (funnel.covered, funnel.flagged_only) == (12, 6)


def test_a_merge_that_falls_under_the_floor_leaves_its_lessons_in_place(scripted_model):
    def narrow_merge(parts):
        return {"rewrites": [{"replaces": [1, 2], "lesson": lesson("extras", RARE)}]}

    library = run(scripted_model(merge=narrow_merge).model)

    assert all(each.applies_when.startswith(COMMON) for each in library.lessons)
    assert library.manifest.funnel.covered == 18


def test_broadening_is_bounded(scripted_model):
    def still_narrow(parts):
        numbers = list(range(1, len(fenced("lesson", parts)) + 1))
        return {"rewrites": [{"replaces": numbers, "lesson": lesson("masking", RARE)}]}

    served = scripted_model(broaden=still_narrow)
    library = run(served.model)

    assert served.stages()["broaden"] == 2
    assert [entry.stage for entry in library.dropped].count("floor") == 1


def test_failed_cells_count_neither_way_and_too_many_pause(scripted_model, tmp_path):
    failing = []

    def probe(parts):
        patch = fenced("patch", parts)[0]
        if len(failing) < allowed and patch not in failing:
            failing.append(patch)
        return {"1": "junk"} if patch in failing else None

    allowed = 1
    library = run(scripted_model(probe=probe).model, broaden=False)
    assert {each.probe_counts[1] for each in library.lessons} == {11}

    allowed = 3
    with pytest.raises(Paused, match="--tries 6"):
        run(scripted_model(probe=probe).with_settings(workspace=Workspace(tmp_path / "other")), broaden=False)
    assert Library.load("shop").version == "shop-v1"


def test_curators_are_compared_on_the_same_failures(scripted_model):
    workspace = Workspace()
    able = scripted_model().with_settings(workspace=workspace, price=(1, 1))
    idle = scripted_model(curate=lambda _: {"mistake": "", "lesson": None}).with_settings(workspace=workspace)

    first, second = run([able, idle], limit=8).manifest.funnel.curators

    assert (first.failures, first.drafts, second.failures, second.drafts, second.kept) == (8, 8, 8, 0, 0)
    assert first.cost_per_kept == pytest.approx(first.cost / first.kept)
    assert first.cost > 0
    assert second.cost_per_kept is None


def test_own_categories_reach_the_prompt_and_the_schema(scripted_model):
    def curate(parts):
        return {"mistake": "", "lesson": lesson("callers", category="API Drift")}

    served = scripted_model(curate=curate)
    library = run(served.model, categories={"api drift": "an interface moves"}, broaden=False)

    assert [each.category for each in library.lessons] == ["api drift"]
    assert "api drift: an interface moves" in served.asked[0][0][0]


def test_growing_a_library_pays_only_for_what_is_new(scripted_model):
    served = scripted_model()
    first = run(served.model, limit=3)
    served.asked.clear()

    grown = run(served.model, parent=first)

    assert (grown.version, grown.manifest.parent, grown.probes) == ("shop-v2", "shop-v1", first.probes)
    assert served.stages()["curate"] == 15
    probed = "".join(text for parts, _ in served.asked for text in fenced("situations", parts))
    assert not any(each.applies_when in probed for each in first.lessons)
    assert sum(len(each.sources) for each in grown.lessons) == 18
    with pytest.raises(InputError, match="No failure is left"):
        run(served.model, parent=grown)


def test_a_dropped_category_is_not_offered_again_even_if_it_had_no_lesson(scripted_model):
    served = scripted_model()
    first = run(served.model, limit=3)
    second = drop_lessons(first, categories=["Verification-Theatre"])
    served.asked.clear()

    run(served.model, parent=second, limit=3)

    assert (second.version, second.lessons) == ("shop-v2", first.lessons)
    assert "reproducer ignored" in str(served.asked)
    assert "verification theatre" not in str(served.asked)


def test_held_out_tasks_reach_no_model(scripted_model):
    served = scripted_model()
    run(served.model, holdouts=("acme/shop0",))

    held_out = {row["problem_statement"] for row in make_pool() if row["repo"] == "acme/shop0"}
    assert held_out.isdisjoint(task for parts, _ in served.asked for task in fenced("task", parts))


def test_a_parents_probes_are_held_out_like_any_others(scripted_model):
    first = run(scripted_model().model, limit=3)
    served = scripted_model()
    run(served.model, parent=first, holdouts=("acme/shop0",), limit=3)

    held_out = {row["problem_statement"] for row in make_pool() if row["repo"] == "acme/shop0"}
    assert held_out.isdisjoint(task for parts, _ in served.asked for task in fenced("task", parts))


def test_validation_reports_and_publishes_only_when_asked(scripted_model):
    library = run(scripted_model().model)
    fresh = make_pool(18, start=99)

    def never_extras(parts):
        situations = fenced("situations", parts)[0].splitlines()
        return {str(n): "extras" not in text for n, text in enumerate(situations, 1)}

    judge = scripted_model(probe=never_extras).model
    found = validate(library, fresh, judge, flags=True)
    assert found.mean_applicability == pytest.approx(5 / 6)
    assert (found.wrong_flagged.count, found.wrong_flagged.n, found.right_flagged.count) == (12, 12, 0)
    assert (found.published, found.probes_seen_before, Library.load("shop").version) == (None, 0, "shop-v1")

    newer = Library.load(validate(library, fresh, judge, publish=True).published)
    assert [each.applicability for each in newer.lessons] == [1] * 5


def test_a_lesson_whose_cells_all_fail_is_not_dropped_for_it(scripted_model):
    library = publish("many", [Lesson(**lesson("extras", f"Case {n} of")) for n in range(49)], reason="")
    judge = scripted_model(probe=lambda parts: {"junk": 1} if "Case 48" in parts[1] else None).model

    with pytest.raises(Paused):
        validate(library, make_pool(6), judge, publish=True)


def test_validation_refuses_the_tasks_that_were_mined(scripted_model):
    model = scripted_model().model
    with pytest.raises(InputError, match="shop-v1 was mined from"):
        validate(run(model), make_pool(), model)


def test_a_bad_name_or_setting_is_refused_before_any_call(scripted_model):
    served = scripted_model()
    with pytest.raises(InputError):
        mine(scripted.make_pool(), "../escape", served.model)
    with pytest.raises(InputError, match="floor"):
        run(served.model, floor=20)
    assert served.asked == []
