"""Follows a pickle's opcodes, and notes what each would build in place of building it."""

import io
import pickletools
from itertools import islice
from math import prod
from typing import Any

from lookonly._core.limits import MB
from lookonly._formats.pickle.objects import Blob, Built, Name, items_of, numpy_element, shape_of
from lookonly._fs import File

MOST_OPCODES = 1_000_000
_LONGEST_HELD = 256  # of bytes; more stay in the file
_LONGEST_TEXT = 64 * MB
_OPCODES = {each.code.encode("latin-1"): each for each in pickletools.opcodes}
_LENGTH_BYTES = {-2: 1, -3: 4, -4: 4, -5: 8}  # by pickletools' codes for an argument that gives its length
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_EMPTY = {"EMPTY_LIST": "list", "EMPTY_TUPLE": "tuple", "EMPTY_DICT": "dict", "EMPTY_SET": "set"}


class Malformed(Exception):
    pass


def begins_as_pickle(head: bytes) -> bool:
    try:
        return len(list(islice(pickletools.genops(io.BytesIO(head)), 12))) > 1
    except (ValueError, OverflowError, MemoryError):
        # A long first value may run past the head, but then a frame or a list has come first.
        return head.startswith((b"\x80\x04\x95", b"\x80\x05\x95", b"\x80\x02]", b"\x80\x02}", b"\x80\x03c"))


class Walker:
    """Reads the pickles of a file in turn.

    Attributes:
        names: Every class and function that loading would import.
        is_cut: Whether it stopped at `MOST_OPCODES`.
    """

    def __init__(self, file: File) -> None:
        self.names: dict[str, None] = {}
        self.is_cut = False
        self.stream = file.stream()
        self._file = file
        self._left = MOST_OPCODES

    def load(self) -> Any:
        """Return the next pickle's value, or as much of it as the limit allows."""
        stacks: list[list[Any]] = [[]]  # one more for each mark
        memo: dict[int, Any] = {}
        try:
            while self._left:
                self._left -= 1
                opcode = _OPCODES.get(code := self.stream.read(1))
                if opcode is None:
                    raise Malformed(f"{code.hex()} is no opcode" if code else "it ends early")
                if opcode.name == "STOP":
                    return stacks[-1].pop()
                self._apply(opcode.name, self._argument(opcode) if opcode.arg else None, stacks, memo)
        except (ValueError, LookupError, OverflowError) as error:
            raise Malformed(str(error)) from None
        self.is_cut = True
        return Built("unfinished", items=[value for stack in stacks for value in stack])

    def _argument(self, opcode: Any) -> Any:
        width = _LENGTH_BYTES.get(opcode.arg.n)
        if width is None:
            return opcode.arg.reader(self.stream)
        size = int.from_bytes(self._take(width), "little")
        if "LONG" in opcode.name:
            return int.from_bytes(self._take(size), "little", signed=True)
        if "UNICODE" in opcode.name:
            return self._take(size).decode("utf-8", "replace")
        if size > _LONGEST_HELD:
            return self._skip(size)
        return self._take(size).decode("latin-1") if "STRING" in opcode.name else self._take(size)

    def _take(self, size: int) -> bytes:
        if size > _LONGEST_TEXT or len(data := self.stream.read(size)) < size:
            raise Malformed(f"a value claims {size:,} bytes")
        return data

    def _skip(self, size: int) -> Blob:
        start = self.stream.tell()
        if size and (size > 2**62 or not self._file.read_at(start + size - 1, 1)):
            raise Malformed(f"a value claims {size:,} bytes")
        self.stream.seek(start + size)
        return Blob(start, size)

    def _apply(self, name: str, argument: Any, stacks: list[list[Any]], memo: dict[int, Any]) -> None:
        stack = stacks[-1]
        match name:
            case "MEMOIZE" | "PUT" | "BINPUT" | "LONG_BINPUT":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "MARK":
                stacks.append([])
            case "PROTO" | "FRAME" | "READONLY_BUFFER":
                pass
            case "POP" | "POP_MARK":
                (stack if stack and name == "POP" else stacks).pop()
            case "DUP":
                stack.append(stack[-1])
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(Built("tuple", items=_popped(stack, int(name[-1]))))
            case "TUPLE" | "LIST" | "FROZENSET" | "DICT":
                stacks[-2].append(_filled(Built(name.lower()), stacks.pop(), name == "DICT"))
            case "APPENDS" | "ADDITEMS" | "SETITEMS":
                _filled(stacks[-2][-1], stacks.pop(), name == "SETITEMS")
            case "APPEND" | "SETITEM":
                values = _popped(stack, 1 if name == "APPEND" else 2)
                _filled(stack[-1], values, name == "SETITEM")
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(self._name(argument.split(" ", 1) if argument else _popped(stack, 2)))
            case "EXT1" | "EXT2" | "EXT4":
                stack.append(self._name(["extension", str(argument)]))
            case "INST" | "OBJ":
                maker = self._name(argument.split(" ", 1)) if argument else stack.pop(0)
                stacks[-2].append(_called(maker, stacks.pop()))
            case "REDUCE" | "NEWOBJ" | "NEWOBJ_EX":
                maker, arguments, *keywords = _popped(stack, 3 if name == "NEWOBJ_EX" else 2)
                stack.append(_called(maker, [*items_of(arguments), *keywords]))
            case "BUILD":
                self._build(stack)
            case "PERSID" | "BINPERSID":
                stack.append(Built("persistent id", [argument if name == "PERSID" else stack.pop()]))
            case "NEXT_BUFFER":
                stack.append(Built("buffer kept outside the pickle"))
            case _:
                stack.append(Built(_EMPTY[name]) if name in _EMPTY else _CONSTANTS.get(name, argument))

    def _name(self, parts: list[Any]) -> Name:
        if not all(isinstance(each, str) and len(each) < 1000 for each in parts):
            raise Malformed("the name of a class is not text")
        self.names[dotted := ".".join(parts)] = None
        return Name(dotted)

    def _build(self, stack: list[Any]) -> None:
        state, node = stack.pop(), stack[-1]
        if not isinstance(node, Built):
            raise Malformed("it sets the state of a plain value")
        node.state = state
        if not node.is_a("joblib", "NumpyArrayWrapper"):
            return
        # joblib writes an array's data straight after its description, outside any opcode.
        element, shape = numpy_element(node.attribute("dtype")), shape_of(node.attribute("shape"))
        if element is None or shape is None:
            raise Malformed("an array of joblib's has no shape or type")
        if element.name == "object":
            if isinstance(inner := self.load(), Built):
                vars(node).update(vars(inner))
            return
        if node.attribute("numpy_array_alignment_bytes") is not None:
            self._take(self._take(1)[0])
        node.data = self._skip(prod(shape) * element.size)


def _popped(stack: list[Any], count: int) -> list[Any]:
    return [stack.pop() for _ in range(count)][::-1]


def _filled(node: Any, values: list[Any], as_pairs: bool) -> Built:
    if not isinstance(node, Built):
        raise Malformed("it adds items to a plain value")
    if as_pairs:
        node.pairs += zip(values[::2], values[1::2], strict=True)
    else:
        node.items += values
    return node


def _called(maker: Any, arguments: list[Any]) -> Built:
    if not isinstance(maker, Name):
        return Built("call", [maker, *arguments])
    if maker.dotted.endswith("reg._reconstructor") and arguments and isinstance(arguments[0], Name):
        return Built(arguments[0].dotted, [each for each in arguments[2:] if each is not None])
    if (
        maker.dotted == "collections.OrderedDict"
        and len(arguments) == 1
        and 0 < len(items_of(arguments[0])) < 10_000
    ):
        # Python 2 passed the items as an argument.
        pairs = ((key, value) for key, value in map(items_of, items_of(arguments[0])))
        return Built(maker.dotted, pairs=list(pairs))
    return Built(maker.dotted, arguments)
