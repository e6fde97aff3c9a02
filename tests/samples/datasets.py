"""Samples of data and model files, each written by its own library. PyTorch's layout is written here."""

import io
import pickle
import sys
import tempfile
import types
from collections import OrderedDict
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import numpy
import pytest

from samples.packing import zipped

WEIGHTS = numpy.arange(24, dtype="f4").reshape(4, 6) / 10


def in_memory(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def on_disk(write):
    with tempfile.TemporaryDirectory() as folder:
        write(str(path := Path(folder, "made.tmp")))
        return path.read_bytes()


def records(phrase):
    return [{"id": n, "note": phrase if n == 2 else f"crate {n}", "price": n + 0.25} for n in range(4)]


def npy_of(array):
    return in_memory(lambda buffer: numpy.save(buffer, array))


def record_array(rows):
    import pandas

    frame = pandas.DataFrame(rows)
    texts = {name: "U24" for name, value in rows[0].items() if isinstance(value, str)}
    return numpy.asarray(frame.to_records(index=False, column_dtypes=texts))


def hdf5_of(fill):
    h5py = pytest.importorskip("h5py")

    def write(buffer):
        with h5py.File(buffer, "w") as root:
            fill(root)

    return in_memory(write)


def gguf_of(tensors, fill=lambda writer: None):
    import gguf

    def write(path):
        writer = gguf.GGUFWriter(path, "llama")
        fill(writer)
        for name, tensor in tensors.items():
            writer.add_tensor(name, tensor)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()

    return on_disk(write)


def netcdf_of(title, layout="NETCDF3_CLASSIC"):
    import netCDF4

    def write(path):
        with netCDF4.Dataset(path, "w", format=layout) as root:
            root.title = title
            root.createDimension("time", None)
            root.createDimension("place", 6)
            root.createVariable("day", "i2", ("time",))[:] = [3, 4, 5, 6]
            heat = root.createVariable("heat", "f4", ("time", "place"), fill_value=-9)
            heat[:], heat.units = WEIGHTS, "K"

    return on_disk(write)


def checkpoint_of(saved, storages):
    """Write what `torch.save` does. In `saved`, a `Tensor` names one of the storages, which hold float32."""
    torch, utils = types.ModuleType("torch"), types.ModuleType("torch._utils")
    torch.FloatStorage = type("FloatStorage", (), {"__module__": "torch"})
    utils._rebuild_tensor_v2 = type("_rebuild_tensor_v2", (), {"__module__": "torch._utils"})

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            if isinstance(value, numpy.ndarray):
                key = next(key for key, each in storages.items() if each is value)
                return "storage", torch.FloatStorage, key, "cpu", value.size
            return None

        def reducer_override(self, value):
            if not isinstance(value, Tensor):
                return NotImplemented
            layout = value.offset, value.shape, value.strides
            return utils._rebuild_tensor_v2, (storages[value.storage], *layout, False, OrderedDict())

    with mock.patch.dict(sys.modules, {"torch": torch, "torch._utils": utils}):
        members = {"data.pkl": in_memory(lambda buffer: Pickler(buffer, 2).dump(saved))}
    members |= {"byteorder": b"little", "version": b"3\n"}
    members |= {f"data/{key}": each.tobytes() for key, each in storages.items()}
    return zipped({f"model/{name}": data for name, data in members.items()})


class Tensor(types.SimpleNamespace):
    pass


def arrow_of(rows, writer="new_file"):
    import pyarrow.ipc

    def write(buffer):
        table = rows if isinstance(rows, pyarrow.Table) else pyarrow.Table.from_pylist(rows)
        with getattr(pyarrow.ipc, writer)(buffer, table.schema) as stream:
            stream.write_table(table, max_chunksize=70)

    return in_memory(write)


def orc_of(rows):
    import pyarrow.orc

    table = pyarrow.Table.from_pylist(rows)
    return on_disk(lambda path: pyarrow.orc.write_table(table, path, batch_size=70, stripe_size=1))


def avro_of(rows, fields=None, **options):
    import fastavro

    kinds = {int: "long", str: "string", float: "double"}
    fields = fields or {name: kinds[type(value)] for name, value in rows[0].items()}
    schema = {"type": "record", "name": "Row", "fields": [{"name": n, "type": t} for n, t in fields.items()]}
    return in_memory(lambda buffer: fastavro.writer(buffer, schema, rows, sync_marker=b"S" * 16, **options))


def statistics_of(rows, writer, **options):
    import pandas
    import pyreadstat

    return on_disk(lambda path: getattr(pyreadstat, writer)(pandas.DataFrame(rows), path, **options))


def duckdb_of(rows, sql=""):
    import duckdb
    import pyarrow

    def write(path):
        with duckdb.connect() as connection:
            connection.register("given", pyarrow.Table.from_pylist(rows))
            connection.execute(f"ATTACH '{path}' AS made (BLOCK_SIZE 16384)")
            connection.execute(f"CREATE TABLE made.stock AS FROM given; USE made; {sql}")

    return on_disk(write)


def make_safetensors(phrase):
    from safetensors.numpy import save

    return save({"fc.weight": WEIGHTS}, {"note": phrase})


def make_hdf5(phrase):
    def fill(root):
        root["run/weights"] = WEIGHTS
        root["run/weights"].attrs["note"] = phrase

    return hdf5_of(fill)


def make_joblib(phrase):
    import joblib

    return in_memory(lambda buffer: joblib.dump({"coef": WEIGHTS, "note": phrase}, buffer))


def make_checkpoint(phrase):
    weight = Tensor(storage="0", offset=0, shape=(4, 6), strides=(6, 1))
    return checkpoint_of({"fc.weight": weight, "note": phrase}, {"0": WEIGHTS})


SAMPLES = {
    "stock.npy": lambda phrase: npy_of(record_array(records(phrase))),
    "run.npz": lambda phrase: in_memory(lambda to: numpy.savez_compressed(to, w=WEIGHTS, note=[phrase])),
    "model.safetensors": make_safetensors,
    "model.gguf": lambda phrase: gguf_of({"fc.weight": WEIGHTS}, lambda writer: writer.add_name(phrase)),
    **({"run.h5": make_hdf5} if find_spec("h5py") else {}),
    "heat.nc": netcdf_of,
    "run.pkl": lambda phrase: pickle.dumps({"coef": WEIGHTS, "notes": [phrase]}),
    "model.joblib": make_joblib,
    "model.pt": make_checkpoint,
    "stock.arrow": lambda phrase: arrow_of(records(phrase)),
    "stock.orc": lambda phrase: orc_of(records(phrase)),
    "stock.avro": lambda phrase: avro_of(records(phrase)),
    "stock.dta": lambda phrase: statistics_of(records(phrase), "write_dta"),
    "stock.sav": lambda phrase: statistics_of(records(phrase), "write_sav"),
    "stock.sas7bdat": lambda phrase: statistics_of(records(phrase), "write_sas7bdat"),
    "stock.duckdb": lambda phrase: duckdb_of(records(phrase)),
}
