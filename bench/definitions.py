"""How often `source` shows or lists a definition that Universal Ctags finds.

    python bench/definitions.py [--each 200] [--misses] FOLDER:LANGUAGE ...

LANGUAGE is as ctags names it, as in /usr/share/go/src/net:Go. A seeded sample of each folder's definitions is
asked for by bare name and, every other one that has an owner, as Owner.name. An answer is right if it shows
the line that ctags gives, or lists a call that reads it.
"""

import argparse
import json
import random
import re
import subprocess
from pathlib import Path

from lookonly import Toolkit

# What ctags also lists and is no definition of a name: imports, packages, labels and impl blocks.
NOT_DEFINITIONS = {"package", "packageName", "namespace", "unknown", "implementation", "anonMember", "label"}
FIELDS = {"member", "field", "property", "enumerator", "enumConstant"}


def definitions(folder, language):
    command = ["ctags", "-R", f"--languages={language}", "--links=no", "--output-format=json", "--fields=+nK"]
    command += [
        "--extras=-{anonymous}",
        "--exclude=node_modules",
        "--exclude=vendor",
        "--sort=no",
        "-f",
        "-",
        ".",
    ]
    printed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    tags = map(json.loads, printed.decode("utf-8", "replace").splitlines())
    named = (tag for tag in tags if re.fullmatch(r"(?!_$|\d)[\w$]+[?!=]?", tag["name"]))
    return sorted(filter(is_definition, named), key=lambda tag: (tag["path"], tag["line"]))


def is_definition(tag):
    if tag["path"].endswith((".js", ".mjs", ".cjs", ".ts")):
        # Here ctags also lists imports, local variables and the keys of every object literal.
        is_key = tag["kind"] == "property" and tag["path"].endswith("js")
        if is_key or re.search(r"= require\(|^/\^\s+(?:const |let |var |\S+: \{)", tag.get("pattern", "")):
            return False
    return tag["kind"] not in NOT_DEFINITIONS


def pages(kit, tool, arguments):
    while True:
        reply = kit.call(tool, arguments)
        yield reply
        if reply.next is None:
            return
        tool, arguments = reply.next


def shows(replies, path, line):
    return any(path in reply.partition("\n")[0] and f"\n{line}\t" in reply for reply in replies)


def is_found(kit, symbol, path, line):
    for reply in pages(kit, "source", {"symbol": symbol}):
        if shows([reply], path, line):
            return True
        for arguments in map(
            json.loads, re.findall(r'(?:^|: |; )read (\{"path".*?"\})', reply, re.MULTILINE)
        ):
            if arguments["path"] == path and shows(pages(kit, "read", arguments), path, line):
                return True
        if more := re.search(r'symbol="(\*\.[^"]+)" lists all', reply):
            return is_found(kit, more[1], path, line)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("packages", nargs="+", metavar="FOLDER:LANGUAGE")
    parser.add_argument("--each", type=int, default=200, help="definitions to ask for in each folder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    total = right = 0
    for package in options.packages:
        folder, _, language = package.rpartition(":")
        tags = definitions(folder, language)
        sample = random.Random(options.seed).sample(tags, min(options.each, len(tags)))
        found = 0
        with Toolkit(folder) as kit:
            for index, tag in enumerate(sample):
                owner = re.split(r"[.:]", tag.get("scope", ""))[-1]
                is_qualified = (
                    index % 2 and owner.isidentifier() and not owner.startswith(("__anon", "anonymous"))
                )
                symbol = f"{owner}.{tag['name']}" if is_qualified else tag["name"]
                path = Path(tag["path"]).as_posix()
                if is_found(kit, symbol, path, tag["line"]):
                    found += 1
                elif options.misses:
                    print(f"  {symbol} {tag['kind']} {path}:{tag['line']} {tag.get('pattern', '')[2:90]}")
        fields = sum(tag["kind"] in FIELDS for tag in sample)
        print(
            f"{language}: {found} of {len(sample)} ({fields} are fields or members) in {folder}", flush=True
        )
        total, right = total + len(sample), right + found
    print(f"all: {right} of {total}, {right / total:.1%}")


if __name__ == "__main__":
    main()
