"""The MCP server. Its caller is an agent, so it gets titles and rewards and never the judge's prose."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from rubric_miner.integrations.service import Count, LibraryName, Patch, Service, Task
from rubric_miner.records.errors import RubricMinerError
from rubric_miner.records.verdicts import Channel


def create_mcp(service: Service, *, channel: Channel = "titles") -> MCPServer:
    """`run()` on the result serves over stdio."""
    served = ", ".join(each.version for each in service.libraries()) or "none"
    server = MCPServer("rubric-miner", instructions=f"Libraries: {served}.", log_level="ERROR")

    def retrieve(task: Task, patch: Patch = "", k: Count = 12, library: LibraryName = None) -> str:
        """Lessons from past failed patches that apply to this task. Check your patch against them."""
        with _readable_errors():
            return service.retrieve(task, patch, k, library).prompt

    async def judge(task: Task, patch: Patch, library: LibraryName = None) -> str:
        """Review a patch without running it. Gives a reward from 0 to 1 and the criteria that it violates."""
        with _readable_errors():
            verdict = await service.judge(task, patch, library)
        if verdict.error:
            raise ToolError(verdict.feedback(channel))
        return verdict.feedback(channel)

    if service.libraries():
        server.add_tool(retrieve, structured_output=False)
    if service.can_judge:
        server.add_tool(judge, structured_output=False)
    return server


@contextmanager
def _readable_errors() -> Iterator[None]:
    try:
        yield
    except RubricMinerError as error:
        raise ToolError(str(error)) from error
