"""Scores and transcripts, from the logs of runs."""

import json
import statistics
from typing import NamedTuple

from bench.jobs.job import JOBS, is_right
from bench.jobs.material import answers


class Attempt(NamedTuple):
    job: str
    side: str
    answer: str | None
    right: bool
    calls: int
    sent: int
    read: int


def score(runs):
    facts = answers()
    attempts = [attempt for run in runs for attempt in _attempts(run, facts)]
    lines = ["| Job | Kind | Material | Side | Right | Calls | Bytes sent | Bytes read |"]
    lines.append("| --- | --- | --- | --- | --: | --: | --: | --: |")
    sides = {side: [each for each in attempts if each.side == side] for side in ("lookonly", "shell")}
    for job in (JOBS[name] for name in sorted(JOBS)):
        for side, own in sides.items():
            if chosen := [each for each in own if each.job == job.name]:
                lines.append(f"| {job.name} | {job.kind} | {job.origin} | {side} | {_cells(chosen, sum)} |")
    for title, combine in (("Total", sum), ("Mean", statistics.mean), ("Median", statistics.median)):
        lines += [
            f"| **{title}** | | | {side} | {_cells(own, combine)} |" for side, own in sides.items() if own
        ]
    lines.append("")
    for run in runs:
        lines.append(
            f"- {run.name}: its brief of {(run / 'brief.md').stat().st_size:,} bytes is not counted."
        )
    for each in attempts:
        if each.answer is None:
            lines.append(f"- {each.job}, {each.side}: no answer.")
        elif not each.right:
            right = "; ".join(map(str, facts[each.job]))
            lines.append(f"- {each.job}, {each.side}: answered `{each.answer}`, not `{right}`.")
    return "\n".join(lines)


def transcript(run, job=None):
    pieces = []
    for entry in sorted(_log(run), key=lambda entry: entry["job"]):
        if job not in (None, entry["job"]):
            continue
        if "answer" in entry:
            pieces.append(f"=== {entry['job']} answer: {entry['answer']}")
        else:
            cost = f"{entry['bytes']:,} bytes, {entry['seconds']} s"
            pieces.append(f"=== {entry['job']} ({cost}) {' '.join(entry['call'])}\n{entry['reply']}")
    return "\n\n".join(pieces)


def _log(run):
    return list(map(json.loads, (run / "log.jsonl").read_text().splitlines()))


def _attempts(run, facts):
    settings, log = json.loads((run / "run.json").read_text()), _log(run)
    for job in settings["jobs"]:
        calls = [entry for entry in log if entry["job"] == job and "call" in entry]
        given = [entry["answer"] for entry in log if entry["job"] == job and "answer" in entry]
        answer = given[-1] if given else None
        sent = sum(len(" ".join(entry["call"]).encode()) for entry in calls)
        read = sum(entry["bytes"] for entry in calls)
        yield Attempt(
            job, settings["side"], answer, is_right(facts[job], answer or ""), len(calls), sent, read
        )


def _cells(attempts, combine):
    right = sum(each.right for each in attempts)
    calls = combine(each.calls for each in attempts)
    sent, read = combine(each.sent for each in attempts), combine(each.read for each in attempts)
    return f"{right}/{len(attempts)} | {round(calls, 2):g} | {sent:,.0f} | {read:,.0f}"
