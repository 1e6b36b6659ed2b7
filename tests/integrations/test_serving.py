import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from fastapi.testclient import TestClient

from rubric_miner import InputError, Judge, Workspace
from rubric_miner.integrations import Service, create_app, create_mcp
from tests.scripted import diff

QUERY = {"task": "The total is wrong.", "patch": diff("return 1  # BUG siblings")}
TOKEN = "a-token-for-the-tests"


def client_of(service, **options):
    return TestClient(create_app(service, **options), base_url="http://127.0.0.1:8377")


@pytest.fixture
def server(scripted_model):
    return scripted_model()


@pytest.fixture
def client(server, library):
    return client_of(Service([library], Judge(server.model)))


def test_the_endpoints_give_what_the_python_api_does(client, server, library):
    assert client.get("/health").json() == {"ok": True, "judge": True}
    assert [each["version"] for each in client.get("/libraries").json()] == ["shop-v1"]
    hits = client.post("/retrieve", json=QUERY | {"k": 2, "library": "shop"}).json()["hits"]
    assert [hit["id"] for hit in hits] == [hit.lesson.id for hit in library.retrieve(**QUERY, k=2)]
    verdict = Judge(server.model, library=library).grade(**QUERY)
    expected = verdict.model_dump(mode="json") | {"for_agent": verdict.feedback("check")}
    assert client.post("/judge", json=QUERY | {"channel": "check"}).json() == expected
    assert client.get("/openapi.json").json()["paths"].keys() == {
        "/health",
        "/libraries",
        "/retrieve",
        "/judge",
    }
    assert client.get("/docs").status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:9"}, 200),
        ({"host": "[::1]:8377"}, 200),
        ({"origin": "http://127.0.0.1:8377"}, 200),
        ({"host": "example.invalid"}, 403),
        ({"host": "127.0.0.1.example.invalid"}, 403),
        ({"origin": "http://example.invalid"}, 403),
        ({"origin": "http://127.0.0.1:9"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers, status):
    assert client.post("/retrieve", json=QUERY, headers=headers).status_code == status


def test_a_token_is_needed_once_it_is_set(library):
    client = client_of(Service([library]), token=TOKEN)
    assert client.get("/health").status_code == 200
    assert client.get("/libraries").status_code == 401
    assert client.get("/libraries", headers={"authorization": "Bearer wrong"}).status_code == 401
    assert (
        client.get("/libraries", headers={"authorization": f"Bearer {TOKEN}", "host": "gpu"}).status_code
        == 200
    )
    with pytest.raises(InputError, match="16 or more"):
        create_app(Service([library]), token="short")


def test_a_request_names_no_path_model_or_url(client, server, library):
    for field in ("model", "judge", "url", "repo"):
        assert client.post("/judge", json=QUERY | {field: server.spec}).status_code == 422
    refused = client.post("/judge", json=QUERY | {"library": str(library.path)})
    assert refused.status_code == 400 and "Served: shop-v1" in refused.text
    assert server.asked == []


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 422),
        (b'{"task": " ", "patch": "x"}', 422),
        (b'{"task": "\\ud800", "patch": "x"}', 422),
        (b'{"task": "\xff", "patch": "x"}', 400),
        (b" " * 2_000_001, 413),
        ([b" " * 1_000_000] * 3, 413),
    ],
    ids=["cut", "blank", "surrogate", "not UTF-8", "large", "large in chunks"],
)
def test_bad_bodies(client, body, status):
    content = iter(body) if isinstance(body, list) else body
    assert (
        client.post("/judge", content=content, headers={"content-type": "application/json"}).status_code
        == status
    )


def test_the_budget_holds_across_concurrent_requests(server, library):
    workspace = Workspace(max_cost=0.02)
    model = server.with_settings(price=(1, 1), max_tokens=500, workspace=workspace)
    with client_of(Service([library], Judge(model))) as client, ThreadPoolExecutor(8) as clients:
        queries = [QUERY | {"patch": diff(f"return {n}")} for n in range(40)]
        statuses = set(clients.map(lambda query: client.post("/judge", json=query).status_code, queries))
        assert statuses == {200, 402} and workspace.shared("budget", None).spent <= 0.02
        assert client.post("/retrieve", json=QUERY).status_code == 200


def test_a_judge_fault_is_no_score(client, server, library):
    server.fault = lambda seen: "junk"
    verdict = client.post("/judge", json=QUERY).json()
    assert verdict["score"] is None and verdict["error"]
    server.fault = lambda seen: "401"
    assert client.post("/judge", json=QUERY | {"task": "Another."}).status_code == 502
    assert "--judge" in client_of(Service([library])).post("/judge", json=QUERY).text


@pytest.mark.parametrize(
    ("options", "cause"), [(["--host", "0.0.0.0"], "RUBRIC_MINER_TOKEN"), (["--judge", "files:x"], "files:x")]
)
def test_the_command_refuses_before_it_listens(cli, library, monkeypatch, options, cause):
    monkeypatch.delenv("RUBRIC_MINER_TOKEN", raising=False)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it listened"))
    ran = cli("serve", "--library", library.path, *options)
    assert ran.code == 2 and cause in ran.err


def test_mcp_tells_an_agent_only_titles(server, library):
    from mcp import Client

    async def talk():
        async with Client(create_mcp(Service([library], Judge(server.model)))) as client:
            asked = [("retrieve", QUERY), ("judge", QUERY), ("judge", QUERY | {"library": "other"})]
            return [await client.call_tool(*call) for call in asked]

    lessons, verdict, refused = asyncio.run(talk())
    assert "Look for siblings." in lessons.content[0].text
    assert "Violated: Update every sibling" in verdict.content[0].text
    assert "It returns a constant" not in verdict.model_dump_json()
    assert refused.is_error and "Served: shop-v1" in refused.content[0].text


@pytest.mark.slow
def test_the_command_serves_on_loopback(server, library, example):
    options = ["--library", library.path, "--judge", server.spec, "--port", "0", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "rubric_miner", "serve", *options], stdout=subprocess.PIPE
    ) as run:
        try:
            url = json.loads(run.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            assert httpx2.post(f"{url}/judge", json=QUERY).json()["score"] == 0.1
            assert "Reward: 1.00" in example("http_client.py", url)
        finally:
            run.terminate()
