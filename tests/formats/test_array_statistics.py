"""The statistics of arrays, and the differences between them, are those that NumPy gives."""

import csv
import pickle
import shutil
import struct
import subprocess

import numpy
import pytest
from replies import failure, follow, header, joined, notes, texts
from samples.datasets import Tensor, checkpoint_of, gguf_of, hdf5_of, in_memory, netcdf_of, npy_of

from lookonly import Toolkit
from lookonly._formats.npy import Npy
from lookonly._fs.files import MemoryFile
from lookonly._views.arrays import blocks
from lookonly._views.arrays.changes import Versions, changed_values, changes_in
from lookonly._views.arrays.moments import moments_of

CLEAN = numpy.random.default_rng(0).normal(3, 2, (5, 6, 70)).astype("f4")
SPOILED = CLEAN.copy()
SPOILED[1, 2, 50:53], SPOILED[4, 5, 68:] = numpy.nan, (numpy.inf, -numpy.inf)
FIGURES = "count, min, max, mean, std, norm, nans, infs"


def safetensors_of(tensors):
    from safetensors.numpy import save

    return save(tensors)


def torch_of(values):
    tensor = Tensor(storage="0", offset=0, shape=values.shape, strides=(420, 70, 1))
    return checkpoint_of({"w": tensor}, {"0": values})


WRITERS = {
    "npy": lambda w: npy_of(numpy.asfortranarray(w.astype(">f4"))),
    "npz": lambda w: in_memory(lambda to: numpy.savez_compressed(to, w=w)),
    "safetensors": lambda w: safetensors_of({"w": w}),
    "gguf": lambda w: gguf_of({"w": w}),
    "h5": lambda w: hdf5_of(lambda root: root.create_dataset("w", data=w, compression="gzip")),
    "pt": torch_of,
    "pkl": lambda w: pickle.dumps({"w": w}),
}


def expected(values):
    finite = values[numpy.isfinite(values)].astype("f8")
    figures = [finite.min(), finite.max(), finite.mean(), finite.std(), numpy.linalg.norm(finite)]
    return [values.size, *figures, numpy.isnan(values).sum(), numpy.isinf(values).sum()]


def figures(reply):
    return [[float(cell) if cell else None for cell in row] for row in csv.reader(texts(reply))]


@pytest.mark.parametrize("suffix", WRITERS)
def test_one_query_finds_the_checkpoint_that_went_bad(root, suffix):
    (root / "run").mkdir()
    for step, values in enumerate((CLEAN, SPOILED)):
        (root / f"run/{step}.{suffix}").write_bytes(WRITERS[suffix](values))
    kit, source = Toolkit(root), f"'run/*.{suffix}/*'"
    reply = kit.query(".", f"SELECT {FIGURES} FROM {source} ORDER BY filename")
    assert figures(reply) == [pytest.approx(expected(each), rel=1e-6) for each in (CLEAN, SPOILED)]
    assert "skip NaN and inf" in header(reply)
    for path, name in ((".", source), (f"run/*.{suffix}", '"*"')):
        (row,) = texts(kit.query(path, f"FROM {name} WHERE nans + infs > 0"))
        assert row.startswith(f"run/1.{suffix},") and ',float32,"[5, 6, 70]",2100,' in row

    changes = texts(kit.diff(f"run/0.{suffix}", f"run/1.{suffix}"))
    assert changes[0].endswith(": 5 of 2,100 values changed; 3 new NaN and 2 new inf, as at [1, 2, 50]")
    assert changes[-1].endswith(f"[4, 5, 69]: {CLEAN[4, 5, 69]!s} → -inf")


@pytest.mark.parametrize("has_numpy", [True, False])
@pytest.mark.parametrize("size", [7, 100, 1000])
@pytest.mark.parametrize("order", "CF")
def test_blocks_of_any_size_agree_with_and_without_numpy(monkeypatch, has_numpy, size, order):
    monkeypatch.setattr(blocks, "_BLOCK_VALUES", size)
    monkeypatch.setattr(blocks, "_has_numpy", lambda: has_numpy)

    def opened(values):
        holder = Npy(MemoryFile(npy_of(values), "a.npy", "a.npy", object(), 0))
        return holder, holder.contents().entries[0].array

    before = SPOILED.astype("f8") + 1e9
    after = before.copy(order)
    after[0, 1:, 3] += 0.5
    after[1, 2, 50], after[2, 0, 0], after[3, 0, 9], after[4, 5, 68] = 1, numpy.nan, numpy.inf, -numpy.inf
    for values in (before, after):
        found = moments_of(*opened(values))
        got = [values.size, found.least, found.greatest, found.mean, found.std, found.norm, *found[:2]]
        assert got == pytest.approx(expected(values), rel=1e-7)

    (old, was), (new, now) = opened(before), opened(after)
    assert changes_in(old, new, [Versions(was, now)]) == [(9, 0.5, 1, 1, (2, 0, 0))]
    listed = [each for skip in (0, 4, 8) for each in changed_values(old, new, Versions(was, now), skip, 4)]
    differing = numpy.argwhere(~numpy.isclose(before, after, 0, 0, equal_nan=True))
    assert sorted(list(index) for index, _, _ in listed) == differing.tolist()
    numpy.testing.assert_equal(
        [each[1:] for each in listed], [(before[at], after[at]) for at, _, _ in listed]
    )


def test_each_type_has_figures_or_a_note(root):
    arrays = {
        "flags": numpy.array([True, False, True, True]),
        "top": numpy.array([2**63, 2**63], "u8"),
        "half": numpy.array([60000, 60000], "f2"),
        "one": numpy.float64(0.1),
        "lost": numpy.full(3, numpy.nan),
        "none": numpy.zeros((0, 3)),
        "text": numpy.array(["a"]),
        "waves": numpy.array([1j]),
        "spans": numpy.array([1], "m8[s]"),
    }
    numpy.savez(root / "a.npz", **arrays)
    reply = Toolkit(root).query("a.npz", f'SELECT {FIGURES} FROM "*"')
    assert figures(reply) == [
        *(pytest.approx(expected(arrays[name])) for name in ("flags", "top", "half", "one")),
        [3, *[None] * 5, 3, 0],
        [0, *[None] * 5, 0, 0],
        *[[1, *[None] * 7]] * 3,
    ]
    assert "NULL for text, waves, spans" in notes(reply)[0]


@pytest.mark.parametrize(
    ("kind", "data", "row"),
    [("BF16", b"\xc0\x3f\x80\x7f", "1.5,0,1"), ("F8_E4M3", b"\x7e\x7f", "448.0,1,0")],
)
def test_floats_that_numpy_lacks(root, kind, data, row):
    head = f'{{"w":{{"dtype":"{kind}","shape":[2],"data_offsets":[0,{len(data)}]}}}}'.encode()
    (root / "a.safetensors").write_bytes(struct.pack("<Q", len(head)) + head + data)
    assert texts(Toolkit(root).query("a.safetensors", 'SELECT max, nans, infs FROM "*"')) == [row]


def test_what_is_stored_otherwise_is_said(root):
    import gguf

    kind = gguf.GGMLQuantizationType.Q8_0
    quantized = gguf.quantize(numpy.ones((2, 32), "f4"), kind)
    (root / "a.gguf").write_bytes(
        gguf_of({}, lambda writer: writer.add_tensor("q", quantized, raw_dtype=kind))
    )
    (root / "a.nc").write_bytes(netcdf_of("Heat", "NETCDF3_CLASSIC"))
    kit = Toolkit(root)
    reply = kit.query("a.gguf", 'FROM "*"')
    assert texts(reply) == ['q,Q8_0,"[2, 32]",64,,,,,,,']
    assert "NULL for q: quantized" in reply
    assert texts(kit.query("a.nc", 'SELECT name, mean FROM "d*"')) == ["day,4.5"]
    assert "heat: Values are as stored" in kit.query("a.nc", 'FROM "*"')


def test_names_and_shapes_alone_read_no_values(root):
    data = bytearray(WRITERS["npz"](numpy.random.default_rng(0).random(10**6)))
    data[len(data) // 2 : len(data) // 2 + 99] = bytes(99)
    (root / "a.npz").write_bytes(data)
    kit = Toolkit(root)
    assert texts(kit.query("a.npz", 'SELECT name, count FROM "*"')) == ["w,1000000"]
    assert failure(kit, "query", path="a.npz", sql='SELECT max FROM "*"').kind == "bad_format"


def test_other_replies_name_the_call_and_stay_short(root):
    tensors = {f"layer.{at}": SPOILED[4] for at in range(50)}
    (root / "a.safetensors").write_bytes(safetensors_of(tensors))
    kit, path = Toolkit(root), "a.safetensors"
    replies = [
        kit.search("inf", path),
        kit.query(path, "SELECT c0 FROM t LIMIT 1"),
        *(
            failure(kit, "query", path=path, sql=sql).message
            for sql in ("FROM tensors", "SELECT name FROM t", f"FROM '{path}/x'")
        ),
    ]
    assert max(map(len, replies)) < 700
    for reply in (*replies, kit.outline(path), kit.read(path)):
        source = reply.partition("query FROM ")[2].split()[0]
        assert texts(kit.query(path, f"SELECT sum(infs) FROM {source}")) == ["100"]


def test_a_diff_of_weights_is_a_sample_whose_footer_leads_to_every_value(root):
    numpy.savez(root / "a.npz", same=CLEAN, v=CLEAN[0], w=CLEAN, gone=CLEAN)
    numpy.savez(root / "b.npz", same=CLEAN, v=CLEAN[0] + 1, w=SPOILED * 2)
    kit = Toolkit(root)
    first = kit.diff("a.npz", "b.npz")
    assert len(first) < 1000
    assert "2 of 3 arrays changed, 1 with new NaN or inf · +0 -1" in header(first)
    assert texts(first)[0].startswith("w: all 2,100 values changed")
    assert texts(first)[1] == "v: all 420 values changed, by up to 1"
    values = [row for row in joined(follow(kit, "diff", path="a.npz", other="b.npz")) if "→" in row[1]]
    assert len(values) == len(set(values)) == 2520
    label, text = values[2099]
    assert text.startswith("w[4, 5, 69]: ")
    assert texts(kit.read("b.npz", "w", start=int(label[1:])))[0].startswith("[4,5,:]")
    assert "1 of 1 array changed" in header(kit.diff("a.npz", "b.npz", part="v"))
    assert "no changes" in header(kit.diff("a.npz", "b.npz", part="same"))


def test_a_diff_of_other_shapes_and_types(root):
    log, big = numpy.arange(500), numpy.array([2**62, -(2**63)])
    numpy.savez(root / "a.npz", log=log, flat=log, big=big, few=[1, 2], text=["a"], on=[True], x=1.0)
    arrays = {
        "log": numpy.arange(501),
        "flat": log.reshape(5, 100),
        "big": numpy.array([2**62 + 1, -(2**63)]),
    }
    numpy.savez(root / "b.npz", **arrays, few=[1, 2, 77], text=["b"], on=[False], x=2)
    reply = Toolkit(root).diff("a.npz", "b.npz")
    assert {
        "log: 0 of 500 values that both shapes have changed",
        "big: 1 of 2 values changed, by up to 1",
        "on[0]: true → false",
        "x: 1.0 → 2",
        "flat: int64 [5, 100]",
        "77",
        "b",
    } <= set(texts(reply))
    assert any("not compared" in note and note.endswith("flat") for note in notes(reply))


def test_history_looks_for_a_pattern_past_the_sample(root):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git = ["git", "-C", root, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for subject, shift in (("first", 0), ("second", 7000)):
        numpy.savez(root / "a.npz", w=numpy.arange(200) + shift, v=[1])
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", subject], check=True)
    kit = Toolkit(root)
    assert "7150" not in kit.history("a.npz", part="w")
    assert "second" in kit.history("a.npz", part="w", pattern="7150")
    assert "second" not in kit.history("a.npz", part="w", pattern="8150")
