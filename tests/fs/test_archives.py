import random
import struct
import tarfile
import zipfile
import zlib

import pytest
from replies import failure, header, labels, rows, texts
from samples.packing import COMPRESSORS, run, tarred, zipped, zipped_in, zipped_raw

from lookonly import Toolkit
from lookonly._fs import Sandbox

MEMBERS = {"pkg/mod.py": b"def f():\n    return 1\n", "README": b"hello\n"}
ARCHIVES = {
    "a.zip": zipped(MEMBERS),
    "stored.jar": zipped(MEMBERS, zipfile.ZIP_STORED),
    "bzip2.whl": zipped(MEMBERS, zipfile.ZIP_BZIP2),
    "lzma.zip": zipped(MEMBERS, zipfile.ZIP_LZMA),
    "launcher.pyz": b"#!/usr/bin/env python3\n" + zipped(MEMBERS),
    "tool.pex": b"#!/usr/bin/env python3\n" + zipped(MEMBERS),
    "tool": b"#!/bin/sh\n" + zipped(MEMBERS),
    "setup.exe": b"MZ" + bytes(99_000) + zipped(MEMBERS),
    "misnamed.txt": zipped(MEMBERS),
    "a.tar": tarred(MEMBERS),
    **{f"a.tar.{suffix}": compress(tarred(MEMBERS)) for suffix, compress in COMPRESSORS.items()},
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_is_a_folder_to_every_tool(root, kit, name):
    (root / name).write_bytes(ARCHIVES[name])
    assert labels(kit.find(name)) == [f"{name}/README", f"{name}/pkg/", f"{name}/pkg/mod.py"]
    assert rows(kit.read(name)) == [(f"{name}/README", "6 B"), (f"{name}/pkg/", "-")]
    assert texts(kit.read(f"{name}/pkg/mod.py", part="f")) == ["def f():", "    return 1"]
    assert "mod.py" in labels(kit.outline(name))[0]
    assert rows(kit.search("return")) == [("2", "    return 1")]
    assert [path.name for path in root.iterdir()] == [name]


def test_archives_nest_three_deep_and_no_deeper(root, kit):
    data = zipped({"a.txt": "core"})
    for _ in range(3):
        data = zipped({"a.zip": data, "a.txt": "layer"})
    (root / "a.zip").write_bytes(data)
    assert texts(kit.read("a.zip/a.zip/a.zip/a.txt")) == ["layer"]
    error = failure(kit, "read", path="a.zip/a.zip/a.zip/a.zip/a.txt")
    assert (error.kind, "3 nested archives" in error.message) == ("too_large", True)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_whose_names_clash_all_stay_reachable(root, kit):
    (root / "a.zip").write_bytes(zipped({"a": "first", zipfile.ZipInfo("a"): "second", "a/b": "third"}))
    files = [label for label in labels(kit.find("a.zip")) if not label.endswith("/")]
    assert sorted(texts(kit.read(path))[0] for path in files) == ["first", "second", "third"]
    assert texts(kit.read("a.zip/a")) == ["second"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_denied_name_is_denied_each_time_that_it_occurs(root):
    (root / "a.zip").write_bytes(zipped({"a.pem": "old", zipfile.ZipInfo("a.pem"): "new", "b": "open"}))
    kit = Toolkit(root, deny=["*.pem"])
    assert labels(kit.find("a.zip")) == ["a.zip/b"]
    assert failure(kit, "read", path="a.zip/a.pem#2").kind == "denied"


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz"])
def test_a_truncated_archive_says_so(root, kit, name):
    (root / name).write_bytes(ARCHIVES[name][: 520 if name == "a.tar" else 100])
    error = failure(kit, "read", path=f"{name}/README")
    assert (error.kind, "truncated" in error.message) == ("bad_format", True)


def test_a_member_that_fails_its_checksum_is_not_shown(root, kit):
    data = zipped({"a.txt": "some words " * 50})
    checksum = data[14:18]
    (root / "a.zip").write_bytes(data.replace(checksum, b"\1\2\3\4"))
    assert failure(kit, "read", path="a.zip/a.txt").kind == "bad_format"


def test_an_encrypted_member_says_so(root, kit):
    data = bytearray(zipped({"a.txt": "words"}))
    data[data.index(b"PK\1\2") + 8] |= 1
    (root / "a.zip").write_bytes(data)
    assert "encrypted" in failure(kit, "read", path="a.zip/a.txt").message


def test_a_zip_bomb_is_refused_unopened(root, kit):
    data = bytearray(zipped({"a.txt": "0" * 1000}))
    at = data.index(b"PK\1\2") + 24
    data[at : at + 4] = (3 << 30).to_bytes(4, "little")
    (root / "a.zip").write_bytes(data)
    error = failure(kit, "read", path="a.zip/a.txt")
    assert (error.kind, "zip bomb" in error.message) == ("too_large", True)


def test_an_empty_archive(root, kit):
    (root / "a.zip").write_bytes(zipped({}))
    reply = kit.read("a.zip")
    assert ("archive" in header(reply), labels(reply)) == (True, [])


def test_a_program_that_only_mentions_zip_is_no_archive(root, kit):
    (root / "tool").write_bytes(b"\x7fELF" + zipped({}) + bytes(100))
    assert "archive" not in header(kit.read("tool"))


@pytest.mark.parametrize(("method", "suffix"), [(93, "zst"), (95, "xz")])
def test_newer_zip_methods(root, kit, method, suffix):
    (root / "a.zip").write_bytes(zipped_raw(b"a", b"hello\n", COMPRESSORS[suffix](b"hello\n"), method))
    assert texts(kit.read("a.zip/a")) == ["hello"]


def test_a_method_that_is_not_read_is_named(root, kit):
    (root / "a.zip").write_bytes(zipped_raw(b"a", b"hello\n", b"?", 98))
    assert "PPMd" in failure(kit, "read", path="a.zip/a").message


def test_deflate64_as_7_zip_writes_it(root):
    chance = random.Random(0)
    far = chance.randbytes(25_000).hex().encode()  # repeats beyond the reach of plain deflate
    data = far * 6 + chance.randbytes(150_000) + bytes(300_000)
    (root / "a").write_bytes(data)
    run("7zz a -mm=Deflate64 a.zip a", folder=root)
    assert Sandbox([root]).open_file("a.zip/a").read_all() == data


def test_deflate64_with_its_longest_kind_of_match(root, kit):
    # A last block of fixed codes: "a", length code 285 with 16 extra bits, distance 1, the end.
    bits = "110" + "10010001" + "11000101" + f"{996:016b}"[::-1] + "00000" + "0000000"
    (root / "a.zip").write_bytes(zipped_raw(b"a", b"a" * 1000, int(bits[::-1], 2).to_bytes(6, "little"), 9))
    assert texts(kit.read("a.zip/a")) == ["a" * 1000]


@pytest.mark.parametrize("options", ["v7", "gnu -S", "posix -S", "posix -S --sparse-version=0.0"])
def test_old_sparse_and_hard_linked_members_as_gnu_tar_writes_them(root, options):
    if b"GNU" not in run("tar --version").stdout:
        pytest.skip("tar is not GNU tar")
    with (root / "a").open("wb") as file:
        for index in range(1, 9):
            file.seek(index * 70_000)
            file.write(b"island %d\n" % index)
        file.truncate(700_000)
    (root / "b").hardlink_to(root / "a")
    run(f"tar --format={options} -cf packed a b", folder=root)
    for name in "ab":
        member = Sandbox([root]).open_file(f"packed/{name}")
        assert b"".join(member.blocks(size=9973)) == (root / "a").read_bytes()


@pytest.mark.parametrize("rule", ["*.pem", "keys/", "/a.tar/keys/id.pem"])
def test_a_hard_link_does_not_get_round_a_deny_rule(root, kit, rule):
    links = {"d/one": "./keys/id.pem", "two": "d/one", "out": "../a.tar"}
    (root / "a.tar").write_bytes(tarred({"keys/id.pem": b"secret"}, links, tarfile.LNKTYPE))
    assert texts(kit.read("a.tar/two")) == ["secret"]
    kit = Toolkit(root, deny=[rule])
    for name in links:
        error = failure(kit, "read", path=f"a.tar/{name}")
        assert (error.kind, "id.pem" in error.message) == ("denied", False)
    assert (labels(kit.search("secret")), "6 B" in kit.find("a.tar")) == ([], False)


NAMES = {
    "gb18030": ["会议记录.txt"],
    "cp932": ["予定表.csv", "ソフト一覧.txt"],
    "cp949": ["회의록.txt", "매출 보고서.csv"],
    "cp950": ["會議記錄.txt", "功能說明.txt"],
    "cp866": ["Отчёт за год.txt"],
    "cp1251": ["Договор поставки.txt"],
    "cp852": ["Příliš žluťoučký.txt"],
    "cp1252": ["Résumé français.txt"],
}


@pytest.mark.parametrize("codec", NAMES)
@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_names_in_a_code_page(root, kit, kind, codec):
    names = NAMES[codec]
    in_tar = tarred({name: name.encode() for name in names}, format=tarfile.GNU_FORMAT, encoding=codec)
    (root / "a").write_bytes(in_tar if kind == "tar" else zipped_in(codec, names))
    reply = kit.find("a")
    assert labels(reply) == sorted(f"a/{name}" for name in names)
    assert f"names in {codec} (guessed)" in header(reply)
    assert texts(kit.read(f"a/{names[0]}")) == names[:1]


@pytest.mark.parametrize("codec", ["utf-8", "cp437"])
def test_names_in_utf_8_or_the_default_of_zip_need_no_remark(root, kit, codec):
    (root / "a").write_bytes(zipped_in(codec, ["Grüße.txt"]))
    assert kit.find("a").splitlines()[:2] == ["a · archive · entries 1-1", "a/Grüße.txt\t11 B"]


@pytest.mark.parametrize(("made_for", "shown"), [(b"__.txt", "報告.txt"), (b"renamed", "__.txt")])
def test_the_unicode_path_field_holds_while_its_checksum_does(root, kit, made_for, shown):
    field = struct.pack("<BI", 1, zlib.crc32(made_for)) + "報告.txt".encode()
    (root / "a").write_bytes(
        zipped_raw(b"__.txt", b"x", b"x", 0, b"up" + struct.pack("<H", len(field)) + field)
    )
    assert labels(kit.find("a")) == [f"a/{shown}"]
