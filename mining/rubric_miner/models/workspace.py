"""What the models of one run share."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(eq=False)
class Workspace:
    folder: Path = Path(".rubric-miner")
    offline: bool = False
    tries: int = 3
    prompts: Path | None = None
    """A folder of prompt files that replace the built-in ones of the same name."""
