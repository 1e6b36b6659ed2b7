"""`local:HUB_ID`: an open model in this process. Calls go in batches, and each batch is stored as it ends."""

import asyncio
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from rubric_miner.models import money
from rubric_miner.models.call import Arrived, Call, Sent, unanswered
from rubric_miner.records.errors import InputError, missing_extra

if TYPE_CHECKING:
    from rubric_miner.models.generation import Generator


class Local:
    def __init__(self) -> None:
        if not find_spec("llguidance"):
            raise missing_extra("local", "llguidance")
        self._generator: Generator | None = None
        self._lock = threading.Lock()

    async def send(self, calls: Sequence[Call], arrived: Arrived) -> Sent:
        cancelled = threading.Event()
        try:
            await asyncio.to_thread(self._answer, calls, arrived, cancelled)
        finally:
            cancelled.set()
        return Sent()

    def _answer(self, calls: Sequence[Call], arrived: Arrived, cancelled: threading.Event) -> None:
        from rubric_miner.models.generation import Generator

        model = calls[0].request.model
        if model.effort:
            raise InputError(f"{model.name} answers without reasoning first, so it takes no effort.")
        with self._lock:
            self._generator = self._generator or Generator(model.model_id)
            for call, reply in self._generator.answer(unanswered(calls), cancelled):
                reply = money.priced(model, reply, unreported=0.0)
                model.workspace.store.add([(call.request.key, call.number, reply)])
                arrived(reply)
