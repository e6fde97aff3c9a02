"""Ranked search of a thousand documents: the first time, and again."""

import random
import time

from bench.inputs import DATA, WORDS
from bench.measuring import compare
from bench.workloads import our_server

_FOLDER = DATA / "letters"


def ranking():
    if not _FOLDER.exists():
        _write_letters()
    with our_server() as ours:
        search = ours.calling("search", pattern="who insured the lighthouse?", path="letters", ranked=True)

        def afresh():
            for path in _FOLDER.iterdir():
                path.touch()
            time.sleep(0.05)  # until a file has settled, nothing about it is cached
            return search()

        contenders = {"lookonly": search, "lookonly, the first time": afresh}
        search()
        yield compare(
            "Second ranked search of 1,000 DOCX files", contenders, "0500.docx", rounds=3, target=0.1
        )


def _write_letters():
    import docx

    _FOLDER.mkdir()
    chance = random.Random(14)
    for number in range(1000):
        document = docx.Document()
        for _ in range(8):
            document.add_paragraph(" ".join(chance.choices(WORDS, k=60)))
        document.add_paragraph("The lighthouse is insured by the port." if number == 500 else "Yours truly.")
        document.save(_FOLDER / f"{number:04}.docx")
