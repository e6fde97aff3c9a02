"""Any file as a hex dump."""

from collections.abc import Iterable, Iterator

from lookonly._fs import File
from lookonly._views.view import Content, LinedView, Part, first_number

_PRINTABLE = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))

# Where a signature lies, the signature, and the media type that it shows.
_SIGNATURES = (
    (0, b"%PDF-", "application/pdf"),
    (0, b"\x89PNG\r\n\x1a\n", "image/png"),
    (0, b"\xff\xd8\xff", "image/jpeg"),
    (0, b"GIF8", "image/gif"),
    (8, b"WEBP", "image/webp"),
    (0, b"II*\0", "image/tiff"),
    (0, b"MM\0*", "image/tiff"),
    (0, b"\0\0\1\0", "image/vnd.microsoft.icon"),
    (4, b"ftypavif", "image/avif"),
    (4, b"ftypheic", "image/heic"),
    (4, b"ftypqt", "video/quicktime"),
    (4, b"ftyp", "video/mp4"),
    (0, b"\x1aE\xdf\xa3", "video/x-matroska"),
    (8, b"WAVE", "audio/wav"),
    (0, b"ID3", "audio/mpeg"),
    (0, b"fLaC", "audio/flac"),
    (0, b"OggS", "audio/ogg"),
    (0, b"PK\3\4", "application/zip"),
    (0, b"PK\5\6", "application/zip"),
    (257, b"ustar", "application/x-tar"),
    (0, b"\x1f\x8b", "application/gzip"),
    (0, b"BZh", "application/x-bzip2"),
    (0, b"\xfd7zXZ\0", "application/x-xz"),
    (0, b"\x28\xb5\x2f\xfd", "application/zstd"),
    (0, b"7z\xbc\xaf\x27\x1c", "application/x-7z-compressed"),
    (0, b"Rar!\x1a\x07", "application/vnd.rar"),
    (0, b"SQLite format 3\0", "application/vnd.sqlite3"),
    (8, b"DUCK", "application/x-duckdb"),
    (0, b"PAR1", "application/vnd.apache.parquet"),
    (0, b"ARROW1", "application/vnd.apache.arrow.file"),
    (0, b"\x89HDF\r\n\x1a\n", "application/x-hdf5"),
    (0, b"\x93NUMPY", "application/x-npy"),
    (0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "application/x-ole-storage"),
    (0, b"\x7fELF", "application/x-elf"),
    (0, b"\xcf\xfa\xed\xfe", "application/x-mach-binary"),
    (0, b"MZ", "application/vnd.microsoft.portable-executable"),
    (0, b"\0asm", "application/wasm"),
    (0, b"\xca\xfe\xba\xbe", "application/java-vm"),
    (0, b"wOFF", "font/woff"),
    (0, b"wOF2", "font/woff2"),
    (0, b"OTTO", "font/otf"),
    (0, b"\0\1\0\0\0", "font/ttf"),
    (0, b"BM", "image/bmp"),
)


def binary_type(head: bytes) -> str:
    """Name the media type of a file that is known not to be text."""
    matches = (name for offset, magic, name in _SIGNATURES if head.startswith(magic, offset))
    return next(matches, "application/octet-stream")


class HexLines:
    """Line N holds the 16 bytes from offset 16 × (N - 1)."""

    WIDTH = 16

    def __init__(self, file: File) -> None:
        self._file = file

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        number = first_number(self, start)
        for block in self._file.blocks((number - 1) * self.WIDTH, 4096):
            for at in range(0, len(block), self.WIDTH):
                data = block[at : at + self.WIDTH]
                characters = data.translate(_PRINTABLE).decode()
                line = f"{(number - 1) * self.WIDTH:08x}  {data.hex(' '):47}  {characters}"
                yield number, line[column - 1 :]
                number, column = number + 1, 1

    def count(self) -> int:
        return -(-self._file.size // self.WIDTH)


class BinaryView(LinedView):
    kind = "binary"

    def facts(self) -> list[str]:
        return [binary_type(self.file.head), "hex dump, 16 bytes a line"]

    def content(self) -> Content:
        return Content(HexLines(self.file))

    def outline(self, part: str | None) -> Iterable[Part]:
        if part is not None:
            raise self.no_such_part(part, ())
        return [Part(None, "not a format with parts; read shows a hex dump")]
