"""Prompts are whole text files in this folder; a workspace may replace any of them."""

from rubric_miner.prompts.composing import compose, prompt_hash

__all__ = ["compose", "prompt_hash"]
