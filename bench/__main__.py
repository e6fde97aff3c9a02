import argparse
import sys

from bench import (
    code,
    documents,
    git,
    inputs,
    library,
    logs,
    peers,
    ranking,
    report,
    stores,
    tables,
    workloads,
)

GROUPS = {
    "serving": workloads.serving,
    "log": workloads.large_log,
    "levels": logs.counting,
    "search": workloads.searching,
    "code": code.code,
    "library": library.library,
    "ranked": ranking.ranking,
    "data": workloads.large_data,
    "tables": tables.tables,
    "documents": documents.documents,
    "python": workloads.python_objects,
    "git": git.repository,
    "store": stores.object_store,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description="Measure lookonly beside its peers.")
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--publish", action="store_true", help="rewrite the figures and the chart in docs/")
    arguments = parser.parse_args()
    chosen = arguments.groups or list(GROUPS)
    if unknown := set(chosen) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    if arguments.publish and arguments.groups:
        parser.error("--publish takes a whole run")
    if sys.platform != "linux":
        parser.error("the benchmark reads CPU time and memory from Linux's /proc")

    peers.install()
    inputs.make()
    conditions = report.conditions(peers.versions())
    print(conditions, report.HEADING, sep="\n\n")
    comparisons = []
    for group in chosen:
        for comparison in GROUPS[group]():
            comparisons.append(comparison)
            print(report.row_of(comparison), flush=True)
    report.write_rows(comparisons, peers.SCRATCH / "rows.csv")
    print("\nEvery contender's figures are in .bench/rows.csv.")
    if arguments.publish:
        report.publish(conditions, comparisons)


main()
