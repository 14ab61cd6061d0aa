"""Labels that a table and its plot share. They need no matplotlib."""

from collections.abc import Mapping, Sequence
from typing import Any

from tdgame.core.options import write_option


def variant_labels(variants: Sequence[Mapping[str, Any]]) -> list[str]:
    """Name each of several variants by the options in which they differ."""
    first = variants[0]
    same = {k for k in first if len(variants) > 1 and all(v.get(k) == first[k] for v in variants)}
    return [
        " ".join(write_option(*pair) for pair in options.items() if pair[0] not in same)
        or "default options"
        for options in variants
    ]


def skill_label(skill: float) -> str:
    return {0.0: "random", 1.0: "best"}.get(skill, f"{skill:.0%}")
