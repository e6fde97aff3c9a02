"""What CSV and JSON share: DuckDB reads only UTF-8. Runs in the worker."""

from lookonly._formats.csv.rows import text_from
from lookonly._fs import File
from lookonly._fs.files import SliceFile
from lookonly._sql.scans import Scan
from lookonly._sql.source import Source
from lookonly._text import Text
from lookonly._worker.engine import Engine, Stream


class TextScan(Scan):
    """A source that is text in some encoding."""

    def __init__(self, engine: Engine, source: Source) -> None:
        super().__init__(engine, source)
        assert source.encoding is not None
        self.text = Text(source.file, source.encoding)

    def facts(self) -> list[str]:
        return [
            *super().facts(),
            str(self.text.encoding),
            *["some bytes show as \ufffd"] * bool(self.text.strays),
        ]

    def as_utf8(self, offset: int = 0) -> File | Stream:
        """Return the text from a character offset: the file's own bytes where they will do."""
        file, encoding = self.source.file, self.text.encoding
        if encoding.codec != "utf-8" or self.source.packing or self.learned.get("recoded"):
            return Stream(
                lambda: (chunk.encode("utf-8", "replace") for chunk in text_from(self.text, offset))
            )
        skipped = file.read_at(encoding.mark, 4 * offset).decode("utf-8", "surrogateescape")[:offset]
        start = encoding.mark + len(skipped.encode("utf-8", "surrogateescape"))
        return SliceFile(file, start, file.size - start, file.path, file.name, file.mtime)

    def _recode(self, message: str) -> bool:
        """Take to decoding the file ourselves, if DuckDB met bytes that are not UTF-8."""
        if self.learned.get("recoded") or not any(word in message.lower() for word in ("utf-8", "unicode")):
            return False
        self.learned["recoded"] = True
        return True
