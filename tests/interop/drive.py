"""Drives a server with the official Python SDK.

The job and the report are those of support/sdks.py.
"""

import asyncio
import json
import os
import sys

from mcp.client.client import Client
from mcp.client.stdio import StdioServerParameters


def plain(model):
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)


async def drive(job):
    command, *args = job["command"]
    server = StdioServerParameters(command=command, args=args, env=dict(os.environ))
    mode = "legacy" if job["era"] == "legacy" else "auto"
    async with Client(server, mode=mode) as client:
        return {
            "version": client.protocol_version,
            "tools": [plain(tool) for tool in (await client.list_tools()).tools],
            "results": [
                plain(await client.call_tool(call["name"], call["arguments"]))
                for call in job["calls"]
            ],
        }


if __name__ == "__main__":
    json.dump(asyncio.run(drive(json.load(sys.stdin))), sys.stdout)
