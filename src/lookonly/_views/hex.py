"""Bytes as the lines of a hex dump."""

from collections.abc import Iterator

from lookonly._fs import File
from lookonly._views.view import first_number

_PRINTABLE = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))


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
