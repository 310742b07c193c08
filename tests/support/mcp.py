"""A small MCP client over stdio, for tests and benchmarks."""

import itertools
import json
import os
import select
import subprocess
import time

MODERN = "2026-07-28"
LEGACY = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
VERSIONS = (*LEGACY, MODERN)
META = "io.modelcontextprotocol/"
IDENTITY = {"name": "test-client", "version": "1"}


class Client:
    """One server process, driven from one thread.

    With a `version` of None nothing is negotiated. `env` replaces the whole
    environment. Leaving the `with` block closes the server's input and asserts
    that it exits with status 0, so that a sanitizer's report fails the test.
    """

    def __init__(
        self, argv, env=None, cwd=None, version=LEGACY[-1], timeout=30, stderr=None
    ):
        self.version = version
        self.timeout = timeout  # seconds, for each wait
        self.notifications = []
        self.unclaimed = []  # responses that have been read but not asked for
        self.initialized = None  # the result of a legacy handshake
        self.process = subprocess.Popen(
            [str(word) for word in argv],
            env=env,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            bufsize=0,
        )
        self.pid = self.process.pid
        self._ids = itertools.count(1)
        self._input = bytearray()
        self._ended = False
        os.set_blocking(self.process.stdin.fileno(), False)

    def __enter__(self):
        try:
            if self.version in LEGACY:
                self.initialized = self.request(
                    "initialize",
                    protocolVersion=self.version,
                    capabilities={},
                    clientInfo=IDENTITY,
                )["result"]
                self.notify("notifications/initialized")
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, kind, value, traceback):
        if kind is not None:
            self.kill()
        elif not self.process.stdout.closed:
            status = self.close()
            assert status == 0, f"the server exited with status {status}"

    def close(self):
        """Ends the input, reads what is left, and returns the exit status."""
        try:
            self.process.stdin.close()
            deadline = time.monotonic() + self.timeout
            while not self._ended:
                self._wait(deadline)
            while self._input:
                self._file(self.receive())
            return self.process.wait(self.timeout)
        finally:
            self.kill()

    def kill(self):
        """Ends the server at once. Its exit status is then not checked."""
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()

    def _wait(self, deadline, writing=False):
        """Waits for output, which it stores, or for room to write."""
        poller = select.poll()
        output = self.process.stdout.fileno()
        if not self._ended:
            poller.register(output, select.POLLIN)
        if writing:
            poller.register(self.process.stdin, select.POLLOUT)
        ready = dict(poller.poll(max(0, deadline - time.monotonic()) * 1000))
        if not ready:
            raise TimeoutError("the server did not answer in time")
        if output in ready:
            chunk = os.read(output, 65536)
            self._input += chunk
            self._ended = not chunk

    def send_raw(self, data):
        """Writes bytes as they are, reading meanwhile so that no pipe jams."""
        deadline = time.monotonic() + self.timeout
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self.process.stdin.fileno(), rest) :]
            except BlockingIOError:
                self._wait(deadline, writing=True)

    def send(self, message):
        self.send_raw(json.dumps(message).encode() + b"\n")

    def receive_raw(self, timeout=None):
        """The next line of output, without its newline."""
        deadline = time.monotonic() + (self.timeout if timeout is None else timeout)
        while (end := self._input.find(b"\n")) < 0:
            if self._ended:
                raise EOFError(f"the output ended after {bytes(self._input[:200])}")
            self._wait(deadline)
        line = bytes(self._input[:end])
        del self._input[: end + 1]
        return line

    def receive(self, timeout=None):
        return json.loads(self.receive_raw(timeout).decode())

    def _file(self, message):
        is_notification = isinstance(message, dict) and "method" in message
        (self.notifications if is_notification else self.unclaimed).append(message)

    def _find(self, messages, wanted, timeout):
        deadline = time.monotonic() + (self.timeout if timeout is None else timeout)
        for index in itertools.count():
            while index == len(messages):
                self._file(self.receive(deadline - time.monotonic()))
            if wanted(messages[index]):
                return index

    def notify(self, method, /, **params):
        self.send({"jsonrpc": "2.0", "method": method, "params": params})

    def start(self, method, /, **params):
        """Sends a request and returns its id."""
        if self.version == MODERN:
            params["_meta"] = {
                META + "protocolVersion": MODERN,
                META + "clientCapabilities": {},
                META + "clientInfo": IDENTITY,
                **params.get("_meta", {}),
            }
        id = next(self._ids)
        self.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        return id

    def response(self, id, timeout=None):
        """The whole JSON-RPC response to a request."""
        index = self._find(self.unclaimed, lambda m: m.get("id") == id, timeout)
        return self.unclaimed.pop(index)

    def request(self, method, /, **params):
        return self.response(self.start(method, **params))

    def notification(self, wanted, timeout=None):
        """The first notification, past or to come, for which `wanted` is true."""
        return self.notifications[self._find(self.notifications, wanted, timeout)]

    def tools(self):
        """The records of tools/list, by name."""
        return {t["name"]: t for t in self.request("tools/list")["result"]["tools"]}

    def start_call(self, tool, /, **arguments):
        return self.start("tools/call", name=tool, arguments=arguments)

    def cancel(self, id):
        self.notify("notifications/cancelled", requestId=id)

    def result(self, id, timeout=None):
        """The envelope of a call, checked against the rest of the reply."""
        response = self.response(id, timeout)
        assert "result" in response, response
        result = response["result"]
        envelope = json.loads(result["content"][0]["text"])
        assert result.get("structuredContent", envelope) == envelope
        assert result["isError"] == (envelope.get("ok") is False)
        return envelope

    def call(self, tool, /, **arguments):
        return self.result(self.start_call(tool, **arguments))
