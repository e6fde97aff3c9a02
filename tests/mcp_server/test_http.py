"""Who gets in over HTTP, and how the server starts and stops."""

import contextlib
import json
import os
import signal
import socket
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from mcp_types.version import LATEST_PROTOCOL_VERSION
from servers import COMMAND, TOKEN, run_command


def post(url, **changes):
    """Call `find` in one request, as the newest revision allows. A header given as None is left out."""
    headers = {
        "Authorization": f"Bearer {TOKEN}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": LATEST_PROTOCOL_VERSION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": "find",
    } | changes
    meta = {
        "io.modelcontextprotocol/protocolVersion": LATEST_PROTOCOL_VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "find", "_meta": meta}}
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", "/mcp", json.dumps(body), {k: v for k, v in headers.items() if v is not None})
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def test_it_listens_on_loopback(url):
    assert urlsplit(url).hostname == "127.0.0.1"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Authorization": f"bearer {TOKEN}"}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:6274"}, 200),
        ({"Host": "[::1]:8000", "Origin": "http://[::1]"}, 200),
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer"}, 401),
        ({"Authorization": f"Bearer {TOKEN[:-1]}"}, 401),
        ({"Authorization": "Bearer é"}, 401),
        ({"Authorization": f"Basic {TOKEN}"}, 401),
        ({"Origin": "https://site.example"}, 403),
        ({"Origin": "http://localhost.site.example"}, 403),
        ({"Origin": "http://192.0.2.1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://["}, 403),
        ({"Host": "site.example"}, 421),
        ({"Host": "127.0.0.1.site.example", "Origin": "http://127.0.0.1.site.example"}, 421),
    ],
)
def test_token_origin_and_host_are_checked(url, headers, status):
    response = post(url, **headers)
    assert response.status == status
    assert ("export.csv" in response.text) == (status == 200)
    assert (response.getheader("WWW-Authenticate") == "Bearer") == (status == 401)


def preflight(url, origin):
    connection = HTTPConnection(urlsplit(url).netloc)
    asked = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type,mcp-session-id,mcp-method",
    }
    connection.request("OPTIONS", "/mcp", headers=asked)
    with contextlib.closing(connection):
        return connection.getresponse()


def test_a_page_from_an_allowed_origin_may_call_and_read_the_answer(url):
    origin = "http://localhost:6274"
    leave = preflight(url, origin)
    assert (leave.status, leave.getheader("Access-Control-Allow-Origin")) == (200, origin)
    assert {"POST", "DELETE"} <= set(leave.getheader("Access-Control-Allow-Methods").split(", "))
    assert "authorization" in leave.getheader("Access-Control-Allow-Headers")
    answer, refusal = post(url, Origin=origin), post(url, Origin=origin, Authorization=None)
    assert (answer.status, refusal.status) == (200, 401)
    for response in (answer, refusal):
        assert response.getheader("Access-Control-Allow-Origin") == origin
        assert "Mcp-Session-Id" in response.getheader("Access-Control-Expose-Headers")


def test_a_foreign_page_is_refused_at_its_preflight(url):
    refusal = preflight(url, "https://site.example")
    assert (refusal.status, refusal.getheader("Access-Control-Allow-Origin")) == (403, None)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_operators_server_takes_its_own_name_logs_and_stops_quietly(served, ending):
    environment = {**os.environ, "LOOKONLY_TOKEN": TOKEN, "LOOKONLY_HOSTS": "files.example, Sandbox:8000"}
    command = [*COMMAND, "serve", served, "--http", "127.0.0.1:0", "--log"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert post(url, Host="sandbox:8000").status == 200
        finally:
            server.send_signal(ending)
        (line,) = server.stderr.read().splitlines()
    assert json.loads(line)["tool"] == "find"


@pytest.mark.parametrize("token", [None, "", " "])
def test_it_does_not_start_without_a_token(served, token):
    environment = {name: value for name, value in os.environ.items() if name != "LOOKONLY_TOKEN"}
    environment |= {} if token is None else {"LOOKONLY_TOKEN": token}
    done = run_command("serve", served, "--http", "0", env=environment)
    assert done.returncode == 2
    assert "set LOOKONLY_TOKEN" in done.stderr


def test_a_bad_or_busy_port_is_named(served):
    environment = {**os.environ, "LOOKONLY_TOKEN": TOKEN}
    bad = run_command("serve", served, "--http", "localhost:http", env=environment)
    assert bad.returncode == 2 and "--http takes PORT or HOST:PORT" in bad.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = run_command("serve", served, "--http", taken.getsockname()[1], env=environment)
    assert busy.returncode == 1 and busy.stderr.startswith("lookonly: cannot listen on ")
