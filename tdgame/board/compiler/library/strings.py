"""Strings, whose items are code points. Letters and digits are known only in ASCII."""

from typing import Any

from tdgame.board.compiler.hashing import Known
from tdgame.board.compiler.primitives import (
    counting,
    fail,
    form,
    is_flag,
    item,
    length,
    new,
    push,
    set_item,
    stored,
    throw,
)

from .registry import method, replaces, shared
from .sequences import section

_NOT_ASCII = "this works only on ASCII when compiled. Look the text up in a dict"


@replaces(chr)
def letter(code: Any) -> Any:
    made = new("str", 1)
    set_item(made, 0, code)
    return made


@replaces(ord)
def code_of(text: Any) -> Any:
    return item(text, 0) if length(text) == 1 else fail()


def _codes(text: Any) -> Any:
    whole = stored(text)
    for at in counting(length(whole)):
        yield item(whole, at) if item(whole, at) < 128 else fail(_NOT_ASCII)


@replaces(str)
def to_text(value: Known = "") -> Any:
    if form(value) == "str":
        return value
    if value is None:
        return "None"
    if is_flag(value):
        return "True" if value else "False"
    if form(value) == "int":
        return _digits(value, 10)
    return fail("str() compiles only for whole numbers. Use a tuple in place of the text")


@replaces(bin)
def to_binary(number: Any) -> Any:
    return ("-0b" if number < 0 else "0b") + _digits(abs(number), 2)


@shared
def _digits(number: Any, radix: Any) -> Any:
    made, rest = new("str"), abs(number)
    while rest or not length(made):
        push(made, 48 + rest % radix)
        rest //= radix
    if number < 0:
        push(made, 45)
    return made[::-1]


@shared
def to_number(text: Any) -> Any:
    digits, total = text.strip().removeprefix("-"), 0
    if not digits.isdigit():
        fail()
    for code in _codes(digits):
        total = 10 * total + code - 48
    return -total if "-" in text else total


def _append(made: Any, text: Known) -> None:
    whole = stored(text) if form(text) == "str" else fail()
    for at in counting(length(whole)):
        push(made, item(whole, at))


@method("str", "join")
def join(between: Any, pieces: Any) -> Any:
    made, is_first = new("str"), True
    for piece in pieces:
        if not is_first:
            _append(made, between)
        _append(made, piece)
        is_first = False
    return made


def _matches(text: Any, piece: Any, at: Any) -> Any:
    if not 0 <= at <= length(text) - length(piece):
        return False
    return all(item(text, at + i) == item(piece, i) for i in counting(length(piece)))


@shared
@method("str", "find")
def find(text: Any, piece: Any, start: Any = 0) -> Any:
    for at in range(max(0, start + length(text)) if start < 0 else start, length(text) + 1):
        if _matches(text, piece, at):
            return at
    return -1


@method("str", "index")
def index_of(text: Any, piece: Any) -> Any:
    at = find(text, piece)
    return throw(ValueError) if at < 0 else at


@method("str", "startswith")
def starts_with(text: Any, piece: Known) -> Any:
    if form(piece) == "tuple":
        return any(_matches(text, each, 0) for each in piece)
    return _matches(text, piece, 0)


@method("str", "endswith")
def ends_with(text: Any, piece: Known) -> Any:
    if form(piece) == "tuple":
        return any(_matches(text, each, length(text) - length(each)) for each in piece)
    return _matches(text, piece, length(text) - length(piece))


@method("str", "removeprefix")
def without_prefix(text: Any, piece: Any) -> Any:
    return text[length(piece) :] if _matches(text, piece, 0) else text


@shared
@method("str", "split")
def split(text: Any, between: Any = None) -> Any:
    if between is None:
        return [word for word in split(_mapped(text, 9, 13, 0, 32), " ") if word]
    pieces, start = [], 0
    while (end := find(text, between, start) if between else fail()) >= 0:
        pieces.append(section("str", text, start, end))
        start = end + length(between)
    pieces.append(section("str", text, start, length(text)))
    return pieces


@method("str", "count")
def count_of(text: Any, piece: Any) -> Any:
    return len(split(text, piece)) - 1


@method("str", "replace")
def replace(text: Any, old: Any, replacement: Any) -> Any:
    return join(replacement, split(text, old))


@method("str", "strip")
def strip(text: Any, letters: Any = " \t\n\r") -> Any:
    kept = [at for at, each in enumerate(text) if each not in letters]
    return text[kept[0] : kept[-1] + 1] if kept else ""


def _mapped(text: Any, low: Any, high: Any, scale: Any, shift: Any) -> Any:
    made = new("str")
    for code in _codes(text):
        push(made, code * scale + shift if low <= code <= high else code)
    return made


@method("str", "lower")
def lower(text: Any) -> Any:
    return _mapped(text, 65, 90, 1, 32)


@method("str", "upper")
def upper(text: Any) -> Any:
    return _mapped(text, 97, 122, 1, -32)


@method("str", "isdigit isdecimal isnumeric")
def is_digit(text: Any) -> Any:
    return length(text) > 0 and all(48 <= code <= 57 for code in _codes(text))


@method("str", "isalpha")
def is_alpha(text: Any) -> Any:
    return length(text) > 0 and all(97 <= code | 32 <= 122 for code in _codes(text))


@method("str", "isspace")
def is_space(text: Any) -> Any:
    return length(text) > 0 and all(9 <= code <= 13 or 28 <= code <= 32 for code in _codes(text))


@method("str", "isupper")
def is_upper(text: Any) -> Any:
    return text == upper(text) != lower(text)


@method("str", "islower")
def is_lower(text: Any) -> Any:
    return text == lower(text) != upper(text)


@method("str", "partition")
def partition(text: Any, between: Any) -> Any:
    at = find(text, between) if between else fail()
    return (text, "", "") if at < 0 else (text[:at], between, text[at + length(between) :])
