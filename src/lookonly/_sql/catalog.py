"""From a name in SQL to open files. Runs in the caller, the only side that can open anything."""

import re
from contextlib import ExitStack, suppress
from itertools import islice

from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.wording import listed, shortened
from lookonly._formats.opening import delta_files, live_files, view_or_archive
from lookonly._formats.recognition import queried_view
from lookonly._formats.registry import UNKNOWN, by_signature, by_suffix
from lookonly._fs import File, Folder, Sandbox
from lookonly._fs.files import FileChanged, suffix_of
from lookonly._fs.prefetch import prefetching
from lookonly._fs.spelling import is_absolute
from lookonly._fs.walk import Omissions, Walk
from lookonly._sql.readers import FOR_ANY_FORMAT
from lookonly._views.spec import FormatSpec
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.table import Options, Table
from lookonly._views.view import NotATable, TextView, View

_MOST_FILES = 10_000
_MOST_HELD_OPEN = 100
_MOST_LISTED = 200
_OBEYED_HERE = (*FOR_ANY_FORMAT, "encoding", "sheet")
_FOR_UNITING = ("filename", "hive_partitioning", "union_by_name")
_DEEPER = "** goes into subfolders."
_MAGIC = r"[*?\[]|\{.*,.*\}"


class Catalog(ExitStack):
    """The tables under one `path`. Leaving it closes their files, and raises if any of them changed."""

    def __init__(self, sandbox: Sandbox, path: str) -> None:
        super().__init__()
        self._sandbox = sandbox
        self._held = 0
        self._file: File | None = None
        self._glob: str | None = None
        self.omissions = Omissions()
        self.notes: list[str] = []
        try:
            self._folder, node = self._open(path)
        except LookError as error:
            if error.kind != "not_found" or not re.search(_MAGIC, path):
                raise
            self._folder, node, self._glob = sandbox.roots[0], sandbox.roots[0], path
        if isinstance(node, File):
            self._file = node
        else:
            self._folder = node
        self.path = self._glob or node.path

    @property
    def is_folder(self) -> bool:
        return self._file is None and self._glob is None

    def remarks(self) -> list[str]:
        """Return what a glob left out."""
        return [*self.omissions.notes(), *self.notes]

    def names(self) -> list[str]:
        """Return the tables that are here, as FROM takes them."""
        if self._file is not None:
            return [table.name or "t" for table in queried_view(self._file).tables()]
        if self._glob is not None:
            return ["t"]
        prefix = len(self._folder.path_of(""))
        files = (
            folder.path_of(name)[prefix:]
            for depth in (1, 4)
            for folder, name, kind in islice(Walk(self._folder, depth=depth, ignored=depth == 1), 20_000)
            if kind != "folder" and _has_table_suffix(name) and (depth == 1) == (folder is self._folder)
        )
        return list(islice(files, _MOST_LISTED))

    def tables(self, name: str, options: Options) -> list[Table]:
        """Return what a name stands for: a table of the file at `path`, or files by path or glob."""
        if re.match("[A-Za-z][A-Za-z0-9]+://", name) and not is_absolute(name):
            raise LookError("denied", f"{shortened(name, 200)} is a URL. query reads only files in the root.")
        if self._glob is not None and name.lower() == "t":
            return self._files(self._glob, options)
        if self._file is not None:
            view = _view_of(self._file, options)
            is_own = name.lower() in ("t", self._file.name.lower().partition(".")[0])
            if is_own and "sheet" in options:
                return [_table_in(view, "", options)]
            if view.listed_table(name) or (not is_own and "." not in name and view.unlisted_table(name)):
                return [_table_in(view, name, options)]
            if is_own:
                return [_table_in(view, "", options)]
        if self.is_folder and name.lower() == "t" and (lake := self._delta(self._folder, options)):
            return lake
        if re.search(f"[./]|{_MAGIC}", name):
            return self._files_here_or_from_root(name, options)
        return self._by_stem(name, options)

    def _by_stem(self, name: str, options: Options) -> list[Table]:
        entries = [entry for entry, kind in self._folder.entries() if kind != "folder"]
        named = [entry for entry in entries if entry == name] or [
            entry
            for entry in entries
            if entry.lower().startswith(name.lower() + ".") and _has_table_suffix(entry)
        ]
        if len(named) == 1 and (self.is_folder or named == [name]):
            return self._files(self._folder.path_of(named[0]), options)
        if self.is_folder and (name, "folder") in self._folder.entries():
            return self._files(self._folder.path_of(name), options)
        hint = did_you_mean(name, self.names())
        if self.is_folder:
            hint += f" path is a folder, so name a file or a glob: FROM {literal('*.csv')}."
        raise LookError("bad_argument", f'there is no table "{shortened(name, 200)}".{hint}')

    def _files_here_or_from_root(self, name: str, options: Options) -> list[Table]:
        here = name if is_absolute(name) else self._folder.path_of("") + name
        try:
            return self._files(here, options)
        except LookError as error:
            if error.kind != "not_found" or here == name:
                raise
            missing = error
        try:
            return self._files(name, options)
        except LookError as error:
            raise missing if error.kind == "not_found" else error from None

    def _files(self, path: str, options: Options) -> list[Table]:
        """Open a file or a glob, which may go on with a sheet, a table or a JSON Pointer."""
        steps = path.split("/")
        failures = []
        for length in range(len(steps), max(len(steps) - 20, 0), -1):
            if length < len(steps) and not suffix_of(steps[length - 1]):
                continue
            try:
                found = self._matches("/".join(steps[:length]), "/".join(steps[length:]), options)
            except LookError as error:
                if error.kind != "not_found":
                    raise
                failures.append(error)
            else:
                if found:
                    return found
        raise failures[-1]

    def _matches(self, path: str, part: str, options: Options) -> list[Table]:
        try:
            _, node = self._open(path)
        except LookError as error:
            if error.kind != "not_found" or not re.search(_MAGIC, path):
                raise
            return self._globbed(path, part, options)
        if isinstance(node, File):
            return [_table_in(_view_of(node, options), part, options)]
        if part:
            return []
        if lake := self._delta(node, options):
            return lake
        example = literal(node.path_of("") + "*.csv")
        raise LookError(
            "bad_argument", f"{node.path} holds files. Name one, or several by a glob: {example}."
        )

    def _delta(self, folder: Folder, options: Options) -> list[Table]:
        """Return the current files of the Delta table that a folder is, if it is one."""
        paths, note = delta_files(self._sandbox, folder) or ([], "")
        if len(paths) > _MOST_FILES:
            raise LookError("too_large", f"{folder.path} has over {_MOST_FILES:,} files. Glob some of them.")
        tables = []
        for path in paths:
            if (found := self._view(path, "file", options)) is None:
                raise LookError("bad_format", f"the log of {folder.path} names {path}, which is no file.")
            tables.append(_table_in(found[0], "", options))
            tables[-1].is_globbed = True
        self.notes += [note] if note and note not in self.notes else []
        return tables

    def _globbed(self, glob: str, part: str, options: Options) -> list[Table]:
        steps = glob.split("/")
        fixed = next((at for at, step in enumerate(steps) if re.search(_MAGIC, step)), 0)
        _, top = self._open("/".join(steps[:fixed]) or ("/" if fixed else "."))
        if not isinstance(top, Folder):
            raise LookError("not_found", f"{top.path} is a file: nothing lies under it.")
        depth = None if "**" in glob else len(steps) - fixed
        pattern = "/" + "/".join(steps[fixed:])
        # Data is often kept out of git, so ignore rules do not apply.
        walk = Walk(top, glob=pattern, depth=depth, ignored=True, omissions=self.omissions)
        matches = (
            (folder.path_of(name), kind)
            for folder, name, kind in walk
            if kind != "folder" and not name.startswith(("._", "~$"))  # left by macOS and Excel
        )
        kinds = dict(islice(matches, 5 * _MOST_FILES + 1))
        paths, notes = live_files(self._sandbox, list(kinds))
        self.notes += [each for each in notes if each not in self.notes]
        is_open_ended = glob.endswith("*")
        members = [path for path in paths if not is_open_ended or _may_be_table(path)]
        if len(members) > _MOST_FILES or len(kinds) > 5 * _MOST_FILES:
            raise LookError("too_large", f"{glob} matches over {_MOST_FILES:,} files. Narrow it.")
        ahead = prefetching(top, members, self._entry_at)
        views = {path: found for path in ahead if (found := self._view(path, kinds[path], options))}
        # Any text can be read as a table, so a README beside data files is told from them by its format.
        wanted = {view.kind for view, is_data in views.values() if is_data and is_open_ended}
        tables: list[Table] = []
        for path in paths:
            try:
                if path in views and (not wanted or views[path][0].kind in wanted):
                    tables.append(_table_in(views.pop(path)[0], part, options))
                    tables[-1].is_globbed = True
                    vars(tables[-1].file).pop("head", None)
                    continue
            except NotATable:
                pass
            self.omissions.add("unreadable", "that the glob matches but that cannot be read as a table", path)
        if not tables:
            raise LookError(
                "not_found",
                " ".join([f"no table file matches {shortened(glob, 200)}.", *(notes or [_DEEPER])]),
            )
        return tables

    def _entry_at(self, path: str) -> tuple[Folder, str] | None:
        with suppress(LookError):
            parent, node = self._sandbox.locate(path)
            return (parent, node.name) if isinstance(node, File) else None
        return None

    def _view(self, path: str, kind: str, options: Options) -> tuple[View, bool] | None:
        """Return the view of a glob's match, and whether its name or signature is that of a table."""
        try:
            _, node = self._open(path)
            if isinstance(node, File):
                found = _view_of(node, options), _has_table_suffix(path) or by_signature(node.head).has_tables
                del node.head  # a cached 64 KB, and there may be thousands of files
                return found
        except LookError:
            if kind == "file":
                raise
        return None

    def _open(self, path: str) -> tuple[Folder, File | Folder]:
        """Open a file for the rest of the call. An archive opens as a folder."""
        parent, node = self._sandbox.locate(path)
        if isinstance(node, Folder):
            return parent, node
        self._held += 1
        if self._held > _MOST_HELD_OPEN and node.fd is not None:
            with node:
                node = _Reopened(self._sandbox, node)
        self.enter_context(node)
        inside = view_or_archive(node, parent)
        return parent, inside if isinstance(inside, Folder) else node


class _Reopened(File):
    """A file that is opened again for each read, so that a large glob does not use up the descriptors."""

    def __init__(self, sandbox: Sandbox, file: File) -> None:
        super().__init__(file.path, file.name, file.key, file.mtime, file.size)
        self.sibling = file.sibling
        self._sandbox = sandbox

    def read_at(self, offset: int, count: int) -> bytes:
        with self._sandbox.open_file(self.path) as file:
            if (file.mtime, file.size) != (self.mtime, self.size):
                raise FileChanged(self.path)
            return file.read_at(offset, count)


def _view_of(file: File, options: Options) -> View:
    view = queried_view(file, encoding=options.get("encoding"))
    if "encoding" in options and not isinstance(view, TextView):
        raise LookError("bad_argument", f"{file.path} is {view.kind}, which takes no encoding.")
    return view


def _table_in(view: View, part: str, options: Options) -> Table:
    """Return the view's main table, or the sheet, table or value that `part` names."""
    if part and options.get("sheet", part).lower() != part.lower():
        raise LookError("bad_argument", f'"{shortened(part, 200)}" and sheet= name two tables. Keep one.')
    part = options.get("sheet", part)
    table = (view.listed_table(part) or view.unlisted_table(part)) if part else view.main_table()
    if table is not None:
        if unknown := [name for name in options if name not in (*table.options, *_OBEYED_HERE)]:
            known = listed([*table.options, *FOR_ANY_FORMAT])
            raise LookError(
                "bad_argument", f"{table.label} is {table.kind}, which takes no {unknown[0]}, only {known}."
            )
        return table.with_options({name: options[name] for name in options if name not in _FOR_UNITING})
    path, names = view.file.path, [each.name for each in view.tables() if each.name]
    if not view.tables():
        raise NotATable(view)
    if not names:
        raise LookError("not_found", f'{path} is one table: it has no "{shortened(part, 200)}" inside.')
    hint = f"{did_you_mean(part, names)} It holds {listed(names, 60)}."
    raise LookError("bad_argument", f'{path} has no table "{shortened(part, 200)}".{hint}')


def _has_table_suffix(name: str) -> bool:
    return _claimed(name).has_tables


def _may_be_table(name: str) -> bool:
    return _claimed(name).has_tables or _claimed(name) is UNKNOWN


def _claimed(name: str) -> FormatSpec:
    return by_suffix(re.sub(r"\.(?:gz|bz2|xz|zstd?)$", "", name.rpartition("/")[2]))
