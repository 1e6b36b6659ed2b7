"""Times retrieval side by side with a plain sentence-transformers and FAISS script on the same model.

    python scripts/benchmark_retrieval.py ATTEMPTS [--lessons 200] [--queries 60] [--runs 3]

The library is made up; the probes and queries are attempts at different tasks. The plain script gets a
ready index and a model that is already on disk. Each figure is the best of the runs, which alternate.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import faiss

from rubric_miner.embedding import RETRIEVAL_MODEL, dequantise
from rubric_miner.library import publish
from rubric_miner.library.folders import LESSON_VECTORS
from rubric_miner.pool import load_attempts
from rubric_miner.records.lessons import Lesson, Source

PLAIN = f"""
import json, faiss
from sentence_transformers import SentenceTransformer
model = SentenceTransformer({RETRIEVAL_MODEL!r}, local_files_only=True)
index = faiss.read_index("plain.faiss")
lessons = [json.loads(line) for line in open("libraries/bench-v1/rubrics.jsonl")]
def search(pairs):
    vectors = model.encode([task + "\\n" + patch for task, patch in pairs], normalize_embeddings=True)
    return [[lessons[row] for row in rows] for rows in index.search(vectors, 12)[1]]
"""
OURS = """
from rubric_miner.library import Library
search = Library.load("bench-v1").retrieve_many
"""
COLD = "print(search([(open('task.txt').read(), open('patch.diff').read())]))"
WARM = """
import json, time
pairs = json.load(open("queries.json"))
search(pairs[:2])
def each(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return (time.perf_counter() - wall) / len(pairs), (time.process_time() - cpu) / len(pairs)
print(json.dumps([each(lambda: [search([pair]) for pair in pairs]), each(lambda: search(pairs))]))
"""
WORDS = """caller default value path branch error input empty cache order type lock state option copy key
parser format index bound flag loop name field result guard update check remove keep handle return"""


def made_up_lesson(draw, number, probes):
    def words(count):
        return " ".join(draw.choices(WORDS.split(), k=count))

    source = Source(attempt=f"a{number}", instance_id=f"t{number}", task_hash="0" * 16, content_hash="0" * 16)
    text = {"title": words(8), "applies_when": words(14), "prevents": words(14), "exemption": words(20)}
    share = draw.uniform(0.2, 0.9)
    lesson = Lesson(category=f"category {number % 8}", check=[words(20)] * 4, sources=[source], **text)
    return lesson.probed("".join("01"[draw.random() < share] for _ in range(probes)))


def prepare(attempts, size, queries):
    draw = random.Random(0)
    distinct = list({attempt.task_hash: attempt for attempt in attempts}.values())
    probes = draw.sample(distinct, min(60, len(distinct)))
    lessons = [made_up_lesson(draw, number, len(probes)) for number in range(size)]
    vectors = dequantise(publish("bench", lessons, reason="timing", probes=probes).vectors(LESSON_VECTORS))
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    faiss.write_index(index, "plain.faiss")
    chosen = draw.sample(distinct, min(queries, len(distinct)))
    pairs = [(attempt.problem_statement, attempt.model_patch) for attempt in chosen]
    Path("queries.json").write_text(json.dumps(pairs))
    Path("task.txt").write_text(pairs[0][0])
    Path("patch.diff").write_text(pairs[0][1])


def run(*arguments):
    """Wall and CPU seconds of a new Python process, and what it printed."""
    start, before = time.perf_counter(), os.times()
    out = subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE, check=True).stdout
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return (time.perf_counter() - start, cpu), out


def command(line):
    return run("-m", "rubric_miner", *line.split())[0]


def one_run(number):
    yield "cold retrieve", "plain", run("-c", PLAIN + COLD)[0]
    yield "cold retrieve", "ours", command("retrieve bench-v1 --task task.txt --patch patch.diff")
    for side, script in (("plain", PLAIN), ("ours", OURS)):
        single, batch = json.loads(run("-c", script + WARM)[1])
        yield "warm, one query", side, tuple(single)
        yield "warm, a query of many", side, tuple(batch)
    yield "--help", "ours", command("--help")
    yield "library show", "ours", command("library show bench-v1")
    yield "library drop", "ours", command(f"library drop bench-v1 --category category-0 --name less{number}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("attempts")
    for name, default in (("--lessons", 200), ("--queries", 60), ("--runs", 3)):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    attempts, times = load_attempts(options.attempts), {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        prepare(attempts, options.lessons, options.queries)
        for number in range(options.runs):
            for job, side, seconds in one_run(number):
                times.setdefault(job, {}).setdefault(side, []).append(seconds)

    print(f"| {options.lessons} lessons; ms wall (CPU) | rubric-miner | plain script | speed-up |\n|-|-|-|-|")
    for job, sides in times.items():
        best = {side: min(runs) for side, runs in sides.items()}
        shown = {side: f"{1000 * wall:.0f} ({1000 * cpu:.0f})" for side, (wall, cpu) in best.items()}
        ratios = [plain / ours for plain, ours in zip(best.get("plain", ()), best["ours"], strict=False)]
        faster = "{:.1f} ({:.1f})".format(*ratios) if ratios else "-"
        print(f"| {job} | {shown['ours']} | {shown.get('plain', '-')} | {faster} |")


if __name__ == "__main__":
    main()
