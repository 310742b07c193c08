"""The MCP core on the wire: revisions, framing, bad input and odd streams."""

import base64
import json
import os
import socket
import subprocess

import pytest
from support.mcp import LEGACY, META, MODERN, VERSIONS, Client
from support.programs import BUILD, run

TOOLBOX = [BUILD / "tests/toolbox"]
FRAME_LIMIT = 16 << 20
PING = b'{"jsonrpc":"2.0","id":7,"method":"ping"}'
PONG = {"jsonrpc": "2.0", "id": 7, "result": {}}


def echo(arguments):
    """A call with its id last, where the TypeScript SDK puts it."""
    return (
        b'{"jsonrpc":"2.0","method":"tools/call","params":'
        b'{"name":"echo","arguments":%s},"id":7}' % arguments
    )


@pytest.fixture
def client():
    """A client whose server must end the test alive, with nothing more to say."""
    with Client(TOOLBOX) as c:
        yield c
        assert c.call("echo", text="alive")["ok"]
    assert c.unclaimed == []


@pytest.mark.parametrize(
    "asked, agreed",
    [*zip(LEGACY, LEGACY), ("1999-01-01", LEGACY[-1]), (MODERN, LEGACY[-1])],
)
def test_handshake(asked, agreed):
    with Client(TOOLBOX, version=None) as c:
        assert c.request("initialize", protocolVersion=asked)["result"] == {
            "protocolVersion": agreed,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "toolbox", "version": "1"},
            "instructions": "For tests.",
        }


def test_discovery():
    with Client(TOOLBOX, version=MODERN) as c:
        result = c.request("server/discover")["result"]
        assert sorted(result["supportedVersions"]) == list(VERSIONS)
        assert result["_meta"][META + "serverInfo"]["name"] == "toolbox"
        assert result["ttlMs"] > 0
        assert c.request("ping")["error"]["code"] == -32601


@pytest.mark.parametrize("version", VERSIONS)
def test_each_revision_gets_only_what_it_knows(version):
    modern = {"resultType", "_meta", "ttlMs", "cacheScope"}
    with Client(TOOLBOX, version=version) as c:
        tool = c.tools()["echo"]
        assert ("annotations" in tool) == (version >= "2025-03-26")
        assert ("title" in tool) == (version >= "2025-06-18")
        assert "outputSchema" not in tool

        result = c.request("tools/call", name="echo", arguments={"text": "é"})["result"]
        assert json.loads(result["content"][0]["text"])["data"]["text"] == "é"
        assert ("structuredContent" in result) == (version >= "2025-06-18")
        assert ("resultType" in result) == (version == MODERN)

        for method, key in [
            ("resources/list", "resources"),
            ("resources/templates/list", "resourceTemplates"),
            ("prompts/list", "prompts"),
        ]:
            result = c.request(method)["result"]
            assert result.pop(key) == []
            assert set(result) == (modern if version == MODERN else set())

        missing = c.request("resources/read", uri="file:///x")["error"]
        assert missing["code"] == (-32602 if version == MODERN else -32002)

        c.send_raw(b"{\n")
        assert ("id" in c.receive()) == (version < "2025-11-25")


def test_the_era_is_chosen_for_each_request(client):
    meta = {META + "protocolVersion": MODERN}
    assert client.request("tools/list", _meta=meta)["error"]["code"] == -32602
    meta[META + "clientCapabilities"] = {}
    assert "resultType" in client.request("tools/list", _meta=meta)["result"]
    assert "resultType" not in client.request("tools/list", _meta={})["result"]

    meta[META + "protocolVersion"] = "2099-01-01"
    error = client.request("tools/list", _meta=meta)["error"]
    assert error["code"] == -32022
    assert error["data"]["requested"] == "2099-01-01"
    assert MODERN in error["data"]["supported"]


@pytest.mark.parametrize("version", LEGACY)
def test_batches_belong_to_one_revision(version):
    with Client(TOOLBOX, version=version) as c:
        c.send_raw(b"[%s]\n" % PING)
        reply = c.receive()
        if version == "2025-03-26":
            assert reply == [PONG]
        else:
            assert reply["error"]["code"] == -32600


def test_a_batch_gathers_its_responses():
    def message(method, params, **id):
        return {"jsonrpc": "2.0", "method": method, "params": params, **id}

    with Client(TOOLBOX, version="2025-03-26") as c:
        c.send([message("notifications/initialized", {})])
        c.send(
            [
                message("tools/call", {"name": "ordered"}, id="a"),
                message("tools/call", {"name": "wait"}, id="cancelled"),
                message("notifications/cancelled", {"requestId": "cancelled"}),
                message("ping", {}, id="b"),
                5,
            ]
        )
        outcomes = {r["id"]: "result" in r for r in c.receive()}
        assert outcomes == {"a": True, "b": True, None: False}
        c.send([])
        assert c.receive()["error"]["code"] == -32600


@pytest.mark.parametrize(
    "id",
    [
        b"0",
        b"-1",
        b"9007199254740993",
        b"1" * 80,
        b"1.0",
        b'""',
        b'"7"',
        b'"a\\u0000b"',
    ],
)
def test_ids_come_back_as_sent(client, id):
    for frame in (PING, echo(b'{"text":"x"}')):
        client.send_raw(frame.replace(b"7", id) + b"\n")
        assert b'"id":%s,' % id in client.receive_raw()


BAD_FRAMES = {
    "words": (b"hello", -32700, None),
    "cut short": (PING[:-1], -32700, None),
    "trailing text": (PING + b" x", -32700, None),
    "raw NUL": (b"\0" + PING, -32700, None),
    "binary": (b"\xff\xfe", -32700, None),
    "bad escape": (echo(b'{"text":"\\uZZZZ"}'), -32700, 7),
    "NaN": (echo(b'{"count":NaN}'), -32700, 7),
    "deep": (echo(b"[" * 100000 + b"]" * 100000), -32700, 7),
    "number": (b"5", -32600, None),
    "empty": (b"{}", -32600, None),
    "no version": (b'{"id":7,"method":"ping"}', -32600, 7),
    "no method": (b'{"jsonrpc":"2.0","id":7}', -32600, 7),
    "null id": (PING.replace(b"7", b"null"), -32600, None),
    "array id": (PING.replace(b"7", b"[7]"), -32600, None),
    "unknown method": (PING.replace(b"ping", b"p\xffng"), -32601, 7),
    "NUL in method": (PING.replace(b"ping", b"ping\\u0000"), -32601, 7),
    "array params": (PING[:-1] + b',"params":[]}', -32602, 7),
    "no tool": (PING.replace(b"ping", b"tools/call"), -32602, 7),
    "no revision": (PING.replace(b"ping", b"initialize"), -32602, 7),
}


@pytest.mark.parametrize("frame, code, id", BAD_FRAMES.values(), ids=BAD_FRAMES)
def test_bad_frames(client, frame, code, id):
    client.send_raw(frame + b"\n")
    response = client.receive()
    assert (response["error"]["code"], response.get("id")) == (code, id)


@pytest.mark.parametrize(
    "arguments, hint",
    [
        (b"{}", '"text" is missing'),
        (b"[1]", '"arguments" must be an object'),
        (b'{"text":"a\\u0000b"}', '"text" holds a NUL'),
        (b'{"text":"a\xffb"}', '"text" is not valid UTF-8'),
        (b'{"text":"a","count":10}', '"count" must be from 1 to 9'),
        (b'{"txt\xff":"a"}', "takes text, count, mode, extra"),
    ],
)
def test_bad_arguments_are_tool_errors(client, arguments, hint):
    client.send_raw(echo(arguments) + b"\n")
    error = client.result(7)["error"]
    assert error["code"] == "invalid_arguments"
    assert hint in error["message"]


def test_unknown_names(client):
    error = client.request("tools/call", name="ecco")["error"]
    assert error["code"] == -32602
    assert "echo, wait" in error["message"]
    assert client.request("prompts/get", name="x")["error"]["code"] == -32602
    assert client.request("tools/list", cursor="x")["error"]["code"] == -32602


def test_failing_tools(client):
    assert client.call("echo", text="x", mode="fail")["error"]["code"] == "asked"
    id = client.start_call("echo", text="x", mode="nothing")
    assert client.response(id)["error"]["code"] == -32603


def test_notifications_and_responses_get_no_answer(client):
    client.notify("no/such/method")
    client.notify("tools/call", name="ordered")
    client.notify("notifications/cancelled", requestId={})
    client.send({"jsonrpc": "2.0", "id": 1, "result": {}})
    client.send_raw(b'{"jsonrpc":"2.0","method":"x","params":{"a":NaN}}\n')
    assert client.call("ordered")["data"] == 1


def test_the_frame_limit(client):
    room = FRAME_LIMIT - len(echo(b'{"txt":""}'))
    client.send_raw(echo(b'{"txt":"%s"}' % (b"x" * room)) + b"\n")
    assert client.result(7)["error"]["code"] == "invalid_arguments"

    decoy = b'\\"},\\"id\\":8}'.ljust(room + 1)
    client.send_raw(echo(b'{"txt":"%s"}' % decoy) + b"\n")
    error = client.response(7)["error"]
    assert error["code"] == -32600
    assert "16 MiB" in error["message"]


def test_images_follow_the_text(client):
    contents = ["", "a", "ab", "abc", "ÿ~?>ÿÿ" * 100]
    reply = client.request("tools/call", name="image", arguments={"contents": contents})
    text, *images = reply["result"]["content"]
    assert json.loads(text["text"]) == {"ok": True}
    assert "structuredContent" not in reply["result"]
    encoded = [base64.b64encode(c.encode()).decode() for c in contents]
    assert images == [
        {"type": "image", "data": data, "mimeType": "image/png"} for data in encoded
    ]


def test_line_endings():
    done = run(*TOOLBOX, input=(b"\n \r\n%s\r\n\n%s" % (PING, PING)).decode())
    assert done.returncode == 0
    assert [json.loads(line) for line in done.stdout.splitlines()] == [PONG, PONG]


def test_what_a_tool_prints_goes_to_standard_error():
    done = run(*TOOLBOX, input=echo(b'{"text":"noise","mode":"print"}').decode())
    assert json.loads(done.stdout)["id"] == 7
    assert (done.returncode, done.stderr) == (0, "noise\n")


def test_log_levels():
    frame = PING.replace(b"ping", b"a\\u001b\\nb").decode()
    assert run(*TOOLBOX, input=frame).stderr == ""
    assert "debug:" not in run(*TOOLBOX, "INFO", input=frame).stderr
    log = run(*TOOLBOX, "debug", input=frame).stderr
    assert log.startswith("toolbox: debug: received a\ufffd b\ntoolbox: info: ")
    assert "choose debug, info" in run(*TOOLBOX, "loud").stderr


def test_a_non_blocking_socket_for_both_streams():
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    ours.settimeout(30)
    text = "x" * (2 << 20)
    with subprocess.Popen(TOOLBOX, stdin=theirs, stdout=theirs) as server, ours:
        theirs.close()
        ours.sendall(echo(b'{"text":"%s"}' % text.encode()) + b"\n")
        ours.shutdown(socket.SHUT_WR)
        with ours.makefile() as output:
            result = json.load(output)["result"]
        assert result["structuredContent"]["data"]["text"] == text
        assert server.wait(30) == 0


def test_closed_output_ends_the_server_though_input_is_open():
    unread, output = os.pipe()
    os.close(unread)
    with subprocess.Popen(TOOLBOX, stdin=subprocess.PIPE, stdout=output) as server:
        os.close(output)
        server.stdin.write(echo(b'{"text":"x"}') + b"\n")
        server.stdin.flush()
        assert server.wait(30) == 0


@pytest.mark.parametrize(
    "redirection, status, message",
    [(">/dev/full", 1, "No space"), (">&-", 1, "standard"), ("2>&-", 0, "")],
)
def test_unusable_streams(redirection, status, message):
    done = run("sh", "-c", f'exec "$0" {redirection}', *TOOLBOX, input=PING.decode())
    assert done.returncode == status
    assert message in done.stderr
