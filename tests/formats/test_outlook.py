import struct

import pytest
from compressed_rtf import compress
from replies import CORPORA, failure, hits, labels, needs_corpora, texts
from samples.documents import mail_of, picture_of
from samples.mail import item, msg_of

from lookonly import Toolkit

SUBJECT, PLAIN, RTF, HTML, DATA, NAME, MEDIA_TYPE = 0x0037, 0x1000, 0x1009, 0x1013, 0x3701, 0x3707, 0x370E


@pytest.fixture
def read(kit, root):
    def read(properties, **children):
        (root / "a.msg").write_bytes(msg_of(properties, **children))
        return kit.read("a.msg")

    return read


def test_it_reads_as_an_email_does(read):
    sender = {0x0C1A: "Zoë", 0x0C1F: "/O=CORP/CN=ZOE", 0x5D01: "zoe@example.com"}
    recipients = [{0x3001: "Bo", 0x3003: "bo@example.com", 0x0C15: 1}, {0x3001: "Cy", 0x0C15: 2}]
    sent = (1_000_000_000 + 11_644_473_600) * 10**7
    assert texts(read({**sender, 0x0039: sent, SUBJECT: "日本", PLAIN: "a\r\nb"}, recipients=recipients)) == [
        "From: Zoë <zoe@example.com>",
        "To: Bo <bo@example.com>",
        "Cc: Cy",
        "Date: Sun, 09 Sep 2001 01:46:40 +0000",
        "Subject: 日本",
        "",
        "a",
        "b",
    ]


def test_a_tree_search_finds_its_text_whatever_its_name(kit, root):
    (root / "saved").write_bytes(msg_of({PLAIN: "give written notice"}))
    (hit,) = hits([kit.search("written notice")])
    assert texts(kit.read(hit.path, hit.part, start=hit.number)) == ["give written notice"]


def test_text_mode_shows_the_headers_that_it_arrived_with(kit, read):
    read({0x007D: "Received: from a\r\n by b\r\nContent-Type: text/html\r\n\r\n", PLAIN: "x"})
    assert "Received: from a by b" in texts(kit.read("a.msg", mode="text"))


@pytest.mark.parametrize(
    ("text", "codec", "declared"),
    [
        ("Привет", "cp1251", {0x3FFD: 1251}),
        ("Привет", "cp1251", {0x3FDE: 20866}),
        ("見積書", "cp932", {0x3FF1: 0x0411}),
        ("café", "cp1252", {0x3FDE: 65001}),
    ],
)
def test_an_old_message_is_read_in_its_code_page(read, text, codec, declared):
    spelled = bytearray(text.encode(codec))
    reply = read({**declared, SUBJECT: spelled, PLAIN: spelled}, attachments=[{NAME: spelled, DATA: b""}])
    assert texts(reply) == [f"Subject: {text}", f"Attachments: {text}", "", text]


def test_html_is_shown_as_markdown(read):
    html = "<table><tr><th>Цена<th>B<tr><td>1<td>2</table>".encode("koi8-r")
    assert "| Цена | B |" in texts(read({PLAIN: "Цена B 1 2", HTML: html, 0x3FDE: 20866}))


def test_html_inside_compressed_rtf_is_recovered(read):
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fswiss Arial;}{\f1\fnil\fcharset128 Gothic;}}"
        rb"{\*\generator x;}{\*\htmltag64 <p>}\htmlrtf {\b only RTF\htmlrtf0 caf\'e9 \u8364?5 \{x\} C:\\a "
        rb"\htmlrtf{\f1\htmlrtf0\'93\'fa\'96\{\htmlrtf}\htmlrtf0  "
        rb'{\*\mhtmltag84 <a href="cid:1">}{\*\htmltag84 <a href="https://example.com/">}pay'
        rb"{\*\htmltag92 </a>}\htmlrtf }\htmlrtf0}"
    )
    line = texts(read({RTF: compress(rtf)}))[-1]
    assert line == r"café €5 {x} C:\a 日本 [pay](https://example.com/)"


def test_rich_text_keeps_its_table(read):
    rows = (
        rb"\trowd\cellx900\cellx1800\intbl %b\cell %b\cell\row" % row for row in [(b"A", b"B"), (b"1", b"2")]
    )
    assert "| 1 | 2 |" in texts(read({PLAIN: "A B 1 2", RTF: compress(rb"{\rtf1\ansi%b}" % b"".join(rows))}))


def test_attachments_and_embedded_messages_are_paths(kit, read):
    inner = item({SUBJECT: "Re: a/b", PLAIN: "older"}, 24, attachments=[{NAME: "n.txt", DATA: b"deep"}])
    read({PLAIN: "see"}, attachments=[{NAME: "ü.png", DATA: picture_of("PNG")}, {DATA: inner}])
    assert labels(kit.outline("a.msg")) == ["message", "ü.png", "Re: a-b.eml"]
    assert kit.read("a.msg/ü.png").image.data == picture_of("PNG")
    assert "older" in texts(kit.read("a.msg/Re: a-b.eml"))
    assert texts(kit.read("a.msg/Re: a-b.eml/n.txt")) == ["deep"]


def test_a_signed_message_shows_what_was_signed(read):
    signed = b"Content-Type: multipart/signed; boundary=s\n\n--s\n%b\n--s--\n" % mail_of("agreed")
    assert "agreed" in texts(read({}, attachments=[{MEDIA_TYPE: "multipart/signed", DATA: signed}]))


@pytest.mark.parametrize(
    "attachment",
    [
        {NAME: "smime.p7m", DATA: bytes.fromhex("308006092a864886f70d010703a080")},
        {NAME: "message.rpmsg", MEDIA_TYPE: "application/x-microsoft-rpmsg-message", DATA: b"\0"},
    ],
)
def test_an_encrypted_message_says_so_to_read_and_search(kit, read, attachment):
    assert "is encrypted" in read({SUBJECT: "Pay"}, attachments=[attachment])
    assert "encrypted text" in kit.search("anything")


def test_an_item_that_is_no_letter_says_what_is_left_out(read):
    assert "IPM.Contact" in read({0x001A: "IPM.Contact", SUBJECT: "Bo"})


def test_a_damaged_message_is_refused(kit, root):
    whole = msg_of({PLAIN: "x" * 2000})
    at = whole.index("__substg1.0_1000".encode("utf-16-le")) + 120
    endless = whole[:at] + struct.pack("<I", 2**31) + whole[at + 4 :]
    for data in (whole[:700], whole[:-600], endless, msg_of({RTF: compress(rb"{\rtf1 abc}")[:-1] + b"?"})):
        (root / "a.msg").write_bytes(data)
        assert "truncated or corrupt Outlook message" in failure(kit, "read", path="a.msg").message


@needs_corpora
def test_a_real_message_reads_as_the_email_that_it_was_saved_from():
    kit = Toolkit(CORPORA)
    saved = texts(kit.read("hard-documents/fake-email-attachment.msg"))
    assert sorted(saved) == sorted(texts(kit.read("documents/unstructured/fake-email-attachment.eml")))
