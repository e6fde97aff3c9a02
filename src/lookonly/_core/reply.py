"""What a tool returns."""

from typing import Any, NamedTuple, Self

from lookonly._core.errors import LookError

END = "[end]"


class Image(NamedTuple):
    """A picture, encoded and sized for a model."""

    data: bytes
    mime_type: str


class Reply(str):
    """A tool's answer: the text itself, and what a program needs to know about it.

    Attributes:
        next: The tool and arguments that continue the reply, or None at the end.
        image: The picture that goes with the text (`.data`, `.mime_type`), or None.
        error: The `LookError` that the text reports, or None.
    """

    next: tuple[str, dict[str, Any]] | None
    image: Image | None
    error: LookError | None

    def __new__(
        cls,
        text: str = "",
        *,
        next: tuple[str, dict[str, Any]] | None = None,
        image: Image | None = None,
        error: LookError | None = None,
    ) -> Self:
        reply = super().__new__(cls, text)
        reply.next = next
        reply.image = image
        reply.error = error
        return reply
