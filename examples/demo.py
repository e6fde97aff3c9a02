"""Shows each tool at work, on a copy of shop/ that has a git history."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from make_shop import make_shop

from lookonly import Toolkit

LOG_PATTERNS = "SELECT level, pattern, count(*) AS n FROM t GROUP BY ALL"
JOBS = {
    "Look around": [
        ("outline", {"path": "."}),
        ("find", {"sort": "largest", "limit": 2}),
        ("read", {"path": "export.csv"}),
    ],
    "Review code": [
        ("diff", {"context": 0}),
        ("history", {"path": "cart.py", "part": "Cart.total"}),
        ("source", {"symbol": "add"}),
    ],
    "Read logs": [
        ("query", {"path": "app.log.gz", "sql": LOG_PATTERNS}),
        ("read", {"path": "app.log.gz:3170-3172"}),
    ],
    "Question documents": [
        ("search", {"pattern": "when is money refunded", "ranked": True, "limit": 1}),
        ("diff", {"path": "v1:terms.pdf", "other": "terms.pdf"}),
    ],
    "Explore data": [
        ("query", {"path": "sales.xlsx", "sql": "SELECT region, sum(units) AS units FROM Q2 GROUP BY 1"}),
        ("diff", {"path": "v1:sales.xlsx", "other": "sales.xlsx"}),
    ],
    "Look into a running program": [
        ("inspect", {"expression": "settings"}),
        ("inspect", {"expression": "steps", "sql": "SELECT min(step) AS diverged FROM t WHERE loss > 100"}),
    ],
    "Stay inside the root": [("read", {"path": "../outside.txt"})],
}
variables = {
    "settings": {"host": "localhost", "password": "hunter2"},
    "steps": [{"step": step, "loss": max(1 / step, 2.0 ** (step - 70))} for step in range(1, 101)],
}

with TemporaryDirectory() as folder, Toolkit(make_shop(Path(folder, "shop")), namespace=variables) as kit:
    for job, calls in JOBS.items():
        print(f"=== {job} ===\n")
        for tool, arguments in calls:
            print(f">>> {tool} {json.dumps(arguments)}", kit.call(tool, arguments), sep="\n", end="\n\n")
