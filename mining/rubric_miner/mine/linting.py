"""Finds, in code, what ties a lesson to its source or asks for more than a judge has."""

import builtins
import re
from collections.abc import Sequence

from rubric_miner.mine.replies import replies, rewritten
from rubric_miner.mine.run import Run
from rubric_miner.models import Answer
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


def lint(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    kept = []
    for lesson, mended in zip(lessons, mend(run, lessons), strict=True):
        if found := faults_in(run, lesson):
            run.drop(lesson, "lint", "; ".join(found), into=mended)
        if mended:
            kept.append(mended)
    return kept


def mend(run: Run, lessons: Sequence[Lesson]) -> list[Lesson | None]:
    """Each lesson as it is when sound, else after one rewrite, else None."""
    faulty = {lesson: found for lesson in lessons if (found := faults_in(run, lesson))}
    reply = replies(run.settings.categories).revision
    requests = [
        run.request(run.curator_of(lesson), "lint", reply, lesson=lesson, faults=found)
        for lesson, found in faulty.items()
    ]
    mended: dict[Lesson, Lesson | None] = dict.fromkeys(faulty)
    for lesson, outcome in zip(
        faulty, run.consult(requests, "Rewriting lessons that fail lint"), strict=True
    ):
        if isinstance(outcome, Answer) and not faults_in(
            run, new := rewritten(outcome.reply.lesson, [lesson])
        ):
            mended[lesson] = new
    return [mended.get(lesson, lesson) for lesson in lessons]


def faults_in(run: Run, lesson: Lesson) -> list[str]:
    if not run.settings.lint:
        return []
    return faults(lesson, [failure for _, failure in run.failures_behind(lesson)])


def faults(lesson: Lesson, failures: Sequence[Attempt]) -> list[str]:
    text = "\n".join([lesson.gist, *lesson.check, lesson.exemption])
    source = "\n".join(
        f"{f.problem_statement}\n{f.model_patch}\n{f.gold_patch}\n{f.test_output}" for f in failures
    )
    code = {"".join(groups) for groups in _CODE.findall(text)}
    code |= {
        part for name in code for part in name.split(".") if _CODE.fullmatch(part) and name not in source
    }
    code -= _COMMON_CODE
    projects = {failure.repo.rpartition("/")[2] for failure in failures} - {""}
    return [
        *(f'"{name}" is a name from the source' for name in sorted(code) if _mentions(source, name)),
        *(
            f'"{name}" is the project\'s name'
            for name in sorted(projects)
            if _mentions(text.lower(), name.lower())
        ),
        *(
            f"step {n} needs code to be run"
            for n, step in enumerate(lesson.check, 1)
            if _EXECUTION.search(step)
        ),
        *(
            f'the judge never sees the "{key}"'
            for key in _ANSWER_KEY.findall(" ".join([*lesson.check, lesson.exemption]))
        ),
    ]


def _mentions(text: str, name: str) -> bool:
    return name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None
