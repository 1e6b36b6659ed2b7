"""Wall time, CPU time and peak memory of a job, each in a process of its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a bare interpreter starts each job.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes], file=sys.stderr)
sys.exit(bool(status))
"""
_STOPWATCH = """
import pathlib, time
{setup}
_wall, _cpu = time.perf_counter(), time.process_time()
{work}
pathlib.Path("timed.json").write_text(str([time.perf_counter() - _wall, time.process_time() - _cpu]))
"""
_MOST_RUNS, _ENOUGH_SECONDS = 5, 2


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        digits = 3 if self.wall < 0.1 else 2 if self.wall < 10 else 1
        return f"{self.wall:.{digits}f} / {self.cpu:.{digits}f} / {self.megabytes:,.0f}"


def cli(line: str, *, writes: str = "") -> Usage:
    """A whole command. `writes` is a library version that must go before the command can be repeated."""
    return _median(lambda: _run(sys.executable, "-m", "rubric_miner", *line.split(), writes=writes))


def script(code: str, *, interpreter: str = sys.executable) -> Usage:
    """A whole script, start-up included."""
    return _median(lambda: _run(interpreter, "-c", code))


def python(setup: str, work: str, *, interpreter: str = sys.executable, writes: str = "") -> Usage:
    """The time of `work` alone, and the memory of its whole process."""

    def once() -> Usage:
        whole = _run(interpreter, "-c", _STOPWATCH.format(setup=setup, work=work), writes=writes)
        return Usage(*json.loads(Path("timed.json").read_text()), whole.megabytes)

    return _median(once)


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells), "|")
    sys.stdout.flush()


def header(*names: str) -> None:
    row(*names)
    print("|-" * len(names) + "|")


def _median(once) -> Usage:
    """Only short jobs are repeated."""
    runs = [once()]
    while len(runs) < _MOST_RUNS and sum(run.wall for run in runs) < _ENOUGH_SECONDS and runs[0].wall > 0.1:
        runs.append(once())
    return sorted(runs)[len(runs) // 2]


def _run(*command: str, writes: str = "") -> Usage:
    shutil.rmtree(".rubric-miner", ignore_errors=True)
    if writes:
        shutil.rmtree(Path("libraries", writes), ignore_errors=True)
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    ran = subprocess.run(launch, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if ran.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{ran.stderr}")
    return Usage(*json.loads(ran.stderr.splitlines()[-1]))
