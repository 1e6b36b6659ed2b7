"""Loads `rubric-miner serve` with concurrent clients, and reports errors, latency and memory.

The judge is the tests' scripted model on loopback. Every request holds a new patch, so none is a cache hit.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.library.samples import lesson, published
from tests.loopback import Loopback
from tests.scripted import diff, reply


def client(number: int, port: int, until: float) -> list[tuple[str, str, float]]:
    results = []
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        for turn in count():
            if (started := time.monotonic()) > until:
                break
            path = ("/retrieve", "/judge")[(number + turn) % 2]
            task = f"The total of basket {number} is wrong. " + "It leaves out the last item. " * 40
            patch = diff(f"return sum(items) + {number} * {turn}" + "\n+    audit(items)" * 40)
            try:
                body = json.dumps({"task": task, "patch": patch}).encode()
                connection.request("POST", path, body, {"Content-Type": "application/json"})
                response = connection.getresponse()
                outcome = "unscored" if json.load(response).get("error") else str(response.status)
            except (OSError, HTTPException, ValueError) as error:
                outcome = type(error).__name__
                connection.close()
            results.append((path, outcome, time.monotonic() - started))
    return results


def load(server: psutil.Process, port: int, clients: int, seconds: float) -> bool:
    started, cpu, memory = time.monotonic(), sum(server.cpu_times()[:2]), [server.memory_info().rss]
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client, number, port, started + seconds) for number in range(clients)]
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(server.memory_info().rss)
    results = [result for each in running for result in each.result()]
    outcomes, waits = Counter(outcome for _, outcome, _ in results), defaultdict(list)
    for path, _, wait in results:
        waits[path].append(wait)
    print(f"{len(results)} requests in {time.monotonic() - started:.0f} s: {dict(outcomes)}")
    print(f"Server CPU: {sum(server.cpu_times()[:2]) - cpu:.1f} s")
    for path, times in sorted(waits.items()):
        cuts = quantiles(times, n=100)
        print(f"{path}: median {cuts[49]:.2f} s, 99th percentile {cuts[98]:.2f} s")
    print(f"Resident MB, every {seconds / 6:g} s:", *(round(size / 1e6) for size in memory))
    return outcomes.keys() == {"200"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Loopback(reply, latency=0.1, check_shapes=False) as judge:
        lessons = [lesson(f"Keep promise {number}", results="1101") for number in range(200)]
        library = published("load", lessons, root=Path(folder))
        serve = ["serve", "--library", str(library.path), "--judge", judge.spec, "--port", "0", "--json"]
        with psutil.Popen(
            [sys.executable, "-m", "rubric_miner", *serve], cwd=folder, stdout=subprocess.PIPE
        ) as server:
            try:
                port = int(json.loads(server.stdout.readline())["url"].rpartition(":")[2])
                clean = load(server, port, options.clients, options.seconds)
            finally:
                server.terminate()
    sys.exit(not clean)


if __name__ == "__main__":
    main()
