"""Every built-in format, as plain data. Where several rows fit a file, the earlier is asked first."""

from lookonly._fs.files import suffix_of
from lookonly._views.spec import FormatSpec as Spec

_ZIP = (b"PK\x03\x04",)
_OLE = (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",)
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN = "application/vnd.oasis.opendocument."
_YAML, _TOML, _JSON, _XML = (f"application/{name}" for name in ("yaml", "toml", "json", "xml"))

# fmt: off
FORMATS = (
    Spec("PDF", "pdf", ".pdf", "application/pdf", (b"%PDF-",)),
    Spec("PNG", "image", ".png", "image/png", (b"\x89PNG\r\n\x1a\n",)),
    Spec("JPEG", "image", ".jpg .jpeg", "image/jpeg", (b"\xff\xd8\xff",)),
    Spec("GIF", "image", ".gif", "image/gif", (b"GIF87a", b"GIF89a")),
    Spec("WebP", "image", ".webp", "image/webp", (b"WEBP",), offset=8),
    Spec("TIFF", "image", ".tif .tiff", "image/tiff", (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    Spec("AVIF", "image", ".avif", "image/avif", (b"ftypavif", b"ftypavis"), offset=4),
    Spec("HEIC", "image", ".heic .heif .hif", "image/heic", (b"ftypheic", b"ftypheix", b"ftypmif1"),
         offset=4),
    Spec("SQLite", "sqlite", ".db .sqlite .sqlite3", "application/vnd.sqlite3", (b"SQLite format 3\0",),
         has_tables=True),
    Spec("Parquet", "parquet", ".parquet .pq", "application/vnd.apache.parquet", (b"PAR1", b"PARE"),
         has_tables=True),

    # Data and models. `readFile` knows no media type for those that give none.
    Spec("DuckDB", "duckdb", ".duckdb .ddb", "application/x-duckdb", (b"DUCK",), offset=8, has_tables=True),
    Spec("Arrow", "arrow", ".arrow .arrows .feather .ipc", "application/vnd.apache.arrow.file", (b"ARROW1",),
         by_name=True, has_tables=True),
    Spec("Avro", "avro", ".avro", None, (b"Obj\1",), has_tables=True),
    Spec("ORC", "orc", ".orc", None, (b"ORC",), has_tables=True),
    Spec("Stata", "statistics", ".dta", None, (b"<stata_dta>",), by_name=True, has_tables=True),
    Spec("SPSS", "statistics", ".sav .zsav", None, (b"$FL2", b"$FL3"), has_tables=True),
    Spec("SAS", "statistics", ".sas7bdat .xpt", None, (b"HEADER RECORD*******LIB",), by_name=True,
         has_tables=True),
    Spec("NPY", "npy", ".npy", "application/x-npy", (b"\x93NUMPY",), has_tables=True),
    Spec("HDF5", "hdf5", ".h5 .hdf5 .h5ad .nc4", "application/x-hdf5", (b"\x89HDF\r\n\x1a\n",)),
    Spec("MATLAB 7.3", "hdf5", "", None, (b"MATLAB 7.3 MAT-file",)),
    Spec("NetCDF", "netcdf", ".nc", None, (b"CDF\1", b"CDF\2", b"CDF\5")),
    Spec("safetensors", "safetensors", ".safetensors", None, (b"\0\0\0\0{",), offset=4, by_name=True),
    Spec("GGUF", "gguf", ".gguf", None, (b"GGUF",)),
    Spec("pickle", "pickle", ".pkl .pickle .joblib", None, (b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5"),
         by_name=True),

    # Containers, and the formats that come in them.
    Spec("ZIP", None, ".zip", "application/zip", (*_ZIP, b"PK\x05\x06")),
    Spec("JAR", None, ".jar", "application/java-archive", _ZIP),
    Spec("TAR", None, ".tar", "application/x-tar", (b"ustar",), offset=257),
    Spec("OLE", None, "", "application/x-ole-storage", _OLE),
    Spec("Outlook", "email", ".msg .oft", "application/vnd.ms-outlook", _OLE),
    Spec("XLSX", "spreadsheet", ".xlsx", _OFFICE + "spreadsheetml.sheet", _ZIP, has_tables=True),
    Spec("ODS", "spreadsheet", ".ods", _OPEN + "spreadsheet", _ZIP, has_tables=True),
    Spec("XLS", "spreadsheet", ".xls .xlt", "application/vnd.ms-excel", _OLE, has_tables=True),
    Spec("other workbooks", "spreadsheet", ".xlsm .xltx .xltm .xlsb .ots", None, _ZIP, has_tables=True),
    Spec("PPTX", "slides", ".pptx", _OFFICE + "presentationml.presentation", _ZIP),
    Spec("ODP", "slides", ".odp", _OPEN + "presentation", _ZIP),
    Spec("PPT", "slides", ".ppt .pps .pot", "application/vnd.ms-powerpoint", _OLE),
    Spec("other slides", "slides", ".pptm .ppsx .potx .otp", None, _ZIP),
    Spec("DOCX", "document", ".docx", _OFFICE + "wordprocessingml.document", _ZIP),
    Spec("ODT", "document", ".odt", _OPEN + "text", _ZIP),
    Spec("EPUB", "document", ".epub", "application/epub+zip", _ZIP),
    Spec("DOC", "document", ".doc .dot", "application/msword", _OLE),
    Spec("RTF", "document", ".rtf", "application/rtf", (b"{\\rtf1", b"{\\rtf0", b"{\\rtf\\")),
    Spec("other documents", "document", ".docm .dotx .dotm .ott", None, _ZIP),
    Spec("NPZ", "npy", ".npz", None, _ZIP),
    Spec("PyTorch", "pickle", ".pt .ckpt", None, _ZIP),

    # Audio and video.
    Spec("QuickTime", "media", "", "video/quicktime", (b"ftypqt",), offset=4),
    Spec("MP4", "media", "", "video/mp4", (b"ftyp",), offset=4),
    Spec("Matroska", "media", "", "video/x-matroska", (b"\x1aE\xdf\xa3",)),
    Spec("WAV", "media", "", "audio/wav", (b"WAVE",), offset=8),
    Spec("MP3", "media", "", "audio/mpeg", (b"ID3",)),
    Spec("FLAC", "media", "", "audio/flac", (b"fLaC",)),
    Spec("Ogg", "media", "", "audio/ogg", (b"OggS",)),
    Spec("other media", "media", ".mp3 .aif .aiff .wma .wav .flac .ogg .opus .m4a .mp4 .mov .mkv .webm", None,
         (b"0&\xb2u\x8ef\xcf\x11",), by_name=True),

    # Text.
    Spec("email", "email", ".eml", "message/rfc822", converts=True),
    Spec("mailbox", None, ".mbox", converts=True),
    Spec("notebook", "notebook", ".ipynb", converts=True),
    Spec("Markdown", "markdown", ".md .markdown .mdx", "text/markdown"),
    Spec("reStructuredText", "rst", ".rst"),
    Spec("YAML", "yaml", ".yaml .yml", _YAML, read_mode="yaml"),
    Spec("TOML", "toml", ".toml", _TOML, read_mode="toml"),
    Spec("HTML", "html", ".html .htm .xhtml",
         openings=(b"<!doctype html", b"<html", b"<table", b"<meta", b"<style", b"<div")),
    Spec("XML", "xml", ".xml .xsd .xsl .xslt .rss .atom .plist .pom .csproj .kml .gpx .wsdl .xaml", _XML,
         openings=(b"<?xml",), read_mode="xml"),
    Spec("SVG", "xml", ".svg", "image/svg+xml", read_mode="xml"),
    Spec("JSON", "json", ".json .jsonc .geojson .har", _JSON, openings=(b"{", b"["), has_tables=True,
         read_mode="json"),
    Spec("JSONL", "json", ".jsonl .ndjson", "application/jsonl", has_tables=True, read_mode="jsonl"),
    Spec("JSON for tools", "json", ".map .webmanifest", _JSON, read_mode="json"),
    Spec("Python", "code", ".py .pyi .pyw"),
    Spec("JavaScript", "code", ".js .mjs .cjs .jsx", "text/javascript"),
    Spec("TypeScript", "code", ".ts .mts .cts", "text/plain"),
    Spec("TSX", "code", ".tsx"),
    Spec("Go", "code", ".go"),
    Spec("Rust", "code", ".rs"),
    Spec("Java", "code", ".java"),
    Spec("C", "code", ".c"),
    Spec("C/C++ header", "code", ".h"),
    Spec("C++", "code", ".cc .cpp .cxx .hh .hpp .hxx"),
    Spec("C#", "code", ".cs"),
    Spec("Ruby", "code", ".rb .rake"),
    Spec("PHP", "code", ".php"),
    Spec("Kotlin", "code", ".kt .kts"),
    Spec("Swift", "code", ".swift"),
    Spec("shell", "code", ".sh .bash .zsh", openings=(b"#!",)),
    Spec("CSV", "csv", ".csv", "text/csv", openings=(b"",), loose_suffixes=".txt .dat .xls .xlsx",
         has_tables=True, read_mode="csv"),
    Spec("TSV", "csv", ".tsv .tab", "text/tab-separated-values", has_tables=True, read_mode="csv"),
    Spec("PSV", "csv", ".psv", "text/csv", has_tables=True, read_mode="csv"),

    # Types that are only named.
    Spec("icon", None, "", "image/vnd.microsoft.icon", (b"\0\0\1\0",)),
    Spec("gzip", None, "", "application/gzip", (b"\x1f\x8b",)),
    Spec("bzip2", None, "", "application/x-bzip2", (b"BZh",)),
    Spec("xz", None, "", "application/x-xz", (b"\xfd7zXZ\0",)),
    Spec("zstd", None, "", "application/zstd", (b"\x28\xb5\x2f\xfd",)),
    Spec("7z", None, "", "application/x-7z-compressed", (b"7z\xbc\xaf\x27\x1c",)),
    Spec("RAR", None, "", "application/vnd.rar", (b"Rar!\x1a\x07",)),
    Spec("ELF", None, "", "application/x-elf", (b"\x7fELF",)),
    Spec("Mach-O", None, "", "application/x-mach-binary", (b"\xcf\xfa\xed\xfe",)),
    Spec("PE", None, "", "application/vnd.microsoft.portable-executable", (b"MZ",)),
    Spec("WebAssembly", None, "", "application/wasm", (b"\0asm",)),
    Spec("Java class", None, "", "application/java-vm", (b"\xca\xfe\xba\xbe",)),
    Spec("WOFF", None, "", "font/woff", (b"wOFF",)),
    Spec("WOFF2", None, "", "font/woff2", (b"wOF2",)),
    Spec("OpenType", None, "", "font/otf", (b"OTTO",)),
    Spec("TrueType", None, "", "font/ttf", (b"\0\1\0\0\0",)),

    # Last, since two letters are the weakest signature.
    Spec("BMP", "image", ".bmp", "image/bmp", (b"BM",)),
)
# fmt: on

UNKNOWN = Spec("unknown", None, "", "application/octet-stream")
_BY_SUFFIX = {suffix: spec for spec in FORMATS for suffix in spec.suffixes.split()}


def by_suffix(name: str) -> Spec:
    """Return the format that a file's name claims."""
    return _BY_SUFFIX.get(suffix_of(name), UNKNOWN)


def suffixes_of(*modules: str) -> tuple[str, ...]:
    return tuple(suffix for suffix, spec in _BY_SUFFIX.items() if spec.module in modules)


def by_signature(head: bytes) -> Spec:
    """Return the format that a file's first bytes show. For an Office file, that is its container."""
    return next((spec for spec in FORMATS if spec.media_type and spec.signs(head)), UNKNOWN)
