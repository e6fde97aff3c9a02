import argparse
import sys

from bench import context_cost, documents, git, inputs, logs, peers, ranking, report, tables, workloads

GROUPS = {
    "serving": workloads.serving,
    "log": workloads.large_log,
    "levels": logs.counting,
    "search": workloads.searching,
    "ranked": ranking.ranking,
    "data": workloads.large_data,
    "tables": tables.tables,
    "documents": documents.documents,
    "python": workloads.python_objects,
    "git": git.repository,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description="Measure lookonly beside its peers.")
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}, context; by default all")
    parser.add_argument("--publish", action="store_true", help="rewrite the figures and the chart in docs/")
    arguments = parser.parse_args()
    chosen = arguments.groups or [*GROUPS, "context"]
    if unknown := set(chosen) - {*GROUPS, "context"}:
        parser.error(f"there is no group {unknown.pop()}")
    if arguments.publish and arguments.groups:
        parser.error("--publish takes a whole run")
    if sys.platform != "linux":
        parser.error("the benchmark reads CPU time and memory from Linux's /proc")

    peers.install()
    inputs.make()
    sections = [report.conditions(peers.versions())]
    print(sections[0], report.HEADING, sep="\n\n")
    comparisons = []
    for group in filter(GROUPS.__contains__, chosen):
        for comparison in GROUPS[group]():
            comparisons.append(comparison)
            print(report.rows_of(comparison), flush=True)
    sections.append("\n".join([report.HEADING, *map(report.rows_of, comparisons)]))
    if "context" in chosen:
        sections.append(context_cost.table())
        print("", sections[-1], sep="\n")
    if arguments.publish:
        report.publish(sections, comparisons)


main()
