"""The page in real Chromium. Any script error, policy violation or request fails a test."""

import contextlib
from pathlib import Path

import pytest
from playwright.sync_api import expect

from rubric_miner.browser import write_page
from rubric_miner.library import folders
from rubric_miner.records.lessons import Dropped
from scripts.screenshot_browser import chromium
from tests.browser.shown import EDITED, FUNNEL, evaluated, history, write_lines
from tests.library.samples import CALLERS, CLOCKS, LOCKS, NARROW, THEATRE, lesson, published
from tests.loopback import Loopback
from tests.scripted import diff

pytestmark = pytest.mark.slow

VIEWS = ["lessons", "heatmap", "mining", "dropped", "versions", "results", "verdicts", "verdict/1"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("site")):
        history()
        evaluation = evaluated()
        return write_page(["base", "shop"], results="results", attempts="pool.jsonl"), evaluation


@pytest.fixture
def visit(browser, site):
    faults = []

    def open_page(route="", written=site[0], **options):
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.goto(f"{written.path.as_uri()}#/{route}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


def titles(page):
    return page.locator(".lesson-row a").all_inner_texts()


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def drawn(page, title):
    """The datasets that Chart.js holds for a chart."""
    canvas = page.locator(f'canvas[aria-label^="{title}"]')
    return canvas.evaluate("canvas => Chart.getChart(canvas).data.datasets.map(each => each.data)")


def test_search_filters_and_sorting_survive_a_reload(visit):
    page = visit("base-v1/lessons")
    assert titles(page) == [each.title for each in (CALLERS, CLOCKS, LOCKS, THEATRE)]

    page.get_by_role("searchbox").fill("ZONES  convert")
    assert titles(page) == [CLOCKS.title]
    page.get_by_role("searchbox").fill("applies when")
    expect(page.get_by_text("No lessons match.")).to_be_visible()
    page.get_by_role("searchbox").fill("diff")
    page.get_by_role("combobox", name="Category").select_option("partial fix")
    page.get_by_role("combobox", name="Sort").select_option("least")
    page.reload()

    assert titles(page) == [CLOCKS.title, CALLERS.title]
    page.get_by_role("combobox", name="Applicability").select_option("high")
    expect(page.locator("output")).to_have_text("1 of 4")


def test_a_lesson_shows_its_prompt_probes_sources_and_drafts(visit):
    page = visit(f"base-v2/lesson/{CLOCKS.id}")

    assert "\n".join(page.locator(".prompt p").all_text_contents()) == CLOCKS.as_prompt()
    expect(card(page, "Applicability")).to_contain_text("Wrong probes50%1 of 2 (9\N{EN DASH}91%)")
    expect(card(page, "Sources")).to_contain_text("task-a flags the failure spares the fix")
    card(page, "Merged into it").get_by_role("link", name=NARROW.title).click()
    expect(page.locator(".callout")).to_have_text(
        f"Went into {CLOCKS.title} in base-v1 (broaden): under the floor"
    )


def test_another_version_says_what_became_of_the_lesson(visit):
    page = visit(f"base-v1/lesson/{THEATRE.id}")

    page.get_by_label("Library version").select_option("base-v2")

    expect(page.locator(".callout")).to_have_text("Dropped in base-v2 (drop): flags at the base rate")


def test_each_cell_of_the_heat_map_is_its_own_probes_result(visit):
    page = visit("base-v2/heatmap?q=callers")
    box = page.locator(".strip").bounding_box()
    cells = {}
    for column in (0, 1, 3, 4):
        x, y = box["x"] + box["width"] * (column + 0.4) / 5, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        painted = page.evaluate("([x, y]) => document.elementFromPoint(x, y).classList.value", [x, y])
        cells[page.locator("div:has(> .strip)").get_attribute("title")] = painted

    assert cells == {
        "task-p2, a wrong patch: applies": "wrong",
        "task-p4, a wrong patch: does not apply": "off",
        "task-p1, a right patch: applies": "right",
        "task-p3, a right patch: unknown": "strip",
    }


def test_the_funnel_and_cost_lead_to_the_reasons(visit):
    page = visit("base-v2/mining")

    assert drawn(page, "Lessons") == [[5, 4], [1, 1]]
    assert drawn(page, "Dollars") == [[0.5]]
    page.get_by_role("row", name="curate").get_by_role("link").click()
    expect(page.locator(".rows > li")).to_have_text(
        ["No lesson from task-e curatebase-v1: no general lesson"]
    )


def test_two_versions_differ_down_to_the_edited_line(visit):
    page = visit("base-v2/versions")

    expect(page.locator("[data-change=dropped]")).to_contain_text(THEATRE.title)
    expect(page.locator("[data-change=remeasured]")).to_contain_text("100% → 67%")
    expect(page.locator("[data-change=edited] .added")).to_have_text(
        f"+ Not a violation when: {EDITED.exemption}"
    )
    page.get_by_role("combobox", name="Compare").select_option("shop-v1")
    expect(page.locator("[data-change=dropped] li")).to_have_count(6)


def test_the_charts_hold_the_evaluations_figures(visit, site):
    page, evaluation = visit("shop-v1/results"), site[1]
    bins = evaluation.arm("task+library").calibration

    expect(page.locator(".callout")).to_contain_text(evaluation.conclusion)
    assert drawn(page, "Calibration")[0] == [
        {"x": each.mean_score, "y": each.resolved.value} for each in bins
    ]
    assert drawn(page, "Unresolved when flagged")[0] == [1] * 7
    page.get_by_role("combobox", name="Measure").select_option("wrong_flagged")
    shares = [arm.wrong_flagged for arm in evaluation.arms]
    assert drawn(page, "Wrong") == [
        [each.value for each in shares],
        [[each.low, each.high] for each in shares],
    ]


def test_a_verdict_stands_beside_the_line_that_it_quotes(visit):
    page = visit("shop-v1/verdicts?verdict=flagged&q=sibling")

    page.locator(".verdict-row a").first.click()
    page.get_by_role("button", name="Show in the diff").first.click()

    expect(page.locator(".diff .quoted")).to_contain_text("# BUG siblings")
    expect(page.locator(".diff .quoted")).to_be_focused()


def test_a_quote_is_found_across_lines_and_among_the_changes(visit):
    patch = diff("if  ready:\n+        return cart_total(items)")
    quotes = ["if ready: return", "cart_total(items)", "nowhere in it"]
    findings = [{"criterion": quote, "status": "violated", "evidence": quote} for quote in quotes]
    log = write_lines("run.jsonl", [{"instance_id": "t", "reward": 0, "findings": findings}])
    pool = [{"instance_id": "t", "problem_statement": "Fix it.", "model_patch": patch}]

    page = visit("base-v1/verdict/1", write_page(published(), results=log, attempts=pool))

    assert page.locator(".quoted").all_text_contents() == patch.splitlines()[-2:]
    expect(page.get_by_role("button", name="Show in the diff")).to_have_count(2)


def test_the_keyboard_alone_reaches_a_lesson_and_comes_back(visit):
    page = visit("base-v1/lessons")

    for key in ("/", *"partial", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text(CLOCKS.title)
    page.go_back()

    expect(page.get_by_role("searchbox")).to_have_value("partial")


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    page = visit("base-v1/mining", color_scheme="dark")
    colours = """() => [getComputedStyle(document.body).backgroundColor,
        Chart.getChart(document.querySelector("canvas")).data.datasets[0].backgroundColor]"""
    dark = page.evaluate(colours)

    page.get_by_role("button", name="Light theme").click()

    assert page.evaluate(colours) == visit("base-v1/mining", color_scheme="light").evaluate(colours)
    assert set(dark).isdisjoint(page.evaluate(colours))


@pytest.mark.parametrize("width", [320, 900])
def test_no_view_is_wider_than_the_window(visit, width):
    for view in [*VIEWS, f"lesson/{CLOCKS.id}"]:
        page = visit(f"base-v2/{view}", viewport={"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view


@pytest.mark.parametrize(
    "route", ["gone-v1/lessons", "base-v1/gone", "base-v1/lesson/gone", "base-v1/verdict/0"]
)
def test_a_stale_link_leads_back_to_the_start(visit, route):
    page = visit(route)

    page.get_by_role("link", name="Go to the start").click()

    expect(page.locator("h1")).to_have_text("base-v2")


def test_markup_in_any_text_is_shown_as_text(visit):
    text = '</script><!--<i class="markup">"&amp;$data</i>'
    odd = lesson(text, text, "1010", exemption=text)
    funnel = FUNNEL.but(curators=(FUNNEL.curators[0].but(curator=text),))
    went = [Dropped(stage=text, reason=text, lesson=NARROW, into=odd.id)]
    library = published(lessons=[odd], dropped=went, reason=text, note=text, funnel=funnel)
    finding = dict.fromkeys(["criterion", "title", "category", "reason", "evidence", "location"], text)
    line = {"instance_id": text, "run": text, "reward": 0, "resolved": False}
    log = write_lines("run.jsonl", [line | {"findings": [finding | {"status": "violated"}]}])
    pool = [{"instance_id": text, "problem_statement": text, "model_patch": diff(text)}]
    written = write_page(library, results=log, attempts=pool)

    for view in [*VIEWS, f"lesson/{odd.id}"]:
        page = visit(f"base-v1/{view}", written)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator(".markup")).to_have_count(0)


def test_bare_libraries_and_results_alone_still_make_pages(visit, monkeypatch):
    monkeypatch.setattr(folders, "shipped", lambda _: Path("nothing-shipped"))
    log = write_lines("run.jsonl", [{"instance_id": "t", "error": "the judge timed out"}])
    page = visit("", write_page(output="alone.html", results=log))
    page.get_by_role("link", name="t", exact=True).click()
    expect(page.locator(".callout")).to_have_text("Unscored: the judge timed out")

    published("empty", [], probes=[], meanings=None)
    published("bare", [EDITED], probes=[])
    written = write_page()
    for route in [f"{name}-v1/{view}" for name in ("empty", "bare") for view in VIEWS[:5]]:
        expect(visit(route, written).locator("h1")).not_to_have_text("Not on this page")
    expect(card(visit(f"bare-v1/lesson/{EDITED.id}", written), "Applicability")).to_contain_text(
        "Not measured"
    )


def test_five_thousand_lessons_are_all_searched_but_drawn_a_page_at_a_time(visit):
    lessons = [CLOCKS.but(check=(f"Trace case{number}.",)) for number in range(5000)]
    page = visit("base-v1/lessons", write_page(published(lessons=lessons, meanings=None)))

    expect(page.locator(".lesson-row")).to_have_count(100)
    page.get_by_role("button", name="Show 100 more of 4,900").click()
    expect(page.locator(".lesson-row a").nth(100)).to_be_focused()
    page.get_by_role("searchbox").fill("case4999")
    expect(page.locator("output")).to_have_text("1 of 5,000")


def test_the_policy_lets_no_request_out(browser, site):
    page = browser.new_page()
    page.goto(site[0].path.as_uri())
    refusal = """url => new Promise(resolve => {
        document.addEventListener("securitypolicyviolation", event => resolve(event.effectiveDirective));
        fetch(url, {mode: "no-cors"}).then(() => resolve("fetched"), () => {});
    })"""

    with Loopback(lambda parts, schema: {}) as server:
        assert page.evaluate(refusal, server.spec.partition("@")[2]) == "connect-src"
    page.close()


def test_a_grade_that_needs_a_person_is_shown_and_is_no_pass(visit):
    scale = {"criterion": "tone", "applies": 1, "levels": [0.4, 0.6], "pass_line": 0.5, "gate": 0.5}
    line = {"id": "mail", "reward": 0, "findings": [scale | {"case": "mail", "method": "stated"}]}
    written = write_page(history()[0], results=write_lines("log.jsonl", [line]))
    expect(visit("base-v1/verdict/1", written).locator(".finding")).to_contain_text("needs a person")
    for shown, rows in (("flagged", 1), ("passed", 0)):
        expect(visit(f"base-v1/verdicts?verdict={shown}", written).locator(".verdict-row")).to_have_count(
            rows
        )
