import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner import InputError, RubricMinerError
from rubric_miner.scorecard import Scorecard, ScorecardJudge, write_scorecard
from rubric_miner.scorecard.exploring import Step, take
from rubric_miner.scorecard.format import Architecture
from rubric_miner.scorecard.repository import Repository
from rubric_miner.scorecard.review import fit_of
from rubric_miner.scorecard.tracing import trace
from tests.scorecard.cards import SCALE, answer, card
from tests.scripted import diff

FILES = {
    "shop/cart.py": "def cart_total(items):\n    return 0\n",
    "shop/bill.py": "def bill(items):\n    # cart_total is cheap\n    return cart_total(items)\n",
    "shop/web.py": "def page(items):\n    return bill(items)\n\ndef site():\n    return page([])\n",
    ".gitignore": "*.log\nbuild/\n",
    "shop/.gitignore": "local.py\n!kept.log\n",
    "shop/kept.log": "kept\n",
    **dict.fromkeys(
        ("run.log", "build/out.py", "shop/local.py", ".env", ".git/config", "mine.txt"), "PRIVATE"
    ),
    ".git/info/exclude": "mine.txt\n",
    "../outside.txt": "PRIVATE",
    "fix.diff": "PRIVATE",
    "logo.png": "\0PRIVATE",
}


@pytest.fixture
def repo():
    for name, text in FILES.items():
        (Path("repo") / name).parent.mkdir(parents=True, exist_ok=True)
        (Path("repo") / name).write_text(text)
    Path("repo/link.txt").symlink_to("../outside.txt")
    Path("repo/up").symlink_to("..")
    return Path("repo")


def step(action, path="", text="", start=1):
    return {"action": action, "path": path, "text": text, "start": start}


def writer(steps, seen_in="shop/cart.py"):
    def axis(title, primary):
        levels = {"broken": "It is lost.", "compromised": "It is bent.", "kept": "It holds."}
        return {"title": title, "property": "It is so.", "primary": primary, "seen_in": [seen_in], **levels}

    def reply(parts, schema):
        if "steps" in schema["properties"]:
            return {"notes": "", "steps": steps()}
        if "axes" not in schema["properties"]:
            return answer(parts, schema)
        return {
            "summary": "Bills rest on carts.",
            "axes": [axis("Carts own totals", True), axis("Pages only show", False)],
            "baselines": [{"what": "Fixed totals", "text": "return 0", "path": "shop"}],
            "gaps": ["Taxes were not explored."],
        }

    return reply


def test_only_the_repository_s_own_text_can_be_seen(repo):
    repository = Repository(repo)
    assert list(repository.files) == ["shop/bill.py", "shop/cart.py", "shop/kept.log", "shop/web.py"]
    paths = [*FILES, "", "..", "link.txt", "up/outside.txt", str(Path("outside.txt").resolve())]
    for path in paths:
        for action in ("list", "read", "search"):
            assert "PRIVATE" not in take(Step(**step(action, path, "PRIV")), repository)


def test_a_folder_of_a_checkout_keeps_the_checkout_s_rules(repo):
    Path("repo/shop/more.log").write_text("PRIVATE")
    assert "more.log" not in Repository("repo/shop").files
    Path("repo/build/more.log").write_text("PRIVATE")
    assert list(Repository("repo/build").files) == ["out.py"]
    Path("repo/.gitignore").write_text("*\n")
    assert "out.py" in Repository("repo/build").files


def test_a_key_is_masked_whichever_page_is_read(repo):
    body = "A" * 40 + "\n"
    Path("repo/key.pem").write_text(f"-----BEGIN PRIVATE KEY-----\n{body * 3}-----END PRIVATE KEY-----\n")
    assert "AAAA" not in take(Step(**step("read", "key.pem", start=2)), Repository(repo))


def test_exploring_is_bounded(repo, server):
    Path("repo/long.txt").write_text(("word " * 200 + "\n") * 900)
    starts = iter(range(1, 10_000))
    server.answer = writer(lambda: [step("read", "shop/cart.py", start=next(starts)) for _ in range(50)])
    write_scorecard(repo, "Add totals.", server.spec)
    assert len(server.calls) == 4 and server.prompts()[-1].count("read shop/cart.py") == 60
    server.answer = writer(lambda: [step("read", "long.txt", start=next(starts)) for _ in range(50)])
    write_scorecard(repo, "Add more totals.", server.spec)
    assert 100_000 < len(server.prompts()[-1]) < 210_000


def test_axes_must_come_from_real_files(repo, server):
    server.answer = writer(list, seen_in="imagined.py")
    with pytest.raises(RubricMinerError, match="names no file of the repository"):
        write_scorecard(repo, "Add totals.", server.spec)


def test_write_then_judge(repo, server, cli):
    server.answer = writer(lambda: [step("search", text="cart_total"), step("read", "shop/web.py")])
    Path("task").write_text("Add totals.")
    writing = (
        "scorecard",
        "write",
        "--repo",
        repo,
        "--task",
        "task",
        "--curator",
        server.spec,
        "-o",
        "fit.yaml",
    )
    assert cli(*writing).code == 0
    assert "shop/bill.py:3: return cart_total(items)" in server.prompts()[-1]
    (baseline,) = Scorecard.load("fit.yaml").card.architecture.baselines
    assert baseline.count == 1 and "'return 0' in shop" in baseline.method
    assert cli(*writing).code == 2

    Path("repo/shop/later.py").write_text("return 0\n")
    Path("patch").write_text(diff("return sum(items)  # LEVELS 0 0 1 LEVELS 0 .6 .4"))
    judging = "judge", "--scorecard", "fit.yaml", "--task", "task", "--patch", "patch", "--judge", server.spec
    review = json.loads(cli(*judging, "--repo", repo, "--json").out)["review"]
    assert (review["fit"], list(review["levels"].values())) == ("High", ["kept", "compromised"])
    assert review["boundary_calls"] == ["Pages only show (1.40): the probabilities are split"]
    assert review["gaps"] == ["Taxes were not explored."]
    for shown in ("shop/cart.py: return 0", "Fixed totals: 1 before, 0 after", "bill at shop/web.py:2"):
        assert shown in server.prompts()[-1]
    text = cli(*judging, "--repo", repo).out
    assert all(part in text for part in ("Fit: High, since", "It reads so.", "Scope: Architectural fit only"))
    assert "--repo DIR" in cli(*judging).err
    assert "Carts own totals: It holds. See shop/cart.py." in cli("scorecard", "export", "fit.yaml").out

    low = ScorecardJudge("fit.yaml", server.spec, repo=repo).grade(
        "Add totals.", diff("LEVELS 1 0 0 LEVELS 0 0 1")
    )
    assert (low.review.fit, low.outcome, low.score) == ("Low", "fail", 0)


@pytest.mark.parametrize(
    ("depth", "reached"), [(1, ["bill"]), (2, ["bill", "page"]), (3, ["bill", "page", "site"])]
)
def test_the_blast_radius_stops_at_the_scorecard_s_depth(repo, depth, reached):
    traced = trace(diff("return 1"), Repository(repo), Architecture(summary="s", depth=depth))
    assert traced.changed == ("cart_total",) and [use.within for use in traced.uses] == reached


def test_removed_definitions_are_traced_and_a_stale_patch_is_a_gap(repo):
    repository, architecture = Repository(repo), Architecture(summary="s", depth=1)
    gone = "--- a/shop/cart.py\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-def cart_total(items):\n-    return 0\n"
    traced = trace(gone, repository, architecture)
    assert (traced.removed, [use.path for use in traced.uses], traced.gaps) == (
        ("cart_total",),
        ["shop/bill.py"],
        (),
    )
    assert "as the patch expects" in trace(diff("pass", "shop/web.py"), repository, architecture).gaps[0]


@pytest.mark.parametrize(
    ("primary", "secondary", "fit"),
    [
        ([2, 2], [1], "High"),
        ([2, 1], [2], "Acceptable"),
        ([2], [0], "Acceptable"),
        ([2], [0, 0], "Low"),
        ([0, 2], [2], "Low"),
    ],
)
def test_the_stated_rules(primary, secondary, fit):
    assert fit_of(primary + secondary, primary) == fit


@given(st.lists(st.integers(0, 2), min_size=2, max_size=6), st.integers(1, 6), st.integers(0, 5))
def test_a_better_axis_never_worsens_the_fit(levels, primaries, place):
    better = [min(2, level + (number == place)) for number, level in enumerate(levels)]
    before, after = (
        ["Low", "Acceptable", "High"].index(fit_of(all_, all_[:primaries])) for all_ in (levels, better)
    )
    assert before <= after


def test_an_empty_task_or_folder_is_refused(repo, server):
    Path("empty").mkdir()
    for folder, task, message in ((repo, " ", "task is empty"), ("empty", "Go.", "no text files")):
        with pytest.raises(InputError, match=message):
            write_scorecard(folder, task, server.spec)


def test_a_low_fit_fails_whatever_else_is_in_doubt(repo, server):
    axis = {"id": "carts", "levels": ["It is lost.", "It is bent.", "It holds."], "axis": "primary"}
    path = card(axis, SCALE, inputs=["task", "patch"], architecture={"summary": "Bills rest on carts."})
    verdict = ScorecardJudge(path, server.spec, repo=repo).grade("Go.", diff("LEVELS 1 0 0 LEVELS 0 .5 .5"))
    assert (verdict.review.fit, verdict.findings[1].status) == ("Low", "needs a person")
    assert verdict.outcome == "fail"


def test_documents_do_not_crowd_code_out_of_the_blast_radius(repo):
    for name in ("CHANGELOG.md", "fit.yaml", "needs-a-person.jsonl"):
        (repo / name).write_text("- mended cart_total\n" * 12)
    traced = trace(diff("return 1"), Repository(repo), Architecture(summary="s", depth=1))
    assert ([use.path for use in traced.uses], traced.gaps) == (["shop/bill.py"], ())
