import os
import sys

# `python -m` puts the current folder first, where a project's own json.py would be run as ours.
if not sys.flags.safe_path and os.path.isdir(sys.path[0]) and os.path.samefile(sys.path[0], "."):
    del sys.path[0]

from lookonly._frontends.cli import main

main()
