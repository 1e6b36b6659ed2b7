"""A library and a judge for the scripted pool."""

from rubric_miner.library import publish
from rubric_miner.records.lessons import Lesson
from tests import scripted
from tests.scripted import MISTAKES, fenced, lesson


def shop(name="shop", mistakes=MISTAKES, **options):
    return publish(name, [Lesson(**lesson(mistake)) for mistake in mistakes], reason="for tests", **options)


def reply(parts, schema):
    if "lessons" in schema["properties"]:
        return {"lessons": [1, 2]}
    return scripted.reply(parts, schema)


def blind_without_lessons(parts, schema):
    """Passes every patch on the task criterion, so that only lessons tell patches apart."""
    return reply([part.replace("resolves the task", "is fine") for part in parts], schema)


def fooled_by_lessons(parts, schema):
    """Right on the task criterion, and sure that every patch violates every lesson."""
    answer = reply(parts, schema)
    if "Applies when" in fenced("criteria", parts)[0]:
        answer |= {key: {"applies": 1, "violated": 1} for key in answer if key.isdigit()}
    return answer
