"""The agent's model: mini-swe-agent's LiteLLM client, under every other call's key, fault and money rules."""

import json
import threading
from collections.abc import Callable
from typing import Any

import httpx
import litellm
import openai
from litellm.llms.custom_httpx.http_handler import HTTPHandler
from minisweagent.config import get_config_from_spec
from minisweagent.exceptions import LimitsExceeded
from minisweagent.models.litellm_model import LitellmModel

from rubric_miner.integrations.agent.episode import Stopped
from rubric_miner.models import Model, background, money
from rubric_miner.models.completion import Usage
from rubric_miner.models.credentials import Credentials
from rubric_miner.models.faults import BROKEN, HttpFault, retry_after, transport_status
from rubric_miner.models.model import public_url
from rubric_miner.records.errors import RubricMinerError

litellm.suppress_debug_info = True


class Policy(LitellmModel):
    abort_exceptions = [BaseException]  # type: ignore[list-item]  # noqa: RUF012 (`_query` has retried)

    def __init__(self, model: Model, stop: threading.Event) -> None:
        super().__init__(
            model_name=f"{model.provider}/{model.model_id}",
            set_cache_control="default_end" if model.provider == "anthropic" else None,
            **get_config_from_spec("mini.yaml")["model"],
        )
        self._model = model
        self._stop = stop
        self._credentials = Credentials(model)
        self._responses: list[Any] = []
        # Passed with each call, since the client's own settings are written to the trajectory.
        self._settings = _settings(model, self._credentials, self._responses.append)
        self._budget = money.Budget.of(model.workspace)
        self._spent = 0.0

    def _query(self, messages: list[dict[str, str]], **_: Any) -> Any:
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._paid(messages)
            except HttpFault as fault:
                if (reply := fault.as_reply()) and reply.fault == "overflow":
                    ending = {"exit_status": "ContextExceeded", "submission": ""}
                    raise LimitsExceeded(
                        {"role": "exit", "content": "ContextExceeded", "extra": ending}
                    ) from None
                if self._stop.wait(self._wait(fault, attempt)):
                    raise Stopped from None

    def _wait(self, fault: HttpFault, attempt: int) -> float:
        try:
            return fault.wait(self._model, attempt)
        except HttpFault:
            raise RubricMinerError(f"{self._model.name} keeps failing ({fault}).") from None

    def _paid(self, messages: list[dict[str, str]]) -> Any:
        held, self._spent = money.at_most(self._model, len(json.dumps(messages))), 0.0
        background.run(self._hold(held))
        self._responses.clear()
        try:
            response = super()._query(messages, **self._settings)
            self._spent = _cost(self._model, response, unreported=held)
            if not response.choices:
                raise HttpFault(BROKEN, "the server's answer is not a reply")
            return response
        except openai.OpenAIError as error:  # as all of LiteLLM's are
            fault = self._fault(error)
            self._spent = held if fault.may_be_billed else 0.0
        finally:
            background.loop().call_soon_threadsafe(self._budget.settle, held, self._spent)
        # Outside the handler, so that the client's error, which may hold the key, is not chained to it.
        raise fault

    def _fault(self, error: Exception) -> HttpFault:
        """LiteLLM rewrites statuses, so the server's own is taken where there is one."""
        status, wait, text = getattr(error, "status_code", BROKEN), None, str(error)
        for response in self._responses:
            status = BROKEN if response.is_success else response.status_code
            wait = retry_after(response.headers)
        if isinstance(error, litellm.exceptions.ContextWindowExceededError):
            text += " (context_length_exceeded)"
        return HttpFault(transport_status(error) or status, self._credentials.redacted(text), wait)

    def _calculate_cost(self, response: Any) -> dict[str, float]:
        return {"cost": self._spent}

    async def _hold(self, dollars: float) -> None:
        await self._budget.room_for(dollars)
        self._budget.hold(dollars)


def _settings(model: Model, credentials: Credentials, on_response: Callable[[Any], None]) -> dict[str, Any]:
    """LiteLLM's own clients would retry outside the budget, and take the key along on a redirect."""
    url = public_url(model.url)
    hooks: dict[str, list[Any]] = {"request": [credentials.sign], "response": [on_response]}
    client: Any
    if model.provider == "anthropic":
        client = HTTPHandler(client=httpx.Client(event_hooks=hooks), follow_redirects=False)
    else:
        http = openai.DefaultHttpxClient(event_hooks=hooks, follow_redirects=False)
        client = openai.OpenAI(api_key=credentials.key, base_url=url, http_client=http, max_retries=0)
    settings = {
        "client": client,
        "api_base": url,
        "api_key": credentials.key,
        "max_tokens": model.sent_cap,
        "reasoning_effort": model.effort,
        "timeout": model.timeout,
        "max_retries": 0,
    }
    return model.with_extra_body(settings)


def _cost(model: Model, response: Any, unreported: float) -> float:
    usage = response.usage
    if not usage.prompt_tokens:
        return unreported
    read = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
    written = getattr(usage, "cache_creation_input_tokens", None) or 0
    return money.cost(model, Usage(usage.prompt_tokens, usage.completion_tokens, read, written)) or 0.0
