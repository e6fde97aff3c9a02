"""A reader's `do` and `answer`. A copy lies in each run's folder, and passes its words to the run's host."""

import json
import os
import socket
import sys


def ask(run, words):
    os.chdir(run)  # a socket's path may be only about 100 bytes long
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect("socket")
        connection.sendall(json.dumps(words).encode() + b"\n")
        return connection.makefile("rb").read().decode()


if __name__ == "__main__":
    run, command = os.path.split(os.path.abspath(sys.argv[0]))
    words = [sys.stdin.read() if word == "-" else word for word in sys.argv[1:]]
    print(ask(run, [command, *words]))
