"""What a worker may send back: built-in values, dates, decimals, and our own named tuples of those.

A hostile file may have taken the worker over, so nothing that it sends can name other code to run.
"""

import io
import pickle
import sys
from typing import Any

_CLASSES = {
    *(("datetime", name) for name in ("date", "datetime", "time", "timedelta", "timezone")),
    ("decimal", "Decimal"),
}


def dumps(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getvalue()


def loads(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        return (type(value), tuple(value)) if _is_record(type(value)) else NotImplemented


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _CLASSES:
            return super().find_class(module, name)
        record: Any = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        if not (module.startswith("lookonly.") and _is_record(record)):
            raise pickle.UnpicklingError(f"a worker may return only plain data, not {module}.{name}")
        # Not the class itself, on which a pickle could set attributes.
        return lambda *fields: record(*fields)


def _is_record(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")
