"""Notices when a server has cut a prompt without saying so, as Ollama does.

No tokenizer is at hand, so an odd token count is only a suspicion. The proof is that the count stays the
same when the prompt is sent again with more text.
"""

from dataclasses import replace
from typing import Any

from rubric_miner.models.completion import Completion
from rubric_miner.models.request import Request

_SLACK = 8  # tokens


def suspected(request: Request[Any], reply: Completion) -> bool:
    """The count is too low for the text, or sits at a round context size."""
    tokens = reply.usage.input
    if not request.model.elsewhere or tokens < 500:
        return False
    return sum(map(len, request.parts)) > 6 * tokens or min(tokens % 1024, -tokens % 1024) <= _SLACK


def padded(request: Request[Any]) -> Request[Any]:
    *earlier, last = request.parts
    model = replace(request.model, max_tokens=16)
    return replace(request, model=model, logprobs=False, parts=(*earlier, last + " and so on" * 40))


def verdict(reply: Completion, to_padded: Completion) -> Completion:
    if abs(to_padded.usage.input - reply.usage.input) > _SLACK:
        return reply
    return Completion(
        f"the server cut the prompt to {reply.usage.input} tokens; "
        "give it a longer context (Ollama: OLLAMA_CONTEXT_LENGTH)",
        "truncated",
        reply.usage,
    )
