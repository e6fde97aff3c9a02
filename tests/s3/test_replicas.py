"""Two servers over one store, behind a balancer that sends each request to the other."""

import asyncio
import json
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from replies import follow, labels, rows
from servers import TOKEN, http_server, text_of
from stores import BUCKET, LOOPBACK, Proxy, point_at

from lookonly import Toolkit

ROOT = f"s3://{BUCKET}/shared"
KEYS = [f"{folder}{number:04}" for folder in ("a/", "b-", "c/d/") for number in range(1667)]


@pytest.fixture(scope="module")
def balancer(store):
    store.put({f"shared/many/{key}": b"" for key in KEYS})
    table = "n,word\n" + "".join(f"{number},zebra {number % 7}\n" for number in range(600))
    store.put({"shared/few/a.csv": table.encode(), "shared/few/b.csv": table.replace("zeb", "cob").encode()})
    store.put({f"shared/few/{number}.md": b"# Zoo\n\nA zebra." + b" Stripes." * 40 for number in range(60)})
    store.put({"shared/few/long.md": b"".join(b"# Heading %d\n\ntext\n\n" % number for number in range(400))})
    point_at(store.port)
    with (
        http_server(ROOT, "--budget", "8000") as one,
        http_server(ROOT, "--budget", "8000") as other,
        Proxy(urlsplit(one).port, urlsplit(other).port) as balancer,
    ):
        balancer.meddle = lambda request, forward: forward() if request.method == "POST" else None
        yield balancer


def pages_from(balancer, mode, tool, **arguments):
    async def talk():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60, trust_env=False)
        transport = streamable_http_client(f"http://{LOOPBACK}:{balancer.server_port}/mcp", http_client=http)
        async with http, Client(transport, mode=mode) as client:
            pages = [text_of(await client.call_tool(tool, arguments))]
            while (footer := pages[-1].rsplit("\n", 1)[-1]).startswith("[next]"):
                _, name, onward = footer.split(" ", 2)
                pages.append(text_of(await client.call_tool(name, json.loads(onward))))
            return pages

    return asyncio.run(talk())


def test_a_listing_of_5000_keys_pages_with_no_gap(balancer):
    pages = pages_from(balancer, "auto", "find", path="many")
    assert len(pages) > 8
    files = [label for page in pages for label in labels(page) if not label.endswith("/")]
    assert files == [f"many/{key}" for key in KEYS]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read", {"path": "few/a.csv"}),
        ("outline", {"path": "few/long.md"}),
        ("search", {"path": "few", "pattern": "zebra"}),
        ("search", {"path": "few", "pattern": "zebra stripes", "ranked": True, "limit": 30}),
        ("query", {"path": "few/a.csv", "sql": "SELECT * FROM t"}),
        ("diff", {"path": "few/a.csv", "other": "few/b.csv"}),
    ],
)
def test_a_footer_works_on_the_other_server_even_for_a_client_that_expects_a_session(
    balancer, tool, arguments
):
    pages = pages_from(balancer, "legacy", tool, **arguments)
    alone = follow(Toolkit(ROOT, budget=8000), tool, **arguments)
    assert len(pages) > 1
    assert [row for page in pages for row in rows(page)] == [row for page in alone for row in rows(page)]


def test_a_server_keeps_no_listing_that_another_would_not_have(balancer, store):
    kit = Toolkit(ROOT)
    kit.find("many", start=2500, limit=1)
    store.put({"shared/many/a/!": b""})
    try:
        assert kit.find("many", start=2501, limit=1).split("\n")[1].startswith(f"many/{KEYS[2498]}\t")
    finally:
        store.client.delete_object(Bucket=BUCKET, Key="shared/many/a/!")


def test_a_file_in_a_large_folder_is_found_without_listing_it_all(balancer, proxy):
    kit = Toolkit(ROOT)
    assert kit.read("many/b-1600").error is None
    assert kit.read("many/c/d/1600").error is None
    assert kit.call("read", {"path": "many/b-160"}).error.kind == "not_found"
    assert not any("continuation-token" in request.query for request in proxy.requests)
