"""The token probabilities of the digit with which a reply opens, as in `{"level": 2`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rubric_miner.models.completion import NOT_A_REPLY
from rubric_miner.models.model import Model

CANDIDATES = 20

# llama.cpp lets a model open with a code fence, which is among the tokens but not in the text.
_OPENING = re.compile(r'\s*(?:```(?:json)?\s*)?\{\s*"\w+"\s*:\s*(\d)(?!\d)')


def offered_by(model: Model) -> bool:
    """Claude has none, and OpenAI's reasoning models refuse a request for them."""
    reasons = model.effort or re.match(r"o\d|gpt-[5-9]", model.model_id)
    return model.provider != "anthropic" and not reasons


def opening_digit(text: str) -> str | None:
    opening = _OPENING.match(text)
    return opening[1] if opening else None


def digit_odds(before: str, candidates: Iterable[tuple[str, float]]) -> dict[str, float]:
    """By digit, from the candidates (token, logprob) that would have opened the reply with one."""
    odds: dict[str, float] = defaultdict(float)
    for token, logprob in candidates:
        if (digit := opening_digit(before + token)) and logprob <= 0.001:
            odds[digit] += math.exp(logprob)
    return dict(odds)


def from_choice(choice: Any) -> dict[str, float]:
    """Empty when the server sent none, or when reasoning came first and has settled the digit already."""
    before = ""
    try:
        for token in choice["logprobs"]["content"][:32]:
            if digit := opening_digit(before + token["token"]):
                candidates = [(each["token"], each["logprob"]) for each in token["top_logprobs"]]
                odds = digit_odds(before, candidates)
                fits = digit == opening_digit(choice["message"]["content"]) and odds.get(digit)
                return odds if fits and len(candidates) > 1 else {}
            before += token["token"]
    except NOT_A_REPLY:
        pass
    return {}
