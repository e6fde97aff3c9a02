"""Arrays and models show what NumPy and their own libraries put there."""

import csv
import json
import random
import struct
import sys

import numpy
import psutil
import pytest
from replies import failure, follow, header, joined, labels, notes, rows, texts
from samples.datasets import SAMPLES, WEIGHTS, gguf_of, hdf5_of, in_memory, netcdf_of, npy_of

from lookonly import Toolkit

CUBE = numpy.arange(5 * 6 * 7, dtype="i4").reshape(5, 6, 7)


def safetensors_of(tensors):
    from safetensors.numpy import save

    return save(tensors)


def numbers(kit, path, part):
    lines = (text.rpartition("] ")[2] for _, text in joined(follow(kit, "read", path=path, part=part)))
    return [float(cell) for line in lines for cell in line.split(",")]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("w.npy", lambda: npy_of(CUBE)),
        ("w.npy", lambda: npy_of(numpy.asfortranarray(CUBE.astype(">f8")))),
        ("a.npz", lambda: in_memory(lambda to: numpy.savez_compressed(to, v=WEIGHTS, w=CUBE))),
        ("a.safetensors", lambda: safetensors_of({"v": WEIGHTS, "w": CUBE})),
        ("a.gguf", lambda: gguf_of({"v": WEIGHTS, "w": CUBE})),
        ("a.h5", lambda: hdf5_of(lambda root: root.create_dataset("w", data=CUBE, compression="gzip"))),
    ],
)
def test_any_slice_is_that_of_numpy(root, name, write):
    (root / name).write_bytes(write())
    kit, rng = Toolkit(root), random.Random(1)
    choices = ["0", "-1", "3", ":", "1:4", "::2", "::-1", "4:0:-3", "-2:", "9:", ":99"]
    for text in ["...", "..., 2", *(", ".join(rng.choices(choices, k=rng.randint(1, 3))) for _ in range(40))]:
        assert numbers(kit, name, f"w[{text}]") == eval(f"CUBE[{text}]").ravel().tolist(), text
    assert texts(kit.read(name, "w[1:3, 4:, 5:]"))[1].replace(".0", "") == "[1,5,:] 82,83"
    assert texts(kit.query(name, 'SELECT sum(c3)::INT FROM "w[2]"')) == [str(CUBE[2, :, 3].sum())]
    assert 'FROM "' in failure(kit, "query", path=name, sql=f"FROM {'t' if 'npy' in name else 'w'}").message
    for text in ("5", "0,0,0,0", "::0", "x", ""):
        assert "[5, 6, 7]" in failure(kit, "read", path=name, part=f"w[{text}]").message


@pytest.mark.parametrize(
    ("values", "kind", "shown"),
    [
        ([0.1, numpy.nan, -numpy.inf, 16777216], "f4", ["0.1", "nan", "-inf", "16777216.0"]),
        ([2**64 - 1], "u8", ["18446744073709551615"]),
        ([1.5, -2], ">f2", ["1.5", "-2.0"]),
        ([True, False], "?", ["true", "false"]),
        ([1 + 0.1j], "c8", ["1+0.1j"]),
        (["Łódź", "007"], ">U5", ["Łódź", "007"]),
        ([b"ab", b"\xff"], "S3", ["ab", "x'ff'"]),
        (["1969-12-31T23:59:59.000000001", "NaT"], "M8[ns]", ["1969-12-31 23:59:59.000000001", ""]),
        (["2024-02"], "M8[M]", ["2024-02-01"]),
        ([((1, 2), [0.5, 0.1])], [("p", "i2,i1"), ("v", "f4", 2)], ['1,2,"[0.5, 0.1]"']),
    ],
)
def test_each_type_reads_and_queries_alike(root, values, kind, shown):
    numpy.save(root / "a.npy", numpy.array(values, kind))
    kit = Toolkit(root)
    assert texts(kit.read("a.npy")) == texts(kit.query("a.npy", "FROM t")) == shown


@pytest.mark.parametrize(
    ("kind", "data", "shown"),
    [
        ("BF16", b"\xc0\x3f\x00\xc0", ["1.5", "-2.0"]),
        ("F8_E4M3", b"\x7e\x81", ["448.0", "-0.001953125"]),
        ("F8_E5M2", b"\x7b\xfc", ["57344.0", "-inf"]),
    ],
)
def test_floats_that_numpy_lacks(root, kind, data, shown):
    head = f'{{"w":{{"dtype":"{kind}","shape":[2],"data_offsets":[0,{len(data)}]}}}}'.encode()
    (root / "a.safetensors").write_bytes(struct.pack("<Q", len(head)) + head + data)
    assert texts(Toolkit(root).read("a.safetensors", "w")) == shown


def test_a_wall_of_numbers_is_a_sample_that_names_the_way_to_the_rest(root):
    wall = numpy.arange(300 * 300).reshape(300, 300) + 10**6
    numpy.savez(root / "a.npz", w=wall, v=wall + 10**6)
    kit = Toolkit(root)
    first = kit.read("a.npz", "w")
    assert len(first) < 1200
    assert 'part="w[0, 0:300]"' in first
    assert [int(label) for label, _ in joined(follow(kit, "read", path="a.npz", part="w"))] == [
        *range(1, 301)
    ]
    assert numbers(kit, "a.npz", "w[0, 0:300]") == wall[0].tolist()
    assert len(rows(kit.read("a.npz", "w", limit=40))) == 40
    assert "numbers in large arrays" in kit.search("2000001", "a.npz")
    wall[7, 299] = 0
    numpy.savez(root / "b.npz", w=wall)
    assert "1002399" in kit.diff("a.npz", "b.npz", part="w")


@pytest.mark.parametrize(
    "layout", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"]
)
def test_netcdf(root, layout):
    if layout == "NETCDF4":
        pytest.importorskip("h5py")
    (root / "a.nc").write_bytes(netcdf_of("Heat", layout))
    kit = Toolkit(root)
    outline = dict(rows(kit.outline("a.nc")))
    assert outline["heat"] == "float32 [4, 6] · over time, place"
    assert (outline["@title"], outline["heat@units"]) == ('"Heat"', '"K"')
    assert numbers(kit, "a.nc", "day") == [3, 4, 5, 6]
    assert numbers(kit, "a.nc", "heat[:, 1]") == [0.1, 0.7, 1.3, 1.9]
    assert "_FillValue" in kit.query("a.nc", "SELECT max(c0) FROM heat")


def test_hdf5_records_text_and_scalars(root):
    h5py = pytest.importorskip("h5py")

    def fill(file):
        kind = [("id", "i4"), ("name", h5py.string_dtype()), ("at", "f4", 2)]
        file["g/rows"] = numpy.array([(1, "Łódź", [0.1, 2]), (2, "Oslo", [3, 4])], kind)
        file["g/rate"], file["g/title"], file["g/loop"] = 0.5, "Run", file["g"]
        file.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))[0] = [1, 2, 3]

    (root / "a.h5").write_bytes(hdf5_of(fill))
    kit = Toolkit(root)
    shown = ['1,Łódź,"[0.1, 2.0]"', '2,Oslo,"[3.0, 4.0]"']
    assert texts(kit.read("a.h5", "g/rows")) == texts(kit.query("a.h5", 'FROM "g/rows"')) == shown
    assert [texts(kit.read("a.h5", part)) for part in ("g/rate", "g/title")] == [["0.5"], ["Run"]]
    assert list(csv.reader(texts(kit.read("a.h5", "ragged")))) == [["[1, 2, 3]"], ["[]"]]
    assert dict(rows(kit.outline("a.h5", "g")))["g/loop"] == "the same as g"


def test_hdf5_leads_to_no_other_file(tmp_path):
    h5py = pytest.importorskip("h5py")

    (root := tmp_path / "inside").mkdir()
    with h5py.File(tmp_path / "other.h5", "w") as other:
        other["x"] = [4711] * 3
    (tmp_path / "raw").write_bytes(numpy.array([4711] * 3).tobytes())
    with h5py.File(root / "a.h5", "w") as file:
        file["link"], file["soft"] = (
            h5py.ExternalLink(str(tmp_path / "other.h5"), "x"),
            h5py.SoftLink("/link"),
        )
        file.create_dataset("raw", (3,), "i8", external=[(str(tmp_path / "raw"), 0, 24)])
        layout = h5py.VirtualLayout((3,), "i8")
        layout[:] = h5py.VirtualSource(str(tmp_path / "other.h5"), "x", (3,))
        file.create_virtual_dataset("virtual", layout)
    kit = Toolkit(root)
    assert kit.outline("a.h5").count("not followed") == 3
    for part in ("link", "soft", "raw", "virtual"):
        assert "4711" not in kit.read("a.h5", part).replace(str(tmp_path), "")
        failure(kit, "query", path="a.h5", sql=f"FROM {part}")


def test_gguf_vocabulary_and_quantized_tensors(root):
    import gguf

    def fill(writer):
        writer.add_token_list([f"token{n}" for n in range(50)])
        writer.add_token_scores([n / 10 for n in range(50)])
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor("q", gguf.quantize(numpy.ones((2, 32), "f4"), kind), raw_dtype=kind)

    (root / "a.gguf").write_bytes(gguf_of({"w": WEIGHTS}, fill))
    kit = Toolkit(root)
    assert "2 tensors · 88 values" in header(kit.outline("a.gguf"))
    assert dict(rows(kit.outline("a.gguf")))["q"].startswith("Q8_0 [2, 32]")
    assert texts(kit.read("a.gguf", "tokenizer.ggml.tokens[-1]")) == ["token49"]
    assert texts(kit.read("a.gguf", "tokenizer.ggml.scores[3]")) == ["0.3"]
    assert "quantized" in notes(kit.read("a.gguf", "q"))[-1]
    assert len(labels(kit.outline("a.gguf", "tokenizer"))) == 2


@pytest.mark.parametrize("name", SAMPLES)
def test_a_truncated_file_says_so(root, name):
    data = SAMPLES[name]("a phrase")
    kit = Toolkit(root)
    for size in (40, len(data) * 3 // 4):
        (root / name).write_bytes(data[:size])
        reply = kit.call("read", {"path": name})
        assert reply.error.kind == "bad_format" if reply.error else "truncated" in reply, reply


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.safetensors", struct.pack("<Q", 2**31) + b'{"w":{}}'),
        ("a.gguf", b"GGUF" + struct.pack("<IQQ", 3, 2**60, 0)),
        ("a.gguf", b"GGUF" + struct.pack("<IQQQ", 3, 0, 1, 2**40)),
        ("a.nc", b"CDF\1" + struct.pack(">IIII", 0, 10, 1, 2**31)),
        ("a.npy", npy_of(WEIGHTS).replace(b"(4, 6)", b"(4,-6)")),
        ("a.pkl", b"\x80\4\x8e" + struct.pack("<Q", 2**50)),
    ],
)
def test_a_lying_header_is_an_error(root, name, data):
    (root / name).write_bytes(data)
    assert "corrupt" in failure(Toolkit(root), "outline", path=name).message


def test_a_pointer_of_git_lfs_is_text(root):
    for name in ("a.safetensors", "a.pkl", "a.arrow", "a.dta", "a.mp3"):
        (root / name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n")
        assert texts(Toolkit(root).read(name))[2] == "size 12"


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and counts of the bytes read")
@pytest.mark.parametrize("name", ["a.npy", "a.safetensors", "a.h5"])
def test_the_outline_and_a_slice_of_2_gb_read_little_of_it(root, name):
    h5py = pytest.importorskip("h5py")

    shape, row = (2**17, 4096), numpy.arange(4096, dtype="f4")
    if name == "a.npy":
        numpy.lib.format.open_memmap(root / name, "w+", "f4", shape)[-1] = row
    elif name == "a.h5":
        with h5py.File(root / name, "w") as file:
            file.create_dataset("w", shape, "f4")[-1] = row
    else:
        head = json.dumps({"w": {"dtype": "F32", "shape": shape, "data_offsets": [0, 2**31]}}).encode()
        with (root / name).open("wb") as file:
            file.write(struct.pack("<Q", len(head)) + head)
            file.seek(2**31 - row.nbytes, 1)
            file.write(row.tobytes())

    def bytes_read():
        return sum(each.io_counters().read_chars for each in (psutil.Process(), *psutil.Process().children()))

    kit, before = Toolkit(root), bytes_read()
    assert "float32 [131072, 4096]" in kit.outline(name)
    assert texts(kit.read(name, "[-1, 5:7]")) == ["5.0", "6.0"]
    assert bytes_read() - before < 50 << 20  # which leaves room to import the readers
