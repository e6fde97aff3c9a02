"""The official Python client against the real server, on each transport and revision."""

import base64
import contextlib
from functools import partial
from pathlib import Path
from unittest import mock

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp_types.version import LATEST_PROTOCOL_VERSION
from replies import rows, texts
from servers import TOKEN, call_all, stdio_client, text_of

from lookonly import Toolkit

OLDER = "2025-06-18"


class Talk:
    """A connected client, for tests that are not async."""

    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def start(self, tool, on_progress=None, **arguments):
        call = partial(self.client.call_tool, tool, arguments, progress_callback=on_progress)
        return self.portal.start_task_soon(call)

    def call(self, tool, **arguments):
        return self.start(tool, **arguments).result()


@contextlib.contextmanager
def connect(revision, words=None, url=None):
    mode = "legacy" if revision == OLDER else "auto"
    with contextlib.ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        if url:
            http = httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60, trust_env=False
            )
            stack.enter_context(portal.wrap_async_context_manager(http))
            client = Client(streamable_http_client(url, http_client=http), mode=mode)
        else:
            client = stdio_client(*words, mode=mode)
        # The client has no option for the revision that its handshake offers.
        with mock.patch("mcp.client.session.LATEST_HANDSHAKE_VERSION", OLDER):
            stack.enter_context(portal.wrap_async_context_manager(client))
        assert client.protocol_version == revision
        yield Talk(portal, client)


@pytest.fixture(scope="module", params=[LATEST_PROTOCOL_VERSION, OLDER])
def revision(request):
    return request.param


@pytest.fixture(scope="module", params=["stdio", "http"])
def talk(request, revision, words, url):
    with connect(revision, words, url if request.param == "http" else None) as talk:
        yield talk


def test_the_nine_tools_are_listed_briefly_as_read_only(talk):
    listing = talk.portal.call(talk.client.list_tools)
    ours, operators = listing.tools[:9], listing.tools[9:]
    assert [tool.name for tool in ours] == [
        "read",
        "outline",
        "find",
        "search",
        "query",
        "diff",
        "history",
        "source",
        "inspect",
    ]
    assert all(tool.annotations.read_only_hint and tool.output_schema is None for tool in ours)
    assert ours[0].input_schema == Toolkit(".").tools[0].parameters
    assert [tool.annotations for tool in operators] == [None] * 3
    nine = listing.model_copy(update={"tools": ours})
    assert len(nine.model_dump_json(by_alias=True, exclude_none=True)) < 6500


def test_the_instructions_name_every_root(talk, words):
    assert all(str(Path(root).resolve()) in talk.client.instructions for root in words[:2])


def test_a_reply_is_one_text_block(talk):
    result = talk.call("read", path="export.csv")
    assert (result.is_error, result.structured_content, len(result.content)) == (False, None, 1)
    assert texts(text_of(result)) == ["name\tcity", "Zoë\t東京"]


def test_this_repository_is_read(talk):
    result = talk.call("read", path=__file__, limit="3", part=None)
    assert texts(text_of(result)) == Path(__file__).read_text(encoding="utf-8").split("\n")[:3]


@pytest.mark.parametrize(
    ("arguments", "beginning"),
    [
        ({"path": "missing.txt"}, "error: not_found: "),
        ({"path": "../elsewhere"}, "error: denied: "),
        ({"path": "export.csv", "start": "top"}, "error: bad_argument: start must be a whole number"),
        ({"file_path": "export.csv"}, "error: bad_argument: read has no argument file_path. Use path."),
    ],
)
def test_a_failure_is_text_marked_as_an_error(talk, arguments, beginning):
    result = talk.call("read", **arguments)
    assert (result.is_error, result.structured_content) == (True, None)
    assert text_of(result).startswith(beginning)


def test_an_unknown_tool_is_a_protocol_error(talk):
    with pytest.raises(MCPError, match=r"Did you mean read\?") as raised:
        talk.call("reed", path="export.csv")
    assert raised.value.code == -32602


def test_a_picture_follows_its_text(talk, served):
    text, picture = talk.call("read", path="chart.png").content
    expected = Toolkit(served).read("chart.png")
    assert text.text == expected
    assert (base64.b64decode(picture.data), picture.mime_type) == expected.image


def test_a_slow_call_reports_progress_and_holds_up_no_other(talk, tmp_path, until):
    heard = []

    async def on_progress(progress, _total, message):
        heard.append((progress, message))

    slow = talk.start("wait", on_progress, folder=str(tmp_path))
    until(lambda: len(heard) >= 2)
    assert not talk.call("read", path="export.csv").is_error
    assert not slow.done()
    (tmp_path / "go").touch()
    assert text_of(slow.result()) == "waited"
    assert heard[0][0] < heard[1][0] and heard[0][1] == "running"


def test_a_cancelled_call_stops(talk, tmp_path, until):
    slow = talk.start("wait", folder=str(tmp_path))
    until((tmp_path / "started").exists)
    slow.cancel()
    until((tmp_path / "stopped").exists)
    assert not talk.call("read", path="export.csv").is_error


def test_clients_over_http_do_not_share_last(revision, url):
    with connect(revision, url=url) as first, connect(revision, url=url) as second:
        assert "3.14159" in text_of(first.call("inspect", expression="math.pi"))
        assert second.call("inspect", expression="_last").is_error
        assert "2.71828" in text_of(second.call("inspect", expression="math.e"))
        again = first.call("inspect", expression="_last")
    # The newest revision has no sessions, so nothing says that two requests are one client's.
    assert "3.14159" in text_of(again) if revision == OLDER else again.is_error


def test_a_gigabyte_log_is_read_at_its_head_tail_and_middle(root):
    log, filler = root / "app.log", (b"INFO " + b"served " * 14 + b"\n") * 9_999
    try:
        with log.open("wb") as file:
            for block in range(1, 1051):
                file.write(filler + b"MARK %d\n" % block)
        assert log.stat().st_size > 1 << 30
        calls = [("read", {"path": "app.log", "start": start, "limit": 1}) for start in (1, -1, 5_000_000)]
        head, tail, middle = (rows(text_of(result)) for result in call_all([root], *calls))
    finally:
        log.unlink()
    assert head == [("1", "INFO " + "served " * 14)]
    assert tail == [("-1", "MARK 1050")]
    assert middle == [("5000000", "MARK 500")]
