"""Python's built-in functions and methods, and NumPy's, written again for the compiler to read.

These functions never run as Python. The compiler inlines them, and works out while compiling
whatever depends only on constants or on `form`. A name that is set in one place keeps a constant
constant, and must be read only where that assignment has surely run.
"""

from . import (
    array_functions,
    array_joining,
    builtins,
    iterators,
    mappings,
    protocols,
    sequences,
    strings,
)
from .registry import ADVICE, MOST_FOLDED, PROPERTIES, SHARED, member, replacement, starred

__all__ = [
    "ADVICE",
    "MOST_FOLDED",
    "PROPERTIES",
    "SHARED",
    "array_functions",
    "array_joining",
    "builtins",
    "iterators",
    "mappings",
    "member",
    "protocols",
    "replacement",
    "sequences",
    "starred",
    "strings",
]
