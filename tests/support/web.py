"""yade-mcp on its HTTP transport."""

import contextlib
import http.client
import json
import os
import subprocess

from support.mcp import META, MODERN
from support.programs import SERVER
from support.yade import PATIENCE


class Web:
    """Leaving the block asserts that SIGTERM ends the server cleanly."""

    def __init__(self, *options, variables=None, cwd=None):
        self.process = subprocess.Popen(
            [SERVER, "--transport", "http", "--port", "0", *options],
            env={**os.environ, **(variables or {})},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        self.said = ""
        while "serving" not in self.said:
            line = self.process.stderr.readline()
            assert line, self.said
            self.said += line
        self.url = self.said.split()[-1]
        self.port = int(self.url.rsplit(":", 1)[1].split("/")[0])
        return self

    def __exit__(self, *_):
        self.process.terminate()
        errors = self.process.communicate(timeout=PATIENCE)[1]
        assert self.process.returncode == 0, errors

    def send(self, message, headers=None, method="POST", path="/mcp"):
        """Returns the connection, whose response is yet to be read."""
        connection = http.client.HTTPConnection(
            "127.0.0.1", self.port, timeout=PATIENCE
        )
        body = message if isinstance(message, bytes) else json.dumps(message)
        connection.request(
            method, path, body, {"Content-Type": "application/json", **(headers or {})}
        )
        return connection

    def post(self, *arguments, **more):
        """The status, the body as JSON or None, and the headers."""
        with contextlib.closing(self.send(*arguments, **more)) as connection:
            response = connection.getresponse()
            return (
                response.status,
                json.loads(response.read() or "null"),
                response.headers,
            )


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def modern(method, **params):
    """The message and the headers of a request in the modern era."""
    meta = {META + "protocolVersion": MODERN, META + "clientCapabilities": {}}
    headers = {"MCP-Protocol-Version": MODERN, "Mcp-Method": method}
    if "name" in params:
        headers["Mcp-Name"] = params["name"]
    return request(
        method, **{**params, "_meta": {**meta, **params.get("_meta", {})}}
    ), headers
