"""A real S3 server on loopback, and a proxy before it that counts, delays and breaks requests."""

import contextlib
import http.client
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote

WEED = shutil.which("weed", path=Path(__file__).parents[1] / ".bench/seaweedfs/bin") or shutil.which("weed")
NO_SERVER = "SeaweedFS (weed) is not installed; .ci/run installs it"
LOOPBACK = "127.0.0.1"
BUCKET = "lake"
KEY, SECRET = "FAKEKEYFORTHETESTS", "fake-secret-for-the-tests"


def point_at(port):
    """Replace all AWS settings of this process for good, so that no request can find its way elsewhere."""
    settings = {
        "AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{port}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": "us-east-1",
    }
    settings |= dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), os.devnull)
    direct = os.getenv("no_proxy") or os.getenv("NO_PROXY") or LOOPBACK
    os.environ.update(settings, no_proxy=direct if LOOPBACK in direct else f"{direct},{LOOPBACK}")
    for name in [name for name in os.environ if name.startswith("AWS_") and name not in settings]:
        del os.environ[name]


class Store:
    """Fills the bucket, past the proxy."""

    def __init__(self, port):
        import botocore.session
        from botocore.config import Config

        point_at(port)
        self.port = port
        config = Config(retries={"total_max_attempts": 1})
        self.client = botocore.session.Session().create_client(
            "s3", "us-east-1", endpoint_url=f"http://{LOOPBACK}:{port}", config=config
        )

    def put(self, objects):
        """Write bytes or open files by key. Unsigned, which is several times as fast."""
        with contextlib.closing(
            http.client.HTTPConnection(LOOPBACK, self.port, blocksize=1 << 20)
        ) as connection:
            for key, body in objects.items():
                size = len(body) if isinstance(body, bytes) else os.fstat(body.fileno()).st_size
                connection.request("PUT", f"/{BUCKET}/{quote(key)}", body, {"Content-Length": str(size)})
                response = connection.getresponse()
                said = response.read()
                assert response.status == 200, said


@contextlib.contextmanager
def running_store(folder):
    identities = [
        {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]},
        {"name": "anonymous", "actions": ["Write"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [f"{part}.port{grpc}" for part in ("s3", "master", "volume", "filer") for grpc in ("", ".grpc")]
    with contextlib.ExitStack() as held:
        ports = [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in names]
    command = [WEED, "-logtostderr", "server", "-s3", "-dir=.", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    command += [f"-{name}={LOOPBACK}" for name in ("ip", "ip.bind", "s3.ip.bind")]
    command += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    command += ["-master.telemetry=false", "-master.peers=none", "-volume.max=100", "-volume.minFreeSpace=0"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    env = {**os.environ, "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}  # a second volume would take 15 s
    with (
        open(folder / "log", "wb") as log,
        subprocess.Popen(command, cwd=folder, env=env, stderr=log, stdout=log) as weed,
    ):
        try:
            _await_start(ports[0], weed, folder / "log")
            store = Store(ports[0])
            store.client.create_bucket(Bucket=BUCKET)
            yield store
        finally:
            weed.kill()
            for left in Path("/tmp").glob("seaweedfs-*.sock"):  # it takes no other place for these
                if left.stem.rpartition("-")[2] in map(str, ports):
                    left.unlink()


def _await_start(port, weed, log):
    end = time.monotonic() + 120
    while weed.poll() is None and time.monotonic() < end:
        with contextlib.suppress(OSError), socket.create_connection((LOOPBACK, port)):
            return
        time.sleep(0.1)
    raise RuntimeError(f"SeaweedFS did not start:\n{log.read_text()[-2000:]}")


class Request(NamedTuple):
    method: str
    key: str
    query: dict
    headers: dict


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes


def refusal(status, code, message=""):
    return Answer(status, {}, f"<Error><Code>{code}</Code><Message>{message}</Message></Error>".encode())


class Proxy(ThreadingHTTPServer):
    """Passes each request to the next of `ports`.

    Attributes:
        meddle: Takes a Request and the function that forwards it. Gives an Answer, or None to hang up.
        fetched: The bytes of all answers so far.
    """

    request_queue_size = 256

    def __init__(self, *ports):
        super().__init__((LOOPBACK, 0), _Handler)
        self.ports = ports
        self.requests = []
        self.fetched = 0
        self.delay = 0
        self.meddle = lambda request, forward: forward()
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """A client may hang up on an answer that it no longer needs."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.upstream = {port: http.client.HTTPConnection(LOOPBACK, port) for port in self.server.ports}
        try:
            super().handle()
        finally:
            for connection in self.upstream.values():
                connection.close()

    def relay(self):
        proxy = self.server
        path, _, query = self.path.partition("?")
        key = unquote(path).removeprefix(f"/{BUCKET}").removeprefix("/")
        request = Request(self.command, key, dict(parse_qsl(query)), dict(self.headers))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with proxy.lock:
            upstream = self.upstream[proxy.ports[len(proxy.requests) % len(proxy.ports)]]
            proxy.requests.append(request)

        def forward():
            upstream.request(self.command, self.path, body or None, request.headers)
            response = upstream.getresponse()
            dropped = ("content-length", "transfer-encoding")
            headers = {
                name.lower(): text for name, text in response.getheaders() if name.lower() not in dropped
            }
            return Answer(response.status, headers, response.read())

        time.sleep(proxy.delay)
        answer = proxy.meddle(request, forward)
        if answer is None:
            self.close_connection = True
            return
        with proxy.lock:
            proxy.fetched += len(answer.body)
        headers = {"content-length": len(answer.body), **answer.headers}
        self.close_connection = headers["content-length"] != len(answer.body)
        head = "".join(f"{name}: {text}\r\n" for name, text in headers.items())
        self.wfile.write(f"HTTP/1.1 {answer.status} -\r\n{head}\r\n".encode() + answer.body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay
