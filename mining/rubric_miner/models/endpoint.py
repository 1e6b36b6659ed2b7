"""A provider's SDK client, kept from retrying by itself, following redirects or showing a key."""

import asyncio
import base64
import json
import os
import weakref
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from rubric_miner.models import anthropic_format, background, openai_format
from rubric_miner.models.completion import NOT_A_REPLY, Completion
from rubric_miner.models.faults import BROKEN, TIMED_OUT, UNREACHABLE, HttpFault
from rubric_miner.models.model import Model, public_url
from rubric_miner.records.errors import InputError

T = TypeVar("T")

# A client scans all its connections on every call: with 256 of them, that doubles a call's CPU time.
_CALLS_A_CLIENT = 8
_PLAIN_HEADERS = ("host", "accept", "content-", "connection", "user-agent", "anthropic-version")


def api_key(model: Model) -> str:
    if not model.key_variable:
        return ""
    key = os.environ.get(model.key_variable, "").strip()
    if not key:
        raise InputError(f"{model.name} needs a key. Set {model.key_variable}, or use --offline.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{model.key_variable} holds characters that no key has. Paste the key again.")
    return key


def encode(body: object) -> bytes:
    """Half a surrogate pair, which providers reject, becomes a question mark."""
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


class Endpoint:
    def __init__(self, model: Model) -> None:
        import httpx2

        self.model = model
        self.format = openai_format if model.provider == "openai" else anthropic_format
        self._httpx = httpx2
        self._sdk = import_module(model.provider)
        key, url = api_key(model), urlsplit(model.url)
        query = dict(parse_qsl(url.query))
        login = unquote(url.netloc.rpartition("@")[0])
        basic = base64.b64encode(login.encode()).decode()
        secrets = (key, basic, unquote(url.password or ""), *query.values())
        # Hiding a placeholder such as "x" would garble the words that errors are told apart by.
        self._secrets = [text for text in secrets if len(text) >= 6]
        self._authorization = f"Bearer {key}" if key else f"Basic {basic}" if login else None
        self._settings = {"api_key": key or "none", "base_url": public_url(model.url), "default_query": query}
        self._tls = httpx2.create_ssl_context()
        self.client = self._connect()
        self._free = [self.client] * _CALLS_A_CLIENT

    def _connect(self) -> Any:
        authorization = self._authorization

        async def own_headers_only(request: Any) -> None:
            """The SDKs add headers from the environment, which are meant for the provider."""
            for name in [name for name in request.headers if not name.startswith(_PLAIN_HEADERS)]:
                del request.headers[name]
            if authorization:
                request.headers["authorization"] = authorization

        http = self._sdk.DefaultAsyncHttpxClient(
            verify=self._tls,
            follow_redirects=False,
            event_hooks={"request": [own_headers_only] if self.model.own_server else []},
        )
        loop = background.loop()
        weakref.finalize(self, lambda: asyncio.run_coroutine_threadsafe(http.aclose(), loop)).atexit = False
        client = self._sdk.AsyncOpenAI if self.model.provider == "openai" else self._sdk.AsyncAnthropic
        timeout = self._httpx.Timeout(self.model.timeout, connect=10)
        return client(timeout=timeout, max_retries=0, http_client=http, **self._settings)

    async def complete(self, body: dict[str, Any]) -> Completion:
        """One attempt. The JSON goes as it is, which spares the SDK's costly walk over typed parameters."""
        self._free = self._free or [self._connect()] * _CALLS_A_CLIENT
        client = self._free.pop()
        try:
            raw = await self.attempt(client.post(self.format.PATH, content=encode(body), cast_to=bytes))
        except HttpFault as fault:
            if reply := fault.as_reply():
                return reply
            raise
        finally:
            self._free.append(client)
        try:
            return self.format.completion(json.loads(raw))  # type: ignore[no-any-return]
        except NOT_A_REPLY:
            text = self.redacted(raw.decode(errors="replace"))
            raise HttpFault(BROKEN, f"the server's answer is not a reply: {text}") from None

    async def attempt(self, call: Awaitable[T]) -> T:
        try:
            return await call
        except self._sdk.APIStatusError as error:
            fault = HttpFault(
                error.status_code, self.redacted(error.response.text), _retry_after(error.response)
            )
        except (self._sdk.APIConnectionError, self._httpx.TransportError) as error:
            cause = error.__cause__ or error
            status = BROKEN
            if isinstance(cause, self._httpx.ConnectError | self._httpx.ConnectTimeout):
                status = UNREACHABLE
            elif isinstance(cause, self._httpx.TimeoutException):
                status = TIMED_OUT
            fault = HttpFault(status, self.redacted(f"{type(cause).__name__} {cause}"))
        # Outside the handlers, so that the SDK's error, which holds the key, is not chained to it.
        raise fault

    async def patiently(self, call: Callable[[], Awaitable[T]], *, once_sent: bool = False) -> T:
        """Retries. With `once_sent`, only after faults that show that the server took nothing."""
        attempt = 0
        while True:
            try:
                return await self.attempt(call())
            except HttpFault as fault:
                attempt += 1
                if fault.status == 404:
                    raise
                wait = fault.wait(self.model, attempt)
                if once_sent and not (fault.busy or fault.status == UNREACHABLE):
                    raise
                await asyncio.sleep(wait)

    def redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text


def _retry_after(response: Any) -> float | None:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(response.headers[header]) / per_second)
    return None
