"""A task's options: the keyword arguments of its constructor, as typed and as saved."""

from __future__ import annotations

import ast
import inspect
import json
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from tdgame.core.errors import InputError, unknown
from tdgame.core.settings import DOTTED_THOUSANDS, checked, whole

_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}
_COUNT = whole(0, 10**18)
_LETTERS = {"y": True, "t": True, "n": False, "f": False}


@dataclass(frozen=True)
class Options:
    arguments: Mapping[str, Any] = field(default_factory=dict)  # none equals its default
    defaults: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def check(
        cls,
        owner: str,
        given: Mapping[str, Any],
        *constructors: Callable[..., Any],
        presets: Mapping[str, Any] | None = None,
    ) -> Options:
        """Read the options that a user gave, by the names and defaults that the task declares.

        Each constructor's `**kwargs` go to the next. `presets` are further options, or other
        defaults, such as those in an environment's registration.
        """
        defaults, takes_any = _parameters(*constructors)
        defaults |= presets or {}
        arguments = {}
        for key, value in given.items():
            name = option_name(key, defaults)
            if name not in defaults and not takes_any:
                if not defaults:
                    raise InputError(f"{owner} takes no options. Leave out {', '.join(given)}.")
                raise unknown("option", key, defaults)
            arguments[name] = _like_default(name, value, defaults.get(name))
        for name, default in defaults.items():
            if default is inspect.Parameter.empty and name not in arguments:
                raise InputError(f"{owner} needs the option {name}, which has no default.")
        return cls.of(arguments, defaults)

    @classmethod
    def of(cls, arguments: Mapping[str, Any], defaults: Mapping[str, Any]) -> Options:
        """Leave out what equals its default, so that one task has one description."""
        given, usual = _json_only(arguments), _json_only(defaults)
        same = {key for key in given.keys() & usual.keys() if given[key] == usual[key]}
        return cls({key: arguments[key] for key in sorted(arguments.keys() - same)}, defaults)

    @classmethod
    def of_call(cls, kind: type, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Options:
        """Return the options of the object `kind(*args, **kwargs)`."""
        defaults, _ = _parameters(kind)
        names = [*defaults, *(f"argument{n}" for n in range(len(defaults), len(args)))]
        return cls.of(dict(zip(names, args, strict=False)) | dict(kwargs), defaults)

    @property
    def are_json(self) -> bool:
        """Whether a model file can hold them all."""
        return len(self.as_json()) == len(self.arguments)

    def as_json(self) -> dict[str, Any]:
        return _json_only(self.arguments)

    def defaults_as_json(self) -> dict[str, Any]:
        return _json_only(self.defaults)

    def refused(self, owner: str, cause: str) -> InputError:
        """Return the error for a constructor that failed."""
        way_out = f" Check the options: {', '.join(self.arguments)}." if self.arguments else ""
        return InputError(f"Cannot make {owner}: {cause.rstrip('.')}.{way_out}")


def option_name(typed: str, known: Collection[str]) -> str:
    """Find an option's name in any letter case, with - or _. An unknown one stays as it is."""
    alike = (name for name in known if _folded(name) == _folded(typed))
    return typed if typed in known else next(alike, typed)


def read_value(text: str) -> Any:
    """Read an option's value, written as JSON or as Python. Anything else is text."""
    text = text.strip()
    if DOTTED_THOUSANDS.fullmatch(text) and text.endswith(".000"):
        return text  # only the option's default can say whether this is a fraction
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):  # about text that is nearly Python
            tree = ast.parse(text, mode="eval")
        if text[0] in "([" or not isinstance(tree.body, ast.Tuple):  # 0,5 may mean a half
            return ast.literal_eval(_BareWords().visit(tree))
    return text


def write_option(key: str, value: Any) -> str:
    """Write KEY=VALUE, with a value that `read_value` reads back."""
    is_bare = isinstance(value, str) and read_value(value) == value
    return f"{key}={value if is_bare else json.dumps(value, separators=(',', ':'))}"


def write_options(options: Mapping[str, Any]) -> str:
    return ", ".join(write_option(*pair) for pair in options.items())


class _BareWords(ast.NodeTransformer):
    """Takes a word as text, since the shell strips the quotes from ["SFF","HFG"]."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_CONSTANTS.get(node.id.lower(), node.id))


def _like_default(name: str, value: Any, default: Any) -> Any:
    """Give a value the type of its default. To Python the text "no" is true, and "3" no number."""
    if isinstance(value, str) and not isinstance(default, str):
        words = _CONSTANTS | _SWITCHES | (_LETTERS if isinstance(default, bool) else {})
        if value.strip().lower() in words:
            value = words[value.strip().lower()]
        elif isinstance(default, int | float):
            value = _read_number(name, value, type(default))
        elif isinstance(default, list | tuple):
            value = read_value(value if value.lstrip()[:1] in "([" else f"[{value}]")
        elif DOTTED_THOUSANDS.fullmatch(value):
            value = _read_number(name, value, int)
    if getattr(value, "shape", None) == ():  # a NumPy number
        value = value.item()
    if isinstance(default, bool):
        if not (value is None or (isinstance(value, int | float) and value in (0, 1))):
            raise InputError(f"The option {name} must be true or false, not {value!r}.")
        return None if value is None else bool(value)
    if isinstance(default, int | float):
        if isinstance(value, str | bool):
            raise InputError(f"The option {name} must be a number, not {value!r}.")
        is_whole = isinstance(value, float) and value.is_integer()
        return int(value) if is_whole and isinstance(default, int) else value
    return tuple(value) if isinstance(default, tuple) and isinstance(value, list) else value


def _read_number(name: str, text: str, kind: type) -> Any:
    """Also read a fraction, 1/3, and a count, 1,000 or 10k."""
    if DOTTED_THOUSANDS.fullmatch(text) and issubclass(kind, int):
        return checked(f"The option {name}", text, _COUNT)
    for read in json.loads, _COUNT, lambda text: float(Fraction(text)):
        with suppress(ValueError, ArithmeticError, RecursionError):
            return read(text)
    return read_value(text)


def _parameters(*constructors: Callable[..., Any]) -> tuple[dict[str, Any], bool]:
    """Return the keyword arguments with their defaults, and whether any other is taken too."""
    defaults: dict[str, Any] = {}
    takes_any = False
    for parameters in _signatures(constructors):
        named = (p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
        for p in named:
            if not (takes_any and p.default is p.empty):  # the caller may supply that one
                defaults.setdefault(p.name, p.default)
        if not (takes_any := any(p.kind == p.VAR_KEYWORD for p in parameters)):
            break
    return defaults, takes_any


def _signatures(constructors: tuple[Callable[..., Any], ...]) -> Iterator[list[inspect.Parameter]]:
    for constructor in constructors:
        if not inspect.isclass(constructor):
            yield list(inspect.signature(constructor).parameters.values())
            continue
        for base in constructor.__mro__[:-1]:
            if "__init__" in vars(base):
                yield list(inspect.signature(vars(base)["__init__"]).parameters.values())[1:]


def _json_only(values: Mapping[str, Any]) -> dict[str, Any]:
    """Keep the values that JSON can hold, as it would give them back."""
    kept = {}
    for key, value in values.items():
        with suppress(TypeError, ValueError, AttributeError):
            text = json.dumps(value, allow_nan=False, default=lambda array: array.tolist())
            kept[key] = json.loads(text)
    return kept


def _folded(name: str) -> str:
    return name.strip().lower().replace("-", "_")
