"""A store that is slow, throttles, breaks off or changes costs a retry or one clear error."""

import itertools
import socket
import sys
import threading

import pytest
from replies import failure, notes, rows, texts
from stores import BUCKET, KEY, LOOPBACK, SECRET, Answer, point_at, refusal

from lookonly import LookError, Toolkit

ROOT = f"s3://{BUCKET}/faults"


@pytest.fixture(scope="module", autouse=True)
def objects(store):
    store.put({f"faults/{number}.txt": b"some text\n" for number in range(100)})
    store.put({"faults/large": b"a line\n" * 50_000})


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("lookonly._fs.s3.client._FIRST_PAUSE", 0.001)


def cut_short(answer):
    return Answer(answer.status, {**answer.headers, "content-length": len(answer.body)}, answer.body[:-3])


PASSING_FAULTS = {
    "throttled": lambda _: refusal(503, "SlowDown"),
    "too many requests": lambda _: Answer(429, {}, b""),
    "internal error": lambda _: refusal(500, "InternalError"),
    "hung up": lambda _: None,
    "cut short": lambda forward: cut_short(forward()),
}


@pytest.mark.parametrize("fault", PASSING_FAULTS.values(), ids=PASSING_FAULTS)
def test_a_passing_fault_is_retried(proxy, fault):
    turns = itertools.cycle([True, True, False])
    proxy.meddle = lambda _, forward: fault(forward) if next(turns) else forward()
    assert texts(Toolkit(ROOT).read("1.txt")) == ["some text"]
    assert len(proxy.requests) == 6


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (refusal(400, "ExpiredToken"), "unavailable", "the credentials have expired"),
        (refusal(403, "RequestTimeTooSkewed"), "unavailable", "clock"),
        (refusal(403, "AccessDenied"), "denied", "refuses s3:ListBucket on s3://lake/faults/"),
        (refusal(503, "SlowDown"), "unavailable", "throttling"),
        (Answer(502, {}, b"<html>Bad Gateway"), "unavailable", "HTTP 502"),
        (Answer(200, {}, b"<html><p>Welcome</p></html>"), "unavailable", "no listing"),
    ],
)
def test_a_lasting_fault_is_named(proxy, answer, kind, words):
    proxy.meddle = lambda *_: answer
    kit = Toolkit(ROOT)
    for tool, arguments in [("read", {"path": "1.txt"}), ("search", {"pattern": "a"}), ("find", {})]:
        error = failure(kit, tool, **arguments)
        assert (error.kind, words in error.message) == (kind, True), error


def test_a_missing_bucket_or_prefix_is_not_an_empty_folder():
    for tool, path in [("find", "."), ("read", "a.txt")]:
        assert "bucket s3://pond does not exist" in failure(Toolkit("s3://pond/a"), tool, path=path).message
        assert "holds no object" in failure(Toolkit(ROOT[:-1]), tool, path=path).message


def test_renewed_credentials_are_taken_up_from_a_profile_without_a_restart(monkeypatch, tmp_path):
    def save(secret):
        (tmp_path / "keys").write_text(f"[work]\naws_access_key_id={KEY}\naws_secret_access_key={secret}\n")

    save("wrong")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    monkeypatch.setenv("AWS_PROFILE", "work")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    kit = Toolkit(ROOT)
    assert "rejects the credentials" in failure(kit, "read", path="1.txt").message
    save(SECRET)
    assert texts(kit.read("1.txt")) == ["some text"]


def test_without_credentials_requests_are_unsigned(proxy, monkeypatch):
    monkeypatch.setattr("botocore.session.Session.get_credentials", lambda _: None)
    assert "no credentials were found" in failure(Toolkit(ROOT), "find").message
    assert "Authorization" not in proxy.requests[0].headers


def test_a_bucket_in_another_region_is_read_there(proxy):
    def only_in_ireland(request, forward):
        if "/eu-west-1/s3/" in request.headers["Authorization"]:
            return forward()
        said = b"<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region></Error>"
        return Answer(400, {}, said)

    proxy.meddle = only_in_ireland
    assert texts(Toolkit(ROOT).read("1.txt")) == ["some text"]


def test_a_closed_port_is_an_unreachable_store():
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        point_at(closed.getsockname()[1])
        assert "the store is unreachable" in failure(Toolkit(ROOT), "find").message


def test_a_silent_store_ends_with_the_time_limit(proxy):
    answered = threading.Event()
    proxy.meddle = lambda _, forward: answered.wait(60) and forward()
    error = failure(Toolkit(ROOT, timeout=0.3), "read", path="1.txt")
    answered.set()
    assert (error.kind, "waiting for the object store" in error.message) == ("timeout", True)


def test_a_search_stops_asking_a_store_that_has_failed_and_says_what_it_missed(proxy):
    proxy.meddle = lambda request, forward: refusal(400, "ExpiredToken") if request.key else forward()
    assert "101 as unreadable" in notes(Toolkit(ROOT).search("text"))[-1]
    assert len([request for request in proxy.requests if request.key]) < 50


@pytest.mark.parametrize(
    ("code", "words"), [("AccessDenied", "s3:GetObject"), ("InvalidObjectState", "cold")]
)
def test_one_object_that_cannot_be_read_costs_only_itself(proxy, code, words):
    proxy.meddle = lambda request, forward: refusal(403, code) if request.key == "faults/1.txt" else forward()
    kit = Toolkit(ROOT)
    reply = kit.search("text")
    assert (len(rows(reply)), "1 as unreadable" in notes(reply)[-1]) == (99, True)
    assert words in failure(kit, "read", path="1.txt").message


def test_a_store_that_ignores_ranges_is_not_misread(proxy):
    whole = Answer(200, {}, b"a line\n" * 50_000)
    proxy.meddle = lambda request, forward: whole if request.key else forward()
    assert "ignores byte ranges" in failure(Toolkit(ROOT), "read", path="large").message


@pytest.mark.parametrize("honours_if_match", [True, False])
@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [("read", {"start": -1}, ["2"]), ("query", {"sql": "SELECT min(n) + max(n) FROM t"}, ["4"])],
)
def test_an_object_replaced_during_a_read_is_read_again(
    store, proxy, honours_if_match, tool, arguments, expected
):
    old, new = (b"n\n" + digit * 300_000 for digit in (b"1\n", b"2\n"))
    store.put({"replaced/a.csv": old})
    reads = itertools.count()

    def replace_after_the_first_read(request, forward):
        if request.key and next(reads) == 1:
            store.put({"replaced/a.csv": new})
        answer = forward()
        if answer.status == 412 and not honours_if_match:
            got = store.client.get_object(Bucket=BUCKET, Key=request.key, Range=request.headers["Range"])
            return Answer(
                206, {"etag": got["ETag"], "content-range": got["ContentRange"]}, got["Body"].read()
            )
        return answer

    proxy.meddle = replace_after_the_first_read
    assert texts(Toolkit(f"s3://{BUCKET}/replaced").call(tool, {"path": "a.csv", **arguments})) == expected
    assert len([request for request in proxy.requests if not request.key]) == 2


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore", None)
    with pytest.raises(LookError, match=r"unavailable: .*pip install '\.\[s3\]'"):
        Toolkit(ROOT)
