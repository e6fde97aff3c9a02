"""Runs one tool, or the server, as the command line asks."""

import argparse
import errno
import gc
import os
import sys
from typing import Any, NoReturn

import lookonly
from lookonly._context import Privilege
from lookonly._core.errors import LookError
from lookonly._core.limits import DEFAULT_BUDGET
from lookonly._frontends.cli.options import (
    help_text,
    is_flag,
    operator_parser,
    shell_command,
    tool_arguments,
    tool_help,
)
from lookonly._toolkit import Session, Toolkit, default_privileges, own_process
from lookonly.tool_loader import load_tool

_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # a pipe has a legacy code page
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        # A closed pipe means that the reader has what it wanted.
        status = 0 if error.errno in _CLOSED_PIPE else 1
        if status:
            print(f"lookonly: {error.strerror or error}", file=sys.stderr)
        # Without this, Python would try the rest of the output again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        status = 130
    gc.freeze()  # the last collections would be a tenth of a short run
    sys.exit(status)


def _run(words: list[str]) -> int:
    parser = operator_parser()
    cut = words.index("--") if "--" in words else len(words)
    options, rest = parser.parse_known_args(words[:cut])
    name, *rest = rest + words[cut:] or [""]
    if options.version:
        print(f"lookonly {lookonly.__version__}")
        return 0
    if options.log:
        from lookonly._frontends.cli.log import log_to_stderr

        log_to_stderr()
    if options.help or name in ("", "help"):
        return _help(parser, options, rest[0] if name == "help" and rest else name)
    if name == "serve":
        return _serve(parser, options, [word for word in rest if word != "--"])
    if options.http:
        parser.error("--http goes with serve")
    if name == "readFile" and options.tools is None:
        options.tools = [name]
    with _toolkit(parser, options, options.root or ["."]) as kit:
        session = Session(kit)
        tool = session.tool(name)
        if tool is None:
            error = None if name.startswith("-") else kit.call(name).error
            parser.error(
                error.message if error else f"there is no option {name}. A tool's flags follow its name."
            )
        session.bounds_json = options.budget is not None
        return _show(session, options, name, tool_arguments(tool, rest))


def _help(parser: argparse.ArgumentParser, options: argparse.Namespace, topic: str) -> int:
    try:
        everything = Toolkit(privileges=~Privilege(0), tools_dir=options.tools_dir)
    except LookError as error:
        parser.error(error.message)
    tool = load_tool(topic) if topic == "readFile" else Session(everything).tool(topic)
    asked = options.help or topic
    text = tool_help(tool) if tool else help_text(parser, everything.tools)
    print(text, end="", file=sys.stdout if asked else sys.stderr)
    return 0 if asked else 2


def _toolkit(parser: argparse.ArgumentParser, options: argparse.Namespace, roots: list[str]) -> Toolkit:
    privileges = default_privileges(True, options.kernel is not None)
    for grant in options.grant:
        privileges |= grant
    if options.tools_dir is None:
        own_process()
    # Python caches the bytecode of what it imports. If we are installed inside a root, that would change it.
    home = os.path.realpath(sys.prefix) + os.sep
    if any(home.startswith(os.path.join(os.path.realpath(root), "")) for root in roots):
        sys.dont_write_bytecode = True
    try:
        return Toolkit(
            *roots,
            kernel=options.kernel,
            python=options.python,
            privileges=privileges,
            deny=options.deny,
            tools=options.tools,
            tools_dir=options.tools_dir,
            budget=DEFAULT_BUDGET if options.budget is None else options.budget,
            timeout=options.timeout,
            mask=not options.no_mask,
        )
    except (LookError, ValueError) as error:
        parser.error(getattr(error, "message", str(error)))


def _serve(parser: argparse.ArgumentParser, options: argparse.Namespace, folders: list[str]) -> int:
    if strangers := list(filter(is_flag, folders)):
        parser.error(f"unrecognized arguments: {' '.join(strangers)}")
    roots = folders + options.root
    if not roots:
        parser.error("serve needs the folder that it may read: lookonly serve DIR")
    from lookonly._frontends import mcp

    fit_host = options.budget is None
    if options.http is None:
        if sys.stdin.isatty():
            print("lookonly is waiting for an MCP host on stdin. Ctrl-C ends it.", file=sys.stderr)
        wire = mcp.claim_stdio()  # before the operator's tools load, as they may print
        with _toolkit(parser, options, roots) as kit:
            mcp.serve_stdio(kit, wire, fit_host=fit_host)
        return 0
    token = os.environ.pop("LOOKONLY_TOKEN", "").strip()  # not for our subprocesses
    if not token:
        parser.error("--http needs a bearer token: set LOOKONLY_TOKEN to a long random string")
    host, _, port = options.http.rpartition(":")
    if not (port.isascii() and port.isdigit() and int(port) < 65536):
        parser.error(f"--http takes PORT or HOST:PORT, not {options.http}")
    with _toolkit(parser, options, roots) as kit:
        try:
            mcp.serve_http(kit, host.strip("[]") or "127.0.0.1", int(port), token, fit_host=fit_host)
        except OSError as error:
            print(f"lookonly: cannot listen on {options.http}: {error.strerror}", file=sys.stderr)
            return 1
    return 0


def _show(session: Session, options: argparse.Namespace, name: str, arguments: dict[str, Any]) -> int:
    """Print a reply, or with --all every page of it: exactly, unless a person is looking."""
    progress = None
    if sys.stderr.isatty():
        from lookonly._frontends.cli.terminal import ProgressLine

        progress = ProgressLine()
    while True:
        try:
            reply = session.call(name, arguments, progress)
        finally:
            if progress:
                progress.clear()
        is_json = reply.startswith('{"success"')
        stream = sys.stderr if reply.error and not is_json else sys.stdout
        text: str = reply
        if stream.isatty():
            from lookonly._frontends.cli.terminal import for_terminal

            tool = session.tool(reply.next[0]) if reply.next and not options.all else None
            text = for_terminal(
                reply, shell_command(options, tool, reply.next[1]) if tool and reply.next else None
            )
        stream.flush()
        stream.buffer.write(text.encode("utf-8", "backslashreplace") + b"\n")
        stream.buffer.flush()
        if not (options.all and reply.next):
            return 1 if reply.error else 0
        name, arguments = reply.next
