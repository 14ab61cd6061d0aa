"""Containers, arrays and objects. They lie in an arena on the stack, or are constants."""

from __future__ import annotations

import enum
import struct
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tdgame.board.source import is_authors

from . import hashing
from .flow import END, TOP, Flow
from .values import (
    ADDRESS_BITS,
    BOOL,
    CAPACITY,
    DATA,
    FAILED,
    FLOAT,
    FROZEN,
    INT,
    LENGTH,
    LONG,
    LONG_FORM,
    LOWEST_INT,
    NONE,
    SEQUENCES,
    TABLE,
    UNKNOWN,
    VALUES,
    Kind,
    Static,
    Stream,
    Type,
    Value,
    base,
    constant,
)

_FIRST_CAPACITY = 8
_FORMS: list[tuple[Any, str]] = [
    (int | np.integer | np.bool_, "int"),
    (float | np.floating, "float"),
    (type(None), "none"),
    (str, "str"),
    (list | deque, "list"),
    (tuple | range, "tuple"),
    (set | frozenset, "set"),
    (Counter, "dict:counter"),
    (Mapping, "dict"),
    (Stream, "stream"),
]
_ROOM = "one move makes too many lists. Use generators, or fewer copies"
_CHANGES = "the rules change a constant. Keep what changes in attributes that __init__ sets"


class Memory(Flow):
    def __init__(self, owners: Mapping[int, str]) -> None:
        super().__init__()
        self._owners = owners  # the attribute that holds each constant container, by its id
        self.classes: dict[str, type] = {}  # by form
        self._functions: dict[Any, int] = {}  # that are kept in variables or containers

    def start_module(self) -> None:
        super().start_module()
        self._constants: dict[int, tuple[Any, Value]] = {}
        self._symbols: dict[str, str] = {}  # the global that each constant word points to
        self.written: set[str] = set()  # attributes that were taken for constants, and change

    def form(self, value: Value) -> str:
        """Name the form of a value that has only one."""
        if value.items is not None:
            return "slice" if value.site is slice else "tuple"
        if value.constant is UNKNOWN:
            (form,) = self.forms(value)
            return form
        given = value.constant
        if isinstance(given, int) and not LOWEST_INT <= given < -FAILED:
            return LONG_FORM
        if isinstance(given, np.ndarray):
            return f"array:{given.ndim}:{given.dtype}"
        if isinstance(given, defaultdict):
            return f"dict:{getattr(given.default_factory, '__name__', None)}"
        form = next((form for kinds, form in _FORMS if isinstance(given, kinds)), "static")
        if hasattr(given, "_fields") and form == "tuple":
            return self.class_form(type(given))
        if form == "static" and is_authors(type(given).__module__):
            return self.class_form(type(given))
        return form

    def function_in(self, value: Value) -> Value:
        """Return the function that a word of one form stands for."""
        name, _, number = self.form(value).partition(":")
        return constant(list(self._functions)[int(number)]) if name == "function" else self.fail()

    def class_form(self, kind: type) -> str:
        form = f"{'tuple' if issubclass(kind, tuple) else 'object'}:{kind.__qualname__}"
        if self.classes.setdefault(form, kind) is not kind:
            self.fail(f"two classes are named {kind.__name__}. Rename one")
        return form

    def runtime(self, value: Value) -> Value:
        if value.word:
            return value
        if isinstance(value.constant, Stream):
            gathered = self.new("list")
            value.constant.run(lambda item: self.push(gathered, item))
            return gathered
        if value.items is not None and value.site is not slice:
            return self.filled("tuple", value.items, value.site)
        return self._pooled(value.constant)

    def allocate(self, words: str | int) -> str:
        top = self.context(TOP)
        start = self.load(top, "context")
        end = self.let(f"add i64 {start}, {self.let(f'shl i64 {words}, 3')}")
        self.require(self.compare("ule", end, self.load(self.context(END), "context")), _ROOM)
        self.store(end, top, "context")
        return start

    def create(
        self, form: str, header: Sequence[Value | None], words: str | int = 0, site: Any = None
    ) -> Value:
        """Make a header, whose None is the address of the `words` that follow it."""
        kind = self.kind(form, site or self.site)
        start = self.allocate(self.let(f"add i64 {words}, {len(header)}"))
        pointer = self.let(f"inttoptr i64 {start} to ptr")
        region = "field" if base(form) == "object" else "header"
        for index, number in enumerate(header):
            number = number or self.number(f"add i64 {start}, {8 * len(header)}")
            self.widen(self.fact(index, kind), [number.constant if number.is_constant else None])
            word = number.word or int(number.constant)
            self.store(word, self.offset(pointer, index), region)
        return Value(self.let(f"add i64 {start}, {self.tag(form)}"), frozenset([kind]))

    def new(self, form: str, length: Value | None = None, site: Any = None) -> Value:
        """Make a container, whose items the caller must set."""
        capacity = length or constant(_FIRST_CAPACITY)
        words = self.whole(capacity)
        self.require(self.compare("ult", words, 1 << 32), _ROOM)
        header = [length or constant(0), None, capacity]
        if base(form) in ("set", "dict"):
            header += [Value(str(self.tag("none")))] * 2
        made = self.create(form, header, words, site)
        if base(form) in ("set", "dict"):
            self.set_part(made, TABLE, constant(None))
        if base(form) == "dict":
            self.set_part(made, VALUES, self.new("list", site=(site or self.site, VALUES)))
        return made

    def filled(self, form: str, items: Sequence[Value], site: Any = None) -> Value:
        made = self.new(form, constant(len(items)) if items else None, site)
        (kind,) = made.type
        kind.has_places = base(form) == "tuple"
        for index, item in enumerate(map(self.runtime, items)):
            self.widen(self.fact(("type", str(index)), kind), item.type)
            self.set_item(made, str(index), item)
        return made

    def pointer(self, value: Value, index: int = 0) -> str:
        forms = self.forms(value)
        if value.word in self._symbols:  # LLVM cannot see through the tag of a constant
            return self.offset(self._symbols[value.word], index)
        if len(forms) == 1:
            address = self.let(f"sub i64 {value.word}, {self.tag(forms[0])}")
        else:
            address = self.let(f"and i64 {value.word}, {(1 << ADDRESS_BITS) - 1}")
        return self.offset(self.let(f"inttoptr i64 {address} to ptr"), index)

    def header(self, value: Value, index: int) -> Value:
        """Read a number in a header. It is a constant, if all of these kinds have the same."""
        value = self.runtime(value)
        known = self.read(*(self.fact(index, kind) for kind in value.type))
        if len(known) == 1 and None not in known:
            return constant(*known)
        return Value(self.load(self.pointer(value, index), "header"), INT)

    def set_header(self, value: Value, index: int, word: str) -> None:
        for kind in value.type:
            self.widen(self.fact(index, kind), [None])
        self.store(word, self.pointer(value, index), "header")

    def length(self, value: Value) -> Value:
        if value.items is not None:
            return constant(len(value.items))
        if value.is_constant and hasattr(value.constant, "__len__"):
            return constant(len(value.constant))
        return self.header(self.narrow(value, [*SEQUENCES, "str", "array"]), LENGTH)

    def holds(self, value: Value, part: Any) -> Type:
        return self.read(*(self.fact(("type", part), kind) for kind in value.type))

    def _put(self, value: Value, part: Any, given: Value, pointer: str, region: str) -> None:
        for kind in value.type:
            if not kind.is_constant:
                self.widen(self.fact(("type", part), kind), given.type)
        self.store(given.word, pointer, region)

    def data(self, value: Value) -> str:
        return self.let(f"inttoptr i64 {self.whole(self.header(value, DATA))} to ptr")

    def item(self, value: Value, index: str) -> Value:
        word = self.load(self.offset(self.data(value), index), "item")
        parts = (
            (kind, index if kind.has_places and index.isdigit() else "item") for kind in value.type
        )
        return self.typed(
            word, self.read(*(self.fact(("type", part), kind) for kind, part in parts))
        )

    def set_item(self, value: Value, index: str, item: Value) -> None:
        item = self.runtime(item)
        self._put(value, "item", item, self.offset(self.data(value), index), "item")

    def part(self, value: Value, index: int) -> Value:
        return self.typed(self.load(self.pointer(value, index), "header"), self.holds(value, index))

    def set_part(self, value: Value, index: int, part: Value) -> None:
        self._put(value, index, self.runtime(part), self.pointer(value, index), "header")

    def changing(self, value: Value) -> Value:
        """Return a container that is about to change, which a constant must not."""
        value = self.runtime(value)
        constants = [kind for kind in value.type if kind.is_constant]
        self.written |= {kind.owner for kind in constants if kind.owner}
        if constants:
            capacity = self.load(self.pointer(value, CAPACITY), "header")
            self.require(self.compare("ne", capacity, FROZEN), _CHANGES)
        return self.typed(value.word, value.type.difference(constants))

    def push(self, value: Value, item: Value) -> None:
        item = self.runtime(item)
        length, capacity = (self.load(self.pointer(value, i), "header") for i in (LENGTH, CAPACITY))

        def grow() -> Value:
            larger = self.let(f"add i64 {self.let(f'shl i64 {length}, 1')}, {_FIRST_CAPACITY}")
            start, size = self.allocate(larger), self.let(f"shl i64 {length}, 3")
            target = self.let(f"inttoptr i64 {start} to ptr")
            arguments = f"ptr {target}, ptr {self.data(value)}, i64 {size}, i1 false"
            self.do(f"call void @llvm.memcpy.p0.p0.i64({arguments})")
            self.set_header(value, DATA, start)
            self.set_header(value, CAPACITY, larger)
            return constant(None)

        self.either(self.compare("slt", length, capacity), lambda: constant(None), grow)
        self.set_item(value, length, item)
        self.set_header(value, LENGTH, self.let(f"add nuw nsw i64 {length}, 1"))

    def fields(self, form: str) -> list[str]:
        return sorted(self.read(self.fact(("fields", form))))

    def new_object(self, kind: type) -> Value:
        form = self.class_form(kind)
        return self.create(form, [Value(str(FAILED))] * len(self.fields(form)))

    def field(self, value: Value, name: str) -> Value:
        word = self.load(self.pointer(value, self.fields(self.form(value)).index(name)), "field")
        self.require(self.compare("ne", word, FAILED))
        return self.typed(word, self.holds(value, name))

    def set_field(self, value: Value, name: str, given: Value) -> None:
        if any(kind.is_constant for kind in value.type):
            self.fail(_CHANGES)
        form, given = self.form(value), self.runtime(given)
        self.widen(self.fact(("fields", form)), [name])
        self._put(value, name, given, self.pointer(value, self.fields(form).index(name)), "field")

    def real(self, value: Value) -> str:
        """Return an int or a float as a double."""
        if self.form(value) == "int":
            return self.let(f"sitofp i64 {self.whole(value)} to double")
        return self.load(self.pointer(self.narrow(value, ["float"])), "number", "double")

    def boxed(self, number: str, kinds: Type = FLOAT) -> Value:
        """Put a double or a long int in the arena."""
        form, words, element = ("float", 1, "double") if kinds == FLOAT else (LONG_FORM, 2, "i128")
        start = self.allocate(words)
        self.store(number, self.let(f"inttoptr i64 {start} to ptr"), "number", element)
        return Value(self.let(f"add i64 {start}, {self.tag(form)}"), kinds)

    @property
    def has_long_ints(self) -> bool:
        return bool(self.read(self.fact(LONG_FORM)))

    def _pooled(self, given: Any) -> Value:
        form = self.form(constant(given))
        if form == "int":
            if not LOWEST_INT <= int(given) < -FAILED:
                self.fail("NumPy's uint64 does not compile. Use Python's own int")
            return Value(str(int(given)), BOOL if isinstance(given, bool | np.bool_) else INT)
        if form == "none":
            return Value(str(self.tag(form)), NONE)
        if form == "static" and callable(given):
            form = f"function:{self._functions.setdefault(given, len(self._functions))}"
            return Value(str(self.tag(form)), frozenset([self.kind(form, None)]))
        if id(given) not in self._constants:
            self._constants[id(given)] = given, self._define(given, form)
        return self._constants[id(given)][1]

    def _define(self, given: Any, form: str) -> Value:
        if form == "float":
            return Value(self._global(struct.unpack("q", struct.pack("d", given)), form), FLOAT)
        if form == LONG_FORM:
            if given.bit_length() > 126:
                self.fail(f"a number of {given.bit_length()} bits does not compile. Use a list")
            self.widen(self.fact(LONG_FORM), [True])
            words = struct.unpack("<qq", given.to_bytes(16, "little", signed=True))
            return Value(self._global(words, form), LONG)
        parts: dict[Any, Type] = {}
        header: list[Any]
        if base(form) == "array":
            header = self._array_header(given)
        elif base(form) == "object":
            fields = {n: self._pooled(v) for n, v in _attributes(given).items()}
            self.widen(self.fact(("fields", form)), fields)
            parts = {name: field.type for name, field in fields.items()}
            header = [fields[n].word if n in fields else FAILED for n in self.fields(form)]
        elif base(form) in (*SEQUENCES, "str"):
            keys = sorted(given, key=repr) if _has_no_order(given) else list(given)
            items = [self._pooled(ord(key) if form == "str" else key) for key in keys]
            parts["item"] = frozenset[Kind]().union(*(item.type for item in items))
            if base(form) == "tuple" and len(keys) <= _FIRST_CAPACITY:
                parts |= {str(index): item.type for index, item in enumerate(items)}
            header = [len(keys), self._global([item.word for item in items]), FROZEN]
            if base(form) in ("set", "dict"):
                values = self._pooled(list(given.values()) if base(form) == "dict" else None)
                table = self._pooled(hashing.table_of([_plain(key) for key in keys]))
                parts |= {VALUES: values.type, TABLE: table.type}
                header += [values.word, table.word]
        elif isinstance(given, Static):
            self.fail("a method or an inner function is chosen while playing. Use if and elif")
        else:
            self.fail(f"a {type(given).__name__} cannot be kept in a variable or a container")
        owner = self._owners.get(id(given))
        kind = self.kind(form, (owner, *parts.items()))
        kind.is_constant, kind.owner, kind.has_places = True, owner, "0" in parts
        for part, kinds in parts.items():
            self.widen(self.fact(("type", part), kind), kinds)
        for index, word in enumerate(header):
            self.widen(self.fact(index, kind), [word if isinstance(word, int) else None])
        return Value(self._global(header, form), frozenset([kind]))

    def _array_header(self, array: Any) -> list[Any]:
        if array.dtype.kind not in "biuf" or not array.ndim:
            self.fail(f"an array of {array.dtype} does not compile. Use whole numbers")
        padded = array.tobytes() + bytes(-array.nbytes % 8)
        strides = [int(np.prod(array.shape[axis + 1 :])) for axis in range(array.ndim)]
        axes = [number for pair in zip(array.shape, strides, strict=True) for number in pair]
        return [axes[0], self._global(np.frombuffer(padded, np.int64).tolist()), FROZEN, *axes[1:]]

    def _global(self, words: Sequence[Any], form: str | None = None) -> str:
        name, listed = self.name("@"), ", ".join(f"i64 {word}" for word in words)
        self.definitions.append(
            f"{name} = private constant [{len(words)} x i64] [{listed}], align 8"
        )
        tag = self.tag(form) if form else 0
        word = f"ptrtoint (ptr getelementptr (i8, ptr {name}, i64 {tag}) to i64)"
        self._symbols[word] = name
        return word


def _has_no_order(given: Any) -> bool:
    """A set of anything but numbers is in another order in every process."""
    is_number: Callable[[Any], bool] = lambda key: (  # noqa: E731
        all(map(is_number, key)) if isinstance(key, tuple) else isinstance(key, int | np.integer)
    )
    return isinstance(given, set | frozenset) and not all(map(is_number, given))


def _plain(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_plain, key))
    return key.item() if isinstance(key, np.generic) else key


def _attributes(instance: Any) -> dict[str, Any]:
    if isinstance(instance, enum.Enum):
        return {"name": instance.name, "value": instance.value}
    names = getattr(instance, "__dict__", None) or getattr(instance, "__slots__", ())
    return {name: getattr(instance, name) for name in names}
