"""Judging with a library or a scorecard, and measuring the verdicts."""

import json
import random
from pathlib import Path

from rubric_miner import Judge, Library
from rubric_miner.records.findings import Criterion
from scripts.benchmarks.calls import run_job
from scripts.benchmarks.clients import case_of, write_job
from scripts.benchmarks.inputs import Bench
from scripts.benchmarks.libraries import plain_search
from scripts.benchmarks.model import ScriptedServer, made_up_lesson
from scripts.benchmarks.timing import cli, header, python, row

# The peer's time leaves out its SDK's import too.
_IMPORTS = "from rubric_miner import Judge, Scorecard, ScorecardJudge\nimport openai"


def judge(bench: Bench) -> None:
    bench = bench.judgeable()
    header("attempts", "CLI", "Python", "the peer's judging", "the peer's retrieval")
    with ScriptedServer() as model:
        first = bench.attempts[0]
        sheet = Judge(model.spec, library="starter").sheet_for(first.problem_statement, first.model_patch)
        for size in bench.sizes(100):
            bench.write_pool(size)
            command = cli(f"judge --attempts pool.jsonl --library starter --judge {model.spec} --json")
            call = python(_IMPORTS, f"Judge({model.spec!r}, library='starter').grade_all('pool.jsonl')")
            row(size, command, call, _peer(bench, model.url, size, sheet.criteria), _plain_retrieval())


def scorecard(bench: Bench) -> None:
    bench = bench.judgeable()
    header("job", "size", "CLI", "Python", "beside")
    for size in bench.sizes(20):
        _write_scorecard(size)
        call = python("from rubric_miner.scorecard import lint_scorecard", "lint_scorecard('card.yaml')")
        row("`scorecard lint`", f"{size} criteria", cli("scorecard lint card.yaml"), call, "none")
    criteria = _write_scorecard(12)
    with ScriptedServer() as model:
        for size in bench.sizes(100):
            bench.write_pool(size)
            command = cli(f"judge --attempts pool.jsonl --scorecard card.yaml --judge {model.spec} --json")
            work = f"ScorecardJudge(Scorecard.load('card.yaml'), {model.spec!r}).grade_all('pool.jsonl')"
            peer = _peer(bench, model.url, size, criteria)
            row("`judge --scorecard`", f"{size:,} attempts", command, python(_IMPORTS, work), peer)


def measure(bench: Bench) -> None:
    bench = bench.judgeable()
    header("job", "size", "CLI", "Python", "beside")
    setup = "from rubric_miner.measure import *"
    with ScriptedServer() as model:
        for size in bench.sizes(100):
            bench.write_pool(size)
            command = cli(f"evaluate pool.jsonl --library starter --judge {model.spec}")
            call = python(setup, f"evaluate('pool.jsonl', {model.spec!r}, library='starter')")
            row("`evaluate`", f"{size:,} attempts", command, call, "none")
    jobs = {"verdicts": "diagnose_verdicts", "precision": "rubric_precision", "runs": "compare_runs"}
    for size in bench.sizes(2000):
        logs = [_write_log(name, size // 2) for name in ("a", "b")]
        for job, function in jobs.items():
            command, call = cli(f"analyze {job} {' '.join(logs)}"), python(setup, f"{function}({logs})")
            row(f"`analyze {job}`", f"{size:,} verdicts", command, call, "none")


def _peer(bench: Bench, url: str, size: int, criteria: list[Criterion]) -> str:
    if not bench.peer:
        return "not run"
    cases = [case_of(each.problem_statement, each.model_patch, criteria) for each in bench.copies(size)]
    write_job(url, cases, chunk=len(criteria))
    return f"autorubric {run_job(bench, 'autorubric')}"


def _plain_retrieval() -> str:
    """The peer has no library, so its user would first find each attempt's lessons with a script."""
    rows = "map(json.loads, open('pool.jsonl'))"
    pairs = f"pairs = [(row['problem_statement'], row['model_patch']) for row in {rows}]"
    return f"plain script {python(plain_search(Library.load('starter')) + pairs, 'search(pairs)')}"


def _write_scorecard(size: int) -> list[Criterion]:
    draw = random.Random(0)
    questions = {f"c{n}": f"Does the patch keep {made_up_lesson(draw)['prevents']}?" for n in range(size)}
    entries = "".join(f"  - id: {id}\n    question: {question}\n" for id, question in questions.items())
    Path("card.yaml").write_text(f"name: bench\ncriteria:\n{entries}")
    return [Criterion(id=id, title=id, text=question) for id, question in questions.items()]


def _write_log(run: str, verdicts: int) -> str:
    """Episodes of four verdicts, each on twelve of the starter's lessons."""
    draw, library = random.Random(run), Library.load("starter")
    with Path(f"{run}.jsonl").open("w") as log:
        for number in range(verdicts):
            statuses = draw.choices(["met", "violated", "not applicable"], [6, 1, 3], k=12)
            findings = [
                {"criterion": lesson.id, "title": lesson.title, "category": lesson.category, "status": status}
                for lesson, status in zip(draw.sample(library.lessons, 12), statuses, strict=True)
            ]
            line = {
                "instance_id": f"t{number // 4}",
                "library": library.version,
                "reward": 1 - statuses.count("violated") / 12,
                "patch_hash": str(draw.randrange(3)),
                "next_message": made_up_lesson(draw)["prevents"],
                "findings": findings,
                "resolved": draw.random() < 0.5,
            }
            print(json.dumps(line), file=log)
    return log.name
