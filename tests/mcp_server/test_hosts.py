"""A page fits the host that asked for it, as that host counts."""

import asyncio
import json
import re

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation
from servers import COMMAND, TOKEN, http_server, text_of

LINES = [f'{n}\t"é"\\\x1b' for n in range(1200)] + ['"\x01' * 6000]
READ = ("read", {"path": "a.txt", "mode": "text", "encoding": "utf-8"})


def share_in_codex(text):
    content = json.dumps([{"type": "text", "text": text}], ensure_ascii=False, separators=(",", ":"))
    return len(f"Wall time: 29.9999 seconds\nOutput:\n{content}".encode()) / 10_000


def share_in_vs_code(text):
    return len(text.encode()) / 8192


def share_of_the_default(text):
    return len(text.encode()) / 20_000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    (folder / "a.txt").write_text("\n".join(LINES), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    with http_server(folder) as url:
        yield url


def pages_for(name, mode, *, url=None, words=(), call=READ):
    async def talk(tool, arguments):
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as http:
            server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "serve", *map(str, words)])
            transport = streamable_http_client(url, http_client=http) if url else server
            host = Implementation(name=name, version="1")
            async with Client(transport, mode=mode, client_info=host) as client:
                pages = [text_of(await client.call_tool(tool, arguments))]
                while footer := re.search(r"\n\[next\] (\w+) (.*)$", pages[-1]):
                    pages.append(text_of(await client.call_tool(footer[1], json.loads(footer[2]))))
                return pages

    return asyncio.run(talk(*call))


def assert_full_and_complete(pages, share):
    assert 0.9 < max(map(share, pages)) <= 1
    shown = [line.partition("\t")[2] for page in pages for line in page.split("\n")[1:-1]]
    assert "".join(shown) == "".join(LINES)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("codex-mcp-client", share_in_codex),
        ("Visual Studio Code - Insiders", share_in_vs_code),
        ("Code - OSS", share_in_vs_code),
        ("claude-code", share_of_the_default),
        ("cursor-vscode", share_of_the_default),
    ],
)
def test_each_host_of_one_server_gets_pages_of_its_own_size(address, name, share, mode):
    assert_full_and_complete(pages_for(name, mode, url=address), share)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_pages_fit_the_host_over_stdio(folder, mode):
    assert_full_and_complete(pages_for("codex-mcp-client", mode, words=[folder]), share_in_codex)


def test_the_operators_budget_wins_even_when_it_is_the_default(folder):
    pages = pages_for("Visual Studio Code", "legacy", words=[folder, "--budget", 20_000])
    assert_full_and_complete(pages, share_of_the_default)


def test_a_hosts_own_argument_is_ignored_and_a_misspelt_one_is_not(address):
    def pages(**extra):
        return pages_for("gemini-cli-mcp-client", "legacy", url=address, call=("read", READ[1] | extra))

    assert pages(wait_for_previous=True) == pages()
    (error,) = pages(wait_for_previous=True, limt=5)
    assert error.startswith("error: bad_argument: read has no argument limt.")
