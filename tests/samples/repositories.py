"""Git repositories, made by git itself."""

import itertools
import os
import random
import shutil
import subprocess

import pytest

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

_CLOCK = itertools.count(1_700_000_000, 60)
_SETTINGS = ["protocol.file.allow=always", "init.defaultBranch=main", "gc.auto=0", "gc.reflogExpire=never"]
ODD_NAMES = ["with space.txt", "ünï/日本語.txt", "-dash", "[x]/a+b.txt", "crlf.txt"]
if os.name != "nt":
    ODD_NAMES += ["co:lon.txt", "tab\there.txt", 'quo"te.txt']


def git(folder, *arguments, check=True, input=None):
    """Run git with no settings of this machine's, a minute later than the last time."""
    date = f"{next(_CLOCK)} +0100"
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_OPTIONAL_LOCKS": "0"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {
            f"GIT_{role}_NAME": "Ada",
            f"GIT_{role}_EMAIL": "ada@example.com",
            f"GIT_{role}_DATE": date,
        }
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    command = ["git", "--literal-pathspecs", *settings, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, input=input)
    assert not (check and done.returncode), done.stderr
    return done.stdout.decode("utf-8", "surrogateescape")


def write(folder, files):
    """Write text or bytes under each path; None removes it."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def commit(folder, files, message="Change things"):
    """Commit these files, in a new repository if there is none. Returns the commit's short id."""
    if not (folder / ".git").exists():
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "-q")
    write(folder, files)
    git(folder, "add", "-A")
    return git(folder, "commit", "--allow-empty", "-m", message).partition("]")[0].split()[-1]


def _function(rng):
    body = [f"    total += {rng.randrange(10**6)};" for _ in range(rng.randint(1, 4))]
    return [f"int f{rng.randrange(10**6)}(void) {{", *body, "    return total;", "}", ""]


def edit(rng, path):
    """Change a file as a programmer would: add a function, drop some lines, rewrite one."""
    ending = "\r\n" if "crlf" in path.name else "\n"
    lines = path.read_text().splitlines() if path.exists() else [x for _ in range(8) for x in _function(rng)]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(lines))
        match rng.randrange(3):
            case 0:
                at = rng.choice([0, *(index + 1 for index, line in enumerate(lines) if not line)])
                lines[at:at] = _function(rng)
            case 1:
                del lines[at : at + rng.randint(1, 3)]
            case _:
                lines[at] = f"    total -= {rng.randrange(10**6)};"
    write(path.parent, {path.name: "".join(line + ending for line in lines)})


def generate(folder, seed, steps=30):
    """Make a history with merges, renames, deletions, CRLF and odd names, half of it packed."""
    rng = random.Random(seed)
    commit(folder, {}, "Start")
    names = ["a.c", "src/b.c", "src/deep/c.c", "src/deep/d.c", *ODD_NAMES]
    for name in names:
        edit(rng, folder / name)
    commit(folder, {}, "Add the files")

    def work(message):
        for name in rng.sample(names, 3):
            edit(rng, folder / name)
        commit(folder, {}, message)

    for step in range(steps):
        if step % 6 == 2:
            git(folder, "checkout", "-qb", f"topic/{step}")
            work(f"Work aside {step}")
            git(folder, "checkout", "-q", "main")
            work(f"Work meanwhile {step}")
            git(folder, "merge", "-q", "-X", rng.choice(["ours", "theirs"]), "--no-edit", f"topic/{step}")
        elif step % 6 == 4:
            old = names.pop(rng.randrange(4))
            names.insert(0, new := f"moved/{step}.c")
            write(folder, {new: (folder / old).read_bytes(), old: None})
            work(f"Rename {step}")
        else:
            write(folder, {"fleeting.txt": None if (folder / "fleeting.txt").exists() else f"step {step}\n"})
            work(f"Work {step}\n\nWith a reason.")
        if step == steps // 2:
            git(folder, "tag", "-am", "A release", "v1.0")
            git(folder, "gc", "-q")
    return folder
