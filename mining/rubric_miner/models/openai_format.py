"""OpenAI's chat format, as plain JSON: live calls, batches and files all speak it."""

from typing import Any

from rubric_miner.models.call import Call
from rubric_miner.models.completion import Completion, Usage
from rubric_miner.models.request import Request

BATCH_PATH = "/v1/chat/completions"


def body(request: Request[Any]) -> dict[str, Any]:
    model = request.model
    system, *pieces = request.parts
    settings = {"reasoning_effort": model.effort, "max_completion_tokens": model.max_tokens}
    return {
        "model": model.model_id,
        "messages": [
            {"role": "system", "content": system},
            {"role": "user", "content": [{"type": "text", "text": piece} for piece in pieces]},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": request.schema},
        },
        **{name: value for name, value in settings.items() if value is not None},
        **model.extra_body,
    }


def batch_line(call: Call) -> dict[str, Any]:
    return {"custom_id": call.id, "method": "POST", "url": BATCH_PATH, "body": body(call.request)}


def completion(reply: Any) -> Completion:
    """Raises LookupError, TypeError or AttributeError for what is not a chat completion at all."""
    choice = reply["choices"][0]
    counts = reply.get("usage") or {}
    cache = counts.get("prompt_tokens_details") or {}
    usage = Usage(
        int(counts.get("prompt_tokens") or 0),
        int(counts.get("completion_tokens") or 0),
        int(cache.get("cached_tokens") or 0),
        int(cache.get("cache_write_tokens") or 0),
    )
    text = choice["message"].get("content")
    if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
        return Completion("the model refused", "bad", usage)
    if choice.get("finish_reason") == "length":
        return Completion("the reply was cut off at the token cap", "bad", usage)
    if not isinstance(text, str) or not text.strip():
        return Completion("the reply had no text", "bad", usage)
    return Completion(text, None, usage)
