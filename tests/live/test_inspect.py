"""What `inspect` shows of the objects in a namespace."""

import collections
import dataclasses
import datetime
import enum
import functools
import importlib.util
import json
import os
import re
import sys
import typing
from inspect import signature

import numpy as np
import pandas as pd
import polars as pl
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replies import failure, follow, header, joined, labels, notes, rows
from servers import run_command

from lookonly import Privilege, Toolkit
from lookonly._toolkit import Session


@dataclasses.dataclass
class Order:
    number: int
    items: list[str] = dataclasses.field(default_factory=list)

    @property
    def total(self):
        """What it costs."""
        return 12.5

    def ship(self, to: str, *, fast: bool = False) -> None:
        """Send it."""


class Color(enum.Enum):
    RED = 1


def look(obj, expression="x", privileges=None, **arguments):
    return Toolkit(namespace={"x": obj}, privileges=privileges).inspect(expression, **arguments)


def shown(obj, expression="x", **arguments):
    return dict(rows(look(obj, expression, **arguments)))


def test_the_namespace_lists_each_variable_with_its_type_and_value():
    kit = Toolkit(namespace={"n": 3, "names": ["a"], "order": Order(7), "json": json, "_own": 1})
    assert dict(rows(kit.inspect())) == {
        "n": "int · 3",
        "names": "list · ['a']",
        "order": "Order(number=7, items=[])",
        "json": "<module json>",
    }
    assert "1 private name" in kit.inspect()
    assert "_own" in labels(kit.inspect(private=True))


def test_an_instance_shows_fields_properties_and_methods():
    assert shown(Order(7, ["pen"])) == {
        "x": "Order(number=7, items=['pen'])",
        "x.number": "int · 7",
        "x.items": "list · ['pen'] · declared list[str]",
        "x.total": "property · not run · What it costs.",
        "x.ship": "ship(to: str, *, fast: bool = False) -> None · Send it.",
    }


def test_a_pydantic_model_shows_its_own_fields_only():
    class User(pydantic.BaseModel, extra="allow"):
        name: str
        age: int | None = None

    user = User(name="Ada", city="Oslo")
    assert shown(user) == {
        "x": "User(name='Ada', age=None, city='Oslo')",
        "x.name": "str · 'Ada'",
        "x.age": "None · declared int | None",
        "x.city": "str · 'Oslo'",
    }
    assert shown(User)["x"] == "User(*, name: str, age: int | None = None)"


def test_a_class_shows_signature_members_and_numbered_source():
    lines = shown(Order)
    assert lines["x"] == "Order(number: int, items: list[str] = <factory>)"
    assert lines[str(Order.ship.__code__.co_firstlineno)].startswith("    def ship(")


def test_a_docstring_is_shown_when_the_source_does_not_hold_it():
    def made():
        pass

    made.__doc__ = "Added later."
    assert shown(made)["doc"] == "Added later."
    assert shown(len) == {"x": "len(obj, /)", "doc": len.__doc__}
    assert "compiled" in notes(look(len))[0]


def _every_kind(a, b=1, /, c="x", *rest, d, e=None, **more): ...
def _typed(a: list[int], b: int | None = None, *, c: dict[str, tuple[int, ...]]) -> str: ...


@pytest.mark.parametrize(
    "function", [_every_kind, _typed, functools.lru_cache(_typed), Order(1).ship, sorted]
)
def test_signatures_agree_with_pythons(function):
    assert shown(function)["x"] == f"{function.__name__}{signature(function)}"


def test_typing_constructs_are_written_as_in_source():
    def annotated(a: typing.Optional[int], b: typing.Literal["x"], c: typing.Callable[[int], str]): ...  # noqa: UP045

    optional = "Optional[int]" if sys.version_info >= (3, 14) else "int | None"
    assert shown(annotated)["x"] == f"annotated(a: {optional}, b: Literal['x'], c: Callable[[int], str])"


def test_source_needs_its_privilege_and_obeys_deny_rules(root):
    (root / "hidden.py").write_text("def f():\n    return 'classified'\n")
    spec = importlib.util.spec_from_file_location("hidden", root / "hidden.py")
    module = importlib.util.module_from_spec(spec)
    exec(compile((root / "hidden.py").read_text(), spec.origin, "exec"), vars(module))
    assert "classified" in Toolkit(root, namespace=vars(module)).inspect("f")
    assert "classified" not in Toolkit(root, namespace=vars(module), deny=["hidden.py"]).inspect("f")
    assert "classified" not in look(module.f, privileges=Privilege.INSPECT)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (10**5000, "<int of about 5,001 digits>"),
        ("a\nb\x1b", r"'a\nb\x1b'"),
        (datetime.datetime(2026, 1, 2, tzinfo=datetime.UTC), "2026-01-02 00:00:00+00:00"),
        (Color.RED, "Color.RED"),
        (collections.namedtuple("Pair", "a b")(1, 2), "Pair(a=1, b=2)"),
        (np.float32(0.1), "0.1"),
        ({}, "{}"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_are_written_without_a_grant(value, text):
    assert shown(value)["x"] == text


KEYS = st.one_of(
    st.text(max_size=150), st.integers(), st.floats(), st.binary(max_size=4), st.none(), st.builds(object)
)


@settings(max_examples=40)
@given(st.lists(KEYS | st.tuples(KEYS, KEYS), min_size=1, max_size=5))
def test_each_items_expression_reaches_it(keys):
    mapping = {key: index for index, key in enumerate(keys)}
    reached = [shown(mapping, label)[label] for label in labels(look(mapping))]
    assert reached == [str(value) for value in mapping.values()]


def test_containers_keep_their_own_order():
    ordered = collections.OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    assert labels(look(ordered)) == ["x['b']", "x['a']"]
    assert shown(collections.deque("abc"), "x[-1]") == {"x[-1]": "'c'"}
    assert shown(collections.deque("abc"), "x[::-2]") == {
        "x[::-2][0]": "str · 'c'",
        "x[::-2][1]": "str · 'a'",
    }


@pytest.mark.parametrize("budget", [1000, 20_000, 60_000])
def test_following_the_footers_shows_every_item_once(budget):
    text = "".join(map(str, range(budget // 10)))
    kit = Toolkit(namespace={"xs": list(range(budget // 10)), "text": text}, budget=budget)
    assert joined(follow(kit, "inspect", expression="xs")) == [
        (f"xs[{n}]", f"int · {n}") for n in range(budget // 10)
    ]
    assert "".join(piece[1:-1] for _, piece in joined(follow(kit, "inspect", expression="text"))) == text
    hits = joined(follow(kit, "inspect", expression="xs", search="7"))
    assert [label for label, _ in hits] == [f"xs[{n}]" for n in range(budget // 10) if "7" in str(n)]


def test_paging_a_module_agrees_with_one_large_page():
    def entries(budget):
        return joined(follow(Toolkit(namespace={"os": os}, budget=budget), "inspect", expression="os"))

    assert entries(1000) == entries(1_000_000)


def test_frames_show_shape_types_and_rows():
    data = {"city": ["Oslo", "Rome"], "people": [700, 2800]}
    frame = pd.DataFrame(data, index=["no", "it"])
    assert "2 rows × 2 columns" in header(look(frame))
    assert shown(frame)["x['people']"] == "int64 · 0 nulls · 700 to 2800"
    assert shown(frame)["x.iloc[1]"] == "'it': 'Rome', 2800"
    assert shown(pl.DataFrame(data)) == {
        "x['city']": "String · 0 nulls · 'Oslo' to 'Rome'",
        "x['people']": "Int64 · 0 nulls · 700 to 2800",
        "x[0]": "'Oslo', 700",
        "x[1]": "'Rome', 2800",
    }
    for expression in ("x.people['it']", "x['people'].iloc[1]", "x.loc['it', 'people']", "x.iloc[1, 1]"):
        assert shown(frame, expression) == {expression: "2800"}
    assert (
        "Did you mean people?"
        in failure(Toolkit(namespace={"x": frame}), "inspect", expression="x['peple']").message
    )


def test_a_long_multi_index_is_shown():
    assert shown(pd.MultiIndex.from_product([range(50), ["a"]]))["x[1]"] == "tuple · (1, 'a')"


def test_repeated_column_names_are_reached_by_position():
    frame = pd.DataFrame([[1, 2]], columns=["a", "a"])
    assert labels(look(frame))[:2] == ["x.iloc[:, 0]", "x.iloc[:, 1]"]
    assert list(shown(frame, "x.iloc[:, 1]").values()) == ["int64 · 2"]


def test_arrays_show_shape_type_and_values():
    array = np.arange(6, dtype="int16").reshape(2, 3)
    assert header(look(array)) == "x · numpy.ndarray · shape (2, 3) · int16"
    assert shown(array)["x[1]"].endswith("[3, 4, 5]")
    assert list(shown(array, "x[:, 2]").values()) == ["int16 · 2", "int16 · 5"]
    assert shown(np.ma.array([1, 2], mask=[0, 1]))["x[1]"].endswith("--")
    assert shown(np.array(5.0)) == {"x[()]": "float64 · 5.0"}


def test_an_exception_shows_its_chain_frames_and_locals():
    def parse(text, api_key):
        return int(text)

    try:
        try:
            parse("twelve", "k" * 9)
        except ValueError as cause:
            raise RuntimeError("no order") from cause
    except RuntimeError as raised:
        error = raised
    lines = shown(error)
    assert lines["x"] == "RuntimeError('no order')"
    assert "invalid literal" in lines["x.__cause__"]
    assert lines[str(parse.__code__.co_firstlineno + 1)].strip() == "return int(text)"
    local = "x.__cause__[1].text"
    assert lines[local] == "str · 'twelve'"
    assert shown(error, local) == {local: "'twelve'"}
    assert lines["x.__cause__[1].api_key"] == "str · <masked>"
    assert shown(error, "x.__cause__[1].api_key") == {"x.__cause__[1].api_key": "<masked>"}
    assert "'twelve'" in shown(error, "x.__cause__.__traceback__[1].f_locals['text']").values()


def test_an_exception_group_shows_its_members():
    assert (
        "KeyError('b')" in shown(ExceptionGroup("both", [ValueError("a"), KeyError("b")]))["x.exceptions[1]"]
    )


def test_the_last_exception_belongs_to_an_interactive_namespace_only(monkeypatch):
    monkeypatch.setattr(sys, "last_value", KeyError("gone"), raising=False)
    assert "KeyError('gone')" in Toolkit(namespace={"__name__": "__main__"}).inspect("_exception")
    assert failure(Toolkit(namespace={}), "inspect", expression="_exception").kind == "not_found"


def test_search_finds_keys_values_and_attribute_names():
    data = {
        "orders": [Order(1, ["Red pen"]), Order(2)],
        "red_flag": 0,
        "frame": pd.DataFrame({"shade": ["blue", "dark red"], "n": [1, 2]}, index=["Fred", "Ada"]),
        "object": type("Holder", (), {})(),
        "long": "-" * 5000 + "red",
        "color": Color.RED,
    }
    data["object"].is_red, data["self"] = True, data
    hits = shown(data, search="red")
    assert list(hits) == [
        "x['orders'][0].items[0]",
        "x['red_flag']",
        "x['frame']['shade'].iloc[1]",
        "x['frame'].index[0]",
        "x['object'].is_red",
        "x['long']",
        "x['color']",
    ]
    assert hits["x['long']"].endswith("-red'")
    assert "No match" in look(data, search="green")


def test_a_search_says_where_depth_or_time_stopped_it():
    deep = ["needle"]
    for _ in range(2000):
        deep = [deep]
    assert "over 500 levels" in look(deep, search="needle")
    kit = Toolkit(namespace={"x": {"a": 1, "b": np.broadcast_to("a", 10**15), "c": 2}, "y": 3}, timeout=0.4)
    [note] = notes(kit.inspect(search="needle"))
    stop, call = re.fullmatch(
        r"Stopped at x\['b'\]\[(\d+)\].* inspect (.*) and then search x\[2:\], y", note
    ).groups()
    assert json.loads(call) == {"expression": f"x['b'][{stop}:]", "search": "needle"}
    assert f"Stopped at x['b'][{stop}:][" in kit.call("inspect", json.loads(call))


def test_a_dict_or_deque_is_sliced_in_the_order_shown():
    kit = Toolkit(namespace={"d": {"a": 1, "b": 2, "token": 3}, "q": collections.deque(range(9))})
    assert rows(kit.inspect("d[1:]")) == [("d[1:]['b']", "int · 2"), ("d[1:]['token']", "int · 3")]
    assert [text for _, text in rows(kit.inspect("q[7:0:-3]"))] == ["int · 7", "int · 4", "int · 1"]


def test_a_datetime_gives_the_fields_of_its_date():
    assert rows(Toolkit(namespace={"t": datetime.datetime(2026, 3, 1)}).inspect("t.year")) == [
        ("t.year", "2026")
    ]


def test_a_dataclass_does_not_repeat_a_masked_default_in_its_docstring():
    login = dataclasses.make_dataclass("Login", [("password", str, "hunter2")])
    assert rows(Toolkit(namespace={"Login": login}).inspect()) == [
        ("Login", "Login(password: str = <masked>)")
    ]


def test_secrets_are_masked_however_they_are_reached(monkeypatch):
    monkeypatch.setenv("HARMLESS_NAME", "hunter2")
    login = dataclasses.make_dataclass("Login", ["user", "password"])("ada", "hunter2")
    namespace = {
        "apiKey": "hunter2",
        "config": {
            "db": {"ACCESS_TOKEN": "hunter2", "url": "postgres://ada:hunter2@db/shop"},
            "max_tokens": 64,
        },
        "login": login,
        "frame": pd.DataFrame({"password": ["hunter2"]}),
        "os": os,
    }
    expressions = [
        "apiKey",
        "apiKey[0:7]",
        "config",
        "config['db']",
        "config['db'].values[0]",
        "config['db']['url']",
        "login",
        "login.password",
        "login.__dict__",
        "frame",
        "frame.iloc[0]",
        "frame.password",
        "os.environ",
        "os.environ['HARMLESS_NAME']",
        "os.environ._data",
        *(["os.environb"] if os.supports_bytes_environ else []),
    ]
    for privileges in (None, Privilege.EVALUATE):
        kit = Toolkit(namespace=namespace, privileges=privileges, budget=1_000_000)
        for expression in ("", *expressions):
            for search in (None, "hunter"):
                assert "hunter2" not in kit.inspect(expression, search=search, private=True), expression
    assert "config['max_tokens']\tint · 64" in kit.inspect("config")
    assert "os.environ['HARMLESS_NAME']\tstr · <masked>" in kit.inspect("os.environ", search="harmless")


@pytest.mark.parametrize(
    ("name", "value", "is_masked"),
    [
        ("eos_token", "</s>", False),
        ("pad_token", "<|endoftext|>", False),
        ("token", "running", False),
        ("cancel_token", 5, False),
        ("password_min_length", 8, False),
        ("token", "a8Xk29dLq0", True),
        ("github_token", b"a8Xk29dLq0", True),
        ("access_token", "swordfish", True),
        ("password", "cat", True),
        ("password", 271828, True),
    ],
)
def test_what_is_masked_depends_on_the_name_and_the_value(name, value, is_masked):
    for mask in (True, False):
        kit = Toolkit(namespace={name: value, "holder": [{name: value}]}, mask=mask)
        for expression in ("", name, "holder", "holder[0]"):
            assert (repr(value) in kit.inspect(expression)) == (not (is_masked and mask)), expression


def test_an_object_named_token_shows_all_but_text_that_looks_like_a_key():
    token = dataclasses.make_dataclass("Token", ["kind", "line", "parts"])(
        "STRING_LITERAL", 7, ["a8Xk29dLq0"]
    )
    kit = Toolkit(namespace={"token": token, "api_token": b"a8Xk29dLq0"})
    assert rows(kit.inspect("token.kind")) == [("token.kind", "'STRING_LITERAL'")]
    assert rows(kit.inspect("token"))[0][1] == "Token(kind='STRING_LITERAL', line=7, parts=[<masked>])"
    for expression in ("", "token", "token.parts", "token.parts[0]", "token.parts[0][:4]"):
        assert "a8Xk" not in kit.inspect(expression) + kit.inspect(expression, search="8x"), expression
    assert "<masked>" in kit.inspect("api_token[0]")


def test_a_well_known_kind_of_key_is_starred_under_any_name_unless_masking_is_off(monkeypatch):
    monkeypatch.setenv("HARMLESS_NAME", "plain")
    namespace = {"x": ["Bearer ghp_" + "aB3" * 12, "task-queue-for-the-nightly-report"], "os": os}
    assert "aB3" not in Toolkit(namespace=namespace).inspect("x")
    assert namespace["x"][1] in Toolkit(namespace=namespace).inspect("x")
    assert "aB3" in Toolkit(namespace=namespace, mask=False).inspect("x")
    assert "'plain'" in Toolkit(namespace=namespace, mask=False).inspect("os.environ['HARMLESS_NAME']")


def test_the_command_can_turn_masking_off(root):
    (root / "settings.py").write_text("password = 'hunter2'\n")
    words = ("--root", root, "--grant", "import", "inspect", "settings.password")
    assert "<masked>" in str(run_command(*words).stdout)
    assert "hunter2" in str(run_command("--no-mask", *words).stdout)


def test_a_large_array_is_a_short_sample_with_its_range():
    array = np.random.default_rng(0).random((300, 300))
    array[7, 7] = np.nan
    reply = look(array)
    assert len(reply) < 2500
    assert notes(reply)[0].endswith(f"1 NaN · {np.nanmin(array)} to {np.nanmax(array)}")
    assert len(joined(follow(Toolkit(namespace={"x": array}), "inspect", expression="x"))) == 300


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_frame_gives_each_columns_nulls_and_range_and_names_a_sample(make):
    day = datetime.datetime(2026, 3, 1)
    data = {
        "n": [2.5, None, -1.0],
        "city": [None, "Rome", "Oslo"],
        "at": [day, None, None],
        "password": [1234] * 3,
    }
    facts = [text.partition(" · ")[2] for _, text in rows(look(make(data)))[:4]]
    assert facts == [
        "1 null · -1.0 to 2.5",
        "1 null · 'Oslo' to 'Rome'",
        f"2 nulls · {day} to {day}",
        "0 nulls",
    ]
    assert "sample" not in look(make(data))
    large = look(make({"n": np.arange(300_000)}))
    assert "of a sample, one row in 3" in large and "0 nulls in 100,000 sampled" in large


class Dynamic:
    def __getattr__(self, name):
        return name.upper()

    def __getitem__(self, key):
        return key * 2

    def __repr__(self):
        return "<dynamic!>"


@pytest.mark.parametrize(
    ("obj", "expression", "text"),
    [(Order(1), "x.total", "12.5"), (Dynamic(), "x.abc", "'ABC'"), (Dynamic(), "x[21]", "42")],
    ids=["property", "__getattr__", "__getitem__"],
)
def test_what_is_declined_names_the_grant_that_allows_it(obj, expression, text):
    error = failure(Toolkit(namespace={"x": obj}), "inspect", expression=expression)
    assert error.kind == "denied"
    assert "--grant evaluate" in error.message
    assert shown(obj, expression, privileges=Privilege.EVALUATE) == {expression: text}


def test_repr_runs_only_with_evaluate():
    @dataclasses.dataclass
    class Custom:
        a: int

        def __repr__(self):
            return "custom"

    assert "__getattr__, __repr__, __getitem__" in notes(look(Dynamic()))[0]
    assert shown([Dynamic()], privileges=Privilege.EVALUATE) == {"x[0]": "Dynamic · <dynamic!>"}
    assert shown(Custom(1), privileges=Privilege.EVALUATE)["x"] == "custom"


@pytest.mark.parametrize("error", [ValueError("boom"), SystemExit("boom"), GeneratorExit("boom")])
def test_code_that_raises_is_reported(error):
    def fail(_self):
        raise error

    broken = type("Broken", (), {"__repr__": fail, "value": property(fail)})()
    kit = Toolkit(namespace={"x": broken}, privileges=Privilege.EVALUATE)
    assert f"__repr__ raised {error!r}" in kit.inspect("x")
    assert repr(error) in failure(kit, "inspect", expression="x.value").message


@pytest.mark.parametrize(
    ("arguments", "kind", "says"),
    [
        ({"expression": "ordrs"}, "not_found", "Did you mean orders?"),
        ({"expression": "json"}, "not_found", "--grant import"),
        ({"expression": "orders[0].numbr"}, "not_found", "Did you mean number?"),
        ({"expression": "orders[3]"}, "not_found", "from 0 to 0"),
        ({"expression": "orders['a']"}, "bad_argument", "by position"),
        ({"expression": "orders[::0]"}, "bad_argument", "cannot be sliced"),
        ({"expression": "orders[0][0]"}, "bad_argument", "takes no subscript"),
        ({"expression": "orders.pop()"}, "bad_argument", "holds a call"),
        ({"expression": "orders[orders.pop()]"}, "bad_argument", "holds a call"),
        ({"expression": "orders + 1"}, "bad_argument", "'+'"),
        ({"expression": "_last"}, "not_found", "none yet"),
        ({"expression": "orders", "start": 9}, "bad_argument", "past the last"),
        ({"expression": "a" * 10_001}, "too_large", "10,000"),
    ],
)
def test_a_failure_names_its_cause(arguments, kind, says):
    error = failure(Toolkit(namespace={"orders": [Order(1)]}), "inspect", **arguments)
    assert (error.kind, says in error.message) == (kind, True), error


PIECES = st.sampled_from(
    [
        ".a",
        ".iloc",
        ".loc",
        ".values",
        ".keys",
        ".T",
        ".__class__",
        ".__dict__",
        ".index",
        ".dtype",
        "(",
        "[",
        "\n",
    ]
    + [
        f"[{key}]"
        for key in ("0", "-9", "'a'", ":", "::0", "'a':1", "0,\n1", "...", "None", "[0]", "{}", "1e999")
    ]
)


@given(st.sampled_from("abcdefghi"), st.lists(PIECES, max_size=4), st.sampled_from([None, "a", "1"]))
def test_no_expression_is_an_internal_error(name, pieces, search):
    table = {"a": [1, 2]}
    values = [
        table,
        [table],
        "text",
        {1},
        np.eye(2),
        pd.DataFrame(table),
        pl.DataFrame(table),
        Order,
        range(10**30),
    ]
    kit = Toolkit(namespace=dict(zip("abcdefghi", values, strict=True)))
    reply = kit.call("inspect", {"expression": name + "".join(pieces), "search": search})
    assert not reply.error or reply.error.kind != "internal", reply


def test_last_is_each_clients_own_and_never_enters_the_namespace():
    namespace = {"data": {"rows": [list(range(500))]}}
    kit = Toolkit(namespace=namespace)
    kit.inspect("data['rows']")
    reply = kit.inspect("_last[0]")
    assert reply.next[1]["expression"] == "data['rows'][0]"
    assert rows(kit.inspect("_last[7]")) == [("data['rows'][0][7]", "7")]
    assert Session(kit).call("inspect", {"expression": "_last"}).error.kind == "not_found"
    assert list(namespace) == ["data"]


def test_the_tool_is_described_briefly():
    (tool,) = Toolkit(namespace={}, tools=["inspect"]).tools
    assert len(tool.description) + len(json.dumps(tool.parameters)) < 720
