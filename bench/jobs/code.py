"""Jobs in repositories: review a change, find why a line changed, find one's way."""

import re

from bench.jobs.job import commit, job, name, names, number
from bench.jobs.material import git, own_history, releases


def _line(file, text):
    (found,) = [at for at, line in enumerate(file.read_text().splitlines(), 1) if text in line]
    return number(found)


def _captured(pattern, text):
    (found,) = set(re.findall(pattern, text))
    return found


@job("A01", "review a change", "real")
def review_requests(folder):
    """We are about to move from v2.32.2 of this library to v2.32.3, and we subclass HTTPAdapter. Which public
    method does that class gain? Which existing module-level function takes a new parameter, and what is the
    parameter called? And on which line of the new file is the fallback for a Python without ssl assigned?
    Answer: method; function; parameter; line number"""
    releases(folder, "requests")
    change = git(folder, "diff", "v2.32.2", "v2.32.3", "--", "src")
    return [
        name(_captured(r"\n\+    def (\w+)", change)),
        name("_urllib3_request_context"),
        name(_captured(r'\n\+    (\w+): "\w+",', change)),
        _line(folder / "src/requests/adapters.py", "_preloaded_ssl_context = None"),
    ]


@job("B01", "review a change", "real")
def review_flask(folder):
    """Security wants to know what v3.1.1 changes from v3.1.0 in how sessions are signed. Which method
    changed? In the list of keys that it builds, is the current secret key now first or last? And which test
    function was changed to cover it?
    Answer: method; first or last; test function"""
    releases(folder, "flask")
    assert "keys.append(app.secret_key)" in git(folder, "diff", "v3.1.0", "v3.1.1", "--", "src")
    change = git(folder, "diff", "-U0", "v3.1.0", "v3.1.1", "--", "tests/test_basic.py")
    return [name("get_signing_serializer"), name("last"), name(_captured(r"@@ def (\w*secret\w*)", change))]


@job("C01", "review a change", "generated")
def review_renames(folder):
    """My uncommitted edits here were meant only to rename local variables, but a colleague thinks that one
    changes behaviour. In which function, and on which line of the file as it is now? And how many files have
    I touched?
    Answer: function; line number; number of files"""
    releases(folder, "requests")
    edits = {
        "auth.py": {"hash_utf8": "digest_of", "ncvalue": "nonce_count_hex"},
        "sessions.py": {"old_parsed": "old_parts", "new_parsed": "new_parts", "purged_headers": "dropped"},
        "models.py": {"new_fields": "encoded_fields", "http_error_msg": "message"},
        "utils.py": {
            "total_length": "length",
            "mask = int": "prefix = int",
            "if mask < 1 or mask > 32": "if prefix < 1 or prefix >= 32",
        },
    }
    for file, renames in edits.items():
        path = folder / "src/requests" / file
        for old, new in renames.items():
            text, count = re.subn(rf"\b{old}\b", new, path.read_text())
            assert count, old
            path.write_text(text)
    return [name("is_valid_cidr"), _line(folder / "src/requests/utils.py", ">= 32"), number(len(edits))]


def _settings(folder, constant, path):
    """The commits that gave a constant a value, newest first, each with the value."""
    ids = git(folder, "log", "--follow", "--format=%H", f"-G^{constant} = ", "--", path).split()
    return [(each, _captured(rf"\n\+{constant} = (\d+)", git(folder, "show", each))) for each in ids]


@job("A02", "why a line changed", "real")
def why_threshold(folder):
    """The search code has a size, _WORTH_LEAPING, above which it treats a file differently. It looks low.
    Which commit gave it today's value, and how many MB was it before? That commit's message gives the reason:
    what does a search of a large file no longer need? And which commit first brought the constant in?
    Answer: commit id; MB; one word; commit id"""
    own_history(folder)
    (latest, _), (first, before) = _settings(folder, "_WORTH_LEAPING", "src/lookonly/_search/runs.py")
    reason = _captured(r"no longer needs the (\w+)", git(folder, "log", "-1", latest))
    return [commit(latest), number(before), name(reason), commit(first)]


@job("B02", "why a line changed", "real")
def why_proxy_header(folder):
    """When this library follows a redirect through a proxy, it leaves out the Proxy-Authorization header if
    the scheme is https. It did not always. Which release brought that condition in, what was the path of the
    file in that release, and which CVE do that release's notes give as the reason?
    Answer: version; path; CVE id"""
    releases(folder, "requests")
    log = git(folder, "log", "--reverse", "--format=%s", "--name-only", "-Gnot scheme.startswith").split()
    version, path = log[1:3]
    notes = git(folder, "diff", "-U0", f"v{version}~", f"v{version}", "--", "HISTORY.md")
    return [name(version), name(path), name(_captured(r"CVE-\d+-\d+", notes))]


@job("C02", "why a line changed", "real")
def why_lone_rows(folder):
    """The PDF code allows up to 8 lone rows between two full rows of a table. Which commit made it 8, what
    was it before, and how many files did that commit touch in all? Which commit had set the earlier value?
    Answer: commit id; earlier value; number of files; commit id"""
    own_history(folder)
    (latest, _), (first, before) = _settings(folder, "_MOST_LONE_ROWS", "src/lookonly/_formats/pdf/layout.py")
    touched = git(folder, "show", "--format=", "--name-only", latest).splitlines()
    return [commit(latest), number(before), number(len(touched)), commit(first)]


@job("A03", "find one's way in code", "real")
def way_to_error_handlers(folder):
    """I am new to this framework. When a view raises, which method looks through the registered error
    handlers for the one that fits? In which file and on which line is it defined, and which methods call it?
    Answer: method; path; line number; list of methods"""
    releases(folder, "flask")
    methods = (folder / "src/flask/app.py").read_text().split("\n    def ")
    callers = [method.partition("(")[0] for method in methods if "self._find_error_handler(" in method]
    line = _line(folder / "src/flask/sansio/app.py", "def _find_error_handler")
    return [
        name("_find_error_handler"),
        name("src/flask/sansio/app.py", "flask/sansio/app.py"),
        line,
        names(callers),
    ]


@job("B03", "find one's way in code", "real")
def way_to_control_characters(folder):
    """On Python 3 with the C speedups, loading a str with a raw tab inside a JSON string fails with "Invalid
    control character". Which C function raises that, on which line, and which C functions call it directly?
    Answer: function; line number; list of functions"""
    releases(folder, "simplejson")
    function, callers, raising = None, set(), {}
    for at, line in enumerate((folder / "simplejson/_speedups.c").read_text().splitlines(), 1):
        if start := re.match(r"(\w+)\(", line):
            function = start[1]
        elif "= scanstring_unicode(" in line:
            callers.add(function)
        elif "raise_errmsg(ERR_STRING_CONTROL" in line:
            raising[function] = at
    return [name("scanstring_unicode"), number(raising["scanstring_unicode"]), names(callers)]


@job("C03", "find one's way in code", "real")
def way_to_credentials(folder):
    """Our Authorization header vanishes after some redirects. Which method decides whether it is dropped, and
    on which line of its file is it defined? Which method acts on that decision? By this code, is the header
    kept on a redirect from http://example.com:8080/ to https://example.com/?
    Answer: method; line number; method; yes or no"""
    releases(folder, "requests")
    line = _line(folder / "src/requests/sessions.py", "def should_strip_auth")
    return [name("should_strip_auth"), line, name("rebuild_auth"), name("no")]
