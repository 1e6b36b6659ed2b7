"""A model's key, login and query: sent to its own URL alone, and hidden from every message."""

import base64
import os
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from rubric_miner.models.model import Model
from rubric_miner.records.errors import InputError

_PLAIN_HEADERS = (
    *("host", "accept", "content-", "connection", "user-agent", "anthropic-version"),
    "x-stainless-raw-response",  # the SDKs read this one back
)


class Credentials:
    def __init__(self, model: Model) -> None:
        key, url = _key(model), urlsplit(model.url)
        login = unquote(url.netloc.rpartition("@")[0])
        basic = base64.b64encode(login.encode()).decode()
        self.key = key or "none"
        """Never empty, or a client would take the provider's key from the environment."""
        self._own_server = model.own_server
        self._authorization = f"Bearer {key}" if key else f"Basic {basic}" if login else None
        self._query = dict(parse_qsl(url.query))
        secrets = (key, basic, unquote(url.password or ""), *self._query.values())
        # Hiding a placeholder such as "x" would garble the words that errors are told apart by.
        self._secrets = [text for text in secrets if len(text) >= 6]

    def sign(self, request: Any) -> None:
        """An HTTP client's request hook. SDKs add headers from the environment, meant for the provider."""
        if self._query:
            request.url = request.url.copy_merge_params(self._query)
        if self._own_server:
            for name in [name for name in request.headers if not name.startswith(_PLAIN_HEADERS)]:
                del request.headers[name]
            if self._authorization:
                request.headers["authorization"] = self._authorization

    def redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text


def _key(model: Model) -> str:
    if not model.key_variable:
        return ""
    key = os.environ.get(model.key_variable, "").strip()
    if not key:
        raise InputError(f"{model.name} needs a key. Set {model.key_variable}, or use --offline.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{model.key_variable} holds characters that no key has. Paste the key again.")
    return key
