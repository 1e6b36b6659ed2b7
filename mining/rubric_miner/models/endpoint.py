"""A provider's SDK client, kept from retrying by itself, following redirects or showing a key."""

import asyncio
import json
import weakref
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any, TypeVar

from rubric_miner.models import anthropic_format, background, openai_format
from rubric_miner.models.completion import NOT_A_REPLY, Completion
from rubric_miner.models.credentials import Credentials
from rubric_miner.models.faults import BROKEN, HttpFault, retry_after, transport_status
from rubric_miner.models.model import Model, public_url

T = TypeVar("T")

# A client scans all its connections on every call: with 256 of them, that doubles a call's CPU time.
_CALLS_A_CLIENT = 8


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
        self.credentials = Credentials(model)
        self._tls = httpx2.create_ssl_context()
        self.client = self._connect()
        self._free = [self.client] * _CALLS_A_CLIENT

    def _connect(self) -> Any:
        credentials = self.credentials

        async def sign(request: Any) -> None:
            credentials.sign(request)

        http = self._sdk.DefaultAsyncHttpxClient(
            verify=self._tls, follow_redirects=False, event_hooks={"request": [sign]}
        )
        loop = background.loop()
        weakref.finalize(self, lambda: asyncio.run_coroutine_threadsafe(http.aclose(), loop)).atexit = False
        client = self._sdk.AsyncOpenAI if self.model.provider == "openai" else self._sdk.AsyncAnthropic
        return client(
            api_key=credentials.key,
            base_url=public_url(self.model.url),
            timeout=self._httpx.Timeout(self.model.timeout, connect=10),
            max_retries=0,
            http_client=http,
        )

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
            text = self.credentials.redacted(raw.decode(errors="replace"))
            raise HttpFault(BROKEN, f"the server's answer is not a reply: {text}") from None

    async def attempt(self, call: Awaitable[T]) -> T:
        try:
            if not isinstance(result := await call, str):  # the SDKs' result for a body that is not JSON
                return result
            status, text, wait = BROKEN, f"the server's answer is not JSON: {result}", None
        except json.JSONDecodeError as error:
            status, text, wait = BROKEN, f"the server's answer is not JSON: {error}", None
        except self._sdk.APIStatusError as error:
            status, text, wait = error.status_code, error.response.text, retry_after(error.response.headers)
        except (self._sdk.APIConnectionError, self._httpx.TransportError) as error:
            cause = error.__cause__ or error
            status, text, wait = transport_status(error) or BROKEN, f"{type(cause).__name__} {cause}", None
        # Outside the handlers, so that the SDK's error, which holds the key, is not chained to it.
        raise HttpFault(status, self.credentials.redacted(text), wait)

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
                if once_sent and not fault.turned_away:
                    raise
                await asyncio.sleep(wait)
