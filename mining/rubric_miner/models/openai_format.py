"""OpenAI's chat format, as plain JSON: live calls, batches and files all speak it."""

import re
from collections.abc import Collection
from typing import Any

from rubric_miner.models import logprobs
from rubric_miner.models.completion import CUT_OFF, NO_TEXT, REFUSED, Completion, Usage
from rubric_miner.models.faults import HttpFault
from rubric_miner.models.request import Request

PATH = "/chat/completions"
BATCH_PATH = f"/v1{PATH}"


def body(request: Request[Any], breakpoints: Collection[int] = ()) -> dict[str, Any]:
    """`breakpoints` are the indexes of the parts that end a reused prefix."""
    model = request.model
    blocks: list[dict[str, Any]] = [{"type": "text", "text": part} for part in request.parts]
    system: object = request.parts[0]
    user: object = blocks[1:]
    settings: dict[str, Any] = {"max_completion_tokens": model.sent_cap}
    if model.own_server:
        # What vLLM, llama.cpp and Ollama all read. Ollama ignores max_completion_tokens.
        user, settings = "\n\n".join(request.parts[1:]), {"max_tokens": model.sent_cap}
    elif model.hosted and _charges_for_cache_writes(model.model_id):
        settings["prompt_cache_options"] = {"mode": "explicit"}
        system = blocks[:1]
        for index in breakpoints:
            blocks[index]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    if request.logprobs:
        settings |= {"logprobs": True, "top_logprobs": logprobs.CANDIDATES}
    return model.with_extra_body(
        {
            "model": model.model_id,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": request.schema},
            },
            "reasoning_effort": model.effort,
            **settings,
        }
    )


def completion(reply: Any) -> Completion:
    """Raises one of NOT_A_REPLY for what is not a chat completion at all."""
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
        return Completion(REFUSED, "bad", usage)
    if choice.get("finish_reason") == "length":
        return Completion(CUT_OFF, "bad", usage)
    if not isinstance(text, str) or not text.strip():
        return Completion(NO_TEXT, "bad", usage)
    return Completion(text, None, usage, odds=logprobs.from_choice(choice))


def batch_line(call_id: str, body: dict[str, Any]) -> dict[str, Any]:
    return {"custom_id": call_id, "method": "POST", "url": BATCH_PATH, "body": body}


def batch_result(line: Any) -> Completion | HttpFault:
    response = line.get("response") or {}
    status = response.get("status_code") or 200
    if line.get("error") or status != 200:
        return HttpFault(
            500 if status == 200 else int(status), str(line.get("error") or response.get("body"))
        )
    return completion(response["body"])


def _charges_for_cache_writes(model_id: str) -> bool:
    """From gpt-5.6 on, a prompt is written to the cache at 1.25 times its price unless told otherwise."""
    version = re.match(r"gpt-(\d+)(?:\.(\d+))?", model_id)
    return version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)
