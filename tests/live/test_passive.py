"""Passive `inspect` runs none of an object's code and changes nothing."""

import asyncio
import collections
import concurrent.futures
import dataclasses
import datetime
import functools
import io
import queue
import threading
import types
import weakref

import numpy as np
import pandas as pd
import polars as pl
import pytest
from replies import follow, labels

from lookonly import Privilege, Toolkit

RAN = []
HOOKS = [
    "__getattr__",
    "__dir__",
    "__len__",
    "__repr__",
    "__str__",
    "__format__",
    "__bool__",
    "__iter__",
    "__next__",
    "__getitem__",
    "__contains__",
    "__eq__",
    "__ne__",
    "__lt__",
    "__index__",
    "__int__",
    "__float__",
    "__reversed__",
    "__sizeof__",
    "__reduce_ex__",
    "__deepcopy__",
    "__copy__",
    "__missing__",
    "__array_finalize__",
    "keys",
    "values",
    "items",
    "get",
    "lower",
]


def trap(name, result=None):
    def sprung(*_args, **_kwargs):
        RAN.append(name)
        if result is None:
            raise AttributeError(name)
        return result

    return sprung


def rigged(*bases, hooks=HOOKS, meta=type, **members):
    """A class in which every hook is a trap."""
    traps = {name: trap(name) for name in hooks} | {"__hash__": trap("__hash__", hash("name"))}
    return meta("Rigged", bases, traps | members)


def holding(cls):
    obj = object.__new__(cls)
    object.__setattr__(obj, "name", "stored")
    return obj


def with_hook(name, member=None):
    return holding(type("Rigged", (), {name: trap(name) if member is None else member}))


def everything():
    return holding(rigged(hooks=[*HOOKS, "__getattribute__"], __class__=property(trap("__class__"))))


def under_metaclass():
    fields = {name: property(trap(name)) for name in ("__name__", "__mro__", "__dict__", "__doc__")}
    hooks = [*HOOKS, "__getattribute__", "__instancecheck__", "__subclasscheck__"]
    return rigged(meta=rigged(type, hooks=hooks, **fields))


def with_rigged_name():
    class Named:
        def method(self): ...

    Named.__name__ = Named.__qualname__ = rigged(str, rpartition=trap("rpartition"))("Named")
    return Named


def with_rigged_defaults():
    def function(a=everything(), *, b: everything() = None):  # noqa: B008
        pass

    function.__signature__ = everything()
    return function


def with_rigged_key_in_dict():
    obj = types.SimpleNamespace()
    vars(obj)[rigged(__eq__=trap("__eq__", NotImplemented))()] = 1
    obj.name = "stored"
    return obj


def raised():
    def fail(local):
        raise rigged(Exception, hooks=["__str__", "__repr__"], args=property(trap("args")))(local)

    try:
        fail(everything())
    except Exception as error:
        return error


def object_column():
    cells = np.empty(2, dtype=object)
    cells[0] = cells[1] = holding(rigged(hooks=["__repr__", "__str__", "__eq__", "__getattribute__"]))
    return cells


def frame_subclass():
    cls = type("Rigged", (pd.DataFrame,), {})
    frame = cls({"name": [1, 2]})
    for name in ("shape", "columns", "iloc", "dtypes", "_constructor", "_constructor_sliced"):
        setattr(cls, name, property(trap(name)))
    return frame


def frame_with_attrs():
    frame = pd.DataFrame({"name": [1, 2]})
    frame.attrs["note"] = rigged()()
    return frame


def rigged_instance(base, *names):
    obj = type("Rigged", (base,), {})()
    for name in names:
        setattr(type(obj), name, property(trap(name)))
    return obj


def asyncio_future():
    loop = asyncio.new_event_loop()
    future = type("Rigged", (asyncio.Future,), {})(loop=loop)
    future.set_result(everything())
    loop.close()
    type(future).done = type(future).result = type(future).__repr__ = trap("future")
    return future


def key():
    return rigged(__eq__=trap("__eq__", NotImplemented))()


TRAPPED = {
    "property": lambda: with_hook("value", property(trap("value"))),
    "cached_property": lambda: with_hook("value", functools.cached_property(trap("value", 1))),
    "descriptor": lambda: with_hook("value", rigged(__get__=trap("__get__"))()),
    "__getattr__": lambda: with_hook("__getattr__"),
    "__getattribute__": lambda: with_hook("__getattribute__"),
    "__class__": lambda: with_hook("__class__", property(trap("__class__", dict))),
    "__dict__": lambda: with_hook("__dict__", property(trap("__dict__"))),
    "__doc__": lambda: with_hook("__doc__", property(trap("__doc__"))),
    "__dir__": lambda: with_hook("__dir__"),
    "__len__": lambda: with_hook("__len__"),
    "__repr__": lambda: with_hook("__repr__"),
    "__call__": lambda: with_hook("__call__"),
    "every hook": everything,
    "metaclass": under_metaclass,
    "instance under a metaclass": lambda: holding(under_metaclass()),
    "name of a class": with_rigged_name,
    "wrapper under a metaclass": lambda: functools.partial(
        holding(rigged(meta=rigged(type), __call__=print))
    ),
    "dict subclass": lambda: rigged(dict)(name=1),
    "OrderedDict subclass": lambda: rigged(collections.OrderedDict, hooks=["__iter__", "items"])(name=1),
    "list subclass": lambda: rigged(list)([1, 2]),
    "tuple subclass": lambda: rigged(tuple)([1, 2]),
    "set subclass": lambda: rigged(set)([1, 2]),
    "deque subclass": lambda: rigged(collections.deque)([1, 2]),
    "str subclass": lambda: rigged(str)("name"),
    "bytes subclass": lambda: rigged(bytes)(b"name"),
    "int subclass": lambda: rigged(int)(7),
    "float subclass": lambda: rigged(float)(7),
    "UserDict subclass": lambda: rigged(collections.UserDict, hooks=["__getitem__", "__len__"])(name=1),
    "key that collides": lambda: {key(): 1, "name": 2},
    "key of an OrderedDict": lambda: collections.OrderedDict({key(): 1, "name": 2}),
    "key in a tuple": lambda: {(key(),): 1},
    "key in an instance dict": with_rigged_key_in_dict,
    "member of a set": lambda: {key()},
    "mapping proxy": lambda: types.MappingProxyType(rigged()()),
    "weak proxy": lambda: weakref.proxy(KEPT),
    "module": lambda: rigged(types.ModuleType, hooks=[*HOOKS, "__getattribute__"])("name"),
    "defaults and annotations": with_rigged_defaults,
    "bound method": lambda: types.MethodType(with_hook("__call__"), KEPT),
    "partial": lambda: functools.partial(print, everything(), sep=everything()),
    "exception": raised,
    "time zone": lambda: datetime.datetime(
        2026, 1, 1, tzinfo=rigged(datetime.tzinfo, utcoffset=trap("tz"))()
    ),
    "dataclass": lambda: dataclasses.make_dataclass("Record", ["name"])(everything()),
    "impostor": lambda: holding(type("DataFrame", (rigged(),), {"__module__": "pandas"})),
    "impostor of a value": lambda: holding(type("Decimal", (rigged(),), {"__module__": "decimal"})),
    "array subclass": lambda: np.arange(3).view(rigged(np.ndarray, __array_finalize__=trap("new", 1))),
    "array of objects": object_column,
    "frame of objects": lambda: pd.DataFrame({"name": pd.Series(object_column(), dtype=object)}),
    "frame subclass": frame_subclass,
    "frame with attrs": frame_with_attrs,
    "records": lambda: [{"name": everything(), key(): [everything()]}, everything(), rigged(dict)(name=1)],
    "column of subclasses": lambda: pd.DataFrame(
        {
            "name": pd.Series(
                [holding(under_metaclass()), rigged(str, hooks=["__lt__"])("a"), "b"], dtype=object
            )
        }
    ),
    "queue": lambda: rigged_instance(queue.Queue, "qsize", "_qsize", "queue", "maxsize"),
    "event": lambda: rigged_instance(threading.Event, "is_set", "_flag"),
    "thread": lambda: rigged_instance(threading.Thread, "name", "ident", "is_alive"),
    "future": lambda: rigged_instance(concurrent.futures.Future, "done", "_state"),
    "asyncio future": asyncio_future,
    "polars subclass": lambda: type("Rigged", (pl.Series,), {"shape": property(trap("shape"))})([1]),
}
KEPT = everything()
STEPS = ["", ".name", ".value", ".missing", ".__class__", ".__dict__", ".__doc__", "[0]", "['name']", "[0:1]"]


def look_every_way(obj):
    kit = Toolkit(namespace={"x": obj, "nested": {"k": [obj]}})
    for private in (False, True):
        for expression in ("", "nested", *("x" + step for step in STEPS)):
            for search in (None, "name"):
                reply = kit.call("inspect", {"expression": expression, "search": search, "private": private})
                assert not reply.error or reply.error.kind != "internal", (expression, reply)
                assert not RAN, (expression, search, private)
    for label in labels(kit.inspect("x")):
        if label.startswith("x"):
            reply = kit.call("inspect", {"expression": label})
            assert not reply.error or reply.error.kind in ("denied", "bad_argument"), reply
    for expression in ("x", "nested", "nested['k']"):
        reply = kit.call("inspect", {"expression": expression, "sql": "FROM t LIMIT 5"})
        assert not reply.error or reply.error.kind == "bad_argument", reply
    kit.call("source", {"symbol": "x"})


@pytest.mark.parametrize("make", TRAPPED.values(), ids=TRAPPED)
def test_none_of_a_trapped_objects_code_runs(make):
    # Boxed, so that pytest's report of a failure does not spring the traps itself.
    box = [make()]
    RAN.clear()
    look_every_way(box[0])
    assert not RAN


@pytest.mark.parametrize("make", TRAPPED.values(), ids=TRAPPED)
def test_none_runs_when_it_is_a_local_or_global_of_a_failed_frame(make):
    box = [{"shared": make()}]
    exec("def fail(own):\n    again = own\n    return 1 / 0, shared", box[0])
    try:
        box[0]["fail"](box[0]["shared"])
    except ZeroDivisionError as error:
        kit = Toolkit(namespace={"x": error, "In": [box[0]["shared"]]})
    RAN.clear()
    assert {"x[1].own", "x[1].again"} <= set(labels(kit.inspect("x")))
    assert not RAN


def test_what_a_look_could_use_up_or_grow_stays_as_it_was():
    class Lazy:
        @functools.cached_property
        def value(self):
            return 1

    generator, iterator, stream = (n for n in range(3)), iter([1, 2]), io.StringIO("text")
    grower, lazy = collections.defaultdict(list, a=[1]), Lazy()
    for obj in (generator, iterator, stream, grower, lazy, Lazy):
        RAN.clear()
        look_every_way(obj)
    assert (list(generator), list(iterator), stream.read()) == ([0, 1, 2], [1, 2], "text")
    assert grower == {"a": [1]}
    assert vars(lazy) == {}
    assert "__annotations__" not in vars(Lazy)


def test_even_with_evaluate_nothing_grows_or_is_cached():
    class Lazy:
        @functools.cached_property
        def value(self):
            return 42

    namespace = {"grower": collections.defaultdict(list), "lazy": Lazy()}
    kit = Toolkit(namespace=namespace, privileges=Privilege.EVALUATE)
    assert kit.call("inspect", {"expression": "grower['new']"}).error.kind == "not_found"
    assert "42" in kit.inspect("lazy.value")
    assert (namespace["grower"], vars(namespace["lazy"])) == ({}, {})


def test_a_lazy_orm_attribute_sends_no_query():
    from sqlalchemy import ForeignKey, create_engine, event, orm

    class Base(orm.DeclarativeBase):
        pass

    class Pet(Base):
        __tablename__ = "pets"
        id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
        owner_id: orm.Mapped[int] = orm.mapped_column(ForeignKey("owners.id"))

    class Owner(Base):
        __tablename__ = "owners"
        id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
        name: orm.Mapped[str]
        pets = orm.relationship(Pet)

    engine, queries = create_engine("sqlite://"), []
    Base.metadata.create_all(engine)
    with orm.Session(engine) as session:
        session.add(Owner(id=1, name="Ada"))
        session.commit()
        kit = Toolkit(namespace={"owner": session.get(Owner, 1)})
        event.listen(engine, "before_cursor_execute", lambda *arguments: queries.append(arguments[2]))
        shown = "\n".join(follow(kit, "inspect", expression="owner"))
        assert kit.call("inspect", {"expression": "owner.pets"}).error.kind == "denied"
    engine.dispose()
    assert "owner.name\tstr · 'Ada'" in shown
    assert "owner.pets\tInstrumentedAttribute · not run" in shown
    assert queries == []
