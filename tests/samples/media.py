"""Samples of audio and video: a WAV file from Python's library, and the rest from ffmpeg, if it is there."""

import shutil
import subprocess
import wave

from samples.datasets import in_memory, on_disk


def wav_of(frames):
    def write(buffer):
        with wave.open(buffer, "wb") as sound:
            sound.setparams((2, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(4 * frames))

    return in_memory(write)


def recording_of(container, title, seconds=0.2):
    picture = ["-f", "lavfi", "-i", "color=s=32x16:r=5"] if container in ("mp4", "matroska") else []
    sound = ["-f", "lavfi", "-i", "sine=r=8000", "-t", str(seconds), "-metadata", f"title={title}"]
    command = ["ffmpeg", "-v", "error", *picture, *sound, "-bitexact", "-f", container]
    return on_disk(lambda path: subprocess.run([*command, path], check=True))


_FROM_FFMPEG = {
    "tone.mp3": lambda _phrase: recording_of("mp3", "A tone"),
    "tone.flac": lambda _phrase: recording_of("flac", "A tone"),
    "clip.mp4": lambda _phrase: recording_of("mp4", "A clip"),
    "clip.mkv": lambda _phrase: recording_of("matroska", "A clip"),
}
SAMPLES = {"tone.wav": lambda _phrase: wav_of(400), **(_FROM_FFMPEG if shutil.which("ffmpeg") else {})}
