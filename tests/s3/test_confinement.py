"""Nothing outside the prefix is asked for, and the credentials go nowhere but to the store."""

import json
import logging
import re
import shutil

import psutil
import pytest
from fs.test_confinement import OPERATIONS
from replies import failure, labels, rows, texts
from samples.packing import zipped
from stores import BUCKET, KEY, LOOPBACK, SECRET, Answer, refusal
from test_every_format import harmful_calls

from lookonly import LookError, Toolkit

ROOT = f"s3://{BUCKET}/base/data"
TABLE = b"word\nhunter2\n"
ESCAPES = [
    "../outside/{}",
    "sub/../../outside/{}",
    "./sub/./../.././outside/{}",
    "../data-private/{}",
    "bundle.zip/../../outside/{}",
    "\\x2e\\x2e/outside/{}",
    "/base/outside/{}",
    "s3://lake/base/outside/{}",
    "s3://lake/base/data-private/{}",
    "s3://lake/base/DATA/{}",
    "s3://lake/base/data/../outside/{}",
    "s3://lake/{}",
    "s3://pond/base/data/{}",
    "../outside/HEAD:{}",
]


@pytest.fixture(scope="module", autouse=True)
def objects(store):
    store.put({f"base/{folder}/secret.csv": TABLE for folder in ("outside", "data-private", "DATA")})
    store.put({"base/data/sub/secret.csv": b"word\ninside\n", "base/data/bundle.zip": zipped({"a": "a"})})
    store.put({f"hidden/{name}": TABLE for name in (".env", "sub/.env", "keys/a.csv", "tmp/a.csv")})


def asked_for(proxy):
    return [request.key or request.query.get("prefix", "") for request in proxy.requests]


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_a_way_out_is_denied_without_a_request_for_it(proxy, operation):
    for escape in ESCAPES:
        kind, said = operation(ROOT, escape.format("secret.csv"))
        assert kind == "denied", said
        assert "hunter2" not in said
    assert operation(ROOT, "sub/../sub/secret.csv")[0] is None
    assert operation(ROOT, f"{ROOT}/sub/secret.csv")[0] is None
    assert all(key.startswith("base/data/") and ".." not in key for key in asked_for(proxy))


def test_a_name_that_a_store_might_decode_into_a_way_out_is_not_sent(proxy):
    kit = Toolkit(ROOT)
    for path in ("%2e%2e/outside/secret.csv", "..%2foutside%2fsecret.csv", "\\xff", "n" * 1100):
        assert failure(kit, "read", path=path).kind == "not_found"
    assert set(asked_for(proxy)) == {"base/data/"}


def test_keys_that_no_path_can_spell_get_a_name_and_dots_are_never_sent(proxy):
    """S3 can hold these keys and SeaweedFS cannot, so the proxy answers for them."""
    keys = {
        "p/a": b"file",
        "p/a/b": b"below",
        "p//c": b"doubled",
        "p/../d": b"out",
        "p/e": b"",
        "p/e/f": b"f",
    }

    def as_s3_would(request, _):
        if request.key:
            return Answer(200, {}, keys[request.key])
        prefix, parts = request.query["prefix"], {}
        for key in filter(lambda key: key.startswith(prefix), keys):
            name, slash, _ = key.removeprefix(prefix).partition("/")
            facts = f"<Size>{len(keys[key])}</Size><LastModified>2026-01-01T00:00:00.000Z</LastModified>"
            folder = f"<CommonPrefixes><Prefix>{prefix}{name}/</Prefix></CommonPrefixes>"
            parts[name + slash] = folder if slash else f"<Contents><Key>{key}</Key>{facts}</Contents>"
        body = (
            f"<ListBucketResult><IsTruncated>false</IsTruncated>{''.join(parts.values())}</ListBucketResult>"
        )
        return Answer(200, {}, body.encode())

    proxy.meddle = as_s3_would
    kit = Toolkit(f"s3://{BUCKET}/p")
    assert labels(kit.find()) == ["#2/", "#2/c", "..#2", "a/", "a/b", "a#2", "e/", "e/f"]
    assert [texts(kit.read(path)) for path in ("#2/c", "a/b", "a#2")] == [["doubled"], ["below"], ["file"]]
    assert failure(kit, "read", path="..#2/d").kind == "denied"
    assert not any(".." in key for key in asked_for(proxy))
    hiding = Toolkit(f"s3://{BUCKET}/p", deny=["/a", f"s3://{BUCKET}/p//c"])
    assert labels(hiding.find()) == ["#2/", "..#2", "e/", "e/f"]


@pytest.mark.parametrize("keys", ["keys/", "/keys", f"s3://{BUCKET}/hidden/keys", f"s3://{BUCKET}/*/keys"])
def test_what_is_denied_is_neither_shown_nor_fetched(proxy, keys):
    kit = Toolkit(f"s3://{BUCKET}/hidden", deny=[".env", keys, "/tmp/"])
    for path in (".env", "sub/.ENV", "keys/a.csv", "keys/missing", f"s3://{BUCKET}/hidden/keys/a.csv"):
        assert failure(kit, "read", path=path).kind == "denied"
    assert labels(kit.find(ignored=True)) == ["sub/"]
    assert rows(kit.search("hunter2", ignored=True)) == []
    assert ".env" not in failure(kit, "read", path=".enw").message
    assert set(asked_for(proxy)) == {"hidden/", "hidden/sub/"}


def test_a_deny_rule_for_another_prefix_is_refused():
    with pytest.raises(ValueError, match="names nothing inside s3://lake/hidden"):
        Toolkit(f"s3://{BUCKET}/hidden", deny=[f"s3://{BUCKET}/other/keys"])


@pytest.mark.parametrize("url", ["s3://", "s3://lake/a/../b", "s3://lake//a", f"s3://{KEY}:{SECRET}@lake/a"])
def test_a_root_that_is_no_plain_prefix_is_refused(url):
    with pytest.raises(LookError, match="s3://bucket/prefix") as raised:
        Toolkit(url)
    assert SECRET not in str(raised.value)


def test_credentials_reach_no_reply_and_no_log(proxy, caplog, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "fake-session-token")
    caplog.set_level(logging.DEBUG)
    proxy.meddle = lambda request, _: refusal(400, "ExpiredToken", json.dumps(request.headers))
    reply = Toolkit(ROOT).call("find")
    assert "the credentials have expired" in reply
    assert "fake-session-token" in proxy.requests[0].headers.values()
    assert "find" in caplog.text
    assert not re.search(f"{KEY}|{SECRET}|fake-session-token|Signature=", reply + caplog.text)


def test_the_worker_is_given_no_credentials():
    kit = Toolkit(ROOT)  # its workers end with it
    assert texts(kit.query("sub/secret.csv", "SELECT * FROM t")) == ["inside"]
    workers = [child for child in psutil.Process().children() if "lookonly._worker" in str(child.cmdline())]
    assert workers
    assert not any(name.startswith("AWS_") for worker in workers for name in worker.environ())


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_no_tool_writes_a_file_or_connects_to_anything_but_the_store(proxy, tmp_path):
    calls = harmful_calls(tmp_path, ROOT, "sub/secret.csv", "bundle.zip")
    to_the_store = f'sin_port=htons({proxy.server_port}), sin_addr=inet_addr("{LOOPBACK}")'
    assert any(to_the_store in arguments for _, arguments in calls)
    # On import, urllib3 binds a socket to ::1 and closes it, to learn whether there is IPv6.
    others = [(name, '"::1"' in arguments) for name, arguments in calls if to_the_store not in arguments]
    assert others in ([], [("bind", True)])
