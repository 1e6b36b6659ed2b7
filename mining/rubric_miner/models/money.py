"""What calls cost, and the budget that they must fit."""

import asyncio
import json
from dataclasses import replace
from functools import cache
from typing import Any

from rubric_miner.models.completion import Completion, Usage
from rubric_miner.models.model import Model
from rubric_miner.models.request import Request
from rubric_miner.models.workspace import Workspace
from rubric_miner.records.errors import Paused

CHARACTERS_PER_TOKEN = 3.5
"""A rough figure for issues and diffs, for when no server has counted them."""


def cost(model: Model, usage: Usage, *, batch: bool = False) -> float | None:
    """Dollars, or None when the price is unknown."""
    if model.price is not None:
        dollars = (usage.input + usage.cache_write / 4) * model.price[0] + usage.output * model.price[1]
        return dollars / 1e6 / (2 if batch else 1)
    if not model.hosted:
        return None if model.provider == "files" else 0.0
    if not is_listed(model):
        return None
    import genai_prices

    context: Any = {
        name: model.extra_body[name] for name in ("service_tier", "speed") & model.extra_body.keys()
    }
    counts = genai_prices.Usage(
        input_tokens=max(usage.input, usage.cache_read + usage.cache_write),
        output_tokens=usage.output,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
    )
    price = genai_prices.calc_price(
        counts,
        model.model_id,
        provider_id=model.provider,
        price_context={"processing": "batch"} if batch else context or None,
    )
    return float(price.total_price)


def is_listed(model: Model) -> bool:
    return model.hosted and _is_listed(model.provider, model.model_id)


@cache
def _is_listed(provider: str, model_id: str) -> bool:
    import genai_prices

    try:
        genai_prices.calc_price(genai_prices.Usage(input_tokens=1), model_id, provider_id=provider)
    except LookupError:
        return False
    return True


def priced(model: Model, reply: Completion, *, batch: bool = False, unreported: float | None) -> Completion:
    """A reply with its cost, which is `unreported` if the server counted no tokens."""
    if reply.cost is not None:
        return reply
    return replace(reply, cost=cost(model, reply.usage, batch=batch) if reply.usage.input else unreported)


def worst_case(request: Request[Any], *, batch: bool = False) -> float:
    size = sum(len(part.encode(errors="replace")) for part in request.parts)
    return at_most(request.model, size + len(json.dumps(request.schema)), batch=batch)


def at_most(model: Model, size: int, *, batch: bool = False) -> float:
    """As if each of `size` bytes were a token written to the cache, and the reply ran to its cap."""
    tokens = size + 1_000  # for the provider's own framing
    return cost(model, Usage(tokens, model.cap, cache_write=tokens), batch=batch) or 0.0


class Budget:
    """Money is held for a call's worst case, and settled when it ends. Used from the event loop only."""

    def __init__(self, workspace: Workspace) -> None:
        self.spent = 0.0
        self._workspace = workspace
        self._held = 0.0
        self._holds = 0
        self._settled = asyncio.Event()

    @classmethod
    def of(cls, workspace: Workspace) -> "Budget":
        return workspace.shared("budget", lambda: cls(workspace))

    def fits(self, dollars: float) -> bool:
        return not dollars or self.spent + self._held + dollars <= self._workspace.max_cost

    async def room_for(self, dollars: float) -> None:
        """Waits for calls in flight to settle, and raises Paused if that is not enough."""
        while not self.fits(dollars):
            if not self._holds:
                limit = self._workspace.max_cost
                ways = "Raise --max-cost, or lower the model's token cap."
                if dollars <= limit:
                    ways = "The same command goes on, with a fresh budget."
                raise Paused(
                    f"This run has spent ${self.spent:.2f} of its --max-cost ${limit:g}, and the next call "
                    f"could cost up to ${dollars:.3f}. {ways}"
                )
            await self._settled.wait()

    def hold(self, dollars: float) -> None:
        self._held += dollars
        self._holds += 1

    def settle(self, held: float, spent: float) -> None:
        self._holds -= 1
        self._held = self._held - held if self._holds else 0.0
        self.spent += spent
        self._settled.set()
        self._settled.clear()
