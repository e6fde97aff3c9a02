"""Shows each tool at work, on the files in shop/, on lookonly's own source and on Python's library."""

import json
from pathlib import Path

from lookonly import Toolkit

settings = {"retries": 3, "db": {"host": "localhost", "password": "hunter2"}}
shop = "examples/shop"
calls = [
    ("find", {"path": shop}),
    ("read", {"path": f"{shop}/export.csv"}),
    ("read", {"path": f"{shop}/app.log.gz", "start": -3}),
    ("search", {"pattern": "refund", "path": shop}),
    ("outline", {"path": f"{shop}/sales.xlsx"}),
    ("query", {"path": f"{shop}/sales.xlsx", "sql": "SELECT region, sum(units * price) FROM Q2 GROUP BY 1"}),
    ("outline", {"path": f"{shop}/orders.json"}),
    ("outline", {"path": "src/lookonly/_core/cache.py"}),
    ("read", {"path": "src/lookonly/_core/cache.py", "part": "Cache.take"}),
    ("source", {"symbol": "textwrap.shorten"}),
    ("inspect", {"expression": "settings['db']"}),
    ("read", {"path": "../../etc/passwd"}),
]

with Toolkit(Path(__file__).parents[1], namespace={"settings": settings}) as kit:
    for tool, arguments in calls:
        print(f">>> {tool} {json.dumps(arguments)}", kit.call(tool, arguments), sep="\n", end="\n\n")
