"""What a search did not look through, and why it may have found nothing."""

from lookonly._core.errors import LookError
from lookonly._fs import Folder
from lookonly._fs.files import FileChanged
from lookonly._fs.walk import Omissions
from lookonly._search.pattern import Pattern
from lookonly._views.view import Content, Section, View

_LOOKS_LIKE_REGEX = ("|", ".*", ".+", "\\", "^", "$", "]+", "]*", "(?")
_ALWAYS_NAMED = ("unreadable", "partly searched")


class Coverage(Omissions):
    def passes_over(self, view: View, in_folder: bool) -> bool:
        """Whether a file has no text to search, in which case it is counted."""
        if view.is_picture and not view.sections(None):
            self.add("binary", "as pictures (the ocr extra reads their text)", view.file.path)
        elif view.is_binary and in_folder:
            self.add("binary", "as binary (give one as path to search its bytes)", view.file.path)
        else:
            return False
        return True

    def add_link(self, folder: Folder, name: str) -> None:
        self.add("linked", "as links or special files (give one as path)", folder.path_of(name))

    def add_failure(self, error: LookError, path: str) -> None:
        if isinstance(error, FileChanged):
            self.add("unreadable", "as changed during the search (try again)", path)
        else:
            self.add("unreadable", "as unreadable (read one to learn why)", path)

    def load(self, view: View, section: Section) -> Content:
        """Return a section's content, and count what it leaves out."""
        content = section.load()
        where = f"{view.file.path} {section.name or ''}".strip()
        unread = dict.fromkeys(each.unread for each in content.omissions if each.unread)
        for kind in unread:
            self.add("partly searched", f"for {kind}", where)
        if content.remarks and not unread and next(content.lines.read(), None) is None:
            self.add("without text", "without text (read one to learn why)", where)
        return content

    def remarks(self, has_hits: bool) -> list[str]:
        """One line. Beside hits, the header's counts will do for what an agent expects to be left out."""
        brief = self.brief(_ALWAYS_NAMED if has_hits else None)
        return [f"not searched: {brief}"] if brief else []


def advice_on(pattern: Pattern) -> list[str]:
    """Name the arguments that could turn no match into one."""
    advice = []
    if not pattern.is_regex and any(sign in pattern.text for sign in _LOOKS_LIKE_REGEX):
        advice.append("the pattern was taken literally (regex=true reads it as a regex)")
    if pattern.could_span_lines:
        advice.append("a match had to lie in one line (multiline=true lifts that)")
    if not pattern.is_regex and len(pattern.text.split()) > 3:
        advice.append("ranked=true needs no exact wording")
    if not pattern.ignores_case and pattern.text.lower() != pattern.text.upper():
        advice.append("ignore_case=true lets any case match")
    return advice
