"""A scripted curator and judge, and a pool whose failures they can see.

`reply(parts, schema)` depends only on what it is asked, and each cell only on its own lesson and patch.
"""

import json
import re
import zlib
from collections import Counter
from pathlib import Path

from rubric_miner import Model
from tests.loopback import Loopback

MISTAKES = {
    "siblings": ("Update every sibling code path", "partial fix"),
    "masking": ("Remove the cause rather than hiding the error", "symptom patching"),
    "layering": ("Change the layer that owns the behaviour", "wrong location"),
    "callers": ("Keep return values that callers rely on", "regression of existing contract"),
    "emptiness": ("Handle empty and zero inputs", "missed edge cases"),
    "extras": ("Leave unrelated features alone", "scope creep"),
}
COMMON, RARE = "A patch changes", "A patch rewrites a rare scheduler for"


def diff(line, path="shop/cart.py"):
    header = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
    return f"{header}@@ -1,2 +1,2 @@\n def cart_total(items):\n-    return 0\n+    {line}\n"


def make_pool(tasks=36, start=0):
    """Tasks in turn have a right patch, a wrong one, or both. A wrong patch names its mistake."""
    rows = []
    for number in range(start, start + tasks):
        mistake = list(MISTAKES)[number // 3 % len(MISTAKES)]
        task = {
            "instance_id": f"acme__shop{number % 4}-{number}",
            "repo": f"acme/shop{number % 4}",
            "problem_statement": f"The total of basket {number} is wrong.",
            "gold_patch": diff(f"return sum(items) + {number}"),
        }
        if number % 3 != 1:
            rows.append(task | {"model_patch": diff(f"return {number} + sum(items)"), "resolved": True})
        if number % 3 != 0:
            rows.append(task | {"model_patch": diff(f"return {number}  # BUG {mistake}"), "resolved": False})
    return rows


def lesson(mistake, situation=COMMON, **changes):
    title, category = MISTAKES[mistake]
    return {
        "title": title,
        "category": category,
        "applies_when": f"{situation} {mistake}.",
        "prevents": f"Trouble with {mistake}.",
        "check": [f"Look for {mistake}."],
        "exemption": "The task asks for it.",
    } | changes


def fenced(name, parts):
    """The texts in fences of that name."""
    return [text for _, text in re.findall(rf"<{name}-(\w+)>\n(.*?)\n</{name}-\1>", "\n".join(parts), re.S)]


def stage(parts, schema):
    """Which prompt this is."""
    asked = schema["properties"]
    if "mistake" in asked:
        return "curate"
    if "rewrites" in asked:
        return "broaden" if "too narrow" in parts[0] else "merge"
    if "lesson" in asked:
        return "lint" if fenced("faults", parts) else "sharpen"
    if "violations" in asked:
        return "grade"
    return "probe" if fenced("situations", parts) else "criteria"


def reply(parts, schema):
    return globals()[f"_{stage(parts, schema)}"](parts)


class ScriptedModel(Loopback):
    def __init__(self, scripts):
        super().__init__(self._answer)
        self._scripts = scripts
        self.asked = []
        self.model = Model(self.spec)

    def with_settings(self, **settings):
        return Model(self.spec, **settings)

    def stages(self):
        return Counter(stage(parts, schema) for parts, schema in self.asked)

    def _answer(self, parts, schema):
        self.asked.append((parts, schema))
        script = self._scripts.get(stage(parts, schema))
        return (script and script(parts)) or reply(parts, schema)


def answer_files(workspace=Path(".rubric-miner"), only=None):
    """Plays the batch runner for every `files:` model that waits."""
    for requests in workspace.glob("exchange/*/requests.jsonl"):
        with (requests.parent / "answers.jsonl").open("a") as answers:
            for row in map(json.loads, requests.read_text().splitlines()):
                if only and row["custom_id"] not in only:
                    continue
                system, user = (message["content"] for message in row["body"]["messages"])
                parts = [system, *(block["text"] for block in user)]
                text = json.dumps(reply(parts, row["body"]["response_format"]["json_schema"]["schema"]))
                body = {"choices": [{"finish_reason": "stop", "message": {"content": text}}]}
                print(json.dumps({"custom_id": row["custom_id"], "response": {"body": body}}), file=answers)


def _mistake_in(text):
    return next((mistake for mistake in MISTAKES if mistake in text), "siblings")


def _curate(parts):
    mistake = _mistake_in(fenced("failed_patch", parts)[0])
    narrow = mistake in ("siblings", "masking")
    return {"mistake": mistake, "lesson": lesson(mistake, RARE if narrow else COMMON)}


def _lint(parts):
    return {"lesson": lesson(_mistake_in(fenced("lesson", parts)[0]))}


_sharpen = _lint


def _broaden(parts, smallest=1):
    groups = {}
    for number, text in enumerate(fenced("lesson", parts), 1):
        groups.setdefault(_mistake_in(text), []).append(number)
    rewrites = [{"replaces": numbers, "lesson": lesson(mistake)} for mistake, numbers in groups.items()]
    return {"rewrites": [rewrite for rewrite in rewrites if len(rewrite["replaces"]) >= smallest]}


def _merge(parts):
    return _broaden(parts, smallest=2)


def _probe(parts):
    patch = fenced("patch", parts)[0]
    situations = re.findall(r"^(\d+)\. (.*)", fenced("situations", parts)[0], re.M)
    return {n: RARE not in text and zlib.crc32((text + patch).encode()) % 5 > 0 for n, text in situations}


def _criteria(parts):
    return {n: {"title": f"Requirement {n} holds", "check": f"Trace case {n}."} for n in "123"}


def _grade(parts):
    bug = re.search(r"BUG (\w+)", "".join(fenced("patch", parts)))
    answer = {"notes": "Read it.", "violations": []}
    for number, text in enumerate(re.split(r"(?:^|\n\n)\d+\. ", fenced("criteria", parts)[0])[1:], 1):
        violated = bool(bug) and (f"Look for {bug[1]}" in text or "resolves the task" in text)
        answer[str(number)] = {"applies": 1.0, "violated": 0.9 if violated else 0.1}
        if violated:
            found = {
                "reason": "It returns a constant.",
                "quote": bug[0],
                "location": "shop/cart.py::cart_total",
            }
            answer["violations"].append({"criterion": number, **found})
    return answer
