"""The shapes of a curator's answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from rubric_miner.models import Reply
from rubric_miner.records.lessons import Lesson, Source, Text


class Written(Reply):
    title: Text
    category: Text
    applies_when: Text
    prevents: Text
    check: list[Text] = Field(min_length=1)
    exemption: Text


@dataclass(frozen=True)
class Replies:
    draft: type[Any]
    """`mistake`, and a `lesson` or None."""
    revision: type[Any]
    """A `lesson`."""
    regrouping: type[Any]
    """`rewrites`, each a `lesson` and the numbers that it `replaces`."""


def replies(categories: Iterable[str]) -> Replies:
    return _replies(tuple(categories))


def lesson_from(written: Written, sources: Iterable[Source], replaces: Sequence[Lesson] = ()) -> Lesson:
    lesson = Lesson(**written.model_dump(), sources=tuple(source.unchecked() for source in sources))
    return lesson.but(replaces=tuple(old.id for old in replaces if old.id != lesson.id))


def rewritten(written: Written, old: Sequence[Lesson]) -> Lesson:
    return lesson_from(written, (source for lesson in old for source in lesson.sources), old)


@cache
def _replies(categories: tuple[str, ...]) -> Replies:
    # Claude may change the letter case of an enum value.
    spelling = {name.casefold(): name for name in categories}
    respell = BeforeValidator(lambda name: spelling.get(str(name).casefold(), name))
    category: Any = Annotated[Literal[categories], respell]
    lesson: Any = create_model("Lesson", __base__=Written, category=(category, ...))
    rewrite: Any = create_model("Rewrite", __base__=Reply, replaces=(list[int], ...), lesson=(lesson, ...))
    return Replies(
        draft=create_model("Draft", __base__=Reply, mistake=(str, ...), lesson=(lesson | None, ...)),
        revision=create_model("Revision", __base__=Reply, lesson=(lesson, ...)),
        regrouping=create_model("Regrouping", __base__=Reply, rewrites=(list[rewrite], ...)),
    )
