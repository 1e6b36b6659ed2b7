"""What the HTTP and MCP servers offer. A request can only pick among what was loaded at the start."""

from collections.abc import Sequence
from copy import copy
from typing import Annotated, Any

from pydantic import BaseModel, Field

from rubric_miner.integrations.readiness import require_live
from rubric_miner.judge import Judge
from rubric_miner.library import Library, as_prompt
from rubric_miner.records.errors import InputError, RubricMinerError
from rubric_miner.records.verdicts import Verdict

BODY_LIMIT = 2_000_000

Task = Annotated[str, Field(pattern=r"\S", max_length=BODY_LIMIT, description="The issue or task, in words.")]
Patch = Annotated[str, Field(max_length=BODY_LIMIT, description="A unified diff.")]
Count = Annotated[int, Field(ge=1, le=100, description="How many lessons.")]
LibraryName = Annotated[
    str | None, Field(max_length=200, description="A served library's name or version; by default the first.")
]


class Retrieved(BaseModel):
    library: str
    checksum: str
    hits: list[dict[str, Any]]
    prompt: str = Field(description="The lessons as text for a judge of your own.")


class Served(BaseModel):
    name: str
    version: str
    checksum: str
    lessons: int


class Service:
    """Serves `libraries`, by default the judge's own. Without a judge it only retrieves."""

    def __init__(self, libraries: Sequence[Library | str] = (), judge: Judge | None = None) -> None:
        self._judge = judge
        if judge:
            require_live(judge.models, "A server")
            for model in judge.models:
                model.workspace.store.open()
        given = [*libraries] or ([judge.library] if judge and judge.library else [])
        self._libraries = [Library.of(each) for each in given]
        if not (judge or self._libraries):
            raise InputError("There is nothing to serve. Give a library, a judge, or both.")
        for library in self._libraries:
            library.retrieve("Load the embedding model before the first request.")

    @property
    def can_judge(self) -> bool:
        return self._judge is not None

    def libraries(self) -> list[Served]:
        return [
            Served(name=each.name, version=each.version, checksum=each.checksum, lessons=len(each.lessons))
            for each in self._libraries
        ]

    def retrieve(self, task: str, patch: str = "", k: int = 12, library: str | None = None) -> Retrieved:
        if not (chosen := self._library(library)):
            raise InputError("This server has no library. Start it with --library LIBRARY.")
        hits = chosen.retrieve(task, patch, k)
        rows = [hit.as_row() for hit in hits]
        return Retrieved(library=chosen.version, checksum=chosen.checksum, hits=rows, prompt=as_prompt(hits))

    async def judge(self, task: str, patch: str, library: str | None = None) -> Verdict:
        if not self._judge:
            raise InputError("This server has no judge. Start it with --judge MODEL.")
        judge = copy(self._judge)  # the same models, and so the same budget
        judge.library = self._library(library)
        try:
            return await judge.agrade(task, patch)
        except InputError as error:
            raise RubricMinerError(f"The server's judge is set up wrongly: {error}") from error

    def _library(self, name: str | None) -> Library | None:
        found = next((each for each in self._libraries if name in (None, each.name, each.version)), None)
        if name is not None and not found:
            served = ", ".join(each.version for each in self._libraries) or "none"
            raise InputError(f"That library is not served here. Served: {served}.")
        return found
