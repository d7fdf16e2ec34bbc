"""Lists and calls every tool of `memory mcp` with the official Python client.

    pip install mcp==2.4.1
    python cmd/memory/testdata/mcp_client.py PATH_TO_MEMORY

The client checks each result against the tool's output schema.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult


class Memory:
    """Calls tools, and notes which."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.called: set[str] = set()

    async def call(self, tool: str, **arguments: object) -> CallToolResult:
        self.called.add(tool)
        return await self.client.call_tool(tool, arguments)

    async def field(self, name: str, tool: str, **arguments: object) -> str:
        result = await self.call(tool, **arguments)
        check(not result.is_error, f"{tool} failed: {result.content}")
        return str(result.structured_content[name])


def check(condition: bool, failure: str) -> None:
    if not condition:
        raise AssertionError(failure)


async def use_every_tool(memory: Memory) -> None:
    first = await memory.field(
        "memoryId", "saveMemory", content="Port 6543", level="team"
    )
    found = await memory.field("memories", "searchMemory", query="port")
    check(first in found, f"search gave {found}")
    second = await memory.field(
        "memoryId", "updateMemory", id=first, content="Port 7000", replace=True
    )
    check(
        await memory.field("text", "getMemory", id=second) == "Port 7000",
        "the text was not replaced",
    )
    await memory.field("pinned", "pinMemory", id=second)
    await memory.field(
        "hasTask", "setTask", title="Move staging", acceptanceCriteria=["No downtime"]
    )
    flag = await memory.field(
        "flagId",
        "raiseFlag",
        target="red",
        message="Open the firewall",
        priority="high",
    )
    context = await memory.field("context", "getContext")
    check(
        all(part in context for part in (flag, "No downtime", "Port 7000")),
        f"the context is {context}",
    )
    await memory.field("resolved", "resolveFlag", id=flag)
    await memory.field("forgotten", "forgetMemory", id=second)
    check(await memory.field("memories", "listMemories") == "[]", "a memory is left")
    check(
        (await memory.call("getMemory", id=second)).is_error,
        "a forgotten memory was returned",
    )


async def main(program: str, store: Path) -> None:
    server = StdioServerParameters(
        command=program, args=["mcp", f"--db={store}", "--agent=red", "--model=none"]
    )
    async with Client(server) as client:
        listed = {tool.name for tool in (await client.list_tools()).tools}
        memory = Memory(client)
        await use_every_tool(memory)
        check(memory.called == listed, f"listed {listed} and called {memory.called}")
        print(
            f"listed and called {len(listed)} tools over protocol {client.protocol_version}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(sys.argv[1], Path(folder, "memory.db")))
