"""From a pool to a library."""

from rubric_miner.mine.pipeline import mine
from rubric_miner.mine.settings import CATEGORIES, Settings, read_categories
from rubric_miner.mine.validation import Validation, validate

__all__ = ["CATEGORIES", "Settings", "Validation", "mine", "read_categories", "validate"]
