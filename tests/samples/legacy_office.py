"""The least of the binary Word and PowerPoint formats that a reader needs."""

import struct

_FREE, _END, _TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD


def ole(streams):
    """A compound file of up to three streams, each padded to avoid the mini stream."""
    links, body, entries = [_TABLE, _END], b"", [_entry("Root Entry", 5, _FREE, 1, _END, 0)]
    ordered = sorted(streams.items(), key=lambda stream: (len(stream[0]), stream[0].upper()))
    for number, (name, data) in enumerate(ordered, 1):
        data = data.ljust(max(4096, -(-len(data) // 512) * 512), b"\0")
        entries.append(
            _entry(name, 2, number + 1 if number < len(streams) else _FREE, _FREE, len(links), len(data))
        )
        links += [*range(len(links) + 1, len(links) + len(data) // 512), _END]
        body += data
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, _END, 0, _END, 0, 0
    )
    table = struct.pack(f"<{len(links)}I", *links)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + b"".join(entries).ljust(512, b"\0") + body


def _entry(name, kind, right, child, start, size):
    spelled = name.encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", spelled, len(spelled) + 2, kind, 1, _FREE, right, child, start, size)


def sprm(code, value):
    """A property modifier. Its code says how long its operand is."""
    if isinstance(value, bytes):
        return struct.pack("<HH", code, len(value) + 1) + value
    return struct.pack("<H", code) + value.to_bytes((1, 1, 2, 4, 2, 2)[code >> 13], "little")


def plex(positions, records=b""):
    return struct.pack(f"<{len(positions)}I", *positions) + records


def doc_of(paragraphs, encrypted=False, tables=None, other_stories=()):
    """A paragraph is a text, or its modifiers and then its runs, each a text and modifiers, with its mark.

    `tables` are by their place in the header. `other_stories` are the lengths of those after the body.
    """
    paragraphs = [(b"", (each + "\r", b"")) if isinstance(each, str) else each for each in paragraphs]
    text, runs, marks = "", [], []
    for modifiers, *own in paragraphs:
        for words, look in own:
            text += words
            runs.append((1024 + 2 * len(text), bytes([len(look)]) + look))
        modifiers = b"\0\0" + modifiers + b"\0" * (len(modifiers) % 2)
        marks.append((1024 + 2 * len(text), bytes([0, len(modifiers) // 2]) + modifiers))
    main = bytearray(1024) + text.encode("utf-16-le")
    main += bytes(-len(main) % 512)
    pieces = plex([0, len(text)], struct.pack("<HIH", 0, 1024, 0))
    tables = {33: b"\x02" + struct.pack("<I", len(pieces)) + pieces, **(tables or {})}
    for place, stretches, size in ((12, runs, 1), (13, marks, 13)):
        pages = [stretches[at : at + 4] for at in range(0, len(stretches), 4)]
        edges = [1024, *(page[-1][0] for page in pages)]
        tables[place] = plex(edges, plex(range(len(main) // 512, len(main) // 512 + len(pages))))
        main += b"".join(
            _formatting_page(start, page, size) for start, page in zip(edges, pages, strict=False)
        )
    struct.pack_into("<HH2xH2xH", main, 0, 0xA5EC, 0xC1, 0x409, 0x1204 | 0x100 * encrypted)
    main[76 : 80 + 4 * len(other_stories)] = plex([len(text) - sum(other_stories), *other_stories])
    stream = b""
    for place, data in tables.items():
        struct.pack_into("<II", main, 154 + 8 * place, len(stream), len(data))
        stream += data
    return ole({"WordDocument": bytes(main), "1Table": stream})


def _formatting_page(start, stretches, entry_size):
    entries = b"".join(bytes([50 * (index + 1)]).ljust(entry_size, b"\0") for index in range(len(stretches)))
    parts = [plex([start, *(end for end, _ in stretches)], entries), *(data for _, data in stretches)]
    return b"".join(part.ljust(100, b"\0") for part in parts).ljust(511, b"\0") + bytes([len(stretches)])


def ppt_shape(box, text, style=b"", numbering=b""):
    """A text box. `box` is its left, top, right and bottom."""
    words = (
        _record(3999, struct.pack("<I", 4)) + _record(4000, text.encode("utf-16-le")) + _record(4001, style)
    )
    extension = _record(0xF011, _record(5003, _record(4012, numbering)), 15)
    return _record(
        0xF004, _record(0xF00F, struct.pack("<4i", *box)) + extension + _record(0xF00D, words, 15), 15
    )


def ppt_table(box, cells):
    own = _record(0xF122, struct.pack("<HI", 0x39F, 1), 0x13) + _record(0xF00F, struct.pack("<4i", *box))
    return _record(0xF003, _record(0xF004, own, 15) + b"".join(cells), 15)


def ppt_of(slides, shapes=()):
    """Each slide is a title and its text, and has the same shapes."""
    listing = b"".join(
        _record(1011, struct.pack("<5I", number, 0, 2, 254 + number, 0))
        + b"".join(
            _record(3999, struct.pack("<I", role)) + _record(4000, text.encode("utf-16-le"))
            for role, text in enumerate(slide)
        )
        for number, slide in enumerate(slides, 2)
    )
    stream, offsets = _record(1000, _record(4080, listing, 15), 15), [0]
    for _ in slides:
        offsets.append(len(stream))
        drawing = _record(1036, _record(0xF002, _record(0xF003, b"".join(shapes), 15), 15), 15)
        stream += _record(1006, _record(1007, bytes(24), 2) + drawing, 15)
    directory = len(stream)
    stream += _record(6002, struct.pack(f"<{len(offsets) + 1}I", 1 | len(offsets) << 20, *offsets))
    user = _record(4086, struct.pack("<3I2H2B2x", 20, 0xE391C05F, len(stream), 0, 0x3F4, 3, 0))
    stream += _record(4085, struct.pack("<IHBB4I2H", 256, 0, 0, 3, 0, directory, 1, len(offsets) + 1, 1, 0))
    return ole({"PowerPoint Document": stream, "Current User": user})


def _record(kind, content, version=0):
    return struct.pack("<HHI", version, kind, len(content)) + content
