"""Audio and video give their length, format and tags, and any binary a short first page."""

import random
import shutil

import pytest
from replies import follow, header, joined, notes, rows
from samples.media import recording_of, wav_of

from lookonly import Toolkit


def test_a_binary_has_a_short_first_page_unless_its_bytes_are_asked_for(root):
    (root / "a.bin").write_bytes(b"\0" + random.Random(1).randbytes(30_000))
    kit = Toolkit(root)
    assert len(kit.read("a.bin")) < 1000 < 19_000 < len(kit.read("a.bin", mode="bytes"))
    assert len(rows(kit.read("a.bin", limit=50))) == 50
    assert joined(follow(kit, "read", path="a.bin")) == joined(
        follow(kit, "read", path="a.bin", mode="bytes")
    )


def test_a_wav_file_whole_and_damaged(root):
    (root / "a.wav").write_bytes(wav_of(12_000))
    kit = Toolkit(root)
    assert "audio/wav · 1.5 s long · 8,000 Hz · 2 channels" in header(kit.read("a.wav"))
    (root / "b.wav").write_bytes((root / "a.wav").read_bytes()[:22])
    assert len(rows(kit.read("b.wav"))) == 2


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
@pytest.mark.parametrize(
    ("name", "fact"),
    [("a.mp3", "8,000 Hz"), ("a.flac", "8,000 Hz"), ("a.mp4", "32×16"), ("a.mkv", "32 wide · 16 high")],
)
def test_what_ffmpeg_writes(root, name, fact):
    container = name.removeprefix("a.").replace("mkv", "matroska")
    (root / name).write_bytes(recording_of(container, "Łódź at night", seconds=3))
    reply = Toolkit(root).outline(name)
    assert fact in header(reply)
    assert float(header(reply).partition(" s long")[0].split()[-1]) == pytest.approx(3, abs=0.3)
    assert "title: Łódź at night" in notes(reply)
