"""Writes the text of LLVM functions, block by block."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

# Memory of different regions never overlaps, which lets LLVM keep headers in registers.
REGIONS = ("context", "header", "item", "field", "number")


class Ended(Exception):
    """Control never gets past this point, so what follows is not compiled."""


class Function:
    def __init__(self, header: str) -> None:
        self.header = header
        self.inlined = 0  # the instructions that LLVM is to copy into it
        self.slots: list[str] = []
        self.lines: list[str] = []
        self.exits: dict[int, str] = {}  # the labels that give up, by their reason

    @property
    def size(self) -> int:
        return len(self.lines) + self.inlined

    def __str__(self) -> str:
        return "\n".join([self.header + " {", *self.slots, *self.lines, "}"])


class Code:
    function: Function

    def start_module(self) -> None:
        self._numbers = itertools.count()
        self._reached: set[str] = set()
        self.definitions: list[str] = []

    def name(self, prefix: str = "%") -> str:
        return f"{prefix}v{next(self._numbers)}"

    def do(self, instruction: str) -> None:
        self.function.lines.append(instruction)

    def let(self, instruction: str) -> str:
        name = self.name()
        self.function.lines.append(f"{name} = {instruction}")
        return name

    def slot(self, words: int = 1) -> str:
        """Make room on the stack, filled with zeros."""
        name, room = self.name(), f"[{words} x i64]"
        self.function.slots += [
            f"{name} = alloca {room}",
            f"store {room} zeroinitializer, ptr {name}",
        ]
        return name

    def offset(self, pointer: str, index: str | int, element: str = "i64") -> str:
        return self.let(f"getelementptr {element}, ptr {pointer}, i64 {index}")

    def load(self, pointer: str, region: str | None = None, element: str = "i64") -> str:
        return self.let(f"load {element}, ptr {pointer}{_access(region)}")

    def store(
        self, word: str | int, pointer: str, region: str | None = None, element: str = "i64"
    ) -> None:
        self.do(f"store {element} {word}, ptr {pointer}{_access(region)}")

    def jump(self, label: str, hint: str = "") -> NoReturn:
        self._reached.add(label)
        self.do(f"br label {label}{hint}")
        raise Ended

    def unrolling_off(self) -> str:
        """Return the metadata for a loop that is not to be unrolled."""
        name = f"!{100 + next(self._numbers)}"
        self.definitions.append(f'{name} = distinct !{{{name}, !{{!"llvm.loop.unroll.disable"}}}}')
        return name

    def fork(self, condition: str, yes: str, no: str, weights: str = "") -> None:
        self._reached |= {yes, no}
        self.do(f"br i1 {condition}, label {yes}, label {no}{weights}")

    def place(self, label: str) -> None:
        """Go on at a label, once the block before it has ended."""
        if label not in self._reached:
            raise Ended
        self.do(f"{label[1:]}:")

    @contextmanager
    def path(self, then: str | None = None) -> Iterator[None]:
        """Write one way through the code, which ends by itself or else goes on to `then`."""
        try:
            yield
            assert then is not None
            self.jump(then)
        except Ended:
            pass

    def arrive(self, label: str) -> None:
        """End the present block at a label that later code may jump back to."""
        with self.path(label):
            pass
        self.place(label)


def _access(region: str | None) -> str:
    if region is None:
        return ""
    return f", align {1 if region == 'number' else 8}, !tbaa !{2 * REGIONS.index(region) + 3}"


def metadata() -> list[str]:
    lines = ['!0 = !{!"tdgame"}', '!1 = !{!"branch_weights", i32 4000, i32 1}']
    for number, region in enumerate(REGIONS):
        at = 2 * number + 2
        lines += [f'!{at} = !{{!"{region}", !0, i64 0}}', f"!{at + 1} = !{{!{at}, !{at}, i64 0}}"]
    return lines
