import gzip
import mailbox

import pytest
from replies import failure, follow, hits, joined, labels, rows, texts
from samples.documents import mail_of
from samples.mail import letter, mbox_of

from lookonly import Toolkit, readFile

FACTS = "2026-03-03 09:30 · Zoë <zoe@example.com> · "


@pytest.mark.parametrize(("name", "pack"), [("Inbox", bytes), ("a.mbox.gz", gzip.compress)])
def test_an_mbox_is_a_folder_of_decoded_messages(kit, root, name, pack):
    (root / name).write_bytes(pack(mbox_of(letter("one", "Größe"), letter("give written notice"))))
    paths = [f"{name}/000001.eml", f"{name}/000002.eml"]
    for listing in (kit.read(name), kit.find(name), kit.outline(name)):
        assert labels(listing) == paths
        assert "Größe" in texts(listing)[0]
    assert texts(kit.find(name))[0].endswith(FACTS + "Größe")
    (hit,) = hits([kit.search("written notice")])
    assert hit.path == paths[1]
    assert texts(kit.read(hit.path, hit.part, start=hit.number)) == ["give written notice"]
    assert kit.read(f"{name}/2") == kit.read(paths[1])
    assert failure(kit, "read", path=f"{name}/3").kind == "not_found"


def test_its_lines_are_there_for_text_mode_and_for_readfile(kit, root):
    (root / "a.mbox").write_bytes(data := mbox_of(letter("one"), letter("two")))
    assert texts(kit.read("a.mbox", mode="text")) == data.decode().splitlines()
    assert readFile({"filePath": "a.mbox"}, root=root)["content"] == data.decode()


def test_an_attachment_is_a_path_beneath_its_message(kit, root):
    (root / "a.mbox").write_bytes(mbox_of(mail_of("see", a_txt=b"deep")))
    assert texts(kit.read("a.mbox/000001.eml/a.txt")) == ["deep"]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_from_in_a_text_does_not_begin_a_message(kit, root, line_end):
    data = mbox_of(
        letter("From 9:30 on\nwe sail\n", cte="7bit"), letter("From here on\nNote: b\n", cte="7bit")
    )
    (root / "a.mbox").write_bytes(data.replace(b">From here", b"From here").replace(b"\n", line_end))
    assert len(rows(kit.find("a.mbox"))) == 2
    assert texts(kit.read("a.mbox/1"))[-2:] == ["From 9:30 on", "we sail"]
    assert texts(kit.read("a.mbox/2"))[-2:] == ["From here on", "Note: b"]


def test_no_message_is_lost_or_repeated_where_blocks_meet(root):
    one = b"From a@example.com Tue Mar  3 09:30:00 2026\nSubject: %d\n\n%b\n\n"
    sizes = [2**20 - len(one % (0, b"")) + shift for shift in (-1, 1, 1, 1, -30)] + [9] * 60
    (root / "a").write_bytes(b"".join(one % (at, b"x" * size) for at, size in enumerate(sizes)))
    listed = joined(follow(Toolkit(root, budget=1000), "find", path="a"))
    assert [text.split(" · ")[-1] for _, text in listed] == list(map(str, range(len(sizes))))


def test_a_short_name_does_not_get_past_a_deny_rule(root):
    (root / "a.mbox").write_bytes(mbox_of(letter("one")))
    assert failure(Toolkit(root, deny=["*.eml"]), "read", path="a.mbox/1").kind == "denied"


@pytest.mark.parametrize(
    "text",
    [
        f"From {'3f' * 20} Mon Sep 17 00:00:00 2001\nFrom: Ann <a@example.com>\nSubject: [PATCH] x\n\n---\n",
        "From the top\nSubject: none\n",
    ],
)
def test_a_patch_and_prose_stay_text(kit, root, text):
    (root / "series.mbox").write_text(text)
    assert texts(kit.read("series.mbox")) == text.splitlines()


def test_a_maildir_lists_its_messages_and_they_are_decoded(kit, root):
    box = mailbox.Maildir(root / "Mail")
    box.add(letter("one"))
    box.add(b"From: Bo\nSubject: Bare\nContent-Transfer-Encoding: base64\n\nd3JpdHRlbiBub3RpY2U=\n")
    for listing in (kit.read("Mail"), kit.find("Mail")):
        assert FACTS + "Rates" in listing
        assert "Bo · Bare" in listing
    assert "Subject: Rates" in kit.outline("Mail")
    assert [hit.text for hit in hits([kit.search("written notice")])] == ["written notice"]
