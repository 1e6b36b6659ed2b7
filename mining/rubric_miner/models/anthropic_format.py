"""Anthropic's Messages format, as plain JSON."""

from collections.abc import Collection
from typing import Any

from rubric_miner.models.completion import CUT_OFF, NO_TEXT, REFUSED, TOO_LONG, Completion, Usage
from rubric_miner.models.faults import HttpFault
from rubric_miner.models.request import Request

PATH = "/v1/messages"

_BAD_ENDINGS = {
    "max_tokens": CUT_OFF,
    "refusal": REFUSED,
    "schema_enforcement_failed": "the provider could not hold the reply to its schema",
}
_STATUSES = {"invalid_request_error": 400, "billing_error": 402, "not_found_error": 404}


def body(request: Request[Any], breakpoints: Collection[int] = ()) -> dict[str, Any]:
    """`breakpoints` are the indexes of the parts that end a reused prefix."""
    model = request.model
    blocks: list[dict[str, Any]] = [{"type": "text", "text": part} for part in request.parts]
    for index in breakpoints:
        blocks[index]["cache_control"] = {"type": "ephemeral"}
    effort = {"effort": model.effort} if model.effort else {}
    return model.with_extra_body(
        {
            "model": model.model_id,
            "max_tokens": model.cap,
            "system": blocks[:1],
            "messages": [{"role": "user", "content": blocks[1:]}],
            "output_config": {"format": {"type": "json_schema", "schema": request.schema}, **effort},
        }
    )


def completion(reply: Any) -> Completion:
    """Raises one of NOT_A_REPLY for what is not a message at all."""
    text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
    counts = reply.get("usage") or {}
    fresh, output, read, written = (
        int(counts.get(f"{name}_tokens") or 0)
        for name in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    usage = Usage(fresh + read + written, output, read, written)
    if reply["stop_reason"] == "model_context_window_exceeded":
        return Completion(TOO_LONG, "overflow", usage)
    if reply["stop_reason"] in _BAD_ENDINGS:
        return Completion(_BAD_ENDINGS[reply["stop_reason"]], "bad", usage)
    return Completion(text, None, usage) if text.strip() else Completion(NO_TEXT, "bad", usage)


def batch_line(call_id: str, body: dict[str, Any]) -> dict[str, Any]:
    return {"custom_id": call_id, "params": body}


def batch_result(line: Any) -> Completion | HttpFault:
    result = line["result"]
    if result["type"] == "succeeded":
        return completion(result["message"])
    error = result.get("error", {}).get("error", {})
    return HttpFault(_STATUSES.get(error.get("type"), 500), str(error or result["type"]))
