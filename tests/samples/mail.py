"""Outlook messages and mailboxes."""

import mailbox
import os
import struct
import tempfile
from email.message import EmailMessage
from pathlib import Path

_FREE, _END, _TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD


def compound_file(tree):
    """An OLE file of up to 60 KB, from nested dicts of streams that are each under 4 KB."""
    entries, mini, mini_links = [], bytearray(), []

    def add(name, node):
        entry = [name, 1 if isinstance(node, dict) else 2, _FREE, _FREE, _END, 0]
        entries.append(entry)
        if isinstance(node, dict):
            earlier = None
            for child in sorted(node, key=lambda each: (len(each), each.upper())):
                (earlier or entry)[2 if earlier else 3] = len(entries)
                earlier = add(child, node[child])
        elif node:
            assert len(node) < 4096
            entry[4:] = _chain(mini, mini_links, node, 64), len(node)
        return entry

    root = add("Root Entry", tree)
    body, links = bytearray(), [_TABLE]
    root[1], root[4], root[5] = 5, _chain(body, links, bytes(mini), 512), len(mini)
    mini_table = _chain(body, links, _table(mini_links), 512)
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, *rest)
        for name, kind, *rest in entries
    )
    first = _chain(body, links, directory, 512)
    counts = (1, first, 0, 4096, mini_table, len(_table(mini_links)) // 512, _END, 0, 0)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, *counts)
    return header.ljust(512, b"\xff") + _table(links) + body


def _chain(body, links, data, size):
    first, count = len(links), -(-len(data) // size)
    links += [*range(first + 1, first + count), _END]
    body += data.ljust(count * size, b"\0")
    return first


def _table(links):
    return struct.pack(f"<{len(links)}I", *links).ljust(-(-len(links) // 128) * 512, b"\xff")


def item(properties, header=8, recipients=(), attachments=()):
    """By its type, a value is Unicode, binary, an integer or a message. A bytearray is in a code page."""
    tree, fixed = {}, bytes(header)
    for tag, value in properties.items():
        if isinstance(value, int):
            fixed += struct.pack("<HHIQ", 64 if value >> 32 else 3, tag, 6, value)
        else:
            kind = {str: "001F", bytearray: "001E", bytes: "0102", dict: "000D"}[type(value)]
            tree[f"__substg1.0_{tag:04X}{kind}"] = value.encode("utf-16-le") if kind == "001F" else value
    for name, children in (("recip", recipients), ("attach", attachments)):
        tree |= {f"__{name}_version1.0_#{at:08X}": item(each) for at, each in enumerate(children)}
    return tree | {"__properties_version1.0": fixed}


def msg_of(properties, **children):
    return compound_file(item({0x001A: "IPM.Note", **properties}, 32, **children))


def letter(text, subject="Rates", cte="base64"):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.com>", subject
    message["Date"] = "Tue, 03 Mar 2026 09:30:00 +0100"
    message.set_content(text, cte=cte)
    return message


def mbox_of(*messages):
    """As the standard library writes one."""
    with tempfile.TemporaryDirectory() as folder:
        box = mailbox.mbox(path := Path(folder, "box"))
        for message in messages:
            box.add(message)
        box.close()
        return path.read_bytes().replace(os.linesep.encode(), b"\n")


SAMPLES = {
    "letter.msg": lambda phrase: msg_of({0x0037: "Rates", 0x0C1A: "Ann", 0x1000: f"Dear Bo,\r\n{phrase}"}),
    "letters.mbox": lambda phrase: mbox_of(letter("first"), letter(phrase)),
}
