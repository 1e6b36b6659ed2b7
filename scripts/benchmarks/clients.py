"""Three ways to put the criteria in `job.json` to a model. The peer's own Python imports this file too."""

import asyncio
import json
from pathlib import Path


def write_job(url: str, cases: list[dict], *, chunk: int, concurrency: int = 16) -> None:
    """`cases` come from `case_of`."""
    job = {"url": f"{url}/v1", "cases": cases, "chunk": chunk, "concurrency": concurrency}
    Path("job.json").write_text(json.dumps(job))


def ready(client):
    """The job as a function, after a few calls that pay for the client's imports."""
    job = json.loads(Path("job.json").read_text())
    cases = job.pop("cases")
    ask = client(**job)
    ask([{"task": "Warm up.", "patch": "None.", "criteria": cases[0]["criteria"][:3]}])

    def work():
        answered, asked = ask(cases), sum(len(case["criteria"]) for case in cases)
        if answered != asked:
            raise SystemExit(f"{client.__name__} answered {answered} of {asked} cells.")

    return work


def rubric_miner(url, chunk, concurrency):
    """Probes, so it asks only whether each criterion applies."""
    from functools import cache

    from rubric_miner.judge import check
    from rubric_miner.models import Model
    from rubric_miner.records.findings import Case, Criterion

    model = Model(f"openai:scripted@{url}", concurrency=concurrency, price=(0.01, 0.01))
    situation = cache(lambda **fields: Criterion(title="", **fields).situation())

    def ask(cases):
        questions = [
            (
                Case(str(number), {"task": case["task"], "patch": case["patch"]}),
                [situation(**each) for each in case["criteria"]],
            )
            for number, case in enumerate(cases)
        ]
        return sum(each.applies is not None for row in check(questions, model, chunk=chunk) for each in row)

    return ask


def autorubric(url, chunk, concurrency):
    from autorubric import LLMConfig, Rubric
    from autorubric.graders import CriterionGrader

    config = LLMConfig(
        model="openai/scripted", api_base=url, api_key="none", max_parallel_requests=concurrency
    )
    grader = CriterionGrader(
        judge_model_config=config, llm_calls="per_criterion" if chunk == 1 else "per_item"
    )
    runner, rubrics = asyncio.Runner(), {}

    def grade(case):
        texts = tuple(each["text"] for each in case["criteria"])
        if texts not in rubrics:
            rubrics[texts] = Rubric.from_dict([{"weight": 1, "requirement": text} for text in texts])
        return rubrics[texts].grade(case["patch"], grader, case["task"])

    async def ask(cases):
        reports = await asyncio.gather(*map(grade, cases))
        return sum(not cell.error for report in reports for cell in report.report)

    return lambda cases: runner.run(ask(cases))


def openai_sdk(url, chunk, concurrency):
    """No store and no checks: what the calls alone cost."""
    import openai

    client = openai.AsyncOpenAI(base_url=url, api_key="none")
    slots, runner = asyncio.Semaphore(concurrency), asyncio.Runner()
    schema = {"properties": {"criterion_status": {}}}
    shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}

    async def call(case, criterion):
        messages = [
            {"role": "user", "content": f"{criterion['applies_when']}\n{case['task']}\n{case['patch']}"}
        ]
        async with slots:
            return await client.chat.completions.create(
                model="scripted", messages=messages, response_format=shape
            )

    async def ask(cases):
        return len(await asyncio.gather(*(call(case, each) for case in cases for each in case["criteria"])))

    return lambda cases: runner.run(ask(cases))


def case_of(task: str, patch: str, criteria) -> dict:
    fields = [{"id": each.id, "text": each.text, "applies_when": each.applies_when} for each in criteria]
    return {"task": task, "patch": patch, "criteria": fields}
