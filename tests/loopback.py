"""A loopback server that speaks both providers' APIs, for the real SDKs to talk to.

    with Loopback(lambda parts, schema: {"1": True}) as server:
        Model(server.spec)                      # a user's own server: no key, no price
        server.host(monkeypatch)                # or stand in for both hosted providers
        Model("anthropic:claude-haiku-5-5")

It checks each request against the SDK's own types, counts tokens and cache hits, runs batches, and injects
the faults that `server.fault` names. Calls to an own server have two parts: the system and the user message.
"""

import email
import json
import socket
import struct
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pydantic import TypeAdapter

KEY = "sk-loopback-0123456789abcdef"
TRANSPORT_FAULTS = ("429", "529", "500", "timeout", "reset", "html")
REPLY_FAULTS = ("refusal", "cutoff", "junk", "missing", "extra")

_ERRORS = {
    "429": (429, "rate_limit_error", "Slow down"),
    "529": (529, "overloaded_error", "Overloaded"),
    "500": (500, "api_error", "Internal error"),
    "401": (401, "authentication_error", f"Incorrect API key provided: {KEY}"),
    "404": (404, "not_found_error", "The model does not exist"),
    "400": (400, "invalid_request_error", f"Unsupported parameter, sent with {KEY}"),
    "quota": (429, "insufficient_quota", "You exceeded your current quota"),
    "credit": (400, "invalid_request_error", "Your credit balance is too low"),
    "overflow": (400, "invalid_request_error", "prompt is too long: context_length_exceeded"),
}


@dataclass
class Seen:
    provider: str
    body: dict
    headers: dict
    parts: tuple
    schema: dict
    breakpoints: list
    fault: str | None = None
    in_flight: int = 0


class Loopback:
    def __init__(self, answer, *, fault=lambda seen: None, latency=0.0, check_shapes=True):
        self.answer, self.fault, self.latency, self.check_shapes = answer, fault, latency, check_shapes
        self.calls = []
        self.batches = {}
        self.context = None
        """Tokens to which prompts are silently cut."""
        self.location = None
        """Where a redirect leads."""
        self.batches_end = True
        self.batch_fault = lambda: None
        """Names a fault to give after a batch has been accepted."""
        self._files, self._cached, self._in_flight = {}, set(), 0
        self._lock = threading.RLock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.loopback = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.spec = f"openai:scripted@{self.url}/v1"
        self.environment = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_API_KEY": KEY,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def host(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)

    def route(self, method, path, headers, data):
        """A status and a body, or the name of a fault of the connection."""
        match method, path.partition("?")[0].split("/")[2:]:
            case "POST", ["chat", "completions"]:
                return self._chat("openai", json.loads(data), headers)
            case "POST", ["messages"]:
                return self._chat("anthropic", json.loads(data), headers)
            case "POST", ["files"]:
                form = email.message_from_bytes(
                    f"Content-Type: {headers['content-type']}\n\n".encode() + data
                )
                upload = next(part for part in form.walk() if part.get_filename())
                return 200, {"id": self._file(upload.get_payload(decode=True))}
            case "GET", ["files", name, "content"]:
                return 200, self._files[name]
            case "POST", ["batches"]:
                order = json.loads(data)
                _check_shape("openai batch", order)
                lines = map(json.loads, self._files[order["input_file_id"]].splitlines())
                items = [(line["custom_id"], line["body"]) for line in lines]
                return self._batch("openai", items, order.get("metadata"))
            case "POST", ["messages", "batches"]:
                items = [(line["custom_id"], line["params"]) for line in json.loads(data)["requests"]]
                return self._batch("anthropic", items, None)
            case "GET", ["batches"] | ["messages", "batches"]:
                return 200, {
                    "data": [self._status(name) for name in reversed(self.batches)],
                    "has_more": False,
                }
            case "GET", ["batches", name] | ["messages", "batches", name] if name in self.batches:
                return 200, self._status(name)
        return _error("404")

    def _chat(self, provider, body, headers):
        try:
            seen = _read(provider, body, headers, self.check_shapes)
        except (ValueError, AssertionError) as error:
            return 400, {"error": {"type": "invalid_request_error", "message": f"Bad shape: {error}"}}
        with self._lock:
            self._in_flight += 1
            seen.in_flight = self._in_flight
            seen.fault = self.fault(seen)
            self.calls.append(seen)
            prefixes = [(json.dumps(seen.schema), seen.parts[: index + 1]) for index in seen.breakpoints]
            read = max((_tokens(prefix[1]) for prefix in prefixes if prefix in self._cached), default=0)
        time.sleep(self.latency)
        with self._lock:
            self._in_flight -= 1
            if seen.fault in _ERRORS:
                return _error(seen.fault)
            if seen.fault in ("timeout", "reset", "html", "expired"):
                return seen.fault
            self._cached.update(prefixes)
        written = _tokens(prefixes[-1][1]) - read if prefixes else 0
        text = _text(self.answer(seen.parts, seen.schema), seen.fault)
        tokens = min(_tokens(seen.parts), self.context or 10**9)
        write = _openai_reply if provider == "openai" else _anthropic_reply
        return 200, write(text, seen.fault, tokens, read, written)

    def _file(self, data):
        with self._lock:
            self._files[name := f"file-{len(self._files)}"] = data
        return name

    def _batch(self, provider, items, metadata):
        assert len({name for name, _ in items}) == len(items) and all(len(name) <= 64 for name, _ in items)
        results = [(name, self._chat(provider, body, {})) for name, body in reversed(items)]
        if provider == "openai":
            good = [_openai_line(name, result) for name, result in results if result[0] == 200]
            bad = [_openai_line(name, result) for name, result in results if result[0] != 200]
            files = {"output_file_id": self._lines(good), "error_file_id": self._lines(bad)}
        else:
            file = self._lines([_anthropic_line(*result) for result in results])
            files = {"results_url": f"{self.url}/v1/files/{file}/content"}
        name = f"batch_{uuid.uuid4().hex}"
        with self._lock:
            self.batches[name] = {
                "id": name,
                "metadata": metadata,
                "created_at": datetime.now(UTC).isoformat() if provider == "anthropic" else int(time.time()),
                "request_counts": {"processing": len(items)},
                "status": "expired" if any(result == "expired" for _, result in results) else "completed",
                "processing_status": "ended",
                **files,
            }
        return self.batch_fault() or (200, self._status(name))

    def _lines(self, lines):
        return self._file("".join(json.dumps(line) + "\n" for line in lines).encode()) if lines else None

    def _status(self, name):
        running = {"status": "in_progress", "processing_status": "in_progress"}
        return self.batches[name] | ({} if self.batches_end else running)


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | json.JSONDecodeError):  # a killed client
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        result = self.server.loopback.route(self.command, self.path, headers, data)
        if result in ("timeout", "reset"):
            if result == "timeout":
                self.rfile.read(1)  # until the client gives up
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            return
        status, body = (200, b"<html>Bad gateway</html>") if result == "html" else result
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "text/plain" if isinstance(body, bytes) else "application/json")
        self.send_header("content-length", str(len(data)))
        if location := self.server.loopback.location:
            self.send_header("location", location)
        if status >= 400:
            self.send_header("retry-after-ms", "5")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


def _read(provider, body, headers, check_shape):
    if provider == "openai":
        contents = [message["content"] for message in body["messages"]]
        schema = body["response_format"]["json_schema"]["schema"]
    else:
        contents = [body["system"], *(message["content"] for message in body["messages"])]
        schema = body["output_config"]["format"]["schema"]
    blocks = [block for text in contents for block in ([{"text": text}] if isinstance(text, str) else text)]
    marked = [index for index, block in enumerate(blocks) if block.keys() - {"type", "text"}]
    if check_shape:
        _check_shape(provider, body)
        _check_schema(schema)
        assert len(marked) <= 4, "more than 4 breakpoints"
        assert all(block["text"] for block in blocks), "an empty text block"
    return Seen(provider, body, headers, tuple(block["text"] for block in blocks), schema, marked)


@cache
def _adapter(kind):
    if kind == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParamsNonStreaming as Shape
    elif kind == "openai":
        from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Shape
    else:
        from openai.types.batch_create_params import BatchCreateParams as Shape
    return TypeAdapter(list[Shape], config={"extra": "forbid", "arbitrary_types_allowed": True})


_shapes = threading.Lock()


def _check_shape(kind, body):
    def exhaust(value):  # pydantic checks an Iterable only as it is read
        if isinstance(value, dict | list | Iterator):
            for child in value.values() if isinstance(value, dict) else value:
                exhaust(child)

    with _shapes:
        exhaust(_adapter(kind).validate_python([body]))


def _check_schema(schema):
    """What both providers' strict modes demand."""
    assert not schema.keys() & {"minimum", "maximum", "minLength", "maxLength", "oneOf", "allOf"}, "a keyword"
    if schema.get("type") == "object":
        assert schema["additionalProperties"] is False, "an open object"
        assert set(schema.get("required", ())) == set(schema["properties"]), "an optional field"
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in filter(None, [*children, *schema.get("anyOf", ()), schema.get("items")]):
        _check_schema(child)


def _tokens(parts):
    return sum(map(len, parts)) // 4 + 1


def _text(reply, fault):
    if fault == "missing":
        reply = dict(list(reply.items())[:-1])
    if fault == "extra":
        reply = reply | {"unasked": True}
    return "Sure! Here it is:" if fault == "junk" else json.dumps(reply)


def _error(fault):
    status, kind, message = _ERRORS[fault]
    return status, {"type": "error", "error": {"type": kind, "message": message}}


def _openai_reply(text, fault, tokens, read, written):
    refused = fault == "refusal"
    message = {
        "role": "assistant",
        "content": None if refused else text,
        "refusal": "No." if refused else None,
    }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [
            {"index": 0, "message": message, "finish_reason": "length" if fault == "cutoff" else "stop"}
        ],
        "usage": {
            "prompt_tokens": tokens,
            "completion_tokens": _tokens([text]),
            "total_tokens": tokens + _tokens([text]),
            "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
        },
    }


def _anthropic_reply(text, fault, tokens, read, written):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [{"type": "thinking", "thinking": "Hm.", "signature": ""}, {"type": "text", "text": text}],
        "stop_reason": {"refusal": "refusal", "cutoff": "max_tokens"}.get(fault, "end_turn"),
        "usage": {
            "input_tokens": tokens - read - written,
            "output_tokens": _tokens([text]),
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
        },
    }


def _openai_line(name, result):
    if isinstance(result, str):
        return {"custom_id": name, "response": None, "error": {"code": "batch_expired", "message": "Expired"}}
    return {"custom_id": name, "response": {"status_code": result[0], "body": result[1]}, "error": None}


def _anthropic_line(name, result):
    if isinstance(result, str):
        return {"custom_id": name, "result": {"type": "expired"}}
    outcome = {"type": "succeeded", "message": result[1]}
    return {
        "custom_id": name,
        "result": outcome if result[0] == 200 else {"type": "errored", "error": result[1]},
    }
