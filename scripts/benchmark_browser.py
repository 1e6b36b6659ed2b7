"""Times writing, opening and searching the page of a large made-up library.

python -m scripts.benchmark_browser [--lessons 5000]
"""

import argparse
import contextlib
import random
import statistics
import time
from tempfile import TemporaryDirectory

from rubric_miner.browser import write_page
from rubric_miner.library import Library, publish
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Lesson
from scripts.screenshot_browser import chromium

WORDS = ["caller", "branch", "default", "cache", "lock", "parser", "error", "return", "option", "path"]

# From an event until its result is laid out.
KEYSTROKE = """text => {
    const [search, start] = [document.querySelector("input"), performance.now()];
    search.value = text;
    search.dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    return performance.now() - start;
}"""


def made_up_library(size: int) -> Library:
    draw = random.Random(0)

    def text(words: int) -> str:
        return " ".join(draw.choices(WORDS, k=words))

    # Few distinct gists, since embedding is not what is timed.
    gists = [{"title": text(8), "applies_when": text(14), "prevents": text(16)} for _ in range(50)]
    lessons = [
        Lesson(
            **draw.choice(gists),
            category=draw.choice(WORDS),
            check=(text(22), text(22), text(22)),
            exemption=text(20),
        ).probed("".join(draw.choices("01", k=60)))
        for _ in range(size)
    ]
    probes = [
        Attempt(id=f"p{n}", instance_id=f"t{n}", problem_statement=text(9), model_patch="", resolved=n < 30)
        for n in range(60)
    ]
    return publish("large", lessons, reason="made up", probes=probes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, default=5000)
    size = parser.parse_args().lessons
    with TemporaryDirectory() as scratch, contextlib.chdir(scratch), chromium() as browser:
        version = made_up_library(size).version
        wall, cpu = time.perf_counter(), time.process_time()
        path = write_page(version).path
        print(f"write: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)")
        print(f"size: {path.stat().st_size / 1e6:.1f} MB")
        for view in ("lessons", "heatmap"):
            opened = []
            page = browser.new_page()
            for _ in range(5):
                page.goto("about:blank")
                page.goto(f"{path.as_uri()}#/{version}/{view}")
                opened.append(page.evaluate("document.body.offsetHeight && performance.now()"))
            query = "cache lock default"
            keys = [page.evaluate(KEYSTROKE, query[:end]) for end in range(1, len(query) + 1)]
            print(
                f"{view}: opens in {statistics.median(opened):.0f} ms; {statistics.median(keys):.0f} ms a key"
            )


if __name__ == "__main__":
    main()
