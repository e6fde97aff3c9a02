import socket

import pytest
from stores import LOOPBACK, NO_SERVER, WEED, Proxy, point_at, running_store


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    if not WEED:
        pytest.skip(NO_SERVER)
    with running_store(tmp_path_factory.mktemp("store")) as store:
        yield store


@pytest.fixture(autouse=True)
def proxy(store, monkeypatch):
    """Every test reaches the store through this, may only read, and can reach no other host."""
    resolve = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        assert host == LOOPBACK
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    with Proxy(store.port) as proxy:
        point_at(proxy.server_port)
        yield proxy
    assert {request.method for request in proxy.requests} <= {"GET"}
