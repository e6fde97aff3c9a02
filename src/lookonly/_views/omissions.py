"""What a view or a table leaves out or guesses, as data that every tool passes on."""

from typing import NamedTuple


class Omission(NamedTuple):
    """`str` of it is the note that a reply shows.

    Attributes:
        what: A sentence that says what was left out or guessed.
        call: A sentence that names the call which shows it, or overrules the guess.
        unread: If text is left out, a few words for its kind, such as "scanned text". A search names
            these among what it did not look through.
        where: The part that it concerns, where the reply does not already say.
    """

    what: str
    call: str = ""
    unread: str = ""
    where: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.where and f"{self.where}:", self.what, self.call)))
