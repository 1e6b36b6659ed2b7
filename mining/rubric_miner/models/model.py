"""A chat model and how to call it."""

import json
import logging
import os
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal
from urllib.parse import urlsplit

from rubric_miner.models.workspace import Workspace
from rubric_miner.records.errors import InputError

log = logging.getLogger(__name__)

HOSTED = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_DEFAULTS = {
    "openai": {"curator": "gpt-6.2-sol", "judge": "gpt-6.1-terra"},
    "anthropic": {"curator": "claude-sonnet-5-6", "judge": "claude-haiku-5-5"},
}
_CAPS = ("max_completion_tokens", "max_tokens")
_FORMS = "openai:NAME, anthropic:NAME, openai:NAME@URL, local:HUB_ID or files:NAME"
_SPEC = re.compile(
    r"""(?P<provider>openai|anthropic|local|files) : (?P<model>(?:(?!://|@https?:|@\S*[:/]).)+?)
        (?: @ (?P<url>https?://\S+) )?""",
    re.VERBOSE,
)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`spec` is `openai:NAME`, `anthropic:NAME`, `openai:NAME@URL`, `local:HUB_ID` or `files:NAME`."""

    spec: str
    _: KW_ONLY
    effort: str | None = None
    max_tokens: int | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    concurrency: int = 16
    key_env: str | None = None
    """The environment variable that holds the key. Only a hosted provider has a default one."""
    price: tuple[float, float] | None = None
    """Dollars for a million input tokens and a million output tokens."""
    timeout: float = 600.0
    """Seconds to wait for one reply."""
    workspace: Workspace = field(default_factory=Workspace)

    def __post_init__(self) -> None:
        if self.provider == "files" and not re.fullmatch(r"\w[\w.-]*", self.model_id):
            raise InputError(f"{self.name} names a folder, so use only letters, digits, '.', '-' and '_'.")
        if self._parsed["url"] and self.provider not in HOSTED:
            raise InputError(f"A {self.provider}: model takes no URL. Write {_FORMS}.")
        public_url(self.url)  # refuses a malformed one, and fixes the endpoint for this object's life
        if self.concurrency < 1 or (self.max_tokens is not None and self.max_tokens < 1):
            raise InputError(f"The concurrency and token cap of {self.name} must be at least 1.")
        if not self.timeout > 0:
            raise InputError(f"The time-out of {self.name} must be more than 0 seconds.")
        if fixed := sorted(self.extra_body.keys() & {"model", "messages", "stream", "n"}):
            raise InputError(f"The extra body of {self.name} cannot set {', '.join(fixed)}.")
        if caps := [self.extra_body[name] for name in _CAPS if name in self.extra_body]:
            kept = [cap for cap in caps if cap is not None]
            if not (kept and all(isinstance(cap, int) and cap > 0 for cap in kept)):
                raise InputError(f"The extra body of {self.name} must leave a token cap of 1 or more.")
        if self.price and not all(0 <= dollars < float("inf") for dollars in self.price):
            raise InputError(f"The price of {self.name} must be 0 or more dollars.")
        if self.key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key_env):
            raise InputError("Give the upper-case name of the key's variable, not the key itself.")
        try:
            json.dumps(dict(self.extra_body))
        except (TypeError, ValueError) as error:
            raise InputError(f"The extra body of {self.name} must be a JSON object: {error}") from error

    @classmethod
    def of(cls, model: "str | Model", workspace: Workspace | None = None) -> "Model":
        """A Model as it is, or the one that a spec names, in `workspace`."""
        return model if isinstance(model, Model) else cls(model, workspace=workspace or Workspace())

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    @property
    def provider(self) -> str:
        return self._parsed["provider"]

    @property
    def model_id(self) -> str:
        return self._parsed["model"]

    @cached_property
    def url(self) -> str:
        """Where calls go, credentials and all; empty for a model that is not behind a server."""
        if self.provider not in HOSTED:
            return ""
        chosen = self._parsed["url"] or os.environ.get(f"{self.provider.upper()}_BASE_URL")
        return (chosen or HOSTED[self.provider]).rstrip("/")

    @property
    def own_server(self) -> bool:
        """Whether the spec names a server that is not the provider's. It gets no key or price by default."""
        return bool(self._parsed["url"]) and self.url != HOSTED[self.provider]

    @property
    def hosted(self) -> bool:
        return self.provider in HOSTED and not self.own_server

    @property
    def elsewhere(self) -> bool:
        """Whether calls go to any server but the provider's, by the spec or by the environment."""
        return self.provider in HOSTED and self.url != HOSTED[self.provider]

    @property
    def key_variable(self) -> str | None:
        return self.key_env or (f"{self.provider.upper()}_API_KEY" if self.hosted else None)

    @property
    def cap(self) -> int:
        """The most tokens that a reply may take, reasoning included."""
        caps = [*map(self.extra_body.get, _CAPS), self.max_tokens]
        return next(filter(None, caps), 2_000 if self.provider == "local" else 25_000)

    @property
    def sent_cap(self) -> int | None:
        """A server that charges is always told the cap, or the budget could not hold."""
        charges = self.hosted or (self.own_server and any(self.price or ()))
        return self.cap if charges else self.max_tokens

    def with_extra_body(self, body: dict[str, Any]) -> dict[str, Any]:
        """The user's fields win, objects merge, and null removes a field."""
        for name, value in self.extra_body.items():
            merges = isinstance(value, dict) and isinstance(body.get(name), dict)
            body[name] = body[name] | value if merges else value
        return {name: value for name, value in body.items() if value is not None}

    @cached_property
    def name(self) -> str:
        """The spec without any credentials in its URL: safe for messages and manifests."""
        address = f"@{public_url(self.url)}" if self.own_server else ""
        return f"{self.provider}:{self.model_id}{address}"

    @cached_property
    def identity(self) -> tuple[object, ...]:
        """Everything about the model that can change an answer."""
        endpoint = (public_url(self.url),) if self.url else ()
        return (self.name, self.effort, self.max_tokens, dict(self.extra_body), *endpoint)

    @cached_property
    def _parsed(self) -> dict[str, str]:
        if not (match := _SPEC.fullmatch(self.spec)):
            name, at, _ = self.spec.partition("@")  # the rest may hold a password
            shown, url = (f"{name}@...", ", with a URL like http://HOST:PORT/v1") if at else (name, "")
            raise InputError(f"{shown!r} is not a model. Write {_FORMS}{url}.")
        return match.groupdict(default="")


def default_model(role: Literal["curator", "judge"]) -> str:
    """The spec of a current model from the provider whose key is set."""
    for provider, models in _DEFAULTS.items():
        variable = f"{provider.upper()}_API_KEY"
        if os.environ.get(variable, "").strip():
            spec = f"{provider}:{models[role]}"
            log.info("Using %s as the %s, since %s is set. --%s chooses another.", spec, role, variable, role)
            return spec
    raise InputError(
        f"No {role} was named and no key is set. Set OPENAI_API_KEY or ANTHROPIC_API_KEY, or pass --{role} "
        "openai:NAME@URL (your own server), local:HUB_ID (this machine) or files:NAME (a batch runner). "
        "`rubric-miner demo` needs no model."
    )


def public_url(url: str) -> str:
    """Without the password or query that could hold a secret."""
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 (raises for a port that is not a number)
    except ValueError:
        raise InputError("The model's URL is malformed. Write it as http://HOST:PORT/v1.") from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
