"""A scripted curator and judge, whose lessons all differ and fare about as well as real ones."""

import json
import random
import re
import time
import zlib
from typing import NamedTuple

from rubric_miner.mine.settings import CATEGORIES
from tests import scripted
from tests.loopback import Loopback

BUG = "WRONG-PATCH"
NARROW, MISSES = 0.07, 0.10
# The share of a group's pairs that are merged. Two rounds of it leave 60% of the drafts.
MERGED = 0.45

_WORDS = """caller default value path branch error input empty cache order type lock state option copy key
parser format index bound flag loop name field result guard update check remove keep handle return socket
thread queue timer locale currency schema column cursor token header cookie session widget layout colour
font matrix vector sample weight signal buffer stream archive folder symlink plugin hook import version
migration query filter join transaction rollback template escape unicode decimal overflow rounding calendar
timezone permission owner password certificate proxy redirect retry deadline logger warning traceback
subclass decorator generator iterator closure pickle hash equality sorting slice padding axis legend"""


def made_up_lesson(draw: random.Random, *, narrow: bool = False) -> dict:
    """Its fields are as long as a mined lesson's, and it shares words with the others of its category."""
    category = draw.choice(list(CATEGORIES))
    topic = random.Random(category).sample(_WORDS.split(), 16) + draw.sample(_WORDS.split(), 4)

    def words(count: int) -> str:
        return " ".join(draw.choices(topic, k=count))

    return {
        "title": words(10),
        "category": category,
        "applies_when": f"{scripted.RARE} {words(14)}" if narrow else words(19),
        "prevents": words(17),
        "check": [words(19) for _ in range(3)],
        "exemption": words(17),
    }


class Call(NamedTuple):
    arrived: float
    prompt: int
    schema: int


class ScriptedServer(Loopback):
    """Keeps only the size of each call, since a run makes many thousands."""

    def __init__(self, latency: float = 0) -> None:
        super().__init__(answer, fault=self._count, latency=latency, check_shapes=False)
        self.sizes: list[Call] = []

    def _count(self, seen) -> None:
        self.calls.clear()
        self.sizes.append(Call(time.time(), sum(map(len, seen.parts)), len(json.dumps(seen.schema))))


def answer(parts, schema) -> dict:
    if schema["properties"].keys() & {"judgments", "criterion_status"}:
        return _for_autorubric(parts, schema)
    draw = random.Random(zlib.crc32(parts[-1].encode()))
    match scripted.stage(parts, schema):
        case "curate":
            return {"mistake": "It is wrong.", "lesson": made_up_lesson(draw, narrow=draw.random() < NARROW)}
        case "lint" | "sharpen":
            return {"lesson": made_up_lesson(draw)}
        case "broaden":
            return _rewrites(draw, [[number + 1] for number in range(len(scripted.fenced("lesson", parts)))])
        case "merge":
            pairs = [[number, number + 1] for number in range(1, len(scripted.fenced("lesson", parts)), 2)]
            return _rewrites(draw, [pair for pair in pairs if draw.random() < MERGED])
        case "probe":
            situations = scripted.fenced("situations", parts)[0].splitlines()
            return {
                str(number): scripted.RARE not in text and draw.random() < 0.55
                for number, text in enumerate(situations, 1)
            }
        case "grade":
            return _grade(draw, BUG in parts[-1], list(filter(str.isdigit, schema["properties"])))
    texts = (made_up_lesson(draw) for _ in "123")
    return {
        str(n): {"title": each["title"], "check": " ".join(each["check"][:2])}
        for n, each in enumerate(texts, 1)
    }


def _rewrites(draw: random.Random, groups: list[list[int]]) -> dict:
    return {"rewrites": [{"replaces": group, "lesson": made_up_lesson(draw)} for group in groups]}


def _grade(draw: random.Random, wrong: bool, numbers: list[str]) -> dict:
    violated = [draw.choice(numbers)] if wrong and draw.random() > MISSES else []
    found = {"reason": "It is wrong.", "quote": BUG, "location": ""}
    return {
        "notes": "Read it.",
        "violations": [{"criterion": int(number), **found} for number in violated],
        **{number: {"applies": 0.9, "violated": 0.9 if number in violated else 0.1} for number in numbers},
    }


def _for_autorubric(parts, schema) -> dict:
    verdict = {"criterion_status": "MET", "explanation": "It does."}
    if "criterion_status" in schema["properties"]:
        return verdict
    names = dict.fromkeys(re.findall(r'<\w+ id="(c\d+)"', parts[-1]))
    return {"judgments": [{"criterion_id": name, "selected_option": None, **verdict} for name in names]}
