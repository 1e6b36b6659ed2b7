"""Looking at libraries, changing them, searching them and browsing them."""

import json
from pathlib import Path
from statistics import median

from rubric_miner.embedding import RETRIEVAL_MODEL, dequantise
from rubric_miner.library import Library
from rubric_miner.library.folders import LESSON_VECTORS
from scripts.benchmarks.inputs import Bench
from scripts.benchmarks.timing import cli, header, python, row, script

QUERIES = 100

_OURS = "from rubric_miner.library import Library, diff_libraries, drop_lessons, export_library"
_READ = "import json\nlessons = [json.loads(line) for line in open({lessons!r})]\n"
_PLAIN_SEARCH = f"""
import faiss
from sentence_transformers import SentenceTransformer
model = SentenceTransformer({RETRIEVAL_MODEL!r}, local_files_only=True)
index = faiss.read_index("plain.faiss")
def search(pairs):
    vectors = model.encode([task + "\\n" + patch for task, patch in pairs], normalize_embeddings=True)
    return [[lessons[row] for row in rows] for rows in index.search(vectors, 12)[1]]
"""
_COLD = "\nprint(search([(open('task.txt').read(), open('patch.diff').read())]))"
_WARM_UP = "\nimport json\npairs = json.load(open('queries.json'))\nsearch(pairs[:2])"
# From an event until its result is laid out.
_KEYSTROKE = """text => {
    const [search, start] = [document.querySelector("input"), performance.now()];
    search.value = text;
    search.dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    return performance.now() - start;
}"""


def library(bench: Bench) -> None:
    header("job", "lessons", "CLI", "Python", "beside")
    row("`--help`", "", cli("--help"), "", "none")
    row("`library show starter`", "", cli("library show starter"), "", "none")
    for size in bench.sizes(1000):
        made = bench.library(size, gists=50)
        old, new = made.version, f"{made.name}-v2"
        load = f"Library.load({old!r})"
        listing = "for each in lessons: print(each['id'], each['applicability'], each['title'])"
        plain = script(_READ.format(lessons=str(made.path / "rubrics.jsonl")) + listing)
        show = python(_OURS, f"{load}.lessons")
        row("`library show`", size, cli(f"library show {old}"), show, f"`json` {plain}")
        drop = python(_OURS, f"drop_lessons({load}, categories=['scope creep'])", writes=new)
        row(
            "`library drop`",
            size,
            cli(f"library drop {old} --category scope-creep", writes=new),
            drop,
            "none",
        )
        diff = python(_OURS, f"diff_libraries({load}, Library.load({new!r}))")
        row("`library diff`", size, cli(f"library diff {old} {new}"), diff, "none")
        export = python(_OURS, f"export_library({load}, 'lessons.md')")
        row("`library export`", size, cli(f"library export {old} -o lessons.md"), export, "none")


def plain_search(library: Library) -> str:
    """A script that defines `search(pairs)`. It gets a ready index, and the same model from disk."""
    import faiss

    vectors = dequantise(library.vectors(LESSON_VECTORS))
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    faiss.write_index(index, "plain.faiss")
    return _READ.format(lessons=str(library.path / "rubrics.jsonl")) + _PLAIN_SEARCH


def retrieve(bench: Bench) -> None:
    header("job", "lessons", "rubric-miner", "plain script", "speed-up")
    distinct = {attempt.task_hash: attempt for attempt in bench.copies(len(bench.attempts))}
    pairs = [(attempt.problem_statement, attempt.model_patch) for attempt in distinct.values()][:QUERIES]
    Path("queries.json").write_text(json.dumps(pairs))
    Path("task.txt").write_text(pairs[0][0])
    Path("patch.diff").write_text(pairs[0][1])
    for size in bench.sizes(1000):
        made = bench.library(size, gists=1000)
        plain = plain_search(made)
        ours = f"from rubric_miner import Library\nsearch = Library.load({made.version!r}).retrieve_many"
        cold = script(plain + _COLD)
        jobs = {
            "cold, CLI": (cli(f"retrieve {made.version} --task task.txt --patch patch.diff"), cold),
            "cold, Python": (script(ours + _COLD), cold),
        }
        for job, work in (("singly", "for pair in pairs: search([pair])"), ("at once", "search(pairs)")):
            jobs[f"warm, {len(pairs)} {job}"] = python(ours + _WARM_UP, work), python(plain + _WARM_UP, work)
        for job, (usage, other) in jobs.items():
            row(job, size, usage, other, f"{other.wall / usage.wall:.1f}")


def browse(bench: Bench) -> None:
    from scripts.screenshot_browser import chromium

    header("lessons", "CLI", "Python", "page", "lessons: open, key", "heat map: open, key")
    for size in bench.sizes(500):
        version, path = bench.library(size, gists=50).version, Path("rubrics.html").absolute()
        command = cli(f"browse {version} --no-open")
        call = python("from rubric_miner.browser import write_page", f"write_page({version!r})")
        with chromium() as browser:
            addresses = (f"{path.as_uri()}#/{version}/{view}" for view in ("lessons", "heatmap"))
            views = [_in_browser(browser.new_page(), address) for address in addresses]
        row(size, command, call, f"{path.stat().st_size / 1e6:.1f} MB", *views)


def _in_browser(page, address: str) -> str:
    opened = []
    for _ in range(5):
        page.goto("about:blank")
        page.goto(address)
        opened.append(page.evaluate("document.body.offsetHeight && performance.now()"))
    query = "cache lock default"
    keys = [page.evaluate(_KEYSTROKE, query[:end]) for end in range(1, len(query) + 1)]
    return f"{median(opened):.0f} ms, {median(keys):.0f} ms"
