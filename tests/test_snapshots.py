"""A few replies, byte for byte. After a change that is meant, rewrite them with `make snapshots`."""

import json
import os
import re
from pathlib import Path

from samples import PHRASE, all_samples

from lookonly import Toolkit

SNAPSHOTS = Path(__file__).with_name("snapshots.txt")
TABLES = ("orders.csv", "orders.jsonl", "ledger.xlsx", "ledger.sqlite")
CALLS = [
    *(("read", {"path": name, "start": 2, "limit": 2}) for name in TABLES),
    *(("outline", {"path": name}) for name in TABLES),
    *(("query", {"path": name, "sql": "FROM t LIMIT 2"}) for name in TABLES),
    ("read", {"path": "orders.csv", "part": "price", "limit": 2}),
    ("read", {"path": "ledger.sqlite", "part": "Orders.goods", "limit": 2}),
    ("outline", {"path": "ledger.sqlite", "part": "Depots"}),
    ("outline", {"path": "cart.py"}),
    ("read", {"path": "cart.py", "part": "receipt"}),
    ("read", {"path": "order.csv"}),
    ("search", {"pattern": PHRASE}),
    ("search", {"pattern": "absent|missing"}),
]


def test_replies_are_as_recorded(root):
    for name in (*TABLES, "cart.py"):
        (root / name).write_bytes(all_samples()[name](PHRASE))
    with Toolkit(root) as kit:
        text = "".join(
            f">>> {tool} {json.dumps(given)}\n{kit.call(tool, given)}\n\n" for tool, given in CALLS
        )
    text = re.sub(r"[\d.]+ KB", "N KB", text)  # the libraries that write the samples change their sizes
    if os.environ.get("LOOKONLY_SNAPSHOTS"):
        SNAPSHOTS.write_text(text, "utf-8")
    assert text == SNAPSHOTS.read_text("utf-8")
