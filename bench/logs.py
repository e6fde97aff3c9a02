"""A 200 MB log counted by level and minute, and how well the Loghub samples are read.

`python -m bench.logs` prints the second alone.
"""

import csv
import os
import random
import re
from collections import Counter, defaultdict

from bench.inputs import CORPUS, DATA, MB, WORDS
from bench.measuring import cold, compare
from bench.peers import OURS

BY_MINUTE = "SELECT date_trunc('minute', time) AS minute, level, count(*) FROM t GROUP BY ALL"


def counting():
    first = _write(DATA / "service.log")
    pipeline = "awk '{print $1, substr($2, 1, 5), $3}' service.log | sort | uniq -c"
    contenders = {
        "lookonly": cold(OURS / "lookonly", "query", "service.log", BY_MINUTE),
        "awk, sort and uniq": cold("sh", "-c", pipeline),
    }
    answers = (f"2026-01-23 00:00:00,ERROR,{first}\n", f" {first} 2026-01-23 00:00 ERROR\n")
    expected = dict(zip(contenders, answers, strict=True))
    yield compare(
        "200 MB log: count by level and minute, cold",
        contenders,
        expected,
        rounds=3,
        target=1,
        in_chart="Count of a 200 MB log",
    )


def _write(path):
    """Returns how many errors the first minute has."""
    rng = random.Random(0)
    tails = [
        f"{rng.choice(['INFO', 'INFO', 'INFO', 'DEBUG', 'WARN', 'ERROR'])} [worker-{rng.randrange(32)}] "
        f"shop.{rng.choice(WORDS)}: {' '.join(rng.choices(WORDS, k=5))} took {rng.randrange(900)} ms\n"
        for _ in range(9973)
    ]
    errors = []
    with open(path, "w") as log:
        while log.tell() < 200 * MB:
            minute, lines = (
                f"2026-01-23 {len(errors) // 60:02}:{len(errors) % 60:02}",
                rng.choices(tails, k=6000),
            )
            log.writelines(f"{minute}:{at // 100:02},{at % 100:02}0 {tail}" for at, tail in enumerate(lines))
            errors.append(sum(tail.startswith("ERROR") for tail in lines))
    return errors[0]


def grouping(patterns, templates):
    """Loghub's grouping accuracy, and the F1 score of the pairs of lines that are put together."""
    ours, theirs = defaultdict(set), defaultdict(set)
    for at, (pattern, template) in enumerate(zip(patterns, templates, strict=True)):
        ours[pattern].add(at)
        theirs[template].add(at)
    exact = sum(len(lines) for lines in ours.values() if lines == theirs[templates[min(lines)]])
    both, found, labelled = (
        sum(count * (count - 1) for count in Counter(keys).values())
        for keys in (zip(patterns, templates, strict=True), patterns, templates)
    )
    return exact / len(patterns), 2 * both / (found + labelled)


def main():
    from lookonly import Toolkit

    folder = CORPUS.parent / "logs"
    print("| Log | Patterns | Templates | Grouping accuracy | Pairwise F1 |\n| --- | --: | --: | --: | --: |")
    with Toolkit(folder, budget=200_000) as kit:
        for path in sorted(folder.glob("*.log")):
            with open(f"{os.fspath(path)}_structured.csv", newline="") as labels:
                templates = [row["EventId"] for row in csv.DictReader(labels)]
            patterns = re.findall(r"(?m)^\d+\t(.*)", kit.query(path.name, "SELECT hash(pattern) FROM t"))
            exact, pairs = grouping(patterns, templates)
            counts = f"{len(set(patterns))} | {len(set(templates))}"
            print(f"| {path.stem.partition('_')[0]} | {counts} | {exact:.2f} | {pairs:.2f} |")


if __name__ == "__main__":
    main()
