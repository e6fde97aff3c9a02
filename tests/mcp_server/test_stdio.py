"""The server's own side of stdio, line by line."""

import contextlib
import json
import signal
import subprocess
from subprocess import PIPE

import psutil
import pytest
from servers import COMMAND, has_ended, heed_ctrl_c

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}


class Server(subprocess.Popen):
    def send(self, line):
        self.stdin.write(line + b"\n")
        self.stdin.flush()

    def start(self, method, **params):
        self.send(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).encode())

    def receive(self):
        return json.loads(self.stdout.readline())

    def request(self, method, **params):
        self.start(method, **params)
        return self.receive()


@contextlib.contextmanager
def serving(*words):
    command = [*COMMAND, "serve", *map(str, words)]
    with Server(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, preexec_fn=heed_ctrl_c) as server:
        try:
            assert server.request("initialize", **HELLO)["result"]["serverInfo"]["name"] == "lookonly"
            server.send(b'{"jsonrpc":"2.0","method":"notifications/initialized"}')
            yield server
        finally:
            server.kill()


def test_noise_on_stdout_goes_to_stderr(words):
    with serving(*words) as server:
        assert server.request("tools/call", name="noisy")["result"]["content"][0]["text"] == "done \\ud800"
        rest, errors = server.communicate()
    assert (rest, server.returncode) == (b"", 0)
    for noise in ("while loading", "from Python", "from a library", "from a subprocess"):
        assert f"noise {noise}" in errors.decode()


def test_bad_messages_leave_the_server_running(served):
    with serving(served) as server:
        for line in (b"", b"not JSON", b"\xff\xfe", b"[]", b'{"jsonrpc":"2.0"}'):
            server.send(line)
        assert server.request("resources/list")["error"]["code"] == -32601
        assert server.request("tools/call", name="read", arguments=["x"])["error"]["code"] == -32602
        assert (
            server.request("tools/call", name="read", arguments={"path": "\ud800"})["error"]["code"] == -32700
        )
        assert server.request("tools/list", cursor="next")["error"]["code"] == -32602
        assert server.request("tools/call", name="inspect")["result"]["isError"]
        assert not server.request("tools/call", name="find")["result"]["isError"]


def test_log_has_a_line_for_each_call(served):
    with serving(served, "--log") as server:
        server.request("tools/call", name="read", arguments={"path": "export.csv"})
        server.request("tools/call", name="read", arguments={"path": "missing"})
        errors = server.communicate()[1].decode()
    assert [json.loads(line)["outcome"] for line in errors.splitlines()] == ["ok", "not_found"]


def test_an_operators_tool_can_still_import_all_of_the_sdk(served, tmp_path):
    (tmp_path / "sdk.py").write_text(
        "def run():\n"
        "    from mcp import Client, types\n"
        "    from mcp.server import MCPServer\n"
        "    ping = types.client_request_adapter.validate_python({'method': 'ping'})\n"
        "    return [Client.__name__, MCPServer('other').name, type(ping).__name__]\n"
    )
    with serving(served, "--tools-dir", tmp_path) as server:
        text = server.request("tools/call", name="sdk")["result"]["content"][0]["text"]
    assert text == '["Client", "other", "PingRequest"]'


@pytest.mark.parametrize("ending", ["disconnect", signal.SIGINT, signal.SIGTERM, "kill"])
def test_no_process_is_left_behind(ending, words, tmp_path, until):
    with serving(*words) as server:
        server.request("tools/call", name="query", arguments={"path": "export.csv", "sql": "SELECT * FROM t"})
        server.request("tools/call", name="inspect", arguments={"expression": "math.pi"})
        children = psutil.Process(server.pid).children(recursive=True)
        assert children
        server.start("tools/call", name="stuck", arguments={"folder": str(tmp_path)})
        until((tmp_path / "started").exists)
        if ending == "disconnect":
            server.stdout.close()
            server.stdin.close()
        elif ending == "kill":
            server.kill()
        else:
            server.send_signal(ending)
        server.wait()
        until(lambda: all(has_ended(each.pid) for each in children))
        assert b"Traceback" not in server.stderr.read()
