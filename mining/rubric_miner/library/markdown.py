"""Lessons as Markdown that people can edit, and back."""

import re
from collections.abc import Iterator
from typing import Any

from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import Lesson

LABELS = {
    "applies_when": "Applies when",
    "prevents": "Failure it prevents",
    "check": "Check (from the task and the diff alone, no execution)",
    "exemption": "Not a violation when",
}

_HEADING = re.compile(r"#+\s")
_TITLE = re.compile(r"#+\s(.*)\(([^()]*)\)")
_FIELD = re.compile(r"(?:[-*+]\s+)?\*\*([^*]+?)(?:\*\*\s*:|:\*\*)(.*)")
_STEP = re.compile(r"(?:\d+[.)]|[-*+])\s+(.*)")
_FACT = re.compile(
    r"applies to (?P<percent>[\d.]+) ?% of (?:pool )?probes|applicability unknown"
    r"|mined from (?P<repo>.+)|curator (?P<curator>.+)|id (?P<id>\S+)"
)
_RULE = re.compile(r"[-*_]{3,}")
# What would end a line, or be read back as an escape. Numeric entities are Markdown's own way to write them.
_UNSAFE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029]|&(?=#\d+;)"


def to_markdown(lesson: Lesson) -> str:
    steps = "".join(f"\n  {number}. {_escape(step)}" for number, step in enumerate(lesson.check, 1))
    lines = [f"### {_escape(lesson.title)} ({_escape(lesson.category, '|[()]')})"]
    for field, label in LABELS.items():
        lines.append(f"- **{label}**:{steps if field == 'check' else ' ' + _escape(getattr(lesson, field))}")
    share = lesson.applicability
    facts = ["applicability unknown" if share is None else f"applies to {100 * share:.4g}% of pool probes"]
    for label, field in (("mined from", "repo"), ("curator", "curator")):
        if names := sorted({getattr(source, field) for source in lesson.sources} - {""}):
            facts.append(f"{label} {_escape(', '.join(names), '|·')}")
    return "\n".join([*lines, "", " · ".join([*facts, f"id {lesson.id}"]), ""])


def from_markdown(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each lesson's line number and fields. Prose outside `###` sections is passed over."""
    sections: list[list[tuple[int, str]]] = [[(1, "")]]
    for number, line in enumerate(text.split("\n"), 1):
        if _HEADING.match(line):
            sections.append([])
        if line.strip() and not _RULE.fullmatch(line.strip()):
            sections[-1].append((number, line.strip()))
    for (number, heading), *body in sections:
        if heading.split()[:1] == ["###"] or any(_field(line) for _, line in body):
            title = _TITLE.fullmatch(heading)
            if not title:
                raise InputError(f"{name}, line {number}: a lesson begins with '### Title (category)'.")
            fields = _body(body, name)
            if missing := [label for field, label in LABELS.items() if not fields.get(field)]:
                raise InputError(f"{name}, line {number}: this lesson has no '- **{missing[0]}**:'. Add it.")
            yield number, {"title": _unescape(title[1]), "category": _unescape(title[2])} | fields


def _body(lines: list[tuple[int, str]], name: str) -> dict[str, Any]:
    parts: dict[str, list[str]] = {}
    facts: dict[str, Any] = {}
    field = None
    for number, line in lines:
        if found := _field(line):
            field, rest = found
            if field in parts:
                raise InputError(f"{name}, line {number}: a second '{LABELS[field]}'. Is a heading missing?")
            parts[field] = _inline_steps(rest) if field == "check" else [rest]
        elif footer := _footer(line):
            facts, field = facts | footer, None
        elif (
            field == "check"
            and (step := _STEP.fullmatch(line))
            and not (line[0] == "-" and _FIELD.match(line))
        ):
            parts[field].append(step[1])
        elif field and not _FIELD.match(line):
            parts[field][-1:] = [" ".join([*parts[field][-1:], line])]
        else:
            raise InputError(
                f"{name}, line {number}: {line[:40]!r} is no part of a lesson. "
                f"Its parts are: {'; '.join(LABELS.values())}."
            )
    texts = {field: [_unescape(text) for text in texts] for field, texts in parts.items()}
    return {field: texts[field] if field == "check" else texts[field][0] for field in texts} | facts


def _field(line: str) -> tuple[str, str] | None:
    if found := _FIELD.fullmatch(line):
        for field, label in LABELS.items():
            if found[1].partition("(")[0].strip().casefold() == label.partition(" (")[0].casefold():
                return field, found[2].strip()
    return None


def _inline_steps(text: str) -> list[str]:
    """Splits "1. One. 2. Two." only at the number that comes next."""
    if not text.startswith("1. "):
        return [text] if text else []
    steps = [text.removeprefix("1. ")]
    while (following := f" {len(steps) + 1}. ") in steps[-1]:
        steps[-1:] = steps[-1].split(following, 1)
    return steps


def _footer(line: str) -> dict[str, Any] | None:
    matches = [_FACT.fullmatch(part.strip()) for part in line.split("·")]
    said = {key: text for match in matches if match for key, text in match.groupdict().items() if text}
    if not all(matches) or (len(matches) == 1 and not line.startswith("appl")):
        return None
    fields: dict[str, Any] = {"id": said.get("id")}
    if "percent" in said:
        fields["applicability"] = f"{said['percent']}e-2"
    if origin := {key: _unescape(said[key]) for key in ("repo", "curator") if key in said}:
        fields["sources"] = [
            dict.fromkeys(("attempt", "instance_id", "task_hash", "content_hash"), "") | origin
        ]
    return fields


def _escape(text: str, also: str = "") -> str:
    return re.sub(_UNSAFE + also, lambda unsafe: f"&#{ord(unsafe[0])};", text)


def _unescape(text: str) -> str:
    return re.sub(r"&#(\d{1,4});", lambda entity: chr(int(entity[1])), text)
