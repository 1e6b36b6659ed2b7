"""The two providers' batch APIs, behind the same three questions."""

import json
from collections.abc import Container
from functools import partial
from typing import Any

from rubric_miner.models.endpoint import Endpoint
from rubric_miner.models.openai_format import BATCH_PATH
from rubric_miner.records.errors import RubricMinerError


class OpenAIBatches:
    most_requests = 50_000
    most_bytes = 199_000_000

    def __init__(self, endpoint: Endpoint) -> None:
        self._client, self._patiently = endpoint.client, endpoint.patiently

    async def submit(self, lines: list[bytes], tag: str) -> str:
        upload = ("requests.jsonl", b"\n".join(lines))
        file = await self._patiently(lambda: self._client.files.create(file=upload, purpose="batch"))
        batch = await self._patiently(
            lambda: self._client.batches.create(
                input_file_id=file.id, endpoint=BATCH_PATH, completion_window="24h", metadata={"tag": tag}
            ),
            once_sent=True,
        )
        return str(batch.id)

    async def find(self, tag: str, size: int, since: float, known: Container[str]) -> str | None:
        """The id of a batch whose submission was interrupted, if it got through."""
        page = await self._patiently(lambda: self._client.batches.list(limit=100))
        return next((batch.id for batch in page.data if (batch.metadata or {}).get("tag") == tag), None)

    async def results(self, batch_id: str) -> list[Any] | None:
        """None while it runs. An expired or cancelled batch gives what it finished."""
        batch = await self._patiently(lambda: self._client.batches.retrieve(batch_id))
        if batch.status == "failed":
            causes = "; ".join(str(error.message) for error in getattr(batch.errors, "data", None) or [])
            raise BatchRejected(f"OpenAI rejected batch {batch_id}: {causes[:400]}. Or run without --batch.")
        if batch.status not in ("completed", "expired", "cancelled"):
            return None
        files = filter(None, (batch.output_file_id, batch.error_file_id))
        return [line for file_id in files for line in await self._patiently(partial(self._download, file_id))]

    async def _download(self, file_id: str) -> list[Any]:
        file = await self._client.files.content(file_id)
        return [json.loads(line) for line in file.content.splitlines() if line.strip()]


class AnthropicBatches:
    most_requests = 100_000
    most_bytes = 255_000_000

    def __init__(self, endpoint: Endpoint) -> None:
        self._client, self._patiently = endpoint.client, endpoint.patiently

    async def submit(self, lines: list[bytes], tag: str) -> str:
        body = b'{"requests":[' + b",".join(lines) + b"]}"
        batch = await self._patiently(
            lambda: self._client.post("/v1/messages/batches", content=body, cast_to=object), once_sent=True
        )
        return str(batch["id"])

    async def find(self, tag: str, size: int, since: float, known: Container[str]) -> str | None:
        """These batches carry no tag. A wrong guess only costs time, since results are joined by call id."""
        page = await self._patiently(lambda: self._client.messages.batches.list(limit=100))
        for batch in page.data:
            same_size = sum(batch.request_counts.to_dict().values()) == size
            if same_size and abs(batch.created_at.timestamp() - since) < 900 and batch.id not in known:
                return str(batch.id)
        return None

    async def results(self, batch_id: str) -> list[Any] | None:
        batches = self._client.messages.batches
        if (await self._patiently(lambda: batches.retrieve(batch_id))).processing_status != "ended":
            return None

        async def download() -> list[Any]:
            return [line.to_dict(warnings=False) async for line in await batches.results(batch_id)]

        return await self._patiently(download)


class BatchRejected(RubricMinerError):
    """The provider ran none of it."""
