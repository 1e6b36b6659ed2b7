"""The agent's model: mini-swe-agent's LiteLLM client, with a judge's spec, key rules and budget."""

import json
from typing import Any

import litellm
from minisweagent.config import get_config_from_spec
from minisweagent.exceptions import LimitsExceeded
from minisweagent.models.litellm_model import LitellmModel

from rubric_miner.models import Model, background, money
from rubric_miner.models.completion import Usage
from rubric_miner.models.endpoint import api_key
from rubric_miner.records.errors import RubricMinerError

litellm.suppress_debug_info = True

_RETRIES = 4


class Policy(LitellmModel):
    abort_exceptions = [BaseException]  # type: ignore[list-item]  # noqa: RUF012 (the client has retried)

    def __init__(self, model: Model) -> None:
        super().__init__(
            model_name=f"{model.provider}/{model.model_id}",
            set_cache_control="default_end" if model.provider == "anthropic" else None,
            **get_config_from_spec("mini.yaml")["model"],
        )
        self._model = model
        self._budget = money.Budget.of(model.workspace)
        self._spent = 0.0

    def _query(self, messages: list[dict[str, str]], **_: Any) -> Any:
        model = self._model
        size = len(json.dumps(messages)) + 1000
        held = money.cost(model, Usage(size, model.cap, cache_write=size)) or 0.0
        background.run(self._hold(held))
        self._spent = 0.0
        try:
            # Passed with each call, since the client's own settings are written to the trajectory.
            response = super()._query(messages, **_settings(model))
            self._spent = _cost(model, response, unreported=held)
            return response
        except litellm.exceptions.ContextWindowExceededError as error:
            ending = {"exit_status": "ContextExceeded", "submission": ""}
            raise LimitsExceeded({"role": "exit", "content": "ContextExceeded", "extra": ending}) from error
        except tuple(litellm.exceptions.LITELLM_EXCEPTION_TYPES) as error:
            self._spent = held if isinstance(error, litellm.exceptions.Timeout) else 0.0
            cause = str(error).replace(api_key(model) or "\0", "[key]").replace(model.url, model.name)
            raise RubricMinerError(f"{model.name} failed: {cause[:300]}") from None
        finally:
            background.loop().call_soon_threadsafe(self._budget.settle, held, self._spent)

    def _calculate_cost(self, response: Any) -> dict[str, float]:
        return {"cost": self._spent}

    async def _hold(self, dollars: float) -> None:
        await self._budget.room_for(dollars)
        self._budget.hold(dollars)


def _settings(model: Model) -> dict[str, Any]:
    settings = {
        "api_base": model.url,
        "api_key": api_key(model) or "none",  # or LiteLLM would send the provider's key to any server
        "max_tokens": model.cap,
        "reasoning_effort": model.effort,
        "timeout": model.timeout,
        "num_retries": _RETRIES,
    }
    return {name: value for name, value in settings.items() if value is not None} | dict(model.extra_body)


def _cost(model: Model, response: Any, unreported: float) -> float:
    usage = response.usage
    if not usage.prompt_tokens:
        return unreported
    read = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
    written = getattr(usage, "cache_creation_input_tokens", None) or 0
    return money.cost(model, Usage(usage.prompt_tokens, usage.completion_tokens, read, written)) or 0.0
