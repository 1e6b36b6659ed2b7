"""`mine` and `validate`. No other tool does either job; `calls` sets their calls beside a peer's."""

from statistics import fmean

from rubric_miner.embedding import RETRIEVAL_MODEL
from rubric_miner.library import Library
from scripts.benchmarks.inputs import Bench
from scripts.benchmarks.model import ScriptedServer
from scripts.benchmarks.timing import cli, header, python, row


def mine(bench: Bench) -> None:
    header("failures", "CLI", "Python", "calls", "lessons kept")
    for size in bench.sizes(100):
        _mine(bench, size, in_python=True)


def mine_ten_thousand(bench: Bench) -> None:
    header("failures", "CLI", "Python", "calls", "lessons kept")
    _mine(bench, 10_000, in_python=False)


def _mine(bench: Bench, size: int, *, in_python: bool) -> None:
    wrong = fmean(not attempt.resolved for attempt in bench.attempts)
    # One more copy of the pool makes up for the tasks that the probes take.
    bench.write_pool(int(size / wrong) + len(bench.attempts))
    name = f"mined{size}"
    with ScriptedServer() as model:
        options = f"--name {name} --curator {model.spec} --limit {size} --dedup-model {RETRIEVAL_MODEL}"
        command = cli(f"mine pool.jsonl {options}", writes=f"{name}-v1")
        calls, library = len(model.sizes), Library.load(name)
        work = f"mine('pool.jsonl', {name!r}, {model.spec!r}, limit={size}, dedup_model={RETRIEVAL_MODEL!r})"
        call = python("from rubric_miner.mine import mine", work, writes=f"{name}-v1") if in_python else ""
    row(library.manifest.funnel.failures, command, call, calls, library.manifest.lessons)


def validate(bench: Bench) -> None:
    header("job", "lessons", "CLI", "Python", "beside")
    bench.write_pool(60, "probes.jsonl")
    with ScriptedServer() as model:
        for size in bench.sizes(200):
            name = bench.library(size).version
            command = cli(f"validate {name} --probes probes.jsonl --judge {model.spec}")
            work = f"validate({name!r}, 'probes.jsonl', {model.spec!r})"
            row("`validate`", size, command, python("from rubric_miner.mine import validate", work), "none")
