"""Agents' settings: `name:key=value,key=value` as typed, and dataclasses that check the values."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from tdgame.core.errors import InputError, unknown

S = TypeVar("S")
T = TypeVar("T")

DOTTED_THOUSANDS = re.compile(r"\s*[1-9]\d{0,2}(\.\d{3})+\s*[kK]?\s*")  # or else a fraction


class Spec(NamedTuple):
    """An AGENT argument: a name or a file, and its settings."""

    name: str
    settings: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> Spec:
        name, colon, tail = text.strip().rpartition(":")
        if not colon or ("=" not in tail and (set(tail) & set("/\\."))):  # C:\models\a.safetensors
            return cls(text.strip(), {})
        settings: dict[str, Any] = {}
        # A comma before exactly three digits is part of a number: simulations=1,000.
        for item in filter(str.strip, re.split(r",(?!\d{3}\s*(?:,|$))", tail)):
            key, equals, value = (part.strip() for part in item.partition("="))
            if not (key and equals and value):
                raise InputError(
                    f"{item!r} in {text!r} is not key=value. "
                    f"Write {name}:key=value,key=value, and a fraction as 0.5."
                )
            if settings.setdefault(canonical_key(key), value) != value:
                raise InputError(f"{text!r} sets {key} twice. Keep one.")
        return cls(name.strip(), settings)


@dataclasses.dataclass(frozen=True)
class Settings:
    """The base of an agent's settings. Declare each with `setting`; λ is spelled `lambda_`."""

    def as_dict(self) -> dict[str, Any]:
        return {canonical_key(f.name): getattr(self, f.name) for f in dataclasses.fields(self)}


def setting(default: T, read: Callable[[Any], T], meaning: str) -> T:
    """Declare a field. `read` takes text or a value, and raises ValueError("what it must be")."""
    return dataclasses.field(default=default, metadata={"read": read, "meaning": meaning})


def configure(kind: type[S], owner: str, *layers: Mapping[str, Any]) -> S:
    """Build settings from their defaults, then from each layer in turn."""
    fields = {canonical_key(f.name): f for f in dataclasses.fields(kind)}  # type: ignore[arg-type]
    values = {}
    for layer in layers:
        for key, value in layer.items():
            if (field := fields.get(canonical_key(key))) is None:
                raise unknown(f"{owner} setting", key, fields)
            if value is not None:
                values[field.name] = checked(canonical_key(key), value, field.metadata["read"])
    return kind(**values)


def checked(name: str, value: Any, read: Callable[[Any], T]) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise InputError(f"{name} must be {error}, not {value!r}.") from None


def number(
    low: float = -math.inf, high: float = math.inf, *, open_low: bool = False
) -> Callable[[Any], float]:
    def read(value: Any) -> float:
        result = _to_float(value)
        if math.isfinite(result) and low <= result <= high and not (open_low and result == low):
            return result
        bounds = [f"{'above' if open_low else 'at least'} {low:g}"] * math.isfinite(low)
        bounds += [f"at most {high:g}"] * math.isfinite(high)
        raise ValueError(f"a number {' and '.join(bounds)}".strip())

    return read


def whole(low: int, high: int) -> Callable[[Any], int]:
    """Read a count, which may be typed as 1,000, 1_000, 1e3, 10k or 2.5M."""

    def read(value: Any) -> int:
        if isinstance(value, str) and DOTTED_THOUSANDS.fullmatch(value):
            raise ValueError("written without a dot between the thousands, as in 100,000 or 100k")
        result = value if isinstance(value, int) else _to_count(value)
        if result is not None and low <= result <= high and result == int(result):
            return int(result)
        raise ValueError(f"a whole number from {low:,} to {high:,}")

    return read


def ungrouped(text: str) -> str:
    """Remove the commas, spaces or apostrophes between a number's groups of three digits."""
    grouped = r"(?<![\d.,])[1-9]\d{0,2}(?:[,'’\s]\d{3})+(?![\d,])"
    return re.sub(grouped, lambda found: re.sub(r"\D", "", found[0]), text)


def one_of(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if (choice := str(value).strip().lower()) in choices:
            return choice
        raise ValueError(" or ".join(choices))

    return read


def _to_count(value: Any) -> Decimal | None:
    text = ungrouped(str(value)[:100].strip().lower())
    scale = {"k": 10**3, "m": 10**6}.get(text[-1:], 1)
    with suppress(ArithmeticError):
        count = Decimal(text[:-1] if scale > 1 else text) * scale
        return count if count.is_finite() and len(str(value)) <= 100 else None
    return None


def _to_float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


LETTERS = {"alpha": "α", "lambda": "λ", "gamma": "γ", "epsilon": "ε"}  # as the book writes them


def canonical_key(key: str) -> str:
    name = key.strip().lower().rstrip("_").replace("-", "_")
    return next((word for word, letter in LETTERS.items() if letter == name), name)
