"""Finds, in code, what ties a lesson to its source or asks for more than a judge has."""

import builtins
import re
from collections.abc import Iterator, Sequence

from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Lesson

_CODE = re.compile(
    r"""`([\w./]+)(?:\(\))?`                          # in backticks
      | \b(\w+)\(\)                                   # called
      | \b( \w{2,}(?:[./]\w+)*\.[a-z]\w+              # dotted, or a file's name
          | \w+(?:/\w+){2,}                           # a folder
          | \w*_\w+ | \w*[a-z][A-Z]\w* | [A-Z]{3,}[a-z]{2}\w*
          )""",
    re.VERBOSE,
)
_COMMON_CODE = {
    *dir(builtins),
    *dir(object),
    *dir(int),
    *("JavaScript", "TypeScript", "NaN", "kwargs", "args", "null", "undefined", "true", "false", "self"),
    *("if", "else", "elif", "try", "except", "catch", "finally", "return", "and", "or", "not", "is", "in"),
}
_EXECUTION = re.compile(
    r"(?:^|[.;:] )(?:then )?(?:re-?run|run|execute)\b"
    r"(?! (?:through|down|over)\b|.*\b(?:mentally|by hand|on paper))"
    r"|\b(?:by running|and run) (?:the|its|all) (?:\w+ )?(?:tests?|suite|script|reproducer)\b"
    r"|\brun(?:ning)? (?:pytest|tox|jest|npm|mvn)\b",
    re.IGNORECASE,
)
_ANSWER_KEY = re.compile(
    r"\b(?:accepted|gold|reference|official|passing|ground.truth) (?:patch|fix|solution|diff)\b"
    r"|\bhidden tests?\b",
    re.IGNORECASE,
)


def faults(lesson: Lesson, failures: Sequence[Attempt]) -> list[str]:
    return [*_ties_to(failures, lesson), *_demands_of(lesson)]


def _ties_to(failures: Sequence[Attempt], lesson: Lesson) -> Iterator[str]:
    text = "\n".join([lesson.gist, *lesson.check, lesson.exemption])
    source = "\n".join(
        f"{f.problem_statement}\n{f.model_patch}\n{f.gold_patch}\n{f.test_output}" for f in failures
    )
    for name in sorted(_code_in(text, source)):
        if _mentions(source, name):
            yield f'"{name}" is a name from the source'
    for project in sorted({failure.repo.rpartition("/")[2] for failure in failures} - {""}):
        if _mentions(text.lower(), project.lower()):
            yield f'"{project}" is the project\'s name'


def _demands_of(lesson: Lesson) -> Iterator[str]:
    for number, step in enumerate(lesson.check, 1):
        if _EXECUTION.search(step):
            yield f"step {number} needs code to be run"
    for key in _ANSWER_KEY.findall(" ".join([*lesson.check, lesson.exemption])):
        yield f'the judge never sees the "{key}"'


def _code_in(text: str, source: str) -> set[str]:
    """A dotted name that the source lacks as a whole may still hold one of its names."""
    names = {"".join(groups) for groups in _CODE.findall(text)}
    parts = {part for name in names if name not in source for part in name.split(".")}
    return names.union(filter(_CODE.fullmatch, parts)) - _COMMON_CODE


def _mentions(text: str, name: str) -> bool:
    return name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None
