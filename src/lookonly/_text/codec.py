"""How a file is decoded, and on what grounds."""

from typing import NamedTuple


class Encoding(NamedTuple):
    """How a file is decoded.

    Attributes:
        codec: A Python codec that neither expects nor strips a byte-order mark.
        basis: "given" by the caller, "mark", "valid" as UTF-8, "declared" in the file, or "guessed".
        mark: The length of the byte-order mark.
        rival: Another codec that fits almost as well and gives different text.
    """

    codec: str
    basis: str
    mark: int = 0
    rival: str | None = None

    def __str__(self) -> str:
        if self.rival:
            return f'{self.codec} (guessed; if wrong, try encoding="{self.rival}")'
        remark = {"guessed": " (guessed)", "declared": " (declared)"}.get(self.basis, "")
        return self.codec + (" with BOM" if self.mark else remark)
