"""The command on a real pseudo-terminal."""

import os
import re
import shlex
import signal
import subprocess

import pytest
from replies import follow, rows
from servers import COMMAND, heed_ctrl_c

from lookonly import Toolkit

pty = pytest.importorskip("pty")

COLOUR = re.compile(r"\x1b\[\d+m")
SLOW_TOOL = """
import asyncio, os
async def run():
    while not os.path.exists("go"):
        await asyncio.sleep(0.01)
    return "finished"
"""


class Terminal:
    def __init__(self, root, *words, stdout=None, **variables):
        self._screen, device = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, words)],
            cwd=root,
            env=environment,
            stdin=device,
            stdout=stdout or device,
            stderr=device,
            preexec_fn=heed_ctrl_c,
        )
        os.close(device)
        self._shown = b""

    def wait_for(self, text):
        while text.encode() not in self._shown:
            self._shown += os.read(self._screen, 65536)

    def finish(self):
        """All that was shown, with the terminal's own CRLF turned back into LF."""
        try:
            while data := os.read(self._screen, 65536):
                self._shown += data
        except OSError:  # how Linux says that the other end has closed
            pass
        os.close(self._screen)
        self.process.wait()
        return self._shown.decode().replace("\r\n", "\n")


def test_a_reply_is_coloured_unless_the_user_declines(kit, root):
    (root / "a.txt").write_text("one\n\ttwo\n")
    coloured = Terminal(root, "read", "a.txt").finish()
    assert "\x1b[32m1\x1b[0m\tone" in coloured
    assert COLOUR.sub("", coloured) == kit.read("a.txt") + "\n"
    assert Terminal(root, "read", "a.txt", NO_COLOR="1").finish() == kit.read("a.txt") + "\n"


def test_content_names_and_errors_cannot_control_the_terminal(root):
    name = "\x1b]0;title\x07.txt"
    (root / name).write_text("plain " * 50 + "\n\x1b[2Jgone\rover\x08\x9b31m\u202eevil\n", encoding="utf-8")
    shown = [Terminal(root, *words).finish() for words in (["read", name], ["find"], ["read", name + "x"])]
    plain = COLOUR.sub("", "".join(shown))
    assert r"\x1b[2Jgone␍over\x08\x9b31m\u202eevil" in plain
    assert all(character.isprintable() or character in "\t\n" for character in plain)


@pytest.mark.parametrize(
    ("words", "tool", "arguments"),
    [
        (["read", "--", "-it's here.txt"], "read", {"path": "-it's here.txt"}),
        (["search", "$X *", "--ignore-case"], "search", {"pattern": "$X *", "ignore_case": True}),
    ],
)
def test_the_footer_is_the_next_shell_command(root, tmp_path, words, tool, arguments):
    (root / "-it's here.txt").write_text("".join(f"{number} costs $x * 2\n" for number in range(100)))
    expected = follow(Toolkit(root, budget=1000), tool, **arguments)
    assert len(expected) > 1
    words = ["--root", "root", "--budget", "1000", "--timeout", "45", *words]
    for page in expected:
        shown = Terminal(tmp_path, *words, NO_COLOR="1").finish().rstrip("\n")
        assert rows(shown) == rows(page)
        footer = shown.rpartition("\n")[2]
        if page.next:
            assert footer.startswith("[next] lookonly --root root --budget 1000 --timeout 45 ")
            words = shlex.split(footer)[2:]
    assert footer == "[end]"


def test_all_shows_no_footer_but_the_last(root):
    (root / "a.txt").write_text("one\ntwo\nthree\n")
    shown = Terminal(root, "read", "a.txt", "--limit", 1, "--all", NO_COLOR="1").finish()
    assert "[next]" not in shown and shown.endswith("3\tthree\n[end]\n")


def test_a_long_call_shows_progress_on_stderr_and_clears_it(root, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_TOOL)
    terminal = Terminal(root, "--tools-dir", tmp_path, "slow", stdout=subprocess.PIPE)
    terminal.wait_for("running…")
    (root / "go").touch()
    assert terminal.finish().endswith("…\r\x1b[K")
    assert terminal.process.communicate()[0] == b"finished\n"


def test_ctrl_c_ends_a_long_call_quietly(root, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_TOOL)
    terminal = Terminal(root, "--tools-dir", tmp_path, "--timeout", 600, "slow")
    terminal.wait_for("running…")
    terminal.process.send_signal(signal.SIGINT)
    assert terminal.finish().endswith("…\r\x1b[K")
    assert terminal.process.returncode == 130
