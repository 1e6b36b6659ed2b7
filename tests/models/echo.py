"""A question whose right answer is its own last word."""

from rubric_miner.models import Reply, Request

LONG_PREFIX = "stable words " * 800


class Echo(Reply):
    word: str


def echo(parts, schema):
    return {"word": parts[-1].split()[-1]}


def requests(model, count, prefix="Words:", **settings):
    return [Request(model, ("Repeat.", prefix, f"w{number}"), Echo, **settings) for number in range(count)]


def words(results):
    return [result.reply.word for result in results]


def expected(count):
    return [f"w{number}" for number in range(count)]


def in_turn(*faults):
    """These faults for the first calls, then none."""
    left = list(faults)
    return lambda seen: left.pop(0) if left else None
