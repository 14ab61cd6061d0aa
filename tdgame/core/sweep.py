"""Sweeps: several values for each of some keys, and every combination of them."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from tdgame.core.errors import InputError

MAX_COMBINATIONS = 1000
# {"alpha": [0.1, 0.5]}, {"alpha": "0.1,0.5"}, ["alpha=0.1,0.5"] or "alpha=0.1,0.5"
SweepLike = Mapping[str, Any] | Iterable[str] | None


def read_sweep(sweep: SweepLike) -> dict[str, list[Any]]:
    """Return each key's values. Those that were typed stay text, for their owner to read."""
    if isinstance(sweep, Mapping):
        pairs = list(sweep.items())
    else:
        texts = [sweep] if isinstance(sweep, str) else sweep or ()
        pairs = [text.partition("=")[::2] for text in texts]
    found: dict[str, list[Any]] = {}
    for key, given in pairs:
        values = _split(given) if isinstance(given, str) else _listed(given)
        if not ((key := key.strip()) and values):
            raise InputError(f"Write the sweep of {key!r} as KEY=V1,V2.")
        if key in found:
            raise InputError(f"{key} is swept twice. List all its values in one sweep.")
        if len(set(map(str, values))) < len(values) or any(map(_is_digit_group, values)):
            raise InputError(
                f"The sweep {key}={','.join(map(str, values))} repeats or splits a value. "
                "Commas separate the values, so write 0.5 and 1000."
            )
        found[key] = values
    if (count := math.prod(map(len, found.values()))) > MAX_COMBINATIONS:
        raise InputError(f"The sweep has {count:,} combinations, of at most {MAX_COMBINATIONS:,}.")
    return found


def combinations(sweep: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """Cross the values, with the last key changing fastest. No keys give one empty combination."""
    return [dict(zip(sweep, values, strict=True)) for values in itertools.product(*sweep.values())]


def _listed(given: Any) -> list[Any]:
    if hasattr(given, "tolist"):  # JSON cannot hold NumPy's numbers
        given = given.tolist()
    return list(given) if isinstance(given, Iterable) else [given]


def _split(text: str) -> list[str]:
    """Split at the commas that are outside brackets, or at the semicolons if there are any."""
    values, depth, separator = [""], 0, ";" if ";" in text else ","
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        if letter == separator and not depth:
            values.append("")
        else:
            values[-1] += letter
    return [value.strip() for value in values if value.strip()]


def _is_digit_group(value: Any) -> bool:
    """Recognise the end of 1,000 or of 0,05."""
    return isinstance(value, str) and bool(re.fullmatch(r"0\d+", value))
