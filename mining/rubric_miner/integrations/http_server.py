"""The HTTP API."""

import re
import socket
from collections.abc import Callable
from importlib.metadata import version

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from rubric_miner.integrations.http_guard import Guard, is_loopback
from rubric_miner.integrations.service import (
    BODY_LIMIT,
    Count,
    LibraryName,
    Patch,
    Retrieved,
    Served,
    Service,
    Task,
)
from rubric_miner.records.errors import InputError, Paused, RubricMinerError
from rubric_miner.records.verdicts import Channel, Verdict

TOKEN_VARIABLE = "RUBRIC_MINER_TOKEN"


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task: Task
    library: LibraryName = None


class RetrieveQuery(_Query):
    patch: Patch = ""
    k: Count = 12


class JudgeQuery(_Query):
    patch: Patch
    channel: Channel = "titles"


class Judged(Verdict):
    for_agent: str
    """What an agent may be told, through the chosen channel."""


def create_app(service: Service, *, token: str | None = None) -> FastAPI:
    """With a token, requests must carry it. Without one, they must be addressed to loopback."""
    if token is not None and not re.fullmatch(r"[!-~]{16,}", token):
        raise InputError(f"{TOKEN_VARIABLE} must be 16 or more ASCII characters, with no spaces.")
    app = FastAPI(
        title="rubric-miner",
        version=version("rubric-miner"),
        redoc_url=None,
        # Only so that the docs page offers a field for the token; Guard checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else None,
        exception_handlers={RubricMinerError: _failed, RequestValidationError: _malformed},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=BODY_LIMIT)
    app.add_middleware(Guard, token=token)

    @app.get("/health")
    async def health() -> dict[str, bool]:
        """Whether the server is up, and whether it has a judge."""
        return {"ok": True, "judge": service.can_judge}

    @app.get("/libraries")
    async def libraries() -> list[Served]:
        """The libraries that a request may name. The first is the default."""
        return service.libraries()

    @app.post("/retrieve")
    def retrieve(query: RetrieveQuery) -> Retrieved:
        """The lessons likeliest to apply to a task and its patch, best first."""
        return service.retrieve(query.task, query.patch, query.k, query.library)

    @app.post("/judge")
    async def judge(query: JudgeQuery) -> Judged:
        """A verdict. When the judge could not grade, `score` and `reward` are null and `error` says why."""
        verdict = await service.judge(query.task, query.patch, query.library)
        return Judged(**dict(verdict), for_agent=verdict.feedback(query.channel))

    return app


def serve_http(
    service: Service,
    host: str = "127.0.0.1",
    port: int = 8377,
    *,
    token: str | None = None,
    ready: Callable[[str], None] = lambda url: None,
) -> None:
    """Serves until interrupted. `ready` gets the URL once connections are accepted."""
    app = create_app(service, token=token)
    with _listen(host, port, token) as listener:
        ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(app, log_level="error", ws="none", timeout_keep_alive=75)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int, token: str | None) -> socket.socket:
    if not token and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host!r} and spend your budget. "
            f"Set {TOKEN_VARIABLE} to a secret of 16 or more characters, or serve on 127.0.0.1."
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise RubricMinerError(
            f"Cannot listen: {error.strerror}. Choose another --port or --host."
        ) from error


async def _failed(request: Request, error: RubricMinerError) -> JSONResponse:
    status = 400 if isinstance(error, InputError) else 402 if isinstance(error, Paused) else 502
    return JSONResponse({"detail": str(error)}, status)


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    """Names the fields without sending their contents back."""
    problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
    advice = "Send a JSON object with Content-Type: application/json; /docs lists its fields."
    return JSONResponse({"detail": f"{'; '.join(problems)}. {advice}".encode(errors="replace").decode()}, 422)
