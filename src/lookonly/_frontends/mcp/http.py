"""MCP over Streamable HTTP, behind a bearer token."""

import hmac
import ipaddress
import os
import socket
import sys
from urllib.parse import urlsplit

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from lookonly._frontends.mcp.server import Request, build_server
from lookonly._toolkit import Session, Toolkit

_MOST_CLIENTS = 256


def serve(kit: Toolkit, host: str, port: int, token: str, fit_host: bool) -> None:
    """Serve at /mcp until interrupted."""
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # Accepted sockets inherit this. Without it each reply waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # The SDK's check takes only a fixed list of hosts; `_Gate` checks Host and Origin instead.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server = build_server(kit, _Clients(kit).session_of, fit_host)
    # Over an object store we may be one of many replicas, and no other would know our session ids.
    is_replica = any("://" in root for root in Session(kit).root_paths)
    app = server.streamable_http_app(transport_security=unchecked, stateless_http=is_replica)
    names = {"localhost", socket.gethostname(), *os.environ.get("LOOKONLY_HOSTS", "").split(",")}
    if _address(host) is None:
        names.add(host)
    gate = _Gate(app, token, {_hostname("//" + name.strip()) for name in names} - {""})
    shown = f"[{host}]" if ":" in host else host
    print(
        f"lookonly is listening on http://{shown}:{listener.getsockname()[1]}/mcp",
        file=sys.stderr,
        flush=True,
    )
    config = uvicorn.Config(
        gate,
        log_config=None,  # its own would close the handler of --log, and write to stdout
        log_level="warning",
        ws="none",
        proxy_headers=False,
        timeout_keep_alive=600,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])


class _Gate:
    """Refuses a foreign Host or Origin, answers a browser's preflight, and then refuses a wrong token."""

    def __init__(self, app: ASGIApp, token: str, names: set[str]) -> None:
        self._app = app
        self._token = os.fsencode(token)
        self._names = names
        # A preflight carries no token, so this comes between the two checks.
        self._with_cors = CORSMiddleware(
            self._with_token,
            allow_origin_regex=".*",  # only the origins that we allow get this far
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["Mcp-Session-Id", "MCP-Protocol-Version", "WWW-Authenticate"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        else:
            await (self._refusal(Headers(scope=scope)) or self._with_cors)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        host = _hostname("//" + headers.get("host", ""))
        # DNS rebinding needs a name, so any literal address is safe as a Host.
        if host not in self._names and _address(host) is None:
            return PlainTextResponse("Unknown Host. The operator can add it to $LOOKONLY_HOSTS.", 421)
        if "origin" in headers:
            origin = _hostname(headers["origin"])
            address = _address(origin)
            if origin not in self._names and not (address and address.is_loopback):
                return PlainTextResponse("Foreign Origin.", 403)
        return None

    async def _with_token(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode("latin-1"), self._token):
            await self._app(scope, receive, send)
        else:
            advice = "Send Authorization: Bearer $LOOKONLY_TOKEN."
            await PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)


class _Clients:
    """Keeps each client's state apart, by the session id that the SDK gave it.

    From revision 2026-07-28 there are no sessions, and one connection may carry several clients'
    requests, so each request stands alone.
    """

    def __init__(self, kit: Toolkit) -> None:
        self._kit = kit
        self._sessions: dict[str, Session] = {}

    def session_of(self, request: Request) -> Session:
        if request.request is None or request.protocol_version not in HANDSHAKE_PROTOCOL_VERSIONS:
            return Session(self._kit)
        if (key := request.request.headers.get("mcp-session-id")) is None:
            return Session(self._kit)
        session = self._sessions.pop(key, None) or Session(self._kit)
        self._sessions[key] = session
        if len(self._sessions) > _MOST_CLIENTS:
            del self._sessions[next(iter(self._sessions))]
        return session


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
