"""What a server's error means: wait, try again, count it as a reply, or stop the run."""

import random
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from rubric_miner.models.completion import REFUSED, TOO_LONG, Completion
from rubric_miner.models.model import Model, public_url
from rubric_miner.records.errors import InputError, RubricMinerError

UNREACHABLE, TIMED_OUT, BROKEN = -1, -2, -3
"""Statuses for faults that came with no HTTP status."""

_OVERFLOW = re.compile(
    "context_length_exceeded|prompt is too long|maximum context length|exceed_context_size_error"
    "|exceeds? (the )?(available )?context|longer than the maximum model length",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    "insufficient_quota|credit.balance|spend.limit|billing_hard_limit|usage limits", re.IGNORECASE
)
_POLICY = re.compile("invalid_prompt|content_policy|content.filter", re.IGNORECASE)
_LONGEST_WAIT = 120.0
# By name, since the SDKs and LiteLLM use different HTTP libraries. The first that matches counts.
_TRANSPORT_ERRORS = {
    "ConnectError": UNREACHABLE,
    "ConnectTimeout": UNREACHABLE,
    "TimeoutException": TIMED_OUT,
    "TransportError": BROKEN,
}
_NAME_A_KEY = "Your own server gets no key unless an option such as --judge-key-env names its variable."


class OutOfCredit(RubricMinerError):
    """Unlike an outage, this will not pass by itself."""


@dataclass(eq=False)
class HttpFault(Exception):
    status: int
    text: str
    retry_after: float | None = None

    def __str__(self) -> str:
        return (f"HTTP {self.status}: " if self.status > 0 else "") + " ".join(self.text.split())[:400]

    @property
    def busy(self) -> bool:
        return self.status in (429, 503, 529)

    @property
    def turned_away(self) -> bool:
        """Whether the server surely did none of the work."""
        return self.busy or self.status == UNREACHABLE

    @property
    def may_be_billed(self) -> bool:
        """Whether the provider may have finished the call, and only its reply went missing."""
        return self.status in (TIMED_OUT, BROKEN, 504, 524)

    def as_reply(self) -> Completion | None:
        """For an error that is about this one prompt."""
        if self.status == 413 or (self.status in (400, 422, 500) and _OVERFLOW.search(self.text)):
            return Completion(TOO_LONG, "overflow", cost=0.0)
        if self.status == 400 and _POLICY.search(self.text):
            return Completion(REFUSED, "bad", cost=0.0)
        return None

    def as_stop(self, model: Model) -> RubricMinerError | None:
        """For an error that every call would get, however often it was sent."""
        if self.status == 402 or (self.status in (400, 403, 429) and _NO_CREDIT.search(self.text)):
            return OutOfCredit(
                f"{model.name}: the account is out of credit or at its spend limit ({self}). "
                "Add credit and run the same command again; stored answers are kept."
            )
        if self.status == 401:
            # Not the server's words, which quote part of the key.
            remedy = f"Check {model.key_variable}." if model.key_variable else _NAME_A_KEY
            return InputError(f"{model.name} did not accept the key (HTTP 401). {remedy}")
        if self.status == 403:
            return InputError(f"{model.name} denied access ({self}). Check that the key may use this model.")
        if self.status == 404:
            url = ", and that the URL is the API's root, such as http://HOST:PORT/v1" * model.elsewhere
            return InputError(f"{model.name} was not found ({self}). Check the model's name{url}.")
        if self.status == 429 and "request too large" in self.text.lower():
            return InputError(
                f"One call to {model.name} is over the account's rate limit ({self}). Lower its token cap."
            )
        if 300 <= self.status < 400:
            return InputError(f"{model.name} redirects elsewhere (HTTP {self.status}). Give the final URL.")
        if 400 <= self.status < 500 and self.status not in (408, 409, 429, 499):
            return InputError(
                f"{model.name} rejected the request ({self}). Check its effort, token cap and extra body."
            )
        return None

    def wait(self, model: Model, attempt: int) -> float:
        """Seconds until the next attempt. Raises itself, or the run's error, when there is to be none."""
        if stop := self.as_stop(model):
            raise stop from None
        if self.status == UNREACHABLE and attempt >= 4:
            raise RubricMinerError(
                f"Cannot reach {public_url(model.url)} ({self}). Check the server and the network, then run "
                "the same command again; stored answers are kept."
            ) from None
        if self.busy and (attempt >= 14 or (self.retry_after or 0) > _LONGEST_WAIT):
            raise RubricMinerError(
                f"{model.name} stays busy ({self}). Run the same command again later."
            ) from None
        if not self.busy and attempt >= 8:
            raise self
        if self.retry_after is not None:
            return min(self.retry_after, _LONGEST_WAIT) * random.uniform(1, 1.25)
        return min(0.125 * 2.0**attempt, 60) * random.uniform(0.75, 1.25)


def transport_status(error: BaseException | None) -> int | None:
    """For an error that was caused, however far back, by the connection."""
    kinds: set[str] = set()
    while error:
        kinds.update(kind.__name__ for kind in type(error).__mro__)
        error = error.__context__
    return next((status for kind, status in _TRANSPORT_ERRORS.items() if kind in kinds), None)


def retry_after(headers: Mapping[str, str]) -> float | None:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[header]) / per_second)
    return None
