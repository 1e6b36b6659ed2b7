"""The text that calls send and the CPU that they take, beside autorubric."""

import json
import os
import random
import sys
from collections.abc import Callable
from itertools import chain, pairwise, product
from os.path import commonprefix
from pathlib import Path
from tempfile import mkdtemp
from unittest import mock

from rubric_miner import Judge, Model, Workspace
from rubric_miner.judge import DEFAULT_CHUNK
from rubric_miner.judge.rules import decided
from rubric_miner.records.findings import Case, Criterion
from rubric_miner.records.lessons import Lesson
from scripts.benchmarks.clients import case_of, write_job
from scripts.benchmarks.inputs import Bench
from scripts.benchmarks.model import ScriptedServer, answer, made_up_lesson
from scripts.benchmarks.timing import Usage, header, python, row
from tests.loopback import Loopback, Seen

LESSONS = 191
# Client, lessons in a call, probes, calls at a time, and the server's latency.
RUNS = [
    ("rubric_miner", DEFAULT_CHUNK, 60, 16, 0),
    ("autorubric", LESSONS, 60, 16, 0),
    ("rubric_miner", 1, 10, 16, 0),
    ("autorubric", 1, 10, 16, 0),
    ("openai_sdk", 1, 10, 16, 0),
    ("rubric_miner", 1, 40, 256, 1),
    ("autorubric", 1, 40, 256, 1),
]
TASKS, STEPS = 20, 10

Rule = Callable[[list[Seen]], int]


def run_job(bench: Bench, client: str) -> Usage:
    interpreter = bench.peer if client == "autorubric" else sys.executable
    setup = f"from scripts.benchmarks import clients\nwork = clients.ready(clients.{client})"
    return python(setup, "work()", interpreter=interpreter)


def probing(bench: Bench) -> None:
    header(
        "client",
        "lessons a call",
        "probes",
        "at a time",
        "calls",
        "prompt, schema",
        "time",
        "CPU a call",
        "busy",
    )
    draw = random.Random(0)
    criteria = [Criterion.of(Lesson(**made_up_lesson(draw))) for _ in range(LESSONS)]
    cases = [case_of(probe.problem_statement, probe.model_patch, criteria) for probe in bench.probes()]
    for client, chunk, probes, concurrency, latency in RUNS:
        if client == "autorubric" and not bench.peer:
            continue
        with ScriptedServer(latency) as model:
            write_job(model.url, cases[:probes], chunk=chunk, concurrency=concurrency)
            usage = run_job(bench, client)
        calls = len(cases[:probes]) * -(-LESSONS // chunk)
        times, prompts, schemas = zip(*model.sizes[-calls:], strict=True)
        busy = calls * latency / concurrency / (max(times) + latency - min(times))
        sent = f"{sum(prompts) / 1e6:.2f}M, {sum(schemas) / 1e6:.2f}M"
        each = f"{usage.cpu / calls * 1000:.1f} ms"
        row(
            f"`{client}`", chunk, probes, concurrency, calls, sent, usage, each, f"{busy:.1%}" if busy else ""
        )


def best_of_n(bench: Bench) -> None:
    """Ten verdicts as each patch grows. The peer is given the very criteria of each of our verdicts."""
    header("criteria", "what is cached", "cache between tasks", "rubric-miner", "autorubric", "ratio")
    rules = {"any repeated prefix": _beyond_any_prefix, "marked prefixes": _beyond_marked_prefixes}
    episodes = _episodes(bench)
    for label, held in (("held by `sheet=`", True), ("retrieved for each verdict", False)):
        ours, theirs, cases = [], [], []
        with Loopback(answer, check_shapes=False) as model, mock.patch.dict(os.environ, model.environment):
            unused_store = Workspace(Path(mkdtemp(dir=".")))
            judge = Judge(Model("anthropic:claude-haiku-5-5", workspace=unused_store), library="starter")
            for task, patches in episodes:
                first = len(model.calls)
                sheet = judge.sheet_for(task, patches[0]) if held else None
                for patch in patches:
                    if error := judge.grade(task, patch, sheet=sheet).error:
                        sys.exit(f"A verdict is unscored: {error}")
                    cases.append(case_of(task, patch, (sheet or judge.sheet_for(task, patch)).criteria))
                ours.append(model.calls[first:])
            if bench.peer:
                write_job(model.url, cases, chunk=LESSONS, concurrency=1)
                run_job(bench, "autorubric")
                calls = model.calls[-len(cases) :]
                theirs = [calls[start : start + STEPS] for start in range(0, len(calls), STEPS)]
        for (rule, uncached), shared in product(rules.items(), (False, True)):
            counts = [_characters(side, uncached, shared) for side in (ours, theirs) if side]
            cells = [f"{new:,} of {sent:,}" for sent, new in counts]
            ratio = [f"{counts[0][1] / counts[1][1]:.2f}"] if theirs else []
            row(label, rule, "kept" if shared else "empty", *cells, *ratio)


def _episodes(bench: Bench) -> list[tuple[str, list[str]]]:
    """Each task's patch gains its added lines in ten steps, in no particular order."""
    draw, episodes = random.Random(0), {}
    for attempt in draw.sample(bench.attempts, len(bench.attempts)):
        lines = attempt.model_patch.splitlines(keepends=True)
        added = [n for n, line in enumerate(lines) if line.startswith("+") and line.strip("+ \t\n")]
        added = [n for n in added if not lines[n].startswith("+++")]
        if len(added) < STEPS or len(attempt.model_patch) > 20_000 or decided(Case.of(attempt)):
            continue
        draw.shuffle(added)
        to_come = (set(added[len(added) * step // STEPS :]) for step in range(1, STEPS + 1))
        patches = ["".join(line for n, line in enumerate(lines) if n not in later) for later in to_come]
        episodes.setdefault(attempt.problem_statement, patches)
    return list(episodes.items())[:TASKS]


def _characters(episodes: list[list[Seen]], uncached: Rule, shared: bool) -> tuple[int, int]:
    """What the mean task sends, and how much of that is uncached."""
    caches = [[*chain(*episodes)]] if shared else episodes
    sent = sum(len(_text(call)) for call in chain(*episodes))
    return sent // len(episodes), sum(map(uncached, caches)) // len(episodes)


def _beyond_any_prefix(calls: list[Seen]) -> int:
    """Any start that a call shares with another is paid for once, as on a server that caches by itself."""
    texts = ["", *sorted(map(_text, calls))]
    return sum(len(pair[1]) - len(commonprefix(pair)) for pair in pairwise(texts))  # noqa: RUF071


def _beyond_marked_prefixes(calls: list[Seen]) -> int:
    """As with Anthropic, where autorubric marks its system prompt and nothing else."""
    cached, uncached = set(), 0
    for call in calls:
        marks = call.breakpoints if call.provider == "anthropic" else [0]
        prefixes = {_text(call, mark + 1) for mark in marks}
        uncached += len(_text(call)) - max(map(len, prefixes & cached), default=0)
        cached |= prefixes
    return uncached


def _text(call: Seen, parts: int | None = None) -> str:
    return json.dumps(call.schema) + "".join(call.parts[:parts])
