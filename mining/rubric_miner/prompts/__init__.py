"""Prompts are whole text files in this folder; a workspace may replace any of them."""

from rubric_miner.prompts.composing import compose
from rubric_miner.prompts.masking import masked
from rubric_miner.prompts.showing import fence, show
from rubric_miner.prompts.templates import prompt_hash

__all__ = ["compose", "fence", "masked", "prompt_hash", "show"]
