"""A warm server beside git, on a repository of 5,000 commits and 20,000 files.

Each round asks about another commit or file, so that no answer comes from the cache of the last.
"""

import random
import subprocess
import time

from bench.inputs import WORDS
from bench.measuring import Comparison, Sample, Server, cold
from bench.peers import OURS, SCRATCH

REPOSITORY = SCRATCH / "repository"
COMMITS, FILES, BUSY_FILES, ROUNDS = 5_000, 20_000, 100, 15


def repository():
    if not (REPOSITORY / ".git" / "made").exists():
        _make()
    busy = [_path(number * (FILES // BUSY_FILES)) for number in range(ROUNDS + 1)]
    ids = _git("rev-list", "HEAD").split()[150::300]
    with Server(OURS / "lookonly", "serve", REPOSITORY) as server:

        def beside_git(work, target, calls):
            """`calls` are our tool and arguments, git's arguments, and a test of our reply against git's."""
            samples = {"lookonly": [], "git": []}
            for tool, arguments, command, agrees in calls:
                ours, theirs = server.calling(tool, **arguments)(), cold("git", *command, cwd=REPOSITORY)()
                if not agrees(ours.reply, theirs.reply):
                    return Comparison(work, {"lookonly": f"no right answer: {ours.reply[:70]!r}"}, target)
                samples["lookonly"].append(ours)
                samples["git"].append(theirs)
            return Comparison(work, {name: _median(found[1:]) for name, found in samples.items()}, target)

        paths = [f"{id}:{path}" for id, path in zip(ids, busy, strict=False)]
        yield beside_git(
            "A file at a revision, warm", 2, (("read", {"path": p}, ["show", p], _same_lines) for p in paths)
        )
        yield beside_git(
            "A commit's diff, warm",
            2,
            (("diff", {"path": f"{id}:"}, ["show", id], _same_additions) for id in ids),
        )._replace(in_chart="A commit's diff")
        again = ("diff", {"path": f"{ids[0]}:"}, ["show", ids[0]], _same_additions)
        yield beside_git("The same commit's diff again", 2, [again] * (ROUNDS + 1))
        status = ("diff", {}, ["--no-optional-locks", "status", "--porcelain"], _same_words(-1))
        yield beside_git("Status, warm", 4, [status] * (ROUNDS + 1))
        yield beside_git(
            "First page of a file's history, warm",
            4,
            (("history", {"path": p}, ["log", "-50", "--oneline", "--", p], _same_words(0)) for p in busy),
        )
        yield beside_git(
            "Blame, warm",
            4,
            (
                ("history", {"path": p, "blame": True}, ["blame", "--root", "-s", p], _same_authors)
                for p in busy
            ),
        )


def _median(samples):
    """The rounds differ in their work, so the fastest would stand for the easiest."""
    return Sample(*(sorted(values)[len(values) // 2] for values in zip(*samples, strict=True)))


def _same_lines(ours, theirs):
    return [line.partition("\t")[2] for line in ours.split("\n")[1:-1]] == theirs.splitlines()


def _same_additions(ours, theirs):
    added = [line[1:] for line in theirs.splitlines() if line.startswith("+") and not line.startswith("+++")]
    return added and all(f"\t{line}\n" in ours for line in added)


def _same_words(index):
    return lambda ours, theirs: (
        theirs and all(f"\n{line.split()[index]}\t" in ours for line in theirs.splitlines())
    )


def _same_authors(ours, theirs):
    ids = [line.split()[1] for line in ours.split("\n")[1:-1] if not line.startswith("#")]
    return sum(map(str.startswith, theirs.splitlines(), ids)) >= 0.98 * len(theirs.splitlines()) > 0


def _git(*arguments, **options):
    return subprocess.run(
        ["git", *arguments], cwd=REPOSITORY, check=True, capture_output=True, **options
    ).stdout.decode()


def _path(number):
    return f"package{number // 500}/module{number // 25 % 20}/file{number}.py"


def _make():
    """Each commit changes three files, one of them among the hundred that change often."""
    rng = random.Random(0)

    def statement():
        return f"    {rng.choice(WORDS)} = {rng.choice(WORDS)}({rng.randrange(10**6)})\n"

    def function():
        return [
            f"def {rng.choice(WORDS)}_{rng.randrange(10**6)}():\n",
            *(statement() for _ in range(6)),
            "\n",
            "\n",
        ]

    step = FILES // BUSY_FILES
    files = [
        [line for _ in range(6 if number % step else 20) for line in function()] for number in range(FILES)
    ]
    stream = bytearray()
    for number in range(COMMITS):
        changed = [step * rng.randrange(BUSY_FILES), *rng.sample(range(FILES), 2)] if number else range(FILES)
        message = " ".join(rng.choices(WORDS, k=6))
        committer = f"Ada <ada@example.com> {1_600_000_000 + 3600 * number} +0000"
        stream += f"commit refs/heads/main\ncommitter {committer}\n".encode()
        stream += f"data {len(message)}\n{message}\n".encode()
        for index in changed:
            lines = files[index]
            at = 9 * rng.randrange(len(lines) // 9)
            if rng.random() < 0.1:
                lines[at:at] = function()
            else:
                lines[at + rng.randint(1, 6)] = statement()
            text = "".join(lines)
            stream += f"M 100644 inline {_path(index)}\ndata {len(text)}\n{text}\n".encode()
    REPOSITORY.mkdir(parents=True, exist_ok=True)
    _git("init", "--initial-branch=main")
    _git("fast-import", "--force", input=stream)
    _git("repack", "-adf")
    _git("reset", "--hard")
    time.sleep(1)  # or the index could not vouch for the files written in its own second
    _git("update-index", "--really-refresh", "--force-write-index")
    for number in range(1, FILES, FILES // 10):
        with open(REPOSITORY / _path(number), "a") as file:
            file.writelines(function())
    (REPOSITORY / "package0" / "new.py").write_text("".join(function()))
    (REPOSITORY / ".git" / "made").touch()
