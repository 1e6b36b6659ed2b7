"""Libraries: immutable versions on disk, the changes that make the next one, and retrieval."""

from typing import TYPE_CHECKING

from rubric_miner.library.folders import check_name
from rubric_miner.library.library import Library, lesson_row, readable_libraries
from rubric_miner.library.manifest import Manifest, ProbeRef
from rubric_miner.library.markdown import to_markdown
from rubric_miner.records.exports import load_export

# Imported on first use, so that a look at a library waits for neither them, NumPy nor FAISS.
if TYPE_CHECKING:
    from rubric_miner.library.changes import dedup_library, drop_lessons, merge_libraries
    from rubric_miner.library.dedup import absorb, deduplicate
    from rubric_miner.library.exchange import export_library, import_library
    from rubric_miner.library.history import (
        Difference,
        Story,
        diff_libraries,
        lesson_story,
        lineage,
        parent_of,
    )
    from rubric_miner.library.publishing import publish
    from rubric_miner.library.retrieval import Hit, as_prompt

_HOMES = {
    "changes": ("dedup_library", "drop_lessons", "merge_libraries"),
    "dedup": ("absorb", "deduplicate"),
    "exchange": ("export_library", "import_library"),
    "history": ("Difference", "Story", "diff_libraries", "lesson_story", "lineage", "parent_of"),
    "publishing": ("publish",),
    "retrieval": ("Hit", "as_prompt"),
}

__all__ = [
    "Difference",
    "Hit",
    "Library",
    "Manifest",
    "ProbeRef",
    "Story",
    "absorb",
    "as_prompt",
    "check_name",
    "dedup_library",
    "deduplicate",
    "diff_libraries",
    "drop_lessons",
    "export_library",
    "import_library",
    "lesson_row",
    "lesson_story",
    "lineage",
    "merge_libraries",
    "parent_of",
    "publish",
    "readable_libraries",
    "to_markdown",
]


def __getattr__(name: str) -> object:
    return load_export(__name__, _HOMES, name)
