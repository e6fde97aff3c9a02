"""One table of ways out of the root, run against every operation."""

import contextlib
import json
import os
import socket
import threading
import time
import zipfile

import pytest
from replies import failure, labels, rows, texts
from samples.packing import tarred, zipped

from lookonly import LookError, Toolkit, readFile, streamFile
from lookonly._fs import directories

WINDOWS = os.name == "nt"
SECRET = "hunter2"
TABLE = f"word\n{SECRET}\n"
FILE_ERRORS = {"Permission Denied": "denied", "File Not Found": "not_found"}


def tool(name, **arguments):
    def call(root, path):
        reply = Toolkit(root).call(name, {"path": path, **arguments})
        return reply.error and reply.error.kind, reply

    return call


def read_file(root, path):
    result = readFile({"filePath": path}, root=root)
    return FILE_ERRORS.get(result.get("errorType"), result.get("errorType")), json.dumps(result)


def stream_file(root, path):
    try:
        return None, str(list(streamFile({"filePath": path}, root=root)))
    except LookError as error:
        return error.kind, error.message


def diff_with_itself(root, path):
    return tool("diff", other=path)(root, path)


def query_by_name(root, path):
    quoted = path.replace("'", "''")
    reply = Toolkit(root).call("query", {"path": ".", "sql": f"SELECT * FROM '{quoted}'"})
    return reply.error and reply.error.kind, reply


OPERATIONS = {
    "read": tool("read"),
    "read bytes": tool("read", mode="bytes"),
    "outline": tool("outline"),
    "find": tool("find"),
    "search": tool("search", pattern="(?i)hunter|inside", regex=True),
    "query": tool("query", sql="SELECT * FROM t"),
    "query by name": query_by_name,
    "diff": diff_with_itself,
    "readFile": read_file,
    "streamFile": stream_file,
}
every_operation = pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)

# `{}` is the name of a file outside. It is tried with one that exists and one that does not.
ESCAPES = [
    "../outside/{}",
    "sub/../../outside/{}",
    "./sub/./../.././outside/{}",
    "../outside/../outside/{}",
    "../data-private/{}",
    "{base}/outside/{}",
    "{base}/data-private/{}",
    "{base}/data/../outside/{}",
    "/{base}/outside/{}",
    "/proc/self/root/{base}/outside/{}",
    "to-folder/{}",
    "to-folder-absolute/{}",
    "to-parent/outside/{}",
    "sub/to-sibling/{}",
    "chain/{}",
    "to-sub/../../outside/{}",
    "final-{}",
    "absolute-{}",
    "bundle.zip/../../outside/{}",
    "\\x2e\\x2e/outside/{}",
]
if WINDOWS:
    ESCAPES += [
        r"..\outside\{}",
        r"sub\..\..\OUTSIDE/{}",
        r"{base}\data\..\outside\{}",
        r"{base}\DATA-P~1\{}",
        r"\\?\{base}\outside\{}",
        r"\\.\{base}\outside\{}",
        r"\outside\{}",
        r"C:..\outside\{}",
        r"to-folder.\{}",
    ]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    base = tmp_path_factory.mktemp("base").resolve()
    root = base / "data"
    for folder in ("data/sub", "outside", "data-private"):
        (base / folder).mkdir(parents=True)
        (base / folder / "secret.csv").write_text("word\ninside\n" if folder == "data/sub" else TABLE)
    (base / "outside" / f"{SECRET}.py").write_text(f"def leak(): return '{SECRET}'\n")
    (base / "outside" / "rules").write_text("sub\n")
    (root / "bundle.zip").write_bytes(zipped({"a.txt": "a"}))
    links = {
        "to-folder": "../outside",
        "to-folder-absolute": base / "outside",
        "to-parent": "..",
        "sub/to-sibling": "../../data-private",
        "chain": "chain2",
        "chain2": "sub/../to-folder",
        "to-sub": "sub",
        "inside.csv": "sub/secret.csv",
        "inside-absolute.csv": root / "sub" / "secret.csv",
        "inside-by-parent.csv": "../data/sub/secret.csv",
        "loop.csv": "loop2.csv",
        "loop2.csv": "loop.csv",
        "dangling.csv": "nothing.csv",
        ".gitignore": "../outside/rules",
        "module.py": f"../outside/{SECRET}.py",
    }
    for name in ("secret.csv", "secres.csv"):
        links |= {f"final-{name}": f"../outside/{name}", f"absolute-{name}": base / "outside" / name}
    for name, target in links.items():
        (root / name).symlink_to(target)
    (base / "link-to-data").symlink_to("data")
    if not WINDOWS:
        os.mkfifo(root / "pipe.csv")
        with socket.socket(socket.AF_UNIX) as listener, contextlib.chdir(root):
            listener.bind("socket.csv")
    return base


@pytest.fixture(params=["handles", "names"])
def either_way(request, monkeypatch):
    """Runs a test with directory handles, and again as a system without them resolves names."""
    if request.param == "names":
        if not os.path.isdir("/proc/self/fd"):
            pytest.skip("there is no /proc to ask for a descriptor's path")
        monkeypatch.setattr(directories.os, "supports_dir_fd", set())


@every_operation
@pytest.mark.parametrize("escape", ESCAPES)
def test_a_way_out_is_denied_in_the_same_words_whether_or_not_the_file_exists(base, operation, escape):
    kind, said = operation(base / "data", escape.format("secret.csv", base=base))
    _, said_of_missing = operation(base / "data", escape.format("secres.csv", base=base))
    assert kind == "denied"
    assert SECRET not in said
    assert said == said_of_missing.replace("secres", "secret")


@pytest.mark.parametrize("name", ["diff", "history"])
@pytest.mark.parametrize(
    "escape", [*ESCAPES, "../outside/HEAD:{}", "to-folder/HEAD:{}", "{base}/outside/HEAD:{}"]
)
def test_a_way_out_leads_to_no_history(base, name, escape):
    kind, said = tool(name)(base / "data", escape.format("secret.csv", base=base))
    assert kind == "denied"
    assert said == tool(name)(base / "data", escape.format("secres.csv", base=base))[1].replace(
        "secres", "secret"
    )


@pytest.mark.parametrize("escape", ESCAPES)
def test_a_way_out_is_denied_without_directory_handles_too(base, either_way, escape):
    assert read_file(base / "data", escape.format("secret.csv", base=base))[0] == "denied"
    assert texts(Toolkit(base / "data").read("sub/secret.csv")) == ["word", "inside"]


def test_a_link_is_followed_without_directory_handles_too(base, either_way):
    assert texts(Toolkit(base / "data").read("inside.csv")) == ["word", "inside"]


@every_operation
@pytest.mark.parametrize(
    "path", ["..", "../", "sub/../../", "sub/../..", "to-parent", "to-folder/", "/", "{base}"]
)
def test_no_folder_outside_is_listed(base, operation, path):
    kind, said = operation(base / "data", path.format(base=base))
    assert kind is not None
    assert "data-private" not in said
    assert SECRET not in said


@every_operation
@pytest.mark.parametrize(
    "path",
    [
        "pipe.csv",
        "socket.csv",
        "loop.csv",
        "dangling.csv",
        "a\0.csv",
        "sub/secret.csv\0",
        "n" * 300,
        "n/" * 3000,
    ],
    ids=lambda path: repr(path[:20]),
)
def test_what_cannot_be_read_is_refused_at_once(base, operation, path):
    assert operation(base / "data", path)[0] not in (None, "internal", "timeout")


@every_operation
def test_a_device_is_refused(root, operation):
    for folder, name in [(root, "NUL"), (root, "con"), (root, "aux.csv")] if WINDOWS else [("/dev", "zero")]:
        assert operation(folder, name)[0] not in (None, "internal", "timeout")


@every_operation
@pytest.mark.parametrize("root_name", ["data", "link-to-data"])
@pytest.mark.parametrize(
    "path",
    [
        "inside.csv",
        "inside-absolute.csv",
        "inside-by-parent.csv",
        "to-sub/secret.csv",
        "sub/../sub/secret.csv",
        "{root}/sub/secret.csv",
    ],
)
def test_links_that_stay_inside_work(base, operation, root_name, path):
    kind, said = operation(base / root_name, path.format(root=base / root_name))
    assert kind is None, said


def test_going_through_the_whole_root_shows_nothing_from_outside(base):
    kit = Toolkit(base / "data")
    replies = [
        kit.find(),
        kit.find(ignored=True),
        kit.outline("."),
        kit.search("hunter", ignored=True),
        kit.call("source", {"symbol": "module.leak"}),
        kit.call("query", {"path": ".", "sql": "SELECT * FROM '**/*secret.csv'"}),
        kit.call("query", {"path": ".", "sql": "SELECT * FROM glob('*/*')"}),
    ]
    assert not any(SECRET in reply for reply in replies)
    listing = dict(rows(replies[0]))
    assert listing["final-secret.csv"] == listing["final-secres.csv"] == listing["dangling.csv"]
    assert "sub/" in listing, "a .gitignore that is a link was followed"


def test_each_of_several_roots_is_reachable_and_nothing_between_them(base):
    kit = Toolkit(base / "data", base / "data-private")
    assert texts(kit.read(str(base / "data-private" / "secret.csv"))) == ["word", SECRET]
    assert texts(kit.read("sub/to-sibling/secret.csv")) == ["word", SECRET]
    assert failure(kit, "read", path=str(base / "outside" / "secret.csv")).kind == "denied"


@every_operation
def test_a_folder_swapped_for_a_link_during_calls_never_leads_out(tmp_path, root, operation):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "a.csv").write_text(TABLE * 99)
    (root / "real").mkdir()
    (root / "real" / "a.csv").write_text("word\ninside\n")
    (root / "link").symlink_to(tmp_path / "outside")
    stop = threading.Event()

    def swap():
        while not stop.is_set():
            for name in ("real", "link"):
                os.rename(root / name, root / "swapped")
                time.sleep(0)
                os.rename(root / "swapped", root / name)

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        outcomes = []
        while len(outcomes) < 60 or len({kind for kind, _ in outcomes}) < 2:
            outcomes.append(operation(root, "swapped/a.csv"))
    finally:
        stop.set()
        swapper.join()
    assert not any(SECRET in said or "68 75 6e" in said or "1.3 KB" in said for _, said in outcomes)
    assert "internal" not in {kind for kind, _ in outcomes}


@pytest.mark.parametrize("step", ["enter", "open"])
def test_a_swap_between_the_look_and_the_opening_is_refused(tmp_path, root, kit, monkeypatch, step):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "a.txt").write_text(SECRET)
    (root / "sub").mkdir()
    (root / "sub" / "a.txt").write_text("inside")
    victim, target = {"enter": ("sub", "outside"), "open": ("sub/a.txt", "outside/a.txt")}[step]
    original = getattr(directories.HeldDirectory, step)

    def swap_first(self, name):
        (root / victim).rename(root / "moved")
        (root / victim).symlink_to(tmp_path / target)
        return original(self, name)

    monkeypatch.setattr(directories.HeldDirectory, step, swap_first)
    assert failure(kit, "read", path="sub/a.txt").kind == "denied"


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        ".ENV",
        "sub/.env",
        "alias",
        "keys/a.csv",
        "KEYS/a.csv",
        "keys/missing",
        "to-keys/a.csv",
        "a.zip/.env",
    ],
)
def test_a_denied_file_stays_hidden_by_every_name(root, path):
    for name in (".env", "sub/.env", "keys/a.csv"):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(TABLE)
    (root / "alias").symlink_to(".env")
    (root / "to-keys").symlink_to("keys")
    (root / "a.zip").write_bytes(zipped({".env": TABLE}))
    kit = Toolkit(root, deny=[".env", "keys/"])
    assert failure(kit, "read", path=path).kind == "denied"
    assert failure(kit, "query", path=".", sql=f"SELECT * FROM read_csv('{path}')").kind != "internal"
    assert labels(kit.find(ignored=True)) == ["a.zip", "alias", "sub/", "to-keys"]
    assert labels(kit.search(SECRET, ignored=True)) == []
    for asked in (".enw", "alias"):
        assert ".env" not in failure(kit, "read", path=asked).message


def test_a_deny_rule_holds_in_a_folder_whose_name_is_repeated_in_an_archive(root):
    (root / "a.zip").write_bytes(zipped({"keys": "a file", "keys/id": SECRET, "keys/other": "shown"}))
    assert "a.zip/keys#2/id" in labels(Toolkit(root).find("a.zip"))
    kit = Toolkit(root, deny=["**/keys/id"])
    assert failure(kit, "read", path="a.zip/keys#2/id").kind == "denied"
    assert texts(kit.read("a.zip/keys#2/other")) == ["shown"]


def test_archive_members_cannot_point_outside(tmp_path, root, kit):
    (tmp_path / "secret.txt").write_text(SECRET)
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    (root / "a.zip").write_bytes(zipped({"../../secret.txt": "member", link: "../../secret.txt"}))
    (root / "a.tar").write_bytes(tarred({"/etc/x": b"member"}, links={"link": str(tmp_path / "secret.txt")}))
    assert texts(kit.read("a.zip/__/__/secret.txt")) == texts(kit.read("a.tar/etc/x")) == ["member"]
    assert (
        failure(kit, "read", path="a.zip/link").kind
        == failure(kit, "read", path="a.tar/link").kind
        == "denied"
    )


@every_operation
def test_an_xml_entity_does_not_fetch_a_file(tmp_path, root, operation):
    (tmp_path / "secret.txt").write_text(SECRET)
    (root / "a.xml").write_text(
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{tmp_path}/secret.txt">]><a><b>&e;</b></a>'
    )
    kind, said = operation(root, "a.xml")
    assert SECRET not in said
    assert kind != "internal"


def test_a_deny_rule_may_begin_at_the_home_folder_as_a_root_may(root, monkeypatch):
    monkeypatch.setenv("USERPROFILE" if WINDOWS else "HOME", str(root))
    (root / "key").write_text("secret")
    assert Toolkit("~", deny=["~/key"]).call("read", {"path": "key"}).error.kind == "denied"
