"""Finds wording that a judge cannot grade the same way twice. No model is asked."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rubric_miner.scorecard.format import Card, Entry
from rubric_miner.scorecard.source import Place, Source


@dataclass(frozen=True, order=True)
class Problem:
    line: int
    criterion: str
    rule: str
    message: str


_JUDGEMENT = re.compile(
    r"\b(?:(?:in)?adequate(?:ly)?|(?:in)?appropriate(?:ly)?|(?:im)?proper(?:ly)?|(?:un)?reasonabl[ey]"
    r"|(?:in)?sufficient(?:ly)?|(?:un)?acceptabl[ey]|(?:un)?readable|maintainable|sensibl[ey]|suitabl[ey]"
    r"|good|bad(?:ly)?|poor(?:ly)?|excellent|great|decent|nice(?:ly)?|elegant(?:ly)?|beautiful|ugly|messy"
    r"|clean(?:ly)?(?![ -]up)|robust(?:ly)?|graceful(?:ly)?|intuitive|polished|idiomatic|satisfactory"
    r"|mostly|somewhat|some|minor|moderate(?:ly)?|significant(?:ly)?|excessive(?:ly)?|overly"
    r"|(?:high|low)[ -]quality|best practices?|(?<!as )well(?:-\w+)?)\b",
    re.IGNORECASE,
)

_MANY = r"(?:\d[\d,.]*|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|fifty|a dozen|half)"
_MONTH = r"(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_MEASURE = re.compile(
    rf"\b(?:(?:fewer|less|more|longer|shorter|larger|smaller|older|newer|faster) than|at (?:most|least)"
    rf"|under|over|within|up to|exactly|exceeds?|between) {_MANY}\b"
    rf"|\b{_MANY}(?:\+|%| or (?:more|fewer|less)\b)"
    rf"|\b{_MANY}[ -]?(?:percent|lines?|characters?|words?|files?|functions?|tests?|cases?|bytes?"
    r"|[kmg]i?b|px|pixels?|ms|(?:milli)?seconds?|minutes?|hours?|days?|weeks?|months?|years?)\b"
    rf"|\b\d{{4}}-\d\d-\d\d\b|\b\d\d?/\d\d?/\d{{4}}\b|\b{_MONTH},? \d+"
    r"|\b(?:before|after|since) (?:19|20)\d\d\b|\b(?:within|before) the (?:\w+ )?(?:window|deadline)\b",
    re.IGNORECASE,
)

_CODE_NAME = r"(?:`[^`]+`|[\w.]+\(\)|\w+[_.]\w[\w./]*|(?-i:[A-Z]?[a-z]+[A-Z]\w+))"
_MECHANISM = re.compile(
    r"\b(?:(?:calls?|calling|uses?|using|invokes?|imports?|subclass(?:es|ing)?|inherits? from|overrides?|via"
    rf"|edits?|(?:implemented|defined|placed) (?:in|with|as)|named|called) (?:the |an? )?{_CODE_NAME}"
    r"|(?:must|should|has to) (?:call|use|subclass|import|be implemented)\b"
    r"|the (?:correct|right) (?:patch|fix))",
    re.IGNORECASE,
)
_ONLY_AN_EXAMPLE = re.compile(
    r"such as|for (?:example|instance)|e\.g\.|equivalent|or (?:by )?an(?:y )?other|\btoday\b", re.IGNORECASE
)
_NEGATED = re.compile(r"\b(?:no|not|never|nothing|without|avoids?|instead of|rather than)\b", re.IGNORECASE)

# What wording may point to, and the words of which a supplied text's name must hold one.
_DOCUMENTS = {
    r"spec(?:ification)?|requirements|acceptance criteria": ("spec", "requirement", "task", "brief"),
    r"task|issue|ticket": ("task", "issue", "ticket"),
    r"brief": ("brief", "task"),
    r"conventions?|style guide|guidelines|coding standards?": ("convention", "style", "guide", "standard"),
    r"design system|design doc(?:ument)?|mock-?ups?": ("design", "mock"),
    r"readme|documentation": ("readme", "doc"),
    r"policy": ("polic",),
    r"test (?:output|log|results)": ("test",),
    r"(?:reference|gold) (?:answer|solution|patch)": ("reference", "gold"),
    r"(?:rest of the|existing|surrounding) code(?:base)?": ("code", "architecture", "source"),
}


def lint_scorecard(path: str | Path) -> list[Problem]:
    return lint_source(Source.read(path))


def lint_source(source: Source) -> list[Problem]:
    return sorted(
        {
            Problem(source.line(("criteria", number, *place), words), entry.id, rule, message)
            for number, entry in enumerate(source.card.criteria)
            for place, words, rule, message in _faults(entry, source.card)
        }
    )


def _faults(entry: Entry, card: Card) -> Iterator[tuple[Place, str, str, str]]:
    if surplus := _surplus_levels(entry, card):
        yield ("levels",), "", "levels", surplus
    if fault := card.fault_in_sight(entry):
        yield ("sees",), "", "context", f"It {fault}"
    if entry.check or entry.library:
        return
    seen = [name for name in entry.sees or card.supplied if name in card.supplied]
    # A failing level may name the mechanism that it rules out.
    wording: list[tuple[Place, str, bool]] = [
        (("title",), entry.title, True),
        (("question",), entry.question, True),
        (("applies_when",), entry.applies_when, False),
        *((("levels", level), text, level >= entry.line) for level, text in enumerate(entry.levels)),
    ]
    for place, text, demanded in wording:
        for words, rule, advice in _wording_faults(" ".join(text.split()), demanded, seen, card):
            yield place, words, rule, f'"{words}" {advice}'


def _wording_faults(text: str, demanded: bool, seen: list[str], card: Card) -> Iterator[tuple[str, str, str]]:
    prose = re.sub(r'`[^`]*`|"[^"]*"', "...", text)
    for found in _JUDGEMENT.finditer(prose):
        yield found[0], "judgement", "asks for an opinion. Say what a reader could point at."
    for found in _MEASURE.finditer(prose):
        yield found[0], "measure", "is a count, a size or a date. Move it to a `check`."
    unseen = {re.escape(name): (name,) for name in card.supplied if name not in seen}
    for document, names in (_DOCUMENTS | unseen).items():
        mention = re.search(rf"\b(?:the|our) (?:\w+'s )?(?:{document})\b", prose, re.IGNORECASE)
        if mention and not any(part.lower() in name.lower() for part in names for name in seen):
            yield mention[0], "context", "is not among the texts that this criterion sees. Supply it."
    for sentence in re.split(r"(?<=[.;?])\s+(?=[A-Z])", text) if demanded else ():
        call = _MECHANISM.search(sentence)
        if call and not _ONLY_AN_EXAMPLE.search(sentence) and not _NEGATED.search(sentence[: call.start()]):
            yield call[0], "mechanism", "prescribes one mechanism. Describe the property that it would keep."


def _surplus_levels(entry: Entry, card: Card) -> str | None:
    """An outcome can use a clear level and a marginal one. A weighted total can use five in all."""
    lines = sorted({entry.line, entry.threshold or entry.line})
    outcomes = Counter(bisect_right(lines, level) for level in range(len(entry.levels)))
    in_a_total = entry.weight > 0 and sum(other.weight > 0 for other in card.criteria) > 1
    if max(outcomes.values(), default=0) <= 2 or (in_a_total and len(entry.levels) <= 5):
        return None
    return f"{len(entry.levels)} levels lead to only {len(outcomes)} outcomes. Merge those that end alike."
