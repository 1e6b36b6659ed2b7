"""Libraries: immutable versions on disk, the changes that make the next one, and retrieval."""

from importlib import import_module
from typing import TYPE_CHECKING

from rubric_miner.library.folders import check_name
from rubric_miner.library.library import Library
from rubric_miner.library.manifest import Manifest, ProbeRef

# These need NumPy or FAISS, which a look at a library should not wait for.
if TYPE_CHECKING:
    from rubric_miner.library.dedup import absorb, deduplicate
    from rubric_miner.library.publishing import publish
    from rubric_miner.library.retrieval import Hit, as_prompt

_LAZY = {
    "dedup": ("absorb", "deduplicate"),
    "publishing": ("publish",),
    "retrieval": ("Hit", "as_prompt"),
}

__all__ = [
    "Hit",
    "Library",
    "Manifest",
    "ProbeRef",
    "absorb",
    "as_prompt",
    "check_name",
    "deduplicate",
    "publish",
]


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
