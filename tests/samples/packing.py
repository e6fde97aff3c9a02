"""Archives, compressed files and plain text in several encodings."""

import bz2
import gzip
import io
import lzma
import shutil
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib

import pytest

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMPRESSORS = {
    "gz": lambda data: gzip.compress(data, 1, mtime=0),
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": zstd.compress,
}


def run(command, data=b"", folder=None, check=True):
    """Run a packing program, or skip the test if it is not installed."""
    program, *arguments = command.split()
    if not (found := shutil.which(program)):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([found, *arguments], input=data, cwd=folder, capture_output=True, check=check)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name) if isinstance(name, str) else name, data, method)
    return buffer.getvalue()


def zipped_raw(name, data, packed, method, extra=b""):
    """A ZIP of one member, with a name, method or field that zipfile would not write."""
    facts = struct.pack("<5H3I", 20, 0, method, 0, 33, zlib.crc32(data), len(packed), len(data))
    facts += struct.pack("<2H", len(name), len(extra))
    local = b"PK\3\4" + facts + name + extra + packed
    central = b"PK\1\2\x14\0" + facts + bytes(14) + name + extra
    return local + central + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, 1, 1, len(central), len(local), 0)


def zipped_in(codec, names):
    """A ZIP whose names are in a code page, and do not say so. Each member holds its own name."""
    stand_ins = {f"{chr(65 + n)}".ljust(len(name.encode(codec)), "~"): name for n, name in enumerate(names)}
    data = zipped(stand_ins)
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(codec))
    return data


def tarred(members, links=None, link_type=tarfile.SYMTYPE, **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", **options) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
        for name, target in (links or {}).items():
            info = tarfile.TarInfo(name)
            info.type, info.linkname = link_type, target
            archive.addfile(info)
    return buffer.getvalue()


def prose(phrase, sentence="The quarterly report was filed on time."):
    lines = [f"{number}. {sentence}" for number in range(60)]
    lines.insert(45, phrase)
    return "\n".join(lines) + "\n"


def _encoded(codec, sentence, newline="\n"):
    return lambda phrase: prose(phrase, sentence).replace("\n", newline).encode(codec)


def _members(phrase):
    return {"docs/a.txt": prose("nothing").encode(), "docs/b.txt": prose(phrase).encode("utf-16")}


SAMPLES = {
    "plain.txt": lambda phrase: prose(phrase).encode(),
    "utf-16.txt": _encoded("utf-16", "Grüße aus Köln.", "\r\n"),
    "utf-16-be.txt": _encoded("utf-16-be", "Grüße aus Köln."),
    "utf-32.txt": _encoded("utf-32", "Grüße aus Köln."),
    "cp1252.txt": _encoded("cp1252", "Le garçon a commandé un café.", "\r\n"),
    "cp1251.txt": _encoded("cp1251", "Вчера мы ездили в город."),
    "shift-jis.txt": _encoded("shift_jis", "昨日は東京へ行きました。"),
    "gb18030.txt": _encoded("gb18030", "昨天我们去城里买了一本书。"),
    "iso-2022-jp.txt": _encoded("iso2022_jp", "昨日は東京へ行きました。"),
    "ebcdic.txt": _encoded("cp500", "The quarterly report was filed on time."),
    "old-mac.txt": _encoded("ascii", "The quarterly report was filed on time.", "\r"),
    **{
        f"app.log.{suffix}": lambda phrase, compress=compress: compress(prose(phrase).encode())
        for suffix, compress in COMPRESSORS.items()
    },
    "bundle.zip": lambda phrase: zipped(_members(phrase)),
    "bundle.tar": lambda phrase: tarred(_members(phrase)),
    "nested.tar.gz": lambda phrase: COMPRESSORS["gz"](tarred({"inner.whl": zipped(_members(phrase))})),
}
