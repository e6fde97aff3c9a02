"""Copies shop/ to a new folder and gives it a git history. The manual's commands run in such a copy.

The commits have fixed dates, so their ids are the same wherever they are made.
"""

import sys
from pathlib import Path

from dulwich.repo import Repo

SHOP, FIRST_VERSION = Path(__file__).with_name("shop"), Path(__file__).with_name("shop-v1")
AUTHOR = b"Shop <shop@example.com>"
FIRST_COMMIT_TIME = 1_767_603_600  # 2026-01-05 09:00 UTC
WEEK = 7 * 24 * 3600


def make_shop(folder):
    cart = (SHOP / "cart.py").read_text("utf-8")
    unrounded = cart.replace("round(sum(self.prices) * (1 + TAX), 2)", "sum(self.prices) * (1 + TAX)")
    first = {path.name: path.read_bytes() for path in (*SHOP.iterdir(), *FIRST_VERSION.iterdir())}
    commits = [
        ("Open the shop", {**first, "cart.py": unrounded.replace(" * (1 + TAX)", "").encode()}),
        ("Charge tax", {"cart.py": unrounded.encode()}),
        ("Revise the terms", {"terms.pdf": (SHOP / "terms.pdf").read_bytes()}),
        ("Correct a sale", {"sales.xlsx": (SHOP / "sales.xlsx").read_bytes()}),
    ]
    folder.mkdir(parents=True)
    with Repo.init(folder, default_branch=b"main") as repo:
        ids = [commit(repo, *each, FIRST_COMMIT_TIME + week * WEEK) for week, each in enumerate(commits)]
        repo.refs[b"refs/tags/v1"] = ids[0]
    (folder / "cart.py").write_bytes(cart.encode())  # the change that is not committed
    return folder


def commit(repo, message, files, time):
    for name, content in files.items():
        Path(repo.path, name).write_bytes(content)
    tree = repo.get_worktree()
    tree.stage(list(files))
    return tree.commit(
        message.encode(), AUTHOR, AUTHOR, commit_timestamp=time, commit_timezone=0, sign=False, no_verify=True
    )


if __name__ == "__main__":
    make_shop(Path(sys.argv[1]))
