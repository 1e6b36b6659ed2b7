"""`rubric-miner serve` under concurrent clients. Every request holds a new patch, so none is a cache hit."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from statistics import quantiles

import psutil

from rubric_miner.records.attempts import Attempt
from scripts.benchmarks.inputs import Bench
from scripts.benchmarks.model import ScriptedServer
from scripts.benchmarks.timing import Usage, header, row

CLIENTS = 64


def server(bench: Bench) -> None:
    header("request", "count", "server", "a second", "median, 99th percentile", "MB by quarter", "errors")
    bench, errors = bench.judgeable(), 0
    for size in bench.sizes(400):  # The larger size lasts over a minute, to show that memory stays flat.
        with ScriptedServer(latency=0.1) as model:
            serve = ["serve", "--library", "starter", "--judge", model.spec, "--port", "0", "--json"]
            with psutil.Popen(
                [sys.executable, "-m", "rubric_miner", *serve], stdout=subprocess.PIPE
            ) as process:
                try:
                    port = int(json.loads(process.stdout.readline())["url"].rpartition(":")[2])
                    for path in ("/retrieve", "/judge"):
                        errors += _load(process, port, path, bench.copies(size))
                finally:
                    process.terminate()
    if errors:
        sys.exit(f"{errors} requests failed or were unscored.")


def _load(process: psutil.Process, port: int, path: str, attempts: list[Attempt]) -> int:
    def post(attempt: Attempt) -> tuple[bool, float, int]:
        started = time.perf_counter()
        body = json.dumps({"task": attempt.problem_statement, "patch": attempt.model_patch})
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("POST", path, body.encode(), {"Content-Type": "application/json"})
            response = connection.getresponse()
            failed = bool(json.load(response).get("error")) or response.status != 200
        return failed, time.perf_counter() - started, process.memory_info().rss

    start, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(CLIENTS) as clients:
        failures, waits, memory = zip(*clients.map(post, attempts), strict=True)
    usage = Usage(time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu, max(memory) / 1e6)
    cuts, rate = quantiles(waits, n=100), round(len(attempts) / usage.wall)
    quarters = ", ".join(f"{memory[len(memory) * n // 4 - 1] / 1e6:.0f}" for n in range(1, 5))
    row(
        f"`{path}`",
        len(attempts),
        usage,
        rate,
        f"{cuts[49]:.1f} s, {cuts[98]:.1f} s",
        quarters,
        sum(failures),
    )
    return sum(failures)
