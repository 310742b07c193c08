"""YADE's own console, on a terminal."""

import base64
import contextlib
import os
import re
import shlex
import signal
import subprocess
import tempfile

from support.yade import Bridge, discovered, environment, eventually, launcher


class Console:
    """`yade` in a tmux server of its own."""

    def __init__(self, socket, home):
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", socket]
        self._home = home

    def tmux(self, *arguments, **options):
        return subprocess.check_output([*self._tmux, *arguments], text=True, **options)

    def screen(self):
        text = self.tmux("capture-pane", "-p", "-J", "-S", "-200")
        return re.sub(" +\n", "\n", text)  # an older tmux pads its lines

    def await_prompt(self):
        def last_line():
            return self.screen().rstrip().rpartition("\n")[2]

        eventually(lambda: last_line().startswith("In [") and last_line().endswith(":"))

    def type(self, line):
        self.await_prompt()
        self.tmux("send-keys", "-l", line, ";", "send-keys", "Enter")

    def connect(self):
        self.bridge = Bridge(eventually(lambda: discovered(self._home))[0])
        eventually(lambda: "YADE MCP Bridge on" in self.screen())
        self.await_prompt()

    def enter(self, line):
        """Type a line, and wait until it has run."""
        with self.bridge.events() as events:
            self.type(line)
            assert next(events)["type"] == "console_entry"

    def submit(self, code):
        script = base64.b64encode(code.encode()).decode()
        fields = {"script_path": "/a.py", "script_base64": script}
        return self.bridge.post("execute_task", **fields)["data"]["task_id"]

    def history(self, **fields):
        return self.bridge.post("console_history", **fields)["data"]

    def run(self, line):
        self.enter(line)
        (entry,) = self.history()["entries"]
        assert entry["input"] == line
        return entry


@contextlib.contextmanager
def yade_console(directory, *arguments, program=None, **variables):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as short:
        console = Console(short + "/tmux", directory)
        env = environment(directory, LC_ALL="C.UTF-8", SHELL="/bin/sh", **variables)
        env.pop("TMUX", None)
        command = "exec " + shlex.join([program or launcher(), *arguments])
        new = ["new-session", "-d", "-x", "200", "-y", "50", "-P", "-F", "#{pane_pid}"]
        pid = int(console.tmux(*new, command, cwd=directory, env=env))
        try:
            yield console
        finally:
            # The server ends with its only pane.
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
