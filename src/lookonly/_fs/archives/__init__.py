"""ZIP and TAR archives as folders. Nothing is unpacked to disk."""

from lookonly._core.cache import CACHE
from lookonly._fs.archives import tar, zip
from lookonly._fs.archives.tree import ArchiveFolder, arranged
from lookonly._fs.compression import decompressed
from lookonly._fs.files import File
from lookonly._fs.folders import Folder


def archive_kind(file: File) -> str | None:
    """Return "zip" or "tar" if that is what the file's content is."""
    if tar.is_tar(file) and not file.head.startswith(zip.ENTRY):
        return "tar"
    return "zip" if zip.is_zip(file) else None


def open_archive(file: File, parent: Folder) -> Folder | None:
    """Open a file of `parent` as a folder, or return None if it is not an archive."""
    stored_name = file.path.rpartition("/")[2]
    file = decompressed(file)
    kind = archive_kind(file)
    if kind is None:
        return None
    nesting = parent.nesting_inside(file)
    members = zip.members if kind == "zip" else tar.members
    contents, file.known_size = CACHE.get(
        (file.key, "archive"), lambda: (arranged(members(file)), file.size), lambda made: made[0].size * 800
    )
    folder = ArchiveFolder(file, contents.tree, file.path, (*parent.parts, stored_name), parent, nesting)
    if contents.code_page:
        folder.remarks = (f"names in {contents.code_page} (guessed)",)
    return folder
