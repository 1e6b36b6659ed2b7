"""Characters sent, client CPU and concurrency when probing 191 lessons on 60 probes, beside autorubric.

    python -m venv PEER && PEER/bin/pip install autorubric==1.6.1
    python scripts/benchmark_calls.py POOL --peer PEER/bin/python

Every call goes to one loopback server in this process. Each client runs in a process of its own, and is
timed after a few warm-up calls, so that imports are left out.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LESSONS, PROBES = 191, 60

# Client, lessons in a call (0 for the default), probes, concurrency, the server's latency.
RUNS = [
    ("rubric-miner", 0, PROBES, 16, 0),
    ("autorubric", LESSONS, PROBES, 16, 0),
    ("rubric-miner", 1, PROBES, 16, 0),
    ("autorubric", 1, PROBES, 16, 0),
    ("openai SDK", 1, 10, 16, 0),
    ("rubric-miner", 1, 40, 256, 1),
    ("autorubric", 1, 40, 256, 1),
]


def lesson(number):
    """Filler, with fields as long as a mined lesson's."""

    def text(length):
        return f"{number} {'the patch changes a value ' * 10}"[:length]

    lengths = {"title": 70, "category": 15, "applies_when": 130, "prevents": 120, "exemption": 120}
    return {name: text(length) for name, length in lengths.items()} | {"check": [text(130)] * 3}


def rubric_miner_client(url, chunk, concurrency):
    from rubric_miner.judge import DEFAULT_CHUNK, check
    from rubric_miner.models import Model
    from rubric_miner.records.findings import Case, Criterion
    from rubric_miner.records.lessons import Lesson

    model = Model(f"openai:scripted@{url}", concurrency=concurrency, price=(0.01, 0.01))

    def probe(lessons, probes):
        situations = [Criterion.of(Lesson(**each["fields"])).situation() for each in lessons]
        questions = [(Case(str(number), texts), situations) for number, texts in enumerate(probes)]
        findings = check(questions, model, chunk=chunk or DEFAULT_CHUNK)
        return sum(finding.applies is not None for row in findings for finding in row)

    return probe


def autorubric_client(url, chunk, concurrency):
    from autorubric import LLMConfig, Rubric
    from autorubric.graders import CriterionGrader

    config = LLMConfig(
        model="openai/scripted", api_base=url, api_key="none", max_parallel_requests=concurrency
    )
    grader = CriterionGrader(
        judge_model_config=config, llm_calls="per_criterion" if chunk == 1 else "per_item"
    )
    runner = asyncio.Runner()

    async def probe(lessons, probes):
        rubric = Rubric.from_dict([{"weight": 1, "requirement": each["text"]} for each in lessons])
        reports = await asyncio.gather(
            *(rubric.grade(each["patch"], grader, each["task"]) for each in probes)
        )
        return sum(not cell.error for report in reports for cell in report.report)

    return lambda *work: runner.run(probe(*work))


def sdk_client(url, chunk, concurrency):
    """No store and no checks: what the calls alone cost."""
    import openai

    client, slots, runner = (
        openai.AsyncOpenAI(base_url=url, api_key="none"),
        asyncio.Semaphore(concurrency),
        asyncio.Runner(),
    )
    shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": {"properties": {"1": {}}}}}

    async def call(*texts):
        async with slots:
            messages = [{"role": "user", "content": "\n".join(texts)}]
            return await client.chat.completions.create(
                model="scripted", messages=messages, response_format=shape
            )

    async def probe(lessons, probes):
        situations = [each["fields"]["applies_when"] for each in lessons]
        return len(
            await asyncio.gather(*(call(text, *each.values()) for each in probes for text in situations))
        )

    return lambda *work: runner.run(probe(*work))


CLIENTS = {"rubric-miner": rubric_miner_client, "autorubric": autorubric_client, "openai SDK": sdk_client}


def work():
    job = json.loads(sys.stdin.readline())
    probe = CLIENTS[job["client"]](job["url"], job["chunk"], job["concurrency"])
    probe(job["lessons"][:3], [{"task": "Warm up.", "patch": "None."}])
    started, cpu = time.time(), time.process_time()
    cells = probe(job["lessons"], job["probes"])
    wall, cpu = time.time() - started, time.process_time() - cpu
    print(json.dumps({"cells": cells, "started": started, "wall": wall, "cpu": cpu}))


def answer(parts, schema):
    verdict = {"criterion_status": "MET", "explanation": "It does."}
    if "judgments" in schema["properties"]:
        names = dict.fromkeys(re.findall(r'<\w+ id="(c\d+)"', parts[-1]))
        return {"judgments": [{"criterion_id": name, "selected_option": None, **verdict} for name in names]}
    return (
        verdict if "criterion_status" in schema["properties"] else dict.fromkeys(schema["properties"], True)
    )


def main():
    sys.path.append(str(Path(__file__).parents[1]))
    from rubric_miner.pool import build_probes, load_pool
    from rubric_miner.records.findings import Case
    from rubric_miner.records.lessons import Lesson
    from tests.loopback import Loopback

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pool")
    parser.add_argument("--peer", help="a Python that has autorubric")
    arguments = parser.parse_args()
    probes = [Case.of(probe).texts for probe in build_probes(load_pool(arguments.pool), size=PROBES)]
    lessons = [{"fields": each, "text": Lesson(**each).as_prompt()} for each in map(lesson, range(LESSONS))]
    sent = []

    def count(seen):
        server.calls.clear()
        sent.append((time.time(), sum(map(len, seen.parts)), len(json.dumps(seen.schema))))

    print("client | lessons a call | probes | at a time | calls | prompt chars | schema chars", end=" | ")
    print("CPU s | CPU ms a call | wall s | server busy")
    with Loopback(answer, fault=count, check_shapes=False) as server:
        for client, chunk, probe_count, concurrency, server.latency in RUNS:
            if not (python := arguments.peer if client == "autorubric" else sys.executable):
                continue
            job = {"client": client, "url": f"{server.url}/v1", "chunk": chunk, "concurrency": concurrency}
            job |= {"lessons": lessons, "probes": probes[:probe_count]}
            with tempfile.TemporaryDirectory() as folder:
                output = subprocess.check_output(
                    [Path(python).absolute(), Path(__file__).absolute(), "--work"],
                    input=json.dumps(job).encode(),
                    cwd=folder,
                    env=os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"},
                )
            result = json.loads(output.splitlines()[-1])
            if result["cells"] != LESSONS * len(job["probes"]):
                sys.exit(f"{client} answered only {result['cells']} cells.")
            times, prompts, schemas = zip(
                *(call for call in sent if call[0] >= result["started"]), strict=True
            )
            busy = len(times) * server.latency / concurrency / (max(times) + server.latency - min(times))
            share = f"{busy:.1%}" if busy else "-"
            print(
                f"{client} | {chunk or 'default'} | {probe_count} | {concurrency} | {len(times):,} | "
                f"{sum(prompts) / 1e6:.2f}M | {sum(schemas) / 1e6:.2f}M | {result['cpu']:.2f} | "
                f"{result['cpu'] / len(times) * 1000:.2f} | {result['wall']:.1f} | {share}",
                flush=True,
            )


if __name__ == "__main__":
    work() if sys.argv[1:] == ["--work"] else main()
