"""Starts `rubric-miner serve --mcp` as a coding agent would, and calls both tools.

python examples/mcp_client.py JUDGE LIBRARY
"""

import asyncio
import os
import sys

from cart import PATCH, TASK
from mcp import Client, StdioServerParameters


async def main(judge, library):
    arguments = ["-m", "rubric_miner", "serve", "--mcp", "--judge", judge, "--library", library]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        for tool in ("retrieve", "judge"):
            result = await client.call_tool(tool, {"task": TASK, "patch": PATCH})
            print(result.content[0].text)


asyncio.run(main(*sys.argv[1:]))
