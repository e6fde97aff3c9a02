"""Compressed files and archives give what their own programs give, or an error."""

import os
import random
import zipfile

import pytest
from replies import failure, follow, header, texts
from samples.packing import COMPRESSORS, run, tarred, zipped, zstd

from lookonly import LookError
from lookonly._fs import Folder, Sandbox
from lookonly._fs.archives import open_archive
from lookonly._fs.compression import decompressed
from lookonly._fs.walk import Walk

ROUNDS = int(os.environ.get("LOOKONLY_DAMAGE_ROUNDS", "60"))
PROGRAMS = {"gz": "gzip", "bz2": "bzip2", "xz": "xz", "zst": "zstd"}
LINES = [f"line {number} {number**5:x}" for number in range(200)]
FIRST, SECOND = ("".join(line + "\n" for line in half).encode() for half in (LINES[:100], LINES[100:]))


def harmed(data, chance):
    at = chance.randrange(8, len(data))
    flipped = data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]
    tail = chance.choice([bytes(chance.randrange(9)), b"the end\n", chance.randbytes(40)])
    return chance.choice([data[:at], flipped, flipped, data[:at] + data[at + 9 :], data + tail, data])


@pytest.mark.parametrize("suffix", PROGRAMS)
def test_joined_cut_and_damaged_streams_agree_with_the_program(root, suffix):
    chance, sandbox, outcomes = random.Random(suffix), Sandbox([root]), set()
    texts = [FIRST, SECOND, b"", SECOND * 300]
    streams = [run(f"{PROGRAMS[suffix]} -c", text).stdout for text in texts]
    for number in range(ROUNDS):
        chosen = chance.choices(range(4), [4, 4, 1, 1], k=chance.randint(1, 3))
        data = harmed(bytes(chance.choice([0, 0, 0, 3, 4])).join(streams[n] for n in chosen), chance)
        (root / f"{number}").write_bytes(data)
        theirs = run(f"{PROGRAMS[suffix]} -dc", data, check=False)
        is_clean = not theirs.returncode and not theirs.stderr
        try:
            file = decompressed(sandbox.open_file(f"{number}"))
            ours = b"".join(file.blocks())
        except LookError as error:
            assert (error.kind, is_clean) == ("bad_format", False), number
            outcomes.add("error")
            continue
        if file.packing:
            # gzip and bzip2 give up at padding between streams, where we read on.
            assert ours == theirs.stdout or (not is_clean and ours.startswith(theirs.stdout)), number
            assert is_clean or (
                suffix in ("gz", "bz2") and b"".join(texts[n] for n in chosen).startswith(ours)
            )
            outcomes.add("content")
    assert outcomes == {"error", "content"}


@pytest.mark.parametrize("kind", ["tar", "Copy", "Deflate", "Deflate64", "BZip2", "LZMA"])
def test_cut_and_damaged_archives_agree_with_the_program(root, tmp_path, kind):
    members = {"a.txt": FIRST, "b.txt": SECOND, "c.txt": b"c\n"}
    if kind == "tar":
        whole = tarred(members)[:6656]
    else:
        for name, data in members.items():
            (tmp_path / name).write_bytes(data)
        run(f"7zz a -mm={kind} made.zip a.txt b.txt c.txt", folder=tmp_path)
        whole = (tmp_path / "made.zip").read_bytes()
    chance, sandbox, outcomes = random.Random(kind), Sandbox([root]), set()
    for number in range(ROUNDS):
        (root / f"{number}.zip").write_bytes(harmed(whole, chance))
        try:
            with opened(sandbox, f"{number}.zip") as top:
                entries = sorted(Walk(top, folders=False), key=lambda entry: entry[0].offset_of(entry[1]))
                ours = b"".join(b"".join(folder.open(name).blocks()) for folder, name, _ in entries)
        except LookError as error:
            assert error.kind in ("bad_format", "too_large", "denied"), number
            outcomes.add("error")
            continue
        if kind == "tar":  # it has no checksum of the data, so damage there passes in both
            assert ours == run(f"tar -xOf {number}.zip", folder=root, check=False).stdout, number
        else:
            assert ours == b"".join(members.values()), number
        outcomes.add("content")
    assert outcomes == {"error", "content"}


def opened(sandbox, name) -> Folder:
    parent, file = sandbox.locate(name)
    if (folder := open_archive(file, parent)) is None:
        raise LookError("bad_format", "not an archive")
    return folder


@pytest.mark.parametrize(("suffix", "padding"), [("xz", 4), ("xz", 200_000), ("gz", 3), ("zst", 0)])
def test_every_stream_is_read(root, kit, suffix, padding):
    (root / "a").write_bytes(bytes(padding).join(map(COMPRESSORS[suffix], (FIRST, SECOND))))
    assert texts(kit.read("a")) == LINES


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize("at", [0, 5, 30])
def test_a_damaged_second_stream_is_never_the_end(root, kit, suffix, at):
    second = bytearray(COMPRESSORS[suffix](SECOND))
    second[at : at + 6] = b"\xff" * 6
    (root / "a").write_bytes(COMPRESSORS[suffix](FIRST) + second)
    reply = kit.call("read", {"path": "a"})
    assert (reply.error or kit.call(*reply.next).error).kind == "bad_format"


def test_zstd_with_a_long_window_or_skippable_frames(root, kit):
    long = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    skippable = b"\x50\x2a\x4d\x18\4\0\0\0size"
    (root / "long").write_bytes(long.compress(FIRST) + long.compress(SECOND) + long.flush())
    (root / "frames").write_bytes(skippable + zstd.compress(FIRST) + skippable + zstd.compress(SECOND))
    assert texts(kit.read("long")) == texts(kit.read("frames")) == LINES
    assert texts(kit.search("line 150 ")) == [LINES[150]] * 2


@pytest.mark.parametrize("command", ["zstd --long=31 -c", "pzstd -c"])
def test_what_the_zstd_programs_write(root, kit, command):
    (root / "a.zst").write_bytes(run(command, FIRST + SECOND).stdout)
    assert texts(kit.read("a.zst")) == LINES


def test_text_after_gzip_data_is_left_out_and_said_to_be(root, kit):
    (root / "a.gz").write_bytes(COMPRESSORS["gz"](FIRST) + b"<!-- served in 3 ms -->\n")
    reply = kit.read("a.gz")
    assert (texts(reply), "text after the gzip data" in header(reply)) == (LINES[:100], True)


@pytest.mark.parametrize("repeats", [1, 100])
def test_a_truncated_gzip_shows_what_gzip_does_and_then_errs(root, kit, repeats):
    data = COMPRESSORS["gz"]((FIRST + SECOND) * repeats)[:-300]
    (root / "a.gz").write_bytes(data)
    reply, shown = kit.read("a.gz"), []
    while not reply.error:
        shown += texts(reply)
        reply = kit.call(*reply.next)
    assert shown[:-1] == run("gzip -dc", data, check=False).stdout.decode().splitlines()[:-1] != []
    assert (reply.error.kind, "truncated" in reply) == ("bad_format", True)
    assert texts(kit.read("a.gz", start=-2)) == shown[-2:]


@pytest.mark.parametrize("repeats", [1, 150])
def test_a_stored_member_is_checked_once_it_is_read_through(root, kit, repeats):
    data = zipped({"a.txt": b"needle\n" + FIRST * repeats}, zipfile.ZIP_STORED)
    (root / "good.zip").write_bytes(data)
    (root / "bad.zip").write_bytes(data.replace(b"needle", b"noodle"))
    assert follow(kit, "read", path="good.zip/a.txt")[-1].endswith("[end]")
    with pytest.raises(AssertionError, match="wrong checksum"):
        follow(kit, "read", path="bad.zip/a.txt")
    assert failure(kit, "search", pattern="absent", path="bad.zip/a.txt").kind == "bad_format"
