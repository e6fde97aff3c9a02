"""Pickles show what they hold, and none of it is imported or run."""

import argparse
import datetime
import pickle
import sys
from collections import OrderedDict

import numpy
import pytest
from replies import notes, rows, texts
from samples.datasets import WEIGHTS, Tensor, checkpoint_of

from lookonly import Toolkit

ROW = ["0.6", "0.7", "0.8", "0.9", "1.0", "1.1"]


@pytest.mark.parametrize("protocol", range(6))
def test_structure_plain_values_and_arrays(root, protocol):
    saved = {
        "args": argparse.Namespace(rate=0.01, layers=(2, 3), name="Łódź", seed=None),
        "day": datetime.date(2024, 2, 29),
        "best": numpy.float32(0.1),
        "small": WEIGHTS,
        "large": numpy.asfortranarray(numpy.arange(600).reshape(20, 30)),
        "when": numpy.array(["2024-02-29"], "M8[D]"),
        "history": [{"step": n, "loss": 1 / (n + 1)} for n in range(40)],
        "sizes": OrderedDict({(1, 2): 2**70}),
    }
    saved["self"] = saved
    (root / "a.pkl").write_bytes(pickle.dumps(saved, protocol))
    kit = Toolkit(root)
    expected = {
        "args": "argparse.Namespace",
        "args/rate": "0.01",
        "args/layers": "(2, 3)",
        "args/name": '"Łódź"',
        "args/seed": "null",
        "day": "2024-02-29",
        "best": "0.1",
        "small": "float32 [4, 6]",
        "sizes/(1, 2)": str(2**70),
        "self": "the same as value",
    }
    assert expected.items() <= dict(rows(kit.outline("a.pkl"))).items()
    assert texts(kit.read("a.pkl", "small[1]")) == ROW
    assert texts(kit.read("a.pkl", "large[2, 3:5]")) == ["63", "64"]
    assert texts(kit.read("a.pkl", "when")) == ["2024-02-29"]
    assert texts(kit.query("a.pkl", "SELECT sum(step), min(loss) FROM history")) == ["780,0.025"]


@pytest.mark.parametrize("compress", [0, 3, "gzip"])
def test_joblib(root, compress):
    import joblib

    saved = {"names": numpy.array(["a", None], object), "w": WEIGHTS, "last": 7}
    joblib.dump(saved, root / "a.joblib", compress=compress)
    kit = Toolkit(root)
    assert {"names/items": '["a", null]', "last": "7"}.items() <= dict(rows(kit.outline("a.joblib"))).items()
    assert texts(kit.read("a.joblib", "w[1]")) == ROW


def test_a_checkpoint_s_tensors_may_be_views_of_one_storage(root):
    turned = Tensor(storage="0", offset=0, shape=(6, 4), strides=(1, 6))
    row = Tensor(storage="0", offset=6, shape=(6,), strides=(1,))
    (root / "model.bin").write_bytes(checkpoint_of({"net": OrderedDict(t=turned, b=row)}, {"0": WEIGHTS}))
    kit = Toolkit(root)
    assert dict(rows(kit.outline("model.bin")))["net/t"] == "float32 [6, 4]"
    assert texts(kit.read("model.bin", "net/t[:, 1]")) == texts(kit.read("model.bin", "net/b")) == ROW


def test_an_ordered_dict_of_python_2(root):
    (root / "a.pth").write_bytes(b"\x80\2ccollections\nOrderedDict\n]](U\4rateK\7ea\x85R.")
    assert rows(Toolkit(root).outline("a.pth"))[1] == ("rate", "7")


def test_nothing_is_imported_or_run(root):
    made = root / "made"
    (root / "a.pkl").write_bytes(b"(cthis\ns\ncos\nmkdir\n(V%s\ntRl." % made.as_posix().encode())
    reply = Toolkit(root).read("a.pkl")
    assert "Nothing was run. Loading it would import this.s, os.mkdir." in notes(reply)
    assert "os.mkdir(" in texts(reply)[0]
    assert not made.exists()
    assert "this" not in sys.modules


def test_shared_values_do_not_multiply(root):
    value = ["x"]
    for _ in range(60):
        value = [value] * 10
    (root / "a.pkl").write_bytes(pickle.dumps(value))
    assert len(rows(Toolkit(root, budget=1_000_000).read("a.pkl"))) < 700


def test_a_series_of_pickles_and_what_follows_it(root):
    (root / "a.pkl").write_bytes(pickle.dumps("one") + pickle.dumps("two") + pickle.dumps("three")[:-4])
    reply = Toolkit(root).read("a.pkl")
    assert texts(reply)[1:] == ['0: "one"', '1: "two"']
    assert "no whole pickle" in reply
