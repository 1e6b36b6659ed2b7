"""Asks a running `rubric-miner serve --judge MODEL` for lessons and a verdict.

python examples/http_client.py http://127.0.0.1:8377
"""

import json
import sys
from urllib.request import Request, urlopen

from cart import PATCH, TASK


def post(path):
    body = json.dumps({"task": TASK, "patch": PATCH}).encode()
    with urlopen(Request(sys.argv[1] + path, body, {"Content-Type": "application/json"})) as response:
        return json.load(response)


for hit in post("/retrieve")["hits"]:
    print(hit["title"])
print(post("/judge")["for_agent"])
