"""Hands a picture to an agent framework in the form that it shows to the model.

Each framework has a form of its own, and turns any other into text. So the framework is recognised
by its call, and only when a reply has a picture; nothing is imported that is not loaded already.
"""

import base64
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from lookonly._core.reply import Image, Reply

# What stands between a framework and its tool, besides the standard library.
_GO_BETWEENS = frozenset({"lookonly", "pydantic", "anyio"})


def for_caller(reply: Reply) -> Any:
    """Return the reply as it is, unless it has a picture and a known framework asked for it."""
    if reply.image is None:
        return reply
    form = _FORMS.get(_calling_package())
    return form(str(reply), reply.image) if form else reply


def _calling_package() -> str:
    frame: FrameType | None = sys._getframe()
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in _GO_BETWEENS and package not in sys.stdlib_module_names:
            return package
        frame = frame.f_back
    # The Agents SDK runs a tool as the whole of a thread, so it shows only in the thread's context.
    current_trace = getattr(sys.modules.get("agents"), "get_current_trace", None)
    return "agents" if current_trace and current_trace() is not None else ""


def _pydantic_ai(text: str, image: Image) -> Any:
    return [text, sys.modules["pydantic_ai"].BinaryContent(data=image.data, media_type=image.mime_type)]


def _langchain(text: str, image: Image) -> Any:
    picture = {"type": "image", "base64": _base64(image), "mime_type": image.mime_type}
    return [{"type": "text", "text": text}, picture]


def _openai_agents(text: str, image: Image) -> Any:
    picture = {"type": "image", "image_url": f"data:{image.mime_type};base64,{_base64(image)}"}
    return [{"type": "text", "text": text}, picture]


def _anthropic(text: str, image: Image) -> Any:
    source = {"type": "base64", "media_type": image.mime_type, "data": _base64(image)}
    return [{"type": "text", "text": text}, {"type": "image", "source": source}]


def _llm(text: str, image: Image) -> Any:
    llm = sys.modules["llm"]
    return llm.ToolOutput(text, attachments=[llm.Attachment(type=image.mime_type, content=image.data)])


def _base64(image: Image) -> str:
    return base64.b64encode(image.data).decode()


_FORMS: dict[str, Callable[[str, Image], Any]] = {
    "agents": _openai_agents,
    "anthropic": _anthropic,
    "langchain_core": _langchain,
    "llm": _llm,
    "pydantic_ai": _pydantic_ai,
}
